/* Predicts each body's motion in a substep, and lists the pairs that may collide. */
#include "nearby.h"
#include "sort.h"

/* Predicts a body's velocities without constraints, and gives its forces to ODE. Forces that would
 * pass the speed limits, or are not finite, are dropped. */
void tspi_predict_motion(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double h = world->substep_seconds;
    dvec3 force =
        dv_add_scaled(rigid->force, world->step.gravity, rigid->mass * self->gravity_scale);
    dvec3 torque = rigid->torque;
    if (self->linear_damping > 0 || self->angular_damping > 0) {
        /* Implicit, so that no rate of damping overshoots. */
        dvec3 momentum = dm_apply(&rigid->inertia, dm_unapply(&rigid->axes, rigid->spin));
        force = dv_add_scaled(force, rigid->velocity, -rigid->mass * self->linear_damping);
        force = dv_scale(force, 1 / (1 + h * self->linear_damping));
        torque = dv_add_scaled(torque, dm_apply(&rigid->axes, momentum), -self->angular_damping);
        torque = dv_scale(torque, 1 / (1 + h * self->angular_damping));
    }
    dvec3 gained = dv_scale(force, h * rigid->inverse_mass);
    self->next_velocity = dv_add(rigid->velocity, gained);
    self->next_spin = dv_add_scaled(rigid->spin, rigid_spin_from(rigid, torque), h);
    if (!(dv_length2(self->next_velocity) <= 4 * TSP_MAX_SPEED * TSP_MAX_SPEED &&
          dv_length2(self->next_spin) <= 4 * TSP_MAX_SPIN * TSP_MAX_SPIN)) {
        force = torque = gained = dv3(0, 0, 0);
        self->next_velocity = rigid->velocity;
        self->next_spin = rigid->spin;
    }
    if (self->ode.id) {
        store_vector(self->ode.force, force);
        store_vector(self->ode.torque, torque);
    }
    self->margin = dv_length(gained) * h + dmin(dv_length(self->next_spin) * h, 1) * self->radius;
}

static dvec3 travel_of(const tsp_world *world, uint32_t index) {
    return dv_scale(world->rigids[index].velocity, world->substep_seconds);
}

/* The radius of a sphere that holds the body in this substep, though forces bend its path. */
static double swept_radius_of(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    return self->radius + self->margin + SPECULATIVE_MARGIN;
}

static aabb swept_aabb_of(const tsp_world *world, uint32_t index) {
    double radius = swept_radius_of(world, index);
    return aabb_swept(world->rigids[index].position, travel_of(world, index), dv_splat(radius));
}

/* The half sizes of a box that holds a body as it turns and is pushed in the substep. The box grows
 * only in the directions that its corners move, so a cornering car's stays clear of the road. */
static dvec3 expanded_half_size(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double h = world->substep_seconds;
    dvec3 moved = corner_travel(self, dv_scale(dm_unapply(&rigid->axes, self->next_spin), h));
    dvec3 pushed = dm_unapply(&rigid->axes, dv_sub(self->next_velocity, rigid->velocity));
    moved = dv_min(dv_add_scaled(moved, dv_abs(pushed), h), dv_splat(self->margin));
    return dv_add(dv_add(self->bounds_half, moved), dv_splat(SPECULATIVE_MARGIN));
}

static void add_pair(tsp_world *world, uint32_t a, uint32_t b) {
    if (can_collide(world, a, b) && RESERVE_ONE(world, world->pairs)) {
        world->pairs.items[world->pairs.count++] = pair_of(a, b);
    }
}

/* A search for the grounds that one body may hit. It changes the world only if `listing` is set. */
typedef struct ground_search {
    tsp_world *world;
    uint32_t index;
    bool listing;
    uint32_t found;
    moving_box box;
} ground_search;

static void found_ground(ground_search *search, uint32_t ground) {
    search->found = ground;
    if (search->listing) {
        add_pair(search->world, search->index, ground);
    }
}

static void search_leaf(void *context, uint32_t ground, const leaf *found) {
    ground_search *search = context;
    if (ground != search->found && triangles_near(search->world, &search->box, ground, found)) {
        found_ground(search, ground);
    }
}

/* Whether a box of those half sizes around the body meets any ground along `travel`, within `path`.
 */
static bool search_ground(tsp_world *world, uint32_t index, const aabb *path, dvec3 half,
                          dvec3 travel, bool listing) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    ground_search search;
    search.world = world;
    search.index = index;
    search.listing = listing;
    search.found = 0;
    dvec3 centre = rigid_point(rigid, self->bounds_centre);

    for (size_t i = 0; i < world->planes.count; i++) {
        const tsp_rigid *plane = &world->rigids[world->planes.items[i]];
        dvec3 up = plane->axes.y;
        double height = dv_dot(dv_sub(centre, plane->position), up) + dmin(dv_dot(travel, up), 0);
        if (height < dv_dot(dv_abs(dm_unapply(&rigid->axes, up)), half)) {
            found_ground(&search, world->planes.items[i]);
        }
    }
    if (self->block_count > 0) {
        set_moving_box(&search.box, centre, &rigid->axes, half, travel);
        aabb bounds = aabb_intersection(search.box.bounds, path);
        visit_leaves(world, index, &bounds, search_leaf, &search);
    }
    return search.found != 0;
}

bool tspi_meets_ground(tsp_world *world, uint32_t index, const aabb *path, dvec3 half,
                       dvec3 travel) {
    return search_ground(world, index, path, half, travel, false);
}

static bool search_ground_ahead(tsp_world *world, uint32_t index, const aabb *path, bool listing) {
    return search_ground(world, index, path, expanded_half_size(world, index),
                         travel_of(world, index), listing);
}

static bool swept_spheres_overlap(const tsp_world *world, uint32_t a, uint32_t b) {
    dvec3 apart = dv_sub(world->rigids[a].position, world->rigids[b].position);
    dvec3 travel = dv_sub(travel_of(world, a), travel_of(world, b));
    return may_pass_within(apart, travel, swept_radius_of(world, a) + swept_radius_of(world, b));
}

/* The lower index goes first, so that the rounding is the same whichever body asks. */
static bool swept_boxes_overlap(const tsp_world *world, uint64_t pair) {
    uint32_t a = (uint32_t)(pair >> 32);
    uint32_t b = (uint32_t)pair;
    return !separated_by_face(
        bounds_of(world, a), bounds_of(world, b), dv_sub(travel_of(world, a), travel_of(world, b)),
        world->bodies[a].margin + world->bodies[b].margin + SPECULATIVE_MARGIN);
}

static bool can_interact(const body *a, const body *b) {
    if (a->trigger || b->trigger) {
        const body *visitor = a->trigger ? b : a;
        return !visitor->trigger && visitor->kind != TSP_BODY_STATIC && visitor->parts;
    }
    return a->kind == TSP_BODY_DYNAMIC || b->kind == TSP_BODY_DYNAMIC;
}

/* Lists the pairs of one body with others. Of two moving bodies, the lower index lists the pair. A
 * body that was just refitted lists all of its pairs, since the others may not know of it yet. */
static void search_bodies(tsp_world *world, uint32_t index, bool just_refitted) {
    const body *self = &world->bodies[index];
    aabb path = swept_aabb_of(world, index);
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &path);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        const body *near = &world->bodies[other];
        if (other == index || is_static_mesh(near) || !can_interact(self, near) ||
            is_out_of_phase(world, other)) {
            continue;
        }
        bool on_path = near->kind == TSP_BODY_STATIC ||
                       ((other > index || just_refitted || !is_active(world, other)) &&
                        swept_spheres_overlap(world, index, other));
        if (on_path && swept_boxes_overlap(world, pair_of(index, other))) {
            add_pair(world, index, other);
        }
    }
}

static void predict_job(void *context, size_t first, size_t end) {
    tsp_world *world = context;
    for (size_t i = first; i < end; i++) {
        uint32_t index = world->awake[i];
        body *self = &world->bodies[index];
        self->in_contact = self->struck = self->near_tumbling = self->near_static = false;
        self->last_contact = 0;
        if (self->paused) {
            world->needs[i] = 0;
            continue;
        }
        tspi_predict_motion(world, index);
        aabb path = swept_aabb_of(world, index);
        if (!aabb_contains(&self->fat_aabb, &path)) {
            world->needs[i] = NEEDS_REFIT | NEEDS_GROUND | NEEDS_NEIGHBOURS;
        } else {
            bool grounded =
                self->kind == TSP_BODY_DYNAMIC && search_ground_ahead(world, index, &path, false);
            world->needs[i] =
                (grounded ? NEEDS_GROUND : 0) | (self->has_neighbours ? NEEDS_NEIGHBOURS : 0);
        }
    }
}

static bool is_lower(const uint64_t *a, const uint64_t *b) {
    return *a < *b;
}

DEFINE_SORT(sort_pairs, uint64_t, is_lower)

static bool boxes_overlap_by(const tsp_world *world, uint64_t pair, double depth) {
    uint32_t a = (uint32_t)(pair >> 32);
    uint32_t b = (uint32_t)pair;
    double reach = world->bodies[a].radius + world->bodies[b].radius;
    return dv_length2(dv_sub(world->rigids[a].position, world->rigids[b].position)) <
               reach * reach &&
           !separated_by_face(bounds_of(world, a), bounds_of(world, b), dv3(0, 0, 0), -depth);
}

static void search_overlaps(tsp_world *world, uint32_t index, double depth) {
    oriented_box own = bounds_of(world, index);
    aabb box = aabb_swept(own.centre, dv3(0, 0, 0), enclosing_half_size(own.axes, own.half));
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        const body *near = &world->bodies[other];
        /* A body whose own search is still to come will list the pair then. */
        if (other != index && is_movable(near) && !near->trigger && !near->asleep &&
            !is_out_of_phase(world, other) &&
            (near->kind == TSP_BODY_STATIC || !(world->needs[near->awake_at] & NEEDS_SEPARATING)) &&
            boxes_overlap_by(world, pair_of(index, other), depth)) {
            add_pair(world, index, other);
        }
    }
    dvec3 core = dv_max(dv_sub(own.half, dv_splat(depth / 2)), dv_scale(own.half, 0.1));
    search_ground(world, index, &box, core, dv3(0, 0, 0), true);
}

void tspi_find_overlapping_pairs(tsp_world *world, double depth) {
    world->pairs.count = 0;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (world->needs[i] & NEEDS_SEPARATING) {
            world->needs[i] &= (uint8_t)~NEEDS_SEPARATING;
            search_overlaps(world, world->awake[i], depth);
        }
    }
    sort_pairs(world->pairs.items, world->pairs.count);
}

void tspi_find_pairs(tsp_world *world) {
    for_awake_bodies(world, predict_job);
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (world->needs[i] & NEEDS_REFIT) {
            tspi_refit(world, world->awake[i], travel_of(world, world->awake[i]));
        }
    }
    world->pairs.count = 0;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        if (world->needs[i] & NEEDS_GROUND && world->bodies[index].kind == TSP_BODY_DYNAMIC) {
            aabb path = swept_aabb_of(world, index);
            search_ground_ahead(world, index, &path, true);
        }
    }
    /* The grounds' pairs mostly sort first, so two loops leave the list nearly in order. */
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        if (world->needs[i] & NEEDS_NEIGHBOURS && is_active(world, index)) {
            search_bodies(world, index, world->needs[i] & NEEDS_REFIT);
        }
    }
    sort_pairs(world->pairs.items, world->pairs.count);
}
