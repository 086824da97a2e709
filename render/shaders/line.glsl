// Debug lines, as quads of a fixed width on the screen.
uniform vec4 copy; // y: multiplies the opacity
flat VARYING vec4 colour;

#ifdef VERTEX
layout(location = 0) in vec4 from;
layout(location = 1) in vec4 to;
layout(location = 3) in vec4 tint;

// Moves an end that is behind the near plane onto it.
vec4 clipped(vec4 end, vec4 other) {
    float a = end.z + end.w, b = other.z + other.w;
    return a < 0.0 && b > 0.0 ? mix(end, other, a / (a - b)) : end;
}

void main() {
    vec4 a = to_clip * vec4(from.xyz, 1), b = to_clip * vec4(to.xyz, 1);
    vec4 start = clipped(a, b), end = clipped(b, a);
    vec2 along = normalize((end.xy / end.w - start.xy / start.w) * viewport.xy + 1e-9);
    gl_Position = CORNER.y < 0.0 ? start : end;
    vec2 pixels = vec2(-along.y, along.x) * CORNER.x * viewport.z;
    gl_Position.xy += pixels * 2.0 / viewport.xy * gl_Position.w;
    colour = vec4(tint.rgb, 1) * tint.a * copy.y;
}

#else
out vec4 result;

void main() {
    result = colour;
}
#endif
