/* The data of a world, and small questions about it. */
#ifndef PHYSICS_STATE_H
#define PHYSICS_STATE_H

#include "base/memory.h"
#include "base/report.h"
#include "constraints.h"
#include "objects.h"
#include "physics/chassis.h"
#include "physics/wheel_collider.h"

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
    bool skip_solve; /* there was no memory for this substep's islands */
    bool tumbling;   /* in this substep, a body tumbles near another */
    bool in_tick, out_of_memory, exposed;

    dWorldID ode;
    dJointGroupID ode_contacts;
    dThreadingImplementationID ode_threading;
    size_t most_rows;   /* the most contact joints that `ode_contacts` has had memory for */
    bool stale_proxies; /* a permanent proxy is newer than the temporary ones */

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

static inline dmat3 symmetric_inverse(const dmat3 *m) {
    dmat3 adjugate = {dv_cross(m->y, m->z), dv_cross(m->z, m->x), dv_cross(m->x, m->y)};
    return dm_add_scaled(&(dmat3){0}, &adjugate, 1 / dv_dot(m->x, adjugate.x));
}

static inline dvec3 limit_length(dvec3 v, double most) {
    return dv_length2(v) > most * most ? dv_scale(v, most / dv_length(v)) : v;
}

static inline void set_limited_velocities(tsp_rigid *rigid, dvec3 velocity, dvec3 spin) {
    rigid->velocity = limit_length(velocity, TSP_MAX_SPEED);
    rigid->spin = limit_length(spin, TSP_MAX_SPIN);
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
