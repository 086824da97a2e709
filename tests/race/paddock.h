/* Tracks of known shapes, and races on them. */
#ifndef TESTS_RACE_PADDOCK_H
#define TESTS_RACE_PADDOCK_H

#include "support/check.h"
#include "support/files.h"
#include "support/host.h"

#include <truespin/node.h>
#include <truespin/replay.h>
#include <truespin/track_file.h>

/* The point of a centre line for an angle from 0 to 2π, at a size of 1. */
typedef tsp_dvec3 shape(double angle);

tsp_dvec3 ring(double angle);     /* of radius 1, turning left */
tsp_dvec3 eight(double angle);    /* it crosses itself at the origin */
tsp_dvec3 straight(double angle); /* of length 1, along +Z */

/* 12 m wide. The points hold until the next call. */
tsp_track_def def_of(shape *form, double size);
tsp_track *track_of(shape *form, double size);

/* A winding circuit with hills, banking and changing widths. */
tsp_track *random_circuit(uint64_t seed);

tsp_vehicle_def car_named(const char *name);

typedef struct heat {
    tsp_track *track;
    tsp_scene *scene;
    tsp_world *world;
    tsp_race *race;
    tsp_replay_writer *writer;
    double tick_seconds;
    float hardest_blow; /* m/s */
} heat;

/* Takes over `track`; NULL is the built-in one. `host` may be NULL. It ticks 10 times a second. */
heat heat_open(tsp_track *track, int laps, const tsp_host *host);
void heat_close(heat *meet);

/* Enters cars of mixed skill, the first with 1. */
void heat_fill(heat *meet, const char *car, int count);
void heat_enter(heat *meet, const char *car, float skill, bool human);

/* Returns the file's path. */
const char *heat_record(heat *meet, const char *name);

/* Runs for that long, or until the race is over. */
void heat_run(heat *meet, double seconds);

int heat_resets(const heat *meet);

#endif
