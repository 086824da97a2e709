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

#endif
