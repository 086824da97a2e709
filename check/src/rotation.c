/* Sets a segment's rotation: the short arc, or as many whole turns as the logged rates imply. */
#include "segment.h"

/* Above this many rad per tick, a rotation is followed about its axle. It is below π, because there
 * a rounding error flips the short arc. */
#define FAST_TURN 2.5F
#define CLOSE_FIT 0.1F     /* rad a tick, within which a rate fits closely */
#define RATE_NOISE 0.3F    /* by which even a steady one may be off */
#define MOST_MISMATCH 0.5F /* beyond which it disagrees */
#define TIE_BREAK 0.1F     /* the angular velocity's weight, beside the spin's, for a direction */
#define HALF_TURN 3.1516F  /* π, with room for rounding */
#define TAU ((float)TSP_TAU)

static tsp_vec3 to_local_frame(tsp_quat rotation, tsp_vec3 v) {
    return tsp_quat_rotate(tsp_quat_inverse(rotation), v);
}

/* The twist about an axle, with the whole turns that the rates imply. */
typedef struct winding {
    tsp_vec3 axle;
    float twist;          /* rad, from −π to π */
    float turned;         /* rad, with whole turns */
    float rate_mismatch;  /* rad by which that is outside the logged rates */
    bool turns_ambiguous; /* another number of turns fits them too */
    bool in_degrees;      /* they fit only if they are in degrees */
} winding;

/* Splits off the segment's twist, and counts its whole turns from the spin angle or the rates. */
static winding find_winding(const segment_context *ctx) {
    const tsp_sample *to = &ctx->to->sample;
    tsp_quat q = own_turn(ctx->seg->from.rotation, to->pose.rotation);
    tsp_vec3 start = {0, 0, 0};
    tsp_vec3 end = {0, 0, 0};
    tspi_logged_rate(ctx, ROTATION, 1, &end);
    end = to_local_frame(to->pose.rotation, end);
    start = tspi_logged_rate(ctx, ROTATION, 0, &start)
                ? to_local_frame(ctx->seg->from.rotation, start)
                : end;

    winding turn = {.axle = to->axle};
    bool guessed = max_abs(turn.axle) == 0;
    if (guessed) {
        tsp_vec3 sum = tsp_vec3_add_scaled(end, start, copysignf(1, tsp_vec3_dot(start, end)));
        turn.axle = tsp_vec3_normalize(max_abs(sum) > 0 ? sum : tsp_v3(q.x, q.y, q.z));
    }
    turn.twist = twist_about(q, turn.axle);
    float first = tsp_vec3_dot(start, turn.axle);
    float last = tsp_vec3_dot(end, turn.axle);
    float mean = (first + last) / 2;
    if (to->known & TSP_KNOWN_TURNED) {
        float forwards = nearest_winding(turn.twist, to->turned);
        float backwards = nearest_winding(turn.twist, -to->turned);
        /* A guessed axle may point either way. */
        bool reversed =
            guessed && fabsf(backwards + to->turned) + TIE_BREAK * fabsf(backwards - mean) <
                           fabsf(forwards - to->turned) + TIE_BREAK * fabsf(forwards - mean);
        turn.turned = reversed ? backwards : forwards;
        turn.rate_mismatch = fabsf(turn.turned - (reversed ? -to->turned : to->turned));
        return turn;
    }
    float range = fabsf(last - first) / 2;
    turn.turned = nearest_winding(turn.twist, mean);
    float off = fabsf(turn.turned - mean);
    turn.rate_mismatch = off - 2 * range;
    turn.in_degrees =
        off > CLOSE_FIT && fabsf(remainderf(mean * (float)TSP_DEGREE - turn.twist, TAU)) <
                               CLOSE_FIT * fminf(fabsf(turn.twist), 1);
    turn.turns_ambiguous = TAU - off < fmaxf(RATE_MARGIN * range + RATE_NOISE, 2 * off);
    return turn;
}

bool tspi_set_rotation(const segment_context *ctx) {
    segment *seg = ctx->seg;
    channel_path *turning = &seg->paths[ROTATION];
    const tsp_sample *to = &ctx->to->sample;
    seg->swing = turning->chord = turn_between(seg->from.rotation, to->pose.rotation);
    seg->has_rate = to->known & TURN_RATES;
    if (ctx->to->resting) {
        return false;
    }
    /* A normalised lerp of quaternions starts slower than a slerp, by angle³ ÷ 24. */
    float arc = tsp_vec3_length(turning->chord);
    float uneven = arc * arc * arc / 24;
    if (!seg->has_rate) {
        widen(turning, uneven, 0);
        return false;
    }
    winding turn = find_winding(ctx);
    tsp_quat spun = tsp_quat_mul(seg->from.rotation, tsp_quat_about(turn.axle, turn.twist));
    tsp_vec3 swing = turn_between(spun, to->pose.rotation);
    if (fabsf(turn.turned) < HALF_TURN) {
        /* Both a slerp and a blend of swing and twist are right. */
        float apart = tsp_vec3_length(swing) * fabsf(turn.twist) / 2 * RATE_MARGIN;
        widen(turning, uneven + apart / 2, apart);
    }
    if (fabsf(turn.turned) > FAST_TURN) {
        seg->axle = turn.axle;
        seg->turned = turn.turned;
        seg->swing = swing;
        seg->aliases = turn.turned != turn.twist && !turn.turns_ambiguous;
        tsp_quat halfway = tspi_linear_blend(seg, ctx->to, 0.5F).rotation;
        turning->chord =
            tsp_vec3_add_scaled(swing, tsp_quat_rotate(halfway, turn.axle), turn.turned);
    }
    if (turn.turns_ambiguous) {
        widen(turning, 2 * TAU, 2 * TAU);
        seg->turns_ambiguous = true;
    }
    return turn.rate_mismatch > MOST_MISMATCH || turn.in_degrees;
}
