/* What a server and a client do with packets that no honest peer sends. */
#include "arena.h"
#include "forger.h"

#include "../../net/transport/src/seal.h"

enum {
    CHEAT = MAX_CLIENTS - 1,
    INPUT_RECORD = 1
};

/* Starts a race of two bots, and takes over the second one's connection. */
static arena *race_with_cheat(forger *cheat) {
    arena *all = arena_open(NULL, 2, (tsp_link_faults){0}, false);
    arena_serve(all, server_for(2));
    arena_join(all, 0, bot_called("Ann"), false);
    arena_run(all, 0.5);
    machine *second = arena_join(all, CHEAT, tsp_default_session_def(), false);
    arena_run(all, 4);
    uint8_t packet[TSP_MAX_PACKET];
    int peer;
    assert_ok(tsp_session_advance(second->session, 0.1, NULL));
    forger_follow(cheat, packet, tsp_session_take_packet(second->session, &peer, packet));
    arena_kill(all, CHEAT);
    return all;
}

/* Asks for a throttle from a step on. */
static void send_input(arena *all, forger *cheat, uint64_t step, uint8_t throttle) {
    const uint8_t record[] = {5, INPUT_RECORD, 0x80 | (step & 0x7f), (uint8_t)(step >> 7),
                              2, throttle};
    forger_send(cheat, all->server.session, CHEAT, record, sizeof record);
}

static float throttle_of(const arena *all, int car) {
    return tsp_vehicle_get_state(tsp_race_vehicle(all->race, car)).controls.throttle;
}

static void honest_player_finishes(arena *all) {
    arena_run(all, 1);
    assert_true(tsp_session_player(all->server.session, 0).present);
    arena_finish(all);
    assert_int_equal(status_of(&all->clients[0]).desyncs, 0);
    arena_close(all);
}

TEST(an_input_counts_only_within_a_second_and_never_in_the_past) {
    forger cheat = {0};
    arena *all = race_with_cheat(&cheat);
    uint64_t now = 6 * status_of(&all->server).ticks;
    uint64_t hash = tsp_world_hash(all->server.world);
    send_input(all, &cheat, now - 30, 51);
    assert_ok(tsp_session_advance(all->server.session, 0, NULL));
    assert_int_equal(tsp_world_hash(all->server.world), hash);
    assert_int_equal(status_of(&all->server).late_inputs, 1);
    send_input(all, &cheat, now + 70, 255);
    for (int i = 0; i < 20; i++) {
        forger_send(&cheat, all->server.session, CHEAT, "", 0);
        arena_run(all, 0.1);
    }
    assert_near(throttle_of(all, 1), 0.2, 1e-6);
    assert_int_equal(status_of(&all->server).dropped, 1);
    honest_player_finishes(all);
}

TEST(two_inputs_for_one_step_end_the_connection) {
    forger cheat = {0};
    arena *all = race_with_cheat(&cheat);
    uint64_t step = 6 * status_of(&all->server).ticks + 10;
    send_input(all, &cheat, step, 1);
    send_input(all, &cheat, step, 2);
    arena_frame(all);
    assert_false(tsp_session_player(all->server.session, 1).present);
    honest_player_finishes(all);
}

TEST(a_flood_of_packets_and_of_requests_costs_a_bounded_amount) {
    forger cheat = {0};
    arena *all = race_with_cheat(&cheat);
    size_t memory = all->server.log.live_bytes;
    uint8_t requests[1000]; /* for a snapshot */
    for (size_t i = 0; i < sizeof requests; i++) {
        requests[i] = 1 + i % 2;
    }
    for (int frame = 0; frame < 120; frame++) {
        for (int i = 0; i < 100; i++) {
            forger_send(&cheat, all->server.session, CHEAT, requests, sizeof requests);
        }
        arena_frame(all);
        assert_below((double)all->server.log.live_bytes, (double)memory + 2e6);
    }
    assert_above((double)status_of(&all->server).dropped, 12000 - 3001);
    honest_player_finishes(all);
}

TEST(random_packets_of_any_size_from_any_peer_harm_nobody) {
    forger cheat = {0};
    arena *all = race_with_cheat(&cheat);
    uint64_t seed = 1;
    uint8_t bytes[2 * TSP_MAX_PACKET];
    for (int i = 0; i < 3000; i++) {
        size_t size = random_below(&seed, i % 3 ? 40 : sizeof bytes);
        for (size_t k = 0; k < size; k++) {
            bytes[k] = (uint8_t)random_below(&seed, i % 2 ? 4 : 256);
        }
        int peer = MAX_CLIENTS + (int)random_below(&seed, TSP_MAX_PEERS);
        tsp_session_receive(all->server.session, i % 7 ? peer : -peer, bytes, size);
        forger_send(&(forger){0}, all->server.session, peer, bytes, size % 1000);
        if (i % 50 == 0) {
            arena_frame(all);
        }
    }
    assert_above((double)status_of(&all->server).dropped, 2000);
    honest_player_finishes(all);
}

/* Runs the key exchange, and returns whether the client's first packet then opens. */
static bool agree(seal *client, const char *client_code, seal *server, const char *server_code) {
    uint8_t answer[SHARE_BYTES];
    uint8_t sealed[SEAL_BYTES + 1];
    uint8_t packet[TSP_MAX_PACKET];
    tspi_make_offer(client, client_code);
    *server = (seal){0};
    memcpy(server->offer, client->offer, OFFER_BYTES);
    assert_true(tspi_answer_offer(server, server_code, answer) &&
                tspi_take_answer(client, answer) &&
                tspi_seal(client, (const uint8_t *)"x", 1, sealed));
    return tspi_unseal(server, sealed, sizeof sealed, packet) == 1;
}

TEST(only_the_same_code_gives_the_same_keys) {
    seal client;
    seal server;
    assert_false(agree(&client, "secret", &server, "secreu"));
    assert_true(agree(&client, "secret", &server, "secret"));
    seal earlier = server;
    assert_true(agree(&client, "secret", &server, "secret"));
    assert_memory_not_equal(earlier.keys, server.keys, KEY_BYTES);
    /* The neutral element would give a key that does not depend on the code. */
    uint8_t answer[SHARE_BYTES];
    memset(server.offer, 0, OFFER_BYTES);
    assert_false(tspi_answer_offer(&server, "secret", answer));
}

TEST(a_sealed_packet_opens_once_unchanged_and_only_at_the_other_end) {
    seal client;
    seal server;
    assert_true(agree(&client, "secret", &server, "secret"));
    uint8_t sealed[100][SEAL_BYTES + 5];
    uint8_t packet[TSP_MAX_PACKET];
    for (int i = 0; i < 100; i++) {
        assert_true(tspi_seal(&client, (const uint8_t *)"brake", 5, sealed[i]));
    }
    assert_memory_not_equal(sealed[0] + 4, "brake", 5);
    assert_int_equal(tspi_unseal(&client, sealed[0], sizeof sealed[0], packet), 0);
    for (size_t bit = 0; bit < 8 * sizeof sealed[0]; bit++) {
        sealed[99][bit / 8] ^= 1 << bit % 8;
        assert_int_equal(tspi_unseal(&server, sealed[99], sizeof sealed[0], packet), 0);
        sealed[99][bit / 8] ^= 1 << bit % 8;
    }
    for (int i = 99; i >= 0; i--) {
        assert_int_equal(tspi_unseal(&server, sealed[i], sizeof sealed[0], packet), i > 35 ? 5 : 0);
        assert_int_equal(tspi_unseal(&server, sealed[i], sizeof sealed[0], packet), 0);
    }
    assert_memory_equal(packet, "brake", 5);
}

RUN_TESTS(cmocka_unit_test(an_input_counts_only_within_a_second_and_never_in_the_past),
          cmocka_unit_test(two_inputs_for_one_step_end_the_connection),
          cmocka_unit_test(a_flood_of_packets_and_of_requests_costs_a_bounded_amount),
          cmocka_unit_test(random_packets_of_any_size_from_any_peer_harm_nobody),
          cmocka_unit_test(only_the_same_code_gives_the_same_keys),
          cmocka_unit_test(a_sealed_packet_opens_once_unchanged_and_only_at_the_other_end))
