/* Shows a replay: as a ghost beside the race, or played back with cameras of its own. */
#ifndef RACER_VIEWER_H
#define RACER_VIEWER_H

#include "common/sample.h"

#include <truespin/game.h>
#include <truespin/replay.h>

/* All zeros shows nothing. */
typedef struct viewer {
    tsp_replay *replay;
    tsp_car_look *looks[TSP_MAX_RACE_CARS];
    tsp_car_nodes nodes[TSP_MAX_RACE_CARS];
    int car;     /* the one followed, or the ghost */
    int camera;  /* which of the cameras is in use */
    int speed;   /* its place in the list of speeds */
    double time; /* s into the replay */
} viewer;

/* Whom a viewer follows, and which cars it can draw. */
typedef enum viewer_kind {
    VIEW_RACE,    /* all cars, following the player's */
    VIEW_PLAYER,  /* only the player's car */
    VIEW_QUICKEST /* only the car with the best lap */
} viewer_kind;

/* Opens a file, in place of any other. `shared_look` is NULL, or the look of a car that all of its
 * cars are copies of. */
tsp_result viewer_open(viewer *shown, const char *path, viewer_kind kind, tsp_car_look *shared_look,
                       const tsp_loop *app, tsp_error *error);

void viewer_close(viewer *shown);

/* The followed car's best lap in s, or 0 if there is none. */
double viewer_best_lap(const viewer *shown);

/* Draws the followed car as a ghost, so many seconds into its best lap. */
void viewer_draw_ghost(viewer *shown, double seconds);

/* Reads the keys, and advances the replay by one frame. */
void viewer_update(viewer *shown, const tsp_loop *app);

/* Draws all cars, and returns the view of the followed one. */
tsp_view viewer_draw(const viewer *shown, const tsp_track *track);

void viewer_draw_hud(const viewer *shown, tsp_renderer *renderer);

#endif
