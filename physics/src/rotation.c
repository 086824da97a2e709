/* Integrates a body's rotation, from the angular velocity ω that ODE has solved.
 *
 * ODE's own turn is not used. By default it is 2·atan(ω·h/2), which never reaches half a turn, and
 * its exact mode calls the C library's sine, which is not deterministic across platforms.
 *
 * ODE's gyroscopic torque is off too, since it takes a third of a tumbling body's energy in a few
 * seconds. We turn the body at the ω of the middle of the substep, and then restore both
 * invariants of free rotation:
 *
 * - The angular momentum L is kept by setting ω = I⁻¹·L with the inertia I of the new pose.
 * - That changes the energy E = L·ω/2. Turning the body by a small rotation vector δ changes E by
 *   δ·(ω × L), so Newton's method along ω × L restores it. */
#include "stages.h"

#include "base/elementary.h"

enum {
    MOST_NEWTON_STEPS = 8,
    MOST_TURNS = 100
};

/* Under this angle (rad), three terms of the tangent's series are exact to 1e-11. */
static const double SMALL_HALF_ANGLE = 0.02;
/* An error in the energy below this part of it is rounding. */
static const double ENERGY_TOLERANCE = 1e-7;
/* The largest turn (rad) of one Newton step. A longer turn in a substep is made in parts too. */
static const double MOST_TURN = 0.25;

/* Turns a body by the quaternion (half, w) of its own frame, which need not be a unit one. */
static inline void turn_locally(tsp_rigid *rigid, dvec3 half, double w) {
    dquat q = rigid->rotation;
    dvec3 v = dv3(q.x, q.y, q.z);
    dvec3 sum = dv_add(dv_add_scaled(dv_scale(v, w), half, q.w), dv_cross(v, half));
    rigid->rotation = dq_normalize((dquat){sum.x, sum.y, sum.z, q.w * w - dv_dot(v, half)});
    rigid->axes = dq_matrix(rigid->rotation);
}

/* Turns a body at a constant angular velocity, given in its own frame. */
static void turn_steadily(tsp_rigid *rigid, dvec3 spin, double seconds) {
    dvec3 half = dv_scale(spin, seconds / 2);
    double angle2 = dv_length2(half);
    if (angle2 < SMALL_HALF_ANGLE * SMALL_HALF_ANGLE) {
        /* This is the series of tan(x)/x. */
        turn_locally(rigid, dv_scale(half, 1 + angle2 * (1.0 / 3 + angle2 * (2.0 / 15))), 1);
        return;
    }
    double angle = sqrt(angle2);
    double sine;
    double cosine;
    det_sincos(angle, &sine, &cosine);
    turn_locally(rigid, dv_scale(half, sine / angle), cosine);
}

/* Turns a body slightly so that `momentum` gives it `energy`, which is twice the kinetic energy.
 * Returns its angular velocity then, in its own frame. */
static dvec3 restore_energy(tsp_rigid *rigid, dvec3 momentum, double energy) {
    for (int step = 0;; step++) {
        dvec3 local = dm_unapply(&rigid->axes, momentum);
        dvec3 spin = dm_apply(&rigid->inverse_inertia, local);
        double excess = dv_dot(local, spin) - energy;
        if (fabs(excess) <= ENERGY_TOLERANCE * energy) {
            return spin;
        }
        dvec3 gradient = dv_cross(spin, local);
        double slope = dv_length(gradient);
        if (step == MOST_NEWTON_STEPS || !(slope > 1e-12 * energy)) {
            return dv_scale(spin, dmin(sqrt(energy / (energy + excess)), 1));
        }
        double angle = dclamp(-0.5 * excess / slope, -MOST_TURN, MOST_TURN);
        turn_locally(rigid, dv_scale(gradient, 0.5 * angle / slope), 1);
    }
}

void tspi_integrate_rotation(tsp_rigid *rigid, double seconds) {
    dvec3 spin = dm_unapply(&rigid->axes, rigid->spin);
    dvec3 local = dm_apply(&rigid->inertia, spin);
    double energy = dv_dot(local, spin);
    /* There is no gyroscopic torque about a principal axis, or on a kinematic body. */
    if (dv_length2(dv_cross(spin, local)) <= 1e-20 * energy * energy) {
        if (dv_length2(spin) > 0) {
            turn_steadily(rigid, spin, seconds);
        }
        return;
    }
    dvec3 momentum = dm_apply(&rigid->axes, local);
    double angle2 = dv_length2(spin) * seconds * seconds;
    int turns =
        angle2 < MOST_TURN * MOST_TURN ? 1 : 1 + (int)dmin(sqrt(angle2) / MOST_TURN, MOST_TURNS);
    double part = turns > 1 ? seconds / turns : seconds;
    for (int i = 0; i < turns; i++) {
        /* Euler's equation, I·ω' = (I·ω) × ω, gives ω in the middle of the turn. */
        dvec3 rate = dm_apply(&rigid->inverse_inertia, dv_cross(local, spin));
        turn_steadily(rigid, dv_add_scaled(spin, rate, part / 2), part);
        spin = restore_energy(rigid, momentum, energy);
        local = dm_apply(&rigid->inertia, spin);
    }
    rigid->spin = dm_apply(&rigid->axes, spin);
}
