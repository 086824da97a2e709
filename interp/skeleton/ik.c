/* Creating IK chains and look-ats from their definitions. ik_kernel.c solves them. */
#include "skeleton_data.h"

#include "base/report.h"

tsp_joint_limit tsp_hinge_limit(int32_t bone, tsp_vec3 axis, float least, float most) {
    return (tsp_joint_limit){bone, TSP_LIMIT_HINGE, axis, least, most, 0};
}

tsp_joint_limit tsp_cone_limit(int32_t bone, float angle) {
    return (tsp_joint_limit){bone, TSP_LIMIT_CONE, {0, 0, 0}, (float)-TSP_PI, (float)TSP_PI, angle};
}

tsp_ik_def tsp_default_ik_def(void) {
    return (tsp_ik_def){.stamp = STAMP(tsp_ik_def),
                        .solver = TSP_IK_TWO_BONE,
                        .root = TSP_NO_BONE,
                        .middle = TSP_NO_BONE,
                        .end = TSP_NO_BONE,
                        .target = WORLD_ORIGIN,
                        .pole = WORLD_ORIGIN,
                        .rotation = tsp_quat_identity(),
                        .iterations = 16,
                        .tolerance = 1e-4F,
                        .mutable_axes = true};
}

tsp_look_at_def tsp_default_look_at_def(void) {
    return (tsp_look_at_def){.stamp = STAMP(tsp_look_at_def),
                             .bone = TSP_NO_BONE,
                             .forward = {0, 0, 1},
                             .up = {0, 1, 0},
                             .target = WORLD_ORIGIN,
                             .limit = {.bone = TSP_NO_BONE}};
}

/* A bone's index in the chain, or −1. */
static int32_t index_in_chain(const chain_layout *chain, int32_t bone) {
    int32_t index = chain->count - 1;
    while (index >= 0 && chain->joints[index].bone != bone) {
        index--;
    }
    return index;
}

/* Checks a limit, converts its axis to the parent's frame, and stores it at its bone's joint. */
static tsp_result add_limit(const tsp_rig *rig, tsp_joint_limit limit, ik_layout *layout,
                            tsp_error *error) {
    const double turn = TSP_TAU + 1e-5; /* with a margin for rounding to a float */
    TRY(tsp_require_range(error, "a limit's kind", limit.kind, TSP_LIMIT_FREE, TSP_LIMIT_CONE));
    TRY(tspi_require_vector(error, "a limit's axis", limit.axis));
    TRY(tsp_require_range(error, "a limit's least", limit.least, -turn, turn));
    TRY(tsp_require_range(error, "a limit's most", limit.most, limit.least, limit.least + turn));
    TRY(tsp_require_range(error, "a limit's cone", limit.cone, 0, turn / 2));
    int32_t index = index_in_chain(&layout->chain, limit.bone);
    if (index < 0) {
        return FAIL(error, TSP_INVALID, "a limit is for bone %d, which is not in the chain",
                    (int)limit.bone);
    }
    const tsp_bone *bone = &rig->bones[limit.bone];
    if (layout->chain.joints[index].kind != TSP_LIMIT_FREE) {
        return FAIL(error, TSP_INVALID, "bone %d (\"%s\") has two limits", (int)limit.bone,
                    bone->name);
    }
    limit.axis = tsp_vec3_normalize(tsp_quat_rotate(bone->rest.rotation, limit.axis));
    bool needs_axis = limit.kind == TSP_LIMIT_HINGE ||
                      (limit.kind == TSP_LIMIT_CONE && index == layout->chain.turning);
    if (needs_axis && is_zero(limit.axis)) {
        return FAIL(error, TSP_INVALID, "the limit of bone %d (\"%s\") needs an axis",
                    (int)limit.bone, bone->name);
    }
    layout->chain.joints[index] = limit;
    layout->limited |= limit.kind != TSP_LIMIT_FREE;
    return TSP_OK;
}

/* Chooses the joint that acts as the elbow, and fails if the chain is too short for its solver. */
static tsp_result find_middle(const tsp_ik_def *def, ik_layout *layout, tsp_error *error) {
    const chain_layout *chain = &layout->chain;
    if (def->solver != TSP_IK_TWO_BONE) {
        layout->middle = chain->turning / 2;
        if (chain->turning == 0 && !def->match_rotation) {
            return FAIL(error, TSP_INVALID, "root is end, and there is no tip: nothing can reach");
        }
        return TSP_OK;
    }
    layout->middle = def->middle == TSP_NO_BONE ? 1 : index_in_chain(chain, def->middle);
    if (layout->middle < 1 || layout->middle >= chain->turning) {
        return FAIL(error, TSP_INVALID,
                    "two-bone IK needs a middle bone under root, and an end or a tip past that");
    }
    return TSP_OK;
}

static tsp_result add_ik_modifier(tsp_skeleton *skeleton, modifier_kind kind,
                                  const ik_layout *layout, tsp_anchor target, tsp_anchor pole,
                                  tsp_modifier **modifier, tsp_error *error) {
    tsp_modifier *made;
    TRY(tspi_modifier_add(skeleton, kind, sizeof(ik_modifier), layout, sizeof *layout, target,
                          &made, error));
    ((ik_modifier *)made)->layout = *layout;
    ((ik_modifier *)made)->pole = pole;
    return return_modifier(made, modifier);
}

tsp_result tsp_ik_create(tsp_skeleton *skeleton, const tsp_ik_def *def, tsp_modifier **modifier,
                         tsp_error *error) {
    const tsp_rig *rig = skeleton->def.rig;
    TRY(REQUIRE_STAMP(error, def, ik_def));
    TRY(tsp_require_range(error, "solver", def->solver, TSP_IK_TWO_BONE, TSP_IK_FABRIK));
    TRY(tsp_require_count(error, "iterations", def->iterations, 1, TSP_MAX_IK_ITERATIONS));
    TRY(tsp_require_range(error, "tolerance", def->tolerance, 0, TSP_MAX_VALUE));
    TRY(tspi_require_anchor(error, "pole", skeleton, def->pole));
    tsp_pose grip = tsp_pose_make(tsp_v3(0, 0, 0), def->rotation);
    TRY(pass_on(tspi_check_and_normalize(&grip), error));
    if (!def->limits && def->limit_count > 0) {
        return FAIL(error, TSP_INVALID, "limits is NULL, but limit_count is not 0");
    }
    ik_layout layout = {.solver = def->solver,
                        .iterations = def->iterations,
                        .tolerance = def->tolerance,
                        .use_pole = def->use_pole,
                        .match_rotation = def->match_rotation,
                        .up = tsp_quat_rotate(grip.rotation, tsp_v3(0, 1, 0)),
                        .forward = tsp_quat_rotate(grip.rotation, tsp_v3(0, 0, 1))};
    TRY(tspi_chain_find(rig, def->root, def->end, def->tip, def->mutable_axes, &layout.chain,
                        error));
    for (size_t i = 0; i < def->limit_count; i++) {
        TRY(add_limit(rig, def->limits[i], &layout, error));
    }
    /* An end bone that matches the target's rotation is not turned to reach it. */
    layout.chain.turning = def->match_rotation ? layout.chain.count - 1 : layout.chain.turning;
    TRY(find_middle(def, &layout, error));
    return add_ik_modifier(skeleton, MODIFIER_IK, &layout, def->target, def->pole, modifier, error);
}

tsp_result tsp_ik_set_pole(tsp_modifier *ik, tsp_anchor pole) {
    if (ik->kind != MODIFIER_IK || !((ik_modifier *)ik)->layout.use_pole) {
        return REFUSE(TSP_INVALID, "the modifier is not an IK chain that was made with use_pole");
    }
    TRY(tspi_require_anchor(NULL, "pole", ik->skeleton, pole));
    tspi_skeleton_follow_origin(ik->skeleton);
    ((ik_modifier *)ik)->pole = pole;
    return TSP_OK;
}

tsp_result tsp_look_at_create(tsp_skeleton *skeleton, const tsp_look_at_def *def,
                              tsp_modifier **modifier, tsp_error *error) {
    const tsp_rig *rig = skeleton->def.rig;
    TRY(REQUIRE_STAMP(error, def, look_at_def));
    TRY(tspi_require_bone(error, "bone", rig, def->bone));
    TRY(tspi_require_vector(error, "forward", def->forward));
    TRY(tspi_require_vector(error, "up", def->up));
    if (is_zero(def->forward)) {
        return FAIL(error, TSP_INVALID, "forward is zero; it must be a direction");
    }
    ik_layout layout = {.up = def->up};
    TRY(tspi_chain_find(rig, def->bone, def->bone, def->forward, true, &layout.chain, error));
    tsp_joint_limit limit = def->limit;
    limit.bone = def->bone;
    TRY(add_limit(rig, limit, &layout, error));
    return add_ik_modifier(skeleton, MODIFIER_LOOK_AT, &layout, def->target, WORLD_ORIGIN, modifier,
                           error);
}
