/* Full races over bad links. TRUESPIN_NET_MINUTES sets the length of the first. */
#include "arena.h"

#include "support/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLAYERS = 16,
    TRAIL = 256, /* steps */
    BINS = 1001  /* of a millimetre; the last holds all that are larger */
};

/* Measures how far each rollback moves each car at the instant that was last drawn. */
typedef struct gauge {
    machine *client;
    tsp_dvec3 trail[PLAYERS][TRAIL];
    tsp_vehicle *vehicles[PLAYERS];
    double touched; /* s, when another car was last within reach of the client's own */
    size_t own[BINS], others[BINS];
} gauge;

static void follow(void *user, const tsp_vehicle *vehicle, double time) {
    gauge *meter = user;
    int car = 0;
    while (meter->vehicles[car] != vehicle) {
        car++;
    }
    tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
    meter->trail[car][lround(time / FRAME) % TRAIL] = state.position;
    tsp_vehicle_state own = tsp_vehicle_get_state(meter->vehicles[status_of(meter->client).car]);
    tsp_vec3 gap = tsp_v3((float)(state.position.x - own.position.x), 0,
                          (float)(state.position.z - own.position.z));
    /* The cars are 4.3 by 1.9 m, and may be at an angle. */
    float reach = fabsf(tsp_vec3_dot(state.forward, own.left));
    if (vehicle != meter->vehicles[status_of(meter->client).car] &&
        fabsf(tsp_vec3_dot(gap, own.forward)) < 4.7F &&
        fabsf(tsp_vec3_dot(gap, own.left)) < 2.1F + 2.2F * reach) {
        meter->touched = fmax(meter->touched, time);
    }
}

static void measured_frame(arena *all, gauge *meter) {
    tsp_session_status before = status_of(meter->client);
    double drawn = ((double)before.ticks - 1 + before.alpha) * before.tick_seconds;
    long step = lround(fmax(drawn, 0) / FRAME) % TRAIL;
    tsp_dvec3 shown[PLAYERS];
    for (int car = 0; car < PLAYERS; car++) {
        shown[car] = meter->trail[car][step];
    }
    arena_frame(all);
    for (int car = 0; car < PLAYERS && drawn > 0; car++) {
        tsp_dvec3 now = meter->trail[car][step];
        double size =
            hypot(hypot(now.x - shown[car].x, now.y - shown[car].y), now.z - shown[car].z);
        size_t *bins = car == before.car ? meter->own : meter->others;
        bool counts = size > 0 && (car != before.car || drawn > meter->touched + 0.5);
        bins[(size_t)fmin(size * 1000, BINS - 1)] += counts;
    }
}

static gauge *start_gauge(machine *client) {
    gauge *meter = calloc(1, sizeof *meter);
    assert_non_null(meter);
    meter->client = client;
    for (int car = 0; car < PLAYERS; car++) {
        meter->vehicles[car] = tsp_race_vehicle(tsp_session_race(client->session), car);
        tsp_vehicle_set_observer(meter->vehicles[car], follow, meter);
    }
    return meter;
}

/* The size in m that 99% of the corrections are under. */
static double most_corrections(const char *whose, const size_t *bins) {
    size_t total = 0;
    for (size_t i = 0; i < BINS; i++) {
        total += bins[i];
    }
    size_t bin = 0;
    for (size_t sum = bins[0]; 100 * sum < 99 * total; sum += bins[bin]) {
        bin++;
    }
    printf("99%% of %zu corrections to %s are under %zu mm\n", total, whose, bin + 1);
    return (double)(bin + 1) / 1000;
}

static void join_typist(arena *all, int number) {
    tsp_session_def def = tsp_default_session_def();
    char name[8];
    snprintf(name, sizeof name, "p%d", number);
    def.name = name;
    arena_join(all, number, def, number == 0)->types = true;
}

static arena *start_race(tsp_link_faults faults, int players) {
    arena *all = arena_open(NULL, players, faults, false);
    arena_serve(all, server_for(players));
    for (int i = 0; i < players; i++) {
        join_typist(all, i);
    }
    while (status_of(&all->server).state == TSP_SESSION_LOBBY) {
        arena_frame(all);
        assert_below(all->time, 20);
    }
    return all;
}

/* The most that any client has used, over all its time in the race. */
typedef struct usage {
    double sent, received; /* bytes a second */
    uint64_t desyncs;
} usage;

static void note_usage(usage *most, const machine *one) {
    most->desyncs += status_of(one).desyncs;
    if (one->seconds > 30) {
        most->sent = fmax(most->sent, one->sent / one->seconds);
        most->received = fmax(most->received, one->received / one->seconds);
    }
}

/* In each half minute one player's program is killed and started again, and another's line fails
 * for a while. */
static void make_trouble(arena *all, long frame, usage *most) {
    long round = frame / 1800;
    int victim = 1 + (int)(round % (PLAYERS - 1));
    machine *other = &all->clients[1 + (round + 7) % (PLAYERS - 1)];
    if (frame % 1800 == 60) {
        note_usage(most, &all->clients[victim]);
        arena_kill(all, victim);
    } else if (frame % 1800 == 600) {
        join_typist(all, victim);
    }
    other->unplugged = frame % 1800 > 300 && frame % 1800 < (round % 2 ? 480 : 720);
}

static double slowest_speed(const arena *all) {
    double least = INFINITY;
    for (int car = 0; car < tsp_race_car_count(all->race); car++) {
        least = fmin(least, tsp_race_standing(all->race, car).timer.distance);
    }
    return least / tsp_race_time(all->race);
}

TEST(sixteen_players_come_and_go_on_a_poor_link_and_never_differ) {
    const char *asked = getenv("TRUESPIN_NET_MINUTES");
    long frames = lround(3600 * (asked ? strtod(asked, NULL) : FULL_RACES ? 1 : 0.1));
    arena *all = start_race(POOR_LINK, PLAYERS);
    gauge *meter = start_gauge(&all->clients[0]);
    usage most = {0};
    size_t memory[2][2] = {0}; /* the peaks of each half, on the server and on a client */
    for (long frame = 0; frame < frames; frame++) {
        if (frame - frame % 1800 + 1000 < frames) { /* so that all are back by the end */
            make_trouble(all, frame, &most);
        }
        measured_frame(all, meter);
        size_t *peak = memory[frame >= frames / 2];
        peak[0] = (size_t)fmax((double)peak[0], (double)all->server.log.live_bytes);
        peak[1] = (size_t)fmax((double)peak[1], (double)all->clients[0].log.live_bytes);
    }
    tsp_session_status server = status_of(&all->server);
    arena_finish(all);
    for (int i = 0; i < PLAYERS; i++) {
        note_usage(&most, &all->clients[i]);
    }
    printf("%.0f s: %d desyncs, %d late inputs, at most %.0f B/s up and %.0f B/s down\n"
           "peak kB in each half: server %zu and %zu, client %zu and %zu; slowest car %.1f m/s\n",
           tsp_race_time(all->race), (int)most.desyncs, (int)server.late_inputs, most.sent,
           most.received, memory[0][0] / 1000, memory[1][0] / 1000, memory[0][1] / 1000,
           memory[1][1] / 1000, slowest_speed(all));
    double own = most_corrections("the own car", meter->own);
    double others = most_corrections("other cars", meter->others);
    assert_int_equal(server.players, PLAYERS);
    assert_int_equal(most.desyncs, 0);
    assert_below(fmax(most.sent, most.received), 10000);
    /* Each snapshot holds the lap times so far. A client keeps 23, and the server a few. */
    double laps = 0.5 * PLAYERS * sizeof(tsp_lap) * tsp_race_standing(all->race, 0).lap_count;
    assert_below((double)memory[1][0], 1.05 * (double)memory[0][0] + 4 * laps);
    assert_below((double)memory[1][1], 1.05 * (double)memory[0][1] + 23 * laps);
    assert_below(own, 0.01);
    assert_below(others, 0.3);
    assert_above(status_of(&all->clients[0]).rollbacks, (double)frames / 10);
    arena_close(all);
    free(meter);
}

TEST(at_400_ms_and_20_percent_loss_it_is_still_a_race) {
    int players = FULL_RACES ? PLAYERS : 3;
    arena *all = start_race(AWFUL_LINK, players);
    arena_run(all, 2);
    uint64_t ticks = status_of(&all->clients[0]).ticks;
    for (int frame = 0; frame < 30 * 60; frame++) {
        arena_frame(all);
        assert_int_equal(status_of(&all->server).players, players);
    }
    assert_near((double)(status_of(&all->clients[0]).ticks - ticks), 300, 1);
    assert_near(status_of(&all->clients[0]).ping, 0.41, 0.03);
    printf("slowest car %.1f m/s, %d late inputs, %.0f B/s down\n", slowest_speed(all),
           (int)status_of(&all->server).late_inputs, all->clients[0].received / all->time);
    assert_above(slowest_speed(all), 8);
    arena_finish(all);
    for (int i = 0; i < players; i++) {
        assert_int_equal(status_of(&all->clients[i]).desyncs, 0);
    }
    arena_close(all);
}

TEST(sixteen_analogue_players_also_take_under_10_kB_a_second) {
    arena *all = arena_open(NULL, PLAYERS, POOR_LINK, false);
    arena_serve(all, server_for(PLAYERS));
    for (int i = 0; i < PLAYERS; i++) {
        arena_join(all, i, bot_called(""), false);
    }
    arena_run(all, FULL_RACES ? 8 : 3);
    machine before = all->clients[0];
    double seconds = FULL_RACES ? 5 : 1;
    arena_run(all, seconds);
    double sent = (all->clients[0].sent - before.sent) / seconds;
    double received = (all->clients[0].received - before.received) / seconds;
    printf("%.0f B/s up, %.0f B/s down\n", sent, received);
    assert_below(fmax(sent, received), 10000);
    arena_finish(all);
    arena_close(all);
}

RUN_TESTS(cmocka_unit_test(sixteen_analogue_players_also_take_under_10_kB_a_second),
          cmocka_unit_test(sixteen_players_come_and_go_on_a_poor_link_and_never_differ),
          cmocka_unit_test(at_400_ms_and_20_percent_loss_it_is_still_a_race))
