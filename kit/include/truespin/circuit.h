/** @file
 *  The scenery of a generated track: tarmac with a rubbered line, kerbs, run-off, barriers,
 * terrain, woods, stands, pits, gantries and braking boards. It needs no files.
 *
 *  Between the barriers it draws the surface that cars drive on, and nothing else stands there. */
#ifndef TRUESPIN_CIRCUIT_H
#define TRUESPIN_CIRCUIT_H

#include <truespin/racing_line.h>
#include <truespin/renderer.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A track's scenery, uploaded to a renderer. */
typedef struct tsp_circuit tsp_circuit;

/** The settings of the scenery. */
typedef struct tsp_circuit_def {
    tsp_stamp stamp;            /**< see tsp_stamp */
    tsp_host host;              /**< memory */
    const tsp_speed_plan *plan; /**< gives the track, the line to rubber in and the braking zones,
                                     as tsp_race_plan() does. It is not needed afterwards */
    int seed;                   /**< chooses the hills and the woods; 0 by default */
} tsp_circuit_def;

/** The default settings, with no plan yet. */
TSP_API tsp_circuit_def tsp_default_circuit_def(void);

/** Builds the scenery. Fails with TSP_INVALID for a track on your own ground. */
TSP_API tsp_result tsp_circuit_create(tsp_renderer *renderer, const tsp_circuit_def *def,
                                      tsp_circuit **circuit, tsp_error *error);

/** Frees the scenery, which must go before its renderer. Does nothing for NULL. */
TSP_API void tsp_circuit_destroy(tsp_circuit *circuit);

/** Queues the scenery, with the most detail near `eye`. */
TSP_API void tsp_circuit_draw(const tsp_circuit *circuit, tsp_vec3 eye);

#ifdef __cplusplus
}
#endif
#endif
