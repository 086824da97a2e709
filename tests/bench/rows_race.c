/* A whole `truespin race` beside the physics inside it, what keys inside ticks and rollbacks cost,
 * and seeking in replays. */
#include "bench.h"
#include "groups.h"

#include <truespin/body.h>
#include <truespin/node.h>
#include <truespin/replay.h>
#include <truespin/track_file.h>

#include "base/hash.h"
#include "support/files.h"
#include <truespin/app/track_options.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CARS 8
#define MAX_STEPS (60 * 400)
#define SEEKS 200
#define DRAWN_TICKS 600
#define ROLLBACK_CARS 16
#define ROLLBACK_PROPS 200
#define ROLLBACK_STEPS 12

static tsp_result create_race(tsp_world *world, const tsp_track *track, int laps, tsp_race **race) {
    tsp_race_def def = tsp_default_race_def();
    def.track = track;
    def.laps = laps;
    return tsp_race_create(world, &def, race, NULL);
}

static tsp_result enter_computer_car(tsp_race *race, const tsp_vehicle_def *car, float skill) {
    tsp_entry_def entry = tsp_default_entry_def();
    entry.car = car;
    entry.skill = skill;
    return tsp_race_enter(race, &entry, NULL);
}

/* One car's controls, step by step. */
typedef struct tape {
    tsp_controls controls[MAX_STEPS];
    size_t step;
    tsp_placement start;
    tsp_vehicle *vehicle;
} tape;

typedef struct rerun {
    const char *path;
    tsp_track *track;
    tsp_vehicle_def car;
    tsp_world *world;
    tape tapes[CARS];
    int ticks;
    char hash[17];
    double distance; /* m that the first car went */
} rerun;

static void record_step(void *user, const tsp_vehicle *vehicle, double time) {
    (void)time;
    tape *kept = user;
    bench_require(kept->step < MAX_STEPS, "the race ends");
    kept->controls[kept->step++] = tsp_vehicle_get_state(vehicle).controls;
}

static tsp_controls play_step(void *user, const tsp_vehicle *vehicle, double time, double seconds) {
    (void)vehicle, (void)time, (void)seconds;
    tape *kept = user;
    return kept->controls[kept->step++];
}

/* Runs the race once, and keeps each car's controls. */
static void record_race(rerun *all) {
    tsp_race *race;
    BENCH_OK(tsp_world_create(NULL, &all->world, NULL));
    BENCH_OK(create_race(all->world, all->track, 1, &race));
    for (int i = 0; i < CARS; i++) {
        BENCH_OK(enter_computer_car(race, &all->car, tsp_race_field_skill(1, i)));
        tsp_lap_timer timer = tsp_race_standing(race, i).timer;
        all->tapes[i].start = tsp_track_place(all->track, timer.distance, timer.offset);
        tsp_vehicle_set_observer(tsp_race_vehicle(race, i), record_step, &all->tapes[i]);
    }
    for (; !tsp_race_over(race); all->ticks++) {
        BENCH_OK(tsp_race_tick(race, 0.1));
    }
    snprintf(all->hash, sizeof all->hash, "%016" PRIx64, tsp_race_hash(race));
    all->distance = tsp_vehicle_get_state(tsp_race_vehicle(race, 0)).distance;
}

/* Makes a world with the same cars and no race, in which the kept controls drive them. */
static void set_up_alone(void *context) {
    rerun *all = context;
    tsp_world_destroy(all->world);
    BENCH_OK(tsp_world_create(NULL, &all->world, NULL));
    BENCH_OK(tsp_track_add_ground(all->track, all->world, NULL, NULL));
    for (tape *kept = all->tapes; kept < all->tapes + CARS; kept++) {
        kept->step = 0;
        BENCH_OK(tsp_vehicle_create(all->world, &all->car, &kept->vehicle, NULL));
        BENCH_OK(tsp_vehicle_place(kept->vehicle, kept->start, NULL));
        tsp_vehicle_set_driver(kept->vehicle, play_step, kept);
    }
}

static void simulate_alone(void *context) {
    rerun *all = context;
    for (int i = 0; i < all->ticks; i++) {
        BENCH_OK(tsp_world_tick(all->world, 0.1));
    }
    bench_require(tsp_vehicle_get_state(all->tapes[0].vehicle).distance == all->distance,
                  "the cars drive the same race");
}

static void run_program(void *context) {
    const rerun *all = context;
    run_output run = run_shell("exec truespin race '%s'", all->path);
    bench_require(run.status == 0 && strstr(run.out, all->hash), "the program runs that race");
}

static void race_row(bench *run) {
    rerun *all = bench_allocate(1, sizeof *all);
    all->path = TEST_DATA "/tracks/Spa.csv";
    all->path = file_exists(all->path) ? all->path : TSP_BUILTIN_TRACK;
    BENCH_OK(tsp_track_load(all->path, NULL, &all->track, NULL));
    BENCH_OK(tsp_builtin_vehicle("sports", &all->car, NULL));
    record_race(all);
    double steps = (double)all->tapes[0].step * CARS;
    bench_side alone = {"the simulation alone", simulate_alone, set_up_alone, all, steps};
    bench_compare(run, "cli/race", 0.7, (bench_side){NULL, run_program, NULL, all, steps}, &alone,
                  1);
    tsp_world_destroy(all->world);
    tsp_track_destroy(all->track);
    free(all);
}

typedef struct viewer {
    tsp_replay *replay;
    uint64_t seed;
} viewer;

static viewer record(int seconds) {
    const char *path = scratch_path(text_of("%d.replay", seconds));
    tsp_track *track;
    tsp_world *world;
    tsp_race *race;
    tsp_replay_writer *writer;
    tsp_vehicle_def car = tsp_default_vehicle_def();
    tsp_world_def def = tsp_default_world_def();
    BENCH_OK(tsp_track_create(NULL, &track, NULL));
    BENCH_OK(tsp_scene_create(NULL, &def.scene, NULL));
    BENCH_OK(tsp_world_create(&def, &world, NULL));
    BENCH_OK(create_race(world, track, 1000, &race));
    for (int i = 0; i < CARS; i++) {
        BENCH_OK(enter_computer_car(race, &car, 1));
    }
    BENCH_OK(tsp_replay_writer_create(race, NULL, path, &writer, NULL));
    for (int tick = 0; tick < 10 * seconds; tick++) {
        BENCH_OK(tsp_scene_begin_tick(def.scene, 0.1));
        BENCH_OK(tsp_race_tick(race, 0.1));
        BENCH_OK(tsp_scene_end_tick(def.scene));
        BENCH_OK(tsp_replay_write(writer, NULL));
    }
    BENCH_OK(tsp_replay_writer_finish(writer, NULL));
    tsp_replay_writer_destroy(writer);
    tsp_world_destroy(world);
    tsp_scene_destroy(def.scene);
    tsp_track_destroy(track);
    viewer view = {NULL, 1};
    BENCH_OK(tsp_replay_open(path, NULL, &view.replay, NULL));
    return view;
}

static void seek_about(void *context) {
    viewer *view = context;
    tsp_node_id chassis = tsp_replay_node(view->replay, 0, "chassis");
    tsp_bounds seen = tsp_bounds_empty();
    for (int i = 0; i < SEEKS; i++) {
        double time =
            random_between(&view->seed, 0, 1) * tsp_replay_get_info(view->replay)->seconds;
        BENCH_OK(tsp_replay_seek(view->replay, time, NULL));
        seen = tsp_bounds_include(
            seen, tsp_node_drawn_pose(tsp_replay_scene(view->replay), chassis).position);
    }
    bench_require(tsp_bounds_size(seen).z > 300, "seeks show the car all round the track");
}

/* A race with a scene, which each run drives on by DRAWN_TICKS ticks of six frames. */
typedef struct drawn_race {
    tsp_track *track;
    tsp_scene *scene;
    tsp_world *world;
    tsp_race *race;
} drawn_race;

static drawn_race start_drawn_race(float key_tolerance) {
    drawn_race made;
    tsp_vehicle_def car = tsp_default_vehicle_def();
    tsp_world_def def = tsp_default_world_def();
    BENCH_OK(tsp_track_create(NULL, &made.track, NULL));
    BENCH_OK(tsp_scene_create(NULL, &made.scene, NULL));
    def.scene = made.scene;
    def.key_tolerance = key_tolerance;
    BENCH_OK(tsp_world_create(&def, &made.world, NULL));
    BENCH_OK(create_race(made.world, made.track, 1000, &made.race));
    for (int i = 0; i < CARS; i++) {
        BENCH_OK(enter_computer_car(made.race, &car, tsp_race_field_skill(1, i)));
    }
    return made;
}

static void race_on(void *context) {
    const drawn_race *drawn = context;
    for (int tick = 0; tick < DRAWN_TICKS; tick++) {
        BENCH_OK(tsp_scene_begin_tick(drawn->scene, 0.1));
        BENCH_OK(tsp_race_tick(drawn->race, 0.1));
        BENCH_OK(tsp_scene_end_tick(drawn->scene));
        for (int frame = 0; frame < 6; frame++) {
            BENCH_OK(tsp_scene_update(drawn->scene, (float)frame / 6));
            tsp_scene_finish_frame(drawn->scene);
        }
    }
}

static void keys_row(bench *run) {
    drawn_race races[] = {start_drawn_race(tsp_default_world_def().key_tolerance),
                          start_drawn_race(0)};
    race_on(&races[0]);
    race_on(&races[1]);
    bench_require(tsp_race_hash(races[0].race) == tsp_race_hash(races[1].race),
                  "both sides drive the same race");
    double steps = 6 * DRAWN_TICKS * CARS;
    bench_side baseline = {"without keys", race_on, NULL, &races[1], steps};
    bench_compare(run, "keys/race", 0.95, (bench_side){NULL, race_on, NULL, &races[0], steps},
                  &baseline, 1);
    for (size_t i = 0; i < 2; i++) {
        tsp_world_destroy(races[i].world);
        tsp_scene_destroy(races[i].scene);
        tsp_track_destroy(races[i].track);
    }
}

/* A race in full flow, with sleeping props beside the road. It is saved at the start of the timed
 * steps, and as many steps before. */
typedef struct rollback_race {
    tsp_world *world;
    void *snapshots[2];
    size_t sizes[2];
} rollback_race;

static void go_back(const rollback_race *saved, int which) {
    BENCH_OK(tsp_world_restore(saved->world, saved->snapshots[which], saved->sizes[which], NULL));
}

static void step_on(void *context) {
    BENCH_OK(tsp_world_tick(((rollback_race *)context)->world, ROLLBACK_STEPS / 60.0));
}

static void go_back_and_step_on(void *context) {
    go_back(context, 1);
    step_on(context);
}

/* The baseline arrives by driving, so it pays for nothing that a restore leaves to the next step.
 */
static void drive_to_start(void *context) {
    go_back(context, 0);
    step_on(context);
}

static void rollback_row(bench *run) {
    rollback_race saved;
    tsp_track *track;
    tsp_race *race;
    tsp_vehicle_def car;
    BENCH_OK(tsp_builtin_vehicle("sports", &car, NULL));
    BENCH_OK(tsp_track_create(NULL, &track, NULL));
    BENCH_OK(tsp_world_create(NULL, &saved.world, NULL));
    BENCH_OK(create_race(saved.world, track, 3, &race));
    for (int i = 0; i < ROLLBACK_CARS; i++) {
        BENCH_OK(enter_computer_car(race, &car, tsp_race_field_skill(1, i)));
    }
    tsp_shape box = tsp_box_shape(tsp_v3(0.6F, 0.6F, 0.6F));
    tsp_body_def prop = tsp_default_body_def();
    tsp_body_id props[ROLLBACK_PROPS];
    prop.shapes = &box;
    prop.shape_count = 1;
    prop.surface.friction = 1;
    for (int i = 0; i < ROLLBACK_PROPS; i++) {
        double distance = track->length * i / ROLLBACK_PROPS;
        prop.position = tsp_track_place(track, distance, track->width / 2 + 1.5F).point;
        prop.position.y += 0.4;
        BENCH_OK(tsp_body_create(saved.world, &prop, &props[i], NULL));
    }
    for (int tick = 0; tick < 300; tick++) {
        BENCH_OK(tsp_race_tick(race, 0.1));
    }
    /* A prop may rock on a crease of the verge. That is replaced by one that starts asleep. */
    prop.asleep = true;
    for (int i = 0; i < ROLLBACK_PROPS; i++) {
        tsp_body_state state = tsp_body_get_state(saved.world, props[i]);
        prop.position = state.position;
        if (!state.asleep) {
            BENCH_OK(tsp_body_destroy(saved.world, props[i]));
            BENCH_OK(tsp_body_create(saved.world, &prop, NULL, NULL));
        }
    }
    for (int i = 0; i < 2; i++) {
        saved.sizes[i] = tsp_world_snapshot_size(saved.world);
        saved.snapshots[i] = bench_allocate(1, saved.sizes[i]);
        BENCH_OK(tsp_world_save(saved.world, saved.snapshots[i], saved.sizes[i]));
        step_on(&saved);
    }
    uint64_t hash = tsp_world_hash(saved.world);
    bench_side alone = {"the steps alone", step_on, drive_to_start, &saved, 1};
    bench_compare(run, "rollback/16", 0.9, (bench_side){NULL, go_back_and_step_on, NULL, &saved, 1},
                  &alone, 1);
    bench_require(tsp_world_hash(saved.world) == hash, "each run ends alike");
    free(saved.snapshots[0]);
    free(saved.snapshots[1]);
    tsp_world_destroy(saved.world);
    tsp_track_destroy(track);
}

void bench_race(bench *run) {
    if (bench_wants(run, "rollback/16")) {
        rollback_row(run);
    }
    if (bench_wants(run, "cli/race")) {
        race_row(run);
    }
    if (bench_wants(run, "keys/race")) {
        keys_row(run);
    }
    if (bench_wants(run, "replay/seek")) {
        viewer hours = record(7200);
        viewer minute = record(60);
        bench_side baseline = {"a 1-minute replay", seek_about, NULL, &minute, SEEKS};
        bench_compare(run, "replay/seek", 0.5, (bench_side){NULL, seek_about, NULL, &hours, SEEKS},
                      &baseline, 1);
        tsp_replay_destroy(hours.replay);
        tsp_replay_destroy(minute.replay);
    }
}
