/* A bad network in memory. */
#include <truespin/simulated_link.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/report.h"

#include <string.h>

#define MAX_DELAY 10 /* s */

typedef struct delayed_packet {
    double arrival;
    size_t size;
    uint8_t bytes[TSP_MAX_PACKET];
} delayed_packet;

struct tsp_simulated_link {
    tsp_host host;
    tsp_link_faults faults;
    delayed_packet *packets; /* in no order */
    size_t count, capacity;
};

tsp_result tsp_simulated_link_create(tsp_link_faults faults, const tsp_host *host,
                                     tsp_simulated_link **link, tsp_error *error) {
    tsp_host chosen = host ? *host : tsp_default_host();
    TRY(tsp_require_host(error, &chosen));
    TRY(tsp_require_range(error, "delay", faults.delay, 0, MAX_DELAY));
    TRY(tsp_require_range(error, "jitter", faults.jitter, 0, MAX_DELAY));
    TRY(tsp_require_range(error, "loss", faults.loss, 0, 1));
    TRY(tsp_require_range(error, "duplicates", faults.duplicates, 0, 1));
    tsp_simulated_link *made = tsp_allocate(&chosen, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    *made = (tsp_simulated_link){.host = chosen, .faults = faults};
    *link = made;
    return TSP_OK;
}

void tsp_simulated_link_destroy(tsp_simulated_link *link) {
    if (link) {
        tsp_host host = link->host;
        tsp_release(&host, link->packets);
        tsp_release(&host, link);
    }
}

void tsp_simulated_link_put(tsp_simulated_link *link, double time, const void *packet,
                            size_t size) {
    tsp_link_faults *faults = &link->faults;
    int copies = 1 + (random_between(&faults->seed, 0, 1) < faults->duplicates);
    for (; copies > 0 && size > 0 && size <= TSP_MAX_PACKET; copies--) {
        if (random_between(&faults->seed, 0, 1) >= faults->loss &&
            link->count < TSP_MAX_SIMULATED_PACKETS &&
            RESERVE(&link->host, link->packets, link->capacity, link->count + 1)) {
            delayed_packet *next = &link->packets[link->count++];
            next->arrival =
                time + faults->delay + faults->jitter * random_between(&faults->seed, -1, 1);
            next->size = size;
            memcpy(next->bytes, packet, size);
        }
    }
}

size_t tsp_simulated_link_take(tsp_simulated_link *link, double time, void *packet) {
    delayed_packet *first = NULL;
    for (size_t i = 0; i < link->count; i++) {
        if (link->packets[i].arrival <= time &&
            (!first || link->packets[i].arrival < first->arrival)) {
            first = &link->packets[i];
        }
    }
    if (!first) {
        return 0;
    }
    size_t size = first->size;
    memcpy(packet, first->bytes, size);
    const delayed_packet *last = &link->packets[--link->count];
    memmove(first, last, offsetof(delayed_packet, bytes) + last->size);
    return size;
}
