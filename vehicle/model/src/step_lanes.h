/* The working data of one step of the kernel. Vectors are in the chassis' frame. The equations are
 * at the top of solve_lanes.h. */
#ifndef VEHICLE_STEP_LANES_H
#define VEHICLE_STEP_LANES_H

#include "row_lanes.h"

/* Only a file that defines LINKED as 1 gets the code of linkages, curves and unsprung masses. */
#ifndef LINKED
#define LINKED 0
#endif
#define has_linkage(cars) (LINKED && (cars)->pieces[PIECE_LINKAGE])
#define has_curves(cars) (LINKED && (cars)->pieces[PIECE_CURVES])
#define has_unsprung(cars) (LINKED && (cars)->pieces[PIECE_UNSPRUNG])

/* A spatial vector: three components along X, Y and Z, then three about them. */
typedef struct spatial {
    lanes at[6];
} spatial;

LANES_INLINE spatial spatial_of(lanes3 along, lanes3 about) {
    return (spatial){{along.x, along.y, along.z, about.x, about.y, about.z}};
}

/* The Jacobian of a point along a direction: its dot product with the chassis' velocities is the
 * point's speed that way. It is also the force and torque of one newton there. */
LANES_INLINE spatial spatial_at(lanes3 direction, lanes3 point) {
    return spatial_of(direction, l3_cross(point, direction));
}

LANES_INLINE lanes3 direction_of(const spatial *line) {
    return (lanes3){line->at[0], line->at[1], line->at[2]};
}

LANES_INLINE lanes3 moment_of(const spatial *line) {
    return (lanes3){line->at[3], line->at[4], line->at[5]};
}

LANES_INLINE lanes spatial_dot(const spatial *a, const spatial *b) {
    return (a->at[0] * b->at[0] + a->at[1] * b->at[1]) +
           (a->at[2] * b->at[2] + a->at[3] * b->at[3]) +
           (a->at[4] * b->at[4] + a->at[5] * b->at[5]);
}

#define UNROLLED _Pragma("GCC unroll 6")

LANES_INLINE void spatial_add_scaled(spatial *sum, const spatial *v, lanes scale) {
    UNROLLED for (int i = 0; i < 6; i++) {
        sum->at[i] += v->at[i] * scale;
    }
}

enum {
    FORWARD,
    LEFT,
    NORMAL
};

/* Where a linkage holds a wheel at some travel. */
typedef struct linkage_pose {
    lanes3 shift;        /* m of the hub, besides its travel */
    lanes toe, camber;   /* rad, added to the wheel's own */
    lanes3 path, turn;   /* m of the hub and rad of the wheel, for each metre of travel */
    lanes knuckle_slope; /* rad of the knuckle's pitch, likewise */
} linkage_pose;

/* See linkage_lanes.h. */
typedef struct linkage_work {
    linkage_pose pose;
    lanes3 axle;
    lanes slope[3];   /* m that the contact moves each way, for each metre of travel */
    lanes jacking[2]; /* the first two ÷ the last, for a wheel without mass; else 0 */
    lanes parting;    /* m/s of the chassis from the ground, along the normal */
    lanes climbing;   /* m/s at which the ground's slope makes it rise under the wheel */
    lanes lift;       /* N along the travel, from torques on the knuckle */
    lanes beam_load;  /* N that a solid axle moves on to this wheel */
    lanes sprung;     /* N: the result's load, less what comes through the links */
    lanes scrubs;     /* 0 at a standstill, up to 1; see SCRUB_SPEED */
    lanes partner_rate, steer_rate;
    lane_mask drooping; /* it is on its droop stop */
} linkage_work;

/* See unsprung_lanes.h. */
typedef struct unsprung_work {
    lanes mass, slack, last_rate, last_squash;
    lanes start_bulge, start_slope, ground_rise; /* m: see ground_bulge() */
    spatial jacobian;                            /* of the hub, along its path */
    lanes guess, damping; /* the travel at the end; the damper's secant there */
    spatial coupling;
    lanes push, inverse_pivot;
    lanes arm_torque; /* N·m on the wheel, as its squash shortens the arm of the tyre's force */
    lanes driven;     /* N of push for each N·m on the wheel */
    lanes rate;       /* the result: m/s of travel */
} unsprung_work;

typedef struct wheel_work {
    /* Copies of the rows that are read most, as they were before the step. */
    lanes radius, inertia, rest_load, omega, load, last_travel, most_travel;
    lanes last_force[2];
    lanes drive; /* its weight in the first link */

    spatial jacobian[3]; /* FORWARD, LEFT and NORMAL, at the contact */
    lanes3 point;
    lanes slip_speed; /* the speed that slip is measured against */
    lanes slip[2], speed, camber, grip, mu;
    lanes travel;            /* m; negative by the gap under an airborne wheel */
    lanes partner_travel;    /* of the axle's other wheel, before the step */
    lanes per_cosine;        /* travel for each metre along the normal */
    lanes compliance;        /* m/s of slip for each newton that the tyre's force changes */
    lanes left_compliance;   /* the same to the left, where the tyre's relaxation adds to it */
    lanes ground_compliance; /* the ground's part of both */
    lanes most_load;         /* that the ground can take */

    /* The brake holds the spin at `aim` with a torque from `low` to `high`, or slips at `brake`. */
    lanes aim, low, high, brake;
    lane_mask held, toggles; /* `toggles`: the next solve flips `held` */

    /* The solve is linear about these guesses of the tread's slips and the travel at the step's
     * end. */
    lanes guess[3];
    lane_mask touching, bumping; /* it is on the ground; on its bump stop */
    lane_mask yielding;          /* the ground gives way */
    lanes guessed_load, rate;    /* the load is negative if the wheel hangs */
    lanes tyre_load;             /* that the tyre was linearised with */
    lanes base[3], slope[3];     /* force = base + slope · (change of slip, or of closing speed) */
    lanes skew;                  /* N to the left that come with each N forwards */
    spatial skewed;              /* the Jacobian of that skewed force */
    lanes peak;                  /* the most force ÷ load */
    lanes trail, moment; /* the aligning moment is moment − trail · the force to the left */
    /* The tyre's linearisation is good while bend + along · (slip − guess) is not far under the
     * knee. */
    lanes bend, knee, along[2];
    lanes free_spin_change; /* the change of spin if the chassis and links did nothing */
    lanes inverse_inertia;  /* rad/s for each N·m more */

    /* The result. */
    lanes force[3], spin_change;
    lanes end[3];       /* the two slips and the travel */
    lanes tread[2];     /* the slips less the carcass' stretching: the next guess */
    lane_mask shrunk;   /* the tyre gave a force that its slip no longer warrants */
    lane_mask far_over; /* the tyre gave twice its peak */

    lanes spring_lag; /* see find_spring_lag() */
    linkage_work linkage;
    unsprung_work unsprung;
} wheel_work;

/* torque = base − the change of the weighted speed ÷ compliance, within ±limit. */
typedef struct link_work {
    lanes base, compliance, limit;
    lane_mask held, toggles; /* `toggles`: the next solve flips `held` */
    lanes slipping;          /* the torque while it is not held */
    lanes torque;            /* the result */
} link_work;

typedef struct step_work {
    block_io *io;
    float seconds, hz; /* of a substep */
    int substep, substeps;
    lanes3 moved, gained, gained_spin; /* in the world: how the chassis differs from `io` */
    lanes spring_lag;                  /* see find_spring_lag() */
    lanes3 axes[3], velocity, spin, gravity;
    lanes3 force, torque;            /* of the air, the boost and the rider */
    lanes roll_damping, yaw_damping; /* the rider's */
    lanes steer_sine, steer_cosine;
    lanes cornering; /* m/s² to the left that the steering asks for, and the grip allows */
    lanes oversteer; /* rad/s of unwanted yaw that stability control works against */
    lanes engine_torque, engine_slope; /* the torque falls by the slope for each rad/s gained */
    lane_mask fluid_drive;             /* a torque converter, and no clutch, carries the drive */
    lanes torque_gain;                 /* the converter's, or 1 */
    lanes most_bend;                   /* that a tyre's linearisation may have */
    spatial velocity_change;
    link_work links[MAX_LINKS];
    wheel_work wheels[TSP_MAX_WHEELS];
} step_work;

LANES_INLINE lanes3 l3_flushed(lanes3 v) {
    return (lanes3){flushed(v.x), flushed(v.y), flushed(v.z)};
}

/* Makes a row the mean of a value over the substeps so far. */
LANES_INLINE void put_mean(float *mean, int lane, const step_work *work, lanes value) {
    float before = (float)work->substep;
    PUT(mean, (GET(mean) * before + value) * (1 / (before + 1)));
}

LANES_INLINE lanes3 to_chassis(const step_work *work, lanes3 v) {
    return (lanes3){l3_dot(work->axes[0], v), l3_dot(work->axes[1], v), l3_dot(work->axes[2], v)};
}

LANES_INLINE lanes3 to_world(const step_work *work, lanes3 v) {
    return l3_add_scaled(l3_add_scaled(l3_scale(work->axes[0], v.x), work->axes[1], v.y),
                         work->axes[2], v.z);
}

#endif
