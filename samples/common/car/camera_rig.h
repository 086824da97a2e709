/* The cameras that follow a car. They are frame logic, and read only what is drawn. */
#ifndef COMMON_CAR_CAMERA_RIG_H
#define COMMON_CAR_CAMERA_RIG_H

#include "car.h"

#include <truespin/chase.h>

/* A collision category for posts and trunks, which a camera looks past instead of dodging. */
#define SLENDER_CATEGORY 4U

typedef enum camera_kind {
    CAMERA_CHASE,
    CAMERA_COCKPIT,
    CAMERA_OVERHEAD,
    CAMERA_WHEEL, /* beside the car, to watch its wheels */
    CAMERA_COUNT
} camera_kind;

/* All zeros is the chase camera. */
typedef struct camera_rig {
    int kind;    /* a camera_kind; change it at any time */
    float orbit; /* rad that the player has looked round, to the left */
    int last_kind;
    tsp_chase chase;
    tsp_follower feel; /* X widens the view, Y is the share of the way back that is clear, and Z is
                          the orbit */
    tsp_follower up;   /* the chase camera's, which goes round a loop with the car */
} camera_rig;

const char *camera_name(int kind);

/* The view in this frame. Call it after tsp_scene_update(). The chase keeps the picture's time;
 * looking round goes by `frame_seconds` of real time, so it works in a pause. */
tsp_view camera_follow(camera_rig *rig, const sample_car *car, double frame_seconds);

#endif
