/* Damped least squares under limits. Hinges and uneven scale couple the joints of a chain, so that
 * turning one at a time zigzags. */
#include "reach.h"

/* The axes that a joint can turn about, in its own `frame` and square to `barred`, and how each
 * moves the point `end`. */
static int freedoms(const chain *c, int joint, const affine *frame, lanes3 end, lanes3 barred,
                    lanes3 axes[3], lanes3 moves[3]) {
    affine all = affine_identity();
    if (is_hinge(c, joint)) {
        all.axes[0] = l3_of(c->shape->joints[joint].axis);
    }
    inverse_affine inverse = affine_invert(frame);
    int count = is_hinge(c, joint) ? 1 : 3;
    for (int k = 0; k < count; k++) {
        axes[k] = l3_add_scaled(all.axes[k], barred, -l3_dot(all.axes[k], barred));
        moves[k] = affine_direction(frame, l3_cross(axes[k], undo_point(&inverse, end)));
    }
    return count;
}

/* The axis about which the goal presses a joint against its limit, or zero: what the limit holds
 * back of a nudge that way. */
static lanes3 barred_axis(const reach *r, int joint, const affine *frame, lanes3 end) {
    const chain *c = &r->c;
    if (c->shape->joints[joint].kind == TSP_LIMIT_FREE) {
        return L3_ZERO;
    }
    lanes3 axes[3];
    lanes3 moves[3];
    lanes3 press = L3_ZERO;
    for (int k = freedoms(c, joint, frame, end, L3_ZERO, axes, moves); k-- > 0;) {
        press = l3_add_scaled(press, axes[k], l3_dot(moves[k], l3_sub(r->goal, end)));
    }
    lanes_quat nudge = {l3_scale(l3_normalize(press), splat(1e-3F)), splat(1)};
    lanes_quat nudged = lq_mul(nudge, c->links[joint].turn);
    lanes3 held = lq_mul(nudged, lq_inverse(chain_limit(c, joint, nudged))).v;
    return l3_keep(l3_square(held) > 1e-8F, l3_normalize(held));
}

/* matrix += sign · v · vᵀ */
LANES_INLINE void add_outer(affine *matrix, lanes3 v, float sign) {
    matrix->axes[0] = l3_add_scaled(matrix->axes[0], v, v.x * sign);
    matrix->axes[1] = l3_add_scaled(matrix->axes[1], v, v.y * sign);
    matrix->axes[2] = l3_add_scaled(matrix->axes[2], v, v.z * sign);
}

/* A step of damped least squares. From the last, each joint takes its share of what is left among
 * itself and those before it, which so make up for whatever its limit holds back. */
static void share_out(reach *r, lanes caution) {
    chain *c = &r->c;
    affine frames[TSP_MAX_CHAIN];
    affine frame = affine_identity();
    lanes size = splat(0);
    for (int joint = 0; joint < c->shape->turning; joint++) {
        frames[joint] = frame;
        link_step(&c->links[joint], joint, &frame);
        size += l3_square(frame.origin);
    }
    /* Turning bends the end's path by about miss × size; at a caution of 1, no step overshoots. */
    lanes damping = caution * lanes_sqrt(r->miss * size) + 1e-5F * size;
    affine mobility = affine_stretch(affine_identity(), (lanes3){damping, damping, damping});
    lanes3 barred[TSP_MAX_CHAIN];
    lanes3 axes[3];
    lanes3 moves[3];
    for (int joint = 0; joint < c->shape->turning; joint++) {
        barred[joint] = barred_axis(r, joint, &frames[joint], frame.origin);
        for (int k = freedoms(c, joint, &frames[joint], frame.origin, barred[joint], axes, moves);
             k-- > 0;) {
            add_outer(&mobility, moves[k], 1);
        }
    }
    lanes3 end = L3_ZERO;
    for (int joint = c->shape->turning - 1; joint >= 0; joint--) {
        inverse_affine inverse = affine_invert(&mobility);
        lanes3 reached = affine_point(&frames[joint], link_out(&c->links[joint], end));
        lanes3 pull = undo_direction(&inverse, l3_sub(r->goal, reached));
        lanes3 turn = L3_ZERO;
        for (int k = freedoms(c, joint, &frames[joint], frame.origin, barred[joint], axes, moves);
             k-- > 0;) {
            turn = l3_add_scaled(turn, axes[k], l3_dot(moves[k], pull));
            add_outer(&mobility, moves[k], -1);
        }
        chain_turn(c, joint, lq_normalize((lanes_quat){turn, splat(2)}), r->active);
        end = link_out(&c->links[joint], end);
    }
    measure(r, end);
}

void polish(reach *r, bool hurried) {
    lanes caution = splat(1);
    for (int round = 0; round < r->shape->iterations && mask_bits(r->active); round++) {
        attempt before;
        remember(r, &before);
        share_out(r, caution);
        lane_mask better = r->miss < before.miss;
        r->active &= hurried ? (r->miss < 0.95F * before.miss) | (~better & (caution < 1)) : better;
        go_back(r, &before, ~better);
        if (hurried) {
            caution *= choose(better, splat(0.5F), splat(4));
        }
    }
}
