/* What a window does alike on the desktop and in a browser. */
#include "window_state.h"

#include "base/memory.h"
#include "base/report.h"
#include "base/wall_time.h"

tsp_window_def tsp_default_window_def(void) {
    return (tsp_window_def){.stamp = STAMP(tsp_window_def),
                            .host = tsp_default_host(),
                            .title = "truespin",
                            .width = 1280,
                            .height = 720,
                            .vsync = true};
}

tsp_result tsp_window_create(const tsp_window_def *def, tsp_window **window, tsp_error *error) {
    tsp_window_def settings = def ? *def : tsp_default_window_def();
    TRY(REQUIRE_STAMP(error, &settings, window_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tspi_require_size(error, settings.width, settings.height));
    tsp_window *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = settings.host;
    made->extent = (tsp_extent){settings.width, settings.height, 1};
    made->on_display = !settings.offscreen;
    tsp_result result = tspi_window_open(made, &settings, error);
    if (result != TSP_OK) {
        tsp_window_destroy(made);
        return result;
    }
    made->opened_at = wall_time();
    *window = made;
    return TSP_OK;
}

void tsp_window_destroy(tsp_window *window) {
    if (!window) {
        return;
    }
    tspi_window_free(window);
    tspi_input_free(window);
    tsp_host host = window->host;
    tsp_release(&host, window);
}

bool tsp_window_poll(tsp_window *window) {
    if (window->on_display) {
        tspi_window_read_events(window);
    }
    tspi_input_poll(window);
    return !window->closing;
}

void tsp_window_close(tsp_window *window) {
    window->closing = true;
}

tsp_extent tsp_window_extent(const tsp_window *window) {
    return window->extent;
}

bool tsp_window_is_offscreen(const tsp_window *window) {
    return !window->on_display;
}

bool tsp_window_is_software(const tsp_window *window) {
    return window->software;
}

bool tsp_window_is_touch_screen(const tsp_window *window) {
    return window->touch_screen;
}

double tsp_window_time(const tsp_window *window) {
    return (window->hidden ? window->hidden_at : wall_time()) - window->opened_at;
}
