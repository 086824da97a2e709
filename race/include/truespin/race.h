/** @file
 *  A race: cars on a track, computer drivers, lap times and standings.
 *
 *  Drivers and timing work inside the world's steps, so a race goes the same way at any tick rate.
 *  The world's snapshots include the race: to rewind, call tsp_world_restore(). */
#ifndef TRUESPIN_RACE_H
#define TRUESPIN_RACE_H

#include <truespin/lap_timer.h>
#include <truespin/racing_line.h>
#include <truespin/vehicle_change.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most cars in a race. */
#define TSP_MAX_RACE_CARS 64
/** The most laps of a race. */
#define TSP_MAX_LAPS 10000

/** A race. It belongs to its world, which frees it. */
typedef struct tsp_race tsp_race;

/** The settings of a race. */
typedef struct tsp_race_def {
    tsp_stamp stamp;        /**< see tsp_stamp */
    const tsp_track *track; /**< it must outlive the world */
    const tsp_line *line;   /**< likewise; NULL, the default, computes one for the first car */
    int laps;               /**< 1, the default, to TSP_MAX_LAPS; an open track has one */
    double countdown;       /**< s for which the cars are held on the grid; 0 by default */
    bool resets; /**< cars that cannot go on are put back on the road unasked; on by default */
} tsp_race_def;

/** A car that enters a race. */
typedef struct tsp_entry_def {
    tsp_stamp stamp;            /**< see tsp_stamp */
    const tsp_vehicle_def *car; /**< what it is; copied */
    tsp_vehicle *vehicle; /**< one that you made from `car`; NULL, the default, makes a new one */
    float skill;          /**< of its computer driver, 0 to 1; 1 by default */
    bool human;           /**< you set its vehicle's controls; off by default */
} tsp_entry_def;

/** How a car is doing. */
typedef struct tsp_standing {
    tsp_lap_timer timer;      /**< its progress, which goes on after the finish */
    const tsp_lap *laps;      /**< its laps of the race; they belong to the race */
    int lap_count;            /**< the length of `laps` */
    int position;             /**< 1 for the leader */
    int resets;               /**< how often it was put back on the road */
    bool finished;            /**< it has done all laps */
    bool human;               /**< whether the computer leaves it alone */
    double seconds;           /**< from the start signal to its finish, or to now */
    double off_track_seconds; /**< how many of those it spent off the road */
    bool retired;             /**< its vehicle was destroyed, so it takes no further part */
} tsp_standing;

/** One lap, with no countdown and no track yet. */
TSP_API tsp_race_def tsp_default_race_def(void);

/** A computer driver of full skill, with no car yet. */
TSP_API tsp_entry_def tsp_default_entry_def(void);

/** Adds the track's ground to a world, and starts the countdown. A world has one race at most. */
TSP_API tsp_result tsp_race_create(tsp_world *world, const tsp_race_def *def, tsp_race **race,
                                   tsp_error *error);

/** Puts a car on the next box of the grid that has room for it. Cars are numbered from 0 in this
 *  order. One that joins in mid-race gets a box that no car is about to reach, and has all its laps
 *  to do. Fails with TSP_WRONG_STATE inside a tick.
 *
 *  A driver that you then set with tsp_vehicle_set_driver() replaces the computer's, and the
 *  countdown and resets still apply. Destroying the vehicle retires the car. */
TSP_API tsp_result tsp_race_enter(tsp_race *race, const tsp_entry_def *def, tsp_error *error);

/** The same as tsp_world_tick() on the race's world. Either first puts back on the road any car
 * that is lost or overturned, or whose computer driver cannot free it. */
TSP_API tsp_result tsp_race_tick(tsp_race *race, double seconds);

/** Asks the next tick to put a car back on the road, at rest and no further on. */
TSP_API tsp_result tsp_race_reset_car(tsp_race *race, int car);

/** Takes a car from its computer driver, or hands it back. */
TSP_API tsp_result tsp_race_set_human(tsp_race *race, int car, bool human);

/** Changes the skill of a car's computer driver, 0 to 1. */
TSP_API tsp_result tsp_race_set_skill(tsp_race *race, int car, float skill);

/** A skill for a car of a field. Car 0 has `best`, and the others are spread over the 35% below it
 *  in a mixed order, so that there is overtaking. */
TSP_API float tsp_race_field_skill(double best, int car);

/** What a car's computer driver would do in this step. Call it once from your own tsp_driver, to
 *  wrap the computer's. Outside a tick, or with no such car, it gives zeros. */
TSP_API tsp_controls tsp_race_drive(tsp_race *race, int car);

/** What a computer driver remembers between decisions. It starts as zeros. */
typedef struct tsp_driver_memory {
    float values[8]; /**< private */
} tsp_driver_memory;

/** What a computer driver with that memory would do now in a car, `seconds` after it last decided.
 *  Unlike tsp_race_drive() it changes nothing in the race, so one player of an online race may call
 *  it. With no such car, or unless `seconds` is above 0 and at most 1, it gives zeros. */
TSP_API tsp_controls tsp_race_advise(tsp_race *race, int car, double seconds,
                                     tsp_driver_memory *memory);

/** The settings in force. */
TSP_API const tsp_race_def *tsp_race_settings(const tsp_race *race);

/** The seconds since the start signal; negative in the countdown. */
TSP_API double tsp_race_time(const tsp_race *race);

/** Whether every car has finished or retired. */
TSP_API bool tsp_race_over(const tsp_race *race);

/** How many cars have entered. */
TSP_API int tsp_race_car_count(const tsp_race *race);

/** A car's vehicle, or NULL if there is no such car or it has retired. */
TSP_API tsp_vehicle *tsp_race_vehicle(const tsp_race *race, int car);

/** How a car is doing; all zeros if there is no such car. */
TSP_API tsp_standing tsp_race_standing(const tsp_race *race, int car);

/** The plan that a car's computer driver follows on a clear road, or NULL. */
TSP_API const tsp_speed_plan *tsp_race_plan(const tsp_race *race, int car);

/** A hash of where the cars are and how they move. */
TSP_API uint64_t tsp_race_hash(const tsp_race *race);

/** @name Recording
 *  What it takes to record a race and to simulate it again. replay.h is built on these.
 *  @{ */

/** How a car got to where a tick began. */
typedef enum tsp_arrival_kind {
    TSP_ARRIVAL_DROVE,  /**< it is where the tick before left it */
    TSP_ARRIVAL_PLACED, /**< the race put it on the grid, or back on the road */
    TSP_ARRIVAL_MOVED,  /**< you moved it, or restored a snapshot */
    TSP_ARRIVAL_RETIRED /**< its vehicle had been destroyed */
} tsp_arrival_kind;

/** What happened to a car between two ticks. */
typedef struct tsp_arrival {
    tsp_arrival_kind kind;   /**< how it got there */
    tsp_placement placement; /**< as given to tsp_vehicle_place(); all zeros for other kinds */
} tsp_arrival;

/** Runs after each step of the world, when the race has timed its cars. */
typedef void tsp_race_recorder(void *user);

/** Sets the race's recorder, or removes it for NULL. Fails with TSP_WRONG_STATE if it has one. */
TSP_API tsp_result tsp_race_set_recorder(tsp_race *race, tsp_race_recorder *recorder, void *user,
                                         tsp_error *error);

/** How a car got to where the last tick began, or before the first tick, to the grid. */
TSP_API tsp_arrival tsp_race_arrival(const tsp_race *race, int car);

/** A change that was made to a car with the functions of vehicle_change.h, or to its tread. */
typedef struct tsp_race_change {
    int car;           /**< its number */
    bool trailer;      /**< the change was to the trailer of its definition */
    bool before_tick;  /**< it was made before the last tick, and any reset there; else since */
    tsp_change change; /**< what it was; its definitions hold until the reader returns */
} tsp_race_change;

/** Is given one change by tsp_race_take_changes(). */
typedef void tsp_race_change_reader(void *user, const tsp_race_change *change);

/** Passes on the changes since the tick before the last, oldest first, and then forgets them. Fails
 *  with TSP_NO_MEMORY if there was no room to keep one. */
TSP_API tsp_result tsp_race_take_changes(tsp_race *race, tsp_race_change_reader *read, void *user);

/** The definition that a car entered with, or NULL if there is no such car. */
TSP_API const tsp_vehicle_def *tsp_race_car_def(const tsp_race *race, int car);

/** The world that the race is in. */
TSP_API tsp_world *tsp_race_world(const tsp_race *race);

/** The length of the last tick in s, or 0 before the first. */
TSP_API double tsp_race_tick_seconds(const tsp_race *race);

/** Adds a vehicle's motion to a hash; NULL adds nothing. Starting from 0, a race's cars in turn
 * give tsp_race_hash(). */
TSP_API uint64_t tsp_race_hash_vehicle(uint64_t hash, const tsp_world *world,
                                       const tsp_vehicle *vehicle);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
