#include "kit.h"

#include <stdlib.h>

tsp_sketch tsp_sketch_on(tsp_builder *builder) {
    return (tsp_sketch){builder, tsp_mat4_identity()};
}

tsp_sketch tsp_sketch_into(tsp_sketch s, tsp_builder *builder) {
    return (tsp_sketch){builder, s.frame};
}

/* Returns a sketch whose frame has `pose` relative to the frame of `s`. */
static tsp_sketch nested_frame(tsp_sketch s, tsp_pose pose) {
    tsp_mat4 inner = tsp_pose_matrix(pose);
    return (tsp_sketch){s.builder, tsp_mat4_mul(&s.frame, &inner)};
}

tsp_sketch tsp_sketch_turned(tsp_sketch s, tsp_vec3 at, tsp_vec3 axis, double angle) {
    return nested_frame(s, tsp_pose_make(at, tsp_quat_about(axis, (float)angle)));
}

tsp_sketch tsp_sketch_moved(tsp_sketch s, tsp_vec3 at, double heading) {
    return tsp_sketch_turned(s, at, AT(0, 1, 0), heading);
}

tsp_sketch tsp_sketch_scaled(tsp_sketch s, tsp_vec3 scale) {
    return nested_frame(s, (tsp_pose){.rotation = tsp_quat_identity(), .scale = scale});
}

tsp_sketch tsp_sketch_mirrored(tsp_sketch s, int side) {
    return tsp_sketch_scaled(s, AT(1 - 2 * side, 1, 1));
}

tsp_builder *tsp_sketch_prepare(tsp_sketch s, unsigned rgb, tsp_vec3 at) {
    tsp_vec3 origin = tsp_mat4_point(&s.frame, at);
    s.frame.m[12] = origin.x;
    s.frame.m[13] = origin.y;
    s.frame.m[14] = origin.z;
    tsp_builder_place(s.builder, &s.frame);
    tsp_builder_color(s.builder, tsp_rgb(rgb));
    return s.builder;
}

void tsp_sketch_polygon(tsp_sketch s, unsigned rgb, const tsp_vec3 *corners, size_t count) {
    tsp_builder_polygon(tsp_sketch_prepare(s, rgb, AT(0, 0, 0)), corners, count);
}

void tsp_sketch_prism(tsp_sketch s, unsigned rgb, tsp_vec3 extrusion, const tsp_vec3 *corners,
                      size_t count) {
    tsp_builder_prism(tsp_sketch_prepare(s, rgb, AT(0, 0, 0)), corners, count, extrusion);
}

void tsp_sketch_rectangle(tsp_sketch s, unsigned rgb, tsp_vec3 middle, double width,
                          double height) {
    double x = width / 2;
    double y = height / 2;
    tsp_builder_polygon(tsp_sketch_prepare(s, rgb, middle),
                        POINTS(AT(-x, -y, 0), AT(x, -y, 0), AT(x, y, 0), AT(-x, y, 0)));
}

void tsp_sketch_box(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size) {
    tsp_builder_box(tsp_sketch_prepare(s, rgb, middle), size);
}

void tsp_sketch_rounded_box(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size) {
    float thinnest = fminf(size.x, fminf(size.y, size.z));
    tsp_builder_rounded_box(tsp_sketch_prepare(s, rgb, middle), size, 0.35F * thinnest);
}

/* Returns a sketch whose origin is midway between two points, and whose +Z points at `to`. */
static tsp_sketch frame_between(tsp_sketch s, tsp_vec3 from, tsp_vec3 to) {
    tsp_quat aim = tsp_quat_look(tsp_vec3_sub(to, from), AT(0, 1, 0));
    return nested_frame(s, tsp_pose_make(tsp_vec3_lerp(from, to, 0.5F), aim));
}

void tsp_sketch_rod(tsp_sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to, double radius) {
    tsp_sketch upright =
        tsp_sketch_turned(frame_between(s, from, to), AT(0, 0, 0), AT(1, 0, 0), TSP_PI / 2);
    tsp_builder_cylinder(tsp_sketch_prepare(upright, rgb, AT(0, 0, 0)), (float)radius,
                         (float)radius, tsp_vec3_distance(from, to), 12);
}

void tsp_sketch_beam(tsp_sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to, double thickness) {
    tsp_sketch_box(frame_between(s, from, to), rgb, AT(0, 0, 0),
                   AT(thickness, thickness, tsp_vec3_distance(from, to)));
}

/* Returns a point on a horizontal circle at height `y`. `turns` goes from 0 to 1 around it. */
static tsp_vec3 point_on_circle(double turns, double radius, double y) {
    return AT(radius * sin(TSP_TAU * turns), y, radius * cos(TSP_TAU * turns));
}

void tsp_sketch_cone(tsp_sketch s, unsigned rgb, tsp_vec3 foot, double bottom_radius,
                     double top_radius, double height, int sides) {
    tsp_builder *builder = tsp_sketch_prepare(s, rgb, foot);
    for (int side = 0; side < sides; side++) {
        double from = (side - 0.5) / sides;
        double to = (side + 0.5) / sides;
        tsp_vec3 wall[] = {
            point_on_circle(from, bottom_radius, 0), point_on_circle(to, bottom_radius, 0),
            point_on_circle(to, top_radius, height), point_on_circle(from, top_radius, height)};
        tsp_builder_polygon(builder, wall, top_radius > 0 ? 4 : 3);
        tsp_builder_polygon(builder, POINTS(AT(0, 0, 0), wall[1], wall[0]));
        if (top_radius > 0) {
            tsp_builder_polygon(builder, POINTS(AT(0, height, 0), wall[3], wall[2]));
        }
    }
}

enum {
    BLOB_RINGS = 4,
    BLOB_SIDES = 6
};

/* Returns a vertex of a unit sphere, moved in or out by Perlin noise. */
static tsp_vec3 blob_vertex(int ring, int side, int variant) {
    double latitude = TSP_PI * ring / BLOB_RINGS;
    tsp_vec3 point =
        point_on_circle((side + 0.5 * ring) / BLOB_SIDES, sin(latitude), -cos(latitude));
    float noise = tsp_noise(AT(1.7F * point.x + 0.3F, 1.7F * point.y, 1.7F * point.z), 0, variant);
    return tsp_vec3_scale(point, 1 + 0.3F * noise);
}

void tsp_sketch_blob(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 radii, int variant) {
    s = tsp_sketch_scaled(tsp_sketch_moved(s, middle, variant), radii);
    for (int ring = 1; ring < BLOB_RINGS; ring++) {
        for (int side = 0; side < BLOB_SIDES; side++) {
            tsp_vec3 a = blob_vertex(ring, side, variant);
            tsp_vec3 b = blob_vertex(ring, side + 1, variant);
            tsp_sketch_polygon(s, rgb, POINTS(a, b, blob_vertex(ring + 1, side, variant)));
            tsp_sketch_polygon(s, rgb, POINTS(b, a, blob_vertex(ring - 1, side + 1, variant)));
        }
    }
}

void tsp_sketch_text(tsp_sketch s, unsigned rgb, const char *word, double thickness) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    /* Each letter is a path over a 3 × 3 grid, numbered 1 to 9 like a telephone's keypad. A '0'
     * breaks the path. */
    static const char *const strokes[] = {
        "7139046",  "712504697", "3179",     "1268712", "3179045", "317045",  "317965", "17039046",
        "13028079", "3974",      "170349",   "179",     "71539",   "7193",    "13971",  "71364",
        "13971059", "713649",    "314697",   "13028",   "1793",    "183",     "17593",  "19037",
        "153058",   "1379",      "13971",    "128079",  "136479",  "1397046", "146039", "314697",
        "317964",   "138",       "13971046", "641397"};
    for (size_t i = 0; word[i]; i++) {
        const char *letter = strchr(letters, word[i]);
        const char *keys = letter ? strokes[letter - letters] : "0";
        double middle = 0.85 * ((double)i - ((double)strlen(word) - 1) / 2);
        for (; keys[1]; keys++) {
            tsp_vec3 ends[2];
            for (int end = 0; end < 2; end++) {
                div_t key = div(keys[end] - '1', 3);
                ends[end] = AT(middle + 0.25 * (key.rem - 1), 0.91 - 0.41 * key.quot, 0);
            }
            tsp_vec3 cap =
                tsp_vec3_scale(tsp_vec3_normalize(tsp_vec3_sub(ends[1], ends[0])), 0.07F);
            tsp_vec3 from = tsp_vec3_sub(ends[0], cap);
            tsp_vec3 to = tsp_vec3_add(ends[1], cap);
            tsp_vec3 side = AT(-cap.y, cap.x, 0);
            if (keys[0] == '0' || keys[1] == '0') {
                continue;
            }
            if (thickness > 0) {
                tsp_sketch_beam(tsp_sketch_scaled(s, AT(1, 1, thickness / 0.17)), rgb, from, to,
                                0.17);
            } else {
                tsp_sketch_polygon(s, rgb,
                                   POINTS(tsp_vec3_sub(from, side), tsp_vec3_sub(to, side),
                                          tsp_vec3_add(to, side), tsp_vec3_add(from, side)));
            }
        }
    }
}

float tsp_smooth_ramp(float from, float to, float value) {
    return smoothstep(clamp((value - from) / (to - from), 0, 1));
}

unsigned tsp_mix_colors(unsigned a, unsigned b, double t) {
    t = dclamp(t, 0, 1);
    unsigned mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        mixed |= (unsigned)lround((a >> shift & 255) * (1 - t) + (b >> shift & 255) * t) << shift;
    }
    return mixed;
}

tsp_material tsp_sketch_material(double roughness, double metallic, double opacity) {
    tsp_material material = tsp_default_material();
    material.roughness = (float)roughness;
    material.metallic = (float)metallic;
    material.color.a = (float)opacity;
    material.alpha_mode = opacity < 1 ? TSP_ALPHA_BLEND : TSP_ALPHA_OPAQUE;
    return material;
}
