/* `truespin join`: a computer-driven player of an online race. */
#include "commands.h"

#include <truespin/app/app.h>

#include <truespin/link.h>

#include <math.h>

typedef struct request {
    const char *address;
    const char *code;
    const char *name;
    bool spectate;
    double lag, jitter, loss; /* in ms and percent */
    bool json;
} request;

static void parse(request *asked, int argc, char **argv) {
    const app_option options[] = {
        APP_OPTION(NULL, "[ADDRESS:PORT]", APP_TEXT, &asked->address, "the server's"),
        APP_OPTION("code", "CODE", APP_TEXT, &asked->code, "the race's, from its host"),
        APP_OPTION("name", "NAME", APP_TEXT, &asked->name,
                   "the player's; coming back by that name gives the same car"),
        APP_OPTION("spectate", NULL, APP_FLAG, &asked->spectate, "only watch"),
        APP_RANGE("lag-ms", "N", APP_NUMBER, &asked->lag, 0, 2000, "a simulated round trip"),
        APP_RANGE("jitter-ms", "N", APP_NUMBER, &asked->jitter, 0, 1000,
                  "by which each packet may be earlier or later"),
        APP_RANGE("loss-percent", "N", APP_NUMBER, &asked->loss, 0, 100,
                  "of the packets are lost, each way"),
        APP_JSON_OPTION(&asked->json),
        {0},
    };
    app_parse(&(app_usage){"truespin join",
                           "Takes part in an online race with a computer driver, to its end. Exits "
                           "with 2 if it is\nrefused or finds no server, and with 1 if it loses "
                           "the server in the race.",
                           "  truespin join 127.0.0.1:28460 --code CODE\n"
                           "  truespin join --code CODE --lag-ms 150 --loss-percent 5 --json\n",
                           options},
              argc, argv);
}

static void print_summary(const tsp_session *session, const tsp_link *link, double seconds,
                          bool as_json) {
    tsp_session_status status = tsp_session_get_status(session);
    const tsp_race *race = tsp_session_race(session);
    double sent = (double)tsp_link_get_status(link)->bytes_sent / seconds;
    double received = (double)tsp_link_get_status(link)->bytes_received / seconds;
    /* Only the end of a race is agreed with the server; before it, the world is a prediction. */
    json_t *hash =
        status.state == TSP_SESSION_OVER ? app_json_hash(tsp_race_hash(race)) : json_null();
    app_print_summary(
        json_pack("{so so so so sI sI so so so so}", "seconds",
                  app_json_number(tsp_race_time(race)), "hash", hash, "car",
                  status.car < 0 ? json_null() : json_integer(status.car), "position",
                  status.car < 0 ? json_null()
                                 : json_integer(tsp_race_standing(race, status.car).position),
                  "desyncs", (json_int_t)status.desyncs, "rollbacks", (json_int_t)status.rollbacks,
                  "ping_ms", app_json_number(round(1000 * status.ping)), "bytes_per_second",
                  app_json_number(round(fmax(sent, received))), "sent_bytes_per_second",
                  app_json_number(round(sent)), "received_bytes_per_second",
                  app_json_number(round(received))),
        as_json);
}

int command_join(int argc, char **argv) {
    request asked = {.address = TSP_DEFAULT_ADDRESS};
    parse(&asked, argc, argv);
    if (!asked.code) {
        app_fail("truespin join: give the race's code with --code; its host has it");
    }
    tsp_error error;
    tsp_session_def def = tsp_default_session_def();
    app_require(tsp_world_create(NULL, &def.world, &error), &error);
    def.name = asked.name;
    def.spectator = asked.spectate;
    def.bot = true;
    tsp_session *session;
    app_require(tsp_session_join(&def, &session, &error), &error);
    tsp_link_def link_def = tsp_default_link_def();
    link_def.address = asked.address;
    link_def.code = asked.code;
    link_def.faults =
        (tsp_link_faults){asked.lag / 2000, asked.jitter / 1000, asked.loss / 100, 0, 0};
    tsp_link *link;
    app_require(tsp_link_connect(session, &link_def, &link, &error), &error);

    double seconds = 0;
    tsp_result result = TSP_OK;
    while (result == TSP_OK && tsp_session_get_status(session).state != TSP_SESSION_OVER) {
        double passed = tsp_link_wait(link, 0.005);
        seconds += passed;
        result = tsp_link_advance(link, passed, &error);
    }
    bool took_part =
        tsp_session_race(session) && tsp_session_get_status(session).state != TSP_SESSION_REFUSED;
    if (result != TSP_OK) {
        app_note("%s: %s", asked.address, error.message);
    }
    if (took_part) {
        print_summary(session, link, seconds, asked.json);
    }
    tsp_link_destroy(link);
    tsp_session_destroy(session);
    tsp_world_destroy(def.world);
    return result == TSP_OK ? APP_SUCCESS : took_part ? APP_NEGATIVE : APP_BAD_INPUT;
}
