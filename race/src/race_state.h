/* The state of a race and its cars, shared by the race's rules and the computer drivers. */
#ifndef RACE_STATE_H
#define RACE_STATE_H

#include <truespin/race.h>

#include "line.h"
#include "physics/step.h"

/* A car is put on the road in mid-race only where no other would arrive within this time (s). */
#define CLEAR_SECONDS 2

/* A driver chooses among three lines: a passing line for each tsp_side, and the racing line. */
enum {
    RACING_LINE = 2,
    LINE_COUNT
};

/* What a computer driver remembers from one decision to the next. */
typedef struct driver_state {
    float lane;            /* from −1 (the right passing line) through 0 (the racing line) to 1 */
    float wanted_lane;     /* the line that it is moving to: −1, 0 or 1 */
    float avoidance;       /* m to the left of its lane, to keep clear of another car */
    float blocked_seconds; /* how long it has tried to drive on without moving */
    float reverse_seconds; /* how much longer it will reverse */
    float throttle, brake, steer; /* as last chosen */
} driver_state;

/* Everything about a car that changes in a race. Snapshots hash it, so it must have no padding. */
typedef struct car_state {
    tsp_lap_timer timer;
    double finished_at;       /* s after the start signal, or 0 while it is racing */
    double off_track_seconds; /* counted up to the finish only */
    double furthest;          /* m: its distance when `stalled_seconds` was last zeroed */
    driver_state driver;
    car_condition condition; /* that its driver plans for */
    float speed;             /* m/s, negative if it goes the wrong way */
    float lateral_speed;     /* m/s towards the left edge of the road */
    float stalled_seconds;   /* since it last gained a car's length */
    float wrecked_seconds;   /* how long it has been lost or overturned */
    int32_t resets;
    int32_t wants_reset;
    uint64_t decisions; /* that its computer driver has made */
} car_state;

typedef struct race_car {
    car_state state;
    tsp_race *race;
    tsp_vehicle *vehicle; /* use it only if the car is not retired */
    tsp_body_id body;
    bool human;
    footprint size;
    float time_scale; /* 1, or less for a model car, whose driver must react sooner */
    float wheelbase;  /* m: that of a front-steered car with the same turning circle */
    float to_pivot;   /* m from the centre of mass back to the point that does not slide sideways */
    float skill;
    car_condition planned; /* that `limits` and `plans` were made for */
    car_limits limits;
    tsp_speed_plan *plans[LINE_COUNT];
    tsp_lap *laps;
    tsp_arrival arrival;
    bool joining;        /* it has entered a recorded race since the last tick */
    bool changed;        /* its vehicle has another definition than `def` */
    tsp_vehicle_def def; /* that its driver goes by */
    tsp_vehicle_def entered;
} race_car;

/* m: what a race's lines take from its first car. */
typedef struct line_sizes {
    float margin, half_width;
} line_sizes;

typedef struct race_lines {
    const tsp_line *all[LINE_COUNT];
    tsp_line *own[LINE_COUNT]; /* those that the race made, and must free */
} race_lines;

/* The race of the snapshot that is being read, and what had to be made for it. */
typedef struct incoming_race {
    const uint8_t *bytes; /* NULL if it has no race */
    race_lines lines;
    race_car *cars[TSP_MAX_RACE_CARS];
} incoming_race;

struct tsp_race {
    tsp_race_def def;
    tsp_world *world;
    const tsp_host *host;
    tsp_host track_host;    /* it allocated the lines and plans, and may outlive the track */
    double start_time;      /* s on the world's clock, of the start signal */
    uint64_t steps;         /* since the start signal */
    double tick_seconds;    /* of the last tick, or 0 before the first */
    bool rewound;           /* a snapshot has been restored since the last tick */
    bool deciding;          /* the drivers choose new controls in this step */
    float time_scale;       /* the smallest of any car */
    float decision_seconds; /* between two decisions */
    uint64_t course;        /* a digest of the track, and of the user's racing line */
    bool started;           /* the world has had a tick since the race was made */
    bool undone; /* the world was restored to before that, so the race is empty and waits */
    line_sizes sizes;
    race_lines lines;
    race_car *cars[TSP_MAX_RACE_CARS];
    int car_count;
    tsp_race_recorder *recorder;
    void *recorder_user;
    tsp_race_change *changes; /* oldest first; each owns the pair of definitions at `before` */
    size_t change_count, change_capacity;
    bool lost_change;
    incoming_race incoming;
};

/* The car with that number, or NULL if there is none. */
static inline race_car *car_of(const tsp_race *race, int car) {
    return car >= 0 && car < race->car_count ? race->cars[car] : NULL;
}

/* A car retires when the user destroys its vehicle, which makes its body's id stale. */
static inline bool is_retired(const race_car *car) {
    return !tsp_world_rigid(car->race->world, car->body);
}

/* The opposite of is_retired(), for use inside a tick, where it needs no look-up. */
static inline bool is_racing(const race_car *car) {
    return car->arrival.kind != TSP_ARRIVAL_RETIRED;
}

static inline float car_length(const race_car *car) {
    return car->size.ahead + car->size.behind;
}

/* How many metres `distance` is ahead of `other`, measured the short way round a circuit. */
static inline float lead_of(const tsp_track *track, double distance, double other) {
    double lead = distance - other;
    return (float)(track->closed && fabs(lead) > track->length / 2 ? remainder(lead, track->length)
                                                                   : lead);
}

/* The metres between the bumpers of two cars whose centres are `lead` apart, with `other` ahead if
 * that is positive. The gap is negative when they are side by side. */
static inline float gap_between(const race_car *car, const race_car *other, float lead) {
    return lead > 0 ? lead - car->size.ahead - other->size.behind
                    : -lead - car->size.behind - other->size.ahead;
}

/* The limits that the other cars set on a driver. */
typedef struct traffic_limits {
    corridor room; /* the offsets that are clear of cars beside it */
    float speed;   /* m/s: the most at which it can still stop behind the car ahead */
} traffic_limits;

/* Finds those limits, and chooses the driver's `wanted_lane`. */
traffic_limits tspi_read_traffic(race_car *car, float speed);

/* The controls of a computer driver for this step. */
tsp_controls tspi_drive(race_car *car);

/* Makes the car's limits and speed plans afresh, from its definition and `state.condition`. */
void tspi_replan(race_car *car);

/* Plans again if the car's tyres or fuel have changed enough to matter. */
void tspi_follow_condition(race_car *car);

/* Takes a car's definition from its vehicle, and fits its driver to that. */
void tspi_refit_driver(race_car *car);

/* Has the race told of each change to a car's vehicle. */
void tspi_listen_for_changes(race_car *car);

/* Before a tick: forgets the changes from before the last one, and marks the others. */
void tspi_age_changes(tsp_race *race);

/* The hooks through which the world runs the race's rules. */
tsp_participant tspi_race_hooks(tsp_race *race);
void tspi_save_race(void *context, struct byte_writer *writer);
tsp_result tspi_read_race(void *context, struct byte_reader *reader, tsp_error *error);
bool tspi_end_race_restore(void *context, bool accepted);

/* Makes the racing line, unless the user gave one, and the passing lines. Release them whether this
 * fails or not. */
tsp_result tspi_make_lines(const tsp_race *race, line_sizes sizes, race_lines *lines,
                           tsp_error *error);
void tspi_release_lines(const tsp_race *race, race_lines *lines);

/* A car with room for its laps and its plans, or NULL. Releasing NULL does nothing. */
race_car *tspi_make_car(tsp_race *race, const race_lines *lines, int laps);
void tspi_release_car(const tsp_race *race, race_car *car);

/* Puts the car's controls under the race's rules: the countdown, and its computer driver. The race
 * is then told of each change to its vehicle. */
void tspi_put_under_rules(race_car *car);

/* Places a car at rest on the first box of the grid that no other is in the way of, and sets
 * `placed` if there is one. A car that would arrive from behind within `clear_seconds` counts as in
 * the way. */
tsp_result tspi_place_in_free_box(race_car *car, float clear_seconds, bool *placed,
                                  tsp_error *error);

#endif
