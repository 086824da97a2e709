/** @file
 *  A whole racing game, made of the kit's parts: up to four players against computer drivers.
 *
 *  Each frame calls the functions of tsp_game_hooks. They start as the functions of this header;
 * set one to your own to replace that part, or to wrap it. */
#ifndef TRUESPIN_GAME_H
#define TRUESPIN_GAME_H

#include <truespin/camera_rig.h>
#include <truespin/circuit.h>
#include <truespin/cockpit.h>
#include <truespin/effects.h>
#include <truespin/hud.h>
#include <truespin/input.h>
#include <truespin/model_look.h>
#include <truespin/sound.h>
#include <truespin/tick_settings.h>
#include <truespin/tuner.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A game. */
typedef struct tsp_game tsp_game;

/** The parts of a frame, in the order in which they run. `player` counts from 0.
 *
 *  A network session replaces `send` and `advance`, which are all that move the race on. */
typedef struct tsp_game_hooks {
    tsp_result (*menu)(
        tsp_game *game); /**< reads keys, and declares the menu's rows; tsp_game_menu() */
    tsp_result (*send)(tsp_game *game,
                       int player);        /**< passes on a player's `input`; tsp_game_send() */
    tsp_result (*advance)(tsp_game *game); /**< runs the ticks that are due; tsp_game_advance() */
    tsp_result (*tick)(tsp_game *game,
                       double seconds); /**< runs one, which may be a preview; tsp_game_tick() */
    tsp_view (*camera)(tsp_game *game, int player); /**< tsp_game_camera() */
    void (*draw)(tsp_game *game, int player); /**< queues what that player sees; tsp_game_draw() */
    void (*hud)(tsp_game *game, int player);  /**< draws over that player's view; tsp_game_hud() */
} tsp_game_hooks;

/** The settings of a game. */
typedef struct tsp_game_def {
    tsp_stamp stamp;     /**< see tsp_stamp */
    tsp_loop_def window; /**< of the loop that the game opens */
    tsp_loop *loop;      /**< an open loop to use instead, which must outlive the game; NULL */
    const char *track;   /**< a file for tsp_track_load(); NULL for the built-in circuit, or for the
                            ground's own centre line */
    const char *ground;  /**< a model to race on; NULL generates the road */
    const tsp_model *own_ground; /**< a world that you loaded, in place of `ground`; read once */
    tsp_track *own_track;     /**< one that you made, in place of `track`; it must outlive the game.
                                    `ground` is then only drawn */
    const tsp_line *line;     /**< the opponents' racing line; NULL computes one */
    const char *car;          /**< a built-in car, a car file or a model; "sports" */
    const tsp_car *own_car;   /**< one that you read, in place of reading `car`; copied */
    const char *opponent_car; /**< likewise; NULL for the players' car */
    tsp_car_def car_def;      /**< how `car` is read; its host is not used */
    int players;              /**< 1, the default, to TSP_MAX_PLAYERS; they start last */
    int opponents;            /**< 7; with the players, at most TSP_MAX_RACE_CARS */
    float skill;              /**< of the best opponent, 0 to 1; 0.6 */
    int laps;                 /**< of a circuit; 3 */
    double countdown;         /**< s; 3 */
    const char *bindings;     /**< a file that keeps the players' controls; NULL forgets changes */
    bool sound;               /**< on by default, but for a headless run */
    tsp_game_hooks hooks;     /**< the kit's own by default; none may be NULL */
    void *user;               /**< for your hooks */
} tsp_game_def;

/** A player at this window. */
typedef struct tsp_game_player {
    int car;               /**< the number of the player's car in the race */
    tsp_input input;       /**< as read in this frame */
    tsp_camera_rig camera; /**< C changes its kind */
    bool autopilot;        /**< the computer drives until the player does; on in a headless run */
    tsp_rect viewport;     /**< the player's share of the picture, in fractions of it */
    tsp_view view;         /**< from the `camera` hook, in this frame */
} tsp_game_player;

/** The pages of the game's own menu. */
typedef enum tsp_game_page {
    TSP_PAGE_MAIN,     /**< cameras, driving aids and sound */
    TSP_PAGE_CONTROLS, /**< each player's bindings */
    TSP_PAGE_DEBUG,    /**< tsp_tick_settings */
    TSP_PAGE_QUIT      /**< asks the `quit_question` */
} tsp_game_page;

/** A game. Read any field. Its parts are used as their own headers say. */
struct tsp_game {
    tsp_game_def def; /**< its `hooks` and `user` may be changed at any time */
    tsp_loop *loop;   /**< the window and the clock */
    tsp_track *track; /**< that is raced on */
    tsp_scene *scene; /**< of the world */
    tsp_world *world; /**< of the race */
    tsp_race *race;   /**< timing and computer drivers */
    tsp_drawn_car *cars[TSP_MAX_RACE_CARS];   /**< as the race numbers them */
    int car_count;                            /**< the opponents and the players */
    tsp_game_player players[TSP_MAX_PLAYERS]; /**< the first `def.players` are in the race */
    tsp_model_look scenery;                   /**< the ground's model, if there is one */
    tsp_circuit *circuit;                     /**< the scenery of a generated track, or NULL */
    tsp_uploads owned;                        /**< the meshes of `cockpit` */
    tsp_cockpit cockpit;                      /**< the dials that the cockpit camera shows */
    tsp_effects *effects;                     /**< of all cars */
    tsp_sound *sound;                         /**< NULL if there is none */
    int heard[TSP_SOUND_CHANNELS];            /**< the car on each channel of the sound, or −1 */
    tsp_tick_settings settings;               /**< run-ahead and the debug switches */
    tsp_menu menu;                            /**< Tab opens it, and the race waits */
    int page;                                 /**< the tsp_game_page that the menu shows */
    bool menu_paused;                         /**< the clock was paused by opening the menu */
    int menu_player;                          /**< whose settings it shows */
    tsp_tuner tuner;                          /**< of the first player's car */
    tsp_sky sky;                              /**< setting: noon at first */
    float headlamps;                          /**< setting: their brightness, 0 to 1 */
    const char *const *help;                  /**< setting: the keys for tsp_hud_help(), or NULL */
    const char *quit_question; /**< setting: what Esc asks before it quits, or NULL */
    bool muted;                /**< setting */
    bool
        shared; /**< setting: others are in the race too, so nothing pauses, restarts or tunes it */
    tsp_frame frame;           /**< the scene's, for the `draw` and `hud` hooks */
    double drawn_time;         /**< s, the race's time that the picture shows */
    struct tsp_online *online; /**< of online.h, if the game was made there; else NULL */
    void *grid;                /**< a snapshot of the start */
    size_t grid_size;          /**< its bytes */
};

/** One player and seven opponents in sports cars, for three laps of the built-in circuit. */
TSP_API tsp_game_def tsp_default_game_def(void);

/** The livery of a car of the race, so that a replay can match it. The players' cars are the last.
 */
TSP_API tsp_livery tsp_game_livery(int car, int cars, int players);

/** Opens the window, loads everything, and puts the cars on the grid. `def` may be NULL. */
TSP_API tsp_result tsp_game_create(const tsp_game_def *def, tsp_game **game, tsp_error *error);

/** Frees a game, and closes the loop if the game opened it. Does nothing for NULL. */
TSP_API void tsp_game_destroy(tsp_game *game);

/** Runs frames until the window is closed, or a hook fails. */
TSP_API tsp_result tsp_game_run(tsp_game *game);

/** Runs one whole frame, after tsp_loop_next_frame(): tsp_game_update(), and then tsp_game_render()
 *  between the beginning and the end of the loop's picture. */
TSP_API tsp_result tsp_game_frame(tsp_game *game);

/** The part of a frame that draws nothing: the menu, input, ticks, interpolation, cameras and
 * sound. */
TSP_API tsp_result tsp_game_update(tsp_game *game);

/** Draws each player's view and HUD, the tuning panel and the menu. */
TSP_API void tsp_game_render(tsp_game *game);

/** Takes the race back to the countdown. */
TSP_API tsp_result tsp_game_restart(tsp_game *game);

/** A player's car. */
TSP_API tsp_drawn_car *tsp_game_car(const tsp_game *game, int player);

/** @name The kit's own hooks
 *  @{ */

/** Opens and closes the menu, pauses the race while it is open, and declares its rows. Rows that
 *  you add afterwards join the page that is shown. */
TSP_API tsp_result tsp_game_menu(tsp_game *game);

/** Gives a player's car the timed controls, a reset if one was asked for, and the autopilot. */
TSP_API tsp_result tsp_game_send(tsp_game *game, int player);

/** Calls the `tick` hook for each tick that is due, and then for run-ahead's preview. */
TSP_API tsp_result tsp_game_advance(tsp_game *game);

/** Simulates one tick of the scene and the race, with the cars' dials, effects and impacts. */
TSP_API tsp_result tsp_game_tick(tsp_game *game, double seconds);

/** Follows a player's car with that player's camera rig. */
TSP_API tsp_view tsp_game_camera(tsp_game *game, int player);

/** Queues the cars, the effects and tsp_game_draw_scenery(). */
TSP_API void tsp_game_draw(tsp_game *game, int player);

/** Queues the track and what is around it, as seen from `eye`. */
TSP_API void tsp_game_draw_scenery(tsp_game *game, tsp_vec3 eye);

/** Draws the dials, the map, the timing and the standings, or the results after the finish. */
TSP_API void tsp_game_hud(tsp_game *game, int player);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
