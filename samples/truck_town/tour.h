/* Cars that drive themselves: the tour, the stunts and the traffic. They decide at every step, so
 * they take the same path at any tick rate. */
#ifndef TRUCK_TOWN_TOUR_H
#define TRUCK_TOWN_TOUR_H

#include "town/town.h"

typedef struct tourist {
    const tsp_world *world;
    const road *way; /* NULL runs a stunt, unless it `roams` */
    bool roams;
    int direction; /* along the road: 1 or −1 */
    float speed;   /* m/s that it cruises at */
    float stop_x;  /* m: a stunt runs along −X, and is over here */
} tourist;

/* A tsp_driver; `driver` is a tourist. */
tsp_controls tourist_drive(void *driver, const tsp_vehicle *vehicle, double time, double seconds);

/* The place in the right-hand lane that is nearest to a placement, facing its way. */
tsp_placement lane_placement(const road *way, tsp_placement near, int *direction);

#endif
