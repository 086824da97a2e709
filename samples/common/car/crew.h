/* The skeletons that ride a car: a driver with both hands on the wheel, an antenna and mud flaps.
 */
#ifndef COMMON_CAR_CREW_H
#define COMMON_CAR_CREW_H

#include "look.h"

#include "common/doll.h"

#include <truespin/modifier.h>

#define CREW_PALM 0.06F /* m from the wrist to where a hand of size 1 grips */

/* All zeros is a crew of nobody. */
typedef struct car_crew {
    tsp_renderer *renderer;
    tsp_scene *scene;
    doll person, antenna, flap;
    /* The antenna, the flaps, and last the driver if there is one. */
    tsp_skeleton *skeletons[6];
    size_t count;
    tsp_skeleton *driver;
    tsp_modifier *headless; /* shrinks his head to nothing */
    tsp_node_id gaze;
} car_crew;

/* Its nodes go under the car's, and are destroyed with them. The steering must be straight. */
car_crew crew_create(tsp_renderer *renderer, tsp_scene *scene, const tsp_vehicle_def *def,
                     const car_fittings *fit, const car_nodes *nodes);
void crew_destroy(car_crew *crew);

/* In a tick: the driver looks into the turn. */
void crew_tick(car_crew *crew, float steer_angle);

/* After tsp_scene_update(). `first_person` makes room for a camera in the driver's head. */
void crew_update(car_crew *crew, bool first_person);

void crew_draw(const car_crew *crew, const tsp_frame *frame);

#endif
