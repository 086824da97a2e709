#include <truespin/instances.h>

#include "base/memory.h"
#include "base/report.h"
#include "interp/curve.h"

/* How an item of the next tick follows the one that had its place. */
enum {
    GOES_ON,
    TELEPORTED,
    REPLACED
};

/* All that is kept of BLOCK instances between ticks. */
typedef struct knot_block {
    knot knots[2][BLOCK]; /* the last tick's, and room for the next */
    spin_hint hints[BLOCK];
    uint8_t cut[BLOCK];
} knot_block;

struct tsp_instances {
    tsp_instances_def def;
    knot_block *items;
    curve_set curves;
    size_t item_capacity, curve_capacity, scale_capacity, needs_capacity; /* in blocks */
    size_t count;                                                         /* drawn */
    size_t carried; /* of the next tick's items, those that go on from the last */
    int last;       /* which knots are the last tick's */
};

tsp_instances_def tsp_default_instances_def(void) {
    return (tsp_instances_def){tsp_default_host(), TSP_METHOD_SPIN};
}

tsp_result tsp_instances_create(const tsp_instances_def *def, tsp_instances **instances,
                                tsp_error *error) {
    tsp_instances_def settings = def ? *def : tsp_default_instances_def();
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

/* Returns `flag` if the field is there. */
static uint32_t fetch(void *value, size_t size, tsp_strided field, size_t index, uint32_t flag) {
    if (!field.first) {
        return 0;
    }
    memcpy(value, (const char *)field.first + index * field.stride, size);
    return flag;
}

static tsp_result read_items(tsp_instances *set, const tsp_instance_arrays *items,
                             tsp_error *error) {
    for (size_t i = 0; i < items->count; i++) {
        tsp_sample s = {.pose = {.rotation.w = 1, .scale = {1, 1, 1}}};
        const size_t triple = sizeof(tsp_vec3);
        s.known = fetch(&s.pose.position, triple, items->position, i, 0) |
                  fetch(&s.pose.rotation, sizeof(tsp_quat), items->rotation, i, 0) |
                  fetch(&s.pose.scale, triple, items->scale, i, 0) |
                  fetch(&s.velocity, triple, items->velocity, i, TSP_KNOWN_VELOCITY) |
                  fetch(&s.angular_velocity, triple, items->angular_velocity, i,
                        TSP_KNOWN_ANGULAR_VELOCITY) |
                  fetch(&s.axle, triple, items->axle, i, TSP_KNOWN_AXLE) |
                  fetch(&s.turned, sizeof(float), items->turned, i, TSP_KNOWN_TURNED);
        if (!sample_usable(&s)) {
            tsp_result result = tsp_sample_check(&s);
            return FAIL(error, result, "item %zu: %s", i,
                        result == TSP_INVALID ? "its rotation is zero" : tsp_result_text(result));
        }
        knot_block *block = &set->items[i / BLOCK];
        knot_from_sample(&s, &block->knots[!set->last][i % BLOCK], &block->hints[i % BLOCK]);
    }
    return TSP_OK;
}

static void solve_block(tsp_instances *set, size_t first, size_t count, double tick_seconds) {
    knot_block *block = &set->items[first / BLOCK];
    curve_ends ends;
    ends.count = 0;
    for (size_t i = 0; i < BLOCK && first + i < count; i++) {
        knot *from = &block->knots[set->last][i];
        const knot *to = &block->knots[!set->last][i];
        if (first + i >= set->carried || block->cut[i] == REPLACED) {
            *from = knot_at(to->pose);
            to = from;
            block->hints[i].turned = NAN;
        } else if (block->cut[i]) {
            *from = knot_arrival(set->def.method, to, &block->hints[i], tick_seconds);
            block->hints[i].turned = NAN;
        }
        block->cut[i] = GOES_ON;
        curve_ends_add(&ends, from, to, &block->hints[i]);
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
    TRY(read_items(set, items, error));
    for (size_t first = 0; first < items->count; first += BLOCK) {
        solve_block(set, first, items->count, tick_seconds);
    }
    set->last = !set->last;
    set->count = set->carried = items->count;
    return TSP_OK;
}

tsp_result tsp_instances_cut(tsp_instances *instances, size_t index) {
    if (index >= instances->carried) {
        return TSP_NOT_FOUND;
    }
    instances->items[index / BLOCK].cut[index % BLOCK] = TELEPORTED;
    return TSP_OK;
}

tsp_result tsp_instances_swap_remove(tsp_instances *instances, size_t index, size_t last) {
    if (index > last || last + 1 < instances->carried) {
        return TSP_INVALID;
    }
    if (last >= instances->carried) {
        if (index < instances->carried) {
            instances->items[index / BLOCK].cut[index % BLOCK] = REPLACED;
        }
        return TSP_OK;
    }
    instances->carried = last;
    const knot_block *from = &instances->items[last / BLOCK];
    knot_block *to = &instances->items[index / BLOCK];
    to->knots[instances->last][index % BLOCK] = from->knots[instances->last][last % BLOCK];
    to->cut[index % BLOCK] = from->cut[last % BLOCK];
    return TSP_OK;
}

size_t tsp_instances_count(const tsp_instances *instances) {
    return instances->count;
}

tsp_result tsp_instances_draw(const tsp_instances *instances, float alpha, tsp_matrix_layout layout,
                              void *matrices, size_t stride) {
    if (!isfinite(alpha)) {
        return TSP_NOT_FINITE;
    }
    bool rows = layout == TSP_LAYOUT_ROWS;
    if ((unsigned)layout > TSP_LAYOUT_ROWS || stride < (rows ? 12 : 16) * sizeof(float) ||
        stride % sizeof(float) != 0) {
        return TSP_INVALID;
    }
    KERNEL_PICK(tspi_curves_draw_flat, instances->def.host.simd)
    (&instances->curves, instances->count, curve_fraction(instances->def.method, alpha),
     (matrix_target){matrices, stride, rows});
    return TSP_OK;
}
