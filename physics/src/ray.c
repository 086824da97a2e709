/* Casts rays, balls and convex shapes against everything in a world. */
#include "query.h"
#include "triangles.h"

#include <float.h>

/* A ray cannot slip through a gap between triangles that is narrower than this (m). */
static const double WATERTIGHT = 1e-6;
/* A shape that starts in an overlap moves deeper if it closes by this part of its speed. */
static const double LEAST_CLOSING = 1e-6;
/* A sweep may find a hit too early by less than this (m). */
static const double SWEEP_ERROR = 1e-3;

typedef struct raycast {
    const tsp_world *world;
    const tsp_ray *ray;
    const convex *shape; /* NULL for a ray or its ball */
    uint32_t caster;
    dvec3 direction;
    bvh_ray segment;
    tsp_ray_hit best; /* its distance starts as the ray's length */
} raycast;

/* What is being tested: a body, its shape or triangle, and the index of its surface there. */
typedef struct cast_target {
    uint32_t body, part, surface;
} cast_target;

static bool can_hit(const raycast *trace, uint32_t index) {
    return query_meets(trace->world, trace->ray, index) &&
           (!trace->caster || can_collide(trace->world, trace->caster, index));
}

static void shorten(bvh_ray *segment, double distance) {
    segment->length =
        at_most(segment->length, (float)distance * (1 + 8 * FLT_EPSILON) + segment->pad);
}

/* Keeps a hit if it is the nearest so far, and returns whether it is. Ties go to the lower body
 * index, so that the result does not depend on the tree's order. */
static bool offer_hit(raycast *trace, cast_target target, double distance, dvec3 normal) {
    tsp_ray_hit *best = &trace->best;
    bool wins_tie = !best->body.index || target.body < best->body.index;
    if (!(distance >= 0 &&
          (distance < best->distance || (distance == best->distance && wins_tie)))) {
        return false;
    }
    dvec3 centre = dv_add_scaled(trace->ray->origin, trace->direction, distance);
    *best = (tsp_ray_hit){body_id(trace->world, target.body),
                          distance,
                          dv_add_scaled(centre, normal, -trace->ray->radius),
                          dv_to_float(normal),
                          trace->world->bodies[target.body].surfaces[target.surface],
                          target.part};
    shorten(&trace->segment, distance);
    return true;
}

static dvec3 lowest_point(const convex *shape, dvec3 up) {
    return dv_add_scaled(tspi_convex_core_support(shape, dv_neg(up)), up, -shape->round);
}

/* Whether the cast's shape starts in `other`, and moves deeper into it. */
static bool starts_blocked(const raycast *trace, const convex *other, sweep_result *met) {
    return tspi_sweep(trace->shape, dv3(0, 0, 0), other, 0, met) &&
           dv_dot(met->normal, trace->direction) < -LEAST_CLOSING;
}

static void raycast_convex(raycast *trace, const convex *other, cast_target target) {
    convex ball = convex_ball(trace->ray->origin, trace->ray->radius);
    dvec3 travel = dv_scale(trace->direction, trace->ray->length);
    sweep_result met;
    bool hits = tspi_cast(trace->shape ? trace->shape : &ball, travel, other, &met);
    if (!hits && trace->shape && met.fraction == 0 && met.gap < 0) {
        hits = starts_blocked(trace, other, &met);
    }
    if (hits && offer_hit(trace, target, met.fraction * trace->ray->length, met.normal) &&
        trace->shape) {
        trace->best.point = met.nearest;
    }
}

/* How far a point at `from` goes at the velocity `way` until it is `radius` from the origin. It is
 * negative if the point starts nearer, or misses. */
static double distance_to_ball(dvec3 from, dvec3 way, double radius) {
    double closing = -dv_dot(from, way);
    double outside = dv_length2(from) - radius * radius;
    double discriminant = closing * closing - dv_length2(way) * outside;
    return closing > 0 && discriminant >= 0 ? outside / (closing + sqrt(discriminant)) : -1;
}

/* Casts a ball against a triangle's corners and edges, which are given from the ball's centre. */
static void cast_ball_at_rim(raycast *trace, const dvec3 corners[3], cast_target target) {
    double radius = trace->ray->radius;
    dvec3 way = trace->direction;
    for (int i = 0; i < 3; i++) {
        dvec3 from = dv_neg(corners[i]);
        dvec3 edge = dv_sub(corners[(i + 1) % 3], corners[i]);
        dvec3 along = dv_unit_or(edge, edge);
        double distance = distance_to_ball(dv_reject(from, along), dv_reject(way, along), radius);
        dvec3 centre = dv_add_scaled(from, way, distance);
        if (dv_dot(centre, edge) > 0 && dv_dot(centre, edge) < dv_length2(edge)) {
            offer_hit(trace, target, distance, dv_scale(dv_reject(centre, along), 1 / radius));
        }
        distance = distance_to_ball(from, way, radius);
        offer_hit(trace, target, distance,
                  dv_scale(dv_add_scaled(from, way, distance), 1 / radius));
    }
}

/* Casts a ball or a shape against a triangle. Its plane settles most cases, without a sweep. */
static void cast_solid_at_triangle(raycast *trace, const triangle_walk *walk, cast_target target) {
    const convex *shape = trace->shape;
    dvec3 origin = trace->ray->origin;
    double radius = trace->ray->radius;
    dvec3 corners[3];
    walked_corners_from(walk, origin, corners);
    dvec3 winding = triangle_normal(corners);
    dvec3 normal = dv_dot(winding, corners[0]) > 0 ? dv_neg(winding) : winding;
    dvec3 lowest = shape ? dv_sub(lowest_point(shape, normal), origin) : dv_scale(normal, -radius);
    double gap = dv_dot(dv_sub(lowest, corners[0]), normal);
    if (gap >= 0) {
        double distance = gap / -dv_dot(normal, trace->direction);
        dvec3 point = dv_add_scaled(lowest, trace->direction, distance);
        if (!(distance >= 0 && distance <= trace->best.distance + SWEEP_ERROR)) {
            return;
        }
        if (!edges_outside(corners, 3, winding, point, WATERTIGHT)) {
            if (offer_hit(trace, target, distance, normal)) {
                trace->best.point = dv_add(origin, point);
            }
            return;
        }
    }
    if (shape && (gap < 0 || dv_length2(shape->half) > 0)) {
        convex triangle = walked_triangle(walk);
        raycast_convex(trace, &triangle, target);
    } else if (gap >= 0 || edges_outside(corners, 3, winding, dv3(0, 0, 0), radius)) {
        cast_ball_at_rim(trace, corners, target);
    }
}

static void raycast_triangle(raycast *trace, uint32_t index, const triangle_walk *walk) {
    const dvec3 *corners = walk->corners;
    cast_target target = {index, leaf_part(walk->leaf, walk->lane),
                          leaf_surface(walk->leaf, walk->lane)};
    if (trace->ray->radius > 0) {
        cast_solid_at_triangle(trace, walk, target);
        return;
    }
    dvec3 origin = dv_sub(trace->ray->origin, walk->rigid->position);
    dvec3 normal = dv_cross(dv_sub(corners[1], corners[0]), dv_sub(corners[2], corners[0]));
    double slope = dv_dot(normal, trace->direction);
    double distance = dv_dot(dv_sub(corners[0], origin), normal) / slope;
    if (distance <= trace->best.distance &&
        !edges_outside(corners, 3, normal, dv_add_scaled(origin, trace->direction, distance),
                       WATERTIGHT)) {
        offer_hit(trace, target, distance,
                  dv_scale(normal, -copysign(1, slope) / dv_length(normal)));
    }
}

/* How far (m) rounding to floats can move a point of a segment, with a millimetre to spare. */
static double rounding_of(dvec3 origin, double length) {
    dvec3 size = dv_abs(origin);
    return 4 * FLT_EPSILON * (size.x + size.y + size.z + length) + 1e-3;
}

static bvh_ray segment_of(dvec3 from, dvec3 way, double length, double radius) {
    tsp_vec3 origin = dv_to_float(from);
    tsp_vec3 direction = dv_to_float(way);
    return (bvh_ray){{origin.x, origin.y, origin.z},
                     {1 / direction.x, 1 / direction.y, 1 / direction.z},
                     (float)length,
                     (float)(radius + rounding_of(from, length))};
}

/* A distance from the origin of a segment that no point of a box is beyond. */
static double beyond_box(const bvh_ray *segment, const aabb *box) {
    double sum = 2 * segment->pad;
    for (int i = 0; i < 3; i++) {
        sum += dmax(segment->origin[i] - box->low[i], box->high[i] - segment->origin[i]);
    }
    return sum;
}

static void raycast_mesh(raycast *trace, uint32_t index) {
    const tsp_world *world = trace->world;
    const tsp_ray *ray = trace->ray;
    const body *ground = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    dvec3 origin = ray->origin;
    bvh_ray segment = trace->segment;
    if (is_moving_mesh(ground)) {
        origin = dm_unapply(&rigid->axes, dv_sub(origin, rigid->position));
        segment = segment_of(origin, dm_unapply(&rigid->axes, trace->direction), segment.length,
                             ray->radius);
    }
    /* An endless ray would need metres of allowance for rounding. */
    shorten(&segment, beyond_box(&segment, &ground->mesh->bounds));
    double rounding = rounding_of(origin, segment.length);
    segment.pad = (float)(ray->radius + rounding);

    dvec3 across = dv_perpendicular(trace->direction);
    dmat3 axes = {across, dv_cross(trace->direction, across), trace->direction};
    oriented_box around = trace->shape ? convex_box(trace->shape)
                                       : (oriented_box){ray->origin, dv_splat(ray->radius), &axes};
    around.half = dv_add(around.half, dv_splat(rounding));
    triangle_walk walk;
    aim_triangle_walk(&walk, world, index, around, dv_scale(trace->direction, segment.length));
    walk.box.turned.is_ray = !trace->shape;
    walk.leaves = bvh_begin(&ground->mesh->tree, world->meets_ray, &segment);
    dvec3 way = dm_unapply(around.axes, trace->direction);
    while (next_triangle(&walk)) {
        raycast_triangle(trace, index, &walk);
        shorten(&segment, trace->best.distance);
        walk.box.turned.travel = dv_to_float(dv_scale(way, segment.length));
    }
}

static void raycast_plane(raycast *trace, uint32_t index) {
    const tsp_rigid *plane = &trace->world->rigids[index];
    dvec3 up = plane->axes.y;
    double slope = -dv_dot(trace->direction, up);
    cast_target target = {.body = index};
    if (!(slope > 0 && can_hit(trace, index))) {
        return;
    }
    if (!trace->shape) {
        double height = dv_dot(dv_sub(trace->ray->origin, plane->position), up);
        offer_hit(trace, target, (height - trace->ray->radius) / slope, up);
        return;
    }
    dvec3 lowest = lowest_point(trace->shape, up);
    double distance = dmax(dv_dot(dv_sub(lowest, plane->position), up), 0) / slope;
    if (offer_hit(trace, target, distance, up)) {
        trace->best.point = dv_add_scaled(lowest, trace->direction, distance);
    }
}

static raycast begin_cast(const tsp_world *world, const convex *shape, const tsp_ray *ray,
                          uint32_t caster) {
    dvec3 direction = dv_unit_or(dv_from(ray->direction), dv3(0, -1, 0));
    return (raycast){world,
                     ray,
                     shape,
                     caster,
                     direction,
                     segment_of(ray->origin, direction, ray->length, ray->radius),
                     .best.distance = ray->length};
}

static bool end_cast(const raycast *trace, tsp_ray_hit *hit) {
    if (trace->best.body.index) {
        *hit = trace->best;
    }
    return trace->best.body.index != 0;
}

static bool run_cast(const tsp_world *world, const convex *shape, const tsp_ray *ray,
                     uint32_t caster, tsp_ray_hit *hit) {
    raycast trace = begin_cast(world, shape, ray, caster);
    for (size_t i = 0; i < world->planes.count; i++) {
        raycast_plane(&trace, world->planes.items[i]);
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_ray, &trace.segment);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t index = world->entries[entry].id;
        if (!can_hit(&trace, index)) {
            continue;
        }
        if (world->bodies[index].mesh) {
            raycast_mesh(&trace, index);
        }
        for (uint32_t i = 0; i < world->bodies[index].part_count; i++) {
            convex part;
            place_part(world, index, i, &part);
            raycast_convex(&trace, &part, (cast_target){index, i, 0});
        }
    }
    return end_cast(&trace, hit);
}

bool tspi_cast_ray_at_mesh(const tsp_world *world, const tsp_ray *ray, uint32_t ground,
                           tsp_ray_hit *hit) {
    raycast trace = begin_cast(world, NULL, ray, 0);
    raycast_mesh(&trace, ground);
    return end_cast(&trace, hit);
}

bool tspi_cast_ray(const tsp_world *world, const tsp_ray *ray, uint32_t caster, tsp_ray_hit *hit) {
    return run_cast(world, NULL, ray, caster, hit);
}

bool tspi_cast_shape(const tsp_world *world, const convex *shape, const tsp_ray *ray,
                     tsp_ray_hit *hit) {
    return run_cast(world, shape, ray, 0, hit);
}
