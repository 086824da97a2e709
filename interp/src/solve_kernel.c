/* Solves a block of curves from the keyframes at the two ends of a tick. curve.h has the formulas,
 * and docs/spin.md the method.
 *
 * A test over several lanes only ever skips work that would change none of them, so a curve does
 * not depend on its neighbours or on the instruction set. */
#include "base/quads.h"
#include "interp/hermite_lanes.h"
#include "interp/lookahead.h"
#include "interp/stages.h"

/* Which ends of a curve have a slope. */
typedef struct slopes_known {
    lane_mask first, last;
} slopes_known;

/* What the stages hand on to each other, for LANES curves. */
typedef struct solver {
    lanes3 position;     /* at the start */
    lanes_quat rotation; /* at the start */
    lanes3 given_axle;
    lanes given_turn;
    lanes3 chord;        /* of the swing */
    lanes_quat whole;    /* the rotation from one end to the other */
    lanes3 first, last;  /* the angular velocities in the node's own frame; zero where unknown */
    slopes_known known;  /* which of those are known */
    lanes3 axle;         /* a unit vector, or zero */
    lane_mask use_given; /* the axle is the host's */
    lane_mask use_arc;   /* it is that of the shortest arc */
    lanes m0, m1; /* the rates about the axle, which are then taken out of `first` and `last` */
    lanes sine, cosine; /* of half of the twist, which is the part of `whole` about the axle */
    lanes tangent;      /* of a quarter of the twist */
    lanes twist;
    lanes_quat swing;   /* `whole` without the twist */
    lanes swing_square; /* of its vector part */
    lane_mask swings;   /* the swing is more than rounding error */
} solver;

LANES_INLINE lane_mask is_number(lanes value) {
    return value > -INFINITY;
}

/* Returns `need` if the condition holds in any lane. */
LANES_INLINE curve_needs need_if(lane_mask condition, curve_needs need) {
    return mask_bits(condition) ? need : 0;
}

/* Collects the bits of numbers, to tell later whether any of them is not zero. */
LANES_INLINE lane_mask bits_of(lanes3 v) {
    return (lane_mask)v.x | (lane_mask)v.y | (lane_mask)v.z;
}

LANES_INLINE lane_mask is_not_zero(lane_mask bits) {
    return (lanes)bits != 0;
}

/* Where the keyframes of LANES curves are. */
typedef struct end_pointers {
    const float *from[LANES], *to[LANES], *hints[LANES];
} end_pointers;

LANES_INLINE end_pointers point_at_ends(const curve_ends *ends, int lane) {
    end_pointers at;
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++) {
        at.from[i] = (const float *)&ends->from[lane + i];
        /* A keyframe has as many floats as a hint has bytes, so one offset serves both. */
        size_t offset = ends->places[lane + i] * sizeof(spin_hint);
        at.hints[i] = (const float *)((const char *)ends->hints + offset);
        at.to[i] = (const float *)ends->to + offset;
    }
    return at;
}

/* These gather the field that lies `offset` bytes into each lane's item. */
LANES_INLINE lanes_quat gather_quat(const float *const *items, size_t offset) {
    lanes f[4];
    lanes_gather4(items, (int)(offset / sizeof(float)), f);
    return (lanes_quat){{f[0], f[1], f[2]}, f[3]};
}

#define GATHER3(keyframes, field) gather_quat(keyframes, offsetof(keyframe, field)).v

/* The last field of a keyframe is read with the float before it, to stay inside the keyframe. */
LANES_INLINE lanes3 gather_angular_velocity(const float *const *keyframes) {
    lanes_quat last = gather_quat(keyframes, sizeof(keyframe) - sizeof(quad));
    return (lanes3){last.v.y, last.v.z, last.w};
}

/* Finds a Hermite curve's lead and trail from its slopes at the two ends. With one slope unknown
 * the curve is a parabola (lead = trail), and with both unknown it is a line. */
LANES_INLINE void fit_slopes(slopes_known known, lanes chord, lanes first, lanes last, lanes *lead,
                             lanes *trail) {
    lanes own_lead = keep(known.first, first - chord);
    *trail = choose(known.last, chord - last, own_lead);
    *lead = choose(known.first, own_lead, *trail);
}

LANES_INLINE void fit_slopes3(slopes_known known, lanes3 chord, lanes3 first, lanes3 last,
                              lanes3 *lead, lanes3 *trail) {
    if (in_all_lanes(known.first & known.last)) {
        *lead = l3_sub(first, chord);
        *trail = l3_sub(chord, last);
        return;
    }
    fit_slopes(known, chord.x, first.x, last.x, &lead->x, &trail->x);
    fit_slopes(known, chord.y, first.y, last.y, &lead->y, &trail->y);
    fit_slopes(known, chord.z, first.z, last.z, &lead->z, &trail->z);
}

LANES_INLINE slopes_known if_curved(slopes_known known, bool curved) {
    return (slopes_known){known.first & -(int)curved, known.last & -(int)curved};
}

/* The chord, lead and trail of a curve of one number. */
typedef struct cubic_lanes {
    lanes chord, lead, trail;
} cubic_lanes;

/* Solves and stores the kinks of a block. Returns `need` if any curve has one, and otherwise 0. */
LANES_INLINE curve_needs solve_kinks(float rows[2][BLOCK], const cubic_lanes *cubics, int vectors,
                                     curve_needs need) {
    lane_mask possible = {0};
    FOR_VECTORS (v, vectors) {
        possible |= kink_possible(cubics[v].chord, cubics[v].lead, cubics[v].trail);
    }
    if (!mask_bits(possible)) {
        return 0;
    }
    lane_mask found = {0};
    FOR_VECTORS (v, vectors) {
        kink k = kink_solve(cubics[v].chord, cubics[v].lead, cubics[v].trail);
        lanes_store(rows[KINK_AT] + v * LANES, keep(k.weight > 0, k.at));
        lanes_store(rows[KINK_WEIGHT] + v * LANES, k.weight);
        found |= k.weight > 0;
    }
    return need_if(found, need);
}

/* Solves the curves of the positions. This and the other solve_ functions return the parts that are
 * needed to draw what they solved. */
LANES_INLINE curve_needs solve_paths(curve_block *block, solver *c, const curve_ends *ends,
                                     int vectors, float seconds, bool curved) {
    lane_mask moves = {0};
    lane_mask bends = {0};
    lanes3 chord[BLOCK_VECTORS];
    lanes3 lead[BLOCK_VECTORS];
    lanes3 trail[BLOCK_VECTORS];
    FOR_VECTORS (v, vectors) {
        end_pointers at = point_at_ends(ends, v * LANES);
        c[v].position = GATHER3(at.from, pose.position);
        chord[v] = l3_sub(GATHER3(at.to, pose.position), c[v].position);
        lanes3 first = l3_scale(GATHER3(at.from, velocity), splat(seconds));
        lanes3 last = l3_scale(GATHER3(at.to, velocity), splat(seconds));
        fit_slopes3(if_curved((slopes_known){is_number(first.x), is_number(last.x)}, curved),
                    chord[v], first, last, &lead[v], &trail[v]);
        moves |= bits_of(chord[v]);
        bends |= bits_of(lead[v]) | bits_of(trail[v]);
    }
    if (!mask_bits(is_not_zero(moves | bends))) {
        return 0;
    }
    cubic_lanes along[BLOCK_VECTORS];
    FOR_VECTORS (v, vectors) {
        l3_store(block->path, v * LANES, chord[v]);
        l3_store(block->path_lead, v * LANES, lead[v]);
        l3_store(block->path_trail, v * LANES, trail[v]);
        /* The kink lies along the change of velocity. In a glancing blow that is the wall's normal,
         * and not the direction of travel. */
        lanes3 change = l3_add(lead[v], trail[v]);
        along[v] = (cubic_lanes){l3_dot(chord[v], change), l3_dot(lead[v], change),
                                 l3_dot(trail[v], change)};
    }
    if (!mask_bits(is_not_zero(bends))) {
        return NEEDS_PATH;
    }
    return NEEDS_PATH | NEEDS_PATH_BEND |
           solve_kinks(block->path_kink, along, vectors, NEEDS_PATH_KINK);
}

/* Rotates by the inverse of `q`, with no negations. */
LANES_INLINE lanes3 unrotate(lanes_quat q, lanes3 v) {
    lanes3 twice = l3_cross(l3_add(v, v), q.v);
    return l3_add(l3_add_scaled(v, twice, q.w), l3_cross(twice, q.v));
}

/* The rotation that leads from `from` to `to`, in the frame of `from`. */
LANES_INLINE lanes_quat rotation_between(lanes_quat from, lanes_quat to) {
    lanes3 v = l3_sub(l3_scale(to.v, from.w), l3_scale(from.v, to.w));
    return (lanes_quat){l3_add(v, l3_cross(to.v, from.v)), from.w * to.w + l3_dot(from.v, to.v)};
}

/* Loads the rotations and their rates, and takes them into the node's own frame. Rates are
 * multiplied by `seconds`, which is NaN to make them all unknown. */
LANES_INLINE void localise(solver *c, const curve_ends *ends, int lane, float seconds) {
    end_pointers at = point_at_ends(ends, lane);
    c->rotation = gather_quat(at.from, offsetof(keyframe, pose.rotation));
    lanes3 first = l3_scale(gather_angular_velocity(at.from), splat(seconds));
    c->known.first = is_number(first.x);
    c->first = l3_keep(c->known.first, unrotate(c->rotation, first));
    lanes_quat to = gather_quat(at.to, offsetof(keyframe, pose.rotation));
    c->whole = rotation_between(c->rotation, to);
    lanes3 last = l3_scale(gather_angular_velocity(at.to), splat(seconds));
    c->known.last = is_number(last.x);
    c->last = l3_keep(c->known.last, unrotate(to, last));
    lanes_quat hint = gather_quat(at.hints, 0);
    c->given_axle = hint.v;
    c->given_turn = isnan(seconds) ? splat(NAN) : hint.w;
}

/* Uses the given axle, or else the axis of the two rates, which may oppose each other. With
 * neither, it uses the axis of the shortest arc, which makes the curve a slerp. Returns whether the
 * axles are sure to have unit length. */
LANES_INLINE bool choose_axle(solver *c) {
    lanes square = l3_dot(c->given_axle, c->given_axle);
    c->use_given = (square > 1e-30F) & (is_number(c->given_turn) | c->known.first | c->known.last);
    c->use_arc = (lane_mask){0};
    c->axle = c->given_axle;
    if (in_all_lanes(c->use_given)) {
        return in_all_lanes(square == 1);
    }
    lanes3 rates =
        l3_add_scaled(c->first, c->last, times_sign(splat(1), l3_dot(c->first, c->last)));
    lane_mask use_rates = l3_dot(rates, rates) > 1e-20F;
    c->use_arc = ~(c->use_given | use_rates);
    c->axle = l3_choose(c->use_given, c->axle, l3_choose(use_rates, rates, c->whole.v));
    return false;
}

/* The twist is undefined for a half turn at right angles to the axle, and then counts as 0. */
LANES_INLINE void find_twist(solver *c) {
    lanes sine = times_sign(l3_dot(c->whole.v, c->axle), c->whole.w);
    lanes cosine = lanes_max(lanes_abs(c->whole.w), splat(1e-15F));
    lanes length = lanes_sqrt(sine * sine + cosine * cosine);
    lanes to_unit = 1 / length;
    c->tangent = sine / (length + cosine);
    c->sine = sine * to_unit;
    c->cosine = cosine * to_unit;
}

LANES_INLINE void split_rates(solver *c) {
    c->m0 = l3_dot(c->first, c->axle);
    c->m1 = l3_dot(c->last, c->axle);
    c->first = l3_sub(c->first, l3_scale(c->axle, c->m0));
    c->last = l3_sub(c->last, l3_scale(c->axle, c->m1));
}

/* 4 atan(x) for |x| up to 1, by the minimax polynomial of det_atanf(). */
LANES_INLINE lanes four_atan(lanes x) {
    lanes x2 = x * x;
    lanes x4 = x2 * x2;
    lanes low =
        (-0.33333152735F + 0.19993772814F * x2) + (-0.14211055171F + 0.10666004188F * x2) * x4;
    lanes high =
        (-0.075522134424F + 0.043211851927F * x2) + (-0.016367923048F + 0.0029206910929F * x2) * x4;
    lanes whole = 4 * x;
    return whole + (whole * x2) * (low + high * (x4 * x4));
}

/* Interprets a turned angle that came with no axle and no rates. Returns it, with either sign, if
 * that agrees with the twist of the shortest arc, and 0 otherwise. A tiny arc has no reliable axis,
 * so it gives 0. */
LANES_INLINE lanes turned_if_on_arc(lanes twist, lanes turned) {
    lanes found = choose(lanes_abs(wind(twist, turned) - turned) < 0.02F, turned,
                         keep(lanes_abs(wind(twist, -turned) + turned) < 0.02F, -turned));
    return keep(lanes_abs(twist) > 1e-3F, found);
}

/* The best estimate of the angle turned about the axle, whole turns included. */
LANES_INLINE lanes estimate_turned(const solver *c) {
    lane_mask has_turned = is_number(c->given_turn);
    if (in_all_lanes(has_turned & c->use_given)) {
        return c->given_turn;
    }
    lanes mean = (c->m0 + c->m1) * choose(c->known.first & c->known.last, splat(0.5F), splat(1));
    /* If the host gave no axle, the sign of its angle means nothing, so take that of the rates. */
    lanes given = choose(c->use_given, c->given_turn, times_sign(lanes_abs(c->given_turn), mean));
    lanes turned = choose(has_turned, given, mean);
    if (mask_bits(has_turned & c->use_arc)) {
        lanes along = times_sign(c->given_turn, c->axle.x + c->axle.y + c->axle.z);
        turned = choose(has_turned & c->use_arc, turned_if_on_arc(c->twist, along), turned);
    }
    return turned;
}

/* Finds the axles, and starts on the twists about them. */
LANES_INLINE void find_axles(solver *c, int vectors) {
    bool unit = true;
    FOR_VECTORS (v, vectors) {
        unit &= choose_axle(&c[v]);
    }
    if (!unit) {
        FOR_VECTORS (v, vectors) {
            c[v].axle = l3_normalize(c[v].axle);
        }
    }
    FOR_VECTORS (v, vectors) {
        find_twist(&c[v]);
    }
}

/* Splits the rotations into a spin about the axle and a swing, and solves the spin with its whole
 * turns. */
LANES_INLINE curve_needs solve_spins(curve_block *block, solver *c, int vectors, bool curved) {
    FOR_VECTORS (v, vectors) {
        split_rates(&c[v]);
    }
    FOR_VECTORS (v, vectors) {
        c[v].twist = four_atan(c[v].tangent);
    }
    FOR_VECTORS (v, vectors) {
        c[v].swing = lq_mul(c[v].whole, (lanes_quat){l3_scale(c[v].axle, -c[v].sine), c[v].cosine});
    }
    lane_mask turns = {0};
    cubic_lanes angles[BLOCK_VECTORS];
    FOR_VECTORS (v, vectors) {
        cubic_lanes *angle = &angles[v];
        angle->chord = wind(c[v].twist, estimate_turned(&c[v]));
        c[v].known = if_curved(c[v].known, curved);
        fit_slopes(c[v].known, angle->chord, c[v].m0, c[v].m1, &angle->lead, &angle->trail);
        lanes_store(block->angle + v * LANES, angle->chord);
        lanes_store(block->angle_lead + v * LANES, angle->lead);
        lanes_store(block->angle_trail + v * LANES, angle->trail);
        turns |= bits_of((lanes3){angle->chord, angle->lead, angle->trail});
    }
    return need_if(is_not_zero(turns), NEEDS_ANGLE) |
           solve_kinks(block->angle_kink, angles, vectors, NEEDS_ANGLE_KINK);
}

/* Finds which curves swing, and whether any may swing widely. */
LANES_INLINE curve_needs measure_swings(const curve_block *block, solver *c, int vectors) {
    lane_mask swings = {0};
    lane_mask wide = {0};
    FOR_VECTORS (v, vectors) {
        c[v].swing_square = l3_dot(c[v].swing.v, c[v].swing.v);
        lanes chord = 4 * c[v].swing_square;
        lanes slopes = l3_dot(c[v].first, c[v].first) + l3_dot(c[v].last, c[v].last);
        /* Rounding leaves a trace of swing in a pure spin. Dropping it makes each frame cheaper. */
        lanes noise = 2e-6F + 2e-7F * lanes_abs(lanes_load(block->angle + v * LANES));
        c[v].swings = chord + slopes * (1.0F / 64) > noise * noise;
        swings |= c[v].swings;
        /* A curve reaches no further than its chord and a quarter of each slope. */
        wide |= chord + slopes > NARROW_SWING * NARROW_SWING / 1.2F;
    }
    return need_if(swings, NEEDS_SWING | need_if(wide, NEEDS_WIDE_SWING));
}

/* The ratio of a swing's rotation vector to the vector part of its quaternion. */
LANES_INLINE lanes swing_ratio(const solver *c, curve_needs needs) {
    /* The series of 2 asin(x) / x. */
    lanes x2 = c->swing_square;
    lanes x4 = x2 * x2;
    lanes ratio = (2 + x2 * (1.0F / 3)) + x4 * ((0.15F + x2 * (5.0F / 56)) + x4 * (1.0F / 16));
    if (needs & NEEDS_WIDE_SWING) {
        lanes sine = lanes_sqrt(x2);
        ratio = choose(x2 > NARROW_SWING * NARROW_SWING / 4,
                       2 * lanes_atan2(sine, lanes_abs(c->swing.w)) / sine, ratio);
    }
    return times_sign(ratio, c->swing.w);
}

/* Turns the remaining rate at the end, which is at right angles to the axle, by the twist. That
 * takes it into the swinging frame. */
LANES_INLINE lanes3 last_swing_rate(const solver *c) {
    lanes twice = c->sine + c->sine;
    return l3_add_scaled(l3_scale(c->last, keep(c->swings, 1 - twice * c->sine)),
                         l3_cross(c->axle, c->last), keep(c->swings, twice * c->cosine));
}

/* The inverse right Jacobian, as a series, converts an angular velocity to the slope of a rotation
 * vector. */
LANES_INLINE lanes3 slope_at(lanes3 turn, lanes3 rate) {
    lanes square = l3_dot(turn, turn);
    lanes3 once = l3_cross(turn, rate);
    return l3_add_scaled(l3_add_scaled(rate, once, splat(0.5F)), l3_cross(turn, once),
                         1.0F / 12 + square * (1.0F / 720 + square * (1.0F / 24000)));
}

LANES_INLINE lanes3 clamp_bend(lanes3 v) {
    /* This keeps the swing within the range of the series that draws it. */
    const float most = 3.5F;
    return (lanes3){lanes_clamp(v.x, -most, most), lanes_clamp(v.y, -most, most),
                    lanes_clamp(v.z, -most, most)};
}

/* Solves the swings: the rotations that remain once the spins are taken out, which are always short
 * arcs. Their slopes are the remaining angular velocities, in the swinging frame. */
LANES_INLINE curve_needs solve_swings(curve_block *block, solver *c, int vectors) {
    curve_needs needs = measure_swings(block, c, vectors);
    if (!needs) {
        return 0;
    }
    FOR_VECTORS (v, vectors) {
        c[v].chord = l3_scale(c[v].swing.v, keep(c[v].swings, swing_ratio(&c[v], needs)));
        l3_store(block->swing, v * LANES, c[v].chord);
    }
    FOR_VECTORS (v, vectors) {
        c[v].last = last_swing_rate(&c[v]);
    }
    FOR_VECTORS (v, vectors) {
        c[v].last = slope_at(c[v].chord, c[v].last);
    }
    FOR_VECTORS (v, vectors) {
        lanes3 lead;
        lanes3 trail;
        fit_slopes3(c[v].known, c[v].chord, l3_keep(c[v].swings, c[v].first), c[v].last, &lead,
                    &trail);
        if (needs & NEEDS_WIDE_SWING) {
            lead = clamp_bend(lead);
            trail = clamp_bend(trail);
        }
        l3_store(block->swing_lead, v * LANES, lead);
        l3_store(block->swing_trail, v * LANES, trail);
    }
    return needs;
}

LANES_INLINE curve_needs solve_scales(scale_block *block, const curve_ends *ends, int vectors) {
    lane_mask scaled = {0};
    for (int v = 0; v < vectors; v++) {
        end_pointers at = point_at_ends(ends, v * LANES);
        lanes3 start = GATHER3(at.from, pose.scale);
        lanes3 change = l3_sub(GATHER3(at.to, pose.scale), start);
        l3_store(block->start, v * LANES, start);
        l3_store(block->change, v * LANES, change);
        scaled |= bits_of(l3_sub(start, l3_splat(1, 1, 1))) | bits_of(change);
    }
    return need_if(is_not_zero(scaled), NEEDS_SCALE);
}

STAGES void solve(const curve_set *set, size_t index, const curve_ends *ends, int vectors,
                  tsp_method method, float tick_seconds, const curve_lookahead *ahead) {
    bool curved = method == TSP_METHOD_SPIN;
    float seconds = curved || method == TSP_METHOD_LINEAR ? tick_seconds : NAN;
    solver c[BLOCK_VECTORS];
    curve_block *block = &set->blocks[index];
    curve_needs needs = set->scales ? solve_scales(&set->scales[index], ends, vectors) : 0;
    PREFETCH_ROWS(ahead, position, 8, 0);
    FOR_VECTORS (v, vectors) {
        localise(&c[v], ends, v * LANES, seconds);
    }
    prefetch_nodes(ahead, ahead ? ahead->keyframes : NULL, sizeof(keyframe), 0, BLOCK);
    find_axles(c, vectors);
    /* The paths are solved while the twists wait for their square roots and divisions. Nothing is
     * stored in the block until they have been loaded too, because keyframes may lie in it. */
    needs |= solve_paths(block, c, ends, vectors, seconds, curved);
    PREFETCH_ROWS(ahead, axle[1], 8, 0);
    prefetch_nodes(ahead, ahead ? ahead->hints : NULL, sizeof(spin_hint), 0, BLOCK);
    FOR_VECTORS (v, vectors) {
        l3_store(block->position, v * LANES, c[v].position);
        lq_store(block->rotation, v * LANES, c[v].rotation);
        l3_store(block->axle, v * LANES, c[v].axle);
    }
    needs |= solve_spins(block, c, vectors, curved);
    PREFETCH_ROWS(ahead, path_lead, 6, NEEDS_PATH);
    PREFETCH_ROWS(ahead, swing, 9, NEEDS_SWING);
    set->needs[index] = needs | solve_swings(block, c, vectors);
}

/* Small sets get a copy of the solver that has no prefetching in it. */
static __attribute__((noinline)) void solve_whole(const curve_set *set, size_t index,
                                                  const curve_ends *ends, tsp_method method,
                                                  float tick_seconds) {
    if (ends->ahead) {
        solve(set, index, ends, BLOCK_VECTORS, method, tick_seconds, ends->ahead);
    } else {
        solve(set, index, ends, BLOCK_VECTORS, method, tick_seconds, NULL);
    }
}

/* Fills the unused lanes of a block. Few curves, such as a single one, take only one vector. */
static __attribute__((noinline)) void solve_padded(const curve_set *set, size_t index,
                                                   const curve_ends *ends, tsp_method method,
                                                   float tick_seconds) {
    bool few = BLOCK_VECTORS > 1 && ends->count <= LANES;
    keyframe from[BLOCK];
    uint32_t places[BLOCK];
    for (int i = 0; i < (few ? LANES : BLOCK); i++) {
        from[i] = ends->from[i < ends->count ? i : 0];
        places[i] = ends->places[i < ends->count ? i : 0];
    }
    curve_ends padded = {from, ends->to, ends->hints, places, BLOCK, NULL};
    if (few) {
        solve(set, index, &padded, 1, method, tick_seconds, NULL);
    } else {
        solve_whole(set, index, &padded, method, tick_seconds);
    }
}

void KERNEL(tspi_curves_solve)(const curve_set *set, size_t index, const curve_ends *ends,
                               tsp_method method, float tick_seconds) {
    (ends->count == BLOCK ? solve_whole : solve_padded)(set, index, ends, method, tick_seconds);
}
