#include "viewer.h"

#include <string.h>

enum {
    TRACKSIDE,
    CHASE,
    WHEEL,
    HELICOPTER,
    CAMERAS
};

#define NORMAL_SPEED 6
static const double speeds[] = {-8, -1, -0.1, 0, 0.1, 0.5, 1, 2, 8};

/* Finds a car's nodes in a replay, and those of its trailer. */
static tsp_car_nodes nodes_of(const tsp_replay *replay, int car) {
    tsp_car_nodes nodes = {.steering = tsp_replay_node(replay, car, "steering")};
    for (int unit = 0; unit < 2; unit++) {
        const char *prefix = unit ? "trailer_" : "";
        for (int i = 0; i < TSP_MAX_WHEELS; i++) {
            char name[40];
            tsp_wheel_nodes *wheel = &nodes.units[unit].wheels[i];
            snprintf(name, sizeof name, "%swheel%d", prefix, i);
            wheel->wheel = tsp_replay_node(replay, car, name);
            wheel->hub = tsp_node_parent(tsp_replay_scene(replay), wheel->wheel);
            wheel->suspension = tsp_node_parent(tsp_replay_scene(replay), wheel->hub);
        }
        nodes.units[unit].chassis =
            tsp_node_parent(tsp_replay_scene(replay), nodes.units[unit].wheels[0].suspension);
    }
    return nodes;
}

void viewer_close(viewer *shown) {
    for (int i = 0; i < TSP_MAX_RACE_CARS; i++) {
        tsp_car_look_destroy(shown->looks[i]);
    }
    tsp_replay_destroy(shown->replay);
    *shown = (viewer){0};
}

/* Loads what draws a car. One whose model is gone, or cannot be read, gets a built-in body. */
static tsp_car_look *look_of(const viewer *shown, int number, const char *path,
                             tsp_car_look *shared, const tsp_loop *app) {
    const tsp_replay_info *info = tsp_replay_get_info(shown->replay);
    const tsp_replay_car *raced = &info->cars[number];
    int players = 0;
    for (int i = 0; i < info->car_count; i++) {
        players += info->cars[i].human;
    }
    tsp_car_look_def def = tsp_default_car_look_def();
    def.host = app->host;
    def.renderer = app->renderer;
    def.car = &raced->car;
    def.livery = tsp_game_livery(number, info->car_count, players);
    def.share = shared;
    def.on_file = app_protect_input;
    tsp_car_look *look;
    tsp_error why;
    if (!raced->model_missing && tsp_car_look_create(&def, &look, &why) == TSP_OK) {
        return look;
    }
    bool said = number > 0 && shown->looks[number - 1] &&
                strcmp(raced[-1].car.model, raced->car.model) == 0;
    if (!said && raced->model_missing) {
        app_note("%s: its model %s is not found, so a built-in body is drawn; put the model beside "
                 "the replay",
                 path, raced->car.model);
    } else if (!said) {
        app_note("%s; a built-in body is drawn", why.message);
    }
    def.car = &(tsp_car){.vehicle = raced->car.vehicle};
    app_require(tsp_car_look_create(&def, &look, &why), &why);
    return look;
}

/* Compares bytes: a difference in padding would only load a model once more. */
static bool is_same_as_previous_car(const tsp_replay_info *info, int number) {
    return number > 0 && memcmp((const char *)&info->cars[number - 1].car,
                                (const char *)&info->cars[number].car, sizeof(tsp_car)) == 0;
}

tsp_result viewer_open(viewer *shown, const char *path, viewer_kind kind, tsp_car_look *shared_look,
                       const tsp_loop *app, tsp_error *error) {
    viewer_close(shown);
    shown->speed = NORMAL_SPEED;
    tsp_scene_def def = tsp_default_scene_def();
    def.method = app->def.method;
    tsp_result result = tsp_replay_open(path, &def, &shown->replay, error);
    if (result != TSP_OK) {
        return result;
    }
    const tsp_replay_info *info = tsp_replay_get_info(shown->replay);
    if (info->ending == TSP_REPLAY_DAMAGED) {
        app_note("%s; playing it up to there", info->damage.message);
    }
    for (int i = 0; i < info->car_count; i++) {
        double best = viewer_best_lap(shown);
        double lap = info->cars[i].best_lap;
        shown->car = lap > 0 && (best == 0 || lap < best) ? i : shown->car;
    }
    for (int i = info->car_count; kind != VIEW_QUICKEST && i-- > 0;) {
        shown->car = info->cars[i].human ? i : shown->car;
    }
    for (int i = 0; i < info->car_count; i++) {
        if (kind == VIEW_RACE || i == shown->car) {
            bool repeats = kind == VIEW_RACE && is_same_as_previous_car(info, i);
            shown->looks[i] =
                look_of(shown, i, path, repeats ? shown->looks[i - 1] : shared_look, app);
            shown->nodes[i] = nodes_of(shown->replay, i);
        }
    }
    return TSP_OK;
}

double viewer_best_lap(const viewer *shown) {
    return shown->replay ? tsp_replay_get_info(shown->replay)->cars[shown->car].best_lap : 0;
}

static void seek(viewer *shown, double time) {
    tsp_error error;
    shown->time = dclamp(time, 0, tsp_replay_get_info(shown->replay)->seconds);
    app_require(tsp_replay_seek(shown->replay, shown->time, &error), &error);
}

void viewer_draw_ghost(viewer *shown, double seconds) {
    if (seconds > 0 && seconds < viewer_best_lap(shown)) {
        seek(shown, tsp_replay_get_info(shown->replay)->cars[shown->car].best_lap_began + seconds);
        tsp_scene *scene = tsp_replay_scene(shown->replay);
        tsp_frame frame = tsp_scene_finish_frame(scene);
        tsp_car_look_draw(shown->looks[shown->car], scene, &frame, &shown->nodes[shown->car],
                          (tsp_car_draw_options){.ghost = tsp_rgba(0x9fe0ff, 0.35F)});
    }
}

void viewer_update(viewer *shown, const tsp_loop *app) {
    int faster =
        pressed(app, TSP_KEY_RIGHT, TSP_PAD_RIGHT) - pressed(app, TSP_KEY_LEFT, TSP_PAD_LEFT);
    shown->speed = (int)dclamp(shown->speed + faster, 0, (int)COUNT_OF(speeds) - 1);
    shown->camera = (shown->camera + pressed(app, 'C', TSP_PAD_Y)) % CAMERAS;
    shown->car = (shown->car + pressed(app, 'V', TSP_PAD_RIGHT_BUMPER)) %
                 tsp_replay_get_info(shown->replay)->car_count;
    int jump = pressed(app, TSP_KEY_UP, TSP_PAD_UP) - pressed(app, TSP_KEY_DOWN, TSP_PAD_DOWN);
    seek(shown, shown->time + 10 * jump + speeds[shown->speed] * app->frame_seconds);
}

/* The view of the chosen camera. The cameras keep no state, so they also work when playing
 * backwards. */
static tsp_view view_of(const viewer *shown, const tsp_track *track) {
    tsp_mat4 car = tsp_node_drawn_matrix(tsp_replay_scene(shown->replay),
                                         shown->nodes[shown->car].units[0].chassis);
    float size = tsp_bounds_size(
                     tsp_car_look_bounds(
                         &tsp_replay_get_info(shown->replay)->cars[shown->car].car.vehicle.chassis))
                     .z;
    tsp_vec3 target = tsp_mat4_point(&car, AT(0, 0.15F * size, 0));
    switch (shown->camera) {
    case CHASE:
        return tsp_view_look_at(tsp_mat4_point(&car, AT(0, 0.55F * size, -1.7F * size)), target);
    case WHEEL:
        return tsp_view_look_at(tsp_mat4_point(&car, AT(0.8F * size, 0.16F * size, 0.45F * size)),
                                target);
    case HELICOPTER:
        return tsp_view_look_at(tsp_vec3_add_scaled(target, AT(3, 6, 3), size), target);
    default:
        return tsp_trackside_view(track, target, size);
    }
}

tsp_view viewer_draw(const viewer *shown, const tsp_track *track) {
    tsp_scene *scene = tsp_replay_scene(shown->replay);
    tsp_frame frame = tsp_scene_finish_frame(scene);
    for (int i = 0; i < tsp_replay_get_info(shown->replay)->car_count; i++) {
        tsp_car_look_draw(shown->looks[i], scene, &frame, &shown->nodes[i],
                          (tsp_car_draw_options){0});
    }
    return view_of(shown, track);
}

void viewer_draw_hud(const viewer *shown, tsp_renderer *renderer) {
    static const char *const help[] = {"← →", "speed",    "↑ ↓",   "10 s on or back", "C", "camera",
                                       "V",   "next car", "Enter", "leave",           NULL};
    tsp_rect area = tsp_overlay_area(renderer);
    double seconds = tsp_replay_get_info(shown->replay)->seconds;
    tsp_overlay_rect(renderer,
                     (tsp_rect){0, 0, area.width * (float)(shown->time / fmax(seconds, 1e-3)), 5},
                     0, tsp_rgb(0xffb238));
    tsp_overlay_print(
        renderer, area.width / 2, 16,
        (tsp_text_style){22, tsp_rgb(0xffffff), TSP_FONT_BOLD, TSP_ALIGN_CENTRE, true},
        "Replay  %.1f of %.1f s  ×%g  car %d", shown->time, seconds, speeds[shown->speed],
        shown->car);
    tsp_hud_help(renderer, area, help);
}
