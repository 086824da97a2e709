#include "play.h"

tsp_game_def small_game_def(int players) {
    tsp_game_def def = tsp_default_game_def();
    def.window.headless = true;
    def.window.size[0] = 320;
    def.window.size[1] = 240;
    def.window.fps = 20;
    def.track = scratch_file(
        "ring.csv", "x,y,width\n0,0,40\n300,0,40\n450,150,40\n300,300,40\n0,300,40\n-150,150,40\n");
    def.players = players;
    def.opponents = 0;
    def.countdown = 0;
    def.sound = false;
    return def;
}

tsp_game *start_game(const tsp_game_def *def) {
    tsp_game *game = NULL;
    assert_ok(tsp_game_create(def, &game, NULL));
    for (int i = 0; i < def->players; i++) {
        game->players[i].autopilot = false;
    }
    return game;
}

void play(tsp_game *game, int frames) {
    for (int i = 0; i < frames; i++) {
        assert_true(tsp_loop_next_frame(game->loop));
        assert_ok(tsp_game_update(game));
    }
}

void tap(tsp_game *game, int key) {
    tsp_key_inject(game->loop->window, key, true);
    tsp_key_inject(game->loop->window, key, false);
    play(game, 1);
}

void draw_game(tsp_game *game) {
    tsp_renderer_begin_frame(game->loop->renderer);
    tsp_game_render(game);
    assert_ok(tsp_loop_end_picture(game->loop));
}

tsp_vehicle_state state_of(const tsp_game *game, int player) {
    return tsp_vehicle_get_state(tsp_game_car(game, player)->vehicle);
}
