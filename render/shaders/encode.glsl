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
    result = vec4(to_srgb(texture(picture, uv).rgb), 1);
}
#endif
