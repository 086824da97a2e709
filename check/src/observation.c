#include "observation.h"

/* The worst rounding error of a vector, and of an angle, as multiples of one number's. */
#define VECTOR_ERROR 1.75F
#define ANGLE_ERROR 4.0F
#define SKEW_ANGLE 0.8F /* rad by which a unit of skew may turn a child */
#define TIME_ERROR_ITERATIONS 6
#define MOST_CURVING 0.33F /* of its way along a line, by which an unblended node may leave it */
#define MOST_TURNING 1.5F  /* times its rates, by which it may turn */

size_t tspi_tick_at(const analysis *work, double instant) {
    const double *ticks = work->ticks;
    size_t low = 0;
    size_t high = work->tick_count - 1;
    double guess = ceil((instant - ticks[0]) / work->tick_seconds);
    if (guess >= 1 && guess <= (double)high) {
        size_t tick = (size_t)guess;
        if (ticks[tick - 1] < instant && instant <= ticks[tick]) {
            return tick;
        }
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ticks[middle] < instant) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool same_signs(tsp_vec3 a, tsp_vec3 b) {
    return a.x * b.x > 0 && a.y * b.y > 0 && a.z * b.z > 0;
}

/* Converts a world pose to the parent's frame, with the same signs of scale as `like`. It goes
 * through matrices, since engines differ on which axis of a mirrored pose is negative. */
static bool to_local(const tsp_pose *parent, const tsp_pose *like, tsp_pose *pose) {
    pose->rotation = tsp_quat_normalize(pose->rotation);
    if (!parent && same_signs(pose->scale, like->scale)) {
        return true;
    }
    tsp_mat4 matrix = tsp_pose_matrix(*pose);
    if (parent) {
        tsp_mat4 frame = tsp_pose_matrix(*parent);
        if (!tsp_mat4_invert(&frame, &frame)) {
            return false;
        }
        matrix = tsp_mat4_mul(&frame, &matrix);
    }
    *pose = tsp_mat4_decompose(&matrix, like, NULL);
    return tsp_pose_is_finite(*pose);
}

/* Sets each channel's noise: how far the rounding of both traces can move the local pose. */
static void propagate_rounding(const analysis *work, const tsp_pose *parent, observation *obs) {
    const rounding *tick_rounding = work->tick_rounding;
    const rounding *drawn = work->frame_rounding;
    const tsp_pose *world = &obs->row->pose;
    const tsp_pose *to = &obs->to->sample.pose;
    float position_size = fmaxf(max_abs(to->position), max_abs(obs->segment->from.position));
    float least_scale = fmaxf(min_abs(to->scale), LEAST_SCALE * max_abs(to->scale));
    float angle = ANGLE_ERROR * rounding_error(drawn[ROTATION], 1);
    float place = VECTOR_ERROR * rounding_error(drawn[POSITION], max_abs(world->position));
    float size = VECTOR_ERROR * rounding_error(drawn[SCALE], max_abs(world->scale));
    if (parent) {
        float least = min_abs(parent->scale);
        float scale_error = VECTOR_ERROR * rounding_error(drawn[SCALE], obs->metres) / least;
        /* A pose cannot hold shear, so it is less exact under an unevenly scaled parent. */
        float shear = expm1f(work->tracks[obs->to->parent].skew);
        float skew = work->tracks[obs->row->node].skew;
        float arm = tsp_vec3_length(obs->local.position);
        place += VECTOR_ERROR * rounding_error(drawn[POSITION], max_abs(parent->position));
        place = place / least + arm * (angle * obs->metres / least + scale_error + shear);
        angle = 2 * angle + SKEW_ANGLE * skew;
        size = size / least + least_scale * (scale_error + VECTOR_ERROR * expm1f(skew));
    }
    obs->residuals[POSITION].noise =
        place + VECTOR_ERROR * rounding_error(tick_rounding[POSITION], position_size);
    obs->residuals[ROTATION].noise =
        angle + ANGLE_ERROR * rounding_error(tick_rounding[ROTATION], 1);
    obs->residuals[SCALE].noise =
        (size + VECTOR_ERROR * rounding_error(tick_rounding[SCALE], max_abs(to->scale))) /
        fmaxf(least_scale, LEAST_SCALE * LEAST_SCALE);
    /* Where an axis has no length, or changes its sign, a matrix has many rotations. */
    if (!same_signs(obs->segment->from.scale, to->scale) || min_abs(world->scale) == 0) {
        obs->residuals[ROTATION].noise = INFINITY;
    }
}

/* Splits a channel's offset into parts along and across `axis`, and sets their tolerances. */
static void set_residual(const analysis *work, observation *obs, channel c, tsp_vec3 offset,
                         tsp_vec3 axis) {
    const channel_path *path = &obs->segment->paths[c];
    residual *res = &obs->residuals[c];
    res->noise = work->tracks[obs->row->node].stepped[c] ? INFINITY : res->noise;
    res->offset = offset;
    res->along = tsp_vec3_dot(offset, axis);
    res->across = tsp_vec3_length(perpendicular_part(offset, axis));
    res->speed = tsp_vec3_length(path->chord);
    float time_tolerance = (float)(work->def->time / obs->span);
    float time_noise = (float)(work->time_rounding / obs->span);
    float tolerance = channel_tolerance(work, obs, c);
    float fastest = res->speed + path->along;
    res->tolerance_along =
        res->noise + fastest * time_noise + fmaxf(tolerance, fastest * time_tolerance);
    res->tolerance_across =
        res->noise + path->across * time_noise + fmaxf(tolerance, path->across * time_tolerance);
}

bool tspi_observe(const analysis *work, const drawn_pose *row, double instant, observation *obs) {
    size_t tick = tspi_tick_at(work, instant);
    const keyframe *to = tspi_key_at(work, row->node, tick);
    if (!to || segment_of(work, to)->kind == SEGMENT_SKIPPED) {
        return false;
    }
    const segment *seg = segment_of(work, to);
    const drawn_pose *above =
        to->parent == NONE ? NULL : tspi_drawn_pose(work, to->parent, row->frame);
    const tsp_pose *parent = above ? &above->pose : NULL;
    double span = tick_span(work, tick);
    float fraction = (float)dclamp(1 - (work->ticks[tick] - instant) / span, 0, 1);
    tsp_pose straight = tspi_linear_blend(seg, to, fraction);
    obs->local = row->pose;
    if ((to->parent != NONE && !parent) || !to_local(parent, &straight, &obs->local)) {
        return false;
    }
    obs->row = row;
    obs->to = to;
    obs->segment = seg;
    obs->tick = tick;
    obs->span = (float)span;
    obs->fraction = fraction;
    obs->metres = parent ? max_abs(parent->scale) : 1;
    propagate_rounding(work, parent, obs);

    const tsp_pose *local = &obs->local;
    set_residual(work, obs, POSITION, tsp_vec3_sub(local->position, straight.position),
                 tsp_vec3_normalize(seg->paths[POSITION].chord));
    set_residual(work, obs, ROTATION, turn_between(straight.rotation, local->rotation),
                 seg->turned == 0 ? tsp_vec3_normalize(seg->swing)
                                  : tsp_vec3_scale(tsp_quat_rotate(straight.rotation, seg->axle),
                                                   copysignf(1, seg->turned)));
    set_residual(work, obs, SCALE, tspi_scale_change(seg, to, straight.scale, local->scale),
                 tsp_vec3_normalize(seg->paths[SCALE].chord));
    return true;
}

float tspi_allowed_along(const observation *obs, channel c) {
    return obs->segment->paths[c].along * fraction_to_nearest_tick(obs) +
           obs->residuals[c].tolerance_along;
}

bool tspi_channel_fits(const observation *obs, channel c) {
    const residual *res = &obs->residuals[c];
    return fabsf(res->along) <= tspi_allowed_along(obs, c) &&
           res->across <= obs->segment->paths[c].across * fraction_to_nearest_tick(obs) +
                              res->tolerance_across;
}

bool tspi_fits(const analysis *work, const observation *obs) {
    if (obs->segment->kind != SEGMENT_BLEND) {
        return tspi_streak_distance(work, obs, POSITION) <= 0 &&
               tspi_streak_distance(work, obs, ROTATION) <= 0;
    }
    return tspi_channel_fits(obs, POSITION) && tspi_channel_fits(obs, ROTATION) &&
           tspi_channel_fits(obs, SCALE);
}

tsp_vec3 tspi_offset_from_curve(const observation *obs, channel c) {
    const channel_path *path = &obs->segment->paths[c];
    float s = obs->fraction;
    tsp_vec3 offset =
        tsp_vec3_add_scaled(obs->residuals[c].offset,
                            tsp_vec3_lerp(path->start_slope, path->end_slope, s), -s * (1 - s));
    return c == ROTATION && tsp_vec3_length(offset) > TSP_PI
               ? tsp_quat_to_turn(tsp_quat_from_turn(offset))
               : offset;
}

float tspi_channel_error(const observation *obs, channel c) {
    return fminf(tsp_vec3_length(obs->residuals[c].offset),
                 tsp_vec3_length(tspi_offset_from_curve(obs, c)));
}

float tspi_angle_to_short_arc(const observation *obs) {
    tsp_quat from = obs->segment->from.rotation;
    tsp_vec3 arc = turn_between(from, obs->to->sample.pose.rotation);
    tsp_quat slerp = tsp_quat_mul(tsp_quat_from_turn(tsp_vec3_scale(arc, obs->fraction)), from);
    return tsp_quat_angle_between(slerp, obs->local.rotation);
}

/* How far a point is from the line from `start` to `start + motion`, less what curving allows. */
static float distance_from_ray(tsp_vec3 point, tsp_vec3 start, tsp_vec3 motion) {
    tsp_vec3 offset = tsp_vec3_sub(point, start);
    float length = tsp_vec3_length(motion);
    float share = length > 0 ? clamp(tsp_vec3_dot(offset, motion) / length / length, 0, 1) : 0;
    return tsp_vec3_distance(offset, tsp_vec3_scale(motion, share)) - MOST_CURVING * share * length;
}

/* The same for the line that runs both ways from `middle`. */
static float distance_from_line(tsp_vec3 point, tsp_vec3 middle, tsp_vec3 motion) {
    return fminf(distance_from_ray(point, middle, motion),
                 distance_from_ray(point, middle, tsp_vec3_scale(motion, -1)));
}

float tspi_streak_distance(const analysis *work, const observation *obs, channel c) {
    const segment *seg = obs->segment;
    const tsp_pose *to = &obs->to->sample.pose;
    if (c == ROTATION) {
        /* Only an announced jump says that the rotation jumped too. */
        if (obs->to->event != TSP_TICK_TELEPORT) {
            return 0;
        }
        float angle = fminf(tsp_quat_angle_between(obs->local.rotation, to->rotation),
                            tsp_quat_angle_between(obs->local.rotation, seg->from.rotation));
        return angle - MOST_TURNING * seg->paths[ROTATION].along - obs->to->detours[c] -
               obs->residuals[c].noise - CLEARLY * (float)work->def->angle;
    }
    tsp_vec3 at = obs->local.position;
    float away = fminf(distance_from_line(at, to->position, seg->end_velocity),
                       distance_from_line(at, seg->from.position, seg->start_velocity));
    if (seg->kind == SEGMENT_OFF || seg->kind == SEGMENT_BLEND) {
        away = fminf(away, distance_from_ray(at, seg->from.position, seg->paths[POSITION].chord));
    }
    return away - 2 * obs->to->detours[c] - obs->residuals[c].noise -
           CLEARLY * (float)work->def->distance / obs->metres;
}

/* A weighted least-squares estimate of how many ticks the pose is ahead. A fast spin looks the same
 * every turn, so it counts only once the position fits. */
static float estimate_ticks_ahead(const observation *obs) {
    bool ignore_spin = obs->segment->turned != 0 && !tspi_channel_fits(obs, POSITION);
    float sum = 0;
    float weights = 0;
    for (channel c = 0; c < CHANNELS; c++) {
        const residual *res = &obs->residuals[c];
        float allowed = tspi_allowed_along(obs, c);
        if (c != ROTATION || !ignore_spin) {
            sum += res->along * res->speed / (allowed * allowed);
            weights += res->speed * res->speed / (allowed * allowed);
        }
    }
    return weights > 0 ? sum / weights : 0;
}

float tspi_find_time_error(const analysis *work, const observation *first, double instant) {
    double limit = time_error_limit(fmax(first->span, work->frame_seconds));
    observation obs = *first;
    double time_error = 0;
    for (int step = 0; step < TIME_ERROR_ITERATIONS; step++) {
        double change = estimate_ticks_ahead(&obs) * obs.span;
        time_error += fmax(-limit / 2, fmin(change, limit / 2));
        if (change == 0 || fabs(time_error) > limit ||
            !tspi_observe(work, first->row, instant + time_error, &obs)) {
            return 0;
        }
        if (tspi_fits(work, &obs)) {
            return (float)time_error;
        }
    }
    return 0;
}

bool tspi_is_held(const analysis *work, const observation *obs, channel c, bool in_world) {
    const residual *res = &obs->residuals[c];
    const tsp_pose *drawn = in_world ? &obs->row->pose : &obs->local;
    float near = res->noise * (in_world && c == POSITION ? obs->metres : 1) + SAME_VALUE;
    size_t first = obs->tick < 2 ? 0 : obs->tick - 2;
    for (size_t tick = first; tick <= obs->tick + 1 && tick < work->tick_count; tick++) {
        const keyframe *at = tspi_key_at(work, obs->row->node, tick);
        if (!at) {
            continue;
        }
        tsp_pose pose = at->sample.pose;
        if (in_world) {
            tsp_mat4 world = tspi_world_at(work, at->node, tick);
            pose = tsp_mat4_decompose(&world, drawn, NULL);
        }
        float apart = c == POSITION   ? tsp_vec3_distance(pose.position, drawn->position)
                      : c == ROTATION ? tsp_quat_angle_between(pose.rotation, drawn->rotation)
                                      : tsp_vec3_length(tspi_scale_change(
                                            obs->segment, obs->to, pose.scale, drawn->scale));
        if (apart <= near) {
            return true;
        }
    }
    return false;
}
