/* A small game for the tests, and what a player does to it. */
#ifndef KIT_PLAY_H
#define KIT_PLAY_H

#include <truespin/game.h>

#include "support/check.h"
#include "support/files.h"

/* Returns the settings of a headless game on a wide ring, with no opponents and no countdown. */
tsp_game_def small_game_def(int players);

/* Creates a game in which the players drive. */
tsp_game *start_game(const tsp_game_def *def);

/* Runs that many frames, but draws none. */
void play(tsp_game *game, int frames);

/* Presses and releases a key, and runs a frame. */
void tap(tsp_game *game, int key);

/* Draws the game, and completes the picture. */
void draw_game(tsp_game *game);

tsp_vehicle_state state_of(const tsp_game *game, int player);

#endif
