/* Convex shapes, and the geometric queries that collision detection makes on them. */
#ifndef PHYSICS_CONVEX_H
#define PHYSICS_CONVEX_H

#include <truespin/host.h>
#include <truespin/result.h>
#include <truespin/shape.h>

#include "base/dmaths.h"

#define HULL_FACES (2 * TSP_MAX_HULL_CORNERS - 4)

/* A convex hull, centred on its centre of volume. */
typedef struct hull {
    uint32_t corner_count, face_count;
    double flatness; /* m that a face's corners may be under its plane */
    dvec3 corners[TSP_MAX_HULL_CORNERS];
    dvec3 normals[HULL_FACES];
    uint16_t face_start[HULL_FACES + 1];  /* in face_corners */
    uint8_t face_corners[6 * HULL_FACES]; /* anticlockwise from outside */
    /* Those of the user's points from which the very same hull is built again. */
    uint32_t point_count;
    tsp_vec3 points[TSP_MAX_HULL_CORNERS + 1];
} hull;

typedef enum convex_kind {
    CONVEX_BOX,
    CONVEX_ROUND, /* a capsule or sphere: a segment along Y with radius `round` */
    CONVEX_CYLINDER,
    CONVEX_HULL,
    CONVEX_TRIANGLE,
    CONVEX_ELLIPSOID,
    CONVEX_WHEEL /* a cylinder along Y, of radius half.x, with its −Z side cut off to fit `half` */
} convex_kind;

typedef struct convex {
    convex_kind kind;
    bool axis_aligned; /* it is a part whose axes are those of its body */
    dvec3 position;
    dmat3 axes;
    dvec3 half; /* of the box around it, without `round` */
    double round;
    /* The shape's core is the shape shrunk by this much (m). Normals are found between cores, which
     * stay apart while the shapes rest on each other. */
    double skin;
    hull *hull;
    const dvec3 *triangle; /* three corners, from `position` */
} convex;

/* A face, an edge or a point. Clipping one by another can add a corner for each side. */
typedef struct polygon {
    uint32_t count;
    dvec3 normal; /* outward; the corners go anticlockwise about it */
    dvec3 corners[2 * TSP_MAX_HULL_CORNERS];
} polygon;

/* The volume of a shape, and its second moment. */
typedef struct volume_moments {
    double volume;
    dmat3 covariance; /* the integral of r·rᵀ about the centre */
} volume_moments;

static inline convex convex_ball(dvec3 centre, double radius) {
    return (convex){.kind = CONVEX_ROUND,
                    .position = centre,
                    .axes = dm_diagonal(dv3(1, 1, 1)),
                    .round = radius};
}

static inline convex convex_triangle(dvec3 origin, const dvec3 corners[3]) {
    convex triangle = convex_ball(origin, 0);
    triangle.kind = CONVEX_TRIANGLE;
    triangle.triangle = corners;
    return triangle;
}

/* Places a body's part in the world. It writes through `placed`, because returning a copy of fields
 * that were just stored would stall the processor. */
static inline void convex_place(const convex *part, dvec3 position, const dmat3 *axes,
                                convex *placed) {
    *placed = *part;
    placed->position = dv_add(position, dm_apply(axes, part->position));
    if (part->axis_aligned) {
        placed->axes = *axes;
    } else {
        placed->axes = dm_mul(axes, &part->axes);
    }
}

/* The skin of a shape of those half sizes: 2 cm, but at most a quarter of the smallest. */
static inline double convex_skin(dvec3 half) {
    return dmin(0.02, 0.25 * dmin(half.x, dmin(half.y, half.z)));
}

static inline dvec3 convex_half(const convex *shape) {
    return dv_add(shape->half, dv_splat(shape->round));
}

/* The half sizes of the AABB around an oriented box. */
static inline dvec3 enclosing_half_size(const dmat3 *axes, dvec3 half) {
    return dm_apply(&(dmat3){dv_abs(axes->x), dv_abs(axes->y), dv_abs(axes->z)}, half);
}

typedef struct oriented_box {
    dvec3 centre, half;
    const dmat3 *axes;
} oriented_box;

static inline oriented_box convex_box(const convex *shape) {
    return (oriented_box){shape->position, convex_half(shape), &shape->axes};
}

/* The largest separation along the face normals of `own` from another box, whose axes in the frame
 * of `own` are `seen`. */
static inline double face_separation(const oriented_box *own, const dmat3 *seen, dvec3 other_half,
                                     dvec3 apart, dvec3 moved) {
    dvec3 gap =
        dv_sub(dv_sub(dv_abs(dm_unapply(own->axes, apart)), dv_abs(dm_unapply(own->axes, moved))),
               dv_add(own->half, enclosing_half_size(seen, other_half)));
    return dmax(gap.x, dmax(gap.y, gap.z));
}

/* Whether a face normal of either box separates the two all along a's travel. This rules out most
 * pairs, at a fraction of a sweep's cost. */
static inline bool separated_by_face(oriented_box a, oriented_box b, dvec3 travel, double margin) {
    dvec3 moved = dv_scale(travel, 0.5);
    dvec3 apart = dv_add(dv_sub(a.centre, b.centre), moved);
    dmat3 from_a = {dm_unapply(a.axes, b.axes->x), dm_unapply(a.axes, b.axes->y),
                    dm_unapply(a.axes, b.axes->z)};
    if (face_separation(&a, &from_a, b.half, apart, moved) > margin) {
        return true;
    }
    dmat3 from_b = dm_transpose(&from_a);
    return face_separation(&b, &from_b, a.half, apart, moved) > margin;
}

/* Where a point that goes from `from` by `travel` is nearest to the origin. */
static inline dvec3 nearest_along(dvec3 from, dvec3 travel) {
    return dv_add_scaled(from, travel, dclamp(-dv_dot(from, travel) / dv_length2(travel), 0, 1));
}

static inline bool passes_within(dvec3 from, dvec3 travel, double reach) {
    return dv_length2(nearest_along(from, travel)) <= reach * reach;
}

static inline dvec3 triangle_normal(const dvec3 p[3]) {
    return dv_unit_or(dv_cross(dv_sub(p[1], p[0]), dv_sub(p[2], p[0])), dv3(0, 1, 0));
}

/* For a point in the plane of a face whose corners go anticlockwise about `normal`: bit i is set
 * if it is outside the edge that ends at corner i. None is if it is within `slack` of the face. */
static inline uint64_t edges_outside(const dvec3 *corners, uint32_t count, dvec3 normal,
                                     dvec3 point, double slack) {
    uint64_t outside = 0;
    for (uint32_t i = 0, last = count - 1; i < count; last = i++) {
        dvec3 edge = dv_sub(corners[i], corners[last]);
        dvec3 offset = dv_sub(point, corners[last]);
        dvec3 area = dv_cross(edge, offset);
        if (dv_dot(area, normal) < 0) {
            /* The distance from the edge's line rules out most points, without a division. */
            if (dv_length2(area) <= slack * slack * dv_length2(edge) &&
                passes_within(dv_neg(offset), edge, slack)) {
                return 0;
            }
            outside |= (uint64_t)1 << i;
        }
    }
    return outside;
}

/* Checks a shape, and makes it around its centre of volume. Release `hull` to free it. */
tsp_result tspi_convex_create(const tsp_host *host, const tsp_shape *shape, convex *made,
                              volume_moments *mass, tsp_error *error);

/* Builds the hull of finite points, and says where among them its centre is. */
tsp_result tspi_hull_build(const tsp_host *host, const tsp_vec3 *points, size_t count, hull *built,
                           dvec3 *centre, volume_moments *mass, tsp_error *error);

/* The support point of the core: its furthest point along a direction. */
dvec3 tspi_convex_core_support(const convex *shape, dvec3 direction);

/* The largest point · direction in the whole shape, for a unit direction. */
double tspi_convex_extent(const convex *shape, dvec3 direction);

/* The number of flat faces of a box or a hull. Other shapes have none. */
static inline uint32_t convex_face_count(const convex *shape) {
    return shape->kind == CONVEX_BOX ? 6 : shape->kind == CONVEX_HULL ? shape->hull->face_count : 0;
}

/* A box's X, Y or Z axis. Its faces are numbered +X, −X, +Y, −Y, +Z, −Z. */
static inline dvec3 box_axis(const convex *box, uint32_t axis) {
    return axis % 3 == 0 ? box->axes.x : axis % 3 == 1 ? box->axes.y : box->axes.z;
}

/* The face on the axis with the largest `rank`, on the side that `way` is on. */
static inline uint32_t box_face(dvec3 rank, dvec3 way) {
    return rank.x >= rank.y && rank.x >= rank.z ? way.x < 0
           : rank.y >= rank.z                   ? 2 + (way.y < 0)
                                                : 4 + (way.z < 0);
}

static inline dvec3 convex_face_normal(const convex *shape, uint32_t index) {
    if (shape->kind == CONVEX_BOX) {
        return dv_scale(box_axis(shape, index / 2), index % 2 ? -1 : 1);
    }
    return dm_apply(&shape->axes, shape->hull->normals[index]);
}

void tspi_convex_face(const convex *shape, uint32_t index, polygon *face);

/* The support feature along a unit direction: the face, edge or point that would rest on a plane
 * on that side of the shape. */
void tspi_convex_feature(const convex *shape, dvec3 direction, polygon *feature);

#endif
