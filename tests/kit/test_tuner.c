/* Tests the tuning panel, and two players at a real window. */
#include "play.h"

#include "support/display.h"
#include "tuner/sliders.h"

enum {
    F2 = TSP_KEY_F1 + 1,
    F5 = TSP_KEY_F1 + 4
};

static tsp_vehicle_def def_of(const tsp_game *game, int player) {
    tsp_vehicle_def def;
    assert_ok(tsp_vehicle_get_def(tsp_game_car(game, player)->vehicle, &def));
    return def;
}

/* Returns where the first slider is on the screen, at a fraction of its length. */
static tsp_rect first_slider(const tsp_game *game, float fraction) {
    canvas on = canvas_of(game->loop->renderer, tsp_overlay_area(game->loop->renderer));
    return in_points(on, TRACK_LEFT + fraction * TRACK_WIDTH, HEADING_BOTTOM + ROW_HEIGHT / 2, 0,
                     0);
}

TEST(a_spring_that_is_twice_as_stiff_is_compressed_half_as_far) {
    tsp_game_def def = small_game_def(1);
    def.car = "reference";
    tsp_game *game = start_game(&def);
    const tsp_vehicle *car = tsp_game_car(game, 0)->vehicle;
    tap(game, F2);
    play(game, 40);
    float travel = tsp_vehicle_get_wheel(car, 0).travel;
    float stiffness = def_of(game, 0).suspension.stiffness;
    tsp_rect knob = first_slider(game, 2.0F / 3);
    tsp_mouse_inject(game->loop->window, knob.x, knob.y);
    tsp_key_inject(game->loop->window, TSP_MOUSE_LEFT, true);
    play(game, 160);
    assert_near(def_of(game, 0).suspension.stiffness / stiffness, 2, 0.01);
    assert_near(tsp_vehicle_get_wheel(car, 0).travel / travel, 0.5, 0.02);
    const float(*newest)[TSP_MAX_WHEELS] =
        (const float(*)[TSP_MAX_WHEELS])
            game->tuner.plots[(game->tuner.plotted - 1) % TSP_TUNER_POINTS];
    const float *loads = newest[PLOT_LOAD];
    assert_near(loads[0] + loads[1] + loads[2] + loads[3],
                9.81 * def_of(game, 0).chassis.mass / 1000, 0.05);
    assert_near(newest[PLOT_TRAVEL][0], 500 * travel, 20 * travel);
    tsp_game_destroy(game);
}

TEST(saving_writes_the_car_file_and_keeps_the_earlier_one) {
    const char *typed = "; my notes\n[car]\nformat = 2\n[chassis]\nmass = 1111\n";
    tsp_game_def def = small_game_def(1);
    def.car = scratch_file("mine.ini", typed);
    tsp_game *game = start_game(&def);
    float stiffness = def_of(game, 0).suspension.stiffness;
    static const int keys[] = {F2, ']', F5};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        tap(game, keys[i]);
    }
    assert_contains(game->loop->notice.text, "mine.ini.bak");
    tap(game, ']');
    tap(game, F5);
    tsp_car saved;
    assert_ok(tsp_car_load(def.car, NULL, &saved, NULL));
    assert_near(saved.vehicle.suspension.stiffness, def_of(game, 0).suspension.stiffness, 0);
    assert_above(saved.vehicle.suspension.stiffness, 1.05 * stiffness);
    assert_near(saved.vehicle.chassis.mass, 1111, 0);
    assert_string_equal(read_file(scratch_path("mine.ini.bak")), typed);
    assert_false(file_exists(scratch_path("mine.ini.bak2")));

    game->tuner.path = scratch_path("absent/mine.ini");
    tap(game, F5);
    assert_contains(game->loop->notice.text, "absent/mine.ini");
    assert_ok(tsp_game_restart(game));
    assert_near(def_of(game, 0).suspension.stiffness, saved.vehicle.suspension.stiffness, 0);
    tsp_game_destroy(game);
}

TEST(escape_closes_the_menu_and_the_panel_before_the_window) {
    tsp_game_def def = small_game_def(1);
    tsp_game *game = start_game(&def);
    tap(game, F2);
    tap(game, TSP_KEY_TAB);
    tap(game, TSP_KEY_ESCAPE);
    assert_true(game->tuner.open && !game->menu.open);
    tap(game, TSP_KEY_ESCAPE);
    assert_false(game->tuner.open);
    assert_true(tsp_loop_next_frame(game->loop));
    tap(game, TSP_KEY_ESCAPE);
    assert_false(tsp_loop_next_frame(game->loop));
    tsp_game_destroy(game);
}

TEST(every_slider_of_a_truck_moves_or_says_why_not) {
    tsp_game_def def = small_game_def(1);
    def.car = "trailer-truck";
    tsp_game *game = start_game(&def);
    game->settings.run_ahead = false;
    tsp_key_inject(game->loop->window, 'W', true);
    tap(game, F2);
    int sliders = 0;
    do {
        for (int last = -1; game->tuner.chosen > last; tap(game, TSP_KEY_PAGE_DOWN)) {
            last = game->tuner.chosen;
            tsp_vehicle_def before = def_of(game, 0);
            bool changed = false;
            game->loop->notice.until = 0;
            for (const char *key = "]["; *key; key++) {
                tap(game, *key);
                tsp_vehicle_def after = def_of(game, 0);
                changed |= memcmp((const char *)&before, (const char *)&after, sizeof before) != 0;
            }

            if (!changed && game->loop->notice.until == 0) {
                fail_msg("slider %d of %s does nothing", last, game->tuner.section);
            }
            sliders++;
        }
        tsp_renderer_begin_frame(game->loop->renderer);
        tsp_tuner_draw(&game->tuner, game->loop->renderer, tsp_game_car(game, 0));
        assert_ok(tsp_renderer_end_frame(game->loop->renderer, NULL));
        tap(game, TSP_KEY_END);
    } while (strcmp(game->tuner.section, "suspension") != 0);
    tsp_vehicle_def truck = def_of(game, 0);
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(&truck, i, &field); i++) {
        const tsp_list *list = (const void *)((const char *)&truck + field.offset);
        int numbers = field.type == TSP_FIELD_LIST   ? list->count
                      : field.type == TSP_FIELD_VEC3 ? 3
                                                     : field.type != TSP_FIELD_TEXT;
        sliders -= is_tunable(&field) ? numbers : 0;
    }
    assert_int_equal(sliders, 0);
    assert_true(isfinite(state_of(game, 0).speed));
    tsp_game_destroy(game);
}

/* The clock is paused and stepped by hand, so the drive does not depend on this machine's speed. */
static void step(tsp_game *game, int ticks) {
    for (int i = 0; i < ticks; i++) {
        tsp_clock_step(&game->loop->clock);
        play(game, 1);
    }
}

/* Runs frames, with the race standing still, until a key or a button has arrived from the server.
 */
static void await_key(tsp_game *game, int key) {
    while (!tsp_key_down(game->loop->window, key)) {
        assert_below(tsp_window_time(game->loop->window), 300);
        play(game, 1);
    }
}

static float yaw_rate(const tsp_game *game, int player) {
    return state_of(game, player).angular_velocity.y;
}

TEST(two_players_race_by_keys_and_a_slider_changes_a_spring_in_mid_corner) {
    display screen;
    display_open(&screen);
    tsp_game_def def = small_game_def(2);
    def.window.headless = false;
    def.window.title = "Two players";
    tsp_game *game = start_game(&def);
    game->loop->clock.paused = true;
    display_find_window(&screen, "Two players");
    XDOTOOL(&screen, "key", "F2", "keydown", "w", "keydown", "Up");
    await_key(game, TSP_KEY_UP);
    step(game, 20);
    XDOTOOL(&screen, "keyup", "w", "keyup", "Up", "keydown", "a", "keydown", "Right");
    await_key(game, TSP_KEY_RIGHT);
    step(game, 6);
    assert_above(yaw_rate(game, 0), 0.3);
    assert_below(yaw_rate(game, 1), -0.3);

    float stiffness = def_of(game, 0).suspension.stiffness;
    float speed = state_of(game, 0).speed;
    tsp_rect knob = first_slider(game, 0.8F);
    XDOTOOL(&screen, "mousemove", "--window", screen.window, text_of("%.0f", knob.x),
            text_of("%.0f", knob.y), "mousedown", "1");
    await_key(game, TSP_MOUSE_LEFT);
    step(game, 2);
    assert_near(def_of(game, 0).suspension.stiffness / stiffness, 3 * 0.8, 0.05);
    assert_near(def_of(game, 1).suspension.stiffness, stiffness, 0);
    assert_above(speed, 5);
    assert_near(state_of(game, 0).speed, speed, 1);
    assert_above(yaw_rate(game, 0), 0.3);
    draw_game(game);
    tsp_game_destroy(game);
    display_close(&screen);
}

RUN_TESTS(cmocka_unit_test(a_spring_that_is_twice_as_stiff_is_compressed_half_as_far),
          cmocka_unit_test(saving_writes_the_car_file_and_keeps_the_earlier_one),
          cmocka_unit_test(escape_closes_the_menu_and_the_panel_before_the_window),
          cmocka_unit_test(every_slider_of_a_truck_moves_or_says_why_not),
          cmocka_unit_test(two_players_race_by_keys_and_a_slider_changes_a_spring_in_mid_corner))
