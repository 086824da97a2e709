/* Simulates a replay's race again from its recorded controls, without the computer drivers. */
#include "changes.h"
#include "reader.h"

#include <truespin/traffic.h>

typedef struct rerun rerun;

typedef struct rerun_car {
    const rerun *run;
    int number;
    size_t step; /* its next row of the controls */
} rerun_car;

struct rerun {
    tsp_replay *replay;
    tsp_track *track;
    tsp_world *world;
    int car_count; /* that have entered by the current block */
    rerun_car cars[TSP_MAX_RACE_CARS];
    tsp_vehicle *vehicles[TSP_MAX_RACE_CARS]; /* NULL once it has retired */
    cell_table steps;                         /* the controls of the current block */
    json_t *changes;                          /* and its changes, or NULL */
};

/* A tsp_driver that gives one row of the recorded controls after another. */
static tsp_controls recorded_controls(void *user, const tsp_vehicle *vehicle, double time,
                                      double seconds) {
    (void)vehicle, (void)time, (void)seconds;
    rerun_car *car = user;
    const cell_table *steps = &car->run->steps;
    size_t step = car->step++;
    return step < steps->rows
               ? tspi_get_controls(table_row(steps, step) + car->number * CONTROL_COLUMNS)
               : (tsp_controls){0};
}

/* Does to a car what happened before the tick in `row`. Its vehicle is made before its first. */
static tsp_result apply_arrival(rerun *run, int number, const uint64_t *row, tsp_error *error) {
    rerun_car *car = &run->cars[number];
    const uint64_t *cells = row + car_column(number);
    if (!car->run && arrival_of(row, number) != TSP_ARRIVAL_RETIRED) {
        *car = (rerun_car){.run = run, .number = number};
        TRY(tsp_vehicle_create(run->world, &run->replay->setup.cars[number].car.vehicle,
                               &run->vehicles[number], error));
        tsp_vehicle_set_driver(run->vehicles[number], recorded_controls, car);
        tsp_vehicle_allow_sleep(run->vehicles[number], false); /* as in a race */
    }
    if (arrival_of(row, number) != TSP_ARRIVAL_PLACED || !run->vehicles[number]) {
        return TSP_OK;
    }
    tsp_placement place = {
        .point = {double_of(cells[CAR_X]), double_of(cells[CAR_Y]), double_of(cells[CAR_Z])},
        .heading = (float)double_of(cells[CAR_HEADING])};
    return tsp_vehicle_place(run->vehicles[number], place, error);
}

static void retire_if(rerun *run, int car, bool gone) {
    if (gone) {
        tsp_vehicle_destroy(run->vehicles[car]);
        run->vehicles[car] = NULL;
    }
}

/* Simulates one of a block's ticks, and compares its hash with the recorded one. */
static tsp_result run_tick(rerun *run, const cell_table *ticks, size_t index,
                           tsp_replay_verdict *verdict, tsp_error *error) {
    const uint64_t *row = table_row(ticks, index);
    int cars = run->car_count;
    /* Retired cars were gone before the race placed any other. */
    for (int car = 0; car < cars; car++) {
        retire_if(run, car, arrival_of(row, car) == TSP_ARRIVAL_RETIRED);
    }
    TRY(tspi_apply_changes(run->changes, index, true, run->vehicles, TSP_MAX_RACE_CARS, error));
    bool moved = false;
    for (int car = 0; car < cars; car++) {
        TRY(apply_arrival(run, car, row, error));
        moved |= arrival_of(row, car) == TSP_ARRIVAL_MOVED;
    }
    tsp_result result =
        verdict->tick ? tsp_world_tick(run->world, double_of(row[TICK_SECONDS])) : TSP_OK;
    if (result != TSP_OK) {
        return FAIL(error, result, "%s", tsp_result_text(result));
    }
    TRY(tspi_apply_changes(run->changes, index, false, run->vehicles, TSP_MAX_RACE_CARS, error));
    uint64_t hash = 0;
    for (int car = 0; car < cars; car++) {
        retire_if(run, car, row[car_column(car) + CAR_ARRIVAL] & GONE_AFTER_TICK);
        hash = tsp_race_hash_vehicle(hash, run->world, run->vehicles[car]);
    }
    verdict->same = hash == row[TICK_HASH];
    verdict->moved = moved && !verdict->same;
    return TSP_OK;
}

static tsp_result set_up(rerun *run, tsp_error *error) {
    const replay_setup *setup = &run->replay->setup;
    TRY(tsp_track_create(&setup->track, &run->track, error));
    TRY(tsp_world_create(&setup->world, &run->world, error));
    return tsp_track_add_ground(run->track, run->world, NULL, error);
}

/* Simulates tick after tick, until one differs or the replay ends. */
static tsp_result compare(rerun *run, tsp_replay_verdict *verdict, tsp_error *error) {
    tsp_replay *replay = run->replay;
    TRY(tsp_blame_line(replay->path, 0, set_up(run, error), error));
    for (size_t index = 0; index < replay->block_count && verdict->same; index++) {
        const unpacked_block *block;
        TRY(tspi_load_block(replay, index, &block, &run->steps, error));
        json_decref(run->changes);
        run->changes = json_loadb((const char *)replay->bytes + replay->changes_at,
                                  replay->changes_size, 0, NULL);
        run->car_count = replay->blocks[index].car_count;
        for (int car = 0; car < run->car_count; car++) {
            run->cars[car].step = 0;
        }
        for (size_t i = 0; i < block->ticks.rows && verdict->same; i++) {
            verdict->tick = replay->blocks[index].tick + i;
            verdict->time = block->ends[i];
            TRY(tsp_blame_line(replay->path, 0, run_tick(run, &block->ticks, i, verdict, error),
                               error));
        }
    }
    return TSP_OK;
}

tsp_result tsp_replay_verify(tsp_replay *replay, tsp_replay_verdict *verdict, tsp_error *error) {
    if (replay->setup.simulation != tsp_simulation_version()) {
        *verdict = (tsp_replay_verdict){.other_version = true};
        return TSP_OK;
    }
    if (tsp_replay_get_info(replay)->ticks == 0) {
        return FAIL(error, TSP_INVALID,
                    "%s: ends before its first tick, so nothing can be verified", replay->path);
    }
    rerun run = {.replay = replay};
    tsp_replay_verdict found = {.same = true};
    tsp_result result = compare(&run, &found, error);
    json_decref(run.changes);
    tsp_world_destroy(run.world);
    tsp_track_destroy(run.track);
    tsp_release(&replay->host, run.steps.cells);
    if (result == TSP_OK) {
        found.other_variant = !found.same && replay->setup.variant != tsp_simulation_variant();
        *verdict = found;
    }
    return result;
}
