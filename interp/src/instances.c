/* Instance sets: curves for a flat array of items, with no tree. */
#include <truespin/instances.h>

#include "base/memory.h"
#include "base/report.h"
#include "interp/lookahead.h"

/* How an item of the next tick relates to the item that had its index in the last one. */
enum {
    CONTINUES,
    TELEPORTED,
    REPLACED
};

/* What is kept of BLOCK instances from one tick to the next. */
typedef struct keyframe_block {
    keyframe keyframes[2][BLOCK]; /* the last tick's and the next's, swapped with each tick */
    spin_hint hints[BLOCK];
    uint8_t cut[BLOCK];
} keyframe_block;

struct tsp_instances {
    tsp_instances_def def;
    keyframe_block *items;
    curve_set curves;
    size_t item_capacity, curve_capacity, scale_capacity, needs_capacity; /* in blocks */
    size_t count;                                                         /* how many are drawn */
    size_t continuing; /* how many of the next tick's items continue from the last tick */
    int last;          /* which half of `keyframes` is the last tick's */
};

tsp_instances_def tsp_default_instances_def(void) {
    return (tsp_instances_def){
        .stamp = STAMP(tsp_instances_def), .host = tsp_default_host(), .method = TSP_METHOD_SPIN};
}

tsp_result tsp_instances_create(const tsp_instances_def *def, tsp_instances **instances,
                                tsp_error *error) {
    tsp_instances_def settings = def ? *def : tsp_default_instances_def();
    TRY(REQUIRE_STAMP(error, &settings, instances_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_range(error, "method", settings.method, 0, TSP_METHOD_STEP));
    tsp_instances *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = settings;
    made->def.host.simd = tsp_simd_resolve(settings.host.simd);
    *instances = made;
    return TSP_OK;
}

void tsp_instances_destroy(tsp_instances *instances) {
    if (instances) {
        tsp_host host = instances->def.host;
        tsp_release(&host, instances->items);
        tsp_release(&host, instances->curves.blocks);
        tsp_release(&host, instances->curves.scales);
        tsp_release(&host, instances->curves.needs);
        tsp_release(&host, instances);
    }
}

/* Copies one item's field from the host's array. Returns `flag`, or 0 if there is no such array. */
static uint32_t read_field(void *value, size_t size, tsp_strided field, size_t index,
                           uint32_t flag) {
    if (!field.first) {
        return 0;
    }
    memcpy(value, (const char *)field.first + index * field.stride, size);
    return flag;
}

static inline void read_item(const tsp_instance_arrays *items, size_t i, tsp_sample *s) {
    const size_t triple = sizeof(tsp_vec3);
    s->known = read_field(&s->pose.position, triple, items->position, i, 0) |
               read_field(&s->pose.rotation, sizeof(tsp_quat), items->rotation, i, 0) |
               read_field(&s->pose.scale, triple, items->scale, i, 0) |
               read_field(&s->velocity, triple, items->velocity, i, TSP_KNOWN_VELOCITY) |
               read_field(&s->angular_velocity, triple, items->angular_velocity, i,
                          TSP_KNOWN_ANGULAR_VELOCITY) |
               read_field(&s->axle, triple, items->axle, i, TSP_KNOWN_AXLE) |
               read_field(&s->turned, sizeof(float), items->turned, i, TSP_KNOWN_TURNED);
}

/* Checks the host's items, and stores them as the next tick's keyframes. A whole block is copied
 * before any of it is checked, since a vector cannot be loaded at once from fields just stored. */
static tsp_result read_items(tsp_instances *set, tsp_instance_arrays items, tsp_error *error) {
    tsp_sample samples[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
        samples[i] = (tsp_sample){.pose = {.rotation.w = 1, .scale = {1, 1, 1}}};
    }
    for (size_t first = 0; first < items.count; first += BLOCK) {
        size_t count = items.count - first < BLOCK ? items.count - first : BLOCK;
        for (size_t i = 0; i < count; i++) {
            read_item(&items, first + i, &samples[i]);
        }
        keyframe_block *block = &set->items[first / BLOCK];
        for (size_t i = 0; i < count; i++) {
            tsp_result result =
                store_checked(&samples[i], &block->keyframes[!set->last][i], &block->hints[i]);
            if (result != TSP_OK) {
                return FAIL(error, result, "item %zu: %s", first + i, tsp_last_error()->message);
            }
        }
    }
    return TSP_OK;
}

/* Solves the curves of the block of instances that starts at `first`, out of `count` in all. */
static void solve_block(tsp_instances *set, size_t first, size_t count, double tick_seconds) {
    keyframe_block *block = &set->items[first / BLOCK];
    keyframe *from = block->keyframes[set->last];
    const keyframe *to = block->keyframes[!set->last];
    keyframe ends_at[BLOCK];
    curve_ends ends = {
        from, to, block->hints, IN_ORDER, count - first < BLOCK ? (int)(count - first) : BLOCK,
        NULL};
    for (int i = 0; i < ends.count; i++) {
        if (first + i >= set->continuing || block->cut[i] == REPLACED) {
            /* It rests in this tick, but its rates must last until the next. */
            if (ends.to == to) {
                ends.to = memcpy(ends_at, to, sizeof ends_at);
            }
            from[i] = ends_at[i] = keyframe_at(to[i].pose);
            block->hints[i].turned = NAN;
        } else if (block->cut[i]) {
            from[i] =
                keyframe_before_arrival(set->def.method, &to[i], &block->hints[i], tick_seconds);
            block->hints[i].turned = NAN;
        }
        block->cut[i] = CONTINUES;
    }
    curve_lookahead ahead;
    if (look_ahead(&ahead, &set->curves, first / BLOCK, count / BLOCK, count)) {
        ahead.keyframes = block[PREFETCH_BLOCKS].keyframes[set->last];
        ahead.hints = block[PREFETCH_BLOCKS].hints;
        ends.ahead = &ahead;
    }
    KERNEL_PICK(tspi_curves_solve, set->def.host.simd)
    (&set->curves, first / BLOCK, &ends, set->def.method, (float)tick_seconds);
}

tsp_result tsp_instances_tick(tsp_instances *instances, const tsp_instance_arrays *items,
                              double tick_seconds, tsp_error *error) {
    tsp_instances *set = instances;
    TRY(tsp_require_range(error, "tick_seconds", tick_seconds, TSP_MIN_TICK_SECONDS,
                          TSP_MAX_TICK_SECONDS));
    TRY(tsp_require_count(error, "count", (double)items->count, 0, TSP_MAX_INSTANCES));
    const tsp_host *host = &set->def.host;
    size_t blocks = (items->count + BLOCK - 1) / BLOCK;
    size_t scaled = items->scale.first || set->curves.scales ? blocks : 0;
    if (!RESERVE(host, set->items, set->item_capacity, blocks) ||
        !RESERVE(host, set->curves.blocks, set->curve_capacity, blocks) ||
        !RESERVE(host, set->curves.scales, set->scale_capacity, scaled) ||
        !RESERVE(host, set->curves.needs, set->needs_capacity, blocks)) {
        return FAIL_NO_MEMORY(error);
    }
    TRY(read_items(set, *items, error));
    for (size_t first = 0; first < items->count; first += BLOCK) {
        solve_block(set, first, items->count, tick_seconds);
    }
    set->last = !set->last;
    set->count = set->continuing = items->count;
    return TSP_OK;
}

tsp_result tsp_instances_cut(tsp_instances *instances, size_t index) {
    if (index >= instances->continuing) {
        return REFUSE(TSP_NOT_FOUND, "there is no instance %zu; %zu go on from the last tick",
                      index, instances->continuing);
    }
    instances->items[index / BLOCK].cut[index % BLOCK] = TELEPORTED;
    return TSP_OK;
}

tsp_result tsp_instances_swap_remove(tsp_instances *instances, size_t index, size_t last) {
    if (index > last || last + 1 < instances->continuing) {
        return REFUSE(TSP_INVALID,
                      "instance %zu cannot be the last one and take the place of %zu; %zu go on "
                      "from the last tick",
                      last, index, instances->continuing);
    }
    if (last >= instances->continuing) {
        if (index < instances->continuing) {
            instances->items[index / BLOCK].cut[index % BLOCK] = REPLACED;
        }
        return TSP_OK;
    }
    instances->continuing = last;
    const keyframe_block *from = &instances->items[last / BLOCK];
    keyframe_block *to = &instances->items[index / BLOCK];
    to->keyframes[instances->last][index % BLOCK] = from->keyframes[instances->last][last % BLOCK];
    to->cut[index % BLOCK] = from->cut[last % BLOCK];
    return TSP_OK;
}

size_t tsp_instances_count(const tsp_instances *instances) {
    return instances->count;
}

tsp_result tsp_instances_draw(const tsp_instances *instances, float alpha, tsp_matrix_layout layout,
                              void *matrices, size_t stride) {
    TRY(check_finite("alpha", alpha));
    TRY(tsp_require_range(NULL, "layout", layout, 0, TSP_LAYOUT_ROWS));
    bool rows = layout == TSP_LAYOUT_ROWS;
    size_t matrix_bytes = (rows ? 12 : 16) * sizeof(float);
    if (stride < matrix_bytes || stride % sizeof(float) != 0) {
        return REFUSE(TSP_INVALID,
                      "stride is %zu bytes; it must be a multiple of 4, and at least %zu", stride,
                      matrix_bytes);
    }
    KERNEL_PICK(tspi_curves_draw_flat, instances->def.host.simd)
    (&instances->curves, instances->count, curve_fraction(instances->def.method, alpha),
     (matrix_target){matrices, stride, rows});
    return TSP_OK;
}
