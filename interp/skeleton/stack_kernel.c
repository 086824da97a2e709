/* A frame of skeletons: blend the pose, run the stack, write the matrices. */
#include "work.h"

const affine *work_frame(work *w, int32_t bone) {
    for (; w->placed <= w->rig->ranks[bone]; w->placed++) {
        int32_t next = w->rig->order[w->placed];
        int32_t parent = w->rig->bones[next].parent;
        bone_lanes *b = work_bone(w, next);
        affine local = affine_of(b->local.position, b->local.rotation, b->local.scale);
        if (parent == TSP_NO_BONE) {
            b->placed = local;
        } else {
            b->placed = affine_mul(&work_bone(w, parent)->placed, &local);
        }
    }
    return &work_bone(w, bone)->placed;
}

lane_mask work_anchor(work *w, const tsp_anchor *const anchors[LANES], affine *frame) {
    const float *matrices[LANES];
    const float *offsets[LANES];
    unsigned there = 0;
    unsigned on_bones = 0;
    FOR_LANES(lane) {
        const tsp_anchor *anchor = anchors[lane];
        bool on_node =
            anchor->bone == TSP_NO_BONE && is_node_or_world(w->drawn->scene, anchor->node);
        there |= (unsigned)on_node << lane;
        on_bones |= (unsigned)(anchor->bone != TSP_NO_BONE) << lane;
        matrices[lane] = drawn_matrix(w->drawn, on_node ? anchor->node.index : 0)->m;
        offsets[lane] = (const float *)anchor;
    }
    lanes_quat offset;
    gather(offsets, 0, &offset, sizeof offset);
    affine node = gather_matrices(matrices);
    *frame = undo_frame(&w->from_world, &node);
    there |= on_bones;
    while (on_bones) {
        int32_t bone = anchors[__builtin_ctz(on_bones)]->bone;
        unsigned same = 0;
        FOR_LANES(lane) {
            same |= (unsigned)(anchors[lane]->bone == bone) << lane;
        }
        lane_mask here = mask_from_bits(same);
        *frame = affine_choose(here, work_frame(w, bone), frame);
        offset.v = l3_choose(here, l3_times(offset.v, work_bone(w, bone)->stretch), offset.v);
        on_bones &= ~same;
    }
    frame->origin = affine_point(frame, offset.v);
    return mask_from_bits(there);
}

static void blend_poses(work *w, lanes fraction) {
    const float *rows[LANES];
    FOR_LANES(lane) {
        rows[lane] = (const float *)w->skeletons[lane]->ticks;
    }
    for (int32_t bone = 0; bone < (int32_t)w->rig->def.bone_count; bone++) {
        lanes_pose ticks[2];
        gather(rows, bone * (int)(sizeof(bone_ticks) / sizeof(float)), ticks, sizeof ticks);
        work_bone(w, bone)->local = pose_mix(&ticks[0], &ticks[1], fraction);
        work_bone(w, bone)->stretch = l3_splat(1, 1, 1);
    }
}

static void write_bones(work *w, float *const rows[LANES]) {
    int32_t count = (int32_t)w->rig->def.bone_count;
    work_frame(w, w->rig->order[count - 1]);
    for (int32_t bone = 0; bone < count; bone++) {
        scatter_matrices(rows, 16 * bone, &work_bone(w, bone)->placed);
    }
}

static void write_skins(const work *w, float *const rows[LANES]) {
    for (size_t joint = 0; joint < w->rig->joint_count; joint++) {
        const bone_lanes *bone = work_bone(w, w->rig->joints[joint]);
        const float *m = w->rig->binds[joint].m;
        affine bind = {
            {l3_splat(m[0], m[1], m[2]), l3_splat(m[4], m[5], m[6]), l3_splat(m[8], m[9], m[10])},
            l3_splat(m[12], m[13], m[14])};
        affine frame = affine_stretch(bone->placed, bone->stretch);
        frame = affine_mul(&frame, &bind);
        scatter_matrices(rows, 16 * (int)(w->rig->def.bone_count + joint), &frame);
    }
}

static void run_expander(work *w, lanes3 scale, lanes weight) {
    int32_t bone = ((const expander_modifier *)w->modifiers[0])->bone;
    scale = l3_mix(l3_splat(1, 1, 1), scale, weight);
    scale = l3_choose(weight > 0, scale, l3_splat(1, 1, 1));
    work_bone(w, bone)->stretch = l3_times(work_bone(w, bone)->stretch, scale);
    for (int32_t child = 0; child < (int32_t)w->rig->def.bone_count; child++) {
        if (w->rig->bones[child].parent == bone) {
            lanes3 *position = &work_bone(w, child)->local.position;
            *position = l3_times(*position, scale);
            work_touch(w, child);
        }
    }
}

enum {
    POSE_FLOATS = sizeof(tsp_pose) / sizeof(float),
    POSE_BYTES = 12 * sizeof(lanes) /* a pose, and what follows it up to whole quads */
};

static void take_custom_pose(work *w, int32_t bone, lanes weight) {
    const float *rows[LANES];
    unsigned usable = 0;
    FOR_LANES(lane) {
        tsp_pose *pose = &((custom_modifier *)w->modifiers[lane])->poses[bone];
        tsp_sample sample = tsp_sample_at(*pose);
        usable |= (unsigned)(tsp_sample_check(&sample) == TSP_OK) << lane;
        rows[lane] = (const float *)pose;
    }
    bone_lanes changed;
    gather(rows, 0, &changed, POSE_BYTES);
    changed.local.rotation = lq_normalize(changed.local.rotation);
    lanes_pose *local = &work_bone(w, bone)->local;
    lanes_pose mixed = pose_mix(local, &changed.local, weight);
    lane_mask taken = mask_from_bits(usable) & (weight > 0);
    *local = (lanes_pose){l3_choose(taken, mixed.position, local->position),
                          lq_choose(taken, mixed.rotation, local->rotation),
                          l3_choose(taken, mixed.scale, local->scale)};
}

static void run_custom(work *w, lanes weight, float *const matrices[LANES]) {
    int32_t count = (int32_t)w->rig->def.bone_count;
    tsp_mat4 targets[LANES];
    float *target_rows[LANES];
    float *poses[LANES];
    FOR_LANES(lane) {
        target_rows[lane] = targets[lane].m;
        poses[lane] = (float *)((custom_modifier *)w->modifiers[lane])->poses;
    }
    affine target;
    weight = keep(work_target(w, &target), weight);
    scatter_matrices(target_rows, 0, &target);
    write_bones(w, matrices);
    for (int32_t bone = 0; bone < count; bone++) {
        scatter(poses, bone * POSE_FLOATS, work_bone(w, bone), POSE_BYTES);
    }
    for (int lane = 0; lane < w->count; lane++) {
        custom_modifier *custom = (custom_modifier *)w->modifiers[lane];
        const tsp_skeleton *skeleton = w->skeletons[lane];
        if (weight[lane] > 0) {
            custom->apply(custom->user,
                          &(tsp_custom_frame){custom->poses, skeleton->matrices, (size_t)count,
                                              *drawn_matrix(w->drawn, skeleton->node.index),
                                              targets[lane], w->drawn->seconds});
        }
    }
    for (int32_t bone = 0; bone < count; bone++) {
        take_custom_pose(w, bone, weight);
    }
    w->placed = 0;
}

static void run_modifier(work *w, lanes fraction, float *const matrices[LANES]) {
    const float *rows[LANES];
    unsigned enabled = 0;
    FOR_LANES(lane) {
        rows[lane] = (const float *)w->modifiers[lane];
        enabled |= (unsigned)w->modifiers[lane]->enabled << lane;
    }
    lanes_quat levels[2]; /* the scale and the influence, at two ticks */
    gather(rows, 0, levels, sizeof levels);
    lanes influence = levels[1].w + (levels[0].w - levels[1].w) * (1 - fraction);
    lanes weight = keep(mask_from_bits(enabled), influence);
    modifier_kind kind = w->modifiers[0]->kind;
    if (kind == MODIFIER_SPRING) {
        run_spring(w, weight); /* also when it is off, so that it forgets its motion */
    } else if (!mask_bits(weight > 0)) {
        return;
    } else if (kind == MODIFIER_IK) {
        run_ik(w, weight);
    } else if (kind == MODIFIER_LOOK_AT) {
        run_look_at(w, weight);
    } else if (kind == MODIFIER_EXPANDER) {
        run_expander(w, l3_mix(levels[0].v, levels[1].v, fraction), weight);
    } else {
        run_custom(w, weight, matrices);
    }
}

static void run_stack(work *w, lanes fraction, float *const matrices[LANES]) {
    const float *nodes[LANES];
    FOR_LANES(lane) {
        nodes[lane] = drawn_matrix(w->drawn, w->skeletons[lane]->node.index)->m;
        w->modifiers[lane] = w->skeletons[lane]->stack;
    }
    w->world = gather_matrices(nodes);
    w->from_world = affine_invert(&w->world);
    while (w->modifiers[0]) {
        run_modifier(w, fraction, matrices);
        FOR_LANES(lane) {
            w->modifiers[lane] = w->modifiers[lane]->next;
        }
    }
}

void KERNEL(tspi_skeletons_draw)(const skeleton_group *group, const drawn_scene *drawn) {
    work w;
    w.rig = group->members[0]->def.rig;
    w.drawn = drawn;
    w.rooms = group->rooms;
    for (int first = 0; first < group->count; first += LANES) {
        w.count = group->count - first < LANES ? group->count - first : LANES;
        w.placed = 0;
        float *matrices[LANES];
        float fractions[LANES];
        FOR_LANES(lane) {
            tsp_skeleton *skeleton = group->members[first + (lane < w.count ? lane : w.count - 1)];
            w.skeletons[lane] = skeleton;
            matrices[lane] = (float *)skeleton->matrices;
            fractions[lane] = drawn_fraction(skeleton, drawn);
        }
        blend_poses(&w, lanes_load(fractions));
        if (w.skeletons[0]->stack) {
            run_stack(&w, lanes_load(fractions), matrices);
        }
        write_bones(&w, matrices);
        write_skins(&w, matrices);
    }
}
