/** @file
 *  Carries a session's packets over UDP, with ENet. Only those who know the race's code get in, and
 *  every packet is encrypted and authenticated, with libsodium. */
#ifndef TRUESPIN_LINK_H
#define TRUESPIN_LINK_H

#include <truespin/simulated_link.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The address that is used if none is given. Only this computer can reach it. */
#define TSP_DEFAULT_ADDRESS "127.0.0.1:28460"
/** The most bytes in a code, with its final zero. */
#define TSP_MAX_CODE 128

/** A session's socket. */
typedef struct tsp_link tsp_link;

/** The settings of a link. */
typedef struct tsp_link_def {
    tsp_stamp stamp; /**< see tsp_stamp */
    tsp_host host;   /**< gives memory; ENet takes its own from the C library */
    /** "HOST:PORT", with an IPv4 address or a name. A part that is left out is that of
     *  TSP_DEFAULT_ADDRESS, the default. A server on "0.0.0.0" can be reached from everywhere, and
     *  with port 0 it takes any that is free. */
    const char *address;
    const char *code; /**< the race's; for NULL, the default, a server makes one of 100 bits */
    tsp_link_faults faults; /**< for a client: simulated, each way, on top of the real ones */
} tsp_link_def;

/** What a link is, and what it has carried. */
typedef struct tsp_link_status {
    char address[32];        /**< the server's, as numbers, with the port that it took */
    char code[TSP_MAX_CODE]; /**< the race's */
    uint64_t bytes_sent;     /**< with the headers of IP and UDP */
    uint64_t bytes_received; /**< likewise */
    uint64_t refused;        /**< attempts to join with a wrong code, or another version */
    uint64_t dropped;        /**< packets that were forged, damaged or repeated */
} tsp_link_status;

/** The default settings. */
TSP_API tsp_link_def tsp_default_link_def(void);

/** Opens a socket for a server's session, which must outlive the link. `def` may be NULL. */
TSP_API tsp_result tsp_link_listen(tsp_session *session, const tsp_link_def *def, tsp_link **link,
                                   tsp_error *error);

/** Starts to connect a client's session, which must outlive the link. It waits only to look up a
 *  host's name. */
TSP_API tsp_result tsp_link_connect(tsp_session *session, const tsp_link_def *def, tsp_link **link,
                                    tsp_error *error);

/** Tells the other ends, and frees a link. Does nothing for NULL. */
TSP_API void tsp_link_destroy(tsp_link *link);

/** Waits until a packet comes, for `seconds` at most, and returns the real time in s since the last
 *  call, or since the link was made. */
TSP_API double tsp_link_wait(tsp_link *link, double seconds);

/** Receives, calls tsp_session_advance(), and sends. It fails as that does, or with TSP_INVALID if
 *  the server refuses the code. */
TSP_API tsp_result tsp_link_advance(tsp_link *link, double seconds, tsp_error *error);

/** What a link is, and what it has carried. */
TSP_API const tsp_link_status *tsp_link_get_status(const tsp_link *link);

#ifdef __cplusplus
}
#endif
#endif
