/* A tick: from the samples that were written to the curves of the entries. */
#include "store.h"

/* The flags that do not outlive a tick's end. */
static const node_flags SPENT = WRITTEN | CUT | AT_REST | REPARENTED | MOVED | LOOSE | OVERRIDDEN |
                                DETOURED | FORESEEN | CUT_BETWEEN | WAS_CUT;

bool tsp_scene_in_tick(const tsp_scene *scene) {
    return scene->in_tick;
}

tsp_result tsp_scene_begin_tick(tsp_scene *scene, double tick_seconds) {
    if (scene->in_tick) {
        return TSP_WRONG_STATE;
    }
    TRY(tspi_check_tick(scene->method, tick_seconds));
    tspi_scene_close_frame(scene);
    FOR_MARKED (scene, place) {
        uint32_t slot = scene->at.listed[place];
        scene->at.flags[slot] &= ~NEW;
        if (scene->at.flags[slot] & SHEARED) {
            tsp_vec3 shear = scene->at.shears[slot].to;
            tspi_set_shear(scene, slot, (node_shear){shear, shear});
        }
    }
    scene->time += tick_seconds;
    scene->tick_seconds = (float)tick_seconds;
    scene->ticks++;
    scene->in_tick = true;
    scene->written_count = 0;
    return TSP_OK;
}

/* A node that is not written has not moved, so its next curve starts from rest. */
static void come_to_rest(tsp_scene *scene, uint32_t slot) {
    knot *latest = &scene->at.latest[slot];
    const tsp_vec3 zero = {0, 0, 0};
    latest->velocity = rate_known(latest->velocity) ? zero : UNKNOWN_RATE;
    latest->angular_velocity = rate_known(latest->angular_velocity) ? zero : UNKNOWN_RATE;
    scene->at.hints[slot].turned = NAN;
}

/* What was drawn ahead and then not written must be drawn back to where it is. */
static void recall_foreseen(tsp_scene *scene) {
    for (uint32_t place = 0; place < scene->entry_count; place++) {
        uint32_t slot = scene->at.listed[place];
        if ((scene->at.flags[slot] & (FORESEEN | WRITTEN)) == FORESEEN) {
            come_to_rest(scene, slot);
            stash(scene, slot);
        }
    }
    scene->any_foreseen = false;
}

static bool rests(const tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->at.flags[slot];
    return !(flags & WRITTEN) || flags & (NEW | AT_REST) || mode_of(scene, slot) == TSP_MODE_OFF;
}

static bool extrapolates(const tsp_scene *scene, uint32_t slot) {
    return mode_of(scene, slot) == TSP_MODE_EXTRAPOLATE && scene->interpolating;
}

knot tspi_curve_start(const tsp_scene *scene, uint32_t slot, const knot *stashed) {
    const knot *latest = &scene->at.latest[slot];
    node_flags flags = scene->at.flags[slot];
    if (rests(scene, slot)) {
        return knot_at(latest->pose);
    }
    if (!(flags & CUT)) {
        return (flags & (FORESEEN | REPARENTED)) == FORESEEN ? scene->at.ahead[slot] : *stashed;
    }
    return extrapolates(scene, slot)
               ? *latest
               : knot_arrival(scene->method, latest, &scene->at.hints[slot], scene->tick_seconds);
}

/* The ends of a block's curves, copied out of the memory that the curves will take. */
typedef struct block_ends {
    curve_ends ends;
    knot from[BLOCK], to[BLOCK];
    spin_hint hints[BLOCK];
} block_ends;

/* Ends the curve a tick ahead. The next starts there, so an error is blended out, not cut. */
static void foresee(tsp_scene *scene, uint32_t slot, const knot *stashed, knot *to,
                    spin_hint *hint) {
    if (!(scene->at.flags[slot] & CUT)) {
        tspi_knot_infer_rates(stashed, to, hint, scene->tick_seconds);
    }
    *to = tspi_knot_advance(to, hint, scene->tick_seconds);
    hint->turned = NAN;
    scene->at.ahead[slot] = *to;
}

/* Adds the ends of an entry that is not simply blended from its last sample, and returns the
 * flags that it needs from now on. */
static node_flags add_unusual(tsp_scene *scene, uint32_t slot, block_ends *block) {
    int lane = block->ends.count;
    node_flags flags = scene->at.flags[slot];
    knot stashed = block->from[lane];
    knot *from = &block->from[lane];
    knot *to = &block->to[lane];
    spin_hint *hint = &block->hints[lane];
    node_flags needed = 0;
    *from = tspi_curve_start(scene, slot, &stashed);
    if (rests(scene, slot)) {
        curve_ends_add(&block->ends, from, from, &NO_HINT);
    } else {
        *to = scene->at.latest[slot];
        *hint = scene->at.hints[slot];
        hint->turned = flags & (CUT | REPARENTED) ? NAN : hint->turned;
        if (extrapolates(scene, slot)) {
            foresee(scene, slot, &stashed, to, hint);
            bool ahead = memcmp((const char *)&to->pose, (const char *)&scene->at.latest[slot].pose,
                                sizeof to->pose) != 0;
            needed = ahead ? FORESEEN : 0;
            scene->any_foreseen |= ahead;
        } else if (flags & FORESEEN && !(flags & CUT)) {
            /* Its picture is a tick early, and waits where it is. */
            *from = knot_at(from->pose);
            *to = knot_at(to->pose);
            *hint = NO_HINT;
        }
        curve_ends_add(&block->ends, from, to, hint);
    }
    if (flags & SHEARED && (rests(scene, slot) || flags & CUT)) {
        scene->at.shears[slot].from = scene->at.shears[slot].to;
    }
    return flags & SHEARED ? needed | LOOSE : needed;
}

/* Turns this tick's flags into those that last until the next. */
static void settle(tsp_scene *scene, uint32_t slot, node_flags needed) {
    node_flags flags = scene->at.flags[slot];
    if (flags & AT_REST) {
        scene->at.latest[slot] = knot_at(scene->at.latest[slot].pose);
    }
    if ((flags & (MOVED | WRITTEN)) == MOVED) {
        come_to_rest(scene, slot);
    }
    if (flags & (CUT | CUT_BETWEEN)) {
        /* In the tail it must stay listed, for the next tick to clear the flag. */
        needed |= is_entry(scene, slot) ? WAS_CUT : WAS_CUT | LOOSE;
    }
    scene->at.flags[slot] = (flags & ~SPENT) | needed | (flags & WRITTEN ? MOVED : 0);
    if (scene->at.flags[slot] & (NEW | JUMPED | STALE | LOOSE)) {
        mark(scene, slot, 0);
    }
}

/* Asks for what a later block will read and write, which is too scattered to be foreseen. */
static void prefetch_block(const tsp_scene *scene, uint32_t first, int half) {
    if (first + BLOCK > scene->entry_count) {
        return;
    }
    for (uint32_t place = first; place < first + BLOCK; place++) {
        __builtin_prefetch(&scene->at.latest[scene->at.listed[place]]);
        __builtin_prefetch(&scene->at.hints[scene->at.listed[place]]);
    }
    /* The block will most likely need the rows that it needed in the last tick. */
    curve_needs needs = scene->at.needs[first / BLOCK];
    size_t size = half || needs & NEEDS_SWING ? sizeof(knot[2][BLOCK])
                  : needs & NEEDS_PATH        ? offsetof(curve_block, swing)
                                              : sizeof(knot[BLOCK]);
    for (size_t line = 0; line < size; line += sizeof(knot)) {
        __builtin_prefetch((const char *)&scene->at.blocks[first / BLOCK] + line, 1);
    }
}

static void solve_block(tsp_scene *scene, uint32_t first, int half) {
    const scene_columns at = scene->at;
    block_ends block;
    const knot *stashed = stash_at(scene, first, half);
    int count = scene->entry_count - first < BLOCK ? (int)(scene->entry_count - first) : BLOCK;
    for (int lane = 0; lane < count; lane++) {
        uint32_t slot = at.listed[first + lane];
        block.ends.count = lane;
        block.from[lane] = stashed[lane];
        if ((at.flags[slot] & ~MOVED) == WRITTEN && (at.traits[slot] & MODE) == TSP_MODE_ON
                                                                                    << MODE_SHIFT) {
            curve_ends_add(&block.ends, &block.from[lane], &at.latest[slot], &at.hints[slot]);
            at.flags[slot] = MOVED;
        } else {
            settle(scene, slot, add_unusual(scene, slot, &block));
        }
    }
    curve_set curves = curves_of(scene);
    KERNEL_PICK(tspi_curves_solve, scene->host.simd)
    (&curves, first / BLOCK, &block.ends, scene->method, scene->tick_seconds);
}

tsp_result tsp_scene_end_tick(tsp_scene *scene) {
    if (!scene->in_tick) {
        return TSP_WRONG_STATE;
    }
    if (scene->any_foreseen) {
        recall_foreseen(scene);
    }
    bool ordered = scene->must_order || scene->written_count != scene->moved_count;
    if (ordered) {
        tspi_scene_order(scene);
    }
    if (scene->any_reparented) {
        tspi_rebase_reparented(scene);
    }
    forget_marks(scene);
    for (uint32_t first = 0; first < scene->entry_count; first += BLOCK) {
        prefetch_block(scene, first + 2 * BLOCK, ordered);
        solve_block(scene, first, ordered);
    }
    for (uint32_t place = scene->entry_count; place < scene->listed_count; place++) {
        uint32_t slot = scene->at.listed[place];
        if (scene->at.flags[slot] & LOOSE) {
            tspi_mark_stale(scene, slot);
        }
        settle(scene, slot, 0);
    }
    scene->moved_count = scene->written_count;
    scene->must_order = false;
    scene->any_reparented = false;
    scene->solved_method = scene->method;
    scene->in_tick = false;
    scene->held = false;
    scene->swept = false;
    scene->fraction = 1;
    return TSP_OK;
}
