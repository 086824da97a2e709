/* Works out from a car's definition how hard a driver can corner, brake and accelerate in it. */
#include "line.h"

/* The shares of the tyres' peak that a driver of full skill uses. The rest is for keeping on the
 * line. */
#define CORNERING_SHARE 0.87F
#define BRAKING_SHARE 0.78F
#define ROLLOVER_SHARE 0.7F
#define LOCK_SHARE 0.55F     /* of a lock that shrinks with speed; understeer takes the rest */
#define LEAN_SHARE 0.68F     /* of the cornering that a two-wheeler's greatest lean would give */
#define TRAILER_SHARE 0.6F   /* of the cornering grip, with a trailer */
#define BRAKES_SHARE 0.9F    /* of the brakes' torque */
#define DOWNFORCE_SHARE 0.8F /* of the downforce, which the axles do not share evenly */
#define UNSKILLED_SHARE 0.6F /* of all these limits, at a skill of 0 */
#define REVS_SHARE 0.98F     /* of the engine's highest speed */

/* Without driving aids a locked or spinning wheel spins the car, so drivers use less grip. */
#define NO_ABS_SHARE 0.65F
#define NO_TRACTION_CONTROL_SHARE 0.7F

/* The ratio of braking to cornering, which keeps a tall or towing car gentle. */
#define MAX_BRAKING_RATIO 1.2F
#define MAX_DRIVEN_SHARE 0.8F    /* of the weight that counts as being on the driven wheels */
#define RIDER_BRAKING_SHARE 0.3F /* keeps a two-wheeler's rear wheel loaded enough to steer */
#define MAX_SPEED 150            /* m/s */

/* A tyre's peak is looked for at these slip angles. */
#define SLIP_STEP 0.01F /* rad */
#define SLIP_SAMPLES 30
#define PEAK_GAIN 1.005F /* a larger slip angle counts only if it multiplies the force by this */

/* An axle's sideways force ÷ its load at rest, at a slip angle. Its wheels carry `loads` times that
 * load, and the share `transfer` of it has moved to the outer one. Each tyre is averaged over both
 * directions. */
static float axle_grip(const tsp_vehicle_def *car, int axle, float angle, float grip, float loads,
                       float transfer) {
    float rest = def_rest_load(car, axle);
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        tsp_tyre_slip slip = {.angle = i % 2 ? angle : -angle,
                              .load = rest * loads * (i < 2 ? 1 + transfer : 1 - transfer),
                              .grip = grip * car->axles[axle].grip_scale};
        float force = tsp_tyre_steady_force(def_tyre(car, axle), rest, slip).left;
        sum += i % 2 ? force : -force;
    }
    return fabsf(sum) / (4 * rest);
}

/* The share of an axle's load that moves to its outer wheel in each g of cornering. The axles share
 * the roll moment by their stiffness in roll. */
static float transfer_per_g(const tsp_vehicle_def *car, int axle) {
    float own = 0;
    float all = 0;
    for (int i = 0; i < car->chassis.axle_count; i++) {
        float rate = def_suspension(car, i).stiffness + 2 * car->axles[i].anti_roll;
        all += rate * car->axles[i].track * car->axles[i].track;
        own = i == axle ? rate * car->axles[i].track : own;
    }
    tsp_suspension_def front = def_suspension(car, 0);
    float sag =
        clamp((def_rest_load(car, 0) - car->axles[0].preload) / front.stiffness, 0, front.travel);
    float ground = car->axles[0].height + sag - def_wheel(car, 0).radius;
    float moment =
        car->chassis.mass * STANDARD_GRAVITY * at_least(car->chassis.centre_of_mass.y - ground, 0);
    return own > 0 ? moment * own / (all * def_rest_load(car, axle)) : 0;
}

/* Finds the front tyres' cornering stiffness, and the peak of the axle that grips least. Returns
 * the sideways force ÷ load that the worst axle gives once cornering has moved the load, which
 * costs grip because a tyre's friction falls with its load. So does downforce. */
static float measure_tyres(car_limits *limits, const tsp_vehicle_def *car, float grip) {
    const float pressed = 1.5F;
    const float later = 1.25F; /* a tyre with less load peaks at a larger slip angle */
    float cornering = INFINITY;
    float downforce = limits->downforce;
    limits->cornering_stiffness =
        at_least(axle_grip(car, 0, SLIP_STEP, grip, 1, 0) / SLIP_STEP, 0.1F);
    limits->peak_grip = INFINITY;
    for (int axle = 0; axle < car->chassis.axle_count; axle++) {
        float peak = 0.01F;
        float slip = SLIP_STEP;
        for (int i = 1; i <= SLIP_SAMPLES; i++) {
            float found = axle_grip(car, axle, (float)i * SLIP_STEP, grip, 1, 0);
            slip = found > PEAK_GAIN * peak ? (float)i * SLIP_STEP : slip;
            peak = found > PEAK_GAIN * peak ? found : peak;
        }
        float transfer = at_most(transfer_per_g(car, axle) * CORNERING_SHARE * peak, 1);
        cornering = at_most(cornering, axle_grip(car, axle, later * slip, grip, 1, transfer));
        if (peak < limits->peak_grip) {
            float gain = axle_grip(car, axle, slip, grip, pressed, 0) / peak - 1;
            limits->downforce = downforce * clamp(gain / (pressed - 1), 0, 1);
            limits->peak_grip = peak;
            limits->peak_slip = slip;
        }
    }
    return cornering;
}

/* N·m at full throttle, with the pressure that a turbo has at those revs. */
static float steady_torque(const tsp_vehicle_def *car, float rpm) {
    bool has_turbo = car->engine.kind == TSP_ENGINE_COMBUSTION && car->turbo.full_rpm > rpm;
    float flow = has_turbo ? rpm / car->turbo.full_rpm : 1;
    return tsp_engine_torque(&car->engine, rpm) * (1 - car->turbo.share * (1 - flow * flow));
}

/* Finds the top speed, and the acceleration that the best gear gives at each speed. */
static void measure_engine(car_limits *limits, const tsp_vehicle_def *car, float mass,
                           float radius) {
    const tsp_gearbox_def *box = &car->gearbox;
    const tsp_engine_def *engine = &car->engine;
    float top_gear = box->ratios.values[box->ratios.count - 1] * box->final_drive / radius;
    limits->top_speed = at_most(REVS_SHARE * engine->max_rpm * RPM / top_gear, MAX_SPEED);
    mass += (float)def_wheel_count(car) * car->wheel.inertia / (radius * radius);
    bool combustion = engine->kind == TSP_ENGINE_COMBUSTION;
    float stall = combustion ? car->converter.stall_rpm : 0;
    float lowest = combustion ? own_or(stall, car->clutch.launch_rpm) : 0;
    for (size_t i = 0; i < COUNT_OF(limits->engine); i++) {
        float speed = limits->top_speed * (float)i / (ENGINE_SAMPLES - 1);
        for (int gear = 0; gear < box->ratios.count; gear++) {
            float gearing = box->ratios.values[gear] * box->final_drive / radius;
            float rpm = at_least(speed * gearing / RPM, gear ? 0 : lowest);
            if (rpm <= (gear + 1 < box->ratios.count ? at_most(box->shift_up_rpm, engine->max_rpm)
                                                     : engine->max_rpm)) {
                /* A converter multiplies the torque while the engine turns faster than it. */
                float slip = stall > 0 ? 1 - speed * gearing / (at_least(rpm, 1) * RPM) : 0;
                float gain = lerp(1, at_least(car->converter.torque_ratio, 1), slip);
                float pull = gain * steady_torque(car, rpm) * gearing /
                             (mass + engine->inertia * gearing * gearing);
                limits->engine[i] = at_least(limits->engine[i], pull);
            }
        }
    }
}

/* The sideways force ÷ load that would tip the chassis over: half its track ÷ the height of its
 * centre of mass. */
static float rollover_threshold(const tsp_chassis_def *chassis, const tsp_axle_def *axles,
                                float radius) {
    float track = 0;
    for (int i = 0; i < chassis->axle_count; i++) {
        track += axles[i].track / (float)chassis->axle_count;
    }
    return track / 2 / at_least(chassis->centre_of_mass.y - axles[0].height + radius, 0.01F);
}

/* The sideways force ÷ load that a driver of full skill uses. */
static float cornering_limit(const tsp_vehicle_def *car, float grip) {
    float limit = car->lean.enabled ? LEAN_SHARE * det_tanf(car->lean.max_deg * DEGREE)
                                    : ROLLOVER_SHARE * rollover_threshold(&car->chassis, car->axles,
                                                                          car->wheel.radius);
    if (car->hitch.kind != TSP_HITCH_NONE) {
        const tsp_trailer_def *towed = &car->trailer;
        limit = at_most(limit, ROLLOVER_SHARE * rollover_threshold(&towed->chassis, towed->axles,
                                                                   towed->wheel.radius));
        grip *= TRAILER_SHARE;
    }
    return clamp(CORNERING_SHARE * grip, 0.01F, at_least(limit, 0.05F));
}

car_condition tspi_starting_condition(const tsp_vehicle_def *car) {
    car_condition start = {1, car->engine.kind == TSP_ENGINE_COMBUSTION ? car->fuel.mass : 0};
    for (int i = 0; i < car->chassis.axle_count; i++) {
        const tsp_tyre_def *tyre = def_tyre(car, i);
        start.grip = at_most(start.grip,
                             tsp_tyre_grip_factor(tyre, tyre->start_temperature, tyre->start_wear));
    }
    return start;
}

car_limits tspi_car_limits(const tsp_vehicle_def *car, car_condition condition,
                           const tsp_surface *road, float skill) {
    bool tows = car->hitch.kind != TSP_HITCH_NONE;
    float mass = car->chassis.mass + condition.fuel + (tows ? car->trailer.chassis.mass : 0);
    float air = car->aero.air_density / (2 * mass);
    car_limits limits = {
        .drag = air * (car->aero.drag_area + (tows ? car->trailer.aero.drag_area : 0)),
        .downforce = DOWNFORCE_SHARE * air * car->aero.downforce_area,
        .rolling = car->tyre.rolling_resistance + road->rolling_resistance,
        .brakes = BRAKES_SHARE * (car->brakes.torque + (tows ? car->trailer.brakes.torque : 0)) /
                  (car->wheel.radius * mass)};
    float weakest = INFINITY;
    float driven = 0;
    float radius = car->wheel.radius;
    for (int i = 0; i < car->chassis.axle_count; i++) {
        const tsp_axle_def *axle = &car->axles[i];
        weakest = at_most(weakest, axle->grip_scale);
        if (axle->drive > 0 || car->tracks.enabled) {
            driven += axle->grip_scale * def_rest_load(car, i) * (float)wheels_on(axle);
            radius = car->wheel.radius * axle->radius_scale;
        }
    }
    float cornering = measure_tyres(&limits, car, road->grip * condition.grip);
    measure_engine(&limits, car, mass, radius);
    float skill_share = lerp(UNSKILLED_SHARE, 1, skill);
    limits.cornering = skill_share * cornering_limit(car, cornering);
    limits.braking = skill_share * (car->assist.abs ? 1 : NO_ABS_SHARE) *
                     at_most(BRAKING_SHARE * limits.peak_grip,
                             MAX_BRAKING_RATIO * limits.cornering / skill_share);
    limits.traction = (car->assist.traction ? 1 : NO_TRACTION_CONTROL_SHARE) * limits.peak_grip *
                      at_most(driven / (weakest * mass * STANDARD_GRAVITY), MAX_DRIVEN_SHARE);
    limits.steering = car->steering.limit_g > 0
                          ? skill_share * LOCK_SHARE * car->steering.limit_g * STANDARD_GRAVITY
                          : INFINITY;
    int last = car->chassis.axle_count - 1;
    limits.wheelbase = at_least(car->axles[0].position - car->axles[last].position, radius);
    limits.slip_lock = car->lean.enabled ? 0 : car->steering.slip_deg * DEGREE;
    limits.compliance[0] = def_compliance(car, 0);
    limits.compliance[1] = def_compliance(car, last);
    if (car->lean.enabled) {
        /* Neither wheel may lift off the road. */
        limits.traction = at_most(limits.traction, limits.braking);
        limits.braking *= RIDER_BRAKING_SHARE;
        limits.leans = true;
        /* Lean is measured from the vertical, so banking does not raise this limit. */
        limits.steering = limits.cornering * STANDARD_GRAVITY;
    }
    for (size_t i = 0; i < COUNT_OF(limits.engine); i++) {
        limits.engine[i] *= skill_share;
    }
    return limits;
}
