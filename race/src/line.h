/* What racing lines, speed plans and computer drivers share. */
#ifndef RACE_LINE_H
#define RACE_LINE_H

#include <truespin/racing_line.h>

#include "stations.h"

#define MAX_MARGIN 0.45F /* road widths, so that a narrow road still leaves room for a line */
/* The share of a bend's radius: the stations cross each other at its centre. */
#define MAX_INSIDE_OFFSET 0.7F
#define MIN_CORRIDOR 0.01F /* m */

/* The range of offsets in which a line or a car may run at a station, in m. */
typedef struct corridor {
    float right, left;
} corridor;

/* The road at a station, less a margin at each edge. */
static inline corridor corridor_at(const tsp_station *station, float margin) {
    margin = at_most(margin, MAX_MARGIN * (station->width[TSP_LEFT] + station->width[TSP_RIGHT]));
    corridor room = {margin - station->width[TSP_RIGHT], station->width[TSP_LEFT] - margin};
    float inside = MAX_INSIDE_OFFSET / at_least(fabsf(station->curvature), 1e-6F);
    if (station->curvature > 0) {
        room.left = clamp(inside, room.right + MIN_CORRIDOR, room.left);
    } else if (station->curvature < 0) {
        room.right = clamp(-inside, room.right, room.left - MIN_CORRIDOR);
    }
    return room;
}

/* Sets each point's `offset` and `position` so that the line bends least. `room` has a corridor for
 * each station. Returns false if it runs out of memory. */
bool tspi_minimise_curvature(tsp_line *line, const corridor *room);

/* Makes the line on one tsp_side of a racing line, for overtaking. The two passing lines are about
 * `spacing` metres apart. Release `made` whether this fails or not. */
tsp_result tspi_passing_line(const tsp_line *line, int side, float spacing, tsp_line **made,
                             tsp_error *error);

/* How far a vehicle and its trailer reach from the centre of mass, in m. */
typedef struct footprint {
    float ahead, behind, half_width;
} footprint;

footprint tspi_footprint(const tsp_vehicle_def *car);

#define ENGINE_SAMPLES 32

/* The most that a driver of some skill asks of a car. Forces are given as accelerations. */
typedef struct car_limits {
    float cornering;           /* tyre force ÷ load, sideways */
    float braking;             /* the same, backwards */
    float traction;            /* the same, forwards */
    float steering;            /* m/s² sideways that the steering lock allows at speed */
    float wheelbase;           /* m */
    float slip_lock;           /* rad of lock that it has on top of that */
    float compliance[2];       /* rad that its front and rear wheels give way for each g */
    float brakes;              /* m/s² that the brakes can give */
    float drag;                /* 1/m: times speed², it gives m/s² */
    float downforce;           /* likewise */
    float rolling;             /* rolling resistance ÷ load */
    float top_speed;           /* m/s */
    float peak_grip;           /* the most sideways force ÷ load of a tyre */
    float peak_slip;           /* rad: the slip angle that gives it */
    float cornering_stiffness; /* force ÷ load for each rad of a small slip angle */
    bool leans;                /* it is a two-wheeler, which can brake little while it corners */
    /* m/s² from the engine in its best gear, at even steps from rest to `top_speed`. */
    float engine[ENGINE_SAMPLES];
} car_limits;

/* What changes in a car as it races. */
typedef struct car_condition {
    float grip; /* the factor on the friction of its worst axle, from temperature and wear */
    float fuel; /* kg */
} car_condition;

car_condition tspi_starting_condition(const tsp_vehicle_def *car);
car_limits tspi_car_limits(const tsp_vehicle_def *car, car_condition condition,
                           const tsp_surface *road, float skill);

tsp_result tspi_require_engine(const tsp_vehicle_def *car, tsp_error *error);

/* A plan whose speeds are all 0, or NULL. */
tsp_speed_plan *tspi_allocate_plan(const tsp_line *line);

/* Works out a plan's speeds and time afresh. */
void tspi_plan_speeds(tsp_speed_plan *plan, const car_limits *limits);

/* What following a line asks of the tyres at one point. Each is a force ÷ mass, in m/s². */
typedef struct tyre_demand {
    float load;       /* pressing them on to the road, times the station's grip */
    float lateral;    /* that they must give, to the left */
    float resistance; /* slowing the car: from the slope, the air and the tyres themselves */
} tyre_demand;

tyre_demand tspi_tyre_demand(const car_limits *limits, const tsp_line *line, size_t station,
                             float speed);

/* The slip angle in rad at which the tyres give the lateral force demanded. It is a cubic that
 * starts at their cornering stiffness, and bends towards their peak. */
static inline float slip_angle_for(const car_limits *limits, tyre_demand demand) {
    float used = clamp(demand.lateral / (demand.load * limits->peak_grip), -1, 1);
    float linear = limits->peak_grip / limits->cornering_stiffness;
    return used * (linear + 0.5F * at_least(limits->peak_slip - linear, 0) * used * used);
}

/* The acceleration along the road, in m/s², that the friction ellipse leaves while cornering.
 * `grip` is the force ÷ load that the tyres would give on a straight. */
static inline float spare_grip(const car_limits *limits, tyre_demand demand, float grip) {
    const float least = 0.02F; /* so that a car at its cornering limit can still change speed */
    float used = demand.lateral / (limits->cornering * demand.load);
    float spare = at_least(1 - used * used, least);
    return grip * demand.load * (limits->leans ? spare : sqrtf(spare));
}

#endif
