/* A scene's memory and settings. */
#include "store.h"

typedef struct column {
    size_t offset;      /* of its pointer in scene_columns */
    size_t block_bytes; /* for BLOCK slots */
    unsigned optional;  /* its HAS_ flag, or 0 */
    bool by_place;
    bool zeroed; /* the others are written before they are read, so unused pages stay untouched */
} column;

#define COLUMN(name, items, ...)                                                                   \
    { offsetof(scene_columns, name), (items) * sizeof(((scene_columns *)0)->name[0]), __VA_ARGS__ }

static const column COLUMNS[] = {
    COLUMN(generation, BLOCK, 0, false, false),
    COLUMN(place, BLOCK, 0, false, false),
    COLUMN(flags, BLOCK, 0, false, false),
    COLUMN(traits, BLOCK, 0, false, false),
    COLUMN(links, BLOCK, 0, false, false),
    COLUMN(latest, BLOCK, 0, false, false),
    COLUMN(hints, BLOCK, 0, false, false),
    COLUMN(matrices, BLOCK, 0, false, false),
    COLUMN(previous, BLOCK, HAS_PREVIOUS, false, false),
    COLUMN(shears, BLOCK, HAS_SHEARS, false, false),
    COLUMN(detours, BLOCK, HAS_DETOURS, false, false),
    COLUMN(ahead, BLOCK, HAS_AHEAD, false, false),
    COLUMN(names, BLOCK, HAS_NAMES, false, true),
    COLUMN(first_property, BLOCK, HAS_PROPERTIES, false, true),
    COLUMN(listed, BLOCK, 0, true, false),
    COLUMN(parents, BLOCK, 0, true, false),
    COLUMN(blocks, 1, 0, true, false),
    COLUMN(scales, 1, HAS_SCALES, true, false),
    COLUMN(needs, 1, 0, true, false),
};

static void *column_in(const scene_columns *columns, const column *which) {
    void *items;
    memcpy(&items, (const char *)columns + which->offset, sizeof items);
    return items;
}

static size_t blocks_for(uint32_t count) {
    return ((size_t)count + BLOCK - 1) / BLOCK;
}

/* Copies what is in use of each column that both have and do not share. */
static void copy_columns(const scene_columns *to, const tsp_scene *scene) {
    for (const column *c = COLUMNS; c < COLUMNS + COUNT_OF(COLUMNS); c++) {
        void *source = column_in(&scene->at, c);
        void *target = column_in(to, c);
        if (source && target && source != target) {
            uint32_t used = c->by_place ? scene->listed_count : scene->slot_count;
            memcpy(target, source, blocks_for(used) * c->block_bytes);
        }
    }
}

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
    scene_columns grown = scene->at;
    for (const column *c = COLUMNS; c < COLUMNS + COUNT_OF(COLUMNS); c++) {
        if ((c->optional & ~optional) || (column_in(&grown, c) && capacity <= scene->capacity)) {
            continue;
        }
        void *items =
            (c->zeroed ? tsp_allocate : tsp_allocate_raw)(&scene->host, blocks, c->block_bytes);
        if (!items) {
            release_columns(&scene->host, &grown, &scene->at);
            return TSP_NO_MEMORY;
        }
        memcpy((char *)&grown + c->offset, &items, sizeof items);
    }
    copy_columns(&grown, scene);
    release_columns(&scene->host, &scene->at, &grown);
    scene->at = grown;
    scene->capacity = (uint32_t)(blocks * BLOCK);
    scene->optional = optional;
    return TSP_OK;
}

tsp_result tspi_scene_copy(tsp_scene *copy, const tsp_scene *scene) {
    /* Names stay behind: they are the only memory that a node owns. */
    TRY(tspi_scene_reserve(copy, scene->capacity, scene->optional & ~HAS_NAMES));
    TRY(tspi_properties_copy(copy, scene));
    scene_columns shared = copy->at;
    shared.names = NULL;
    copy_columns(&shared, scene);
    if (copy->at.first_property) {
        size_t copied = scene->at.first_property ? scene->slot_count : 0;
        memset(copy->at.first_property + copied, 0, (copy->capacity - copied) * sizeof(uint32_t));
    }
    tsp_scene own = *copy;
    *copy = *scene;
    copy->host = own.host;
    copy->at = own.at;
    copy->optional = own.optional;
    copy->capacity = own.capacity;
    copy->properties = own.properties;
    copy->property_capacity = own.property_capacity;
    return TSP_OK;
}

tsp_scene_def tsp_default_scene_def(void) {
    return (tsp_scene_def){.host = tsp_default_host(), .method = TSP_METHOD_SPIN, .capacity = 63};
}

static void add_world(tsp_scene *scene) {
    const scene_columns *at = &scene->at;
    at->generation[0] = 0;
    at->place[0] = UNLISTED;
    at->flags[0] = 0;
    at->traits[0] = TSP_MODE_ON << MODE_SHIFT;
    at->links[0] = (node_links){0};
    at->matrices[0] = tsp_mat4_identity();
    if (at->previous) {
        at->previous[0] = at->matrices[0];
    }
    scene->slot_count = 1;
}

tsp_result tsp_scene_create(const tsp_scene_def *def, tsp_scene **scene, tsp_error *error) {
    tsp_scene_def settings = def ? *def : tsp_default_scene_def();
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
    forget_marks(made);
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
    for (uint32_t slot = 0; scene->at.names && slot < scene->capacity; slot++) {
        tsp_release(&host, scene->at.names[slot]);
    }
    release_columns(&host, &scene->at, &(scene_columns){0});
    tsp_release(&host, scene->properties);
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

float tsp_scene_tick_seconds(const tsp_scene *scene) {
    return scene->tick_seconds;
}

const tsp_host *tsp_scene_host(const tsp_scene *scene) {
    return &scene->host;
}
