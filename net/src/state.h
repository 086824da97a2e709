/* The state of a session: what both ends have, and what only a server or a client has. */
#ifndef NET_STATE_H
#define NET_STATE_H

#include "channel.h"
#include "timeline.h"

#include "base/memory.h"
#include "base/scalar.h"

#define MIN_TICK_RATE 1
#define MAX_TICK_RATE 240
#define MAX_STEP_RATE 1000
#define INPUT_WINDOW 1.0 /* s past the server's next tick, up to which an input is accepted */
#define MAX_STEP ((uint64_t)1 << 48)
#define NO_TICK UINT64_MAX

/* The game's state, and then a snapshot of the world, at the start of a tick. */
typedef struct saved_state {
    uint8_t *bytes;
    size_t size, capacity;
    uint32_t server_hash; /* on a client, once that tick is reached by the server */
} saved_state;

typedef struct seat {
    tsp_session *session;
    timeline inputs; /* as the server has decided them */
    tsp_player player;
    uint64_t step; /* the next that its vehicle's driver gives */
    bool used;     /* on the server: it has had a player */
    int peer;      /* and that was this one */
} seat;

typedef enum peer_stage {
    PEER_ABSENT,
    PEER_UNKNOWN,  /* it has not said hello */
    PEER_WAITING,  /* for a seat whose player has gone silent */
    PEER_WELCOMED, /* it has no snapshot yet */
    PEER_LIVE,     /* it is told all that happens */
    PEER_CLOSING   /* it was refused, or the race has ended */
} peer_stage;

/* A client, as its server knows it. */
typedef struct remote_client {
    channel stream;
    peer_stage stage;
    char name[TSP_MAX_PLAYER_NAME];
    uint8_t flags; /* of its hello */
    int car;       /* or −1 */
    bool away;     /* it is silent, so the computer drives */
    bool wants_snapshot;
    double snapshot_due; /* s, the earliest time for another */
    packed_input input;  /* the last that it sent */
    uint64_t next_stamp; /* the least step that the next may have */
} remote_client;

typedef struct server_state {
    remote_client peers[TSP_MAX_PEERS];
    int next_peer; /* to ask for a packet */
    saved_state saved;
    uint32_t hash; /* after the last tick */
    double pings_due;
} server_state;

typedef struct client_state {
    channel stream;
    tsp_error failure; /* if it is refused or lost */
    tsp_track *track;  /* if it was sent one */
    bool welcomed;
    bool live;    /* it has had a snapshot since */
    bool has_run; /* it has ever restored one */
    bool started, ended;
    bool resyncing;         /* it has asked for a snapshot, and compares no hashes meanwhile */
    double earlier_silence; /* s, before this attempt to join */
    double present;         /* s from the start of tick 0 */

    saved_state *history; /* a ring, by tick */
    size_t history_size;
    uint64_t compared;      /* the last tick whose hash was compared with the server's */
    int cars;               /* how many have had inputs */
    uint64_t rollback_tick; /* the first tick that must be simulated again, or NO_TICK */
    bool inputs_changed;    /* inputs have changed since the table was filled */

    packed_input wanted;  /* by the player now */
    packed_input pressed; /* the buttons and flags that were set since the last input was sent */
    timeline pending;     /* the inputs that the server has not answered; the last was sent last */
    timeline merged;      /* those, after the server's timeline of our car */
    uint64_t next_stamp;  /* the least step that the next may have */
    uint64_t last_stamp;
    bool resend; /* the server has rejected an input, so the present one is sent again */

    tsp_driver_memory bot;
    double bot_idle;     /* s since it decided */
    double bot_standing; /* s for which it has not moved */
} client_state;

struct tsp_session {
    tsp_session_def def; /* with `race` and `world` filled in, and without its strings */
    tsp_host host;
    char version[VERSION_TEXT];
    char name[TSP_MAX_PLAYER_NAME];
    tsp_session_status status;
    double now;      /* s on this end's clock */
    uint32_t origin; /* ms on the server's, at the start of tick 0 */
    uint64_t steps;  /* in a tick */
    uint64_t closed; /* how many ticks the server has simulated */
    bool has_ticked; /* so the cars may have our drivers */
    seat seats[TSP_MAX_RACE_CARS];
    packed_input *table; /* a ring with a row for each step, and a column for each seat */
    size_t table_rows;
    double start_time;    /* s on the server's clock: `origin`, which does not wrap round */
    server_state *server; /* one of these two is NULL */
    client_state *client;
};

/* The first step that is not final. */
static inline uint64_t open_step(const tsp_session *session) {
    return session->closed * session->steps;
}

static inline double step_seconds(const tsp_session *session) {
    return session->status.tick_seconds / (double)session->steps;
}

/* How far past open_step() an input may count from. */
static inline uint64_t window_steps(const tsp_session *session) {
    return (uint64_t)dmax((double)session->steps + INPUT_WINDOW / step_seconds(session),
                          LATE_QUEUE);
}

static inline packed_input *table_cell(const tsp_session *session, uint64_t step, int car) {
    return &session->table[(size_t)(step % session->table_rows) * TSP_MAX_RACE_CARS + (size_t)car];
}

/* Begins a record of up to SMALL_RECORD bytes, in a byte_writer of that name. */
#define BEGIN_RECORD(name, kind)                                                                   \
    uint8_t name##_bytes[SMALL_RECORD];                                                            \
    byte_writer name = {.to = name##_bytes};                                                       \
    put_byte(&(name), kind)

/* simulate.c */

/* Sets the tick, and makes a table that holds the inputs of so many. */
tsp_result tspi_set_tick(tsp_session *session, double seconds, uint64_t steps, size_t ticks,
                         tsp_error *error);

/* Runs the next tick with the inputs in the table. */
tsp_result tspi_run_tick(tsp_session *session, tsp_error *error);

/* Makes room for a state of that size. What was there is lost. */
tsp_result tspi_resize_state(const tsp_session *session, saved_state *saved, size_t size,
                             tsp_error *error);

tsp_result tspi_save_state(const tsp_session *session, saved_state *saved, tsp_error *error);
uint32_t tspi_hash_state(const saved_state *saved);

/* server.c, and admission.c for what a client says before it plays */
tsp_result tspi_open_server(tsp_session *session, tsp_error *error);
void tspi_server_receive(tsp_session *session, int number, const uint8_t *packet, size_t size);
tsp_result tspi_advance_server(tsp_session *session, double seconds, tsp_error *error);
void tspi_start_race(tsp_session *session);
void tspi_end_race(tsp_session *session);
void tspi_drop_peer(tsp_session *session, remote_client *peer);
void tspi_put_player(const tsp_session *session, int car, byte_writer *writer);
void tspi_refuse(remote_client *peer, const char *reason);
bool tspi_read_hello(tsp_session *session, remote_client *peer, byte_reader *record);
void tspi_admit(tsp_session *session, remote_client *peer);
tsp_result tspi_send_snapshot(tsp_session *session, remote_client *peer, tsp_error *error);

/* client.c */
tsp_result tspi_say_hello(tsp_session *session, tsp_error *error);
tsp_result tspi_advance_client(tsp_session *session, double seconds, tsp_error *error);
void tspi_lose_server(tsp_session *session, const char *reason);

/* prediction.c */
tsp_result tspi_make_history(tsp_session *session, double tick_seconds, uint64_t steps,
                             tsp_error *error);
void tspi_release_history(tsp_session *session);

/* Simulates the ticks that are final, if need be, and compares their hashes. */
tsp_result tspi_compare_all(tsp_session *session, tsp_error *error);

/* Takes the server's word that one more tick is final. */
tsp_result tspi_close_tick(tsp_session *session, uint32_t hash, tsp_error *error);

/* Takes the server's state at the start of tick `closed`, which is the rest of `record`. */
tsp_result tspi_take_state(tsp_session *session, byte_reader *record, tsp_error *error);

/* Moves the present on, and brings the world up to it. */
tsp_result tspi_predict(tsp_session *session, double seconds, tsp_error *error);

/* player.c */

/* Sends the player's input, to count from `step`, if it has changed. */
void tspi_commit_input(tsp_session *session, uint64_t step);

/* Has the bot choose its input for the step that begins, and puts that in the table. */
void tspi_drive_bot(tsp_session *session, uint64_t step);

#endif
