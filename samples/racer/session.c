#include "session.h"

#include "circuits.h"

#include <truespin/track_file.h>

#include <string.h>
#include <strings.h>

static const char *const cars[] = {"sports", "gt", "rally", "drift", "kart", "van", "motorcycle"};

void session_end_race(session *run) {
    viewer_close(&run->playback);
    if (run->kept.writer) {
        viewer_close(&run->ghost);
        history_close(&run->kept);
        run->kept = (history){0};
    }
    tsp_game_destroy(run->game);
    run->game = NULL;
}

/* The ghost and playback read a file, so one is made even without --replay. */
static void record(session *run) {
    if (!run->replay) {
        run->scratch = run->scratch ? run->scratch : app_temporary_file("racer");
        FILE *emptied = fopen(run->scratch, "w");
        if (emptied) {
            fclose(emptied);
        }
    }
    history_open(&run->kept, run->game, run->replay ? run->replay : run->scratch, run->scripted);
    run->laps_seen = 0;
}

static tsp_result no_menu(tsp_game *game) {
    game->players[0].autopilot = true;
    return tsp_race_over(game->race) ? tsp_game_restart(game) : TSP_OK;
}

static tsp_result no_input(tsp_game *game, int player) {
    return tsp_race_set_human(game->race, game->players[player].car, false);
}

/* Keeps the car to the left of the menu. */
static tsp_view beside_menu(tsp_game *game, int player) {
    tsp_view view = tsp_game_camera(game, player);
    view.lens.offset_x = 0.33F;
    return view;
}

static void draw_start_menu(tsp_game *game, int player) {
    (void)player;
    tsp_renderer *renderer = game->loop->renderer;
    tsp_hud_minimap(renderer, tsp_overlay_area(renderer), game->track, game->cars, game->car_count,
                    -1);
    tsp_menu_draw(&((session *)game->def.user)->start, renderer);
}

static tsp_game_def game_def_of(session *run, const setup *wanted, bool racing) {
    tsp_game_def def = wanted->def;
    def.car = wanted->car_source;
    def.own_car = &wanted->car;
    def.sound = racing;
    if (!racing) {
        def.hooks = (tsp_game_hooks){no_menu,     no_input,      tsp_game_advance, tsp_game_tick,
                                     beside_menu, tsp_game_draw, draw_start_menu};
        def.opponents += def.players - 1;
        def.players = 1;
        def.countdown = 0;
        def.laps = TSP_MAX_LAPS / 100;
    }
    def.user = run;
    return def;
}

tsp_result session_change(session *run, const setup *wanted, bool racing, tsp_error *error) {
    tsp_track *old = run->chosen.def.own_track;
    bool moves = run->game && wanted->def.own_track != old;
    setup next = *wanted;
    if (moves) {
        next.def.line = NULL;
        next.def.ground = NULL;
        next.def.own_ground = NULL;
    }
    tsp_game_def def = game_def_of(run, &next, racing);
    tsp_game *game = NULL;
    tsp_result result = tsp_game_create(&def, &game, error);
    if (result != TSP_OK) {
        tsp_track_destroy(moves ? next.def.own_track : NULL);
        return result;
    }
    session_end_race(run);
    if (moves) {
        tsp_line_destroy(run->line);
        run->line = NULL;
        tsp_track_destroy(old);
    }
    run->chosen = next;
    run->game = game;
    run->start =
        (tsp_menu){!racing, "Racer", true, .chosen = run->start.chosen, .count = run->start.count};
    game->settings.run_ahead = racing && !run->no_run_ahead;
    game->settings.shortcuts = def.players == 1;
    game->players[0].camera.kind = racing ? TSP_CAMERA_CHASE : TSP_CAMERA_TRACKSIDE;
    if (racing) {
        record(run);
    }
    return TSP_OK;
}

tsp_result session_watch(session *run, const char *path, tsp_error *error) {
    viewer film = {0};
    tsp_result result = viewer_open(&film, path, VIEW_RACE, NULL, &run->app, error);
    if (result != TSP_OK) {
        return result;
    }
    /* The game only lends the replay its scenery. */
    const tsp_replay_info *info = tsp_replay_get_info(film.replay);
    int opponents = run->chosen.def.opponents;
    setup wanted = run->chosen;
    wanted.def.opponents = 0;
    wanted.car = (tsp_car){.vehicle = info->cars[0].car.vehicle};
    snprintf(wanted.car_source, sizeof wanted.car_source, "%s", info->cars[0].source);
    snprintf(wanted.track_name, sizeof wanted.track_name, "%s", app_file_name(path));
    result = tsp_track_create(&info->track, &wanted.def.own_track, error);
    result = result ? result : session_change(run, &wanted, false, error);
    if (result != TSP_OK) {
        viewer_close(&film);
        return result;
    }
    run->chosen.def.opponents = opponents;
    run->playback = film;

    return TSP_OK;
}

static tsp_result choose_car(setup *wanted, const char *source, tsp_error *error) {
    snprintf(wanted->car_source, sizeof wanted->car_source, "%s", source);
    return tsp_car_load(source, &wanted->def.car_def, &wanted->car, error);
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static tsp_result open_path(session *run, const char *path, tsp_error *error) {
    setup wanted = run->chosen;
    tsp_result result;
    if (tsp_is_model_path(path) || has_extension(path, ".ini")) {
        result = choose_car(&wanted, path, error);
    } else if (session_watch(run, path, error) == TSP_OK) {
        return TSP_OK;
    } else if (has_extension(path, ".replay")) {
        return error->result;
    } else {
        tsp_track_file_def def = tsp_default_track_file_def();
        def.track.host = app_host();
        snprintf(wanted.track_name, sizeof wanted.track_name, "%s", app_file_name(path));
        result = tsp_track_load(path, &def, &wanted.def.own_track, error);
    }
    return result ? result : session_change(run, &wanted, run->kept.writer != NULL, error);
}

void session_open_path(session *run, const char *path) {
    tsp_error error;
    if (open_path(run, path, &error) == TSP_OK) {
        tsp_loop_notify(&run->app, "Opened %s", app_file_name(path));
    } else {
        tsp_loop_show_error(&run->app, &error);
    }
}

static void add_count_row(tsp_menu *menu, const char *label, int *value, int least, int most) {
    *value = (int)dclamp(*value + tsp_menu_row(menu, label, "%d", *value), least, most);
}

void session_choose(session *run) {
    tsp_menu *menu = &run->start;
    tsp_game_def *def = &run->chosen.def;
    tsp_menu_navigate(menu, &run->app);
    bool racing = tsp_menu_button(menu, "Start the race");
    bool new_track =
        tsp_menu_choice(menu, "Track", &run->circuit, CIRCUIT_COUNT, run->chosen.track_name);
    bool new_car = tsp_menu_choice(menu, "Car", &run->car, COUNT_OF(cars),
                                   app_file_name(run->chosen.car_source));
    add_count_row(menu, "Opponents", &def->opponents, 0, TSP_MAX_RACE_CARS - def->players);
    int step = tsp_menu_row(menu, "Their skill", "%.0f%%", 100 * def->skill);
    def->skill = clamp(def->skill + 0.1F * (float)step, 0, 1);
    add_count_row(menu, "Laps", &def->laps, 1, 1000);
    add_count_row(menu, "Players", &def->players, 1, TSP_MAX_PLAYERS);
    if (pressed(&run->app, TSP_KEY_ESCAPE, 0)) {
        tsp_window_close(run->app.window);
    }
    tsp_loop_set_title(&run->app, "Racer: %s, %s", run->chosen.track_name,
                       app_file_name(run->chosen.car_source));
    if (!racing && !new_track && !new_car) {
        return;
    }
    setup wanted = run->chosen;
    tsp_error error;
    tsp_result result = new_car ? choose_car(&wanted, cars[run->car], &error) : TSP_OK;
    if (new_track) {
        tsp_track_def track = circuit_def(run->circuit);
        snprintf(wanted.track_name, sizeof wanted.track_name, "%s", circuit_name(run->circuit));
        result = tsp_track_create(&track, &wanted.def.own_track, &error);
    }
    if (result != TSP_OK || session_change(run, &wanted, racing, &error) != TSP_OK) {
        tsp_loop_show_error(&run->app, &error);
    }
}
