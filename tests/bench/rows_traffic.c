/* Parked and distant cars, beside the same cars awake at the full rate. A unit is one car for one
 * frame of 1/60 s, and each frame is a tick. */
#include "bench.h"

#include <truespin/ground.h>
#include <truespin/path.h>
#include <truespin/traffic.h>

#include "groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FRAMES = 60,
    LANES = 50,
    NEAREST = 50,
    MOST_CARS = 5000,
    SECONDS_WATCHED = 5
};

typedef enum traffic_kind {
    PARKED,
    STEERED, /* the game sets the controls, once a second */
    DRIVEN   /* by the path driver */
} traffic_kind;

typedef struct city {
    traffic_kind kind;
    bool cheap; /* its cars may sleep and step at the low rate */
    size_t count;
    tsp_world *world;
    tsp_vehicle *cars[MOST_CARS];
    tsp_path *paths[LANES];
    tsp_path_driver drivers[LANES];
} city;

/* Straight lanes 12 m apart, each with a car every 30 m. */
static city *make_city(traffic_kind kind, size_t count, bool cheap) {
    city *made = bench_allocate(1, sizeof *made);
    made->kind = kind;
    made->cheap = cheap;
    made->count = count;
    BENCH_OK(tsp_world_create(NULL, &made->world, NULL));
    BENCH_OK(tsp_ground_create(made->world, NULL, NULL, NULL));
    for (int lane = 0; lane < LANES; lane++) {
        tsp_dvec3 points[500];
        tsp_path_def path = tsp_default_path_def();
        path.points = points;
        for (; path.count < sizeof points / sizeof *points; path.count++) {
            points[path.count] = (tsp_dvec3){12 * lane, 0, 20.0 * (double)path.count};
        }
        BENCH_OK(tsp_path_create(&path, &made->paths[lane], NULL));
        made->drivers[lane] = tsp_default_path_driver(made->paths[lane]);
    }
    tsp_vehicle_def van;
    BENCH_OK(tsp_builtin_vehicle("van", &van, NULL));
    for (size_t i = 0; i < count; i++) {
        size_t row = i / LANES;
        tsp_placement start = tsp_path_placement(made->paths[i % LANES], 30.0 * (double)row);
        start.speed = kind == PARKED ? 0 : made->drivers[0].speed;
        BENCH_OK(tsp_vehicle_create(made->world, &van, &made->cars[i], NULL));
        BENCH_OK(tsp_vehicle_place(made->cars[i], start, NULL));
        if (kind == DRIVEN) {
            tsp_vehicle_set_driver(made->cars[i], tsp_path_driver_controls,
                                   &made->drivers[i % LANES]);
        }
    }
    return made;
}

static void destroy_city(city *town) {
    tsp_world_destroy(town->world);
    for (int lane = 0; lane < LANES; lane++) {
        tsp_path_destroy(town->paths[lane]);
    }
    free(town);
}

/* The game looks after each moving car once a second. The first row is the nearest. */
static void run_frame(const city *town, size_t frame) {
    size_t end = town->kind == PARKED ? 0 : town->count * (frame + 1) / FRAMES;
    float steer = 0.01F * cosf(3 * (float)tsp_world_time(town->world));
    for (size_t i = town->count * frame / FRAMES; i < end; i++) {
        tsp_vehicle_set_low_rate(town->cars[i], town->cheap && i >= NEAREST);
        if (town->kind == STEERED) {
            tsp_controls controls = tsp_vehicle_follow_speed(town->cars[i], 14, 0);
            controls.steer = steer;
            tsp_vehicle_set_controls(town->cars[i], controls);
        }
    }
    BENCH_OK(tsp_world_tick(town->world, 1.0 / FRAMES));
}

static void run_second(void *context) {
    for (size_t frame = 0; frame < FRAMES; frame++) {
        run_frame(context, frame);
    }
}

static size_t count_cars(const city *town, tsp_activity activity) {
    size_t count = 0;
    for (size_t i = 0; i < town->count; i++) {
        count += tsp_vehicle_activity(town->cars[i]) == activity;
    }
    return count;
}

/* It goes by processor time, which other programs disturb less than the wall clock. */
static void report_worst_frame(const city *town, const char *name) {
    double worst = 0;
    double mean = 0;
    for (size_t frame = 0; frame < (size_t)SECONDS_WATCHED * FRAMES; frame++) {
        clock_t start = clock();
        run_frame(town, frame % FRAMES);
        double spent = (double)(clock() - start);
        worst = fmax(worst, spent);
        mean += spent / (SECONDS_WATCHED * FRAMES);
    }
    fprintf(stderr, "%s: the worst frame takes %.2f times the mean, of at most 2%s\n", name,
            worst / mean, worst > 2 * mean ? "  missed" : "");
}

static void compare(bench *run, const char *name, double target, traffic_kind kind, size_t count) {
    if (!bench_wants(run, name)) {
        return;
    }
    city *ours = make_city(kind, count, true);
    city *full = make_city(kind == PARKED ? STEERED : kind, count, false);
    for (int second = 0; second < 3; second++) {
        run_second(ours);
    }
    double units = (double)count * FRAMES;
    bench_side baseline = {kind == PARKED ? "the same, driving" : "all at 60", run_second, NULL,
                           full, units};
    bench_compare(run, name, target, (bench_side){NULL, run_second, NULL, ours, units}, &baseline,
                  1);
    bench_require(count_cars(full, TSP_ACTIVITY_FULL_RATE) == count &&
                      (kind == PARKED ? count_cars(ours, TSP_ACTIVITY_ASLEEP) == count
                                      : count_cars(ours, TSP_ACTIVITY_LOW_RATE) == count - NEAREST),
                  "the cars sleep, or step at the rate that they were given");
    bench_require(fabsf(tsp_vehicle_get_state(full->cars[count - 1]).speed - 14) < 1,
                  "the baseline's cars drive on");
    if (kind != PARKED) {
        bench_require(fabsf(tsp_vehicle_get_state(ours->cars[count - 1]).speed - 14) < 1,
                      "the distant cars drive on");
        report_worst_frame(ours, name);
    }
    destroy_city(ours);
    destroy_city(full);
}

void bench_traffic(bench *run) {
    compare(run, "vehicle/parked/1000", 20, PARKED, 1000);
    compare(run, "vehicle/traffic/5000", 4, STEERED, MOST_CARS);
    compare(run, "vehicle/driven/5000", 4, DRIVEN, MOST_CARS);
}
