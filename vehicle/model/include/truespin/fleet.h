/** @file
 *  Vehicles in a physics engine of your own. This needs no ODE.
 *
 *  Your engine owns each chassis as an ordinary rigid body, and answers four callbacks. A fleet
 *  holds one vehicle or thousands, and steps them together. In each step of your engine:
 *
 *      tsp_fleet_step(fleet, seconds);   // casts the wheels, and applies forces
 *      ...                               // your engine steps by `seconds`
 *      tsp_fleet_end_tick(fleet);        // writes the nodes, if there is a scene
 *
 *  vehicle_model.h places, drives and reads the vehicles, just as in the built-in world. */
#ifndef TRUESPIN_FLEET_H
#define TRUESPIN_FLEET_H

#include <truespin/vehicle_change.h>
#include <truespin/wheel_cast.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most substeps in one tsp_fleet_step(). */
#define TSP_MAX_SUBSTEPS 10000

/** The vehicles of one physics world. */
typedef struct tsp_fleet tsp_fleet;

/** A rigid body of your engine. Vectors are in the world's frame. */
typedef struct tsp_body_motion {
    tsp_dvec3 position;          /**< m, of the centre of mass */
    tsp_quat rotation;           /**< of a chassis: from the vehicle's own frame to the world's */
    tsp_vec3 velocity;           /**< m/s, of the centre of mass */
    tsp_vec3 angular_velocity;   /**< rad/s */
    float inverse_mass;          /**< 1/kg; 0 for a kinematic body */
    tsp_vec3 inverse_inertia[3]; /**< the tensor's columns, in 1/(kg·m²); 0 for a kinematic body */
} tsp_body_motion;

/** The ground that a wheel found. It starts as no hit, on dry asphalt that does not move. */
typedef struct tsp_wheel_contact {
    bool found;               /**< whether anything was hit; if not, the rest is ignored */
    bool moves;               /**< the body is dynamic or kinematic */
    tsp_body_id body;         /**< what was hit */
    tsp_dvec3 point;          /**< m, on the ground */
    tsp_dvec3 normal;         /**< of the ground there, on the wheel's side */
    float grip;               /**< scales the tyre's grip, 0 to 100 */
    float rolling_resistance; /**< adds to the tyre's, 0 to 10 */
    uint32_t tag;             /**< yours; it comes back in tsp_wheel_state */
} tsp_wheel_contact;

/** The settings of a fleet, and the callbacks into your engine. The first four must be set. If
 *  `host` has threads, `get_body` and `cast_wheels` are called from several of them at once. */
typedef struct tsp_fleet_def {
    tsp_stamp stamp;  /**< see tsp_stamp */
    tsp_host host;    /**< memory, warnings, threads and the instruction set */
    tsp_scene *scene; /**< where the vehicles' nodes go; NULL, the default, for none */
    tsp_vec3 gravity; /**< m/s², as your engine applies it; 9.81 down by default */
    double step_hz;   /**< a longer step than 1 ÷ this is split into substeps; 60 by default */
    void *user;       /**< passed to each callback */
    /** Describes a chassis, or a body that a wheel has hit and that moves. */
    void (*get_body)(void *user, tsp_body_id body, tsp_body_motion *motion);
    /** Puts a chassis at that pose, with those velocities, when its vehicle is placed. */
    void (*move_body)(void *user, tsp_body_id body, const tsp_body_motion *motion);
    /** Finds the first thing but `chassis` that each cast meets. Either sweep a wheel or a ball by
     *  `length`, or cast a ray for `length` + 2 · `radius`. */
    void (*cast_wheels)(void *user, tsp_body_id chassis, const tsp_wheel_cast *casts, size_t count,
                        tsp_wheel_contact *contacts);
    /** Adds a force at a dynamic body's centre of mass, and a torque, for the coming step. */
    void (*apply_force)(void *user, tsp_body_id body, tsp_vec3 force, tsp_vec3 torque);
    /** m, 0.01 by default: nodes get keys inside a tick, so as to be drawn within this and 1° of
     *  each substep. With 0 they get none. */
    float key_tolerance;
    /** Optional, and called only in steps that have substeps. Finds the first thing that a chassis
     *  would strike if it moved by `motion` without turning, and returns how far it gets, in m;
     *  that is negative if the two overlap already. With it, no long step ends deep inside a wall
     *  or another vehicle. */
    float (*sweep_chassis)(void *user, tsp_body_id chassis, tsp_vec3 motion,
                           tsp_wheel_contact *contact);
} tsp_fleet_def;

/** Earth's gravity, 60 steps a second, no scene and no callbacks. */
TSP_API tsp_fleet_def tsp_default_fleet_def(void);

/** Makes a fleet with no vehicles. Fails with TSP_INVALID if a callback is missing. */
TSP_API tsp_result tsp_fleet_create(const tsp_fleet_def *def, tsp_fleet **fleet, tsp_error *error);

/** Destroys a fleet and its vehicles, but not your bodies or the nodes. Does nothing for NULL. */
TSP_API void tsp_fleet_destroy(tsp_fleet *fleet);

/** Makes a vehicle of a dynamic body that has the mass, the centre of mass and the inertia of
 *  `def->chassis`. If the definition has a hitch, `trailer` is the body for `def->trailer`, and you
 *  make the joint between the two; otherwise `trailer` is ignored. A body can belong to only one
 *  vehicle. */
TSP_API tsp_result tsp_fleet_add(tsp_fleet *fleet, const tsp_vehicle_def *def, tsp_body_id chassis,
                                 tsp_body_id trailer, tsp_vehicle **vehicle, tsp_error *error);

/** Simulates the vehicles over your engine's next step, and begins a tick if none is running.
 *
 *  A long step is taken in substeps, on a prediction of each chassis, and its net impulse is
 *  applied as one force. Drivers and observers are called in each substep, and see the prediction.
 *  A vehicle whose body or contacts are not finite gets no force, and the call then fails with
 *  TSP_NOT_FINITE after it has stepped the others. */
TSP_API tsp_result tsp_fleet_step(tsp_fleet *fleet, double seconds);

/** Ends the tick, after one or more steps of your engine. Events and turned angles then hold until
 *  the next tsp_fleet_step(). With a scene, it writes the nodes, and fails after doing so unless
 * the scene is in a tick of the same length. */
TSP_API tsp_result tsp_fleet_end_tick(tsp_fleet *fleet);

/** The sum of the steps, in s: the clock of timed controls, drivers and events. */
TSP_API double tsp_fleet_time(const tsp_fleet *fleet);

/** Sets that clock between ticks. When you roll back, give it the time at which you saved. */
TSP_API tsp_result tsp_fleet_set_time(tsp_fleet *fleet, double time);

/** The bytes that tsp_vehicle_save() writes now. It may grow when the vehicle is changed. */
TSP_API size_t tsp_vehicle_saved_size(const tsp_vehicle *vehicle);

/** Between ticks, saves all of one vehicle's state but its body, which is your engine's to save.
 *  Fails with TSP_LIMIT if `size` is under tsp_vehicle_saved_size(). */
TSP_API tsp_result tsp_vehicle_save(const tsp_vehicle *vehicle, void *bytes, size_t size);

/** Rolls a vehicle back to what was saved from it, or from one that was made from the same
 *  definition, with any changes and damage that it had then. It drops the timed controls. Restore
 *  the body first, with its mass. Other bytes are refused with TSP_BAD_FORMAT. */
TSP_API tsp_result tsp_vehicle_restore(tsp_vehicle *vehicle, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
