/* Measures how far the keys inside a tick take a node from a linear blend. An engine may draw them
 * or not, so they only widen the bounds. */
#include "stages.h"

#define SHORTEST_KEY_GAP 1e-3F

/* The mean rate of one channel between two keys, per tick. */
static tsp_vec3 mean_rate(channel c, const tsp_tick_key *from, const tsp_tick_key *to) {
    const tsp_sample *a = &from->sample;
    const tsp_sample *b = &to->sample;
    tsp_vec3 change = tsp_vec3_sub(b->pose.position, a->pose.position);
    if (c == SCALE) {
        change = tsp_vec3_scale(tsp_vec3_sub(b->pose.scale, a->pose.scale),
                                1 / fmaxf(min_abs(b->pose.scale), LEAST_SCALE));
    } else if (c == ROTATION) {
        bool spins = a->known & b->known & TSP_KNOWN_TURNED && b->known & TSP_KNOWN_AXLE;
        tsp_quat end = tsp_quat_normalize(b->pose.rotation);
        tsp_vec3 spin = spins ? tsp_vec3_scale(tsp_vec3_normalize(tsp_quat_rotate(end, b->axle)),
                                               b->turned - a->turned)
                              : tsp_v3(0, 0, 0);
        tsp_quat unspun = tsp_quat_mul(tsp_quat_inverse(tsp_quat_from_turn(spin)), end);
        change = tsp_vec3_add(spin, turn_between(tsp_quat_normalize(a->pose.rotation), unspun));
    }
    return tsp_vec3_scale(change, 1 / fmaxf(to->fraction - from->fraction, SHORTEST_KEY_GAP));
}

void tspi_set_detours(const analysis *work, const keyframe *before, keyframe *row) {
    const tsp_tick_key *keys = &work->checker->inner_keys[row->first_inner_key];
    float span = (float)tick_span(work, row->tick);
    tsp_tick_key start = keys[0];
    tsp_tick_key end = {1, row->sample};
    if (before && before->parent == row->parent && row->event == TSP_TICK_PLAIN) {
        start = (tsp_tick_key){0, before->sample};
        start.sample.turned = 0;
        start.sample.known |= TSP_KNOWN_TURNED;
    }
    for (channel c = 0; c < CHANNELS; c++) {
        tsp_vec3 linear = mean_rate(c, &start, &end);
        float most = 0;
        for (size_t i = 0; i <= row->inner_key_count; i++) {
            const tsp_tick_key *from = i ? &keys[i - 1] : &start;
            const tsp_tick_key *to = i < row->inner_key_count ? &keys[i] : &end;
            if (to->fraction > from->fraction) {
                most = fmaxf(most, tsp_vec3_distance(mean_rate(c, from, to), linear));
            }
            if (to->sample.known & known_flag(c)) {
                tsp_vec3 rate = c == POSITION ? to->sample.velocity : to->sample.angular_velocity;
                most = fmaxf(most, tsp_vec3_distance(tsp_vec3_scale(rate, span), linear));
            }
        }
        row->detours[c] = most;
    }
}
