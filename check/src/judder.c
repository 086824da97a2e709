/* Finds judder in a node that is moved in frames, such as a camera.
 *
 * Its ticks do not say where it should be. But motion that is meant knows nothing of the ticks,
 * while judder repeats with them. So this takes the Fourier coefficient of the drawn acceleration
 * at the tick rate, over each few ticks, and reports one that is large and stays the same. */
#include "outliers.h"

#define FEWEST_FRAMES 10 /* for a coefficient, which is taken over two or more whole ticks */
#define FEWEST_REPEATS 3
#define REPEAT_TOLERANCE 0.5F /* of the coefficient */

/* Ends one channel's run of ticks, and starts the next. */
static void close_ripple(const analysis *work, const observation *obs, channel c, int ticks,
                         bool travels, ripple *of) {
    float share = 1 / (float)ticks;
    tsp_vec3 wave[] = {tsp_vec3_scale(of->wave[0], share), tsp_vec3_scale(of->wave[1], share)};
    float size = hypotf(tsp_vec3_length(wave[0]), tsp_vec3_length(wave[1]));
    float change = hypotf(tsp_vec3_distance(wave[0], of->last_wave[0]),
                          tsp_vec3_distance(wave[1], of->last_wave[1]));
    /* A linear blend makes a tick's whole change of velocity at once, which is no judder. A sine
     * that is 1 from crest to trough has a coefficient of π². */
    float swing = (size - tsp_vec3_length(of->speeding) * share) / (float)(TSP_PI * TSP_PI);
    float speed = tsp_vec3_length(of->travel) * share;
    float allowed = fmaxf(step_tolerance(work, obs, c),
                          speed * (float)((work->def->time + 2 * work->time_rounding) / obs->span));
    /* A node that is off may also step once a tick, or vibrate while it stays on the spot. */
    bool judders = swing > allowed + 2 * obs->residuals[c].noise &&
                   (swing < speed || (c == ROTATION && travels)) && of->moves > ticks + 1 &&
                   change < REPEAT_TOLERANCE * size;
    *of = (ripple){.velocity = of->velocity,
                   .last_wave = {wave[0], wave[1]},
                   .repeats = judders ? of->repeats + 1 : 0,
                   .time_error = judders ? fminf(swing / speed, 1) / 2 * obs->span : 0};
}

void tspi_judge_judder(analysis *work, node_state *node) {
    const observation *obs = &node->now;
    judder_state *state = &node->judder;
    uint32_t frame = obs->row->frame;
    double passed = frame ? (work->frames[frame] - work->frames[frame - 1]) / obs->span : 0;
    if (state->next_frame != frame || passed <= 0) {
        *state = (judder_state){.pose = obs->local, .tick = obs->tick, .next_frame = frame + 1};
        return;
    }
    bool closes = obs->tick > node->last_tick && obs->tick >= state->tick + 2 &&
                  state->frames >= FEWEST_FRAMES;
    tsp_vec3 moves[] = {tsp_vec3_sub(obs->local.position, state->pose.position),
                        turn_between(state->pose.rotation, obs->local.rotation)};
    bool travels = tsp_vec3_length(state->ripples[POSITION].travel) >
                   CLEARLY * channel_tolerance(work, obs, POSITION);
    float phase = (float)TSP_TAU * obs->fraction;
    for (channel c = POSITION; c <= ROTATION; c++) {
        ripple *of = &state->ripples[c];
        if (closes) {
            close_ripple(work, obs, c, (int)(obs->tick - state->tick), travels, of);
        }
        tsp_vec3 velocity = tsp_vec3_scale(moves[c], (float)(1 / passed));
        tsp_vec3 change = tsp_vec3_sub(velocity, of->velocity);
        of->wave[0] = tsp_vec3_add_scaled(of->wave[0], change, cosf(phase));
        of->wave[1] = tsp_vec3_add_scaled(of->wave[1], change, sinf(phase));
        of->speeding = tsp_vec3_add(of->speeding, change);
        of->travel = tsp_vec3_add(of->travel, moves[c]);
        of->moves += tsp_vec3_length(moves[c]) > 2 * obs->residuals[c].noise;
        of->velocity = velocity;
        if (of->repeats >= FEWEST_REPEATS) {
            tspi_report(
                work, (symptom){TSP_FAULT_JITTER, obs->row->node, NONE, c, frame, of->time_error});
        }
    }
    state->frames = closes ? 1 : state->frames + 1;
    state->tick = closes ? obs->tick : state->tick;
    state->pose = obs->local;
    state->next_frame = frame + 1;
}
