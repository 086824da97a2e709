/* What the programs that race share: the options of a track, its racing line, and recording. */
#ifndef APP_TRACK_OPTIONS_H
#define APP_TRACK_OPTIONS_H

#include <truespin/app/cars.h>
#include <truespin/model_ground.h>
#include <truespin/replay.h>
#include <truespin/track_file.h>

typedef struct track_options {
    const char *path; /* NULL for the built-in circuit, or for the ground's own centre line */
    double scale;
    double width;
    bool open;
    bool closed;
    const char *ground;
    app_list surfaces;
    const tsp_model *model; /* `ground`, if the program has loaded it already */
} track_options;

#define TRACK_DEFAULTS                                                                             \
    { .scale = 1, .width = NAN }

#define TRACK_OPTIONS(track)                                                                       \
    APP_RANGE("scale", "S", APP_NUMBER, &(track)->scale, 1e-6, 1e6,                                \
              "multiply the track's lengths"),                                                     \
        APP_RANGE("width", "M", APP_NUMBER, &(track)->width, TSP_MIN_TRACK_WIDTH,                  \
                  TSP_MAX_TRACK_WIDTH, "one width for the whole road"),                            \
        APP_OPTION("open", NULL, APP_FLAG, &(track)->open, "the track's ends do not meet"),        \
        APP_OPTION("closed", NULL, APP_FLAG, &(track)->closed, "they do, though far apart"),       \
        APP_OPTION("ground", "MODEL", APP_INPUT, &(track)->ground,                                 \
                   "race on a model; TRACK is then its centre line"),                              \
        APP_OPTION("surface", "MATERIAL=GRIP", APP_LIST, &(track)->surfaces,                       \
                   "the grip of a material of it, 1 for asphalt; repeatable")

/* What messages call the track. */
const char *app_track_name(const track_options *asked);

/* Loads the model of --ground. */
tsp_model *app_load_ground(const char *path, bool textures);

/* Loads the track that the options describe. It ends the program if that fails. */
tsp_track *app_load_track(track_options asked);

/* The racing line in a file, or NULL without one. */
tsp_line *app_load_line(const char *path, const tsp_track *track, const tsp_vehicle_def *car);

/* Starts recording a race whose cars are all alike. If the replay grows under another name, this
 * says so now, since a crash would leave no chance to. */
tsp_replay_writer *app_record_race(tsp_race *race, tsp_replay_entry entry, const char *path);

#endif
