/* The past of a race: its replay, and the snapshots that it can be rewound to. */
#ifndef RACER_HISTORY_H
#define RACER_HISTORY_H

#include <truespin/game.h>
#include <truespin/replay.h>

#define REWIND_POINTS 40 /* snapshots kept for rewinding, half a second apart */

/* A snapshot of the world, and so of the race. */
typedef struct snapshot {
    void *bytes;
    size_t size;
    double time;
} snapshot;

typedef struct history {
    tsp_game *game;
    tsp_replay_writer *writer;
    const char *replay; /* the file that was asked for */
    bool may_replace;   /* it may replace an earlier file: a race was finished, or this run is
                           scripted */
    snapshot past[REWIND_POINTS]; /* oldest first */
    int past_count;
} history;

/* Starts recording a game that is on its grid. It ends the program if the file is bad. */
void history_open(history *kept, tsp_game *game, const char *replay, bool scripted);

/* Closes the replay. That of an unfinished race does not replace an earlier file. */
void history_close(history *kept);

/* Simulates and records one tick. A preview, for run-ahead, is not recorded. */
tsp_result history_tick(history *kept, double seconds);

/* Takes the whole race back a few seconds. */
void history_rewind(history *kept);

#endif
