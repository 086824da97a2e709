/* Creating, growing, copying and destroying a scene, and its settings. */
#include "internal.h"

/* Describes one of the arrays in scene_columns. */
typedef struct column {
    size_t offset;      /* of its pointer in scene_columns */
    size_t block_bytes; /* for BLOCK slots */
    unsigned optional;  /* its HAS_ flag, or 0 */
    bool by_list_index;
    bool zeroed; /* other columns are not cleared, so that their unused pages are never touched */
} column;

#define COLUMN(name, items, ...)                                                                   \
    { offsetof(scene_columns, name), (items) * sizeof(((scene_columns *)0)->name[0]), __VA_ARGS__ }

static const column COLUMNS[] = {
    COLUMN(generation, BLOCK, 0, false, false),
    COLUMN(list_index, BLOCK, 0, false, false),
    COLUMN(flags, BLOCK, 0, false, false),
    COLUMN(traits, BLOCK, 0, false, false),
    COLUMN(links, BLOCK, 0, false, false),
    COLUMN(latest, BLOCK, 0, false, false),
    COLUMN(hints, BLOCK, 0, false, false),
    COLUMN(matrices, BLOCK, 0, false, false),
    COLUMN(previous, BLOCK, HAS_PREVIOUS, false, false),
    COLUMN(shears, BLOCK, HAS_SHEARS, false, false),
    COLUMN(own_curves, BLOCK, HAS_OWN_CURVES, false, false),
    COLUMN(predicted, BLOCK, HAS_PREDICTED, false, false),
    COLUMN(names, BLOCK, HAS_NAMES, false, true),
    COLUMN(first_property, BLOCK, HAS_PROPERTIES, false, true),
    COLUMN(keyed_index, BLOCK, HAS_KEYS, false, true),
    COLUMN(histories, BLOCK, HAS_HISTORIES, false, true),
    COLUMN(active, BLOCK, 0, true, false),
    COLUMN(parents, BLOCK, 0, true, false),
    COLUMN(blocks, 1, 0, true, false),
    COLUMN(scales, 1, HAS_SCALES, true, false),
    COLUMN(needs, 1, 0, true, false),
    COLUMN(sweeps, 1, 0, true, false),
    COLUMN(group_ends, 1, 0, true, false),
};

/* The array that a column's description refers to. */
static void *column_in(const scene_columns *columns, const column *which) {
    void *items;
    memcpy(&items, (const char *)columns + which->offset, sizeof items);
    return items;
}

static size_t blocks_for(uint32_t count) {
    return ((size_t)count + BLOCK - 1) / BLOCK;
}

/* Copies the used part of each column that both sides have in separate memory. */
static void copy_columns(const scene_columns *to, const tsp_scene *scene) {
    for (const column *c = COLUMNS; c < COLUMNS + COUNT_OF(COLUMNS); c++) {
        void *source = column_in(&scene->nodes, c);
        void *target = column_in(to, c);
        if (source && target && source != target) {
            uint32_t used = c->by_list_index ? scene->active_count : scene->slot_count;
            memcpy(target, source, blocks_for(used) * c->block_bytes);
        }
    }
}

/* Frees each column of `old` that is not also in `kept`. */
static void release_columns(const tsp_host *host, const scene_columns *old,
                            const scene_columns *kept) {
    for (const column *c = COLUMNS; c < COLUMNS + COUNT_OF(COLUMNS); c++) {
        if (column_in(old, c) != column_in(kept, c)) {
            tsp_release(host, column_in(old, c));
        }
    }
}

tsp_result tspi_scene_reserve(tsp_scene *scene, uint32_t capacity, unsigned optional) {
    size_t blocks = blocks_for(capacity > scene->capacity ? capacity : scene->capacity);
    optional |= scene->optional;
    scene_columns grown = scene->nodes;
    for (const column *c = COLUMNS; c < COLUMNS + COUNT_OF(COLUMNS); c++) {
        if ((c->optional & ~optional) || (column_in(&grown, c) && capacity <= scene->capacity)) {
            continue;
        }
        void *items =
            (c->zeroed ? tsp_allocate : tsp_allocate_raw)(&scene->host, blocks, c->block_bytes);
        if (!items) {
            release_columns(&scene->host, &grown, &scene->nodes);
            return REFUSE(TSP_NO_MEMORY, "out of memory for a scene of %zu nodes", blocks * BLOCK);
        }
        memcpy((char *)&grown + c->offset, &items, sizeof items);
    }
    copy_columns(&grown, scene);
    release_columns(&scene->host, &scene->nodes, &grown);
    scene->nodes = grown;
    scene->capacity = (uint32_t)(blocks * BLOCK);
    scene->optional = optional;
    return TSP_OK;
}

tsp_result tspi_scene_copy(tsp_scene *copy, const tsp_scene *scene) {
    /* Names are not copied, because each is an allocation of its own. */
    TRY(tspi_scene_reserve(copy, scene->capacity, scene->optional & ~HAS_NAMES));
    if (!RESERVE(&copy->host, copy->keyed, copy->keyed_capacity, scene->keyed_capacity) ||
        (scene->runs.keys &&
         !tspi_runs_reserve(&copy->runs, &copy->host, scene->runs.key_capacity))) {
        return FAIL_NO_MEMORY(NULL);
    }
    if (scene->keyed_count && scene->runs.keys) {
        memcpy(copy->keyed, scene->keyed, scene->keyed_count * sizeof *scene->keyed);
        memcpy(copy->runs.keys, scene->runs.keys, scene->runs.count * sizeof(tsp_tick_key));
        memcpy(copy->runs.curves, scene->runs.curves,
               (scene->runs.count / BLOCK + 1) * sizeof(scratch_curves));
    }
    scene_columns shared = copy->nodes;
    shared.names = NULL;
    copy_columns(&shared, scene);
    if (copy->nodes.first_property) {
        size_t copied = scene->nodes.first_property ? scene->slot_count : 0;
        memset(copy->nodes.first_property + copied, 0,
               (copy->capacity - copied) * sizeof(uint32_t));
    }
    tsp_scene own = *copy;
    *copy = *scene;
    copy->host = own.host;
    copy->nodes = own.nodes;
    copy->optional = own.optional;
    copy->capacity = own.capacity;
    copy->properties = own.properties;
    copy->property_capacity = own.property_capacity;
    copy->keyed = own.keyed;
    copy->keyed_capacity = own.keyed_capacity;
    copy->runs = own.runs;
    copy->runs.count = scene->runs.count;
    return TSP_OK;
}

tsp_scene_def tsp_default_scene_def(void) {
    return (tsp_scene_def){.stamp = STAMP(tsp_scene_def),
                           .host = tsp_default_host(),
                           .method = TSP_METHOD_SPIN,
                           .capacity = 63};
}

/* Sets up slot 0, the root of the tree. */
static void add_world(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    nodes->generation[0] = 0;
    nodes->list_index[0] = NOT_ACTIVE;
    nodes->flags[0] = 0;
    nodes->traits[0] = TSP_MODE_ON << MODE_SHIFT;
    nodes->links[0] = (node_links){0};
    nodes->matrices[0] = tsp_mat4_identity();
    if (nodes->previous) {
        nodes->previous[0] = nodes->matrices[0];
    }
    scene->slot_count = 1;
}

tsp_result tsp_scene_create(const tsp_scene_def *def, tsp_scene **scene, tsp_error *error) {
    tsp_scene_def settings = def ? *def : tsp_default_scene_def();
    TRY(REQUIRE_STAMP(error, &settings, scene_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_range(error, "method", settings.method, 0, TSP_METHOD_STEP));
    TRY(tsp_require_count(error, "capacity", settings.capacity, 0, TSP_MAX_NODES));
    tsp_scene *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    *made = (tsp_scene){.host = settings.host,
                        .method = settings.method,
                        .interpolating = true,
                        .tick_seconds = 1,
                        .fraction = 1};
    made->host.simd = tsp_simd_resolve(settings.host.simd);
    clear_marks(made);
    unsigned optional = settings.motion_vectors ? HAS_PREVIOUS : 0;
    if (tspi_scene_reserve(made, settings.capacity + 1, optional) != TSP_OK) {
        tsp_scene_destroy(made);
        return FAIL_NO_MEMORY(error);
    }
    add_world(made);
    *scene = made;
    return TSP_OK;
}

void tsp_scene_destroy(tsp_scene *scene) {
    if (!scene) {
        return;
    }
    tsp_host host = scene->host;
    for (uint32_t slot = 0; scene->nodes.names && slot < scene->capacity; slot++) {
        tsp_release(&host, scene->nodes.names[slot]);
    }
    release_columns(&host, &scene->nodes, &(scene_columns){0});
    tsp_release(&host, scene->properties);
    tsp_release(&host, scene->keyed);
    tsp_release(&host, scene->runs.keys);
    tsp_release(&host, scene->runs.curves);
    tsp_release(&host, scene);
}

tsp_result tsp_scene_set_method(tsp_scene *scene, tsp_method method) {
    TRY(tspi_check_tick(method, 1));
    scene->method = method;
    return TSP_OK;
}

size_t tsp_scene_node_count(const tsp_scene *scene) {
    return scene->node_count;
}

float tsp_scene_alpha(const tsp_scene *scene) {
    return scene->fraction;
}

double tsp_scene_frame_seconds(const tsp_scene *scene) {
    return fmax(scene->frame_seconds, 0);
}

uint64_t tsp_scene_tick_count(const tsp_scene *scene) {
    return scene->ticks;
}

uint64_t tsp_scene_frame_count(const tsp_scene *scene) {
    return scene->frames;
}

float tsp_scene_tick_seconds(const tsp_scene *scene) {
    return scene->tick_seconds;
}

const tsp_host *tsp_scene_host(const tsp_scene *scene) {
    return &scene->host;
}
