/* Tests the tuning panel, and two players at a real window. */
#include "play.h"

#include "support/display.h"
#include "tuner/sliders.h"

#include <unistd.h>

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

static void stiffen_and_save(tsp_game *game) {
    game->tuner.open = true;
    tap(game, ']');
    tap(game, F5);
    assert_contains(game->loop->notice.text, "Saved as");
}

static const char *stiffness_of(const tsp_game *game) {
    tsp_vehicle_def def = def_of(game, 0);
    tsp_field_text value;
    tsp_field_format(&game->tuner.fields[0], &def, &value);
    return text_of("%s", value.text);
}

TEST(saving_changes_only_the_tuned_values_of_a_file_that_was_typed) {
    static const char typed[] =
        "\xef\xbb\xbf; my notes\r\n[Chassis]\r\n  mass=%s # heavy\r\n\r\n[Suspension]\r\n"
        "%s\r\n; that is all\r\n[car]\r\nformat = 2\r\n";
    tsp_game_def def = small_game_def(1);
    def.car = scratch_file("mine.ini", text_of(typed, "1111", "Stiffness : 30000,5  ; soft"));
    def.car_def.overrides = (const char *[]){"chassis.mass=1500"};
    def.car_def.override_count = 1;
    tsp_game *game = start_game(&def);
    stiffen_and_save(game);
    assert_above(def_of(game, 0).suspension.stiffness, 31000);
    assert_string_equal(
        read_file(def.car),
        text_of(typed, "1111", text_of("Stiffness : %s  ; soft", stiffness_of(game))));

    /* What was typed while the game ran stays too. */
    scratch_file("mine.ini", text_of(typed, "1222", "travel = 0.2"));
    stiffen_and_save(game);
    assert_string_equal(
        read_file(def.car),
        text_of(typed, "1222", text_of("travel = 0.2\r\nstiffness = %s", stiffness_of(game))));
    assert_false(file_exists(scratch_path("mine.ini.part")));
    float stiffness = def_of(game, 0).suspension.stiffness;

    scratch_file("mine.ini", "[chassis]\nmas = 1\n");
    tap(game, F5);
    assert_contains(game->loop->notice.text, "mine.ini:2:");
    assert_string_equal(read_file(def.car), "[chassis]\nmas = 1\n");
    game->tuner.path = scratch_path("absent/mine.ini");
    tap(game, F5);
    assert_contains(game->loop->notice.text, "absent/mine.ini");
    assert_ok(tsp_game_restart(game));
    assert_near(def_of(game, 0).suspension.stiffness, stiffness, 0);
    tsp_game_destroy(game);
}

/* In format 1, `suspension.stiffness` switches off the springs of the base's axles. */
TEST(a_saved_file_of_format_1_gives_the_car_that_was_tuned) {
    tsp_game_def def = small_game_def(1);
    def.car = scratch_file("old.ini", "[car]\nbase = gt");
    tsp_game *game = start_game(&def);
    stiffen_and_save(game);
    tsp_car saved;
    assert_ok(tsp_car_load(def.car, NULL, &saved, NULL));
    tsp_vehicle_def tuned = def_of(game, 0);
    assert_near(saved.vehicle.suspension.stiffness, tuned.suspension.stiffness, 0);
    assert_above(tuned.axles[0].stiffness + tuned.axles[1].stiffness, 0);
    assert_near(saved.vehicle.axles[0].stiffness, tuned.axles[0].stiffness, 0);
    assert_near(saved.vehicle.axles[1].stiffness, tuned.axles[1].stiffness, 0);
    tsp_game_destroy(game);
}

TEST(a_built_in_car_is_saved_beside_an_earlier_file_of_its_name) {
    const char *earlier = scratch_file("sports.ini", "; mine\n");
    assert_int_equal(chdir(scratch_path("")), 0);
    tsp_game_def def = small_game_def(1);
    tsp_game *game = start_game(&def);
    for (int i = 0; i < 2; i++) {
        stiffen_and_save(game);
        tap(game, F2);
    }
    tsp_car saved;
    assert_ok(tsp_car_load("sports-2.ini", NULL, &saved, NULL));
    assert_near(saved.vehicle.suspension.stiffness, def_of(game, 0).suspension.stiffness, 0);
    assert_string_equal(read_file(earlier), "; mine\n");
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
          cmocka_unit_test(saving_changes_only_the_tuned_values_of_a_file_that_was_typed),
          cmocka_unit_test(a_saved_file_of_format_1_gives_the_car_that_was_tuned),
          cmocka_unit_test(a_built_in_car_is_saved_beside_an_earlier_file_of_its_name),
          cmocka_unit_test(escape_closes_the_menu_and_the_panel_before_the_window),
          cmocka_unit_test(every_slider_of_a_truck_moves_or_says_why_not),
          cmocka_unit_test(two_players_race_by_keys_and_a_slider_changes_a_spring_in_mid_corner))
