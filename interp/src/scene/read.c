/* Reading the poses of nodes, as they were written and as they are drawn. */
#include "internal.h"

tsp_sample tsp_node_sample(const tsp_scene *scene, tsp_node_id node) {
    if (!is_node(scene, node)) {
        return tsp_sample_at(tsp_pose_identity());
    }
    return tspi_sample_from_keyframe(&scene->nodes.latest[node.index],
                                     &scene->nodes.hints[node.index]);
}

/* Decomposes a world matrix. If it is mirrored, the scale takes the signs of the node's own. */
static tsp_pose pose_of(const tsp_scene *scene, tsp_node_id node, tsp_mat4 world) {
    const tsp_pose *like = is_node(scene, node) ? &scene->nodes.latest[node.index].pose : NULL;
    return tsp_mat4_decompose(&world, like, NULL);
}

tsp_mat4 tsp_node_world_matrix(const tsp_scene *scene, tsp_node_id node) {
    return latest_world(scene, is_node(scene, node) ? node.index : 0);
}

tsp_pose tsp_node_world_pose(const tsp_scene *scene, tsp_node_id node) {
    return pose_of(scene, node, tsp_node_world_matrix(scene, node));
}

tsp_mat4 tsp_node_drawn_matrix(tsp_scene *scene, tsp_node_id node) {
    return tspi_drawn_matrix(scene, is_node(scene, node) ? node.index : 0);
}

tsp_pose tsp_node_drawn_pose(tsp_scene *scene, tsp_node_id node) {
    return pose_of(scene, node, tsp_node_drawn_matrix(scene, node));
}

tsp_result tsp_node_matrix_at(const tsp_scene *scene, tsp_node_id node, float fraction,
                              tsp_mat4 *matrix) {
    TRY(require_node(scene, node));
    TRY(require_outside_tick(scene, __func__));
    TRY(check_finite("fraction", fraction));
    *matrix = tspi_world_of(scene, node.index, tspi_local_at,
                            curve_fraction(scene->solved_method, fraction));
    return TSP_OK;
}

/* The spin in this frame of a node that is not on its block's curve, from its latest rate. */
static tsp_sweep steady_sweep(const tsp_scene *scene, uint32_t slot) {
    const keyframe *latest = &scene->nodes.latest[slot];
    if (!(scene->nodes.flags[slot] & ON_OWN_CURVE) || !rate_known(latest->angular_velocity)) {
        return (tsp_sweep){0};
    }
    tsp_vec3 rate =
        tsp_quat_rotate(tsp_quat_inverse(latest->pose.rotation), latest->angular_velocity);
    tsp_vec3 given = scene->nodes.hints[slot].axle;
    tsp_vec3 axle = tsp_vec3_normalize(tsp_vec3_length(given) > 0 ? given : rate);
    return (tsp_sweep){axle, tsp_vec3_dot(rate, axle) * (float)scene->frame_seconds};
}

tsp_sweep tsp_node_sweep(const tsp_scene *scene, tsp_node_id node) {
    tsp_sweep sweep = {{0, 0, 0}, 0};
    if (!is_node(scene, node) || scene->in_tick || scene->shown_unblended ||
        scene->solved_method == TSP_METHOD_STEP) {
        return sweep;
    }
    if (!is_animated(scene, node.index) || scene->nodes.flags[node.index] & OVERRIDDEN) {
        return steady_sweep(scene, node.index);
    }
    /* The frame may have begun in the tick before, whose curve is gone. For that part, assume the
     * rate that this tick began with. */
    float since = (float)(scene->alpha - scene->frame_seconds / scene->tick_seconds);
    const tsp_tick_key *run = key_run_of(scene, node.index, scene->solved_method);
    if (run) {
        sweep.angle = tspi_run_spin(&scene->runs, run, since, scene->alpha, &sweep.axle);
        return sweep;
    }
    curve_set curves = curves_of(scene);
    sweep.angle =
        curve_spin(&curves, scene->nodes.list_index[node.index], since, scene->alpha, &sweep.axle);
    return sweep;
}

bool tsp_node_jumped_in_frame(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->nodes.flags[node.index] & JUMPED;
}

bool tsp_node_jumped_in_tick(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->nodes.flags[node.index] & WAS_TELEPORTED;
}
