/* What all windowed samples do alike: their options, and a frame loop that runs in a window or
 * without one. Like app.h, it ends the program on a failure.
 *
 *     while (sample_next_frame(&app)) {
 *         for (int i = 0; i < app.ticks_due; i++) { tick(app.clock.tick_seconds); }
 *         frame_logic(app.alpha);
 *         if (sample_begin_picture(&app)) { draw(app.renderer); sample_end_picture(&app); }
 *     }
 *     return sample_close(&app);
 *
 * The main camera goes through tsp_presenter_render(), which also draws a headset's eyes. */
#ifndef COMMON_SAMPLE_H
#define COMMON_SAMPLE_H

#include <truespin/builder.h>
#include <truespin/clock.h>
#include <truespin/draw.h>
#include <truespin/overlay.h>
#include <truespin/presenter.h>

#include "app/app.h"
#include "resolution.h"

typedef struct sample_options {
    double tps;
    tsp_method method;
    const char *car;    /* left NULL, the sample has no --car or --set */
    app_list overrides; /* of that car's keys */
    int size[2];
    bool full_quality;
    bool headless;
    double seconds; /* of real time; NaN runs until the window closes */
    bool scripted;  /* it is headless, for a length that was asked for */
    double fps;     /* of a headless run */
    const char *shot;
    const char *clip;
    const char *multiplier; /* left NULL, as the environment says */
    bool xr;
    const char *xr_mode;
} sample_options;

typedef struct sample {
    sample_options options;
    tsp_window *window;
    tsp_renderer *renderer;
    tsp_builder *builder; /* for the sample's meshes */
    tsp_presenter *presenter;
    tsp_clock clock;
    tsp_pacer pacer;
    float alpha;          /* the fraction of the last tick to draw */
    int ticks_due;        /* in this frame */
    double frame_seconds; /* of real time, since the last frame */
    double elapsed;       /* s of real time */
    uint64_t frames;      /* so far, this one included */
    bool last_frame;
    bool thrifty; /* somebody is waiting for each frame, and the processor draws it */
    resolution_governor governor;
    double picture_began; /* s, by the window's clock */
} sample;

/* 10 ticks a second, `spin`, 1280 x 720, and no car. */
sample_options sample_default_options(void);

/* Reads the shared options over `defaults`, and those of `usage`, which may have none. */
sample_options sample_parse(const app_usage *usage, sample_options defaults, int argc, char **argv);

/* Opens the window, or the offscreen context, and starts the clock. */
void sample_open(sample *app, const char *title, const sample_options *options);

/* Polls the input and advances the clock. Returns false when the run is over. */
bool sample_next_frame(sample *app);

/* Moves the tick rate up or down a list of round rates, which need not hold the one in force. */
void sample_step_rate(sample *app, int steps);

/* Begins the frame's picture, and returns true, if anybody will see it: a headless run without
 * --clip draws only its last frame. */
bool sample_begin_picture(sample *app);

/* Ends the picture, and shows it. */
void sample_end_picture(sample *app);

/* Starts, changes or stops the headset's picture. Without a headset it says so, and goes on. */
void sample_set_xr(sample *app, tsp_xr_mode mode);

/* Uploads what `builder` holds, and clears it. */
tsp_mesh_id sample_mesh(sample *app);

/* White paint: tints and vertex colours give it its colour. */
tsp_material_id sample_material(sample *app, float roughness, float metallic);

/* Zeroed memory for free(), or the end of the program. */
void *sample_allocate(size_t count, size_t size);

/* Makes room for one more item after `count`, in an array that only this call has sized. */
void *sample_grow(void *items, size_t count, size_t size);

/* Writes --shot, frees all, and returns the exit status. */
int sample_close(sample *app);

#endif
