/* Cars on a course, behind one interface for truespin and its peers, so that the benchmark and the
 * steadiness table give each of them the same work. */
#ifndef PEERS_SIMULATOR_H
#define PEERS_SIMULATOR_H

#include <truespin/ground.h>
#include <truespin/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct course {
    const tsp_vehicle_def *car; /* two axles, one box around the centre of mass, rear drive */
    size_t car_count;
    tsp_ground_mesh mesh; /* with indices; the plane y = 0 if it has no triangles */
    tsp_vec3 wall;        /* the size of a static box around the origin, or zeros */
    tsp_vec3 gravity;
    double step_hz; /* a tick is a whole number of steps */
    bool swept;     /* peers use their continuous collision detection, which is slower */
    tsp_host host;  /* for truespin */
} course;

typedef struct car_motion {
    tsp_vec3 position; /* of the centre of mass */
    float speed;       /* forwards */
} car_motion;

typedef struct simulator {
    const char *name;
    void *(*create)(const course *setup);
    void (*destroy)(void *cars);
    /* Sets a car rolling, level, with its tyres at the placement's height. */
    void (*place)(void *cars, size_t car, tsp_placement start);
    /* Only the throttle, the brake and the steering count. */
    void (*control)(void *cars, size_t car, tsp_controls controls);
    void (*tick)(void *cars, double seconds);
    car_motion (*motion)(void *cars, size_t car);
    /* The distance at which a ray, or its ball, first hits, or else its length. Its direction is a
     * unit vector. */
    float (*cast)(void *cars, const tsp_ray *ray);
} simulator;

extern const simulator TRUESPIN_SIMULATOR;
extern const simulator BULLET_SIMULATOR;
extern const simulator JOLT_SIMULATOR;
extern const simulator IN_JOLT_SIMULATOR; /* truespin's vehicles in a Jolt world */

/* A peer's name, version and configuration. */
const char *bullet_build(void);
const char *jolt_build(void);

enum {
    MOST_SIMULATORS = 3
};

/* truespin, then the peers that were built, then NULL. */
extern const simulator *const SIMULATORS[MOST_SIMULATORS + 1];

/* The built-in `reference`, with the van's engine, clutch and automatic gearbox. */
tsp_vehicle_def compared_car(void);

/* The drivetrains differ, so cars are driven to a speed, gently enough not to spin. */
float throttle_for(float speed, float wanted);

/* A plane under Earth's gravity, at 60 steps a second. */
course plain_course(const tsp_vehicle_def *car, size_t car_count);

/* A wheel's hub at full droop, from the centre of mass. */
static inline tsp_vec3 drooped_hub(const tsp_vehicle_def *car, int wheel) {
    const tsp_axle_def *axle = &car->axles[wheel / 2];
    tsp_vec3 hub = tsp_v3((wheel % 2 ? -0.5F : 0.5F) * axle->track, axle->height, axle->position);
    return tsp_vec3_sub(hub, car->chassis.centre_of_mass);
}

#ifdef __cplusplus
}
#endif
#endif
