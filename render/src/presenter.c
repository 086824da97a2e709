/* Times frames, and sends their pictures to the window and the headset. */
#include <truespin/presenter.h>

#include "base/memory.h"
#include "base/report.h"
#include "window_state.h"

/* The longest wait for a frame, in seconds, so that a menu responds however slow the game is. */
#define LONGEST_WAIT 0.1

struct tsp_presenter {
    tsp_presenter_def def;
    tsp_window *window;
    tsp_renderer *renderer;

    bool started;
    double frame_time;       /* s on the window's clock, when the last wait ended */
    double refresh_period;   /* s; 0 if the display does not say */
    double check_time;       /* s, when the display and the counts were last checked */
    tsp_pacer checked_pacer; /* the pacer as it was then */

    tsp_xr *xr;
    tsp_xr_mode mode;
    tsp_xr_frame frame;
    bool in_xr_frame;
    bool draws_eyes; /* the game has asked for them in this frame */
    bool eye_drawn[2];
    tsp_target *eye_targets[2];
};

tsp_presenter_def tsp_default_presenter_def(void) {
    return (tsp_presenter_def){.stamp = STAMP(tsp_presenter_def),
                               .host = tsp_default_host(),
                               .xr = tsp_default_xr_def(),
                               .log_counts = tsp_frame_counts_wanted()};
}

tsp_result tsp_presenter_create(tsp_window *window, tsp_renderer *renderer,
                                const tsp_presenter_def *def, tsp_presenter **presenter,
                                tsp_error *error) {
    tsp_presenter_def settings = def ? *def : tsp_default_presenter_def();
    TRY(REQUIRE_STAMP(error, &settings, presenter_def));
    TRY(REQUIRE_STAMP(error, &settings.xr, xr_def));
    TRY(tsp_require_host(error, &settings.host));
    tsp_presenter *made = tsp_allocate(&settings.host, 1, sizeof *made);
    char *name = tsp_copy_text(&settings.host, settings.xr.name ? settings.xr.name : "");
    if (!made || !name) {
        tsp_release(&settings.host, made);
        tsp_release(&settings.host, name);
        return FAIL_NO_MEMORY(error);
    }
    settings.xr.host = settings.host;
    settings.xr.name = name;
    *made = (tsp_presenter){.def = settings, .window = window, .renderer = renderer};
    *presenter = made;
    return TSP_OK;
}

/* While the headset sets the pace, the window's slower display must not hold it up. */
static void set_frame(tsp_presenter *presenter, tsp_xr_frame frame) {
    if (frame.paced != presenter->frame.paced) {
        tsp_window_set_vsync(presenter->window, !frame.paced);
    }
    presenter->frame = frame;
    presenter->eye_drawn[0] = presenter->eye_drawn[1] = false;
}

static void leave_xr(tsp_presenter *presenter) {
    if (presenter->xr) {
        tsp_window_make_current(presenter->window);
    }
    tsp_xr_destroy(presenter->xr);
    for (int i = 0; i < 2; i++) {
        tsp_target_destroy(presenter->eye_targets[i]);
        presenter->eye_targets[i] = NULL;
    }
    set_frame(presenter, (tsp_xr_frame){0});
    presenter->xr = NULL;
    presenter->in_xr_frame = false;
    presenter->mode = TSP_XR_OFF;
}

/* Warns that the session has failed, and goes on without the headset. */
static void lose_xr(tsp_presenter *presenter, const tsp_error *cause) {
    tsp_warn(&presenter->def.host, "xr-ended", "%s; going on without a headset", cause->message);
    leave_xr(presenter);
}

void tsp_presenter_destroy(tsp_presenter *presenter) {
    if (presenter) {
        leave_xr(presenter);
        tsp_host host = presenter->def.host;
        tsp_release(&host, (char *)presenter->def.xr.name);
        tsp_release(&host, presenter);
    }
}

tsp_result tsp_presenter_set_xr(tsp_presenter *presenter, tsp_xr_mode mode, tsp_error *error) {
    TRY(tsp_require_range(error, "mode", mode, TSP_XR_OFF, TSP_XR_STEREO));
    if (mode != TSP_XR_OFF && !presenter->xr) {
        tsp_window_make_current(presenter->window);
        TRY(tsp_xr_create(&presenter->def.xr, &presenter->xr, error));
    }
    presenter->mode = mode;
    return TSP_OK;
}

tsp_xr_mode tsp_presenter_xr(const tsp_presenter *presenter) {
    return presenter->mode;
}

static void end_xr_frame(tsp_presenter *presenter) {
    if (!presenter->in_xr_frame) {
        return;
    }
    /* Every swapchain image must be written, so an eye that was not drawn gets the window's
     * picture. */
    for (int i = 0; i < presenter->frame.count; i++) {
        const tsp_xr_picture *picture = &presenter->frame.pictures[i];
        if (!presenter->eye_drawn[i]) {
            tsp_renderer_copy_to_texture(presenter->renderer, NULL, picture->texture,
                                         picture->width, picture->height);
        }
    }
    presenter->in_xr_frame = false;
    presenter->frame.count = 0;
    tsp_error error;
    tsp_window_make_current(presenter->window);
    if (tsp_xr_end_frame(presenter->xr, &error) != TSP_OK) {
        lose_xr(presenter, &error);
    }
}

static void begin_xr_frame(tsp_presenter *presenter) {
    end_xr_frame(presenter);
    if (presenter->mode == TSP_XR_OFF) {
        leave_xr(presenter);
        return;
    }
    tsp_xr_mode mode = presenter->draws_eyes ? presenter->mode : TSP_XR_CINEMA;
    tsp_extent size = tsp_window_extent(presenter->window);
    tsp_xr_frame frame;
    tsp_error error;
    tsp_window_make_current(presenter->window);
    if (tsp_xr_begin_frame(presenter->xr, mode, size.width, size.height, &frame, &error) !=
        TSP_OK) {
        lose_xr(presenter, &error);
        return;
    }
    set_frame(presenter, frame);
    presenter->in_xr_frame = true;
}

/* A wait shorter than a refresh is left to vsync, as sleeping could make the frame miss a refresh.
 */
static void wait_for_pacer(const tsp_presenter *presenter, const tsp_pacer *pacer) {
    double left = presenter->frame_time + fmin(pacer->wait_seconds, LONGEST_WAIT) -
                  tsp_window_time(presenter->window);
    if (left > presenter->refresh_period) {
        tspi_window_wait(left);
    }
}

/* Runs once a second: reads the display's refresh rate again, and logs the frame counts. */
static void check_display_and_log(tsp_presenter *presenter, const tsp_pacer *pacer) {
    if (presenter->window->on_display && pacer->multiplier != TSP_MATCH_DISPLAY) {
        presenter->refresh_period = tspi_window_refresh_period(presenter->window);
    }
    if (presenter->def.log_counts && presenter->started) {
        tsp_warn(&presenter->def.host, "telemetry", "%llu frames shown and %llu dropped in %.2f s",
                 (unsigned long long)(pacer->shown - presenter->checked_pacer.shown),
                 (unsigned long long)(pacer->dropped - presenter->checked_pacer.dropped),
                 presenter->frame_time - presenter->check_time);
    }
    presenter->check_time = presenter->frame_time;
    presenter->checked_pacer = *pacer;
}

bool tsp_presenter_wait(tsp_presenter *presenter, const tsp_pacer *pacer, tsp_frame_time *time) {
    if (presenter->xr) {
        begin_xr_frame(presenter);
    }
    presenter->draws_eyes = false;
    bool on_display = !presenter->frame.paced && !tsp_window_is_offscreen(presenter->window);
    if (on_display && presenter->started) {
        wait_for_pacer(presenter, pacer);
    }
    bool open = tsp_window_poll(presenter->window);
    double now = tsp_window_time(presenter->window);
    double measured = presenter->started ? now - presenter->frame_time : 0;
    *time = (tsp_frame_time){presenter->frame.seconds > 0 ? presenter->frame.seconds : measured,
                             on_display && pacer->multiplier == TSP_MATCH_DISPLAY};
    presenter->frame_time = now;
    if (!presenter->started || now >= presenter->check_time + 1) {
        check_display_and_log(presenter, pacer);
    }
    presenter->started = true;
    return open;
}

int tsp_presenter_eyes(tsp_presenter *presenter, tsp_stereo_eye eyes[2]) {
    presenter->draws_eyes = true;
    if (presenter->frame.count != 2) {
        return 0;
    }
    eyes[0] = presenter->frame.pictures[0].eye;
    eyes[1] = presenter->frame.pictures[1].eye;
    return 2;
}

void tsp_presenter_render_eye(tsp_presenter *presenter, int eye, const tsp_pass *pass) {
    if (presenter->frame.count != 2 || eye < 0 || eye > 1) {
        return;
    }
    const tsp_xr_picture *picture = &presenter->frame.pictures[eye];
    tsp_target **target = &presenter->eye_targets[eye];
    tsp_error error;
    if (!*target &&
        tsp_target_create(presenter->renderer, (tsp_extent){picture->width, picture->height, 1},
                          target, &error) != TSP_OK) {
        lose_xr(presenter, &error);
        return;
    }
    tsp_pass own = *pass;
    own.target = *target;
    own.viewport = tsp_default_pass().viewport;
    own.previous_eye = NULL;
    own.data = false;
    tsp_renderer_render(presenter->renderer, &own);
    tsp_target_finish(*target, false);
    tsp_renderer_copy_to_texture(presenter->renderer, *target, picture->texture, picture->width,
                                 picture->height);
    presenter->eye_drawn[eye] = true;
}

void tsp_presenter_render(tsp_presenter *presenter, const tsp_pass *pass) {
    tsp_stereo_eye eyes[2];
    int count = tsp_presenter_eyes(presenter, eyes);
    for (int i = 0; i < count; i++) {
        tsp_view view = tsp_stereo_view(&eyes[i], &pass->view);
        tsp_pass own = *pass;
        own.eye = &(tsp_eye){tsp_view_matrix(&view), tsp_lens_matrix(&view.lens, eyes[i].aspect)};
        tsp_presenter_render_eye(presenter, i, &own);
    }
    tsp_renderer_render(presenter->renderer, pass);
}

void tsp_presenter_show(tsp_presenter *presenter) {
    end_xr_frame(presenter);
    tsp_window_swap(presenter->window);
}
