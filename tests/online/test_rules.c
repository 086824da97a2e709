/* The kit's online game with rules of its own, over 127.0.0.1. */
#include <truespin/online.h>

#include "support/check.h"

static tsp_result keep_value(void *state, tsp_session *session) {
    tsp_player_input input = tsp_session_input(session, 0);
    uint32_t *kept = state;
    *kept = input.buttons ? input.value : *kept;
    return TSP_OK;
}

TEST(a_games_rules_run_on_the_server_too_with_a_state_of_its_own) {
    uint32_t kept = 1;
    tsp_game_def game = tsp_default_game_def();
    game.window.headless = true;
    game.window.size[0] = game.window.size[1] = 64;
    game.window.seconds = 1000;
    game.opponents = 1;
    tsp_online_def def = tsp_default_online_def();
    def.hosts = true;
    def.players = 1;
    def.name = "Ann";
    def.link.address = "127.0.0.1:0";
    def.rules = keep_value;
    def.state = &kept;
    def.state_size = sizeof kept;
    tsp_online *online;
    assert_ok(tsp_online_create(&game, &def, &online, NULL));
    online->buttons = 1;
    online->value = 42;
    /* Ten ticks after the player is heard, the server has had the input. */
    for (uint64_t heard = 0; tsp_session_get_status(online->server).ticks < heard + 10;) {
        assert_true(tsp_loop_next_frame(online->game->loop));
        assert_ok(tsp_game_frame(online->game));
        bool plays = tsp_session_input(online->server, 0).buttons != 0;
        heard = plays ? heard : tsp_session_get_status(online->server).ticks;
    }
    assert_ok(tsp_online_end(online, NULL));
    assert_int_equal(kept, 42);
    assert_int_equal(tsp_session_get_status(online->client).desyncs, 0);
    assert_string_equal(tsp_game_car(online->game, 0)->name, "Ann");
    tsp_online_destroy(online);

    game.players = 2;
    tsp_error error;
    assert_result(tsp_online_create(&game, &def, &online, &error), TSP_INVALID);
    assert_contains(error.message, "one at each window");
}

RUN_TESTS(cmocka_unit_test(a_games_rules_run_on_the_server_too_with_a_state_of_its_own))
