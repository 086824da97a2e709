/* A client's simulation: it keeps its clock ahead of the server's, predicts that each input holds,
 * rolls back to the first step that was mispredicted, and compares hashes with the server.
 *
 * A tick is simulated when it begins, so that the picture shows the present. A key that is pressed
 * in mid-tick is one more misprediction, and its rollback leaves all that was drawn as it was. */
#include "state.h"

#define MAX_PREDICTION 2.0 /* s; without news for longer, the race waits */

/* An input is to reach the server this long before its step ends (s), and so many mean deviations
 * of the delay more. That leaves time for three packets to be lost. */
#define INPUT_MARGIN 0.08
#define MARGIN_DEVIATIONS 3

#define SLEW_SECONDS 2.0    /* the time constant in which the clock's error is made up */
#define MAX_SLEW 0.05       /* the share by which the clock may run fast or slow for that */
#define CLOCK_DEADBAND 0.01 /* s of error that is left alone, so that noise does not show */
#define MAX_CLOCK_ERROR 0.3 /* s; past it, the clock jumps forward or waits */

void tspi_release_history(tsp_session *session) {
    client_state *client = session->client;
    for (size_t i = 0; i < client->history_size; i++) {
        tsp_release(&session->host, client->history[i].bytes);
    }
    tsp_release(&session->host, client->history);
    client->history = NULL;
    client->history_size = 0;
}

tsp_result tspi_make_history(tsp_session *session, double tick_seconds, uint64_t steps,
                             tsp_error *error) {
    client_state *client = session->client;
    size_t size = (size_t)(MAX_PREDICTION / tick_seconds) + 3;
    tspi_release_history(session);
    client->history = tsp_allocate(&session->host, size, sizeof *client->history);
    if (!client->history) {
        return FAIL_NO_MEMORY(error);
    }
    client->history_size = size;
    return tspi_set_tick(session, tick_seconds, steps, size, error);
}

static saved_state *state_at(const client_state *client, uint64_t tick) {
    return &client->history[tick % client->history_size];
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Writes a car's inputs into the table, and notes the first tick that was simulated with others. */
static void fill_table(tsp_session *session, int car, const timeline *inputs, uint64_t end_tick) {
    client_state *client = session->client;
    for (uint64_t step = open_step(session); step < end_tick * session->steps; step++) {
        packed_input input = tspi_input_at(inputs, step);
        packed_input *cell = table_cell(session, step, car);
        if (!same_input(*cell, input) && step < session->status.ticks * session->steps) {
            client->rollback_tick = least(client->rollback_tick, step / session->steps);
        }
        *cell = input;
    }
}

/* Our own car also has the inputs that are on their way, placed as the server will place them. */
static bool merge_own_inputs(tsp_session *session) {
    client_state *client = session->client;
    const timeline *known = &session->seats[session->status.car].inputs;
    timeline *merged = &client->merged;
    merged->base = known->base;
    merged->count = 0;
    bool sound = true;
    for (size_t i = 0; i < known->count; i++) {
        sound &= tspi_add_change(&session->host, merged, known->changes[i]);
    }
    for (size_t i = 0; i < client->pending.count; i++) {
        input_change change = client->pending.changes[i];
        change.step = tspi_place_input(merged, change.step, open_step(session));
        sound &= tspi_add_change(&session->host, merged, change);
    }
    return sound;
}

static tsp_result restore(tsp_session *session, uint64_t tick, tsp_error *error) {
    const saved_state *saved = state_at(session->client, tick);
    size_t own = session->def.state_size;
    TRY(tsp_world_restore(session->def.world, saved->bytes + own, saved->size - own, error));
    if (own > 0) {
        memcpy(session->def.state, saved->bytes, own);
    }
    session->status.ticks = tick;
    session->client->has_run = true;
    return TSP_OK;
}

static void compare_hashes(tsp_session *session) {
    client_state *client = session->client;
    tsp_session_status *status = &session->status;
    while (client->compared < least(least(session->closed, status->ticks), client->rollback_tick)) {
        const saved_state *saved = state_at(client, ++client->compared);
        if (!client->resyncing && tspi_hash_state(saved) != saved->server_hash) {
            send_kind(&client->stream, RECORD_WANT_SNAPSHOT);
            client->resyncing = true;
            status->desyncs++;
        }
        status->confirmed = client->resyncing ? status->confirmed : client->compared;
    }
}

/* Brings the world to the start of a tick that is not before `closed`, on what is known now. */
static tsp_result simulate_to(tsp_session *session, uint64_t end, tsp_error *error) {
    client_state *client = session->client;
    tsp_session_status *status = &session->status;
    if (status->car >= 0 && !merge_own_inputs(session)) {
        return FAIL_NO_MEMORY(error);
    }
    for (int car = 0; car < client->cars; car++) {
        fill_table(session, car, car == status->car ? &client->merged : &session->seats[car].inputs,
                   end);
    }
    client->inputs_changed = false;
    if (client->rollback_tick != NO_TICK) {
        status->rollbacks += client->rollback_tick < status->ticks;
        TRY(restore(session, client->rollback_tick, error));
        client->rollback_tick = NO_TICK;
    }
    while (status->ticks < end) {
        TRY(tspi_run_tick(session, error));
        TRY(tspi_save_state(session, state_at(client, status->ticks), error));
    }
    compare_hashes(session);
    return TSP_OK;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* The furthest tick that the history has room for. */
static uint64_t horizon(const client_state *client) {
    return client->compared + client->history_size - 1;
}

tsp_result tspi_compare_all(tsp_session *session, tsp_error *error) {
    return session->client->compared < session->closed
               ? simulate_to(session, most(session->closed, session->status.ticks), error)
               : TSP_OK;
}

tsp_result tspi_close_tick(tsp_session *session, uint32_t hash, tsp_error *error) {
    client_state *client = session->client;
    while (session->closed == horizon(client)) {
        TRY(tspi_compare_all(session, error));
    }
    for (int car = 0; car < client->cars; car++) {
        timeline *inputs = &session->seats[car].inputs;
        fill_table(session, car, inputs, session->closed + 1);
        tspi_close_steps(inputs, open_step(session) + session->steps);
    }
    state_at(client, ++session->closed)->server_hash = hash;
    client->inputs_changed = true;
    return TSP_OK;
}

tsp_result tspi_take_state(tsp_session *session, byte_reader *record, tsp_error *error) {
    client_state *client = session->client;
    saved_state *saved = state_at(client, session->closed);
    if (bytes_left(record) <= session->def.state_size) {
        return FAIL_PROTOCOL(error, "snapshot");
    }
    TRY(tspi_resize_state(session, saved, bytes_left(record), error));
    take_bytes(record, saved->bytes, saved->size);
    client->rollback_tick = client->compared = session->status.confirmed = session->closed;
    if (!client->live) {
        session->status.ticks = session->closed;
        client->present = -INFINITY;
    }
    client->live = client->inputs_changed = true;
    client->resyncing = false;
    return TSP_OK;
}

/* A player's clock runs so far ahead of the server's that inputs arrive in time. A spectator's runs
 * so far behind that there is seldom anything to correct. */
static double wanted_present(const tsp_session *session) {
    const channel *stream = &session->client->stream;
    if (session->status.car < 0) {
        return session->now - skew_from(&stream->here, 0U - session->origin);
    }
    return session->now + skew_from(&stream->there, session->origin) + INPUT_MARGIN +
           MARGIN_DEVIATIONS * stream->there.deviation;
}

static void move_present(tsp_session *session, double seconds) {
    client_state *client = session->client;
    double wanted = wanted_present(session);
    double error = wanted - (client->present + seconds);
    if (client->present < 0 || error > MAX_CLOCK_ERROR) {
        client->present = wanted;
    } else if (error > -MAX_CLOCK_ERROR) {
        error -= dclamp(error, -CLOCK_DEADBAND, CLOCK_DEADBAND);
        client->present += seconds * (1 + dclamp(error / SLEW_SECONDS, -MAX_SLEW, MAX_SLEW));
    }
}

tsp_result tspi_predict(tsp_session *session, double seconds, tsp_error *error) {
    client_state *client = session->client;
    tsp_session_status *status = &session->status;
    double tick = status->tick_seconds;
    if (client->ended) {
        client->rollback_tick = least(client->rollback_tick, session->closed);
        status->alpha = 1;
        return simulate_to(session, session->closed, error);
    }
    double drawn = client->present;
    if (client->started) {
        move_present(session, seconds);
    }
    /* Hashes that wait to be compared take up the history, so those ticks are finished first. */
    if (client->present >= (double)horizon(client) * tick) {
        TRY(tspi_compare_all(session, error));
    }
    client->present = dmin(client->present, (double)horizon(client) * tick);
    uint64_t end = client->present > 0 ? (uint64_t)ceil(client->present / tick) : 0;
    end = least(most(end, most(status->ticks, session->closed)), horizon(client));
    if (status->car >= 0) {
        double from = dmax(dclamp(drawn, client->present - tick, client->present), 0);
        tspi_commit_input(session, (uint64_t)ceil(from / step_seconds(session)));
    }
    status->alpha = (float)dclamp(client->present / tick - (double)end + 1, 0, 1);
    /* With no picture to correct, one rollback a tick is enough. */
    bool urgent =
        client->inputs_changed && (tsp_world_settings(session->def.world)->scene || end == 0);
    return urgent || end > status->ticks || !client->has_run ? simulate_to(session, end, error)
                                                             : TSP_OK;
}
