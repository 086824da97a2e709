/* Opening and closing a link. */
#include "link_state.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/wall_time.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HOST_NAME 256
#define MAX_WAITING_BYTES 65536 /* that ENet keeps for one peer */

tsp_link_def tsp_default_link_def(void) {
    return (tsp_link_def){
        .stamp = STAMP(tsp_link_def), .host = tsp_default_host(), .address = TSP_DEFAULT_ADDRESS};
}

static bool is_number(const char *text) {
    return *text && strspn(text, "0123456789") == strlen(text);
}

static tsp_result parse_address(const char *text, bool serves, ENetAddress *address,
                                tsp_error *error) {
    const char *usual = TSP_DEFAULT_ADDRESS;
    const char *usual_colon = strchr(usual, ':');
    const char *colon = strchr(text, ':');
    const char *port = colon ? colon + 1 : is_number(text) ? text : usual_colon + 1;
    size_t length = colon ? (size_t)(colon - text) : is_number(text) ? 0 : strlen(text);
    long number = is_number(port) ? strtol(port, NULL, 10) : -1;
    if (number < !serves || number > UINT16_MAX || length >= MAX_HOST_NAME) {
        return FAIL(error, TSP_INVALID,
                    "%.300s: is not an address; give an IPv4 address or a name, and a port from 1 "
                    "to 65535, as in " TSP_DEFAULT_ADDRESS,
                    text);
    }
    char name[MAX_HOST_NAME];
    snprintf(name, sizeof name, "%.*s", (int)(length > 0 ? length : (size_t)(usual_colon - usual)),
             length > 0 ? text : usual);
    address->port = (enet_uint16)number;
    return enet_address_set_host_ip(address, name) == 0 || enet_address_set_host(address, name) == 0
               ? TSP_OK
               : FAIL(error, TSP_NOT_FOUND, "%s: no computer has that name", name);
}

static tsp_result choose_code(tsp_link *link, const char *code, tsp_error *error) {
    if (code ? !*code : !link->serves) {
        return FAIL(error, TSP_INVALID, "%s",
                    link->serves ? "the code is empty; leave it out to have one made"
                                 : "joining needs the race's code, which its host has");
    }
    if (!code) {
        tspi_make_code(link->status.code);
        return TSP_OK;
    }
    TRY(tsp_require_count(error, "the code's length", (double)strlen(code), 1, TSP_MAX_CODE - 1));
    memcpy(link->status.code, code, strlen(code));
    tspi_tidy_code(link->status.code);
    return TSP_OK;
}

static tsp_result open_socket(tsp_link *link, const char *text, tsp_error *error) {
    ENetAddress address;
    TRY(parse_address(text, link->serves, &address, error));
    link->socket = link->serves ? enet_host_create(&address, TSP_MAX_PEERS, 1, 0, 0)
                                : enet_host_create(NULL, 1, 1, 0, 0);
    if (!link->socket) {
        return FAIL(error, TSP_UNAVAILABLE, "%s: %s", text,
                    link->serves ? "cannot be listened on; the port is in use, or the address is "
                                   "not one of this computer's"
                                 : "no socket can be opened");
    }
    link->socket->maximumPacketSize = TSP_MAX_PACKET + SEAL_BYTES;
    link->socket->maximumWaitingData = MAX_WAITING_BYTES;
    address.port = link->serves ? link->socket->address.port : address.port;
    char numbers[16] = "";
    enet_address_get_host_ip(&address, numbers, sizeof numbers);
    snprintf(link->status.address, sizeof link->status.address, "%s:%d", numbers, address.port);
    if (address.host == ENET_HOST_ANY) {
        enet_address_set_host_ip(&address, "127.0.0.1");
    }
    return link->serves || enet_host_connect(link->socket, &address, 1, LINK_VERSION)
               ? TSP_OK
               : FAIL_NO_MEMORY(error);
}

static tsp_result set_up(tsp_link *link, tsp_link_def def, tsp_error *error) {
    TRY(choose_code(link, def.code, error));
    if (!link->serves) {
        TRY(tsp_simulated_link_create(def.faults, &def.host, &link->outward, error));
        def.faults.seed++;
        TRY(tsp_simulated_link_create(def.faults, &def.host, &link->inward, error));
    }
    return open_socket(link, def.address ? def.address : TSP_DEFAULT_ADDRESS, error);
}

static tsp_result create(tsp_session *session, const tsp_link_def *def, bool serves,
                         tsp_link **link, tsp_error *error) {
    tsp_link_def chosen = def ? *def : tsp_default_link_def();
    TRY(REQUIRE_STAMP(error, &chosen, link_def));
    TRY(tsp_require_host(error, &chosen.host));
    if (!session || serves == (tsp_session_get_status(session).state == TSP_SESSION_JOINING)) {
        return FAIL(error, TSP_INVALID, "a link needs %s",
                    serves ? "a server's session to listen" : "a new client's session to connect");
    }
    tsp_link *made = tsp_allocate(&chosen.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    if (sodium_init() < 0 || enet_initialize() != 0) {
        tsp_release(&chosen.host, made);
        return FAIL(error, TSP_UNAVAILABLE, "this computer has no sockets, or no random numbers");
    }
    made->host = chosen.host;
    made->session = session;
    made->serves = serves;
    made->guesses = MAX_GUESSES;
    tsp_result result = set_up(made, chosen, error);
    if (result != TSP_OK) {
        tsp_link_destroy(made);
        return result;
    }
    made->wall_time = wall_time();
    *link = made;
    return TSP_OK;
}

tsp_result tsp_link_listen(tsp_session *session, const tsp_link_def *def, tsp_link **link,
                           tsp_error *error) {
    return create(session, def, true, link, error);
}

tsp_result tsp_link_connect(tsp_session *session, const tsp_link_def *def, tsp_link **link,
                            tsp_error *error) {
    return create(session, def, false, link, error);
}

void tsp_link_destroy(tsp_link *link) {
    if (!link) {
        return;
    }
    for (size_t i = 0; link->socket && i < link->socket->peerCount; i++) {
        enet_peer_disconnect_now(&link->socket->peers[i], CLOSED);
    }
    enet_host_destroy(link->socket);
    enet_deinitialize();
    tsp_simulated_link_destroy(link->outward);
    tsp_simulated_link_destroy(link->inward);
    tsp_host host = link->host;
    sodium_memzero(link, sizeof *link);
    tsp_release(&host, link);
}

double tsp_link_wait(tsp_link *link, double seconds) {
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE;
    if (seconds > 0) {
        enet_socket_wait(link->socket->socket, &condition,
                         (enet_uint32)dclamp(seconds * 1000, 1, INT32_MAX));
    }
    double before = link->wall_time;
    link->wall_time = wall_time();
    return link->wall_time - before;
}

const tsp_link_status *tsp_link_get_status(const tsp_link *link) {
    return &link->status;
}
