/* What a world is made of, and the parts of a step, which world.c runs in order. */
#ifndef PHYSICS_STATE_H
#define PHYSICS_STATE_H

#include <truespin/joint.h>
#include <truespin/node.h>

#include "base/memory.h"
#include "base/report.h"
#include "mesh.h"
#include "physics/step.h"
#include "sweep.h"

#include <ode/ode.h>

/* m: shapes that will come this near get a contact, which holds only when the gap has closed. */
#define CONTACT_SLACK 0.01
/* m: shapes this near touch. */
#define RESTING_GAP 0.001

/* An ODE body, and its arrays. They are written in place, since the setters are not bit-exact. */
typedef struct ode_body {
    dBodyID id;
    dReal *position, *quaternion, *velocity, *spin, *force, *torque;
} ode_body;

static inline dvec3 load_vector(const dReal *from) {
    return dv3(from[0], from[1], from[2]);
}

static inline void store_vector(dReal *to, dvec3 v) {
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

/* A block of a ground's leaves, of which some are within a moving body's roomy box. */
typedef struct near_block {
    uint32_t ground, block;
} near_block;

#define NEAR_BLOCKS 6

/* Bodies and grounds. Index 0 is the world itself: static, at the origin, with no shape. */
typedef struct body {
    ode_body ode; /* all NULL while it has no twin */
    tsp_body_kind kind;
    bool alive, asleep, trigger, can_sleep;
    bool rolls;           /* it is dynamic, and has a round shape */
    bool crowded;         /* other bodies' roomy boxes may meet this one's */
    bool in_contact;      /* in this piece of a step, */
    bool struck;          /* likewise */
    box3 roomy;           /* in the tree. It holds the body for several steps; exact if static */
    uint32_t block_count; /* in `blocks`; above NEAR_BLOCKS if they did not fit */
    uint32_t first_joint;
    float linear_damping, angular_damping, gravity_scale;
    float still_seconds;
    tsp_vec3 hubs;                    /* as tsp_world_set_wheel_reach takes it */
    double radius;                    /* of its shapes about the centre of mass */
    double reach;                     /* the same with its wheels */
    dvec3 bounds_centre, bounds_half; /* of its shapes, in its frame, from the centre of mass */
    dvec3 next_velocity, next_spin;   /* after this piece, if nothing is in the way */
    double margin;                    /* m by which turning and forces can bend its straight path */
    dvec3 turned;                     /* in this tick, in its own frame */
    tsp_vec3 applied_force, applied_torque; /* by the user, for this tick */
    tsp_filter filter;
    near_block blocks[NEAR_BLOCKS];

    uint32_t generation, next_free;
    uint32_t entry;        /* in the tree */
    uint32_t awake_at;     /* in the list of awake bodies */
    uint32_t island;       /* the lowest index among the bodies that it sleeps with */
    uint32_t next_sleeper; /* a ring through them */
    bool exposed;          /* the user has its ODE handle */
    bool keeps_twin;       /* or else it has one only while awake */
    bool claimed;          /* a participant alone may destroy it */
    uint32_t part_count;
    convex *parts;         /* in its frame, from the centre of mass */
    mesh *mesh;            /* a body with neither parts nor a mesh is a plane */
    tsp_surface *surfaces; /* a ground's own allocation, or else the end of that of `parts` */
    dvec3 centre;          /* of mass, from its origin, in its frame */
    void *user;

    tsp_node_id node;  /* at its origin */
    tsp_node_id mover; /* the node that is written: `node`, or a parent of it at `pivot` */
    dvec3 pivot;       /* from the centre of mass, in its frame */
    uint32_t carrier;  /* the joint that its mover hangs from */
    bool hung;         /* the mover is under the other body's node now */
    bool placed;       /* made or teleported since the last tick */
} body;

/* Index 0 is none. */
typedef struct joint {
    tsp_joint_def def;
    uint32_t generation;
    bool alive;
    uint32_t next[2]; /* in the lists of a's joints and b's; next[0] is also the free list */
    dvec3 anchors[2]; /* from each body's centre of mass, in its frame */
    dJointID ode;     /* NULL for a rope, which is a contact in each step */
    dJointID limits;  /* of a hitch */
    dJointFeedback feedback;
    struct {
        dvec3 force;
        float motor_speed, motor_strength;
        uint64_t broken;
    } state;
} joint;

/* A patch between two bodies, for one piece of a step. `a` is dynamic, unless it is a trigger. */
typedef struct contact {
    uint32_t a, b;
    const tsp_surface *surface; /* of b */
    patch patch;
    bool touches;    /* it will close within the piece; then the next three count */
    double fraction; /* of the piece at which it does */
    double speed;
    dvec3 point;
    double rebound; /* m/s at which the two must part */
} contact;

/* Two bodies that touched in the last piece, or a body in a trigger. */
typedef struct touch {
    uint64_t pair;
    float rebound;       /* owed in the next piece, because this one only closed the gap */
    uint32_t struck : 1; /* they were closing fast */
    uint32_t stamp : 31; /* tells these two from later bodies in their places */
} touch;

/* A point of a body that a participant pushes, and the most m/s that it may go that way. */
typedef struct shove {
    uint32_t body;
    dvec3 arm, way;
    double most_speed;
} shove;

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for one more item. A tick that finds none goes on without it, and reports that. */
#define ROOM_IN(world, list)                                                                       \
    (RESERVE(&(world)->def.host, (list).items, (list).capacity, (list).count + 1) ||               \
     !((world)->starved = true))

/* What a job on the host's threads leaves for the calling thread, which then reads no other body.
 */
enum {
    NEEDS_REFIT = 1,
    NEEDS_GROUND = 2,
    NEEDS_NEIGHBOURS = 4,
    NEEDS_SLEEP = 8
};

typedef struct member {
    const void *key;
    tsp_participant hooks;
} member;

typedef LIST(touch) touch_list;

struct tsp_world {
    tsp_world_def def;
    double time;
    double longest_step; /* s */
    tsp_step step;
    double piece_time, piece_seconds; /* a step is one piece, unless a crash splits it */
    bool last_piece;
    bool tumbling; /* in this piece, a body tumbles near another */
    bool in_tick, starved, exposed;

    dWorldID ode;
    dJointGroupID ode_contacts;
    dThreadingImplementationID ode_threading;
    size_t most_rows;   /* that ode_contacts has had room for */
    uint32_t lend_from; /* awake bodies from this index on need new twins */

    /* These have `body_capacity` items. */
    body *bodies;
    tsp_rigid *rigids;

    bvh_item *entries; /* which body each entry of the tree is; then as many spares */
    uint32_t *awake;   /* the kinematic bodies, and the dynamic ones that are awake */
    uint8_t *needs;    /* of each of those */
    uint32_t body_count, body_capacity, awake_count, free_body;

    bvh tree;
    size_t tree_wear; /* how much has moved since it was last put in order */
    LIST(uint32_t) planes;
    LIST(joint) joints;
    uint32_t free_joint, live_joints;
    LIST(uint64_t) pairs;
    LIST(contact) contacts;
    LIST(shove) shoves;               /* in this step */
    touch_list touches, next_touches; /* in order of their pairs */
    touch_list dormant;               /* between sleeping and static bodies, in no order */
    bool stale_touches;               /* some may be of bodies that are gone, or have woken */
    LIST(tsp_contact_event) events;
    LIST(member) members;

    block_test *meets_box, *meets_ray;
    unsigned (*leaf_meets_box)(const leaf *, const leaf_box *);
    void (*leaf_stops_balls)(const leaf *, const leaf_frame *, falling_ball *, size_t);
};

static inline body *find_body(const tsp_world *world, tsp_body_id id) {
    body *found = id.index < world->body_count ? &world->bodies[id.index] : NULL;
    return found && found->alive && found->generation == id.generation ? found : NULL;
}

static inline tsp_body_id body_id(const tsp_world *world, uint32_t index) {
    return (tsp_body_id){index, world->bodies[index].generation};
}

static inline bool is_plane(const body *self) {
    return !self->parts && !self->mesh;
}

/* Whether it can run into anything. */
static inline bool is_active(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    return self->kind == TSP_BODY_KINEMATIC
               ? dv_length2(rigid->velocity) + dv_length2(rigid->spin) > 0
               : self->kind == TSP_BODY_DYNAMIC && !self->asleep;
}

static inline void place_part(const tsp_world *world, uint32_t index, uint32_t part,
                              convex *placed) {
    const tsp_rigid *rigid = &world->rigids[index];
    convex_place(&world->bodies[index].parts[part], rigid->position, &rigid->axes, placed);
}

/* A point given from the centre of mass in the body's frame, in the world. */
static inline dvec3 rigid_point(const tsp_rigid *rigid, dvec3 local) {
    return dv_add(rigid->position, dm_apply(&rigid->axes, local));
}

/* Holds a body and its wheels, now and a step on, when wheels may be cast from there. */
static inline box3 reach_box(const tsp_world *world, uint32_t index) {
    const tsp_rigid *rigid = &world->rigids[index];
    return box_swept(rigid->position, dv_scale(rigid->velocity, world->longest_step),
                     dv_splat(world->bodies[index].reach + CONTACT_SLACK));
}

static inline bool has_room(const tsp_world *world, uint32_t index) {
    box3 box = reach_box(world, index);
    return box_holds(&world->bodies[index].roomy, &box);
}

/* Starts a step's forces afresh. */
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

/* Whether the filters, and any joint between the two, let them meet. */
static inline bool may_meet(const tsp_world *world, uint32_t a, uint32_t b) {
    tsp_filter of_a = world->bodies[a].filter;
    tsp_filter of_b = world->bodies[b].filter;
    bool may = a != b && (of_a.category & of_b.mask) && (of_b.category & of_a.mask);
    for (uint32_t i = world->bodies[a].first_joint; may && i; i = next_joint(world, i, a)) {
        const joint *link = &world->joints.items[i];
        may = link->def.collide || link->state.broken ||
              pair_of(link->def.a.index, link->def.b.index) != pair_of(a, b);
    }
    return may;
}

static inline tsp_result require_between_ticks(const tsp_world *world, tsp_error *error) {
    return world->in_tick ? FAIL(error, TSP_WRONG_STATE, "the world is in the middle of a tick")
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

/* slots.c */
tsp_result tspi_reserve_body(tsp_world *world, tsp_error *error);
/* Takes the reserved place for `made`, which then owns its memory. */
tsp_body_id tspi_add_body(tsp_world *world, const body *made, const tsp_rigid *rigid);
void tspi_free_shapes(const tsp_host *host, body *self);
void tspi_free_slots(tsp_world *world);

/* broad.c */
/* Gives a body a new roomy box, which holds `travel` too, and looks at what is in it. */
void tspi_refit(tsp_world *world, uint32_t index, dvec3 travel);
/* Tells the bodies around one that it has come, changed, or is about to go. */
void tspi_disturb(tsp_world *world, uint32_t index);
void tspi_reorder_tree(tsp_world *world);

/* pairs.c: foresees each body's motion in the piece, and lists the pairs that may meet. */
void tspi_find_pairs(tsp_world *world);
void tspi_foresee(tsp_world *world, uint32_t index);

/* contacts.c */
void tspi_find_contacts(tsp_world *world);

/* touches.c: gives events and rebounds, from how the contacts differ from the last piece's. */
void tspi_track_touches(tsp_world *world);

/* ode_bodies.c */
/* ODE crashes when its heap runs out, so ask before making that many bodies or joints. */
bool tspi_ode_has_room(size_t objects);
/* Gives an awake body a twin for life, as joints and users' handles need. */
void tspi_keep_twin(tsp_world *world, uint32_t index);
/* Gives the other awake bodies theirs. False if there is no memory. */
bool tspi_lend_twins(tsp_world *world);
void tspi_remove_twin(body *self);
void tspi_write_to_ode(tsp_world *world, uint32_t index);
void tspi_read_from_ode(tsp_world *world, uint32_t index);

/* solver.c */
bool tspi_solver_create(tsp_world *world);
void tspi_solver_destroy(tsp_world *world);
/* For this piece, makes `a` leave `b` at no less than `speed`, at the row's point and normal. */
dJointID tspi_hold_apart(tsp_world *world, uint32_t a, uint32_t b, dContact *row, double speed);
/* m/s at which a gap must open in a piece: negative while there is room. */
double tspi_parting_speed(const tsp_world *world, double gap);
void tspi_solve(tsp_world *world);

/* sleep.c */
void tspi_list_awake(tsp_world *world, uint32_t index);
void tspi_unlist_awake(tsp_world *world, uint32_t index);
void tspi_wake(tsp_world *world, uint32_t index);
/* Counts a step of a body that can sleep, and says whether it has been still for long enough. */
bool tspi_time_stillness(tsp_world *world, uint32_t index);
void tspi_let_sleep(tsp_world *world);
/* Rebuilds the list and the rings from each body's `asleep` and `island`. */
void tspi_relink_sleepers(tsp_world *world);

/* joint.c */
void tspi_remove_joint(tsp_world *world, uint32_t index);
void tspi_joint_apply_state(joint *self);
void tspi_prepare_joints(tsp_world *world);
void tspi_finish_joints(tsp_world *world);

/* nodes.c */
tsp_result tspi_make_nodes(tsp_world *world, body *made);
/* Hangs the node of a joint's second body from the first's, if it is free to; and lets it go. */
tsp_result tspi_hang_node(tsp_world *world, uint32_t index);
void tspi_unhang_node(tsp_world *world, uint32_t index);
typedef enum node_write {
    NODE_MOVES,
    NODE_JUMPS,
    NODE_IS_NEW
} node_write;
void tspi_write_node(tsp_world *world, uint32_t index, node_write how);
/* Comes before any change that ends in NODE_JUMPS, as it is the part that can fail. */
tsp_result tspi_begin_jump(tsp_world *world, uint32_t index);

/* ray.c: the first thing on a ray that the body `caster` may meet; with 0, anything. */
bool tspi_cast_ray(const tsp_world *world, const tsp_ray *ray, uint32_t caster, tsp_ray_hit *hit);

#endif
