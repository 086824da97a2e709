/** @file
 *  A game's frame loop: the window, the renderer, the clock, and messages to the player.
 *
 *      while (tsp_loop_next_frame(&loop)) {
 *          for (int i = 0; i < loop.ticks_due; i++) { tick(loop.tick_seconds); }
 *          tsp_scene_update(scene, loop.alpha);
 *          if (tsp_loop_begin_picture(&loop)) { draw(); tsp_loop_end_picture(&loop); }
 *      }
 *
 *  Render the main camera with tsp_presenter_render(), which also draws a headset's eyes. */
#ifndef TRUESPIN_LOOP_H
#define TRUESPIN_LOOP_H

#include <truespin/builder.h>
#include <truespin/clock.h>
#include <truespin/draw.h>
#include <truespin/overlay.h>
#include <truespin/presenter.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The settings of a loop. */
typedef struct tsp_loop_def {
    tsp_stamp stamp;   /**< see tsp_stamp */
    tsp_host host;     /**< by default, warnings are printed to standard error */
    const char *title; /**< of the window */
    int size[2];       /**< points; 1280 by 720 */
    double tps;        /**< ticks a second; 10 */
    tsp_method method; /**< for the game's scene; TSP_METHOD_SPIN */
    bool full_quality; /**< without a graphics card, give up nothing for frame rate; off */
    bool headless;     /**< open no window, and run as fast as possible; off */
    double seconds; /**< of real time to run for; NaN, the default, runs until the window closes */
    double fps;     /**< frames a second of a headless run; 60 */
    const char *clip;       /**< a folder for a PNG file of every frame, or NULL */
    const char *multiplier; /**< frames a tick, or "display"; NULL reads TRUESPIN_INTERP_MULT */
    const char *xr_mode;    /**< "off", "cinema" or "stereo"; NULL reads the environment */
    bool xr;                /**< use a headset even if the environment does not ask for one; off */
} tsp_loop_def;

/** A message at the top of the picture. */
typedef struct tsp_notice {
    char text[1100]; /**< wrapped into lines */
    double until;    /**< the loop's `elapsed` at which it disappears */
    bool is_error;   /**< it is shown on red */
} tsp_notice;

/** The state of dynamic resolution, which keeps up the frame rate of a software renderer. */
typedef struct tsp_resolution_scaler {
    float scale;    /**< the rendered width and height, as a fraction of the window's */
    int frames;     /**< frames timed since the scale was last reviewed */
    double seconds; /**< their total time */
    double fastest; /**< s, the shortest of their times */
} tsp_resolution_scaler;

/** A loop. Read any field, and change the settings of `clock`, such as `paused`. It must not move
 *  in memory while it is open. */
typedef struct tsp_loop {
    tsp_loop_def def; /**< the settings in force */
    tsp_host host; /**< for what you create while the loop is open: its warnings are also shown in
                      the window */
    tsp_window *window;       /**< offscreen in a headless run */
    tsp_renderer *renderer;   /**< of the window */
    tsp_builder *builder;     /**< for your meshes */
    tsp_presenter *presenter; /**< of the window and a headset */
    tsp_clock clock;          /**< the game's time */
    tsp_pacer pacer;          /**< decides when frames are drawn */
    int ticks_due;            /**< ticks to run in this frame */
    double tick_seconds;      /**< the length of those */
    float alpha;              /**< the fraction of the last tick to draw */
    double frame_seconds;     /**< of real time since the last frame */
    double frame_rate;        /**< frames a second, smoothed */
    double elapsed;           /**< s of real time since the start */
    uint64_t frames;          /**< so far, this one included */
    bool last_frame;          /**< `def.seconds` are over */
    bool low_quality; /**< the window is rendered in software, so quality gives way to frame rate */
    bool fullscreen;  /**< F11 switches it */
    tsp_notice notice;            /**< drawn over each picture until it expires */
    tsp_resolution_scaler scaler; /**< used with `low_quality` */
    double picture_began;         /**< s on the window's clock, when this frame's rendering began */
    char title[128];              /**< of the window */
} tsp_loop;

/** Runs one frame of a game, after tsp_loop_next_frame(). */
typedef tsp_result tsp_frame_function(void *user);

/** The default settings. */
TSP_API tsp_loop_def tsp_default_loop_def(void);

/** Opens the window and starts the clock. `def` may be NULL, for the defaults. */
TSP_API tsp_result tsp_loop_open(tsp_loop *loop, const tsp_loop_def *def, tsp_error *error);

/** Closes the window. First destroy all that was made with the loop's host or renderer. */
TSP_API void tsp_loop_close(tsp_loop *loop);

/** Polls the input and advances the clock. Returns false when the run is over. It waits only for a
 *  headset or a frame multiplier. */
TSP_API bool tsp_loop_next_frame(tsp_loop *loop);

/** Calls `frame` after each tsp_loop_next_frame(), until the run is over or `frame` fails. */
TSP_API tsp_result tsp_loop_run(tsp_loop *loop, tsp_frame_function *frame, void *user);

/** Begins rendering the frame, or returns false if it need not be drawn: a headless run with no
 *  `clip` draws only its last frame. */
TSP_API bool tsp_loop_begin_picture(tsp_loop *loop);

/** The default pass for a view, with shorter shadows if `low_quality`. */
TSP_API tsp_pass tsp_loop_pass(const tsp_loop *loop, tsp_view view);

/** Draws the notice, finishes the frame, saves it for `clip`, and shows it. */
TSP_API tsp_result tsp_loop_end_picture(tsp_loop *loop);

/** Moves the tick rate `steps` places up a list of round rates, or down if `steps` is negative. */
TSP_API void tsp_loop_step_rate(tsp_loop *loop, int steps);

/** Sets the headset's mode. Without a headset it emits the warning "no-headset". */
TSP_API void tsp_loop_set_xr(tsp_loop *loop, tsp_xr_mode mode);

/** Sets the window's title, as printf() formats it. It is cheap to call in every frame. */
TSP_API void tsp_loop_set_title(tsp_loop *loop, const char *format, ...);

/** Shows a message for a few seconds. */
TSP_API void tsp_loop_notify(tsp_loop *loop, const char *format, ...);

/** Shows an error until the next message replaces it, and sends it to the log as "error". */
TSP_API void tsp_loop_show_error(tsp_loop *loop, const tsp_error *error);

/** How many times a key or a button of the first gamepad was pressed in this frame. Either may be
 * 0. */
TSP_API int tsp_loop_presses(const tsp_loop *loop, int key, int button);

#ifdef __cplusplus
}
#endif
#endif
