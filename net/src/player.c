/* A client's own inputs: when a change is worth sending, and the bot that can make them. */
#include "state.h"

#include <stdlib.h>

/* A stick or a pedal changes in every frame. A change of under so many of its steps waits until
 * this long after the last (s), which bounds the traffic. */
#define SMALL_CHANGE 32
#define SMALL_CHANGE_INTERVAL 0.049

#define BOT_INTERVAL 0.049   /* s between two decisions, as for the race's own drivers */
#define BOT_STANDING_SPEED 1 /* m/s */
#define BOT_PATIENCE 5       /* s of standing, after which it asks for a reset */

static void want(client_state *client, packed_input input) {
    client->wanted = input;
    client->pressed.buttons |= input.buttons;
    client->pressed.flags |= input.flags & INPUT_RESET;
}

tsp_result tsp_session_set_input(tsp_session *session, tsp_player_input input) {
    if (!session->client) {
        return REFUSE(TSP_WRONG_STATE, "a server has no player; a host runs a client too");
    }
    tsp_controls controls = input.controls;
    if (!isfinite(controls.throttle + controls.brake + controls.handbrake + controls.steer +
                  controls.clutch + controls.boost)) {
        return REFUSE(TSP_NOT_FINITE, "one of the player's controls is not finite");
    }
    want(session->client, tspi_pack_input(input));
    return TSP_OK;
}

static bool is_small_change(packed_input a, packed_input b) {
    const int changes[] = {2 * (a.steer - b.steer),   a.throttle - b.throttle, a.brake - b.brake,
                           a.handbrake - b.handbrake, a.clutch - b.clutch,     a.boost - b.boost};
    bool small = a.flags == b.flags && a.gear == b.gear && a.buttons == b.buttons;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        small &= abs(changes[i]) < SMALL_CHANGE;
    }
    return small;
}

void tspi_commit_input(tsp_session *session, uint64_t step) {
    client_state *client = session->client;
    if (step < client->next_stamp) {
        return;
    }
    packed_input last = last_input(&client->pending);
    packed_input input = client->wanted;
    input.buttons |= client->pressed.buttons;
    input.flags |= client->pressed.flags;
    client->pressed = (packed_input){0};
    bool too_soon =
        (double)(step - client->last_stamp) * step_seconds(session) < SMALL_CHANGE_INTERVAL;
    bool needed = client->next_stamp == 0 || (client->resend && !too_soon);
    if (!needed && (same_input(input, last) || (too_soon && is_small_change(input, last)))) {
        return;
    }
    BEGIN_RECORD(record, RECORD_INPUT);
    put_varint(&record, step);
    tspi_put_input(&record, last, input);
    tspi_send_record(&client->stream, &record);
    client->stream.out_of_memory |=
        !tspi_add_change(&session->host, &client->pending, (input_change){step, input});
    client->last_stamp = step;
    client->next_stamp = step + 1;
    client->inputs_changed = true;
    client->resend = false;
}

void tspi_drive_bot(tsp_session *session, uint64_t step) {
    client_state *client = session->client;
    tsp_race *race = session->def.race;
    int car = session->status.car;
    double seconds = step_seconds(session);
    /* It decides only in steps that are new, and are not yet past. */
    if (step < client->next_stamp || step < open_step(session) ||
        (double)step * seconds < client->present - BOT_INTERVAL) {
        return;
    }
    client->bot_idle += seconds;
    if (client->bot_idle >= BOT_INTERVAL) {
        bool standing =
            fabsf(tsp_vehicle_get_state(tsp_race_vehicle(race, car)).speed) < BOT_STANDING_SPEED &&
            tsp_race_time(race) > 0 && !tsp_race_standing(race, car).finished;
        bool reset = client->bot_standing > BOT_PATIENCE;
        client->bot_standing = standing && !reset ? client->bot_standing + client->bot_idle : 0;
        tsp_player_input input = tspi_unpack_input(client->wanted);
        input.controls = tsp_race_advise(race, car, client->bot_idle, &client->bot);
        input.reset = reset;
        want(client, tspi_pack_input(input));
        client->bot_idle = 0;
    }
    tspi_commit_input(session, step);
    client->next_stamp = step + 1;
    packed_input *cell = table_cell(session, step, car);
    if (!same_input(*cell, last_input(&client->pending))) {
        /* The tick began without this input, so it is simulated again. */
        *cell = last_input(&client->pending);
        client->rollback_tick =
            client->rollback_tick == NO_TICK ? session->status.ticks : client->rollback_tick;
    }
}
