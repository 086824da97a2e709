/* Corrects the positions of bodies that a crash has left inside something.
 *
 * Speculative contacts come from each body's own motion. A body that is struck goes another way,
 * and may hit something that it had no contact with. Moving it back out adds no kinetic energy. */
#include "solver.h"

#include "contacts.h"

/* An overlap deeper than DEEP_OVERLAP (m) is cut to KEPT_OVERLAP at once. Shallower ones are left
 * to the next substep's contacts. */
static const double DEEP_OVERLAP = 0.1;
static const double KEPT_OVERLAP = 0.05;
/* A body's centre stays this part of its least half width in front of a static wall. */
static const double WALL_CLEARANCE = 0.1;

enum {
    /* Moving two bodies apart may push one into a third, so the correction is repeated. */
    MOST_ROUNDS = 24
};

static void keep_out_of_walls(tsp_world *world, uint32_t index, dvec3 from) {
    const body *self = &world->bodies[index];
    tsp_rigid *rigid = &world->rigids[index];
    dvec3 path = dv_sub(rigid->position, from);
    dvec3 half = self->bounds_half;
    double clearance = WALL_CLEARANCE * dmin(half.x, dmin(half.y, half.z));
    double length = dv_length(path);
    if (!(length >= 0.01 * clearance && length < INFINITY)) {
        return;
    }
    tsp_ray ray = tsp_ray_from(from, dv_to_float(path), (float)(length + clearance));
    ray.static_only = true;
    tsp_ray_hit hit;
    if (tspi_cast_ray(world, &ray, index, &hit)) {
        rigid->position = dv_add_scaled(from, path, dmax(hit.distance - clearance, 0) / length);
    }
}

void tspi_keep_out_of_walls(tsp_world *world, uint32_t index, dvec3 from) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    /* A short move stays inside the bounds, which the broad phase may have found to be clear. */
    dvec3 room =
        dv_sub(dv_scale(self->bounds_half, 1 - WALL_CLEARANCE), dv_abs(self->bounds_centre));
    if (self->near_static ||
        dv_distance(rigid->position, from) >= dmin(room.x, dmin(room.y, room.z))) {
        keep_out_of_walls(world, index, from);
    }
}

static void shift_body(tsp_world *world, uint32_t index, dvec3 shift) {
    body *self = &world->bodies[index];
    tsp_rigid *rigid = &world->rigids[index];
    if (self->kind == TSP_BODY_DYNAMIC) {
        dvec3 from = rigid->position;
        rigid->position = dv_add(from, shift);
        keep_out_of_walls(world, index, from);
        tspi_write_to_ode(world, index);
        world->needs[self->awake_at] |= NEEDS_SEPARATING;
        if (!fits_fat_aabb(world, index)) {
            tspi_refit(world, index, dv3(0, 0, 0));
        }
    }
}

/* Moves two bodies out of their deepest overlap, the lighter one further. */
static void separate_pair(tsp_world *world, uint64_t pair) {
    size_t first = world->contacts.count;
    tspi_collide_at_rest(world, pair, -DEEP_OVERLAP);
    double depth = DEEP_OVERLAP;
    const contact *deepest = NULL;
    for (size_t i = first; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        for (uint32_t k = 0; k < found->manifold.count; k++) {
            if (-found->manifold.gaps[k] > depth) {
                depth = -found->manifold.gaps[k];
                deepest = found;
            }
        }
    }
    if (deepest) {
        double of_a = world->rigids[deepest->a].inverse_mass;
        double of_b = world->rigids[deepest->b].inverse_mass;
        dvec3 way = dv_scale(deepest->manifold.normal, (depth - KEPT_OVERLAP) / (of_a + of_b));
        shift_body(world, deepest->a, dv_scale(way, of_a));
        shift_body(world, deepest->b, dv_scale(way, -of_b));
    }
    world->contacts.count = first;
}

void tspi_separate_overlaps(tsp_world *world) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        tspi_find_overlapping_pairs(world, DEEP_OVERLAP);
        if (world->pairs.count == 0) {
            return;
        }
        for (size_t i = 0; i < world->pairs.count; i++) {
            if (i == 0 || world->pairs.items[i] != world->pairs.items[i - 1]) {
                separate_pair(world, world->pairs.items[i]);
            }
        }
    }
}
