/* The state of the program, and the choice of a race: from the start menu, or from a file. */
#ifndef RACER_SESSION_H
#define RACER_SESSION_H

#include "history.h"
#include "viewer.h"

/* What a race is made from. */
typedef struct setup {
    tsp_game_def def; /* its `own_track` belongs to the session */
    tsp_car car;
    char car_source[TSP_MAX_MODEL_PATH];
    char track_name[64];
} setup;

typedef struct session {
    tsp_loop app;
    setup chosen;
    tsp_game *game;      /* under the start menu, the computer drives it */
    tsp_line *line;      /* of --line, or NULL */
    tsp_model *ground;   /* of --ground, or NULL */
    history kept;        /* all zeros unless a race is being driven */
    const char *replay;  /* of --replay, or NULL */
    const char *scratch; /* the temporary file that races are recorded to without it */
    viewer ghost;
    viewer playback; /* while it is open, the race waits */
    tsp_menu start;
    int circuit, car; /* the places in the start menu's lists */
    int laps_seen;
    bool leaving; /* the race, for the start menu */
    bool scripted, as_json, no_run_ahead, only_watching;
} session;

/* Replaces the game with one that the start menu is shown over, or else that is raced and recorded.
 * On a failure the old game goes on. A new track in `wanted` belongs to the session either way. */
tsp_result session_change(session *run, const setup *wanted, bool racing, tsp_error *error);

/* Shows a replay file on its own track. */
tsp_result session_watch(session *run, const char *path, tsp_error *error);

/* Opens a car file, a car's model, a track or a replay. A failure is shown as text. */
void session_open_path(session *run, const char *path);

/* Runs the start menu for one frame. */
void session_choose(session *run);

/* Ends the recording, and frees the game and the replays. */
void session_end_race(session *run);

#endif
