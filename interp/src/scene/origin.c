/* Shifts the origin of a scene without any motion showing in the picture. */
#include "internal.h"

static void subtract_offset(tsp_vec3 *position, tsp_vec3 offset) {
    *position = tsp_vec3_sub(*position, offset);
}

/* Shifts the keyframes and the curve of a node whose pose is relative to the world. */
static void shift_root(tsp_scene *scene, uint32_t slot, tsp_vec3 offset) {
    const scene_columns *nodes = &scene->nodes;
    uint32_t list_index = nodes->list_index[slot];
    subtract_offset(&nodes->latest[slot].pose.position, offset);
    if (nodes->histories) {
        subtract_offset(&nodes->histories[slot].start.pose.position, offset);
        subtract_offset(&nodes->histories[slot].shown.position, offset);
    }
    const keyed_node *keyed = keyed_node_of(scene, slot);
    for (size_t i = 0; keyed && i < keyed->count + 2; i++) {
        subtract_offset(&scene->runs.keys[keyed->first + i].sample.pose.position, offset);
    }
    if (nodes->flags[slot] & EXTRAPOLATED) {
        subtract_offset(&nodes->predicted[slot].pose.position, offset);
    }
    if (nodes->flags[slot] & WRITTEN) {
        subtract_offset(&saved_keyframe(scene, list_index, 0)->pose.position, offset);
    } else if (is_animated(scene, slot) && !scene->in_tick) {
        float(*start)[BLOCK] = nodes->blocks[list_index / BLOCK].curves.position;
        start[0][list_index % BLOCK] -= offset.x;
        start[1][list_index % BLOCK] -= offset.y;
        start[2][list_index % BLOCK] -= offset.z;
    }
}

tsp_result tsp_scene_shift_origin(tsp_scene *scene, tsp_vec3 offset) {
    TRY(check_vector("the origin's offset", offset));
    tspi_scene_begin_edit(scene);
    const scene_columns *nodes = &scene->nodes;
    for (uint32_t slot = 1; slot < scene->slot_count; slot++) {
        if (nodes->generation[slot] % 2 == 0) {
            continue;
        }
        bool root = !transform_parent(scene, slot);
        if (root) {
            shift_root(scene, slot, offset);
        }
        if (nodes->flags[slot] & REPARENTED || (root && nodes->flags[slot] & ON_OWN_CURVE)) {
            subtract_offset(&nodes->own_curves[slot].from.pose.position, offset);
        }
        shift_matrix(&nodes->matrices[slot], offset);
        if (nodes->previous && !(nodes->flags[slot] & NEW)) {
            shift_matrix(&nodes->previous[slot], offset);
        }
        mark(scene, slot, DIRTY);
    }
    if (!scene->in_tick) {
        tspi_runs_solve(&scene->runs, scene->tick_seconds, scene->host.simd);
    }
    scene->origin.x += offset.x;
    scene->origin.y += offset.y;
    scene->origin.z += offset.z;
    return TSP_OK;
}

tsp_dvec3 tsp_scene_origin(const tsp_scene *scene) {
    return scene->origin;
}
