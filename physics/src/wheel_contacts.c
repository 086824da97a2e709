/* Contacts of wheels with what is too steep to carry them: walls, high kerbs, props and other
 * wheels.
 *
 * A wheel's cast finds what it stands on. For all else the wheel is one more shape of the chassis,
 * and its contacts go to the solver like any others. That shape ends just under the hub, so it
 * stays clear of the road and costs nothing there. */
#include "contacts.h"

/* A wheel leaves its contacts to bodywork that holds it from `bottom` radii above its hub upwards,
 * to within `slack` metres. */
typedef struct coverage {
    double bottom, slack;
} coverage;

static const coverage FULLY_COVERED = {-WHEEL_SKIRT, 0.02};
/* This is enough against another vehicle, which is too tall to go under the bodywork. It spares
 * ordinary cars in a pile-up all their wheels' sweeps. */
static const coverage MOSTLY_COVERED = {0.25, 0.06};

void tsp_world_set_wheel_source(tsp_world *world, tsp_wheel_source *source, void *context) {
    world->wheel_source = source;
    world->wheel_context = context;
}

void tsp_world_set_wheel_bounds(tsp_world *world, uint32_t body_index, dvec3 low, dvec3 high) {
    body *self = &world->bodies[body_index];
    tspi_measure_parts(self);
    self->radius = dmax(self->radius, dv_length(dv_max(dv_abs(low), dv_abs(high))));
    low = dv_min(low, dv_sub(self->bounds_centre, self->bounds_half));
    high = dv_max(high, dv_add(self->bounds_centre, self->bounds_half));
    self->bounds_centre = dv_lerp(low, high, 0.5);
    self->bounds_half = dv_scale(dv_sub(high, low), 0.5);
}

/* Whether a box of the body holds a wheel. */
static bool is_covered(const body *self, const tsp_wheel_collider *wheel, coverage needed) {
    double bottom = needed.bottom;
    dvec3 axle = dv_abs(wheel->axle);
    dvec3 centre = dv_add(wheel->hub, dv3(0, (1 + bottom) * wheel->radius / 2, 0));
    dvec3 half =
        dv_add_scaled(dv_scale(dv3(axle.y + axle.z, (1 - bottom) / 2, axle.x), wheel->radius), axle,
                      wheel->half_width);
    for (const convex *part = self->parts; part < self->parts + self->part_count; part++) {
        dvec3 out = dv_sub(dv_add(dv_abs(dv_sub(centre, part->position)), half), part->half);
        if (part->kind == CONVEX_BOX && part->axis_aligned &&
            dmax(out.x, dmax(out.y, out.z)) < needed.slack) {
            return true;
        }
    }
    return false;
}

static void place_wheel(const tsp_rigid *rigid, const tsp_wheel_collider *wheel, convex *placed) {
    dvec3 axle = dm_apply(&rigid->axes, wheel->axle);
    dvec3 up = dv_unit_or(dv_reject(rigid->axes.y, axle), rigid->axes.z);
    double half_height = (1 + WHEEL_SKIRT) * wheel->radius / 2;
    *placed = (convex){
        .kind = CONVEX_WHEEL,
        .position = dv_add_scaled(rigid_point(rigid, wheel->hub), up, wheel->radius - half_height),
        .axes = {dv_cross(axle, up), axle, up},
        .half = {wheel->radius, wheel->half_width, half_height}};
    placed->skin = convex_skin(placed->half);
}

size_t tspi_place_wheels(const tsp_world *world, uint32_t index, bool against_vehicle,
                         convex placed[MOST_WHEEL_COLLIDERS]) {
    const body *self = &world->bodies[index];
    tsp_wheel_collider wheels[MOST_WHEEL_COLLIDERS];
    size_t count = self->claimed && world->wheel_source
                       ? world->wheel_source(world->wheel_context, index, wheels)
                       : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_covered(self, &wheels[i], against_vehicle ? MOSTLY_COVERED : FULLY_COVERED)) {
            place_wheel(&world->rigids[index], &wheels[i], &placed[kept++]);
        }
    }
    return kept;
}

/* Places the wheels of the body `index` that may reach `other`, as they move by `travel`. */
static size_t wheels_in_reach(const body_pair *pair, uint32_t index, uint32_t other, dvec3 travel,
                              convex *placed) {
    tsp_world *world = pair->world;
    body *self = &world->bodies[index];
    const body *near = &world->bodies[other];
    if ((near->claimed && self->covered_until > world->steps_begun) ||
        (is_plane(near) &&
         dv_dot(world->rigids[other].axes.y, world->rigids[index].axes.y) >= WHEEL_LEAST_SLOPE)) {
        return 0;
    }
    size_t count = tspi_place_wheels(world, index, near->claimed, placed);
    if (count == 0) {
        self->covered_until = world->steps_begun + 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!near->parts || !separated_by_face(convex_box(&placed[i]), bounds_of(world, other),
                                               travel, pair->margin)) {
            placed[kept++] = placed[i];
        }
    }
    return kept;
}

static void collide_with_wheels(body_pair *pair, const convex *shape, const convex *wheels,
                                size_t count) {
    for (const convex *wheel = wheels; wheel < wheels + count; wheel++) {
        if (!separated_by_face(convex_box(shape), convex_box(wheel), pair->travel, pair->margin)) {
            tspi_collide_convex(pair, shape, wheel);
        }
    }
}

void tspi_collide_wheels(body_pair *pair) {
    const tsp_world *world = pair->world;
    convex of_a[MOST_WHEEL_COLLIDERS];
    convex of_b[MOST_WHEEL_COLLIDERS];
    size_t a_count = wheels_in_reach(pair, pair->a, pair->b, pair->travel, of_a);
    size_t b_count = wheels_in_reach(pair, pair->b, pair->a, dv_neg(pair->travel), of_b);
    pair->wheel_up = world->rigids[pair->a].axes.y;
    for (size_t i = 0; i < a_count; i++) {
        tspi_collide_shape(pair, &of_a[i]);
    }
    pair->wheel_up = dv_neg(world->rigids[pair->b].axes.y);
    for (uint32_t part = 0; part < world->bodies[pair->a].part_count && b_count > 0; part++) {
        convex shape;
        place_part(world, pair->a, part, &shape);
        collide_with_wheels(pair, &shape, of_b, b_count);
    }
    /* No cast finds another wheel, so two wheels collide in any direction. */
    pair->wheel_up = dv3(0, 0, 0);
    for (size_t i = 0; i < a_count; i++) {
        collide_with_wheels(pair, &of_a[i], of_b, b_count);
    }
}
