/* Finds the channels that are never blended, from a sample of each node's drawn poses.
 *
 * In a single frame, a small step hides within the tolerances, and a large one looks like a time
 * error. Over the whole trace it is obvious. Such a channel then says nothing of the time. */
#include "delay.h"

#define PRIME_STRIDE 2654435761ULL /* above any frame count, so that it visits each frame once */
#define TRIES_PER_HELD 24          /* frames to try for each pose that is found held at a tick */
#define FEWEST_HELD 8              /* poses between ticks; and at most one may be blended */
#define ENOUGH_HELD 48
/* The fraction of a tick's motion that still counts as being at its end. In a world-space log, a
 * stepped wheel on a blended car comes no nearer than this. */
#define NEAR_END 0.05F
#define MID_TICK (3 * NEAR_END)

/* Whether the channel has the value of one of its ticks. */
static bool is_at_tick(const analysis *work, const observation *obs, channel c) {
    const residual *res = &obs->residuals[c];
    float progress = obs->fraction + res->along / res->speed;
    bool at_end = fabsf(progress - roundf(progress)) < NEAR_END && fabsf(progress - 0.5F) < 2;
    /* Whole turns can pass any angle at any fraction. */
    bool may_wind =
        c == ROTATION && (obs->segment->has_rate ? obs->segment->aliases : res->speed > 1);
    return (at_end && !may_wind) || tspi_is_held(work, obs, c, false);
}

bool tspi_step_is_visible(const analysis *work, const observation *obs, channel c) {
    return obs->segment->kind == SEGMENT_BLEND &&
           obs->residuals[c].speed > step_tolerance(work, obs, c) &&
           fraction_to_nearest_tick(obs) * obs->span > time_slack(work);
}

/* Whether any blend, even a curved one or one on the short arc, would be away from both ticks. */
static bool blend_would_show(const analysis *work, const observation *obs, channel c) {
    float distance = c == ROTATION ? tsp_quat_angle_between(obs->segment->from.rotation,
                                                            obs->to->sample.pose.rotation)
                                   : obs->residuals[c].speed;
    return tspi_step_is_visible(work, obs, c) && fraction_to_nearest_tick(obs) > MID_TICK &&
           distance * fraction_to_nearest_tick(obs) > 2 * obs->residuals[c].noise + SAME_VALUE;
}

static bool is_stepped(const analysis *work, uint32_t node, channel c, delay_model model) {
    size_t held = 0;
    size_t blended = 0;
    size_t frames = work->frame_count;
    for (size_t n = 0;
         n < frames && n < TRIES_PER_HELD * (held + 1) && blended < 2 && held < ENOUGH_HELD; n++) {
        size_t frame = (size_t)(n * PRIME_STRIDE % frames);
        const drawn_pose *row = tspi_drawn_pose(work, node, frame);
        observation obs;
        if (row && observe_at_delay(work, row, model, &obs) && obs.segment->kind == SEGMENT_BLEND &&
            2 * obs.segment->paths[c].along < obs.residuals[c].speed) {
            /* A node with a delay of its own is between its ticks when the rest are at theirs. */
            bool at_tick = is_at_tick(work, &obs, c);
            held += at_tick && blend_would_show(work, &obs, c);
            blended += !at_tick;
        }
    }
    return held >= FEWEST_HELD && blended < 2;
}

bool tspi_find_stepped(analysis *work, delay_model model) {
    bool any = false;
    for (uint32_t node = 0; node < work->node_count; node++) {
        track *of = &work->tracks[node];
        for (channel c = 0; c < CHANNELS; c++) {
            of->stepped[c] = of->travel[c] > 0 && is_stepped(work, node, c, model);
            any |= of->stepped[c];
        }
    }
    return any;
}
