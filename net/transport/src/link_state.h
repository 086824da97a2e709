/* The state of a link, which link.c makes and traffic.c runs. */
#ifndef NET_LINK_STATE_H
#define NET_LINK_STATE_H

#include "seal.h"

#include "base/report.h"

#include <enet/enet.h>

/* What a client gives ENet as it connects: "tsp", and the version of the key exchange. */
#define LINK_VERSION 0x74737001U

/* The key exchanges that may fail at once. One more is allowed for each second. */
#define MAX_GUESSES 64

/* Why a server disconnects. These are not authenticated, and so only choose a message. */
enum {
    CLOSED,
    WRONG_CODE,
    OTHER_VERSION
};

typedef enum connection_stage {
    UNUSED,
    REFUSED,
    CONNECTED,
    OFFERED,  /* the client has made its offer */
    ANSWERED, /* on the server: the next packet shows whether the client knows the code */
    OPEN
} connection_stage;

typedef struct connection {
    connection_stage stage;
    double waited; /* s, before it was open */
    seal keys;
} connection;

struct tsp_link {
    tsp_host host;
    tsp_session *session;
    ENetHost *socket;
    bool serves;
    tsp_link_status status;
    double wall_time;                      /* s, when the last wait ended */
    double now;                            /* s, the sum of the advances */
    double guesses;                        /* that the server will answer now */
    const char *refusal;                   /* why the server has refused this client, or NULL */
    bool closed;                           /* the server has disconnected it for no such reason */
    tsp_simulated_link *outward, *inward;  /* a client's faults, or NULL */
    connection connections[TSP_MAX_PEERS]; /* as ENet and the session number their peers */
};

#endif
