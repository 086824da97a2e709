/* Draws a group of skeletons: blends their poses, runs their modifier stacks, and writes their
 * matrices. */
#include "pose_batch.h"

enum {
    POSE_FLOATS = sizeof(tsp_pose) / sizeof(float),
    POSE_BYTES = 12 * sizeof(lanes) /* a pose, rounded up to whole groups of four floats */
};

/* Fills the working pose with each skeleton's input pose at its fraction of the tick. A lone
 * skeleton would leave lanes idle, so there each lane blends another of its bones. */
static void blend_poses(pose_batch *batch, lanes fraction) {
    int32_t last = (int32_t)batch->rig->def.bone_count - 1;
    bool lone = batch->count == 1;
    int32_t step = lone ? LANES : 1;
    for (int32_t bone = 0; bone <= last; bone += step) {
        const float *rows[LANES];
        FOR_LANES(lane) {
            int32_t own = lone && bone + lane <= last ? bone + lane : bone;
            rows[lane] = (const float *)&batch->skeletons[lane]->ticks[own];
        }
        lanes_pose ticks[2];
        gather(rows, 0, ticks, sizeof ticks);
        bone_lanes *b = batch_bone(batch, bone);
        b->local.position = l3_mix(ticks[0].position, ticks[1].position, fraction);
        b->local.scale = l3_mix(ticks[0].scale, ticks[1].scale, fraction);
        slerp_begin(&b->blend, ticks[0].rotation, ticks[1].rotation);
    }
    for (int32_t bone = 0; bone <= last; bone += step) {
        slerp_find_angle(&batch_bone(batch, bone)->blend);
    }
    for (int32_t bone = 0; bone <= last; bone += step) {
        bone_lanes *b = batch_bone(batch, bone);
        b->local.rotation = slerp_end(&b->blend, fraction);
    }
    /* Backwards, because a lone skeleton's bones are copied out of the lanes of an earlier one. */
    for (int32_t bone = last; bone >= 0; bone--) {
        bone_lanes *b = batch_bone(batch, bone);
        const lanes *blended = (const lanes *)&batch_bone(batch, bone - bone % LANES)->local;
        for (int i = 0; lone && i < POSE_FLOATS; i++) {
            ((lanes *)&b->local)[i] = splat(blended[i][bone % LANES]);
        }
        b->stretch = l3_splat(1, 1, 1);
    }
}

/* Writes every bone's matrix in the skeleton's frame to each lane's array. */
static void write_bones(pose_batch *batch, float *const rows[LANES]) {
    int32_t count = (int32_t)batch->rig->def.bone_count;
    bone_frame(batch, batch->rig->order[count - 1]);
    for (int32_t bone = 0; bone < count; bone++) {
        scatter_matrices(batch, rows, 16 * bone, &batch_bone(batch, bone)->model);
    }
}

/* Writes each joint's skinning matrix: its bone's transform, scaled by its expanders, times its
 * bind matrix. */
static void write_skins(const pose_batch *batch, float *const rows[LANES]) {
    for (size_t joint = 0; joint < batch->rig->joint_count; joint++) {
        const bone_lanes *bone = batch_bone(batch, batch->rig->joints[joint]);
        const float *m = batch->rig->binds[joint].m;
        affine bind = {
            {l3_splat(m[0], m[1], m[2]), l3_splat(m[4], m[5], m[6]), l3_splat(m[8], m[9], m[10])},
            l3_splat(m[12], m[13], m[14])};
        affine frame = affine_stretch(bone->model, bone->stretch);
        frame = affine_mul(&frame, &bind);
        scatter_matrices(batch, rows, 16 * (int)(batch->rig->def.bone_count + joint), &frame);
    }
}

/* Scales a bone's skin, and moves its children to match. */
static void run_expander(pose_batch *batch, lanes3 scale, lanes weight) {
    int32_t bone = ((const expander_modifier *)batch->modifiers[0])->bone;
    scale = l3_mix(l3_splat(1, 1, 1), scale, weight);
    scale = l3_choose(weight > 0, scale, l3_splat(1, 1, 1));
    batch_bone(batch, bone)->stretch = l3_times(batch_bone(batch, bone)->stretch, scale);
    for (int32_t child = 0; child < (int32_t)batch->rig->def.bone_count; child++) {
        if (batch->rig->bones[child].parent == bone) {
            lanes3 *position = &batch_bone(batch, child)->local.position;
            *position = l3_times(*position, scale);
            invalidate_bone(batch, child);
        }
    }
}

/* Blends what a custom modifier wrote for one bone into the working pose, unless it is unusable. */
static void take_custom_pose(pose_batch *batch, int32_t bone, lanes weight) {
    const float *rows[LANES];
    unsigned usable = 0;
    FOR_LANES(lane) {
        tsp_pose *pose = &((custom_modifier *)batch->modifiers[lane])->poses[bone];
        tsp_sample sample = tsp_sample_at(*pose);
        usable |= (unsigned)(tsp_sample_check(&sample) == TSP_OK) << lane;
        rows[lane] = (const float *)pose;
    }
    bone_lanes changed;
    gather(rows, 0, &changed, POSE_BYTES);
    changed.local.rotation = lq_normalize(changed.local.rotation);
    lanes_pose *local = &batch_bone(batch, bone)->local;
    lanes_pose mixed = {l3_mix(local->position, changed.local.position, weight),
                        lq_slerp(local->rotation, changed.local.rotation, weight),
                        l3_mix(local->scale, changed.local.scale, weight)};
    lane_mask taken = mask_from_bits(usable) & (weight > 0);
    *local = (lanes_pose){l3_choose(taken, mixed.position, local->position),
                          lq_choose(taken, mixed.rotation, local->rotation),
                          l3_choose(taken, mixed.scale, local->scale)};
}

/* Copies the working pose out to each lane's callback, and blends the results back in. */
static void run_custom(pose_batch *batch, lanes weight, float *const matrices[LANES]) {
    int32_t count = (int32_t)batch->rig->def.bone_count;
    tsp_mat4 targets[LANES];
    float *target_rows[LANES];
    float *poses[LANES];
    FOR_LANES(lane) {
        target_rows[lane] = targets[lane].m;
        poses[lane] = (float *)((custom_modifier *)batch->modifiers[lane])->poses;
    }
    affine target;
    weight = keep(resolve_targets(batch, &target), weight);
    scatter_matrices(batch, target_rows, 0, &target);
    write_bones(batch, matrices);
    for (int32_t bone = 0; bone < count; bone++) {
        scatter(poses, bone * POSE_FLOATS, batch_bone(batch, bone), POSE_BYTES);
    }
    for (int lane = 0; lane < batch->count; lane++) {
        custom_modifier *custom = (custom_modifier *)batch->modifiers[lane];
        const tsp_skeleton *skeleton = batch->skeletons[lane];
        if (weight[lane] > 0) {
            custom->apply(custom->user,
                          &(tsp_custom_frame){custom->poses, skeleton->matrices, (size_t)count,
                                              *drawn_matrix(batch->drawn, skeleton->node.index),
                                              targets[lane], batch->drawn->seconds});
        }
    }
    for (int32_t bone = 0; bone < count; bone++) {
        take_custom_pose(batch, bone, weight);
    }
    batch->valid_frames = 0;
}

/* Runs the current modifier of each lane, with its influence blended to `fraction`. */
static void run_modifier(pose_batch *batch, lanes fraction, float *const matrices[LANES]) {
    const float *rows[LANES];
    unsigned enabled = 0;
    FOR_LANES(lane) {
        rows[lane] = (const float *)batch->modifiers[lane];
        enabled |= (unsigned)batch->modifiers[lane]->enabled << lane;
    }
    lanes_quat levels[2]; /* the scale and the influence, at two ticks */
    gather(rows, 0, levels, sizeof levels);
    lanes influence = levels[1].w + (levels[0].w - levels[1].w) * (1 - fraction);
    lanes weight = keep(mask_from_bits(enabled), influence);
    modifier_kind kind = batch->modifiers[0]->kind;
    if (kind == MODIFIER_SPRING) {
        run_spring(batch, weight); /* also when switched off, so that it forgets its motion */
    } else if (!mask_bits(weight > 0)) {
        return;
    } else if (kind == MODIFIER_IK) {
        run_ik(batch, weight);
    } else if (kind == MODIFIER_LOOK_AT) {
        run_look_at(batch, weight);
    } else if (kind == MODIFIER_EXPANDER) {
        run_expander(batch, l3_mix(levels[0].v, levels[1].v, fraction), weight);
    } else {
        run_custom(batch, weight, matrices);
    }
}

static void run_stack(pose_batch *batch, lanes fraction, float *const matrices[LANES]) {
    const float *nodes[LANES];
    FOR_LANES(lane) {
        nodes[lane] = drawn_matrix(batch->drawn, batch->skeletons[lane]->node.index)->m;
        batch->modifiers[lane] = batch->skeletons[lane]->stack;
    }
    batch->world = gather_matrices(nodes);
    batch->from_world = affine_invert(&batch->world);
    while (batch->modifiers[0]) {
        run_modifier(batch, fraction, matrices);
        FOR_LANES(lane) {
            batch->modifiers[lane] = batch->modifiers[lane]->next;
        }
    }
}

void KERNEL(tspi_skeletons_draw)(const skeleton_group *group, const drawn_scene *drawn) {
    pose_batch batch;
    batch.rig = group->members[0]->def.rig;
    batch.drawn = drawn;
    batch.scratch = group->scratch;
    for (int first = 0; first < group->count; first += LANES) {
        batch.count = group->count - first < LANES ? group->count - first : LANES;
        batch.valid_frames = 0;
        float *matrices[LANES];
        float fractions[LANES];
        FOR_LANES(lane) {
            tsp_skeleton *skeleton =
                group->members[first + (lane < batch.count ? lane : batch.count - 1)];
            batch.skeletons[lane] = skeleton;
            matrices[lane] = (float *)skeleton->matrices;
            fractions[lane] = drawn_fraction(skeleton, drawn);
        }
        blend_poses(&batch, lanes_load(fractions));
        if (batch.skeletons[0]->stack) {
            run_stack(&batch, lanes_load(fractions), matrices);
        }
        write_bones(&batch, matrices);
        write_skins(&batch, matrices);
    }
}
