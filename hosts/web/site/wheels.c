/* The front page's picture: the wheel lab's car at a steady speed, drawn by slerp and by spin. */
#include "wheel_lab/lab.h"

#include <emscripten.h>

/* m/s. Slow enough that the spokes do not strobe at 60 frames a second. */
#define SPEED 7
/* Points between the two sides. */
#define GAP 4

static tsp_loop app;
static lab state;
static lab_view view;

/* Side 0 is the left one. */
static const panel *panel_on(int side) {
    return &state.panels[lab_find_panel(&state, side ? TSP_METHOD_SPIN : TSP_METHOD_SLERP)];
}

/* src/front.ts calls these three. */
void wheels_set_rate(double tps);
double wheels_turn_deg(void);
double wheels_error_deg(int side);

EMSCRIPTEN_KEEPALIVE void wheels_set_rate(double tps) {
    tsp_clock_set_rate(&app.clock, tps);
    lab_reset_errors(&state);
}

EMSCRIPTEN_KEEPALIVE double wheels_turn_deg(void) {
    return fabsf(tsp_vehicle_get_wheel(state.car, WATCHED_WHEEL).turned) / TSP_DEGREE;
}

EMSCRIPTEN_KEEPALIVE double wheels_error_deg(int side) {
    return panel_on(side)->worst_error / TSP_DEGREE;
}

static void play_frame(void) {
    tsp_loop_next_frame(&app);
    for (int i = 0; i < app.ticks_due; i++) {
        lab_tick(&state, app.tick_seconds);
    }
    lab_frame(&state, app.alpha);
    tsp_loop_begin_picture(&app);
    tsp_rect area = tsp_overlay_area(app.renderer);
    area.width = (area.width - GAP) / 2;
    for (int side = 0; side < 2; side++) {
        area.x = (float)side * (area.width + GAP);
        lab_draw_picture(app.renderer, &state, &view, panel_on(side), area);
    }
    app_require(tsp_loop_end_picture(&app), NULL);
}

int main(void) {
    sample_options options = sample_default_options("", "van");
    lab_start(&state, &options);
    state.held_speed = SPEED;
    sample_open(&app, &options);
    lab_build_meshes(&app, &state, &view);
    emscripten_set_main_loop(play_frame, 0, true);
}
