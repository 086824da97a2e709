/** @file
 *  Helpers for modelling meshes in code, on top of tsp_builder. Coordinate frames can be nested,
 * and colours are sRGB codes such as 0xff8000. */
#ifndef TRUESPIN_SKETCH_H
#define TRUESPIN_SKETCH_H

#include <truespin/builder.h>

#ifdef __cplusplus
extern "C" {
#endif

/** In C, makes a tsp_vec3 from three numbers of any type. */
#define TSP_AT(x, y, z) ((tsp_vec3){(float)(x), (float)(y), (float)(z)})

/** In C, expands to two arguments: an array of the points given, and its length. */
#define TSP_POINTS(...)                                                                            \
    (tsp_vec3[]){__VA_ARGS__}, sizeof((tsp_vec3[]){__VA_ARGS__}) / sizeof(tsp_vec3)

/** Where shapes are added. It is passed by value. */
typedef struct tsp_sketch {
    tsp_builder *builder; /**< takes the shapes */
    tsp_mat4 frame;       /**< the coordinate frame that they are given in */
} tsp_sketch;

/** What tsp_sketch_plant() can model. */
typedef enum tsp_plant {
    TSP_PLANT_PINE,   /**< a conifer, 9 m tall */
    TSP_PLANT_OAK,    /**< a green broadleaf tree, 7 m tall */
    TSP_PLANT_MAPLE,  /**< the same in orange */
    TSP_PLANT_POPLAR, /**< a narrow tree, 10 m tall */
    TSP_PLANT_BUSH,   /**< 1 m tall */
    TSP_PLANT_ROCK,   /**< a boulder of the same size */
    TSP_PLANT_COUNT   /**< how many there are */
} tsp_plant;

/** A sketch that adds to `builder`, with the identity as its frame. */
TSP_API tsp_sketch tsp_sketch_on(tsp_builder *builder);

/** A sketch with the same frame that adds to another builder. */
TSP_API tsp_sketch tsp_sketch_into(tsp_sketch s, tsp_builder *builder);

/** A sketch nested in `s`, moved to `at` and turned left by `heading` radians. */
TSP_API tsp_sketch tsp_sketch_moved(tsp_sketch s, tsp_vec3 at, double heading);

/** A sketch nested in `s`, moved to `at` and rotated about `axis`. */
TSP_API tsp_sketch tsp_sketch_turned(tsp_sketch s, tsp_vec3 at, tsp_vec3 axis, double angle);

/** A sketch nested in `s`, and scaled. */
TSP_API tsp_sketch tsp_sketch_scaled(tsp_sketch s, tsp_vec3 scale);

/** `s` for side 0, and its mirror image in X for side 1. A loop over both sides models a symmetric
 *  shape. */
TSP_API tsp_sketch tsp_sketch_mirrored(tsp_sketch s, int side);

/** Sets the builder's colour and position, and returns it for one of the shapes of builder.h. */
TSP_API tsp_builder *tsp_sketch_prepare(tsp_sketch s, unsigned rgb, tsp_vec3 at);

/** Adds a convex polygon, whose corners run anticlockwise as seen from its front. */
TSP_API void tsp_sketch_polygon(tsp_sketch s, unsigned rgb, const tsp_vec3 *corners, size_t count);

/** Adds a convex polygon extruded along the vector `extrusion`. */
TSP_API void tsp_sketch_prism(tsp_sketch s, unsigned rgb, tsp_vec3 extrusion,
                              const tsp_vec3 *corners, size_t count);

/** Adds a rectangle that faces +Z. */
TSP_API void tsp_sketch_rectangle(tsp_sketch s, unsigned rgb, tsp_vec3 middle, double width,
                                  double height);

/** Adds a box. */
TSP_API void tsp_sketch_box(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size);

/** Adds a box with rounded edges. */
TSP_API void tsp_sketch_rounded_box(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 size);

/** Adds a round bar between two points. */
TSP_API void tsp_sketch_rod(tsp_sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to, double radius);

/** Adds a square bar between two points. */
TSP_API void tsp_sketch_beam(tsp_sketch s, unsigned rgb, tsp_vec3 from, tsp_vec3 to,
                             double thickness);

/** Adds an upright cone with flat sides, standing on `foot`. Equal radii make a column. */
TSP_API void tsp_sketch_cone(tsp_sketch s, unsigned rgb, tsp_vec3 foot, double bottom_radius,
                             double top_radius, double height, int sides);

/** Adds a rough ball with flat faces, such as a tree's crown or a rock. `variant` seeds its shape.
 */
TSP_API void tsp_sketch_blob(tsp_sketch s, unsigned rgb, tsp_vec3 middle, tsp_vec3 radii,
                             int variant);

/** Adds block capitals and digits that are 1 m tall, face +Z and are centred on X = 0. Any other
 *  character leaves a space. With a thickness of 0 they are flat. */
TSP_API void tsp_sketch_text(tsp_sketch s, unsigned rgb, const char *word, double thickness);

/** Adds a plant that stands on the origin. A `distant` tree has far fewer triangles. */
TSP_API void tsp_sketch_plant(tsp_sketch s, tsp_plant kind, bool distant);

/** Goes smoothly from 0 to 1 as `value` goes from `from` to `to`, like GLSL's smoothstep(). */
TSP_API float tsp_smooth_ramp(float from, float to, float value);

/** A white material, for vertex colours and tints. An opacity below 1 makes it transparent. */
TSP_API tsp_material tsp_sketch_material(double roughness, double metallic, double opacity);

/** Interpolates from colour `a` to colour `b`. `t` is clamped between 0 and 1. */
TSP_API unsigned tsp_mix_colors(unsigned a, unsigned b, double t);

/** A random number from 0 up to 1, the same on every platform. It advances the seed. */
TSP_API double tsp_random(uint64_t *seed);

/** Perlin noise, from about −1 to 1, with features one unit wide. It repeats every `period` units:
 *  a power of two, or 0 for 256. */
TSP_API float tsp_noise(tsp_vec3 point, int period, int seed);

#ifdef __cplusplus
}
#endif
#endif
