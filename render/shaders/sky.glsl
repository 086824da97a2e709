// The sky, on a quad at the far plane.
VARYING vec3 ray;

#ifdef VERTEX
void main() {
    vec4 near = clip_to_ray * vec4(CORNER, -1, 1), further = clip_to_ray * vec4(CORNER, 0.9, 1);
    ray = further.xyz / further.w - near.xyz / near.w;
    gl_Position = vec4(CORNER, 1, 1);
}

#else
uniform sampler2D noise;
out vec4 result;

float starlight(vec3 direction) {
    vec3 cell = floor(direction * 110.0);
    vec3 random = fract(sin(cell * mat3(127.1, 311.7, 74.7, 269.5, 183.3, 246.1, 113.5, 271.9, 124.6)) * 43758.55);
    float gap = distance(direction * 110.0, cell + 0.25 + 0.5 * random);
    return saturate(1.0 - gap * 5.5) * saturate(fract(random.x * 37.0) * 9.0 - 8.1);
}

void main() {
    vec3 direction = normalize(ray);
    vec3 light = sky_gradient(haze(direction), direction.y);
    float aloft = saturate(direction.y * 9.0);
    float off_sun = 1.0 - dot(direction, to_sun.xyz);
    light += sun.rgb * aloft * (saturate((2.6e-4 - off_sun) * 3e4) * 8.0 + 6e-4 / (off_sun + 1.5e-3));
#ifdef STARS
    light += starlight(direction) * from_above.w * aloft;
#endif
#ifdef CLOUDS
    float density = texture(noise, direction.xz / (abs(direction.y) + 0.16) * 0.11).r;
    float thickness = density - mix(0.74, 0.2, zenith.w);
    vec3 cloud = horizon.rgb * 0.55 + from_above.rgb * 0.3 +
                 sun.rgb * mix(0.55, 0.22, saturate(thickness * 4.0));
    light = mix(light, cloud, smoothstep(0.0, 0.14, thickness) * aloft * 0.92);
#endif
    result = vec4(develop(light), 1);
}
#endif
