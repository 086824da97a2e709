#include "cli/frames.h"
#include "races.h"

#include <truespin/body.h>

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES_A_TICK 4
#define TICKS 200

static tsp_replay *opened(const char *path) {
    tsp_replay *replay;
    assert_ok(tsp_replay_open(path, NULL, &replay, NULL));
    return replay;
}

static tsp_replay_verdict verdict_on(const char *path) {
    tsp_replay *replay = opened(path);
    tsp_replay_verdict verdict;
    assert_ok(tsp_replay_verify(replay, &verdict, NULL));
    tsp_replay_destroy(replay);
    return verdict;
}

static const char *const WATCHED[] = {"wheel0", "wheel3", "trailer_wheel1"};

/* Records a sports car and a lorry, with a reset, and keeps what was drawn. */
static const char *record_with_frames(tsp_pose drawn[][3]) {
    test_race test = race_open(NULL, 1, NULL);
    race_enter(&test, "sports", 1, false);
    race_enter(&test, "trailer-truck", 1, false);
    const char *path = race_record(&test, "live.replay");
    const tsp_vehicle *sports = tsp_race_vehicle(test.race, 0);
    const tsp_node_id nodes[] = {
        tsp_vehicle_wheel_nodes(sports, 0).wheel, tsp_vehicle_wheel_nodes(sports, 3).wheel,
        tsp_vehicle_wheel_nodes(tsp_vehicle_trailer(tsp_race_vehicle(test.race, 1)), 1).wheel};
    for (int frame = 0; frame < TICKS * FRAMES_A_TICK; frame++) {
        if (frame == 170 * FRAMES_A_TICK) {
            assert_ok(tsp_race_reset_car(test.race, 0));
        }
        race_run(&test, frame % FRAMES_A_TICK ? 0 : 0.1);
        assert_ok(
            tsp_scene_update(test.scene, ((float)(frame % FRAMES_A_TICK) + 0.5F) / FRAMES_A_TICK));
        for (int i = 0; i < 3; i++) {
            drawn[frame][i] = tsp_node_drawn_pose(test.scene, nodes[i]);
        }
    }
    assert_int_equal(race_resets(&test), 1);
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    race_close(&test);
    return path;
}

TEST(a_replay_shows_what_was_drawn_forwards_backwards_and_after_any_seek) {
    enum {
        FRAMES = TICKS * FRAMES_A_TICK
    };
    static tsp_pose drawn[FRAMES][3];
    const char *path = record_with_frames(drawn);
    tsp_replay *replay = opened(path);
    uint64_t seed = 1;
    double worst[2] = {0, 0};
    for (int i = 0; i < 3 * FRAMES; i++) {
        int frame = i < FRAMES       ? i
                    : i < 2 * FRAMES ? 2 * FRAMES - 1 - i
                                     : (int)random_below(&seed, FRAMES);
        assert_ok(tsp_replay_seek(replay, (frame + 0.5) * 0.1 / FRAMES_A_TICK, NULL));
        for (int k = 0; k < 3; k++) {
            tsp_pose pose = tsp_node_drawn_pose(tsp_replay_scene(replay),
                                                tsp_replay_node(replay, k / 2, WATCHED[k]));
            assert_true(tsp_pose_is_finite(pose));
            worst[0] = fmax(worst[0], tsp_vec3_distance(pose.position, drawn[frame][k].position));
            worst[1] =
                fmax(worst[1], tsp_quat_angle_between(pose.rotation, drawn[frame][k].rotation));
        }
    }
    print_message("within %.3f mm and %.4f degrees\n", 1e3 * worst[0], worst[1] / TSP_DEGREE);
    assert_below(worst[0], 1e-3);
    assert_below(worst[1], 0.1 * TSP_DEGREE);
    tsp_replay_destroy(replay);
    assert_true(verdict_on(path).same);
}

/* The rotation of the first car's first wheel on its hub. */
static tsp_quat wheel_at(tsp_replay *replay, double time) {
    tsp_scene *scene = tsp_replay_scene(replay);
    assert_ok(tsp_replay_seek(replay, time, NULL));
    return tsp_quat_mul(
        tsp_quat_inverse(tsp_node_drawn_pose(scene, tsp_replay_node(replay, 0, "hub0")).rotation),
        tsp_node_drawn_pose(scene, tsp_replay_node(replay, 0, "wheel0")).rotation);
}

/* rad that it is seen to turn at a tenth of the speed and 60 frames a second. */
static double turned_between(tsp_replay *replay, double from, double to) {
    int frames = (int)lround(fabs(to - from) * 600);
    double turned = 0;
    tsp_quat last = wheel_at(replay, from);
    for (int i = 1; i <= frames; i++) {
        tsp_quat next = wheel_at(replay, from + (to - from) * i / frames);
        turned += tsp_quat_to_turn(tsp_quat_mul(next, tsp_quat_inverse(last))).x;
        last = next;
    }
    return turned;
}

TEST(a_ghosts_wheels_make_every_turn_in_slow_motion_and_backwards) {
    test_race test = race_open(track_of(straight, 2000), 1, NULL);
    race_fill(&test, "sports", 1);
    const char *path = race_record(&test, "ghost.replay");
    race_run(&test, 12);
    double turned = 0;
    for (int tick = 0; tick < 20; tick++) {
        race_run(&test, 0.1);
        turned += tsp_vehicle_get_wheel(tsp_race_vehicle(test.race, 0), 0).turned;
    }
    assert_above(turned / 20, 2 * TSP_TAU);
    assert_ok(tsp_replay_writer_flush(test.writer, NULL));
    tsp_replay *replay = opened(path);
    assert_near(turned_between(replay, 12, 14), turned, 0.002);
    assert_near(turned_between(replay, 14, 12), -turned, 0.002);
    tsp_replay_destroy(replay);
    race_close(&test);
}

TEST(a_replay_is_small_and_knows_its_track_cars_and_best_laps) {
    test_race test = race_open(NULL, 2, NULL);
    race_fill(&test, "sports", 1);
    const char *path = race_record(&test, "laps.replay");
    race_run(&test, 200);
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    assert_result(tsp_replay_write(test.writer, NULL), TSP_WRONG_STATE);
    tsp_replay *replay = opened(path);
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    const tsp_lap *laps = tsp_race_standing(test.race, 0).laps;
    assert_int_equal(info->ending, TSP_REPLAY_WHOLE);
    assert_int_equal(info->hash, tsp_race_hash(test.race));
    assert_below((double)info->bytes / info->seconds, 1500);
    assert_near(info->cars[0].best_lap, laps[1].seconds, 0);
    assert_near(info->cars[0].best_lap_began, laps[0].seconds, 1e-6);
    assert_near(info->cars[0].car.vehicle.chassis.mass, car_named("sports").chassis.mass, 0);
    assert_memory_equal(&info->track.points[99].centre, &test.track->def.points[99].centre,
                        sizeof(tsp_dvec3));
    tsp_replay_destroy(replay);
    race_close(&test);
}

TEST(verifying_takes_a_humans_controls_and_names_the_first_tick_that_differs) {
    test_race test = race_open(NULL, 1, NULL);
    race_enter(&test, "tow-truck", 1, true);
    race_enter(&test, "motorcycle", 1, false);
    const char *path = race_record(&test, "pushed.replay");
    tsp_vehicle *human = tsp_race_vehicle(test.race, 0);
    uint64_t seed = 3;
    for (int tick = 1; tick <= 60; tick++) {
        tsp_controls controls = {.throttle = random_between(&seed, 0, 1),
                                 .steer = random_between(&seed, -0.3F, 0.3F)};
        assert_ok(tsp_vehicle_set_controls_at(human, 0.1 * tick - 0.05, controls));
        if (tick == 47) {
            assert_ok(tsp_body_add_force(test.world, tsp_vehicle_body(human), tsp_v3(1, 0, 0),
                                         tsp_v3(0, 0, 0)));
        }
        race_run(&test, 0.1);
    }
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    tsp_replay_verdict verdict = verdict_on(path);
    assert_false(verdict.same || verdict.moved);
    assert_int_equal(verdict.tick, 47);
    race_close(&test);
}

TEST(a_crash_loses_at_most_the_last_second) {
    static const double rates[] = {2.5, 10, 144};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        test_race test = race_open(track_of(ring, 60), 1, NULL);
        test.tick_seconds = 1 / rates[i];
        race_fill(&test, "van", 1);
        const char *path = race_record(&test, text_of("unfinished%zu.replay", i));
        for (int look = 0; look < 8; look++) {
            race_run(&test, 0.4);
            tsp_replay *replay = opened(path);
            assert_int_equal(tsp_replay_get_info(replay)->ending, TSP_REPLAY_CUT_SHORT);
            assert_between(tsp_race_time(test.race) - tsp_replay_get_info(replay)->seconds, -1e-9,
                           1);
            tsp_replay_destroy(replay);
        }
        race_close(&test);
    }
}

/* Two vans for 4 s on the built-in circuit. This file must never change. */
#define FORMAT_1 TEST_SOURCE "/tests/race/format1.replay"

TEST(a_replay_of_format_1_always_plays) {
    tsp_replay *replay = opened(FORMAT_1);
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    assert_int_equal(info->format, 1);
    assert_int_equal(info->ending, TSP_REPLAY_WHOLE);
    assert_int_equal(info->car_count, 2);
    assert_string_equal(info->cars[1].source, "van");
    assert_near(info->seconds, 4, 1e-9);
    tsp_track *track;
    assert_ok(tsp_track_create(&info->track, &track, NULL));
    assert_near(track->length, 1870, 1);
    /* A front wheel rolls true, on the road. */
    tsp_vec3 hubs[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(tsp_replay_seek(replay, 3 + i, NULL));
        hubs[i] = tsp_node_drawn_pose(tsp_replay_scene(replay), tsp_replay_node(replay, 0, "hub0"))
                      .position;
        tsp_track_spot spot =
            tsp_track_locate(track, (tsp_dvec3){hubs[i].x, hubs[i].y, hubs[i].z}, 0);
        assert_true(spot.on_road);
        assert_near(spot.height, info->cars[0].car.vehicle.wheel.radius, 0.01);
    }
    assert_above(tsp_vec3_distance(hubs[0], hubs[1]), 8);
    assert_near(turned_between(replay, 3, 4) * info->cars[0].car.vehicle.wheel.radius,
                tsp_vec3_distance(hubs[0], hubs[1]), 0.1);
    tsp_track_destroy(track);
    tsp_replay_destroy(replay);
}

TEST(a_replay_made_on_another_ode_is_marked_and_says_so) {
    uint32_t usual = tsp_simulation_variant();
    host_log log = {0};
    tsp_host host = logging_host(&log);
    test_race test = race_open(NULL, 1, &host);
    race_enter(&test, "tow-truck", 1, false);
    /* Another rounding mode makes this ODE compute as another would. */
    assert_int_equal(fesetround(FE_TOWARDZERO), 0);
    uint32_t other = tsp_simulation_variant();
    const char *path = race_record(&test, "marked.replay");
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    /* A push stands for the difference that such an ODE would make. */
    assert_ok(tsp_body_add_force(test.world, tsp_vehicle_body(tsp_race_vehicle(test.race, 0)),
                                 tsp_v3(100, 0, 0), tsp_v3(0, 0, 0)));
    race_run(&test, 1);
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    race_close(&test);
    assert_int_not_equal(other, usual);
    assert_string_equal(log.warning_name, "other-ode");
    tsp_replay *replay = opened(path);
    assert_int_equal(tsp_replay_get_info(replay)->simulation, tsp_simulation_version());
    assert_int_equal(tsp_replay_get_info(replay)->variant, other);
    tsp_replay_destroy(replay);
    run_output run = run_shell("truespin replay marked.replay --verify --json");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "made with an ODE that computes other results");
    assert_contains(run.out, "\"standard_ode\": false");
}

TEST(a_replay_of_another_simulation_plays_but_is_not_compared) {
    tsp_replay_verdict verdict = verdict_on(FORMAT_1);
    assert_true(verdict.other_version);
    assert_false(verdict.same);
    run_output run = run_shell("truespin replay '%s' --verify --frames f.csv --json", FORMAT_1);
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "was made by version 1 of the simulation");
    assert_contains(run.out, "\"simulation\": 1,");
    assert_null(strstr(run.out, "first_different_tick"));
    assert_contains(read_file(scratch_path("f.csv")), "car1.wheel3");
}

TEST(a_replay_of_format_1_always_tells_its_player_and_model) {
    /* This file must never change either. */
    tsp_replay *replay = opened(TEST_SOURCE "/tests/race/format1-player.replay");
    const tsp_replay_car *raced = tsp_replay_get_info(replay)->cars;
    assert_true(raced->human);
    assert_string_equal(raced->source, "coupé.ini");
    assert_string_equal(raced->car.model, "/game/cars/coupé.glb");
    assert_int_equal(raced->car.hints.forward, TSP_AXIS_MINUS_Z);
    assert_near(raced->car.hints.scale, 0.01, 1e-9);
    tsp_replay_destroy(replay);
}

TEST(a_replay_of_format_2_always_plays) {
    /* One lap of a ring with a radius of 20 m. This file must never change either. */
    tsp_replay *replay = opened(TEST_SOURCE "/tests/race/format2.replay");
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    assert_int_equal(info->format, 2);
    assert_int_equal(info->ending, TSP_REPLAY_WHOLE);
    assert_near(info->seconds, 10.6, 1e-9);
    for (int i = 0; i <= 10; i++) {
        assert_ok(tsp_replay_seek(replay, i, NULL));
        tsp_node_id chassis = tsp_replay_node(replay, 0, "chassis");
        tsp_vec3 place = tsp_node_drawn_pose(tsp_replay_scene(replay), chassis).position;
        assert_near(tsp_vec3_length(place), 20, 4);
    }
    tsp_replay_destroy(replay);
}

TEST(a_replay_of_format_3_always_plays) {
    /* A van enters after 4.3 s, as the fourth car. This file must never change either. */
    tsp_replay *replay = opened(TEST_SOURCE "/tests/race/format3.replay");
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    assert_int_equal(info->format, 3);
    assert_int_equal(info->ending, TSP_REPLAY_WHOLE);
    assert_int_equal(info->car_count, 4);
    assert_near(info->seconds, 8.3, 1e-9);
    tsp_node_id van = tsp_replay_node(replay, 3, "chassis");
    for (int i = 0; i <= 8; i++) {
        assert_ok(tsp_replay_seek(replay, i, NULL));
        assert_true(tsp_node_visible(tsp_replay_scene(replay), van) == (i > 4));
    }
    tsp_replay_destroy(replay);
}

static void destroy_at_2_55_s(void *user, const tsp_vehicle *vehicle, double time) {
    (void)vehicle;
    tsp_vehicle_destroy(time > 2.54 ? user : NULL);
}

TEST(cars_that_enter_in_mid_race_or_are_destroyed_inside_a_tick_verify) {
    test_race test = race_open(NULL, 1, NULL);
    race_fill(&test, "sports", 2);
    const char *path = race_record(&test, "joiners.replay");
    race_enter(&test, "kart", 1, false);
    tsp_vehicle *doomed = tsp_race_vehicle(test.race, 0);
    tsp_vehicle_set_observer(doomed, destroy_at_2_55_s, doomed);
    race_run(&test, 4.25);
    assert_true(tsp_race_standing(test.race, 0).retired);
    race_enter(&test, "van", 1, false);
    race_run(&test, 4);
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));

    tsp_replay *replay = opened(path);
    assert_int_equal(tsp_replay_get_info(replay)->car_count, 4);
    assert_int_equal(tsp_replay_get_info(replay)->hash, tsp_race_hash(test.race));
    tsp_replay_verdict verdict;
    assert_ok(tsp_replay_verify(replay, &verdict, NULL));
    assert_true(verdict.same);
    tsp_scene *scene = tsp_replay_scene(replay);
    tsp_node_id van = tsp_replay_node(replay, 3, "chassis");
    assert_ok(tsp_replay_seek(replay, 100, NULL));
    tsp_dvec3 end = tsp_vehicle_get_state(tsp_race_vehicle(test.race, 3)).position;
    assert_true(tsp_node_visible(scene, van));
    assert_vec3_near(tsp_node_drawn_pose(scene, van).position,
                     tsp_v3((float)end.x, (float)end.y, (float)end.z), 0.001);
    assert_ok(tsp_replay_seek(replay, 4, NULL));
    assert_false(tsp_node_visible(scene, van));
    tsp_replay_destroy(replay);
    race_close(&test);
}

TEST(any_damage_is_found_and_placed_and_what_came_before_still_plays) {
    tsp_replay *replay = opened(FORMAT_1);
    size_t size = tsp_replay_get_info(replay)->bytes;
    tsp_replay_destroy(replay);
    char *bytes = read_file(FORMAT_1);
    double reached = 0;
    for (size_t at = 0; at < size; at += 97) {
        for (int cut = 0; cut < 2; cut++) {
            bytes[at] ^= 4;
            const char *path = scratch_bytes(text_of("%zu.replay", at), bytes, cut ? at : size);
            bytes[at] ^= 4;
            tsp_error error;
            if (tsp_replay_open(path, NULL, &replay, &error) != TSP_OK) {
                assert_near(reached, 0, 0);
                assert_contains(error.message, at ? "at byte" : "is not a replay");
                continue;
            }
            const tsp_replay_info *info = tsp_replay_get_info(replay);
            assert_int_equal(info->ending,
                             cut || at + 20 >= size ? TSP_REPLAY_CUT_SHORT : TSP_REPLAY_DAMAGED);
            assert_contains(info->damage.message, text_of(", %.1f s into the race", info->seconds));
            assert_above(info->seconds, reached);
            reached = info->seconds;
            assert_ok(tsp_replay_seek(replay, 1e9, NULL));
            tsp_replay_destroy(replay);
        }
    }
    assert_above(reached, 2.9);
    bytes[8] = 99;
    tsp_error error;
    assert_result(tsp_replay_open(scratch_bytes("new.replay", bytes, size), NULL, &replay, &error),
                  TSP_BAD_FORMAT);
    assert_contains(error.message, "has format 99");
}

static tsp_result record(tsp_scene *scene, tsp_race *race, tsp_replay_writer **writer) {
    tsp_vehicle_def car = car_named("van");
    tsp_result result = enter_computer_car(race, &car, 1);
    result = result
                 ? result
                 : tsp_replay_writer_create(race, NULL, scratch_path("lean.replay"), writer, NULL);
    result = result ? result : tsp_scene_begin_tick(scene, 0.1);
    result = result ? result : tsp_race_tick(race, 0.1);
    result = result ? result : tsp_scene_end_tick(scene);
    result = result ? result : tsp_replay_write(*writer, NULL);
    return result ? result : tsp_replay_writer_finish(*writer, NULL);
}

static tsp_result record_and_verify(tsp_host host) {
    tsp_track_def ring_def = def_of(ring, 20);
    tsp_scene_def scene = tsp_default_scene_def();
    tsp_world_def world = tsp_default_world_def();
    ring_def.host = scene.host = world.host = host;
    test_race test = {0};
    tsp_replay *replay = NULL;
    tsp_replay_verdict verdict;
    tsp_result result = tsp_track_create(&ring_def, &test.track, NULL);
    result = result ? result : tsp_scene_create(&scene, &test.scene, NULL);
    world.scene = test.scene;
    result = result ? result : tsp_world_create(&world, &test.world, NULL);
    result = result ? result : create_race(test.world, test.track, 1, &test.race);
    result = result ? result : record(test.scene, test.race, &test.writer);
    result = result ? result : tsp_replay_open(scratch_path("lean.replay"), &scene, &replay, NULL);
    result = result ? result : tsp_replay_verify(replay, &verdict, NULL);
    tsp_replay_destroy(replay);
    race_close(&test);
    return result;
}

TEST(running_out_of_memory_leaks_nothing) {
    check_each_allocation_failing(record_and_verify);
}

TEST(an_earlier_replay_stays_until_the_next_is_finished) {
    const char *path = scratch_file("again.replay", "earlier");
    for (int go = 0; go < 3; go++) {
        test_race test = race_open(track_of(ring, 60), 1, NULL);
        race_fill(&test, "van", 1);
        race_record(&test, "again.replay");
        race_run(&test, 1 + go);
        assert_contains(tsp_replay_writer_path(test.writer),
                        go ? text_of("again.replay.part%d", go + 1) : "again.replay.part");
        assert_string_equal(read_file(path), "earlier");
        if (go == 2) {
            assert_ok(tsp_replay_writer_finish(test.writer, NULL));
            assert_string_equal(tsp_replay_writer_path(test.writer), path);
        }
        race_close(&test);
    }
    const char *const endings[] = {".part", ".part2", ""};
    for (int go = 0; go < 3; go++) {
        tsp_replay *replay = opened(text_of("%s%s", path, endings[go]));
        assert_near(tsp_replay_get_info(replay)->seconds, 1 + go, 1e-9);
        tsp_replay_destroy(replay);
    }
    assert_false(file_exists(scratch_path("again.replay.part3")));
}

TEST(two_races_that_write_one_path_at_once_are_both_kept) {
    for (int i = 0; i < 4; i++) {
        const char *name = text_of("shared%d.replay", i);
        const char *path = i / 2 ? scratch_file(name, "earlier") : scratch_path(name);
        test_race races[2];
        for (int k = 0; k < 2; k++) {
            races[k] = race_open(track_of(ring, 60), 1, NULL);
            race_fill(&races[k], "van", 1);
            race_record(&races[k], name);
            race_run(&races[k], 1 + k);
        }
        for (int k = 0; k < 2; k++) {
            tsp_error error;
            if (tsp_replay_writer_finish(races[(i + k) % 2].writer, &error) != TSP_OK) {
                assert_contains(error.message, tsp_replay_writer_path(races[(i + k) % 2].writer));
            }
        }
        assert_true(file_exists(path));
        for (int k = 0; k < 2; k++) {
            tsp_replay *replay = opened(tsp_replay_writer_path(races[k].writer));
            assert_int_equal(tsp_replay_get_info(replay)->ending, TSP_REPLAY_WHOLE);
            assert_near(tsp_replay_get_info(replay)->seconds, 1 + k, 1e-9);
            tsp_replay_destroy(replay);
            race_close(&races[k]);
        }
    }
}

TEST(a_destroyed_car_retires_and_its_replay_still_verifies) {
    test_race test = race_open(track_of(ring, 60), 1, NULL);
    race_fill(&test, "sports", 3);
    const char *path = race_record(&test, "retired.replay");
    race_run(&test, 5);
    tsp_vehicle_destroy(tsp_race_vehicle(test.race, 0));
    assert_null(tsp_race_vehicle(test.race, 0));
    assert_result(tsp_race_reset_car(test.race, 0), TSP_STALE_ID);
    assert_int_equal(tsp_race_standing(test.race, 0).position, 3);
    race_run(&test, 40);
    assert_true(tsp_race_over(test.race));
    tsp_standing gone = tsp_race_standing(test.race, 0);
    assert_true(gone.retired && !gone.finished);
    assert_near(gone.seconds, 5, 1e-6);
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    race_close(&test);
    assert_true(verdict_on(path).same);
    tsp_replay *replay = opened(path);
    for (int after = 0; after < 2; after++) {
        assert_ok(tsp_replay_seek(replay, 4.95 + 0.1 * after, NULL));
        assert_int_equal(
            tsp_node_visible(tsp_replay_scene(replay), tsp_replay_node(replay, 0, "chassis")),
            !after);
    }
    tsp_replay_destroy(replay);
}

/* The text of the model that a replay finds, or "missing". */
static const char *model_of(const char *name) {
    tsp_replay *replay = opened(scratch_path(name));
    const tsp_replay_car *raced = tsp_replay_get_info(replay)->cars;
    assert_contains(raced->car.model, "/coupé.glb");
    assert_int_equal(raced->car.hints.forward, TSP_AXIS_MINUS_Z);
    assert_true(isnan(raced->car.hints.scale));
    const char *text = raced->model_missing ? "missing" : read_file(raced->car.model);
    tsp_replay_destroy(replay);
    return text;
}

TEST(a_model_is_found_after_it_or_its_replay_has_moved) {
    output_of(run_shell("mkdir -p game/cars game/car/laps sent"));
    tsp_car car = {.hints = {.forward = TSP_AXIS_MINUS_Z, .scale = NAN}};
    assert_non_null(realpath(scratch_file("game/cars/coupé.glb", "first"), car.model));
    test_race test = race_open(track_of(ring, 60), 1, NULL);
    race_fill(&test, "van", 1);
    assert_ok(tsp_replay_writer_create(test.race, &(tsp_replay_entry){"coupé.ini", &car},
                                       scratch_path("game/car/laps/r"), &test.writer, NULL));
    race_close(&test);
    output_of(run_shell(
        "cp game/car/laps/r sent && cp -r game copy && printf copy >copy/cars/coupé.glb"));
    assert_string_equal(model_of("sent/r"), "first");
    assert_string_equal(model_of("copy/car/laps/r"), "copy");
    output_of(run_shell("rm -r game"));
    assert_string_equal(model_of("sent/r"), "missing");
    scratch_file("sent/coupé.glb", "beside");
    assert_string_equal(model_of("sent/r"), "beside");
}

TEST(a_tick_past_the_limit_is_refused_and_those_before_it_still_play) {
    test_race test = race_open(track_of(ring, 60), 100, NULL);
    race_fill(&test, "van", 1);
    const char *path = race_record(&test, "slow.replay");
    test.tick_seconds = TSP_MAX_REPLAY_TICK;
    race_run(&test, TSP_MAX_REPLAY_TICK);
    assert_ok(tsp_scene_begin_tick(test.scene, TSP_MAX_REPLAY_TICK + 1));
    assert_ok(tsp_race_tick(test.race, TSP_MAX_REPLAY_TICK + 1));
    assert_ok(tsp_scene_end_tick(test.scene));
    tsp_error error;
    assert_int_not_equal(tsp_replay_write(test.writer, &error), TSP_OK);
    assert_contains(error.message, "a replay's tick is 101");
    race_close(&test);
    tsp_replay_verdict verdict = verdict_on(path);
    assert_true(verdict.same);
    assert_near(verdict.time, TSP_MAX_REPLAY_TICK, 0);
}

TEST(a_wheel_that_was_hidden_for_a_while_is_hidden_then_in_the_replay) {
    test_race test = race_open(track_of(ring, 60), 1, NULL);
    race_fill(&test, "van", 1);
    const char *path = race_record(&test, "hidden.replay");
    tsp_node_id wheel = tsp_vehicle_wheel_nodes(tsp_race_vehicle(test.race, 0), 0).wheel;
    for (int second = 0; second < 3; second++) {
        assert_ok(tsp_node_set_visible(test.scene, wheel, second != 1));
        race_run(&test, 1);
    }
    assert_result(tsp_replay_write(test.writer, NULL), TSP_WRONG_STATE); /* twice for one tick */
    assert_ok(tsp_replay_writer_finish(test.writer, NULL));
    race_close(&test);
    tsp_replay *replay = opened(path);
    for (int second = 2; second >= 0; second--) {
        assert_ok(tsp_replay_seek(replay, second + 0.55, NULL));
        assert_int_equal(
            tsp_node_visible(tsp_replay_scene(replay), tsp_replay_node(replay, 0, "wheel0")),
            second != 1);
    }
    tsp_replay_destroy(replay);
}

RUN_TESTS(cmocka_unit_test(a_replay_shows_what_was_drawn_forwards_backwards_and_after_any_seek),
          cmocka_unit_test(a_ghosts_wheels_make_every_turn_in_slow_motion_and_backwards),
          cmocka_unit_test(a_replay_is_small_and_knows_its_track_cars_and_best_laps),
          cmocka_unit_test(verifying_takes_a_humans_controls_and_names_the_first_tick_that_differs),
          cmocka_unit_test(a_crash_loses_at_most_the_last_second),
          cmocka_unit_test(a_replay_of_format_1_always_plays),
          cmocka_unit_test(a_replay_of_another_simulation_plays_but_is_not_compared),
          cmocka_unit_test(a_replay_made_on_another_ode_is_marked_and_says_so),
          cmocka_unit_test(a_replay_of_format_1_always_tells_its_player_and_model),
          cmocka_unit_test(a_replay_of_format_2_always_plays),
          cmocka_unit_test(a_replay_of_format_3_always_plays),
          cmocka_unit_test(cars_that_enter_in_mid_race_or_are_destroyed_inside_a_tick_verify),
          cmocka_unit_test(any_damage_is_found_and_placed_and_what_came_before_still_plays),
          cmocka_unit_test(running_out_of_memory_leaks_nothing),
          cmocka_unit_test(an_earlier_replay_stays_until_the_next_is_finished),
          cmocka_unit_test(two_races_that_write_one_path_at_once_are_both_kept),
          cmocka_unit_test(a_destroyed_car_retires_and_its_replay_still_verifies),
          cmocka_unit_test(a_model_is_found_after_it_or_its_replay_has_moved),
          cmocka_unit_test(a_tick_past_the_limit_is_refused_and_those_before_it_still_play),
          cmocka_unit_test(a_wheel_that_was_hidden_for_a_while_is_hidden_then_in_the_replay))
