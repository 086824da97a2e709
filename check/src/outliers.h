/* Records the drawn poses of a frame that are out of bounds. */
#ifndef CHECK_OUTLIERS_H
#define CHECK_OUTLIERS_H

#include "observation.h"

/* One channel's drawn motion over a run of whole ticks. Rates are per tick. */
typedef struct ripple {
    tsp_vec3 velocity; /* in the last frame */
    tsp_vec3 travel;
    tsp_vec3 speeding; /* the summed changes of velocity */
    tsp_vec3 wave[2];  /* the same, times the cosine and the sine of the tick's phase */
    tsp_vec3 last_wave[2];
    int moves;        /* frames in which it moved */
    int repeats;      /* runs in a row that juddered alike */
    float time_error; /* s, in the last of those */
} ripple;

typedef struct judder_state {
    tsp_pose pose; /* in the last frame, relative to the parent */
    size_t tick;   /* where this run began */
    uint32_t next_frame;
    int frames;
    ripple ripples[2];
} judder_state;

/* What is remembered of a node from frame to frame. */
typedef struct node_state {
    const drawn_pose *row; /* its latest drawn pose */
    observation now;
    bool judged;     /* `now` is the observation of that row */
    bool moving;     /* it is on a blended segment that moves */
    bool frozen;     /* it has not moved since the frame before */
    size_t appeared; /* the tick in which it was first drawn after an absence, or 0 */

    bool good; /* its last judged pose was blended and within bounds */
    size_t last_tick;
    float last_fraction;
    float last_along[CHANNELS];
    float last_across[CHANNELS];
    uint32_t last_outlier[CHANNELS]; /* valid once the track has a first outlier */
    judder_state judder;
} node_state;

/* judder.c: follows a node that is off through another frame, and reports jitter if it judders. */
void tspi_judge_judder(analysis *work, node_state *node);

/* Records or reports what is wrong with each pose of the frame, and sets its time error. */
void tspi_find_outliers(analysis *work, node_state *nodes, size_t frame);

#endif
