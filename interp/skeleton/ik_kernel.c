/* The IK solvers (two-bone, CCD and FABRIK) and the look-at, for one skeleton in each SIMD lane. */
#include "ik_state.h"

#include "base/hash.h"
#include "base/scalar.h"

/* The most retries for a missed goal: with hinges, and with other limits. */
#define HINGE_RETRIES 24
#define CONE_RETRIES 6

/* CCD turns each joint all the way in a chain of up to this many. In a longer chain that would coil
 * the end into a ball before the root has moved, so each joint then takes a share of its turn. */
#define CCD_UNDAMPED_JOINTS 4

/* Converts a point from the frame of joint `from` to that of the earlier joint `to`. */
LANES_INLINE lanes3 to_earlier_frame(const chain *c, int from, int to, lanes3 point) {
    while (from-- > to) {
        point = from_next_frame(&c->links[from], point);
    }
    return point;
}

/* Converts a point from the chain's frame to that of joint `to`. */
static lanes3 to_joint_frame(const chain *c, int to, lanes3 point) {
    for (int joint = 0; joint < to; joint++) {
        point = to_next_frame(&c->links[joint], point);
    }
    return point;
}

/* The effector's position in a joint's frame. */
LANES_INLINE lanes3 effector(const chain *c, int joint) {
    return to_earlier_frame(c, c->layout->turning, joint, L3_ZERO);
}

/* One pass of cyclic coordinate descent: from the last joint to the root, each turns the effector
 * towards the goal. */
static void ccd_pass(ik_state *ik) {
    chain *c = &ik->chain;
    lanes3 goals[TSP_MAX_CHAIN];
    goals[0] = ik->goal;
    for (int joint = 1; joint < c->layout->turning; joint++) {
        goals[joint] = to_next_frame(&c->links[joint - 1], goals[joint - 1]);
    }
    float share = CCD_UNDAMPED_JOINTS / (float)c->layout->turning;
    lanes3 end = L3_ZERO;
    for (int joint = c->layout->turning - 1; joint >= 0; joint--) {
        lanes3 from = from_next_frame(&c->links[joint], end);
        lanes3 to = share < 1 ? l3_mix(l3_normalize(from), l3_normalize(goals[joint]), splat(share))
                              : goals[joint];
        chain_aim(c, joint, from, to, ik->active);
        end = from_next_frame(&c->links[joint], end);
    }
    update_error(ik, end);
}

/* The axis that a joint bends about. A straight joint bends so that it points towards the pole. */
static lanes3 bend_axis(const ik_state *ik, int joint, lanes3 upper, lanes3 lower) {
    if (is_hinge(&ik->chain, joint)) {
        return l3_of(ik->chain.layout->joints[joint].axis);
    }
    lanes3 axis = l3_cross(upper, lower);
    lane_mask straight = l3_square(axis) <= 1e-8F * l3_square(upper) * l3_square(lower);
    if (mask_bits(straight)) {
        lanes3 side =
            perpendicular_part(to_joint_frame(&ik->chain, joint, ik->pole), l3_normalize(upper));
        lanes3 chosen =
            l3_choose(l3_square(side) > 0, l3_cross(side, upper), any_perpendicular(upper));
        axis = l3_choose(straight, chosen, axis);
    }
    return l3_normalize(axis);
}

/* Returns the cosine of half the angle by which a joint's limit would correct a further turn by
 * `angle`. That is 1 if the turn is allowed. */
static lanes closeness_to_allowed(const chain *c, int joint, lanes3 axis, lanes angle) {
    lanes_quat turn = lq_mul(lq_about(axis, angle), c->links[joint].rotation);
    lanes_quat allowed = chain_limit(c, joint, turn);
    return lanes_abs(l3_dot(turn.v, allowed.v) + turn.w * allowed.w);
}

/* Bends one joint, by the law of cosines, until the effector is as far from the root as the goal
 * is. Then turns the root to aim the effector at the goal. */
static void bend_and_aim(ik_state *ik, int joint) {
    chain *c = &ik->chain;
    lanes3 root = L3_ZERO;
    lanes3 goal = ik->goal;
    for (int above = 0; above < joint; above++) {
        root = to_next_frame(&c->links[above], root);
        goal = to_next_frame(&c->links[above], goal);
    }
    lanes3 upper = l3_sub(L3_ZERO, root);
    lanes3 lower = effector(c, joint);
    lanes distance = l3_square(l3_add(goal, upper));
    lanes3 axis = bend_axis(ik, joint, upper, lower);
    lanes product = lanes_sqrt(l3_square(perpendicular_part(upper, axis)) *
                               l3_square(perpendicular_part(lower, axis)));
    lanes dot = (distance - l3_square(upper) - l3_square(lower)) / 2 -
                l3_dot(upper, axis) * l3_dot(lower, axis);
    lanes cosine = lanes_clamp(dot / product, -1, 1);
    lanes wanted = lanes_atan2(lanes_sqrt(1 - cosine * cosine), cosine);
    lanes now = angle_about(axis, upper, lower);
    if (is_hinge(c, joint)) {
        /* A hinge keeps bending to the same side, or if it is straight, to the side where most of
         * its range lies. It changes side only if its limit allows more there. */
        const tsp_joint_limit *limit = &c->layout->joints[joint];
        wanted = times_sign(wanted, now + 0.005F * (limit->least + limit->most));
        lanes other = closeness_to_allowed(c, joint, axis, -wanted - now);
        wanted = choose(other > closeness_to_allowed(c, joint, axis, wanted - now) + 1e-6F, -wanted,
                        wanted);
    }
    if (joint == ik->layout->middle) {
        lanes3 side = l3_scale(l3_cross(upper, axis), times_sign(splat(1e-3F), wanted));
        ik->elbow_side = l3_choose(ik->active, side, ik->elbow_side);
    }
    chain_turn(c, joint, lq_about(axis, wanted - now), ik->active & (product > NO_LENGTH));
    lanes3 end = effector(c, 1);
    chain_aim(c, 0, from_next_frame(&c->links[0], end), ik->goal, ik->active);
    update_error(ik, from_next_frame(&c->links[0], end));
}

/* Two-bone IK. One round is exact, unless the scale is uneven or the root has a limit. */
static void solve_two_bone(ik_state *ik) {
    bend_and_aim(ik, ik->layout->middle);
    for (int round = 1; round < ik->layout->iterations && mask_bits(ik->active); round++) {
        saved_pose before;
        save_pose(ik, &before);
        bend_and_aim(ik, ik->layout->middle);
        ik->active &= ik->error_squared < 0.99F * before.error_squared;
        restore_pose(ik, &before, ik->error_squared > before.error_squared);
    }
}

/* The point at a distance of `length` from `from`, in the direction of `to`. */
LANES_INLINE lanes3 towards(lanes3 from, lanes3 to, lanes length) {
    lanes3 way = l3_sub(to, from);
    return l3_add_scaled(from, way, length / lanes_sqrt(l3_square(way) + NO_LENGTH));
}

/* FABRIK moves joint positions and knows nothing of rotations. So with limits, each round ends by
 * aiming the bones at the points, and with a CCD pass, which can also twist a joint about its own
 * bone. */
static void solve_fabrik(ik_state *ik) {
    int count = ik->chain.layout->turning;
    lane_mask started = ik->active;
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes lengths[TSP_MAX_CHAIN];
    chain_points(&ik->chain, points);
    for (int i = 0; i < count; i++) {
        lengths[i] = lanes_sqrt(l3_square(l3_sub(points[i + 1], points[i])));
    }
    for (int round = 0; round < ik->layout->iterations && mask_bits(ik->active); round++) {
        lanes3 point = ik->goal;
        for (int i = count; i > 0; i--) {
            points[i] = l3_choose(ik->active, point, points[i]);
            point = towards(point, points[i - 1], lengths[i - 1]);
        }
        if (ik->layout->limited) {
            chain_follow(&ik->chain, points, ik->active);
            ccd_pass(ik);
            chain_points(&ik->chain, points);
            continue;
        }
        point = L3_ZERO;
        for (int i = 1; i <= count; i++) {
            point = towards(point, points[i], lengths[i - 1]);
            points[i] = l3_choose(ik->active, point, points[i]);
        }
        update_error(ik, point);
    }
    if (!ik->layout->limited) {
        chain_follow(&ik->chain, points, started);
        ik->active = started;
        update_error(ik, points[count]);
    }
}

/* CCD and FABRIK converge slowly near full reach, and stall when the goal is in line with a
 * straight chain. This closes the gap that they leave by the law of cosines, at the middle joint
 * first and then at the others. */
static void close_gap(ik_state *ik) {
    int inner = ik->chain.layout->turning - 1;
    for (int i = 0; i < inner && mask_bits(ik->active); i++) {
        saved_pose before;
        save_pose(ik, &before);
        bend_and_aim(ik, 1 + (ik->layout->middle - 1 + i) % inner);
        restore_pose(ik, &before, ik->error_squared > before.error_squared);
    }
}

/* Writes the chain's points, and the length along the chain from the root to each. */
static void find_lengths(const chain *c, lanes3 *points, lanes *lengths) {
    chain_points(c, points);
    lengths[0] = splat(0);
    for (int i = 1; i <= c->layout->turning; i++) {
        lengths[i] = lengths[i - 1] + lanes_sqrt(l3_square(l3_sub(points[i], points[i - 1])));
    }
}

/* Where the goal is past the chain's length, lays the chain straight towards it. Returns those
 * lanes. */
static lane_mask stretch_out(ik_state *ik) {
    int count = ik->chain.layout->turning;
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes lengths[TSP_MAX_CHAIN + 1];
    find_lengths(&ik->chain, points, lengths);
    lane_mask beyond = ik->active & (l3_square(ik->goal) > lengths[count] * lengths[count]);
    if (mask_bits(beyond)) {
        for (int i = 1; i <= count; i++) {
            points[i] = towards(L3_ZERO, ik->goal, lengths[i]);
        }
        chain_follow(&ik->chain, points, beyond);
        ik->error_squared =
            choose(beyond, l3_square(l3_sub(points[count], ik->goal)), ik->error_squared);
    }
    return beyond;
}

/* Uncurls a chain with no limits that ends short of its goal. Near full reach every other method is
 * slow, because the Jacobian is singular there. What the chain lacks of its full length grows with
 * the square of its bones' angles to the goal line, so scaling those angles by the square root of
 * the wanted ratio nearly closes the gap in one round. */
static void straighten(ik_state *ik) {
    chain *c = &ik->chain;
    int count = c->layout->turning;
    lanes3 line = l3_normalize(ik->goal);
    lane_mask improving = ik->active;
    for (int round = 0; round < ik->layout->iterations && mask_bits(improving); round++) {
        saved_pose before;
        save_pose(ik, &before);
        lanes3 points[TSP_MAX_CHAIN + 1];
        lanes lengths[TSP_MAX_CHAIN + 1];
        find_lengths(c, points, lengths);
        lanes wanted_slack = lengths[count] - l3_dot(ik->goal, line);
        lanes slack = lengths[count] - l3_dot(points[count], line);
        lanes factor = lanes_sqrt(lanes_clamp(wanted_slack * reciprocal(slack), 0, 1));
        lanes3 bone_start = L3_ZERO;
        for (int i = 1; i <= count; i++) {
            lanes3 direction = l3_mix(line, l3_normalize(l3_sub(points[i], bone_start)), factor);
            bone_start = points[i];
            points[i] =
                l3_add_scaled(points[i - 1], l3_normalize(direction), lengths[i] - lengths[i - 1]);
        }
        chain_follow(c, points, improving);
        chain_aim(c, 0, effector(c, 0), ik->goal, improving);
        lanes error_squared = l3_square(l3_sub(effector(c, 0), ik->goal));
        improving &= error_squared < before.error_squared;
        ik->error_squared = error_squared;
        restore_pose(ik, &before, ~improving);
        ik->active &= ik->error_squared > ik->tolerance;
        improving &= ik->active;
    }
}

/* Runs the chosen solver once from the present pose, in the lanes `wanted`. */
static void run_solver(ik_state *ik, lane_mask wanted) {
    ik->active = wanted;
    ik->error_squared = splat(INFINITY);
    if (ik->layout->solver == TSP_IK_TWO_BONE) {
        solve_two_bone(ik);
        return;
    }
    lane_mask beyond = ik->layout->limited ? ~ALL_LANES : stretch_out(ik);
    ik->active &= ~beyond;
    if (ik->layout->solver == TSP_IK_FABRIK) {
        solve_fabrik(ik);
    } else {
        for (int round = 0; round < ik->layout->iterations && mask_bits(ik->active); round++) {
            ccd_pass(ik);
        }
    }
    close_gap(ik);
    if (!ik->layout->limited && mask_bits(ik->active)) {
        straighten(ik);
    }
    ik->active |= beyond; /* with uneven scale, another pose may reach further */
    solve_least_squares(ik, false);
}

/* Puts a hinge at a fraction of its range. */
static void set_hinge(chain *c, int joint, float fraction) {
    const tsp_joint_limit *limit = &c->layout->joints[joint];
    lanes_quat turn =
        lq_about(l3_of(limit->axis), splat(lerp(limit->least, limit->most, fraction)));
    c->links[joint].rotation = lq_mul(turn, lq_of(c->bones[limit->bone].rest.rotation));
}

/* Gives the chain the starting pose with this number, which is the same pose in every frame. Number
 * 0 has the hinges in mid-range. The others have random angles within the limits, with half of the
 * hinges at a stop: goals that need a stop are the hardest to find. */
static void set_starting_pose(ik_state *ik, int number) {
    chain *c = &ik->chain;
    uint64_t seed = hash_mix((uint64_t)number);
    for (int joint = 0; joint < c->layout->turning; joint++) {
        if (!solver_turns(ik, joint)) {
            continue;
        }
        if (is_hinge(c, joint)) {
            set_hinge(c, joint,
                      number == 0 ? 0.5F : clamp(random_between(&seed, -0.5F, 1.5F), 0, 1));
        } else if (number > 0) {
            tsp_vec3 turn;
            turn.x = random_between(&seed, -1, 1);
            turn.y = random_between(&seed, -1, 1);
            turn.z = random_between(&seed, -1, 1);
            lanes_quat rest = lq_of(c->bones[c->layout->joints[joint].bone].rest.rotation);
            chain_set(c, joint, lq_mul(lq_normalize((lanes_quat){l3_of(turn), splat(1)}), rest),
                      ALL_LANES);
        }
    }
    /* Aim the root only every other time: a crane may have to face away, and reach back over its
     * top. */
    if (number % 2 == 0) {
        chain_aim(c, 0, effector(c, 0), ik->goal, ALL_LANES);
    }
}

/* A two-bone chain with a hinged elbow first tries both sides of that hinge. */
static int count_elbow_retries(const ik_state *ik) {
    bool two_bone = ik->layout->solver == TSP_IK_TWO_BONE;
    return two_bone && is_hinge(&ik->chain, ik->layout->middle) ? 2 : 0;
}

/* How many retries are worth making. Hinges make the most local minima. */
static int count_retries(const ik_state *ik) {
    const chain *c = &ik->chain;
    int retries = ik->layout->limited ? CONE_RETRIES : 1;
    if (ik->layout->solver == TSP_IK_TWO_BONE) {
        /* With a free root, or with two hinges, the closed form finds every solution. */
        tsp_limit_kind root = c->layout->joints[0].kind;
        tsp_limit_kind elbow = c->layout->joints[ik->layout->middle].kind;
        bool exact = root == TSP_LIMIT_FREE ? elbow != TSP_LIMIT_CONE
                                            : root == TSP_LIMIT_HINGE && elbow == TSP_LIMIT_HINGE;
        retries = count_elbow_retries(ik) + (exact ? 0 : CONE_RETRIES);
    } else {
        for (int joint = 0; joint < c->layout->turning; joint++) {
            retries = is_hinge(c, joint) ? HINGE_RETRIES : retries;
        }
    }
    return retries < 2 * ik->layout->iterations ? retries : 2 * ik->layout->iterations;
}

/* Makes another attempt at the goal. After the sides of an elbow, the first attempt carries on from
 * the present pose with bolder steps, and the later ones restart from other poses. */
static void retry(ik_state *ik, int number, lane_mask wanted) {
    if (number < count_elbow_retries(ik)) {
        set_hinge(&ik->chain, ik->layout->middle, (float)number);
        run_solver(ik, wanted);
        return;
    }
    number -= count_elbow_retries(ik);
    if (number > 0) {
        set_starting_pose(ik, number - 1);
    }
    ik->active = wanted;
    update_error(ik, effector(&ik->chain, 0));
    solve_least_squares(ik, true);
}

/* Runs the solver, and retries in the lanes that it leaves over ten tolerances from the goal:
 * a long chain can converge slowly, and limits can trap a chain in a local minimum.
 *
 * A retry changes the pose abruptly, so it is kept only if it comes ten times as close. None is
 * made for a goal so far past the chain's length that this is impossible. */
static void solve(ik_state *ik, lane_mask wanted) {
    const float gain = 10;
    run_solver(ik, wanted);
    if (!mask_bits(wanted & (ik->error_squared > gain * gain * ik->tolerance)) ||
        count_retries(ik) == 0) {
        return;
    }
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes lengths[TSP_MAX_CHAIN + 1];
    find_lengths(&ik->chain, points, lengths);
    /* No pose can beat the distance past full reach, or the rounding error of the positions. */
    lanes length = lengths[ik->chain.layout->turning];
    lanes beyond = lanes_max(lanes_sqrt(l3_square(ik->goal)) - length, 1e-6F * length);
    lanes least_error = lanes_max(beyond * beyond, ik->tolerance);
    for (int number = 0; number < count_retries(ik); number++) {
        lane_mask missing = wanted & (ik->error_squared > gain * gain * least_error);
        if (!mask_bits(missing)) {
            return;
        }
        saved_pose kept;
        save_pose(ik, &kept);
        retry(ik, number, missing);
        lanes needed = lanes_sqrt(kept.error_squared) / gain + lanes_sqrt(ik->tolerance);
        restore_pose(ik, &kept, ~(missing & (ik->error_squared < needed * needed)));
    }
}

/* Turns the root about the line to the effector, which leaves the effector in place, until the
 * elbow points at the pole. */
static void face_pole(ik_state *ik, lane_mask wanted) {
    chain *c = &ik->chain;
    lanes3 line = l3_normalize(effector(c, 0));
    lanes3 elbow = to_earlier_frame(c, ik->layout->middle, 0, ik->elbow_side);
    lanes angle = angle_about(line, elbow, ik->pole);
    chain_turn(c, 0, lq_about(line, angle), wanted & (l3_square(line) > 0));
    if (c->layout->joints[0].kind != TSP_LIMIT_FREE) {
        solve(ik, wanted);
    }
}

/* Turns the last bone so that its Y and Z axes are `up` and `forward`. Returns the resulting offset
 * from its joint to its tip. */
static lanes3 match_rotation(chain *c, lanes3 up, lanes3 forward) {
    int last = c->layout->count - 1;
    affine frame = affine_identity();
    for (int joint = 0; joint < last; joint++) {
        advance_frame(&c->links[joint], joint, &frame);
    }
    inverse_affine inverse = affine_invert(&frame);
    up = l3_normalize(inverse_direction(&inverse, up));
    lanes_quat tilt = shortest_arc(l3_splat(0, 1, 0), up);
    lanes roll =
        angle_about(up, lq_rotate(tilt, l3_splat(0, 0, 1)), inverse_direction(&inverse, forward));
    chain_set(c, last, lq_mul(lq_about(up, roll), tilt), l3_square(up) > 0);
    return affine_direction(&frame, from_next_frame(&c->links[last], L3_ZERO));
}

/* Finds the pole in the chain's frame. Returns the lanes whose pole node still exists. */
static lane_mask find_pole(pose_batch *batch, const inverse_affine *into_chain, lanes3 *pole) {
    const tsp_anchor *poles[LANES];
    FOR_LANES(lane) {
        poles[lane] = &((const ik_modifier *)batch->modifiers[lane])->pole;
    }
    affine frame;
    lane_mask there = resolve_anchors(batch, poles, &frame);
    *pole = l3_keep(there, inverse_point(into_chain, frame.origin));
    return there;
}

void run_ik(pose_batch *batch, lanes weight) {
    ik_state ik;
    chain *c = &ik.chain;
    const ik_layout *layout = ik.layout = &((const ik_modifier *)batch->modifiers[0])->layout;
    affine target;
    weight = keep(resolve_targets(batch, &target), weight);
    chain_load(c, batch, &layout->chain);
    inverse_affine into_chain = affine_invert(&c->frame);
    ik.goal = inverse_point(&into_chain, target.origin);
    ik.pole = ik.elbow_side = L3_ZERO;
    ik.tolerance = layout->tolerance * layout->tolerance *
                   reciprocal(affine_square_size(&batch->world) * affine_square_size(&c->frame));
    lane_mask has_pole = layout->use_pole ? find_pole(batch, &into_chain, &ik.pole) : ~ALL_LANES;
    for (int joint = 0; layout->limited && joint < layout->chain.count; joint++) {
        chain_set(c, joint, c->links[joint].rotation, ALL_LANES);
    }
    lanes3 up = L3_ZERO;
    lanes3 forward = L3_ZERO;
    if (layout->match_rotation) {
        up = inverse_direction(&into_chain, affine_direction(&target, l3_of(layout->up)));
        forward = inverse_direction(&into_chain, affine_direction(&target, l3_of(layout->forward)));
        if (!is_zero(layout->chain.tip)) {
            ik.goal = l3_sub(ik.goal, match_rotation(c, up, forward));
        }
    }
    solve(&ik, weight > 0);
    if (layout->use_pole) {
        face_pole(&ik, has_pole & (weight > 0));
    }
    if (layout->match_rotation) {
        match_rotation(c, up, forward);
    }
    chain_store(c, batch, weight);
}

void run_look_at(pose_batch *batch, lanes weight) {
    const ik_layout *layout = &((const ik_modifier *)batch->modifiers[0])->layout;
    affine target;
    weight = keep(resolve_targets(batch, &target), weight);
    chain c;
    chain_load(&c, batch, &layout->chain);
    inverse_affine into_chain = affine_invert(&c.frame);
    const link *head = &c.links[0];
    lanes3 posed_up = lq_rotate(head->rotation, l3_of(layout->up));
    chain_set(&c, 0, head->rotation, ALL_LANES);
    chain_aim(&c, 0, from_next_frame(head, L3_ZERO), inverse_point(&into_chain, target.origin),
              ALL_LANES);
    if (!is_hinge(&c, 0)) {
        lanes3 gaze = l3_normalize(from_next_frame(head, L3_ZERO));
        lanes roll = angle_about(gaze, lq_rotate(head->rotation, l3_of(layout->up)), posed_up);
        chain_turn(&c, 0, lq_about(gaze, roll), ALL_LANES);
    }
    chain_store(&c, batch, weight);
}
