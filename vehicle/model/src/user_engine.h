/* What a vehicle keeps in a physics engine of the user's. user_step.c says how it is used. */
#ifndef VEHICLE_USER_ENGINE_H
#define VEHICLE_USER_ENGINE_H

#include "internal.h"

typedef struct velocities {
    dvec3 linear, angular;
} velocities;

/* What is remembered from step to step, for the chassis and for each wheel. */
typedef struct carried_state {
    velocities owed;
    velocities expected; /* the body's, had only gravity and the model's force acted */
    double seconds;      /* of the last step; 0 after the vehicle was placed */
    struct ground_memory {
        double speed; /* m/s of a dynamic body along the normal, at the last step's start */
        double load;  /* N on it, averaged over that step */
    } wheels[];
} carried_state;

/* What is not saved: the chassis' node, and the work of one step. It follows the carried_state. */
typedef struct prediction {
    tsp_node_id node; /* at the centre of mass */
    tsp_rigid chassis;
    dmat3 start_axes;
    velocities start; /* the body's, without what is owed */
    velocities mean;
    bool bad_body, bad_contact; /* the engine gave numbers that are not finite */
    struct ground_step {
        dvec3 arm;      /* from the centre of mass of the dynamic body under the wheel to the hit */
        double support; /* m/s² along the normal that contacts and joints give that body there */
    } wheels[];
} prediction;

static inline size_t state_size(int wheels) {
    return sizeof(carried_state) + (size_t)wheels * sizeof(struct ground_memory);
}

static inline size_t data_size(int wheels) {
    return state_size(wheels) + sizeof(prediction) + (size_t)wheels * sizeof(struct ground_step);
}

static inline prediction *prediction_of(const vehicle_data *car) {
    return (prediction *)((char *)car->engine_data + state_size(wheel_count_of(car)));
}

static inline void forget_last_step(vehicle_data *car) {
    memset(car->engine_data, 0, state_size(wheel_count_of(car)));
}

static inline void add_owed_velocity(const vehicle_data *car, tsp_rigid *chassis) {
    const carried_state *carried = car->engine_data;
    chassis->velocity = dv_add(chassis->velocity, carried->owed.linear);
    chassis->spin = dv_add(chassis->spin, carried->owed.angular);
}

/* user_engine.c */

/* Asks the engine for a body. One that makes no sense becomes a body at rest, and false is
 * returned. */
bool tspi_get_user_body(const tsp_fleet *fleet, tsp_body_id id, tsp_rigid *body);

/* A chassis as the engine has it, with the mass and inertia of its definition. */
bool tspi_get_user_chassis(const vehicle_data *car, tsp_rigid *chassis);

/* Casts through the engine, and makes what it found safe to use. Returns false if a contact was not
 * finite; that one counts as a miss. */
bool tspi_cast_user_wheels(const vehicle_data *car, const tsp_wheel_cast *casts, int count,
                           tsp_wheel_contact *contacts);

/* user_step.c: the engine_hooks of a step. */
void tspi_begin_user_step(tsp_fleet *fleet);
tsp_rigid *tspi_find_user_ground(vehicle_data *car, block_io *io);
tsp_result tspi_end_user_substep(tsp_fleet *fleet);

#endif
