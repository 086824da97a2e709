/* The animated skeletons on a car: a driver with both hands on the wheel, an antenna and mud
 * flaps. */
#ifndef KIT_CREW_H
#define KIT_CREW_H

#include "modelling/doll_parts.h"

#include <truespin/drawn_car.h>
#include <truespin/modifier.h>

#define CREW_PALM 0.06F /* m from the wrist to where a hand of size 1 grips */

typedef struct tsp_crew {
    tsp_host host;
    tsp_renderer *renderer;
    tsp_scene *scene;
    tsp_doll person, antenna, flap;
    /* The antenna, the flaps, and last the driver if there is one. */
    tsp_skeleton *skeletons[6];
    size_t count;
    tsp_skeleton *driver;
    tsp_modifier *hide_head; /* scales the driver's head to zero */
    tsp_node_id gaze;        /* the point that the driver looks at */
} car_crew;

/* Creates the crew. Its nodes are children of the car's, so destroy it before the vehicle. The
 * steering wheel must be centred. On failure `*crew` holds what was made, for tspi_crew_destroy().
 */
tsp_result tspi_crew_create(const tsp_drawn_car *car, car_crew **crew);

/* This and the next three do nothing for NULL. */
void tspi_crew_destroy(car_crew *crew);

/* Makes the driver look into the turn. Call it in each tick. */
void tspi_crew_tick(car_crew *crew, float steer_angle);

/* Poses the skeletons for this frame. Call it after tsp_scene_update(). `first_person` hides the
 * driver's head, so that a camera can be placed there. */
tsp_result tspi_crew_update(car_crew *crew, bool first_person);

/* Hides or shows the driver's head for another view of the same frame. No time passes. */
void tspi_crew_hide_head(car_crew *crew, bool hidden);

void tspi_crew_draw(const car_crew *crew, const tsp_frame *frame);

#endif
