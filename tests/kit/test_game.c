/* Tests the game as a whole: its views, its pause, its hooks, its messages and its memory. */
#include "play.h"

#include "car/crew.h"

#include <truespin/capture.h>

#include "support/host.h"

static const uint8_t *pixel_at(const tsp_capture *capture, float x, float y) {
    return capture->image.pixels + 4 * ((size_t)y * (size_t)capture->image.width + (size_t)x);
}

static tsp_capture *capture_of(tsp_renderer *renderer) {
    tsp_capture *capture = NULL;
    assert_ok(tsp_capture_create(renderer, NULL, &capture, NULL));
    return capture;
}

/* Puts a glowing spot in front of each player's camera: red for even players, and blue for odd. */
static void draw_spot(tsp_game *game, int player) {
    tsp_view view = game->players[player].view;
    tsp_vec3 ahead = tsp_vec3_add(view.position, tsp_quat_rotate(view.rotation, tsp_v3(0, 0, 2)));
    tsp_sprite spot = {ahead, 0.5F, tsp_rgb(player % 2 ? 0x0000ff : 0xff0000), 0, 1};
    tsp_draw_sprites(game->loop->renderer, &spot, 1);
}

static void draw_nothing(tsp_game *game, int player) {
    (void)game, (void)player;
}

TEST(each_player_sees_through_that_players_camera_in_a_share_of_the_picture) {
    for (int players = 2; players <= 4; players += 2) {
        tsp_game_def def = small_game_def(players);
        def.hooks.draw = draw_spot;
        def.hooks.hud = draw_nothing;
        tsp_game *game = start_game(&def);
        game->sky = tsp_sky_at(TSP_DAYTIME_NIGHT);
        play(game, 2);
        draw_game(game);
        tsp_capture *capture = capture_of(game->loop->renderer);
        for (int i = 0; i < players; i++) {
            const uint8_t *middle =
                players == 2 ? pixel_at(capture, 160, 60 + 120 * i)
                             : pixel_at(capture, 80 + 160 * (i & 1), 60 + 120 * (i >> 1));
            assert_above(middle[i % 2 ? 2 : 0], middle[i % 2 ? 0 : 2] + 60);
            tsp_dvec3 car = state_of(game, i).position;
            tsp_vec3 eye = game->players[i].view.position;
            assert_between(hypot(eye.x - car.x, eye.z - car.z), 4, 7);
        }
        tsp_capture_destroy(capture);
        tsp_game_destroy(game);
    }
}

TEST(the_menu_pauses_a_race_unless_others_share_it) {
    tsp_game_def def = small_game_def(3);
    def.opponents = 2;
    tsp_game *game = start_game(&def);
    for (int shared = 0; shared < 2; shared++) {
        game->shared = shared;
        play(game, 10);
        tap(game, TSP_KEY_TAB);
        double time = tsp_race_time(game->race);
        play(game, 20);
        assert_near(tsp_race_time(game->race) - time, shared, 1e-6);
        draw_game(game);
        tap(game, TSP_KEY_TAB);
        time = tsp_race_time(game->race);
        play(game, 20);
        assert_near(tsp_race_time(game->race) - time, 1, 1e-6);
    }
    tsp_game_destroy(game);
}

static tsp_result refuse_to_advance(tsp_game *game) {
    return tsp_race_time(game->race) < 0.45 ? tsp_game_advance(game) : TSP_UNAVAILABLE;
}

TEST(only_the_advance_hook_moves_the_race_and_its_failure_ends_the_run) {
    tsp_game_def def = small_game_def(1);
    def.hooks.advance = refuse_to_advance;
    tsp_game *game = start_game(&def);
    assert_result(tsp_game_run(game), TSP_UNAVAILABLE);
    assert_near(tsp_race_time(game->race), 0.5, 1e-6);
    tsp_game_destroy(game);
}

TEST(a_wrong_setting_or_file_is_refused_and_a_guess_is_logged) {
    static const char *const causes[] = {"players", "opponents", "absent.glb", "absent.csv",
                                         "laps"};
    host_log log = {0};
    tsp_game *game = NULL;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        tsp_game_def def = small_game_def(i == 0 ? 5 : 1);
        def.window.host = logging_host(&log);
        def.opponents = i == 1 ? TSP_MAX_RACE_CARS : 0;
        def.car = i == 2 ? causes[i] : def.car;
        def.track = i == 3 ? causes[i] : def.track;
        def.laps = i != 4;
        tsp_error error;
        assert_int_not_equal(tsp_game_create(&def, &game, &error), TSP_OK);
        assert_contains(error.message, causes[i]);
        assert_int_equal(log.live, 0);
    }
    tsp_game_def def = small_game_def(1);
    def.window.host = logging_host(&log);
    def.track = scratch_file("bare.csv", "x,y\n0,0\n300,0\n");
    game = start_game(&def);
    assert_contains(log.warning, "12 m wide");

    /* Once a drive has made room for its events, the same drive allocates nothing. */
    game->players[0].autopilot = true;
    play(game, 80);
    assert_ok(tsp_game_restart(game));
    size_t allocations = log.allocations;
    play(game, 80);
    assert_int_equal(log.allocations, allocations);
    tsp_game_destroy(game);
    assert_int_equal(log.live, 0);
}

static tsp_renderer *shared_renderer;

static tsp_result make_car_and_effects(tsp_host host) {
    tsp_world_def def = tsp_default_world_def();
    tsp_world *world = NULL;
    tsp_drawn_car *car = NULL;
    tsp_effects *effects = NULL;
    def.host = host;
    assert_ok(tsp_scene_create(NULL, &def.scene, NULL));
    tsp_result result = tsp_world_create(&def, &world, NULL);
    result = result ? result : tsp_ground_create(world, NULL, NULL, NULL);
    result = result ? result
                    : tsp_drawn_car_load(world, shared_renderer, "kart", NULL, 0,
                                         (tsp_placement){0}, &car, NULL);
    result = result ? result : tsp_effects_create(&host, &effects, NULL);
    tsp_effects_destroy(effects);
    tsp_drawn_car_destroy(car);
    tsp_world_destroy(world);
    tsp_scene_destroy(def.scene);
    return result;
}

TEST(a_drawn_car_survives_running_out_of_memory) {
    tsp_loop loop;
    tsp_loop_def def = small_game_def(1).window;
    assert_ok(tsp_loop_open(&loop, &def, NULL));
    shared_renderer = loop.renderer;
    check_each_allocation_failing(make_car_and_effects);
    tsp_loop_close(&loop);
}

TEST(a_picture_file_is_shown_upright_in_its_own_colours_and_in_the_order_of_the_calls) {
    static const uint8_t pixels[] = {200, 90,  30,  255, 20, 120, 220, 255,
                                     255, 255, 255, 0,   9,  9,   9,   255};
    assert_ok(tsp_image_save_png(&(tsp_image){2, 2, pixels}, scratch_path("logo.png"), NULL));
    tsp_loop loop;
    tsp_loop_def def = small_game_def(1).window;
    assert_ok(tsp_loop_open(&loop, &def, NULL));
    tsp_picture logo;
    assert_result(
        tsp_picture_load(scratch_file("text.png", "no picture"), loop.renderer, &logo, NULL),
        TSP_BAD_FORMAT);
    assert_result(tsp_picture_load(scratch_path("absent.png"), loop.renderer, &logo, NULL),
                  TSP_FILE_ERROR);
    assert_ok(tsp_picture_load(scratch_path("logo.png"), loop.renderer, &logo, NULL));
    tsp_renderer_begin_frame(loop.renderer);
    tsp_overlay_rect(loop.renderer, (tsp_rect){0, 0, 100, 100}, 0, tsp_rgb(0x00ff00));
    tsp_overlay_image(loop.renderer, (tsp_rect){0, 0, 100, 100}, logo.material, tsp_rgb(0xffffff));
    tsp_overlay_rect(loop.renderer, (tsp_rect){80, 80, 20, 20}, 0, tsp_rgb(0xff00ff));
    assert_ok(tsp_loop_end_picture(&loop));
    tsp_capture *capture = capture_of(loop.renderer);
    static const int expected[4][3] = {{200, 90, 30}, {20, 120, 220}, {0, 255, 0}, {255, 0, 255}};
    for (int i = 0; i < 4 * 3; i++) {
        int corner = i / 3;
        assert_near(pixel_at(capture, 10 + 80 * (corner & 1), 10 + 80 * (corner >> 1))[i % 3],
                    expected[corner][i % 3], 2);
    }
    tsp_capture_destroy(capture);
    tsp_loop_close(&loop);
}

/* Notes how large the first player's head is in each view. */
static void measure_head(tsp_game *game, int player) {
    tsp_mat4 head =
        tsp_skeleton_skin_matrices(tsp_game_car(game, 0)->crew->driver, 0)[TSP_DOLL_HEAD];
    ((float *)game->def.user)[player] = tsp_vec3_length(tsp_v3(head.m[0], head.m[1], head.m[2]));
}

TEST(a_cockpit_camera_hides_the_drivers_head_from_that_player_alone) {
    float sizes[2] = {NAN, NAN};
    tsp_game_def def = small_game_def(2);
    def.hooks.draw = measure_head;
    def.user = sizes;
    tsp_game *game = start_game(&def);
    game->players[0].camera.kind = TSP_CAMERA_COCKPIT;
    play(game, 2);
    draw_game(game);
    assert_below(sizes[0], 0.1);
    assert_near(sizes[1], 1, 1e-3);
    tsp_game_destroy(game);
}

RUN_TESTS(cmocka_unit_test(a_cockpit_camera_hides_the_drivers_head_from_that_player_alone),
          cmocka_unit_test(each_player_sees_through_that_players_camera_in_a_share_of_the_picture),
          cmocka_unit_test(the_menu_pauses_a_race_unless_others_share_it),
          cmocka_unit_test(only_the_advance_hook_moves_the_race_and_its_failure_ends_the_run),
          cmocka_unit_test(a_wrong_setting_or_file_is_refused_and_a_guess_is_logged),
          cmocka_unit_test(a_drawn_car_survives_running_out_of_memory),
          cmocka_unit_test(
              a_picture_file_is_shown_upright_in_its_own_colours_and_in_the_order_of_the_calls))
