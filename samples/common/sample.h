/* What the windowed samples add to the kit: their shared options, and ending the program with a
 * message when a call fails. */
#ifndef COMMON_SAMPLE_H
#define COMMON_SAMPLE_H

#include <truespin/app/cars.h>
#include <truespin/loop.h>
#include <truespin/sketch.h>

#include <math.h>

#define AT TSP_AT
#define POINTS TSP_POINTS
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define NO_RUN_AHEAD_OPTION(flag)                                                                  \
    APP_OPTION("no-run-ahead", NULL, APP_FLAG, flag, "draw a tick behind, at less cost")

typedef struct sample_options {
    tsp_loop_def loop;
    const char *car;    /* if the default is NULL, there is no --car or --set option */
    app_list overrides; /* the --set options, which change that car */
    const char *shot;   /* the PNG file for the last frame, or NULL */
    bool scripted;      /* --headless and --seconds were both given */
} sample_options;

/* Returns the loop's defaults, with that title and that car, which may be NULL. */
sample_options sample_default_options(const char *title, const char *car);

/* Parses the command line: the shared options, starting from `defaults`, and any options of
 * `usage`. */
sample_options sample_parse(const app_usage *usage, sample_options defaults, int argc, char **argv);

/* Opens the window, or the offscreen context, and starts the clock. */
void sample_open(tsp_loop *app, const sample_options *options);

/* Calls `frame` for each frame, and `finish` after the last. Then it saves the --shot picture,
 * closes the loop, and returns the program's exit status. */
int sample_run(tsp_loop *app, void (*frame)(void *user), void (*finish)(void *user), void *user);

/* Returns how many times a key was pressed in this frame. */
static inline int presses(const tsp_loop *app, int key) {
    return tsp_key_presses(app->window, key);
}

/* Returns whether a key or a gamepad button was. */
static inline bool pressed(const tsp_loop *app, int key, int button) {
    return tsp_loop_presses(app, key, button) > 0;
}

tsp_builder *sample_builder(void);

/* Uploads the builder's mesh and clears the builder. An empty builder gives an id of all zeros. */
tsp_mesh_id sample_upload(tsp_builder *builder, tsp_renderer *renderer);

/* The same for `app->builder`. */
tsp_mesh_id sample_mesh(tsp_loop *app);

/* Creates a white material. An opacity below 1 makes it transparent. */
tsp_material_id sample_material(tsp_renderer *renderer, double roughness, double metallic,
                                double opacity);

/* Returns zeroed memory, to be released with free(). */
void *sample_allocate(size_t count, size_t size);

static inline float clamp(float value, float low, float high) {
    return fminf(fmaxf(value, low), high);
}

static inline double dclamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

static inline float lerp(float from, float to, float fraction) {
    return from + (to - from) * fraction;
}

static inline float smoothstep(float fraction) {
    return fraction * fraction * (3 - 2 * fraction);
}

#endif
