/* Settles which rates the keyframes are judged by, before any is folded into another. */
#include "stages.h"

#define ROLL_SLACK 0.2F      /* rad by which a wheel may miss the turn that its way gives */
#define MOST_SLIP 0.1F       /* and, on top, this fraction of that turn */
#define MOST_ROLL_SLACK 1.0F /* rad in all */
#define LOCKED_TURN 1e-3F    /* rad a tick, under which it is locked */
#define SHARE_SLIPPING 0.67  /* of its ticks, from which it is refused */
#define SHARE_DROPPED 0.25   /* of a node's velocities, from which that is noted */

/* The axis that a node turns about, in its own frame. Steering averages out in that frame. */
static tsp_vec3 find_axle(const analysis *work, const keyframe *first, const keyframe *end) {
    tsp_vec3 sum = {0, 0, 0};
    for (const keyframe *to = first; to < end; to++) {
        if (continues_last_tick(work, to)) {
            tsp_quat q = own_turn(to[-1].sample.pose.rotation, to->sample.pose.rotation);
            tsp_vec3 axis = tsp_v3(q.x, q.y, q.z);
            sum = tsp_vec3_add_scaled(sum, axis, copysignf(1, tsp_vec3_dot(sum, axis)));
        }
    }
    return tsp_vec3_normalize(sum);
}

/* The metres that a wheel travels across its axle in a tick; positive if that turns it forwards. */
static float way_rolled(const analysis *work, const keyframe *to, tsp_vec3 axle) {
    tsp_vec3 places[2];
    tsp_vec3 axles = {0, 0, 0};
    for (int end = 0; end < 2; end++) {
        const keyframe *at = to - 1 + end;
        tsp_mat4 parent = tspi_world_at(work, at->parent, at->tick);
        tsp_vec3 turned = tsp_quat_rotate(at->sample.pose.rotation, axle);
        float mirror = copysignf(1, tsp_pose_to_log(&parent).scale.x);
        places[end] = tsp_mat4_point(&parent, at->sample.pose.position);
        axles = tsp_vec3_add_scaled(axles, tsp_mat4_direction(&parent, turned), mirror);
    }
    tsp_vec3 up = tsp_vec3_cross(tsp_vec3_sub(places[1], places[0]), tsp_vec3_normalize(axles));
    return copysignf(tsp_vec3_length(up), up.y);
}

/* Counts a wheel's whole turns from the way travelled. A wheel that slips may match by chance, so a
 * tick beside one that does not match gets no count either. */
static tsp_result infer_spin(analysis *work, uint32_t node, float radius, tsp_error *error) {
    keyframe *first = &work->keys[work->tracks[node].first];
    keyframe *end = first + work->tracks[node].count;
    tsp_vec3 found_axle = find_axle(work, first, end);
    size_t moving = 0;
    size_t slipping = 0;
    keyframe *last_slip = NULL;
    for (keyframe *to = first; to < end; to++) {
        tsp_sample *sample = &to->sample;
        if (!continues_last_tick(work, to) || to->resting) {
            continue;
        }
        tsp_vec3 axle = sample->known & TSP_KNOWN_AXLE ? sample->axle : found_axle;
        float rolled = way_rolled(work, to, axle) / radius;
        float twist =
            twist_about(own_turn(to[-1].sample.pose.rotation, sample->pose.rotation), axle);
        float turned = nearest_winding(twist, rolled);
        float slack = fminf(ROLL_SLACK + MOST_SLIP * fabsf(rolled), MOST_ROLL_SLACK);
        bool locked = fabsf(twist) < LOCKED_TURN;
        moving += fabsf(rolled) > slack && !locked;
        if (fabsf((locked ? 0 : turned) - rolled) > slack) {
            slipping += !locked;
            to[-1].sample.known &= ~(uint32_t)TSP_KNOWN_TURNED;
            last_slip = to;
        } else if (last_slip != to - 1) {
            sample->axle = axle;
            sample->turned = turned;
            sample->known |= TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
        }
    }
    if (slipping >= FEWEST_TICKS && moving > 0 && slipping > SHARE_SLIPPING * moving) {
        return FAIL(
            error, TSP_INVALID,
            "%s does not turn as a wheel of radius %g m that rolls along; check the radius, and "
            "that +Y is up or --z-up is given. For a wheel that slips, log its rate",
            work->checker->names.texts[node], radius);
    }
    return TSP_OK;
}

/* Whether the tick's move is far from all that lies between the velocities at its ends. */
static bool velocity_misses(const analysis *work, const keyframe *to) {
    if (!continues_last_tick(work, to) || to->inner_key_count ||
        !(to[-1].sample.known & to->sample.known & TSP_KNOWN_VELOCITY)) {
        return false;
    }
    const tsp_sample *from = &to[-1].sample;
    float span = (float)tick_span(work, to->tick);
    tsp_vec3 mean = tsp_vec3_lerp(from->velocity, to->sample.velocity, 0.5F);
    tsp_vec3 reached = tsp_vec3_add_scaled(from->pose.position, mean, span);
    return tsp_vec3_distance(reached, to->sample.pose.position) >
           tsp_vec3_distance(from->velocity, to->sample.velocity) * span +
               2 * tsp_vec3_length(mean) * work->time_rounding + CLEARLY * work->def->distance;
}

/* Drops each velocity that misses the moves on both its sides. A jump spoils only one of them. */
static void drop_unfit_velocities(analysis *work, track *node) {
    size_t moving = 0;
    size_t dropped = 0;
    bool missed = false;
    for (keyframe *to = &work->keys[node->first]; to < &work->keys[node->first + node->count];
         to++) {
        bool misses = velocity_misses(work, to);
        if (missed && misses) {
            to[-1].sample.known &= ~(uint32_t)TSP_KNOWN_VELOCITY;
            dropped++;
        }
        moving += misses || max_abs(to->sample.velocity) > 0;
        missed = misses;
    }
    if (dropped >= FEWEST_TICKS && dropped > SHARE_DROPPED * moving) {
        node->notes |= 1U << NOTE_VELOCITY_DISAGREES;
    }
}

tsp_result tspi_settle_rates(analysis *work, tsp_error *error) {
    for (uint32_t node = 0; node < work->node_count; node++) {
        float radius = work->checker->nodes[node].radius;
        TRY(radius > 0 ? infer_spin(work, node, radius, error) : TSP_OK);
        drop_unfit_velocities(work, &work->tracks[node]);
    }
    return TSP_OK;
}
