/* Measures one drawn pose against the segment that it should be on. */
#ifndef CHECK_OBSERVATION_H
#define CHECK_OBSERVATION_H

#include "segment.h"

/* How far one channel is from the linear blend, in the units of its path. */
typedef struct residual {
    tsp_vec3 offset;
    float along;
    float across;
    float speed;           /* the length of the chord */
    float noise;           /* what rounding alone can do; infinite if the channel cannot be read */
    float tolerance_along; /* the fixed allowance, on top of the path's own bounds */
    float tolerance_across;
} residual;

/* A drawn pose, placed on its segment. */
typedef struct observation {
    const drawn_pose *row;
    const keyframe *to;
    const segment *segment;
    size_t tick;
    float span;
    float fraction;
    float metres;   /* the length of a unit of the parent's frame */
    tsp_pose local; /* as drawn, in the frame of the parent as drawn */
    residual residuals[CHANNELS];
} observation;

static inline float fraction_to_nearest_tick(const observation *obs) {
    return fminf(obs->fraction, 1 - obs->fraction);
}

/* The user's tolerance, in the units of the channel's path. */
static inline float channel_tolerance(const analysis *work, const observation *obs, channel c) {
    const tsp_checker_def *def = work->def;
    return (float)(c == POSITION   ? def->distance / obs->metres
                   : c == ROTATION ? def->angle
                                   : def->scale);
}

/* The least step or judder that is seen. The angle tolerance is wide because correct blends differ,
 * but a sixth of it, 0.5°, moves a point 1 m away by 1 cm, and shakes a camera. */
static inline float step_tolerance(const analysis *work, const observation *obs, channel c) {
    return channel_tolerance(work, obs, c) / (c == ROTATION ? 6 : 1);
}

/* The most seconds by which a pose is early or late, and not misplaced: three steps, or 0.15. */
static inline double time_error_limit(double step) {
    return fmax(0.15, 3 * step);
}

/* The first tick at or after an instant, or else the last tick. */
size_t tspi_tick_at(const analysis *work, double instant);

/* Measures a pose as if it showed that instant. Returns false if it or its parent is missing. */
bool tspi_observe(const analysis *work, const drawn_pose *row, double instant, observation *obs);

/* How far the channel may be from the linear blend, along its chord. */
float tspi_allowed_along(const observation *obs, channel c);

/* Whether the channel is within the bounds of a blended segment. */
bool tspi_channel_fits(const observation *obs, channel c);

/* Whether the pose is where its segment allows, whatever the segment's kind. */
bool tspi_fits(const analysis *work, const observation *obs);

/* The channel's offset from the Hermite curve, which is the likeliest motion. */
tsp_vec3 tspi_offset_from_curve(const observation *obs, channel c);

/* The distance to the linear blend or to the Hermite curve, whichever is less. */
float tspi_channel_error(const observation *obs, channel c);

/* The angle from the drawn rotation to a slerp of the segment. */
float tspi_angle_to_short_arc(const observation *obs);

/* For a node that need not be blended: how far it is, beyond all tolerance, both from the motion
 * that leaves the start and from that which arrives at the end. It is above 0 for a streak. */
float tspi_streak_distance(const analysis *work, const observation *obs, channel c);

/* The seconds by which a pose is ahead on its own path, or 0 if no nearby instant fits it. */
float tspi_find_time_error(const analysis *work, const observation *first, double instant);

/* Whether the channel has the value of a nearby tick, in the parent's frame or in the world. */
bool tspi_is_held(const analysis *work, const observation *obs, channel c, bool in_world);

/* stepped.c: whether the pose is between two ticks that differ enough for a step to be seen. */
bool tspi_step_is_visible(const analysis *work, const observation *obs, channel c);

#endif
