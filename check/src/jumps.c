/* Finds the teleports that were not logged as such. */
#include "segment.h"

/* A node that is updated only now and then may wait this long between moves that are no jumps. */
#define LONGEST_SKIP 0.25F /* s */
#define MOST_SKIPPED_TICKS 4
/* Factors on the least jump. If one side is unknown, the move may be a sudden start. On a moving
 * parent, a suspension can cross its whole travel in a tick. */
#define ONE_SIDED 10.0F
#define CARRIED 3.0F

/* The metres that a reparented node moves on its old or its new parent, whichever is less. */
static float reparenting_shift(const segment_context *ctx) {
    tsp_mat4 old_parent = tspi_world_at(ctx->work, ctx->to[-1].parent, ctx->to->tick);
    tsp_mat4 world = tspi_world_at(ctx->work, ctx->to->node, ctx->to->tick);
    tsp_vec3 carried = tsp_mat4_point(&old_parent, ctx->to[-1].sample.pose.position);
    return fminf(tsp_vec3_distance(carried, tsp_mat4_column(&world, 3)),
                 tsp_vec3_length(ctx->seg->paths[POSITION].chord) * tspi_parent_scale(ctx));
}

/* The chords that the rates, or the neighbouring segments, predict at a segment's two ends. */
typedef struct prediction {
    tsp_vec3 chords[2];
    int count;
} prediction;

/* The distance from the chord to the nearest prediction. */
static float prediction_error(const prediction *predicted, tsp_vec3 chord) {
    float miss = INFINITY;
    for (int i = 0; i < predicted->count; i++) {
        miss = fminf(miss, tsp_vec3_distance(predicted->chords[i], chord));
    }
    return miss;
}

/* Looks backwards (−1) or forwards (1) for another move of about that length. Returns 1 if one
 * comes soon, −1 if none does, and 0 if the track ends first. A node that is updated only every few
 * ticks makes such moves, and so does an oscillation with a period of four ticks. */
static int move_recurs(const segment_context *ctx, int direction, float length) {
    for (int away = 2; away <= MOST_SKIPPED_TICKS || (float)away * ctx->span <= LONGEST_SKIP;
         away++) {
        tsp_vec3 chord;
        if (!tspi_neighbour_chord(ctx, POSITION, direction * away, &chord)) {
            return 0;
        }
        if (max_abs(chord) > 0) {
            return 2 * tsp_vec3_length(chord) > length ? 1 : -1;
        }
    }
    return -1;
}

bool tspi_is_jump(const segment_context *ctx) {
    tsp_vec3 chord = ctx->seg->paths[POSITION].chord;
    prediction rates = {0};
    prediction chords = {0};
    if (ctx->seg->reparented) {
        size_t tick = ctx->to->tick;
        chord = tspi_world_chord(ctx, ctx->to->node, tick);
        if (ctx->seg[-1].kind == SEGMENT_BLEND) {
            chords.chords[chords.count++] = tspi_world_chord(ctx, ctx->to->node, tick - 1);
        }
        if (tick + 1 < ctx->work->tick_count && ctx->seg[1].kind == SEGMENT_BLEND) {
            chords.chords[chords.count++] = tspi_world_chord(ctx, ctx->to->node, tick + 1);
        }
    }
    for (int end = 0; end < 2 && !ctx->seg->reparented; end++) {
        rates.count += tspi_logged_rate(ctx, POSITION, end, &rates.chords[rates.count]);
        chords.count +=
            tspi_neighbour_chord(ctx, POSITION, 2 * end - 1, &chords.chords[chords.count]);
    }
    const prediction *best = rates.count >= chords.count ? &rates : &chords;
    if (best->count == 0) {
        return false;
    }
    tsp_vec3 first = best->chords[0];
    tsp_vec3 last = best->chords[best->count - 1];
    float length = tsp_vec3_length(chord);
    float longest = fmaxf(tsp_vec3_length(first), tsp_vec3_length(last));
    /* Chords say less than rates: a sharp turn can have short ones beside a long one. */
    bool sure = rates.count == 2;
    float excess = fminf(prediction_error(&rates, chord), prediction_error(&chords, chord)) -
                   (sure ? longest / 2 : longest) - tsp_vec3_distance(first, last);
    if (excess <= 0 || (!sure && length <= RATE_MARGIN * longest)) {
        return false;
    }
    if (move_recurs(ctx, -1, length) + move_recurs(ctx, 1, length) > 0) {
        return false;
    }
    float least = (float)ctx->work->def->jump * (best->count == 2 ? 1 : ONE_SIDED);
    if (ctx->seg->reparented) {
        return fminf(excess, reparenting_shift(ctx) - longest) > least;
    }
    bool carried = max_abs(tspi_world_chord(ctx, ctx->to->parent, ctx->to->tick)) > 0;
    return excess * tspi_parent_scale(ctx) >
           fmaxf(least, carried ? CARRIED * (float)ctx->work->def->jump : 0);
}
