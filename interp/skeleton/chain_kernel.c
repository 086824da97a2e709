#include "chain.h"

void chain_load(chain *c, work *w, const chain_shape *shape) {
    c->shape = shape;
    c->bones = w->rig->bones;
    int32_t root = shape->joints[0].bone;
    int32_t parent = c->bones[root].parent;
    c->frame = parent == TSP_NO_BONE ? affine_identity() : *work_frame(w, parent);
    c->frame.origin = affine_point(&c->frame, work_bone(w, root)->local.position);
    for (int joint = 0; joint < shape->count; joint++) {
        const bone_lanes *bone = work_bone(w, shape->joints[joint].bone);
        link *l = &c->links[joint];
        l->turn = bone->local.rotation;
        l->scale = bone->local.scale;
        if (joint + 1 == shape->count) {
            l->next = l3_of(shape->tip);
            l->next = shape->mutable_axes ? l3_times(l->next, bone->stretch) : l->next;
        } else {
            int32_t child = shape->joints[joint + 1].bone;
            l->next = shape->mutable_axes ? work_bone(w, child)->local.position
                                          : l3_of(c->bones[child].rest.position);
        }
    }
}

void chain_store(const chain *c, work *w, lanes weight) {
    lane_mask partial = (weight > 0) & (weight < 1);
    for (int joint = 0; joint < c->shape->count; joint++) {
        lanes_quat *rotation = &work_bone(w, c->shape->joints[joint].bone)->local.rotation;
        lanes_quat turn = lq_normalize(c->links[joint].turn);
        if (mask_bits(partial)) {
            turn = lq_choose(partial, lq_slerp(*rotation, turn, weight), turn);
        }
        /* Only lengths that overflow a float fail this. */
        lane_mask finite = lanes_abs(turn.w) < 2;
        *rotation = lq_choose(finite & (weight > 0), turn, *rotation);
    }
    work_touch(w, c->shape->joints[0].bone);
}

/* Splits the turn from rest into a twist about the limit's axis and then a swing of that axis. */
lanes_quat chain_limit(const chain *c, int joint, lanes_quat turn) {
    const tsp_joint_limit *limit = &c->shape->joints[joint];
    const link *l = &c->links[joint];
    lanes_quat rest = lq_of(c->bones[limit->bone].rest.rotation);
    lanes_quat change = lq_mul(turn, lq_inverse(rest));
    lanes3 axis = l3_of(limit->axis);
    if (is_zero(limit->axis)) {
        axis = l3_normalize(lq_rotate(rest, l3_times(l->scale, l->next)));
    }
    lanes twist = 2 * lanes_atan2(l3_dot(change.v, axis), change.w);
    lanes turns = lanes_round((twist - (limit->least + limit->most) / 2) * (float)(1 / TSP_TAU));
    twist = lanes_clamp(twist - turns * (float)TSP_TAU, limit->least, limit->most);
    lanes_quat allowed = lq_mul(lq_about(axis, twist), rest);
    if (limit->kind == TSP_LIMIT_HINGE) {
        return allowed;
    }
    lanes_quat swing = arc(axis, lq_rotate(change, axis));
    lanes_quat widest = lq_about(l3_normalize(swing.v), splat(limit->cone));
    swing = lq_choose(l3_square(swing.v) > l3_square(widest.v), widest, swing);
    return lq_choose(l3_square(axis) > 0, lq_mul(swing, allowed), turn);
}

void chain_points(const chain *c, lanes3 *points) {
    affine frame = affine_identity();
    points[0] = L3_ZERO;
    for (int joint = 0; joint < c->shape->turning; joint++) {
        link_step(&c->links[joint], joint, &frame);
        points[joint + 1] = frame.origin;
    }
}

void chain_follow(chain *c, lanes3 *points, lane_mask active) {
    affine frame = affine_identity();
    for (int joint = 0; joint < c->shape->turning; joint++) {
        lanes3 wanted = points[joint + 1];
        if (joint > 0) {
            inverse_affine inverse = affine_invert(&frame);
            wanted = undo_point(&inverse, wanted);
        }
        chain_aim(c, joint, link_out(&c->links[joint], L3_ZERO), wanted, active);
        link_step(&c->links[joint], joint, &frame);
        points[joint + 1] = frame.origin;
    }
}
