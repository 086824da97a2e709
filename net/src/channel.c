#include "channel.h"

#include "base/memory.h"
#include "base/scalar.h"

/* A packet is an epoch, flags, four numbers of 32 bits, and bytes of the stream. */
enum {
    FIELD_OFFSET, /* of those bytes */
    FIELD_ACKNOWLEDGED,
    FIELD_CLOCK,
    FIELD_SKEW,
    FIELD_COUNT
};

enum {
    HEADER_BYTES = 2 + FIELD_COUNT * sizeof(uint32_t),
    MAX_PAYLOAD = TSP_MAX_PACKET - HEADER_BYTES,
    FLAG_GAP = 1,
    FLAG_HAS_SKEW = 2,
    /* The most bytes on their way to a client, and to the server. Both are powers of two. */
    DOWN_WINDOW = 1 << 16,
    UP_WINDOW = 1 << 12,
    ARRIVED = 0x100,
    REPEATED_BYTES = 40, /* a packet repeats this many, or those of the last two if that is more */
    BURST_PACKETS = 8,
    USUAL_QUEUE = 4096, /* bytes */
    SKEW_SAMPLES = 64   /* that the means run over */
};

#define SEND_INTERVAL 0.02         /* s */
#define IDLE_INTERVAL 0.1          /* s, with nothing to say */
#define REPAIR_INTERVAL 0.1        /* s */
#define RETRANSMIT_MARGIN 0.2      /* s, over a round trip */
#define PACKETS_A_SECOND 1000.0    /* that may come; a second's worth may come at once */
#define LONGEST_COUNTED_FRAME 0.25 /* s: if this end stalls, the other is not to blame */
#define OUTLIER_FLOOR 0.02         /* s */

/* Gives back the room that a track or a snapshot took, once that has gone through. */
static void shrink(channel *stream, byte_queue *queue) {
    bool oversized = queue->capacity > 2 * (size_t)USUAL_QUEUE && queue->size < USUAL_QUEUE / 2;
    uint8_t *bytes = oversized ? tsp_allocate_raw(stream->host, USUAL_QUEUE, 1) : NULL;
    stream->out_of_memory |= oversized && !bytes;
    if (bytes) {
        memcpy(bytes, queue->bytes, queue->size);
        tsp_release(stream->host, queue->bytes);
        queue->bytes = bytes;
        queue->capacity = USUAL_QUEUE;
    }
}

static uint8_t *extend(channel *stream, byte_queue *queue, size_t size) {
    if (queue->head > 0 && queue->head >= queue->size / 2) {
        queue->size -= queue->head;
        memmove(queue->bytes, queue->bytes + queue->head, queue->size);
        queue->head = 0;
        shrink(stream, queue);
    }
    if (!RESERVE(stream->host, queue->bytes, queue->capacity, queue->size + size)) {
        stream->out_of_memory = true;
        return NULL;
    }
    queue->size += size;
    return queue->bytes + queue->size - size;
}

bool tspi_open_channel(channel *stream, const tsp_host *host, bool on_server, uint8_t epoch) {
    *stream = (channel){.host = host,
                        .epoch = epoch,
                        .send_window = on_server ? DOWN_WINDOW : UP_WINDOW,
                        .receive_window = on_server ? UP_WINDOW : DOWN_WINDOW,
                        .allowance = PACKETS_A_SECOND};
    stream->early = tsp_allocate(host, stream->receive_window, sizeof *stream->early);
    stream->out_of_memory = !stream->early;
    return stream->early != NULL;
}

void tspi_close_channel(channel *stream) {
    if (stream->host) {
        tsp_release(stream->host, stream->outgoing.bytes);
        tsp_release(stream->host, stream->incoming.bytes);
        tsp_release(stream->host, stream->early);
    }
    *stream = (channel){0};
}

static bool is_before(uint32_t a, uint32_t b) {
    return (int32_t)(a - b) < 0;
}

bool tspi_packet_epoch(const uint8_t *packet, size_t size, uint8_t *epoch) {
    bool sound = packet && size >= HEADER_BYTES && size <= TSP_MAX_PACKET;
    *epoch = sound ? packet[0] : 0;
    return sound;
}

static void acknowledge(channel *stream, uint32_t offset) {
    if (is_before(stream->acknowledged, offset)) {
        stream->outgoing.head += offset - stream->acknowledged;
        stream->acknowledged = offset;
        stream->next = is_before(stream->next, offset) ? offset : stream->next;
        stream->stuck = 0;
    }
}

static void store(channel *stream, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    uint32_t mask = stream->receive_window - 1;
    for (uint32_t i = 0; i < size; i++) {
        if (offset + i - stream->received <= mask) {
            stream->early[(offset + i) & mask] = ARRIVED | bytes[i];
        }
    }
    stream->seen = is_before(stream->seen, offset + size) ? offset + size : stream->seen;
    uint32_t count = 0;
    while (count <= mask && stream->early[(stream->received + count) & mask]) {
        count++;
    }
    uint8_t *to = count > 0 ? extend(stream, &stream->incoming, count) : NULL;
    for (uint32_t i = 0; to && i < count; i++, stream->received++) {
        to[i] = (uint8_t)stream->early[stream->received & mask];
        stream->early[stream->received & mask] = 0;
    }
}

bool tspi_channel_receive(channel *stream, const uint8_t *packet, size_t size) {
    uint32_t fields[FIELD_COUNT];
    memcpy(fields, packet + 2, sizeof fields);
    uint32_t count = (uint32_t)size - HEADER_BYTES;
    if (stream->out_of_memory || stream->allowance < 1 ||
        is_before(stream->furthest, fields[FIELD_ACKNOWLEDGED]) ||
        is_before(stream->received + stream->receive_window, fields[FIELD_OFFSET] + count)) {
        return false;
    }
    stream->allowance--;
    stream->owes_answer |= count > 0;
    acknowledge(stream, fields[FIELD_ACKNOWLEDGED]);
    store(stream, fields[FIELD_OFFSET], packet + HEADER_BYTES, count);
    /* A repeated or overtaken packet is no sign of life, and would spoil the clock. */
    if (!stream->heard || is_before(stream->their_clock, fields[FIELD_CLOCK])) {
        stream->heard = stream->fresh = true;
        stream->their_clock = fields[FIELD_CLOCK];
        stream->their_skew = fields[FIELD_SKEW];
        stream->has_their_skew = packet[1] & FLAG_HAS_SKEW;
        stream->gap_there = packet[1] & FLAG_GAP;
    }
    return true;
}

/* A sample counts for at most four deviations, so that one stalled frame hardly moves the mean. */
static void add_sample(skew_filter *filter, uint32_t skew) {
    filter->base = filter->samples == 0 ? skew : filter->base;
    filter->samples += filter->samples < SKEW_SAMPLES;
    double most = 4 * filter->deviation + OUTLIER_FLOOR;
    double error = dclamp(-skew_from(filter, skew), -most, most);
    filter->mean += error / filter->samples;
    filter->deviation += (fabs(error) - filter->deviation) / filter->samples;
}

double tspi_round_trip(const channel *stream) {
    double sum = skew_from(&stream->here, 0U - stream->there.base) + stream->there.mean;
    return stream->there.samples > 0 ? dmax(sum, 0) : 0;
}

void tspi_channel_advance(channel *stream, double now, double seconds) {
    double counted = dmin(seconds, LONGEST_COUNTED_FRAME);
    stream->allowance = dmin(stream->allowance + PACKETS_A_SECOND * seconds, PACKETS_A_SECOND);
    stream->silence = stream->fresh ? 0 : stream->silence + counted;
    if (stream->fresh) {
        stream->fresh = false;
        stream->skew = milliseconds(now) - stream->their_clock;
        add_sample(&stream->here, stream->skew);
        if (stream->has_their_skew) {
            add_sample(&stream->there, stream->their_skew);
        }
    }
    bool waiting = stream->furthest != stream->acknowledged;
    stream->waiting_since = stream->stuck == 0 ? now : stream->waiting_since;
    stream->stuck = waiting ? stream->stuck + counted : 0;
    if (now - stream->waiting_since > tspi_round_trip(stream) + RETRANSMIT_MARGIN) {
        stream->waiting_since = now;
        stream->next = stream->acknowledged;
    }
}

/* Decides whether a burst of packets begins now. */
static bool begin_burst(channel *stream, double now) {
    bool busy = backlog(stream) > 0 || stream->owes_answer;
    if (now < stream->send_due || (!busy && now < stream->last_sent + IDLE_INTERVAL)) {
        return false;
    }
    /* Frames seldom fall on the due times, so the lateness is made up, by one packet at most. */
    stream->send_due = dmax(stream->send_due, now - SEND_INTERVAL * 0.99) + SEND_INTERVAL;
    stream->last_sent = now;
    stream->burst = BURST_PACKETS;
    stream->repair =
        stream->gap_there && backlog(stream) > 0 && now >= stream->last_repair + REPAIR_INTERVAL;
    return true;
}

/* Chooses the bytes of the next packet, as a range of those that are not acknowledged. */
static size_t choose_bytes(channel *stream, double now, size_t *first) {
    size_t limit = (size_t)dmin((double)backlog(stream), stream->send_window);
    size_t next = stream->next - stream->acknowledged;
    stream->burst--;
    if (stream->repair) {
        stream->repair = false;
        stream->last_repair = now;
        *first = 0;
        return (size_t)dmin((double)next, MAX_PAYLOAD);
    }
    size_t fresh = (size_t)dmin((double)(limit - next), MAX_PAYLOAD);
    double wanted = dmax((int32_t)(stream->next - stream->began[1]), REPEATED_BYTES);
    size_t repeated = (size_t)dmin(dmin(wanted, (double)next), (double)(MAX_PAYLOAD - fresh));
    stream->began[1] = stream->began[0];
    stream->began[0] = stream->next;
    stream->next += (uint32_t)fresh;
    stream->furthest = is_before(stream->furthest, stream->next) ? stream->next : stream->furthest;
    stream->burst = next + fresh < limit ? stream->burst : 0;
    *first = next - repeated;
    return repeated + fresh;
}

size_t tspi_channel_take_packet(channel *stream, double now, uint8_t *packet) {
    if (stream->burst == 0 && !begin_burst(stream, now)) {
        return 0;
    }
    size_t first;
    size_t count = choose_bytes(stream, now, &first);
    const uint32_t fields[FIELD_COUNT] = {stream->acknowledged + (uint32_t)first, stream->received,
                                          milliseconds(now), stream->skew};
    stream->owes_answer = false;
    packet[0] = stream->epoch;
    packet[1] = (is_before(stream->received, stream->seen) ? FLAG_GAP : 0) |
                (stream->here.samples > 0 ? FLAG_HAS_SKEW : 0);
    memcpy(packet + 2, fields, sizeof fields);
    if (count > 0) {
        memcpy(packet + HEADER_BYTES, stream->outgoing.bytes + stream->outgoing.head + first,
               count);
    }
    return HEADER_BYTES + count;
}

uint8_t *tspi_add_record(channel *stream, size_t size) {
    uint8_t length[VARINT_BYTES];
    byte_writer writer = {.to = length};
    put_varint(&writer, size);
    uint8_t *to = extend(stream, &stream->outgoing, writer.size + size);
    return to ? (uint8_t *)memcpy(to, length, writer.size) + writer.size : NULL;
}

void tspi_send_record(channel *stream, const byte_writer *writer) {
    uint8_t *to = tspi_add_record(stream, writer->size);
    if (to) {
        memcpy(to, writer->to, writer->size);
    }
}

record_status tspi_take_record(channel *stream, size_t most, byte_reader *record) {
    byte_queue *queue = &stream->incoming;
    if (queue->head == queue->size) {
        return RECORD_AWAITED;
    }
    byte_reader reader = {queue->bytes + queue->head, queue->bytes + queue->size, NULL};
    uint64_t size;
    if (!take_varint(&reader, UINT64_MAX, &size)) {
        return bytes_left(&reader) == 0 ? RECORD_AWAITED : RECORD_MALFORMED;
    }
    if (size == 0 || size > most) {
        return RECORD_MALFORMED;
    }
    if (size > bytes_left(&reader)) {
        return RECORD_AWAITED;
    }
    *record = (byte_reader){reader.next, reader.next + size, NULL};
    queue->head = (size_t)(record->end - queue->bytes);
    return RECORD_TAKEN;
}
