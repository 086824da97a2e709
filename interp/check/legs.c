/* Works out, for each tick of each node, the ways that an honest blend may take.
 *
 * A straight blend, a Hermite curve, a Catmull–Rom spline and the true motion all differ, and all
 * are right. What they share is that their rate stays as near to the chord's as the logged rates
 * and the neighbouring chords are. That bound is the leg's room to bend. */
#include "study.h"

/* Room beyond what the rates at a leg's ends show. */
#define MARGIN 1.25F
/* rad a tick from which a rotation is followed about its axle: short of π, where the short arc
 * flips at a rounding error. */
#define FAST_TURN 2.5F
/* s, or else four ticks: the longest that a node may wait between moves that are no jumps. */
#define LONGEST_SKIP 0.25F
#define PI ((float)TSP_PI)
#define TAU ((float)TSP_TAU)

tsp_pose tspi_leg_pose(const leg *way, const key *to, float fraction) {
    tsp_pose pose = way->from;
    pose.position = tsp_vec3_add_scaled(pose.position, way->paths[POSITION].chord, fraction);
    pose.scale = tsp_vec3_lerp(pose.scale, to->sample.pose.scale, fraction);
    pose.rotation =
        tsp_quat_mul(tsp_quat_from_turn(tsp_vec3_scale(way->carrier, fraction)), pose.rotation);
    if (way->turned != 0) {
        pose.rotation =
            tsp_quat_mul(pose.rotation, tsp_quat_about(way->axle, way->turned * fraction));
    }
    return pose;
}

tsp_vec3 tspi_scale_change(const leg *way, const key *to, tsp_vec3 base, tsp_vec3 scale) {
    tsp_vec3 a = way->from.scale;
    tsp_vec3 b = to->sample.pose.scale;
    float least = 1e-3F * fmaxf(1e-3F, fmaxf(largest(a), largest(b)));
    return tsp_v3((scale.x - base.x) / fmaxf(least, fmaxf(fabsf(a.x), fabsf(b.x))),
                  (scale.y - base.y) / fmaxf(least, fmaxf(fabsf(a.y), fabsf(b.y))),
                  (scale.z - base.z) / fmaxf(least, fmaxf(fabsf(a.z), fabsf(b.z))));
}

/* A leg, with what is around it. */
typedef struct stretch {
    const study *work;
    track *node;
    const key *to;
    leg *way;
    float span;
    bool trust_spin; /* whether to heed the angular velocities */
} stretch;

/* The key at one end: 0 for the start, 1 for the end. NULL if its rates do not apply. */
static const key *end_key(const stretch *on, int end) {
    bool lacks_start = on->way->reparented || on->way->kind == LEG_ARRIVAL;
    return end ? on->to : lacks_start ? NULL : on->to - 1;
}

/* A logged rate at one end, as the way that it would go in a tick. */
static bool rate_at(const stretch *on, channel c, int end, tsp_vec3 *way) {
    const key *at = end_key(on, end);
    uint32_t needs = c == POSITION                     ? TSP_KNOWN_VELOCITY
                     : c == ROTATION && on->trust_spin ? TSP_KNOWN_ANGULAR_VELOCITY
                                                       : 0;
    if (!at || !(at->sample.known & needs)) {
        return false;
    }
    *way =
        tsp_vec3_scale(c == POSITION ? at->sample.velocity : at->sample.angular_velocity, on->span);
    return true;
}

/* The chord of the leg `offset` keys away, as if that tick were as long as this one. */
static bool chord_beside(const stretch *on, channel c, int offset, tsp_vec3 *chord) {
    ptrdiff_t index = on->to - &on->work->keys[on->node->first] + offset;
    if (index < 0 || index >= (ptrdiff_t)on->node->count) {
        return false;
    }
    const leg *other = on->way + offset;
    if ((other->kind != LEG_BLEND && other->kind != LEG_OFF) ||
        on->to[offset].parent != on->to->parent) {
        return false;
    }
    float ratio = on->span / (float)span_of(on->work, on->to[offset].tick);
    *chord = tsp_vec3_scale(other->paths[c].chord, ratio);
    return true;
}

static tsp_vec3 in_own_frame(tsp_quat rotation, tsp_vec3 v) {
    return tsp_quat_rotate(tsp_quat_inverse(rotation), v);
}

/* What the rates say of the turn about an axle. */
typedef struct winding {
    tsp_vec3 axle;
    float twist;     /* the short way */
    float turned;    /* with whole turns */
    float misfit;    /* rad by which that is outside the logged rates */
    bool doubtful;   /* another number of turns fits them too */
    bool in_degrees; /* they fit only if they are in degrees */
} winding;

static float nearest_winding(float twist, float wanted) {
    return twist + TAU * roundf((wanted - twist) / TAU);
}

static winding wind(const stretch *on) {
    const tsp_sample *to = &on->to->sample;
    tsp_quat q = tsp_quat_mul(tsp_quat_inverse(on->way->from.rotation), to->pose.rotation);
    tsp_vec3 start = {0, 0, 0};
    tsp_vec3 end = {0, 0, 0};
    rate_at(on, ROTATION, 1, &end);
    end = in_own_frame(to->pose.rotation, end);
    start = rate_at(on, ROTATION, 0, &start) ? in_own_frame(on->way->from.rotation, start) : end;

    winding turn = {.axle = to->axle};
    bool guessed = largest(turn.axle) == 0;
    if (guessed) {
        tsp_vec3 sum = tsp_vec3_add_scaled(end, start, copysignf(1, tsp_vec3_dot(start, end)));
        turn.axle = tsp_vec3_normalize(largest(sum) > 0 ? sum : tsp_v3(q.x, q.y, q.z));
    }
    turn.twist = remainderf(2 * atan2f(tsp_vec3_dot(turn.axle, tsp_v3(q.x, q.y, q.z)), q.w), TAU);
    float first = tsp_vec3_dot(start, turn.axle);
    float last = tsp_vec3_dot(end, turn.axle);
    float mean = (first + last) / 2;
    if (to->known & TSP_KNOWN_TURNED) {
        float forwards = nearest_winding(turn.twist, to->turned);
        float backwards = nearest_winding(turn.twist, -to->turned);
        /* A guessed axle may point either way. */
        bool reversed = guessed && fabsf(backwards + to->turned) + 0.1F * fabsf(backwards - mean) <
                                       fabsf(forwards - to->turned) + 0.1F * fabsf(forwards - mean);
        turn.turned = reversed ? backwards : forwards;
        return turn;
    }
    float range = fabsf(last - first) / 2;
    turn.turned = nearest_winding(turn.twist, mean);
    float off = fabsf(turn.turned - mean);
    turn.misfit = off - 2 * range;
    turn.in_degrees = off > 0.1F && fabsf(remainderf(mean * (float)TSP_DEGREE - turn.twist, TAU)) <
                                        0.1F * fminf(fabsf(turn.twist), 1);
    turn.doubtful = TAU - off < fmaxf(MARGIN * range + 0.3F, 2 * off);
    return turn;
}

static void widen(path *way, float along, float across) {
    way->along += along;
    way->across += across;
}

/* Returns whether the logged angular velocity disagrees with the poses. */
static bool lay_rotation(const stretch *on) {
    leg *way = on->way;
    path *turning = &way->paths[ROTATION];
    const tsp_sample *to = &on->to->sample;
    way->carrier = turning->chord = turn_between(way->from.rotation, to->pose.rotation);
    way->rated = to->known & (TSP_KNOWN_TURNED | (on->trust_spin ? TSP_KNOWN_ANGULAR_VELOCITY : 0));
    if (on->to->rests) {
        return false;
    }
    /* A normalised lerp of quaternions starts slower than a slerp, by angle³ ÷ 24. */
    float arc = tsp_vec3_length(turning->chord);
    float uneven = arc * arc * arc / 24;
    if (!way->rated) {
        widen(turning, uneven, 0);
        return false;
    }
    winding turn = wind(on);
    tsp_quat spun = tsp_quat_mul(way->from.rotation, tsp_quat_about(turn.axle, turn.twist));
    tsp_vec3 swing = turn_between(spun, to->pose.rotation);
    if (fabsf(turn.turned) < PI + 0.01F) {
        /* Both a slerp and a blend of swing and twist are right. */
        float apart = tsp_vec3_length(swing) * fabsf(turn.twist) / 2 * MARGIN;
        widen(turning, uneven + apart / 2, apart);
    }
    if (fabsf(turn.turned) > FAST_TURN) {
        way->axle = turn.axle;
        way->turned = turn.turned;
        way->carrier = swing;
        way->aliases = turn.turned != turn.twist && !turn.doubtful;
        tsp_quat halfway = tspi_leg_pose(way, on->to, 0.5F).rotation;
        turning->chord =
            tsp_vec3_add_scaled(swing, tsp_quat_rotate(halfway, turn.axle), turn.turned);
    }
    if (turn.doubtful) {
        widen(turning, 2 * TAU, 2 * TAU);
        way->doubtful = true;
    }
    return turn.misfit > 0.5F || turn.in_degrees;
}

/* The rotation and the scale of a matrix that is past all use are the hint's. */
static tsp_pose pose_under(const stretch *on, size_t tick) {
    tsp_mat4 parent = tspi_world_at(on->work, on->to->parent, tick);
    tsp_mat4 world = tspi_world_at(on->work, on->to->node, tick);
    tsp_mat4 local = tsp_pose_matrix(on->to->sample.pose);
    if (tsp_mat4_invert(&parent, &parent)) {
        local = tsp_mat4_mul(&parent, &world);
    }
    return tsp_mat4_decompose(&local, &on->to->sample.pose, NULL);
}

static bool is_gone(const key *at) {
    return !at || at->event == TSP_TICK_HIDDEN || at->event == TSP_TICK_REMOVE;
}

/* Whether all nodes above a key are blended, in this tick and the one before. If they are not,
 * the ticks do not say where a change of parent starts. */
static bool is_plain_above(const stretch *on, const key *below) {
    for (size_t tick = on->to->tick - 1; tick <= on->to->tick; tick++) {
        for (const key *at = below; at->parent != NONE;) {
            at = tspi_key_at(on->work, at->parent, tick);
            if (!at || at->event != TSP_TICK_PLAIN) {
                return false;
            }
        }
    }
    return true;
}

static leg_kind kind_of(const stretch *on) {
    const key *to = on->to;
    if (is_gone(to)) {
        return LEG_GONE;
    }
    if (to == &on->work->keys[on->node->first] || is_gone(to - 1)) {
        return LEG_ARRIVAL;
    }
    if (to[-1].parent != to->parent && to->event == TSP_TICK_PLAIN &&
        !(is_plain_above(on, to) && is_plain_above(on, to - 1))) {
        return LEG_GONE;
    }
    return to->event == TSP_TICK_TELEPORT ? LEG_JUMP
           : to->event == TSP_TICK_OFF    ? LEG_OFF
                                          : LEG_BLEND;
}

/* Returns whether the logged angular velocity disagrees with the poses. */
static bool lay_chords(const stretch *on) {
    leg *way = on->way;
    const key *to = on->to;
    *way = (leg){.kind = kind_of(on), .from = to->sample.pose};
    if (way->kind == LEG_GONE || way->kind == LEG_ARRIVAL) {
        return false;
    }
    way->reparented = to[-1].parent != to->parent;
    way->from = way->reparented ? pose_under(on, to->tick - 1) : to[-1].sample.pose;
    way->paths[POSITION].chord = tsp_vec3_sub(to->sample.pose.position, way->from.position);
    way->paths[SCALE].chord = tspi_scale_change(way, to, way->from.scale, to->sample.pose.scale);
    return way->kind == LEG_BLEND && lay_rotation(on);
}

static tsp_vec3 world_chord(const stretch *on, size_t tick) {
    tsp_mat4 from = tspi_world_at(on->work, on->to->node, tick - 1);
    tsp_mat4 to = tspi_world_at(on->work, on->to->node, tick);
    tsp_vec3 chord = tsp_vec3_sub(tsp_mat4_column(&to, 3), tsp_mat4_column(&from, 3));
    return tsp_vec3_scale(chord, on->span / (float)span_of(on->work, tick));
}

/* The metres in a unit of the parent's frame. */
static float parent_size(const stretch *on) {
    tsp_mat4 parent = tspi_world_at(on->work, on->to->parent, on->to->tick);
    return fmaxf(largest(tsp_check_pose(&parent).scale), 1e-9F);
}

/* For a change of parent: the metres that it moves on the old one or the new, whichever is less. */
static float shift_on_parents(const stretch *on) {
    tsp_mat4 old_parent = tspi_world_at(on->work, on->to[-1].parent, on->to->tick);
    tsp_mat4 world = tspi_world_at(on->work, on->to->node, on->to->tick);
    tsp_vec3 carried = tsp_mat4_point(&old_parent, on->to[-1].sample.pose.position);
    return fminf(tsp_vec3_distance(carried, tsp_mat4_column(&world, 3)),
                 tsp_vec3_length(on->way->paths[POSITION].chord) * parent_size(on));
}

/* What a leg's chord might have been, from the rates or the chords at its two ends. */
typedef struct forecast {
    tsp_vec3 ways[2];
    int count;
} forecast;

static float miss_of(const forecast *by, tsp_vec3 chord) {
    float miss = INFINITY;
    for (int i = 0; i < by->count; i++) {
        miss = fminf(miss, tsp_vec3_distance(by->ways[i], chord));
    }
    return miss;
}

/* Whether a chord of about that length comes again soon in that direction (1), does not (−1), or
 * the track ends first (0). A node that is moved only in every few ticks has chords of nothing
 * between its long ones, and so has a swing that takes four ticks. */
static int recurs(const stretch *on, int direction, float length) {
    for (int away = 2; away <= 4 || (float)away * on->span <= LONGEST_SKIP; away++) {
        tsp_vec3 chord;
        if (!chord_beside(on, POSITION, direction * away, &chord)) {
            return 0;
        }
        if (largest(chord) > 0) {
            return 2 * tsp_vec3_length(chord) > length ? 1 : -1;
        }
    }
    return -1;
}

/* Whether neither the rates nor the neighbouring ticks explain the leg's chord. */
static bool is_jump(const stretch *on) {
    tsp_vec3 chord = on->way->paths[POSITION].chord;
    forecast rates = {0};
    forecast chords = {0};
    if (on->way->reparented) {
        size_t tick = on->to->tick;
        chord = world_chord(on, tick);
        if (on->way[-1].kind == LEG_BLEND) {
            chords.ways[chords.count++] = world_chord(on, tick - 1);
        }
        if (tick + 1 < on->work->tick_count && on->way[1].kind == LEG_BLEND) {
            chords.ways[chords.count++] = world_chord(on, tick + 1);
        }
    }
    for (int end = 0; end < 2 && !on->way->reparented; end++) {
        rates.count += rate_at(on, POSITION, end, &rates.ways[rates.count]);
        chords.count += chord_beside(on, POSITION, 2 * end - 1, &chords.ways[chords.count]);
    }
    const forecast *best = rates.count >= chords.count ? &rates : &chords;
    if (best->count == 0) {
        return false;
    }
    tsp_vec3 first = best->ways[0];
    tsp_vec3 last = best->ways[best->count - 1];
    float length = tsp_vec3_length(chord);
    float reach = fmaxf(tsp_vec3_length(first), tsp_vec3_length(last));
    /* Chords alone say less than rates: a motion that turns sharply can have short ones on both
     * sides of a long one. */
    bool sure = rates.count == 2;
    float excess = fminf(miss_of(&rates, chord), miss_of(&chords, chord)) -
                   (sure ? reach / 2 : reach) - tsp_vec3_distance(first, last);
    if (excess <= 0 || (!sure && length <= MARGIN * reach)) {
        return false;
    }
    if (recurs(on, -1, length) + recurs(on, 1, length) > 0) {
        return false;
    }
    /* With one side known, a sudden start looks like a jump too. */
    float least = (float)on->work->def->jump * (best->count == 2 ? 1.0F : 10.0F);
    if (on->way->reparented) {
        return fminf(excess, shift_on_parents(on) - reach) > least;
    }
    return excess * parent_size(on) > least;
}

/* The straight blend's own rate at one end, and the direction that counts as along. */
static tsp_vec3 straight_rate(const stretch *on, channel c, int end, tsp_vec3 *axis) {
    const leg *way = on->way;
    if (c != ROTATION || way->turned == 0) {
        *axis = tsp_vec3_normalize(way->paths[c].chord);
        return way->paths[c].chord;
    }
    *axis = tsp_quat_rotate(end ? on->to->sample.pose.rotation : way->from.rotation, way->axle);
    return tsp_vec3_add_scaled(way->carrier, *axis, way->turned);
}

static void make_room(path *room, tsp_vec3 axis, tsp_vec3 change) {
    room->along = fmaxf(room->along, fabsf(tsp_vec3_dot(change, axis)));
    room->across = fmaxf(room->across, tsp_vec3_length(rejection(change, axis)));
}

static void bend(const stretch *on, channel c) {
    path *way = &on->way->paths[c];
    path room = {0};
    tsp_vec3 slopes[2] = {{0, 0, 0}, {0, 0, 0}};
    bool known[2] = {false, false};
    for (int end = 0; end < 2; end++) {
        tsp_vec3 axis;
        tsp_vec3 straight = straight_rate(on, c, end, &axis);
        tsp_vec3 rate = straight;
        tsp_vec3 beside;
        bool has_rate = rate_at(on, c, end, &rate);
        known[end] = has_rate;
        if (chord_beside(on, c, 2 * end - 1, &beside)) {
            /* A smooth curve's rate at a tick is halfway between the chords on its two sides. */
            tsp_vec3 change = tsp_vec3_sub(beside, way->chord);
            slopes[end] = tsp_vec3_scale(change, 0.5F);
            make_room(&room, axis, has_rate ? slopes[end] : change);
            known[end] = true;
        }
        if (has_rate) {
            slopes[end] = tsp_vec3_sub(rate, straight);
            make_room(&room, axis, slopes[end]);
        }
    }
    way->lead = known[0] ? slopes[0] : tsp_vec3_scale(slopes[1], -1);
    way->trail = known[1] ? tsp_vec3_scale(slopes[1], -1) : way->lead;
    float length = tsp_vec3_length(way->chord);
    float unknown = (float)(2 - known[0] - known[1]) * (0.25F * length + room.along + room.across);
    widen(way, MARGIN * room.along + unknown, MARGIN * room.across + unknown);
    if (c == ROTATION) {
        /* Turns do not add as vectors do: an offset across the spin leaks into it, and grows. */
        float leak = way->across * fminf(length, 1) / 2;
        widen(way, leak, leak);
    } else if (c == SCALE) {
        /* Growing by equal factors is as right as growing by equal amounts. */
        widen(way, length * length, length * length);
    }
}

/* A change of parent may be blended in either parent's frame, or in the world's. */
static void bend_for_reparenting(const stretch *on) {
    path *paths = on->way->paths;
    size_t tick = on->to->tick;
    float turn = 0;
    float arm = 0;
    for (int i = 0; i < 2; i++) {
        tsp_mat4 before = tspi_world_at(on->work, on->to[-i].parent, tick - 1);
        tsp_mat4 after = tspi_world_at(on->work, on->to[-i].parent, tick);
        turn += tsp_quat_angle_between(tsp_check_pose(&before).rotation,
                                       tsp_check_pose(&after).rotation);
        arm = fmaxf(arm, tsp_vec3_length(on->to[-i].sample.pose.position));
    }
    tsp_vec3 chord = world_chord(on, tick);
    float change = on->way[-1].kind == LEG_BLEND
                       ? tsp_vec3_distance(chord, world_chord(on, tick - 1))
                       : tsp_vec3_length(chord);
    float shift = (MARGIN * change + tsp_vec3_length(chord) / 4) / parent_size(on) +
                  turn * (tsp_vec3_length(paths[POSITION].chord) + turn * arm);
    widen(&paths[POSITION], shift, shift);
    float before = tsp_vec3_length(on->way[-1].paths[ROTATION].chord) +
                   tsp_vec3_length(on->to[-1].sample.angular_velocity) * on->span;
    widen(&paths[ROTATION], MARGIN * (turn + before), MARGIN * (turn + before));
    on->way->aliases = false;
}

static void lay_ends(const stretch *on) {
    leg *way = on->way;
    if (!rate_at(on, POSITION, 0, &way->leaving)) {
        chord_beside(on, POSITION, -1, &way->leaving);
    }
    if (!rate_at(on, POSITION, 1, &way->arriving)) {
        chord_beside(on, POSITION, 1, &way->arriving);
    }
    /* A leg that is not blended may turn as fast as anything around it says. */
    for (int end = 0; end < 2 && way->kind != LEG_BLEND; end++) {
        tsp_vec3 rate = {0, 0, 0};
        tsp_vec3 beside = {0, 0, 0};
        rate_at(on, ROTATION, end, &rate);
        chord_beside(on, ROTATION, 2 * end - 1, &beside);
        widen(&way->paths[ROTATION], fmaxf(tsp_vec3_length(rate), tsp_vec3_length(beside)), 0);
    }
}

static void lay_room(const stretch *on) {
    leg *way = on->way;
    if (way->kind == LEG_GONE || on->to->rests) {
        return;
    }
    lay_ends(on);
    if (way->kind != LEG_BLEND) {
        return;
    }
    for (channel c = 0; c < CHANNELS; c++) {
        bend(on, c);
        on->node->travel[c] += tsp_vec3_length(way->paths[c].chord);
    }
    if (way->reparented) {
        bend_for_reparenting(on);
    }
    on->node->spins_fast |= way->turned != 0;
    bool turns = tsp_vec3_length(way->paths[ROTATION].chord) > on->work->def->angle / 10;
    if ((turns && !way->rated && on->trust_spin) || way->doubtful) {
        on->node->notes |= 1U << NOTE_WHOLE_TURNS;
    }
}

static const stretch *move_to(stretch *on, size_t index) {
    on->to = &on->work->keys[on->node->first + index];
    on->way = &on->work->legs[on->node->first + index];
    on->span = (float)span_of(on->work, on->to->tick);
    return on;
}

static void build_track(study *work, track *node) {
    stretch on = {.work = work, .node = node, .trust_spin = true};
    size_t disagreeing = 0;
    size_t fast = 0;
    for (size_t i = 0; i < node->count; i++) {
        disagreeing += lay_chords(move_to(&on, i));
        fast += on.way->turned != 0;
    }
    /* Rates in another unit or frame would make up turns that never were. */
    if (fast > 0 && disagreeing > 2 && 2 * disagreeing > node->count) {
        on.trust_spin = false;
        node->notes |= 1U << NOTE_RATES_DISAGREE;
        for (size_t i = 0; i < node->count; i++) {
            lay_chords(move_to(&on, i));
        }
    }
    for (size_t i = 0; i < node->count; i++) {
        if (move_to(&on, i)->way->kind == LEG_BLEND && !on.to->rests && is_jump(&on)) {
            on.way->kind = LEG_JUMP;
        }
    }
    size_t jumps = 0;
    for (size_t i = 0; i < node->count; i++) {
        lay_room(move_to(&on, i));
        jumps += on.way->kind == LEG_JUMP;
    }
    if (jumps > 2 && 2 * jumps > work->tick_count) {
        node->notes |= 1U << NOTE_ALWAYS_JUMPS;
    }
}

void tspi_build_legs(study *work) {
    for (track *node = work->tracks; node < work->tracks + work->node_count; node++) {
        if (node->draws) {
            build_track(work, node);
        }
    }
}
