/* Vehicles as the kernel sees them: a block holds up to BLOCK of one layout, one in each lane.
 *
 * The layout is a structure of arrays: a row holds one number for each vehicle, so that a vehicle
 * is a column of floats. Places are in the chassis' frame, from its centre of mass. A flag is 0
 * or 1. */
#ifndef VEHICLE_BLOCK_H
#define VEHICLE_BLOCK_H

#include "vehicle_model/def.h"
#include "vehicle_model/tyre_terms.h"

#include <truespin/vehicle_model.h>

#include "base/dispatch.h"

typedef struct vehicle_data vehicle_data;

typedef float row[BLOCK];

/* One from the engine, and one between each two wheels of a driveline. */
#define MAX_LINKS TSP_MAX_WHEELS

/* Stands for a torque without a limit, and for the offset of ground that is not there. */
#define UNLIMITED 1e12F
#define NO_GROUND (-1e4F)

/* The ground alone can press a bump stop in until it carries this many times its load at rest. */
#define HARDEST_BUMP 16.0F

typedef struct car_settings {
    row mass, inertia[3];
    row fastest_swing;   /* (rad/s)²: a bound on the chassis' highest frequency on its springs */
    row drag, downforce; /* N at 1 m/s */
    row aero_centre;
    row boost_force, boost_drain, boost_refill; /* N; charges a second */
    row lock;
    row lock_limit;  /* the lock at speed is at most this ÷ speed² */
    row slip_lock;   /* plus this */
    row steer_speed; /* full locks a second */
    row curvature;   /* 1/m: 1 ÷ the steered wheelbase */
    row ackermann;
    row combustion, engine_inertia, idle, max_revs, launch_revs; /* revs are in rad/s */
    row engine_braking;                                          /* N·m for each rad/s over idle */
    row clutch_torque;

    row abs, traction, stability, allowed_slip;
    row mu;
    row lean_stiffness, lean_damping, lean_time;
    row turn_rate, turn_limit; /* tracks aim to yaw at the first, or the second ÷ speed */
    row tyre[TERMS_IN(tyre_terms)];
} car_settings;

typedef struct car_state {
    row throttle, brake, handbrake, steer, clutch, boost; /* the controls */
    row ratio;       /* engine turns for one of the wheels': signed, and 0 in neutral */
    row shifting;    /* flag */
    row revs;        /* rad/s */
    row revs_change; /* in the last step */
    row shaft_speed; /* rad/s of the driven wheels, with wheelspin mostly left out */
    row full_torque; /* of the engine at those revs */
    row eased_throttle;
    row steering; /* −1 to 1, on its way to the control */
    row lock_now, steer_angle;
    row speed_change; /* m/s in the last step */
    row charge, lean;
    row skidding; /* the sum of 2^wheel */
    row touching; /* how many wheels carry a load */
    row owed[3];  /* m/s in the world that the body has yet to get; see substep_lanes.h */
} car_state;

/* Written before each step. These vectors are in the world's frame. */
typedef struct car_inputs {
    row axes[3][3], velocity[3], spin[3];
    row force[3], torque[3]; /* all that is known to act besides gravity and the vehicle itself */
} car_inputs;

typedef struct car_outputs {
    row force[3], torque[3]; /* in the world's frame */
    row speed;
} car_outputs;

typedef struct wheel_settings {
    row hub[3]; /* at full droop */
    row radius, half_width, inertia;
    row stiffness, bump_damping, rebound_damping, anti_roll, travel, bump_stop;
    row deepest; /* m of compression that the ground alone can force */
    row steer, toe_tangent, camber_sine, camber_cosine;
    row brake_torque, handbrake_torque;
    row side; /* 1 on the left, −1 on the right, 0 alone */
    row rest_load;
    row grip;               /* the axle's factor on friction */
    row rolling_resistance; /* the tyre's */
} wheel_settings;

typedef struct wheel_state {
    row omega, angle;
    row travel, travel_rate;
    row steer_sine, steer_cosine, steer_rate;
    row braked;              /* flag: the brake holds it at a speed */
    row load, forward, left; /* N */
    row slip[2];             /* m/s: the rim's speed over the ground, backwards and to the right */
    /* The tread's two slips ÷ about the speed, and what the last solve added to the travel, or to
     * its rate if the wheel has mass. */
    row guess[3];
    row point[3], force[3];
    row moment; /* N·m: the aligning moment */
} wheel_state;

/* The ground under a wheel, written before each step. */
typedef struct wheel_ground {
    /* The plane normal · p = offset, p being from the centre of mass in the world. */
    row normal[3], offset;
    row grip;               /* the surface's factor on friction, times the axle's */
    row rolling_resistance; /* the surface's and the tyre's */
    row velocity[3];        /* in the world's frame */
    row inverse_mass;       /* 1/kg, effective, of a dynamic body at the contact; else 0 */
} wheel_ground;

typedef struct wheel_rows {
    wheel_settings settings;
    wheel_state state;
    wheel_ground ground;
    row turned; /* in this tick, and so no part of the state */
} wheel_rows;

typedef struct link_state {
    row held;   /* flag */
    row torque; /* N·m in the last step */
} link_state;

/* A link puts the torque t · weight on each wheel. It holds the weighted sum of their speeds to an
 * aim while t is within a limit, and slips past that. The first link of a driven vehicle is its
 * clutch; the others are the locks of its differentials or tracks. */
typedef struct link_rows {
    link_state state;
    row preload, locking; /* the limit is preload + locking · |the drive's torque| */
    row steering;         /* the aim is this times the yaw rate wanted */
} link_rows;

/* Fuel, a turbo and a torque converter. */
typedef struct powertrain_rows {
    struct {
        row fuel, fuel_owed; /* kg left; kg burnt that were too few to take from that */
        row pressure;        /* of the turbo, 0 to 1 */
        row locked_up;       /* flag: the clutch bridges the converter */
    } state;
    struct {
        row tank[3];
        row consumption; /* kg/J, or 0 to need no fuel */
        row idle_flow;   /* kg/s that keep the engine turning */
        row turbo_share, turbo_lag, per_full_revs;
        row capacity; /* of the converter, in N·m for each (rad/s)²; 0 without one */
        row torque_ratio, lock_up_revs;
    } settings;
} powertrain_rows;

typedef struct slipstream_rows {
    struct {
        row depth; /* 0 to 1, in the strongest wake; written before each step */
    } state;
    struct {
        row drag_loss, downforce_loss;
    } settings;
} slipstream_rows;

/* A tyre's temperature and wear. */
typedef struct tread_rows {
    struct {
        row temperature, wear;
    } state;
    struct {
        row warms; /* flag */
        row heat_capacity, cooling, air_temperature;
        row best_temperature, per_range, temperature_loss;
        row per_life, worn_loss;
    } settings;
} tread_rows;

/* What a tsp_wheel_hook keeps for a wheel. */
typedef struct hook_rows {
    row state[TSP_TYRE_STATE_SIZE];
} hook_rows;

/* How a wheel moves as it travels. A gain holds the coefficients of the bump, its square and its
 * cube. Angles are in radians, about the chassis' axes. */
typedef struct linkage_rows {
    struct {
        row shift[3], path[3]; /* of the hub, besides its travel; for each metre of travel */
        row camber;            /* added to the sine */
        row compliance;        /* the steering that the tyre's forces cause */
    } state;
    struct {
        row preload, anti_roll_damping;
        row droop_stop, droop_stop_end; /* N/m; the travel from which it is clear */
        row design_travel;
        row toe[3], camber[3], knuckle[3], left[3], forward[3];
        row caster_sine, overturning;
        row side_compliance, brake_compliance; /* rad for each N to the left, and forwards */
        row solid;                             /* flag */
        row beam_centre, beam_transfer;  /* m; N of load for each N of the axle's side force */
        row gyroscopic, inertia_product; /* the vehicle's; the first is a flag */
    } settings;
} linkage_rows;

/* A piecewise linear curve that is 0 up to its first knot. */
typedef struct curve_rows {
    row count, knots[TSP_MAX_LIST - 1], slope_changes[TSP_MAX_LIST - 1];
} curve_rows;

/* What is added to a wheel's linear spring and damper. */
typedef struct suspension_curves {
    curve_rows spring, bump, rebound;
} suspension_curves;

/* A wheel's mass and its tyre's spring. */
typedef struct unsprung_rows {
    struct {
        row squash;       /* m by which the tyre is deflected more than at rest */
        row rate;         /* m/s of travel now; the wheel's own state has the mean over a step */
        row normal[3];    /* of the ground in the engine's last step */
        row owed_spin[3]; /* the chassis', kept with the first wheel; see substep_lanes.h */
    } state;
    struct {
        row mass, tyre_stiffness, tyre_damping;
        row slack;     /* the squash at which the tyre leaves the ground; negative */
        row hop_swing; /* (rad/s)²: the frequency of the wheel's hop */
    } settings;
} unsprung_rows;

/* The arcade aids and the hop. Their settings are read from the definition. */
typedef struct arcade_rows {
    struct {
        row countersteer; /* rad that are added to the steering; written before each step */
        row slide;        /* rad, in the last step */
        row drift_way;    /* 1 to the left, −1 to the right, 0 with no drift */
        row drift_angle;  /* rad that are held that way */
        row hop_held;     /* flag */
        row charge, boost_left;
        row overturned; /* s */
    } state;
} arcade_rows;

/* A piece is a group of rows that a block has only if its vehicles use it. */
typedef enum piece {
    PIECE_POWERTRAIN,
    PIECE_SLIPSTREAM,
    PIECE_ARCADE,
    PIECE_SECOND_TYRE,
    PIECE_FORMULA,
    PIECE_SECOND_FORMULA,
    PIECE_TREAD,
    PIECE_HOOK_STATE,
    PIECE_LINKAGE, /* the next two come only with this one */
    PIECE_CURVES,
    PIECE_UNSPRUNG,
    PIECE_COUNT
} piece;

/* A piece's rows are a struct that begins with its `state`: one for the vehicle, or an array with
 * one for each wheel. */
typedef struct piece_size {
    size_t rows, state_rows;
    bool each_wheel;
} piece_size;

#define PIECE_SIZE(type, each_wheel)                                                               \
    { sizeof(type) / sizeof(row), sizeof(((type *)0)->state) / sizeof(row), each_wheel }

static const piece_size PIECE_SIZES[PIECE_COUNT] = {
    [PIECE_POWERTRAIN] = PIECE_SIZE(powertrain_rows, false),
    [PIECE_SLIPSTREAM] = PIECE_SIZE(slipstream_rows, false),
    [PIECE_ARCADE] = PIECE_SIZE(arcade_rows, false),
    [PIECE_SECOND_TYRE] = {.rows = TERMS_IN(tyre_terms)},
    [PIECE_FORMULA] = {.rows = TERMS_IN(formula_terms)},
    [PIECE_SECOND_FORMULA] = {.rows = TERMS_IN(formula_terms)},
    [PIECE_TREAD] = PIECE_SIZE(tread_rows, true),
    [PIECE_HOOK_STATE] = PIECE_SIZE(hook_rows, true),
    [PIECE_LINKAGE] = PIECE_SIZE(linkage_rows, true),
    [PIECE_CURVES] = {.rows = sizeof(suspension_curves) / sizeof(row), .each_wheel = true},
    [PIECE_UNSPRUNG] = PIECE_SIZE(unsprung_rows, true),
};

/* What the vehicles of a block have in common. */
typedef struct block_layout {
    int wheel_count, link_count;
    bool driven;
    tyre_layout tyres;
    int8_t partner[TSP_MAX_WHEELS]; /* the other wheel of the axle, or the wheel itself */
    uint32_t pieces;                /* a bit for each piece */
} block_layout;

static inline bool has_second(const block_layout *layout, int wheel) {
    return layout->tyres.second >> wheel & 1U;
}

static inline tyre_law law_of(const block_layout *layout, int wheel) {
    return (tyre_law)layout->tyres.law[has_second(layout, wheel)];
}

/* How many of a piece's structs a layout has. */
static inline size_t piece_repeats(const block_layout *layout, int which) {
    size_t repeats = PIECE_SIZES[which].each_wheel ? (size_t)layout->wheel_count : 1;
    return layout->pieces >> which & 1U ? repeats : 0;
}

typedef struct car_rows {
    car_settings settings;
    car_state state;
} car_rows;

/* What passes to and from a block in one step, and is not kept. */
typedef struct block_io {
    car_inputs in;
    row most_load[TSP_MAX_WHEELS]; /* N that dynamic ground can take; unset for other ground */
    car_outputs out;
} block_io;

/* The rows lie end to end, in the order of these pointers, right after the block. */
typedef struct block {
    _Alignas(TSP_ALIGNMENT) car_rows *car;
    wheel_rows *wheels;
    link_rows *links;
    row *weights;              /* link by link, wheel by wheel */
    void *pieces[PIECE_COUNT]; /* NULL for those that the layout lacks */
    size_t row_count;
    block_layout layout;
    int count;   /* lanes in use, from 0 */
    int group;   /* the step group of all its vehicles; see fleet.h */
    bool pushes; /* in this step, a wheel stands on something dynamic */
    vehicle_data *vehicles[BLOCK];
} block;

/* The state rows of one of a piece's structs. */
static inline row *piece_state(const block *cars, int which, size_t repeat) {
    return (row *)cars->pieces[which] + repeat * PIECE_SIZES[which].rows;
}

static inline linkage_rows *linkage_of(const block *cars, int wheel) {
    return (linkage_rows *)cars->pieces[PIECE_LINKAGE] + wheel;
}

static inline suspension_curves *curves_of(const block *cars, int wheel) {
    return (suspension_curves *)cars->pieces[PIECE_CURVES] + wheel;
}

static inline unsprung_rows *unsprung_of(const block *cars, int wheel) {
    return (unsprung_rows *)cars->pieces[PIECE_UNSPRUNG] + wheel;
}

/* These solve one step of `seconds` for the whole block. The first is for blocks with
 * PIECE_LINKAGE. The other two give identical results. */
KERNEL_DECLARE(void, tspi_step_linked,
               (block * cars, block_io *io, float seconds, tsp_vec3 gravity));
KERNEL_DECLARE(void, tspi_step_many, (block * cars, block_io *io, float seconds, tsp_vec3 gravity));
KERNEL_DECLARE(void, tspi_step_few, (block * cars, block_io *io, float seconds, tsp_vec3 gravity));

/* Whether tspi_step_few(), which is quicker for few vehicles, can take the block. */
static inline bool has_few(const block *cars) {
    const uint8_t *law = cars->layout.tyres.law;
    return cars->count <= 4 && cars->layout.wheel_count == 4 && law[0] == law[1] &&
           law[0] != LAW_HOOK && !cars->pieces[PIECE_LINKAGE];
}

#endif
