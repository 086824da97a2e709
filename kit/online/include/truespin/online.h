/** @file
 *  The kit's game as an online race, with a lobby and a ping display.
 *
 *  The host runs a server in a world of its own, and plays as one more client. So the game's `tick`
 *  hook runs only in predictions, and must leave the world's future alone: what changes the race
 *  goes in tsp_online_def.rules. */
#ifndef TRUESPIN_ONLINE_H
#define TRUESPIN_ONLINE_H

#include <truespin/game.h>
#include <truespin/link.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A game's own rules. They run before each tick, wherever tsp_session_tick does and on the same
 *  terms. `state` is that end's copy of tsp_online_def.state. */
typedef tsp_result tsp_online_rules(void *state, tsp_session *session);

/** The settings of an online game. */
typedef struct tsp_online_def {
    tsp_stamp stamp;   /**< see tsp_stamp */
    bool hosts;        /**< it listens at the link's address, and does not join it; off */
    tsp_link_def link; /**< the address and the code; its host is not used */
    const char *game;  /**< your game's name and version; with "", `truespin join` can take part */
    const char *name;  /**< the player's; "" */
    int players; /**< hosting: the race starts when so many are in, the host included. With 0, the
                      default, it starts when the host presses Enter, which always works */
    const char *replay;      /**< hosting: a file in which to record the race, or NULL */
    tsp_online_rules *rules; /**< or NULL */
    void *state;             /**< as in tsp_session_def; the server works on a copy */
    size_t state_size;       /**< its bytes */
} tsp_online_def;

/** An online game. Read any field. */
typedef struct tsp_online {
    tsp_game *game;        /**< to run, with tsp_game_run() */
    tsp_session *client;   /**< this player's end */
    tsp_session *server;   /**< NULL unless hosting */
    tsp_link *client_link; /**< of `client` */
    tsp_link *server_link; /**< of `server`; its status has the code */
    uint32_t buttons;      /**< setting: sent with the controls; see tsp_player_input */
    uint32_t value;        /**< setting: likewise */
    tsp_error failure;     /**< why the race has stopped, if its result is not TSP_OK */
} tsp_online;

/** Joining at TSP_DEFAULT_ADDRESS, with no code yet. */
TSP_API tsp_online_def tsp_default_online_def(void);

/** Makes a game for one player, and waits until it is in the race. A game that joins gets the
 *  host's track, cars and laps in place of those in `game`. Its own model is kept for each car that
 *  is like its own, and the others get built-in bodies.
 *
 *  The game's `send` and `advance` hooks are replaced, and its `hud` is added to. If the server is
 *  lost later, a window shows that and stays open, and a headless run fails. */
TSP_API tsp_result tsp_online_create(const tsp_game_def *game, const tsp_online_def *def,
                                     tsp_online **online, tsp_error *error);

/** Has a host end the race for everybody, and finish its replay. It waits up to two seconds for
 *  the others to learn of it. For a game that joined it does nothing. */
TSP_API tsp_result tsp_online_end(tsp_online *online, tsp_error *error);

/** Calls tsp_online_end(), leaves the race, and frees the game. Does nothing for NULL. */
TSP_API void tsp_online_destroy(tsp_online *online);

#ifdef __cplusplus
}
#endif
#endif
