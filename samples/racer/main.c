/* Racer: the options, the keys and the loop. */
#include "circuits.h"
#include "online.h"
#include "session.h"

#include <truespin/app/track_options.h>

#define HELP_SECONDS 8 /* after the start, for which the keys are listed */

static const char *const help[] = {
    "W A S D", "drive",     "Backspace", "rewind", "R", "back to the road", "C",  "camera",
    "O",       "autopilot", "Enter",     "replay", "N", "new race",         "F2", "tuning",
    "Tab",     "menu",      NULL};

static tsp_standing my_standing(const tsp_game *game) {
    return tsp_race_standing(game->race, game->players[0].car);
}

static void open_race_so_far(session *run, viewer *shown, viewer_kind kind) {
    app_require(tsp_replay_writer_flush(run->kept.writer, NULL), NULL);
    const char *path = tsp_replay_writer_path(run->kept.writer);
    app_require(viewer_open(shown, path, kind, run->game->cars[0]->look, &run->app, NULL), NULL);
}

static bool beats_ghost(double lap, const viewer *ghost) {
    return lap > 0 && (viewer_best_lap(ghost) == 0 || lap < viewer_best_lap(ghost));
}

/* Makes the player's best lap the ghost, if it is quicker. The lap is taken from the replay, which
 * leaves out those that were rewound. */
static void renew_ghost(session *run) {
    viewer mine = {0};
    open_race_so_far(run, &mine, VIEW_PLAYER);
    if (beats_ghost(viewer_best_lap(&mine), &run->ghost)) {
        viewer_close(&run->ghost);
        run->ghost = mine;
    } else {
        viewer_close(&mine);
    }
}

static bool shortcut(const tsp_game *game, int key) {
    return presses(game->loop, key) > 0 && !tsp_bindings_has_key(game->settings.bindings, key);
}

/* The `menu` hook. It adds racer's own keys, but no letters if several players need those. */
static tsp_result read_keys(tsp_game *game) {
    session *run = game->def.user;
    app_require(tsp_game_menu(game), NULL);
    run->leaving =
        game->page == TSP_PAGE_MAIN && tsp_menu_button(&game->menu, "Choose another race");
    if (shortcut(game, TSP_KEY_BACKSPACE) || presses(game->loop, TSP_PAD_LEFT_BUMPER)) {
        history_rewind(&run->kept);
    }
    game->players[0].autopilot ^= game->settings.shortcuts && shortcut(game, 'O');
    return game->settings.shortcuts && shortcut(game, 'N') ? tsp_game_restart(game) : TSP_OK;
}

static tsp_result tick(tsp_game *game, double seconds) {
    return history_tick(&((session *)game->def.user)->kept, seconds);
}

static void draw(tsp_game *game, int player) {
    tsp_game_draw(game, player);
    tsp_lap_timer timer = my_standing(game).timer;
    double behind = tsp_race_time(game->race) - game->drawn_time;
    viewer_draw_ghost(&((session *)game->def.user)->ghost, timer.time - behind - timer.lap_began);
}

static void race_frame(session *run) {
    static const char *const next[] = {"Enter", "replay", "N", "race again", "Tab", "menu", NULL};
    bool learning = tsp_race_time(run->game->race) < HELP_SECONDS || run->game->menu.open;
    run->game->help = run->game->def.players > 1        ? NULL
                      : my_standing(run->game).finished ? next
                      : learning                        ? help
                                                        : NULL;
    app_require(tsp_game_frame(run->game), NULL);
    tsp_standing me = my_standing(run->game);
    if (me.timer.laps > run->laps_seen && beats_ghost(me.timer.last.seconds, &run->ghost)) {
        renew_ghost(run);
    }
    run->laps_seen = me.timer.laps;
    tsp_loop_set_title(&run->app, "Racer: place %d, lap %d, %.2f km%s (%s, %s)", me.position,
                       me.lap_count + !me.finished, floor(fmax(me.timer.distance, 0) / 10) / 100,
                       run->game->menu_paused               ? ", paused"
                       : me.finished                        ? ", finished"
                       : !me.human                          ? ", autopilot"
                       : tsp_race_time(run->game->race) < 0 ? ", on the grid"
                                                            : "",
                       run->chosen.track_name, app_file_name(run->chosen.car_source));
}

static void playback_frame(session *run) {
    tsp_loop *app = &run->app;
    if (pressed(app, TSP_KEY_ESCAPE, 0)) {
        tsp_window_close(app->window);
    }
    viewer_update(&run->playback, app);
    tsp_loop_set_title(app, "Racer: replay, car %d", run->playback.car);
    if (tsp_loop_begin_picture(app)) {
        tsp_pass pass = tsp_loop_pass(app, viewer_draw(&run->playback, run->game->track));
        pass.spin_blur = run->game->settings.spin_blur;
        tsp_game_draw_scenery(run->game, pass.view.position);
        tsp_presenter_render(app->presenter, &pass);
        viewer_draw_hud(&run->playback, app->renderer);
        app_require(tsp_loop_end_picture(app), NULL);
    }
}

/* Enter goes from a race to its replay and back, and from a replay file to the start menu. */
static void toggle_replay(session *run) {
    if (run->only_watching) {
        tsp_window_close(run->app.window);
    } else if (run->playback.replay) {
        viewer_close(&run->playback);
        run->start.count = 0; /* so that the menu does not take the same key */
    } else {
        open_race_so_far(run, &run->playback, VIEW_RACE);
        tsp_sound_silence(run->game->sound);
    }
}

static void play_frame(void *user) {
    session *run = user;
    tsp_error error;
    for (int i = 0; tsp_window_dropped(run->app.window, i); i++) {
        session_open_path(run, tsp_window_dropped(run->app.window, i));
    }
    if (run->leaving) {
        run->leaving = false;
        app_require(session_change(run, &run->chosen, false, &error), &error);
    }
    if (run->start.open && !run->playback.replay) {
        session_choose(run);
    } else if (!run->game->menu.open && pressed(&run->app, TSP_KEY_ENTER, TSP_PAD_BACK)) {
        toggle_replay(run);
    }
    if (run->playback.replay) {
        playback_frame(run);
    } else if (run->start.open) {
        app_require(tsp_game_frame(run->game), NULL);
    } else {
        race_frame(run);
    }
}

/* Whether two tracks have the same centre line, within a little rounding. */
static bool is_same_road(const tsp_track_def *ours, const tsp_track_def *theirs) {
    bool same = ours->point_count == theirs->point_count;
    for (size_t i = 0; same && i < ours->point_count; i++) {
        tsp_dvec3 a = ours->points[i].centre;
        tsp_dvec3 b = theirs->points[i].centre;
        same = hypot(a.x - b.x, a.z - b.z) < 0.1 * ours->points[i].width[0] + 0.1;
    }
    return same;
}

static void open_ghost(session *run, const char *path, const track_options *track) {
    app_require(viewer_open(&run->ghost, path, VIEW_QUICKEST, NULL, &run->app, NULL), NULL);
    const tsp_track *ours = run->chosen.def.own_track;
    const tsp_track_def *theirs = &tsp_replay_get_info(run->ghost.replay)->track;
    if (ours && !is_same_road(&ours->def, theirs)) {
        app_fail("%s: was driven on another track than %s", path, app_track_name(track));
    }
    if (viewer_best_lap(&run->ghost) == 0) {
        app_fail("%s: no car in it finishes a lap", path);
    }
}

/* Takes the first race from the options. */
static void set_up(session *run, tsp_game_def def, const sample_options *options, const char *line,
                   const char *track_name) {
    setup *first = &run->chosen;
    first->car = app_load_car(options->car, &options->overrides);
    snprintf(first->car_source, sizeof first->car_source, "%s", options->car);
    snprintf(first->track_name, sizeof first->track_name, "%s", track_name);
    def.line = run->line =
        app_load_line(def.own_track ? line : NULL, def.own_track, &first->car.vehicle);
    def.hooks.menu = read_keys;
    def.hooks.tick = tick;
    def.hooks.draw = draw;
    first->def = def;
    run->scripted = options->scripted;
}

static void start(session *run, int argc, char **argv) {
    track_options track = TRACK_DEFAULTS;
    const char *ghost = NULL;
    const char *watch = NULL;
    const char *camera = "chase";
    const char *line = NULL;

    tsp_game_def def = tsp_default_game_def();
    online_options online = {0};
    int cars = 8;
    double skill = 0.6;
    const app_option options[] = {
        APP_OPTION(NULL, "[TRACK]", APP_INPUT, &track.path, "a table of points, GeoJSON or GPX"),
        APP_RANGE("cars", "N", APP_INTEGER, &cars, 1, TSP_MAX_RACE_CARS, "the players' included"),
        APP_RANGE("players", "N", APP_INTEGER, &def.players, 1, TSP_MAX_PLAYERS, "in split screen"),
        APP_OPTION("bindings", "FILE", APP_TEXT, &def.bindings,
                   "keeps the controls that the menu sets"),
        APP_RANGE("laps", "N", APP_INTEGER, &def.laps, 1, 1000, "of a circuit"),
        APP_RANGE("skill", "S", APP_NUMBER, &skill, 0, 1, "of the best opponent"),
        APP_OPTION("line", "FILE", APP_INPUT, &line, "their racing line"),
        TRACK_OPTIONS(&track),
        APP_OPTION("replay", "FILE", APP_OUTPUT, &run->replay, "keep the race's replay"),
        APP_OPTION("ghost", "FILE", APP_INPUT, &ghost, "race the best lap of a replay"),
        APP_OPTION("watch", "FILE", APP_INPUT, &watch, "show a replay instead of racing"),
        APP_OPTION("camera", "NAME", APP_TEXT, &camera,
                   "chase, cockpit, bonnet, trackside, overhead or wheel"),
        ONLINE_OPTIONS(&online) /* none without ENet */
        NO_RUN_AHEAD_OPTION(&run->no_run_ahead),
        APP_JSON_OPTION(&run->as_json),
        {0}};
    sample_options chosen =
        sample_parse(&(app_usage){"racer",
                                  "A race against computer drivers. With no file it opens a menu. "
                                  "Headless, your car drives itself.",
                                  "  racer Monza.csv --car truck.glb\n"
                                  "  racer --cars 1 --ghost best.replay --replay today.replay\n"
                                  "  racer --watch today.replay\n",
                                  options},
                     sample_default_options("Racer", def.car), argc, argv);
    int kind = app_choose("camera", camera, tsp_camera_kind_name, TSP_CAMERA_COUNT);
    def.own_ground = track.model = run->ground =
        track.ground ? app_load_ground(track.ground, true) : NULL;
    def.own_track = watch ? NULL : app_load_track(track);
    sample_open(&run->app, &chosen);
    def.loop = &run->app;
    def.ground = track.ground;
    def.car_def = app_car_def(NULL);
    def.opponents = cars > def.players ? cars - def.players : 0;
    def.skill = (float)skill;
    if ((online.host || online.join) && (ghost || watch || line)) {
        app_fail("--ghost, --watch and --line do not go with an online race");
    }
#if HAS_ONLINE
    race_online_if_asked(online, def, &chosen, run->replay, run->as_json);
#endif
    set_up(run, def, &chosen, line,
           track.path || track.ground ? app_track_name(&track) : circuit_name(0));
    if (ghost) {
        open_ghost(run, ghost, &track);
    }
    bool racing = chosen.loop.headless || track.path || track.ground || ghost || run->replay;
    tsp_error error;
    run->only_watching = watch != NULL;
    app_require(watch ? session_watch(run, watch, &error)
                      : session_change(run, &run->chosen, racing, &error),
                &error);
    for (int i = 0; racing && i < def.players; i++) {
        run->game->players[i].camera.kind = kind;
    }
}

static void print_summary(const session *run) {
    tsp_standing me = my_standing(run->game);
    app_print_summary(json_pack("{so si si so so so si}", "seconds", app_json_number(me.seconds),
                                "position", me.position, "laps", me.lap_count, "distance",
                                app_json_number(me.timer.distance), "best_lap",
                                app_json_number(me.timer.best.seconds), "ghost_lap",
                                app_json_number(viewer_best_lap(&run->ghost)), "resets", me.resets),
                      run->as_json);
}

static void finish(void *user) {
    session *run = user;
    if (run->kept.writer && (run->as_json || run->app.def.headless)) {
        print_summary(run);
    }
    session_end_race(run);
    viewer_close(&run->ghost);
    tsp_line_destroy(run->line);
    tsp_track_destroy(run->chosen.def.own_track);
    tsp_model_destroy(run->ground);
}

int main(int argc, char **argv) {
    static session run;
    start(&run, argc, argv);
    return sample_run(&run.app, play_frame, finish, &run);
}
