/* The pages of a game's menu. */
#include <truespin/game.h>

#include "kit.h"
#include "loop/bindings.h"

static void add_page_row(tsp_game *game, const char *label, tsp_game_page page) {
    if (tsp_menu_button(&game->menu, label)) {
        game->page = (int)page;
        game->menu.chosen = game->menu.step = 0;
    }
}

/* Adds the row that chooses whose settings are shown, if there is a choice, and returns that
 * player. */
static tsp_game_player *add_player_row(tsp_game *game) {
    if (game->def.players > 1) {
        tsp_menu_choice(&game->menu, "Player", &game->menu_player, game->def.players,
                        tsp_game_car(game, game->menu_player)->name);
    }
    return &game->players[game->menu_player];
}

static tsp_result add_assist_rows(tsp_game *game, tsp_drawn_car *car) {
    tsp_assist_def *aids = &car->file.vehicle.assist;
    int changed = tsp_menu_switch(&game->menu, "Anti-lock brakes", &aids->abs);
    changed += tsp_menu_switch(&game->menu, "Traction control", &aids->traction);
    changed += tsp_menu_switch(&game->menu, "Stability control", &aids->stability);
    return changed ? tsp_vehicle_set_assists(car->vehicle, *aids, NULL) : TSP_OK;
}

static tsp_result add_main_rows(tsp_game *game) {
    tsp_menu *menu = &game->menu;
    menu->open &= !tsp_menu_button(menu, "Resume");
    if (!game->shared && tsp_menu_button(menu, "Restart")) {
        menu->open = false;
        TRY(tsp_game_restart(game));
    }
    tsp_game_player *who = add_player_row(game);
    tsp_menu_choice(menu, "Camera", &who->camera.kind, TSP_CAMERA_COUNT,
                    tsp_camera_kind_name(who->camera.kind));
    if (!game->shared) {
        tsp_menu_switch(menu, "Autopilot", &who->autopilot);
        TRY(add_assist_rows(game, game->cars[who->car]));
        tsp_menu_switch(menu, "Tuning panel", &game->tuner.open);
    }
    tsp_menu_switch(menu, "Mute", &game->muted);
    tsp_menu_presentation(menu, game->loop);
    add_page_row(game, "Controls", TSP_PAGE_CONTROLS);
    if (!game->shared) {
        add_page_row(game, "Debug", TSP_PAGE_DEBUG);
    }
    return TSP_OK;
}

/* Takes the controls of the menu's player away from the others, and says so. */
static void take_shared_controls(tsp_game *game, const tsp_bindings *mine) {
    for (int i = 0; i < game->def.players; i++) {
        tsp_bindings *theirs = &game->players[i].input.bindings;
        tsp_action action;
        for (tsp_source *shared;
             theirs != mine && (shared = tspi_find_shared(mine, theirs, &action));) {
            char name[64];
            tsp_source_format(*shared, name, sizeof name);
            tsp_loop_notify(game->loop, "%s is no longer player %d's %s", name, i + 1,
                            tsp_action_name(action));
            *shared = (tsp_source){0};
        }
    }
}

static void add_controls_rows(tsp_game *game) {
    tsp_bindings *mine = &add_player_row(game)->input.bindings;
    bool changed = tsp_menu_bindings(&game->menu, mine);
    if (tsp_menu_button(&game->menu, "Use the defaults")) {
        *mine = tsp_default_bindings(game->menu_player, TSP_MAX_PLAYERS);
        changed = true;
    }
    if (changed) {
        take_shared_controls(game, mine);
    }
    if (changed && game->def.bindings) {
        tsp_bindings all[TSP_MAX_PLAYERS];
        for (int i = 0; i < TSP_MAX_PLAYERS; i++) {
            all[i] = game->players[i].input.bindings;
        }
        tsp_error error;
        if (tsp_bindings_save(all, game->def.bindings, &error) != TSP_OK) {
            tsp_loop_show_error(game->loop, &error);
        }
    }
}

/* The first row is the harmless one, so that a stray Enter does not quit. */
static void add_quit_rows(tsp_game *game) {
    game->menu.open &= !tsp_menu_button(&game->menu, "No, go on");
    if (tsp_menu_button(&game->menu, "Yes, quit")) {
        tsp_window_close(game->loop->window);
    }
}

tsp_result tsp_game_menu(tsp_game *game) {
    tsp_menu *menu = &game->menu;
    menu->panel = &game->tuner.open;
    menu->asks_to_quit = game->quit_question != NULL;
    if (tsp_menu_begin(menu, game->loop)) {
        menu->open = true;
        menu->chosen = 0;
        game->page = TSP_PAGE_QUIT;
    }
    const char *const titles[] = {"Menu", "Controls", "Debug",
                                  game->quit_question ? game->quit_question : "Quit?"};
    int page = game->page =
        menu->open && game->page >= 0 && game->page <= TSP_PAGE_QUIT ? game->page : TSP_PAGE_MAIN;
    menu->title = titles[page];
    if (page == TSP_PAGE_MAIN) {
        TRY(add_main_rows(game));
    } else if (page == TSP_PAGE_QUIT) {
        add_quit_rows(game);
    } else {
        add_page_row(game, "Back", TSP_PAGE_MAIN);
    }
    if (page == TSP_PAGE_CONTROLS) {
        add_controls_rows(game);
    }
    /* The debug keys work on every page, so their rows then go to a menu that is not shown. */
    if (!game->shared) {
        tsp_tick_settings_update(&game->settings, page == TSP_PAGE_DEBUG ? menu : &(tsp_menu){0},
                                 game->loop, game->scene);
    }
    /* The debug switches show their effect on a race that is running. */
    bool waits = menu->open && page != TSP_PAGE_DEBUG && !game->shared;
    if (waits != game->menu_paused) {
        game->loop->clock.paused = game->menu_paused = waits;
    }
    return TSP_OK;
}
