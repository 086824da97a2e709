// Copies an sRGB texture into a plain framebuffer, for WebGL, whose blits would leave it decoded.
uniform vec4 copy; // xy: the part of the texture to copy, as fractions
VARYING vec2 uv;

#ifdef VERTEX
void main() {
    uv = (CORNER * 0.5 + 0.5) * copy.xy;
    gl_Position = vec4(CORNER, 0, 1);
}

#else
uniform sampler2D picture;
out vec4 result;

void main() {
    vec3 light = texture(picture, uv).rgb;
    vec3 curved = 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055;
    result = vec4(mix(curved, 12.92 * light, lessThan(light, vec3(0.0031308))), 1);
}
#endif
