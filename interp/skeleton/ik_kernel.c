/* Two-bone IK, CCD, FABRIK and look-at. */
#include "reach.h"

#include "base/hash.h"
#include "base/scalar.h"

#define MOST_RESTARTS 12

/* A point of the frame of joint `from` in that of the earlier joint `to`. */
static lanes3 carry_out(const chain *c, int from, int to, lanes3 point) {
    while (from-- > to) {
        point = link_out(&c->links[from], point);
    }
    return point;
}

static lanes3 carry_in(const chain *c, int to, lanes3 point) {
    for (int joint = 0; joint < to; joint++) {
        point = link_in(&c->links[joint], point);
    }
    return point;
}

/* The point that reaches, in a joint's frame. */
static lanes3 effector(const chain *c, int joint) {
    return carry_out(c, c->shape->turning, joint, L3_ZERO);
}

/* Aims the effector at the goal, with one joint after another from the last. */
static void sweep(reach *r) {
    chain *c = &r->c;
    lanes3 goals[TSP_MAX_CHAIN];
    goals[0] = r->goal;
    for (int joint = 1; joint < c->shape->turning; joint++) {
        goals[joint] = link_in(&c->links[joint - 1], goals[joint - 1]);
    }
    lanes3 end = L3_ZERO;
    for (int joint = c->shape->turning - 1; joint >= 0; joint--) {
        chain_aim(c, joint, link_out(&c->links[joint], end), goals[joint], r->active);
        end = link_out(&c->links[joint], end);
    }
    measure(r, end);
}

/* The axis that a joint bends about. A straight one bends so that it juts towards the pole. */
static lanes3 bend_axis(const reach *r, int joint, lanes3 upper, lanes3 lower) {
    if (is_hinge(&r->c, joint)) {
        return l3_of(r->c.shape->joints[joint].axis);
    }
    lanes3 axis = l3_cross(upper, lower);
    lane_mask straight = l3_square(axis) <= 1e-8F * l3_square(upper) * l3_square(lower);
    if (mask_bits(straight)) {
        lanes3 side = across(carry_in(&r->c, joint, r->pole), l3_normalize(upper));
        lanes3 chosen = l3_choose(l3_square(side) > 0, l3_cross(side, upper), any_across(upper));
        axis = l3_choose(straight, chosen, axis);
    }
    return l3_normalize(axis);
}

/* How nearly a joint's limit allows a further turn: 1 if it does. */
static lanes allowance(const chain *c, int joint, lanes3 axis, lanes angle) {
    lanes_quat turn = lq_mul(lq_about(axis, angle), c->links[joint].turn);
    lanes_quat allowed = chain_limit(c, joint, turn);
    return lanes_abs(l3_dot(turn.v, allowed.v) + turn.w * allowed.w);
}

/* The law of cosines: bends one joint until the effector is as far from the root as the goal is.
 * Then the root aims it there. */
static void bend_and_aim(reach *r, int joint) {
    chain *c = &r->c;
    lanes3 upper = l3_sub(L3_ZERO, carry_in(c, joint, L3_ZERO));
    lanes3 lower = effector(c, joint);
    lanes distance = l3_square(l3_add(carry_in(c, joint, r->goal), upper));
    lanes3 axis = bend_axis(r, joint, upper, lower);
    lanes product = lanes_sqrt(l3_square(across(upper, axis)) * l3_square(across(lower, axis)));
    lanes dot = (distance - l3_square(upper) - l3_square(lower)) / 2 -
                l3_dot(upper, axis) * l3_dot(lower, axis);
    lanes cosine = lanes_clamp(dot / product, -1, 1);
    lanes wanted = lanes_atan2(lanes_sqrt(1 - cosine * cosine), cosine);
    lanes now = angle_about(axis, upper, lower);
    if (is_hinge(c, joint)) {
        /* It keeps to its side, or if straight takes that of its range, unless the limit bars it.
         */
        const tsp_joint_limit *limit = &c->shape->joints[joint];
        wanted = times_sign(wanted, now + 0.005F * (limit->least + limit->most));
        lanes other = allowance(c, joint, axis, -wanted - now);
        wanted = choose(other > allowance(c, joint, axis, wanted - now) + 1e-6F, -wanted, wanted);
    }
    if (joint == r->shape->middle) {
        lanes3 side = l3_scale(l3_cross(upper, axis), times_sign(splat(1e-3F), wanted));
        r->elbow_side = l3_choose(r->active, side, r->elbow_side);
    }
    chain_turn(c, joint, lq_about(axis, wanted - now), r->active & (product > NO_LENGTH));
    lanes3 end = effector(c, 1);
    chain_aim(c, 0, link_out(&c->links[0], end), r->goal, r->active);
    measure(r, link_out(&c->links[0], end));
}

/* One round is exact. Uneven scale, or a limit on the root, may need more. */
static void solve_two_bone(reach *r) {
    bend_and_aim(r, r->shape->middle);
    for (int round = 1; round < r->shape->iterations && mask_bits(r->active); round++) {
        attempt before;
        remember(r, &before);
        bend_and_aim(r, r->shape->middle);
        r->active &= r->miss < 0.99F * before.miss;
        go_back(r, &before, r->miss > before.miss);
    }
}

/* The point `length` from `from`, towards `to`. */
LANES_INLINE lanes3 towards(lanes3 from, lanes3 to, lanes length) {
    lanes3 way = l3_sub(to, from);
    return l3_add_scaled(from, way, length / lanes_sqrt(l3_square(way) + NO_LENGTH));
}

/* FABRIK moves points, and knows no rotations. Under limits each round therefore ends with the
 * bones following the points, and with a sweep, which can turn a joint about its own bone. */
static void solve_fabrik(reach *r) {
    int count = r->c.shape->turning;
    lane_mask started = r->active;
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes lengths[TSP_MAX_CHAIN];
    chain_points(&r->c, points);
    for (int i = 0; i < count; i++) {
        lengths[i] = lanes_sqrt(l3_square(l3_sub(points[i + 1], points[i])));
    }
    for (int round = 0; round < r->shape->iterations && mask_bits(r->active); round++) {
        lanes3 point = r->goal;
        for (int i = count; i > 0; i--) {
            points[i] = l3_choose(r->active, point, points[i]);
            point = towards(point, points[i - 1], lengths[i - 1]);
        }
        if (r->shape->limited) {
            chain_follow(&r->c, points, r->active);
            sweep(r);
            chain_points(&r->c, points);
            continue;
        }
        point = L3_ZERO;
        for (int i = 1; i <= count; i++) {
            point = towards(point, points[i], lengths[i - 1]);
            points[i] = l3_choose(r->active, point, points[i]);
        }
        measure(r, point);
    }
    if (!r->shape->limited) {
        chain_follow(&r->c, points, started);
        r->active = started;
        measure(r, points[count]);
    }
}

/* CCD and FABRIK crawl near full reach, and stall when the target is in line with a straight
 * chain. The law of cosines closes what they leave, at the middle joint if that is enough. */
static void close_gap(reach *r) {
    int inner = r->c.shape->turning - 1;
    for (int i = 0; i < inner && mask_bits(r->active); i++) {
        attempt before;
        remember(r, &before);
        bend_and_aim(r, 1 + (r->shape->middle - 1 + i) % inner);
        go_back(r, &before, r->miss > before.miss);
    }
}

/* The length of the chain from its root to each point. */
static void find_spans(const chain *c, lanes3 *points, lanes *spans) {
    chain_points(c, points);
    spans[0] = splat(0);
    for (int i = 1; i <= c->shape->turning; i++) {
        spans[i] = spans[i - 1] + lanes_sqrt(l3_square(l3_sub(points[i], points[i - 1])));
    }
}

/* Lays the chain along the line to a goal that is past its length. Returns those lanes. */
static lane_mask stretch_out(reach *r) {
    int count = r->c.shape->turning;
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes spans[TSP_MAX_CHAIN + 1];
    find_spans(&r->c, points, spans);
    lane_mask beyond = r->active & (l3_square(r->goal) > spans[count] * spans[count]);
    if (mask_bits(beyond)) {
        for (int i = 1; i <= count; i++) {
            points[i] = towards(L3_ZERO, r->goal, spans[i]);
        }
        chain_follow(&r->c, points, beyond);
        r->miss = choose(beyond, l3_square(l3_sub(points[count], r->goal)), r->miss);
    }
    return beyond;
}

static void iterate(reach *r, lane_mask wanted) {
    r->active = wanted;
    r->miss = splat(INFINITY);
    if (r->shape->solver == TSP_IK_TWO_BONE) {
        solve_two_bone(r);
        return;
    }
    lane_mask beyond = r->shape->limited ? ~ALL_LANES : stretch_out(r);
    r->active &= ~beyond;
    if (r->shape->solver == TSP_IK_FABRIK) {
        solve_fabrik(r);
    } else {
        for (int round = 0; round < r->shape->iterations && mask_bits(r->active); round++) {
            sweep(r);
        }
    }
    close_gap(r);
    r->active |= beyond; /* uneven scale may reach further another way */
    polish(r, false);
}

/* Puts a hinge at a fraction of its range. */
static void set_hinge(chain *c, int joint, float fraction) {
    const tsp_joint_limit *limit = &c->shape->joints[joint];
    if (is_hinge(c, joint)) {
        lanes_quat turn =
            lq_about(l3_of(limit->axis), splat(lerp(limit->least, limit->most, fraction)));
        c->links[joint].turn = lq_mul(turn, lq_of(c->bones[limit->bone].rest.rotation));
    }
}

/* Solves from the start with this number, which is the same in every frame. Two bones have only the
 * two sides of their elbow. Longer chains have their hinges mid-range, and then strewn. */
static void restart(reach *r, int number, lane_mask wanted) {
    chain *c = &r->c;
    if (r->shape->solver == TSP_IK_TWO_BONE) {
        set_hinge(c, r->shape->middle, (float)number);
        iterate(r, wanted);
        return;
    }
    uint64_t seed = hash_mix((uint64_t)number);
    for (int joint = 0; joint < c->shape->turning; joint++) {
        set_hinge(c, joint, number == 0 ? 0.5F : random_between(&seed, 0, 1));
    }
    /* Not always: a crane may have to face away, and reach back over its top. */
    if (number % 2 == 0) {
        chain_aim(c, 0, effector(c, 0), r->goal, wanted);
    }
    r->active = wanted;
    measure(r, effector(c, 0));
    polish(r, true);
}

static int count_restarts(const reach *r) {
    if (r->shape->solver == TSP_IK_TWO_BONE) {
        return is_hinge(&r->c, r->shape->middle) ? 2 : 0;
    }
    for (int joint = 0; joint < r->c.shape->turning; joint++) {
        if (is_hinge(&r->c, joint)) {
            return MOST_RESTARTS;
        }
    }
    return 1;
}

/* Limits can trap a chain on the wrong side. It then tries other starts, and keeps one only if it
 * comes ten times as near, give or take the tolerance, which none can for a goal that is well past
 * the chain's length. */
static void solve(reach *r, lane_mask wanted) {
    iterate(r, wanted);
    if (!r->shape->limited || !mask_bits(wanted & (r->miss > 100 * r->tolerance))) {
        return;
    }
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes spans[TSP_MAX_CHAIN + 1];
    find_spans(&r->c, points, spans);
    lanes beyond = lanes_max(lanes_sqrt(l3_square(r->goal)) - spans[r->c.shape->turning], splat(0));
    lanes nearest = lanes_max(beyond * beyond, r->tolerance);
    for (int number = 0; number < count_restarts(r) && number < r->shape->iterations; number++) {
        lane_mask trapped = wanted & (r->miss > 100 * nearest);
        if (!mask_bits(trapped)) {
            return;
        }
        attempt kept;
        remember(r, &kept);
        restart(r, number, trapped);
        lanes needed = lanes_sqrt(kept.miss) / 10 + lanes_sqrt(r->tolerance);
        go_back(r, &kept, ~(trapped & (r->miss < needed * needed)));
    }
}

/* Turns the root about the line to the effector, which therefore stays where it is. */
static void face_pole(reach *r, lane_mask wanted) {
    chain *c = &r->c;
    lanes3 line = l3_normalize(effector(c, 0));
    lanes3 elbow = carry_out(c, r->shape->middle, 0, r->elbow_side);
    lanes angle = angle_about(line, elbow, r->pole);
    chain_turn(c, 0, lq_about(line, angle), wanted & (l3_square(line) > 0));
    if (c->shape->joints[0].kind != TSP_LIMIT_FREE) {
        solve(r, wanted);
    }
}

/* Gives the last bone these Y and Z axes. Returns where that puts its tip, from its joint. */
static lanes3 match_rotation(chain *c, lanes3 up, lanes3 forward) {
    int last = c->shape->count - 1;
    affine frame = affine_identity();
    for (int joint = 0; joint < last; joint++) {
        link_step(&c->links[joint], joint, &frame);
    }
    inverse_affine inverse = affine_invert(&frame);
    up = l3_normalize(undo_direction(&inverse, up));
    lanes_quat tilt = arc(l3_splat(0, 1, 0), up);
    lanes roll =
        angle_about(up, lq_rotate(tilt, l3_splat(0, 0, 1)), undo_direction(&inverse, forward));
    chain_set(c, last, lq_mul(lq_about(up, roll), tilt), l3_square(up) > 0);
    return affine_direction(&frame, link_out(&c->links[last], L3_ZERO));
}

static lane_mask find_pole(work *w, const inverse_affine *into_chain, lanes3 *pole) {
    const tsp_anchor *poles[LANES];
    FOR_LANES(lane) {
        poles[lane] = &((const ik_modifier *)w->modifiers[lane])->pole;
    }
    affine frame;
    lane_mask there = work_anchor(w, poles, &frame);
    *pole = l3_keep(there, undo_point(into_chain, frame.origin));
    return there;
}

void run_ik(work *w, lanes weight) {
    reach r;
    chain *c = &r.c;
    const ik_shape *shape = r.shape = &((const ik_modifier *)w->modifiers[0])->shape;
    affine target;
    weight = keep(work_target(w, &target), weight);
    chain_load(c, w, &shape->chain);
    inverse_affine into_chain = affine_invert(&c->frame);
    r.goal = undo_point(&into_chain, target.origin);
    r.pole = r.elbow_side = L3_ZERO;
    r.tolerance = shape->tolerance * shape->tolerance *
                  reciprocal(affine_square_size(&w->world) * affine_square_size(&c->frame));
    lane_mask has_pole = shape->use_pole ? find_pole(w, &into_chain, &r.pole) : ~ALL_LANES;
    for (int joint = 0; shape->limited && joint < shape->chain.count; joint++) {
        chain_set(c, joint, c->links[joint].turn, ALL_LANES);
    }
    lanes3 up = L3_ZERO;
    lanes3 forward = L3_ZERO;
    if (shape->match_rotation) {
        up = undo_direction(&into_chain, affine_direction(&target, l3_of(shape->up)));
        forward = undo_direction(&into_chain, affine_direction(&target, l3_of(shape->forward)));
        if (!is_zero(shape->chain.tip)) {
            r.goal = l3_sub(r.goal, match_rotation(c, up, forward));
        }
    }
    solve(&r, weight > 0);
    if (shape->use_pole) {
        face_pole(&r, has_pole & (weight > 0));
    }
    if (shape->match_rotation) {
        match_rotation(c, up, forward);
    }
    chain_store(c, w, weight);
}

void run_look_at(work *w, lanes weight) {
    const ik_shape *shape = &((const ik_modifier *)w->modifiers[0])->shape;
    affine target;
    weight = keep(work_target(w, &target), weight);
    chain c;
    chain_load(&c, w, &shape->chain);
    inverse_affine into_chain = affine_invert(&c.frame);
    const link *head = &c.links[0];
    lanes3 posed_up = lq_rotate(head->turn, l3_of(shape->up));
    chain_set(&c, 0, head->turn, ALL_LANES);
    chain_aim(&c, 0, link_out(head, L3_ZERO), undo_point(&into_chain, target.origin), ALL_LANES);
    if (!is_hinge(&c, 0)) {
        lanes3 gaze = l3_normalize(link_out(head, L3_ZERO));
        lanes roll = angle_about(gaze, lq_rotate(head->turn, l3_of(shape->up)), posed_up);
        chain_turn(&c, 0, lq_about(gaze, roll), ALL_LANES);
    }
    chain_store(&c, w, weight);
}
