/* What the model's source files share. */
#ifndef VEHICLE_INTERNAL_H
#define VEHICLE_INTERNAL_H

#include "def.h"

#include "vehicle_model/fleet.h"

/* The rigid body of a vehicle's chassis, as a variable named `chassis`. */
#define GET_CHASSIS(car)                                                                           \
    tsp_rigid chassis_room;                                                                        \
    const tsp_rigid *chassis = (car)->fleet->engine->chassis(car, &chassis_room)

/* Zeroes one vehicle's numbers in `size` bytes of rows. */
static inline void clear_column(void *rows, size_t size, int lane) {
    for (size_t i = 0; i < size / sizeof(row); i++) {
        ((row *)rows)[i][lane] = 0;
    }
}

static inline dvec3 gravity_of(const tsp_fleet *fleet) {
    return dv_from(*fleet->gravity);
}

static inline double distance_of(const vehicle_data *car, const tsp_rigid *chassis) {
    float seconds = car->state.last_seconds - seconds_left_to_coast(car);
    return car->state.distance + dv_length(chassis->velocity) * seconds;
}

/* The true velocity, which includes what the body is owed; see substep_lanes.h. */
static inline dvec3 velocity_of(const vehicle_data *car, const tsp_rigid *chassis) {
    return dv_add(chassis->velocity, column_get(car->block->car->state.owed, car->lane));
}

/* m/s forwards over what the wheels stand on, or last stood on. Each wheel's speed is taken at its
 * contact, so that it is zero for a car that stands on a turning platform. */
static inline float speed_over_ground(const vehicle_data *car, const tsp_rigid *chassis) {
    double speed = dv_dot(velocity_of(car, chassis), chassis->axes.z);
    double sums[2] = {0, 0}; /* of the wheels in the air, and of those on the ground */
    int standing = 0;
    for (int i = 0; i < wheel_count_of(car); i++) {
        dvec3 ground = WHEEL3(i, ground.velocity);
        if (dv_length2(ground) > 0) {
            dvec3 arm = dm_apply(&chassis->axes, WHEEL3(i, state.point));
            sums[WHEEL(i, state.load) > 0] +=
                dv_dot(dv_sub(ground, dv_cross(chassis->spin, arm)), chassis->axes.z);
        }
        standing += WHEEL(i, state.load) > 0;
    }
    return (float)(speed - (standing ? sums[1] / standing : sums[0] / wheel_count_of(car)));
}

/* m/s at which a wheel slides if it is past its grip, or else 0. */
static inline float skid_speed(const vehicle_data *car, int wheel) {
    bool skids = (uint32_t)CAR(state.skidding) >> wheel & 1U;
    return skids ? det_hypotf(WHEEL(wheel, state.slip[0]), WHEEL(wheel, state.slip[1])) : 0;
}

/* kg of fuel that are left. */
static inline float fuel_left(const vehicle_data *car) {
    const powertrain_rows *rows = car->block->pieces[PIECE_POWERTRAIN];
    return rows ? rows->state.fuel[car->lane] : 0;
}

/* m: the radius of the one wheel that would stand for all that the gearbox drives. */
static inline float driven_radius(const vehicle_data *car) {
    float curvature = 0;
    for (int i = 0; i < wheel_count_of(car); i++) {
        curvature += car->block->weights[i][car->lane] / WHEEL(i, settings.radius);
    }
    return 1 / curvature;
}

/* N·m with which the engine resists at `revs` rad/s with the throttle shut. */
static inline float engine_braking(const vehicle_data *car, float revs) {
    return CAR(settings.engine_braking) * at_least(revs - CAR(settings.idle), 0);
}

/* `done` completes "a vehicle cannot be …". */
static inline tsp_result require_between_ticks(const tsp_fleet *fleet, const char *done,
                                               tsp_error *error) {
    if (fleet->in_tick) {
        return FAIL(error, TSP_WRONG_STATE,
                    "a vehicle cannot be %s inside a tick; wait until tsp_world_tick() or "
                    "tsp_fleet_end_tick() returns",
                    done);
    }
    return TSP_OK;
}

/* user_engine.c */
extern const engine_hooks tspi_user_engine;

/* fleet.c */

/* Gives a new vehicle its shared definition, a lane of zeros in a block, and the last place in the
 * fleet's list. Returns false if memory runs out. */
bool tspi_fleet_insert(vehicle_data *car, const tsp_vehicle_def *def);

/* Takes back whichever of those it has, and its handle, and frees it. */
void tspi_fleet_remove(vehicle_data *car);

/* A block that the vehicle could be in with another definition, or NULL if memory runs out. */
block *tspi_block_for(const vehicle_data *car, const tsp_vehicle_def *def);

/* Moves it to that block, with all the rows that both blocks have. The others are zeroed. */
void tspi_move_to_layout(vehicle_data *car, block *to);

/* Moves each vehicle whose step group has changed to a block of its new group. */
tsp_result tspi_regroup(tsp_fleet *fleet);

/* handles.c */

/* Makes sure that a vehicle with that chassis can take a handle. It is false without memory. */
bool tspi_reserve_handle(tsp_fleet *fleet, tsp_body_id body);
void tspi_take_handle(vehicle_data *car);
void tspi_release_handle(const vehicle_data *car);
void tspi_free_handles(const tsp_fleet *fleet);

/* shared_def.c */

/* The fleet's one copy of a definition, or NULL if memory runs out. Releasing NULL does nothing. */
const tsp_vehicle_def *tspi_share_def(tsp_fleet *fleet, const tsp_vehicle_def *def);
void tspi_release_def(tsp_fleet *fleet, const tsp_vehicle_def *def);

/* Shares a saved definition. Tyre hooks are not saved, so it gets the first of the two sets of
 * `hooks` that fits it, or else those of another vehicle with that definition. The names of tyre
 * files come from `like`, which may be NULL. */
struct tyre_hooks;
tsp_result tspi_find_def(tsp_fleet *fleet, const shared_bytes *saved, const tsp_vehicle_def *like,
                         const struct tyre_hooks *hooks, const tsp_vehicle_def **found,
                         tsp_error *error);

/* save.c */
extern const struct vehicle_saver tspi_vehicle_saver;

/* change.c */

/* Wakes a vehicle that has been changed, and tells its listener. */
void tspi_report_change(vehicle_data *car, tsp_change change);

/* vehicle.c */
vehicle_data *tspi_allocate_vehicle(tsp_fleet *fleet, int wheels);
void tspi_destroy_doomed(tsp_fleet *fleet);

/* setup.c */
block_layout tspi_layout_of(const tsp_vehicle_def *def);

/* Fills the vehicle's settings rows from its definition. */
void tspi_vehicle_set_up(vehicle_data *car);

/* powertrain.c */
bool tspi_has_fuel_turbo_or_converter(const tsp_vehicle_def *def);
void tspi_set_up_powertrain(vehicle_data *car);
void tspi_set_fuel(vehicle_data *car, float mass);

/* arcade.c */
bool tspi_has_arcade_piece(const tsp_vehicle_def *def);

/* Adds the aids' force and torque for this substep to the chassis, and sets their countersteer. */
void tspi_run_arcade(vehicle_data *car, tsp_rigid *chassis);
void tspi_read_arcade(const vehicle_data *car, tsp_vehicle_state *state);

/* slipstream.c */
void tspi_set_up_slipstream(vehicle_data *car);

/* Makes room in the grid for `count` vehicles that feel wakes. */
bool tspi_reserve_drafters(tsp_fleet *fleet, size_t count);

/* Finds how deep each of those is in a wake, for this substep. */
void tspi_find_slipstreams(tsp_fleet *fleet);

/* gearbox.c */

/* Chooses the gear for this substep, and looks up the engine's torque. */
void tspi_run_gearbox(vehicle_data *car, car_inputs *in);

/* Puts the engine and gearbox where they would be, had the driven wheels long turned at `speed`. */
void tspi_settle_gearbox(vehicle_data *car, float speed);

/* rad/s at which the driven wheels turn the gearbox's output. */
float tspi_shaft_speed(const vehicle_data *car);

/* Adapts the gear and the revs to a new definition, so that the clutch slips no more than it did.
 * `old_speed` is what tspi_shaft_speed() gave with the definition `old`. */
void tspi_refit_gearbox(vehicle_data *car, const tsp_vehicle_def *old, float old_speed);

/* controls.c */

/* Takes timed controls, asks the driver, and passes the brakes on to trailers. */
void tspi_take_controls(vehicle_data *car);

/* Returns false, and changes nothing, if they are not finite. */
bool tspi_set_controls(vehicle_data *car, const tsp_controls *controls);
tsp_controls tspi_controls_of(const vehicle_data *car);

/* keys.c */

/* The sample of a chassis' node, in an engine that has no nodes of its own. */
tsp_sample tspi_chassis_sample(const vehicle_data *car, const tsp_rigid *chassis);
/* Call it before each substep is solved. */
tsp_result tspi_log_motion(tsp_fleet *fleet);
/* After a step of the engine: spreads the error of the predicted chassis evenly over that step. */
void tspi_correct_log(vehicle_data *car, const tsp_rigid *predicted, const tsp_rigid *real);
/* Call these after the nodes are written, and in this order. */
void tspi_write_chassis_keys(const vehicle_data *car, tsp_node_id node);
void tspi_write_wheel_keys(vehicle_data *car);

/* nodes.c */

/* Names the chassis' nodes, and makes the wheels' under them. */
tsp_result tspi_make_wheel_nodes(vehicle_data *car, const char *prefix);
void tspi_write_wheel_nodes(const vehicle_data *car);
tsp_sample tspi_wheel_sample(const vehicle_data *car, int wheel);

/* place.c */

/* Resets the state to that of a vehicle that rolls at `speed`, with its wheels hanging. */
void tspi_vehicle_restart(vehicle_data *car, float speed);

/* Gives the pieces in the mask `pieces`, whose state is all zeros, the state that they start with.
 * That is on a restart, and when they are switched on while the vehicle drives. */
void tspi_start_pieces(vehicle_data *car, uint32_t pieces);

#endif
