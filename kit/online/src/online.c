/* Hosting or joining a race with the kit's game, and leaving it. */
#include "online_state.h"

#define END_SECONDS 2 /* that a host waits for the others to learn of the end */

static const char *const help[] = {"W A S D", "drive", "R", "back to the road", "C", "camera",
                                   "Tab",     "menu",  NULL};

tsp_online_def tsp_default_online_def(void) {
    return (tsp_online_def){
        .stamp = STAMP(tsp_online_def), .link = tsp_default_link_def(), .game = "", .name = ""};
}

static tsp_session_def session_def(const tsp_online_def *def) {
    tsp_session_def session = tsp_default_session_def();
    session.game = def->game;
    session.name = def->name;
    session.state = def->state;
    session.state_size = def->state_size;
    return session;
}

/* Joins, and waits for the first snapshot. */
static tsp_result join(online_state *online, const tsp_session_def *session,
                       const tsp_link_def *link, tsp_error *error) {
    tsp_online *common = &online->common;
    TRY(tsp_session_join(session, &common->client, error));
    TRY(tsp_link_connect(common->client, link, &common->client_link, error));
    tsp_error cause;
    for (double waited = 0; !tsp_session_race(common->client);) {
        if (tspi_online_wait(online, &waited, &cause) != TSP_OK) {
            return FAIL(error, cause.result, "%s: %s",
                        tsp_link_get_status(common->client_link)->address, cause.message);
        }
    }
    return TSP_OK;
}

static void leave(tsp_online *common) {
    tsp_link_destroy(common->client_link);
    tsp_session_destroy(common->client);
    common->client_link = NULL;
    common->client = NULL;
}

/* A game is made round its track, so a short visit as a spectator fetches that first. */
static tsp_result visit(online_state *online, const tsp_online_def *def, tsp_game_def *game,
                        tsp_error *error) {
    tsp_world_def world = tsp_default_world_def();
    world.host = online->host;
    tsp_session_def session = session_def(def);
    session.spectator = true;
    session.tick = tspi_online_client_tick;
    session.user = online;
    TRY(tsp_world_create(&world, &session.world, error));
    tsp_result result = join(online, &session, &def->link, error);
    if (result == TSP_OK) {
        const tsp_session *client = online->common.client;
        result = tsp_track_create(&tsp_session_track(client)->def, &online->track, error);
        game->own_track = online->track;
        game->line = NULL;
        game->opponents = tsp_race_car_count(tsp_session_race(client)) - 1;
    }
    leave(&online->common);
    tsp_world_destroy(session.world);
    return result;
}

static tsp_result record(online_state *online, tsp_race *race, const char *path, tsp_error *error) {
    const tsp_game *game = online->common.game;
    tsp_replay_entry entries[TSP_MAX_RACE_CARS];
    for (int i = 0; i < game->car_count; i++) {
        entries[i] = (tsp_replay_entry){game->cars[i]->source, &game->cars[i]->file};
    }
    return tsp_replay_writer_create(race, entries, path, &online->replay, error);
}

/* Makes the server's own race, with the game's cars. */
static tsp_result copy_race(online_state *online, bool with_scene, tsp_race **race,
                            tsp_error *error) {
    const tsp_game *game = online->common.game;
    tsp_scene_def scene = tsp_default_scene_def();
    scene.host = online->host;
    TRY(with_scene ? tsp_scene_create(&scene, &online->scene, error) : TSP_OK);
    tsp_world_def world = *tsp_world_settings(game->world);
    world.scene = online->scene;
    TRY(tsp_world_create(&world, &online->world, error));
    TRY(tsp_race_create(online->world, tsp_race_settings(game->race), race, error));
    for (int i = 0; i < game->car_count; i++) {
        tsp_entry_def entry = tsp_default_entry_def();
        entry.car = tsp_race_car_def(game->race, i);
        entry.skill = tsp_race_field_skill(game->def.skill, i);
        TRY(tsp_race_enter(*race, &entry, error));
    }
    return TSP_OK;
}

static tsp_result serve(online_state *online, const tsp_online_def *def, tsp_error *error) {
    tsp_online *common = &online->common;
    tsp_session_def session = session_def(def);
    TRY(copy_race(online, def->replay != NULL, &session.race, error));
    if (def->state && def->state_size > 0) {
        online->server_state = tsp_allocate(&online->host, def->state_size, 1);
        TRY(online->server_state ? TSP_OK : FAIL_NO_MEMORY(error));
        session.state = memcpy(online->server_state, def->state, def->state_size);
    }
    session.tick = tspi_online_server_tick;
    session.user = online;
    session.tick_rate = common->game->loop->def.tps;
    session.players = def->players;
    TRY(tsp_session_serve(&session, &common->server, error));
    TRY(tsp_link_listen(common->server, &def->link, &common->server_link, error));
    return def->replay ? record(online, session.race, def->replay, error) : TSP_OK;
}

static tsp_result set_up(online_state *online, tsp_game_def settings, tsp_online_def def,
                         tsp_error *error) {
    tsp_online *common = &online->common;
    def.link.host = online->host;
    TRY(def.hosts ? TSP_OK : visit(online, &def, &settings, error));
    TRY(tsp_game_create(&settings, &common->game, error));
    tsp_game *game = common->game;
    game->online = common;
    game->shared = true;
    game->help = help;
    game->settings.run_ahead = false; /* the session does its own */
    online->own_hud = game->def.hooks.hud;
    game->def.hooks.send = tspi_online_send;
    game->def.hooks.advance = tspi_online_advance;
    game->def.hooks.hud = tspi_online_hud;
    if (def.hosts) {
        TRY(serve(online, &def, error));
        def.link.address = tsp_link_get_status(common->server_link)->address;
        def.link.code = tsp_link_get_status(common->server_link)->code;
    }
    tsp_session_def session = session_def(&def);
    session.race = game->race;
    session.tick = tspi_online_client_tick;
    session.user = online;
    TRY(join(online, &session, &def.link, error));
    tsp_clock_set_rate(&game->loop->clock, 1 / tsp_session_get_status(common->client).tick_seconds);
    return pass_on(tspi_online_follow_race(online), error);
}

tsp_result tsp_online_create(const tsp_game_def *game, const tsp_online_def *def,
                             tsp_online **online, tsp_error *error) {
    tsp_game_def settings = game ? *game : tsp_default_game_def();
    tsp_online_def chosen = def ? *def : tsp_default_online_def();
    TRY(REQUIRE_STAMP(error, &settings, game_def));
    TRY(REQUIRE_STAMP(error, &chosen, online_def));
    if (settings.players != 1) {
        return FAIL(error, TSP_INVALID, "players is %d, but an online game has one at each window",
                    settings.players);
    }
    const tsp_host *host = settings.loop ? &settings.loop->def.host : &settings.window.host;
    TRY(tsp_require_host(error, host));
    online_state *made = tsp_allocate(host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = *host;
    made->rules = chosen.rules;
    made->client_state = chosen.state;
    tsp_error cause;
    if (set_up(made, settings, chosen, &cause) != TSP_OK) {
        made->common.failure = cause;
        tsp_online_destroy(&made->common);
        return FAIL(error, cause.result, "%s", cause.message);
    }
    *online = &made->common;
    return TSP_OK;
}

tsp_result tsp_online_end(tsp_online *online, tsp_error *error) {
    online_state *whole = (online_state *)online;
    if (!online->server) {
        return TSP_OK;
    }
    tsp_session_end(online->server);
    for (double waited = 0; waited < END_SECONDS && online->failure.result == TSP_OK &&
                            tsp_session_get_status(online->server).state != TSP_SESSION_OVER;) {
        tspi_online_wait(whole, &waited, &online->failure);
    }
    /* A race that never began does not replace an earlier replay. */
    bool keeps = whole->replay && tsp_session_get_status(online->server).ticks > 0;
    tsp_result result = keeps ? tsp_replay_writer_finish(whole->replay, error) : TSP_OK;
    tsp_replay_writer_destroy(whole->replay);
    whole->replay = NULL;
    return result;
}

void tsp_online_destroy(tsp_online *online) {
    if (!online) {
        return;
    }
    online_state *whole = (online_state *)online;
    tsp_host host = whole->host;
    tsp_online_end(online, NULL);
    leave(online);
    tsp_link_destroy(online->server_link);
    tsp_session_destroy(online->server);
    tsp_world_destroy(whole->world);
    tsp_scene_destroy(whole->scene);
    tsp_game_destroy(online->game);
    tsp_track_destroy(whole->track);
    tsp_release(&host, whole->server_state);
    tsp_release(&host, whole);
}
