/* The protocol: the records that the two ends send each other through a channel.
 *
 * A record is its kind, as one byte, and then its fields. Counts are varints (LEB128), and other
 * numbers are little-endian. Ticks and steps are counted from the start of the session. */
#ifndef NET_RECORDS_H
#define NET_RECORDS_H

#include <truespin/session.h>

#include "base/bytes.h"

/* Raise this when the protocol changes within a release. The packet header, the first field of
 * RECORD_HELLO and all of RECORD_REFUSAL never change, so that any version can refuse any other. */
#define PROTOCOL 1

enum {
    /* From a client. */
    RECORD_HELLO = 0, /* its version as text, the size of the game's state, flags, its name */
    RECORD_INPUT,     /* a step, and the input as it differs from the one before */
    RECORD_WANT_SNAPSHOT,

    /* From the server. To the first two kinds, the number of a car is added. Their fields are a
     * step, counted from the first that is not simulated yet, and the input as it differs from the
     * car's last. */
    RECORD_CHANGE = 0,
    RECORD_OWN_CHANGE = TSP_MAX_RACE_CARS,  /* it answers the client's oldest open RECORD_INPUT */
    RECORD_REFUSAL = 2 * TSP_MAX_RACE_CARS, /* the reason, as text */
    RECORD_REJECTED,                        /* that oldest input does not count */
    RECORD_WELCOME,  /* the tick's length, its steps, 1 + the client's car, and perhaps the track */
    RECORD_SNAPSHOT, /* a tick, the timeline of each car, and the state at that tick's start */
    RECORD_PLAYER,   /* a car, whether its player is present, how many are wanted, and the name */
    RECORD_PINGS,    /* a byte for each car */
    RECORD_START,    /* the server's clock at the start of tick 0, in ms */
    RECORD_TICK,     /* one more tick is final; the hash of the state after it */
    RECORD_END
};

enum {
    HELLO_SPECTATOR = 1,
    HELLO_HAS_TRACK = 2,
    SMALL_RECORD = 512, /* bytes: the most of any record but a welcome and a snapshot */
    VERSION_TEXT = 160,
    VARINT_BYTES = 10
};

#define PING_UNIT 0.004F /* s */

static inline void put_byte(byte_writer *writer, unsigned value) {
    put_bytes(writer, &(uint8_t){(uint8_t)value}, 1);
}

static inline void put_varint(byte_writer *writer, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        put_byte(writer, (unsigned)value | 0x80);
    }
    put_byte(writer, (unsigned)value);
}

/* Returns false if the bytes end first, or the value is over `most`. */
static inline bool take_varint(byte_reader *reader, uint64_t most, uint64_t *value) {
    *value = 0;
    uint8_t byte;
    for (int shift = 0; shift < 63 && take_bytes(reader, &byte, 1); shift += 7) {
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return *value <= most;
        }
    }
    return false;
}

static inline void put_text(byte_writer *writer, const char *text) {
    put_varint(writer, strlen(text));
    put_bytes(writer, text, strlen(text));
}

/* Copies as many whole characters as fit. Control characters, and bytes that are not UTF-8, become
 * question marks, since the text may be shown in a terminal. */
void tspi_copy_printable(char *to, size_t capacity, const char *text);

/* Reads text through tspi_copy_printable(). */
bool tspi_take_text(byte_reader *reader, char *to, size_t capacity);

/* A tsp_player_input as it is simulated and sent. Any bytes make a valid one. */
typedef struct packed_input {
    int8_t steer;
    uint8_t throttle, brake, handbrake, flags;
    int8_t gear;
    uint8_t clutch, boost;
    uint32_t buttons, value;
} packed_input;

enum {
    INPUT_PLAYER = 1, /* without it, the computer drives */
    INPUT_MANUAL = 2,
    INPUT_HOP = 4,
    INPUT_RESET = 8
};

packed_input tspi_pack_input(tsp_player_input input);
tsp_player_input tspi_unpack_input(packed_input input);

static inline bool same_input(packed_input a, packed_input b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

/* An input is written as a mask of the bytes in which it differs from `before`, and those bytes.
 * For reading, `input` starts as `before`. */
void tspi_put_input(byte_writer *writer, packed_input before, packed_input input);
bool tspi_take_input(byte_reader *reader, packed_input *input);

void tspi_put_track(byte_writer *writer, const tsp_track *track);
tsp_result tspi_take_track(byte_reader *reader, const tsp_host *host, tsp_track **track,
                           tsp_error *error);

#define FAIL_PROTOCOL(error, what) FAIL(error, TSP_BAD_FORMAT, "the server sent a damaged %s", what)

#endif
