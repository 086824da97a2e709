/* A replay on show: as a ghost beside the race, or as a film with cameras of its own. */
#ifndef RACER_THEATRE_H
#define RACER_THEATRE_H

#include "game.h"

/* All zeros shows nothing. */
typedef struct theatre {
    tsp_replay *replay;
    car_look *looks[TSP_MAX_RACE_CARS];
    car_nodes nodes[TSP_MAX_RACE_CARS];
    int car;     /* the one followed, or the ghost */
    int camera;  /* setting */
    int pace;    /* setting: 0 plays, and each step up or down is another of the speeds */
    double time; /* s into the replay */
} theatre;

/* Opens a file, in place of any other, and follows the car with the best lap. `twin` is NULL, or
 * the look of a car that all of its cars are copies of. */
void theatre_open(theatre *show, const char *path, car_look *twin, const sample *app);

/* Follows the first car that a person drove, if there is one. */
void theatre_follow_player(theatre *show);

void theatre_close(theatre *show);

/* The followed car's best lap in s, or 0 if there is none. */
double theatre_best_lap(const theatre *show);

/* Queues that car as a ghost, so many seconds into that lap. */
void theatre_draw_ghost(theatre *show, double seconds);

/* Reads the keys and plays on. */
void theatre_update(theatre *show, const sample *app);

/* Queues all cars, and returns the view of the followed one. */
tsp_view theatre_draw(const theatre *show, const tsp_track *track);

void theatre_draw_hud(const theatre *show, tsp_renderer *renderer);

#endif
