#include "simulator.h"

const simulator *const SIMULATORS[MOST_SIMULATORS + 1] = {
    &TRUESPIN_SIMULATOR,
#ifdef WITH_BULLET
    &BULLET_SIMULATOR,
#endif
#ifdef WITH_JOLT
    &JOLT_SIMULATOR,
#endif
};

course plain_course(const tsp_vehicle_def *car, size_t car_count) {
    tsp_world_def world = tsp_default_world_def();
    return (course){.car = car,
                    .car_count = car_count,
                    .gravity = world.gravity,
                    .step_hz = world.step_hz,
                    .host = world.host};
}

tsp_vehicle_def compared_car(void) {
    tsp_vehicle_def car;
    tsp_builtin_vehicle("reference", &car, NULL);
    tsp_vehicle_def van = tsp_default_vehicle_def();
    car.engine = van.engine;
    car.clutch = van.clutch;
    car.gearbox = van.gearbox;
    /* As the peers have it. */
    car.chassis.boxes[0].centre = car.chassis.centre_of_mass;
    return car;
}

float throttle_for(float speed, float wanted) {
    return fminf(fmaxf(0.5F * (wanted - speed), 0), 0.5F);
}
