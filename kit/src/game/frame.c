/* A game's frame, up to drawing: input, ticks, interpolation, cameras and sound. */
#include <truespin/game.h>

#include "kit.h"
#include "loop/bindings.h"

/* A car takes over another's channel of the sound when it is this much nearer. */
#define NEARER 0.8F

tsp_result tsp_game_send(tsp_game *game, int player) {
    tsp_game_player *who = &game->players[player];
    tsp_standing standing = tsp_race_standing(game->race, who->car);
    bool human = !who->autopilot && !standing.finished;
    TRY(human != standing.human ? tsp_race_set_human(game->race, who->car, human) : TSP_OK);
    TRY(who->input.pressed[TSP_ACTION_RESET] ? tsp_race_reset_car(game->race, who->car) : TSP_OK);
    return tsp_input_send(&who->input, game->cars[who->car]->vehicle);
}

tsp_result tsp_game_tick(tsp_game *game, double seconds) {
    TRY(tsp_scene_begin_tick(game->scene, seconds));
    TRY(tsp_race_tick(game->race, seconds));
    for (int i = 0; i < game->car_count; i++) {
        tsp_drawn_car_tick(game->cars[i]);
    }
    TRY(tsp_scene_end_tick(game->scene));
    tsp_effects_tick(game->effects, seconds, game->cars, (size_t)game->car_count);
    for (int i = 0; i < TSP_SOUND_CHANNELS; i++) {
        if (game->heard[i] >= 0) {
            tsp_sound_tick(game->sound, i, game->cars[game->heard[i]]);
        }
    }
    return TSP_OK;
}

static tsp_result run_tick(void *user, double seconds) {
    tsp_game *game = user;
    return game->def.hooks.tick(game, seconds);
}

tsp_result tsp_game_advance(tsp_game *game) {
    for (int i = 0; i < game->loop->ticks_due; i++) {
        TRY(run_tick(game, game->loop->tick_seconds));
    }
    return tsp_tick_settings_runs_ahead(&game->settings)
               ? tsp_world_run_ahead(game->world, game->loop->clock.tick_seconds, run_tick, game)
               : TSP_OK;
}

tsp_view tsp_game_camera(tsp_game *game, int player) {
    tsp_game_player *who = &game->players[player];
    tsp_view view =
        tsp_camera_rig_follow(&who->camera, game->cars[who->car], game->loop->frame_seconds);
    /* The lenses suit 16:9. A wider view gets a narrower one, to keep its edges undistorted, and an
     * upright view gets a wider one. */
    tsp_rect area = tsp_hud_area(game->loop->renderer, who->viewport);
    view.lens.fov =
        2 * atanf(tanf(view.lens.fov / 2) * powf(area.width / area.height * 9 / 16, -0.3F));
    return view;
}

/* Returns where a car is, in the frame of the nearest player's camera. */
static tsp_vec3 offset_from_listener(const tsp_game *game, int car) {
    tsp_vec3 place =
        tsp_node_drawn_pose(game->scene, game->cars[car]->nodes.units[0].chassis).position;
    const tsp_view *nearest = &game->players[0].view;
    for (int i = 1; i < game->def.players; i++) {
        const tsp_view *view = &game->players[i].view;
        if (tsp_vec3_distance(place, view->position) <
            tsp_vec3_distance(place, nearest->position)) {
            nearest = view;
        }
    }
    return tsp_quat_rotate(tsp_quat_inverse(nearest->rotation),
                           tsp_vec3_sub(place, nearest->position));
}

/* Gives the players the first channels of the sound. Of the others, the one with the furthest car
 * goes to the nearest car that is not heard. */
static void assign_channels(tsp_game *game) {
    bool is_heard[TSP_MAX_RACE_CARS] = {0};
    float distance = 0;
    int furthest = -1;
    for (int i = 0; i < TSP_SOUND_CHANNELS; i++) {
        int *car = &game->heard[i];
        *car = i < game->def.players          ? game->players[i].car
               : *car >= 0 && !is_heard[*car] ? *car
                                              : -1;
        float away = *car < 0 ? INFINITY : tsp_vec3_length(offset_from_listener(game, *car));
        if (i >= game->def.players && away > distance) {
            distance = away;
            furthest = i;
        }
        if (*car >= 0) {
            is_heard[*car] = true;
        }
    }
    distance *= NEARER;
    for (int car = 0; furthest >= 0 && car < game->car_count; car++) {
        float away = tsp_vec3_length(offset_from_listener(game, car));
        if (!is_heard[car] && away < distance) {
            distance = away;
            game->heard[furthest] = car;
        }
    }
}

static void play_sound(tsp_game *game) {
    const tsp_clock *clock = &game->loop->clock;
    assign_channels(game);
    for (int i = 0; i < TSP_SOUND_CHANNELS; i++) {
        tsp_sound_mix mix = {.alpha = game->loop->alpha,
                             .time_scale = clock->paused || game->muted || game->heard[i] < 0
                                               ? 0
                                               : (float)clock->time_scale};
        if (i < game->def.players) {
            mix.horn = game->players[i].input.values[TSP_ACTION_HORN] > 0;
        } else if (game->heard[i] >= 0) {
            mix.offset = offset_from_listener(game, game->heard[i]);
        }
        tsp_sound_update(game->sound, i, game->cars[game->heard[i] < 0 ? 0 : game->heard[i]], mix);
    }
}

static tsp_result read_player(tsp_game *game, int player) {
    tsp_game_player *who = &game->players[player];
    who->input.uses_mouse = player == 0 && !game->tuner.open;
    /* The borrowed keys stay out of the player's bindings, which may be saved. */
    tsp_bindings own = who->input.bindings;
    if (game->def.players == 1) {
        tspi_borrow_keys(&who->input.bindings, &game->players[1].input.bindings);
    }
    tsp_input_read(&who->input, game->loop, game->world, game->cars[who->car]->vehicle,
                   game->menu.open);
    who->input.bindings = own;
    who->autopilot &= !who->input.driving;
    who->camera.orbit = who->input.orbit;
    who->camera.kind =
        (who->camera.kind + who->input.pressed[TSP_ACTION_CAMERA]) % TSP_CAMERA_COUNT;
    return game->def.hooks.send(game, player);
}

tsp_result tsp_game_update(tsp_game *game) {
    TRY(game->def.hooks.menu(game));
    if (!game->shared) {
        tsp_tuner_update(&game->tuner, game->loop, tsp_game_car(game, 0));
    }
    for (int i = 0; i < game->def.players; i++) {
        TRY(read_player(game, i));
    }
    TRY(game->def.hooks.advance(game));
    TRY(tsp_scene_update(game->scene, game->loop->alpha));
    tsp_tick_settings_measure_lag(&game->settings, game->loop, game->world,
                                  game->players[0].input.time);
    game->drawn_time =
        tsp_race_time(game->race) - tsp_tick_settings_picture_delay(&game->settings, game->world);
    bool first_person[TSP_MAX_RACE_CARS] = {0};
    for (int i = 0; i < game->def.players; i++) {
        game->players[i].view = game->def.hooks.camera(game, i);
        first_person[game->players[i].car] = game->players[i].camera.kind == TSP_CAMERA_COCKPIT;
    }
    for (int i = 0; i < game->car_count; i++) {
        TRY(tsp_drawn_car_update(game->cars[i], first_person[i]));
    }
    tsp_effects_update(game->effects, game->cars, (size_t)game->car_count);
    game->frame = tsp_scene_finish_frame(game->scene);
    if (game->sound) {
        play_sound(game);
    }
    return TSP_OK;
}

tsp_result tsp_game_frame(tsp_game *game) {
    TRY(tsp_game_update(game));
    if (!tsp_loop_begin_picture(game->loop)) {
        return TSP_OK;
    }
    tsp_game_render(game);
    return tsp_loop_end_picture(game->loop);
}

static tsp_result run_frame(void *game) {
    return tsp_game_frame(game);
}

tsp_result tsp_game_run(tsp_game *game) {
    return tsp_loop_run(game->loop, run_frame, game);
}
