/** @file
 *  One direction of a bad network, in memory, for testing an online game. It delays, loses,
 *  repeats and reorders packets, and does the same again for the same seed. */
#ifndef TRUESPIN_SIMULATED_LINK_H
#define TRUESPIN_SIMULATED_LINK_H

#include <truespin/session.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most packets on their way at once. Any more are lost. */
#define TSP_MAX_SIMULATED_PACKETS 1024

/** Packets on their way. */
typedef struct tsp_simulated_link tsp_simulated_link;

/** How bad a link is. All zeros is a perfect one. */
typedef struct tsp_link_faults {
    double delay;      /**< s one way, 0 to 10 */
    double jitter;     /**< s, 0 to 10: each packet is up to this much earlier or later, evenly */
    double loss;       /**< the share of packets that are lost, 0 to 1 */
    double duplicates; /**< the share that are sent twice, 0 to 1 */
    uint64_t seed;     /**< of the random choices */
} tsp_link_faults;

/** Makes an empty link. `host` may be NULL. */
TSP_API tsp_result tsp_simulated_link_create(tsp_link_faults faults, const tsp_host *host,
                                             tsp_simulated_link **link, tsp_error *error);

/** Frees a link. Does nothing for NULL. */
TSP_API void tsp_simulated_link_destroy(tsp_simulated_link *link);

/** Sends a packet at `time`, in s on any clock. One of over TSP_MAX_PACKET bytes is lost. */
TSP_API void tsp_simulated_link_put(tsp_simulated_link *link, double time, const void *packet,
                                    size_t size);

/** Writes the first packet that has arrived by `time`, and returns its size, or 0 for none. */
TSP_API size_t tsp_simulated_link_take(tsp_simulated_link *link, double time, void *packet);

#ifdef __cplusplus
}
#endif
#endif
