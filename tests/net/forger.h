/* A peer that sends records of its own making to a session, in packets that are well formed. */
#ifndef NET_FORGER_H
#define NET_FORGER_H

#include <truespin/session.h>

#include <string.h>

enum {
    PACKET_HEADER = 18
};

typedef struct forger {
    uint32_t offset, acknowledged, clock;
} forger;

/* Goes on from where the sender of a packet has got to, if that is further. */
static inline void forger_follow(forger *from, const uint8_t *packet, size_t size) {
    forger seen;
    memcpy(&seen, packet + 2, sizeof seen);
    seen.offset += (uint32_t)size - PACKET_HEADER;
    *from = seen.offset >= from->offset ? seen : *from;
}

/* Sends up to 1000 bytes of the stream. */
static inline void forger_send(forger *from, tsp_session *to, int peer, const void *bytes,
                               size_t size) {
    uint8_t packet[TSP_MAX_PACKET] = {1};
    from->clock++;
    memcpy(packet + 2, from, sizeof *from);
    memcpy(packet + PACKET_HEADER, bytes, size);
    from->offset += (uint32_t)size;
    tsp_session_receive(to, peer, packet, PACKET_HEADER + size);
}

#endif
