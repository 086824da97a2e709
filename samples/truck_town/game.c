#include "game.h"

#include "common/sample.h"
#include "model_start.h"
#include "traffic.h"

#include <truespin/model_ground.h>

#include <stdlib.h>
#include <string.h>

#define NEAR_ROAD 35.0F      /* m within which a respawned car is moved to the ring road */
#define ROAMING_SPEED 7      /* m/s, of the tour in an imported world */
#define MAX_STUCK_SECONDS 3  /* before a self-driving car is respawned */
#define MAX_WAIT_SECONDS 20  /* for which traffic far from the player may stand in a jam */
#define OUT_OF_SIGHT 60      /* m from the player */
#define SKY_FADE_SECONDS 0.4 /* the time constant of a change of sky */
#define FALL_DEPTH 30        /* m below the world at which a car is respawned */

static const game_scene scenes[GAME_SCENES] = {
    {"street", -2, -72, 0, 17, 0},      {"windmill", -2, 40, 0, 14, 0},
    {"hills", 25, 165, 50, 22, 0},      {"bridge", 170, 155, 135, 20, 0},
    {"fan", -62, 24, -90, 15, -112},    {"jump", -62, 0, -90, 19, -172},
    {"table", -58, -32, -90, 22, -170}, {"skittles", -110, 24, -90, 15, -168},
    {"loop", -50, -75, -90, 27, -176},  {"planks", -68, -96, -90, 7, -165},
    {"wall", -92, 12, -90, 16, -152}};

const game_scene *game_scene_at(size_t index) {
    return index < COUNT_OF(scenes) ? &scenes[index] : NULL;
}

game_def game_default_def(void) {
    return (game_def){.car = "van",
                      .scene = "street",
                      .at = {NAN, NAN, NAN},
                      .heading_deg = NAN,
                      .method = TSP_METHOD_SPIN,
                      .traffic = true,
                      .world_scale = 1};
}

static const char *scene_name(int index) {
    return scenes[index].name;
}

/* Sets the starting placement and the player's automatic driver for a scene. */
static void choose_scene(game *play, const game_scene *scene) {
    auto_driver *driver = &play->drivers[0];
    play->scene_number = (int)(scene - scenes);
    play->start =
        (tsp_placement){{scene->x, 50, scene->z}, scene->heading_deg * (float)TSP_DEGREE, 0};
    *driver = (auto_driver){play->world, .speed = scene->speed, .stop_x = scene->stop_x};
    if (scene->stop_x == 0) {
        driver->way = town_ring_road(play->place);

        play->start = lane_placement(driver->way, play->start, &driver->direction);
    }
}

/* Loads a model as the ground and the scenery, and finds a starting point on it. */
static void load_world(game *play, const char *path, double scale) {
    tsp_model *model;
    tsp_error error;
    tsp_model_def def = app_model_def(play->renderer != NULL);
    app_require(tsp_model_load(path, &def, &model, &error), &error);
    app_require(tsp_model_make_world(model, (float)scale, &error), &error);
    app_require(tsp_model_add_ground(model, play->world, NULL, NULL, &error), &error);
    if (play->renderer) {
        app_require(tsp_model_look_create(play->renderer, NULL, model, &play->model, &error),
                    &error);
    }
    play->bounds = model->bounds;
    play->start = model_start(model, play->world);
    play->drivers[0] = (auto_driver){play->world, .roams = true, .speed = ROAMING_SPEED};
    tsp_model_destroy(model);
}

game *game_create(const game_def *def, tsp_renderer *renderer) {
    game *play = sample_allocate(1, sizeof *play);
    *play = (game){renderer, .initial_car = def->car, .overrides = def->overrides, .car_count = 1,
                   .daytime = TSP_DAYTIME_NOON};
    tsp_error error;
    tsp_scene_def scene = tsp_default_scene_def();
    scene.host = def->host ? *def->host : app_host();
    scene.method = def->method;
    app_require(tsp_scene_create(&scene, &play->scene, &error), &error);
    tsp_world_def world = tsp_default_world_def();
    world.host = scene.host;
    world.scene = play->scene;
    app_require(tsp_world_create(&world, &play->world, &error), &error);
    app_require(tsp_effects_create(&scene.host, &play->effects, &error), &error);

    if (renderer) {
        tsp_builder *builder = sample_builder();
        play->owned = tsp_uploads_of(renderer, NULL);
        play->cockpit = tsp_cockpit_of(&play->owned, builder);
        tsp_builder_destroy(builder);
        app_require(tsp_uploads_check(&play->owned, &error), &error);
    }
    if (def->world) {
        load_world(play, def->world, def->world_scale);
    } else {
        play->place = town_create(play->world);
        play->scenery = renderer ? town_look_create(play->place, renderer) : NULL;
        choose_scene(play, &scenes[app_choose("scene", def->scene, scene_name, GAME_SCENES)]);
    }
    play->start.point =
        isnan(def->at[0]) ? play->start.point : (tsp_dvec3){def->at[0], def->at[1], def->at[2]};
    play->start.heading =
        isnan(def->heading_deg) ? play->start.heading : (float)(def->heading_deg * TSP_DEGREE);
    tsp_placement first = {play->start.point, play->start.heading, (float)def->speed};
    tsp_car_def reading = app_car_def(def->overrides);
    reading.host = scene.host;
    app_require(tsp_drawn_car_load(play->world, renderer, def->car, &reading, 0, first,
                                   &play->cars[0], &error),
                &error);
    if (play->place && def->traffic) {
        traffic_add(play);
    }
    play->touring = true;
    tsp_vehicle_set_driver(play->cars[0]->vehicle, auto_driver_controls, &play->drivers[0]);
    return play;
}

void game_destroy(game *play) {
    for (size_t i = 0; i < play->car_count; i++) {
        tsp_drawn_car_destroy(play->cars[i]);
    }
    tsp_effects_destroy(play->effects);
    tsp_model_look_destroy(&play->model);
    tsp_uploads_release(&play->owned);
    town_look_destroy(play->scenery);
    town_destroy(play->place);
    tsp_world_destroy(play->world);
    tsp_scene_destroy(play->scene);
    free(play);
}

/* Returns where the player's car should restart, at rest: in a lane of the ring road if that is
 * within `max_distance`, and otherwise where it is. */
static tsp_placement respawn_place(game *play, float max_distance) {
    tsp_placement here = tsp_drawn_car_placement(play->cars[0]);
    here.speed = 0;
    if (!play->place) {
        return here;
    }
    tsp_placement lane =
        lane_placement(town_ring_road(play->place), here, &play->drivers[0].direction);
    return hypot(lane.point.x - here.point.x, lane.point.z - here.point.z) < max_distance ? lane
                                                                                          : here;
}

/* Moves the player's car to that place, or to the start if it cannot be placed there. */
static void place_player(game *play, tsp_placement place) {
    if (tsp_vehicle_place(play->cars[0]->vehicle, place, NULL) != TSP_OK) {
        tsp_vehicle_place(play->cars[0]->vehicle, play->start, NULL);
    }
    traffic_make_room(play);
}

void game_respawn(game *play) {
    place_player(play, respawn_place(play, NEAR_ROAD));
}

void game_go_to(game *play, const game_scene *scene) {
    if (scene && play->place) {
        choose_scene(play, scene);
        town_reset_props(play->place);
    }
    place_player(play, play->start);
}

void game_set_touring(game *play, bool touring) {
    if (touring && !play->touring && play->place) {
        play->drivers[0] =
            (auto_driver){play->world, town_ring_road(play->place), .speed = scenes[0].speed};
        place_player(play, respawn_place(play, INFINITY));
    }
    play->touring = touring;
    tsp_vehicle_set_driver(play->cars[0]->vehicle, touring ? auto_driver_controls : NULL,
                           &play->drivers[0]);
}

tsp_result game_change_car(game *play, const char *source, bool rolling, tsp_error *error) {
    tsp_placement place =
        rolling ? tsp_drawn_car_placement(play->cars[0]) : respawn_place(play, NEAR_ROAD);
    tsp_drawn_car *car;
    tsp_car_def reading =
        app_car_def(strcmp(source, play->initial_car) == 0 ? play->overrides : NULL);
    tsp_car file;
    /* A file with other axles or another trailer needs a new vehicle, which takes over its speed.
     */
    if (rolling && tsp_car_load(source, &reading, &file, error) == TSP_OK &&
        tsp_drawn_car_change(play->cars[0], &file, error) == TSP_OK) {
        return TSP_OK;
    }
    tsp_result result =
        tsp_drawn_car_load(play->world, play->renderer, source, &reading, 0, place, &car, error);
    if (result == TSP_NOT_FOUND) { /* the new car may not fit where the old one is */
        result = tsp_drawn_car_load(play->world, play->renderer, source, &reading, 0, play->start,
                                    &car, error);
    }
    if (result == TSP_OK) {
        tsp_drawn_car_destroy(play->cars[0]);
        play->cars[0] = car;
        traffic_make_room(play);
        game_set_touring(play, play->touring);
    }
    return result;
}

/* Respawns a car that has fallen off the world, or that is driving itself and is stuck. Two cars
 * that a crash has left nose to nose would wait for ever, so a long wait counts too. */
static void respawn_if_lost(game *play, size_t car, double seconds) {
    tsp_vehicle_state state = tsp_vehicle_get_state(play->cars[car]->vehicle);
    const auto_driver *driver = &play->drivers[car];
    bool trying = state.controls.throttle > 0.1F;
    tsp_dvec3 player = tsp_drawn_car_placement(play->cars[0]).point;
    bool unseen = hypot(state.position.x - player.x, state.position.z - player.z) > OUT_OF_SIGHT;
    bool stuck = (car > 0 ? driver->way != NULL : play->touring) && (trying || unseen) &&
                 tsp_vec3_length(state.velocity) < 0.5F;
    seconds *= trying ? 1 : (double)MAX_STUCK_SECONDS / MAX_WAIT_SECONDS;
    play->stuck_seconds[car] = stuck ? play->stuck_seconds[car] + seconds : 0;
    if (state.position.y < play->bounds.low.y - FALL_DEPTH ||
        play->stuck_seconds[car] > MAX_STUCK_SECONDS) {
        play->stuck_seconds[car] = 0;
        if (car == 0) {
            place_player(play, driver->way ? respawn_place(play, INFINITY) : play->start);
        } else if (driver->way) {
            traffic_relocate(play, car);
        }
    }
}

void game_tick(game *play, double seconds) {
    app_require(tsp_scene_begin_tick(play->scene, seconds), NULL);
    /* Respawning keeps state outside the world, which a preview must not change. */
    for (size_t i = 0; i < play->car_count && !tsp_world_in_preview(play->world); i++) {
        respawn_if_lost(play, i, seconds);
    }
    if (play->place) {
        town_tick(play->place, seconds, play->cars[0]->vehicle);
    }
    app_require(tsp_world_tick(play->world, seconds), NULL);
    for (size_t i = 0; i < play->car_count; i++) {
        tsp_drawn_car_tick(play->cars[i]);
    }
    app_require(tsp_scene_end_tick(play->scene), NULL);
    tsp_effects_tick(play->effects, seconds, play->cars, play->car_count);
}

/* Returns the library's sky for a time of day, adjusted for the town: there is less fog, and by day
 * the sun is behind a driver in the high street. */
static tsp_sky sky_at(tsp_daytime daytime) {
    tsp_sky sky = tsp_sky_at(daytime);
    sky.fog = fminf(sky.fog, 0.0016F) * 0.75F;
    sky.to_sun.z *= daytime < TSP_DAYTIME_SUNSET ? -1.5F : 1;
    sky.to_sun.y += daytime == TSP_DAYTIME_NOON ? 0 : 0.1F;
    sky.exposure *= daytime == TSP_DAYTIME_NOON ? 1 : 1.25F;
    return sky;
}

void game_update(game *play, float alpha, double seconds) {
    play->alpha = alpha;
    app_require(tsp_scene_update(play->scene, alpha), NULL);
    play->view = tsp_camera_rig_follow(&play->camera, play->cars[0], seconds);
    tsp_effects_update(play->effects, play->cars, play->car_count);
    for (size_t i = 0; i < play->car_count; i++) {
        app_require(
            tsp_drawn_car_update(play->cars[i], i == 0 && play->camera.kind == TSP_CAMERA_COCKPIT),
            NULL);
    }
    play->frame = tsp_scene_finish_frame(play->scene);
    tsp_sky goal = sky_at((tsp_daytime)play->daytime);
    play->sky = play->sky_is_set
                    ? tsp_sky_blend(&play->sky, &goal, (float)-expm1(-seconds / SKY_FADE_SECONDS))
                    : goal;
    play->sky_is_set = true;
}

tsp_pass game_draw(game *play) {
    float darkness = clamp((0.46F - play->sky.from_above.g) / 0.4F, 0, 1);
    /* Draw the nearest things first, so that the depth test skips the pixels that they hide. */
    for (size_t i = 0; i < play->car_count; i++) {
        tsp_drawn_car_draw(play->cars[i], &play->frame, darkness > 0.25F ? darkness : 0);
    }
    if (play->camera.kind == TSP_CAMERA_COCKPIT) {
        tsp_cockpit_draw(&play->cockpit, play->cars[0]);
    }
    if (play->scenery) {
        town_draw(play->scenery, play->renderer, &play->frame, play->view.position, darkness);
    }
    tsp_model_look_draw(&play->model);
    tsp_effects_draw(play->effects, play->renderer, play->alpha);
    tsp_pass pass = tsp_default_pass();
    pass.view = play->view;
    /* An upright picture, as on a phone, gets a wider lens, or the car would fill it. */
    tsp_rect area = tsp_overlay_area(play->renderer);
    if (area.height > area.width) {
        pass.view.lens.fov = 2 * atanf(tanf(pass.view.lens.fov / 2) * area.height / area.width);
    }
    pass.sky = play->sky;
    return pass;
}
