/* A client's connection: it says hello, reads the server's records, and rejoins after silence. */
#include "state.h"

tsp_result tspi_say_hello(tsp_session *session, tsp_error *error) {
    client_state *client = session->client;
    uint8_t epoch = client->stream.epoch + 1;
    tspi_close_channel(&client->stream);
    tspi_open_channel(&client->stream, &session->host, false, epoch);
    client->welcomed = client->live = client->started = client->resyncing = false;
    client->pending.count = 0;
    client->pending.base = (packed_input){0};
    client->next_stamp = client->last_stamp = 0;
    session->status.state = TSP_SESSION_JOINING;
    BEGIN_RECORD(record, RECORD_HELLO);
    put_text(&record, session->version);
    put_varint(&record, session->def.state_size);
    put_byte(&record, (session->def.spectator ? HELLO_SPECTATOR : 0) |
                          (session->def.race ? HELLO_HAS_TRACK : 0));
    put_text(&record, session->name);
    tspi_send_record(&client->stream, &record);
    return client->stream.out_of_memory ? FAIL_NO_MEMORY(error) : TSP_OK;
}

static tsp_result read_welcome(tsp_session *session, byte_reader *record, tsp_error *error) {
    client_state *client = session->client;
    double seconds;
    uint64_t steps;
    uint64_t seat_number;
    if (!take_bytes(record, &seconds, sizeof seconds) ||
        !(seconds >= 1.0 / MAX_TICK_RATE && seconds <= 1.0 / MIN_TICK_RATE) ||
        !take_varint(record, (uint64_t)(seconds * MAX_STEP_RATE) + 1, &steps) || steps == 0 ||
        !take_varint(record, TSP_MAX_RACE_CARS, &seat_number)) {
        return FAIL_PROTOCOL(error, "welcome");
    }
    TRY(tspi_make_history(session, seconds, steps, error));
    if (!session->def.race) {
        TRY(tspi_take_track(record, &session->host, &client->track, error));
        tsp_race_def def = tsp_default_race_def();
        def.track = client->track;
        TRY(tsp_race_create(session->def.world, &def, &session->def.race, error));
    }
    session->status.car = (int)seat_number - 1;
    client->welcomed = true;
    send_kind(&client->stream, RECORD_WANT_SNAPSHOT);
    return TSP_OK;
}

static tsp_result read_change(tsp_session *session, timeline *inputs, byte_reader *record,
                              tsp_error *error) {
    input_change change = {0, last_input(inputs)};
    bool sound = take_varint(record, window_steps(session), &change.step) &&
                 tspi_take_input(record, &change.input);
    change.step += open_step(session);
    if (!sound || (inputs->count > 0 && change.step < inputs->changes[inputs->count - 1].step)) {
        return FAIL_PROTOCOL(error, "input");
    }
    session->client->inputs_changed = true;
    return tspi_add_change(&session->host, inputs, change) ? TSP_OK : FAIL_NO_MEMORY(error);
}

static tsp_result read_snapshot(tsp_session *session, byte_reader *record, tsp_error *error) {
    uint64_t tick;
    uint64_t cars;
    if (!take_varint(record, MAX_STEP / session->steps, &tick) ||
        !take_varint(record, TSP_MAX_RACE_CARS, &cars) ||
        (session->client->live && tick != session->closed)) {
        return FAIL_PROTOCOL(error, "snapshot");
    }
    /* The snapshot must not hide a difference that has not been counted yet. */
    TRY(session->client->live ? tspi_compare_all(session, error) : TSP_OK);
    session->closed = tick;
    session->client->cars = (int)dmax((double)cars, session->client->cars);
    for (uint64_t car = 0; car < TSP_MAX_RACE_CARS; car++) {
        timeline *inputs = &session->seats[car].inputs;
        uint64_t count = 0;
        inputs->base = (packed_input){0};
        inputs->count = 0;
        if (car < cars && !(tspi_take_input(record, &inputs->base) &&
                            take_varint(record, window_steps(session) + 1, &count))) {
            return FAIL_PROTOCOL(error, "snapshot");
        }
        for (; count > 0; count--) {
            TRY(read_change(session, inputs, record, error));
        }
    }
    return tspi_take_state(session, record, error);
}

static tsp_result read_player(tsp_session *session, byte_reader *record, tsp_error *error) {
    uint8_t fields[3];
    if (!take_bytes(record, fields, sizeof fields) || fields[0] >= TSP_MAX_RACE_CARS ||
        !tspi_take_text(record, session->seats[fields[0]].player.name, TSP_MAX_PLAYER_NAME)) {
        return FAIL_PROTOCOL(error, "player");
    }
    session->seats[fields[0]].player.present = fields[1];
    session->status.wanted_players = fields[2];
    return TSP_OK;
}

/* The server has answered our oldest input. */
static tsp_result settle_input(client_state *client, tsp_error *error) {
    if (client->pending.count == 0) {
        return FAIL_PROTOCOL(error, "answer");
    }
    tspi_pop_change(&client->pending);
    client->inputs_changed = true;
    return TSP_OK;
}

/* Reads the kinds of record that come only after the first snapshot. */
static tsp_result read_live_record(tsp_session *session, unsigned kind, byte_reader *record,
                                   tsp_error *error) {
    client_state *client = session->client;
    uint32_t hash;
    if (kind < RECORD_REFUSAL) {
        unsigned car = kind % TSP_MAX_RACE_CARS;
        client->cars = (int)dmax(car + 1, client->cars);
        TRY(kind >= RECORD_OWN_CHANGE ? settle_input(client, error) : TSP_OK);
        return read_change(session, &session->seats[car].inputs, record, error);
    }
    if (kind == RECORD_REJECTED) {
        client->resend = true;
        return settle_input(client, error);
    }
    if (kind == RECORD_TICK && take_bytes(record, &hash, sizeof hash)) {
        return tspi_close_tick(session, hash, error);
    }
    for (size_t car = 0; kind == RECORD_PINGS && car < bytes_left(record); car++) {
        session->seats[car % TSP_MAX_RACE_CARS].player.ping = PING_UNIT * record->next[car];
    }
    client->ended = kind == RECORD_END;
    return kind == RECORD_PINGS || client->ended ? TSP_OK : FAIL_PROTOCOL(error, "record");
}

static tsp_result read_record(tsp_session *session, byte_reader *record, tsp_error *error) {
    client_state *client = session->client;
    unsigned kind = *record->next++;
    if (kind == RECORD_REFUSAL) {
        char reason[SMALL_RECORD];
        tspi_take_text(record, reason, sizeof reason);
        return FAIL(error, TSP_INVALID, "refused: %s", reason);
    }
    if (!client->welcomed) {
        return kind == RECORD_WELCOME ? read_welcome(session, record, error)
                                      : FAIL_PROTOCOL(error, "welcome");
    }
    switch (kind) {
    case RECORD_SNAPSHOT:
        return read_snapshot(session, record, error);
    case RECORD_PLAYER:
        return read_player(session, record, error);
    case RECORD_START:
        client->started = take_bytes(record, &session->origin, sizeof session->origin);
        return client->started ? TSP_OK : FAIL_PROTOCOL(error, "start");
    default:
        return client->live ? read_live_record(session, kind, record, error)
                            : FAIL_PROTOCOL(error, "snapshot");
    }
}

static tsp_result follow_server(tsp_session *session, double seconds, tsp_error *error) {
    client_state *client = session->client;
    byte_reader record;
    record_status status = RECORD_AWAITED;
    while (!client->ended && (status = tspi_take_record(&client->stream, TSP_MAX_TRANSFER,
                                                        &record)) == RECORD_TAKEN) {
        TRY(read_record(session, &record, error));
    }
    if (status == RECORD_MALFORMED) {
        return FAIL_PROTOCOL(error, "record");
    }
    if (client->live) {
        TRY(tspi_predict(session, seconds, error));
        session->status.state = client->ended     ? TSP_SESSION_OVER
                                : client->started ? TSP_SESSION_RACING
                                                  : TSP_SESSION_LOBBY;
    }
    return client->stream.out_of_memory ? FAIL_NO_MEMORY(error) : TSP_OK;
}

void tspi_lose_server(tsp_session *session, const char *reason) {
    tsp_error *failure = &session->client->failure;
    /* The packets that have come may hold the end of the race, or a refusal. */
    if (tspi_advance_client(session, 0, NULL) == TSP_OK &&
        session->status.state < TSP_SESSION_OVER) {
        session->status.state = TSP_SESSION_LOST;
        (void)FAIL(failure, TSP_UNAVAILABLE, "%s", reason);
    }
}

/* Joins anew after half the time-out, by when the server has forgotten us, and gives up after all
 * of it. */
static tsp_result check_timeout(tsp_session *session, tsp_error *error) {
    client_state *client = session->client;
    double silence = client->stream.silence;
    client->earlier_silence = client->stream.heard ? 0 : client->earlier_silence;
    if (client->earlier_silence + silence > session->def.timeout) {
        session->status.state = TSP_SESSION_LOST;
        return FAIL(error, TSP_UNAVAILABLE, "the server has not answered for %g s",
                    session->def.timeout);
    }
    if (client->stream.heard && silence > session->def.timeout / 2) {
        client->earlier_silence = silence;
        return tspi_say_hello(session, error);
    }
    return TSP_OK;
}

tsp_result tspi_advance_client(tsp_session *session, double seconds, tsp_error *error) {
    client_state *client = session->client;
    tsp_session_status *status = &session->status;
    tspi_channel_advance(&client->stream, session->now, seconds);
    if (status->state < TSP_SESSION_OVER) {
        status->ping = tspi_round_trip(&client->stream);
        if (follow_server(session, seconds, &client->failure) != TSP_OK) {
            status->state = TSP_SESSION_REFUSED;
        } else if (!client->ended && check_timeout(session, &client->failure) != TSP_OK) {
            status->state = TSP_SESSION_LOST;
        }
    }
    if (status->state <= TSP_SESSION_OVER) {
        return TSP_OK;
    }
    /* Nothing more is read, so nothing more is kept. */
    client->stream.incoming.head = client->stream.incoming.size;
    return FAIL(error, client->failure.result, "%s", client->failure.message);
}
