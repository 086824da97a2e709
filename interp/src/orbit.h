/* A camera as the point that it looks at, a direction and a distance. Blended apart, these keep
 * an orbiting eye on its circle, which a blend of the eye's position would cut across. */
#ifndef INTERP_ORBIT_H
#define INTERP_ORBIT_H

#include "interp/curve.h"

typedef struct orbit {
    tsp_pose pivot; /* at the target, facing as the eye does */
    tsp_vec3 eye;   /* in the pivot's frame */
} orbit;

static inline orbit orbit_of(tsp_vec3 eye, tsp_vec3 target, tsp_vec3 up) {
    tsp_vec3 sight = tsp_vec3_sub(target, eye);
    return (orbit){tsp_pose_make(target, tsp_quat_look(sight, up)),
                   tsp_v3(0, 0, -tsp_vec3_length(sight))};
}

/* The eye's pose at a fraction of the way, as a camera in a scene has it. */
static inline tsp_pose orbit_blend(orbit from, orbit to, float fraction) {
    const spin_hint none = {{0, 0, 0}, NAN};
    knot ends[2] = {knot_at(from.pivot), knot_at(to.pivot)};
    tsp_pose pose = tspi_blend_knots(TSP_METHOD_SLERP, &ends[0], &ends[1], &none, 1, fraction);
    tsp_vec3 eye = tsp_vec3_lerp(from.eye, to.eye, fraction);
    pose.position = tsp_vec3_add(pose.position, tsp_quat_rotate(pose.rotation, eye));
    return pose;
}

#endif
