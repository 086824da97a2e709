/* Instance sets and particles. */
#include <truespin/instances.h>
#include <truespin/particles.h>

#include "stage.h"

#include <stdlib.h>

enum {
    COUNT = 37
};

static tsp_instance_arrays arrays_of(const tsp_sample *items, size_t count) {
    const size_t stride = sizeof *items;
    return (tsp_instance_arrays){count,
                                 {&items->pose.position, stride},
                                 {&items->pose.rotation, stride},
                                 {&items->pose.scale, stride},
                                 {&items->velocity, stride},
                                 {&items->angular_velocity, stride},
                                 {&items->axle, stride},
                                 {&items->turned, stride}};
}

static void tick_instances(tsp_instances *set, const tsp_sample *items, size_t count) {
    tsp_instance_arrays arrays = arrays_of(items, count);
    assert_ok(tsp_instances_tick(set, &arrays, TICK, NULL));
}

TEST(instances_are_drawn_as_single_blends_in_either_layout_and_any_instruction_set) {
    for (tsp_simd simd = TSP_SIMD_BASELINE; simd <= TSP_SIMD_AVX512; simd++) {
        tsp_instances_def def = tsp_default_instances_def();
        def.host.simd = simd;
        tsp_instances *set;
        assert_ok(tsp_instances_create(&def, &set, NULL));
        uint64_t seed = 1;
        tsp_sample items[2][COUNT];
        for (int tick = 0; tick < 2; tick++) {
            for (int i = 0; i < COUNT; i++) {
                items[tick][i] = random_sample(&seed, 30);
                items[tick][i].known = 15;
            }
            tick_instances(set, items[tick], COUNT);
        }
        struct {
            tsp_mat4 columns;
            float rows[3][4];
            int own;
        } drawn[COUNT] = {0};
        assert_ok(
            tsp_instances_draw(set, 0.3F, TSP_LAYOUT_COLUMNS, &drawn->columns, sizeof *drawn));
        assert_ok(tsp_instances_draw(set, 0.3F, TSP_LAYOUT_ROWS, drawn->rows, sizeof *drawn));
        for (int i = 0; i < COUNT; i++) {
            tsp_pose pose;
            assert_ok(tsp_blend(TSP_METHOD_SPIN, &items[0][i], &items[1][i], TICK, 0.3F, &pose));
            assert_mat4_near(drawn[i].columns, tsp_pose_matrix(pose), 1e-5);
            for (int k = 0; k < 12; k++) {
                assert_near(drawn[i].rows[k / 4][k % 4], drawn[i].columns.m[k % 4 * 4 + k / 4], 0);
            }
            assert_int_equal(drawn[i].own, 0);
        }
        tsp_instances_destroy(set);
    }
}

TEST(instances_come_go_and_teleport_without_streaks) {
    tsp_instances *set;
    assert_ok(tsp_instances_create(NULL, &set, NULL));
    tick_instances(set, (tsp_sample[]){rolling(10, 0, 1), rolling(10, 0, 2), rolling(10, 0, 3)}, 3);
    assert_result(tsp_instances_swap_remove(set, 0, 1), TSP_INVALID);
    assert_ok(tsp_instances_swap_remove(set, 0, 2));
    assert_int_equal(tsp_instances_count(set), 3);
    assert_ok(tsp_instances_cut(set, 1));
    assert_result(tsp_instances_cut(set, 2), TSP_NOT_FOUND);
    tsp_sample items[] = {rolling(10, 0, 3.1), rolling(10, 0, 50), rolling(10, 0, 70)};

    items[2].velocity.x = NAN;
    tsp_instance_arrays arrays = arrays_of(items, 3);
    tsp_error error;
    assert_result(tsp_instances_tick(set, &arrays, TICK, &error), TSP_NOT_FINITE);
    assert_contains(error.message, "item 2");
    items[2].velocity.x = 0;

    tick_instances(set, items, 3);
    assert_int_equal(tsp_instances_count(set), 3);
    tsp_mat4 drawn[3];
    assert_ok(tsp_instances_draw(set, 0.5F, TSP_LAYOUT_COLUMNS, drawn, sizeof *drawn));
    assert_near(drawn[0].m[14], 30.5, 1e-4);
    assert_near(drawn[1].m[14], 499.5, 1e-4);
    assert_near(drawn[2].m[14], 700, 0);
    assert_result(tsp_instances_draw(set, 0, TSP_LAYOUT_COLUMNS, drawn, 48), TSP_INVALID);
    tsp_instances_destroy(set);
}

static int by_z(const void *a, const void *b) {
    float x = ((const tsp_particle *)a)->position.z;
    float y = ((const tsp_particle *)b)->position.z;
    return (x > y) - (x < y);
}

TEST(a_fast_emitter_leaves_an_even_trail_and_no_streak_when_teleported) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_particles_def def = tsp_default_particles_def();
    def.lifetime = 9;
    tsp_particles *particles;
    assert_ok(tsp_particles_create(&def, &particles, NULL));
    tsp_emitter emitter = {.rate = 75};
    for (int tick = 1; tick <= 6; tick++) {
        IN_TICK (scene) {
            set_sample(scene, node, rolling(30, 0, tick * TICK + (tick > 4 ? 100 : 0)));
            assert_ok(tick == 5 ? tsp_node_cut(scene, node, TSP_CUT_MOVING) : TSP_OK);
        }
        assert_ok(tsp_particles_tick(particles, TICK));
        assert_ok(tsp_particles_emit(particles, &emitter, scene, node));
    }
    /* By 0.55 s, 41 are born, 0.4 m apart; the first 30 before the jump of 3 km. */
    const tsp_particle *drawn;
    tsp_particle sorted[41];
    assert_int_equal(tsp_particles_draw(particles, 0.5F, &drawn), COUNT_OF(sorted));
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        sorted[i] = drawn[i];
    }
    qsort(sorted, COUNT_OF(sorted), sizeof *sorted, by_z);
    for (int i = 0; i < 41; i++) {
        assert_near(sorted[i].position.z, 0.4 * (i + 1) + (i < 30 ? 0 : 3000), 1e-3);
        assert_near(sorted[i].age, (0.55 - (i + 1) / 75.0) / 9, 1e-6);
    }
    tsp_particles_destroy(particles);
    tsp_scene_destroy(scene);
}

TEST(a_particle_flies_alike_at_any_tick_rate_and_dies_on_time) {
    for (int tps = 5; tps <= 80; tps *= 4) {
        tsp_particles_def def = tsp_default_particles_def();
        def.acceleration = tsp_v3(0, -9.81F, 0);
        def.drag = 2;
        def.capacity = 1;
        tsp_particles *particles;
        assert_ok(tsp_particles_create(&def, &particles, NULL));
        for (int tick = 0; tick < 2 * tps; tick++) {
            assert_ok(tsp_particles_tick(particles, 1.0 / tps));
            if (tick == 0) {
                assert_ok(tsp_particles_spawn(particles, FORWARD, tsp_v3(20, 0, 0), 0.5F));
                assert_result(tsp_particles_spawn(particles, ZERO, ZERO, 0), TSP_LIMIT);
                assert_ok(tsp_particles_shift_origin(particles, FORWARD));
            }
            const tsp_particle *drawn;
            double t = (tick + 0.25 - 0.5) / tps;
            assert_int_equal(tsp_particles_draw(particles, 0.25F, &drawn), t > 0 && t < 1);
            if (t > 0 && t < 1) {
                double coast = (1 - exp(-2 * t)) / 2;
                assert_vec3_near(drawn->position,
                                 tsp_v3((float)(20 * coast), (float)(-9.81 * (t - coast) / 2), 0),
                                 1e-4);
            }
        }
        assert_ok(tsp_particles_spawn(particles, ZERO, ZERO, 0));
        tsp_particles_destroy(particles);
    }
}

TEST(an_instance_that_is_added_and_then_fills_a_gap_does_not_streak) {
    tsp_instances *set;
    assert_ok(tsp_instances_create(NULL, &set, NULL));
    tick_instances(set, (tsp_sample[]){rolling(10, 0, 1), rolling(10, 0, 2)}, 2);
    assert_ok(tsp_instances_swap_remove(set, 0, 2));
    tick_instances(set, (tsp_sample[]){rolling(10, 0, 50), rolling(10, 0, 2.1)}, 2);
    tsp_mat4 drawn[2];
    assert_ok(tsp_instances_draw(set, 0.5F, TSP_LAYOUT_COLUMNS, drawn, sizeof *drawn));
    assert_near(drawn[0].m[14], 500, 0);
    assert_near(drawn[1].m[14], 20.5, 1e-4);
    tsp_instances_destroy(set);
}

TEST(particles_need_no_definition) {
    tsp_particles *particles;
    assert_ok(tsp_particles_create(NULL, &particles, NULL));
    assert_ok(tsp_particles_tick(particles, TICK));
    assert_ok(tsp_particles_spawn(particles, ZERO, UP, 0));
    const tsp_particle *drawn;
    assert_int_equal(tsp_particles_draw(particles, 1, &drawn), 1);
    assert_near(drawn->age, TICK, 1e-6);
    tsp_particles_destroy(particles);
}

RUN_TESTS(
    cmocka_unit_test(instances_are_drawn_as_single_blends_in_either_layout_and_any_instruction_set),
    cmocka_unit_test(instances_come_go_and_teleport_without_streaks),
    cmocka_unit_test(a_fast_emitter_leaves_an_even_trail_and_no_streak_when_teleported),
    cmocka_unit_test(a_particle_flies_alike_at_any_tick_rate_and_dies_on_time),
    cmocka_unit_test(an_instance_that_is_added_and_then_fills_a_gap_does_not_streak),
    cmocka_unit_test(particles_need_no_definition))
