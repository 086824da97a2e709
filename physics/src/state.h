/* The data of a world, and small questions about it. */
#ifndef PHYSICS_STATE_H
#define PHYSICS_STATE_H

#include <truespin/joint.h>
#include <truespin/node.h>

#include "base/memory.h"
#include "base/report.h"
#include "mesh.h"
#include "physics/chassis.h"
#include "physics/snapshot.h"
#include "physics/wheel_collider.h"
#include "sweep.h"

#include <ode/ode.h>

/* Shapes that will come within this many metres get a speculative contact: a constraint that lets
 * them close the gap between them, and no more. */
#define SPECULATIVE_MARGIN 0.01
/* Shapes within this many metres count as touching. */
#define RESTING_GAP 0.001
/* A kinematic body counts as this much (m) thicker, so that where it is flush with static ground it
 * is what carries the load. */
#define KINEMATIC_SKIN 5e-4

/* The longest substep (s) in which a body may strike another, or tumble near it. */
#define LONGEST_IMPACT_SUBSTEP (1.0 / 60)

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

static inline dmat3 symmetric_inverse(const dmat3 *m) {
    dmat3 adjugate = {dv_cross(m->y, m->z), dv_cross(m->z, m->x), dv_cross(m->x, m->y)};
    return dm_add_scaled(&(dmat3){0}, &adjugate, 1 / dv_dot(m->x, adjugate.x));
}

/* Turns by the quaternion (half, w) of the turned frame, which need not be a unit one. */
static inline dquat dq_turned_locally(dquat q, dvec3 half, double w) {
    dvec3 v = dv3(q.x, q.y, q.z);
    dvec3 sum = dv_add(dv_add_scaled(dv_scale(v, w), half, q.w), dv_cross(v, half));
    return dq_normalize((dquat){sum.x, sum.y, sum.z, q.w * w - dv_dot(v, half)});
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

/* The forces of a contact on its body `a`. */
typedef struct contact_forces {
    double loads[MANIFOLD_POINTS]; /* N along the normal, at each point */
    dvec3 friction;                /* N, in all */
    double twist;                  /* N·m about the normal through the centre of mass */
} contact_forces;

/* A contact manifold between two bodies, for one substep. `a` is dynamic, or else a trigger. */
typedef struct contact {
    uint32_t a, b;
    const tsp_surface *surface; /* of b */
    manifold manifold;
    bool touches;    /* the gap closes within the substep; only then are the next three set */
    double fraction; /* the part of the substep after which it closes */
    double speed;
    dvec3 point;
    double rebound; /* m/s at which the two must part */
    uint32_t touch; /* 1 + the index of the touch that keeps its warm start, or 0 */

    /* The rest is the solver's. */
    uint32_t previous;            /* continues the list that starts at a's `last_contact` */
    struct contact *next_support; /* of the body that it supports; see stacks.c */
    bool steady;                  /* it will leave a warm start for the next substep */
    bool warm;                    /* it has a guess */
    bool balanced;                /* that guess is from statics */
    contact_forces guess, statics;
    dJointFeedback *feedback; /* the forces of its rows, or NULL if they are not needed */
    dvec3 force, torque;      /* on `a`, about its centre of mass: the guess, then the result */
} contact;

/* A contact that closes more slowly than this (m/s) is at rest, and may be warm started. */
#define STEADY_SPEED 0.2

/* The forces of a resting contact in the last substep. It is all zeros if there are none. */
typedef struct warm_start {
    tsp_vec3 normal;
    tsp_vec3 points[MANIFOLD_POINTS]; /* in the frame of `a`, from its centre of mass */
    float loads[MANIFOLD_POINTS];     /* N along the normal */
    tsp_vec3 friction;                /* N on `a` */
    float twist;                      /* N·m on `a`, about the normal through its centre of mass */
    float error;                      /* m/s by which the solver missed at the worst point */
} warm_start;

/* Two bodies that touched in the last substep, or a body in a trigger. */
typedef struct touch {
    uint64_t pair;
    float rebound;       /* m/s of bounce for the next substep; this one only closed the gap */
    uint32_t struck : 1; /* they were closing fast */
    uint32_t stamp : 31; /* a digest of the two bodies' generations */
    warm_start warm;     /* of the pair's main contact */
} touch;

/* A body's height against gravity, by which stacks.c sorts. */
typedef struct body_height {
    double height;
    uint32_t index;
} body_height;

/* What stacks.c knows of a body. */
typedef struct stacked_body {
    uint32_t index;
    bool held;            /* its supports can hold it still, as far as is known */
    uint32_t layers;      /* how many bodies high it stands, counting itself */
    contact *supports;    /* a list through `next_support` */
    dvec3 velocity, spin; /* that keep it on them */
    dvec3 force, torque;  /* from its other contacts */
} stacked_body;

/* What long_linkages.c knows of an awake body. */
typedef struct linked_body {
    uint32_t place, first; /* its own place in the matrix, and its earliest neighbour's */
    size_t start;          /* of its rows */
    uint32_t in_order;     /* the body, not this one, that comes here in breadth-first order */
    double change[6];      /* the last solve's correction of its velocity and spin */
} linked_body;

/* Bodies that contacts and joints connect in this substep. */
typedef struct island {
    uint32_t root;       /* the slot that it was merged into; only a root's other fields count */
    uint32_t first_body; /* the lowest index of its dynamic bodies */
    uint32_t bodies, contacts, joint_rows;
    uint32_t linkage_rows; /* the joint rows of its largest linkage: bodies that joints connect */
    uint32_t layers;       /* the most bodies that stand on top of each other */
    uint32_t balanced;     /* how many of its bodies statics holds still */
    double lightest, heaviest; /* kg */
    double force;              /* N: the sum of the sizes of the external forces, with gravity */
    double impact_speed;       /* m/s of its hardest impact, or 0 */
    double top_speed;          /* m/s of its fastest body */
    double error;              /* m/s: the worst of its warm starts' errors */
    double longest_substep;    /* s */
    int iterations;            /* of the iterative solver, or 0 if it needs none */
    bool exposed;              /* the user has the ODE handle of one of its bodies */
    bool overlapping;          /* two of its shapes are deep inside each other */
    bool carried;              /* a kinematic body moves it */
    bool sways; /* it is a pile too large to be solved fully, whose slow motion is mostly error */
    bool restless; /* it must stay awake */
    bool paused;   /* it waits for the second phase of this step */
    bool selected; /* the next call of ODE is for it */

    /* These are for the direct solver. */
    bool long_linkage;     /* it is too large for it; see long_linkages.c */
    bool direct_contacts;  /* it has so few contacts that they go to that solver too */
    bool pending;          /* it needs another call */
    bool open;             /* a joint was far from closed when the substep began */
    int mobility_exponent; /* of two, above the largest diagonal entry of its matrix */
    int solves;
} island;

/* A participant's push on a point of a body, and the top speed (m/s) that it may give that point.
 */
typedef struct limited_push {
    uint32_t pusher, body;
    dvec3 arm, way;
    double force; /* N */
    double most_speed;
} limited_push;

typedef enum key_kind {
    KEY_OF_STEP,
    KEY_OF_SUBSTEP,
    KEY_OF_IMPACT /* it has the rates just before one */
} key_kind;

/* A body's sample at an instant of this tick. */
typedef struct logged_key {
    tsp_tick_key key;
    uint32_t body;
    uint32_t parent; /* the body that the sample is relative to, or 0 */
    uint32_t back;   /* how many items before this one the body's last is, or 0 */
    key_kind kind;
} logged_key;

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Reserves space for one more item. If that fails, the tick goes on without the item, and then
 * reports TSP_NO_MEMORY. */
#define RESERVE_ONE(world, list)                                                                   \
    (RESERVE(&(world)->def.host, (list).items, (list).capacity, (list).count + 1) ||               \
     !((world)->out_of_memory = true))

/* Work on a body that a parallel job cannot do itself, and flags for the calling thread. */
enum {
    NEEDS_REFIT = 1,
    NEEDS_GROUND = 2,
    NEEDS_NEIGHBOURS = 4,
    NEEDS_SLEEP = 8,
    NEEDS_SEPARATING = 16
};

typedef struct participant_slot {
    const void *key;
    tsp_participant hooks;
} participant_slot;

typedef LIST(touch) touch_list;

/* An event that the world has reported. */
typedef struct past_event {
    uint32_t what[5]; /* its kind, and the two things that it is about */
    double time, tick_time;
} past_event;

typedef struct report_log {
    past_event *items;
    size_t count, capacity;
    size_t standing; /* the first so many are of ticks that have not been undone, oldest first */
    double until;    /* s, the latest time from which the world has gone back */
    uint64_t frame;  /* the scene's count of frames when it last did */
} report_log;

/* The last preview, and the world that it was made from. */
typedef struct preview_state {
    uint8_t *snapshot;
    size_t capacity;
    uint64_t hash, scene_tick;
    double seconds; /* 0 if it is out of date */
} preview_state;

struct tsp_world {
    tsp_world_def def;
    double time;
    uint64_t steps_begun;    /* it never goes back, and decides no result */
    double longest_step;     /* s */
    double coasting_seconds; /* the longest period of a coasting chassis */
    tsp_chassis_owner owner;
    tsp_step step;
    uint64_t scene_tick;                  /* the scene's tick in which the world was last ticked */
    double substep_time, substep_seconds; /* a step is one substep, unless a crash splits it */
    bool last_substep;
    bool phased;      /* in this step, some bodies are paused while others move */
    bool skip_solve;  /* there was no memory for this substep's islands */
    bool all_enabled; /* no awake body's proxy is disabled */
    bool tumbling;    /* in this substep, a body tumbles near another */
    bool in_tick, out_of_memory, exposed;

    dWorldID ode;
    dJointGroupID ode_contacts;
    dThreadingImplementationID ode_threading;
    size_t most_rows;           /* the most contact joints that `ode_contacts` has had memory for */
    uint32_t first_stale_proxy; /* awake bodies from this index on need new proxies */

    /* These have `body_capacity` items. */
    body *bodies;
    tsp_rigid *rigids;
    tsp_chassis_state *chassis;
    struct remains **remains;

    bvh_item *entries; /* the body of each tree entry, then as much scratch space */
    uint32_t *awake;   /* the kinematic bodies, and the dynamic ones that are awake */
    uint8_t *needs;    /* the NEEDS_ flags of each awake body */
    uint32_t body_count, body_capacity, awake_count, kinematic_count, free_body;

    bvh tree;
    size_t tree_changes; /* entries changed since the tree was last sorted */
    LIST(uint32_t) planes;
    LIST(joint) joints;
    uint32_t free_joint, live_joints;
    LIST(uint64_t) pairs;
    LIST(contact) contacts;
    LIST(island) islands; /* slot 0 stands for all bodies with no constraints */
    LIST(dJointFeedback) feedbacks;
    LIST(body_height) heights;
    LIST(stacked_body) stack;
    LIST(linked_body) linked;
    LIST(double) matrix;
    LIST(limited_push) pushes;        /* in this step */
    touch_list touches, next_touches; /* in order of their pairs */
    touch_list dormant;               /* between sleeping and static bodies, in no order */
    bool stale_touches;               /* some may be of bodies that are gone, or have woken */
    LIST(tsp_contact_event) events;
    LIST(participant_slot) participants;
    LIST(logged_key) key_log;
    dvec3 key_origin; /* the scene's origin when this tick began */
    tsp_wheel_source *wheel_source;
    void *wheel_context;

    /* ODE's results depend on the order in which its lasting bodies and joints were made. So each
     * is given the next number, by which a restore makes them again in that order. */
    uint32_t last_order;
    bool rolls_back; /* it has been saved or restored */
    bool in_preview;
    preview_state preview;
    report_log reports;
    size_t remains_cost;
    double remains_aged_at;

    /* These are in use during a restore. */
    LIST(tsp_restored_body) restored;
    LIST(struct changed_body) changed;
    LIST(uint32_t) free_links;
    LIST(uint64_t) by_order; /* an order in the high half, and an index in the low one */

    block_test *meets_box, *meets_ray;
    unsigned (*leaf_meets_box)(const leaf *, const leaf_box *);
    void (*leaf_stops_balls)(const leaf *, const leaf_frame *, falling_ball *, size_t);
};

static inline body *find_body(const tsp_world *world, tsp_body_id id) {
    body *found = id.index < world->body_count ? &world->bodies[id.index] : NULL;
    return found && found->alive && found->generation == id.generation ? found : NULL;
}

/* Fails with TSP_STALE_ID unless `id` names a body or a ground. */
static inline tsp_result require_body(const tsp_world *world, tsp_body_id id) {
    return find_body(world, id) ? TSP_OK
                                : REFUSE(TSP_STALE_ID,
                                         "body %u (generation %u) does not exist; it was "
                                         "destroyed, or is another world's",
                                         id.index, id.generation);
}

static inline tsp_body_id body_id(const tsp_world *world, uint32_t index) {
    return (tsp_body_id){index, world->bodies[index].generation};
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

/* Whether a body is moving, so that it can run into something. */
static inline bool is_active(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    return self->kind == TSP_BODY_KINEMATIC
               ? dv_length2(rigid->velocity) + dv_length2(rigid->spin) > 0
               : self->kind == TSP_BODY_DYNAMIC && !self->asleep;
}

/* Whether a body is at another moment of the step than those that are being moved. */
static inline bool is_out_of_phase(const tsp_world *world, uint32_t index) {
    return world->bodies[index].paused && is_active(world, index);
}

static inline bool is_impact(const tsp_world *world, const contact *found) {
    return found->touches && found->speed > world->def.impact_speed;
}

/* Where a contact's warm start is kept, or NULL. */
static inline warm_start *warm_start_of(const tsp_world *world, const contact *found) {
    return found->touch ? &world->touches.items[found->touch - 1].warm : NULL;
}

static inline void place_part(const tsp_world *world, uint32_t index, uint32_t part,
                              convex *placed) {
    const tsp_rigid *rigid = &world->rigids[index];
    convex_place(&world->bodies[index].parts[part], rigid->position, &rigid->axes, placed);
}

/* Converts a point from the body's frame, measured from its centre of mass, to the world. */
static inline dvec3 rigid_point(const tsp_rigid *rigid, dvec3 local) {
    return dv_add(rigid->position, dm_apply(&rigid->axes, local));
}

static inline oriented_box bounds_of(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    return (oriented_box){rigid_point(rigid, self->bounds_centre), self->bounds_half, &rigid->axes};
}

/* The AABB of a body and its wheels, now and one step later, since wheels may be cast from there.
 */
static inline aabb reach_aabb(const tsp_world *world, uint32_t index) {
    const tsp_rigid *rigid = &world->rigids[index];
    return aabb_swept(rigid->position, dv_scale(rigid->velocity, world->longest_step),
                      dv_splat(world->bodies[index].reach + SPECULATIVE_MARGIN));
}

static inline bool fits_fat_aabb(const tsp_world *world, uint32_t index) {
    aabb box = reach_aabb(world, index);
    return aabb_contains(&world->bodies[index].fat_aabb, &box);
}

/* Resets a body's force and torque to what the user applied for the whole tick. */
static inline void keep_applied_forces(tsp_world *world, uint32_t index) {
    world->rigids[index].force = dv_from(world->bodies[index].applied_force);
    world->rigids[index].torque = dv_from(world->bodies[index].applied_torque);
}

static inline void drop_forces(tsp_world *world, uint32_t index) {
    world->bodies[index].applied_force = world->bodies[index].applied_torque = tsp_v3(0, 0, 0);
    keep_applied_forces(world, index);
}

static inline uint64_t pair_of(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static inline uint32_t next_joint(const tsp_world *world, uint32_t index, uint32_t of_body) {
    const joint *self = &world->joints.items[index];
    return self->next[self->def.b.index == of_body];
}

/* Whether two bodies' filters, and any joint between them, let them collide. */
static inline bool can_collide(const tsp_world *world, uint32_t a, uint32_t b) {
    tsp_filter of_a = world->bodies[a].filter;
    tsp_filter of_b = world->bodies[b].filter;
    bool may = a != b && (of_a.category & of_b.mask) && (of_b.category & of_a.mask) &&
               !world->chassis[a].frozen && !world->chassis[b].frozen;
    for (uint32_t i = world->bodies[a].first_joint; may && i; i = next_joint(world, i, a)) {
        const joint *link = &world->joints.items[i];
        may = link->def.collide || link->state.broken ||
              pair_of(link->def.a.index, link->def.b.index) != pair_of(a, b);
    }
    return may;
}

/* The body whose node should be the parent of this one's driven node now, or 0. */
static inline uint32_t parent_body_of(const tsp_world *world, const body *self) {
    const joint *link = self->parent_joint ? &world->joints.items[self->parent_joint] : NULL;
    uint32_t parent = link && !link->state.broken ? link->def.a.index : 0;
    return world->bodies[parent].node.generation ? parent : 0;
}

static inline tsp_result require_between_ticks(const tsp_world *world, tsp_error *error) {
    return world->in_tick
               ? FAIL(error, TSP_WRONG_STATE,
                      "the world is in the middle of a tick; make this call between ticks")
               : TSP_OK;
}

/* Runs a job over the awake bodies, on the host's threads if there are enough to gain by it. */
static inline void for_awake_bodies(tsp_world *world, tsp_job *job) {
    if (world->awake_count >= 256) {
        run_job(&world->def.host, world->awake_count, job, world);
    } else {
        job(world, 0, world->awake_count);
    }
}

static inline void list_by_order(tsp_world *world, uint32_t order, uint32_t index) {
    world->by_order.items[world->by_order.count++] = (uint64_t)order << 32 | index;
}

#endif
