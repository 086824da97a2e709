/** @file
 *  The head-up display of a driving game. Each part is drawn within an `area` of the picture, in
 *  points, and scales with it. Give tsp_overlay_area(), or one player's share of a split screen. */
#ifndef TRUESPIN_HUD_H
#define TRUESPIN_HUD_H

#include <truespin/drawn_car.h>
#include <truespin/loop.h>
#include <truespin/race.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One player's share of the picture, in fractions of it, as tsp_pass.viewport takes it. Two
 * players are one above the other, and three or four have a quarter each. */
TSP_API tsp_rect tsp_split_viewport(int player, int players);

/** A viewport in points, as an `area`. */
TSP_API tsp_rect tsp_hud_area(const tsp_renderer *renderer, tsp_rect viewport);

/** Draws the speed, gear, engine speed and boost charge at the bottom right. */
TSP_API void tsp_hud_dials(tsp_renderer *renderer, tsp_rect area, const tsp_drawn_car *car);

/** Draws a map of the track at the top right, with a dot for each car and a larger one for `me`. */
TSP_API void tsp_hud_minimap(tsp_renderer *renderer, tsp_rect area, const tsp_track *track,
                             tsp_drawn_car *const *cars, int count, int me);

/** Draws a car's place, lap and times at the top left. In the middle it shows the countdown, split
 *  times and "Wrong way". `now` is the race's time that the picture shows. */
TSP_API void tsp_hud_timing(tsp_renderer *renderer, tsp_rect area, const tsp_race *race, int me,
                            double now);

/** Draws the running order under the timing, with each car's gap to `me`. `cars` is numbered as the
 *  race numbers them. Those nearest to `me` are listed if not all fit. */
TSP_API void tsp_hud_standings(tsp_renderer *renderer, tsp_rect area, const tsp_race *race,
                               tsp_drawn_car *const *cars, int me);

/** Draws the table of results in the middle, under a heading. */
TSP_API void tsp_hud_results(tsp_renderer *renderer, tsp_rect area, const tsp_race *race,
                             tsp_drawn_car *const *cars, int me, const char *heading);

/** Draws a list of keys at the bottom left. `lines` alternates keys and their descriptions, and
 * ends with NULL. */
TSP_API void tsp_hud_help(tsp_renderer *renderer, tsp_rect area, const char *const *lines);

/** Draws the tick rate, a ring that fills once a tick, `detail` and the frame rate at the top left.
 */
TSP_API void tsp_hud_ticks(const tsp_loop *loop, const char *detail);

#ifdef __cplusplus
}
#endif
#endif
