/* Whatever a peer sends, a session drops it or ends the connection, and the server's race goes on.
 *
 * An honest server and client play for up to two seconds. An input's first byte says for how long,
 * and which of them is then lied to. The rest is a list of pieces, each a length and bytes. A piece
 * is a packet if the length's high bit is set, and otherwise goes on with the honest stream. With
 * bit 6 of the first byte, the rest is instead a list of edits to the server's honest packets,
 * which carry the track and a snapshot: two bytes that say where, and the byte to put there. */
#include "fuzz.h"

#include "net/forger.h"

typedef struct pair {
    tsp_world *worlds[2];
    tsp_session *ends[2]; /* the server, and the client */
    forger streams[2];    /* that each of them sends */
} pair;

static pair open_pair(void) {
    static tsp_track *track;
    static tsp_vehicle_def car;
    if (!track) {
        const tsp_track_point points[] = {{{0, 0, 0}, {5, 5}, 0}, {{0, 0, 60}, {5, 5}, 0}};
        tsp_track_def def = tsp_default_track_def();
        def.points = points;
        def.point_count = 2;
        require(!tsp_track_create(&def, &track, NULL) && !tsp_builtin_vehicle("kart", &car, NULL));
    }
    pair both = {0};
    tsp_race_def race = tsp_default_race_def();
    race.track = track;
    tsp_entry_def entry = tsp_default_entry_def();
    entry.car = &car;
    tsp_session_def def = tsp_default_session_def();
    require(!tsp_world_create(NULL, &both.worlds[0], NULL) &&
            !tsp_world_create(NULL, &both.worlds[1], NULL) &&
            !tsp_race_create(both.worlds[0], &race, &def.race, NULL) &&
            !tsp_race_enter(def.race, &entry, NULL) &&
            !tsp_session_serve(&def, &both.ends[0], NULL));
    def.race = NULL;
    def.world = both.worlds[1];
    def.bot = true;
    require(!tsp_session_join(&def, &both.ends[1], NULL));
    return both;
}

static void play(pair *both, const uint8_t *edits, size_t edit_bytes) {
    for (int from = 0; from < 2; from++) {
        uint8_t packet[TSP_MAX_PACKET];
        int peer;
        require(tsp_session_advance(both->ends[from], 0.0625, NULL) == TSP_OK || from == 1);
        for (size_t size; (size = tsp_session_take_packet(both->ends[from], &peer, packet));) {
            forger_follow(&both->streams[from], packet, size);
            uint32_t offset;
            memcpy(&offset, packet + 2, sizeof offset);
            for (size_t i = 0; from == 0 && i + 3 <= edit_bytes; i += 3) {
                uint32_t at = (uint32_t)(edits[i] | edits[i + 1] << 8) % 16384 - offset;
                if (at < size - PACKET_HEADER) {
                    packet[PACKET_HEADER + at] = edits[i + 2];
                }
            }
            tsp_session_receive(both->ends[!from], 0, packet, size);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0) {
        return 0;
    }
    pair both = open_pair();
    bool edits = bytes[0] & 0x40;
    int victim = bytes[0] >> 7;
    for (int frame = 0; frame < (bytes[0] & 0x1f); frame++) {
        play(&both, bytes + 1, edits ? size - 1 : 0);
    }
    for (size_t at = 1; !edits && at < size && at + (bytes[at] & 0x7f) < size;) {
        size_t length = bytes[at] & 0x7f;
        if (bytes[at] & 0x80) {
            tsp_session_receive(both.ends[victim], 0, bytes + at + 1, length);
        } else {
            forger_send(&both.streams[!victim], both.ends[victim], 0, bytes + at + 1, length);
        }
        at += 1 + length;
    }
    for (int frame = 0; frame < 4; frame++) {
        play(&both, NULL, 0);
    }
    for (int i = 0; i < 2; i++) {
        tsp_session_destroy(both.ends[i]);
        tsp_world_destroy(both.worlds[i]);
    }
    return 0;
}
