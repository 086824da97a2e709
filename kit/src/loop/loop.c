#include "kit.h"

#include "messages.h"
#include "resolution.h"

#include "base/system.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#define KEY_F11 (TSP_KEY_F1 + 10)

tsp_loop_def tsp_default_loop_def(void) {
    tsp_loop_def def = {.stamp = STAMP(tsp_loop_def),
                        .host = tsp_default_host(),
                        .title = "truespin",
                        .size = {1280, 720},
                        .tps = 10,
                        .method = TSP_METHOD_SPIN,
                        .seconds = NAN,
                        .fps = 60};
    def.host.warn = tspi_print_warning;
    return def;
}

static tsp_renderer_def renderer_settings(const tsp_loop *loop) {
    tsp_renderer_def def = tsp_default_renderer_def();
    def.host = loop->host;
    if (loop->low_quality) {
        def.samples = 1;
        def.shadow_size = 512;
        def.soft_shadows = false;
        def.blur_copies = 11;
    }
    return def;
}

void tsp_loop_set_xr(tsp_loop *loop, tsp_xr_mode mode) {
    tsp_error error;
    if (tsp_presenter_set_xr(loop->presenter, mode, &error) != TSP_OK) {
        tsp_warn(&loop->host, "no-headset", "%s; going on without a headset", error.message);
    }
}

/* Sets up the frame pacer from the settings and the environment, and finds the headset mode that
 * they ask for. */
static tsp_result init_presentation(tsp_loop *loop, tsp_xr_mode *mode, tsp_error *error) {
    const tsp_loop_def *def = &loop->def;
    TRY(tsp_pacer_init(&loop->pacer, error));
    int multiplier = loop->pacer.multiplier;
    TRY(def->multiplier ? tsp_multiplier_from_text(def->multiplier, &multiplier, error) : TSP_OK);
    TRY(pass_on(tsp_pacer_set_multiplier(&loop->pacer, multiplier), error));
    if (def->xr_mode) {
        return tsp_xr_mode_from_text(def->xr_mode, mode, error);
    }
    TRY(tsp_xr_mode_from_environment(mode, error));
    *mode = *mode == TSP_XR_OFF && def->xr ? TSP_XR_CINEMA : *mode;
    return TSP_OK;
}

static tsp_result open_parts(tsp_loop *loop, tsp_error *error) {
    const tsp_loop_def *def = &loop->def;
    tsp_xr_mode xr_mode;
    TRY(init_presentation(loop, &xr_mode, error));
    TRY(pass_on(tsp_clock_init(&loop->clock, def->tps), error));
    /* A headless run has no deadline, so it drops no time. */
    loop->clock.max_ticks = def->headless ? INT_MAX : 0;
    if (def->clip && !tsp_make_folder(def->clip) && errno != EEXIST) {
        return FAIL(error, TSP_FILE_ERROR, "%s: cannot be made: %s", def->clip, strerror(errno));
    }
    tsp_window_def window = tsp_default_window_def();
    window.host = loop->host;
    window.title = def->title;
    window.width = def->size[0];
    window.height = def->size[1];
    window.offscreen = def->headless;
    TRY(tsp_window_create(&window, &loop->window, error));
    loop->low_quality =
        tsp_window_is_software(loop->window) && !def->headless && !def->full_quality;
    tsp_renderer_def renderer = renderer_settings(loop);
    TRY(tsp_renderer_create(loop->window, &renderer, &loop->renderer, error));
    TRY(tsp_builder_create(&loop->host, &loop->builder, error));
    tsp_presenter_def presenter = tsp_default_presenter_def();
    presenter.host = loop->host;
    presenter.xr.name = def->title;
    TRY(tsp_presenter_create(loop->window, loop->renderer, &presenter, &loop->presenter, error));
    tsp_loop_set_xr(loop, xr_mode);
    return TSP_OK;
}

tsp_result tsp_loop_open(tsp_loop *loop, const tsp_loop_def *def, tsp_error *error) {
    tsp_loop_def settings = def ? *def : tsp_default_loop_def();
    TRY(REQUIRE_STAMP(error, &settings, loop_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_range(error, "fps", settings.fps, 1e-3, 1e6));
    *loop = (tsp_loop){.def = settings, .scaler.scale = 1};
    loop->host = tspi_loop_host(loop);
    tsp_result result = open_parts(loop, error);
    if (result != TSP_OK) {
        tsp_loop_close(loop);
    }
    return result;
}

void tsp_loop_close(tsp_loop *loop) {
    tsp_presenter_destroy(loop->presenter);
    tsp_builder_destroy(loop->builder);
    tsp_renderer_destroy(loop->renderer);
    tsp_window_destroy(loop->window);
    *loop = (tsp_loop){0};
}

bool tsp_loop_next_frame(tsp_loop *loop) {
    tsp_frame_time time;
    if (loop->last_frame || !tsp_presenter_wait(loop->presenter, &loop->pacer, &time)) {
        return false;
    }
    double elapsed = loop->def.headless
                         ? fmin((double)loop->frames / loop->def.fps, loop->def.seconds)
                         : loop->elapsed + time.seconds;
    loop->frame_seconds = elapsed - loop->elapsed;
    loop->elapsed = elapsed;
    loop->frames++;
    loop->last_frame = elapsed >= loop->def.seconds;
    loop->clock.smoothing = time.noisy;
    tsp_pace pace = tsp_pacer_advance(&loop->pacer, &loop->clock, loop->frame_seconds);
    loop->ticks_due = pace.ticks;
    loop->alpha = pace.t;
    loop->tick_seconds = loop->clock.tick_seconds;
    if (loop->frame_seconds > 0 && !loop->last_frame) {
        double old_weight = loop->frames > 2 ? exp(-loop->frame_seconds) : 0;
        loop->frame_rate = old_weight * loop->frame_rate + (1 - old_weight) / loop->frame_seconds;
    }
    if (tsp_key_presses(loop->window, KEY_F11) > 0) {
        tsp_window_set_fullscreen(loop->window, loop->fullscreen = !loop->fullscreen);
    }
    return true;
}

tsp_result tsp_loop_run(tsp_loop *loop, tsp_frame_function *frame, void *user) {
    while (tsp_loop_next_frame(loop)) {
        TRY(frame(user));
    }
    return TSP_OK;
}

void tsp_loop_step_rate(tsp_loop *loop, int steps) {
    static const double rates[] = {1, 2, 3, 5, 10, 15, 20, 30, 60, 120, 144, 240};
    for (int direction = steps > 0 ? 1 : -1; steps != 0; steps -= direction) {
        double from = loop->def.tps;
        for (size_t i = 0; i < COUNT_OF(rates); i++) {
            double rate = rates[direction > 0 ? COUNT_OF(rates) - 1 - i : i];
            loop->def.tps = (rate - from) * direction > 0 ? rate : loop->def.tps;
        }
        tsp_clock_set_rate(&loop->clock, loop->def.tps);
    }
}

bool tsp_loop_begin_picture(tsp_loop *loop) {
    if (loop->def.headless && !loop->def.clip && !loop->last_frame) {
        return false;
    }
    loop->picture_began = tsp_window_time(loop->window);
    tsp_renderer_begin_frame(loop->renderer);
    return true;
}

tsp_pass tsp_loop_pass(const tsp_loop *loop, tsp_view view) {
    tsp_pass pass = tsp_default_pass();
    pass.view = view;
    pass.shadow_distance /= loop->low_quality ? 2 : 1;
    return pass;
}

tsp_result tsp_loop_end_picture(tsp_loop *loop) {
    tspi_draw_notice(loop);
    TRY(tsp_renderer_end_frame(loop->renderer, NULL));
    if (loop->def.clip) {
        char path[PATH_SIZE + 32];
        snprintf(path, sizeof path, "%s/%05llu.png", loop->def.clip,
                 (unsigned long long)loop->frames);
        TRY(tsp_renderer_save_png(loop->renderer, NULL, path, NULL));
    }
    tsp_presenter_show(loop->presenter);
    if (loop->low_quality) {
        tsp_extent size = tsp_window_extent(loop->window);
        float scale = tspi_resolution_update(&loop->scaler,
                                             tsp_window_time(loop->window) - loop->picture_began,
                                             (double)size.width * size.height);
        TRY(tsp_renderer_set_resolution(loop->renderer, scale, NULL));
    }
    return TSP_OK;
}

__attribute__((format(printf, 2, 3))) void tsp_loop_set_title(tsp_loop *loop, const char *format,
                                                              ...) {
    char title[sizeof loop->title];
    va_list values;
    va_start(values, format);
    vsnprintf(title, sizeof title, format, values);
    va_end(values);
    if (strcmp(title, loop->title) != 0) {
        tsp_window_set_title(loop->window, memcpy(loop->title, title, sizeof title));
    }
}

int tsp_loop_presses(const tsp_loop *loop, int key, int button) {
    return tsp_key_presses(loop->window, key) + tsp_key_presses(loop->window, button);
}
