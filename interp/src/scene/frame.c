/* A frame: the sweep over the entries, and the redrawing of single nodes. */
#include "store.h"

/* Sets a flag on a node and on all that rides it. Where it is set already, it is set below. */
static void mark_riders(tsp_scene *scene, uint32_t root, node_flags flag) {
    bool unmarked;
    for (uint32_t slot = root; slot; slot = walk_riders(scene, root, slot, unmarked)) {
        unmarked = !(scene->at.flags[slot] & flag);
        mark(scene, slot, flag);
    }
}

void tspi_mark_stale(tsp_scene *scene, uint32_t slot) {
    mark_riders(scene, slot, STALE);
}

void tspi_mark_jumped(tsp_scene *scene, uint32_t slot) {
    mark_riders(scene, slot, JUMPED);
}

void tspi_override(tsp_scene *scene, uint32_t slot) {
    tspi_mark_stale(scene, slot);
    scene->at.flags[slot] &= ~DETOURED;
    if (!scene->in_tick && (is_entry(scene, slot) || is_entry(scene, carrier_of(scene, slot)))) {
        mark(scene, slot, LOOSE | OVERRIDDEN);
    }
}

void tspi_detour(tsp_scene *scene, uint32_t slot, knot from, float start) {
    scene->at.detours[slot] = (detour){.from = from, .start = start};
    mark(scene, slot, LOOSE | OVERRIDDEN | DETOURED);
}

placement tspi_local_at(const tsp_scene *scene, uint32_t slot, float fraction) {
    const scene_columns *at = &scene->at;
    node_shear shear = shear_of(scene, slot);
    placement local = tspi_latest_local(scene, slot, fraction);
    if (scene->in_tick) {
        return local;
    }
    if (at->flags[slot] & DETOURED) {
        const detour *way = &at->detours[slot];
        spin_hint hint = {at->hints[slot].axle, NAN};
        const knot *end = at->flags[slot] & FORESEEN ? &at->ahead[slot] : &at->latest[slot];
        float span = 1 - way->start;
        local.pose = tspi_blend_knots(scene->solved_method, &way->from, end, &hint,
                                      span * scene->tick_seconds, (fraction - way->start) / span);
        local.shear = tsp_vec3_lerp(shear.from, shear.to, fmaxf(fraction - way->start, 0) / span);
    } else if (is_entry(scene, slot) && !(at->flags[slot] & OVERRIDDEN)) {
        curve_set curves = curves_of(scene);
        tspi_curves_poses_baseline(&curves, at->place[slot], 1, fraction, &local.pose);
        local.shear = tsp_vec3_lerp(shear.from, shear.to, fraction);
    }
    return local;
}

/* Nodes wait here until there are enough to fill the vectors. */
typedef struct redrawing {
    placement items[BLOCK];
    int count;
} redrawing;

static void flush(tsp_scene *scene, redrawing *batch) {
    tsp_simd simd = batch->count <= 4 ? TSP_SIMD_BASELINE : scene->host.simd;
    KERNEL_PICK(tspi_placements_draw, simd)(batch->items, batch->count, scene->at.matrices);
    batch->count = 0;
}

/* Redraws the stale subtree that holds a node. Before a sweep, entries are left to it. */
static void redraw(tsp_scene *scene, uint32_t slot, bool before_sweep, redrawing *batch) {
    node_flags *flags = scene->at.flags;
    uint32_t root = slot;
    while (flags[carrier_of(scene, root)] & STALE) {
        root = carrier_of(scene, root);
    }
    for (slot = root; slot; slot = walk_riders(scene, root, slot, true)) {
        flags[slot] &= ~STALE;
        if (before_sweep && is_entry(scene, slot)) {
            continue;
        }
        batch->items[batch->count++] = tspi_local_at(scene, slot, scene->fraction);
        if (batch->count == BLOCK) {
            flush(scene, batch);
        }
    }
}

/* Redraws a stale node and those above it. What rides them waits: it may be written next. */
static void redraw_path(tsp_scene *scene, uint32_t slot, redrawing *batch) {
    uint32_t path[BLOCK];
    int count = 0;
    for (; scene->at.flags[slot] & STALE; slot = carrier_of(scene, slot)) {
        if (count == BLOCK) {
            redraw(scene, slot, false, batch);
            return;
        }
        path[count++] = slot;
    }
    while (count-- > 0) {
        scene->at.flags[path[count]] &= ~STALE;
        batch->items[batch->count++] = tspi_local_at(scene, path[count], scene->fraction);
    }
}

static void redraw_all(tsp_scene *scene, bool before_sweep) {
    redrawing batch;
    batch.count = 0;
    FOR_MARKED (scene, place) {
        if (scene->at.flags[scene->at.listed[place]] & STALE) {
            redraw(scene, scene->at.listed[place], before_sweep, &batch);
        }
    }
    flush(scene, &batch);
}

static void sweep(tsp_scene *scene) {
    const scene_columns *at = &scene->at;
    redraw_all(scene, true);
    curve_set curves = curves_of(scene);
    KERNEL_PICK(tspi_curves_draw, scene->host.simd)
    (&curves, scene->entry_count, scene->fraction, at->listed, at->parents, at->matrices);
    FOR_MARKED (scene, place) {
        if (at->flags[at->listed[place]] & LOOSE) {
            tspi_mark_stale(scene, at->listed[place]);
        }
    }
    scene->swept = true;
}

tsp_mat4 tspi_drawn_matrix(tsp_scene *scene, uint32_t slot) {
    if (!scene->swept && !scene->in_tick) {
        sweep(scene);
    }
    if (scene->at.flags[slot] & STALE) {
        redrawing batch;
        batch.count = 0;
        redraw_path(scene, slot, &batch);
        flush(scene, &batch);
        /* In a tick the curves are not there, so the next frame must draw it again. */
        if (scene->in_tick) {
            tspi_mark_stale(scene, slot);
        }
    }
    return scene->at.matrices[slot];
}

/* Forgets what the finished frame has shown, and empties the tail of all that is done. */
static void put_away(tsp_scene *scene) {
    const scene_columns *at = &scene->at;
    for (uint32_t place = 0; at->previous && place < scene->listed_count; place++) {
        at->previous[at->listed[place]] = at->matrices[at->listed[place]];
    }
    uint32_t first = first_marked(scene);
    uint32_t end = scene->marks_end;
    forget_marks(scene);
    for (uint32_t place = first; place < end; place++) {
        if ((at->flags[at->listed[place]] &= ~(NEW | JUMPED)) & LOOSE) {
            mark(scene, at->listed[place], 0);
        }
    }
    end = scene->listed_count;
    scene->listed_count = scene->entry_count;
    for (uint32_t place = scene->entry_count; place < end; place++) {
        uint32_t slot = at->listed[place];
        at->place[slot] = UNLISTED;
        if ((at->flags[slot] &= ~(NEW | JUMPED)) & LOOSE) {
            enlist(scene, slot);
        }
    }
    scene->stage = FRAME_NONE;
}

void tspi_scene_edit(tsp_scene *scene) {
    if (scene->stage == FRAME_FINISHED) {
        put_away(scene);
    }
}

void tspi_scene_close_frame(tsp_scene *scene) {
    if (scene->stage == FRAME_UPDATED) {
        tsp_scene_finish_frame(scene);
    }
    tspi_scene_edit(scene);
}

static void choose_fraction(tsp_scene *scene) {
    scene->held |= !scene->interpolating;
    scene->fraction = scene->held ? 1 : curve_fraction(scene->solved_method, scene->alpha);
}

tsp_result tsp_scene_update(tsp_scene *scene, float alpha) {
    if (scene->in_tick) {
        return TSP_WRONG_STATE;
    }
    if (!isfinite(alpha)) {
        return TSP_NOT_FINITE;
    }
    tspi_scene_close_frame(scene);
    scene->alpha = curve_fraction(TSP_METHOD_SPIN, alpha);

    scene->updated_tick = scene->ticks;
    scene->stage = FRAME_UPDATED;
    choose_fraction(scene);
    double shown = scene->ticks ? scene->time - (1.0 - scene->fraction) * scene->tick_seconds : 0;
    scene->frame_seconds = shown - scene->shown_time;
    scene->shown_time = shown;
    sweep(scene);
    return TSP_OK;
}

void tsp_scene_set_interpolation(tsp_scene *scene, bool on) {
    scene->interpolating = on;
    if (scene->stage == FRAME_UPDATED) {
        choose_fraction(scene);
        scene->swept = false;
    }
}

tsp_frame tsp_scene_finish_frame(tsp_scene *scene) {
    const scene_columns *at = &scene->at;
    if (!scene->in_tick) {
        tspi_drawn_matrix(scene, 0);
        redraw_all(scene, false);
        if (at->previous) {
            FOR_MARKED (scene, place) {
                uint32_t slot = at->listed[place];
                if (at->flags[slot] & JUMPED) {
                    at->previous[slot] = at->matrices[slot];
                }
            }
        }
        scene->stage = FRAME_FINISHED;
    }
    return (tsp_frame){at->matrices, at->previous, scene->slot_count, at->listed,
                       scene->listed_count};
}
