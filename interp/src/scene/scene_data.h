/* The private data of a scene.
 *
 * A node is a slot in parallel arrays, called columns. Slot 0 is the world.
 *
 * Nodes that need work are on the active list, and no other node is ever visited. The list starts
 * with the animated nodes: those written in the last tick and their descendants, parents first.
 * Animated node i has curve i, so a frame draws them all in one pass. The rest of the list, its
 * tail, holds nodes that are drawn one by one: new ones, ones that have just stopped, and ones
 * written outside a tick. The whole list is what tsp_frame reports as changed.
 *
 * "Descendants" here are the nodes whose world transform depends on a node. That leaves out
 * top-level nodes and everything under them. */
#ifndef SCENE_DATA_H
#define SCENE_DATA_H

#include <truespin/chase.h>

#include "base/memory.h"
#include "base/report.h"
#include "interp/key_run.h"

#define NOT_ACTIVE UINT32_MAX

/* A node's lasting settings, as bits. */
typedef uint8_t node_traits;
enum {
    OWN_MODE = 3, /* the tsp_mode that the host set */
    MODE_SHIFT = 2,
    MODE = 3 << MODE_SHIFT, /* the tsp_mode after inheritance */
    HIDDEN = 16,
    HIDDEN_IN_TREE = 32, /* the node or one of its ancestors is hidden */
    TOP_LEVEL = 64,
    WARNED = 128 /* it has caused the warning "written-outside-tick" */
};

/* A node's temporary state, as bits. */
typedef uint16_t node_flags;
enum {
    /* These last until the end of this tick. */
    WRITTEN = 1,        /* its keyframe of the last tick has been saved; see curve_memory */
    TELEPORTED = 2,     /* teleported in this tick */
    AT_REST = 4,        /* teleported, and its rates are to be forgotten */
    REPARENTED = 8,     /* its `own_curves` item holds its starting pose in the world */
    UNDER_WRITTEN = 16, /* a descendant of a written node; used only by order.c */
    /* These last until the end of the next tick. */
    MOVED = 32, /* written in the last tick */
    /* Its block of curves does not draw it correctly, so each frame redraws it. */
    DRAWN_SINGLY = 64,
    OVERRIDDEN = 128,           /* its curve in the block is out of date */
    ON_OWN_CURVE = 256,         /* it is drawn along its `own_curves` item */
    EXTRAPOLATED = 512,         /* its curve ends at its `predicted` keyframe */
    TELEPORTED_IN_FRAME = 1024, /* teleported outside a tick */
    WAS_TELEPORTED = 2048,      /* teleported in the last tick, or just before it began */
    /* These last until a frame has shown the node. */
    NEW = 4096,    /* created since the last tick began */
    JUMPED = 8192, /* it or an ancestor was created, shown or teleported */
    DIRTY = 16384, /* its matrix is out of date, and so are those of its descendants */
    /* This lasts until the node is written without a shear. */
    SHEARED = 32768
};

typedef struct node_links {
    uint32_t parent, first_child, next; /* 0 for none; `next` also chains free slots */
    uint32_t previous;                  /* the first child's is the last child */
} node_links;

/* A node's shear at the start and at the end of the last tick. */
typedef struct node_shear {
    tsp_vec3 from, to;
} node_shear;

/* The start of a curve that does not begin at the node's own last keyframe. */
typedef struct own_curve {
    keyframe from;
    union {
        tsp_vec3 shear; /* if REPARENTED: its shear in the world */
        float start;    /* if ON_OWN_CURVE: the fraction at which it is at `from` */
    };
    /* If REPARENTED: it jumps along if its new parent is teleported later in this tick. */
    bool follows_later_teleport;
} own_curve;

/* A node that has keys inside the latest tick. Its run in the scene's `runs` has two more items
 * than `count`: the tick's start and end, which are filled in when the tick ends. */
typedef struct keyed_node {
    uint32_t slot;
    uint32_t count; /* 0 if they have been dropped */
    size_t first;
} keyed_node;

/* What rollback keeps for a node; see rollback.c. */
typedef struct node_history {
    keyframe start; /* at the start of the last tick in which it was written */
    tsp_follower shift,
        turn;          /* its correction, in its parent's frame; `turn` is a rotation vector */
    bool corrected;    /* those are not zero */
    uint32_t rollback; /* the number of the rollback that the fields below belong to */
    tsp_pose shown;    /* its local pose at the instant last shown, without its correction */
    uint32_t parent;   /* what that pose is relative to */
    bool keeps_curve;  /* it moved in the last tick, and has not been written since */
    bool restored, teleported; /* it was teleported before the first repeated tick; or later */
} node_history;

typedef struct rollback_state {
    bool open;        /* the scene has gone back, and has not caught up yet */
    bool ticked;      /* a tick has begun since it went back */
    bool repeats;     /* the tick last begun takes the place of another */
    bool since_frame; /* there has been a rollback since the last update */
    bool next_is_preview, last_is_preview;
    uint32_t count;       /* of rollbacks so far */
    double until;         /* s, the time at which it has caught up */
    double instant;       /* s, the time at which the old and the new ticks are compared */
    double preview_start; /* s, the time before the last tick */
} rollback_state;

/* From the first write of a tick to the tick's end the old curves are not needed, so their memory
 * holds the keyframes of the last tick. That saves 64 bytes a node. A write saves a keyframe in
 * half 0, and reordering the list moves it to half 1. */
typedef union curve_memory {
    curve_block curves;
    keyframe saved[2][BLOCK];
    /* A batch keeps the hints too, to put them back if it is refused. */
    struct {
        keyframe keyframes[BLOCK];
        spin_hint hints[BLOCK];
    } undo;
} curve_memory;
_Static_assert(sizeof(curve_memory) == sizeof(curve_block), "keyframes fit in the curves");

/* Optional columns. A scene allocates each when it first needs it. */
enum {
    HAS_SCALES = 1,
    HAS_SHEARS = 2,
    HAS_OWN_CURVES = 4,
    HAS_PREDICTED = 8,
    HAS_NAMES = 16,
    HAS_PROPERTIES = 32,
    HAS_PREVIOUS = 64,
    HAS_KEYS = 128,
    HAS_HISTORIES = 256
};

typedef struct scene_columns {
    /* These are indexed by slot. */
    uint32_t *generation; /* odd while the slot holds a node */
    uint32_t *list_index; /* its index in the active list, or NOT_ACTIVE */
    node_flags *flags;
    node_traits *traits;
    node_links *links;
    keyframe *latest; /* as last written */
    spin_hint *hints;
    tsp_mat4 *matrices; /* in the world, as drawn */
    tsp_mat4 *previous; /* the same, in the frame before */
    node_shear *shears;
    own_curve *own_curves;
    keyframe *predicted; /* for extrapolated nodes, a tick past `latest` */
    char **names;
    uint32_t *first_property;
    uint32_t *keyed_index; /* into the scene's `keyed`; stale unless that item has this slot */
    node_history *histories;
    /* These are indexed by position in the active list. */
    uint32_t *active;  /* the list itself: the slot of each active node */
    uint32_t *parents; /* the slot of its transform parent */
    curve_memory *blocks;
    scale_block *scales;
    curve_needs *needs;
    uint32_t *sweeps;     /* see curve_tree */
    uint32_t *group_ends; /* where each group ends; there are fewer groups than blocks */
} scene_columns;

typedef struct property property;

typedef enum frame_stage {
    FRAME_NONE,    /* the last frame has been cleared away */
    FRAME_UPDATED, /* frame logic is running */
    FRAME_FINISHED /* the host may be reading its arrays */
} frame_stage;

struct tsp_scene {
    tsp_host host;
    scene_columns nodes;
    unsigned optional; /* HAS_ flags */
    uint32_t capacity, slot_count, node_count, free_slot;

    uint32_t animated_count, active_count;
    uint32_t group_count; /* of runs of animated nodes that can be drawn apart; see order.c */
    /* The range of animated nodes that may have a flag to act on. */
    uint32_t marks_first, marks_end;
    uint32_t written_count, moved_count; /* nodes written in this tick; in the last */
    bool must_reorder;                   /* the animated nodes differ from those of the last tick */
    bool any_reparented, any_extrapolated;

    tsp_method method, solved_method; /* as set; as used for the present curves */
    bool interpolating, in_tick;
    float tick_seconds;
    uint64_t ticks;
    uint64_t new_ticks; /* those that repeated no other; properties and skeletons go by these */
    uint64_t frames;
    rollback_state rollback;
    uint64_t updated_tick; /* `ticks` at the last update */
    tsp_dvec3 origin;

    frame_stage stage;
    bool shown_unblended; /* this tick was shown unblended, so it stays at its end */
    bool animated_drawn;  /* the animated nodes have been drawn at `fraction` */
    float fraction;       /* the fraction of the tick that is being drawn */
    float alpha;          /* as given to the last update */
    double time;          /* s, at the end of the last tick */
    double shown_time;    /* s, the instant that the last update showed */
    double frame_seconds; /* s from the update before to the last one */

    property *properties;
    size_t property_capacity;
    uint32_t property_count, free_property;

    keyed_node *keyed;
    size_t keyed_count, keyed_capacity;
    key_runs runs;
    bool warned_of_rate; /* it has emitted the warning "unmarked-rate" */
};

static inline bool is_node(const tsp_scene *scene, tsp_node_id id) {
    return id.index < scene->slot_count && scene->nodes.generation[id.index] == id.generation &&
           id.generation % 2 == 1;
}

static inline bool is_node_or_world(const tsp_scene *scene, tsp_node_id id) {
    return is_node(scene, id) || (id.index == 0 && id.generation == 0);
}

static inline bool is_animated(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.list_index[slot] < scene->animated_count;
}

static inline tsp_mode mode_of(const tsp_scene *scene, uint32_t slot) {
    return (tsp_mode)((scene->nodes.traits[slot] & MODE) >> MODE_SHIFT);
}

/* The slot that a node's pose is relative to: its parent, or the world for a top-level node. */
static inline uint32_t transform_parent(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.traits[slot] & TOP_LEVEL ? 0 : scene->nodes.links[slot].parent;
}

static inline uint32_t group_start(const tsp_scene *scene, size_t group) {
    return group ? scene->nodes.group_ends[group - 1] : 0;
}

static inline curve_set curves_of(const tsp_scene *scene) {
    return (curve_set){(curve_block *)scene->nodes.blocks, scene->nodes.scales, scene->nodes.needs};
}

/* Where the last tick's keyframe is saved, for a position in the active list. */
static inline keyframe *saved_keyframe(const tsp_scene *scene, uint32_t list_index, int half) {
    return &scene->nodes.blocks[list_index / BLOCK].saved[half][list_index % BLOCK];
}

static inline node_shear shear_of(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.flags[slot] & SHEARED ? scene->nodes.shears[slot] : (node_shear){0};
}

/* A node's item in the list of those with keys, or NULL. */
static inline keyed_node *keyed_node_of(const tsp_scene *scene, uint32_t slot) {
    uint32_t index = scene->keyed_count ? scene->nodes.keyed_index[slot] : 0;
    return index < scene->keyed_count && scene->keyed[index].slot == slot ? &scene->keyed[index]
                                                                          : NULL;
}

/* A node's keys between the tick's two ends, or NULL if it has none or `method` ignores them. */
static inline tsp_tick_key *key_run_of(const tsp_scene *scene, uint32_t slot, tsp_method method) {
    const keyed_node *keyed = keyed_node_of(scene, slot);
    return keyed && keyed->count && method == TSP_METHOD_SPIN ? &scene->runs.keys[keyed->first]
                                                              : NULL;
}

static inline void drop_keys(tsp_scene *scene, uint32_t slot) {
    keyed_node *keyed = keyed_node_of(scene, slot);
    if (keyed) {
        keyed->count = 0;
    }
}

static inline bool is_corrected(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.histories && scene->nodes.histories[slot].corrected;
}

static inline void drop_correction(tsp_scene *scene, uint32_t slot) {
    if (is_corrected(scene, slot)) {
        node_history *history = &scene->nodes.histories[slot];
        history->shift = history->turn = (tsp_follower){0};
        history->corrected = false;
    }
}

/* The node after `slot` in a depth-first walk of the subtree of `root`, or 0 at the end. Unless
 * `descend` is set, it skips the children of `slot`. It needs no stack, so it works at any
 * depth. */
static inline uint32_t next_in_subtree(const tsp_scene *scene, uint32_t root, uint32_t slot,
                                       bool descend) {
    const node_links *links = scene->nodes.links;
    if (descend && links[slot].first_child) {
        return links[slot].first_child;
    }
    while (slot != root && !links[slot].next) {
        slot = links[slot].parent;
    }
    return slot == root ? 0 : links[slot].next;
}

/* The same walk, but it skips top-level nodes and their subtrees. */
static inline uint32_t next_descendant(const tsp_scene *scene, uint32_t root, uint32_t slot,
                                       bool descend) {
    slot = next_in_subtree(scene, root, slot, descend);
    while (slot && scene->nodes.traits[slot] & TOP_LEVEL) {
        slot = next_in_subtree(scene, root, slot, false);
    }
    return slot;
}

/* Adds a node to the active list unless it is there already, and returns its index in the list. */
static inline uint32_t activate(tsp_scene *scene, uint32_t slot) {
    if (scene->nodes.list_index[slot] == NOT_ACTIVE) {
        scene->nodes.list_index[slot] = scene->active_count;
        scene->nodes.active[scene->active_count++] = slot;
    }
    return scene->nodes.list_index[slot];
}

/* Sets flags on a node, and makes sure that FOR_MARKED will visit it. */
static inline void mark(tsp_scene *scene, uint32_t slot, node_flags flags) {
    uint32_t list_index = activate(scene, slot);
    scene->nodes.flags[slot] |= flags;
    if (list_index < scene->animated_count) {
        scene->marks_first = list_index < scene->marks_first ? list_index : scene->marks_first;
        scene->marks_end = list_index >= scene->marks_end ? list_index + 1 : scene->marks_end;
    }
}

static inline void clear_marks(tsp_scene *scene) {
    scene->marks_first = NOT_ACTIVE;
    scene->marks_end = 0;
}

/* FOR_MARKED visits each list index whose node may be marked: a range of the animated nodes, and
 * then the whole tail. */
static inline uint32_t first_marked(const tsp_scene *scene) {
    return scene->marks_end ? scene->marks_first : scene->animated_count;
}

static inline uint32_t next_marked(const tsp_scene *scene, uint32_t list_index) {
    return list_index + 1 == scene->marks_end ? scene->animated_count : list_index + 1;
}

#define FOR_MARKED(scene, list_index)                                                              \
    for (uint32_t list_index = first_marked(scene); (list_index) < (scene)->active_count;          \
         (list_index) = next_marked(scene, list_index))

/* Notes the first write to a node in this tick, and returns its index in the active list. */
static inline uint32_t note_write(tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->nodes.flags[slot];
    scene->nodes.flags[slot] = flags | WRITTEN;
    scene->written_count++;
    if (flags & MOVED) {
        return scene->nodes.list_index[slot];
    }
    scene->must_reorder = true;
    return activate(scene, slot);
}

/* Saves a node's keyframe of the last tick, if this is the first write to it in this tick. */
static inline void save_last_keyframe(tsp_scene *scene, uint32_t slot) {
    if (!(scene->nodes.flags[slot] & WRITTEN)) {
        *saved_keyframe(scene, note_write(scene, slot), 0) = scene->nodes.latest[slot];
    }
}

/* How far the origin moved between two of its positions. */
static inline tsp_vec3 origin_shift(tsp_dvec3 from, tsp_dvec3 to) {
    return tsp_v3((float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z));
}

/* Subtracts `offset` from a matrix's translation. */
static inline void shift_matrix(tsp_mat4 *matrix, tsp_vec3 offset) {
    matrix->m[12] -= offset.x;
    matrix->m[13] -= offset.y;
    matrix->m[14] -= offset.z;
}

/* Whether a node is drawn without any motion of its own in this tick. */
static inline bool is_drawn_at_rest(const tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->nodes.flags[slot];
    return !(flags & WRITTEN) || flags & (NEW | AT_REST) || mode_of(scene, slot) == TSP_MODE_OFF;
}

static inline bool extrapolates(const tsp_scene *scene, uint32_t slot) {
    return mode_of(scene, slot) == TSP_MODE_EXTRAPOLATE && scene->interpolating;
}

static inline bool is_exactly_zero(tsp_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline void set_shear(tsp_scene *scene, uint32_t slot, node_shear shear) {
    scene->nodes.flags[slot] &= ~SHEARED;
    if (!is_exactly_zero(shear.from) || !is_exactly_zero(shear.to)) {
        scene->nodes.shears[slot] = shear;
        scene->nodes.flags[slot] |= SHEARED;
    }
}

/* Sets the shear that a node ends on. Outside a tick it takes effect at once. */
static inline void store_shear(tsp_scene *scene, uint32_t slot, tsp_vec3 shear) {
    set_shear(scene, slot,
              (node_shear){scene->in_tick ? shear_of(scene, slot).from : shear, shear});
}

/* A node's name, or "" if it has none. */
static inline const char *name_in_slot(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.names && scene->nodes.names[slot] ? scene->nodes.names[slot] : "";
}

/* Work on fewer nodes than this is over before other threads could help with it. */
#define THREADS_FROM_NODES 8192

/* Runs a job over `count` items, which hold `nodes` nodes in all. */
static inline void run_scene_job(const tsp_scene *scene, size_t nodes, size_t count, tsp_job *job,
                                 void *context) {
    if (nodes >= THREADS_FROM_NODES) {
        run_job(&scene->host, count, job, context);
    } else {
        job(context, 0, count);
    }
}

/* The rest is declared file by file. Each file calls only those that come before it. */

/* errors.c */

/* Sets the last error to say that an id names no node. `role` is the argument's name. */
__attribute__((cold)) void tspi_report_missing_node(const char *role, tsp_node_id id);

__attribute__((cold)) void tspi_warn_of_rate(tsp_scene *scene, uint32_t slot);

/* Warns, once for the scene, of an angular velocity that was filled in but not marked as known. */
static inline void warn_of_unmarked_rate(tsp_scene *scene, uint32_t slot,
                                         const tsp_sample *sample) {
    if (has_unmarked_rate(sample) && !scene->warned_of_rate) {
        tspi_warn_of_rate(scene, slot);
    }
}

/* Whether storing a usable sample needs neither memory nor a warning. */
static inline bool needs_only_storing(const tsp_scene *scene, const tsp_sample *sample) {
    return (has_unit_scale(&sample->pose) || scene->nodes.scales) &&
           (!has_unmarked_rate(sample) || scene->warned_of_rate);
}

/* Sets the last error to a node's number and name, followed by `cause`. */
__attribute__((cold)) void tspi_report_node(const tsp_scene *scene, uint32_t slot,
                                            tsp_result result, const char *cause);

static inline tsp_result require_node(const tsp_scene *scene, tsp_node_id id) {
    return is_node(scene, id) ? TSP_OK : (tspi_report_missing_node("node", id), TSP_STALE_ID);
}

static inline tsp_result require_node_or_world(const tsp_scene *scene, const char *role,
                                               tsp_node_id id) {
    return is_node_or_world(scene, id) ? TSP_OK
                                       : (tspi_report_missing_node(role, id), TSP_STALE_ID);
}

/* Returns `result`, and leaves a message that names the node and the cause. */
static inline tsp_result refuse_node(const tsp_scene *scene, uint32_t slot, tsp_result result,
                                     const char *cause) {
    tspi_report_node(scene, slot, result, cause);
    return result;
}

/* Passes on the result of a check. If it failed, puts the node's name before its message. */
static inline tsp_result for_node(const tsp_scene *scene, uint32_t slot, tsp_result result) {
    return result == TSP_OK ? TSP_OK : refuse_node(scene, slot, result, tsp_last_error()->message);
}

/* Refuses the function named `call` while a tick is in progress. */
static inline tsp_result require_outside_tick(const tsp_scene *scene, const char *call) {
    return scene->in_tick
               ? REFUSE(TSP_WRONG_STATE,
                        "%s() was called inside the scene's tick; call tsp_scene_end_tick() first",
                        call)
               : TSP_OK;
}

/* scene.c */

/* Grows the scene to `capacity` slots, and allocates the optional columns given by HAS_ flags. */
tsp_result tspi_scene_reserve(tsp_scene *scene, uint32_t capacity, unsigned optional);

/* Makes `copy` equal to `scene`, except for the nodes' names and the array of properties. */
tsp_result tspi_scene_copy(tsp_scene *copy, const tsp_scene *scene);

/* Allocates those of the optional columns that the scene does not have yet. */
static inline tsp_result require_columns(tsp_scene *scene, unsigned optional) {
    bool present = (scene->optional & optional) == optional;
    return present ? TSP_OK : tspi_scene_reserve(scene, scene->capacity, optional);
}

/* property.c */

/* Stops a node's properties from being blended in this tick. */
void tspi_properties_cut(tsp_scene *scene, uint32_t slot);
void tspi_properties_destroy(tsp_scene *scene, uint32_t slot);
tsp_result tspi_properties_copy(tsp_scene *copy, const tsp_scene *scene);

/* transform.c */

/* A function that gives a node's local transform at a fraction of the last tick. */
typedef local_transform local_source(const tsp_scene *scene, uint32_t slot, float fraction);

/* The local transform that was last written. It ignores `fraction`. */
local_transform tspi_latest_local(const tsp_scene *scene, uint32_t slot, float fraction);

/* The local transform as it is drawn. Inside a tick there are no curves, so it is the latest. */
local_transform tspi_local_at(const tsp_scene *scene, uint32_t slot, float fraction);

/* The same without any correction after a rollback. */
local_transform tspi_uncorrected_local(const tsp_scene *scene, uint32_t slot, float fraction);

/* Multiplies the local transforms that `source` gives, from a node up to the world. */
tsp_mat4 tspi_world_of(const tsp_scene *scene, uint32_t slot, local_source *source, float fraction);

static inline tsp_mat4 latest_world(const tsp_scene *scene, uint32_t slot) {
    return tspi_world_of(scene, slot, tspi_latest_local, 1);
}

/* The keyframe at which a written node's curve starts. `stashed` is that of the last tick. */
keyframe tspi_curve_start(const tsp_scene *scene, uint32_t slot, const keyframe *saved);

/* Splits a matrix into a pose and a shear. Of several equal poses, it takes the nearest to `like`.
 */
local_transform tspi_decompose(const tsp_mat4 *matrix, const tsp_pose *like);

/* Fails unless a matrix is finite, and its bottom row is 0, 0, 0, 1. */
tsp_result tspi_check_affine(const tsp_mat4 *matrix);

/* Inverts the world matrix of a node's parent. Fails if it has a zero scale. */
tsp_result tspi_invert_parent(const tsp_mat4 *parent, tsp_mat4 *inverse);

/* Finds the local transform that gives `world` under a parent with the world matrix `parent`. */
tsp_result tspi_world_to_local(const tsp_mat4 *parent, const tsp_mat4 *world, const tsp_pose *like,
                               local_transform *local);

/* keys.c */

/* Puts the tick's two ends around each node's keys. `half` says where the last keyframes are saved.
 */
void tspi_close_key_runs(tsp_scene *scene, int half);

/* Whether a node's keys change its scale, which its place in a block of curves cannot show. */
bool tspi_keys_scale(const tsp_scene *scene, uint32_t slot);

/* Writes the present pose of each node with keys to its place in the blocks of curves. */
void tspi_pose_keyed_nodes(tsp_scene *scene);

/* marks.c */

/* Clears away a finished frame. Every change outside a tick must call this first. */
void tspi_scene_begin_edit(tsp_scene *scene);

/* These set DIRTY or JUMPED on a node and its descendants. */
void tspi_mark_dirty(tsp_scene *scene, uint32_t slot);
void tspi_mark_jumped(tsp_scene *scene, uint32_t slot);

/* From now on, draws a node at its latest pose instead of on its curve. */
void tspi_draw_at_latest(tsp_scene *scene, uint32_t slot);

/* From now on, draws a node on a curve of its own that leaves `from` at the fraction `start`. */
void tspi_start_own_curve(tsp_scene *scene, uint32_t slot, keyframe from, float start);

/* frame.c */

/* Finishes the current frame if the host has not, and then clears it away. */
void tspi_scene_close_frame(tsp_scene *scene);

/* A node's world matrix in the current frame. It is redrawn first if it is out of date. */
tsp_mat4 tspi_drawn_matrix(tsp_scene *scene, uint32_t slot);

/* rollback.c */

/* In an open rollback, before a node is first changed: notes the pose at which it was shown. */
void tspi_note_shown_pose(tsp_scene *scene, uint32_t slot, const tsp_pose *pose);

/* Takes back a preview, and finds whether the coming tick repeats another. */
void tspi_rollback_begin_tick(tsp_scene *scene);

/* These run before and after the curves of a repeated tick are solved. */
void tspi_rollback_prepare_curves(tsp_scene *scene);
void tspi_rollback_end_tick(tsp_scene *scene);

/* Before a frame is shown: makes a cut of a rollback that has not caught up. */
void tspi_rollback_show(tsp_scene *scene);

/* Moves the corrections on by the length of this frame. */
void tspi_fade_corrections(tsp_scene *scene);

/* teleport.c */

/* Treats what is written to a node in this tick as a teleport; outside a tick, in the last one. */
void tspi_teleport(tsp_scene *scene, uint32_t slot, bool at_rest);

/* tree.c */

/* Adds a node as the last child of `parent`. */
void tspi_link(tsp_scene *scene, uint32_t slot, uint32_t parent);

/* Takes a node out of its parent's list of children. */
void tspi_unlink(tsp_scene *scene, uint32_t slot);

/* Updates the inherited mode and visibility of a node and of everything under it. */
void tspi_inherit(tsp_scene *scene, uint32_t root);

/* order.c */

/* Rebuilds the active list so that it starts with this tick's animated nodes, parents first. */
void tspi_scene_reorder(tsp_scene *scene);

/* reparent.c */

/* Converts the starting pose of each node reparented in this tick to its new parent's frame. */
void tspi_rebase_reparented(tsp_scene *scene);

/* write.c */

/* Checks the id and the sample, and allocates the column of scales if the sample needs it. */
tsp_result tspi_prepare_write(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample);

#endif
