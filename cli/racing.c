#include "racing.h"

#include "base/report.h"

void start_race(race_run *run) {
    const race_options *asked = &run->asked;
    tsp_error error;
    run->car = app_load_car(asked->car, &asked->overrides);
    run->track = app_load_track(asked->track);
    run->line = app_load_line(asked->line, run->track, &run->car.vehicle);
    app_require(asked->replay ? tsp_scene_create(NULL, &run->scene, &error) : TSP_OK, &error);
    tsp_world_def world = tsp_default_world_def();
    world.host = app_threaded_host(asked->threads);
    world.scene = run->scene;
    app_require(tsp_world_create(&world, &run->world, &error), &error);
    tsp_race_def def = tsp_default_race_def();
    def.track = run->track;
    def.line = run->line;
    def.laps = asked->laps;
    def.countdown = asked->countdown;
    tsp_result result = tsp_race_create(run->world, &def, &run->race, &error);
    for (int i = 0; i < asked->cars && result == TSP_OK; i++) {
        tsp_entry_def entry = tsp_default_entry_def();
        entry.car = &run->car.vehicle;
        entry.skill = tsp_race_field_skill(asked->skill, i);
        result = tsp_race_enter(run->race, &entry, &error);
    }
    if (result != TSP_OK) {
        app_fail("%s: %s", app_track_name(&asked->track), error.message);
    }
}

void record_race(race_run *run) {
    tsp_replay_entry entry = {run->asked.car, &run->car};
    run->replay = run->asked.replay ? app_record_race(run->race, entry, run->asked.replay) : NULL;
}

tsp_result tick_race(const race_run *run, double seconds) {
    TRY(run->scene ? tsp_scene_begin_tick(run->scene, seconds) : TSP_OK);
    TRY(tsp_race_tick(run->race, seconds));
    TRY(run->scene ? tsp_scene_end_tick(run->scene) : TSP_OK);
    return run->replay ? tsp_replay_write(run->replay, NULL) : TSP_OK;
}

void release_race(race_run *run) {
    tsp_replay_writer_destroy(run->replay);
    tsp_world_destroy(run->world);
    tsp_scene_destroy(run->scene);
    tsp_line_destroy(run->line);
    tsp_track_destroy(run->track);
}

double planned_seconds(const tsp_race *race) {
    double lap = 0;
    for (int i = 0; i < tsp_race_car_count(race); i++) {
        lap = fmax(lap, tsp_race_plan(race, i)->seconds);
    }
    return tsp_race_settings(race)->laps * lap;
}

double time_limit(const tsp_race *race) {
    return 4 * planned_seconds(race) + 300;
}
