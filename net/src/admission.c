/* How the server lets a client in: it checks the version, finds a seat, and sends the track and a
 * snapshot. */
#include "state.h"

#include <stdio.h>

#define SNAPSHOT_INTERVAL 1.0 /* s between two for one client, at least */

void tspi_refuse(remote_client *peer, const char *reason) {
    BEGIN_RECORD(record, RECORD_REFUSAL);
    put_text(&record, reason);
    tspi_send_record(&peer->stream, &record);
    peer->stage = PEER_CLOSING;
}

bool tspi_read_hello(tsp_session *session, remote_client *peer, byte_reader *record) {
    char version[VERSION_TEXT];
    char reason[2 * VERSION_TEXT + 80] = "";
    uint64_t state_size = 0;
    if (!tspi_take_text(record, version, sizeof version)) {
        return false;
    }
    if (strcmp(version, session->version) != 0) {
        snprintf(reason, sizeof reason, "the server runs %s, and this is %s", session->version,
                 version);
    } else if (!take_varint(record, TSP_MAX_GAME_STATE, &state_size) ||
               !take_bytes(record, &peer->flags, 1) ||
               !tspi_take_text(record, peer->name, sizeof peer->name)) {
        return false;
    } else if (state_size != session->def.state_size) {
        snprintf(reason, sizeof reason,
                 "the server's game has a state of %zu bytes, and this one has %zu",
                 session->def.state_size, (size_t)state_size);
    }
    peer->stage = PEER_WAITING;
    if (*reason) {
        tspi_refuse(peer, reason);
    }
    return true;
}

enum {
    NO_SEAT = -1,
    SEAT_SOON = -2
};

/* Prefers the seat that the player had before, and then one that nobody may come back to. */
static int choose_seat(const tsp_session *session, const remote_client *peer) {
    const remote_client *peers = session->server->peers;
    int best = NO_SEAT;
    int best_rank = -1;
    for (int car = 0; car < tsp_race_car_count(session->def.race); car++) {
        const seat *place = &session->seats[car];
        const remote_client *holder = &peers[place->peer];
        bool taken = holder->stage != PEER_ABSENT && holder->car == car;
        bool own = place->used && strcmp(place->player.name, peer->name) == 0 &&
                   (*peer->name || holder == peer);
        /* A silent player may come back, so that seat is given away only after the time-out. */
        int rank = own ? 3 : taken ? 0 : place->used ? 1 : 2;
        if (tsp_race_vehicle(session->def.race, car) && (!taken || holder->away) &&
            rank > best_rank) {
            best = taken ? SEAT_SOON : car;
            best_rank = rank;
        }
    }
    return best;
}

static void put_welcome(const tsp_session *session, const remote_client *peer,
                        byte_writer *writer) {
    put_byte(writer, RECORD_WELCOME);
    put_bytes(writer, &session->status.tick_seconds, sizeof(double));
    put_varint(writer, session->steps);
    put_byte(writer, (unsigned)(peer->car + 1));
    if (!(peer->flags & HELLO_HAS_TRACK)) {
        tspi_put_track(writer, tsp_race_settings(session->def.race)->track);
    }
}

static void put_snapshot(const tsp_session *session, const remote_client *peer,
                         byte_writer *writer) {
    (void)peer;
    int cars = tsp_race_car_count(session->def.race);
    put_byte(writer, RECORD_SNAPSHOT);
    put_varint(writer, session->closed);
    put_varint(writer, (uint64_t)cars);
    for (int car = 0; car < cars; car++) {
        const timeline *inputs = &session->seats[car].inputs;
        packed_input before = inputs->base;
        tspi_put_input(writer, (packed_input){0}, before);
        put_varint(writer, inputs->count);
        for (size_t i = 0; i < inputs->count; i++) {
            put_varint(writer, inputs->changes[i].step - open_step(session));
            tspi_put_input(writer, before, inputs->changes[i].input);
            before = inputs->changes[i].input;
        }
    }
    put_bytes(writer, session->server->saved.bytes, session->server->saved.size);
}

typedef void record_writer(const tsp_session *session, const remote_client *peer,
                           byte_writer *writer);

/* Measures a record, and then writes it straight into the channel. */
static void send_large(const tsp_session *session, remote_client *peer, record_writer *put) {
    byte_writer measure = {0};
    put(session, peer, &measure);
    if (measure.size > TSP_MAX_TRANSFER) {
        tspi_refuse(peer, "the track or the world is over the limit of 256 MB that can be sent");
        return;
    }
    put(session, peer, &(byte_writer){.to = tspi_add_record(&peer->stream, measure.size)});
}

void tspi_admit(tsp_session *session, remote_client *peer) {
    bool spectator = peer->flags & HELLO_SPECTATOR;
    int car = spectator ? NO_SEAT : choose_seat(session, peer);
    if (session->status.state >= TSP_SESSION_ENDING) {
        tspi_refuse(peer, "the race has ended");
    } else if (tsp_race_settings(session->def.race)->line && !(peer->flags & HELLO_HAS_TRACK)) {
        tspi_refuse(peer, "the race has a racing line of its own, so a client must bring the same");
    } else if (car == NO_SEAT && !spectator) {
        tspi_refuse(peer, "every car has a player; a spectator can still join");
    } else if (car != SEAT_SOON) {
        if (!spectator) {
            seat *place = &session->seats[car];
            place->used = true;
            place->peer = (int)(peer - session->server->peers);
            memcpy(place->player.name, peer->name, sizeof peer->name);
        }
        peer->car = car;
        peer->stage = PEER_WELCOMED;
        send_large(session, peer, put_welcome);
    }
}

void tspi_put_player(const tsp_session *session, int car, byte_writer *writer) {
    put_byte(writer, (unsigned)car);
    put_byte(writer, session->seats[car].player.present);
    put_byte(writer, (unsigned)session->def.players);
    put_text(writer, session->seats[car].player.name);
}

tsp_result tspi_send_snapshot(tsp_session *session, remote_client *peer, tsp_error *error) {
    TRY(tspi_save_state(session, &session->server->saved, error));
    for (int car = 0; peer->stage == PEER_WELCOMED && car < tsp_race_car_count(session->def.race);
         car++) {
        BEGIN_RECORD(record, RECORD_PLAYER);
        tspi_put_player(session, car, &record);
        tspi_send_record(&peer->stream, &record);
    }
    if (peer->stage == PEER_WELCOMED && session->status.state != TSP_SESSION_LOBBY) {
        BEGIN_RECORD(record, RECORD_START);
        put_bytes(&record, &session->origin, sizeof session->origin);
        tspi_send_record(&peer->stream, &record);
    }
    peer->stage = PEER_LIVE;
    peer->wants_snapshot = false;
    peer->snapshot_due = session->now + SNAPSHOT_INTERVAL;
    send_large(session, peer, put_snapshot);
    return TSP_OK;
}
