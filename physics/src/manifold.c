/* Builds contact manifolds, by clipping the two features (faces or edges) that face each other. */
#include "sweep.h"

#include "base/memory.h"

/* Twice the area of a triangle, seen along the normal; positive if it winds anticlockwise. */
static double area_of(const manifold *contact, uint32_t a, uint32_t b, uint32_t c) {
    const dvec3 *p = contact->points;
    return dv_dot(dv_cross(dv_sub(p[b], p[a]), dv_sub(p[c], p[a])), contact->normal);
}

/* How much point i would enlarge the first `count` chosen points: a length squared, or an area. */
static double coverage_gain(const manifold *contact, const uint32_t *chosen, int count,
                            uint32_t i) {
    if (count == 1) {
        return dv_length2(dv_sub(contact->points[i], contact->points[chosen[0]]));
    }
    double gain = fabs(area_of(contact, chosen[0], chosen[1], i));
    if (count == 3) {
        gain += fabs(area_of(contact, chosen[1], chosen[2], i)) +
                fabs(area_of(contact, chosen[2], chosen[0], i)) -
                fabs(area_of(contact, chosen[0], chosen[1], chosen[2]));
    }
    return gain;
}

void tspi_manifold_reduce(manifold *contact) {
    if (contact->count <= MANIFOLD_POINTS) {
        return;
    }
    const dvec3 *p = contact->points;
    uint32_t chosen[MANIFOLD_POINTS] = {0};
    dvec3 middle = dv3(0, 0, 0);
    for (uint32_t i = 0; i < contact->count; i++) {
        middle = dv_add_scaled(middle, p[i], 1.0 / contact->count);
    }
    for (int k = 0; k < MANIFOLD_POINTS; k++) {
        double best = -INFINITY;
        for (uint32_t i = 0; i < contact->count; i++) {
            /* Among points about as deep, start from an outer one. */
            double score = k == 0 ? 1e-3 * dv_distance(p[i], middle) - contact->gaps[i]
                                  : coverage_gain(contact, chosen, k, i);
            /* A point with a wider gap carries no load yet, so it is worth less. */
            if (k > 0 && !contact->tumbles) {
                score /= 1 + 1000 * fabs(contact->gaps[i] - contact->gaps[chosen[0]]);
            }
            if (score > best) {
                best = score;
                chosen[k] = i;
            }
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        if (i == chosen[0] || i == chosen[1] || i == chosen[2] || i == chosen[3]) {
            contact->points[kept] = contact->points[i];
            contact->gaps[kept++] = contact->gaps[i];
        }
    }
    contact->count = kept;
}

void tspi_manifold_add(manifold *contact, dvec3 point, double gap) {
    for (uint32_t i = 0; i < contact->count; i++) {
        if (dv_length2(dv_sub(point, contact->points[i])) < 1e-7) {
            contact->gaps[i] = dmin(gap, contact->gaps[i]);
            return;
        }
    }
    if (contact->count == MANIFOLD_CAPACITY) {
        tspi_manifold_reduce(contact);
    }
    contact->points[contact->count] = point;
    contact->gaps[contact->count++] = gap;
}

/* Clips a polygon by a plane (Sutherland–Hodgman), keeping the side that `inward` points to.
 * Returns false, and leaves `to` alone, if that would cut nothing off. */
static bool clip(const polygon *from, dvec3 on_plane, dvec3 inward, polygon *to) {
    double sides[COUNT_OF(from->corners)];
    double least = 0;
    uint32_t count = from->count;
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = dv_dot(dv_sub(from->corners[i], on_plane), inward);
        least = dmin(least, sides[i]);
    }
    if (!(least < 0)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0, last = count - 1; i < count && kept + 2 <= COUNT_OF(sides); last = i++) {
        /* A segment has one edge, not two. */
        if ((sides[i] < 0) != (sides[last] < 0) && (i > 0 || count > 2)) {
            to->corners[kept++] = dv_lerp(from->corners[last], from->corners[i],
                                          sides[last] / (sides[last] - sides[i]));
        }
        to->corners[kept] = from->corners[i];
        kept += sides[i] >= 0;
    }
    to->count = kept;
    return true;
}

/* Cuts `shape` to what lies over `base`, seen along `up`, and returns it or `spare`. */
static const polygon *clip_over(polygon *shape, const polygon *base, dvec3 up, polygon *spare) {
    for (uint32_t i = 0, last = base->count - 1; i < base->count; last = i++) {
        dvec3 edge = dv_sub(base->corners[i], base->corners[last]);
        if (clip(shape, base->corners[last], base->count > 2 ? dv_cross(up, edge) : edge, spare)) {
            polygon *clipped = spare;
            spare = shape;
            shape = clipped;
        }
    }
    return shape;
}

/* How well a feature serves as the reference face, from which the other's points are measured. */
static double reference_score(const polygon *feature, const polygon *other, dvec3 up) {
    if (feature->count > 2) {
        return dv_dot(feature->normal, up);
    }
    if (feature->count < 2 || other->count != 2) {
        return 0;
    }
    dvec3 own = dv_unit_or(dv_sub(feature->corners[1], feature->corners[0]), up);
    dvec3 others = dv_unit_or(dv_sub(other->corners[1], other->corners[0]), up);
    return fabs(dv_dot(own, others)) > PARALLEL_COSINE && fabs(dv_dot(own, up)) < 0.05 ? 0.5 : 0;
}

void tspi_manifold_on_plane(const convex *a, dvec3 on_plane, dvec3 normal, double least_gap,
                            double most_gap, manifold *contact) {
    polygon feature;
    tspi_convex_feature(a, dv_neg(normal), &feature);
    contact->normal = normal;
    contact->count = 0;
    for (uint32_t i = 0; i < feature.count; i++) {
        double gap = dv_dot(dv_sub(feature.corners[i], on_plane), normal);
        if (gap > least_gap && gap < most_gap) {
            tspi_manifold_add(contact, feature.corners[i], gap);
        }
    }
    tspi_manifold_reduce(contact);
}

void tspi_manifold_between(const convex *a, dvec3 travel, const convex *b, const sweep_result *met,
                           double margin, manifold *contact) {
    convex moved = *a;
    dvec3 shift = dv_scale(travel, met->fraction);
    moved.position = dv_add(a->position, shift);
    dvec3 normal = met->normal;
    polygon of_a;
    polygon of_b;
    polygon spare;
    tspi_convex_feature(&moved, dv_neg(normal), &of_a);
    tspi_convex_feature(b, normal, &of_b);
    double fit_a = reference_score(&of_a, &of_b, dv_neg(normal));
    double fit_b = reference_score(&of_b, &of_a, normal);
    bool on_b = fit_b >= fit_a - 1e-6;
    const polygon *base = on_b ? &of_b : &of_a;
    double fit = on_b ? fit_b : fit_a;
    double sign = on_b ? 1 : -1;
    dvec3 up = fit > PARALLEL_COSINE ? base->normal : dv_scale(normal, sign);

    contact->normal = dv_scale(up, sign);
    contact->count = 0;
    double travelled = dmax(-dv_dot(contact->normal, shift), 0);
    double most_gap = dmax(-dv_dot(contact->normal, travel), 0) + margin;
    double least = INFINITY;
    if (fit > 0.2) {
        const polygon *over = clip_over(on_b ? &of_a : &of_b, base, up, &spare);
        double slant = 1 / dv_dot(base->normal, up);
        for (uint32_t i = 0; i < over->count; i++) {
            dvec3 point = over->corners[i];
            double gap = dv_dot(dv_sub(point, base->corners[0]), base->normal) * slant;
            least = dmin(least, gap);
            if (gap + travelled < most_gap) {
                point = on_b ? point : dv_add_scaled(point, up, -gap);
                tspi_manifold_add(contact, dv_sub(point, shift), gap + travelled);
            }
        }
    }
    /* Curved shapes, and corners that pass each other, may be nearest outside both features. */
    if (met->nearest_gap < least - 1e-3 && met->nearest_gap + travelled < most_gap) {
        contact->normal = contact->count > 0 ? contact->normal : normal;
        tspi_manifold_add(contact, dv_sub(met->nearest, shift), met->nearest_gap + travelled);
    }
    tspi_manifold_reduce(contact);
}
