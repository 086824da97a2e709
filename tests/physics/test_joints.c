#include "yard.h"

#include "support/host.h"

#include <ode/ode.h>

static tsp_joint_def joint_of(tsp_joint_kind kind, tsp_body_id a, tsp_body_id b) {
    tsp_joint_def def = tsp_default_joint_def();
    def.kind = kind;
    def.a = a;
    def.b = b;
    return def;
}

static tsp_joint_id join(tsp_world *world, const tsp_joint_def *def) {
    tsp_joint_id joint;
    assert_ok(tsp_joint_create(world, def, &joint, NULL));
    return joint;
}

TEST(a_pendulum_swings_with_its_period_and_pulls_its_weight) {
    for (int kind = 0; kind < 2; kind++) {
        tsp_world *world = make_world(60, G);
        tsp_body_id bob =
            add_shape(world, tsp_sphere_shape(0.2F), dv3(0, -2, 0), tsp_v3(0.3F, 0, 0));
        tsp_joint_def def = joint_of(kind ? TSP_JOINT_ROPE : TSP_JOINT_BALL, TSP_NO_BODY, bob);
        def.anchor_b.y = kind ? 0 : 2;
        def.length = 2;
        tsp_joint_id joint = join(world, &def);
        tick(world, TSP_TAU * sqrt(2 / G));
        assert_dvec3_near(position_of(world, bob), dv3(0, -2, 0), 0.003);
        assert_vec3_near(tsp_joint_get_state(world, joint).force, tsp_v3(0, (float)G, 0), 0.1);
        free_world(world);
    }
}

TEST(a_hitch_stops_at_each_limit_without_passing_it) {
    for (int trial = 0; trial < 6; trial++) {
        tsp_world *world = make_world(60, 0);
        tsp_body_id post = add_static_box(world, tsp_v3(1, 1, 1), dv3(0, 0, 0));
        tsp_body_id trailer = add_shape(world, shape_of_kind(0, 2), dv3(0, 0, -1), ZERO);
        tsp_joint_def def = joint_of(TSP_JOINT_HITCH, post, trailer);
        def.anchor_b.z = 1;
        tsp_joint_id joint = join(world, &def);
        int axis = trial / 2;
        float sign = trial % 2 ? -1 : 1;
        const float limits[] = {def.yaw_limit, def.pitch_limit, def.roll_limit};
        tsp_vec3 torque = tsp_v3(axis == 1 ? sign : 0, axis == 0 ? sign : 0, axis == 2 ? sign : 0);
        float angle = 0;
        for (int i = 0; i < 120; i++) {
            assert_ok(tsp_body_add_force(world, trailer, ZERO, tsp_vec3_scale(torque, 4)));
            tick(world, 1.0 / 60);
            tsp_joint_state now = tsp_joint_get_state(world, joint);
            angle = sign * (axis == 0 ? now.yaw : axis == 1 ? now.pitch : now.roll);
            assert_below(angle, limits[axis] + 0.005);
            assert_below(now.gap, 0.005);
        }
        assert_near(angle, limits[axis], 0.005);
        free_world(world);
    }
}

TEST(a_motor_drives_a_hinge_or_a_slider_to_its_stop) {
    for (int trial = 0; trial < 4; trial++) {
        tsp_world *world = make_world(60, 0);
        bool hinge = trial % 2;
        tsp_shape box = shape_of_kind(0, 1);
        tsp_body_def frame = body_of(&box, dv3(0, 0, 0));
        frame.kind = trial < 2 ? TSP_BODY_STATIC : TSP_BODY_KINEMATIC;
        tsp_body_id door = add_shape(world, box, dv3(0, 0, 0), ZERO);
        tsp_joint_def def =
            joint_of(hinge ? TSP_JOINT_HINGE : TSP_JOINT_SLIDER, add(world, &frame), door);
        def.limited = true;
        def.upper = 1;
        tsp_joint_id joint = join(world, &def);
        assert_ok(tsp_joint_set_motor(world, joint, 0.5F, 100));
        run(world, 1);
        assert_near(tsp_joint_get_state(world, joint).position, 0.5, 0.01);
        run(world, 2);
        assert_near(position_of(world, door).y, hinge ? 0 : 1, 0.02);
        assert_quat_near_deg(tsp_body_get_state(world, door).rotation,
                             tsp_quat_about(UP, hinge ? 1 : 0), 1.5);
        free_world(world);
    }
}

TEST(a_slowly_driven_joint_stays_awake_until_its_stop) {
    for (int hinge = 0; hinge < 2; hinge++) {
        tsp_world *world = make_world(60, G);
        tsp_body_id arm = add_shape(world, tsp_box_shape(CAR_SIZE), dv3(0, 0, 0), ZERO);
        tsp_joint_def def = joint_of(hinge ? TSP_JOINT_HINGE : TSP_JOINT_SLIDER, TSP_NO_BODY, arm);
        def.limited = true;
        def.upper = 0.02F;
        tsp_joint_id joint = join(world, &def);
        assert_ok(tsp_joint_set_motor(world, joint, 0.004F, 100));
        run(world, 4);
        assert_near(tsp_joint_get_state(world, joint).position, 0.016, 1e-4);
        run(world, 4);
        assert_near(tsp_joint_get_state(world, joint).position, 0.02, 1e-3);
        assert_true(is_asleep(world, arm));
        free_world(world);
    }
}

TEST(a_rope_is_slack_then_tows_and_never_stretches) {
    tsp_world *world = make_world(10, 0);
    tsp_body_id truck = add_shape(world, shape_of_kind(0, 1), dv3(0, 0, 2), tsp_v3(0, 0, 10));
    tsp_body_id wreck = add_shape(world, shape_of_kind(0, 1), dv3(0, 0, 0), ZERO);
    tsp_joint_def def = joint_of(TSP_JOINT_ROPE, truck, wreck);
    def.length = 5.5F;
    tsp_joint_id rope = join(world, &def);
    for (int i = 1; i <= 10; i++) {
        tick(world, 0.1);
        assert_near(tsp_joint_get_state(world, rope).gap, dmin(2 + i, 5.5), 1e-4);
    }
    assert_near(velocity_of(world, wreck).z, 5, 1e-4);
    free_world(world);
}

TEST(a_joint_breaks_past_its_strength_and_goes_with_its_body) {
    tsp_world *world = make_drawn_world(tsp_default_host(), G);
    tsp_body_id post = add_static_box(world, tsp_v3(1, 1, 1), dv3(5, 0, 0));
    tsp_body_id signs[2];
    tsp_joint_id joints[2];
    for (int i = 0; i < 2; i++) {
        signs[i] = add_shape(world, shape_of_kind(0, 1), dv3(5, 0, 4 * i - 2), ZERO);
        tsp_joint_def def = joint_of(TSP_JOINT_FIXED, post, signs[i]);
        def.break_force = i ? 9 : 11;
        joints[i] = join(world, &def);
    }
    run(world, 1);
    assert_near(position_of(world, signs[0]).y, 0, 0.002);
    assert_true(tsp_joint_get_state(world, joints[1]).broken);
    assert_below(position_of(world, signs[1]).y, -4);
    assert_ok(tsp_body_destroy(world, post));
    assert_false(tsp_joint_exists(world, joints[0]));
    run(world, 1);
    for (int i = 0; i < 2; i++) {
        assert_below(position_of(world, signs[i]).y, -4);
        assert_vec3_near(
            tsp_node_world_pose(scene_of(world), tsp_body_node(world, signs[i])).position,
            dv_to_float(position_of(world, signs[i])), 1e-4);
    }
    free_world(world);
}

static tsp_vec3 drawn_point(tsp_world *world, tsp_node_id node, tsp_vec3 point) {
    tsp_mat4 matrix = tsp_node_drawn_matrix(scene_of(world), node);
    return tsp_mat4_point(&matrix, point);
}

TEST(a_train_of_trailers_stays_closed_as_drawn) {
    host_log log = {0};
    tsp_world *world = make_drawn_world(logging_host(&log), 0);
    tsp_shape box = tsp_box_shape(CAR_SIZE);
    tsp_body_id cars[4];
    tsp_joint_def def = joint_of(TSP_JOINT_HITCH, TSP_NO_BODY, TSP_NO_BODY);
    def.anchor_a.z = -2.5F;
    def.anchor_b.z = 2.5F;
    for (int i = 0; i < 4; i++) {
        box.position.y = i % 2 ? 0.2F : 0;
        def.a = def.b;
        def.b = cars[i] = add_shape(world, box, dv3(0, 0, -5 * i), tsp_v3(0, 0, 20));
        if (i > 0) {
            join(world, &def);
        }
    }
    uint64_t seed = 1;
    for (int i = 0; i < 15; i++) {
        assert_ok(
            tsp_body_add_force(world, cars[i % 4], random_vec3(&seed, 9), random_vec3(&seed, 9)));
        tick(world, 0.2);
        for (int frame = 0; frame <= 8; frame++) {
            assert_ok(tsp_scene_update(scene_of(world), (float)frame / 8));
            for (int k = 1; k < 4; k++) {
                assert_vec3_near(
                    drawn_point(world, tsp_body_node(world, cars[k - 1]), def.anchor_a),
                    drawn_point(world, tsp_body_node(world, cars[k]), def.anchor_b), 0.01);
            }
        }
        assert_vec3_near(drawn_point(world, tsp_body_node(world, cars[3]), ZERO),
                         dv_to_float(position_of(world, cars[3])), 1e-3);
    }
    assert_int_equal(log.warnings, 0);
    free_world(world);
}

enum {
    MOST_LINKS = 20,
    /* Too many hinges or ball joints for ODE's direct solver. */
    LONG_CHAIN = 350
};

/* Links of 1 kg from the origin, `angle` from straight down, with a ball of `mass` on the last. */
static void add_chain(tsp_world *world, tsp_joint_kind kind, int links, float length, float mass,
                      float angle, tsp_body_id *bodies, tsp_joint_id *joints) {
    float link = length / (float)links;
    tsp_joint_def joint = joint_of(kind, TSP_NO_BODY, TSP_NO_BODY);
    joint.axis = tsp_v3(0, 0, 1);
    joint.anchor_b.y = link / 2;
    for (int i = 0; i <= links; i++) {
        tsp_shape shape =
            i < links ? tsp_box_shape(tsp_v3(0.04F, link, 0.04F)) : tsp_sphere_shape(0.3F);
        tsp_quat rotation = tsp_quat_about(joint.axis, angle);
        tsp_body_def def = body_of(
            &shape, dv_from(tsp_quat_rotate(rotation, tsp_v3(0, -link * ((float)i + 0.5F), 0))));
        def.rotation = rotation;
        def.mass = i < links ? 1 : mass;
        def.filter = (tsp_filter){2, 1};
        joint.a = joint.b;
        joint.b = bodies[i] = add(world, &def);
        joint.anchor_a.y = i ? -link / 2 : 0;
        joints[i] = join(world, &joint);
    }
}

static void fail_on_message(int number, const char *format, va_list arguments) {
    (void)arguments;
    fail_msg("ODE's message %d: %s", number, format);
}

/* The stacks of equal crates that it strikes give the direct solver rows that tie. */
TEST(a_wrecking_balls_chain_stays_closed_and_adds_no_energy) {
    dSetMessageHandler(fail_on_message);
    uint64_t seed = 2;
    for (int trial = 0; trial < 18; trial++) {
        tsp_world *world = make_world(trial % 8 == 7 ? 20 : 60, G);
        int links = trial < 16 ? 4 + (int)random_below(&seed, MOST_LINKS - 4) : LONG_CHAIN;
        float length = random_between(&seed, 2, 10) * (trial < 16 ? 1.0F : 15.0F);
        float mass = trial % 3 ? 100 : random_between(&seed, 1, 100);
        tsp_body_id bodies[LONG_CHAIN + 1];
        tsp_joint_id joints[LONG_CHAIN + 1];
        add_chain(world, trial % 2 ? TSP_JOINT_BALL : TSP_JOINT_HINGE, links, length, mass,
                  random_between(&seed, 0, 3), bodies, joints);
        for (int i = 0; i < 10 * (trial % 4 == 0); i++) {
            add_shape(world, shape_of_kind(0, 0.5F), dv3(-0.5, 0.25 + 0.5 * i - length - 1, 0),
                      ZERO);
        }
        add_static_box(world, tsp_v3(50, 1, 50), dv3(0, -length - 1.5, 0));
        double start = 0;
        for (int step = 0; step <= 80; step++) {
            double energy = 0;
            for (int i = 0; i <= links; i++) {
                energy += energy_of(world, bodies[i]);
                assert_below(tsp_joint_get_state(world, joints[i]).gap, 0.01 * length / links);
            }
            start = step ? start : energy;
            assert_below(energy, start + 0.005 * (mass + links) * G * length);
            tick(world, 0.05);
        }
        free_world(world);
    }
}

TEST(a_long_chain_of_any_joints_carries_its_weight_without_stretching) {
    for (int kind = TSP_JOINT_BALL; kind <= TSP_JOINT_FIXED; kind++) {
        tsp_world *world = make_world(60, G);
        tsp_body_id bodies[LONG_CHAIN + 1];
        tsp_joint_id joints[LONG_CHAIN + 1];
        add_chain(world, (tsp_joint_kind)kind, LONG_CHAIN, 70, 100, 0, bodies, joints);
        dvec3 start = position_of(world, bodies[LONG_CHAIN]);
        run(world, 0.3);
        assert_dvec3_near(position_of(world, bodies[LONG_CHAIN]), start, 0.001);
        assert_near(tsp_vec3_length(tsp_joint_get_state(world, joints[0]).force) / G,
                    LONG_CHAIN + 100, 0.5);
        free_world(world);
    }
}

TEST(a_long_chain_of_hinges_bends_to_its_stops_and_no_further) {
    tsp_world *world = make_world(60, G);
    tsp_joint_id joints[LONG_CHAIN];
    tsp_joint_def def = joint_of(TSP_JOINT_HINGE, TSP_NO_BODY, TSP_NO_BODY);
    def.axis = tsp_v3(1, 0, 0);
    def.anchor_b.z = -0.125F;
    def.limited = true;
    def.lower = -0.1F;
    def.upper = 0.1F;
    for (int i = 0; i < LONG_CHAIN; i++) {
        def.a = def.b;
        def.b = add_shape(world, tsp_box_shape(tsp_v3(0.06F, 0.06F, 0.22F)),
                          dv3(0, 0, 0.25 * i + 0.125), ZERO);
        def.anchor_a.z = i ? 0.125F : 0;
        joints[i] = join(world, &def);
    }
    for (int step = 0; step < 10; step++) {
        tick(world, 0.1);
        for (int i = 0; i < LONG_CHAIN; i++) {
            assert_below(fabsf(tsp_joint_get_state(world, joints[i]).position), 0.105);
        }
    }
    assert_near(tsp_joint_get_state(world, joints[0]).position, 0.1, 0.005);
    free_world(world);
}

static void swing_on_ropes(float length, float load) {
    enum {
        LINKS = 12
    };
    tsp_world *world = make_world(60, G);
    tsp_shape box = tsp_box_shape(tsp_v3(0.06F, 0.06F, 0.225F));
    tsp_body_id links[LINKS];
    tsp_joint_id ropes[LINKS];
    tsp_joint_def rope = joint_of(TSP_JOINT_ROPE, TSP_NO_BODY, TSP_NO_BODY);
    rope.anchor_b.z = -0.125F;
    rope.length = length;
    for (int i = 0; i < LINKS; i++) {
        tsp_body_def def = body_of(&box, dv3(0, 0, 0.25 * i + 0.125));
        def.mass = i == LINKS - 1 ? load : 1;
        rope.a = rope.b;
        rope.b = links[i] = add(world, &def);
        rope.anchor_a.z = i ? 0.125F : 0;
        ropes[i] = join(world, &rope);
    }
    for (int step = 0; step < 60; step++) {
        tick(world, 0.05);
        double energy = 0;
        for (int i = 0; i < LINKS; i++) {
            energy += energy_of(world, links[i]);
            assert_below(tsp_joint_get_state(world, ropes[i]).gap, length + 0.0025);
        }
        assert_below(energy, 0);
    }
    free_world(world);
}

TEST(light_links_on_short_ropes_swing_a_heavy_end_and_add_no_energy) {
    const float lengths[] = {0.05F, 0.035F, 0.02F, 0.01F, 0.002F};
    for (size_t i = 0; i < sizeof lengths / sizeof lengths[0]; i++) {
        swing_on_ropes(lengths[i], 100);
    }
    swing_on_ropes(0.06F, 1000);
}

/* The hinges lie in a row from a wall, so the first bears the weight of all at half their length.
 */
TEST(the_motors_of_a_long_arm_hold_it_up_to_their_strength) {
    const double moment = LONG_CHAIN * G * LONG_CHAIN * 0.25 / 2;
    for (int strong = 0; strong < 2; strong++) {
        tsp_world *world = make_world(60, G);
        tsp_joint_def def = joint_of(TSP_JOINT_HINGE, TSP_NO_BODY, TSP_NO_BODY);
        def.axis = tsp_v3(1, 0, 0);
        def.anchor_b.z = -0.125F;
        tsp_shape box = tsp_box_shape(tsp_v3(0.06F, 0.06F, 0.22F));
        for (int i = 0; i < LONG_CHAIN; i++) {
            tsp_body_def link = body_of(&box, dv3(0, 0, 0.25 * i + 0.125));
            link.mass = 1;
            def.a = def.b;
            def.b = add(world, &link);
            def.anchor_a.z = i ? 0.125F : 0;
            double strength = i == 0 && !strong ? moment / 2 : 1.1 * moment;
            assert_ok(tsp_joint_set_motor(world, join(world, &def), 0, (float)strength));
        }
        run(world, 0.5);
        /* With half of the moment missing, a rod's tip falls at 3·g/4. */
        assert_near(position_of(world, def.b).y, strong ? 0 : -0.75 * G * 0.5 * 0.5 / 2, 0.05);
        free_world(world);
    }
}

/* Each knot of the net hangs from the one above it and is joined to the one beside it. */
TEST(a_large_net_stays_closed_as_it_swings_under_a_heavy_corner) {
    enum {
        SIDE = 14
    };
    tsp_world *world = make_world(60, G);
    tsp_shape ball = tsp_sphere_shape(0.1F);
    tsp_body_id knots[SIDE * SIDE];
    tsp_joint_id joints[2 * SIDE * SIDE];
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        tsp_body_def def = body_of(&ball, dv3(i % SIDE, 0, row));
        def.mass = i == SIDE * SIDE - 1 ? 100 : 1;
        knots[i] = add(world, &def);
        tsp_joint_def joint =
            joint_of(TSP_JOINT_BALL, row ? knots[i - SIDE] : TSP_NO_BODY, knots[i]);
        joint.anchor_a = row ? tsp_v3(0, 0, 0.5F) : tsp_v3((float)i, 0, -0.5F);
        joint.anchor_b = tsp_v3(0, 0, -0.5F);
        joints[count++] = join(world, &joint);
        if (i % SIDE > 0) {
            joint.a = knots[i - 1];
            joint.anchor_a = tsp_v3(0.5F, 0, 0);
            joint.anchor_b = tsp_v3(-0.5F, 0, 0);
            joints[count++] = join(world, &joint);
        }
    }
    for (int step = 0; step < 10; step++) {
        tick(world, 0.1);
        for (int i = 0; i < count; i++) {
            assert_below(tsp_joint_get_state(world, joints[i]).gap, 0.01);
        }
    }
    assert_below(position_of(world, knots[SIDE * SIDE - 1]).y, -3);
    free_world(world);
}

TEST(a_weight_dropped_on_a_light_see_saw_lands_on_its_stop_and_adds_no_energy) {
    for (int ratio = 1; ratio <= 100; ratio *= 10) {
        tsp_world *world = make_world(60, G);
        tsp_body_id plank = add_shape(world, tsp_box_shape(tsp_v3(6, 0.1F, 1)), dv3(0, 0, 0), ZERO);
        tsp_joint_def def = joint_of(TSP_JOINT_HINGE, TSP_NO_BODY, plank);
        def.axis = tsp_v3(0, 0, 1);
        def.limited = true;
        def.lower = -0.1F;
        tsp_joint_id pivot = join(world, &def);
        tsp_shape cube = shape_of_kind(0, 0.6F);
        tsp_body_def load = body_of(&cube, dv3(2, 1.5, 0));
        load.mass = (float)ratio;
        tsp_body_id weight = add(world, &load);
        double start = energy_of(world, weight);
        for (int i = 0; i < 180; i++) {
            tick(world, 1.0 / 60);
            assert_below(energy_of(world, weight) + energy_of(world, plank), start);
            assert_below(tsp_joint_get_state(world, pivot).gap, 0.001);
        }
        assert_near(tsp_joint_get_state(world, pivot).position, -0.1, 0.001);
        dvec3 rest = position_of(world, weight);
        assert_near(rest.y * cos(0.1) + rest.x * sin(0.1), 0.35, 0.01);
        assert_true(is_asleep(world, weight));
        free_world(world);
    }
}

/* Hinged planks of 20 kg and 1 m along Z, in an arc from the origin. Returns its span. */
static float add_bridge(tsp_world *world, int planks, float end_slope, tsp_body_id *bodies) {
    tsp_shape shape = tsp_box_shape(tsp_v3(4, 0.1F, 0.96F));
    tsp_joint_def hinge = joint_of(TSP_JOINT_HINGE, TSP_NO_BODY, TSP_NO_BODY);
    hinge.axis = tsp_v3(1, 0, 0);
    hinge.anchor_b.z = -0.5F;
    tsp_vec3 at = ZERO;
    for (int i = 0; i < planks; i++) {
        tsp_quat rotation =
            tsp_quat_about(hinge.axis, end_slope * (1 - (float)(2 * i + 1) / (float)planks));
        tsp_vec3 along = tsp_quat_rotate(rotation, tsp_v3(0, 0, 1));
        tsp_body_def def = body_of(&shape, dv_from(tsp_vec3_add_scaled(at, along, 0.5F)));
        def.rotation = rotation;
        def.mass = 20;
        hinge.a = hinge.b;
        hinge.b = bodies[i] = add(world, &def);
        hinge.anchor_a.z = i ? 0.5F : 0;
        join(world, &hinge);
        at = tsp_vec3_add(at, along);
    }
    hinge.a = TSP_NO_BODY;
    hinge.anchor_a = at;
    hinge.anchor_b.z = 0.5F;
    join(world, &hinge);
    return at.z;
}

static tsp_body_id add_load(tsp_world *world, int kind, float mass, dvec3 position) {
    tsp_shape shape = shape_of_kind(kind, 1.4F);
    tsp_body_def def = body_of(&shape, position);
    def.mass = mass;
    return add(world, &def);
}

static dvec3 plank_end(const tsp_world *world, tsp_body_id plank, float z) {
    tsp_body_state state = tsp_body_get_state(world, plank);
    return dv_add(state.position, dv_from(tsp_quat_rotate(state.rotation, tsp_v3(0, 0, z))));
}

/* The last bridge is too long for the direct solver. */
TEST(a_heavy_load_dropped_on_a_bridge_is_caught_and_not_thrown) {
    uint64_t seed = 3;
    for (int trial = 0; trial < 9; trial++) {
        tsp_world *world = make_world(60, G);
        tsp_body_id bodies[211];
        int planks = trial < 8 ? 5 + (int)random_below(&seed, 16) : 210;
        float span = add_bridge(world, planks, random_between(&seed, 0.03F, 0.3F), bodies);
        float mass = trial % 4 ? 2000 : random_between(&seed, 20, 2000);
        dvec3 from = dv3(0, random_between(&seed, 1.5F, 3), 0.45 * span);
        bodies[planks] = add_load(world, trial % 2, mass, from);
        double start = 0;
        for (int step = 0; step <= 40; step++) {
            for (int i = 1; i < planks; i++) {
                assert_dvec3_near(plank_end(world, bodies[i - 1], 0.5F),
                                  plank_end(world, bodies[i], -0.5F), 0.01);
            }
            double energy = 0;
            for (int i = 0; i <= planks; i++) {
                energy += energy_of(world, bodies[i]);
            }
            start = step ? start : energy;
            assert_below(energy, start + 0.01 * (mass + 20 * planks) * G);
            assert_above(position_of(world, bodies[planks]).y, -0.3 * span);
            tick(world, 0.05);
        }
        free_world(world);
    }
}

TEST(a_restored_world_repeats_the_fall_of_crates_on_a_bridge_and_on_the_ground) {
    tsp_world *world = make_world(60, G);
    tsp_body_id planks[10];
    add_bridge(world, 10, 0.2F, planks);
    add_static_box(world, tsp_v3(20, 1, 20), dv3(20, -0.5, 0));
    for (int i = 0; i < 20; i++) {
        add_load(world, 0, 200, dv3(20 * (i % 4 > 0) + 0.03 * i, 1 + 0.55 * i, 3 + 0.1 * i));
    }
    static char snapshot[1 << 16];
    for (int round = 0; round < 8; round++) {
        assert_ok(tsp_world_save(world, snapshot, sizeof snapshot));
        run(world, 0.5);
        uint64_t hash = tsp_world_hash(world);
        assert_ok(tsp_world_restore(world, snapshot, sizeof snapshot, NULL));
        run(world, 0.5);
        assert_int_equal(tsp_world_hash(world), hash);
    }
    free_world(world);
}

TEST(anchors_that_start_apart_are_joined_without_flinging_the_body) {
    tsp_world *world = make_world(60, 0);
    tsp_body_id trailer = add_shape(world, tsp_box_shape(CAR_SIZE), dv3(3, 1, -20), ZERO);
    tsp_joint_def def = joint_of(TSP_JOINT_BALL, TSP_NO_BODY, trailer);
    def.anchor_b.z = 2.5F;
    tsp_joint_id joint = join(world, &def);
    run(world, 0.2);
    assert_below(tsp_joint_get_state(world, joint).gap, 0.01);
    assert_below(tsp_vec3_length(velocity_of(world, trailer)), 0.5);
    free_world(world);
}

RUN_TESTS(
    cmocka_unit_test(a_heavy_load_dropped_on_a_bridge_is_caught_and_not_thrown),
    cmocka_unit_test(a_restored_world_repeats_the_fall_of_crates_on_a_bridge_and_on_the_ground),
    cmocka_unit_test(a_wrecking_balls_chain_stays_closed_and_adds_no_energy),
    cmocka_unit_test(a_long_chain_of_any_joints_carries_its_weight_without_stretching),
    cmocka_unit_test(a_long_chain_of_hinges_bends_to_its_stops_and_no_further),
    cmocka_unit_test(the_motors_of_a_long_arm_hold_it_up_to_their_strength),
    cmocka_unit_test(light_links_on_short_ropes_swing_a_heavy_end_and_add_no_energy),
    cmocka_unit_test(a_large_net_stays_closed_as_it_swings_under_a_heavy_corner),
    cmocka_unit_test(a_weight_dropped_on_a_light_see_saw_lands_on_its_stop_and_adds_no_energy),
    cmocka_unit_test(anchors_that_start_apart_are_joined_without_flinging_the_body),
    cmocka_unit_test(a_pendulum_swings_with_its_period_and_pulls_its_weight),
    cmocka_unit_test(a_hitch_stops_at_each_limit_without_passing_it),
    cmocka_unit_test(a_motor_drives_a_hinge_or_a_slider_to_its_stop),
    cmocka_unit_test(a_slowly_driven_joint_stays_awake_until_its_stop),
    cmocka_unit_test(a_rope_is_slack_then_tows_and_never_stretches),
    cmocka_unit_test(a_joint_breaks_past_its_strength_and_goes_with_its_body),
    cmocka_unit_test(a_train_of_trailers_stays_closed_as_drawn))
