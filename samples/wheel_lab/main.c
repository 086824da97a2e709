/* One drive, drawn side by side by each method of interpolation. */
#include "lab.h"

#define SLOW_MOTION 0.05
/* m/s */
#define SPEED_STEP 2.5F

static const app_usage usage = {
    .name = "wheel_lab",
    .about =
        "Draws one drive four ways: step, slerp, linear and spin. At the end it prints how far\n"
        "each drew a wheel from where the simulation had it. --method chooses a panel.",
    .examples = "  wheel_lab --tps 5\n"
                "  wheel_lab --car sports --headless --seconds 8 --shot wheels.png\n"};

static void handle_keys(tsp_loop *app, lab *state, lab_view *view) {
    int notches = presses(app, TSP_KEY_RIGHT) - presses(app, TSP_KEY_LEFT);
    if (notches) {
        tsp_loop_step_rate(app, notches);
        lab_reset_errors(state);
    }
    int faster = presses(app, TSP_KEY_UP) - presses(app, TSP_KEY_DOWN);
    if (faster) {
        float speed =
            state->held_speed >= 0 ? state->held_speed : tsp_vehicle_get_state(state->car).speed;
        state->held_speed = fmaxf(roundf(speed / SPEED_STEP) + (float)faster, 0) * SPEED_STEP;
    }
    state->held_speed = presses(app, 'A') % 2 ? -1 : state->held_speed;
    if (presses(app, 'S') % 2) {
        app->clock.time_scale = app->clock.time_scale == 1 ? SLOW_MOTION : 1;
    }
    app->clock.paused ^= presses(app, TSP_KEY_SPACE) % 2;
    view->blur ^= presses(app, 'B') % 2;
    view->enlarged ^= presses(app, 'Z') % 2;
    view->chosen = (view->chosen + presses(app, TSP_KEY_TAB)) % METHOD_COUNT;
    if (presses(app, TSP_KEY_ESCAPE)) {
        tsp_window_close(app->window);
    }
}

static void print_errors(const tsp_loop *app, const lab *state, bool as_json) {
    json_t *errors = json_object();
    for (const panel *pane = state->panels; pane < state->panels + METHOD_COUNT; pane++) {
        json_object_set_new(errors, tsp_method_name(pane->method),
                            app_json_number(pane->worst_error / TSP_DEGREE));
    }
    app_print_summary(
        json_pack("{s:o, s:o, s:o, s:o}", "tps", app_json_number(app->def.tps), "seconds",
                  app_json_number(tsp_world_time(state->world)), "max_wheel_turn_deg",
                  app_json_number(state->max_turned / TSP_DEGREE), "wheel_error_deg", errors),
        as_json);
}

typedef struct session {
    tsp_loop app;
    lab state;
    lab_view view;
    bool as_json;
} session;

static void play_frame(void *user) {
    session *run = user;
    tsp_loop *app = &run->app;
    for (int i = 0; i < app->ticks_due; i++) {
        lab_tick(&run->state, app->tick_seconds);
    }
    lab_frame(&run->state, app->alpha);
    handle_keys(app, &run->state, &run->view);
    tsp_loop_set_title(app, "wheel_lab at %g ticks/s", app->def.tps);
    if (tsp_loop_begin_picture(app)) {
        lab_draw(app, &run->state, &run->view);
        app_require(tsp_loop_end_picture(app), NULL);
    }
}

static void finish(void *user) {
    session *run = user;
    print_errors(&run->app, &run->state, run->as_json);
    lab_stop(&run->state);
}

int main(int argc, char **argv) {
    static session run;
    app_usage with_json = usage;
    with_json.options = (app_option[]){APP_JSON_OPTION(&run.as_json), {0}};
    sample_options options =
        sample_parse(&with_json, sample_default_options("wheel_lab", "van"), argc, argv);
    lab_start(&run.state, &options);
    sample_open(&run.app, &options);
    lab_build_meshes(&run.app, &run.state, &run.view);
    run.view.chosen = lab_find_panel(&run.state, options.loop.method);
    return sample_run(&run.app, play_frame, finish, &run);
}
