/* Vehicles among bridges, walls and each other. */
#include "rig.h"

#include <truespin/joint.h>

#include "base/dmaths.h"

enum {
    MOST_PLANKS = 30,
    LONG_BRIDGE = 210, /* too many planks for ODE's direct solver */
    CRASHING_CARS = 32,
    WALL_ROWS = 12,
    WALL_COLUMNS = 17
};

typedef struct bridge {
    int planks;
    tsp_joint_id hinges[LONG_BRIDGE + 1];
    double end; /* its far end's Z */
} bridge;

static tsp_joint_id add_hinge(rig *test, tsp_body_id a, tsp_vec3 on_a, tsp_body_id b, float on_b) {
    tsp_joint_def def = tsp_default_joint_def();
    def.kind = TSP_JOINT_HINGE;
    def.axis = tsp_v3(1, 0, 0);
    def.a = a;
    def.b = b;
    def.anchor_a = on_a;
    def.anchor_b.z = on_b;
    tsp_joint_id hinge;
    assert_ok(tsp_joint_create(test->world, &def, &hinge, NULL));
    return hinge;
}

/* Planks of 4 by 1 m that hang in an arc from the origin, between two banks. */
static bridge add_bridge(rig *test, int planks, float mass, float end_slope) {
    bridge made = {.planks = planks};
    tsp_vec3 at = tsp_v3(0, -0.05F, 0);
    tsp_body_id last = TSP_NO_BODY;
    for (int i = 0; i < planks; i++) {
        float slope = end_slope * (1 - (float)(2 * i + 1) / (float)planks);
        tsp_quat rotation = tsp_quat_about(tsp_v3(1, 0, 0), slope);
        tsp_vec3 along = tsp_quat_rotate(rotation, tsp_v3(0, 0, 1));
        dvec3 middle = dv_from(tsp_vec3_add_scaled(at, along, 0.5F));
        tsp_body_id plank = add_box(test, TSP_BODY_DYNAMIC, tsp_v3(4, 0.1F, 0.96F), middle, mass);
        assert_ok(tsp_body_teleport(test->world, plank, middle, rotation));
        made.hinges[i] = add_hinge(test, last, i ? tsp_v3(0, 0, 0.5F) : at, plank, -0.5F);
        at = tsp_vec3_add(at, along);
        last = plank;
    }
    made.hinges[planks] = add_hinge(test, TSP_NO_BODY, at, last, 0.5F);
    made.end = at.z;
    add_box(test, TSP_BODY_STATIC, tsp_v3(10, 1, 40), dv3(0, -0.5, -20.05), 1);
    add_box(test, TSP_BODY_STATIC, tsp_v3(10, 1, 400), dv3(0, -0.5, made.end + 200.05), 1);
    return made;
}

TEST(a_car_crosses_a_bridge_of_hinged_planks_that_stays_closed) {
    static const char *const cars[] = {"sports", "van", "rally", "tow-truck"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 9; trial++) {
        rig test = rig_empty(USUAL);
        tsp_vehicle_def def = builtin(cars[trial % 4]);
        int planks = trial < 8 ? 10 + (int)random_below(&seed, MOST_PLANKS - 9) : LONG_BRIDGE;
        float mass = def.chassis.mass / random_between(&seed, 20, 100);
        bridge span = add_bridge(&test, planks, mass, random_between(&seed, 0.02F, 0.15F));
        float speed = trial < 8 ? random_between(&seed, 3, 10) : 15;
        add_car(&test, &def, (tsp_placement){{0, 0, -8}, 0, speed});
        double height = car_state(&test).position.y;
        for (int tick = 0; car_state(&test).position.z < span.end + 4; tick++) {
            assert_below(tick, 200);
            tsp_vehicle_state now = car_state(&test);
            rig_cruise(&test, 0.1, speed, (float)(-0.02 * now.position.x - now.forward.x));
            assert_below(now.position.y, height + 0.5);
            for (int i = 0; i <= planks; i++) {
                assert_below(tsp_joint_get_state(test.world, span.hinges[i]).gap, 0.01);
            }
        }
        assert_above(car_state(&test).position.y, 0);
        rig_free(&test);
    }
}

/* The depth to which two vehicles' first boxes overlap, by the separating axis test. */
static double overlap_of(const rig *test, tsp_vehicle *const cars[2], tsp_chassis_box box) {
    dmat3 axes[2];
    dvec3 apart = dv3(0, 0, 0);
    for (int i = 0; i < 2; i++) {
        tsp_body_state state = tsp_body_get_state(test->world, tsp_vehicle_body(cars[i]));
        axes[i] = dq_matrix(dq_from(state.rotation));
        apart = dv_sub(dv_add(state.position, dm_apply(&axes[i], dv_from(box.centre))), apart);
    }
    const dvec3 edges[6] = {axes[0].x, axes[0].y, axes[0].z, axes[1].x, axes[1].y, axes[1].z};
    double least = INFINITY;
    for (int k = 0; k < 15 && least > 0; k++) {
        dvec3 axis = k < 6 ? edges[k] : dv_cross(edges[k % 3], edges[1 + k / 3]);
        axis = dv_unit_or(axis, edges[0]);
        dvec3 reach =
            dv_add(dv_abs(dm_unapply(&axes[0], axis)), dv_abs(dm_unapply(&axes[1], axis)));
        least = dmin(least, dv_dot(reach, dv_from(box.size)) / 2 - fabs(dv_dot(apart, axis)));
    }
    return least;
}

TEST(cars_in_a_pile_up_overlap_by_under_15_cm) {
    static const char *const names[] = {"sports", "van", "rally"};
    uint64_t seed = 2;
    for (int trial = 0; trial < 6; trial++) {
        rig test = rig_empty((rates){60, 60});
        add_plane(&test, 0, 1);
        tsp_vehicle_def def = builtin(names[trial % 3]);
        float speed = random_between(&seed, 10, 45);
        tsp_vehicle *cars[CRASHING_CARS];
        for (int i = 0; i < CRASHING_CARS; i++) {
            int ring = i / 8;
            float heading = (float)(i * TSP_TAU / 8) + random_between(&seed, -0.05F, 0.05F);
            double radius = 12 + 8 * ring + random_between(&seed, 0, 2);
            dvec3 start = dv3(-radius * sinf(heading), 0, -radius * cosf(heading));
            cars[i] = add_car(&test, &def, (tsp_placement){start, heading, speed});
        }
        for (int tick = 0; tick < 200; tick++) {
            rig_tick(&test);
            for (int i = 0; i < CRASHING_CARS; i++) {
                for (int k = 0; k < i; k++) {
                    tsp_vehicle *pair[2] = {cars[i], cars[k]};
                    assert_below(overlap_of(&test, pair, def.chassis.boxes[0]), 0.15);
                }
            }
        }
        rig_free(&test);
    }
}

/* A brick that a flat front strikes without a bounce leaves at the truck's speed. */
TEST(a_truck_goes_through_a_wall_and_fires_no_brick_off) {
    rig test = rig_empty(USUAL);
    add_plane(&test, 0, 1);
    tsp_vehicle_def def = builtin("tow-truck");
    add_car(&test, &def, (tsp_placement){{0, 0, -14}, 0, 15});
    tsp_body_id bricks[WALL_ROWS * WALL_COLUMNS];
    size_t count = 0;
    for (int row = 0; row < WALL_ROWS; row++) {
        for (int column = 0; column < WALL_COLUMNS - row % 2; column++) {
            dvec3 place = dv3((column + 0.5 * (row % 2) - 8) * 0.402, 0.1 + 0.2 * row, 0);
            bricks[count++] = add_box(&test, TSP_BODY_DYNAMIC, tsp_v3(0.4F, 0.2F, 0.2F), place, 15);
        }
    }
    for (int tick = 0; tick < 22; tick++) {
        rig_cruise(&test, 0.1, 15, 0);
        for (size_t i = 0; i < count; i++) {
            tsp_body_state brick = tsp_body_get_state(test.world, bricks[i]);
            assert_below(tsp_vec3_length(brick.velocity), 1.5 * 15);
            assert_above(brick.position.y, 0);
        }
    }
    assert_above(car_state(&test).position.z, 8);
    rig_free(&test);
}

RUN_TESTS(cmocka_unit_test(a_car_crosses_a_bridge_of_hinged_planks_that_stays_closed),
          cmocka_unit_test(cars_in_a_pile_up_overlap_by_under_15_cm),
          cmocka_unit_test(a_truck_goes_through_a_wall_and_fires_no_brick_off))
