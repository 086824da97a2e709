/* The flags that tell a frame which nodes to draw again, and their clearing after that frame. */
#include "internal.h"

/* Sets a flag on a node and its descendants. It skips a subtree whose root has the flag already,
 * because all of that subtree then has it too. */
static void mark_with_descendants(tsp_scene *scene, uint32_t root, node_flags flag) {
    bool unmarked;
    for (uint32_t slot = root; slot; slot = next_descendant(scene, root, slot, unmarked)) {
        unmarked = !(scene->nodes.flags[slot] & flag);
        mark(scene, slot, flag);
    }
}

void tspi_mark_dirty(tsp_scene *scene, uint32_t slot) {
    mark_with_descendants(scene, slot, DIRTY);
}

void tspi_mark_jumped(tsp_scene *scene, uint32_t slot) {
    drop_correction(scene, slot);
    mark_with_descendants(scene, slot, JUMPED);
}

void tspi_draw_at_latest(tsp_scene *scene, uint32_t slot) {
    tspi_mark_dirty(scene, slot);
    scene->nodes.flags[slot] &= ~ON_OWN_CURVE;
    drop_keys(scene, slot);
    if (!scene->in_tick &&
        (is_animated(scene, slot) || is_animated(scene, transform_parent(scene, slot)))) {
        mark(scene, slot, DRAWN_SINGLY | OVERRIDDEN);
    }
}

void tspi_start_own_curve(tsp_scene *scene, uint32_t slot, keyframe from, float start) {
    scene->nodes.own_curves[slot] = (own_curve){.from = from, .start = start};
    mark(scene, slot, DRAWN_SINGLY | OVERRIDDEN | ON_OWN_CURVE);
}

/* Keeps a finished frame's matrices for motion vectors, clears the flags that last for one frame,
 * and removes from the tail the nodes that need no more drawing. */
static void clear_finished_frame(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    for (uint32_t list_index = 0; nodes->previous && list_index < scene->active_count;
         list_index++) {
        nodes->previous[nodes->active[list_index]] = nodes->matrices[nodes->active[list_index]];
    }
    uint32_t first = first_marked(scene);
    uint32_t end = scene->marks_end;
    clear_marks(scene);
    for (uint32_t list_index = first; list_index < end; list_index++) {
        if ((nodes->flags[nodes->active[list_index]] &= ~(NEW | JUMPED)) & DRAWN_SINGLY) {
            mark(scene, nodes->active[list_index], 0);
        }
    }
    end = scene->active_count;
    scene->active_count = scene->animated_count;
    for (uint32_t list_index = scene->animated_count; list_index < end; list_index++) {
        uint32_t slot = nodes->active[list_index];
        nodes->list_index[slot] = NOT_ACTIVE;
        if ((nodes->flags[slot] &= ~(NEW | JUMPED)) & DRAWN_SINGLY) {
            activate(scene, slot);
        }
    }
    scene->stage = FRAME_NONE;
}

void tspi_scene_begin_edit(tsp_scene *scene) {
    if (scene->stage == FRAME_FINISHED) {
        clear_finished_frame(scene);
    }
}
