/* Teleports: drawing a node at its new place without drawing the way there. */
#include "internal.h"

void tspi_teleport(tsp_scene *scene, uint32_t slot, bool at_rest) {
    drop_keys(scene, slot);
    if (scene->rollback.open) {
        /* Whether this shows as a jump is decided when the rollback ends. */
        const keyframe *before = scene->nodes.flags[slot] & WRITTEN
                                     ? saved_keyframe(scene, scene->nodes.list_index[slot], 0)
                                     : &scene->nodes.latest[slot];
        node_history *history = &scene->nodes.histories[slot];
        tspi_note_shown_pose(scene, slot, &before->pose);
        *(scene->rollback.ticked ? &history->teleported : &history->restored) = true;
    } else {
        tspi_properties_cut(scene, slot);
        tspi_mark_jumped(scene, slot);
    }
    if (scene->in_tick) {
        mark(scene, slot, at_rest ? TELEPORTED | AT_REST : TELEPORTED);
        return;
    }
    /* Before the first tick this only places the node, and does not count as a teleport. */
    mark(scene, slot,
         (scene->ticks ? TELEPORTED_IN_FRAME : 0) | (is_animated(scene, slot) ? 0 : DRAWN_SINGLY));
    keyframe *latest = &scene->nodes.latest[slot];
    if (at_rest) {
        *latest = keyframe_at(latest->pose);
    }
    tspi_draw_at_latest(scene, slot);
    store_shear(scene, slot, shear_of(scene, slot).to);
    scene->nodes.flags[slot] &= ~EXTRAPOLATED;
    if (!(scene->nodes.flags[slot] & MOVED) || !scene->nodes.own_curves ||
        !(rate_known(latest->velocity) || rate_known(latest->angular_velocity))) {
        return;
    }
    const spin_hint *hint = &scene->nodes.hints[slot];
    if (mode_of(scene, slot) == TSP_MODE_ON) {
        tspi_start_own_curve(
            scene, slot,
            keyframe_before_arrival(scene->solved_method, latest, hint, scene->tick_seconds), 0);
    } else if (mode_of(scene, slot) == TSP_MODE_EXTRAPOLATE && scene->interpolating) {
        scene->nodes.predicted[slot] = tspi_keyframe_advance(latest, hint, scene->tick_seconds);
        scene->nodes.flags[slot] |= EXTRAPOLATED;
        scene->any_extrapolated = true;
        tspi_start_own_curve(scene, slot, *latest, 0);
    }
}

tsp_result tsp_node_cut(tsp_scene *scene, tsp_node_id node, unsigned how) {
    TRY(require_node(scene, node));
    TRY(require_columns(scene, scene->in_tick ? 0 : HAS_OWN_CURVES));
    tspi_scene_begin_edit(scene);
    for (uint32_t slot = node.index; slot;
         slot = next_in_subtree(scene, node.index, slot, how & TSP_CUT_SUBTREE)) {
        tspi_teleport(scene, slot, how & TSP_CUT_AT_REST);
    }
    return TSP_OK;
}
