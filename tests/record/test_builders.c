/* Each builder, between two ticks, against cglm on the blended inputs. */
#include "ticks.h"

static const tsp_vec3 OFFSETS[2] = {{1, 2, 3}, {-4, 0, 9}};
static const tsp_vec3 SCALES[2] = {{2, -1, 0.5F}, {1, -3, 0}};

static tsp_mat4 placed(tsp_mat4 rotation, float t) {
    return trs(tsp_vec3_lerp(OFFSETS[0], OFFSETS[1], t), rotation,
               tsp_vec3_lerp(SCALES[0], SCALES[1], t));
}

TEST(translate_rotate_and_scale_apply_as_in_opengl_alone_or_combined) {
    const tsp_vec3 axis = {1, 2, -2};
    tsp_mat4 out[5];
    tsp_recorder *recorder = new_recorder();
    FOR_TICKS(recorder, tick, 0, 1) {
        float angle = tick ? 2.5F : 0.3F;
        tsp_quat q = tsp_quat_about(axis, angle);
        tsp_record_translate(recorder, OFFSETS[tick]);
        tsp_record_push(recorder);
        tsp_record_rotate(recorder, axis, tsp_radians(angle));
        tsp_record_scale(recorder, SCALES[tick]);
        tsp_record_output(recorder, &out[0]);
        tsp_record_pop(recorder);
        /* Neither the sign nor the length of a quaternion matters. */
        float factor = tick ? -3 : 0.5F;
        tsp_record_quat(recorder,
                        (tsp_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor});
        tsp_record_scale(recorder, SCALES[tick]);
        tsp_record_output(recorder, &out[1]);
        tsp_record_identity(recorder);
        tsp_record_trs_axis(recorder, OFFSETS[tick], axis, tsp_radians(angle), SCALES[tick]);
        tsp_record_output(recorder, &out[2]);
        tsp_record_identity(recorder);
        tsp_record_pose(recorder, &(tsp_pose){OFFSETS[tick], q, SCALES[tick]});
        tsp_record_output(recorder, &out[3]);
        tsp_record_identity(recorder);
        tsp_record_multiply(recorder, placed(turn(axis, angle), (float)tick).m);
        tsp_record_output(recorder, &out[4]);
    }
    for (int frame = 0; frame < 4; frame++) {
        float t = 0.3F * (float)frame;
        for (int i = 0; i < 4; i++) {
            assert_mat4_near(drawn(recorder, t, &out[i]), placed(turn(axis, 0.3F + 2.2F * t), t),
                             1e-5);
        }
    }
    assert_mat4_near(drawn(recorder, 0, &out[4]), placed(turn(axis, 0.3F), 0), 1e-5);
    assert_mat4_near(drawn(recorder, 0.999999F, &out[4]), placed(turn(axis, 2.5F), 1), 1e-4);
    tsp_recorder_destroy(recorder);
}

static tsp_mat4 euler_by_cglm(tsp_euler order, tsp_vec3 angles) {
    static mat4s (*const builders[])(vec3s) = {glms_euler_xyz, glms_euler_xzy, glms_euler_yxz,
                                               glms_euler_yzx, glms_euler_zxy, glms_euler_zyx};
    if (order <= TSP_EULER_ZYX) {
        return mat4_from_glm(builders[order](vec3_to_glm(angles)));
    }
    const tsp_vec3 axes[][2] = {{X, Y}, {X, Z}, {Y, X}, {Y, Z}, {Z, X}, {Z, Y}};
    const tsp_vec3 *pair = axes[order - TSP_EULER_XYX];
    return product(product(turn(pair[0], angles.x), turn(pair[1], angles.y)),
                   turn(pair[0], angles.z));
}

TEST(euler_angles_blend_one_by_one_in_every_order_and_unit) {
    const tsp_vec3 from = {0.4F, DEG(-50), DEG(90)};
    const tsp_vec3 to = {1.5F, DEG(20), DEG(45)};
    for (tsp_euler order = TSP_EULER_XYZ; order <= TSP_EULER_ZYZ; order++) {
        tsp_mat4 out[2];
        tsp_recorder *recorder = new_recorder();
        FOR_TICKS(recorder, tick, 0, 1) {
            const tsp_angle angles[3] = {tsp_radians(tick ? 1.5F : 0.4F),
                                         tsp_degrees(tick ? 20 : -50),
                                         tsp_binary_angle(tick ? 0x2000 : 0x4000)};
            tsp_record_euler(recorder, order, angles);
            tsp_record_output(recorder, &out[0]);
            tsp_record_identity(recorder);
            tsp_record_trs_euler(recorder, OFFSETS[tick], order, angles, SCALES[tick]);
            tsp_record_output(recorder, &out[1]);
        }
        for (int frame = 0; frame < 4; frame++) {
            float t = 0.3F * (float)frame;
            tsp_mat4 rotation = euler_by_cglm(order, tsp_vec3_lerp(from, to, t));
            assert_mat4_near(drawn(recorder, t, &out[0]), rotation, 2e-6);
            assert_mat4_near(drawn(recorder, t, &out[1]), placed(rotation, t), 1e-5);
        }
        tsp_recorder_destroy(recorder);
    }
}

/* Records a turn about X both as an axis and as an Euler angle under a steering one. */
static void expect_turn(tsp_angle from, tsp_angle to, double (*angle_at)(double t),
                        double degrees) {
    tsp_mat4 out[2];
    tsp_recorder *recorder = new_recorder();
    FOR_TICKS(recorder, tick, 0, 1) {
        tsp_record_rotate(recorder, X, tick ? to : from);
        tsp_record_output(recorder, &out[0]);
        tsp_record_identity(recorder);
        const tsp_angle angles[3] = {tick ? to : from, tsp_degrees(tick ? 10 : 350)};
        tsp_record_euler(recorder, TSP_EULER_YXZ, angles);
        tsp_record_output(recorder, &out[1]);
    }
    for (int frame = 0; frame < 14; frame++) {
        float t = (float)frame / 14;
        tsp_mat4 spin = turn(X, (float)angle_at(t));
        assert_mat4_near(drawn(recorder, t, &out[0]), spin, DEG(degrees));
        assert_mat4_near(drawn(recorder, t, &out[1]), product(turn(Y, DEG(20 * t - 10)), spin),
                         DEG(degrees));
    }
    tsp_recorder_destroy(recorder);
}

static double across_the_seam(double t) {
    return (157.5 + 45 * t) * TSP_DEGREE;
}

TEST(angles_wrap_by_the_short_arc) {
    expect_turn(tsp_degrees(157.5F), tsp_degrees(-157.5F), across_the_seam, 0.001);
    expect_turn(tsp_binary_angle(0x7000), tsp_binary_angle(-0x7000), across_the_seam, 0.001);
    expect_turn(tsp_binary_angle(0x7000), tsp_binary_angle(0x9000), across_the_seam, 0.001);
    expect_turn(tsp_degrees(157.5F + 720), tsp_degrees(202.5F - 36000), across_the_seam, 0.01);
}

static double steady(double t) {
    return 1000 * t * TSP_DEGREE;
}

static double spinning_up(double t) {
    return 150 * pow(t * TICK, 2);
}

/* 66.7 rad/s, locking evenly in 30 ms. */
static double locking(double t) {
    double time = fmin(t * TICK, 0.03);
    return 66.7 * (time - time * time / 0.06);
}

TEST(a_wheel_with_a_rate_or_a_turned_angle_follows_the_spin_curve) {
    tsp_angle zero = tsp_radians(0);
    tsp_angle end = tsp_degrees(280);
    float rate = DEG(1000) / TICK;
    expect_turn(tsp_angle_with_rate(zero, rate), tsp_angle_with_rate(end, rate), steady, 0.01);
    expect_turn(zero, tsp_angle_with_turned(end, DEG(1000)), steady, 0.01);
    expect_turn(tsp_angle_with_rate(zero, 0), tsp_angle_with_rate(tsp_radians(1.5F), 30),
                spinning_up, 0.01);
    float locked = (float)locking(1);
    expect_turn(tsp_angle_with_rate(zero, 66.7F),
                tsp_angle_with_turned(tsp_angle_with_rate(tsp_radians(locked), 0), locked), locking,
                0.5);
}

TEST(a_jump_to_the_other_set_of_euler_angles_is_no_motion) {
    /* A loop, as a game reads it from a matrix: past the vertical, yaw and roll flip. */
    tsp_mat4 out;
    tsp_recorder *recorder = new_recorder();
    FOR_TICKS(recorder, tick, 0, 1) {
        const tsp_angle angles[3] = {tsp_degrees(80), tsp_degrees(tick ? 210 : 30),
                                     tsp_degrees(tick ? 180 : 0)};
        tsp_record_euler(recorder, TSP_EULER_YXZ, angles);
        tsp_record_output(recorder, &out);
    }
    assert_mat4_near(drawn(recorder, 0.5F, &out), product(turn(Y, DEG(30)), turn(X, DEG(90))),
                     1e-5);
    tsp_recorder_destroy(recorder);
}

TEST(an_axis_that_changes_sign_with_its_angle_is_the_same_rotation) {
    tsp_mat4 out[2];
    tsp_recorder *recorder = new_recorder();
    FOR_TICKS(recorder, tick, 0, 1) {
        tsp_record_rotate(recorder, tsp_v3(0, tick ? -1 : 1, 0), tsp_degrees(tick ? -60 : 20));
        tsp_record_output(recorder, &out[0]);
        tsp_record_rotate(recorder, ORIGIN, tsp_degrees(tick ? 180 : 20));
        tsp_record_quat(recorder, (tsp_quat){0});
        tsp_record_output(recorder, &out[1]);
    }
    assert_mat4_near(drawn(recorder, 0.5F, &out[0]), turn(Y, DEG(40)), 1e-6);
    assert_mat4_near(drawn(recorder, 0.5F, &out[1]), turn(Y, DEG(40)), 1e-6);
    tsp_recorder_destroy(recorder);
}

TEST(many_samples_follow_their_curves) {
    enum {
        COUNT = 37
    };
    tsp_mat4 out[COUNT];
    tsp_recorder *recorder = new_recorder();
    const tsp_vec3 axis = {0.6F, 0, 0.8F};
    FOR_TICKS(recorder, tick, 0, 1) {
        float time = (float)tick * TICK;
        for (int i = 0; i < COUNT; i++) {
            tsp_pose thrown = {{0, -5 * time * time, (float)i * time},
                               tsp_quat_about(axis, 4 * (float)i * time),
                               SCALES[tick]};
            tsp_sample sample = tsp_sample_moving(thrown, tsp_v3(0, -10 * time, (float)i),
                                                  tsp_vec3_scale(axis, 4 * (float)i));
            tsp_record_identity(recorder);
            tsp_record_sample(recorder, &sample);
            tsp_record_output(recorder, &out[i]);
        }
    }
    for (int frame = 0; frame < 4; frame++) {
        float t = 0.3F * (float)frame;
        float time = t * TICK;
        for (int i = 0; i < COUNT; i++) {
            assert_mat4_near(drawn(recorder, t, &out[i]),
                             trs(tsp_v3(0, -5 * time * time, (float)i * time),
                                 turn(axis, 4 * (float)i * time),
                                 tsp_vec3_lerp(SCALES[0], SCALES[1], t)),
                             3e-5);
        }
    }
    tsp_recorder_destroy(recorder);
}

TEST(a_pose_that_gains_its_rates_turns_by_the_angle_that_it_states) {
    tsp_mat4 out;
    tsp_recorder *recorder = new_recorder();
    FOR_TICKS(recorder, tick, 0, 1) {
        tsp_sample sample = tsp_sample_at(
            tsp_pose_make(tsp_v3(0, 0, 2 * (float)tick), tsp_quat_about(X, DEG(10 + 400 * tick))));
        sample.axle = X;
        sample.turned = DEG(400);
        sample.known = TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
        if (tick == 0) {
            tsp_record_pose(recorder, &sample.pose);
        } else {
            tsp_record_sample(recorder, &sample);
        }
        tsp_record_output(recorder, &out);
    }
    assert_mat4_near(drawn(recorder, 0.5F, &out), trs(Z, turn(X, DEG(210)), tsp_v3(1, 1, 1)), 1e-4);
    tsp_recorder_destroy(recorder);
}

RUN_TESTS(cmocka_unit_test(translate_rotate_and_scale_apply_as_in_opengl_alone_or_combined),
          cmocka_unit_test(euler_angles_blend_one_by_one_in_every_order_and_unit),
          cmocka_unit_test(angles_wrap_by_the_short_arc),
          cmocka_unit_test(a_wheel_with_a_rate_or_a_turned_angle_follows_the_spin_curve),
          cmocka_unit_test(a_jump_to_the_other_set_of_euler_angles_is_no_motion),
          cmocka_unit_test(an_axis_that_changes_sign_with_its_angle_is_the_same_rotation),
          cmocka_unit_test(many_samples_follow_their_curves),
          cmocka_unit_test(a_pose_that_gains_its_rates_turns_by_the_angle_that_it_states))
