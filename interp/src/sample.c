/* Making samples, converting them from keyframes, and extrapolating them. */
#include "interp/keyframe.h"

#define NO(known, flag) ((known)&TSP_KNOWN_##flag ? 0 : -1)
#define MASKS(k)                                                                                   \
    {                                                                                              \
        {{0, 0, NO(k, VELOCITY), NO(k, VELOCITY)},                                                 \
         {NO(k, VELOCITY), NO(k, ANGULAR_VELOCITY), NO(k, ANGULAR_VELOCITY),                       \
          NO(k, ANGULAR_VELOCITY)},                                                                \
         {0, 0, 0, NO(k, TURNED)}},                                                                \
        {                                                                                          \
            ~NO(k, AXLE), ~NO(k, AXLE), ~NO(k, AXLE), -1                                           \
        }                                                                                          \
    }

const known_masks tspi_known_masks[16] = {
    MASKS(0), MASKS(1), MASKS(2),  MASKS(3),  MASKS(4),  MASKS(5),  MASKS(6),  MASKS(7),
    MASKS(8), MASKS(9), MASKS(10), MASKS(11), MASKS(12), MASKS(13), MASKS(14), MASKS(15)};

/* Stores whole quads, so that a setter can load them at once; see quads_of_sample(). */
static inline tsp_sample sample_of(const sample_quads *quads, uint32_t known) {
    union {
        tsp_sample sample;
        sample_quads quads;
    } made;
    made.quads = *quads;
    made.sample.known = known;
    return made.sample;
}

tsp_sample tsp_sample_at(tsp_pose pose) {
    sample_quads quads = quads_of_pose(&pose);
    return sample_of(&quads, 0);
}

tsp_sample tsp_sample_moving(tsp_pose pose, tsp_vec3 velocity, tsp_vec3 angular_velocity) {
    sample_quads quads = quads_of_pose(&pose);
    quads.at[2] = (sample_quad){pose.scale.y, pose.scale.z, velocity.x, velocity.y};
    quads.at[3] =
        (sample_quad){velocity.z, angular_velocity.x, angular_velocity.y, angular_velocity.z};
    return sample_of(&quads, TSP_KNOWN_VELOCITY | TSP_KNOWN_ANGULAR_VELOCITY);
}

tsp_sample tsp_sample_from_centre(tsp_pose pose, tsp_vec3 centre, tsp_vec3 centre_velocity,
                                  tsp_vec3 angular_velocity) {
    tsp_vec3 arm = tsp_quat_rotate(tsp_quat_normalize(pose.rotation), centre);
    return tsp_sample_moving(pose,
                             tsp_vec3_sub(centre_velocity, tsp_vec3_cross(angular_velocity, arm)),
                             angular_velocity);
}

tsp_sample tspi_sample_from_keyframe(const keyframe *end, const spin_hint *hint) {
    tsp_sample sample = tsp_sample_at(end->pose);
    if (rate_known(end->velocity)) {
        sample.velocity = end->velocity;
        sample.known |= TSP_KNOWN_VELOCITY;
    }
    if (rate_known(end->angular_velocity)) {
        sample.angular_velocity = end->angular_velocity;
        sample.known |= TSP_KNOWN_ANGULAR_VELOCITY;
    }
    if (tsp_vec3_dot(hint->axle, hint->axle) > 0) {
        sample.axle = hint->axle;
        sample.known |= TSP_KNOWN_AXLE;
    }
    if (!isnan(hint->turned)) {
        sample.turned = hint->turned;
        sample.known |= TSP_KNOWN_TURNED;
    }
    return sample;
}

keyframe tspi_keyframe_advance(const keyframe *end, const spin_hint *hint, double seconds) {
    keyframe later = *end;
    float span = (float)seconds;
    if (rate_known(end->velocity)) {
        later.pose.position = tsp_vec3_add_scaled(end->pose.position, end->velocity, span);
    }
    if (rate_known(end->angular_velocity)) {
        /* Split the rate into a spin about the axle and a remainder, which turns the axle
         * itself. */
        tsp_vec3 axle = tsp_vec3_normalize(tsp_quat_rotate(end->pose.rotation, hint->axle));
        tsp_vec3 spin = tsp_vec3_scale(axle, tsp_vec3_dot(end->angular_velocity, axle));
        tsp_vec3 rest = tsp_vec3_sub(end->angular_velocity, spin);
        tsp_quat carried = tsp_quat_from_turn(tsp_vec3_scale(rest, span));
        tsp_quat turn = tsp_quat_mul(carried, tsp_quat_from_turn(tsp_vec3_scale(spin, span)));
        later.pose.rotation = tsp_quat_normalize(tsp_quat_mul(turn, end->pose.rotation));
        later.angular_velocity = tsp_vec3_add(rest, tsp_quat_rotate(carried, spin));
    }
    return later;
}

void tspi_keyframe_infer_rates(const keyframe *from, keyframe *to, const spin_hint *hint,
                               double seconds) {
    float rate = (float)(1 / seconds);
    if (!rate_known(to->velocity)) {
        to->velocity = tsp_vec3_scale(tsp_vec3_sub(to->pose.position, from->pose.position), rate);
    }
    if (!rate_known(to->angular_velocity)) {
        tsp_vec3 axle = tsp_vec3_normalize(tsp_quat_rotate(to->pose.rotation, hint->axle));
        tsp_vec3 spin = tsp_vec3_scale(axle, isnan(hint->turned) ? 0 : hint->turned);
        tsp_quat whole = tsp_quat_mul(to->pose.rotation, tsp_quat_inverse(from->pose.rotation));
        tsp_quat rest = tsp_quat_mul(tsp_quat_inverse(tsp_quat_from_turn(spin)), whole);
        to->angular_velocity = tsp_vec3_scale(tsp_vec3_add(spin, tsp_quat_to_turn(rest)), rate);
    }
}

tsp_sample tsp_sample_advance(const tsp_sample *sample, double seconds) {
    keyframe end;
    spin_hint hint;
    keyframe_from_sample(sample, &end, &hint);
    keyframe later = tspi_keyframe_advance(&end, &hint, seconds);
    hint.turned = NAN;
    return tspi_sample_from_keyframe(&later, &hint);
}
