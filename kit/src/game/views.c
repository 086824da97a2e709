/* Draws a game: each player's view and HUD. */
#include <truespin/game.h>

#include "car/crew.h"
#include "hud/style.h"

void tsp_game_draw_scenery(tsp_game *game, tsp_vec3 eye) {
    if (game->circuit) {
        tsp_circuit_draw(game->circuit, eye);
    }
    tsp_model_look_draw(&game->scenery);
}

void tsp_game_draw(tsp_game *game, int player) {
    if (game->players[player].camera.kind == TSP_CAMERA_COCKPIT) {
        tsp_cockpit_draw(&game->cockpit, tsp_game_car(game, player));
    }
    /* The nearest things come first, so that the depth test skips the pixels that they hide. */
    for (int i = 0; i < game->car_count; i++) {
        tsp_drawn_car_draw(game->cars[i], &game->frame, game->headlamps);
    }
    tsp_tick_settings_draw(&game->settings, tsp_game_car(game, player), &game->frame);
    tsp_game_draw_scenery(game, game->players[player].view.position);
    tsp_effects_draw(game->effects, game->loop->renderer, game->loop->alpha);
}

void tsp_game_hud(tsp_game *game, int player) {
    tsp_renderer *renderer = game->loop->renderer;
    tsp_rect area = tsp_hud_area(renderer, game->players[player].viewport);
    int me = game->players[player].car;
    tsp_hud_timing(renderer, area, game->race, me, game->drawn_time);
    tsp_hud_minimap(renderer, area, game->track, game->cars, game->car_count, me);
    tsp_hud_dials(renderer, area, game->cars[me]);
    if (tsp_race_standing(game->race, me).finished) {
        tsp_hud_results(renderer, area, game->race, game->cars, me, "Results");
    } else {
        tsp_hud_standings(renderer, area, game->race, game->cars, me);
    }
    if (game->help && player == 0 && !tsp_window_is_touch_screen(game->loop->window)) {
        tsp_hud_help(renderer, area, game->help);
    }
}

/* Draws the lines between the views. Three players leave a quarter free, which lists the field. */
static void draw_dividers(const tsp_game *game) {
    tsp_renderer *renderer = game->loop->renderer;
    tsp_rect all = tsp_overlay_area(renderer);
    if (game->def.players > 1) {
        tsp_overlay_line(renderer, 0, all.height / 2, all.width, all.height / 2, 3, tsp_rgb(DARK));
    }
    if (game->def.players > 2) {
        tsp_overlay_line(renderer, all.width / 2, 0, all.width / 2, all.height, 3, tsp_rgb(DARK));
    }
    if (game->def.players == 3) {
        tsp_hud_results(renderer, tsp_hud_area(renderer, tsp_split_viewport(3, 4)), game->race,
                        game->cars, -1, "Standings");
    }
}

/* A cockpit camera is inside its driver's head, which the other players must still see. */
static void hide_own_head(tsp_game *game, int viewer) {
    for (int i = 0; game->def.players > 1 && i < game->def.players; i++) {
        if (game->players[i].camera.kind == TSP_CAMERA_COCKPIT) {
            tspi_crew_hide_head(tsp_game_car(game, i)->crew, i == viewer);
        }
    }
}

void tsp_game_render(tsp_game *game) {
    tsp_loop *loop = game->loop;
    for (int i = 0; i < game->def.players; i++) {
        if (i > 0) {
            tsp_renderer_clear_queue(loop->renderer);
        }
        hide_own_head(game, i);
        game->def.hooks.draw(game, i);
        tsp_pass pass = tsp_loop_pass(loop, game->players[i].view);
        pass.viewport = game->players[i].viewport;
        pass.sky = game->sky;
        pass.spin_blur = game->settings.spin_blur;
        /* A headset shows the window's picture if a menu is open, or if the screen is split. */
        if (game->menu.open || game->tuner.open || game->def.players > 1) {
            tsp_renderer_render(loop->renderer, &pass);
        } else {
            tsp_presenter_render(loop->presenter, &pass);
        }
        int camera = game->players[i].camera.kind;
        if (camera == TSP_CAMERA_COCKPIT || camera == TSP_CAMERA_BONNET) {
            tsp_cockpit_mirror(tsp_game_car(game, i), pass);
        }
        game->def.hooks.hud(game, i);
    }
    draw_dividers(game);
    tsp_tuner_draw(&game->tuner, loop->renderer, tsp_game_car(game, 0));
    tsp_menu_draw(&game->menu, loop->renderer);
}
