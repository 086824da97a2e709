/* Runs a link: the key exchange of each connection, and then its session's packets. The session
 * does its own retransmission, so ENet sends those unreliably and in no order. */
#include "link_state.h"

#include "base/scalar.h"

#include <math.h>
#include <string.h>

#define EXCHANGE_SECONDS 5 /* in which a client must prove that it knows the code */
#define MAX_EVENTS 4096    /* in one advance, so that a flood cannot hold up the race */
#define IP_AND_UDP_BYTES 28

/* ENet gives up on a peer after this long (ms). The session notices a silence sooner, and a player
 * can come back meanwhile on the same connection. */
#define PATIENCE 30000

static connection *connection_of(tsp_link *link, const ENetPeer *peer) {
    return &link->connections[peer->incomingPeerID];
}

static void send_bytes(ENetPeer *peer, const void *bytes, size_t size, enet_uint32 flags) {
    ENetPacket *packet = enet_packet_create(bytes, size, flags);
    if (packet && enet_peer_send(peer, 0, packet) != 0) {
        enet_packet_destroy(packet);
    }
}

/* The refusal is sent reliably, but the peer's slot is freed after EXCHANGE_SECONDS in any case. */
static void refuse(tsp_link *link, ENetPeer *peer, enet_uint32 reason) {
    link->status.refused++;
    connection_of(link, peer)->stage = REFUSED;
    enet_peer_disconnect(peer, reason);
}

static void on_connect(tsp_link *link, ENetPeer *peer, enet_uint32 version) {
    connection *remote = connection_of(link, peer);
    *remote = (connection){.stage = CONNECTED};
    enet_peer_timeout(peer, 0, PATIENCE, PATIENCE);
    /* ENet would drop unreliable packets when the round trip varies. */
    peer->packetThrottleDeceleration = 0;
    if (!link->serves) {
        tspi_make_offer(&remote->keys, link->status.code);
        send_bytes(peer, remote->keys.offer, OFFER_BYTES, ENET_PACKET_FLAG_RELIABLE);
        remote->stage = OFFERED;
    } else if (version != LINK_VERSION) {
        refuse(link, peer, OTHER_VERSION);
    }
}

static void on_disconnect(tsp_link *link, ENetPeer *peer, enet_uint32 reason) {
    *connection_of(link, peer) = (connection){0};
    if (link->serves) {
        tsp_session_drop(link->session, peer->incomingPeerID);
    } else if (reason == WRONG_CODE) {
        link->refusal = "the code is wrong";
    } else if (reason == OTHER_VERSION) {
        link->refusal =
            "the server's truespin has another key exchange than this one, which is version 1";
    } else {
        link->closed = true;
    }
}

static void on_packet(tsp_link *link, ENetPeer *peer, const uint8_t *bytes, size_t size) {
    connection *remote = connection_of(link, peer);
    uint8_t packet[TSP_MAX_PACKET];
    size_t opened = remote->stage >= ANSWERED ? tspi_unseal(&remote->keys, bytes, size, packet) : 0;
    if (opened > 0) {
        link->guesses += remote->stage == ANSWERED;
        remote->stage = OPEN;
        if (link->serves) {
            tsp_session_receive(link->session, peer->incomingPeerID, packet, opened);
        } else {
            tsp_simulated_link_put(link->inward, link->now, packet, opened);
        }
    } else if (remote->stage == ANSWERED) {
        refuse(link, peer, WRONG_CODE);
    } else if (remote->stage == CONNECTED && size == OFFER_BYTES) {
        memcpy(remote->keys.offer, bytes, size);
        remote->stage = OFFERED;
    } else if (remote->stage == OFFERED && !link->serves && size == SHARE_BYTES &&
               tspi_take_answer(&remote->keys, bytes)) {
        remote->stage = OPEN;
    } else {
        link->status.dropped++;
    }
}

static void receive(tsp_link *link) {
    ENetEvent event;
    /* An error, such as a datagram that is too long, is of one packet only. */
    for (int i = 0, found; i < MAX_EVENTS && (found = enet_host_service(link->socket, &event, 0));
         i++) {
        if (found > 0 && event.type == ENET_EVENT_TYPE_CONNECT) {
            on_connect(link, event.peer, event.data);
        } else if (found > 0 && event.type == ENET_EVENT_TYPE_DISCONNECT) {
            on_disconnect(link, event.peer, event.data);
        } else if (found > 0) {
            on_packet(link, event.peer, event.packet->data, event.packet->dataLength);
            enet_packet_destroy(event.packet);
        }
    }
}

/* Each answer lets a stranger test one guess at the code, so answers are rationed. */
static void answer_offers(tsp_link *link, double seconds) {
    link->guesses = dmin(link->guesses + seconds, MAX_GUESSES);
    for (int i = 0; i < TSP_MAX_PEERS; i++) {
        connection *remote = &link->connections[i];
        ENetPeer *peer = &link->socket->peers[i];
        uint8_t answer[SHARE_BYTES];
        remote->waited += remote->stage != UNUSED && remote->stage != OPEN ? dmin(seconds, 1) : 0;
        if (remote->waited > EXCHANGE_SECONDS) {
            enet_peer_disconnect_now(peer, CLOSED);
            *remote = (connection){0};
        } else if (remote->stage == OFFERED && link->guesses >= 1) {
            link->guesses--;
            remote->stage = ANSWERED;
            if (tspi_answer_offer(&remote->keys, link->status.code, answer)) {
                send_bytes(peer, answer, sizeof answer, ENET_PACKET_FLAG_RELIABLE);
            } else {
                refuse(link, peer, WRONG_CODE);
            }
        }
    }
}

static void send_sealed(tsp_link *link, int peer, const uint8_t *packet, size_t size) {
    connection *remote = &link->connections[peer];
    uint8_t sealed[TSP_MAX_PACKET + SEAL_BYTES];
    if (remote->stage == OPEN && tspi_seal(&remote->keys, packet, size, sealed)) {
        send_bytes(&link->socket->peers[peer], sealed, size + SEAL_BYTES,
                   ENET_PACKET_FLAG_UNSEQUENCED);
    }
}

static void transmit(tsp_link *link) {
    uint8_t packet[TSP_MAX_PACKET];
    size_t size;
    int peer;
    while ((size = tsp_session_take_packet(link->session, &peer, packet)) > 0) {
        if (link->serves) {
            send_sealed(link, peer, packet, size);
        } else {
            tsp_simulated_link_put(link->outward, link->now, packet, size);
        }
    }
    while (!link->serves && (size = tsp_simulated_link_take(link->outward, link->now, packet))) {
        send_sealed(link, 0, packet, size);
    }
    ENetHost *socket = link->socket;
    enet_host_flush(socket);
    link->status.bytes_sent += socket->totalSentData + IP_AND_UDP_BYTES * socket->totalSentPackets;
    link->status.bytes_received +=
        socket->totalReceivedData + IP_AND_UDP_BYTES * socket->totalReceivedPackets;
    socket->totalSentData = socket->totalSentPackets = 0;
    socket->totalReceivedData = socket->totalReceivedPackets = 0;
}

/* Passes on what has come through a client's simulated faults. */
static void deliver(tsp_link *link) {
    uint8_t packet[TSP_MAX_PACKET];
    size_t size;
    while ((size = tsp_simulated_link_take(link->inward, link->closed ? INFINITY : link->now,
                                           packet))) {
        tsp_session_receive(link->session, 0, packet, size);
    }
    if (link->closed) {
        tsp_session_drop(link->session, 0);
    }
}

tsp_result tsp_link_advance(tsp_link *link, double seconds, tsp_error *error) {
    TRY(tsp_require_range(error, "seconds", seconds, 0, INFINITY));
    link->now += seconds;
    receive(link);
    if (link->refusal) {
        return FAIL(error, TSP_INVALID, "refused: %s", link->refusal);
    }
    if (link->serves) {
        answer_offers(link, seconds);
    } else {
        deliver(link);
    }
    tsp_result result = tsp_session_advance(link->session, seconds, error);
    transmit(link);
    return result;
}
