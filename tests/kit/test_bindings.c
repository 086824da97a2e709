/* Tests keys, gamepads, wheels and pedals, changing their bindings, and the bindings file. */
#include "play.h"

#include "base/hash.h"

#include <string.h>

enum {
    WHEEL = TSP_MAX_GAMEPADS
};

static void move_wheel(tsp_game *game, float rim, float pedal) {
    tsp_joystick_inject(game->loop->window, WHEEL,
                        (tsp_joystick){.connected = true, .axes = {rim, pedal}});
    play(game, 1);
}

/* Moves down the open menu to a row, and presses it. */
static void press_row(tsp_game *game, const char *label) {
    play(game, 1);
    for (int moves = 0; strcmp(game->menu.rows[game->menu.chosen].label, label) != 0; moves++) {
        assert_below(moves, TSP_MAX_MENU_ROWS);
        tap(game, TSP_KEY_DOWN);
    }
    tap(game, TSP_KEY_ENTER);
}

TEST(each_of_four_players_has_keys_and_a_gamepad_that_drive_only_that_car) {
    static const int throttles[] = {'W', TSP_KEY_UP, 'I', TSP_KEY_NUMPAD_0 + 8};
    tsp_game_def def = small_game_def(4);
    tsp_game *game = start_game(&def);
    for (int who = 0; who < 8; who++) {
        bool by_pad = who >= 4;
        assert_ok(tsp_game_restart(game));
        for (int i = 0; i < 4; i++) {
            game->players[i].autopilot = false;
            tsp_key_inject(game->loop->window, throttles[i], i == who);
            tsp_joystick pad = {
                .connected = true,
                .axes = {[TSP_AXIS_RIGHT_TRIGGER] = by_pad && i == who % 4 ? 1 : -1}};
            tsp_joystick_inject(game->loop->window, i, pad);
        }
        play(game, 20);
        for (int i = 0; i < 4; i++) {
            assert_between(state_of(game, i).speed, i == who % 4 ? 2 : -0.05,
                           i == who % 4 ? 13 : 0.05);
        }
    }
    tsp_game_destroy(game);
}

TEST(a_wheel_and_a_pedal_are_calibrated_in_the_menu_and_remembered) {
    tsp_game_def def = small_game_def(1);
    def.bindings = scratch_path("controls.ini");
    tsp_game *game = start_game(&def);
    move_wheel(game, 0.001F, 0); /* the pedal gives no reading until it is touched */
    tap(game, TSP_KEY_TAB);
    press_row(game, "Controls");
    press_row(game, "Forward");
    static const float pedal[] = {0, 1, 0.5F, -1, -0.2F, 1};
    for (size_t i = 0; i < COUNT_OF(pedal); i++) {
        move_wheel(game, 0.001F, pedal[i]);
    }
    press_row(game, "Left");
    static const float rim[] = {0.001F, -0.3F, -0.5F, -0.1F};
    for (size_t i = 0; i < COUNT_OF(rim); i++) {
        move_wheel(game, rim[i], 1);
    }
    press_row(game, "Horn");
    tap(game, TSP_KEY_ESCAPE); /* cancels, and leaves the menu open */
    press_row(game, "Boost");
    tap(game, 'H');
    draw_game(game);
    tsp_game_destroy(game);

    game = start_game(&def);
    const tsp_input *input = &game->players[0].input;
    move_wheel(game, 0, 0);
    assert_near(input->controls.throttle, 0, 0);
    move_wheel(game, -0.01F, -1);
    assert_near(input->controls.steer, 0.02, 1e-4);
    assert_near(input->controls.throttle, 1, 1e-4);
    move_wheel(game, -0.25F, 0);
    assert_near(input->controls.steer, 0.5, 1e-4);
    assert_near(input->controls.throttle, 0.5, 0.02);
    tsp_joystick_inject(game->loop->window, WHEEL, (tsp_joystick){0});
    tap(game, 'H');
    assert_near(input->controls.throttle, 0, 0);
    assert_near(input->controls.boost, 1, 0);
    assert_near(input->values[TSP_ACTION_HORN], 0, 0);
    tap(game, 'W');
    assert_near(input->controls.throttle, 1, 0);
    tsp_game_destroy(game);
}

static const char *warning = "";

static void keep_warning(void *user, const char *name, const char *message) {
    (void)user;
    warning = strcmp(name, "shared-control") == 0 ? text_of("%s", message) : warning;
}

static float throttle_after(tsp_game *game, int key, int player) {
    play(game, 2);
    tap(game, key);
    return game->players[player].input.values[TSP_ACTION_FORWARD];
}

TEST(a_lone_player_has_the_arrows_with_a_file_too_and_leaves_them_to_a_second_one) {
    tsp_game_def def = small_game_def(1);
    def.bindings =
        scratch_file("lone.ini", "; mine\n[player1]\nboost = ; none\nhorn = Down ; loud\n");
    tsp_game *game = start_game(&def);
    assert_near(throttle_after(game, TSP_KEY_UP, 0), 1, 0);
    tap(game, TSP_KEY_DOWN);
    assert_near(game->players[0].input.values[TSP_ACTION_BACKWARD], 0, 0);
    tap(game, TSP_KEY_TAB);
    press_row(game, "Controls");
    press_row(game, "Boost");
    game->settings.shortcuts = true;
    tap(game, 'B');
    assert_true(game->settings.spin_blur); /* whose shortcut that was */
    tsp_game_destroy(game);
    assert_contains(read_file(def.bindings),
                    "; mine\n[player1]\nboost = B ; none\nhorn = Down ; loud\n");

    def.players = 2;
    def.window.host.warn = keep_warning;
    game = start_game(&def);
    assert_contains(warning, "lone.ini: players 1 and 2 both have Down");
    assert_near(throttle_after(game, TSP_KEY_UP, 0), 0, 0);
    assert_near(throttle_after(game, TSP_KEY_UP, 1), 1, 0);
    tsp_game_destroy(game);
}

TEST(a_key_that_one_player_takes_is_no_longer_the_others_and_both_are_told) {
    tsp_game_def def = small_game_def(2);
    tsp_game *game = start_game(&def);
    tap(game, TSP_KEY_TAB);
    press_row(game, "Controls");
    press_row(game, "Player");
    press_row(game, "Forward");
    tap(game, 'W');
    assert_string_equal(game->loop->notice.text, "W is no longer player 1's forward");
    tap(game, TSP_KEY_TAB);
    assert_near(throttle_after(game, 'W', 0), 0, 0);
    assert_near(throttle_after(game, 'W', 1), 1, 0);
    tsp_game_destroy(game);
}

TEST(any_bindings_are_read_back_as_they_were_saved) {
    static tsp_bindings saved[TSP_MAX_PLAYERS];
    static tsp_bindings read[TSP_MAX_PLAYERS];
    const size_t per_player = (size_t)TSP_ACTION_COUNT * TSP_MAX_SOURCES;
    uint64_t seed = 1;
    for (int round = 0; round < 8; round++) {
        for (size_t i = 0; i < TSP_MAX_PLAYERS * per_player; i++) {
            tsp_source_kind kind = 1 + random_below(&seed, 3);
            bool is_axis = kind == TSP_SOURCE_AXIS;
            saved[i / per_player].sources[i % per_player / TSP_MAX_SOURCES][i % TSP_MAX_SOURCES] =
                (tsp_source){
                    kind,
                    (int)random_below(&seed, kind == TSP_SOURCE_KEY ? TSP_KEY_COUNT : TSP_MAX_AXES),
                    kind == TSP_SOURCE_KEY ? 0 : (int)random_below(&seed, TSP_MAX_JOYSTICKS),
                    is_axis ? random_between(&seed, -1, -0.1F) : 0,
                    is_axis ? random_between(&seed, 0, 1) : 0,
                    is_axis && random_below(&seed, 2)};
        }
        assert_ok(tsp_bindings_save(saved, scratch_path("any.ini"), NULL));
        assert_ok(tsp_bindings_load(scratch_path("any.ini"), read, NULL));
        for (size_t i = 0; i < TSP_MAX_PLAYERS * per_player; i++) {
            size_t action = i % per_player / TSP_MAX_SOURCES;
            tsp_source a = saved[i / per_player].sources[action][i % TSP_MAX_SOURCES];
            tsp_source b = read[i / per_player].sources[action][i % TSP_MAX_SOURCES];
            assert_true(a.kind == b.kind && a.code == b.code && a.joystick == b.joystick &&
                        a.progressive == b.progressive);
            assert_near(b.rest, a.rest, 0);
            assert_near(b.full, a.full, 0);
        }
    }
}

TEST(a_file_typed_by_hand_is_read_and_a_wrong_one_names_its_line_and_changes_nothing) {
    static tsp_bindings all[TSP_MAX_PLAYERS];
    assert_ok(tsp_bindings_load(
        scratch_file("typed.ini",
                     "\xef\xbb\xbf; mine\r\n[Player 2]\r\n\r\n  FORWARD=up ,JOYSTICK4  "
                     "axis2 1 -1 ; pedal\r\nLook left = Left Shift"),
        all, NULL));
    assert_int_equal(all[1].sources[TSP_ACTION_FORWARD][0].code, TSP_KEY_UP);
    assert_near(all[1].sources[TSP_ACTION_FORWARD][1].full, -1, 0);
    assert_int_equal(all[1].sources[TSP_ACTION_LOOK_LEFT][0].code, TSP_KEY_LEFT_SHIFT);
    static const char *const wrong[][2] = {
        {"forwards = W", "wrong.ini:3: forwards is not an action; did you mean forward?"},
        {"left = Wheel", "wrong.ini:3: \"Wheel\" is not a key"},
        {"left = joystick4 axis0 1 1", "is not a key, a button or an axis"},
        {"left = joystick4 axis99 0 1", "is not a key, a button or an axis"},
        {"left = A, B, C, D, E, F, G", "6 sources at most"},
        {"[player5]\nleft = A", "wrong.ini:4: left must be in a section from [player1]"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        tsp_error error;
        assert_int_not_equal(
            tsp_bindings_load(
                scratch_file("wrong.ini", text_of("[player2]\nforward = K\n%s\n", wrong[i][0])),
                all, &error),
            TSP_OK);
        assert_contains(error.message, wrong[i][1]);
        assert_int_equal(all[1].sources[TSP_ACTION_FORWARD][0].code, TSP_KEY_UP);
    }
}

RUN_TESTS(
    cmocka_unit_test(each_of_four_players_has_keys_and_a_gamepad_that_drive_only_that_car),
    cmocka_unit_test(a_wheel_and_a_pedal_are_calibrated_in_the_menu_and_remembered),
    cmocka_unit_test(a_lone_player_has_the_arrows_with_a_file_too_and_leaves_them_to_a_second_one),
    cmocka_unit_test(a_key_that_one_player_takes_is_no_longer_the_others_and_both_are_told),
    cmocka_unit_test(any_bindings_are_read_back_as_they_were_saved),
    cmocka_unit_test(
        a_file_typed_by_hand_is_read_and_a_wrong_one_names_its_line_and_changes_nothing))
