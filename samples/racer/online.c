#include "online.h"

#if HAS_ONLINE
#include <truespin/online.h>

#include <stdlib.h>

typedef struct online_run {
    tsp_online *online;
    bool as_json;
} online_run;

static void play_frame(void *user) {
    const tsp_online *online = ((online_run *)user)->online;
    tsp_game *game = online->game;
    tsp_session_status status = tsp_session_get_status(online->client);
    game->loop->last_frame |= game->loop->def.headless && status.state == TSP_SESSION_OVER;
    app_require(tsp_game_frame(game), NULL);
    tsp_standing me = tsp_race_standing(game->race, game->players[0].car);
    if (status.state == TSP_SESSION_LOBBY) {
        tsp_loop_set_title(game->loop, "Racer: %s, lobby of %d", online->server ? "host" : "guest",
                           status.players);
    } else {
        tsp_loop_set_title(
            game->loop, "Racer: %s, place %d, lap %d, %.2f km%s", online->server ? "host" : "guest",
            me.position, me.lap_count + !me.finished, floor(fmax(me.timer.distance, 0) / 10) / 100,
            status.state == TSP_SESSION_OVER ? ", ended"
            : game->page == TSP_PAGE_QUIT    ? ", quit?"
                                             : "");
    }
}

static void finish(void *user) {
    const online_run *run = user;
    tsp_game *game = run->online->game;
    tsp_error error;
    app_require(tsp_online_end(run->online, &error), &error);
    tsp_session_status status = tsp_session_get_status(run->online->client);
    tsp_standing me = tsp_race_standing(game->race, game->players[0].car);
    if (run->as_json || game->loop->def.headless) {
        bool agreed = status.state == TSP_SESSION_OVER;
        app_print_summary(
            json_pack("{so si si so so sI sI}", "seconds", app_json_number(me.seconds), "position",
                      me.position, "laps", me.lap_count, "distance",
                      app_json_number(me.timer.distance), "hash",
                      agreed ? app_json_hash(tsp_race_hash(game->race)) : json_null(), "desyncs",
                      (json_int_t)status.desyncs, "rollbacks", (json_int_t)status.rollbacks),
            run->as_json);
    }
    tsp_online_destroy(run->online);
}

void race_online_if_asked(online_options asked, tsp_game_def def, const sample_options *options,
                          const char *replay, bool as_json) {
    if (!asked.host && !asked.join) {
        if (asked.code || asked.name) {
            app_fail("--code and --name are for an online race; give --host or --join too");
        }
        return;
    }
    if (asked.join && (asked.host || replay || def.players > 1)) {
        app_fail("--host, --replay and --players are for the host, and do not go with --join");
    }
    tsp_online_def online = tsp_default_online_def();
    online.hosts = asked.host != NULL;
    online.link.address = asked.host ? asked.host : asked.join;
    online.link.code = asked.code;
    online.name = asked.name;
    online.replay = replay;
    online.players = def.players > 1 || def.loop->def.headless ? def.players : 0;
    def.opponents += def.players - 1;
    def.players = 1;
    tsp_car car = app_load_car(options->car, &options->overrides);
    def.car = options->car;
    def.own_car = &car;
    online_run run = {.as_json = as_json};
    tsp_error error;
    app_require(tsp_online_create(&def, &online, &run.online, &error), &error);
    if (asked.host) {
        const tsp_link_status *link = tsp_link_get_status(run.online->server_link);
        app_note("listening on %s%s%s", link->address, asked.code ? "" : "; the code is ",
                 asked.code ? "" : link->code);
    }
    exit(sample_run(def.loop, play_frame, finish, &run));
}
#endif
