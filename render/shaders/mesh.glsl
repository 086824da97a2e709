// Draws meshes. LIT writes colour; DATA writes motion, depth and id; CASTER writes a shadow map.
// With none of them, only depth is written.

// The material: [0] colour; [1] emission, and in w 1 unless it is opaque; [2] roughness, metallic
// and alpha cutoff.
uniform vec4 surface[3];
// One copy of a blurred item: its place in the blur (-0.5 to 0.5), its weight, a shift in pixels.
uniform vec4 copy;
// x: the shadow cascade, or the MSAA sample of the scene's depth. y: the copy's number.
uniform ivec2 index;

VARYING vec4 colour;
#ifdef MASKED
flat VARYING float opacity;
#endif
#ifdef TEXTURED
VARYING vec2 uv;
#endif
#if defined(LIT) || defined(DATA)
VARYING vec3 point;
#endif
#ifdef LIT
VARYING vec4 normal_and_glow;
#endif
#if defined(DATA) || defined(BLURRED)
VARYING vec4 clip;
#endif
#ifdef DATA
VARYING vec4 previous_clip;
flat VARYING uint id;
#endif
// WebGL has no depth clamping, so there a caster writes its own depth, which is then clamped.
#if defined(CASTER) && defined(GL_ES)
#define CLAMPS_DEPTH
VARYING float caster_depth;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_colour;
layout(location = 4) in uvec4 vertex_joints;
layout(location = 5) in vec4 vertex_weights;
layout(location = 6) in mat3x4 rows;
layout(location = 9) in vec4 tint;
layout(location = 10) in vec4 axle;  // w: the blur's width
layout(location = 11) in vec4 pivot; // w: glow
layout(location = 12) in mat3x4 previous_rows;
layout(location = 15) in uvec4 tags; // the id, the first joint, last frame's first joint

uniform sampler2D joints; // 512 to a row, three texels each
// A depth-only draw and the lit one that follows it must give identical depths.
invariant gl_Position;

mat3x4 joint(uint at) {
    ivec2 texel = ivec2(at % 512u * 3u, at / 512u);
    return mat3x4(texelFetch(joints, texel, 0), texelFetch(joints, texel + ivec2(1, 0), 0),
                  texelFetch(joints, texel + ivec2(2, 0), 0));
}

mat3x4 skin(uint first) {
    return joint(first + vertex_joints.x) * vertex_weights.x +
           joint(first + vertex_joints.y) * vertex_weights.y +
           joint(first + vertex_joints.z) * vertex_weights.z +
           joint(first + vertex_joints.w) * vertex_weights.w;
}

// Uses the cofactor matrix, which is right under any scale. Its sign flips for a mirroring matrix.
vec3 transform_normal(mat3x4 m, vec3 n) {
    mat3 cofactors = mat3(cross(m[1].xyz, m[2].xyz), cross(m[2].xyz, m[0].xyz),
                          cross(m[0].xyz, m[1].xyz));
    vec3 carried = n * cofactors * (dot(m[0].xyz, cofactors[0]) < 0.0 ? -1.0 : 1.0);
    return carried * inversesqrt(dot(carried, carried) + 1e-36);
}

// Rotates about the axle, by Rodrigues' formula.
vec3 rotate_about_axle(vec3 v, float angle) {
    return mix(axle.xyz * dot(axle.xyz, v), v, cos(angle)) + cross(axle.xyz, v) * sin(angle);
}

void main() {
    vec3 p = vertex_position, n = vertex_normal, before = p;
#ifdef SKINNED
    mat3x4 skinning = skin(tags.y);
    before = vec4(p, 1) * skin(tags.z);
    p = vec4(p, 1) * skinning;
    n = transform_normal(skinning, n);
#endif
    p = vec4(p, 1) * rows;
    n = transform_normal(rows, n);
#ifdef BLURRED
    p = pivot.xyz + rotate_about_axle(p - pivot.xyz, axle.w * copy.x);
    n = rotate_about_axle(n, axle.w * copy.x);
#endif

#ifdef CASTER
    vec4 cascade = cascades[index.x];
    vec4 place = vec4((mat3(to_sun_space) * p - cascade.xyz) * cascade.w * 2.0, 1);
#else
    vec4 place = to_clip * vec4(p, 1);
#ifdef BLURRED
    place.xy += copy.zw * 2.0 / viewport.xy * place.w;
#endif
#endif
#ifdef CLAMPS_DEPTH
    caster_depth = place.z * 0.5 + 0.5;
    place.z = 0.0;
#endif
    gl_Position = place;

    colour = vertex_colour * tint * surface[0];
    colour.a = surface[1].w > 0.0 ? colour.a : tint.a;
#ifdef TEXTURED
    uv = vertex_uv;
#endif
#if defined(LIT) || defined(DATA)
    point = p;
#endif
#ifdef LIT
    normal_and_glow = vec4(n, pivot.w);
#endif
#if defined(DATA) || defined(BLURRED)
    clip = place;
#endif
#ifdef DATA
    previous_clip = previous_to_clip * vec4(vec4(before, 1) * previous_rows, 1);
    id = tags.x;
#endif
#ifdef MASKED
    // A ghost's opacity must not move the edges of its holes.
    colour.a = vertex_colour.a * surface[0].a;
    opacity = tint.a;
#endif
}

#else
uniform sampler2D picture;
uniform sampler2DArrayShadow shadow_maps;

#ifdef LIT
out vec4 result;

// The fraction of the sun's light that is not shadowed.
float sun_visibility(vec3 n) {
#ifdef SHADOWS
    float depth = dot(point - eye.xyz, eye_forward.xyz);
    vec2 past = step(cascade_ends.xy, vec2(depth));
    vec4 cascade = mix(mix(cascades[0], cascades[1], past.x), cascades[2], past.y);
    float texel = 1.0 / cascade_ends.w;
    // Offsetting along the normal by a texel or two prevents shadow acne.
    vec3 lifted = point + n * (1.6 * texel / cascade.w);
    vec3 at = (mat3(to_sun_space) * lifted - cascade.xyz) * cascade.w + 0.5;
    vec4 probe = vec4(at.xy, past.x + past.y, at.z - 0.5 * texel);
#ifdef SOFT_SHADOWS
    vec4 a = vec4(0.85, 0.35, 0, 0) * texel, b = vec4(-0.35, 0.85, 0, 0) * texel;
    float lit = 0.25 * (texture(shadow_maps, probe + a) + texture(shadow_maps, probe - a) +
                        texture(shadow_maps, probe + b) + texture(shadow_maps, probe - b));
#else
    float lit = texture(shadow_maps, probe);
#endif
    return mix(lit, 1.0, saturate(depth / cascade_ends.z * 5.0 - 4.0));
#else
    return 1.0;
#endif
}

// Lambert, and a GGX highlight with Kelemen's visibility term.
vec3 reflected(vec3 n, vec3 to_eye, vec3 to_light, vec3 diffuse, vec3 specular) {
    vec3 halfway = to_eye + to_light;
    float square = dot(halfway, halfway) + 1e-6, along = dot(n, halfway);
    float a = max(surface[2].x * surface[2].x, 0.02);
    float d = a / (along * along / square * (a * a - 1.0) + 1.0);
    return (diffuse + specular * (d * d / max(square, 0.4))) * max(dot(n, to_light), 0.0);
}

// A bit for each light that reaches this point. llvmpipe runs both sides of a branch, but it does
// leave a loop early, so the costly part loops over these alone.
int lights_in_reach() {
    int found = 0;
    for (int i = 0; i < 16; i++) {
        vec3 away = point - lights[i].place.xyz;
        found |= dot(away, away) * lights[i].place.w < 1.0 ? 1 << i : 0;
    }
    return found & ((1 << int(viewport.w)) - 1);
}

vec4 shade(vec4 albedo) {
    vec3 n = gl_FrontFacing ? normal_and_glow.xyz : -normal_and_glow.xyz;
    n *= inversesqrt(dot(n, n) + 1e-12);
    vec3 to_eye = eye.xyz - point;
    float range = length(to_eye) + 1e-6;
    to_eye /= range;

    float gloss = 1.0 - surface[2].x, metallic = surface[2].y;
    vec3 diffuse = albedo.rgb * (1.0 - metallic);
    vec3 specular = mix(vec3(0.05 * gloss), albedo.rgb, metallic);
    vec3 ambient = mix(from_below.rgb, from_above.rgb, n.y * 0.5 + 0.5);
    vec3 light = diffuse * ambient + albedo.rgb * normal_and_glow.w + surface[1].rgb;
    light += sun.rgb * reflected(n, to_eye, to_sun.xyz, diffuse, specular) * sun_visibility(n);

    float facing = dot(n, to_eye), grazing = 1.0 - saturate(facing);
    float height = 2.0 * facing * n.y - to_eye.y;
    vec3 sky = sky_gradient(horizon.rgb, height);
    vec3 mirrored = mix(from_below.rgb, sky, saturate(height * 6.0 + 0.5));
    grazing *= grazing;
    light += mix(ambient, mirrored, gloss) * (specular + 0.6 * gloss * gloss * grazing * grazing);
#ifdef LIGHTS
    for (int left = lights_in_reach(); left != 0; left &= left - 1) {
        // GLSL 3.3 has no findLSB(), so the lowest bit's index is read from a float's exponent.
        int lowest = (floatBitsToInt(float(left & -left)) >> 23) - 127;
        vec3 to_light, arriving = incoming_light(lights[lowest & 15], point, to_light);
        // The second term is wrap lighting, so that headlights show on a road that they only graze.
        light += arriving * (reflected(n, to_eye, to_light, diffuse, specular) * 0.8 +
                             diffuse * (0.2 * saturate(dot(n, to_light) * 20.0)));
    }
#endif
    return vec4(tone_map(mix(haze(-to_eye), light, fog_transmittance(range))), 1) * albedo.a;
}
#endif

#ifdef DATA
out uvec4 result;
#endif

void main() {
    vec4 albedo = colour;
#ifdef TEXTURED
    vec4 texel = texture(picture, uv);
    albedo *= vec4(texel.rgb, surface[1].w > 0.0 ? texel.a : 1.0);
#endif
#ifdef MASKED
    if (albedo.a < surface[2].z) {
        discard;
    }
    albedo.a = opacity;
#endif
#if defined(CASTER) && defined(BLURRED)
    // Each texel takes one of the seven copies, and filtering averages them.
    if ((int(gl_FragCoord.x) + 3 * int(gl_FragCoord.y)) % 7 != index.y) {
        discard;
    }
#endif
#ifdef CLAMPS_DEPTH
    gl_FragDepth = saturate(caster_depth);
#endif
#ifdef LIT
    result = shade(albedo);
#ifdef BLURRED
    float occluder_depth = scene_depth_at(index.x);
    result *= copy.y * step(clip.z / clip.w * 0.5 + 0.5, occluder_depth);
#endif
#endif
#ifdef DATA
    vec2 moved = (clip.xy / clip.w - previous_clip.xy / max(previous_clip.w, 1e-6)) * viewport.xy;
    float depth = dot(point - eye.xyz, eye_forward.xyz);
    result = uvec4(floatBitsToUint(vec3(moved * vec2(0.5, -0.5), depth)), id);
#endif
}
#endif
