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

/* Presses a key at the host, runs a frame, and returns whether its window is open. */
static bool tap(tsp_online *host, int key) {
    tsp_key_inject(host->game->loop->window, key, true);
    tsp_key_inject(host->game->loop->window, key, false);
    bool open = tsp_loop_next_frame(host->game->loop);
    assert_ok(tsp_game_update(host->game));
    return open;
}

TEST(escape_asks_a_host_who_has_guests_before_it_ends_their_race) {
    tsp_game_def game = tsp_default_game_def();
    game.window.headless = true;
    game.window.size[0] = game.window.size[1] = 64;
    game.opponents = 1;
    tsp_online_def def = tsp_default_online_def();
    def.hosts = true;
    def.link.address = "127.0.0.1:0";
    tsp_online *host;
    assert_ok(tsp_online_create(&game, &def, &host, NULL));
    tsp_session_def joining = tsp_default_session_def();
    tsp_session *guest;
    tsp_link *link;
    def.link.address = tsp_link_get_status(host->server_link)->address;
    def.link.code = tsp_link_get_status(host->server_link)->code;
    assert_ok(tsp_world_create(NULL, &joining.world, NULL));
    assert_ok(tsp_session_join(&joining, &guest, NULL));
    assert_ok(tsp_link_connect(guest, &def.link, &link, NULL));
    while (tsp_session_get_status(host->client).players < 2) {
        assert_ok(tsp_link_advance(link, tsp_link_wait(link, 0), NULL));
        assert_true(tap(host, 'Z'));
    }
    static const int declining[] = {TSP_KEY_ESCAPE, TSP_KEY_ESCAPE, TSP_KEY_ESCAPE,
                                    TSP_KEY_ENTER,  TSP_KEY_ESCAPE, TSP_KEY_DOWN};
    for (size_t i = 0; i < sizeof declining / sizeof *declining; i++) {
        assert_true(tap(host, declining[i]));
    }
    assert_string_equal(host->game->menu.title, "End the race for everyone?");
    assert_int_equal(tsp_session_get_status(host->server).state, TSP_SESSION_LOBBY);
    assert_true(tap(host, TSP_KEY_ENTER));
    assert_false(tap(host, 'Z'));
    tsp_link_destroy(link);
    tsp_session_destroy(guest);
    tsp_world_destroy(joining.world);
    tsp_online_destroy(host);
}

RUN_TESTS(cmocka_unit_test(escape_asks_a_host_who_has_guests_before_it_ends_their_race),
          cmocka_unit_test(a_games_rules_run_on_the_server_too_with_a_state_of_its_own))
