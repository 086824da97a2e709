/* The state of a rigid body, as the built-in world and the vehicle model share it. */
#ifndef BASE_RIGID_H
#define BASE_RIGID_H

#include "base/dmaths.h"

/* A body as a step sees it. Vectors are in the world's frame. Write only `force` and `torque`. */
typedef struct tsp_rigid {
    dvec3 position; /* of the centre of mass */
    dmat3 axes;     /* the body's X, Y and Z */
    dvec3 velocity;
    dvec3 spin; /* rad/s */
    /* For this step, without gravity; the torque is about the centre of mass. They start at what
     * the user applied. Add to those of an awake body directly, from any one thread. */
    dvec3 force, torque;
    /* What joints and lasting contacts applied in the last step. A blow is left out. */
    dvec3 held_force, held_torque;
    double mass, inverse_mass;      /* both 0 unless dynamic */
    dmat3 inertia, inverse_inertia; /* in the body's frame; both 0 unless dynamic */
    dquat rotation;                 /* the same as `axes` */
    bool jointed; /* joints held it in the last step, and can supply whatever load is put on it */
} tsp_rigid;

static inline dvec3 rigid_velocity_at(const tsp_rigid *rigid, dvec3 point) {
    return dv_add(rigid->velocity, dv_cross(rigid->spin, dv_sub(point, rigid->position)));
}

/* The change of spin that an angular impulse gives. */
static inline dvec3 rigid_spin_from(const tsp_rigid *rigid, dvec3 impulse) {
    dvec3 local = dm_apply(&rigid->inverse_inertia, dm_unapply(&rigid->axes, impulse));
    return dm_apply(&rigid->axes, local);
}

/* A rotation after `seconds` at a spin in the world's frame, to first order: q + h/2 · ω · q. It is
 * not a unit quaternion. */
static inline dquat rotation_after(dquat q, dvec3 spin, double seconds) {
    dvec3 half = dv_scale(spin, seconds / 2);
    dvec3 axis = dv3(q.x, q.y, q.z);
    dvec3 turned = dv_add(dv_add_scaled(axis, half, q.w), dv_cross(half, axis));
    return (dquat){turned.x, turned.y, turned.z, q.w - dv_dot(half, axis)};
}

/* 1/kg: the speed that a point gains along a unit direction for each N·s along it. */
static inline double rigid_mobility(const tsp_rigid *rigid, dvec3 point, dvec3 direction) {
    dvec3 arm = dv_cross(dv_sub(point, rigid->position), direction);
    return rigid->inverse_mass + dv_dot(arm, rigid_spin_from(rigid, arm));
}

#endif
