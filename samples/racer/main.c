/* Racer: the options, the keys, the menu and the loop. */
#include "history.h"
#include "online.h"
#include "viewer.h"

#include <truespin/app/track_options.h>

static const char *const help[] = {
    "W A S D", "drive",     "Backspace", "rewind", "R", "back to the road", "C",  "camera",
    "O",       "autopilot", "Enter",     "replay", "N", "new race",         "F2", "tuning",
    "Tab",     "menu",      NULL};

typedef struct session {
    tsp_loop app;
    tsp_game *game;
    tsp_track *track;
    tsp_line *line;
    history kept; /* all zeros while a file is watched */
    viewer ghost;
    viewer playback; /* while it is open, the race waits */
    int laps_seen;
    bool as_json;
} session;

static tsp_standing my_standing(const tsp_game *game) {
    return tsp_race_standing(game->race, game->players[0].car);
}

static void open_race_so_far(session *run, viewer *shown) {
    app_require(tsp_replay_writer_flush(run->kept.writer, NULL), NULL);
    viewer_open(shown, tsp_replay_writer_path(run->kept.writer), run->game->cars[0]->look,
                &run->app);
    viewer_follow_player(shown);
}

static bool beats_ghost(double lap, const viewer *ghost) {
    return lap > 0 && (viewer_best_lap(ghost) == 0 || lap < viewer_best_lap(ghost));
}

/* Makes the player's best lap the ghost, if it is quicker. The lap is taken from the replay, which
 * leaves out those that were rewound. */
static void renew_ghost(session *run) {
    viewer mine = {0};
    open_race_so_far(run, &mine);
    if (beats_ghost(viewer_best_lap(&mine), &run->ghost)) {
        viewer_close(&run->ghost);
        run->ghost = mine;
    } else {
        viewer_close(&mine);
    }
}

/* The `menu` hook. It adds racer's own keys, unless several players need the keyboard. */
static tsp_result read_keys(tsp_game *game) {
    session *run = game->def.user;
    if (pressed(&run->app, TSP_KEY_BACKSPACE, TSP_PAD_LEFT_BUMPER)) {
        history_rewind(&run->kept);
    }
    if (game->settings.shortcuts) {
        game->players[0].autopilot ^= pressed(&run->app, 'O', 0);
        app_require(pressed(&run->app, 'N', 0) ? tsp_game_restart(game) : TSP_OK, NULL);
    }
    return tsp_game_menu(game);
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
    app_require(tsp_game_frame(run->game), NULL);
    tsp_standing me = my_standing(run->game);
    if (me.timer.laps > run->laps_seen && beats_ghost(me.timer.last.seconds, &run->ghost)) {
        renew_ghost(run);
    }
    run->laps_seen = me.timer.laps;
    tsp_loop_set_title(&run->app, "Racer: place %d, lap %d, %.2f km%s", me.position,
                       me.lap_count + !me.finished, floor(fmax(me.timer.distance, 0) / 10) / 100,
                       me.finished                          ? ", finished"
                       : !me.human                          ? ", autopilot"
                       : tsp_race_time(run->game->race) < 0 ? ", on the grid"
                                                            : "");
}

static void playback_frame(session *run) {
    tsp_loop *app = &run->app;
    if (pressed(app, TSP_KEY_ESCAPE, 0)) {
        tsp_window_close(app->window);
    }
    viewer_update(&run->playback, app);
    tsp_loop_set_title(app, "Racer: replay, car %d", run->playback.car);
    if (tsp_loop_begin_picture(app)) {
        tsp_pass pass = tsp_loop_pass(app, viewer_draw(&run->playback, run->track));
        pass.spin_blur = run->game->settings.spin_blur;
        tsp_game_draw_scenery(run->game, pass.view.position);
        tsp_presenter_render(app->presenter, &pass);
        viewer_draw_hud(&run->playback, app->renderer);
        app_require(tsp_loop_end_picture(app), NULL);
    }
}

static void play_frame(void *user) {
    session *run = user;
    if (!run->game->menu.open && pressed(&run->app, TSP_KEY_ENTER, TSP_PAD_BACK)) {
        if (!run->kept.writer) {
            tsp_window_close(run->app.window);
        } else if (run->playback.replay) {
            viewer_close(&run->playback);
        } else {
            open_race_so_far(run, &run->playback);
            tsp_sound_silence(run->game->sound);
        }
    }
    (run->playback.replay ? playback_frame : race_frame)(run);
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
    viewer_open(&run->ghost, path, NULL, &run->app);
    const tsp_track_def *theirs = &tsp_replay_get_info(run->ghost.replay)->track;
    if (run->track && !is_same_road(&run->track->def, theirs)) {
        app_fail("%s: was driven on another track than %s", path, app_track_name(track));
    }
    if (viewer_best_lap(&run->ghost) == 0) {
        app_fail("%s: no car in it finishes a lap", path);
    }
}

/* Opens a replay to watch, with a game that only lends it the scenery. */
static void start_watching(session *run, const char *path, tsp_game_def def) {
    viewer_open(&run->playback, path, NULL, &run->app);
    viewer_follow_player(&run->playback);
    const tsp_replay_info *info = tsp_replay_get_info(run->playback.replay);
    app_require(tsp_track_create(&info->track, &run->track, NULL), NULL);
    def.own_track = run->track;
    def.own_car = &(tsp_car){.vehicle = info->cars[0].car.vehicle};
    def.opponents = 0;
    def.sound = false;
    app_require(tsp_game_create(&def, &run->game, NULL), NULL);
}

static void start_racing(session *run, const sample_options *options, const char *line,
                         const char *replay, tsp_game_def def) {
    tsp_car car = app_load_car(options->car, &options->overrides);
    def.car = options->car;
    def.own_car = &car;
    def.own_track = run->track;
    def.line = run->line = app_load_line(line, run->track, &car.vehicle);
    def.hooks.menu = read_keys;
    def.hooks.tick = tick;
    def.hooks.draw = draw;
    def.user = run;
    app_require(tsp_game_create(&def, &run->game, NULL), NULL);
    run->game->help = def.players == 1 ? help : NULL;
    run->game->settings.shortcuts = def.players == 1;
    /* The ghost and playback read a file, so one is made even without --replay. */
    history_open(&run->kept, run->game, replay ? replay : app_temporary_file("racer"),
                 options->scripted);
}

static void start(session *run, int argc, char **argv) {
    track_options track = TRACK_DEFAULTS;
    const char *ghost = NULL;
    const char *watch = NULL;
    bool no_run_ahead = false;
    const char *line = NULL;
    const char *replay = NULL;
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
        APP_OPTION("replay", "FILE", APP_OUTPUT, &replay, "keep the race's replay"),
        APP_OPTION("ghost", "FILE", APP_INPUT, &ghost, "race the best lap of a replay"),
        APP_OPTION("watch", "FILE", APP_INPUT, &watch, "show a replay instead of racing"),
        ONLINE_OPTIONS(&online) /* none without ENet */
        NO_RUN_AHEAD_OPTION(&no_run_ahead),
        APP_JSON_OPTION(&run->as_json),
        {0}};
    sample_options chosen = sample_parse(
        &(app_usage){"racer", "A race against computer drivers. Headless, your car drives itself.",
                     "  racer Monza.csv --car truck.glb\n"
                     "  racer --cars 1 --ghost best.replay --replay today.replay\n"
                     "  racer --watch today.replay\n",
                     options},
        sample_default_options("Racer", def.car), argc, argv);
    run->track = watch ? NULL : app_load_track(track);
    sample_open(&run->app, &chosen);
    def.loop = &run->app;
    def.ground = track.ground;
    def.car_def = app_car_def(NULL);
    def.opponents = cars > def.players ? cars - def.players : 0;
    def.skill = (float)skill;
    if ((online.host || online.join) && (ghost || watch || line)) {
        app_fail("--ghost, --watch and --line do not go with an online race");
    }
    def.own_track = run->track;
    race_online_if_asked(online, def, &chosen, replay, run->as_json);
    if (ghost) {
        open_ghost(run, ghost, &track);
    }
    if (watch) {
        start_watching(run, watch, def);
    } else {
        start_racing(run, &chosen, line, replay, def);
    }
    run->game->settings.run_ahead = !no_run_ahead;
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
    if (run->kept.writer) {
        if (run->as_json || run->app.def.headless) {
            print_summary(run);
        }
        history_close(&run->kept);
    }
    viewer_close(&run->playback);
    viewer_close(&run->ghost);
    tsp_game_destroy(run->game);
    tsp_line_destroy(run->line);
    tsp_track_destroy(run->track);
}

int main(int argc, char **argv) {
    static session run;
    start(&run, argc, argv);
    return sample_run(&run.app, play_frame, finish, &run);
}
