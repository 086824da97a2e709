/** @file
 *  Run-ahead, and the switches that show what the interpolator and the physics do. */
#ifndef TRUESPIN_TICK_SETTINGS_H
#define TRUESPIN_TICK_SETTINGS_H

#include <truespin/drawn_car.h>
#include <truespin/menu.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The settings. The tick rate and the method are in the loop's `def`, and slow motion and pause
 *  are in its clock. */
typedef struct tsp_tick_settings {
    bool interpolation; /**< on by default */
    bool extrapolation; /**< off by default */
    bool
        run_ahead; /**< on by default; it acts only with interpolation, and without extrapolation */
    bool spin_blur;               /**< on by default */
    bool tick_ghosts;             /**< draw transparent copies of the car at the last two ticks */
    bool forces;                  /**< draw the tyres' forces as arrows */
    bool debug_lines;             /**< draw the shapes, contacts and joints around the car */
    bool shortcuts;               /**< the keys of tsp_tick_settings_update() work; on by default */
    const tsp_bindings *bindings; /**< NULL, or the controls whose keys are no shortcuts */
    char summary[64];             /**< such as "spin, 1/8 speed" */

    double lag;          /**< s, as last measured; 0 until then */
    double probe_input;  /**< s of world time, of the input that is being timed */
    double probe_began;  /**< s of real time at which it was read, or 0 if there is none */
    bool probe_is_drawn; /**< the last frame showed its step */
} tsp_tick_settings;

/** The settings with which a game starts. */
TSP_API tsp_tick_settings tsp_default_tick_settings(void);

/** Whether the scene is to show a preview of the next tick, from tsp_world_run_ahead(). */
TSP_API bool tsp_tick_settings_runs_ahead(const tsp_tick_settings *settings);

/** After tsp_scene_update(): how far the picture is behind the world, in s. It is negative with
 *  run-ahead. */
TSP_API double tsp_tick_settings_picture_delay(const tsp_tick_settings *settings,
                                               const tsp_world *world);

/** After tsp_scene_update(): measures the real time from reading an input until a frame that shows
 *  its step has been handed to the display. `input_time` is the world time of this frame's input.
 */
TSP_API void tsp_tick_settings_measure_lag(tsp_tick_settings *settings, const tsp_loop *loop,
                                           const tsp_world *world, double input_time);

/** Adds the rows to a menu, which may be closed, and applies the result to the clock and the scene.
 *  Call it outside ticks. The keys are − and = for the rate, M for the method, I for interpolation,
 *  U for run-ahead, B for blur, G for ghosts, F for forces, L for lines, Z for slow motion, P to
 *  pause and . to step. */
TSP_API void tsp_tick_settings_update(tsp_tick_settings *settings, tsp_menu *menu, tsp_loop *loop,
                                      tsp_scene *scene);

/** Queues the ghosts, forces and lines that are switched on, for one car. */
TSP_API void tsp_tick_settings_draw(const tsp_tick_settings *settings, const tsp_drawn_car *car,
                                    const tsp_frame *frame);

#ifdef __cplusplus
}
#endif
#endif
