/* How a scene is kept.
 *
 * A node is a slot in parallel arrays, the columns. Slot 0 is the world.
 *
 * Nodes with work to do are listed. The list starts with the entries: the nodes written in the
 * last tick and all that ride them, parents first. Entry i has curve i, so a frame is one sweep
 * over the entries. The tail of the list holds nodes that are drawn one by one: new ones, ones
 * that have just stopped, and ones written outside a tick. The whole list is a frame's changed
 * nodes. A node that is not listed is never visited. */
#ifndef SCENE_STORE_H
#define SCENE_STORE_H

#include <truespin/node.h>

#include "base/memory.h"
#include "base/report.h"
#include "interp/curve.h"

#define UNLISTED UINT32_MAX

/* What a node is. */
typedef uint8_t node_traits;
enum {
    OWN_MODE = 3, /* a tsp_mode */
    MODE_SHIFT = 2,
    MODE = 3 << MODE_SHIFT, /* the tsp_mode in force */
    HIDDEN = 16,
    UNSEEN = 32, /* it or a node above is hidden */
    TOP_LEVEL = 64,
    WARNED = 128
};

/* What is happening to it. */
typedef uint16_t node_flags;
enum {
    /* Until this tick ends. */
    WRITTEN = 1,    /* its sample of the last tick is in its stash */
    CUT = 2,        /* teleported */
    AT_REST = 4,    /* and without its rates */
    REPARENTED = 8, /* its detour holds where it started, in the world */
    RIDES = 16,     /* under a written node, while entries are being ordered */
    /* Until the next tick ends. */
    MOVED = 32,         /* written in the last tick */
    LOOSE = 64,         /* the sweep draws it wrongly or not at all, so each frame redraws it */
    OVERRIDDEN = 128,   /* its curve is out of date */
    DETOURED = 256,     /* drawn along its detour */
    FORESEEN = 512,     /* its curve ends at its `ahead` sample */
    CUT_BETWEEN = 1024, /* teleported outside a tick */
    WAS_CUT = 2048,     /* teleported in the last tick, or on the way to it */
    /* Until a frame has shown it. */
    NEW = 4096,
    JUMPED = 8192,
    STALE = 16384, /* its matrix is out of date; so are those of all nodes that ride it */
    /* Until it is written without one. */
    SHEARED = 32768
};

typedef struct node_links {
    uint32_t parent, first_child, next; /* 0 for none; `next` also chains free slots */
    uint32_t previous;                  /* the first child's is the last child */
} node_links;

typedef struct node_shear {
    tsp_vec3 from, to;
} node_shear;

/* A start for a node whose own last sample will not do. */
typedef struct detour {
    knot from;
    union {
        tsp_vec3 shear; /* REPARENTED */
        float start;    /* DETOURED: the fraction of the tick at which it is at `from` */
    };
    bool rides_later_cut; /* REPARENTED: it goes along if its new carrier is yet teleported */
} detour;

/* Between a write and the end of the tick the old curves are not needed, so their memory holds
 * the old samples: 64 bytes a node less. Ordering moves them from the first half to the second. */
typedef union curve_memory {
    curve_block curves;
    knot stash[2][BLOCK];
} curve_memory;
_Static_assert(sizeof(curve_memory) == sizeof(curve_block), "the stash fits in the curves");

/* Columns that a scene gets when it first needs them. */
enum {
    HAS_SCALES = 1,
    HAS_SHEARS = 2,
    HAS_DETOURS = 4,
    HAS_AHEAD = 8,
    HAS_NAMES = 16,
    HAS_PROPERTIES = 32,
    HAS_PREVIOUS = 64
};

typedef struct scene_columns {
    /* By slot. */
    uint32_t *generation; /* odd while the slot holds a node */
    uint32_t *place;      /* in the list, or UNLISTED */
    node_flags *flags;
    node_traits *traits;
    node_links *links;
    knot *latest;
    spin_hint *hints;
    tsp_mat4 *matrices;
    tsp_mat4 *previous;
    node_shear *shears;
    detour *detours;
    knot *ahead;
    char **names;
    uint32_t *first_property;
    /* By place in the list. */
    uint32_t *listed;
    uint32_t *parents;
    curve_memory *blocks;
    scale_block *scales;
    curve_needs *needs;
} scene_columns;

typedef struct property property;

typedef enum frame_stage {
    FRAME_NONE,    /* the last frame has been put away */
    FRAME_UPDATED, /* frame logic is running */
    FRAME_FINISHED /* the host may be reading its arrays */
} frame_stage;

struct tsp_scene {
    tsp_host host;
    scene_columns at;
    unsigned optional; /* HAS_ flags */
    uint32_t capacity, slot_count, node_count, free_slot;

    uint32_t entry_count, listed_count;
    uint32_t marks_first, marks_end; /* the entries that may have a flag that needs a visit */
    uint32_t written_count, moved_count;
    bool must_order; /* the entries are not those of the last tick */
    bool any_reparented, any_foreseen;

    tsp_method method, solved_method;
    bool interpolating, in_tick;
    float tick_seconds;
    uint64_t ticks;
    uint64_t updated_tick; /* `ticks` at the last update */
    tsp_dvec3 origin;

    frame_stage stage;
    bool held;         /* this tick has been shown unblended, and the picture must not step back */
    bool swept;        /* the entries' matrices are those of `fraction` */
    float fraction;    /* at which curves are being drawn */
    float alpha;       /* of the last update */
    double time;       /* s, at the end of the last tick */
    double shown_time; /* s, the instant that the last update showed */
    double frame_seconds; /* s, since the instant of the one before */

    property *properties;
    size_t property_capacity;
    uint32_t property_count, free_property;
};

static inline bool is_node(const tsp_scene *scene, tsp_node_id id) {
    return id.index < scene->slot_count && scene->at.generation[id.index] == id.generation &&
           id.generation % 2 == 1;
}

static inline bool is_node_or_world(const tsp_scene *scene, tsp_node_id id) {
    return is_node(scene, id) || (id.index == 0 && id.generation == 0);
}

static inline bool is_entry(const tsp_scene *scene, uint32_t slot) {
    return scene->at.place[slot] < scene->entry_count;
}

static inline tsp_mode mode_of(const tsp_scene *scene, uint32_t slot) {
    return (tsp_mode)((scene->at.traits[slot] & MODE) >> MODE_SHIFT);
}

/* The node that a node's pose is relative to. */
static inline uint32_t carrier_of(const tsp_scene *scene, uint32_t slot) {
    return scene->at.traits[slot] & TOP_LEVEL ? 0 : scene->at.links[slot].parent;
}

static inline curve_set curves_of(const tsp_scene *scene) {
    return (curve_set){(curve_block *)scene->at.blocks, scene->at.scales, scene->at.needs};
}

static inline knot *stash_at(const tsp_scene *scene, uint32_t place, int half) {
    return &scene->at.blocks[place / BLOCK].stash[half][place % BLOCK];
}

static inline node_shear shear_of(const tsp_scene *scene, uint32_t slot) {
    return scene->at.flags[slot] & SHEARED ? scene->at.shears[slot] : (node_shear){0};
}

/* The node after `slot` in a walk of the subtree of `root`, parents first, or 0 at its end. It
 * needs no stack, so any depth will do. */
static inline uint32_t walk_on(const tsp_scene *scene, uint32_t root, uint32_t slot, bool descend) {
    const node_links *links = scene->at.links;
    if (descend && links[slot].first_child) {
        return links[slot].first_child;
    }
    while (slot != root && !links[slot].next) {
        slot = links[slot].parent;
    }
    return slot == root ? 0 : links[slot].next;
}

/* The same, over only the nodes that ride `root`. */
static inline uint32_t walk_riders(const tsp_scene *scene, uint32_t root, uint32_t slot,
                                   bool descend) {
    slot = walk_on(scene, root, slot, descend);
    while (slot && scene->at.traits[slot] & TOP_LEVEL) {
        slot = walk_on(scene, root, slot, false);
    }
    return slot;
}

/* Lists a node if it is not listed, and returns its place. */
static inline uint32_t enlist(tsp_scene *scene, uint32_t slot) {
    if (scene->at.place[slot] == UNLISTED) {
        scene->at.place[slot] = scene->listed_count;
        scene->at.listed[scene->listed_count++] = slot;
    }
    return scene->at.place[slot];
}

/* Sets flags that a later pass must find. */
static inline void mark(tsp_scene *scene, uint32_t slot, node_flags flags) {
    uint32_t place = enlist(scene, slot);
    scene->at.flags[slot] |= flags;
    if (place < scene->entry_count) {
        scene->marks_first = place < scene->marks_first ? place : scene->marks_first;
        scene->marks_end = place >= scene->marks_end ? place + 1 : scene->marks_end;
    }
}

static inline void forget_marks(tsp_scene *scene) {
    scene->marks_first = UNLISTED;
    scene->marks_end = 0;
}

/* Steps through the places that may be marked: some entries, then the whole tail. */
static inline uint32_t first_marked(const tsp_scene *scene) {
    return scene->marks_end ? scene->marks_first : scene->entry_count;
}

static inline uint32_t next_marked(const tsp_scene *scene, uint32_t place) {
    return place + 1 == scene->marks_end ? scene->entry_count : place + 1;
}

#define FOR_MARKED(scene, place)                                                                   \
    for (uint32_t place = first_marked(scene); (place) < (scene)->listed_count;                    \
         (place) = next_marked(scene, place))

/* Keeps a node's sample of the last tick, before the first write of this one. */
static inline void stash(tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->at.flags[slot];
    if (flags & WRITTEN) {
        return;
    }
    *stash_at(scene, enlist(scene, slot), 0) = scene->at.latest[slot];
    scene->at.flags[slot] = flags | WRITTEN;
    scene->written_count++;
    if (!(flags & MOVED)) {
        scene->must_order = true;
    }
}

static inline tsp_vec3 origin_shift(tsp_dvec3 from, tsp_dvec3 to) {
    return tsp_v3((float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z));
}

static inline void shift_matrix(tsp_mat4 *matrix, tsp_vec3 offset) {
    matrix->m[12] -= offset.x;
    matrix->m[13] -= offset.y;
    matrix->m[14] -= offset.z;
}

/* store.c */
tsp_result tspi_scene_reserve(tsp_scene *scene, uint32_t capacity, unsigned optional);
tsp_result tspi_scene_copy(tsp_scene *copy, const tsp_scene *scene);

static inline tsp_result require_columns(tsp_scene *scene, unsigned optional) {
    bool present = (scene->optional & optional) == optional;
    return present ? TSP_OK : tspi_scene_reserve(scene, scene->capacity, optional);
}

/* frame.c. Every change outside a tick starts with tspi_scene_edit(). */
void tspi_scene_edit(tsp_scene *scene);
void tspi_scene_close_frame(tsp_scene *scene);
void tspi_mark_stale(tsp_scene *scene, uint32_t slot);
void tspi_mark_jumped(tsp_scene *scene, uint32_t slot);
/* Has a node drawn at its latest pose from now on, and not on its curve. */
void tspi_override(tsp_scene *scene, uint32_t slot);
void tspi_detour(tsp_scene *scene, uint32_t slot, knot from, float start);
placement tspi_local_at(const tsp_scene *scene, uint32_t slot, float fraction);
tsp_mat4 tspi_drawn_matrix(tsp_scene *scene, uint32_t slot);

/* read.c */
typedef placement local_source(const tsp_scene *scene, uint32_t slot, float fraction);
/* The product of the local poses that `source` gives, from a node up to the world. */
tsp_mat4 tspi_world_of(const tsp_scene *scene, uint32_t slot, local_source *source, float fraction);
placement tspi_latest_local(const tsp_scene *scene, uint32_t slot, float fraction);

static inline tsp_mat4 latest_world(const tsp_scene *scene, uint32_t slot) {
    return tspi_world_of(scene, slot, tspi_latest_local, 1);
}

/* tree.c */
void tspi_link(tsp_scene *scene, uint32_t slot, uint32_t parent);
void tspi_unlink(tsp_scene *scene, uint32_t slot);
/* Passes the parent's mode and visibility down from a node. */
void tspi_inherit(tsp_scene *scene, uint32_t root);

/* write.c */
/* A matrix as a pose that is as like `like` as it can be, and a shear that is zero if tiny. */
placement tspi_split(const tsp_mat4 *matrix, const tsp_pose *like);
/* The local form of a world matrix, under a parent's world matrix. */
tsp_result tspi_localise(const tsp_mat4 *parent, const tsp_mat4 *world, const tsp_pose *like,
                         placement *local);
void tspi_set_shear(tsp_scene *scene, uint32_t slot, node_shear shear);
void tspi_cut(tsp_scene *scene, uint32_t slot, bool at_rest);

/* order.c */
void tspi_scene_order(tsp_scene *scene);

/* tick.c */
/* Where a written node's curve starts, given its sample of the last tick. */
knot tspi_curve_start(const tsp_scene *scene, uint32_t slot, const knot *stashed);

/* reparent.c */
void tspi_rebase_reparented(tsp_scene *scene);

/* property.c */
void tspi_properties_cut(tsp_scene *scene, uint32_t slot);
void tspi_properties_destroy(tsp_scene *scene, uint32_t slot);
tsp_result tspi_properties_copy(tsp_scene *copy, const tsp_scene *scene);

#endif
