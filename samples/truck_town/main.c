/* Truck Town: the options, the keys, the menu and the loop. */
#include "game.h"

#include <truespin/hud.h>
#include <truespin/input.h>
#include <truespin/sound.h>
#include <truespin/tick_settings.h>

#include <truespin/drive_files.h>
#include <truespin/tuner.h>

#include <string.h>
#include <strings.h>

#define MAX_CARS 16
#define FILE_CHECK_INTERVAL 0.25 /* s between checks for a saved car file */

static const char *const help[] = {"W A S D", "drive, or the arrows",
                                   "Space",   "handbrake",
                                   "Shift",   "boost",
                                   "H",       "horn",
                                   "R",       "respawn",
                                   "V",       "next vehicle",
                                   "C",       "next camera",
                                   "Q E",     "look round",
                                   "T",       "time of day",
                                   "N",       "next place or stunt",
                                   "− =",     "tick rate",
                                   "M",       "method: try slerp",
                                   "U",       "run-ahead",
                                   "Z P .",   "slow, pause, step",
                                   "L",       "collision lines",
                                   "F2",      "tuning",
                                   "Tab",     "settings",
                                   "F1",      "hide this",
                                   NULL};
static const char *const hint[] = {"F1", "help", "Tab", "settings", NULL};

typedef struct session {
    tsp_loop app;
    game *play;
    tsp_sound *mixer;
    tsp_input input;
    tsp_tick_settings settings;
    tsp_menu list;
    tsp_tuner tuner;
    sample_options options;
    const char *cars[MAX_CARS]; /* the player's choice first, then the built-in ones */
    int car_count;
    int car; /* the index in `cars` of the one being driven */

    bool show_help;
    bool no_hud;
    bool muted;
    bool as_json;
    tsp_telemetry *telemetry;  /* or NULL */
    const tsp_vehicle *logged; /* the vehicle that it is of */
    double distance;           /* m that the player's cars have gone */
    double file_checked_at;
} session;

static const char *daytime_name(int daytime) {
    return tsp_daytime_name((tsp_daytime)daytime);
}

static const char *car_name(const session *run) {
    return app_file_name(run->cars[run->car]);
}

static const char *start_name(const game *play) {
    return play->place ? game_scene_at((size_t)play->scene_number)->name : "start";
}

/* Lists the cars that the player can cycle through: `first`, and then the built-in ones. */
static void list_cars(session *run, const char *first) {
    run->cars[run->car_count++] = first;
    for (size_t i = 1; tsp_builtin_vehicle_name(i) && run->car_count < MAX_CARS; i++) {
        if (strcasecmp(tsp_builtin_vehicle_name(i), first) != 0) {
            run->cars[run->car_count++] = tsp_builtin_vehicle_name(i);
        }
    }
}

/* Loads the selected car, and shows its name or the error. `reloading` keeps it moving. */
static void change_car(session *run, bool reloading) {
    tsp_error error;
    if (game_change_car(run->play, run->cars[run->car], reloading, &error) == TSP_OK) {
        tsp_loop_notify(&run->app, "%s", reloading ? "Reloaded" : car_name(run));
    } else {
        tsp_loop_show_error(&run->app, &error);
    }
}

/* Adds a menu row whose value a key or a gamepad button also advances. Returns whether the value
 * changed. */
static bool add_choice_row(session *run, const char *label, int *value, int count, const char *name,
                           int key, int button) {
    bool changed = tsp_menu_choice(&run->list, label, value, count, name);
    int steps = tsp_loop_presses(&run->app, key, run->list.open ? 0 : button);
    *value = (*value + steps) % count;
    return changed || steps > 0;
}

/* Adds Truck Town's own menu rows, and acts on their changes. */
static void add_town_rows(session *run) {
    game *play = run->play;
    if (add_choice_row(run, "Vehicle", &run->car, run->car_count, car_name(run), 'V',
                       TSP_PAD_RIGHT_BUMPER)) {
        change_car(run, false);
    }
    tsp_menu_choice(&run->list, "Camera", &play->camera.kind, TSP_CAMERA_COUNT,
                    tsp_camera_kind_name(play->camera.kind));
    play->camera.kind =
        (play->camera.kind + run->input.pressed[TSP_ACTION_CAMERA]) % TSP_CAMERA_COUNT;
    add_choice_row(run, "Time of day", &play->daytime, TSP_DAYTIME_COUNT,
                   daytime_name(play->daytime), 'T', TSP_PAD_UP);
    int scene = play->scene_number;
    if (add_choice_row(run, "Go to", &scene, GAME_SCENES, start_name(play), 'N',
                       TSP_PAD_LEFT_BUMPER)) {
        game_go_to(play, game_scene_at((size_t)scene));
        tsp_loop_notify(&run->app, "%s", start_name(play));
    }
    bool touring = play->touring && !run->input.driving;
    if (tsp_menu_switch(&run->list, "Drive itself", &touring) || touring != play->touring) {
        game_set_touring(play, touring);
        tsp_loop_notify(&run->app, "%s",
                        touring ? "It drives itself" : "Yours! N goes to the stunts");
    }
    tsp_menu_switch(&run->list, "Tuning panel", &run->tuner.open);
    tsp_menu_switch(&run->list, "Mute", &run->muted);
}

/* Handles this frame's input, and reloads the car if its file has been saved. */
static void read_input(session *run) {
    tsp_loop *app = &run->app;
    run->list.panel = &run->tuner.open;
    tsp_menu_begin(&run->list, app);
    tsp_drawn_car *car = run->play->cars[0];
    tsp_tuner_update(&run->tuner, app, car);
    run->input.uses_mouse = !run->tuner.open;
    tsp_input_read(&run->input, app, car->world, car->vehicle, run->list.open);
    app_require(tsp_input_send(&run->input, car->vehicle), NULL);
    run->play->camera.orbit = run->input.orbit;
    run->show_help ^= pressed(app, TSP_KEY_F1, TSP_PAD_BACK);
    if (run->input.pressed[TSP_ACTION_RESET]) {
        game_respawn(run->play);
    }
    if (app->elapsed - run->file_checked_at > FILE_CHECK_INTERVAL) {
        run->file_checked_at = app->elapsed;
        if (tsp_drawn_car_file_changed(run->play->cars[0])) {
            change_car(run, true);
        }
    }
}

static void draw_frame(session *run) {
    tsp_loop *app = &run->app;
    const tsp_drawn_car *car = run->play->cars[0];
    tsp_pass pass = game_draw(run->play);
    pass.shadow_distance = tsp_loop_pass(app, pass.view).shadow_distance;
    pass.spin_blur = run->settings.spin_blur;
    tsp_tick_settings_draw(&run->settings, car, &run->play->frame);
    if (run->list.open) {
        tsp_renderer_render(app->renderer, &pass); /* a headset then shows the menu too */
    } else {
        tsp_presenter_render(app->presenter, &pass);
    }
    if (run->no_hud) {
        app->notice.until = 0;
    } else {
        tsp_rect area = tsp_overlay_area(app->renderer);
        tsp_hud_ticks(app, run->settings.summary);
        tsp_hud_dials(app->renderer, area, car);
        if (!tsp_window_is_touch_screen(app->window)) {
            tsp_hud_help(app->renderer, area, run->show_help ? help : hint);
        }
    }
    tsp_tuner_draw(&run->tuner, app->renderer, car);
    tsp_menu_draw(&run->list, app->renderer);
}

static tsp_result tick(void *user, double seconds) {
    session *run = user;
    game_tick(run->play, seconds);
    tsp_sound_tick(run->mixer, 0, run->play->cars[0]);
    return TSP_OK;
}

/* Adds a row to the telemetry, if there is any. It ends with the first car, or with the program. */
static void log_telemetry(session *run, bool ending) {
    tsp_error error;
    if (run->telemetry && (ending || run->logged != run->play->cars[0]->vehicle)) {
        app_require(tsp_telemetry_finish(run->telemetry, &error), &error);
        tsp_telemetry_destroy(run->telemetry);
        run->telemetry = NULL;
    } else if (run->telemetry) {
        app_require(tsp_telemetry_write(run->telemetry, tsp_world_time(run->play->world), &error),
                    &error);
    }
}

/* Runs one frame: input, the ticks that are due, settings, interpolation, sound and drawing. */
static void play_frame(void *user) {
    session *run = user;
    tsp_loop *app = &run->app;
    read_input(run);
    for (int i = 0; i < app->ticks_due; i++) {
        const tsp_drawn_car *car = run->play->cars[0];
        run->distance -= tsp_vehicle_get_state(car->vehicle).distance;
        tick(run, app->clock.tick_seconds);
        run->distance += tsp_vehicle_get_state(car->vehicle).distance;
        log_telemetry(run, false);
    }
    /* After the ticks, which were due at the old rate. */
    tsp_tick_settings_update(&run->settings, &run->list, app, run->play->scene);
    add_town_rows(run);
    tsp_menu_presentation(&run->list, app);

    if (tsp_tick_settings_runs_ahead(&run->settings)) {
        app_require(tsp_world_run_ahead(run->play->world, app->clock.tick_seconds, tick, run),
                    NULL);
    }
    game_update(run->play, app->alpha, app->frame_seconds);
    tsp_tick_settings_measure_lag(&run->settings, app, run->play->world, run->input.time);
    float time_scale = app->clock.paused || run->muted ? 0 : (float)app->clock.time_scale;
    tsp_sound_mix mix = {.alpha = app->alpha,
                         .time_scale = time_scale,
                         .horn = run->input.values[TSP_ACTION_HORN] > 0};
    tsp_sound_update(run->mixer, 0, run->play->cars[0], mix);
    tsp_loop_set_title(app, "Truck Town: %s%s, %g ticks/s, %.1f km", car_name(run),
                       run->play->touring ? " on tour" : "", app->def.tps,
                       floor(run->distance / 100) / 10);
    if (tsp_loop_begin_picture(app)) {
        draw_frame(run);
        app_require(tsp_loop_end_picture(app), NULL);
    }
}

static void print_summary(const session *run) {
    tsp_vehicle_state state = tsp_vehicle_get_state(run->play->cars[0]->vehicle);
    tsp_extent size = tsp_window_extent(run->app.window);
    app_print_summary(
        json_pack("{ss so so so so so so si si}", "car", car_name(run), "tps",
                  app_json_number(run->app.def.tps), "seconds",
                  app_json_number(run->app.clock.time), "distance", app_json_number(run->distance),
                  "position",
                  app_json_point(AT(state.position.x, state.position.y, state.position.z)), "speed",
                  app_json_number(state.speed), "up_y", app_json_number(state.up.y), "width",
                  size.width, "height", size.height),
        run->as_json);
}

/* Starts the sound, and tells the player what to do, unless a warning is shown. */
static void greet(session *run) {
    tsp_sound_def sound = tsp_default_sound_def();
    sound.host = app_host();
    app_require(tsp_sound_create(&sound, &run->mixer, NULL), NULL);
    run->show_help = true;
    if (run->app.notice.until == 0) {
        tsp_loop_notify(&run->app, "It drives itself until you press %s",
                        tsp_window_is_touch_screen(run->app.window) ? "an arrow" : "W");
        run->app.notice.until = 8;
    }
}

/* Parses the command line, opens the window and creates the game. */
static void start_session(session *run, int argc, char **argv) {
    run->settings = tsp_default_tick_settings();
    game_def def = game_default_def();
    const char *camera = "chase";
    const char *daytime = "noon";
    double orbit_deg = 0;
    double time_scale = 1;
    bool no_run_ahead = false;
    const char *telemetry = NULL;
    const app_option options[] = {
        APP_OPTION("world", "MODEL", APP_INPUT, &def.world,
                   "drive on a model instead of in the town"),
        APP_RANGE("world-scale", "S", APP_NUMBER, &def.world_scale, 1e-4, 1e4,
                  "metres in a unit of that model"),
        APP_OPTION(
            "scene", "NAME", APP_TEXT, &def.scene,
            "street, windmill, hills, bridge, fan, jump, table, skittles, loop, planks or wall"),
        APP_RANGE("at", "X,Y,Z", APP_POINT, def.at, -1e5, 1e5,
                  "start on the ground under this point"),
        APP_RANGE("heading-deg", "A", APP_NUMBER, &def.heading_deg, -360, 360,
                  "start turned this far to the left of +Z"),
        APP_RANGE("speed", "V", APP_NUMBER, &def.speed, -100, 100, "start rolling at V m/s"),
        APP_OPTION("camera", "NAME", APP_TEXT, &camera,
                   "chase, cockpit, bonnet, trackside, overhead or wheel"),
        APP_RANGE("orbit-deg", "A", APP_NUMBER, &orbit_deg, -360, 360,
                  "turn the camera round the car"),
        APP_OPTION("time", "NAME", APP_TEXT, &daytime, "morning, noon, sunset or night"),
        APP_RANGE("time-scale", "S", APP_NUMBER, &time_scale, 0.01, 1, "slow motion"),
        NO_RUN_AHEAD_OPTION(&no_run_ahead),
        APP_OPTION("no-hud", NULL, APP_FLAG, &run->no_hud, "write nothing over the picture"),
        APP_OPTION("lines", NULL, APP_FLAG, &run->settings.debug_lines,
                   "draw the shapes, contacts and joints of the last tick"),
        APP_OPTION("telemetry", "FILE", APP_OUTPUT, &telemetry,
                   "record the drive, until you change cars"),
        APP_JSON_OPTION(&run->as_json),
        {0}};
    const app_usage usage = {"truck_town",
                             "A town to drive in, simulated 10 times a second and drawn smoothly. "
                             "The car drives itself\n"
                             "until you take over; F1 lists the keys.",
                             "  truck_town --car tow-truck --tps 5\n"
                             "  truck_town --world city.gltf --car truck.glb\n"
                             "  truck_town --headless --scene loop --seconds 6 --shot loop.png\n",
                             options};
    run->options = sample_parse(&usage, sample_default_options("Truck Town", def.car), argc, argv);
    int first_camera = app_choose("camera", camera, tsp_camera_kind_name, TSP_CAMERA_COUNT);
    int time_of_day = app_choose("time", daytime, daytime_name, TSP_DAYTIME_COUNT);
    if (def.world && def.scene != game_default_def().scene) {
        app_fail("--scene names a place in the town; in a --world, use --at");
    }
    def.car = run->options.car;
    def.overrides = &run->options.overrides;
    def.method = run->options.loop.method;
    def.host = &run->app.host;

    sample_open(&run->app, &run->options);
    run->app.clock.time_scale = time_scale;
    run->play = game_create(&def, run->app.renderer);
    run->play->camera.kind = first_camera;
    run->play->daytime = time_of_day;
    run->input.bindings = tsp_default_bindings(0, 1);
    run->input.resting_orbit = (float)(orbit_deg * TSP_DEGREE);

    run->settings.run_ahead = !no_run_ahead;
    list_cars(run, def.car);
    tsp_error error;
    run->logged = run->play->cars[0]->vehicle;
    app_require(telemetry
                    ? tsp_telemetry_create(run->logged, NULL, telemetry, &run->telemetry, &error)
                    : TSP_OK,
                &error);
    log_telemetry(run, false);
    if (!run->app.def.headless) {
        greet(run);
    }
}

static void finish(void *user) {
    session *run = user;
    if (run->as_json || run->app.def.headless) {
        print_summary(run);
    }
    log_telemetry(run, true);
    tsp_sound_destroy(run->mixer);
    game_destroy(run->play);
}

int main(int argc, char **argv) {
    static session run;
    start_session(&run, argc, argv);
    return sample_run(&run.app, play_frame, finish, &run);
}
