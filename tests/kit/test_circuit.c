/* The scenery of generated tracks, and the cockpit. */
#include "play.h"

#include <truespin/capture.h>
#include <truespin/sketch.h>
#include <truespin/track_file.h>

#include <math.h>

#define SIDE 40 /* pixels */

/* An open hill climb of tight hairpins, with straights that almost touch. */
static const char hairpins[] =
    "x,y,z,width\n0,0,0,9\n70,0,3,9\n140,0,9,9\n150,9,10,9\n140,18,11,9\n"
    "70,18,18,9\n0,18,25,9\n-10,27,26,9\n0,36,27,9\n120,36,30,9\n";

/* A flat figure of eight, whose crossing becomes a bridge. */
static const char eight[] =
    "x,y,width\n-60,-60,10\n0,0,10\n60,60,10\n130,60,10\n160,0,10\n130,-60,10\n"
    "60,-60,10\n0,1,10\n-60,60,10\n-130,60,10\n-160,0,10\n-130,-60,10\n-60,-60,10\n";

static tsp_capture *capture_picture(tsp_renderer *renderer) {
    tsp_capture *capture;
    assert_ok(tsp_renderer_end_frame(renderer, NULL));
    assert_ok(tsp_capture_create(renderer, NULL, &capture, NULL));
    return capture;
}

/* A bridge's parapet is drawn with a thickness, so it overhangs the road below. */
static bool is_on_parapet(const tsp_track *track, tsp_vec3 point) {
    for (size_t i = 0; i < 2 * track->station_count; i++) {
        if (track->stations[i / 2].bridge &&
            tsp_vec3_distance(tsp_track_roadside(track, (long)i / 2, i % 2).top, point) <
                track->spacing) {
            return true;
        }
    }
    return false;
}

/* Looks straight down on a station. Between the barriers, the height of each pixel must be that at
 * which a ray meets the ground. Returns how many were compared. */
static int compare_heights(tsp_renderer *renderer, const tsp_circuit *circuit,
                           const tsp_track *track, tsp_world *world, double distance) {
    tsp_dvec3 middle = tsp_track_place(track, distance, 0).point;
    double pixel = 3 * track->width / SIDE;
    double top = middle.y + 6 * track->width;
    tsp_pass pass = tsp_default_pass();
    pass.view.position = TSP_AT(middle.x, top, middle.z);
    pass.view.rotation = tsp_quat_look(tsp_v3(0, -1, 0), tsp_v3(0, 0, 1));
    pass.view.lens.ortho_size = 3 * track->width;
    pass.shadow_distance = 0;
    pass.data = true;
    tsp_renderer_begin_frame(renderer);
    tsp_circuit_draw(circuit, pass.view.position);
    tsp_renderer_render(renderer, &pass);
    tsp_capture *capture = capture_picture(renderer);
    int compared = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        tsp_dvec3 from = {middle.x - pixel * (i % SIDE + 0.5 - SIDE / 2.0), top,
                          middle.z - pixel * (row + 0.5 - SIDE / 2.0)};
        tsp_ray ray = tsp_ray_from(from, tsp_v3(0, -1, 0), 12 * track->width);
        tsp_ray_hit hit;
        if (tsp_world_cast_ray(world, &ray, &hit) != TSP_OK) {
            continue;
        }
        from.y -= hit.distance;
        tsp_track_spot spot = tsp_track_locate(track, from, distance);
        long station = (long)track->start + lround(spot.distance / track->spacing);
        float room = tsp_vec3_distance(tsp_track_roadside(track, station, spot.offset < 0).foot,
                                       TSP_AT(from.x, from.y, from.z));
        bool under_gantry =
            fabs(remainder(spot.distance, track->length / TSP_SECTORS)) < 0.5 * track->width;
        bool under_parapet =
            is_on_parapet(track, TSP_AT(from.x, top - capture->data[i].depth, from.z));
        if (!under_parapet && spot.inside && fabsf(spot.height) < 0.02F * track->width &&
            room > track->spacing && !under_gantry) {
            /* A twisted verge is one creased quad to drive on, and is drawn in strips. */
            assert_near(capture->data[i].depth, hit.distance,
                        (spot.on_road ? 0.005 : 0.01) * track->width);
            compared++;
        }
    }
    tsp_capture_destroy(capture);
    return compared;
}

static void check_track(const char *path, double scale) {
    tsp_loop loop;
    tsp_loop_def window = tsp_default_loop_def();
    window.headless = true;
    window.size[0] = window.size[1] = SIDE;
    assert_ok(tsp_loop_open(&loop, &window, NULL));
    tsp_track_file_def file = tsp_default_track_file_def();
    file.track.scale = scale;
    tsp_track *track;
    assert_ok(tsp_track_load(path, &file, &track, NULL));
    tsp_line_def margins = tsp_default_line_def();
    margins.margin *= (float)scale;
    tsp_line *line;
    tsp_speed_plan *plan;
    tsp_world *world;
    tsp_circuit *circuit;
    tsp_vehicle_def car = tsp_default_vehicle_def();
    tsp_circuit_def def = tsp_default_circuit_def();
    assert_int_equal(tsp_circuit_create(loop.renderer, &def, &circuit, NULL), TSP_INVALID);
    assert_ok(tsp_line_create(track, &margins, &line, NULL));
    assert_ok(tsp_speed_plan_create(line, &car, 1, &plan, NULL));
    assert_ok(tsp_world_create(NULL, &world, NULL));
    assert_ok(tsp_track_add_ground(track, world, NULL, NULL));
    def.plan = plan;
    assert_ok(tsp_circuit_create(loop.renderer, &def, &circuit, NULL));
    const int views = 40;
    int compared = 0;
    for (int i = 0; i < views; i++) {
        compared +=
            compare_heights(loop.renderer, circuit, track, world, track->length * i / views);
    }
    assert_above(compared, 0.2 * views * SIDE * SIDE);
    tsp_circuit_destroy(circuit);
    tsp_world_destroy(world);
    tsp_speed_plan_destroy(plan);
    tsp_line_destroy(line);
    tsp_track_destroy(track);
    tsp_loop_close(&loop);
}

TEST(what_is_drawn_between_the_barriers_is_what_cars_drive_on) {
    check_track(scratch_file("hairpins.csv", hairpins), 1);
    check_track(scratch_file("eight.csv", eight), 1);
    check_track(TSP_BUILTIN_TRACK, 0.1);
}

TEST(no_hill_covers_the_road_over_a_real_mountain) {
    check_track(DATA_FILE("tracks/mount_panorama_bounds_3d.csv"), 1);
}

/* Queues a red wall behind the car and to its left. It has only a front. */
static void draw_wall_behind(tsp_game *game, int player) {
    const tsp_drawn_car *car = tsp_game_car(game, player);
    tsp_sketch s = {game->loop->builder,
                    tsp_node_drawn_matrix(car->scene, car->nodes.units[0].chassis)};
    tsp_sketch_rectangle(s, 0xff0000, tsp_v3(10, 0, -12), 20, 20);
    tsp_item wall = tsp_item_of(tsp_uploads_built(&game->owned, s.builder), TSP_PLAIN_MATERIAL);
    tsp_draw(game->loop->renderer, &wall);
}

TEST(what_is_behind_on_the_left_shows_on_the_left_of_the_mirror) {
    tsp_game_def def = small_game_def(1);
    def.hooks.draw = draw_wall_behind;
    tsp_game *game = start_game(&def);
    game->players[0].camera.kind = TSP_CAMERA_COCKPIT;
    play(game, 2);
    tsp_renderer_begin_frame(game->loop->renderer);
    tsp_game_render(game);
    tsp_capture *capture = capture_picture(game->loop->renderer);
    int width = capture->image.width;
    for (int side = 0; side < 2; side++) {
        size_t at = (size_t)(width / 24) * (size_t)width + (size_t)(width * (side ? 11 : 9) / 20);
        const uint8_t *pixel = &capture->image.pixels[4 * at];
        assert_int_equal(pixel[0] > 2 * pixel[2], side == TSP_LEFT);
    }
    tsp_capture_destroy(capture);
    tsp_game_destroy(game);
}

RUN_TESTS(cmocka_unit_test(what_is_drawn_between_the_barriers_is_what_cars_drive_on),
          cmocka_unit_test(no_hill_covers_the_road_over_a_real_mountain),
          cmocka_unit_test(what_is_behind_on_the_left_shows_on_the_left_of_the_mirror))
