/* Modelling in a few words, over tsp_builder: frames that nest, and colours as sRGB codes. */
#ifndef COMMON_SKETCH_H
#define COMMON_SKETCH_H

#include <truespin/builder.h>

#include "base/memory.h"

#define AT(x, y, z) ((tsp_vec3){(float)(x), (float)(y), (float)(z)})
#define POINTS(...) (tsp_vec3[]){__VA_ARGS__}, COUNT_OF(((tsp_vec3[]){__VA_ARGS__}))

/* Where shapes go. It is passed by value. */
typedef struct sketch {
    tsp_builder *builder;
    tsp_mat4 frame;
} sketch;

/* A new builder, or the end of the program. */
tsp_builder *sketch_builder(void);

sketch sketch_on(tsp_builder *builder);

/* The same frame, into another builder. */
sketch sketch_into(sketch s, tsp_builder *builder);

/* A frame inside this one. `heading` turns it to the left. */
sketch sketch_moved(sketch s, tsp_vec3 at, double heading);
sketch sketch_turned(sketch s, tsp_vec3 at, tsp_vec3 axis, double angle);
sketch sketch_scaled(sketch s, tsp_vec3 scale);

/* The frame itself for side 0, and its mirror image in X for side 1. */
sketch sketch_side(sketch s, int side);

/* Readies the builder for one of its own shapes. */
tsp_builder *sketch_pen(sketch s, unsigned rgb, tsp_vec3 at);

/* A convex polygon, anticlockwise from the front: sketch_face(s, rgb, POINTS(a, b, c)). */
void sketch_face(sketch s, unsigned rgb, const tsp_vec3 *corners, size_t count);

/* Such a polygon, swept along `reach`. */
void sketch_slab(sketch s, unsigned rgb, tsp_vec3 reach, const tsp_vec3 *corners, size_t count);

/* A rectangle that faces +Z. */
void sketch_panel(sketch s, unsigned rgb, tsp_vec3 middle, double width, double height);

void sketch_box(sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size);

/* A box with rounded edges. */
void sketch_pad(sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size);

/* A smooth round bar, and a square one. */
void sketch_rod(sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to, double radius);
void sketch_beam(sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to, double thickness);

/* An upright, faceted cone or tower. */
void sketch_tower(sketch s, unsigned rgb, tsp_vec3 foot, double bottom_radius, double top_radius,
                  double height, int sides);

/* A faceted, uneven ball: a tree's crown or a rock. */
void sketch_lump(sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 radii, int variant);

/* Block capitals from "CEIKNOPRSTUW", 1 m tall, that face +Z, centred on the frame's X. */
void sketch_word(sketch s, unsigned rgb, const char *word, double thickness);

/* The colour the fraction `t`, which is clamped, of the way from a to b. */
unsigned sketch_mix(unsigned a, unsigned b, double t);

/* Uploads what a builder holds, and clears it. Gives no mesh (all zeros) if it holds nothing. */
tsp_mesh_id sketch_upload(tsp_builder *builder, tsp_renderer *renderer);

/* Uploads the default material with this finish; an opacity under 1 makes it glass. */
tsp_material_id sketch_material(tsp_renderer *renderer, double roughness, double metallic,
                                double opacity);

#endif
