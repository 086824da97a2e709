/* The chase camera, and the critically damped spring that it follows its subject with. */
#include <truespin/chase.h>

#include "base/elementary.h"

/* The camera follows this share of the subject's pitch, which is enough to see up a hill. */
static const float PITCH_SHARE = 0.4F;

/* Advances one coordinate of x'' = w² (goal − x) − 2 w x' exactly, while the goal moves evenly from
 * `from` to `to`. The distance of x from its steady place behind the goal decays as (a + b t)
 * exp(−w t). */
static void step_spring(float *value, float *rate, double from, double to, double lag,
                        double seconds) {
    double w = 2 / lag;
    double slope = (to - from) / seconds;
    double a = *value - (from - slope * lag);
    double b = *rate - slope + w * a;
    double decay = det_exp(-w * seconds);
    *value = (float)(to - slope * lag + (a + b * seconds) * decay);
    *rate = (float)(slope + (b - w * (a + b * seconds)) * decay);
}

tsp_vec3 tsp_follower_step(tsp_follower *follower, tsp_vec3 goal, float lag, double seconds) {
    tsp_follower *f = follower;
    if (!tsp_vec3_is_finite(goal)) {
        return f->value;
    }
    if (!(lag > 0) || isinf(lag)) {
        *f = (tsp_follower){.value = goal};
    } else if (seconds > 1e-9 && isfinite(seconds)) {
        step_spring(&f->value.x, &f->rate.x, f->goal.x, goal.x, lag, seconds);
        step_spring(&f->value.y, &f->rate.y, f->goal.y, goal.y, lag, seconds);
        step_spring(&f->value.z, &f->rate.z, f->goal.z, goal.z, lag, seconds);
    }
    f->goal = goal;
    return f->value;
}

tsp_chase tsp_default_chase(void) {
    return (tsp_chase){.distance = 6.5F,
                       .height = 2.4F,
                       .look_height = 1,
                       .turn_lag = 0.35F,
                       .rise_lag = 0.15F,
                       .lens = tsp_default_lens()};
}

tsp_view tsp_chase_follow(tsp_chase *chase, tsp_pose subject, double frame_seconds) {
    if (tsp_pose_is_finite(subject)) {
        tsp_vec3 forward = tsp_quat_rotate(subject.rotation, tsp_v3(0, 0, 1));
        forward.y *= PITCH_SHARE;
        float lag = chase->started ? 1 : 0;
        tsp_follower_step(&chase->heading, forward, lag * chase->turn_lag, frame_seconds);
        tsp_follower_step(&chase->place, subject.position, lag * chase->rise_lag, frame_seconds);
        chase->started = true;
    }
    tsp_vec3 target = chase->place.goal;
    tsp_vec3 eye =
        tsp_vec3_add_scaled(target, tsp_vec3_normalize(chase->heading.value), -chase->distance);
    eye.y += chase->place.value.y - target.y + chase->height;
    target.y = chase->place.value.y + chase->look_height;
    tsp_view view = tsp_view_look_at(eye, target);
    view.lens = chase->lens;
    return view;
}

tsp_view tsp_chase_follow_node(tsp_chase *chase, tsp_scene *scene, tsp_node_id subject,
                               double frame_seconds) {
    chase->started &= !tsp_node_jumped_in_frame(scene, subject);
    /* The camera keeps only its height between frames, so only a vertical shift of the origin needs
     * undoing. */
    float level = (float)tsp_scene_origin(scene).y;
    tsp_pose pose = tsp_node_drawn_pose(scene, subject);
    pose.position.y += level;
    tsp_view view = tsp_chase_follow(chase, pose, frame_seconds);
    view.position.y -= level;
    return view;
}
