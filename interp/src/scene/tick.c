/* Beginning and ending a tick. The end turns the samples that were written into curves. */
#include "internal.h"

#include "interp/lookahead.h"

/* The flags that a frame or the next tick must act on. */
static const node_flags MARKS = NEW | JUMPED | DIRTY | DRAWN_SINGLY;

/* The flags that are cleared at the end of a tick. */
static const node_flags PER_TICK_FLAGS = WRITTEN | TELEPORTED | AT_REST | REPARENTED | MOVED |
                                         DRAWN_SINGLY | OVERRIDDEN | ON_OWN_CURVE | EXTRAPOLATED |
                                         TELEPORTED_IN_FRAME | WAS_TELEPORTED;

bool tsp_scene_in_tick(const tsp_scene *scene) {
    return scene->in_tick;
}

tsp_result tsp_scene_begin_tick(tsp_scene *scene, double tick_seconds) {
    TRY(require_outside_tick(scene, __func__));
    TRY(tspi_check_tick(scene->method, tick_seconds));
    tspi_scene_close_frame(scene);
    tspi_rollback_begin_tick(scene);
    FOR_MARKED (scene, list_index) {
        uint32_t slot = scene->nodes.active[list_index];
        scene->nodes.flags[slot] &= ~NEW;
        if (scene->nodes.flags[slot] & SHEARED) {
            tsp_vec3 shear = scene->nodes.shears[slot].to;
            set_shear(scene, slot, (node_shear){shear, shear});
        }
    }
    scene->time += tick_seconds;
    scene->tick_seconds = (float)tick_seconds;
    scene->ticks++;
    scene->new_ticks += !scene->rollback.repeats;
    scene->in_tick = true;
    scene->written_count = 0;
    scene->keyed_count = scene->runs.count = 0;
    return TSP_OK;
}

/* Zeroes the known rates of a node that was not written, so that its next curve starts from
 * rest. */
static void come_to_rest(tsp_scene *scene, uint32_t slot) {
    keyframe *latest = &scene->nodes.latest[slot];
    const tsp_vec3 zero = {0, 0, 0};
    latest->velocity = rate_known(latest->velocity) ? zero : UNKNOWN_RATE;
    latest->angular_velocity = rate_known(latest->angular_velocity) ? zero : UNKNOWN_RATE;
    scene->nodes.hints[slot].turned = NAN;
}

/* An extrapolated node that was not written in this tick is drawn ahead of where it really is. This
 * treats it as written, so that it gets a curve back to its real pose. */
static void undo_stale_predictions(tsp_scene *scene) {
    for (uint32_t list_index = 0; list_index < scene->animated_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        if ((scene->nodes.flags[slot] & (EXTRAPOLATED | WRITTEN)) == EXTRAPOLATED) {
            come_to_rest(scene, slot);
            save_last_keyframe(scene, slot);
        }
    }
    scene->any_extrapolated = false;
}

/* Whether a node has stayed where it was, and has no rate or turned angle. */
static bool stands_still(const keyframe *from, const keyframe *to, const spin_hint *hint) {
    return memcmp((const char *)&from->pose, (const char *)&to->pose, sizeof to->pose) == 0 &&
           !(tsp_vec3_length(to->velocity) > 0) && !(tsp_vec3_length(to->angular_velocity) > 0) &&
           !(fabsf(hint->turned) > 0);
}

/* Moves `to` one tick ahead, for an extrapolated node, and returns whether it moved. The next curve
 * will start there, so a wrong prediction is blended out without a jump. */
static bool predict(tsp_scene *scene, uint32_t slot, const keyframe *saved, keyframe *to,
                    spin_hint *hint) {
    tsp_pose latest = to->pose;
    bool still = stands_still(saved, to, hint);
    if (!(scene->nodes.flags[slot] & TELEPORTED)) {
        tspi_keyframe_infer_rates(saved, to, hint, scene->tick_seconds);
    }
    /* Advancing rounds a pose, which would keep a node that stands still active for ever. */
    if (!still) {
        *to = tspi_keyframe_advance(to, hint, scene->tick_seconds);
    }
    hint->turned = NAN;
    scene->nodes.predicted[slot] = *to;
    return memcmp((const char *)&to->pose, (const char *)&latest, sizeof latest) != 0;
}

/* Changes the keyframes of a node that is not simply blended from its last sample: one that is new,
 * unwritten, teleported, reparented, sheared, extrapolated or switched off. Returns the flags that
 * it needs until the next tick. */
static node_flags adjust_ends(tsp_scene *scene, uint32_t slot, keyframe *from, keyframe *to,
                              spin_hint *hint) {
    node_flags flags = scene->nodes.flags[slot];
    keyframe saved = *from;
    node_flags needed = 0;
    *from = tspi_curve_start(scene, slot, &saved);
    if (is_drawn_at_rest(scene, slot) || key_run_of(scene, slot, scene->method)) {
        *from = *to = keyframe_at(from->pose);
        *hint = NO_HINT;
        needed = !is_drawn_at_rest(scene, slot) && tspi_keys_scale(scene, slot) ? DRAWN_SINGLY : 0;
    } else {
        hint->turned = flags & (TELEPORTED | REPARENTED) ? NAN : hint->turned;
        if (extrapolates(scene, slot)) {
            needed = predict(scene, slot, &saved, to, hint) ? EXTRAPOLATED : 0;
        } else if (flags & EXTRAPOLATED && !(flags & TELEPORTED)) {
            /* It has stopped extrapolating, so it is drawn a tick early. Hold it there. */
            *from = keyframe_at(from->pose);
            *to = keyframe_at(to->pose);
            *hint = NO_HINT;
        }
    }
    if (flags & SHEARED && (is_drawn_at_rest(scene, slot) || flags & TELEPORTED)) {
        scene->nodes.shears[slot].from = scene->nodes.shears[slot].to;
    }
    return flags & SHEARED ? needed | DRAWN_SINGLY : needed;
}

/* Replaces a node's flags of this tick with those that last until the next. */
static void update_flags(tsp_scene *scene, uint32_t slot, node_flags needed) {
    node_flags flags = scene->nodes.flags[slot];
    if (flags & AT_REST) {
        scene->nodes.latest[slot] = keyframe_at(scene->nodes.latest[slot].pose);
    }
    if ((flags & (MOVED | WRITTEN)) == MOVED) {
        come_to_rest(scene, slot);
    }
    if (flags & (TELEPORTED | TELEPORTED_IN_FRAME)) {
        /* A node in the tail must stay active, so that the next tick clears this flag. */
        needed |= is_animated(scene, slot) ? WAS_TELEPORTED : WAS_TELEPORTED | DRAWN_SINGLY;
    }
    needed |= is_corrected(scene, slot) ? DRAWN_SINGLY : 0;
    scene->nodes.flags[slot] = (flags & ~PER_TICK_FLAGS) | needed | (flags & WRITTEN ? MOVED : 0);
}

/* Whether a written node is simply blended from its last sample. For several nodes, give the unions
 * of their flags and traits. */
static inline bool is_plain(node_flags flags, node_traits traits) {
    return !(flags & ~(WRITTEN | MOVED)) && (traits & MODE) == TSP_MODE_ON << MODE_SHIFT;
}

/* Copies the keyframes of a block that is not whole or not simply blended, adjusts them, and
 * returns the union of its nodes' new flags. */
static __attribute__((noinline)) node_flags adjust_block(tsp_scene *scene, const curve_ends *ends,
                                                         curve_batch *batch) {
    const scene_columns *nodes = &scene->nodes;
    node_flags all_flags = 0;
    batch->count = ends->count;
    for (int i = 0; i < ends->count; i++) {
        uint32_t slot = ends->places[i];
        node_flags flags = nodes->flags[slot];
        batch->from[i] = flags ? ends->from[i] : nodes->latest[slot];
        batch->to[i] = nodes->latest[slot];
        batch->hints[i] = flags ? nodes->hints[slot] : NO_HINT;
        if (!flags) {
            forget_rates(&batch->from[i]);
            forget_rates(&batch->to[i]);
        } else if (flags & WRITTEN && is_plain(flags, nodes->traits[slot])) {
            nodes->flags[slot] = MOVED;
        } else {
            update_flags(
                scene, slot,
                adjust_ends(scene, slot, &batch->from[i], &batch->to[i], &batch->hints[i]));
            all_flags |= nodes->flags[slot];
        }
    }
    return all_flags;
}

typedef enum block_kind {
    BLOCK_BLENDED, /* every node is simply blended from its last sample */
    BLOCK_RESTING, /* no node has been touched in this tick or the last */
    BLOCK_MIXED
} block_kind;

static block_kind kind_of_block(const scene_columns *nodes, const uint32_t slots[BLOCK]) {
    node_flags any = 0;
    node_flags all = WRITTEN;
    node_traits traits = 0;
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK; i++) {
        any |= nodes->flags[slots[i]];
        all &= nodes->flags[slots[i]];
        traits |= nodes->traits[slots[i]];
    }
    return all && is_plain(any, traits) ? BLOCK_BLENDED : any ? BLOCK_MIXED : BLOCK_RESTING;
}

/* Solves the curves of the BLOCK animated nodes from list index `first`. `half` says where their
 * last keyframes are saved. It changes nothing but those nodes, and returns the union of their new
 * flags. */
static node_flags solve_block(tsp_scene *scene, uint32_t first, int half,
                              const curve_lookahead *ahead) {
    const scene_columns *nodes = &scene->nodes;
    uint32_t left = scene->animated_count - first;
    curve_ends ends = {
        saved_keyframe(scene, first, half), nodes->latest, nodes->hints, nodes->active + first,
        left < BLOCK ? (int)left : BLOCK,   ahead};
    block_kind kind = left < BLOCK ? BLOCK_MIXED : kind_of_block(nodes, ends.places);
    if (kind == BLOCK_RESTING && half == 0) {
        /* The list is in the last tick's order, and nothing was saved over these curves. */
        return 0;
    }
    node_flags flags = 0;
    curve_batch batch;
    if (kind == BLOCK_BLENDED) {
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK; i++) {
            nodes->flags[ends.places[i]] = MOVED;
        }
    } else {
        flags = adjust_block(scene, &ends, &batch);
        ends = ends_in(&batch);
        ends.ahead = ahead;
    }
    curve_set curves = curves_of(scene);
    KERNEL_PICK(tspi_curves_solve, scene->host.simd)
    (&curves, first / BLOCK, &ends, scene->method, scene->tick_seconds);
    return flags;
}

typedef struct solving {
    tsp_scene *scene;
    int half;
    _Atomic unsigned flags; /* the union of what solve_block() returned */
} solving;

/* A tsp_job over blocks. */
static void solve_blocks(void *context, size_t first, size_t end) {
    solving *job = context;
    tsp_scene *scene = job->scene;
    curve_set curves = curves_of(scene);
    unsigned flags = 0;
    for (uint32_t block = (uint32_t)first; block < end; block++) {
        curve_lookahead ahead;
        bool prefetches = look_ahead(&ahead, &curves, block, end, scene->animated_count);
        if (prefetches) {
            look_at_nodes(&ahead, scene->nodes.active, scene->nodes.sweeps, block, end);
            ahead.keyframes = scene->nodes.latest;
            ahead.hints = scene->nodes.hints;
            /* Keyframes saved in half 1 lie where those parts go. */
            ahead.needs |= job->half ? NEEDS_SWING | NEEDS_PATH : 0;
        }
        flags |= solve_block(scene, block * BLOCK, job->half, prefetches ? &ahead : NULL);
    }
    job->flags |= flags;
}

/* Solves all curves, and marks the animated nodes that need more than their curves. */
static void solve_curves(tsp_scene *scene, int half) {
    solving job = {scene, half, 0};
    uint32_t count = scene->animated_count;
    run_scene_job(scene, count, (count + BLOCK - 1) / BLOCK, solve_blocks, &job);
    unsigned flags = job.flags;
    scene->any_extrapolated |= (flags & EXTRAPOLATED) != 0;
    clear_marks(scene);
    if (flags & MARKS) {
        const scene_columns *nodes = &scene->nodes;
        uint32_t first = 0;
        while (!(nodes->flags[nodes->active[first]] & MARKS)) {
            first++;
        }
        while (!(nodes->flags[nodes->active[count - 1]] & MARKS)) {
            count--;
        }
        scene->marks_first = first;
        scene->marks_end = count;
    }
}

tsp_result tsp_scene_end_tick(tsp_scene *scene) {
    if (!scene->in_tick) {
        return REFUSE(TSP_WRONG_STATE, "no tick has begun; call tsp_scene_begin_tick() first");
    }
    if (scene->any_extrapolated) {
        undo_stale_predictions(scene);
    }
    if (scene->rollback.open) {
        tspi_rollback_prepare_curves(scene);
    }
    bool ordered = scene->must_reorder || scene->written_count != scene->moved_count;
    if (ordered) {
        tspi_scene_reorder(scene);
    }
    if (scene->any_reparented) {
        tspi_rebase_reparented(scene);
    }
    tspi_close_key_runs(scene, ordered);
    for (uint32_t i = 0; scene->nodes.histories && i < scene->animated_count; i++) {
        if (scene->nodes.flags[scene->nodes.active[i]] & WRITTEN) {
            scene->nodes.histories[scene->nodes.active[i]].start =
                *saved_keyframe(scene, i, ordered);
        }
    }
    solve_curves(scene, ordered);
    for (uint32_t list_index = scene->animated_count; list_index < scene->active_count;
         list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        if (scene->nodes.flags[slot] & DRAWN_SINGLY) {
            tspi_mark_dirty(scene, slot);
        }
        update_flags(scene, slot, 0);
    }
    scene->moved_count = scene->written_count;
    scene->must_reorder = false;
    scene->any_reparented = false;
    scene->solved_method = scene->method;
    scene->in_tick = false;
    scene->shown_unblended = false;
    scene->animated_drawn = false;
    scene->fraction = 1;
    if (scene->rollback.open) {
        tspi_rollback_end_tick(scene);
    }
    return TSP_OK;
}
