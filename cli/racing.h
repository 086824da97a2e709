/* What `truespin race` and `truespin serve` share: the field, the ticks and the time limit. */
#ifndef CLI_RACING_H
#define CLI_RACING_H

#include <truespin/app/track_options.h>

#include "base/report.h"

/* Makes a race of cars that are all alike. It ends the program, and blames `track_name`, if that
 * fails. */
static inline tsp_race *start_race(tsp_world *world, const tsp_race_def *def,
                                   const tsp_vehicle_def *car, int cars, double skill,
                                   const char *track_name) {
    tsp_race *race = NULL;
    tsp_error error;
    tsp_result result = tsp_race_create(world, def, &race, &error);
    for (int i = 0; i < cars && result == TSP_OK; i++) {
        tsp_entry_def entry = tsp_default_entry_def();
        entry.car = car;
        entry.skill = tsp_race_field_skill(skill, i);
        result = tsp_race_enter(race, &entry, &error);
    }
    if (result != TSP_OK) {
        app_fail("%s: %s", track_name, error.message);
    }
    return race;
}

/* Runs a tick, and records it unless `replay` is NULL. */
static inline tsp_result tick_race(tsp_race *race, tsp_replay_writer *replay, double seconds) {
    tsp_scene *scene = tsp_world_settings(tsp_race_world(race))->scene;
    TRY(scene ? tsp_scene_begin_tick(scene, seconds) : TSP_OK);
    TRY(tsp_race_tick(race, seconds));
    TRY(scene ? tsp_scene_end_tick(scene) : TSP_OK);
    return replay ? tsp_replay_write(replay, NULL) : TSP_OK;
}

/* What the slowest car's driver plans to take for the whole race. */
static inline double planned_seconds(const tsp_race *race) {
    double lap = 0;
    for (int i = 0; i < tsp_race_car_count(race); i++) {
        lap = fmax(lap, tsp_race_plan(race, i)->seconds);
    }
    return tsp_race_settings(race)->laps * lap;
}

/* The race's time in s at which it is abandoned. */
static inline double time_limit(const tsp_race *race) {
    return 4 * planned_seconds(race) + 300;
}

#endif
