/* The local and world transforms of single nodes. Nothing here changes a scene. */
#include "internal.h"

/* A scale or a shear within this of none is taken to be rounding error. */
static const float ROUNDING = 2e-6F;

local_transform tspi_latest_local(const tsp_scene *scene, uint32_t slot, float fraction) {
    (void)fraction;
    return (local_transform){scene->nodes.latest[slot].pose, shear_of(scene, slot).to, slot,
                             transform_parent(scene, slot), 0};
}

local_transform tspi_uncorrected_local(const tsp_scene *scene, uint32_t slot, float fraction) {
    const scene_columns *nodes = &scene->nodes;
    node_shear shear = shear_of(scene, slot);
    local_transform local = tspi_latest_local(scene, slot, fraction);
    if (scene->in_tick) {
        return local;
    }
    if (nodes->flags[slot] & ON_OWN_CURVE) {
        const own_curve *own = &nodes->own_curves[slot];
        spin_hint hint = {nodes->hints[slot].axle, NAN};
        const keyframe *end =
            nodes->flags[slot] & EXTRAPOLATED ? &nodes->predicted[slot] : &nodes->latest[slot];
        float span = 1 - own->start;
        local.pose =
            tspi_blend_keyframes(scene->solved_method, &own->from, end, &hint,
                                 span * scene->tick_seconds, (fraction - own->start) / span);
        local.shear = tsp_vec3_lerp(shear.from, shear.to, fmaxf(fraction - own->start, 0) / span);
    } else if (is_animated(scene, slot) && !(nodes->flags[slot] & OVERRIDDEN)) {
        const tsp_tick_key *run = key_run_of(scene, slot, scene->solved_method);
        curve_set curves = curves_of(scene);
        if (run) {
            local.pose = fraction < 1 ? tspi_run_pose(&scene->runs, run, fraction) : local.pose;
        } else {
            tspi_curves_poses_baseline(&curves, nodes->list_index[slot], 1, fraction, &local.pose);
        }
        local.shear = tsp_vec3_lerp(shear.from, shear.to, fraction);
    }
    return local;
}

local_transform tspi_local_at(const tsp_scene *scene, uint32_t slot, float fraction) {
    local_transform local = tspi_uncorrected_local(scene, slot, fraction);
    if (is_corrected(scene, slot) && !scene->in_tick) {
        const node_history *history = &scene->nodes.histories[slot];
        local.pose.position = tsp_vec3_add(local.pose.position, history->shift.value);
        local.pose.rotation =
            tsp_quat_mul(tsp_quat_from_turn(history->turn.value), local.pose.rotation);
    }
    return local;
}

tsp_mat4 tspi_world_of(const tsp_scene *scene, uint32_t slot, local_source *source,
                       float fraction) {
    tsp_mat4 world = tsp_mat4_identity();
    while (slot) {
        local_transform local = source(scene, slot, fraction);
        tsp_mat4 matrix = tsp_mat4_compose(local.pose, local.shear);
        world = tsp_mat4_mul(&matrix, &world);
        slot = local.parent;
    }
    return world;
}

keyframe tspi_curve_start(const tsp_scene *scene, uint32_t slot, const keyframe *saved) {
    const keyframe *latest = &scene->nodes.latest[slot];
    node_flags flags = scene->nodes.flags[slot];
    if (is_drawn_at_rest(scene, slot)) {
        return keyframe_at(latest->pose);
    }
    if (!(flags & TELEPORTED)) {
        return (flags & (EXTRAPOLATED | REPARENTED)) == EXTRAPOLATED ? scene->nodes.predicted[slot]
                                                                     : *saved;
    }
    if (extrapolates(scene, slot)) {
        return *latest;
    }
    const tsp_tick_key *run = key_run_of(scene, slot, scene->method);
    return run ? keyframe_before_key(&run[1].sample, run[1].fraction * scene->tick_seconds)
               : keyframe_before_arrival(scene->method, latest, &scene->nodes.hints[slot],
                                         scene->tick_seconds);
}

local_transform tspi_decompose(const tsp_mat4 *matrix, const tsp_pose *like) {
    local_transform parts = {0};
    parts.pose = tsp_mat4_decompose(matrix, like, &parts.shear);
    /* Rounding error must not make a rigid node scaled or sheared, which is slower to draw. */
    if (tsp_vec3_length(parts.shear) <= ROUNDING * tsp_vec3_length(parts.pose.scale)) {
        parts.shear = tsp_v3(0, 0, 0);
    }
    if (tsp_vec3_distance(parts.pose.scale, tsp_v3(1, 1, 1)) <= ROUNDING) {
        parts.pose.scale = tsp_v3(1, 1, 1);
    }
    return parts;
}

tsp_result tspi_check_affine(const tsp_mat4 *matrix) {
    const float *m = matrix->m;
    for (int i = 0; i < 16; i++) {
        TRY(check_finite("a number of the matrix", m[i]));
    }
    if (fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) + fabsf(m[15] - 1) >= 1e-4F) {
        return REFUSE(TSP_INVALID,
                      "the matrix's bottom row is %g, %g, %g, %g and not 0, 0, 0, 1; is it "
                      "transposed, or a projection?",
                      m[3], m[7], m[11], m[15]);
    }
    return TSP_OK;
}

tsp_result tspi_invert_parent(const tsp_mat4 *parent, tsp_mat4 *inverse) {
    if (!tsp_mat4_invert(parent, inverse)) {
        return REFUSE(TSP_INVALID, "its parent has a zero scale, so no local pose puts it there");
    }
    return TSP_OK;
}

tsp_result tspi_world_to_local(const tsp_mat4 *parent, const tsp_mat4 *world, const tsp_pose *like,
                               local_transform *local) {
    TRY(tspi_check_affine(world));
    /* Subtract the translations first, to keep precision far from the origin. */
    tsp_mat4 axes = *parent;
    tsp_mat4 relative = *world;
    for (int i = 12; i < 15; i++) {
        relative.m[i] -= axes.m[i];
        axes.m[i] = 0;
    }
    tsp_mat4 inverse;
    TRY(tspi_invert_parent(&axes, &inverse));
    tsp_mat4 matrix = tsp_mat4_mul(&inverse, &relative);
    *local = tspi_decompose(&matrix, like);
    tsp_sample sample = tsp_sample_at(local->pose);
    return tsp_sample_check(&sample);
}
