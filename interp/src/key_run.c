/* Drawing runs of keys, and finding the keys that a run needs. */
#include "interp/key_run.h"

#include "base/memory.h"

bool tspi_runs_reserve(key_runs *runs, const tsp_host *host, size_t count) {
    return RESERVE(host, runs->keys, runs->key_capacity, count) &&
           RESERVE(host, runs->curves, runs->block_capacity, count / BLOCK + 1);
}

/* Segments differ in length, so their rates are scaled to a length of one second. */
static void add_segment(curve_batch *batch, const tsp_tick_key *from, const tsp_tick_key *to,
                        float tick_seconds) {
    keyframe *frames[2] = {&batch->from[batch->count], &batch->to[batch->count]};
    spin_hint *hint = &batch->hints[batch->count++];
    spin_hint before;
    keyframe_from_sample(&from->sample, frames[0], &before);
    keyframe_from_sample(&to->sample, frames[1], hint);
    float seconds = (to->fraction - from->fraction) * tick_seconds;
    for (int i = 0; i < 2; i++) {
        frames[i]->velocity = tsp_vec3_scale(frames[i]->velocity, seconds);
        frames[i]->angular_velocity = tsp_vec3_scale(frames[i]->angular_velocity, seconds);
    }
    /* Angles about two different axles cannot be subtracted, so the rates decide there. */
    hint->turned -= before.turned;
    if (before.turned != 0 && tsp_vec3_distance(before.axle, hint->axle) > 0) {
        *hint = NO_HINT;
    }
}

void tspi_runs_solve(const key_runs *runs, float tick_seconds, tsp_simd simd) {
    for (size_t first = 0; first < runs->count; first += BLOCK) {
        curve_batch batch;
        batch.count = 0;
        for (size_t i = first; i < first + BLOCK && i < runs->count; i++) {
            const tsp_tick_key *key = &runs->keys[i];
            add_segment(&batch, key, key->fraction < 1 ? key + 1 : key, tick_seconds);
        }
        curve_set set = curves_in(&runs->curves[first / BLOCK]);
        curve_ends ends = ends_in(&batch);
        KERNEL_PICK(tspi_curves_solve, simd)(&set, 0, &ends, TSP_METHOD_SPIN, 1);
    }
}

/* The key that starts the segment in which a fraction lies. That segment is never of zero length.
 */
static const tsp_tick_key *segment_at(const tsp_tick_key *run, float fraction) {
    while (run[1].fraction <= fraction && run[1].fraction < 1) {
        run++;
    }
    return run;
}

/* Converts a fraction of the tick to one of the segment that starts at a key. */
static float within(const tsp_tick_key *key, float fraction) {
    return (fraction - key->fraction) / (key[1].fraction - key->fraction);
}

tsp_pose tspi_run_pose(const key_runs *runs, const tsp_tick_key *run, float fraction) {
    const tsp_tick_key *key = segment_at(run, fraction);
    size_t index = (size_t)(key - runs->keys);
    curve_set set = curves_in(&runs->curves[index / BLOCK]);
    tsp_pose pose;
    tspi_curves_poses_baseline(&set, index % BLOCK, 1, within(key, fraction), &pose);
    return pose;
}

float tspi_run_spin(const key_runs *runs, const tsp_tick_key *run, float from, float to,
                    tsp_vec3 *axle) {
    float earlier = at_most(from, to);
    float later = at_least(from, to);
    const tsp_tick_key *last = segment_at(run, later);
    tsp_vec3 turn = {0, 0, 0};
    for (const tsp_tick_key *key = segment_at(run, at_least(earlier, 0)); key <= last; key++) {
        if (key[1].fraction > key->fraction) {
            size_t index = (size_t)(key - runs->keys);
            curve_set set = curves_in(&runs->curves[index / BLOCK]);
            float angle = curve_spin(&set, index % BLOCK, within(key, earlier),
                                     at_most(within(key, later), 1), axle);
            turn = tsp_vec3_add_scaled(turn, *axle, angle);
            earlier = key[1].fraction;
        }
    }
    return (to < from ? -1.0F : 1.0F) * tsp_vec3_dot(turn, *axle);
}

static float quad_square(sample_quad v) {
    v *= v;
    return (v[0] + v[2]) + (v[1] + v[3]);
}

static sample_quad position_quad(tsp_vec3 v) {
    return (sample_quad){v.x, v.y, v.z, 0};
}

static sample_quad rotation_quad(tsp_quat q) {
    return (sample_quad){q.x, q.y, q.z, q.w};
}

/* q, or −q if that is nearer to `like`. */
static sample_quad same_side(sample_quad q, sample_quad like) {
    return quad_square(q - like) > 2 ? -q : q;
}

/* The derivative of a keyframe's quaternion, ω·q / 2, for its value q. */
static sample_quad rotation_rate(tsp_vec3 spin, sample_quad q) {
    return 0.5F * (spin.x * (sample_quad){q[3], -q[2], q[1], -q[0]} +
                   spin.y * (sample_quad){q[2], q[3], -q[0], -q[1]} +
                   spin.z * (sample_quad){-q[1], q[0], q[3], -q[2]});
}

/* A cubic Hermite curve in the terms of curve.h. */
typedef struct cubic {
    sample_quad start, chord, lead, trail;
} cubic;

static cubic cubic_between(sample_quad from, sample_quad to, sample_quad first, sample_quad last) {
    return (cubic){from, to - from, first - (to - from), (to - from) - last};
}

static sample_quad cubic_at(const cubic *curve, float s) {
    return curve->start + s * (curve->chord + (1 - s) * ((1 - s) * curve->lead + s * curve->trail));
}

/* The most by which a kink can move a curve from its cubic: 4/27 of the smaller of these two. */
static float kink_bound(const cubic *curve) {
    return 0.15F * sqrtf(at_most(quad_square(curve->lead + curve->trail),
                                 quad_square(curve->lead - curve->trail)));
}

bool tspi_curve_is_near(const keyframe *from, const keyframe *to, const spin_hint *hint,
                        tsp_tick_keys keys, float tick_seconds, key_tolerance tolerance) {
    /* While a node turns by less than this (rad), a cubic through the parts of its quaternion is
     * within the square of the turn, times CURVATURE, of the real curve. */
    const float SLOW_TURN = 0.5F;
    const float CURVATURE = 0.004F;
    sample_quad q0 = rotation_quad(from->pose.rotation);
    sample_quad q1 = same_side(rotation_quad(to->pose.rotation), q0);
    sample_quad first = tick_seconds * rotation_rate(from->angular_velocity, q0);
    sample_quad last = tick_seconds * rotation_rate(to->angular_velocity, q1);
    float turn2 = 4 * at_least(quad_square(q1 - q0), (quad_square(first) + quad_square(last)) / 2);
    cubic rotation = cubic_between(q0, q1, first, last);
    cubic path = cubic_between(position_quad(from->pose.position), position_quad(to->pose.position),
                               tick_seconds * position_quad(from->velocity),
                               tick_seconds * position_quad(to->velocity));
    /* Two quaternions differ by half of the angle between them. An unknown rate makes these NaN. */
    float half_angle = (tolerance.angle - CURVATURE * turn2) / 2 - kink_bound(&rotation);
    float distance = tolerance.distance - kink_bound(&path);
    bool near = half_angle > 0 && distance > 0 && turn2 < SLOW_TURN * SLOW_TURN &&
                !(fabsf(hint->turned) > 1) && has_unit_scale(&from->pose) &&
                has_unit_scale(&to->pose);
    for (const tsp_tick_key *key = keys.items; near && key < keys.items + keys.count; key++) {
        const tsp_pose *pose = &key->sample.pose;
        sample_quad moved = cubic_at(&path, key->fraction) - position_quad(pose->position);
        sample_quad turned =
            cubic_at(&rotation, key->fraction) - same_side(rotation_quad(pose->rotation), q0);
        near = quad_square(moved) <= distance * distance &&
               quad_square(turned) <= half_angle * half_angle && has_unit_scale(pose);
    }
    return near;
}

static const tsp_tick_key *furthest_key(const tsp_tick_key *from, const tsp_tick_key *to,
                                        float tick_seconds, key_tolerance tolerance,
                                        tsp_simd simd) {
    if (to == from + 1 || to->fraction == from->fraction) {
        return NULL;
    }
    curve_batch batch;
    batch.count = 0;
    add_segment(&batch, from, to, tick_seconds);
    scratch_curves room;
    curve_set set = curves_in(&room);
    curve_ends ends = ends_in(&batch);
    KERNEL_PICK(tspi_curves_solve, simd)(&set, 0, &ends, TSP_METHOD_SPIN, 1);
    return KERNEL_PICK(tspi_curve_furthest, simd)(&set, from, to, tolerance);
}

/* The Ramer–Douglas–Peucker algorithm, with curves in place of straight lines. The two keys of an
 * impact are kept or removed together. */
size_t tspi_run_reduce(tsp_tick_key *run, size_t count, float tick_seconds, key_tolerance tolerance,
                       tsp_simd simd) {
    bool needed[TSP_MAX_TICK_KEYS + 2] = {false};
    needed[count - 1] = true;
    size_t kept = 1;
    for (size_t from = 0; from + 1 < count;) {
        size_t to = from + 1;
        while (!needed[to]) {
            to++;
        }
        const tsp_tick_key *split =
            furthest_key(&run[from], &run[to], tick_seconds, tolerance, simd);
        for (size_t i = from + 1; split && i < to; i++) {
            needed[i] = run[i].fraction == split->fraction;
        }
        if (!split) {
            run[kept++] = run[to];
            from = to;
        }
    }
    return kept;
}
