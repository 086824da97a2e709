/* The private data of rigs, skeletons and modifiers.
 *
 * The kernels draw one skeleton in each SIMD lane. Skeletons can share a kernel call only if they
 * have the same rig and the same layouts: the settings of their modifiers that decide which code
 * runs. A batch key is a hash of those. */
#ifndef SKELETON_DATA_H
#define SKELETON_DATA_H

#include <truespin/ik.h>
#include <truespin/spring.h>

#include "../src/scene/internal.h"

#include <string.h>

struct tsp_rig {
    tsp_rig_def def;
    tsp_simd simd;
    size_t joint_count; /* of all skins */
    tsp_bone *bones;
    int32_t *order; /* the bone indices, sorted parents first */
    int32_t *ranks; /* each bone's index in `order` */
    tsp_mat4 *rest; /* each bone's rest matrix, in the skeleton's frame */
    tsp_skin *skins;
    int32_t *joints; /* the bone of each joint, skin after skin; `binds` has the same order */
    tsp_mat4 *binds;
    char *names;
};

static inline bool rig_has_bone(const tsp_rig *rig, int32_t bone) {
    return bone >= 0 && (size_t)bone < rig->def.bone_count;
}

/* A bone's local pose at the last two ticks. */
typedef struct bone_ticks {
    tsp_pose from, to;
} bone_ticks;

typedef struct attachment {
    tsp_node_id node;
    int32_t bone;
    tsp_pose offset;
} attachment;

/* Kernels need BONE_FLOATS floats of scratch memory for each bone in each lane. A skeleton owns
 * enough for four lanes, so SCRATCH_PARTS skeletons together have enough for the widest vector, and
 * no frame allocates. */
#define BONE_FLOATS 25
#define SCRATCH_PARTS 4

static inline size_t scratch_bytes(const tsp_rig *rig) {
    return (rig->def.bone_count + SCRATCH_PARTS - 1) / SCRATCH_PARTS * BONE_FLOATS * BLOCK *
           sizeof(float);
}

/* The fields that every frame reads come first, in one cache line. The arrays follow the struct in
 * the same allocation. */
struct tsp_skeleton {
    uint64_t batch_key; /* equal in skeletons that can share SIMD lanes */
    tsp_scene *scene;
    tsp_node_id node;
    tsp_modifier *stack;
    bone_ticks *ticks;
    tsp_mat4 *matrices; /* the bones, then the joints of every skin */
    uint64_t written;   /* the tick that the `to` values belong to */
    uint32_t attachment_count;
    bool snapped; /* that tick is shown without blending */
    bool queued;  /* it is in the batch that is being drawn */

    tsp_dvec3 origin; /* the scene origin that its world anchors are relative to */
    tsp_skeleton_def def;
    void *scratch; /* see BONE_FLOATS */
    attachment *attachments;
    size_t attachment_capacity;
    tsp_pose travel; /* the root motion of the last tsp_skeleton_play() */
};

static inline const tsp_host *skeleton_host(const tsp_skeleton *skeleton) {
    return &skeleton->def.rig->def.host;
}

typedef enum modifier_kind {
    MODIFIER_EXPANDER,
    MODIFIER_CUSTOM,
    MODIFIER_IK,
    MODIFIER_LOOK_AT,
    MODIFIER_SPRING
} modifier_kind;

/* The values of a modifier that are blended between ticks. Only an expander uses the scale. */
typedef struct modifier_level {
    tsp_vec3 scale;
    float influence;
} modifier_level;

/* The first member of each kind of modifier's struct. The kernels read a kind's `layout` member
 * from the first lane only. It is hashed byte by byte, so it must have no padding. */
struct tsp_modifier {
    modifier_level from, to;
    tsp_modifier *next;
    tsp_anchor target; /* for a spring, its centre */
    bool enabled;
    modifier_kind kind;
    uint64_t batch_key;
    tsp_skeleton *skeleton;
};

typedef struct expander_modifier {
    tsp_modifier base;
    int32_t bone;
} expander_modifier;

typedef struct custom_modifier {
    tsp_modifier base;
    void (*apply)(void *user, const tsp_custom_frame *frame);
    void *user;
    tsp_pose poses[]; /* one for each bone and a spare, as kernels move 12 floats at a time */
} custom_modifier;

typedef struct chain_layout {
    int32_t count;   /* the number of bones */
    int32_t turning; /* how many of them turn: all, or all but the last if it has no tip */
    int32_t mutable_axes;
    tsp_vec3 tip;
    /* The limits, root first. Each axis is a unit vector in the parent's frame, or zero. */
    tsp_joint_limit joints[TSP_MAX_CHAIN];
} chain_layout;

typedef struct ik_layout {
    tsp_ik_solver solver;
    int32_t middle; /* the index in the chain of the elbow */
    int32_t iterations;
    float tolerance;
    int32_t limited, use_pole, match_rotation;
    /* The end's Y and Z axes in the target's frame; a look-at uses only `up`. */
    tsp_vec3 up, forward;
    chain_layout chain;
} ik_layout;

typedef struct ik_modifier {
    tsp_modifier base;
    tsp_anchor pole;
    ik_layout layout;
} ik_modifier;

typedef struct spring_layout {
    int32_t centred;
    float coupling;  /* the stiffness between two bones, for a chain of stiffness 1 */
    float step_rate; /* the lowest number of substeps a second */
    int32_t collider_count;
    tsp_spring_shape collider_shapes[TSP_MAX_SPRING_COLLIDERS];
    chain_layout chain;
} spring_layout;

/* The floats that a spring keeps between frames for its root, each bead and each collider. */
#define ROOT_FLOATS 16
#define BEAD_FLOATS 16
#define COLLIDER_FLOATS 12

typedef struct spring_modifier {
    tsp_modifier base;
    tsp_spring_settings settings;
    float settling;   /* s for which the root's acceleration is ignored after a teleport */
    uint64_t tick;    /* the scene's tick count at the last frame */
    tsp_dvec3 origin; /* the scene's origin at the last frame */
    tsp_spring_collider *colliders;
    spring_layout layout;
    /* The simulation restarts if its first ROOT_FLOATS are all zero. */
    _Alignas(TSP_ALIGNMENT) float state[];
} spring_modifier;

/* The values of the scene that a frame of skeletons needs. */
typedef struct drawn_scene {
    tsp_scene *scene;
    uint64_t tick;
    float fraction;
    double seconds;
    tsp_dvec3 origin;
} drawn_scene;

/* A node's drawn matrix. This writes to the scene only if the node is dirty, and update.c redraws
 * all dirty nodes before it starts other threads. */
static inline const tsp_mat4 *drawn_matrix(const drawn_scene *drawn, uint32_t slot) {
    if (drawn->scene->nodes.flags[slot] & DIRTY) {
        tspi_drawn_matrix(drawn->scene, slot);
    }
    return &drawn->scene->nodes.matrices[slot];
}

/* The fraction at which to blend a skeleton: 1 if it was cut, or not written in the last tick. */
static inline float drawn_fraction(const tsp_skeleton *skeleton, const drawn_scene *drawn) {
    return skeleton->written == drawn->tick && !skeleton->snapped ? drawn->fraction : 1;
}

/* Up to BLOCK skeletons with the same batch key, and the scratch memory to draw them. */
typedef struct skeleton_group {
    tsp_skeleton *members[BLOCK];
    int count;
    void *scratch[SCRATCH_PARTS];
} skeleton_group;

/* Blends the poses of a group, runs its modifiers, and writes its bone and skin matrices. */
KERNEL_DECLARE(void, tspi_skeletons_draw, (const skeleton_group *group, const drawn_scene *drawn));

/* The functions below are listed file by file. Each file calls only those that come before it. */

/* rig.c */

/* Fails with the field's name unless the rig has that bone. */
tsp_result tspi_require_bone(tsp_error *error, const char *field, const tsp_rig *rig, int32_t bone);

/* Checks a pose as tsp_sample_check() does, and normalises its rotation. */
tsp_result tspi_check_and_normalize(tsp_pose *pose);

/* clip.c */

/* The number of bones in the rig that a clip was made for. */
size_t tspi_clip_bone_count(const tsp_clip *clip);

/* tsp_clip_sample() for a single bone. */
void tspi_clip_sample_bone(const tsp_clip *clip, double time, int32_t bone, tsp_pose *pose);
tsp_quat tspi_slerp(tsp_quat from, tsp_quat to, float fraction);

/* input.c */

/* Call this before writing a blended value. On a tick's first write it copies every `to` value to
 * `from`. Returns true inside a tick, where only `to` is to be written; outside one, write both. */
bool tspi_skeleton_begin_write(tsp_skeleton *skeleton);

/* Sets `count` bones, from bone `first`, to poses that have been checked. */
void tspi_skeleton_write(tsp_skeleton *skeleton, size_t first, const tsp_pose *poses, size_t count);

/* modifier.c */

/* Shifts the anchors that are in world coordinates, if the scene's origin has moved. Call it before
 * an anchor is set or used. */
void tspi_skeleton_follow_origin(tsp_skeleton *skeleton);

/* Appends a zeroed modifier of `size` bytes to the stack. `layout` points to the settings that must
 * be equal in skeletons that share SIMD lanes. */
tsp_result tspi_modifier_add(tsp_skeleton *skeleton, modifier_kind kind, size_t size,
                             const void *layout, size_t layout_size, tsp_anchor target,
                             tsp_modifier **modifier, tsp_error *error);

/* These recompute the batch key of a modifier and its skeleton, or of the skeleton alone. */
void tspi_modifier_update_key(tsp_modifier *modifier, const void *layout, size_t layout_size);
void tspi_skeleton_update_key(tsp_skeleton *skeleton);

/* Fails with the field's name unless the anchor's bone or node exists. */
tsp_result tspi_require_anchor(tsp_error *error, const char *field, const tsp_skeleton *skeleton,
                               tsp_anchor anchor);

/* Fills `chain` with the bones from `root` down to `end`, with no limits. */
tsp_result tspi_chain_find(const tsp_rig *rig, int32_t root, int32_t end, tsp_vec3 tip,
                           bool mutable_axes, chain_layout *chain, tsp_error *error);

/* expander.c */

/* The product of the scales of a bone's expanders, at a fraction of the last tick. */
tsp_vec3 tspi_skeleton_stretch(const tsp_skeleton *skeleton, int32_t bone, float fraction);

/* attach.c */

/* Moves each attached node to its bone as that was last drawn. */
void tspi_skeleton_move_attachments(tsp_skeleton *skeleton, float fraction);

/* update.c */

/* Computes the matrices of a new skeleton, which has no modifiers yet. */
void tspi_skeleton_draw_first(tsp_skeleton *skeleton);

#define WORLD_ORIGIN tsp_anchor_on_node(TSP_NO_NODE, tsp_v3(0, 0, 0))

/* Gives a new modifier to the caller, who may have passed NULL. */
static inline tsp_result return_modifier(tsp_modifier *made, tsp_modifier **wanted) {
    if (wanted) {
        *wanted = made;
    }
    return TSP_OK;
}

/* Makes a spring start again from rest in its next frame. */
static inline void spring_restart(spring_modifier *spring) {
    memset(spring->state, 0, ROOT_FLOATS * sizeof(float));
}

/* Multiplies two vectors component by component. */
static inline tsp_vec3 scale_by(tsp_vec3 v, tsp_vec3 stretch) {
    return tsp_v3(v.x * stretch.x, v.y * stretch.y, v.z * stretch.z);
}

/* Whether a vector is too short to give a direction. */
static inline bool is_zero(tsp_vec3 v) {
    return tsp_vec3_dot(v, v) == 0;
}

#endif
