/* Where and when a moving convex shape meets a still one, and the points at which they touch. */
#ifndef PHYSICS_SWEEP_H
#define PHYSICS_SWEEP_H

#include "convex.h"

/* The best dividing plane between `a` and `b`, when `a` has gone `fraction` of its travel. */
typedef struct meeting {
    double fraction;
    dvec3 normal; /* from b to a */
    double gap;   /* between the two along the normal; negative if they overlap */
    bool touches; /* false if `a` only comes within the margin */
    /* The nearest point of `a` with its corners rounded, and the gap there. Not known, with an
     * infinite gap, between two boxes. */
    dvec3 nearest;
    double nearest_gap;
} meeting;

/* False if `a` stays more than `margin` from `b`. The normal is that of the moment of touching,
 * so shapes that pass close by each other are not taken to collide. */
bool tspi_sweep(const convex *a, dvec3 travel, const convex *b, double margin, meeting *met);

/* For casts: the exact first touch, with `nearest` on b. False if they overlap at the start. */
bool tspi_cast(const convex *a, dvec3 travel, const convex *b, meeting *met);

/* Normals whose cosine is above this, 3° apart, count as one. */
#define SQUARE 0.9986

#define PATCH_POINTS 4
#define PATCH_ROOM 8

/* Contact points with one normal, as they are before `a` travels. */
typedef struct patch {
    dvec3 normal; /* from b to a */
    bool tumbles; /* any point may come down next; set it before adding them */
    uint32_t count;
    dvec3 points[PATCH_ROOM]; /* on a */
    double gaps[PATCH_ROOM];
} patch;

/* Adds a point. A full patch first keeps only those that hold it up best. */
void tspi_patch_add(patch *contact, dvec3 point, double gap);

/* Keeps at most PATCH_POINTS: the deepest, and those that span the largest area with it. */
void tspi_patch_reduce(patch *contact);

/* The points that `a` turns to a plane, of those with a gap in that range. */
void tspi_patch_on_plane(const convex *a, dvec3 on_plane, dvec3 normal, double least_gap,
                         double most_gap, patch *contact);

/* The points of a meeting that the travel brings within the margin. */
void tspi_patch_between(const convex *a, dvec3 travel, const convex *b, const meeting *met,
                        double margin, patch *contact);

#endif
