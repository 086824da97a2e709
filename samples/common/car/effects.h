/* What cars leave behind: tyre smoke, dust, sparks, the boost's flame, and skid marks. */
#ifndef COMMON_CAR_EFFECTS_H
#define COMMON_CAR_EFFECTS_H

#include "car.h"

#include <truespin/particles.h>

#define EFFECT_CARS 16 /* the first so many have effects */

typedef enum effect_kind {
    EFFECT_SMOKE,
    EFFECT_DUST,
    EFFECT_SPARKS,
    EFFECT_FLAME,
    EFFECT_COUNT
} effect_kind;

typedef struct effects {
    tsp_particles *particles[EFFECT_COUNT];
    tsp_skids *skids;
    double progress[EFFECT_CARS]
                   [2 * TSP_MAX_WHEELS + 1]; /* of each tyre's emitter, and the flame's */
    unsigned short seed[3];
} effects;

void effects_open(effects *all);
void effects_close(effects *all);

/* Call it after tsp_scene_end_tick(). */
void effects_tick(effects *all, double seconds, sample_car *const *cars, size_t count);

/* Lays the skid marks under the wheels as they are drawn. Call it after tsp_scene_update(). */
void effects_update(effects *all, sample_car *const *cars, size_t count);

void effects_draw(effects *all, tsp_renderer *renderer, float alpha);

#endif
