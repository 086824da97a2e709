/* Two-bone IK, CCD, FABRIK and look-at. Points are in the chain's frame unless noted. */
#include "chain.h"

typedef struct reach {
    const ik_shape *shape;
    lanes3 goal;
    lanes3 pole;       /* zero without one */
    lanes3 elbow_side; /* in the middle joint's frame: a hair to the outside of its bend */
    lanes tolerance;   /* squared, as is the miss */
    lanes miss;
    lane_mask active; /* the lanes that are not there yet */
    chain c;
} reach;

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

LANES_INLINE void measure(reach *r, lanes3 reached) {
    r->miss = choose(r->active, l3_square(l3_sub(reached, r->goal)), r->miss);
    r->active &= r->miss > r->tolerance;
}

/* A pose to go back to. */
typedef struct attempt {
    lanes_quat turns[TSP_MAX_CHAIN];
    lanes miss;
} attempt;

static void remember(const reach *r, attempt *kept) {
    for (int joint = 0; joint < r->c.shape->turning; joint++) {
        kept->turns[joint] = r->c.links[joint].turn;
    }
    kept->miss = r->miss;
}

static void go_back(reach *r, const attempt *kept, lane_mask where) {
    for (int joint = 0; joint < r->c.shape->turning; joint++) {
        r->c.links[joint].turn = lq_choose(where, kept->turns[joint], r->c.links[joint].turn);
    }
    r->miss = choose(where, kept->miss, r->miss);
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
    for (int round = 0; round < r->shape->iterations && mask_bits(r->active); round++) {
        lanes before = r->miss;
        bend_and_aim(r, r->shape->middle);
        r->active &= round == 0 ? ALL_LANES : r->miss < 0.99F * before;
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

/* The axes that a joint can turn about, in its own `frame`, and how each moves the point `end`. */
static int freedoms(const chain *c, int joint, const affine *frame, lanes3 end, affine *axes,
                    lanes3 moves[3]) {
    *axes = affine_identity();
    if (is_hinge(c, joint)) {
        axes->axes[0] = l3_of(c->shape->joints[joint].axis);
    }
    inverse_affine inverse = affine_invert(frame);
    int count = is_hinge(c, joint) ? 1 : 3;
    for (int k = 0; k < count; k++) {
        moves[k] = affine_direction(frame, l3_cross(axes->axes[k], undo_point(&inverse, end)));
    }
    return count;
}

/* matrix += sign · v · vᵀ */
LANES_INLINE void add_outer(affine *matrix, lanes3 v, float sign) {
    matrix->axes[0] = l3_add_scaled(matrix->axes[0], v, v.x * sign);
    matrix->axes[1] = l3_add_scaled(matrix->axes[1], v, v.y * sign);
    matrix->axes[2] = l3_add_scaled(matrix->axes[2], v, v.z * sign);
}

/* A step of damped least squares. From the last, each joint takes its share of what is left among
 * itself and those before it, which so make up for whatever its limit holds back. */
static void share_out(reach *r) {
    chain *c = &r->c;
    affine frames[TSP_MAX_CHAIN];
    affine frame = affine_identity();
    lanes size = splat(0);
    for (int joint = 0; joint < c->shape->turning; joint++) {
        frames[joint] = frame;
        link_step(&c->links[joint], joint, &frame);
        size += l3_square(frame.origin);
    }
    /* Turning bends the path of the end by about miss × size; damped by that, no step overshoots.
     */
    lanes damping = lanes_sqrt(r->miss * size) + 1e-4F * size;
    affine mobility = affine_stretch(affine_identity(), (lanes3){damping, damping, damping});
    affine axes;
    lanes3 moves[3];
    for (int joint = 0; joint < c->shape->turning; joint++) {
        for (int k = freedoms(c, joint, &frames[joint], frame.origin, &axes, moves); k-- > 0;) {
            add_outer(&mobility, moves[k], 1);
        }
    }
    lanes3 end = L3_ZERO;
    for (int joint = c->shape->turning - 1; joint >= 0; joint--) {
        inverse_affine inverse = affine_invert(&mobility);
        lanes3 reached = affine_point(&frames[joint], link_out(&c->links[joint], end));
        lanes3 pull = undo_direction(&inverse, l3_sub(r->goal, reached));
        lanes3 turn = L3_ZERO;
        for (int k = freedoms(c, joint, &frames[joint], frame.origin, &axes, moves); k-- > 0;) {
            turn = l3_add_scaled(turn, axes.axes[k], l3_dot(moves[k], pull));
            add_outer(&mobility, moves[k], -1);
        }
        chain_turn(c, joint, lq_normalize((lanes_quat){turn, splat(2)}), r->active);
        end = link_out(&c->links[joint], end);
    }
    measure(r, end);
}

/* Hinges and uneven scale couple the joints, so that turning one at a time zigzags. */
static void polish(reach *r) {
    for (int round = 0; round < r->shape->iterations && mask_bits(r->active); round++) {
        attempt before;
        remember(r, &before);
        share_out(r);
        lane_mask better = r->miss < before.miss;
        go_back(r, &before, ~better);
        r->active &= better;
    }
}

/* Lays the chain along the line to a goal that is past its length. Returns those lanes. */
static lane_mask stretch_out(reach *r) {
    int count = r->c.shape->turning;
    lanes3 points[TSP_MAX_CHAIN + 1];
    lanes spans[TSP_MAX_CHAIN + 1];
    chain_points(&r->c, points);
    spans[0] = splat(0);
    for (int i = 1; i <= count; i++) {
        spans[i] = spans[i - 1] + lanes_sqrt(l3_square(l3_sub(points[i], points[i - 1])));
    }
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
    polish(r);
}

/* Limits can trap a chain on the wrong side. It then tries again with each hinge in the middle of
 * its range and the root aimed first, and keeps that only if it comes ten times as near. */
static void solve(reach *r, lane_mask wanted) {
    chain *c = &r->c;
    iterate(r, wanted);
    lane_mask trapped = wanted & (r->miss > r->tolerance);
    if (!r->shape->limited || c->shape->turning < 3 || !mask_bits(trapped)) {
        return;
    }
    attempt first;
    remember(r, &first);
    for (int joint = 0; joint < c->shape->turning; joint++) {
        const tsp_joint_limit *limit = &c->shape->joints[joint];
        if (is_hinge(c, joint)) {
            lanes_quat middle =
                lq_about(l3_of(limit->axis), splat((limit->least + limit->most) / 2));
            c->links[joint].turn = lq_mul(middle, lq_of(c->bones[limit->bone].rest.rotation));
        }
    }
    chain_aim(c, 0, effector(c, 0), r->goal, trapped);
    iterate(r, trapped);
    go_back(r, &first, ~(100 * r->miss < first.miss));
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
