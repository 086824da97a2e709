/* Makes a game from its settings, and frees it. */
#include <truespin/game.h>

#include "kit.h"
#include "loop/bindings.h"

#include <truespin/model_ground.h>

#include "base/system.h"

tsp_game_def tsp_default_game_def(void) {
    return (tsp_game_def){.stamp = STAMP(tsp_game_def),
                          .window = tsp_default_loop_def(),
                          .car = "sports",
                          .car_def = tsp_default_car_def(),
                          .players = 1,
                          .opponents = 7,
                          .skill = 0.6F,
                          .laps = 3,
                          .countdown = 3,
                          .sound = true,
                          .hooks = {tsp_game_menu, tsp_game_send, tsp_game_advance, tsp_game_tick,
                                    tsp_game_camera, tsp_game_draw, tsp_game_hud}};
}

tsp_livery tsp_game_livery(int car, int cars, int players) {
    static const unsigned opponents[] = {0x2f6fb5, 0xf0c030, 0x3f9a58, 0xe8e8e4,
                                         0x8a4fc0, 0xe8883a, 0x30b8c0};
    static const unsigned people[TSP_MAX_PLAYERS] = {0xd02820, 0xa0d828, 0xf070b8, 0x30343c};
    int player = car - (cars - players);
    return (tsp_livery){player >= 0 ? people[player % TSP_MAX_PLAYERS]
                                    : opponents[(size_t)car % COUNT_OF(opponents)],
                        car + 1};
}

tsp_drawn_car *tsp_game_car(const tsp_game *game, int player) {
    return player >= 0 && player < game->def.players ? game->cars[game->players[player].car] : NULL;
}

/* Draws a model as the ground, and lays the track on it unless the game has one already. */
static tsp_result use_ground(tsp_game *game, const tsp_model *model, tsp_error *error) {
    tsp_model_track_def def = tsp_default_model_track_def();
    def.centre_line = game->def.track;
    def.file.track.host = game->loop->host;
    TRY(game->track ? TSP_OK : tsp_model_make_track(model, &def, &game->track, error));
    return tsp_model_look_create(game->loop->renderer, &game->loop->host, model, &game->scenery,
                                 error);
}

static tsp_result load_track(tsp_game *game, tsp_error *error) {
    const tsp_game_def *def = &game->def;
    const tsp_host *host = &game->loop->host;
    game->track = def->own_track;
    if (def->own_ground) {
        return use_ground(game, def->own_ground, error);
    }
    if (def->ground) {
        tsp_model_def reading = tsp_default_model_def();
        reading.host = *host;
        reading.on_file = def->car_def.on_file;
        tsp_model *model;
        TRY(tsp_model_load(def->ground, &reading, &model, error));
        tsp_result result = tsp_model_make_world(model, 1, error);
        result = result ? result : use_ground(game, model, error);
        tsp_model_destroy(model);
        return result;
    }
    tsp_track_file_def file = tsp_default_track_file_def();
    file.track.host = *host;
    TRY(game->track ? TSP_OK
                    : tsp_track_load(def->track ? def->track : TSP_BUILTIN_TRACK, &file,
                                     &game->track, error));
    if (game->track->def.ground.mesh.triangle_count == 0) {
        return TSP_OK;
    }
    /* A track that has its own triangles but no model is drawn plain. */
    tsp_model_mesh road = {.material = tsp_sketch_material(0.9, 0, 1)};
    TRY(tsp_track_mesh(game->track, &road.mesh, error));
    tsp_model model = {.meshes = &road,
                       .mesh_count = 1,
                       .parts = &(tsp_model_part){.transform = tsp_mat4_identity()},
                       .part_count = 1};
    return tsp_model_look_create(game->loop->renderer, host, &model, &game->scenery, error);
}

static tsp_result start_race(tsp_game *game, tsp_error *error) {
    tsp_scene_def scene = tsp_default_scene_def();
    scene.host = game->loop->host;
    scene.method = game->loop->def.method;
    TRY(tsp_scene_create(&scene, &game->scene, error));
    tsp_world_def world = tsp_default_world_def();
    world.host = scene.host;
    world.scene = game->scene;
    TRY(tsp_world_create(&world, &game->world, error));
    tsp_race_def race = tsp_default_race_def();
    race.track = game->track;
    race.line = game->def.line;
    race.laps = game->track->closed ? game->def.laps : 1;
    race.countdown = game->def.countdown;
    return tsp_race_create(game->world, &race, &game->race, error);
}

/* Puts the next car on the grid. `look->share` becomes its look, for the cars that follow. */
static tsp_result enter_car(tsp_game *game, const char *source, tsp_car_look_def *look,
                            tsp_error *error) {
    const tsp_game_def *def = &game->def;
    int number = game->car_count;
    int player = number - def->opponents;
    look->livery = tsp_game_livery(number, def->opponents + def->players, def->players);
    TRY(tsp_drawn_car_create(game->world, look, tsp_track_place(game->track, 0, 0),
                             &game->cars[number], error));
    tsp_drawn_car *car = game->cars[game->car_count++];
    look->share = car->look;
    snprintf(car->source, sizeof car->source, "%s", source);
    tsp_drawn_car_file_changed(car);
    if (player >= 0) {
        snprintf(car->name, sizeof car->name, def->players > 1 ? "Player %d" : "You", player + 1);
    }
    tsp_entry_def entry = tsp_default_entry_def();
    entry.car = &car->file.vehicle;
    entry.vehicle = car->vehicle;
    entry.human = player >= 0;
    entry.skill = entry.human ? 1 : tsp_race_field_skill(def->skill, number);
    return tsp_race_enter(game->race, &entry, error);
}

static tsp_result enter_cars(tsp_game *game, tsp_error *error) {
    const tsp_game_def *def = &game->def;
    tsp_car car;
    tsp_car_look_def look = tsp_default_car_look_def();
    look.host = game->loop->host;
    look.renderer = game->loop->renderer;
    look.on_file = def->car_def.on_file;
    look.car = &car;
    tsp_car_def reading = def->car_def;
    reading.host = look.host;
    if (def->opponent_car) {
        tsp_car_def plain = tsp_default_car_def();
        plain.host = look.host;
        plain.on_file = look.on_file;
        TRY(tsp_car_load(def->opponent_car, &plain, &car, error));
        while (game->car_count < def->opponents) {
            TRY(enter_car(game, def->opponent_car, &look, error));
        }
        look.share = NULL;
    }
    TRY(def->own_car ? TSP_OK : tsp_car_load(def->car, &reading, &car, error));
    look.car = def->own_car ? def->own_car : &car;
    while (game->car_count < def->opponents + def->players) {
        TRY(enter_car(game, def->car, &look, error));
    }
    return TSP_OK;
}

/* The scenery of a generated track follows the line and the braking points of the players' car. */
static tsp_result make_scenery(tsp_game *game, tsp_error *error) {
    tsp_circuit_def def = tsp_default_circuit_def();
    def.host = game->loop->host;
    def.plan = tsp_race_plan(game->race, game->car_count - 1);
    TRY(game->scenery.count > 0
            ? TSP_OK
            : tsp_circuit_create(game->loop->renderer, &def, &game->circuit, error));
    game->owned = tsp_uploads_of(game->loop->renderer, &def.host);
    game->cockpit = tsp_cockpit_of(&game->owned, game->loop->builder);
    return tsp_uploads_check(&game->owned, error);
}

/* A file may have been written by hand, or in a game with fewer players. */
static void warn_of_shared_controls(const tsp_game *game, tsp_bindings *bindings) {
    for (int second = 1; second < game->def.players; second++) {
        for (int first = 0; first < second; first++) {
            tsp_action action;
            const tsp_source *shared =
                tspi_find_shared(&bindings[first], &bindings[second], &action);
            if (shared) {
                char name[64];
                tsp_source_format(*shared, name, sizeof name);
                tsp_warn(
                    &game->loop->host, "shared-control",
                    "%s: players %d and %d both have %s; change one under Controls in the menu",
                    game->def.bindings, first + 1, second + 1, name);
            }
        }
    }
}

static tsp_result seat_players(tsp_game *game, tsp_error *error) {
    const tsp_game_def *def = &game->def;
    tsp_bindings bindings[TSP_MAX_PLAYERS];
    for (int i = 0; i < TSP_MAX_PLAYERS; i++) {
        bindings[i] = tsp_default_bindings(i, TSP_MAX_PLAYERS);
    }
    if (def->bindings && path_exists(def->bindings)) {
        TRY(tsp_bindings_load(def->bindings, bindings, error));
        warn_of_shared_controls(game, bindings);
    }
    for (int i = 0; i < TSP_MAX_PLAYERS; i++) {
        game->players[i] = (tsp_game_player){.car = def->opponents + i,
                                             .input.bindings = bindings[i],
                                             .camera.track = game->track,
                                             .autopilot = game->loop->def.headless,
                                             .viewport = tsp_split_viewport(i, def->players)};
    }
    return TSP_OK;
}

static tsp_result build_game(tsp_game *game, tsp_error *error) {
    static const char *const help[] = {"W A S D", "drive",  "R",  "back to the road",
                                       "C",       "camera", "F2", "tuning",
                                       "Tab",     "menu",   NULL};
    const tsp_host *host = &game->loop->host;
    game->help = game->def.players == 1 ? help : NULL;
    game->sky = tsp_default_pass().sky;
    game->settings = tsp_default_tick_settings();
    game->settings.shortcuts = false;
    game->settings.bindings = &game->players[0].input.bindings;
    TRY(load_track(game, error));
    TRY(seat_players(game, error));
    TRY(start_race(game, error));
    TRY(enter_cars(game, error));
    TRY(make_scenery(game, error));
    TRY(tsp_effects_create(host, &game->effects, error));
    for (int i = 0; i < TSP_SOUND_CHANNELS; i++) {
        game->heard[i] = -1;
    }
    tsp_sound_def sound = tsp_default_sound_def();
    sound.host = *host;
    TRY(game->def.sound && !game->loop->def.headless ? tsp_sound_create(&sound, &game->sound, error)
                                                     : TSP_OK);
    game->grid_size = tsp_world_snapshot_size(game->world);
    game->grid = tsp_allocate_raw(host, game->grid_size, 1);
    return game->grid ? pass_on(tsp_world_save(game->world, game->grid, game->grid_size), error)
                      : FAIL_NO_MEMORY(error);
}

static tsp_result check_def(const tsp_game_def *def, tsp_error *error) {
    const tsp_game_hooks *hooks = &def->hooks;
    TRY(REQUIRE_STAMP(error, def, game_def));
    TRY(tsp_require_host(error, def->loop ? &def->loop->def.host : &def->window.host));
    TRY(tsp_require_count(error, "players", def->players, 1, TSP_MAX_PLAYERS));
    TRY(tsp_require_count(error, "opponents", def->opponents, 0,
                          (size_t)(TSP_MAX_RACE_CARS - def->players)));
    TRY(tsp_require_range(error, "skill", def->skill, 0, 1));
    if (!def->car || !hooks->menu || !hooks->send || !hooks->advance || !hooks->tick ||
        !hooks->camera || !hooks->draw || !hooks->hud) {
        return FAIL(error, TSP_INVALID, "a game's car and its hooks may not be NULL");
    }
    return TSP_OK;
}

/* A game, with room for the loop that it may open. */
typedef struct game_store {
    tsp_game game;
    tsp_host host;
    tsp_loop own_loop;
} game_store;

tsp_result tsp_game_create(const tsp_game_def *def, tsp_game **game, tsp_error *error) {
    tsp_game_def settings = def ? *def : tsp_default_game_def();
    TRY(check_def(&settings, error));
    const tsp_host *host = settings.loop ? &settings.loop->def.host : &settings.window.host;
    game_store *made = tsp_allocate(host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = *host;
    made->game.def = settings;
    made->game.loop = settings.loop ? settings.loop : &made->own_loop;
    tsp_result result =
        settings.loop ? TSP_OK : tsp_loop_open(&made->own_loop, &settings.window, error);
    result = result ? result : build_game(&made->game, error);
    if (result == TSP_OK) {
        *game = &made->game;
    } else {
        tsp_game_destroy(&made->game);
    }
    return result;
}

void tsp_game_destroy(tsp_game *game) {
    if (!game) {
        return;
    }
    game_store *store = (game_store *)game;
    tsp_host host = store->host;
    game->loop->clock.paused &= !game->menu_paused;
    tsp_release(&host, game->grid);
    tsp_sound_destroy(game->sound);
    tsp_effects_destroy(game->effects);
    for (int i = 0; i < game->car_count; i++) {
        tsp_drawn_car_destroy(game->cars[i]);
    }
    tsp_world_destroy(game->world);
    tsp_scene_destroy(game->scene);
    tsp_model_look_destroy(&game->scenery);
    tsp_circuit_destroy(game->circuit);
    tsp_uploads_release(&game->owned);
    if (!game->def.own_track) {
        tsp_track_destroy(game->track);
    }
    tsp_loop_close(&store->own_loop);
    tsp_release(&host, store);
}

tsp_result tsp_game_restart(tsp_game *game) {
    /* The players keep what they have tuned. */
    TRY(tsp_world_restore(game->world, game->grid, game->grid_size, NULL));
    for (int i = 0; i < game->def.players; i++) {
        const tsp_drawn_car *car = tsp_game_car(game, i);
        game->players[i].autopilot = game->loop->def.headless;
        TRY(tsp_vehicle_set_def(car->vehicle, &car->file.vehicle, NULL));
    }
    return TSP_OK;
}
