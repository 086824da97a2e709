/* `truespin serve`: the server of an online race, with no window. */
#include "commands.h"
#include "racing.h"

#include <truespin/link.h>

#include "base/report.h"

#include <signal.h>

enum {
    USUAL_CARS = 8
};

static const double COUNTDOWN = 3; /* s */

typedef struct server {
    race_run run;
    const char *listen, *code;
    int players;
    double seconds;
    tsp_session *session;
    tsp_link *link;
    bool present[TSP_MAX_RACE_CARS]; /* as last reported */
} server;

static volatile sig_atomic_t interrupted;

static void parse(server *host, int argc, char **argv) {
    race_options *asked = &host->run.asked;
    asked->countdown = COUNTDOWN;
    const app_option options[] = {
        RACE_OPTIONS(asked),
        APP_OPTION("listen", "ADDRESS:PORT", APP_TEXT, &host->listen,
                   "0.0.0.0 lets other computers in"),
        APP_OPTION("code", "CODE", APP_TEXT, &host->code,
                   "what players must know; without it, one is made"),
        APP_RANGE("players", "N", APP_INTEGER, &host->players, 1, TSP_MAX_RACE_CARS,
                  "the race starts when so many are in"),
        APP_RANGE("cars", "N", APP_INTEGER, &asked->cars, 1, TSP_MAX_RACE_CARS,
                  "8, or one for each player; the computer drives those that are free"),
        APP_RANGE("tps", "N", APP_NUMBER, &asked->tps, 1, 240, "ticks a second"),
        APP_RANGE("seconds", "S", APP_NUMBER, &host->seconds, 0, 1e6,
                  "end the race so long after its start"),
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
    asked->cars = asked->cars ? asked->cars : (int)fmax(USUAL_CARS, host->players);
    if (host->players > asked->cars) {
        app_fail("truespin serve: --players is %d, but --cars is only %d", host->players,
                 asked->cars);
    }
}

static tsp_result tick(void *user, tsp_session *session, double seconds) {
    server *host = user;
    TRY(tick_race(&host->run, seconds));
    double limit = isnan(host->seconds) ? time_limit(host->run.race) : host->seconds;
    bool ends = tsp_race_over(host->run.race) || tsp_race_time(host->run.race) >= limit - 1e-6;
    return ends ? tsp_session_end(session) : TSP_OK;
}

static void set_up(server *host) {
    tsp_error error;
    start_race(&host->run);
    tsp_session_def session = tsp_default_session_def();
    session.race = host->run.race;
    session.tick = tick;
    session.user = host;
    session.tick_rate = host->run.asked.tps;
    session.players = host->players;
    app_require(tsp_session_serve(&session, &host->session, &error), &error);
    tsp_link_def link = tsp_default_link_def();
    link.address = host->listen;
    link.code = host->code;
    app_require(tsp_link_listen(host->session, &link, &host->link, &error), &error);
    record_race(&host->run);
    const tsp_link_status *status = tsp_link_get_status(host->link);
    app_note("listening on %s for %d player%s%s%s", status->address, host->players,
             host->players == 1 ? "" : "s", host->code ? "" : "; the code is ",
             host->code ? "" : status->code);
}

static void report_players(server *host) {
    for (int car = 0; car < host->run.asked.cars; car++) {
        tsp_player player = tsp_session_player(host->session, car);
        if (player.present != host->present[car]) {
            host->present[car] = player.present;
            app_note("%.1f s: %s %s car %d%s", fmax(tsp_race_time(host->run.race), 0),
                     *player.name ? player.name : "a player", player.present ? "takes" : "leaves",
                     car, player.present ? "" : " to the computer");
        }
    }
}

static void on_interrupt(int number) {
    interrupted = 1;
    signal(number, SIG_DFL);
}

static void print_summary(const server *host) {
    json_t *cars = json_array();
    for (int car = 0; car < host->run.asked.cars; car++) {
        tsp_standing standing = tsp_race_standing(host->run.race, car);
        json_array_append_new(
            cars, json_pack("{ss si sb so}", "player", tsp_session_player(host->session, car).name,
                            "position", standing.position, "finished", standing.finished, "seconds",
                            app_json_number(standing.seconds)));
    }
    tsp_session_status status = tsp_session_get_status(host->session);
    const tsp_link_status *link = tsp_link_get_status(host->link);
    app_print_summary(
        json_pack("{so so sI sI sI sI so}", "seconds",
                  app_json_number(tsp_race_time(host->run.race)), "hash",
                  app_json_hash(tsp_race_hash(host->run.race)), "desyncs",
                  (json_int_t)status.desyncs, "late_inputs", (json_int_t)status.late_inputs,
                  "refused", (json_int_t)link->refused, "dropped",
                  (json_int_t)status.dropped + (json_int_t)link->dropped, "cars", cars),
        host->run.asked.json);
}

int command_serve(int argc, char **argv) {
    server host = {
        .run.asked = RACE_DEFAULTS, .listen = TSP_DEFAULT_ADDRESS, .players = 1, .seconds = NAN};
    parse(&host, argc, argv);
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    set_up(&host);
    tsp_error error;
    tsp_session_state state = TSP_SESSION_LOBBY;
    while (state != TSP_SESSION_OVER) {
        app_require(interrupted ? tsp_session_end(host.session) : TSP_OK, NULL);
        app_require(tsp_link_advance(host.link, tsp_link_wait(host.link, 0.005), &error), &error);
        state = tsp_session_get_status(host.session).state;
        if (state <= TSP_SESSION_RACING) {
            report_players(&host);
        }
    }
    /* A race that never began does not replace an earlier replay. */
    bool began = tsp_session_get_status(host.session).ticks > 0;
    app_require(host.run.replay && began ? tsp_replay_writer_finish(host.run.replay, &error)
                                         : TSP_OK,
                &error);
    print_summary(&host);
    bool done = tsp_race_over(host.run.race) || (!interrupted && !isnan(host.seconds));
    tsp_link_destroy(host.link);
    tsp_session_destroy(host.session);
    release_race(&host.run);
    return done ? APP_SUCCESS : APP_NEGATIVE;
}
