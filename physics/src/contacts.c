/* The narrow phase: finds the contact manifolds of each pair of bodies for one substep.
 *
 * Contacts are speculative. A shape is swept along its path, and where it would hit something it
 * gets a contact with a gap, which lets it come that far and no further. So nothing tunnels,
 * however long the step. */
#include "contacts.h"

/* A body tumbles if its rotation moves its rim faster than this (m/s). */
static const double TUMBLING_SPEED = 1;

/* Two chassis whose floors are parallel to this cosine, and which overlap by more (m) than a crash
 * leaves, were put there. */
static const double LEVEL_COSINE = 0.98;
static const double PLACED_OVERLAP = 0.15;

/* The speed (m/s) at which a point of `a` approaches `b`, now and at the end of the substep. */
typedef struct approach {
    double now, next;
} approach;

static approach approach_at(const tsp_world *world, const contact *found, dvec3 point) {
    approach sum = {0, 0};
    for (int side = 0; side < 2; side++) {
        uint32_t index = side ? found->b : found->a;
        const tsp_rigid *rigid = &world->rigids[index];
        const body *self = &world->bodies[index];
        dvec3 normal = side ? found->manifold.normal : dv_neg(found->manifold.normal);
        dvec3 arm = dv_cross(dv_sub(point, rigid->position), normal);
        sum.now += dv_dot(rigid->velocity, normal) + dv_dot(rigid->spin, arm);
        sum.next += dv_dot(self->next_velocity, normal) + dv_dot(self->next_spin, arm);
    }
    return sum;
}

/* Drops the points that cannot close, and finds when and how fast the first one does. */
static void evaluate_contact(const tsp_world *world, contact *found) {
    manifold *points = &found->manifold;
    double h = world->substep_seconds;
    double furthest = 0;
    double least_gap = INFINITY;
    double first_gap = 0;
    tspi_manifold_reduce(points);
    found->touches = false;
    found->fraction = INFINITY;
    found->speed = found->rebound = 0;
    found->point = dv3(0, 0, 0);
    for (uint32_t i = 0; i < points->count; i++) {
        points->gaps[i] -= world->bodies[found->b].kind == TSP_BODY_KINEMATIC ? KINEMATIC_SKIN : 0;
        approach speed = approach_at(world, found, points->points[i]);
        double gap = points->gaps[i];
        double closed = dmax(speed.next * h, 0);
        double fraction = dclamp(gap / closed, 0, 1);
        double arrival = speed.now + (speed.next - speed.now) * fraction;
        furthest = dmax(furthest, closed);
        least_gap = dmin(least_gap, gap - closed);
        if (gap - closed < RESTING_GAP && (!found->touches || arrival > found->speed)) {
            found->touches = true;
            found->fraction = fraction;
            found->speed = arrival;
            first_gap = gap;
        }
    }
    uint32_t kept = 0;
    double level = 0;
    for (uint32_t i = 0; i < points->count && least_gap < SPECULATIVE_MARGIN; i++) {
        if (fabs(points->gaps[i] - first_gap) < SPECULATIVE_MARGIN) {
            found->point = dv_lerp(found->point, points->points[i], 1 / ++level);
        }
        if (points->gaps[i] < furthest + SPECULATIVE_MARGIN) {
            points->points[kept] = points->points[i];
            points->gaps[kept++] = points->gaps[i];
        }
    }
    points->count = kept;
}

void tspi_add_manifold(body_pair *pair, const manifold *found, const tsp_surface *surface) {
    tsp_world *world = pair->world;
    if (found->count == 0 || carries_wheel(pair, found->normal)) {
        return;
    }
    for (size_t i = pair->first_contact; i < world->contacts.count; i++) {
        manifold *known = &world->contacts.items[i].manifold;
        if (dv_dot(known->normal, found->normal) > PARALLEL_COSINE) {
            for (uint32_t k = 0; k < found->count; k++) {
                tspi_manifold_add(known, found->points[k], found->gaps[k]);
            }
            return;
        }
    }
    if (RESERVE_ONE(world, world->contacts)) {
        contact *added = &world->contacts.items[world->contacts.count++];
        added->a = pair->a;
        added->b = pair->b;
        added->surface = surface;
        added->touch = 0;
        added->manifold = *found;
    }
}

static void collide_with_plane(body_pair *pair, const convex *shape) {
    const tsp_rigid *plane = &pair->world->rigids[pair->b];
    double most_gap = dmax(-dv_dot(pair->travel, plane->axes.y), 0) + pair->margin;
    manifold found;
    found.tumbles = pair->tumbles;
    tspi_manifold_on_plane(shape, plane->position, plane->axes.y, -INFINITY, most_gap, &found);
    tspi_add_manifold(pair, &found, pair->world->bodies[pair->b].surfaces);
}

/* A body in a trigger gets a contact with no points. */
static void enter_trigger(body_pair *pair, double fraction) {
    tsp_world *world = pair->world;
    if (RESERVE_ONE(world, world->contacts)) {
        world->contacts.items[world->contacts.count++] =
            (contact){.a = pair->a, .b = pair->b, .touches = true, .fraction = fraction};
    }
}

/* Walls and floors are often built of blocks, whose hidden ends would catch a shape that slides
 * along them. If the shape is over a face of `block`, and other ground continues that face past
 * the edge that was hit, this replaces the manifold by one with that face. */
static void pass_over_seam(const body_pair *pair, const convex *shape, const convex *block,
                           manifold *found) {
    double closing = -dv_dot(pair->travel, found->normal);
    double reached = dclamp(found->gaps[0] / closing, 0, 1);
    dvec3 point = dv_add_scaled(found->points[0], pair->travel, reached);
    for (uint32_t i = 0; i < convex_face_count(block); i++) {
        dvec3 up = convex_face_normal(block, i);
        double top = tspi_convex_extent(block, up);
        if (dv_dot(up, found->normal) > 1 - 1e-6 || dv_dot(shape->position, up) < top) {
            continue;
        }
        dvec3 out = dv_unit_or(dv_reject(found->normal, up), up);
        dvec3 edge = dv_add_scaled(point, up, top - dv_dot(point, up));
        edge = dv_add_scaled(edge, out, tspi_convex_extent(block, out) - dv_dot(edge, out));
        tsp_ray ray = tsp_ray_from(dv_add_scaled(edge, dv_add(up, out), CRACK),
                                   dv_to_float(dv_neg(up)), (float)(2 * CRACK));
        ray.static_only = true;
        tsp_ray_hit hit;
        if (tspi_cast_ray(pair->world, &ray, pair->a, &hit)) {
            double most_gap = dmax(-dv_dot(pair->travel, up), 0) + pair->margin;
            tspi_manifold_on_plane(shape, edge, up, -CRACK, most_gap, found);
            return;
        }
    }
}

void tspi_collide_convex(body_pair *pair, const convex *shape, const convex *other) {
    const tsp_world *world = pair->world;
    sweep_result met;
    if (!tspi_sweep(shape, pair->travel, other, pair->margin, &met)) {
        return;
    }
    if (!world->bodies[pair->a].trigger) {
        manifold found;
        found.tumbles = pair->tumbles;
        tspi_manifold_between(shape, pair->travel, other, &met, pair->margin, &found);
        if (world->bodies[pair->b].kind == TSP_BODY_STATIC && found.count > 0 &&
            dv_dot(pair->travel, found.normal) < 0) {
            pass_over_seam(pair, shape, other, &found);
        }
        tspi_add_manifold(pair, &found, world->bodies[pair->b].surfaces);
    } else if (met.touches) {
        enter_trigger(pair, met.fraction);
    }
}

static void collide_with_parts(body_pair *pair, const convex *shape) {
    const tsp_world *world = pair->world;
    const body *a = &world->bodies[pair->a];
    const body *b = &world->bodies[pair->b];
    /* For two single shapes without wheels, the broad phase has already made this test. */
    bool several = a->part_count + b->part_count > 2 || a->claimed || b->claimed;
    for (uint32_t i = 0; i < b->part_count; i++) {
        convex other;
        place_part(world, pair->b, i, &other);
        if (!several ||
            !separated_by_face(convex_box(shape), convex_box(&other), pair->travel, pair->margin)) {
            tspi_collide_convex(pair, shape, &other);
        }
    }
}

/* Whether `a` should be the first body of the pair. That is the trigger if there is one, or else
 * the lighter body, since the contact points are placed along the first body's path. */
static bool goes_first(const tsp_world *world, uint32_t a, uint32_t b) {
    return world->bodies[a].trigger ||
           (!world->bodies[b].trigger &&
            world->rigids[a].inverse_mass >= world->rigids[b].inverse_mass);
}

/* Whether a body rotates fast enough to bring new corners down. Round shapes never do. */
static bool tumbles(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    return self->kind == TSP_BODY_DYNAMIC && !self->rolls &&
           dv_length2(world->rigids[index].spin) * self->radius * self->radius >
               TUMBLING_SPEED * TUMBLING_SPEED;
}

static body_pair pair_from(tsp_world *world, uint64_t pair) {
    uint32_t low = (uint32_t)(pair >> 32);
    uint32_t high = (uint32_t)pair;
    bool first = goes_first(world, low, high);
    return (body_pair){.world = world,
                       .a = first ? low : high,
                       .b = first ? high : low,
                       .first_contact = world->contacts.count};
}

void tspi_collide_shape(body_pair *pair, const convex *shape) {
    const body *other = &pair->world->bodies[pair->b];
    if (other->parts) {
        collide_with_parts(pair, shape);
    } else if (other->mesh) {
        tspi_collide_with_mesh(pair, shape);
    } else {
        collide_with_plane(pair, shape);
    }
}

/* Whether a pair's contacts would lift one of two chassis that were put inside each other. */
static bool would_stack(const body_pair *pair) {
    const tsp_world *world = pair->world;
    dvec3 up = world->rigids[pair->a].axes.y;
    for (size_t i = pair->first_contact; i < world->contacts.count; i++) {
        const manifold *found = &world->contacts.items[i].manifold;
        for (uint32_t k = 0; k < found->count; k++) {
            if (found->gaps[k] < -PLACED_OVERLAP && fabs(dv_dot(found->normal, up)) > 0.9) {
                return true;
            }
        }
    }
    return false;
}

static bool are_level(const oriented_box *a, const oriented_box *b) {
    dvec3 up = a->axes->y;
    double step = dv_dot(dv_sub(a->centre, b->centre), up) - a->half.y + b->half.y;
    return dv_dot(up, b->axes->y) > LEVEL_COSINE && fabs(step) < dmax(a->half.y, b->half.y) / 2;
}

/* If the two stand on one level, replaces such contacts by one that parts them along the ground,
 * the shortest way. */
static void part_sideways(body_pair *pair) {
    oriented_box a = bounds_of(pair->world, pair->a);
    oriented_box b = bounds_of(pair->world, pair->b);
    if (!are_level(&a, &b)) {
        return;
    }
    dvec3 apart = dv_sub(a.centre, b.centre);
    dvec3 bottom = dv_add_scaled(dv_lerp(a.centre, b.centre, 0.5), a.axes->y, -a.half.y);
    manifold side = {.count = 1, .points = {bottom}, .gaps = {-INFINITY}};
    const dvec3 ways[] = {a.axes->x, a.axes->z, b.axes->x, b.axes->z};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double along = dv_dot(apart, ways[i]);
        double gap = fabs(along) - dv_dot(dv_abs(dm_unapply(a.axes, ways[i])), a.half) -
                     dv_dot(dv_abs(dm_unapply(b.axes, ways[i])), b.half);
        if (gap > side.gaps[0]) {
            side.gaps[0] = gap;
            side.normal = dv_scale(ways[i], along < 0 ? -1 : 1);
        }
    }
    pair->world->contacts.count = pair->first_contact + 1;
    pair->world->contacts.items[pair->first_contact].manifold = side;
}

static void collide_shapes(body_pair *pair) {
    const tsp_world *world = pair->world;
    const body *a = &world->bodies[pair->a];
    for (uint32_t i = 0; i < a->part_count; i++) {
        convex shape;
        place_part(world, pair->a, i, &shape);
        tspi_collide_shape(pair, &shape);
    }
    if ((a->claimed || world->bodies[pair->b].claimed) && !a->trigger) {
        tspi_collide_wheels(pair);
    }
    if (a->claimed && world->bodies[pair->b].claimed && would_stack(pair)) {
        part_sideways(pair);
    }
}

void tspi_collide_at_rest(tsp_world *world, uint64_t pair, double margin) {
    body_pair bodies = pair_from(world, pair);
    bodies.margin = world->bodies[bodies.b].mesh ? dmax(margin, 0) : margin;
    collide_shapes(&bodies);
}

static void collide_bodies(tsp_world *world, uint64_t both) {
    body_pair pair = pair_from(world, both);
    body *a = &world->bodies[pair.a];
    body *b = &world->bodies[pair.b];
    const tsp_rigid *of_a = &world->rigids[pair.a];
    const tsp_rigid *of_b = &world->rigids[pair.b];
    double h = world->substep_seconds;
    pair.travel = dv_scale(dv_sub(of_a->velocity, of_b->velocity), h);
    pair.margin = a->margin + b->margin + SPECULATIVE_MARGIN;
    if (is_moving_mesh(b)) {
        /* Its rim may move much faster than the part of it that is near `a`. */
        pair.travel = dv_scale(dv_sub(of_a->velocity, rigid_velocity_at(of_b, of_a->position)), h);
        pair.margin = a->margin + b->margin * dmin(a->radius / b->radius, 1) + SPECULATIVE_MARGIN;
    }
    a->near_static |= b->kind == TSP_BODY_STATIC;
    pair.tumbles = tumbles(world, pair.a) || tumbles(world, pair.b);
    collide_shapes(&pair);
    if (a->trigger) {
        return;
    }
    if (pair.tumbles && world->substep_seconds > LONGEST_IMPACT_SUBSTEP) {
        world->tumbling = a->near_tumbling = true;
        b->near_tumbling = is_active(world, pair.b);
    }
    size_t kept = pair.first_contact;
    for (size_t i = kept; i < world->contacts.count; i++) {
        contact *found = &world->contacts.items[i];
        evaluate_contact(world, found);
        if (found->manifold.count > 0 && kept++ != i) {
            world->contacts.items[kept - 1] = *found;
        }
    }
    world->contacts.count = kept;
}

static bool wake_touched_bodies(tsp_world *world) {
    uint32_t awake = world->awake_count;
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        for (int side = 0; side < 2 && found->manifold.count > 0; side++) {
            uint32_t index = side ? found->b : found->a;
            if (world->bodies[index].asleep) {
                tspi_wake(world, index);
            }
        }
    }
    return world->awake_count > awake;
}

void tspi_find_contacts(tsp_world *world) {
    do {
        tspi_find_pairs(world);
        world->contacts.count = 0;
        world->tumbling = false;
        for (size_t i = 0; i < world->pairs.count; i++) {
            uint64_t pair = world->pairs.items[i];
            if (i == 0 || pair != world->pairs.items[i - 1]) {
                collide_bodies(world, pair);
            }
        }
    } while (wake_touched_bodies(world));
}
