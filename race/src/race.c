/* Making a race, and entering and commanding its cars. */
#include "race_state.h"

#include <truespin/traffic.h>

#include "base/hash.h"

#define FULL_SIZE 1.9F     /* m; a shorter car is a model, whose driver reacts sooner */
#define MAX_CAR_WIDTH 0.8F /* road widths */
#define MAX_COUNTDOWN 3600 /* s */

/* The spacing of the passing lines is so many half widths of the car, plus so many margins. */
#define PASSING_HALF_WIDTHS 1.3F
#define PASSING_MARGINS 1.15F

/* Its address identifies the race among a world's participants. */
static const char race_key;

tsp_race_def tsp_default_race_def(void) {
    return (tsp_race_def){.stamp = STAMP(tsp_race_def), .laps = 1, .resets = true};
}

tsp_entry_def tsp_default_entry_def(void) {
    return (tsp_entry_def){.stamp = STAMP(tsp_entry_def), .skill = 1};
}

void tspi_release_car(const tsp_race *race, race_car *car) {
    for (int i = 0; car && i < LINE_COUNT; i++) {
        tsp_release(&race->track_host, car->plans[i]);
    }
    tsp_release(race->host, car);
}

race_car *tspi_make_car(tsp_race *race, const race_lines *lines, int laps) {
    race_car *car = tsp_allocate(race->host, 1, sizeof *car + (size_t)laps * sizeof(tsp_lap));
    for (int i = 0; car && i < LINE_COUNT; i++) {
        car->plans[i] = tspi_allocate_plan(lines->all[i]);
        if (!car->plans[i]) {
            tspi_release_car(race, car);
            return NULL;
        }
    }
    if (car) {
        car->race = race;
        car->laps = (tsp_lap *)(car + 1);
        car->def = tsp_default_vehicle_def();
    }
    return car;
}

void tspi_release_lines(const tsp_race *race, race_lines *lines) {
    for (int i = 0; i < LINE_COUNT; i++) {
        tsp_release(&race->track_host, lines->own[i]);
    }
    *lines = (race_lines){0};
}

static void release_contents(tsp_race *race) {
    for (int i = 0; i < race->car_count; i++) {
        tspi_release_car(race, race->cars[i]);
    }
    tspi_release_lines(race, &race->lines);
    tsp_race_take_changes(race, NULL, NULL);
    tsp_release(race->host, race->changes);
}

static void destroy(void *context) {
    tsp_race *race = context;
    release_contents(race);
    tsp_release(race->host, race);
}

static uint64_t course_digest(const tsp_race_def *def) {
    const tsp_track *track = def->track;
    uint64_t hash = hash_mix(2 * (uint64_t)track->start + track->closed);
    for (size_t i = 0; i < track->station_count; i++) {
        hash = tsp_hash_bytes(hash, &track->stations[i], offsetof(tsp_station, bridge));
        hash =
            def->line ? tsp_hash_bytes(hash, &def->line->points[i], sizeof(tsp_line_point)) : hash;
    }
    return tsp_hash_bytes(hash, &track->def.surfaces[TSP_TRACK_ROAD], sizeof(tsp_surface));
}

static tsp_result check_def(const tsp_world *world, const tsp_race_def *def, tsp_error *error) {
    TRY(def ? REQUIRE_STAMP(error, def, race_def) : TSP_OK);
    if (!def || !def->track) {
        return FAIL(error, TSP_INVALID, "a race needs a track");
    }
    if (def->line && def->line->track != def->track) {
        return FAIL(error, TSP_INVALID, "the racing line was made for another track");
    }
    if (tsp_world_in_tick(world)) {
        return FAIL(error, TSP_WRONG_STATE, "a race cannot be made inside a tick");
    }
    const tsp_race *race = tsp_world_participant(world, &race_key);
    if (race && !race->undone) {
        return FAIL(error, TSP_WRONG_STATE, "the world has a race already");
    }
    if (!def->track->closed && def->laps > 1) {
        return FAIL(error, TSP_INVALID,
                    "laps is %d, but the track's ends do not meet; for a circuit, repeat its first "
                    "point at the end",
                    def->laps);
    }
    TRY(tsp_require_count(error, "laps", def->laps, 1, TSP_MAX_LAPS));
    return tsp_require_range(error, "countdown", def->countdown, 0, MAX_COUNTDOWN);
}

tsp_result tsp_race_create(tsp_world *world, const tsp_race_def *def, tsp_race **race,
                           tsp_error *error) {
    TRY(check_def(world, def, error));
    const tsp_host *host = &tsp_world_settings(world)->host;
    tsp_body_id ground;
    TRY(tsp_track_add_ground(def->track, world, &ground, error));
    tsp_race *made = tsp_world_participant(world, &race_key);
    if (made) {
        release_contents(made);
    } else {
        made = tsp_allocate(host, 1, sizeof *made);
        tsp_participant hooks = tspi_race_hooks(made);
        hooks.destroy = destroy;
        if (!made || tsp_world_join(world, &race_key, &hooks) != TSP_OK) {
            tsp_release(host, made);
            tsp_body_destroy(world, ground);
            return FAIL_NO_MEMORY(error);
        }
    }
    *made = (tsp_race){.def = *def,
                       .world = world,
                       .host = host,
                       .time_scale = 1,
                       .course = course_digest(def),
                       .track_host = def->track->def.host,
                       .start_time = tsp_world_time(world) + def->countdown};
    *race = made;
    return TSP_OK;
}

tsp_result tspi_make_lines(const tsp_race *race, line_sizes sizes, race_lines *lines,
                           tsp_error *error) {
    const tsp_line *line = race->def.line;
    if (!line) {
        tsp_line_def def = tsp_default_line_def();
        def.margin = sizes.margin;
        TRY(tsp_line_create(race->def.track, &def, &lines->own[RACING_LINE], error));
        line = lines->own[RACING_LINE];
    }
    lines->all[RACING_LINE] = line;
    float spacing = PASSING_HALF_WIDTHS * sizes.half_width + PASSING_MARGINS * sizes.margin;
    for (int side = 0; side < 2; side++) {
        TRY(tspi_passing_line(line, side, spacing, &lines->own[side], error));
        lines->all[side] = lines->own[side];
    }
    return TSP_OK;
}

/* Finds `wheelbase` and `to_pivot`. A car pivots about the middle of the axles that do not steer.
 */
static void measure_steering(race_car *car) {
    const tsp_vehicle_def *def = &car->def;
    const tsp_axle_def *front = &def->axles[0];
    const tsp_axle_def *back = &def->axles[def->chassis.axle_count - 1];
    float sum = 0;
    float fixed = 0;
    for (const tsp_axle_def *axle = front; axle <= back; axle++) {
        sum += axle->steer == 0 ? axle->position : 0;
        fixed += axle->steer == 0;
    }
    float pivot = fixed > 0 && back->steer == 0 ? sum / fixed : back->position;
    float steering = front->steer - back->steer;
    car->wheelbase = (front->position - pivot) / (steering != 0 ? steering : 1);
    car->to_pivot = def->chassis.centre_of_mass.z - pivot + back->steer * car->wheelbase;
}

void tspi_refit_driver(race_car *car) {
    tsp_vehicle_get_def(car->vehicle, &car->def);
    car->size = tspi_footprint(&car->def);
    measure_steering(car);
    car->time_scale = sqrtf(at_most(car_length(car) / FULL_SIZE, 1));
    tspi_replan(car);
    car->changed = false;
}

/* Puts a car on the first box of the grid that has room for it. */
static tsp_result place_on_grid(race_car *car, tsp_error *error) {
    const tsp_race *race = car->race;
    const tsp_track *track = race->def.track;
    double now = tsp_world_time(race->world);
    tsp_lap_timer *timer = &car->state.timer;
    bool placed;
    TRY(tspi_place_in_free_box(car, now > race->start_time ? CLEAR_SECONDS : 0, &placed, error));
    if (!placed) {
        return FAIL(
            error, TSP_LIMIT, "the grid has room for only %d of these cars%s", race->car_count,
            has_own_ground(&track->def) && !track->closed ? "; start the centre line further on"
                                                          : "");
    }
    tsp_dvec3 position = timer->position;
    *timer =
        tsp_lap_timer_start(track, timer->distance, timer->offset, dmax(race->start_time, now));
    timer->position = position;
    return TSP_OK;
}

/* Makes a car's vehicle if it has none, fits its driver to that, and puts it on the grid. */
static tsp_result set_up_car(race_car *car, tsp_error *error) {
    if (!car->vehicle) {
        TRY(tsp_vehicle_create(car->race->world, &car->entered, &car->vehicle, error));
    }
    car->body = tsp_vehicle_body(car->vehicle);
    /* A replay cannot know what would wake it, such as a control that the driver then overrules. */
    tsp_vehicle_allow_sleep(car->vehicle, false);
    car->state.condition = tspi_starting_condition(&car->entered);
    tspi_refit_driver(car);
    return place_on_grid(car, error);
}

/* Checks that a car fits the road. The lines are made to suit the first. */
static tsp_result make_room(tsp_race *race, const tsp_vehicle_def *car, tsp_error *error) {
    float half_width = tspi_footprint(car).half_width;
    if (2 * half_width > MAX_CAR_WIDTH * race->def.track->width) {
        return FAIL(error, TSP_INVALID, "the car is %.3g m wide, too much for a road of %.3g m",
                    2 * half_width, race->def.track->width);
    }
    if (race->car_count > 0) {
        return TSP_OK;
    }
    race->sizes = (line_sizes){tsp_line_margin(car), half_width};
    tspi_release_lines(race, &race->lines);
    return tspi_make_lines(race, race->sizes, &race->lines, error);
}

/* Fails unless a vehicle that the user made is not yet in the race. */
static tsp_result check_vehicle(const tsp_race *race, const tsp_vehicle *vehicle,
                                tsp_error *error) {
    for (int i = 0; i < race->car_count; i++) {
        if (tsp_race_vehicle(race, i) == vehicle) {
            return FAIL(error, TSP_INVALID, "the vehicle is in the race already, as car %d", i);
        }
    }
    return TSP_OK;
}

tsp_result tsp_race_enter(tsp_race *race, const tsp_entry_def *def, tsp_error *error) {
    TRY(def ? REQUIRE_STAMP(error, def, entry_def) : TSP_OK);
    if (!def || !def->car) {
        return FAIL(error, TSP_INVALID, "an entry needs a car");
    }
    TRY(tsp_vehicle_def_check(def->car, error));
    TRY(tspi_require_engine(def->car, error));
    TRY(tsp_require_range(error, "skill", def->skill, 0, 1));
    TRY(def->vehicle ? check_vehicle(race, def->vehicle, error) : TSP_OK);
    if (race->undone) {
        return FAIL(error, TSP_WRONG_STATE,
                    "the world was restored to before its race; call tsp_race_create() again");
    }
    if (tsp_world_in_tick(race->world)) {
        return FAIL(error, TSP_WRONG_STATE, "cars must enter between ticks");
    }
    if (race->car_count == TSP_MAX_RACE_CARS) {
        return FAIL(error, TSP_LIMIT, "a race has %d cars at most", TSP_MAX_RACE_CARS);
    }
    TRY(make_room(race, def->car, error));
    race_car *car = tspi_make_car(race, &race->lines, race->def.laps);
    if (!car) {
        return FAIL_NO_MEMORY(error);
    }
    car->vehicle = def->vehicle;
    car->human = def->human;
    car->skill = def->skill;
    car->entered = *def->car;
    car->joining = race->recorder != NULL;
    tsp_result result = set_up_car(car, error);
    if (result != TSP_OK) {
        tsp_vehicle_destroy(def->vehicle ? NULL : car->vehicle);
        tspi_release_car(race, car);
        return result;
    }
    if (!car->human) {
        tsp_vehicle_set_driver(car->vehicle, NULL, NULL);
    }
    tspi_put_under_rules(car);
    race->cars[race->car_count++] = car;
    race->time_scale = at_most(race->time_scale, car->time_scale);
    return TSP_OK;
}

tsp_result tsp_race_tick(tsp_race *race, double seconds) {
    return tsp_world_tick(race->world, seconds);
}

static tsp_result require_car(const tsp_race *race, int car) {
    if (!car_of(race, car)) {
        return REFUSE(TSP_NOT_FOUND, "there is no car %d; the race has %d, numbered from 0", car,
                      race->car_count);
    }
    if (is_retired(race->cars[car])) {
        return REFUSE(TSP_STALE_ID, "car %d has retired, as its vehicle was destroyed", car);
    }
    return TSP_OK;
}

tsp_result tsp_race_reset_car(tsp_race *race, int car) {
    TRY(require_car(race, car));
    race->cars[car]->state.wants_reset = true;
    return TSP_OK;
}

tsp_result tsp_race_set_human(tsp_race *race, int car, bool human) {
    TRY(require_car(race, car));
    race->cars[car]->human = human;
    return TSP_OK;
}

/* Multiples of the golden ratio are spread evenly, however many there are. */
float tsp_race_field_skill(double best, int car) {
    return (float)(best * (1 - 0.35 * fmod(0.618 * car, 1)));
}

tsp_result tsp_race_set_skill(tsp_race *race, int car, float skill) {
    TRY(require_car(race, car));
    TRY(tsp_require_range(NULL, "skill", skill, 0, 1));
    if (skill != race->cars[car]->skill) {
        race->cars[car]->skill = skill;
        tspi_replan(race->cars[car]);
    }
    return TSP_OK;
}

tsp_controls tsp_race_drive(tsp_race *race, int car) {
    bool can = tsp_world_in_tick(race->world) && require_car(race, car) == TSP_OK;
    return can ? tspi_drive(race->cars[car]) : (tsp_controls){0};
}

tsp_controls tsp_race_advise(tsp_race *race, int car, double seconds, tsp_driver_memory *memory) {
    _Static_assert(sizeof *memory == sizeof(driver_state), "one holds the other");
    if (require_car(race, car) != TSP_OK || !(seconds > 0 && seconds <= 1)) {
        return (tsp_controls){0};
    }
    car_state *state = &race->cars[car]->state;
    car_state kept = *state;
    bool deciding = race->deciding;
    float decision_seconds = race->decision_seconds;
    memcpy(&state->driver, memory, sizeof *memory);
    state->decisions = 1; /* so that it does not plan again */
    race->deciding = true;
    race->decision_seconds = (float)seconds;
    tsp_controls controls = tspi_drive(race->cars[car]);
    memcpy(memory, &state->driver, sizeof *memory);
    *state = kept;
    race->deciding = deciding;
    race->decision_seconds = decision_seconds;
    return controls;
}

const tsp_race_def *tsp_race_settings(const tsp_race *race) {
    return &race->def;
}

double tsp_race_time(const tsp_race *race) {
    return tsp_world_time(race->world) - race->start_time;
}

int tsp_race_car_count(const tsp_race *race) {
    return race->car_count;
}

tsp_vehicle *tsp_race_vehicle(const tsp_race *race, int car) {
    return car_of(race, car) && !is_retired(race->cars[car]) ? race->cars[car]->vehicle : NULL;
}

const tsp_speed_plan *tsp_race_plan(const tsp_race *race, int car) {
    return car_of(race, car) ? race->cars[car]->plans[RACING_LINE] : NULL;
}

const tsp_vehicle_def *tsp_race_car_def(const tsp_race *race, int car) {
    return car_of(race, car) ? &race->cars[car]->entered : NULL;
}

tsp_arrival tsp_race_arrival(const tsp_race *race, int car) {
    return car_of(race, car) ? race->cars[car]->arrival : (tsp_arrival){0};
}

tsp_world *tsp_race_world(const tsp_race *race) {
    return race->world;
}

double tsp_race_tick_seconds(const tsp_race *race) {
    return race->tick_seconds;
}

tsp_result tsp_race_set_recorder(tsp_race *race, tsp_race_recorder *recorder, void *user,
                                 tsp_error *error) {
    if (recorder && race->recorder) {
        return FAIL(error, TSP_WRONG_STATE, "the race is being recorded already");
    }
    race->recorder = recorder;
    race->recorder_user = user;
    return TSP_OK;
}
