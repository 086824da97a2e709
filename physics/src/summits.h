/* Small triangles under a face of a box. Only their corners can touch it, so they need no sweep,
 * and of all those corners a few hold the face up: the summits. */
#ifndef PHYSICS_SUMMITS_H
#define PHYSICS_SUMMITS_H

#include "sweep.h"

enum {
    BOX_FACES = 6,
    SUMMITS = 5
};

typedef struct summits {
    const convex *box;
    dvec3 travel; /* in the box's frame, as are the points */
    double margin;
    unsigned faces; /* bit i is set if face i has any */
    struct {
        dvec3 point;
        double rank;
    } best[BOX_FACES][SUMMITS];
} summits;

static inline void summits_begin(summits *found, const convex *box, dvec3 travel, double margin) {
    found->box = box;
    found->travel = dm_unapply(&box->axes, travel);
    found->margin = margin;
    found->faces = 0;
}

/* Takes in a triangle that stays under one face all along the travel. False if it does not. */
bool tspi_summits_take(summits *found, const convex *triangle);

/* The contact of one of `faces`. */
void tspi_summits_patch(const summits *found, uint32_t face, patch *contact);

#endif
