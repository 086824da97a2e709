/** @file
 *  What a driver sees from inside a car: working dials, and a rear-view mirror. */
#ifndef TRUESPIN_COCKPIT_H
#define TRUESPIN_COCKPIT_H

#include <truespin/drawn_car.h>
#include <truespin/model_look.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A speedometer and a rev counter. They suit any car. */
typedef struct tsp_cockpit {
    tsp_mesh_id faces[2]; /**< in km/h, and in thousands of revolutions a minute */
    tsp_mesh_id needle;   /**< for both */
} tsp_cockpit;

/** Uploads the dials, which belong to `owned`. It clears the builder. */
TSP_API tsp_cockpit tsp_cockpit_of(tsp_uploads *owned, tsp_builder *builder);

/** Queues the dials behind a car's steering wheel, if it shows one. */
TSP_API void tsp_cockpit_draw(const tsp_cockpit *cockpit, const tsp_drawn_car *car);

/** Draws what is queued once more, as a mirror at the top of the viewport of `pass`. Call it after
 *  rendering that pass. */
TSP_API void tsp_cockpit_mirror(const tsp_drawn_car *car, tsp_pass pass);

#ifdef __cplusplus
}
#endif
#endif
