/* The server: it decides when each input counts, passes that on at once, and simulates each tick
 * when its time is over. It never rolls back, and never waits for a client. */
#include "state.h"

#define START_DELAY 1.0     /* s in which the clients learn of the start */
#define AWAY_SECONDS 1.0    /* of silence, after which the computer drives */
#define PINGS_INTERVAL 1.0  /* s */
#define CATCH_UP_SECONDS 10 /* of the race, that one advance may simulate */
/* A client with more waiting for it gets no snapshot yet. */
#define SNAPSHOT_BACKLOG 8192
/* One that falls this much further behind than the snapshot is dropped. */
#define MAX_BACKLOG (1 << 20)

#define FOR_PEERS(peer, session)                                                                   \
    for (remote_client *peer = (session)->server->peers; /* NOLINT(bugprone-macro-parentheses) */  \
         (peer) < (session)->server->peers + TSP_MAX_PEERS; (peer)++)

tsp_result tspi_open_server(tsp_session *session, tsp_error *error) {
    tsp_session_def *def = &session->def;
    double step_hz = tsp_world_settings(def->world)->step_hz;
    TRY(tsp_require_range(error, "tick_rate", def->tick_rate, MIN_TICK_RATE, MAX_TICK_RATE));
    TRY(tsp_require_range(error, "an online world's step_hz", step_hz, 1, MAX_STEP_RATE));
    if (def->players < 0 || def->players > tsp_race_car_count(def->race)) {
        return FAIL(error, TSP_INVALID, "players is %d, but the race has %d cars", def->players,
                    tsp_race_car_count(def->race));
    }
    def->bot = false;
    session->status.state = TSP_SESSION_LOBBY;
    session->status.wanted_players = def->players;
    /* The count of steps is rounded as tsp_world_tick() does. */
    TRY(tspi_set_tick(session, 1 / def->tick_rate,
                      (uint64_t)ceil(step_hz / def->tick_rate * (1 - 1e-6)), 1, error));
    TRY(tspi_save_state(session, &session->server->saved, error));
    session->server->hash = tspi_hash_state(&session->server->saved);
    return TSP_OK;
}

static void broadcast(tsp_session *session, const byte_writer *record) {
    FOR_PEERS(peer, session) {
        if (peer->stage == PEER_LIVE) {
            tspi_send_record(&peer->stream, record);
        }
    }
}

/* Decides from which step an input counts, and tells everybody. `sender` is NULL if the server
 * itself changes the input. */
static void decide_input(tsp_session *session, int car, input_change change,
                         const remote_client *sender) {
    timeline *inputs = &session->seats[car].inputs;
    uint64_t step = tspi_place_input(inputs, change.step, open_step(session));
    BEGIN_RECORD(record, RECORD_CHANGE);
    put_varint(&record, step - open_step(session));
    tspi_put_input(&record, last_input(inputs), change.input);
    bool added = tspi_add_change(&session->host, inputs, (input_change){step, change.input});
    session->status.late_inputs += sender && step != change.step;
    FOR_PEERS(peer, session) {
        if (peer->stage == PEER_LIVE && added) {
            record.to[0] = (uint8_t)((peer == sender ? RECORD_OWN_CHANGE : RECORD_CHANGE) + car);
            tspi_send_record(&peer->stream, &record);
        }
        peer->stream.out_of_memory |= !added && peer == sender;
    }
}

static void set_present(tsp_session *session, int car, bool present) {
    if (session->seats[car].player.present != present) {
        session->seats[car].player.present = present;
        BEGIN_RECORD(record, RECORD_PLAYER);
        tspi_put_player(session, car, &record);
        broadcast(session, &record);
    }
}

/* Hands a client's car to the computer, or back. */
static void set_away(tsp_session *session, remote_client *peer, bool away) {
    bool plays = peer->next_stamp > 0 && peer->stage == PEER_LIVE;
    if (plays && away != peer->away) {
        decide_input(session, peer->car, (input_change){0, away ? (packed_input){0} : peer->input},
                     NULL);
        set_present(session, peer->car, !away);
    }
    peer->away = away;
}

void tspi_drop_peer(tsp_session *session, remote_client *peer) {
    set_away(session, peer, true);
    tspi_close_channel(&peer->stream);
    *peer = (remote_client){0};
}

void tspi_server_receive(tsp_session *session, int number, const uint8_t *packet, size_t size) {
    remote_client *peer = &session->server->peers[number];
    uint8_t epoch;
    tspi_packet_epoch(packet, size, &epoch);
    int8_t newer = (int8_t)(epoch - peer->stream.epoch);
    /* Rejoining costs the server a track and a snapshot, so it is rate-limited as those are. */
    if (peer->stage == PEER_ABSENT ||
        (newer > 0 && (peer->stage == PEER_UNKNOWN || session->now > peer->snapshot_due))) {
        tspi_drop_peer(session, peer);
        tspi_open_channel(&peer->stream, &session->host, true, epoch);
        peer->stage = PEER_UNKNOWN;
        peer->car = -1;
    }
    session->status.dropped +=
        epoch != peer->stream.epoch || !tspi_channel_receive(&peer->stream, packet, size);
}

/* A player gets one input a step at most, so nobody can flood the others through the server. */
static bool read_input(tsp_session *session, remote_client *peer, byte_reader *record) {
    uint64_t stamp;
    if (peer->stage != PEER_LIVE || peer->car < 0 || !take_varint(record, MAX_STEP, &stamp) ||
        stamp < peer->next_stamp || !tspi_take_input(record, &peer->input)) {
        return false;
    }
    /* An input that is very late, and is followed by another, would change nothing. */
    bool stale = stamp + window_steps(session) < open_step(session) &&
                 peer->stream.incoming.head < peer->stream.incoming.size;
    bool early = stamp > open_step(session) + window_steps(session);
    if (stale || early) {
        send_kind(&peer->stream, RECORD_REJECTED);
        session->status.dropped++;
        return true;
    }
    peer->next_stamp = stamp + 1;
    peer->away = false;
    decide_input(session, peer->car, (input_change){stamp, peer->input}, peer);
    set_present(session, peer->car, true);
    return true;
}

/* Returns false if the record is malformed. */
static bool read_record(tsp_session *session, remote_client *peer, byte_reader *record) {
    if (peer->stage == PEER_CLOSING) {
        return true;
    }
    if (peer->stage == PEER_UNKNOWN) {
        peer->snapshot_due = session->now + AWAY_SECONDS;
        return take_tag(record, RECORD_HELLO) && tspi_read_hello(session, peer, record);
    }
    if (take_tag(record, RECORD_WANT_SNAPSHOT)) {
        session->status.desyncs += peer->stage == PEER_LIVE && !peer->wants_snapshot;
        peer->wants_snapshot = true;
        return peer->stage != PEER_WAITING;
    }
    return take_tag(record, RECORD_INPUT) && read_input(session, peer, record);
}

static void serve_peer(tsp_session *session, remote_client *peer, double seconds) {
    channel *stream = &peer->stream;
    tspi_channel_advance(stream, session->now, seconds);
    byte_reader record;
    record_status status;
    do {
        status = tspi_take_record(stream, SMALL_RECORD, &record);
    } while (status == RECORD_TAKEN && read_record(session, peer, &record));
    session->status.dropped += status != RECORD_AWAITED;
    bool behind =
        peer->stage == PEER_LIVE && backlog(stream) > MAX_BACKLOG + session->server->saved.size;
    if (status != RECORD_AWAITED || stream->out_of_memory || behind ||
        dmax(stream->silence, stream->stuck) > session->def.timeout / 2) {
        tspi_drop_peer(session, peer);
        return;
    }
    set_away(session, peer, stream->silence > AWAY_SECONDS);
    if (peer->stage == PEER_WAITING) {
        tspi_admit(session, peer);
    }
}

static tsp_result send_snapshots(tsp_session *session, tsp_error *error) {
    FOR_PEERS(peer, session) {
        bool due = peer->stage == PEER_WELCOMED ||
                   (peer->stage == PEER_LIVE && session->now >= peer->snapshot_due);
        if (peer->wants_snapshot && due && backlog(&peer->stream) < SNAPSHOT_BACKLOG) {
            TRY(tspi_send_snapshot(session, peer, error));
        }
    }
    return TSP_OK;
}

static void send_pings(tsp_session *session) {
    session->server->pings_due = session->now + PINGS_INTERVAL;
    BEGIN_RECORD(record, RECORD_PINGS);
    for (int car = 0; car < tsp_race_car_count(session->def.race); car++) {
        seat *place = &session->seats[car];
        const channel *stream = &session->server->peers[place->peer].stream;
        place->player.ping = place->player.present ? (float)tspi_round_trip(stream) : 0;
        put_byte(&record, (unsigned)at_most(place->player.ping / PING_UNIT + 0.5F, UINT8_MAX));
    }
    broadcast(session, &record);
}

void tspi_start_race(tsp_session *session) {
    if (session->status.state == TSP_SESSION_LOBBY) {
        session->status.state = TSP_SESSION_RACING;
        session->start_time = session->now + START_DELAY;
        session->origin = milliseconds(session->start_time);
        BEGIN_RECORD(record, RECORD_START);
        put_bytes(&record, &session->origin, sizeof session->origin);
        broadcast(session, &record);
    }
}

/* Sets `changed` if the state differs from the one that this was last called for. */
static tsp_result update_hash(tsp_session *session, bool *changed, tsp_error *error) {
    server_state *server = session->server;
    TRY(tspi_save_state(session, &server->saved, error));
    uint32_t hash = tspi_hash_state(&server->saved);
    *changed = hash != server->hash;
    server->hash = hash;
    return TSP_OK;
}

void tspi_end_race(tsp_session *session) {
    if (session->status.state < TSP_SESSION_ENDING) {
        session->status.state = TSP_SESSION_ENDING;
    }
}

/* The last snapshot mends a client that has differed too late to ask for one. */
static tsp_result close_peers(tsp_session *session, tsp_error *error) {
    bool all_know = true;
    FOR_PEERS(peer, session) {
        if (peer->stage == PEER_LIVE) {
            TRY(tspi_send_snapshot(session, peer, error));
            send_kind(&peer->stream, RECORD_END);
            peer->stage = PEER_CLOSING;
        } else if (peer->stage == PEER_WELCOMED) {
            tspi_refuse(peer, "the race has ended");
        }
        all_know &= peer->stage != PEER_CLOSING || backlog(&peer->stream) == 0;
    }
    session->status.state = all_know ? TSP_SESSION_OVER : session->status.state;
    return TSP_OK;
}

static tsp_result run_tick(tsp_session *session, tsp_error *error) {
    bool changed;
    TRY(update_hash(session, &changed, error));
    if (changed) {
        FOR_PEERS(peer, session) {
            peer->wants_snapshot |= peer->stage == PEER_LIVE;
        }
        TRY(send_snapshots(session, error));
    }
    for (int car = 0; car < tsp_race_car_count(session->def.race); car++) {
        for (uint64_t step = open_step(session); step < open_step(session) + session->steps;
             step++) {
            *table_cell(session, step, car) = tspi_input_at(&session->seats[car].inputs, step);
        }
    }
    TRY(tspi_run_tick(session, error));
    session->status.confirmed = ++session->closed;
    for (int car = 0; car < TSP_MAX_RACE_CARS; car++) {
        tspi_close_steps(&session->seats[car].inputs, open_step(session));
    }
    TRY(update_hash(session, &changed, error));
    BEGIN_RECORD(record, RECORD_TICK);
    put_bytes(&record, &session->server->hash, sizeof session->server->hash);
    broadcast(session, &record);
    return TSP_OK;
}

tsp_result tspi_advance_server(tsp_session *session, double seconds, tsp_error *error) {
    tsp_session_status *status = &session->status;
    FOR_PEERS(peer, session) {
        if (peer->stage != PEER_ABSENT) {
            serve_peer(session, peer, seconds);
        }
    }
    TRY(send_snapshots(session, error));
    if (status->state == TSP_SESSION_LOBBY && session->def.players > 0 &&
        tsp_session_get_status(session).players >= session->def.players) {
        tspi_start_race(session);
    }
    double due = (session->now - session->start_time) / status->tick_seconds;
    for (double left = CATCH_UP_SECONDS;
         status->state == TSP_SESSION_RACING && (double)status->ticks + 1 <= due && left > 0;
         left -= status->tick_seconds) {
        TRY(run_tick(session, error));
    }
    bool moving = status->state == TSP_SESSION_RACING && status->ticks > 0;
    status->alpha = moving ? (float)dclamp(due - (double)status->ticks, 0, 1) : 1;
    if (session->now >= session->server->pings_due) {
        send_pings(session);
    }
    return status->state == TSP_SESSION_ENDING ? close_peers(session, error) : TSP_OK;
}
