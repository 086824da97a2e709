/* Racer's online race: --host and --join. A build without ENet has neither. */
#ifndef RACER_ONLINE_H
#define RACER_ONLINE_H

#include "common/sample.h"

#include <truespin/game.h>

typedef struct online_options {
    const char *host, *join; /* addresses */
    const char *code, *name;
} online_options;

#if HAS_ONLINE
/* These end in a comma. */
#define ONLINE_OPTIONS(asked)                                                                      \
    APP_OPTION("host", "ADDRESS:PORT", APP_TEXT, &(asked)->host,                                   \
               "host an online race, which Enter or so many --players start"),                     \
        APP_OPTION("join", "ADDRESS:PORT", APP_TEXT, &(asked)->join, "join one"),                  \
        APP_OPTION("code", "CODE", APP_TEXT, &(asked)->code,                                       \
                   "its code; a host makes one if it is left out"),                                \
        APP_OPTION("name", "NAME", APP_TEXT, &(asked)->name, "yours, in an online race"),
#else
#define ONLINE_OPTIONS(asked)
#endif

/* If the options ask for an online race, this runs it in `def.loop`, and ends the program. */
void race_online_if_asked(online_options asked, tsp_game_def def, const sample_options *options,
                          const char *replay, bool as_json);

#endif
