/* Drawing a frame: one pass over all animated nodes, and then the nodes that are drawn one by
 * one. */
#include "internal.h"

/* Nodes that wait to be drawn together, so that they fill the SIMD lanes. */
typedef struct draw_batch {
    local_transform items[BLOCK];
    int count;
} draw_batch;

static void draw_pending(tsp_scene *scene, draw_batch *batch) {
    tsp_simd simd = batch->count <= 4 ? TSP_SIMD_BASELINE : scene->host.simd;
    KERNEL_PICK(tspi_transforms_draw, simd)(batch->items, batch->count, scene->nodes.matrices);
    batch->count = 0;
}

/* Redraws the whole dirty subtree that contains a node. With `skip_animated`, it leaves the
 * animated nodes to the pass that follows. */
static void redraw_subtree(tsp_scene *scene, uint32_t slot, bool skip_animated, draw_batch *batch) {
    node_flags *flags = scene->nodes.flags;
    uint32_t root = slot;
    while (flags[transform_parent(scene, root)] & DIRTY) {
        root = transform_parent(scene, root);
    }
    for (slot = root; slot; slot = next_descendant(scene, root, slot, true)) {
        flags[slot] &= ~DIRTY;
        if (skip_animated && is_animated(scene, slot)) {
            continue;
        }
        batch->items[batch->count++] = tspi_local_at(scene, slot, scene->fraction);
        if (batch->count == BLOCK) {
            draw_pending(scene, batch);
        }
    }
}

/* Redraws a dirty node and its dirty ancestors. Its descendants stay dirty, because the host may be
 * about to write them. */
static void redraw_path(tsp_scene *scene, uint32_t slot, draw_batch *batch) {
    uint32_t path[BLOCK];
    int count = 0;
    for (; scene->nodes.flags[slot] & DIRTY; slot = transform_parent(scene, slot)) {
        if (count == BLOCK) {
            redraw_subtree(scene, slot, false, batch);
            return;
        }
        path[count++] = slot;
    }
    while (count-- > 0) {
        scene->nodes.flags[path[count]] &= ~DIRTY;
        batch->items[batch->count++] = tspi_local_at(scene, path[count], scene->fraction);
    }
}

/* Redraws every dirty node. With `skip_animated`, it leaves out the animated ones. */
static void redraw_dirty(tsp_scene *scene, bool skip_animated) {
    draw_batch batch;
    batch.count = 0;
    FOR_MARKED (scene, list_index) {
        if (scene->nodes.flags[scene->nodes.active[list_index]] & DIRTY) {
            redraw_subtree(scene, scene->nodes.active[list_index], skip_animated, &batch);
        }
    }
    draw_pending(scene, &batch);
}

/* A tsp_job that draws groups of animated nodes on their curves. */
static void draw_groups(void *context, size_t first, size_t end) {
    const tsp_scene *scene = context;
    const scene_columns *nodes = &scene->nodes;
    curve_tree tree = {curves_of(scene), scene->animated_count, nodes->active,  nodes->parents,
                       nodes->sweeps,    nodes->matrices,       scene->fraction};
    if (first < end) {
        KERNEL_PICK(tspi_curves_draw, scene->host.simd)
        (&tree, group_start(scene, first), nodes->group_ends[end - 1]);
    }
}

/* Draws every animated node on its curve, and marks dirty those that must be drawn one by one. */
static void draw_animated(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    redraw_dirty(scene, true);
    tspi_pose_keyed_nodes(scene);
    run_scene_job(scene, scene->animated_count, scene->group_count, draw_groups, scene);
    FOR_MARKED (scene, list_index) {
        if (nodes->flags[nodes->active[list_index]] & DRAWN_SINGLY) {
            tspi_mark_dirty(scene, nodes->active[list_index]);
        }
    }
    scene->animated_drawn = true;
}

tsp_mat4 tspi_drawn_matrix(tsp_scene *scene, uint32_t slot) {
    if (!scene->animated_drawn && !scene->in_tick) {
        draw_animated(scene);
    }
    if (scene->nodes.flags[slot] & DIRTY) {
        draw_batch batch;
        batch.count = 0;
        redraw_path(scene, slot, &batch);
        draw_pending(scene, &batch);
        /* There are no curves inside a tick, so the next frame must draw it again. */
        if (scene->in_tick) {
            tspi_mark_dirty(scene, slot);
        }
    }
    return scene->nodes.matrices[slot];
}

static void finish_frame(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    tspi_drawn_matrix(scene, 0);
    redraw_dirty(scene, false);
    if (nodes->previous) {
        FOR_MARKED (scene, list_index) {
            uint32_t slot = nodes->active[list_index];
            if (nodes->flags[slot] & JUMPED) {
                nodes->previous[slot] = nodes->matrices[slot];
            }
        }
    }
    scene->stage = FRAME_FINISHED;
}

void tspi_scene_close_frame(tsp_scene *scene) {
    if (scene->stage == FRAME_UPDATED) {
        finish_frame(scene);
    }
    tspi_scene_begin_edit(scene);
}

/* Sets the fraction at which to draw, from alpha, the method and whether interpolation is on. */
static void choose_fraction(tsp_scene *scene) {
    scene->shown_unblended |= !scene->interpolating;
    scene->fraction =
        scene->shown_unblended ? 1 : curve_fraction(scene->solved_method, scene->alpha);
}

tsp_result tsp_scene_update(tsp_scene *scene, float alpha) {
    TRY(require_outside_tick(scene, __func__));
    TRY(check_finite("alpha", alpha));
    tspi_scene_close_frame(scene);
    tspi_rollback_show(scene);
    scene->alpha = curve_fraction(TSP_METHOD_SPIN, alpha);
    scene->frames++;
    scene->updated_tick = scene->ticks;
    scene->stage = FRAME_UPDATED;
    choose_fraction(scene);
    double shown = scene->ticks ? scene->time - (1.0 - scene->fraction) * scene->tick_seconds : 0;
    scene->frame_seconds = shown - scene->shown_time;
    scene->shown_time = shown;
    if (scene->nodes.histories) {
        tspi_fade_corrections(scene);
    }
    draw_animated(scene);
    return TSP_OK;
}

void tsp_scene_set_interpolation(tsp_scene *scene, bool on) {
    scene->interpolating = on;
    if (scene->stage == FRAME_UPDATED) {
        choose_fraction(scene);
        scene->animated_drawn = false;
    }
}

tsp_frame tsp_scene_finish_frame(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    if (!scene->in_tick) {
        tspi_rollback_show(scene);
        finish_frame(scene);
    }
    return (tsp_frame){nodes->matrices, nodes->previous, scene->slot_count, nodes->active,
                       scene->active_count};
}
