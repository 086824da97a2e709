#include "sample.h"

#include <stdlib.h>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#include <emscripten/eventloop.h>
#endif

#define MAX_OPTIONS 56
#define HEADLESS_SECONDS 5

static const char *shot_path;

sample_options sample_default_options(const char *title, const char *car) {
    sample_options options = {.loop = tsp_default_loop_def(), .car = car};
    options.loop.host = app_host();
    options.loop.title = title;
    return options;
}

/* The loop would refuse these too, but without the option's name. */
static void check_presentation(const tsp_loop_def *def) {
    tsp_error error;
    if (def->multiplier && tsp_multiplier_from_text(def->multiplier, &(int){0}, &error) != TSP_OK) {
        app_fail("--multiplier: %s", error.message);
    }
    if (def->xr_mode && tsp_xr_mode_from_text(def->xr_mode, &(tsp_xr_mode){0}, &error) != TSP_OK) {
        app_fail("--xr-mode: %s", error.message);
    }
}

sample_options sample_parse(const app_usage *usage, sample_options defaults, int argc,
                            char **argv) {
    sample_options options = defaults;
    const app_option shared[] = {
        APP_OPTION("car", "NAME|FILE", APP_INPUT, &options.car,
                   "a built-in car, a car file or a model"),
        APP_SET_OPTION(&options.overrides),
        APP_RANGE("tps", "N", APP_NUMBER, &options.loop.tps, 1, 240, "ticks a second"),
        APP_METHOD_OPTION(&options.loop.method),
        APP_RANGE("size", "WxH", APP_SIZE, options.loop.size, 16, TSP_MAX_PICTURE_SIDE,
                  "the picture's size"),
        APP_OPTION("full-quality", NULL, APP_FLAG, &options.loop.full_quality,
                   "without a graphics card, give up nothing for frame rate"),
        APP_OPTION("headless", NULL, APP_FLAG, &options.loop.headless,
                   "open no window; 5 s unless --seconds is given"),
        APP_RANGE("seconds", "S", APP_NUMBER, &options.loop.seconds, 0, 86400,
                  "stop after this long"),
        APP_RANGE("fps", "N", APP_NUMBER, &options.loop.fps, 1, 1000,
                  "frames a second when headless"),
        APP_OPTION("shot", "FILE.png", APP_OUTPUT, &options.shot, "write the last frame"),
        APP_OPTION("clip", "FOLDER", APP_TEXT, &options.loop.clip,
                   "write every frame there, as 00001.png and on"),
        APP_OPTION("multiplier", "N|display", APP_TEXT, &options.loop.multiplier,
                   "frames a tick, 1 to 8; TRUESPIN_INTERP_MULT, or else display"),
        APP_OPTION("xr", NULL, APP_FLAG, &options.loop.xr,
                   "show it in a headset too, as TRUESPIN_XR=1"),
        APP_OPTION("xr-mode", "MODE", APP_TEXT, &options.loop.xr_mode,
                   "cinema, as --xr gives, stereo or off")};

    app_option all[MAX_OPTIONS + 1] = {0};
    size_t count = 0;
    for (const app_option *own = usage->options; own && own->target; own++) {
        if (count + COUNT_OF(shared) == MAX_OPTIONS) {
            app_fail("%s has more than %d options", usage->name, MAX_OPTIONS);
        }
        all[count++] = *own;
    }
    /* A sample without a car skips the first two shared options, --car and --set. */
    for (size_t i = defaults.car ? 0 : 2; i < COUNT_OF(shared); i++) {
        all[count++] = shared[i];
    }
    app_usage whole = *usage;
    whole.options = all;
    app_parse(&whole, argc, argv);
    if (options.shot) {
        app_require_shot_path(options.shot);
    }
    check_presentation(&options.loop);
    options.scripted = options.loop.headless && !isnan(options.loop.seconds);
    if (options.loop.headless && !options.scripted) {
        options.loop.seconds = HEADLESS_SECONDS;
    }
    return options;
}

void sample_open(tsp_loop *app, const sample_options *options) {
#ifdef __linux__
    /* The OpenXR loader would print its own errors before ours. */
    setenv("XR_LOADER_DEBUG", "none", 0);
#endif
    shot_path = options->shot;
    tsp_error error;
    if (tsp_loop_open(app, &options->loop, &error) != TSP_OK) {
        bool no_display = error.result == TSP_UNAVAILABLE && !options->loop.headless;
        app_fail("%s%s", error.message, no_display ? "; try --headless --shot FILE.png" : "");
    }
}

typedef struct sample_loop {
    tsp_loop *app;
    void (*frame)(void *user), (*finish)(void *user);
    void *user;
} sample_loop;

/* Returns false once the run is over. */
static bool run_frame(const sample_loop *run) {
    tsp_loop *app = run->app;
    if (!tsp_loop_next_frame(app)) {
        return false;
    }
    if (app->def.headless) {
        app_progress("running", app->last_frame ? 1 : app->elapsed / app->def.seconds);
    }
    run->frame(run->user);
    return true;
}

static int end_run(const sample_loop *run) {
    run->finish(run->user);
    if (shot_path) {
        app_require(tsp_renderer_save_png(run->app->renderer, NULL, shot_path, NULL), NULL);
    }
    tsp_loop_close(run->app);
    return app_finish(APP_SUCCESS);
}

#ifdef __EMSCRIPTEN__
/* Emscripten's main loop keeps the program alive even past exit(), so it lets go during a frame. */
static void run_browser_frame(void *run) {
    emscripten_runtime_keepalive_pop();
    if (!run_frame(run)) {
        exit(end_run(run));
    }
    emscripten_runtime_keepalive_push();
}
#endif

int sample_run(tsp_loop *app, void (*frame)(void *user), void (*finish)(void *user), void *user) {
    sample_loop run = {app, frame, finish, user};
#ifdef __EMSCRIPTEN__
    /* The browser calls for each frame. This never returns, and leaves the stack as it is. */
    emscripten_set_main_loop_arg(run_browser_frame, &run, 0, true);
#endif
    while (run_frame(&run)) {
    }
    return end_run(&run);
}

tsp_builder *sample_builder(void) {
    tsp_builder *builder;
    app_require(tsp_builder_create(NULL, &builder, NULL), NULL);
    return builder;
}

tsp_mesh_id sample_upload(tsp_builder *builder, tsp_renderer *renderer) {
    tsp_mesh mesh;
    tsp_mesh_id id = {0};
    app_require(tsp_builder_mesh(builder, &mesh, NULL), NULL);
    app_require(mesh.triangle_count > 0 ? tsp_builder_upload(builder, renderer, &id, NULL) : TSP_OK,
                NULL);
    return id;
}

tsp_mesh_id sample_mesh(tsp_loop *app) {
    return sample_upload(app->builder, app->renderer);
}

tsp_material_id sample_material(tsp_renderer *renderer, double roughness, double metallic,
                                double opacity) {
    tsp_material material = tsp_sketch_material(roughness, metallic, opacity);
    tsp_material_id id;
    app_require(tsp_material_create(renderer, &material, &id, NULL), NULL);
    return id;
}

void *sample_allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    app_require(memory ? TSP_OK : TSP_NO_MEMORY, NULL);
    return memory;
}
