/* Convex hulls. The point that stands out furthest is added again and again, so a hull that runs
 * out of corners has kept those that matter most. */
#include "convex.h"

#include "base/memory.h"
#include "base/report.h"

#include <string.h>

typedef struct facet {
    uint8_t corners[3];
    dvec3 normal;
} facet;

typedef struct builder {
    hull *built;
    facet facets[HULL_FACES];
    uint32_t facet_count;
    dvec3 *points; /* those that may still be outside */
    size_t point_count;
    double flat; /* m: a point nearer than this to a plane is in it */
} builder;

static facet make_facet(const hull *built, uint8_t a, uint8_t b, uint8_t c) {
    const dvec3 *p = built->corners;
    dvec3 normal = dv_cross(dv_sub(p[b], p[a]), dv_sub(p[c], p[a]));
    return (facet){{a, b, c}, dv_unit_or(normal, dv3(0, 0, 0))};
}

static double height_over(const hull *built, const facet *face, dvec3 point) {
    return dv_dot(face->normal, dv_sub(point, built->corners[face->corners[0]]));
}

/* The point furthest from `from`, not counting distance along the unit or zero vectors u and v. */
static dvec3 furthest(const builder *work, dvec3 from, dvec3 u, dvec3 v, dvec3 *way) {
    dvec3 best = from;
    *way = dv3(0, 0, 0);
    for (size_t i = 0; i < work->point_count; i++) {
        dvec3 offset = dv_reject(dv_reject(dv_sub(work->points[i], from), u), v);
        if (dv_length2(offset) > dv_length2(*way)) {
            best = work->points[i];
            *way = offset;
        }
    }
    return best;
}

static bool start_tetrahedron(builder *work) {
    dvec3 *p = work->built->corners;
    dvec3 none = dv3(0, 0, 0);
    dvec3 u;
    dvec3 v;
    dvec3 w;
    p[0] = furthest(work, work->points[0], none, none, &u);
    p[1] = furthest(work, p[0], none, none, &u);
    work->flat = 1e-6 * dv_length(u);
    u = dv_unit_or(u, none);
    p[2] = furthest(work, p[0], u, none, &v);
    v = dv_unit_or(v, none);
    p[3] = furthest(work, p[0], u, v, &w);
    bool above = dv_dot(dv_cross(u, v), w) > 0;
    uint8_t b = above ? 2 : 1;
    uint8_t c = above ? 1 : 2;
    work->facets[0] = make_facet(work->built, 0, b, c);
    work->facets[1] = make_facet(work->built, b, 0, 3);
    work->facets[2] = make_facet(work->built, c, b, 3);
    work->facets[3] = make_facet(work->built, 0, c, 3);
    work->facet_count = work->built->corner_count = 4;
    return dv_length(w) > dmax(0.5 * TSP_MIN_SHAPE_SIZE, 10 * work->flat);
}

/* Drops the points that are inside, and finds the one that is furthest outside. */
static bool find_outermost(builder *work, dvec3 *outermost) {
    size_t kept = 0;
    double most = 0;
    for (size_t i = 0; i < work->point_count; i++) {
        double height = 0;
        for (uint32_t f = 0; f < work->facet_count; f++) {
            height = dmax(height, height_over(work->built, &work->facets[f], work->points[i]));
        }
        if (height > most) {
            most = height;
            *outermost = work->points[i];
        }
        if (height > 10 * work->flat) {
            work->points[kept++] = work->points[i];
        }
    }
    work->point_count = kept;
    return kept > 0;
}

/* Replaces the facets that see the point by a cone from their rim. */
static void add_corner(builder *work, dvec3 point) {
    uint64_t edges[TSP_MAX_HULL_CORNERS] = {0}; /* bit b of a: a seen facet has the edge a → b */
    uint32_t kept = 0;
    for (uint32_t f = 0; f < work->facet_count; f++) {
        facet face = work->facets[f];
        if (height_over(work->built, &face, point) <= 1e-6 * work->flat) {
            work->facets[kept++] = face;
            continue;
        }
        for (int i = 0; i < 3; i++) {
            edges[face.corners[i]] |= (uint64_t)1 << face.corners[(i + 1) % 3];
        }
    }
    uint8_t added = (uint8_t)work->built->corner_count++;
    work->built->corners[added] = point;
    for (uint8_t a = 0; a < added; a++) {
        for (uint8_t b = 0; b < added && kept < HULL_FACES; b++) {
            if ((edges[a] >> b & 1) && !(edges[b] >> a & 1)) {
                work->facets[kept++] = make_facet(work->built, a, b, added);
            }
        }
    }
    work->facet_count = kept;
}

/* Sums the tetrahedra between a corner and each facet, then moves the centre to the origin. */
static dvec3 centre_and_weigh(const builder *work, bulk *mass) {
    hull *built = work->built;
    dvec3 apex = built->corners[0];
    dvec3 moment = dv3(0, 0, 0);
    *mass = (bulk){0};
    for (uint32_t f = 0; f < work->facet_count; f++) {
        dvec3 p[4];
        for (int i = 0; i < 3; i++) {
            p[i] = dv_sub(built->corners[work->facets[f].corners[i]], apex);
        }
        p[3] = dv_add(p[0], dv_add(p[1], p[2]));
        double volume = dv_dot(p[0], dv_cross(p[1], p[2])) / 6;
        mass->volume += volume;
        moment = dv_add_scaled(moment, p[3], volume / 4);
        for (int i = 0; i < 4; i++) {
            dm_add_outer(&mass->spread, p[i], volume / 20);
        }
    }
    dvec3 offset = dv_scale(moment, 1 / mass->volume);
    dm_add_outer(&mass->spread, offset, -mass->volume);
    dvec3 centre = dv_add(apex, offset);
    for (uint32_t i = 0; i < built->corner_count; i++) {
        built->corners[i] = dv_sub(built->corners[i], centre);
    }
    return centre;
}

/* Lists the corners in a facet's plane, in order of their angle about the facet's middle. */
static uint32_t gather_face(const builder *work, const facet *face, uint8_t *corners) {
    const dvec3 *p = work->built->corners;
    const uint8_t *own = face->corners;
    dvec3 middle = dv_scale(dv_add(p[own[0]], dv_add(p[own[1]], p[own[2]])), 1.0 / 3);
    dvec3 u = dv_perpendicular(face->normal);
    dvec3 v = dv_cross(face->normal, u);
    double angles[TSP_MAX_HULL_CORNERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->built->corner_count; i++) {
        if (fabs(height_over(work->built, face, p[i])) <= work->flat) {
            double angle = atan2(dv_dot(dv_sub(p[i], middle), v), dv_dot(dv_sub(p[i], middle), u));
            uint32_t at = count++;
            for (; at > 0 && angles[at - 1] > angle; at--) {
                angles[at] = angles[at - 1];
                corners[at] = corners[at - 1];
            }
            angles[at] = angle;
            corners[at] = (uint8_t)i;
        }
    }
    return count;
}

/* Facets in one plane become one face, so that a hull rests on all of it. */
static void merge_faces(const builder *work) {
    hull *built = work->built;
    for (uint32_t f = 0; f < work->facet_count; f++) {
        const facet *face = &work->facets[f];
        bool known = dv_length2(face->normal) == 0;
        for (uint32_t i = 0; i < built->face_count; i++) {
            known |= dv_dot(built->normals[i], face->normal) > 1 - 1e-8;
        }
        uint8_t corners[TSP_MAX_HULL_CORNERS];
        uint32_t count = known ? 0 : gather_face(work, face, corners);
        uint32_t start = built->face_start[built->face_count];
        if (count >= 3 && start + count <= COUNT_OF(built->face_corners)) {
            memcpy(&built->face_corners[start], corners, count);
            built->normals[built->face_count++] = face->normal;
            built->face_start[built->face_count] = (uint16_t)(start + count);
        }
    }
}

tsp_result tspi_hull_build(const tsp_host *host, const tsp_vec3 *points, size_t count, hull *built,
                           dvec3 *centre, bulk *mass, tsp_error *error) {
    builder work = {.built = built, .point_count = count};
    work.points = tsp_allocate_raw(host, count, sizeof(dvec3));
    if (!work.points) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        work.points[i] = dv_from(points[i]);
    }
    bool solid = start_tetrahedron(&work);
    dvec3 point = {0};
    while (solid && built->corner_count < TSP_MAX_HULL_CORNERS && find_outermost(&work, &point)) {
        add_corner(&work, point);
    }
    tsp_release(host, work.points);
    if (!solid) {
        return FAIL(error, TSP_INVALID, "points all lie in one plane; a hull needs a volume");
    }
    *centre = centre_and_weigh(&work, mass);
    merge_faces(&work);
    return TSP_OK;
}
