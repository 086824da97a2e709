/* A fleet in the smallest of physics engines: free bodies over the plane y = 0. */
#include "rig.h"

#include <truespin/fleet.h>

#include <string.h>

#define BODIES 2

typedef struct toy_engine {
    tsp_body_motion bodies[BODIES];
    tsp_vec3 inertia[BODIES], force[BODIES], torque[BODIES];
} toy_engine;

static toy_engine toy;
static tsp_fleet *fleet;
static tsp_error error;

static void get_body(void *user, tsp_body_id body, tsp_body_motion *motion) {
    *motion = ((toy_engine *)user)->bodies[body.index];
}

static void move_body(void *user, tsp_body_id body, const tsp_body_motion *motion) {
    tsp_body_motion *own = &((toy_engine *)user)->bodies[body.index];
    float inverse_mass = own->inverse_mass;
    *own = *motion;
    own->inverse_mass = inverse_mass;
}

static void cast_wheels(void *user, tsp_body_id chassis, const tsp_wheel_cast *casts, size_t count,
                        tsp_wheel_contact *contacts) {
    (void)user, (void)chassis;
    for (size_t i = 0; i < count; i++) {
        tsp_dvec3 from = casts[i].origin;
        tsp_dvec3 way = casts[i].direction;
        double distance = way.y < 0 ? from.y / -way.y : -1;
        contacts[i].found = distance >= 0 && distance <= casts[i].length + 2 * casts[i].radius;
        contacts[i].point = (tsp_dvec3){from.x + distance * way.x, 0, from.z + distance * way.z};
        contacts[i].normal = (tsp_dvec3){0, 1, 0};
    }
}

static void apply_force(void *user, tsp_body_id body, tsp_vec3 force, tsp_vec3 torque) {
    ((toy_engine *)user)->force[body.index] = force;
    ((toy_engine *)user)->torque[body.index] = torque;
}

static void move(int i, float seconds) {
    tsp_body_motion *body = &toy.bodies[i];
    tsp_vec3 pull = tsp_vec3_add_scaled(tsp_v3(0, (float)-G, 0), toy.force[i], body->inverse_mass);
    tsp_vec3 own = tsp_quat_rotate(tsp_quat_inverse(body->rotation), toy.torque[i]);
    own = tsp_v3(own.x / toy.inertia[i].x, own.y / toy.inertia[i].y, own.z / toy.inertia[i].z);
    body->velocity = tsp_vec3_add_scaled(body->velocity, pull, seconds);
    body->angular_velocity =
        tsp_vec3_add_scaled(body->angular_velocity, tsp_quat_rotate(body->rotation, own), seconds);
    body->position.x += body->velocity.x * seconds;
    body->position.y += body->velocity.y * seconds;
    body->position.z += body->velocity.z * seconds;
    body->rotation = tsp_quat_normalize(tsp_quat_mul(
        tsp_quat_from_turn(tsp_vec3_scale(body->angular_velocity, seconds)), body->rotation));
}

static void run(double hz, double seconds) {
    for (long steps = lround(hz * seconds); steps > 0; steps--) {
        assert_ok(tsp_fleet_step(fleet, 1 / hz));
        for (int i = 0; i < BODIES && toy.bodies[i].inverse_mass > 0; i++) {
            move(i, (float)(1 / hz));
        }
        assert_ok(tsp_fleet_end_tick(fleet));
    }
}

static tsp_fleet_def callbacks(void) {
    tsp_fleet_def def = tsp_default_fleet_def();
    def.user = &toy;
    def.get_body = get_body;
    def.move_body = move_body;
    def.cast_wheels = cast_wheels;
    def.apply_force = apply_force;
    return def;
}

static void open_fleet(void) {
    tsp_fleet_def def = callbacks();
    toy = (toy_engine){0};
    assert_ok(tsp_fleet_create(&def, &fleet, &error));
}

static tsp_vehicle *add(uint32_t body, const tsp_vehicle_def *def, tsp_placement at) {
    tsp_vehicle *car;
    toy.bodies[body] = (tsp_body_motion){.rotation.w = 1, .inverse_mass = 1 / def->chassis.mass};
    toy.inertia[body] = def->chassis.inertia;
    assert_ok(tsp_fleet_add(fleet, def, (tsp_body_id){body, 1}, TSP_NO_BODY, &car, &error));
    assert_ok(tsp_vehicle_place(car, at, &error));
    return car;
}

TEST(mistakes_in_setting_up_are_refused_at_once) {
    tsp_fleet_def incomplete = callbacks();
    incomplete.cast_wheels = NULL;
    assert_result(tsp_fleet_create(&incomplete, &fleet, &error), TSP_INVALID);
    assert_contains(error.message, "cast_wheels");

    open_fleet();
    tsp_vehicle_def def = builtin("van");
    tsp_vehicle *car = add(0, &def, (tsp_placement){0});
    tsp_vehicle *twin;
    assert_result(tsp_fleet_add(fleet, &def, tsp_vehicle_body(car), TSP_NO_BODY, &twin, &error),
                  TSP_INVALID);
    assert_contains(error.message, "belongs to a vehicle already");
    assert_result(tsp_fleet_add(fleet, NULL, TSP_NO_BODY, TSP_NO_BODY, &twin, &error), TSP_INVALID);

    static char saved[8192];
    def.suspension.stiffness *= 2;
    twin = add(1, &def, (tsp_placement){.point = {10, 0, 0}});
    assert_result(tsp_vehicle_hitch(car, twin, NULL, &error), TSP_INVALID);
    assert_ok(tsp_vehicle_save(car, saved, sizeof saved));
    assert_result(tsp_vehicle_restore(twin, saved, sizeof saved), TSP_BAD_FORMAT);
    assert_result(tsp_vehicle_restore(car, saved, 100), TSP_BAD_FORMAT);
    assert_result(tsp_vehicle_restore(car, NULL, 100), TSP_BAD_FORMAT);
    assert_ok(tsp_vehicle_restore(car, saved, sizeof saved));
    tsp_fleet_destroy(fleet);
}

TEST(a_car_takes_a_new_mass_and_centre_once_its_body_has_them) {
    static const double hz[] = {60, 10};
    for (size_t i = 0; i < COUNT_OF(hz); i++) {
        open_fleet();
        tsp_vehicle_def def = builtin("reference");
        tsp_vehicle *car = add(0, &def, (tsp_placement){.speed = 20});
        run(hz[i], 1);
        def.chassis.mass = 1800;
        def.chassis.centre_of_mass.z = 0.3F;
        assert_result(tsp_vehicle_set_def(car, &def, &error), TSP_INVALID);
        assert_contains(error.message, "the body has a mass of 1200 kg");
        toy.bodies[0].inverse_mass = 1 / def.chassis.mass;
        toy.bodies[0].position.z += 0.3;
        assert_ok(tsp_vehicle_set_def(car, &def, &error));
        for (int tenth = 0; tenth < 50; tenth++) {
            run(hz[i], 0.1);
            assert_near(toy.bodies[0].velocity.y, 0, 0.15);
        }
        assert_within_percent(tsp_vehicle_get_wheel(car, 0).load, 1800 * G / 2 * 1.6 / 2.6, 1);
        tsp_fleet_destroy(fleet);
    }
}

/* The controls come from the fleet's clock, so a rollback must restore that too. */
static tsp_controls weave(void *user, const tsp_vehicle *car, double time, double seconds) {
    (void)user, (void)car, (void)seconds;
    return (tsp_controls){.throttle = 0.5F, .steer = 0.2F * (float)sin(3 * time)};
}

TEST(a_rollback_restores_the_clock_the_definition_and_the_damage) {
    open_fleet();
    tsp_vehicle_def def = builtin("rally");
    tsp_vehicle *car = add(0, &def, (tsp_placement){.speed = 10});
    tsp_vehicle_set_driver(car, weave, NULL);
    def.suspension.stiffness *= 1.5F;
    assert_ok(tsp_vehicle_set_def(car, &def, &error));
    assert_ok(tsp_vehicle_set_damage(car, 2, (tsp_wheel_damage){.puncture = 0.5F}, &error));
    run(20, 0.5);
    static char saved[8192];
    assert_ok(tsp_vehicle_save(car, saved, sizeof saved));
    toy_engine saved_engine = toy;
    double saved_time = tsp_fleet_time(fleet);
    run(20, 1);
    tsp_dvec3 first = toy.bodies[0].position;

    def.fuel.mass = def.fuel.mass > 0 ? 0 : 50;
    def.tyre.mu = 0.2F;
    assert_ok(tsp_vehicle_set_def(car, &def, &error));
    assert_ok(tsp_vehicle_set_damage(car, 2, (tsp_wheel_damage){.torn_off = true}, &error));
    run(20, 0.5);
    toy = saved_engine;
    assert_ok(tsp_vehicle_restore(car, saved, sizeof saved));
    assert_ok(tsp_fleet_set_time(fleet, saved_time));
    run(20, 1);
    assert_near(distance_between(toy.bodies[0].position, first), 0, 0);
    assert_int_not_equal(tsp_fleet_set_time(fleet, NAN), TSP_OK);
    tsp_fleet_destroy(fleet);
}

TEST(fuel_a_turbo_a_converter_and_a_wake_act_as_in_the_built_in_world) {
    static const double hz[] = {60, 10};
    tsp_vehicle_def def = builtin("van");
    def.fuel = (tsp_fuel_def){300, 0.28F, {0, 0.4F, -1}};
    def.turbo = (tsp_turbo_def){0.4F, 1, 3000};
    def.converter = (tsp_converter_def){2200, 2, 2500};
    def.slipstream = (tsp_slipstream_def){0.5F, 0.5F};
    const tsp_placement ahead = {.point = {0, 0, 10}};
    const tsp_controls controls = {.throttle = 0.7F};
    rig ours = rig_flat(USUAL, &def, 0);
    assert_ok(tsp_vehicle_set_controls(add_car(&ours, &def, ahead), controls));
    tsp_vehicle_state expected = rig_drive(&ours, 10, controls);
    assert_true(expected.slipstream > 0.3F && expected.turbo_pressure > 0.3F);
    rig_free(&ours);
    for (size_t i = 0; i < COUNT_OF(hz); i++) {
        open_fleet();
        tsp_vehicle *car = add(0, &def, (tsp_placement){0});
        assert_ok(tsp_vehicle_set_controls(car, controls));
        assert_ok(tsp_vehicle_set_controls(add(1, &def, ahead), controls));
        run(hz[i], 10);
        tsp_vehicle_state now = tsp_vehicle_get_state(car);
        assert_within_percent(now.speed, expected.speed, 1);
        assert_within_percent(300 - now.fuel, 300 - expected.fuel, 1);
        assert_within_percent(now.turbo_pressure, expected.turbo_pressure, 2);
        assert_within_percent(now.slipstream, expected.slipstream, 2);
        tsp_fleet_destroy(fleet);
    }
}

#define WALL_Z 10

/* The centre of mass stands for the whole chassis. */
static float sweep_to_wall(void *user, tsp_body_id chassis, tsp_vec3 motion,
                           tsp_wheel_contact *contact) {
    double gap = WALL_Z - ((toy_engine *)user)->bodies[chassis.index].position.z;
    *contact = (tsp_wheel_contact){.found = gap < motion.z, .normal = {0, 0, -1}};
    return (float)gap * tsp_vec3_length(motion) / motion.z;
}

TEST(a_long_step_ends_just_inside_a_wall_with_all_its_momentum) {
    for (int i = 0; i < 10; i++) {
        tsp_fleet_def swept = callbacks();
        swept.sweep_chassis = sweep_to_wall;
        toy = (toy_engine){0};
        assert_ok(tsp_fleet_create(&swept, &fleet, &error));
        tsp_vehicle_def def = builtin("reference");
        tsp_vehicle *car = add(0, &def, (tsp_placement){.point.z = 0.29 * i, .speed = 30});
        while (toy.bodies[0].position.z < WALL_Z) {
            run(10, 0.1);
        }
        assert_below(toy.bodies[0].position.z, WALL_Z + 0.1);
        assert_near(tsp_vehicle_get_state(car).speed, 30, 0.01);
        tsp_fleet_destroy(fleet);
    }
}

RUN_TESTS(cmocka_unit_test(mistakes_in_setting_up_are_refused_at_once),
          cmocka_unit_test(a_long_step_ends_just_inside_a_wall_with_all_its_momentum),
          cmocka_unit_test(a_car_takes_a_new_mass_and_centre_once_its_body_has_them),
          cmocka_unit_test(a_rollback_restores_the_clock_the_definition_and_the_damage),
          cmocka_unit_test(fuel_a_turbo_a_converter_and_a_wake_act_as_in_the_built_in_world))
