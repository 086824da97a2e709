#include "setup.h"

#include <truespin/spring.h>

const char *solver_name(int solver) {
    static const char *const names[SOLVERS] = {"two-bone", "ccd", "fabrik"};
    return names[solver];
}

void setup_reset(setup *s) {
    for (size_t i = 0; i < TSP_MAX_BONES; i++) {
        s->scales[i] = tsp_v3(1, 1, 1);
    }
    s->ik_end = s->spring_root = TSP_NO_BONE;
    s->mutable_axes = true;
}

static int32_t first_child(const tsp_rig_def *rig, int32_t bone) {
    for (size_t i = 0; i < rig->bone_count; i++) {
        if (rig->bones[i].parent == bone) {
            return (int32_t)i;
        }
    }
    return TSP_NO_BONE;
}

/* Estimates the tip of a chain's last bone, which files do not give. The bone is assumed to
 * continue from its parent for half of their distance. */
static tsp_vec3 estimate_tip(const tsp_bone *bone) {
    return tsp_quat_rotate(tsp_quat_inverse(bone->rest.rotation),
                           tsp_vec3_scale(bone->rest.position, 0.5F));
}

/* Adds IK that ends at `ik_end`, and starts two bones above it for the two-bone solver or three for
 * the others. */
static tsp_result add_ik(setup *s, tsp_skeleton *skeleton, tsp_node_id target, tsp_error *error) {
    const tsp_bone *bones = tsp_rig_contents(tsp_skeleton_rig(skeleton))->bones;
    tsp_ik_def def = tsp_default_ik_def();
    def.solver = s->solver;
    def.root = def.end = s->ik_end;
    for (int up = s->solver == TSP_IK_TWO_BONE ? 2 : 3; up > 0; up--) {
        def.root = bones[def.root].parent == TSP_NO_BONE ? def.root : bones[def.root].parent;
    }
    def.target.node = target;
    def.mutable_axes = s->mutable_axes;
    s->ik_root = def.root;
    return tsp_ik_create(skeleton, &def, &s->stack[s->count], error);
}

/* Adds spring bones from `spring_root` down through each first child. They collide with the
 * floor. */
static tsp_result add_springs(setup *s, tsp_skeleton *skeleton, tsp_error *error) {
    const tsp_rig_def *rig = tsp_rig_contents(tsp_skeleton_rig(skeleton));
    tsp_spring_collider floor = {
        TSP_SPRING_PLANE, tsp_anchor_on_node(TSP_NO_NODE, tsp_v3(0, 0, 0)), {0, 1, 0}, 0};
    tsp_spring_def def = tsp_default_spring_def();
    def.root = def.end = s->spring_root;
    for (int count = 1; count < TSP_MAX_CHAIN && first_child(rig, def.end) != TSP_NO_BONE;
         count++) {
        def.end = first_child(rig, def.end);
    }
    def.tip = estimate_tip(&rig->bones[def.end]);
    def.settings = (tsp_spring_settings){{0, -4, 0}, 30, 1.5F, 1, 0.02F};
    def.colliders = &floor;
    def.collider_count = 1;
    def.mutable_axes = s->mutable_axes;
    return tsp_spring_create(skeleton, &def, &s->stack[s->count], error);
}

/* Counts a modifier that was created, or stores the reason for its failure in `*failure`. Returns
 * whether it was created. */
static bool record_result(setup *s, tsp_result result, tsp_result *failure) {
    s->count += result == TSP_OK;
    *failure = result == TSP_OK ? *failure : result;
    return result == TSP_OK;
}

tsp_result setup_build(setup *s, tsp_skeleton *skeleton, tsp_node_id target, tsp_error *error) {
    while (s->count > 0) {
        tsp_modifier_destroy(s->stack[--s->count]);
    }
    tsp_result failure = TSP_OK;
    for (int32_t i = 0; i < (int32_t)tsp_rig_contents(tsp_skeleton_rig(skeleton))->bone_count;
         i++) {
        tsp_expander_def def = tsp_default_expander_def();
        def.bone = i;
        def.scale = s->scales[i];
        if (tsp_vec3_distance(def.scale, tsp_v3(1, 1, 1)) > 1e-3F) {
            record_result(s, tsp_expander_create(skeleton, &def, &s->stack[s->count], error),
                          &failure);
        }
    }
    if (s->ik_end != TSP_NO_BONE &&
        !record_result(s, add_ik(s, skeleton, target, error), &failure)) {
        s->ik_end = TSP_NO_BONE;
    }
    if (s->spring_root != TSP_NO_BONE &&
        !record_result(s, add_springs(s, skeleton, error), &failure)) {
        s->spring_root = TSP_NO_BONE;
    }
    return failure;
}
