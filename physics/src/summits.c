#include "summits.h"

/* A summit is what the face would meet first if it lay level, or dipped this steeply to a corner.
 */
static const double DIP = 0.01;
/* The cosine of the most that a triangle may lean from the face. A steeper one may be part of a
 * ramp, which will turn the box away before the face gets there. */
static const double FACING = 0.9;
/* m: a corner that is deeper in the box may be leaving by another way. */
static const double DEEPEST = 0.01;

/* A vector of the box's frame, with its part out of a face as Z. */
static dvec3 seen_from(uint32_t face, dvec3 v) {
    const double parts[5] = {v.x, v.y, v.z, v.x, v.y};
    const double *from = &parts[face / 2];
    return dv3(from[1], from[2], face % 2 ? -from[0] : from[0]);
}

static void offer(summits *found, uint32_t face, dvec3 point) {
    dvec3 p = seen_from(face, point);
    const double dips[SUMMITS] = {0, p.x + p.y, p.x - p.y, -p.x + p.y, -p.x - p.y};
    for (int i = 0; i < SUMMITS; i++) {
        double rank = DIP * dips[i] - p.z;
        if (!(found->faces >> face & 1U) || rank > found->best[face][i].rank) {
            found->best[face][i].point = point;
            found->best[face][i].rank = rank;
        }
    }
    found->faces |= 1U << face;
}

bool tspi_summits_take(summits *found, const convex *triangle) {
    const convex *box = found->box;
    dvec3 origin = dv_sub(triangle->position, box->position);
    dvec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = dm_unapply(&box->axes, dv_add(triangle->triangle[i], origin));
    }
    uint32_t face = box_face(dv_sub(dv_abs(corners[0]), box->half), corners[0]);
    dvec3 half = dv_abs(seen_from(face, box->half));
    dvec3 moved = seen_from(face, dv_scale(found->travel, 0.5));
    dvec3 room = dv_sub(dv_sub(half, dv_abs(moved)), dv_splat(found->margin));
    for (int i = 0; i < 3; i++) {
        dvec3 p = seen_from(face, corners[i]);
        if (fabs(p.x - moved.x) > room.x || fabs(p.y - moved.y) > room.y ||
            p.z < half.z - DEEPEST) {
            return false;
        }
    }
    dvec3 normal =
        seen_from(face, dv_cross(dv_sub(corners[1], corners[0]), dv_sub(corners[2], corners[0])));
    if (normal.z * normal.z < FACING * FACING * dv_length2(normal)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        offer(found, face, corners[i]);
    }
    return true;
}

void tspi_summits_patch(const summits *found, uint32_t face, patch *contact) {
    const convex *box = found->box;
    double height = fabs(seen_from(face, box->half).z);
    double most_gap = dmax(seen_from(face, found->travel).z, 0) + found->margin;
    contact->normal = dv_neg(convex_face_normal(box, face));
    contact->count = 0;
    for (int i = 0; i < SUMMITS; i++) {
        dvec3 point = found->best[face][i].point;
        double gap = seen_from(face, point).z - height;
        if (gap < most_gap) {
            point = dv_add(box->position, dm_apply(&box->axes, point));
            tspi_patch_add(contact, dv_add_scaled(point, contact->normal, gap), gap);
        }
    }
}
