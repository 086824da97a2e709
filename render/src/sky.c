#include <truespin/sky.h>

#include "colors.h"

#include "base/scalar.h"

static const struct {
    const char *name;
    tsp_sky sky;
} daytimes[TSP_DAYTIME_COUNT] = {{"morning",
                                  {.to_sun = {0.8F, 0.33F, 0.45F},
                                   .sun = {1.15F, 0.92F, 0.66F, 1},
                                   .zenith = {0.16F, 0.33F, 0.68F, 1},
                                   .horizon = {0.74F, 0.72F, 0.72F, 1},
                                   .from_above = {0.34F, 0.40F, 0.52F, 1},
                                   .from_below = {0.26F, 0.24F, 0.20F, 1},
                                   .fog = 0.003F,
                                   .clouds = 0.3F,
                                   .exposure = 1}},
                                 {"noon",
                                  {.to_sun = {0.5F, 0.8F, 0.33F},
                                   .sun = {0.95F, 0.88F, 0.74F, 1},
                                   .zenith = {0.07F, 0.23F, 0.68F, 1},
                                   .horizon = {0.56F, 0.70F, 0.86F, 1},
                                   .from_above = {0.38F, 0.45F, 0.58F, 1},
                                   .from_below = {0.30F, 0.29F, 0.24F, 1},
                                   .fog = 0.0012F,
                                   .clouds = 0.38F,
                                   .exposure = 1}},
                                 {"sunset",
                                  {.to_sun = {-0.85F, 0.19F, 0.45F},
                                   .sun = {1.55F, 0.68F, 0.26F, 1},
                                   .zenith = {0.07F, 0.11F, 0.32F, 1},
                                   .horizon = {0.72F, 0.36F, 0.24F, 1},
                                   .from_above = {0.34F, 0.31F, 0.43F, 1},
                                   .from_below = {0.21F, 0.14F, 0.12F, 1},
                                   .fog = 0.0016F,
                                   .clouds = 0.42F,
                                   .exposure = 1}},
                                 {"night",
                                  {.to_sun = {-0.4F, 0.55F, 0.7F},
                                   .sun = {0.075F, 0.1F, 0.17F, 1},
                                   .zenith = {0.002F, 0.004F, 0.016F, 1},
                                   .horizon = {0.014F, 0.023F, 0.052F, 1},
                                   .from_above = {0.035F, 0.048F, 0.095F, 1},
                                   .from_below = {0.014F, 0.016F, 0.026F, 1},
                                   .fog = 0.002F,
                                   .clouds = 0.2F,
                                   .stars = 1,
                                   .exposure = 1}}};

static tsp_daytime known_daytime(tsp_daytime daytime) {
    return (unsigned)daytime < TSP_DAYTIME_COUNT ? daytime : TSP_DAYTIME_NOON;
}

tsp_sky tsp_sky_at(tsp_daytime daytime) {
    return daytimes[known_daytime(daytime)].sky;
}

const char *tsp_daytime_name(tsp_daytime daytime) {
    return daytimes[known_daytime(daytime)].name;
}

tsp_sky tsp_sky_plain(tsp_color backdrop) {
    tsp_color white = {1, 1, 1, 1};
    return (tsp_sky){.to_sun = {0, 1, 0},
                     .zenith = backdrop,
                     .horizon = backdrop,
                     .from_above = white,
                     .from_below = white,
                     .exposure = 1};
}

static tsp_color blend_colors(tsp_color a, tsp_color b, float t) {
    return (tsp_color){lerp(a.r, b.r, t), lerp(a.g, b.g, t), lerp(a.b, b.b, t), 1};
}

tsp_sky tsp_sky_blend(const tsp_sky *a, const tsp_sky *b, float t) {
    return (tsp_sky){
        .to_sun = tsp_vec3_lerp(tsp_vec3_normalize(a->to_sun), tsp_vec3_normalize(b->to_sun), t),
        .sun = blend_colors(a->sun, b->sun, t),
        .zenith = blend_colors(a->zenith, b->zenith, t),
        .horizon = blend_colors(a->horizon, b->horizon, t),
        .from_above = blend_colors(a->from_above, b->from_above, t),
        .from_below = blend_colors(a->from_below, b->from_below, t),
        .fog = lerp(a->fog, b->fog, t),
        .clouds = lerp(a->clouds, b->clouds, t),
        .stars = lerp(a->stars, b->stars, t),
        .exposure = lerp(a->exposure, b->exposure, t)};
}

static float channel(unsigned code, int shift) {
    return srgb_to_linear((float)(code >> shift & 0xff) / 255);
}

tsp_color tsp_rgba(unsigned code, float opacity) {
    return (tsp_color){channel(code, 16), channel(code, 8), channel(code, 0), opacity};
}

tsp_color tsp_rgb(unsigned code) {
    return tsp_rgba(code, 1);
}
