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
static void shrink(channel *line, byte_queue *queue) {
    bool roomy = queue->capacity > 2 * (size_t)USUAL_QUEUE && queue->size < USUAL_QUEUE / 2;
    uint8_t *bytes = roomy ? tsp_allocate_raw(line->host, USUAL_QUEUE, 1) : NULL;
    line->out_of_memory |= roomy && !bytes;
    if (bytes) {
        memcpy(bytes, queue->bytes, queue->size);
        tsp_release(line->host, queue->bytes);
        queue->bytes = bytes;
        queue->capacity = USUAL_QUEUE;
    }
}

static uint8_t *extend(channel *line, byte_queue *queue, size_t size) {
    if (queue->head > 0 && queue->head >= queue->size / 2) {
        queue->size -= queue->head;
        memmove(queue->bytes, queue->bytes + queue->head, queue->size);
        queue->head = 0;
        shrink(line, queue);
    }
    if (!RESERVE(line->host, queue->bytes, queue->capacity, queue->size + size)) {
        line->out_of_memory = true;
        return NULL;
    }
    queue->size += size;
    return queue->bytes + queue->size - size;
}

bool tspi_open_channel(channel *line, const tsp_host *host, bool on_server, uint8_t epoch) {
    *line = (channel){.host = host,
                      .epoch = epoch,
                      .send_window = on_server ? DOWN_WINDOW : UP_WINDOW,
                      .receive_window = on_server ? UP_WINDOW : DOWN_WINDOW,
                      .allowance = PACKETS_A_SECOND};
    line->early = tsp_allocate(host, line->receive_window, sizeof *line->early);
    line->out_of_memory = !line->early;
    return line->early != NULL;
}

void tspi_close_channel(channel *line) {
    if (line->host) {
        tsp_release(line->host, line->outgoing.bytes);
        tsp_release(line->host, line->incoming.bytes);
        tsp_release(line->host, line->early);
    }
    *line = (channel){0};
}

static bool is_before(uint32_t a, uint32_t b) {
    return (int32_t)(a - b) < 0;
}

bool tspi_packet_epoch(const uint8_t *packet, size_t size, uint8_t *epoch) {
    bool sound = packet && size >= HEADER_BYTES && size <= TSP_MAX_PACKET;
    *epoch = sound ? packet[0] : 0;
    return sound;
}

static void acknowledge(channel *line, uint32_t offset) {
    if (is_before(line->acknowledged, offset)) {
        line->outgoing.head += offset - line->acknowledged;
        line->acknowledged = offset;
        line->next = is_before(line->next, offset) ? offset : line->next;
        line->stuck = 0;
    }
}

static void store(channel *line, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    uint32_t mask = line->receive_window - 1;
    for (uint32_t i = 0; i < size; i++) {
        if (offset + i - line->received <= mask) {
            line->early[(offset + i) & mask] = ARRIVED | bytes[i];
        }
    }
    line->seen = is_before(line->seen, offset + size) ? offset + size : line->seen;
    uint32_t count = 0;
    while (count <= mask && line->early[(line->received + count) & mask]) {
        count++;
    }
    uint8_t *to = count > 0 ? extend(line, &line->incoming, count) : NULL;
    for (uint32_t i = 0; to && i < count; i++, line->received++) {
        to[i] = (uint8_t)line->early[line->received & mask];
        line->early[line->received & mask] = 0;
    }
}

bool tspi_channel_receive(channel *line, const uint8_t *packet, size_t size) {
    uint32_t fields[FIELD_COUNT];
    memcpy(fields, packet + 2, sizeof fields);
    uint32_t count = (uint32_t)size - HEADER_BYTES;
    if (line->out_of_memory || line->allowance < 1 ||
        is_before(line->furthest, fields[FIELD_ACKNOWLEDGED]) ||
        is_before(line->received + line->receive_window, fields[FIELD_OFFSET] + count)) {
        return false;
    }
    line->allowance--;
    line->owes_answer |= count > 0;
    acknowledge(line, fields[FIELD_ACKNOWLEDGED]);
    store(line, fields[FIELD_OFFSET], packet + HEADER_BYTES, count);
    /* A repeated or overtaken packet is no sign of life, and would spoil the clock. */
    if (!line->heard || is_before(line->their_clock, fields[FIELD_CLOCK])) {
        line->heard = line->fresh = true;
        line->their_clock = fields[FIELD_CLOCK];
        line->their_skew = fields[FIELD_SKEW];
        line->has_their_skew = packet[1] & FLAG_HAS_SKEW;
        line->gap_there = packet[1] & FLAG_GAP;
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

double tspi_round_trip(const channel *line) {
    double sum = skew_from(&line->here, 0U - line->there.base) + line->there.mean;
    return line->there.samples > 0 ? dmax(sum, 0) : 0;
}

void tspi_channel_advance(channel *line, double now, double seconds) {
    double counted = dmin(seconds, LONGEST_COUNTED_FRAME);
    line->allowance = dmin(line->allowance + PACKETS_A_SECOND * seconds, PACKETS_A_SECOND);
    line->silence = line->fresh ? 0 : line->silence + counted;
    if (line->fresh) {
        line->fresh = false;
        line->skew = milliseconds(now) - line->their_clock;
        add_sample(&line->here, line->skew);
        if (line->has_their_skew) {
            add_sample(&line->there, line->their_skew);
        }
    }
    bool waiting = line->furthest != line->acknowledged;
    line->waiting_since = line->stuck == 0 ? now : line->waiting_since;
    line->stuck = waiting ? line->stuck + counted : 0;
    if (now - line->waiting_since > tspi_round_trip(line) + RETRANSMIT_MARGIN) {
        line->waiting_since = now;
        line->next = line->acknowledged;
    }
}

/* Decides whether a burst of packets begins now. */
static bool begin_burst(channel *line, double now) {
    bool busy = backlog(line) > 0 || line->owes_answer;
    if (now < line->send_due || (!busy && now < line->last_sent + IDLE_INTERVAL)) {
        return false;
    }
    /* Frames seldom fall on the due times, so the lateness is made up, by one packet at most. */
    line->send_due = dmax(line->send_due, now - SEND_INTERVAL * 0.99) + SEND_INTERVAL;
    line->last_sent = now;
    line->burst = BURST_PACKETS;
    line->repair =
        line->gap_there && backlog(line) > 0 && now >= line->last_repair + REPAIR_INTERVAL;
    return true;
}

/* Chooses the bytes of the next packet, as a range of those that are not acknowledged. */
static size_t choose_bytes(channel *line, double now, size_t *first) {
    size_t limit = (size_t)dmin((double)backlog(line), line->send_window);
    size_t next = line->next - line->acknowledged;
    line->burst--;
    if (line->repair) {
        line->repair = false;
        line->last_repair = now;
        *first = 0;
        return (size_t)dmin((double)next, MAX_PAYLOAD);
    }
    size_t fresh = (size_t)dmin((double)(limit - next), MAX_PAYLOAD);
    double wanted = dmax((int32_t)(line->next - line->began[1]), REPEATED_BYTES);
    size_t repeated = (size_t)dmin(dmin(wanted, (double)next), (double)(MAX_PAYLOAD - fresh));
    line->began[1] = line->began[0];
    line->began[0] = line->next;
    line->next += (uint32_t)fresh;
    line->furthest = is_before(line->furthest, line->next) ? line->next : line->furthest;
    line->burst = next + fresh < limit ? line->burst : 0;
    *first = next - repeated;
    return repeated + fresh;
}

size_t tspi_channel_take_packet(channel *line, double now, uint8_t *packet) {
    if (line->burst == 0 && !begin_burst(line, now)) {
        return 0;
    }
    size_t first;
    size_t count = choose_bytes(line, now, &first);
    const uint32_t fields[FIELD_COUNT] = {line->acknowledged + (uint32_t)first, line->received,
                                          milliseconds(now), line->skew};
    line->owes_answer = false;
    packet[0] = line->epoch;
    packet[1] = (is_before(line->received, line->seen) ? FLAG_GAP : 0) |
                (line->here.samples > 0 ? FLAG_HAS_SKEW : 0);
    memcpy(packet + 2, fields, sizeof fields);
    if (count > 0) {
        memcpy(packet + HEADER_BYTES, line->outgoing.bytes + line->outgoing.head + first, count);
    }
    return HEADER_BYTES + count;
}

uint8_t *tspi_add_record(channel *line, size_t size) {
    uint8_t length[VARINT_BYTES];
    byte_writer writer = {.to = length};
    put_varint(&writer, size);
    uint8_t *to = extend(line, &line->outgoing, writer.size + size);
    return to ? (uint8_t *)memcpy(to, length, writer.size) + writer.size : NULL;
}

void tspi_send_record(channel *line, const byte_writer *writer) {
    uint8_t *to = tspi_add_record(line, writer->size);
    if (to) {
        memcpy(to, writer->to, writer->size);
    }
}

record_status tspi_take_record(channel *line, size_t most, byte_reader *record) {
    byte_queue *queue = &line->incoming;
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
