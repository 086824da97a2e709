/* Decides which vehicles are stepped in each step of the world.
 *
 * A vehicle's step group follows from the state of its chassis: see physics/chassis.h. The low-rate
 * groups take turns, one in each step. A turn is one long step of the vehicle model, which gives
 * the velocities for the whole period, as in the semi-implicit Euler method. The chassis and the
 * wheels then coast at those velocities, so their poses are always those of the present moment. */
#include "world_fleet.h"

#include <truespin/traffic.h>

#include "vehicle_model/changes.h"

/* m/s under which a tyre or a spring is at rest. */
#define STILL_SPEED 1e-3F
/* m within which a parked chassis stays. In a heap it may shake there at some speed. */
#define REST_RADIUS 0.01
/* An engine whose speed changes by less than this (rad/s) in a step is idling steadily. */
#define STEADY_REVS 1e-2F

/* Waking in mid-period leaves a vehicle with the velocity of the period's end. That must not happen
 * again and again, so it then stays at the full rate for this many periods. */
#define PERIODS_AFTER_WAKING 5

#define PREFETCH_DISTANCE 16 /* vehicles */

static tsp_chassis_state *chassis_state(const vehicle_data *car) {
    return tsp_chassis_state_of(world_of(car->fleet)->world, car->body.index);
}

static bool is_low_rate(int group) {
    return group >= FIRST_LOW_RATE_GROUP;
}

/* The low-rate group for a place in the fleet's list. Multiples of the golden ratio spread any
 * evenly spaced choice of vehicles evenly over the groups. */
static int low_rate_group_of(const tsp_fleet *fleet, size_t entry) {
    uint32_t fraction = (uint32_t)entry * 0x9e3779b9U;
    return FIRST_LOW_RATE_GROUP + (int)((uint64_t)fraction * (uint32_t)fleet->period >> 32);
}

/* Puts a vehicle in the groups that the state of its chassis calls for. */
static void choose_groups(vehicle_data *car, bool inactive) {
    const tsp_chassis_state *state = chassis_state(car);
    int group = state->group ? state->group : inactive ? RESTING_GROUP : FULL_RATE_GROUP;
    fleet_entry *entry = entry_of(car);
    car->may_sleep = group == RESTING_GROUP;
    entry->driver_group = (uint8_t)(car->may_sleep && !state->frozen ? FULL_RATE_GROUP : group);
    if (group != entry->group) {
        set_group(car, group);
    }
}

static bool stands_on_dynamic_body(const vehicle_data *car) {
    bool dynamic = false;
    for (int i = 0; i < wheel_count_of(car); i++) {
        dynamic |= WHEEL(i, ground.inverse_mass) > 0;
    }
    return dynamic;
}

/* Whether a moving kinematic body is under any of its wheels. */
static bool is_carried(const vehicle_data *car) {
    bool carried = false;
    for (int i = 0; i < wheel_count_of(car); i++) {
        carried |= WHEEL(i, ground.inverse_mass) == 0 && WHEEL(i, state.load) > 0 &&
                   dv_length2(WHEEL3(i, ground.velocity)) > 0;
    }
    return carried;
}

static bool stands_on_moving_body(const vehicle_data *car) {
    return stands_on_dynamic_body(car) || is_carried(car);
}

/* A vehicle that `leans` or stands on other bodies is shaken by the solver's error. Its wheels then
 * need only have stopped turning. */
static bool wheels_are_still(const vehicle_data *car, bool leans) {
    bool still = CAR(state.throttle) == 0 && CAR(state.boost) == 0;
    for (int i = 0; still && i < wheel_count_of(car); i++) {
        float slip = fabsf(WHEEL(i, state.slip[0])) + fabsf(WHEEL(i, state.slip[1]));
        still = fabsf(WHEEL(i, state.omega)) * WHEEL(i, settings.radius) < STILL_SPEED &&
                (leans || (fabsf(WHEEL(i, state.travel_rate)) < STILL_SPEED &&
                           (slip < STILL_SPEED || WHEEL(i, state.load) == 0)));
    }
    return still;
}

/* Whether anything goes on inside a standing vehicle. A tyre hook may change its mind at any time.
 */
static bool is_changing(const vehicle_data *car) {
    const block *cars = car->block;
    const powertrain_rows *powertrain = cars->pieces[PIECE_POWERTRAIN];
    const arcade_rows *aids = cars->pieces[PIECE_ARCADE];
    int lane = car->lane;
    bool changing = (aids && aids->state.overturned[lane] > 0) || is_easing(car) ||
                    fabsf(CAR(state.steering) - CAR(state.steer)) > 1e-4F ||
                    fabsf(CAR(state.revs_change)) > STEADY_REVS ||
                    (CAR(state.charge) < 1 && CAR(settings.boost_refill) > 0) ||
                    (powertrain && powertrain->state.pressure[lane] > 1e-3F);
    for (int i = 0; i < wheel_count_of(car); i++) {
        changing |= law_of(&cars->layout, i) == LAW_HOOK;
    }
    return changing;
}

static bool wants_to_sleep(const vehicle_data *car, bool leans) {
    return wheels_are_still(car, leans) && !chassis_state(car)->stays_awake && !is_carried(car) &&
           !is_changing(car);
}

static bool is_parked(void *context, uint32_t index) {
    const world_fleet *all = context;
    vehicle_data *car = all->by_body[index];
    const tsp_rigid *chassis = &all->step->rigids[index];
    dvec3 corner = dv_add(chassis->position, dm_apply(&chassis->axes, WHEEL3(0, settings.hub)));
    if (dv_distance(corner, car->state.rest_point) > REST_RADIUS) {
        car->state.rest_point = corner;
        return false;
    }
    bool drifts = CAR(state.touching) == 0 && dv_length2(chassis->held_force) == 0 &&
                  dv_length2(chassis->velocity) + dv_length2(chassis->spin) > 0;
    bool leans = dv_length2(chassis->held_force) > 0 || stands_on_dynamic_body(car);
    return !drifts && wants_to_sleep(car, leans);
}

static void fell_asleep(void *context, uint32_t index) {
    choose_groups(((world_fleet *)context)->by_body[index], true);
}

static void woke(void *context, uint32_t index) {
    const world_fleet *all = context;
    vehicle_data *car = all->by_body[index];
    if (is_low_rate(entry_of(car)->group)) {
        car->state.last_seconds -= seconds_left_to_coast(car);
        chassis_state(car)->periods_to_wait = PERIODS_AFTER_WAKING;
    }
    choose_groups(car, false);
    if (all->wheels_are_solved) {
        /* Its wheels have missed this step, so its weight must be carried for them. */
        tsp_rigid *chassis = &all->step->rigids[index];
        chassis->force = dv_add_scaled(chassis->force, all->step->gravity, -chassis->mass);
    }
}

void tspi_open_activity(world_fleet *all) {
    all->fleet->period = tsp_world_coasting_period(all->world);
    tsp_world_set_chassis_owner(all->world,
                                &(tsp_chassis_owner){all, is_parked, fell_asleep, woke});
}

void tspi_wake_chassis(vehicle_data *car) {
    tsp_body_wake(world_of(car->fleet)->world, car->body);
}

void tspi_prefetch_block(const block *cars) {
    for (int lane = 0; lane < cars->count; lane++) {
        prefetch_bytes(cars->vehicles[lane], offsetof(vehicle_data, engine_data));
    }
    for (int lane = 0; lane < cars->count; lane++) {
        const vehicle_data *car = cars->vehicles[lane];
        prefetch_bytes(car->supports, (size_t)wheel_count_of(car) * sizeof(wheel_support));
        tsp_chassis_prefetch(world_of(car->fleet)->world, car->body.index);
    }
}

void tspi_restore_activity(vehicle_data *car) {
    world_fleet *all = world_of(car->fleet);
    all->any_low_rate |= chassis_state(car)->low_rate || chassis_state(car)->periods_to_wait > 0;
    choose_groups(car,
                  chassis_state(car)->frozen || tsp_body_get_state(all->world, car->body).asleep);
}

static void try_coasting(vehicle_data *car, int group) {
    tsp_chassis_state *state = chassis_state(car);
    if (state->periods_to_wait > 0) {
        state->periods_to_wait--;
    } else if (state->low_rate && !car->after_driver && !stands_on_moving_body(car) &&
               !wants_to_sleep(car, false) &&
               tsp_chassis_try_coasting(world_of(car->fleet)->world, car->body.index, group)) {
        choose_groups(car, true);
    }
}

void tspi_step_low_rate(world_fleet *all) {
    tsp_fleet *fleet = all->fleet;
    int group = FIRST_LOW_RATE_GROUP + (int)fleet->turn;
    for (size_t i = 0; i < fleet->entry_count; i++) {
        if (fleet->entries[i].group == FULL_RATE_GROUP && low_rate_group_of(fleet, i) == group) {
            try_coasting(fleet->entries[i].car, group);
        }
    }
    fleet->group = group;
    tsp_fleet_step(fleet, all->step->seconds * fleet->period);
    fleet->group = FULL_RATE_GROUP;
    fleet->turn_taken = true;
    for (size_t i = 0; i < fleet->entry_count; i++) {
        vehicle_data *car = fleet->entries[i].car;
        if (i + PREFETCH_DISTANCE < fleet->entry_count &&
            fleet->entries[i + PREFETCH_DISTANCE].group == group) {
            tsp_chassis_prefetch(all->world, fleet->entries[i + PREFETCH_DISTANCE].car->body.index);
        }
        if (fleet->entries[i].group == group) {
            tsp_chassis_take_long_step(all->world, car->body.index);
            /* It falls asleep only at the full rate. */
            if (wants_to_sleep(car, false) || (car->block->pushes && stands_on_moving_body(car))) {
                tspi_wake_chassis(car);
            }
        }
    }
}

/* Burns a sleeping vehicle's fuel and cools its tyres, as steps at a standstill would. */
static void idle(vehicle_data *car, float seconds) {
    powertrain_rows *engine = car->block->pieces[PIECE_POWERTRAIN];
    tread_rows *treads = car->block->pieces[PIECE_TREAD];
    int lane = car->lane;
    for (int i = 0; treads && i < wheel_count_of(car); i++) {
        float *temperature = &treads[i].state.temperature[lane];
        float excess = *temperature - treads[i].settings.air_temperature[lane];
        *temperature += treads[i].settings.warms[lane] *
                        TREAD_WARMING(0, excess, treads[i].settings.cooling[lane],
                                      treads[i].settings.heat_capacity[lane], seconds);
    }
    if (engine && engine->state.fuel[lane] > 0) {
        float burnt = engine->settings.idle_flow[lane] * seconds;
        engine->state.fuel[lane] = at_least(engine->state.fuel[lane] - burnt, 0);
        if (engine->state.fuel[lane] == 0) {
            tspi_wake_chassis(car); /* for its engine to stop */
        }
    }
}

void tspi_idle_sleepers(const world_fleet *all) {
    double seconds = floor(all->step->time + all->step->seconds) - floor(all->step->time);
    for (size_t b = 0; seconds > 0 && b < all->fleet->block_count; b++) {
        const block *cars = all->fleet->blocks[b];
        bool idles = cars->pieces[PIECE_POWERTRAIN] || cars->pieces[PIECE_TREAD];
        for (int lane = 0; idles && lane < cars->count; lane++) {
            vehicle_data *car = cars->vehicles[lane];
            if (entry_of(car)->group == RESTING_GROUP && !chassis_state(car)->frozen) {
                idle(car, (float)seconds);
            }
        }
    }
}

/* Turns, lifts and steers one wheel of each vehicle in a block, at the rates of its last step. */
static void coast_wheel(wheel_rows *restrict wheel, float seconds) {
    wheel_state *state = &wheel->state;
    for (int lane = 0; lane < BLOCK; lane++) {
        float turn = state->omega[lane] * seconds;
        float steer = state->steer_rate[lane] * seconds;
        float sine = state->steer_sine[lane] + steer * state->steer_cosine[lane];
        float cosine = state->steer_cosine[lane] - steer * state->steer_sine[lane];
        float scale = (3 - (sine * sine + cosine * cosine)) / 2;
        /* Adding and subtracting 1.5 · 2²³ rounds a float to a whole number. */
        float angle = state->angle[lane] + turn;
        float whole_turns = (angle * (float)(1 / TSP_TAU) + 0x1.8p23F) - 0x1.8p23F;
        state->angle[lane] = angle - whole_turns * (float)TSP_TAU;
        wheel->turned[lane] += turn;
        state->travel[lane] += state->travel_rate[lane] * seconds;
        state->steer_sine[lane] = sine * scale;
        state->steer_cosine[lane] = cosine * scale;
    }
}

void tspi_coast_wheels(const world_fleet *all) {
    for (size_t b = 0; b < all->fleet->block_count; b++) {
        block *cars = all->fleet->blocks[b];
        for (int i = 0; is_low_rate(cars->group) && i < cars->layout.wheel_count; i++) {
            coast_wheel(&cars->wheels[i], (float)all->step->seconds);
        }
    }
}

tsp_activity tsp_vehicle_activity(const tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, TSP_ACTIVITY_FULL_RATE);
    int group = entry_of(car)->group;
    if (group == RESTING_GROUP) {
        return chassis_state(car)->frozen ? TSP_ACTIVITY_FROZEN : TSP_ACTIVITY_ASLEEP;
    }
    return is_low_rate(group) ? TSP_ACTIVITY_LOW_RATE : TSP_ACTIVITY_FULL_RATE;
}

/* Finds the head of a vehicle's train. */
static tsp_result find_train(const tsp_vehicle *vehicle, vehicle_data **head) {
    RESOLVE(car, vehicle, NULL, TSP_STALE_ID);
    if (car->fleet->engine != &tspi_world_engine) {
        return REFUSE(TSP_INVALID, "only a vehicle in the built-in world can sleep, be frozen or "
                                   "step at a low rate");
    }
    while (car->tractor) {
        car = car->tractor;
    }
    *head = car;
    return TSP_OK;
}

tsp_result tsp_vehicle_allow_sleep(tsp_vehicle *vehicle, bool allowed) {
    vehicle_data *head = NULL;
    TRY(find_train(vehicle, &head));
    for (vehicle_data *car = head; car; car = car->trailer) {
        chassis_state(car)->stays_awake = !allowed;
        if (!allowed) {
            wake_vehicle(car);
        }
    }
    return TSP_OK;
}

tsp_result tsp_vehicle_set_low_rate(tsp_vehicle *vehicle, bool low_rate) {
    vehicle_data *head = NULL;
    TRY(find_train(vehicle, &head));
    for (vehicle_data *car = head; car; car = car->trailer) {
        chassis_state(car)->low_rate = low_rate;
        world_of(car->fleet)->any_low_rate |= low_rate;
        if (!low_rate && is_low_rate(entry_of(car)->group)) {
            tspi_wake_chassis(car);
        }
    }
    return TSP_OK;
}

tsp_result tsp_vehicle_set_frozen(tsp_vehicle *vehicle, bool frozen) {
    vehicle_data *head = NULL;
    TRY(find_train(vehicle, &head));
    if (head->fleet->in_tick) {
        return REFUSE(TSP_WRONG_STATE, "a vehicle cannot be frozen or thawed inside a tick");
    }
    for (const vehicle_data *car = head; frozen && car; car = car->trailer) {
        int hitches = (car->tractor != NULL) + (car->trailer != NULL);
        if (tsp_chassis_joint_count(world_of(car->fleet)->world, car->body.index) > hitches) {
            return REFUSE(TSP_INVALID, "the vehicle cannot be frozen while a joint connects it to "
                                       "a body that moves; destroy that joint first");
        }
    }
    for (vehicle_data *car = head; car; car = car->trailer) {
        tsp_chassis_set_frozen(world_of(car->fleet)->world, car->body.index, frozen);
        tspi_restore_activity(car);
    }
    return TSP_OK;
}
