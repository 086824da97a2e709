/* Sweeps of convex shapes: GJK or the separating axis test, inside conservative advancement. */
#include "sweep.h"

#include <limits.h>

/* A sweep ends when the shapes are this close (m). */
static const double TOUCHING = 1e-4;
/* A box slides over a step up to this high (m). */
static const double SEAM = 3e-3;

enum {
    MOST_ADVANCES = 16,
    MOST_REFINEMENTS = 32
};

/* The simplex of the Gilbert–Johnson–Keerthi (GJK) distance algorithm: up to four points of the
 * Minkowski difference of the two shapes' cores. */
typedef struct simplex {
    int count;
    dvec3 points[4], on_a[4];
    double weights[4];
} simplex;

/* The weights of the point nearest to the origin in the line, plane or space through p. False if
 * that point is not between them. */
static bool barycentric_weights(const dvec3 *p, int count, double *weights) {
    dvec3 u = dv_sub(p[count > 1], p[0]);
    double rest[3] = {0};
    if (count == 2) {
        rest[0] = -dv_dot(p[0], u) / dv_length2(u);
    } else if (count > 2) {
        dvec3 v = dv_sub(p[2], p[0]);
        dvec3 n = dv_cross(u, v);
        dvec3 w = count == 4 ? dv_sub(p[3], p[0]) : n;
        double scale = -1 / dv_dot(n, w);
        rest[0] = dv_dot(p[0], dv_cross(v, w)) * scale;
        rest[1] = dv_dot(p[0], dv_cross(w, u)) * scale;
        rest[2] = count == 4 ? dv_dot(p[0], n) * scale : 0;
    }
    weights[0] = 1 - rest[0] - rest[1] - rest[2];
    for (int i = 1; i < count; i++) {
        weights[i] = rest[i - 1];
    }
    return weights[0] >= 0 && rest[0] >= 0 && rest[1] >= 0 && rest[2] >= 0;
}

static dvec3 weighted_sum(const dvec3 *points, const double *weights, int count) {
    dvec3 sum = dv3(0, 0, 0);
    for (int i = 0; i < count; i++) {
        sum = dv_add_scaled(sum, points[i], weights[i]);
    }
    return sum;
}

/* Adds a point, and keeps the corners that bring the simplex nearest to the origin. Returns false
 * if it comes no nearer. */
static bool extend_simplex(simplex *old, dvec3 point, dvec3 on_a, dvec3 *nearest) {
    unsigned all = (1U << old->count) - 1;
    unsigned best = UINT_MAX;
    for (unsigned kept = all + 1; kept-- > 0 && best != all;) {
        dvec3 points[4];
        double weights[4];
        int count = 0;
        points[count++] = point;
        for (unsigned left = kept; left; left &= left - 1) {
            points[count++] = old->points[__builtin_ctz(left)];
        }
        if (barycentric_weights(points, count, weights)) {
            dvec3 found = weighted_sum(points, weights, count);
            if (old->count == 0 || dv_length2(found) < dv_length2(*nearest)) {
                *nearest = found;
                best = kept;
                for (int i = 0; i < count; i++) {
                    old->weights[i] = weights[(i + 1) % count];
                }
            }
        }
    }
    if (best == UINT_MAX) {
        return false;
    }
    int count = 0;
    for (; best; best &= best - 1, count++) {
        old->points[count] = old->points[__builtin_ctz(best)];
        old->on_a[count] = old->on_a[__builtin_ctz(best)];
    }
    old->points[count] = point;
    old->on_a[count] = on_a;
    old->count = count + 1;
    return true;
}

/* Finds the shortest vector from b's core to a's, and its end on a. Returns false if they overlap.
 */
static bool gjk_distance(const convex *a, const convex *b, dvec3 *offset, dvec3 *on_a) {
    simplex corners;
    corners.count = 0;
    dvec3 v = dv_sub(a->position, tspi_convex_core_support(b, dv_sub(a->position, b->position)));
    for (int i = 0; i < MOST_REFINEMENTS; i++) {
        dvec3 point = tspi_convex_core_support(a, dv_neg(v));
        dvec3 w = dv_sub(point, tspi_convex_core_support(b, v));
        bool done = i > 0 && dv_dot(v, dv_sub(v, w)) <= 1e-7 * dv_length2(v);
        if (done || !extend_simplex(&corners, w, point, &v)) {
            break;
        }
        if (corners.count == 4 || dv_length2(v) < 1e-14) {
            return false;
        }
    }
    *offset = v;
    *on_a = weighted_sum(corners.on_a, corners.weights, corners.count);
    return true;
}

static double gap_along(const convex *a, const convex *b, dvec3 normal) {
    return -tspi_convex_extent(a, dv_neg(normal)) - tspi_convex_extent(b, normal);
}

static void try_normal(const convex *a, const convex *b, dvec3 normal, sweep_result *met) {
    double gap = gap_along(a, b, normal);
    if (gap > met->gap) {
        met->gap = gap;
        met->normal = normal;
    }
}

/* Tries the face normals and the main axes of `solid`, which is a or b, as the separating normal.
 * `sign` makes them point from b to a. */
static void try_separating_axes(const convex *a, const convex *b, const convex *solid, double sign,
                                sweep_result *met) {
    for (uint32_t i = 0; i < convex_face_count(solid); i++) {
        try_normal(a, b, dv_scale(convex_face_normal(solid, i), sign), met);
    }
    dvec3 apart = dv_sub(a->position, b->position);
    dvec3 axis = solid->axes.y;
    try_normal(a, b, dv_dot(apart, axis) < 0 ? dv_neg(axis) : axis, met);
    try_normal(a, b, dv_unit_or(dv_reject(apart, axis), solid->axes.x), met);
}

/* Finds a direction that separates shapes whose cores overlap. That happens only when they were
 * created or squeezed so, and a good direction is enough. A triangle pushes the shape to the side
 * that its centre is on. */
static void separate_overlapping(const convex *a, const convex *b, sweep_result *met) {
    met->gap = -INFINITY;
    if (b->kind == CONVEX_TRIANGLE) {
        polygon side;
        tspi_convex_feature(b, dv_sub(a->position, dv_add(b->position, b->triangle[0])), &side);
        try_normal(a, b, side.normal, met);
    } else {
        try_separating_axes(a, b, b, 1, met);
        try_separating_axes(a, b, a, -1, met);
    }
    met->nearest = dv_add_scaled(tspi_convex_core_support(a, dv_neg(met->normal)), met->normal,
                                 -a->round - a->skin);
    met->nearest_gap = met->gap;
}

/* The separating axis test. */
static void separate_boxes(const convex *a, dvec3 travel, const convex *b, sweep_result *met) {
    const dvec3 axes[2][3] = {{a->axes.x, a->axes.y, a->axes.z}, {b->axes.x, b->axes.y, b->axes.z}};
    const double half[2][3] = {{a->half.x, a->half.y, a->half.z},
                               {b->half.x, b->half.y, b->half.z}};
    dvec3 apart = dv_sub(a->position, b->position);
    double cosine[3][3];
    double size[3][3];
    double along[3];
    for (int i = 0; i < 3; i++) {
        along[i] = dv_dot(apart, axes[0][i]);
        for (int j = 0; j < 3; j++) {
            cosine[i][j] = dv_dot(axes[0][i], axes[1][j]);
            size[i][j] = fabs(cosine[i][j]);
        }
    }
    double gaps[6];
    double best_score = -INFINITY;
    int face = 0;
    _Pragma("GCC unroll 6") for (int k = 0; k < 6; k++) {
        int own = k / 3;
        int i = k % 3;
        double centres = dv_dot(apart, axes[own][i]);
        double gap = fabs(centres) - half[own][i];
        for (int j = 0; j < 3; j++) {
            gap -= half[!own][j] * (own ? size[j][i] : size[i][j]);
        }
        /* In a near tie, prefer an axis that the box is not moving along, so it slides over seams.
         */
        double closing = -copysign(1, centres) * dv_dot(travel, axes[own][i]);
        double score = gap - dclamp(closing, 0, SEAM);
        gaps[k] = gap;
        face = score >= best_score ? k : face;
        best_score = dmax(score, best_score);
    }
    double best = gaps[face];
    dvec3 normal = axes[face / 3][face % 3];
    /* A pair of edges must beat the faces clearly, or rounding would tilt a resting contact. */
    double to_beat = best + 2 * SEAM;
    _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++) {
        int i1 = (i + 1) % 3;
        int i2 = (i + 2) % 3;
        for (int j = 0; j < 3; j++) {
            int j1 = (j + 1) % 3;
            int j2 = (j + 2) % 3;
            double sine2 = 1 - cosine[i][j] * cosine[i][j];
            double gap = fabs(along[i2] * cosine[i1][j] - along[i1] * cosine[i2][j]) -
                         half[0][i1] * size[i2][j] - half[0][i2] * size[i1][j] -
                         half[1][j1] * size[i][j2] - half[1][j2] * size[i][j1];
            if (sine2 > 1e-6 && gap * fabs(gap) > to_beat * fabs(to_beat) * sine2) {
                to_beat = best = gap / sqrt(sine2);
                normal = dv_scale(dv_cross(axes[0][i], axes[1][j]), 1 / sqrt(sine2));
            }
        }
    }
    met->normal = dv_dot(normal, apart) < 0 ? dv_neg(normal) : normal;
    met->gap = best;
    met->nearest_gap = INFINITY;
}

static void find_separating_plane(const convex *a, dvec3 travel, const convex *b,
                                  sweep_result *met) {
    dvec3 offset;
    if (a->kind == CONVEX_BOX && b->kind == CONVEX_BOX) {
        separate_boxes(a, travel, b, met);
    } else if (gjk_distance(a, b, &offset, &met->nearest)) {
        double distance = dv_length(offset);
        met->normal = dv_scale(offset, 1 / distance);
        met->gap = gap_along(a, b, met->normal);
        /* A hull's core is less than `skin` inside its slanted faces, so measure from b's side. */
        double to_b = distance - b->round - b->skin;
        met->nearest_gap = dmax(to_b - a->round - a->skin, met->gap);
        met->nearest = dv_add_scaled(met->nearest, met->normal, met->nearest_gap - to_b);
    } else {
        separate_overlapping(a, b, met);
    }
}

/* Conservative advancement: `a` cannot touch `b` before it reaches the plane that divides them. */
bool tspi_sweep(const convex *a, dvec3 travel, const convex *b, double margin, sweep_result *met) {
    convex moved = *a;
    *met = (sweep_result){0};
    for (int advances = 0;; advances++) {
        find_separating_plane(&moved, travel, b, met);
        double closing = -dv_dot(met->normal, travel);
        double least_gap = met->gap - dmax(closing, 0) * (1 - met->fraction);
        met->touches = met->gap <= TOUCHING || least_gap < 0;
        if (met->gap <= TOUCHING || !met->touches || advances == MOST_ADVANCES) {
            return met->touches || least_gap <= margin;
        }
        met->fraction += (met->gap - TOUCHING / 2) / closing;
        moved.position = dv_add_scaled(a->position, travel, met->fraction);
    }
}

bool tspi_cast(const convex *a, dvec3 travel, const convex *b, sweep_result *met) {
    convex exact = *b;
    exact.skin = 0;
    if (!tspi_sweep(a, travel, &exact, 0, met) || (met->fraction == 0 && met->gap < 0)) {
        return false;
    }
    double closing = -dv_dot(met->normal, travel);
    if (closing <= 0 || met->gap > closing * (1 - met->fraction)) {
        return false;
    }
    double rest = met->gap / closing;
    met->fraction += rest;
    met->nearest = dv_add_scaled(met->nearest, travel, rest);
    return true;
}
