/* The getters. */
#include "store.h"

tsp_sample tsp_node_sample(const tsp_scene *scene, tsp_node_id node) {
    if (!is_node(scene, node)) {
        return tsp_sample_at(tsp_pose_identity());
    }
    return tspi_sample_from_knot(&scene->at.latest[node.index], &scene->at.hints[node.index]);
}

tsp_mat4 tspi_world_of(const tsp_scene *scene, uint32_t slot, local_source *source,
                       float fraction) {
    tsp_mat4 world = tsp_mat4_identity();
    while (slot) {
        placement local = source(scene, slot, fraction);
        tsp_mat4 matrix = tsp_mat4_compose(local.pose, local.shear);
        world = tsp_mat4_mul(&matrix, &world);
        slot = local.parent;
    }
    return world;
}

placement tspi_latest_local(const tsp_scene *scene, uint32_t slot, float fraction) {
    (void)fraction;
    return (placement){scene->at.latest[slot].pose, shear_of(scene, slot).to, slot,
                       carrier_of(scene, slot), 0};
}

/* A world matrix as a pose. A mirrored one takes the signs of the node's own scale. */
static tsp_pose pose_of(const tsp_scene *scene, tsp_node_id node, tsp_mat4 world) {
    const tsp_pose *like = is_node(scene, node) ? &scene->at.latest[node.index].pose : NULL;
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
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    if (scene->in_tick) {
        return TSP_WRONG_STATE;
    }
    if (!isfinite(fraction)) {
        return TSP_NOT_FINITE;
    }
    *matrix = tspi_world_of(scene, node.index, tspi_local_at,
                            curve_fraction(scene->solved_method, fraction));
    return TSP_OK;
}

/* A node that has left its curve goes on at its latest rate. */
static tsp_sweep steady_sweep(const tsp_scene *scene, uint32_t slot) {
    const knot *latest = &scene->at.latest[slot];
    if (!(scene->at.flags[slot] & DETOURED) || !rate_known(latest->angular_velocity)) {
        return (tsp_sweep){0};
    }
    tsp_vec3 rate =
        tsp_quat_rotate(tsp_quat_inverse(latest->pose.rotation), latest->angular_velocity);
    tsp_vec3 given = scene->at.hints[slot].axle;
    tsp_vec3 axle = tsp_vec3_normalize(tsp_vec3_length(given) > 0 ? given : rate);
    return (tsp_sweep){axle, tsp_vec3_dot(rate, axle) * (float)scene->frame_seconds};
}

tsp_sweep tsp_node_sweep(const tsp_scene *scene, tsp_node_id node) {
    tsp_sweep sweep = {{0, 0, 0}, 0};
    if (!is_node(scene, node) || scene->in_tick || scene->held ||
        scene->solved_method == TSP_METHOD_STEP) {
        return sweep;
    }
    if (!is_entry(scene, node.index) || scene->at.flags[node.index] & OVERRIDDEN) {
        return steady_sweep(scene, node.index);
    }
    uint32_t place = scene->at.place[node.index];
    curve_set curves = curves_of(scene);
    const curve_block *block = &curves.blocks[place / BLOCK];
    uint32_t lane = place % BLOCK;
    sweep.axle = tsp_v3(block->axle[0][lane], block->axle[1][lane], block->axle[2][lane]);
    /* The last tick's curve is gone: before this tick the node turned at the rate it began with. */
    float since = (float)(scene->alpha - scene->frame_seconds / scene->tick_seconds);
    float before = since < 0 ? since * (block->angle[lane] + block->angle_lead[lane])
                             : tspi_curves_angle_baseline(&curves, place, fminf(since, 1));
    sweep.angle = tspi_curves_angle_baseline(&curves, place, scene->alpha) - before;
    return sweep;
}

bool tsp_node_jumped_in_frame(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->at.flags[node.index] & JUMPED;
}

bool tsp_node_jumped_in_tick(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->at.flags[node.index] & WAS_CUT;
}
