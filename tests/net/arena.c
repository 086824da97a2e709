#include "arena.h"

#include <math.h>
#include <stdlib.h>

static void make_world(machine *one, bool scene) {
    tsp_scene_def scene_def = tsp_default_scene_def();
    scene_def.host = logging_host(&one->log);
    assert_ok(scene ? tsp_scene_create(&scene_def, &one->scene, NULL) : TSP_OK);
    tsp_world_def def = tsp_default_world_def();
    def.host = scene_def.host;
    def.scene = one->scene;
    assert_ok(tsp_world_create(&def, &one->world, NULL));
}

static void shut_down(machine *one) {
    tsp_session_destroy(one->session);
    tsp_world_destroy(one->world);
    tsp_scene_destroy(one->scene);
    tsp_simulated_link_destroy(one->up);
    tsp_simulated_link_destroy(one->down);
    assert_int_equal(one->log.live, 0);
    *one = (machine){0};
}

arena *arena_open(const tsp_track_def *track, int cars, tsp_link_faults faults, bool scene) {
    arena *all = calloc(1, sizeof *all);
    assert_non_null(all);
    all->faults = faults;
    all->seed = faults.seed;
    make_world(&all->server, scene);
    assert_ok(tsp_track_create(track, &all->track, NULL));
    tsp_race_def def = tsp_default_race_def();
    def.track = all->track;
    def.laps = all->track->closed ? 100 : 1;
    def.countdown = 1;
    assert_ok(tsp_race_create(all->server.world, &def, &all->race, NULL));
    tsp_vehicle_def car;
    assert_ok(tsp_builtin_vehicle("sports", &car, NULL));
    for (int i = 0; i < cars; i++) {
        tsp_entry_def entry = tsp_default_entry_def();
        entry.car = &car;
        entry.skill = 0.5F - 0.02F * (float)i;
        assert_ok(tsp_race_enter(all->race, &entry, NULL));
    }
    return all;
}

void arena_serve(arena *all, tsp_session_def def) {
    def.race = all->race;
    assert_ok(tsp_session_serve(&def, &all->server.session, NULL));
}

machine *arena_join(arena *all, int number, tsp_session_def def, bool scene) {
    machine *one = &all->clients[number];
    make_world(one, scene);
    def.world = one->world;
    assert_ok(tsp_session_join(&def, &one->session, NULL));
    tsp_link_faults faults = all->faults;
    faults.seed = random_bits(&all->seed);
    assert_ok(tsp_simulated_link_create(faults, NULL, &one->up, NULL));
    faults.seed = random_bits(&all->seed);
    assert_ok(tsp_simulated_link_create(faults, NULL, &one->down, NULL));
    one->clock_rate = 1 + random_between(&all->seed, -3e-4F, 3e-4F);
    return one;
}

void arena_kill(arena *all, int number) {
    shut_down(&all->clients[number]);
}

void arena_close(arena *all) {
    for (int i = 0; i < MAX_CLIENTS; i++) {
        shut_down(&all->clients[i]);
    }
    shut_down(&all->server);
    tsp_track_destroy(all->track);
    free(all);
}

/* −1, 0 or 1, so that their running sum follows that of `wanted`. */
static float choose_key(float *owed, float wanted) {
    *owed += wanted;
    float key = *owed > 0.5F ? 1 : *owed < -0.5F ? -1 : 0;
    *owed -= key;
    return key;
}

/* Follows a computer driver's advice once a tick, up to two frames late, with a slip now and then.
 */
static void type_keys(arena *all, machine *one) {
    typist *keys = &one->keys;
    tsp_session_status status = status_of(one);
    tsp_race *race = tsp_session_race(one->session);
    if (status.state == TSP_SESSION_RACING && status.ticks != keys->decided &&
        status.alpha + FRAME / status.tick_seconds >= 1) {
        tsp_controls advice = tsp_race_advise(race, status.car, status.tick_seconds, &keys->memory);
        float slip = random_between(&all->seed, -0.1F, 0.1F);
        float pedal = choose_key(&keys->owed[1], advice.throttle - advice.brake);
        float speed = tsp_vehicle_get_state(tsp_race_vehicle(race, status.car)).speed;
        keys->standing = fabsf(speed) < 1 && !keys->next.reset ? keys->standing + 0.1 : 0;
        keys->next = (tsp_player_input){{.throttle = pedal > 0,
                                         .brake = pedal < 0,
                                         .steer = choose_key(&keys->owed[0], advice.steer + slip),
                                         .gear = advice.gear},
                                        .reset = keys->standing > 5};
        keys->delay = 1 + (int)random_below(&all->seed, 3);
        keys->decided = status.ticks;
    }
    if (keys->delay > 0 && --keys->delay == 0) {
        assert_ok(tsp_session_set_input(one->session, keys->next));
    }
}

static void run_client(arena *all, machine *one) {
    uint8_t packet[TSP_MAX_PACKET];
    size_t size;
    int peer;
    while ((size = tsp_simulated_link_take(one->down, all->time, packet)) > 0) {
        tsp_session_receive(one->session, 0, packet, size);
    }
    if (one->types) {
        type_keys(all, one);
    }
    one->result =
        tsp_session_advance(one->session, (FRAME + one->missed) * one->clock_rate, &one->error);
    one->seconds += FRAME + one->missed;
    one->missed = 0;
    while ((size = tsp_session_take_packet(one->session, &peer, packet)) > 0) {
        one->sent += (double)size + PACKET_OVERHEAD;
        tsp_simulated_link_put(one->up, all->time, packet, one->unplugged ? 0 : size);
    }
    if (one->scene) {
        assert_ok(tsp_scene_update(one->scene, status_of(one).alpha));
        tsp_scene_finish_frame(one->scene);
    }
}

static void run_server(arena *all, double seconds) {
    tsp_session *server = all->server.session;
    uint8_t packet[TSP_MAX_PACKET];
    size_t size;
    int peer;
    for (int i = 0; i < MAX_CLIENTS; i++) {
        while (all->clients[i].up &&
               (size = tsp_simulated_link_take(all->clients[i].up, all->time, packet)) > 0) {
            tsp_session_receive(server, i, packet, size);
        }
    }
    assert_ok(tsp_session_advance(server, seconds + all->server.missed, NULL));
    all->server.missed = 0;
    while ((size = tsp_session_take_packet(server, &peer, packet)) > 0) {
        machine *one = peer < MAX_CLIENTS ? &all->clients[peer] : NULL;
        if (one && one->session && !one->unplugged) {
            one->received += (double)size + PACKET_OVERHEAD;
            tsp_simulated_link_put(one->down, all->time, packet, size);
        }
    }
}

/* The server has no frames to wait for, so it runs three times in each. */
void arena_frame(arena *all) {
    for (int part = 0; part < 3; part++) {
        all->time += FRAME / 3;
        if (all->server.stalled) {
            all->server.missed += FRAME / 3;
        } else {
            run_server(all, FRAME / 3);
        }
        for (int i = part; i < MAX_CLIENTS; i += 3) {
            machine *one = &all->clients[i];
            if (one->stalled) {
                one->missed += FRAME;
            } else if (one->session) {
                run_client(all, one);
            }
        }
    }
}

void arena_run(arena *all, double seconds) {
    for (long frame = lround(seconds / FRAME); frame > 0; frame--) {
        arena_frame(all);
    }
}

void arena_finish(arena *all) {
    assert_ok(tsp_session_end(all->server.session));
    for (int i = 0; i < 20 && status_of(&all->server).state != TSP_SESSION_OVER; i++) {
        arena_run(all, 0.5);
    }
    assert_int_equal(status_of(&all->server).state, TSP_SESSION_OVER);
    for (const machine *one = all->clients; one < all->clients + MAX_CLIENTS; one++) {
        if (one->session && status_of(one).state != TSP_SESSION_REFUSED) {
            assert_int_equal(status_of(one).state, TSP_SESSION_OVER);
            assert_int_equal(tsp_world_hash(one->world), tsp_world_hash(all->server.world));
        }
    }
}

tsp_session_def server_for(int players) {
    tsp_session_def def = tsp_default_session_def();
    def.players = players;
    return def;
}

tsp_session_def bot_called(const char *name) {
    tsp_session_def def = tsp_default_session_def();
    def.name = name;
    def.bot = true;
    return def;
}
