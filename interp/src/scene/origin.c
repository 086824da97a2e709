/* Moving the origin, with no motion in the picture. */
#include "store.h"

static void shift(tsp_vec3 *position, tsp_vec3 offset) {
    *position = tsp_vec3_sub(*position, offset);
}

/* Shifts all that is kept of a node whose pose is relative to the world. */
static void shift_root(tsp_scene *scene, uint32_t slot, tsp_vec3 offset) {
    const scene_columns *at = &scene->at;
    uint32_t place = at->place[slot];
    shift(&at->latest[slot].pose.position, offset);
    if (at->flags[slot] & FORESEEN) {
        shift(&at->ahead[slot].pose.position, offset);
    }
    if (at->flags[slot] & WRITTEN) {
        shift(&stash_at(scene, place, 0)->pose.position, offset);
    } else if (is_entry(scene, slot) && !scene->in_tick) {
        float(*start)[BLOCK] = at->blocks[place / BLOCK].curves.position;
        start[0][place % BLOCK] -= offset.x;
        start[1][place % BLOCK] -= offset.y;
        start[2][place % BLOCK] -= offset.z;
    }
}

tsp_result tsp_scene_shift_origin(tsp_scene *scene, tsp_vec3 offset) {
    TRY(check_vector(offset));
    tspi_scene_edit(scene);
    const scene_columns *at = &scene->at;
    for (uint32_t slot = 1; slot < scene->slot_count; slot++) {
        if (at->generation[slot] % 2 == 0) {
            continue;
        }
        bool root = !carrier_of(scene, slot);
        if (root) {
            shift_root(scene, slot, offset);
        }
        if (at->flags[slot] & REPARENTED || (root && at->flags[slot] & DETOURED)) {
            shift(&at->detours[slot].from.pose.position, offset);
        }
        shift_matrix(&at->matrices[slot], offset);
        if (at->previous && !(at->flags[slot] & NEW)) {
            shift_matrix(&at->previous[slot], offset);
        }
        mark(scene, slot, STALE);
    }
    scene->origin.x += offset.x;
    scene->origin.y += offset.y;
    scene->origin.z += offset.z;
    return TSP_OK;
}

tsp_dvec3 tsp_scene_origin(const tsp_scene *scene) {
    return scene->origin;
}
