/* A reliable, ordered stream of records each way, over datagrams that may be lost, repeated or
 * reordered. It also compares the clocks of the two ends.
 *
 * Waiting for a retransmission would cost a round trip. So each packet repeats the last bytes that
 * are not acknowledged, and a lost packet seldom costs more than the time to the next. */
#ifndef NET_CHANNEL_H
#define NET_CHANNEL_H

#include "records.h"

/* Bytes are added at the end, and taken from `head` on. */
typedef struct byte_queue {
    uint8_t *bytes;
    size_t head, size, capacity;
} byte_queue;

/* The running mean of a difference between two clocks, which are in ms and wrap round. */
typedef struct skew_filter {
    uint32_t base;
    double mean;      /* s over `base` */
    double deviation; /* s: the mean absolute one */
    int samples;
} skew_filter;

/* Offsets count the bytes of a stream, and wrap round. */
typedef struct channel {
    const tsp_host *host;
    bool out_of_memory; /* a record has been lost, so the channel is of no more use */
    uint8_t epoch;      /* tells a client's attempts to join apart */

    byte_queue outgoing;   /* from the offset `acknowledged` on */
    uint32_t acknowledged; /* the other end has all before this */
    uint32_t next;         /* to send; a retransmission takes it back */
    uint32_t furthest;     /* that `next` has been */
    uint32_t began[2];     /* `next`, before each of the last two packets */
    uint32_t send_window;
    int burst;            /* how many more packets may go now */
    bool gap_there;       /* the other end has later bytes, but lacks those at `acknowledged` */
    bool repair;          /* so the next packet is to have them */
    bool owes_answer;     /* bytes have come since the last packet */
    double send_due;      /* s, when the next packet may go */
    double last_sent;     /* s */
    double last_repair;   /* s */
    double waiting_since; /* s, for an acknowledgement or since the last retransmission */
    double stuck;         /* s for which the other end has acknowledged nothing of what waits */

    byte_queue incoming; /* up to the offset `received` */
    uint32_t received;
    uint32_t seen;   /* the end of the furthest bytes that have come */
    uint16_t *early; /* a ring of the bytes after `received`, each marked by a high bit */
    uint32_t receive_window;
    double allowance; /* how many more packets may come */
    double silence;   /* s since the last */

    uint32_t their_clock; /* in their latest packet */
    uint32_t their_skew;  /* likewise */
    uint32_t skew;        /* our clock when that came, less theirs when it was sent */
    bool heard, fresh, has_their_skew;
    skew_filter here, there; /* of `skew` and of `their_skew` */
} channel;

/* Returns false if memory runs out. Close it in either case. */
bool tspi_open_channel(channel *stream, const tsp_host *host, bool on_server, uint8_t epoch);
void tspi_close_channel(channel *stream);

/* Returns false if the packet is too short or too long. */
bool tspi_packet_epoch(const uint8_t *packet, size_t size, uint8_t *epoch);

/* Takes a packet that tspi_packet_epoch() accepts. Returns false if it is dropped. */
bool tspi_channel_receive(channel *stream, const uint8_t *packet, size_t size);

/* Runs the timers. Call it once `now` has moved on by `seconds`. */
void tspi_channel_advance(channel *stream, double now, double seconds);

/* Writes a packet if one is due, and returns its size or 0. */
size_t tspi_channel_take_packet(channel *stream, double now, uint8_t *packet);

/* Queues a record of that size, and returns where to write it, or NULL if memory runs out. */
uint8_t *tspi_add_record(channel *stream, size_t size);

/* Queues the record that `writer` has written. */
void tspi_send_record(channel *stream, const byte_writer *writer);

/* Queues a record that has no fields. */
static inline void send_kind(channel *stream, uint8_t kind) {
    tspi_send_record(stream, &(byte_writer){.to = &kind, .size = 1});
}

typedef enum record_status {
    RECORD_AWAITED,
    RECORD_TAKEN,
    RECORD_MALFORMED
} record_status;

/* Takes the next record, of 1 to `most` bytes. They hold until the next packet is received. */
record_status tspi_take_record(channel *stream, size_t most, byte_reader *record);

/* The bytes that the other end has not acknowledged. */
static inline size_t backlog(const channel *stream) {
    return stream->outgoing.size - stream->outgoing.head;
}

static inline uint32_t milliseconds(double seconds) {
    return (uint32_t)(uint64_t)(seconds * 1000);
}

/* The filter's mean less a time in ms, in s. */
static inline double skew_from(const skew_filter *filter, uint32_t time) {
    return (int32_t)(filter->base - time) / 1000.0 + filter->mean;
}

/* In s; 0 until it is known. The difference between the clocks cancels in the sum of the skews. */
double tspi_round_trip(const channel *stream);

#endif
