// This is put before every shader. Each shader's file holds both its vertex and its fragment
// stage; programs.c defines VERTEX when it compiles the first.
#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DArrayShadow;
#endif

struct Light {
    vec4 place;  // w: 1 / range^2
    vec4 aim;    // w: the cosine of the cone
    vec4 colour; // w: 1 / the width of the cone's soft edge, as a cosine
};

// This must have the layout of pass_block in state.h.
layout(std140) uniform Pass {
    mat4 to_clip;
    mat4 previous_to_clip;
    mat4 clip_to_ray;
    mat4 to_sun_space;
    vec4 cascades[3];  // xyz: the centre in sun space; w: 1 / the width
    vec4 cascade_ends; // w: the width of a shadow map, in texels
    vec4 eye;          // w: exposure
    vec4 eye_right;
    vec4 eye_up;
    vec4 eye_forward;
    vec4 to_sun;
    vec4 sun;
    vec4 zenith;       // w: clouds
    vec4 horizon;      // w: fog
    vec4 from_above;   // w: stars
    vec4 from_below;
    vec4 viewport;     // width, height, pixels per point, the number of lights
    Light lights[16];
};

// The corner of a quad drawn as a strip, -1 to 1.
#define CORNER (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0)

float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}

vec3 to_srgb(vec3 light) {
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

// The horizon's colour in a direction: brighter towards the sun.
vec3 haze(vec3 direction) {
    float glow = max(dot(direction, to_sun.xyz), 0.0);
    glow *= glow;
    glow *= glow;
    return horizon.rgb + sun.rgb * (glow * glow * 0.22);
}

vec3 sky_gradient(vec3 low, float height) {
    float t = 1.0 - max(height, 0.0);
    t *= t;
    return mix(zenith.rgb, low, t * t);
}

// The fraction of a surface that shows through the fog.
float fog_transmittance(float range) {
    return exp(-horizon.w * range);
}

// Applies the exposure. Light up to 0.8 is kept as it is; the rest rolls off towards 1.
vec3 tone_map(vec3 light) {
    light *= eye.w;
    vec3 excess = max(light - 0.8, 0.0);
    return min(light, 0.8) + 0.2 * excess / (excess + 0.2);
}

// The light that arrives at a point from a spot light, and the direction towards that light.
vec3 incoming_light(Light light, vec3 point, out vec3 to_light) {
    to_light = light.place.xyz - point;
    float square = dot(to_light, to_light) + 1e-6;
    to_light *= inversesqrt(square);
    float fade = saturate(1.0 - sqrt(square * light.place.w));
    float edge = saturate((-dot(to_light, light.aim.xyz) - light.aim.w) * light.colour.w);
    return light.colour.rgb * (fade * fade * edge * edge);
}

#ifndef VERTEX
#ifdef MULTISAMPLED
uniform sampler2DMS scene_depth;
#else
uniform sampler2D scene_depth;
#endif

// The depth buffer at this pixel, for draws that it is not attached to. Without MSAA, `which` is 0.
float scene_depth_at(int which) {
    return texelFetch(scene_depth, ivec2(gl_FragCoord.xy), which).r;
}
#endif
