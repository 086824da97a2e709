/* What contacts.c and mesh_contacts.c share. */
#ifndef PHYSICS_CONTACTS_H
#define PHYSICS_CONTACTS_H

#include "state.h"

/* m: surfaces this near a point meet there. */
static const double CRACK = 0.005;

/* Two bodies whose contacts are being found. */
typedef struct pairing {
    tsp_world *world;
    uint32_t a, b;
    dvec3 travel; /* of a, as b sees it */
    double margin;
    bool tumbles; /* either of them */
    size_t first_contact;
} pairing;

/* Adds a contact, or adds to the pair's contact that has the same normal. */
void tspi_add_patch(pairing *pair, const patch *found, const tsp_surface *surface);

/* Adds the contacts of one of a's shapes with the triangles of b. */
void tspi_meet_mesh(pairing *pair, const convex *shape);

#endif
