/* What `truespin race` and `truespin serve` share: the field, the ticks and the time limit. */
#ifndef CLI_RACING_H
#define CLI_RACING_H

#include <truespin/app/track_options.h>

typedef struct race_options {
    track_options track;
    const char *car;
    app_list overrides;
    int cars, laps, threads;
    double skill, tps, countdown;
    const char *line, *replay;
    bool json;
} race_options;

#define RACE_DEFAULTS                                                                              \
    { TRACK_DEFAULTS, "sports", .laps = 1, .threads = 1, .skill = 1, .tps = 10 }

#define RACE_OPTIONS(asked)                                                                        \
    APP_OPTION(NULL, "[TRACK]", APP_INPUT, &(asked)->track.path,                                   \
               "a table of points, GeoJSON or GPX"),                                               \
        TRACK_OPTIONS(&(asked)->track),                                                            \
        APP_OPTION("car", "NAME|FILE", APP_INPUT, &(asked)->car,                                   \
                   "a built-in car, a car file or a model"),                                       \
        APP_SET_OPTION(&(asked)->overrides),                                                       \
        APP_RANGE("laps", "N", APP_INTEGER, &(asked)->laps, 1, TSP_MAX_LAPS, "how far"),           \
        APP_RANGE("skill", "S", APP_NUMBER, &(asked)->skill, 0, 1,                                 \
                  "of the first computer driver; the others have up to 35% less"),                 \
        APP_OPTION("replay", "FILE", APP_OUTPUT, &(asked)->replay, "record the race as it goes")

/* A race of cars that are all alike. */
typedef struct race_run {
    race_options asked;
    tsp_car car;
    tsp_track *track;
    tsp_line *line;
    tsp_scene *scene; /* only for a replay */
    tsp_world *world;
    tsp_race *race;
    tsp_replay_writer *replay;
} race_run;

/* Makes the race that `asked` describes, or ends the program. */
void start_race(race_run *run);

/* Opens the replay, if one was asked for. */
void record_race(race_run *run);

tsp_result tick_race(const race_run *run, double seconds);

void release_race(race_run *run);

/* What the slowest car's driver plans to take for the whole race. */
double planned_seconds(const tsp_race *race);

/* The race's time in s at which it is abandoned. */
double time_limit(const tsp_race *race);

#endif
