/* A server and its clients in one process, joined by simulated links. */
#ifndef NET_ARENA_H
#define NET_ARENA_H

#include <truespin/simulated_link.h>

#include "support/check.h"
#include "support/host.h"

#define FRAME (1.0 / 60)

enum {
    MAX_CLIENTS = 18,
    /* What a packet takes on the wire besides its own bytes: IP, UDP, ENet and the seal. */
    PACKET_OVERHEAD = 20 + 8 + 10 + 20
};

/* A round trip of 150 ms, 30 ms of jitter each way, and 5% loss. */
static const tsp_link_faults POOR_LINK = {0.075, 0.03, 0.05, 0.01, 0};
static const tsp_link_faults AWFUL_LINK = {0.2, 0.03, 0.2, 0.05, 0};

/* Somebody who drives with four keys, which are on or off. */
typedef struct typist {
    tsp_driver_memory memory;
    float owed[2]; /* of the steering and the pedals that the keys have not given yet */
    tsp_player_input next;
    int delay; /* frames until `next` is pressed */
    uint64_t decided;
    double standing;
} typist;

typedef struct machine {
    host_log log;
    tsp_scene *scene; /* or NULL */
    tsp_world *world;
    tsp_session *session; /* NULL while it is not running */
    tsp_simulated_link *up, *down;
    double clock_rate; /* 1, or a little off */
    bool unplugged;    /* its packets are lost both ways */
    bool stalled;      /* it does not run */
    double missed;     /* s for which it was stalled */
    bool types;
    typist keys;
    tsp_result result; /* of its last advance */
    tsp_error error;
    double seconds;        /* since it joined */
    double sent, received; /* bytes, with PACKET_OVERHEAD */
} machine;

typedef struct arena {
    tsp_track *track;
    tsp_race *race;
    machine server;
    machine clients[MAX_CLIENTS];
    tsp_link_faults faults;
    double time;
    uint64_t seed;
} arena;

/* Makes the server's race of sports cars, on the built-in circuit for a NULL `track`. The server's
 * world has a scene if `scene` is set. */
arena *arena_open(const tsp_track_def *track, int cars, tsp_link_faults faults, bool scene);
void arena_serve(arena *all, tsp_session_def def);
machine *arena_join(arena *all, int number, tsp_session_def def, bool scene);

/* Ends a client, with no word to the server. */
void arena_kill(arena *all, int number);
void arena_close(arena *all);

/* Runs a frame on each machine. */
void arena_frame(arena *all);
void arena_run(arena *all, double seconds);

/* Ends the race. Each client that runs must then have the server's world. */
void arena_finish(arena *all);

static inline tsp_session_status status_of(const machine *one) {
    return tsp_session_get_status(one->session);
}

/* The default settings, with that many players wanted, or for a bot of that name. */
tsp_session_def server_for(int players);
tsp_session_def bot_called(const char *name);

#endif
