/* The lasting objects of a world: bodies, grounds and joints. */
#ifndef PHYSICS_OBJECTS_H
#define PHYSICS_OBJECTS_H

#include <truespin/joint.h>
#include <truespin/node.h>

#include "convex.h"
#include "mesh.h"
#include "physics/snapshot.h"

#include <ode/ode.h>

/* The ODE body that stands for one of ours, with pointers to its arrays. We write the arrays
 * directly, because ODE's setters normalise and so would not restore a state exactly. */
typedef struct ode_proxy {
    dBodyID id;
    dReal *position, *quaternion, *matrix, *velocity, *spin, *force, *torque;
    bool disabled;   /* ODE leaves it out of a step */
    bool reweighted; /* ODE has another mass or inertia for it than its own, for this substep */
} ode_proxy;

static inline dvec3 load_vector(const dReal *from) {
    return dv3(from[0], from[1], from[2]);
}

static inline void store_vector(dReal *to, dvec3 v) {
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

/* A block of a mesh's BVH leaves, some of which overlap a moving body's fat AABB. */
typedef struct near_block {
    uint32_t ground, block;
} near_block;

#define NEAR_BLOCKS 6

/* Bodies and grounds. Index 0 is the world itself: static, at the origin, with no shape. */
typedef struct body {
    ode_proxy ode; /* all NULL while it has no proxy */
    tsp_body_kind kind;
    bool alive, asleep, trigger, can_sleep;
    bool rolls;            /* it is dynamic, and has a round shape */
    bool has_neighbours;   /* other bodies' fat AABBs may overlap this one's */
    bool in_contact;       /* it has a contact in this substep */
    bool struck;           /* it has an impact in this substep */
    bool jointed;          /* a joint holds it in this substep */
    bool near_tumbling;    /* it tumbles near another body in this substep, or is that other */
    bool near_static;      /* something static may be inside its bounds in this substep */
    bool near_crash;       /* a crash could reach it in this step */
    bool paused;           /* it moves in the other phase of this step; see substeps.c */
    uint32_t island_slot;  /* its island in this substep, or 0 if it has no constraints */
    uint32_t stack_slot;   /* 1 + its place in the world's `stack` while that is in use, or 0 */
    uint32_t last_contact; /* 1 + the index of the last contact of which it is `a`, or 0 */
    aabb fat_aabb; /* in the broad phase; holds it for several steps, or is exact if static */
    uint32_t block_count; /* used in `blocks`; above NEAR_BLOCKS if they did not fit */
    uint32_t first_joint;
    float linear_damping, angular_damping, gravity_scale;
    float still_seconds;
    float squeeze_speed;    /* from tsp_world_mark_squeezed in this step, or 0 */
    tsp_vec3 hubs;          /* as tsp_world_set_wheel_reach takes it */
    uint64_t covered_until; /* before this `steps_begun`, no wheel can touch another vehicle */
    double radius;          /* of the sphere about the centre of mass that holds its shapes */
    double reach;           /* the same, with its wheels included */
    dvec3 bounds_centre, bounds_half; /* the box around its shapes, from the centre of mass */
    dvec3 next_velocity, next_spin;   /* predicted for this substep, without constraints */
    double margin;                    /* m by which turning and forces can bend its straight path */
    dvec3 turned;                     /* its rotation vector over this tick, in its own frame */
    tsp_vec3 applied_force, applied_torque; /* by the user, for this tick */
    tsp_filter filter;
    near_block blocks[NEAR_BLOCKS];

    uint32_t generation, next_free;
    uint32_t entry;        /* its place in the broad phase's tree */
    uint32_t awake_at;     /* its place in the list of awake bodies */
    uint32_t island;       /* the lowest index among the bodies that it sleeps with */
    uint32_t next_sleeper; /* the next in a circular list of those bodies */
    bool exposed;          /* the user has its ODE handle */
    uint32_t proxy_order;  /* see `last_order`; 0 if it has an ODE proxy only while awake */
    bool has_node;         /* as in its definition, even if the world has no scene */
    bool claimed;          /* a participant owns it, as a vehicle does its chassis */
    uint32_t part_count;
    convex *parts;         /* in its frame, from the centre of mass */
    dvec3 *part_places;    /* the same from its origin, if its centre of mass was given */
    mesh *mesh;            /* a body with neither parts nor a mesh is a plane */
    tsp_surface *surfaces; /* its mesh's, a plane's own allocation, or the end of `parts` */
    dvec3 centre;          /* of mass, from its origin, in its frame */
    void *user;
    shared_bytes recipe; /* it owns the bytes; see recipe.c */
    uint64_t origin;     /* the digest of the recipe that it was made from, and of any claim */

    tsp_node_id node;        /* at its origin */
    tsp_node_id driven_node; /* the node that we write: `node`, or its parent at `pivot` */
    dvec3 pivot;             /* from the centre of mass, in its frame */
    uint32_t parent_joint;   /* the joint that makes its node a child of another body's */
    bool parented;           /* `driven_node` is a child of that other body's node now */
    uint32_t last_key; /* its latest item in the world's `key_log`; stale unless that is its */
    float lever;       /* m from `pivot` to the furthest point of what its node carries */
    uint8_t links_above,
        links_below; /* the jointed bodies on each side of it in a chain of nodes */
    bool placed;     /* made or teleported since the last tick */
} body;

/* A body's pose and centre of mass when a joint was made. */
typedef struct joint_origin {
    dvec3 position, centre;
    dquat rotation;
} joint_origin;

typedef struct joint_state {
    dvec3 force, torque; /* on b; the torque is about its anchor */
    double stiffening;   /* h² times the load that was assumed in the last substep */
    float motor_speed, motor_strength;
    uint64_t broken;
} joint_state;

/* A joint. Index 0 is unused, and ends the lists. */
typedef struct joint {
    tsp_joint_def def;
    uint32_t generation;
    uint32_t order; /* see `last_order` */
    bool alive;
    uint32_t next[2]; /* in the lists of a's joints and b's; next[0] is also the free list */
    dvec3 anchors[2]; /* from each body's centre of mass, in its frame */
    dvec3 marks[2];   /* one direction across a hinge's axis as it was made, in each body's frame */
    dvec3 rest_place; /* b's centre of mass as the joint was made, in a's frame */
    dmat3 rest_axes;  /* b's axes, likewise */
    joint_origin made[2];
    dJointID ode;    /* NULL for a rope, which is a contact in each step */
    dJointID limits; /* the stops of a hitch or a hinge */
    dJointFeedback feedback;
    double assumed_load; /* N, from which its bodies' geometric stiffness is found */
    double slip_impulse; /* its motor's in a long linkage's solve, or 0 while that holds */
    joint_state state;
} joint;

static inline bool has_axis(tsp_joint_kind kind) {
    return kind == TSP_JOINT_HINGE || kind == TSP_JOINT_SLIDER;
}

static inline bool is_plane(const body *self) {
    return !self->parts && !self->mesh;
}

/* A kinematic ground. The broad phase treats it as a body, and its tree is in its own frame. */
static inline bool is_moving_mesh(const body *self) {
    return self->mesh && self->kind == TSP_BODY_KINEMATIC;
}

static inline bool is_static_mesh(const body *self) {
    return self->mesh && self->kind == TSP_BODY_STATIC;
}

/* Whether a body's pose can change, which is so for all but static grounds. */
static inline bool is_movable(const body *self) {
    return self->parts || is_moving_mesh(self);
}

#endif
