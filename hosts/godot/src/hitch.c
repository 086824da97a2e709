/* The joint between a vehicle and its trailer. */
#include "vehicle.h"

/* m: a trailer that is this much too far from its hitch is put in line behind the vehicle. */
#define MOST_GAP 0.5F

/* The joint's X, Y and Z are the vehicle's up, left and back, because Godot Physics limits the turn
 * about Y to a right angle, and only a pitch is sure to stay within that. */
static gd_transform joint_frame(tsp_vec3 point) {
    return (gd_transform){{{{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}}, point};
}

static void limit_axis(gd_rid joint, int axis, float slack, float degrees) {
    PhysicsServer3D_generic_6dof_joint_set_flag(
        joint, axis, PhysicsServer3D_G6DOF_JOINT_FLAG_ENABLE_LINEAR_LIMIT, true);
    PhysicsServer3D_generic_6dof_joint_set_flag(
        joint, axis, PhysicsServer3D_G6DOF_JOINT_FLAG_ENABLE_ANGULAR_LIMIT, degrees < 180);
    const double values[][2] = {
        {PhysicsServer3D_G6DOF_JOINT_LINEAR_LOWER_LIMIT, -slack},
        {PhysicsServer3D_G6DOF_JOINT_LINEAR_UPPER_LIMIT, slack},
        {PhysicsServer3D_G6DOF_JOINT_ANGULAR_LOWER_LIMIT, -degrees * TSP_DEGREE},
        {PhysicsServer3D_G6DOF_JOINT_ANGULAR_UPPER_LIMIT, degrees * TSP_DEGREE}};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        PhysicsServer3D_generic_6dof_joint_set_param(joint, axis, (int)values[i][0], values[i][1]);
    }
}

/* Godot has no rope, so a chain lets its ends part by its length along each axis. */
void vehicle_couple(vehicle *self) {
    if (self->joint || !self->handle) {
        return;
    }
    tsp_vehicle_unhitch(self->handle); /* which vehicle_uncouple() cannot do inside a tick */
    vehicle *trailer = vehicle_from_id(self->trailer);
    if (!trailer || !trailer->handle || trailer->world != self->world) {
        return;
    }
    tsp_hitch_def hitch = self->hitch;
    hitch.kind = hitch.kind == TSP_HITCH_NONE ? TSP_HITCH_BALL : hitch.kind;
    hitch.trailer_point = trailer->hitch.trailer_point;
    if (tsp_vehicle_trailer(trailer->last_tractor) == trailer->handle) {
        tsp_vehicle_unhitch(trailer->last_tractor);
    }
    trailer->last_tractor = self->handle;
    if (!gd_check(self->base.object,
                  tsp_vehicle_hitch(self->handle, trailer->handle, &hitch, NULL))) {
        return;
    }
    bool chain = hitch.kind == TSP_HITCH_CHAIN;
    float slack = chain ? hitch.length : 0;
    tsp_vec3 front = tsp_vec3_add(self->origin, hitch.point);
    tsp_vec3 back = tsp_vec3_add(trailer->origin, hitch.trailer_point);
    self->joint = PhysicsServer3D_joint_create();
    PhysicsServer3D_joint_make_generic_6dof(self->joint, self->body, joint_frame(front),
                                            trailer->body, joint_frame(back));
    const float limits[] = {hitch.yaw_limit_deg, hitch.pitch_limit_deg, hitch.roll_limit_deg};
    for (int axis = 0; axis < 3; axis++) {
        limit_axis(self->joint, axis, slack, chain ? 180 : limits[axis]);
    }
    PhysicsServer3D_joint_disable_collisions_between_bodies(self->joint, !chain);
    float gap = tsp_vec3_distance(Node3D_to_global(self->base.object, front),
                                  Node3D_to_global(trailer->base.object, back));
    if (gap > 2 * slack + MOST_GAP) {
        vehicle_restart(self);
    }
}

void vehicle_uncouple(vehicle *self) {
    if (self && self->joint) {
        PhysicsServer3D_joint_disable_collisions_between_bodies(self->joint, false);
        PhysicsServer3D_free_rid(self->joint);
        self->joint = 0;
    }
}
