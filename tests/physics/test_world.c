#include "yard.h"

#include <truespin/ode.h>

#include "physics/step.h"
#include "support/host.h"

#include <ode/ode.h>
#include <stdlib.h>

/* Falling shapes of which some touch, some sleep and two are joined until the joint breaks. */
static tsp_world *make_busy_world(tsp_host host, int count) {
    tsp_world *world = make_drawn_world(host, G);
    add_bumps(world, 2, 0.2F, dv3(0, 0, 0));
    uint64_t seed = 1;
    tsp_joint_def joint = tsp_default_joint_def();
    for (int i = 0; i < count; i++) {
        tsp_vec3 place = random_vec3(&seed, i < 12 ? 1.5F : 50);
        dvec3 position = dv3(place.x, i < 20 ? 1 + 0.2 * i : 30 + i, place.z);
        joint.a = joint.b;
        joint.b = add_shape(world, shape_of_kind(i, 1), position, random_vec3(&seed, 1));
        joint.break_force = 30 * (float)i;
        if (i == 1 || i == 5) {
            joint.kind = i == 1 ? TSP_JOINT_ROPE : TSP_JOINT_HITCH;
            assert_ok(tsp_joint_create(world, &joint, NULL, NULL));
        }
    }
    return world;
}

static uint64_t hash_after(tsp_host host, int count, int ticks_a_second) {
    tsp_world *world = make_busy_world(host, count);
    for (int i = 0; i < 2 * ticks_a_second; i++) {
        tick(world, 1.0 / ticks_a_second);
    }
    uint64_t hash = tsp_world_hash(world);
    free_world(world);
    return hash;
}

TEST(tick_rates_threads_and_instruction_sets_give_identical_results) {
    tsp_host host = tsp_default_host();
    uint64_t expected = hash_after(host, 280, 5);
    assert_int_not_equal(hash_after(host, 279, 5), expected);
    host.simd = TSP_SIMD_BASELINE;
    assert_int_equal(hash_after(host, 280, 60), expected);
    host.simd = TSP_SIMD_AVX2;
    host.parallel_for = two_threads;
    assert_int_equal(hash_after(host, 280, 20), expected);
}

static void tick_worlds(void *context, size_t first, size_t end) {
    tsp_world **worlds = context;
    for (size_t i = first; i < end; i++) {
        run(worlds[i], 2);
    }
}

TEST(worlds_on_two_threads_do_not_affect_each_other) {
    tsp_world *worlds[4];
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        worlds[i] = make_busy_world(tsp_default_host(), 12);
    }
    two_threads(NULL, COUNT_OF(worlds), tick_worlds, worlds);
    uint64_t alone = hash_after(tsp_default_host(), 12, 10);
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        assert_int_equal(tsp_world_hash(worlds[i]), alone);
        free_world(worlds[i]);
    }
}

TEST(a_snapshot_goes_on_the_same_here_and_in_an_identical_world) {
    tsp_world *world = make_busy_world(tsp_default_host(), 20);
    tsp_world *other = make_busy_world(tsp_default_host(), 20);
    for (int round = 0; round < 5; round++) {
        size_t size = tsp_world_snapshot_size(world);
        char *snapshot = malloc(size);
        assert_result(tsp_world_save(world, snapshot, size - 1), TSP_LIMIT);
        assert_ok(tsp_world_save(world, snapshot, size));
        run(world, 1);
        uint64_t expected = tsp_world_hash(world);
        for (int i = 0; i < 2; i++) {
            assert_ok(tsp_world_restore(i ? other : world, snapshot, size, NULL));
            run(i ? other : world, 1);
            assert_int_equal(tsp_world_hash(i ? other : world), expected);
        }
        free(snapshot);
    }
    free_world(world);
    free_world(other);
}

TEST(a_body_that_wakes_is_still_touching_what_it_slept_on) {
    tsp_world *world = make_world(60, G);
    add_ground(world, NULL);
    tsp_body_id box = add_shape(world, shape_of_kind(0, 1), dv3(0, 0.5, 0), ZERO);
    add_shape(world, shape_of_kind(0, 1), dv3(9, 900, 0), ZERO);
    run(world, 1);
    assert_true(is_asleep(world, box));
    assert_ok(tsp_body_set_velocity(world, box, tsp_v3(1, 0, 0), ZERO));
    tick(world, 1);
    size_t count;
    tsp_world_events(world, &count);
    assert_int_equal(count, 0);
    assert_true(is_asleep(world, box));
    assert_ok(tsp_body_set_velocity(world, box, tsp_v3(0, 9, 0), ZERO));
    assert_true(tsp_body_same(await_event(world, TSP_CONTACT_END, 0.1).b, box));
    free_world(world);
}

typedef struct hover {
    tsp_world *world;
    tsp_body_id body;
    uint64_t steps;
} hover;

static void lift(void *context, const tsp_step *step) {
    hover *self = context;
    tsp_rigid *rigid = &step->rigids[self->body.index];
    tsp_world_push(self->world, 0, self->body.index, dv_scale(step->gravity, -rigid->mass),
                   rigid->position, 1);
    assert_result(tsp_body_destroy(self->world, self->body), TSP_WRONG_STATE);
    self->steps++;
}

TEST(a_participant_acts_in_each_step) {
    tsp_world *world = make_world(60, G);
    hover self = {world, add_shape(world, tsp_sphere_shape(1), dv3(0, 5, 0), ZERO), 0};
    tsp_participant hooks = {.context = &self, .before_step = lift};
    assert_ok(tsp_world_join(world, &hooks, &hooks));
    assert_ptr_equal(tsp_world_participant(world, &hooks), &self);
    tick(world, 0.2);
    tick(world, 1.0 / 25);
    assert_int_equal(self.steps, 12 + 3);
    assert_near(position_of(world, self.body).y, 5, 1e-12);
    free_world(world);
}

TEST(what_is_done_through_odes_handles_shows_in_the_world) {
    tsp_world *world = make_world(60, G);
    tsp_body_id ball = add_shape(world, tsp_sphere_shape(1), dv3(0, 0, 0), ZERO);
    dBodyID handle = tsp_ode_body(world, ball);
    dBodySetPosition(handle, 50, 0, 0);
    dBodyAddForce(handle, 60, 0, 0);
    dJointID rail = dJointCreateSlider(tsp_ode_world(world), NULL);
    dJointAttach(rail, handle, NULL);
    dJointSetSliderAxis(rail, 1, 0, 0);
    run(world, 1);
    assert_dvec3_near(position_of(world, ball), dv3(51, 0, 0), 1e-4);
    free_world(world);
}

TEST(a_free_body_falls_as_one_that_ode_steps_and_hands_ode_no_old_force) {
    tsp_world *world = make_world(60, G);
    tsp_shape shape = tsp_sphere_shape(1);
    tsp_body_def def = body_of(&shape, dv3(0, 0, 0));
    def.can_sleep = false;
    tsp_body_id ball = add(world, &def);
    dBodyID own = dBodyCreate(tsp_ode_world(world));
    run(world, 1);
    assert_near(position_of(world, ball).y, -G / 2 * (1 + 1.0 / 60), 1e-5);
    assert_near(position_of(world, ball).y, dBodyGetPosition(own)[1], 1e-9);
    assert_near(dBodyGetPosition(tsp_ode_body(world, ball))[1], dBodyGetPosition(own)[1], 1e-9);
    run(world, 1);
    assert_near(velocity_of(world, ball).y, -2 * G, 1e-5);
    free_world(world);
}

static void lift_after_step(void *context, const tsp_step *step) {
    (void)step;
    const hover *self = context;
    assert_ok(tsp_body_add_force(self->world, self->body, UP, ZERO));
}

TEST(a_force_added_after_a_step_acts_in_the_next_across_ticks_and_snapshots) {
    for (int rate = 10; rate <= 60; rate += 50) {
        tsp_world *world = make_world(60, 0);
        hover self = {world, add_shape(world, tsp_sphere_shape(1), dv3(0, 0, 0), ZERO), 0};
        tsp_participant hooks = {.context = &self, .after_step = lift_after_step};
        assert_ok(tsp_world_join(world, &hooks, &hooks));
        for (int i = 0; i < rate; i++) {
            char snapshot[1000];
            assert_ok(tsp_body_add_force(world, self.body, tsp_v3(2, 0, 0), ZERO));
            assert_ok(tsp_world_save(world, snapshot, sizeof snapshot));
            tick(world, 0.5);
            assert_ok(tsp_world_restore(world, snapshot, sizeof snapshot, NULL));
            tick(world, 1.0 / rate);
        }
        assert_vec3_near(velocity_of(world, self.body), tsp_v3(2, 59.0F / 60, 0), 1e-6);
        free_world(world);
    }
}

TEST(odes_random_seed_is_left_as_the_host_had_it) {
    dRandSetSeed(12345);
    hash_after(tsp_default_host(), 12, 10);
    assert_int_equal(dRandGetSeed(), 12345);
}

TEST(steady_ticks_allocate_nothing) {
    host_log log = {0};
    tsp_world *world = make_busy_world(logging_host(&log), 12);
    run(world, 3);
    size_t allocations = log.allocations;
    run(world, 2);
    assert_int_equal(log.allocations, allocations);
    free_world(world);
    assert_int_equal(log.live, 0);
}

TEST(bodies_come_and_go_and_old_ids_stay_stale) {
    tsp_world *world = make_drawn_world(tsp_default_host(), G);
    add_cracked_floor(world);
    tsp_body_id bodies[60] = {0};
    uint64_t seed = 2;
    for (int i = 0; i < 300; i++) {
        uint32_t slot = random_below(&seed, COUNT_OF(bodies));
        uint32_t row = slot / 8;
        tsp_body_id old = bodies[slot];
        assert_result(tsp_body_destroy(world, old), old.index ? TSP_OK : TSP_STALE_ID);
        bodies[slot] =
            add_shape(world, shape_of_kind(i, 1), dv3(2.0 * (slot % 8), 0.6, 2.0 * row), ZERO);
        assert_result(tsp_body_wake(world, old), TSP_STALE_ID);
        tick(world, 1.0 / 60);
    }
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        tsp_ray ray =
            tsp_ray_from(dv_add(position_of(world, bodies[i]), dv3(0, 5, 0)), tsp_v3(0, -1, 0), 9);
        tsp_ray_hit hit;
        assert_ok(tsp_world_cast_ray(world, &ray, &hit));
        assert_true(!bodies[i].index || tsp_body_same(hit.body, bodies[i]));
    }
    free_world(world);
}

TEST(a_body_in_a_destroyed_ones_place_begins_its_own_contacts) {
    tsp_world *world = make_world(60, G);
    add_ground(world, NULL);
    for (int life = 0; life < 3; life++) {
        tsp_body_id box = add_shape(world, tsp_box_shape(CAR_SIZE), dv3(0, 0.3, 0), ZERO);
        tick(world, 0.1);
        size_t count;
        const tsp_contact_event *events = tsp_world_events(world, &count);
        assert_int_equal(count, 1);
        assert_int_equal(events->kind, TSP_CONTACT_BEGIN);
        assert_ok(tsp_body_destroy(world, box));
    }
    tick(world, 0.1);
    size_t count;
    tsp_world_events(world, &count);
    assert_int_equal(count, 0);
    free_world(world);
}

TEST(the_events_of_many_landings_come_in_order_of_time) {
    tsp_world *world = make_world(60, G);
    add_ground(world, NULL);
    for (int i = 0; i < 100; i++) {
        add_shape(world, tsp_box_shape(CAR_SIZE), dv3(5 * i, 0.4 + 0.002 * (i * 37 % 100), 0),
                  ZERO);
    }
    tick(world, 0.3);
    size_t count;
    const tsp_contact_event *events = tsp_world_events(world, &count);
    assert_int_equal(count, 200);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(events[i].kind, i % 2 ? TSP_CONTACT_IMPACT : TSP_CONTACT_BEGIN);
        assert_true(i == 0 || events[i].fraction >= events[i - 1].fraction);
    }
    free_world(world);
}

TEST(a_joints_handle_takes_odes_own_motor) {
    tsp_world *world = make_world(60, 0);
    tsp_joint_def def = tsp_default_joint_def();
    def.kind = TSP_JOINT_HINGE;
    def.b = add_shape(world, tsp_sphere_shape(1), dv3(0, 0, 0), ZERO);
    tsp_joint_id hinge;
    assert_ok(tsp_joint_create(world, &def, &hinge, NULL));
    dJointID handle = tsp_ode_joint(world, hinge);
    assert_ptr_equal(dJointGetBody(handle, 0), tsp_ode_body(world, def.b));
    dJointSetHingeParam(handle, dParamVel, 2);
    dJointSetHingeParam(handle, dParamFMax, 1e6);
    run(world, 1);
    assert_near(dJointGetHingeAngle(handle), 2, 0.05);
    assert_ok(tsp_joint_destroy(world, hinge));
    assert_null(tsp_ode_joint(world, hinge));
    free_world(world);
}

TEST(a_sleeper_keeps_its_user_and_wakes_when_told_or_when_gravity_turns) {
    tsp_world *world = make_world(60, G);
    add_static_box(world, tsp_v3(9, 1, 9), dv3(0, -0.5, 0));
    tsp_shape shape = tsp_sphere_shape(1);
    tsp_body_def def = body_of(&shape, dv3(0, 1, 0));
    def.user = &shape;
    tsp_body_id ball = add(world, &def);
    run(world, 3);
    assert_true(is_asleep(world, ball));
    assert_ok(tsp_body_wake(world, ball));
    assert_false(is_asleep(world, ball));
    run(world, 3);
    assert_true(is_asleep(world, ball));
    assert_ok(tsp_world_set_gravity(world, UP));
    run(world, 1);
    assert_near(velocity_of(world, ball).y, 1, 0.02);
    assert_ptr_equal(tsp_body_user(world, ball), &shape);
    assert_ok(tsp_body_destroy(world, ball));
    add(world, &def);
    assert_null(tsp_body_user(world, ball));
    free_world(world);
}

RUN_TESTS(cmocka_unit_test(tick_rates_threads_and_instruction_sets_give_identical_results),
          cmocka_unit_test(worlds_on_two_threads_do_not_affect_each_other),
          cmocka_unit_test(a_snapshot_goes_on_the_same_here_and_in_an_identical_world),
          cmocka_unit_test(a_body_that_wakes_is_still_touching_what_it_slept_on),
          cmocka_unit_test(a_participant_acts_in_each_step),
          cmocka_unit_test(what_is_done_through_odes_handles_shows_in_the_world),
          cmocka_unit_test(a_free_body_falls_as_one_that_ode_steps_and_hands_ode_no_old_force),
          cmocka_unit_test(a_force_added_after_a_step_acts_in_the_next_across_ticks_and_snapshots),
          cmocka_unit_test(odes_random_seed_is_left_as_the_host_had_it),
          cmocka_unit_test(steady_ticks_allocate_nothing),
          cmocka_unit_test(bodies_come_and_go_and_old_ids_stay_stale),
          cmocka_unit_test(a_body_in_a_destroyed_ones_place_begins_its_own_contacts),
          cmocka_unit_test(the_events_of_many_landings_come_in_order_of_time),
          cmocka_unit_test(a_joints_handle_takes_odes_own_motor),
          cmocka_unit_test(a_sleeper_keeps_its_user_and_wakes_when_told_or_when_gravity_turns))
