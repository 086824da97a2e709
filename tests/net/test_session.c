/* What players and games rely on in a session. */
#include "arena.h"

#include <truespin/body.h>

#include <math.h>
#include <string.h>

static bool is_human(const arena *all, int car) {
    return tsp_race_standing(all->race, car).human;
}

static arena *two_bots(tsp_link_faults faults) {
    arena *all = arena_open(NULL, 3, faults, false);
    arena_serve(all, server_for(2));
    arena_join(all, 0, bot_called("Ann"), false);
    arena_run(all, 2);
    assert_int_equal(status_of(&all->clients[0]).state, TSP_SESSION_LOBBY);
    assert_int_equal(status_of(&all->clients[0]).players, 1);
    assert_int_equal(status_of(&all->clients[0]).wanted_players, 2);
    arena_join(all, 1, bot_called("Bo"), false);
    arena_run(all, 5);
    assert_int_equal(status_of(&all->clients[1]).state, TSP_SESSION_RACING);
    return all;
}

static void finish_without_desyncs(arena *all) {
    arena_finish(all);
    for (const machine *one = all->clients; one < all->clients + MAX_CLIENTS; one++) {
        assert_int_equal(one->session ? status_of(one).desyncs : 0, 0);
    }
    arena_close(all);
}

TEST(a_player_joins_late_is_killed_and_gets_the_same_car_back) {
    arena *all = two_bots(POOR_LINK);
    assert_false(is_human(all, 2));
    machine *late = arena_join(all, 2, bot_called("Cy\033[2J\xff"), false);
    arena_run(all, 2);
    assert_int_equal(status_of(late).car, 2);
    assert_true(is_human(all, 2));
    assert_string_equal(tsp_session_player(all->clients[0].session, 2).name, "Cy?[2J?");
    assert_near(tsp_session_player(late->session, 0).ping, 0.165, 0.02);

    arena_kill(all, 0);
    double distance = tsp_race_standing(all->race, 0).timer.distance;
    arena_run(all, 2);
    assert_false(is_human(all, 0) || tsp_session_player(late->session, 0).present);
    assert_above(tsp_race_standing(all->race, 0).timer.distance, distance + 20);
    machine *back = arena_join(all, 3, bot_called("Ann"), false);
    arena_run(all, 6);
    assert_int_equal(status_of(back).car, 0);
    assert_true(is_human(all, 0));
    finish_without_desyncs(all);
}

TEST(a_stalled_client_holds_nobody_up_and_comes_back) {
    arena *all = two_bots(POOR_LINK);
    for (int seconds = 3; seconds <= 12; seconds += 9) {
        uint64_t before = status_of(&all->clients[1]).confirmed;
        all->clients[0].stalled = true;
        arena_run(all, seconds);
        assert_false(is_human(all, 0));
        assert_near((double)(status_of(&all->clients[1]).confirmed - before), 10 * seconds, 2);
        all->clients[0].stalled = false;
        arena_run(all, seconds > 5 ? 7 : 1);
        assert_true(is_human(all, 0));
    }
    finish_without_desyncs(all);
}

TEST(clients_outlast_a_stalled_server_and_give_up_on_a_dead_one) {
    arena *all = two_bots(POOR_LINK);
    all->server.stalled = true;
    arena_run(all, 3);
    all->server.stalled = false;
    arena_run(all, 3);
    assert_near((double)status_of(&all->clients[0]).ticks,
                (double)status_of(&all->server).ticks + 4, 2);
    assert_int_equal(status_of(&all->clients[0]).desyncs, 0);
    all->server.stalled = true;
    arena_run(all, 9.5);
    assert_ok(all->clients[0].result);
    arena_run(all, 1);
    assert_int_equal(status_of(&all->clients[0]).state, TSP_SESSION_LOST);
    assert_contains(all->clients[0].error.message, "has not answered for 10 s");
    arena_close(all);
}

TEST(clocks_that_are_one_percent_off_stay_in_step) {
    arena *all = two_bots(POOR_LINK);
    all->clients[0].clock_rate = 1.01;
    all->clients[1].clock_rate = 0.99;
    uint64_t late = status_of(&all->server).late_inputs;
    arena_run(all, 40);
    tsp_session_status fast = status_of(&all->clients[0]);
    tsp_session_status slow = status_of(&all->clients[1]);
    assert_near((double)fast.ticks + fast.alpha, (double)slow.ticks + slow.alpha,
                1.5); /* and not 8 */
    assert_int_equal(status_of(&all->server).late_inputs, late);
    finish_without_desyncs(all);
}

TEST(the_own_car_answers_in_the_next_frame_whatever_the_ping) {
    arena *all = arena_open(NULL, 1, AWFUL_LINK, false);
    arena_serve(all, server_for(1));
    machine *one = arena_join(all, 0, tsp_default_session_def(), true);
    while (status_of(one).ticks < 20 || status_of(one).alpha > 0.3) {
        arena_frame(all);
    }
    const tsp_vehicle *car = tsp_race_vehicle(tsp_session_race(one->session), 0);
    assert_true(tsp_vehicle_get_state(car).steer_angle == 0);
    assert_ok(tsp_session_set_input(one->session, (tsp_player_input){.controls.steer = 1}));
    arena_frame(all);
    assert_above(tsp_vehicle_get_state(car).steer_angle, 0.01);
    assert_true(tsp_vehicle_get_state(tsp_race_vehicle(all->race, 0)).steer_angle == 0);
    assert_result(tsp_session_set_input(one->session, (tsp_player_input){.controls.brake = NAN}),
                  TSP_NOT_FINITE);
    finish_without_desyncs(all);
}

/* A game in which a button fires a ball, of which each car has one at a time. */
typedef struct shooter {
    tsp_body_id balls[3];
    uint32_t shots[3], held[3];
} shooter;

typedef struct game {
    shooter state;
    uint64_t faulty_tick; /* in which this machine alone pushes a car; or 0 */
} game;

static tsp_result shooter_tick(void *user, tsp_session *session, double seconds) {
    game *play = user;
    tsp_race *race = tsp_session_race(session);
    tsp_world *world = tsp_race_world(race);
    for (int car = 0; car < 3; car++) {
        tsp_player_input input = tsp_session_input(session, car);
        tsp_vehicle_state state = tsp_vehicle_get_state(tsp_race_vehicle(race, car));
        if (input.buttons & ~play->state.held[car]) {
            tsp_shape shape = tsp_sphere_shape(0.2F);
            tsp_body_def ball = tsp_default_body_def();
            ball.shapes = &shape;
            ball.shape_count = 1;
            ball.position = state.position;
            ball.position.y += 2;
            ball.velocity = tsp_vec3_add_scaled(state.velocity, state.forward, (float)input.value);
            tsp_body_destroy(world, play->state.balls[car]);
            assert_ok(tsp_body_create(world, &ball, &play->state.balls[car], NULL));
            play->state.shots[car]++;
        }
        play->state.held[car] = input.buttons;
    }
    if (play->faulty_tick && tsp_session_get_status(session).ticks == play->faulty_tick) {
        tsp_body_add_force(world, tsp_vehicle_body(tsp_race_vehicle(race, 1)), tsp_v3(1, 0, 0),
                           tsp_v3(0, 0, 0));
    }
    return tsp_world_tick(world, seconds);
}

static tsp_session_def with_game(tsp_session_def def, game *play) {
    def.game = "shooter 1";
    def.tick = shooter_tick;
    def.user = play;
    def.state = &play->state;
    def.state_size = sizeof play->state;
    return def;
}

TEST(a_games_own_input_and_state_reach_everybody) {
    game games[3] = {0};
    arena *all = arena_open(NULL, 3, AWFUL_LINK, false);
    arena_serve(all, with_game(server_for(1), &games[2]));
    machine *one = arena_join(all, 0, with_game(bot_called("Ann"), &games[0]), false);
    arena_run(all, 8);
    for (int shot = 0; shot < 12; shot++) {
        /* The button is let go again before the session sees a frame. */
        tsp_session_set_input(one->session, (tsp_player_input){.buttons = 4, .value = 20});
        tsp_session_set_input(one->session, (tsp_player_input){.value = 20});
        arena_run(all, 0.55);
        if (shot == 2) {
            tsp_session_def watcher = with_game(tsp_default_session_def(), &games[1]);
            watcher.spectator = true;
            arena_join(all, 1, watcher, false);
        }
    }
    arena_run(all, 2);
    assert_int_equal(status_of(&all->clients[1]).car, -1);
    assert_int_equal(status_of(&all->server).players, 1);
    assert_int_equal(games[2].state.shots[0], 12);
    assert_int_equal(games[1].state.shots[0], 12);
    assert_true(tsp_body_exists(all->clients[1].world, games[2].state.balls[0]));
    finish_without_desyncs(all);
}

TEST(a_client_that_differs_is_mended_and_counted) {
    game games[2] = {{.faulty_tick = 30}};
    arena *all = arena_open(NULL, 3, POOR_LINK, false);
    arena_serve(all, with_game(server_for(1), &games[1]));
    machine *one = arena_join(all, 0, with_game(bot_called(""), &games[0]), false);
    arena_run(all, 10);
    assert_int_equal(status_of(one).desyncs, 1);
    assert_int_equal(status_of(&all->server).desyncs, 1);
    assert_above((double)status_of(one).confirmed, (double)status_of(&all->server).ticks - 3);
    arena_finish(all);
    arena_close(all);
}

TEST(a_car_that_the_server_enters_in_mid_race_can_be_taken) {
    arena *all = two_bots(POOR_LINK);
    arena_join(all, 2, bot_called("Cy"), false);
    arena_run(all, 2);
    machine *spare = arena_join(all, 3, bot_called("Di"), false);
    arena_run(all, 1);
    assert_int_equal(status_of(spare).state, TSP_SESSION_REFUSED);
    assert_contains(spare->error.message, "every car has a player");

    tsp_vehicle_def van;
    assert_ok(tsp_builtin_vehicle("van", &van, NULL));
    tsp_entry_def entry = tsp_default_entry_def();
    entry.car = &van;
    assert_ok(tsp_race_enter(all->race, &entry, NULL));
    machine *lucky = arena_join(all, 4, bot_called("Ed"), false);
    arena_run(all, 4);
    assert_int_equal(status_of(lucky).car, 3);
    assert_int_equal(tsp_race_car_count(tsp_session_race(all->clients[0].session)), 4);
    finish_without_desyncs(all);
}

TEST(another_version_is_refused_by_name) {
    arena *all = arena_open(NULL, 1, POOR_LINK, false);
    tsp_session_def def = server_for(1);
    def.game = "karts 1.1";
    arena_serve(all, def);
    def.game = "karts 1.0";
    machine *one = arena_join(all, 0, def, false);
    arena_run(all, 1);
    assert_int_equal(status_of(one).state, TSP_SESSION_REFUSED);
    assert_contains(one->error.message, "the server runs karts 1.1 on truespin");
    assert_contains(one->error.message, "this is karts 1.0 on truespin");
    assert_int_equal(status_of(&all->server).state, TSP_SESSION_LOBBY);
    arena_close(all);
}

TEST(a_ground_of_20000_triangles_gets_through_an_awful_link) {
    enum {
        SIDE = 101
    };
    static tsp_vec3 vertices[SIDE * SIDE];
    static uint32_t indices[6 * (SIDE - 1) * (SIDE - 1)];
    uint32_t *next = indices;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t row = i / SIDE;
        vertices[i] = tsp_v3(4.0F * (float)(i % SIDE) - 200, 0.001F * (float)(i % 7),
                             8.0F * (float)row - 300);
        if (i % SIDE < SIDE - 1 && row < SIDE - 1) {
            const uint32_t quad[] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
            next = (uint32_t *)memcpy(next, quad, sizeof quad) + 6;
        }
    }
    const tsp_track_point points[] = {{{0, 0, 0}, {5, 5}, 0}, {{0, 0, 200}, {5, 5}, 0}};
    tsp_track_def track = tsp_default_track_def();
    track.points = points;
    track.point_count = 2;
    track.ground.mesh =
        (tsp_ground_mesh){vertices, COUNT_OF(vertices), indices, COUNT_OF(indices) / 3};
    arena *all = arena_open(&track, 2, AWFUL_LINK, false);
    arena_serve(all, server_for(1));
    machine *one = arena_join(all, 0, bot_called(""), false);
    while (status_of(one).ticks < 50) {
        arena_frame(all);
        assert_below(all->time, 30);
    }
    assert_int_equal(tsp_session_track(one->session)->def.ground.mesh.triangle_count, 20000);
    finish_without_desyncs(all);
}

TEST(any_tick_rate_works) {
    const double rates[] = {1, 7, 60, 240};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        arena *all = arena_open(NULL, 2, POOR_LINK, false);
        tsp_session_def def = server_for(2);
        def.tick_rate = rates[i];
        arena_serve(all, def);
        arena_join(all, 0, bot_called(""), true);
        arena_join(all, 1, bot_called(""), false);
        arena_run(all, 7);
        assert_above(tsp_vehicle_get_state(tsp_race_vehicle(all->race, 1)).speed, 5);
        assert_true(is_human(all, 1));
        finish_without_desyncs(all);
    }
}

/* A server and a client whose packets arrive at once, for three seconds. */
static tsp_result play_briefly(tsp_host host) {
    arena *all = arena_open(NULL, 1, (tsp_link_faults){0}, false);
    arena_serve(all, server_for(1));
    tsp_session *server = all->server.session;
    tsp_session *client = NULL;
    tsp_world_def world = tsp_default_world_def();
    world.host = host;
    tsp_session_def def = bot_called("");
    tsp_result result = tsp_world_create(&world, &def.world, NULL);
    result = result ? result : tsp_session_join(&def, &client, NULL);
    uint8_t packet[TSP_MAX_PACKET];
    for (int frame = 0, peer; frame < 30 && result == TSP_OK; frame++) {
        for (size_t size; (size = tsp_session_take_packet(client, &peer, packet));) {
            tsp_session_receive(server, 0, packet, size);
        }
        assert_ok(tsp_session_advance(server, 0.05, NULL));
        for (size_t size; (size = tsp_session_take_packet(server, &peer, packet));) {
            tsp_session_receive(client, 0, packet, size);
        }
        result = tsp_session_advance(client, 0.05, NULL);
    }
    assert_true(result != TSP_OK || tsp_session_get_status(client).ticks > 0);
    tsp_session_destroy(client);
    tsp_world_destroy(def.world);
    arena_close(all);
    return result;
}

TEST(a_client_that_runs_out_of_memory_says_so_and_leaks_nothing) {
    if (FULL_RACES) {
        check_each_allocation_failing(play_briefly);
    } else {
        assert_ok(play_briefly(tsp_default_host()));
    }
}

RUN_TESTS(cmocka_unit_test(a_player_joins_late_is_killed_and_gets_the_same_car_back),
          cmocka_unit_test(a_stalled_client_holds_nobody_up_and_comes_back),
          cmocka_unit_test(clients_outlast_a_stalled_server_and_give_up_on_a_dead_one),
          cmocka_unit_test(clocks_that_are_one_percent_off_stay_in_step),
          cmocka_unit_test(the_own_car_answers_in_the_next_frame_whatever_the_ping),
          cmocka_unit_test(a_games_own_input_and_state_reach_everybody),
          cmocka_unit_test(a_client_that_differs_is_mended_and_counted),
          cmocka_unit_test(a_car_that_the_server_enters_in_mid_race_can_be_taken),
          cmocka_unit_test(another_version_is_refused_by_name),
          cmocka_unit_test(a_ground_of_20000_triangles_gets_through_an_awful_link),
          cmocka_unit_test(any_tick_rate_works),
          cmocka_unit_test(a_client_that_runs_out_of_memory_says_so_and_leaks_nothing))
