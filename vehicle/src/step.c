/* The vehicles' part in a tick: feeding the kernel, and acting on what it finds. */
#include "fleet.h"

#include <string.h>

/* s in the air before coming down counts as a landing. */
#define LEAST_FLIGHT 0.15F

static void each_vehicle(const fleet *all, void (*visit)(tsp_vehicle *, const tsp_step *)) {
    for (size_t b = 0; b < all->block_count; b++) {
        for (int lane = 0; lane < all->blocks[b]->count; lane++) {
            visit(all->blocks[b]->vehicles[lane], all->step);
        }
    }
}

/* When the list is full, impacts, landings and shifts push out skids. */
static bool make_room(tsp_vehicle *vehicle, tsp_vehicle_event_kind kind) {
    for (size_t i = vehicle->event_count; kind > TSP_VEHICLE_SKID_END && i-- > 0;) {
        if (vehicle->events[i].kind <= TSP_VEHICLE_SKID_END) {
            memmove(&vehicle->events[i], &vehicle->events[i + 1],
                    (--vehicle->event_count - i) * sizeof(tsp_vehicle_event));
            return true;
        }
    }
    return false;
}

void tspi_vehicle_event(tsp_vehicle *vehicle, double time, tsp_vehicle_event_kind kind, int index,
                        float size) {
    const fleet *all = vehicle->fleet;
    if (vehicle->event_tick != all->ticks) {
        vehicle->event_tick = all->ticks;
        vehicle->event_count = 0;
    }
    if (vehicle->event_count == event_capacity(wheel_count_of(vehicle)) &&
        !make_room(vehicle, kind)) {
        return;
    }
    size_t place = vehicle->event_count++;
    for (; place > 0 && vehicle->events[place - 1].time > time; place--) {
        vehicle->events[place] = vehicle->events[place - 1];
    }
    double fraction = dclamp((time - all->step->tick_time) / all->step->tick_seconds, 0, 1);
    vehicle->events[place] = (tsp_vehicle_event){time, (float)fraction, kind, index, size};
}

static void report_skids(tsp_vehicle *vehicle, uint32_t skidding, double time) {
    for (int i = 0; i < wheel_count_of(vehicle); i++) {
        if ((skidding ^ vehicle->state.skidding) >> i & 1U) {
            tsp_vehicle_event_kind kind =
                skidding >> i & 1U ? TSP_VEHICLE_SKID : TSP_VEHICLE_SKID_END;
            tspi_vehicle_event(vehicle, time, kind, i, skid_speed(vehicle, i));
        }
    }
    vehicle->state.skidding = skidding;
}

static void report_landing(tsp_vehicle *vehicle, const tsp_rigid *rigid, double time) {
    int first = 0;
    for (int i = 1; i < wheel_count_of(vehicle); i++) {
        first = WHEEL(i, state.load) > WHEEL(first, state.load) ? i : first;
    }
    dvec3 velocity = dv_sub(rigid->velocity, WHEEL3(first, ground.velocity));
    double closing = -dv_dot(velocity, WHEEL3(first, ground.normal));
    tspi_vehicle_event(vehicle, time, TSP_VEHICLE_LANDING, first, (float)dmax(closing, 0));
}

static void read_chassis(car_inputs *in, int lane, const tsp_rigid *rigid) {
    column_put(in->axes[0], lane, rigid->axes.x);
    column_put(in->axes[1], lane, rigid->axes.y);
    column_put(in->axes[2], lane, rigid->axes.z);
    column_put(in->velocity, lane, rigid->velocity);
    column_put(in->spin, lane, rigid->spin);
    /* Without last step's joints and contacts, a trailer would drag a parked car. */
    column_put(in->force, lane, dv_add(rigid->force, rigid->held_force));
    column_put(in->torque, lane, dv_add(rigid->torque, rigid->held_torque));
}

static void take_result(tsp_vehicle *vehicle, car_outputs *out, const tsp_step *step) {
    tsp_rigid *rigid = &step->rigids[vehicle->body.index];
    int lane = vehicle->lane;
    rigid->force = dv_add(rigid->force, column_get(out->force, lane));
    rigid->torque = dv_add(rigid->torque, column_get(out->torque, lane));
    vehicle->state.distance += (double)out->speed[lane] * vehicle->state.last_seconds;
    vehicle->state.last_seconds = (float)step->seconds;
    uint32_t skidding = (uint32_t)CAR(state.skidding);
    if (skidding != vehicle->state.skidding) {
        report_skids(vehicle, skidding, step->time);
    }
    if (CAR(state.touching) == 0) {
        vehicle->state.air_time += (float)step->seconds;
        return;
    }
    if (vehicle->state.air_time >= LEAST_FLIGHT) {
        report_landing(vehicle, rigid, step->time);
    }
    vehicle->state.air_time = 0;
}

/* Idle lanes are computed too, and stale numbers there could be slow ones. */
static void clear_inputs(const block *cars, car_inputs *in) {
    if (has_few(cars)) {
        for (size_t at = 0; at < sizeof *in; at += sizeof(row)) {
            memset((char *)in + at, 0, 4 * sizeof(float));
        }
    } else if (cars->count < BLOCK) {
        memset(in, 0, sizeof *in);
    }
}

static void step_blocks(void *context, size_t first, size_t end) {
    const fleet *all = context;
    const tsp_step *step = all->step;
    exchange io;
    for (size_t b = first; b < end; b++) {
        block *cars = all->blocks[b];
        bool pushes = false;
        clear_inputs(cars, &io.in);
        for (int lane = 0; lane < cars->count; lane++) {
            tsp_vehicle *vehicle = cars->vehicles[lane];
            read_chassis(&io.in, lane, &step->rigids[vehicle->body.index]);
            pushes |= tspi_find_ground(vehicle, step, &io);
            if (cars->build.driven) {
                tspi_run_gearbox(vehicle, step);
            }
        }
        cars->pushes = pushes;
        (has_few(cars) ? KERNEL_PICK(tspi_step_few, all->simd)
                       : KERNEL_PICK(tspi_step_many, all->simd))(cars, &io, (float)step->seconds,
                                                                 dv_to_float(step->gravity));
        for (int lane = 0; lane < cars->count; lane++) {
            take_result(cars->vehicles[lane], &io.out, step);
        }
    }
}

void tspi_fleet_begin_tick(void *context, const tsp_step *step) {
    (void)step;
    fleet *all = context;
    all->ticks++;
    for (size_t b = 0; b < all->block_count; b++) {
        for (int i = 0; i < all->blocks[b]->build.wheel_count; i++) {
            memset(all->blocks[b]->wheels[i].turned, 0, sizeof(row));
        }
    }
}

void tspi_fleet_before_step(void *context, const tsp_step *step) {
    fleet *all = context;
    all->step = step;
    if (all->scripted) {
        each_vehicle(all, tspi_take_controls);
    }
    run_job(all->host, all->block_count, step_blocks, all);
    for (size_t b = 0; b < all->block_count; b++) {
        for (int lane = 0; all->blocks[b]->pushes && lane < all->blocks[b]->count; lane++) {
            tspi_push_ground(all->blocks[b]->vehicles[lane], step);
        }
    }
}

static void observe(tsp_vehicle *vehicle, const tsp_step *step) {
    if (vehicle->observer) {
        vehicle->observer(vehicle->observer_user, vehicle, step->time + step->seconds);
    }
}

void tspi_fleet_after_step(void *context, const tsp_step *step) {
    fleet *all = context;
    all->step = step;
    if (all->observed) {
        each_vehicle(all, observe);
    }
}

static void draw(tsp_vehicle *vehicle, const tsp_step *step) {
    (void)step;
    tspi_write_wheel_nodes(vehicle);
}

void tspi_fleet_end_tick(void *context, const tsp_step *step) {
    fleet *all = context;
    all->step = step;
    size_t count;
    const tsp_contact_event *contacts = tsp_world_events(all->world, &count);
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < 2 && contacts[i].kind == TSP_CONTACT_IMPACT; side++) {
            tsp_vehicle *vehicle = tspi_vehicle_of(all, side ? contacts[i].b : contacts[i].a);
            if (vehicle) {
                tspi_vehicle_event(vehicle, contacts[i].time, TSP_VEHICLE_IMPACT, (int)i,
                                   contacts[i].speed);
            }
        }
    }
    if (all->scene) {
        each_vehicle(all, draw);
    }
}
