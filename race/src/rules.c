/* The rules of a race, which run inside the world's ticks: the countdown, timing, and putting back
 * on the road the cars that cannot go on. */
#include "race_state.h"

#include "vehicle/control_rule.h"

#include <truespin/vehicle_change.h>

#define DECISIONS_A_SECOND 20
#define OVERTURNED_UP 0.2    /* a car is overturned when the Y of its up vector is below this */
#define WRECKED_SECONDS 2    /* a car is reset after so long lost or overturned */
#define STALLED_SECONDS 20   /* a computer's car is reset after so long without progress */
#define RESET_TRIES 12       /* spots that are tried, each a car's length behind the last */
#define RESET_RUN_UP 8       /* road widths */
#define STOPPED_SPEED 3      /* m/s */
#define QUEUE_LENGTHS 1.4F   /* car lengths that each car takes in a queue */
#define PLACING_GAP 0.3F     /* car lengths that stay free ahead and behind */
#define PLACING_SPACING 1.3F /* between cars abreast, in multiples of the spacing that touches */

static bool is_in_the_way(const race_car *other, const race_car *car, double distance, float offset,
                          float clear_seconds) {
    if (other == car || is_retired(other)) {
        return false;
    }
    float lead = lead_of(car->race->def.track, other->state.timer.distance, distance);
    float approach = lead > 0 ? 0 : clear_seconds * at_least(other->state.speed, 0);
    float gap = gap_between(car, other, lead) - approach;
    bool abreast = fabsf(other->state.timer.offset - offset) >
                   PLACING_SPACING * (car->size.half_width + other->size.half_width);
    /* Cars may stand abreast only on the grid, where none is moving. */
    return gap < PLACING_GAP * car_length(car) && !(abreast && clear_seconds == 0);
}

/* Places a car at rest on the track, and sets `placed` unless another car is in the way. */
static tsp_result try_to_place(race_car *car, double distance, float offset, float clear_seconds,
                               bool *placed, tsp_error *error) {
    const tsp_race *race = car->race;
    *placed = false;
    for (int i = 0; i < race->car_count; i++) {
        if (is_in_the_way(race->cars[i], car, distance, offset, clear_seconds)) {
            return TSP_OK;
        }
    }
    tsp_placement placement = tsp_track_place(race->def.track, distance, offset);
    TRY(tsp_vehicle_place(car->vehicle, placement, error));
    *placed = true;
    car->arrival = (tsp_arrival){TSP_ARRIVAL_PLACED, placement};
    car_state *state = &car->state;
    state->timer.position = tsp_world_rigid(race->world, car->body)->position;
    state->timer.distance = state->furthest = distance;
    state->timer.offset = offset;
    state->timer.backed = state->speed = state->lateral_speed = 0;
    state->stalled_seconds = state->wrecked_seconds = 0;
    state->driver = (driver_state){0};
    return TSP_OK;
}

static bool needs_reset(const race_car *car) {
    const car_state *state = &car->state;
    bool stuck = state->stalled_seconds > STALLED_SECONDS && state->finished_at == 0;
    return state->wants_reset ||
           (car->race->def.resets && (stuck || state->wrecked_seconds >= WRECKED_SECONDS));
}

/* Puts a car back in the middle of the road, no further on than it was. If no spot will take it
 * now, the next tick tries again. */
static tsp_result reset_car(race_car *car) {
    car_state *state = &car->state;
    const tsp_track *track = car->race->def.track;
    double earliest = track->closed ? -INFINITY : car_length(car) - track->run_up;
    /* A car that has run dry is refuelled, or the race could never end. A replay applies changes
     * before placings, so this must come first. */
    float tank = tspi_starting_condition(&car->def).fuel;
    bool dry = tank > 0 && tsp_vehicle_get_state(car->vehicle).fuel == 0;
    TRY(dry ? tsp_vehicle_set_fuel(car->vehicle, tank, NULL) : TSP_OK);
    /* On the user's ground it may have failed at a jump, and need a run-up. */
    bool failed = has_own_ground(&track->def) && !car->human && !state->wants_reset;
    double latest = state->timer.distance - (failed ? RESET_RUN_UP * track->width : 0);
    bool placed = false;
    for (int i = 0; i < RESET_TRIES && !placed; i++) {
        double distance = dmax(latest - (float)i * car_length(car), earliest);
        const float *width = track->stations[span_at(track, distance).from].width;
        float middle = (width[TSP_LEFT] - width[TSP_RIGHT]) / 2;
        if (try_to_place(car, distance, middle, CLEAR_SECONDS, &placed, NULL) == TSP_NO_MEMORY) {
            return TSP_NO_MEMORY;
        }
    }
    if (placed) {
        state->resets += state->finished_at == 0;
        state->wants_reset = false;
    }
    return TSP_OK;
}

/* Whether a computer's car has stopped after the finish of a stage, where there is no room for all.
 */
static bool blocks_finish(const race_car *car) {
    const tsp_track *track = car->race->def.track;
    return !track->closed && !car->human && car->state.finished_at != 0 &&
           car->state.timer.distance > 0 &&
           fabsf(car->state.speed) < STOPPED_SPEED * car->time_scale &&
           track->run_off <
               QUEUE_LENGTHS * car_length(car) * (float)car->race->car_count + track->width;
}

tsp_result tspi_place_in_free_box(race_car *car, float clear_seconds, bool *placed,
                                  tsp_error *error) {
    const tsp_track *track = car->race->def.track;
    *placed = false;
    for (int box = 0; !*placed; box++) {
        tsp_track_spot spot = tsp_track_grid(track, box);
        if (car_length(car) - spot.distance > track->run_up) {
            break;
        }
        TRY(try_to_place(car, spot.distance, spot.offset, clear_seconds, placed, error));
    }
    return TSP_OK;
}

/* Takes a car back to the grid, where it stays. If no box will take it, the next tick tries again.
 */
static tsp_result park_car(race_car *car) {
    bool placed;
    return tspi_place_in_free_box(car, 0, &placed, NULL) == TSP_NO_MEMORY ? TSP_NO_MEMORY : TSP_OK;
}

static tsp_result before_tick(void *context) {
    tsp_race *race = context;
    for (int i = 0; i < race->car_count; i++) {
        if (race->cars[i]->changed && !is_retired(race->cars[i])) {
            tspi_refit_driver(race->cars[i]);
        }
    }
    for (int i = 0; i < race->car_count; i++) {
        race_car *car = race->cars[i];
        car->arrival = car->joining ? car->arrival : (tsp_arrival){.kind = TSP_ARRIVAL_DROVE};
        car->joining &= tsp_world_in_preview(race->world);
        if (is_retired(car)) {
            car->arrival.kind = TSP_ARRIVAL_RETIRED;
            continue;
        }
        TRY(needs_reset(car) ? reset_car(car) : blocks_finish(car) ? park_car(car) : TSP_OK);
        if (race->rewound) {
            car->arrival = (tsp_arrival){.kind = TSP_ARRIVAL_MOVED};
        }
    }
    if (!tsp_world_in_preview(race->world)) {
        race->rewound = false;
        tspi_age_changes(race);
    }
    return TSP_OK;
}

/* Notices the cars that the user has moved since the last tick. */
static void begin_tick(void *context, const tsp_step *step) {
    tsp_race *race = context;
    race->started = true;
    race->tick_seconds = step->tick_seconds;
    for (int i = 0; i < race->car_count; i++) {
        race_car *car = race->cars[i];
        if (is_racing(car) &&
            dv_distance(step->rigids[car->body.index].position, car->state.timer.position) > 0) {
            car->arrival = (tsp_arrival){.kind = TSP_ARRIVAL_MOVED};
        }
    }
}

/* Finds whether the drivers decide in this step. They do so every so many whole steps; the factor
 * of 1.01 keeps rounding from taking one off that number. */
static void before_step(void *context, const tsp_step *step) {
    tsp_race *race = context;
    uint64_t every =
        (uint64_t)dmax(1.01 * race->time_scale / (DECISIONS_A_SECOND * step->seconds), 1);
    race->deciding = race->steps % every == 0;
    race->decision_seconds = (float)((double)every * step->seconds);
    race->steps += step->time + step->seconds / 2 > race->start_time;
}

/* The computer drives a car unless a person or the user's own driver callback does. Whoever
 * drives, the brakes hold the car until the start signal. */
static void control_car(void *context, tsp_vehicle *vehicle, bool has_driver,
                        const tsp_step *step) {
    race_car *car = context;
    double race_time = step->time + step->seconds / 2 - car->race->start_time;
    bool counting_down = race_time < 0;
    if (!car->human && !has_driver) {
        tsp_vehicle_set_controls(vehicle, tspi_drive(car));
    } else if (race_time < step->seconds && car->race->def.countdown > 0) {
        /* Controls last until they are set again, so the first step releases the brakes. */
        tsp_controls controls = tsp_vehicle_get_state(vehicle).controls;
        controls.brake = counting_down;
        tsp_vehicle_set_controls(vehicle, controls);
    }
}

void tspi_put_under_rules(race_car *car) {
    tspi_listen_for_changes(car);
    tspi_vehicle_set_control_rule(car->vehicle, control_car, car);
}

/* Updates a car's timer, laps and counters for the step that ended at `time`. */
static void track_progress(race_car *car, const tsp_rigid *rigid, double time, float seconds) {
    const tsp_race *race = car->race;
    car_state *state = &car->state;
    tsp_lap_timer *timer = &state->timer;
    double distance = timer->distance;
    float offset = timer->offset;
    bool ended_lap = tsp_lap_timer_move(timer, race->def.track, rigid->position, time);
    if (state->finished_at == 0) {
        state->off_track_seconds = timer->off_track_seconds;
    }
    if (ended_lap && timer->laps <= race->def.laps) {
        car->laps[timer->laps - 1] = timer->last;
        state->finished_at =
            timer->laps == race->def.laps ? timer->lap_began - race->start_time : 0;
    }
    /* The gain in distance gives only the sign: it overstates speed on the inside of a bend. */
    state->speed =
        copysignf((float)dv_length(rigid->velocity), (float)(timer->distance - distance));
    state->lateral_speed = (timer->offset - offset) / seconds;
    bool wrecked = timer->lost || rigid->axes.y.y < OVERTURNED_UP;
    state->wrecked_seconds = wrecked ? state->wrecked_seconds + seconds : 0;
    state->stalled_seconds += time > race->start_time ? seconds : 0;
    if (timer->distance > state->furthest + car_length(car) || car->human) {
        state->furthest = timer->distance;
        state->stalled_seconds = 0;
    }
}

static void after_step(void *context, const tsp_step *step) {
    tsp_race *race = context;
    for (int i = 0; i < race->car_count; i++) {
        race_car *car = race->cars[i];
        if (is_racing(car)) {
            track_progress(car, &step->rigids[car->body.index], step->time + step->seconds,
                           (float)step->seconds);
        }
    }
    if (race->recorder && !tsp_world_in_preview(race->world)) {
        race->recorder(race->recorder_user);
    }
}

tsp_participant tspi_race_hooks(tsp_race *race) {
    return (tsp_participant){.context = race,
                             .before_tick = before_tick,
                             .begin_tick = begin_tick,
                             .before_step = before_step,
                             .after_step = after_step,
                             .save = tspi_save_race,
                             .read_snapshot = tspi_read_race,
                             .end_restore = tspi_end_race_restore};
}
