/** @file
 *  What cars leave behind: tyre smoke, dust, sparks, the boost's flame, and skid marks. */
#ifndef TRUESPIN_EFFECTS_H
#define TRUESPIN_EFFECTS_H

#include <truespin/drawn_car.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Only the first so many cars of a list have effects. */
#define TSP_MAX_EFFECT_CARS 64

/** The effects of a list of cars. */
typedef struct tsp_effects tsp_effects;

/** Creates the effects. `host` may be NULL, for the default. */
TSP_API tsp_result tsp_effects_create(const tsp_host *host, tsp_effects **created,
                                      tsp_error *error);

/** Frees them. Does nothing for NULL. */
TSP_API void tsp_effects_destroy(tsp_effects *effects);

/** Advances the particles and emits new ones, unless the tick repeats another. Call it after
 *  tsp_scene_end_tick(). */
TSP_API void tsp_effects_tick(tsp_effects *effects, double seconds, tsp_drawn_car *const *cars,
                              size_t count);

/** Lays the skid marks under the wheels as they are drawn. Call it after tsp_scene_update(). */
TSP_API void tsp_effects_update(tsp_effects *effects, tsp_drawn_car *const *cars, size_t count);

/** Queues the skid marks, and the particles at the fraction `alpha` of the last tick. */
TSP_API void tsp_effects_draw(tsp_effects *effects, tsp_renderer *renderer, float alpha);

#ifdef __cplusplus
}
#endif
#endif
