/* `truespin serve`: the server of an online race, with no window. */
#include "commands.h"
#include "racing.h"

#include <truespin/app/track_options.h>

#include <truespin/link.h>

#include <signal.h>

enum {
    USUAL_CARS = 8
};

static const double COUNTDOWN = 3; /* s */

typedef struct request {
    track_options track;
    const char *car;
    app_list overrides;
    const char *listen;
    const char *code;
    int players;
    int cars;
    int laps;
    double skill;
    double tps;
    double seconds;
    const char *replay;
    bool json;
} request;

typedef struct server {
    request asked;
    tsp_track *track;
    tsp_scene *scene; /* only for a replay */
    tsp_world *world;
    tsp_race *race;
    tsp_replay_writer *replay;
    tsp_session *session;
    tsp_link *link;
    bool present[TSP_MAX_RACE_CARS]; /* as last reported */
} server;

static volatile sig_atomic_t interrupted;

static void parse(request *asked, int argc, char **argv) {
    *asked = (request){TRACK_DEFAULTS, "sports",      .listen = TSP_DEFAULT_ADDRESS,
                       .players = 1,   .laps = 1,     .skill = 1,
                       .tps = 10,      .seconds = NAN};
    const app_option options[] = {
        APP_OPTION(NULL, "[TRACK]", APP_INPUT, &asked->track.path,
                   "a table of points, GeoJSON or GPX"),
        APP_OPTION("listen", "ADDRESS:PORT", APP_TEXT, &asked->listen,
                   "0.0.0.0 lets other computers in"),
        APP_OPTION("code", "CODE", APP_TEXT, &asked->code,
                   "what players must know; without it, one is made"),
        APP_RANGE("players", "N", APP_INTEGER, &asked->players, 1, TSP_MAX_RACE_CARS,
                  "the race starts when so many are in"),
        APP_RANGE("cars", "N", APP_INTEGER, &asked->cars, 1, TSP_MAX_RACE_CARS,
                  "8, or one for each player; the computer drives those that are free"),
        APP_RANGE("laps", "N", APP_INTEGER, &asked->laps, 1, TSP_MAX_LAPS, "how far"),
        APP_OPTION("car", "NAME|FILE", APP_INPUT, &asked->car,
                   "a built-in car, a car file or a model"),
        APP_SET_OPTION(&asked->overrides),
        APP_RANGE("skill", "S", APP_NUMBER, &asked->skill, 0, 1,
                  "of the first computer driver; the others have up to 35% less"),
        TRACK_OPTIONS(&asked->track),
        APP_RANGE("tps", "N", APP_NUMBER, &asked->tps, 1, 240, "ticks a second"),
        APP_RANGE("seconds", "S", APP_NUMBER, &asked->seconds, 0, 1e6,
                  "end the race so long after its start"),
        APP_OPTION("replay", "FILE", APP_OUTPUT, &asked->replay, "record the race as it goes"),
        APP_JSON_OPTION(&asked->json),
        {0},
    };
    app_parse(&(app_usage){"truespin serve",
                           "Runs an online race for `truespin join` and `racer --join`. Ctrl-C "
                           "ends the race early.\nExits with 1 if a car does not finish, unless "
                           "--seconds ended the race.",
                           "  truespin serve --players 2\n"
                           "  truespin serve Monza.csv --listen 0.0.0.0:28460 --players 4 --laps 3 "
                           "--replay monza.replay\n",
                           options},
              argc, argv);
    if (app_is_piped(asked->replay)) {
        app_fail("truespin serve: the results go to standard output, so name a file in place of -");
    }
    asked->cars = asked->cars ? asked->cars : (int)fmax(USUAL_CARS, asked->players);
    if (asked->players > asked->cars) {
        app_fail("truespin serve: --players is %d, but --cars is only %d", asked->players,
                 asked->cars);
    }
}

static tsp_result tick(void *user, tsp_session *session, double seconds) {
    server *run = user;
    TRY(tick_race(run->race, run->replay, seconds));
    double limit = isnan(run->asked.seconds) ? time_limit(run->race) : run->asked.seconds;
    bool ends = tsp_race_over(run->race) || tsp_race_time(run->race) >= limit - 1e-6;
    return ends ? tsp_session_end(session) : TSP_OK;
}

static void set_up(server *run) {
    const request *asked = &run->asked;
    tsp_error error;
    tsp_car car = app_load_car(asked->car, &asked->overrides);
    run->track = app_load_track(asked->track);
    app_require(asked->replay ? tsp_scene_create(NULL, &run->scene, &error) : TSP_OK, &error);
    tsp_world_def world = tsp_default_world_def();
    world.host = app_host();
    world.scene = run->scene;
    app_require(tsp_world_create(&world, &run->world, &error), &error);
    tsp_race_def race = tsp_default_race_def();
    race.track = run->track;
    race.laps = asked->laps;
    race.countdown = COUNTDOWN;
    run->race = start_race(run->world, &race, &car.vehicle, asked->cars, asked->skill,
                           app_track_name(&asked->track));
    tsp_session_def session = tsp_default_session_def();
    session.race = run->race;
    session.tick = tick;
    session.user = run;
    session.tick_rate = asked->tps;
    session.players = asked->players;
    app_require(tsp_session_serve(&session, &run->session, &error), &error);
    tsp_link_def link = tsp_default_link_def();
    link.address = asked->listen;
    link.code = asked->code;
    app_require(tsp_link_listen(run->session, &link, &run->link, &error), &error);
    if (asked->replay) {
        run->replay =
            app_record_race(run->race, (tsp_replay_entry){asked->car, &car}, asked->replay);
    }
    const tsp_link_status *status = tsp_link_get_status(run->link);
    app_note("listening on %s for %d player%s%s%s", status->address, asked->players,
             asked->players == 1 ? "" : "s", asked->code ? "" : "; the code is ",
             asked->code ? "" : status->code);
}

static void report_players(server *run) {
    for (int car = 0; car < run->asked.cars; car++) {
        tsp_player player = tsp_session_player(run->session, car);
        if (player.present != run->present[car]) {
            run->present[car] = player.present;
            app_note("%.1f s: %s %s car %d%s", fmax(tsp_race_time(run->race), 0),
                     *player.name ? player.name : "a player", player.present ? "takes" : "leaves",
                     car, player.present ? "" : " to the computer");
        }
    }
}

static void on_interrupt(int number) {
    interrupted = 1;
    signal(number, SIG_DFL);
}

static void print_summary(const server *run) {
    json_t *cars = json_array();
    for (int car = 0; car < run->asked.cars; car++) {
        tsp_standing standing = tsp_race_standing(run->race, car);
        json_array_append_new(
            cars, json_pack("{ss si sb so}", "player", tsp_session_player(run->session, car).name,
                            "position", standing.position, "finished", standing.finished, "seconds",
                            app_json_number(standing.seconds)));
    }
    tsp_session_status status = tsp_session_get_status(run->session);
    const tsp_link_status *link = tsp_link_get_status(run->link);
    app_print_summary(
        json_pack("{so so sI sI sI sI so}", "seconds", app_json_number(tsp_race_time(run->race)),
                  "hash", app_json_hash(tsp_race_hash(run->race)), "desyncs",
                  (json_int_t)status.desyncs, "late_inputs", (json_int_t)status.late_inputs,
                  "refused", (json_int_t)link->refused, "dropped",
                  (json_int_t)status.dropped + (json_int_t)link->dropped, "cars", cars),
        run->asked.json);
}

int command_serve(int argc, char **argv) {
    server run = {0};
    parse(&run.asked, argc, argv);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    set_up(&run);
    tsp_error error;
    tsp_session_state state = TSP_SESSION_LOBBY;
    while (state != TSP_SESSION_OVER) {
        app_require(interrupted ? tsp_session_end(run.session) : TSP_OK, NULL);
        app_require(tsp_link_advance(run.link, tsp_link_wait(run.link, 0.005), &error), &error);
        state = tsp_session_get_status(run.session).state;
        if (state <= TSP_SESSION_RACING) {
            report_players(&run);
        }
    }
    /* A race that never began does not replace an earlier replay. */
    bool began = tsp_session_get_status(run.session).ticks > 0;
    app_require(run.replay && began ? tsp_replay_writer_finish(run.replay, &error) : TSP_OK,
                &error);
    print_summary(&run);
    bool done = tsp_race_over(run.race) || (!interrupted && !isnan(run.asked.seconds));
    tsp_link_destroy(run.link);
    tsp_session_destroy(run.session);
    tsp_replay_writer_destroy(run.replay);
    tsp_world_destroy(run.world);
    tsp_scene_destroy(run.scene);
    tsp_track_destroy(run.track);
    return done ? APP_SUCCESS : APP_NEGATIVE;
}
