/* The private part of an online game. */
#ifndef KIT_ONLINE_STATE_H
#define KIT_ONLINE_STATE_H

#include <truespin/online.h>
#include <truespin/replay.h>

#include "kit.h"

typedef struct online_state {
    tsp_online common; /* first, so that one pointer serves for both */
    tsp_host host;
    tsp_online_rules *rules;
    void *client_state;
    tsp_track *track; /* that the server sent */
    double real_time; /* s that a headless run has taken */
    void (*own_hud)(tsp_game *game, int player);

    /* The host's server. */
    tsp_scene *scene; /* only for a replay */
    tsp_world *world;
    void *server_state;
    tsp_replay_writer *replay;
} online_state;

static inline online_state *state_of(const tsp_game *game) {
    return (online_state *)game->online;
}

/* Waits until a packet comes, for a few ms at most, and runs both ends for the real time that has
 * passed. It adds that time to `waited`. */
tsp_result tspi_online_wait(online_state *online, double *waited, tsp_error *error);

/* Makes the game's drawn cars, and their names, those of the race. */
tsp_result tspi_online_follow_race(online_state *online);

/* The hooks. */
tsp_result tspi_online_client_tick(void *user, tsp_session *session, double seconds);
tsp_result tspi_online_server_tick(void *user, tsp_session *session, double seconds);
tsp_result tspi_online_send(tsp_game *game, int player);
tsp_result tspi_online_advance(tsp_game *game);
void tspi_online_hud(tsp_game *game, int player);

#endif
