/* Freezing and waking the chassis of vehicles, and coasting them between their long steps.
 *
 * A coasting chassis gets no contacts, so it may coast only while its path is clear. It checks that
 * whenever its velocity changes, against the straight paths of the others that coast. Awake bodies
 * may change course at any time, but they then find the chassis themselves, and wake it. */
#include "nearby.h"

/* A chassis coasts only while static things stay this far (m) from it, along its own axes. */
static const dvec3 STATIC_CLEARANCE = {0.2, 0.02, 0.2};
/* A moving kinematic body wakes a chassis within WAKE_CLEARANCE (m). One that coasts keeps further
 * from all that can move, or it would be woken again at once. */
static const double WAKE_CLEARANCE = 0.2;
static const double MOVING_CLEARANCE = 0.4;

/* The most (rad) that a coasting chassis may turn in a period. */
static const double MOST_TURN = 0.25;

/* A coasting chassis' fat AABB is sized to hold it for about this many periods. */
static const double FAT_AABB_PERIODS = 4;

enum {
    LONGEST_PERIOD = 64,
    PREFETCH_DISTANCE = 8 /* bodies */
};

void tsp_world_set_chassis_owner(tsp_world *world, const tsp_chassis_owner *owner) {
    world->owner = *owner;
}

tsp_chassis_state *tsp_chassis_state_of(const tsp_world *world, uint32_t index) {
    return &world->chassis[index];
}

void tsp_chassis_prefetch(const tsp_world *world, uint32_t index) {
    prefetch_bytes(&world->rigids[index], sizeof(tsp_rigid));
    prefetch_bytes(&world->bodies[index].kind, offsetof(body, generation) - offsetof(body, kind));
}

int tsp_world_coasting_period(const tsp_world *world) {
    return (int)dclamp(world->def.step_hz / world->def.low_rate_hz + 0.5, 1, LONGEST_PERIOD);
}

int tsp_chassis_joint_count(const tsp_world *world, uint32_t index) {
    int count = 0;
    for (uint32_t i = world->bodies[index].first_joint; i; i = next_joint(world, i, index)) {
        count += world->bodies[world->joints.items[i].def.a.index].kind != TSP_BODY_STATIC;
    }
    return count;
}

void tsp_chassis_set_frozen(tsp_world *world, uint32_t index, bool frozen) {
    if (world->chassis[index].frozen == frozen) {
        return;
    }
    world->chassis[index].frozen = false;
    tspi_wake(world, index);
    drop_forces(world, index);
    tspi_write_to_ode(world, index);
    if (frozen) {
        world->chassis[index].frozen = true;
        tspi_suspend(world, index);
    }
}

/* The AABB of a body's reach, as its velocity carries it from `from` to `to` seconds from now. */
static aabb path_aabb(const tsp_world *world, uint32_t index, double from, double to,
                      double clearance) {
    const tsp_rigid *rigid = &world->rigids[index];
    return aabb_swept(dv_add_scaled(rigid->position, rigid->velocity, from),
                      dv_scale(rigid->velocity, to - from),
                      dv_splat(world->bodies[index].reach + clearance));
}

/* Which bodies a search of the tree finds depends on their fat AABBs, and so on history. Each
 * search here therefore keeps only those that pass this test, whose box lies inside the fat one. */
static bool is_near(const tsp_world *world, uint32_t index, double seconds, const aabb *box) {
    aabb own = path_aabb(world, index, 0, world->chassis[index].group ? seconds : 0, 0);
    return world->bodies[index].kind == TSP_BODY_STATIC || aabb_overlaps(&own, box);
}

/* A chassis' bounds, stretched down so that they hold its wheels and what it stands on. */
static oriented_box bounds_with_ground(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    oriented_box box = bounds_of(world, index);
    double extra = dmax(self->reach + self->bounds_centre.y - box.half.y, 0) / 2;
    box.centre = dv_add_scaled(box.centre, box.axes->y, -extra);
    box.half.y += extra;
    return box;
}

static void wake_chassis_near(tsp_world *world, uint32_t mover) {
    aabb box = path_aabb(world, mover, 0, world->step.seconds, WAKE_CLEARANCE);
    dvec3 travel = dv_scale(world->rigids[mover].velocity, world->step.seconds);
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        if (world->bodies[other].asleep && world->bodies[other].claimed &&
            is_near(world, other, 0, &box) && can_collide(world, other, mover) &&
            !separated_by_face(bounds_of(world, mover), bounds_with_ground(world, other), travel,
                               WAKE_CLEARANCE)) {
            tspi_wake(world, other);
        }
    }
}

void tsp_world_wake_chassis_near_movers(tsp_world *world) {
    for (uint32_t i = 0; world->kinematic_count > 0 && i < world->awake_count; i++) {
        const body *self = &world->bodies[world->awake[i]];
        if (self->kind == TSP_BODY_KINEMATIC && !self->trigger &&
            is_active(world, world->awake[i])) {
            wake_chassis_near(world, world->awake[i]);
        }
    }
}

/* The fat AABB must hold two periods of the path, so that at any step it still holds a whole one.
 */
void tspi_cover_coasting_path(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double period = world->coasting_seconds;
    aabb path = path_aabb(world, index, -world->longest_step, 2 * period, MOVING_CLEARANCE);
    if (!aabb_contains(&self->fat_aabb, &path)) {
        aabb longer =
            path_aabb(world, index, -world->longest_step, FAT_AABB_PERIODS * period, 0.75);
        tspi_set_fat_aabb(world, index, &longer);
    }
    self->next_velocity = rigid->velocity;
    self->next_spin = rigid->spin;
}

static bool passes_static_body(const tsp_world *world, oriented_box own, dvec3 travel,
                               uint32_t other) {
    bool passes = true;
    for (uint32_t i = 0; passes && i < world->bodies[other].part_count; i++) {
        convex part;
        place_part(world, other, i, &part);
        passes = separated_by_face(own, convex_box(&part), travel, 0);
    }
    return passes;
}

static bool passes_moving_body(const tsp_world *world, uint32_t index, uint32_t other,
                               double seconds) {
    const tsp_rigid *near = &world->rigids[other];
    dvec3 travel = dv_scale(dv_sub(world->rigids[index].velocity, near->velocity), seconds);
    double turning = dv_length(near->spin) * world->bodies[other].radius +
                     dv_length(world->rigids[index].spin) * world->bodies[index].radius;
    return separated_by_face(bounds_with_ground(world, index), bounds_of(world, other), travel,
                             MOVING_CLEARANCE + turning * seconds);
}

/* Whether nothing is in a chassis' way for one period. */
static bool has_clear_path(tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double h = world->step.seconds;
    double seconds = h * tsp_world_coasting_period(world);
    tspi_cover_coasting_path(world, index);
    aabb path = path_aabb(world, index, -h, seconds, MOVING_CLEARANCE);
    dvec3 turn = dm_unapply(&rigid->axes, dv_scale(rigid->spin, seconds));
    dvec3 half = dv_add(dv_add(self->bounds_half, STATIC_CLEARANCE), corner_travel(self, turn));
    if (tspi_meets_ground(world, index, &path, half, dv_scale(rigid->velocity, seconds))) {
        return false;
    }
    if (!self->has_neighbours) {
        return true;
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &path);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        const body *near = &world->bodies[other];
        if (other == index || is_static_mesh(near) || !is_near(world, other, seconds, &path) ||
            !can_collide(world, index, other)) {
            continue;
        }
        /* The sweep starts a step back, so that a trigger first reports that the chassis left. */
        oriented_box own = bounds_of(world, index);
        own.centre = dv_add_scaled(own.centre, rigid->velocity, -h);
        own.half = half;
        if (!(near->kind == TSP_BODY_STATIC
                  ? passes_static_body(world, own, dv_scale(rigid->velocity, seconds + h), other)
                  : passes_moving_body(world, index, other, seconds))) {
            return false;
        }
    }
    return true;
}

bool tsp_chassis_try_coasting(tsp_world *world, uint32_t index, int group) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double forces = dv_length2(rigid->force) + dv_length2(rigid->held_force) +
                    dv_length2(rigid->torque) + dv_length2(rigid->held_torque);
    if (self->first_joint || self->exposed || forces > 0 || !has_clear_path(world, index)) {
        return false;
    }
    tspi_suspend(world, index);
    world->chassis[index].group = (uint8_t)group;
    return true;
}

void tsp_chassis_take_long_step(tsp_world *world, uint32_t index) {
    tsp_rigid *rigid = &world->rigids[index];
    double seconds = world->step.seconds * tsp_world_coasting_period(world);
    dvec3 acceleration = dv_add_scaled(world->step.gravity, rigid->force, rigid->inverse_mass);
    dvec3 velocity = dv_add_scaled(rigid->velocity, acceleration, seconds);
    dvec3 spin = dv_add_scaled(rigid->spin, rigid_spin_from(rigid, rigid->torque), seconds);
    /* A faster tumble needs the gyroscopic torque, which only a full step has. */
    bool calm = dv_length2(velocity) <= TSP_MAX_SPEED * TSP_MAX_SPEED &&
                dv_length2(spin) * seconds * seconds <= MOST_TURN * MOST_TURN;
    rigid->velocity = calm ? velocity : rigid->velocity;
    rigid->spin = calm ? spin : rigid->spin;
    rigid->force = rigid->torque = dv3(0, 0, 0);
    if (!calm || !has_clear_path(world, index)) {
        tspi_wake(world, index);
    }
}

/* It turns little in a step, so the first order of q' = ω·q/2 is enough, and so is one round of
 * Newton's method to make that a unit quaternion again. */
static inline void coast(tsp_rigid *rigid, double seconds) {
    rigid->position = dv_add_scaled(rigid->position, rigid->velocity, seconds);
    dquat q = rotation_after(rigid->rotation, rigid->spin, seconds);
    double scale = (3 - (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)) / 2;
    rigid->rotation = (dquat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
    rigid->axes = dq_matrix(rigid->rotation);
}

static void coast_job(void *context, size_t first, size_t end) {
    const tsp_world *world = context;
    double seconds = world->step.seconds;
    for (size_t i = first; i < end; i++) {
        if (world->chassis[i].group) {
            const tsp_rigid *later =
                &world->rigids[i + PREFETCH_DISTANCE < end ? i + PREFETCH_DISTANCE : i];
            __builtin_prefetch(&later->position);
            __builtin_prefetch(&later->axes.z);
            __builtin_prefetch(&later->spin.z);
            __builtin_prefetch(&later->rotation);
            coast(&world->rigids[i], seconds);
        }
    }
}

void tsp_world_coast(tsp_world *world) {
    run_job(&world->def.host, world->body_count, coast_job, world);
    bool drawn = world->def.scene && world->step.index + 1 == world->step.count;
    for (uint32_t i = 1; drawn && i < world->body_count; i++) {
        if (world->chassis[i].group) {
            tspi_write_node(world, i, NODE_MOVES);
        }
    }
}

tsp_body_box tsp_chassis_bounds(const tsp_world *world, uint32_t index) {
    oriented_box box = bounds_of(world, index);
    dvec3 velocity = world->chassis[index].frozen ? dv3(0, 0, 0) : world->rigids[index].velocity;
    return (tsp_body_box){box.axes, box.centre, box.half, velocity};
}

void tsp_chassis_visit_obstacles(const tsp_world *world, uint32_t index, dvec3 low, dvec3 high,
                                 uint32_t mask, tsp_obstacle_visitor *visit, void *context) {
    aabb box = aabb_between(low, high);
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        const body *near = &world->bodies[other];
        if (other != index && near->kind != TSP_BODY_STATIC && near->parts && !near->trigger &&
            near->filter.category & mask && is_near(world, other, 0, &box)) {
            tsp_body_box obstacle = tsp_chassis_bounds(world, other);
            visit(context, body_id(world, other), &obstacle);
        }
    }
}
