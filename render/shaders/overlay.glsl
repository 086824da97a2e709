// Text and flat shapes, in pixels. A shape's edge is smoothed by its signed distance.
uniform vec4 copy; // zw: the size of the picture
VARYING vec2 at;
flat VARYING vec4 box, form, detail, colour;

const float ROUNDED = 0.0, GLYPH = 1.0, ARC = 2.0, TRIANGLE = 3.0, IMAGE = 4.0;

#ifdef VERTEX
layout(location = 0) in vec4 in_box;  // the middle, and half the size
layout(location = 1) in vec4 in_form; // the direction of its own X, a radius, the kind
layout(location = 2) in vec4 in_detail;
layout(location = 3) in vec4 in_colour;

void main() {
    box = in_box, form = in_form, detail = in_detail;
    colour = vec4(in_colour.rgb, 1) * in_colour.a;
    at = CORNER * (box.zw + (form.w == GLYPH || form.w == IMAGE ? 0.0 : 1.0));
    vec2 pixel = box.xy + form.xy * at.x + vec2(-form.y, form.x) * at.y;
    gl_Position = vec4((pixel / copy.zw * 2.0 - 1.0) * vec2(1, -1), 0, 1);
}

#else
uniform sampler2D picture;
out vec4 result;

float beyond(vec2 from, vec2 to) {
    vec2 along = normalize(to - from);
    return dot(at - from, vec2(along.y, -along.x));
}

float outside() {
    if (form.w == ROUNDED) {
        vec2 past = abs(at) - box.zw + form.z;
        return length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - form.z;
    }
    if (form.w == ARC) { // symmetric about -Y; `detail` has one end and the radius
        vec2 p = vec2(abs(at.x), -at.y);
        bool at_end = p.x * detail.y > p.y * detail.x;
        return (at_end ? distance(p, detail.xy) : abs(length(p) - detail.z)) - form.z;
    }
    // A triangle. `detail` has two corners, relative to the centroid, which gives the third.
    vec2 third = -detail.xy - detail.zw;
    return max(beyond(detail.xy, detail.zw),
               max(beyond(detail.zw, third), beyond(third, detail.xy)));
}

// The texture decodes to linear light, but the overlay is blended as sRGB.
vec4 image() {
    vec2 half_texel = 0.5 / vec2(textureSize(picture, 0));
    vec4 texel = texture(picture, clamp(0.5 + 0.5 * at / box.zw, half_texel, 1.0 - half_texel));
    return vec4(to_srgb(texel.rgb), 1) * texel.a;
}

void main() {
    if (form.w == IMAGE) {
        result = colour * image();
        return;
    }
    // For a glyph, `detail` is its centre in the atlas.
    result = colour * (form.w == GLYPH ? texelFetch(picture, ivec2(detail.xy + at), 0).r
                                       : saturate(0.5 - outside()));
}
#endif
