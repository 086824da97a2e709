/* What an online game does in each frame and each tick. */
#include "online_state.h"

#define LONGEST_WAIT 0.004 /* s */

/* Runs the host's server, if there is one, and then the client. */
static tsp_result exchange(online_state *online, double seconds, tsp_error *error) {
    tsp_online *common = &online->common;
    TRY(common->server_link ? tsp_link_advance(common->server_link, seconds, error) : TSP_OK);
    return tsp_link_advance(common->client_link, seconds, error);
}

tsp_result tspi_online_wait(online_state *online, double *waited, tsp_error *error) {
    tsp_link *link = online->common.client_link;
    double working = tsp_link_wait(link, 0);
    /* A window's frames have counted their own time. */
    const tsp_game *game = online->common.game;
    bool counted = game && !game->loop->def.headless && *waited == 0;
    double seconds = tsp_link_wait(link, LONGEST_WAIT) + (counted ? 0 : working);
    *waited += seconds;
    return exchange(online, seconds, error);
}

/* Frees a drawn car, and leaves its vehicle to the race. */
static void forget_car(tsp_game *game, int number) {
    if (game->cars[number]) {
        game->cars[number]->vehicle = NULL;
        tsp_drawn_car_destroy(game->cars[number]);
        game->cars[number] = NULL;
    }
}

/* A snapshot gives a car new nodes if the server's is another than the one that was here. */
static tsp_result follow_car(tsp_game *game, int number) {
    tsp_vehicle *vehicle = tsp_race_vehicle(game->race, number);
    const tsp_drawn_car *drawn = game->cars[number];
    if (drawn && (!vehicle || (drawn->vehicle == vehicle &&
                               tsp_node_exists(game->scene, drawn->nodes.steering)))) {
        return TSP_OK;
    }
    if (!vehicle) {
        return REFUSE(TSP_INVALID, "car %d of the race has retired before it could be drawn",
                      number);
    }
    tsp_car file = {0};
    tsp_vehicle_get_def(vehicle, &file.vehicle);
    tsp_car_look_def look = tsp_default_car_look_def();
    look.host = game->loop->host;
    look.renderer = game->loop->renderer;
    look.car = &file;
    look.livery = drawn ? drawn->livery : tsp_game_livery(number, number + 1, 0);
    tsp_drawn_car *made;
    TRY(tsp_drawn_car_adopt(game->world, &look, vehicle, &made, NULL));
    forget_car(game, number);
    game->cars[number] = made;
    game->car_count += number == game->car_count;
    return TSP_OK;
}

tsp_result tspi_online_follow_race(online_state *online) {
    tsp_game *game = online->common.game;
    int own = tsp_session_get_status(online->common.client).car;
    for (int i = 0; i < tsp_race_car_count(game->race); i++) {
        TRY(follow_car(game, i));
        tsp_player player = tsp_session_player(online->common.client, i);
        char *name = game->cars[i]->name;
        if (*player.name && player.present) {
            snprintf(name, sizeof game->cars[i]->name, "%.*s", (int)sizeof game->cars[i]->name - 1,
                     player.name);
        } else {
            snprintf(name, sizeof game->cars[i]->name, "%s %d", player.present ? "Player" : "Car",
                     i + 1);
        }
    }
    game->players[0].car = own >= 0 && own < game->car_count ? own : 0;
    return TSP_OK;
}

tsp_result tspi_online_client_tick(void *user, tsp_session *session, double seconds) {
    online_state *online = user;
    tsp_game *game = online->common.game;
    TRY(online->rules ? online->rules(online->client_state, session) : TSP_OK);
    if (!game) {
        return tsp_race_tick(tsp_session_race(session), seconds);
    }
    TRY(tspi_online_follow_race(online));
    return game->def.hooks.tick(game, seconds);
}

tsp_result tspi_online_server_tick(void *user, tsp_session *session, double seconds) {
    online_state *online = user;
    TRY(online->rules ? online->rules(online->server_state, session) : TSP_OK);
    TRY(online->scene ? tsp_scene_begin_tick(online->scene, seconds) : TSP_OK);
    TRY(tsp_world_tick(online->world, seconds));
    TRY(online->scene ? tsp_scene_end_tick(online->scene) : TSP_OK);
    return online->replay ? tsp_replay_write(online->replay, NULL) : TSP_OK;
}

tsp_result tspi_online_send(tsp_game *game, int player) {
    const tsp_game_player *who = &game->players[player];
    const tsp_online *online = game->online;
    bool finished = tsp_race_standing(game->race, who->car).finished;
    return tsp_session_set_input(
        online->client,
        (tsp_player_input){who->input.controls, online->buttons, online->value,
                           who->input.pressed[TSP_ACTION_RESET], who->autopilot || finished});
}

/* The others race in real time, so a headless run waits for each of its frames. */
static tsp_result run_frame(online_state *online, const tsp_loop *loop) {
    tsp_error *failure = &online->common.failure;
    if (!loop->def.headless) {
        return exchange(online, loop->frame_seconds, failure);
    }
    while (online->real_time < loop->elapsed) {
        TRY(tspi_online_wait(online, &online->real_time, failure));
    }
    return TSP_OK;
}

tsp_result tspi_online_advance(tsp_game *game) {
    online_state *online = state_of(game);
    tsp_online *common = &online->common;
    tsp_loop *loop = game->loop;
    /* The same key may have just closed the menu. */
    bool in_menu = game->menu.open || game->menu.step != 0;
    if (common->server && !in_menu && tsp_loop_presses(loop, TSP_KEY_ENTER, TSP_PAD_A) > 0) {
        tsp_session_start(common->server);
    }
    if (common->failure.result == TSP_OK && run_frame(online, loop) != TSP_OK) {
        TRY(loop->def.headless ? common->failure.result : TSP_OK);
        tsp_loop_show_error(loop, &common->failure);
    }
    tsp_session_status status = tsp_session_get_status(common->client);
    /* The session's clock takes the place of the loop's. */
    loop->alpha = status.alpha;
    loop->clock.drawn_offset = status.alpha * loop->clock.drawn_span;
    game->muted |= common->failure.result != TSP_OK || status.state == TSP_SESSION_OVER;
    bool has_guests = common->server && status.players > 1 && status.state != TSP_SESSION_OVER;
    game->quit_question = has_guests ? "End the race for everyone?" : NULL;
    return tspi_online_follow_race(online);
}
