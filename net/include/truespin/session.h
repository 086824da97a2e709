/** @file
 *  An online race with rollback, over any transport that carries datagrams.
 *
 *  The server simulates the race, and decides from which step each player's input counts. A client
 *  predicts all cars, and rolls back when it learns better. Whoever hosts and plays runs both.
 *
 *  In each frame, give a session the packets that have come, advance it, and send the packets that
 *  it has made. They may be lost, repeated or reordered, but the transport must know whom each
 *  comes from, and keep strangers out. link.h is such a transport. */
#ifndef TRUESPIN_SESSION_H
#define TRUESPIN_SESSION_H

#include <truespin/race.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most clients of a server, spectators included. Peers are numbered from 0. */
#define TSP_MAX_PEERS 128
/** The most bytes in a packet. */
#define TSP_MAX_PACKET 1150
/** The most bytes in a name, with its final zero. */
#define TSP_MAX_PLAYER_NAME 32
/** The most bytes of a game's own state. */
#define TSP_MAX_GAME_STATE 1048576
/** The most bytes of a track, or of a snapshot, that are sent to a client. */
#define TSP_MAX_TRANSFER 268435456

/** One end of an online race. */
typedef struct tsp_session tsp_session;

/** What a player does. */
typedef struct tsp_player_input {
    tsp_controls controls; /**< pedals are rounded to 1/255, and steering to 1/127 */
    uint32_t buttons;      /**< your game's own, a bit each; the shortest press arrives */
    uint32_t value;        /**< your game's own, such as an aim or a chosen item */
    bool reset;            /**< asks for the car to be put back on the road */
    bool autopilot;        /**< the race's computer driver has the car */
} tsp_player_input;

/** Runs one whole tick, as a tsp_tick_function does. It runs on the server and on every client, and
 *  again in each rollback. So what it does to the world and to tsp_session_def.state must follow
 *  from those two and tsp_session_input() alone. */
typedef tsp_result tsp_session_tick(void *user, tsp_session *session, double seconds);

/** The settings of either end. */
typedef struct tsp_session_def {
    tsp_stamp stamp; /**< see tsp_stamp */
    /** The server's race, with its cars. A client needs none. If it has one, on the server's track
     *  and racing line, then no track is sent. The session sets the cars' drivers. */
    tsp_race *race;
    /** For a client with no race: the world in which the session makes it. Give it the meshes that
     *  your game adds. After tsp_session_destroy(), this world can only be destroyed. */
    tsp_world *world;
    const char *game;       /**< your game's name and version, which both ends must share; "" */
    tsp_session_tick *tick; /**< NULL, the default, ticks only the world and its scene */
    void *user;             /**< passed to `tick` */
    void *state;       /**< your game's own data, which is rolled back, compared and sent with the
                            world. It must have no pointers and no padding */
    size_t state_size; /**< its bytes, the same at both ends; 0 by default */
    double timeout;    /**< s of silence, 2 to 3600, after which a client gives up; 10. After half
                            as long the server frees its seat, and the client joins anew */

    double tick_rate; /**< server: ticks a second, 1 to 240; 10 by default */
    int players; /**< server: the race starts when so many are in; 1 by default. With 0, it waits
                      for tsp_session_start() */

    const char *name; /**< client: the player's. One who comes back by that name gets the same car,
                           if it is still free. It is cut to TSP_MAX_PLAYER_NAME; "" by default */
    bool spectator;   /**< client: it only watches */
    bool bot;         /**< client: a computer driver here makes the controls that are sent */
} tsp_session_def;

/** How far a session has got. */
typedef enum tsp_session_state {
    TSP_SESSION_JOINING, /**< a client waits for the server's answer, track or snapshot */
    TSP_SESSION_LOBBY,   /**< the cars wait on the grid */
    TSP_SESSION_RACING,  /**< the race's clock runs */
    TSP_SESSION_ENDING,  /**< a server has ended the race, and not all clients know it yet */
    TSP_SESSION_OVER,    /**< the race has ended, and the world is as the server's was then */
    TSP_SESSION_REFUSED, /**< the server will not have this client, or they cannot play together */
    TSP_SESSION_LOST     /**< the server is gone */
} tsp_session_state;

/** How a session is doing. */
typedef struct tsp_session_status {
    tsp_session_state state; /**< how far it has got */
    int car;                 /**< the client's own, or −1 */
    int players;             /**< how many cars have a player */
    int wanted_players;      /**< how many the lobby waits for */
    float alpha;             /**< for tsp_scene_update() */
    double tick_seconds;     /**< s, the length of a tick; 0 until the server has answered */
    double ping;             /**< s, a client's round trip */
    uint64_t ticks;          /**< how many the world has had, predicted ones included */
    uint64_t confirmed;      /**< how many of those are final, and agree with the server's */
    uint64_t rollbacks;      /**< how often a client has gone back */
    uint64_t desyncs;        /**< how often a client differed, and was mended from a snapshot */
    uint64_t late_inputs;    /**< inputs that the server had to count from a later step */
    uint64_t dropped;        /**< packets and inputs that were malformed, too early or too many */
} tsp_session_status;

/** Who has a car. */
typedef struct tsp_player {
    char name[TSP_MAX_PLAYER_NAME]; /**< of its last player: UTF-8, with no control characters */
    bool present;                   /**< that player is connected; otherwise the computer drives */
    float ping;                     /**< s, that player's round trip */
} tsp_player;

/** The default settings, with no race and no world. */
TSP_API tsp_session_def tsp_default_session_def(void);

/** Makes a server for `def->race`. A player who joins, at any time, takes a car from its computer
 *  driver. What you change in the world between two advances, such as entering another car, reaches
 *  the clients as a snapshot. */
TSP_API tsp_result tsp_session_serve(const tsp_session_def *def, tsp_session **session,
                                     tsp_error *error);

/** Makes a client, whose one peer, number 0, is the server. It changes the world only inside
 *  tsp_session_advance(), and so should you. */
TSP_API tsp_result tsp_session_join(const tsp_session_def *def, tsp_session **session,
                                    tsp_error *error);

/** Frees a session, before its world. Does nothing for NULL. */
TSP_API void tsp_session_destroy(tsp_session *session);

/** Hands over a packet from a peer. A bad one is dropped and counted. */
TSP_API void tsp_session_receive(tsp_session *session, int peer, const void *packet, size_t size);

/** Moves on by `seconds` of real time, and runs the ticks and rollbacks that are due. Call it 30
 *  times a second or more. A client's world ends up to a tick ahead of the present: draw it at
 *  tsp_session_status.alpha, and add no run-ahead.
 *
 *  Fails as a tick does. Once a client is refused or has lost its server, each call fails with the
 *  reason. */
TSP_API tsp_result tsp_session_advance(tsp_session *session, double seconds, tsp_error *error);

/** Writes the next packet to send, of up to TSP_MAX_PACKET bytes, and says for which peer. Returns
 *  its size, or 0 if there are no more. */
TSP_API size_t tsp_session_take_packet(tsp_session *session, int *peer, void *packet);

/** Says that a peer's connection has closed. Its number may then be used for another. */
TSP_API void tsp_session_drop(tsp_session *session, int peer);

/** Sets what a client's player does, from the instant that was last drawn. Fails with
 *  TSP_NOT_FINITE, or with TSP_WRONG_STATE on a server. */
TSP_API tsp_result tsp_session_set_input(tsp_session *session, tsp_player_input input);

/** In a tsp_session_tick: what a car's player does by the end of that tick. `buttons` and `reset`
 *  are set if they are at any time in it. A car with no player has only `autopilot` set. */
TSP_API tsp_player_input tsp_session_input(const tsp_session *session, int car);

/** Has a server start the race, however many players are in. */
TSP_API tsp_result tsp_session_start(tsp_session *session);

/** Has a server stop the race where it is. Go on advancing it until it is TSP_SESSION_OVER. */
TSP_API tsp_result tsp_session_end(tsp_session *session);

/** How a session is doing. */
TSP_API tsp_session_status tsp_session_get_status(const tsp_session *session);

/** The race, or NULL until a client has had its first snapshot. */
TSP_API tsp_race *tsp_session_race(const tsp_session *session);

/** The track that a client was sent, for tsp_track_mesh(); otherwise NULL. */
TSP_API tsp_track *tsp_session_track(const tsp_session *session);

/** Who has a car; all zeros if nobody has had it. */
TSP_API tsp_player tsp_session_player(const tsp_session *session, int car);

#ifdef __cplusplus
}
#endif
#endif
