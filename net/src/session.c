/* Making a session, and the calls that differ only in which end they go to. */
#include "state.h"

#include <truespin/simulation.h>

#include <stdio.h>

#define MAX_GAME_NAME 64
#define MAX_FRAME_SECONDS 1e6

tsp_session_def tsp_default_session_def(void) {
    return (tsp_session_def){.stamp = STAMP(tsp_session_def),
                             .game = "",
                             .timeout = 10,
                             .tick_rate = 10,
                             .players = 1,
                             .name = ""};
}

static tsp_result check_def(const tsp_session_def *def, bool serves, tsp_error *error) {
    TRY(def ? REQUIRE_STAMP(error, def, session_def) : TSP_OK);
    if (!def || !(def->race || (def->world && !serves))) {
        return FAIL(error, TSP_INVALID, "%s",
                    serves ? "a server needs a race" : "a client needs a world or a race");
    }
    if (def->state_size > 0 && !def->state) {
        return FAIL(error, TSP_INVALID, "state_size is %zu, but state is NULL", def->state_size);
    }
    TRY(tsp_require_count(error, "the length of game", def->game ? (double)strlen(def->game) : 0, 0,
                          MAX_GAME_NAME - 1));
    TRY(tsp_require_count(error, "state_size", (double)def->state_size, 0, TSP_MAX_GAME_STATE));
    return tsp_require_range(error, "timeout", def->timeout, 2, 3600);
}

/* Names all that must be the same at both ends. */
static void describe_version(char *text, const char *game) {
    char printable[MAX_GAME_NAME];
    tspi_copy_printable(printable, sizeof printable, game ? game : "");
    snprintf(text, VERSION_TEXT, "%s%struespin %d.%d (protocol %d, simulation %d, variant %x)",
             printable, *printable ? " on " : "", TSP_VERSION_MAJOR, TSP_VERSION_MINOR, PROTOCOL,
             tsp_simulation_version(), (unsigned)tsp_simulation_variant());
}

static tsp_result create(const tsp_session_def *def, bool serves, tsp_session **session,
                         tsp_error *error) {
    TRY(check_def(def, serves, error));
    tsp_world *world = def->race ? tsp_race_world(def->race) : def->world;
    const tsp_host *host = &tsp_world_settings(world)->host;
    tsp_session *made = tsp_allocate(host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = *def;
    made->def.world = world;
    made->def.game = made->def.name = NULL;
    made->host = *host;
    made->status = (tsp_session_status){.car = -1, .alpha = 1};
    describe_version(made->version, def->game);
    tspi_copy_printable(made->name, sizeof made->name, def->name ? def->name : "");
    for (int car = 0; car < TSP_MAX_RACE_CARS; car++) {
        made->seats[car].session = made;
    }
    made->server = serves ? tsp_allocate(host, 1, sizeof *made->server) : NULL;
    made->client = serves ? NULL : tsp_allocate(host, 1, sizeof *made->client);
    tsp_result result = made->server   ? tspi_open_server(made, error)
                        : made->client ? tspi_say_hello(made, error)
                                       : FAIL_NO_MEMORY(error);
    if (result != TSP_OK) {
        tsp_session_destroy(made);
        return result;
    }
    if (made->client) {
        made->client->wanted.flags = INPUT_PLAYER;
    }
    *session = made;
    return TSP_OK;
}

tsp_result tsp_session_serve(const tsp_session_def *def, tsp_session **session, tsp_error *error) {
    return create(def, true, session, error);
}

tsp_result tsp_session_join(const tsp_session_def *def, tsp_session **session, tsp_error *error) {
    return create(def, false, session, error);
}

void tsp_session_destroy(tsp_session *session) {
    if (!session) {
        return;
    }
    tsp_host host = session->host;
    for (int car = 0; car < TSP_MAX_RACE_CARS; car++) {
        tsp_vehicle *vehicle =
            session->has_ticked ? tsp_race_vehicle(session->def.race, car) : NULL;
        if (vehicle) {
            tsp_vehicle_set_driver(vehicle, NULL, NULL);
        }
        tsp_release(&host, session->seats[car].inputs.changes);
    }
    if (session->server) {
        for (int i = 0; i < TSP_MAX_PEERS; i++) {
            tspi_close_channel(&session->server->peers[i].stream);
        }
        tsp_release(&host, session->server->saved.bytes);
    } else if (session->client) {
        tspi_close_channel(&session->client->stream);
        tspi_release_history(session);
        tsp_release(&host, session->client->pending.changes);
        tsp_release(&host, session->client->merged.changes);
        tsp_track_destroy(session->client->track);
    }
    tsp_release(&host, session->server);
    tsp_release(&host, session->client);
    tsp_release(&host, session->table);
    tsp_release(&host, session);
}

static bool is_peer(const tsp_session *session, int peer) {
    return peer >= 0 && peer < (session->server ? TSP_MAX_PEERS : 1);
}

void tsp_session_receive(tsp_session *session, int peer, const void *packet, size_t size) {
    uint8_t epoch;
    if (!is_peer(session, peer) || !tspi_packet_epoch(packet, size, &epoch)) {
        session->status.dropped++;
    } else if (session->server) {
        tspi_server_receive(session, peer, packet, size);
    } else if (epoch == session->client->stream.epoch && session->status.state < TSP_SESSION_LOST) {
        session->status.dropped += !tspi_channel_receive(&session->client->stream, packet, size);
    }
}

tsp_result tsp_session_advance(tsp_session *session, double seconds, tsp_error *error) {
    TRY(tsp_require_range(error, "seconds", seconds, 0, MAX_FRAME_SECONDS));
    session->now += seconds;
    return (session->server ? tspi_advance_server : tspi_advance_client)(session, seconds, error);
}

size_t tsp_session_take_packet(tsp_session *session, int *peer, void *packet) {
    server_state *server = session->server;
    if (!server) {
        channel *stream = &session->client->stream;
        *peer = 0;
        /* A client that has finished only answers, so that the server can finish too. */
        bool speaks = session->status.state < TSP_SESSION_OVER || stream->owes_answer;
        return speaks ? tspi_channel_take_packet(stream, session->now, packet) : 0;
    }
    for (; server->next_peer < TSP_MAX_PEERS; server->next_peer++) {
        remote_client *next = &server->peers[server->next_peer];
        size_t size = next->stage > PEER_UNKNOWN
                          ? tspi_channel_take_packet(&next->stream, session->now, packet)
                          : 0;
        if (size > 0) {
            *peer = server->next_peer;
            return size;
        }
    }
    server->next_peer = 0;
    return 0;
}

void tsp_session_drop(tsp_session *session, int peer) {
    if (is_peer(session, peer) && session->server) {
        tspi_drop_peer(session, &session->server->peers[peer]);
    } else if (is_peer(session, peer)) {
        tspi_lose_server(session, "the server has closed the connection");
    }
}

static tsp_result require_server(const tsp_session *session) {
    return session->server ? TSP_OK
                           : REFUSE(TSP_WRONG_STATE, "only the server starts or ends the race");
}

tsp_result tsp_session_start(tsp_session *session) {
    TRY(require_server(session));
    tspi_start_race(session);
    return TSP_OK;
}

tsp_result tsp_session_end(tsp_session *session) {
    TRY(require_server(session));
    tspi_end_race(session);
    return TSP_OK;
}

tsp_session_status tsp_session_get_status(const tsp_session *session) {
    tsp_session_status status = session->status;
    for (int car = 0; car < TSP_MAX_RACE_CARS; car++) {
        status.players += session->seats[car].player.present;
    }
    return status;
}

tsp_race *tsp_session_race(const tsp_session *session) {
    return session->server || session->client->has_run ? session->def.race : NULL;
}

tsp_track *tsp_session_track(const tsp_session *session) {
    return session->client ? session->client->track : NULL;
}

tsp_player tsp_session_player(const tsp_session *session, int car) {
    return car >= 0 && car < TSP_MAX_RACE_CARS ? session->seats[car].player : (tsp_player){0};
}
