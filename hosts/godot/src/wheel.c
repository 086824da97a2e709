/* TruespinWheel3D. */
#include "branches.h"
#include "classes.h"
#include "vehicle.h"

static vehicle *parent_of(const wheel *self) {
    return gd_instance_of(Node_get_parent(self->base.object), &VEHICLE_CLASS);
}

static void mark_parent_stale(const wheel *self) {
    vehicle *parent = parent_of(self);
    if (parent) {
        parent->stale = true;
    }
}

static void create(void *instance) {
    wheel *self = instance;
    self->mark = mark_of(self->base.object);
}

static void notify(void *instance, int what) {
    wheel *self = instance;
    if (what == Node_NOTIFICATION_PARENTED) {
        mark_parent_stale(self);
    } else if (what == Node_NOTIFICATION_UNPARENTED && self->owner) {
        self->owner->wheels[self->index] = NULL;
        self->owner = NULL;
        self->moved = false;
    }
}

static gd_text warning(void *self) {
    return parent_of(self) ? (gd_text){""}
                           : (gd_text){"A TruespinWheel3D must be a child of a TruespinVehicle3D."};
}

static tsp_mat4 matrix_of(gd_object *node) {
    gd_transform transform = Node3D_get_transform(node);
    return gd_to_matrix(&transform);
}

/* Puts a node that rested at `rest` where it is when the wheel has that pose. */
static void carry(const wheel *self, gd_object *node, const tsp_mat4 *rest, tsp_pose pose) {
    tsp_mat4 about_centre = *rest;
    for (int i = 12; i < 15; i++) {
        about_centre.m[i] -= self->rest.m[i];
    }
    tsp_mat4 moved = tsp_pose_matrix(pose);
    moved = tsp_mat4_mul(&moved, &about_centre);
    Node3D_set_transform(node, gd_from_matrix(&moved));
}

void wheel_show(wheel *self) {
    const vehicle *car = self->owner;
    if (!self->moved) {
        self->moved = true;
        self->rest = matrix_of(self->base.object);
        tsp_pose rest = tsp_mat4_decompose(&self->rest, NULL, NULL);
        self->axle =
            gd_mirror_axle(tsp_quat_rotate(tsp_quat_inverse(rest.rotation), tsp_v3(1, 0, 0)), rest);
    }
    tsp_sample sample = tsp_vehicle_wheel_sample(car->handle, self->index);
    sample.pose.position = tsp_vec3_add(sample.pose.position, car->origin);
    sample.axle = self->axle;
    carry(self, self->base.object, &self->rest, sample.pose);
    *branches_give_rates(self->mark) = sample;

    gd_object *hub = self->hub ? gd.from_id(self->hub) : NULL;
    if (hub) {
        self->hub_rest = self->hub_moved ? self->hub_rest : matrix_of(hub);
        self->hub_moved = true;
        float angle = tsp_vehicle_get_wheel(car->handle, self->index).angle;
        sample.pose.rotation =
            tsp_quat_mul(sample.pose.rotation, tsp_quat_about(tsp_v3(1, 0, 0), -angle));
        carry(self, hub, &self->hub_rest, sample.pose);
        *branches_give_rates(mark_of(hub)) =
            (tsp_sample){.velocity = sample.velocity, .known = TSP_KNOWN_VELOCITY};
    }
}

static double get_radius(const wheel *self) {
    return self->radius;
}

static void set_radius(wheel *self, double radius) {
    self->radius = (float)radius;
    mark_parent_stale(self);
}

static gd_object *get_hub(const wheel *self) {
    return gd.from_id(self->hub);
}

static void set_hub(wheel *self, gd_object *node) {
    self->hub = node && Object_is_class(node, "Node3D") ? gd.id_of(node) : 0;
    self->hub_moved = false;
}

static tsp_wheel_state state_of(const wheel *self) {
    return tsp_vehicle_get_wheel(self->owner ? self->owner->handle : NULL, self->index);
}

#define READING(name, type, field)                                                                 \
    static type name(const wheel *self) {                                                          \
        return state_of(self).field;                                                               \
    }

READING(get_contact_normal, tsp_vec3, normal)
READING(get_load, double, load)
READING(get_skid_speed, double, skid)
READING(get_slip_angle, double, slip_angle)
READING(get_slip_ratio, double, slip_ratio)
READING(get_travel, double, travel)

static double get_rpm(const wheel *self) {
    return state_of(self).omega * 60 / TSP_TAU;
}

static bool is_in_contact(const wheel *self) {
    return state_of(self).load > 0;
}

static tsp_vec3 get_contact_point(const wheel *self) {
    tsp_dvec3 point = state_of(self).point;
    return tsp_v3((float)point.x, (float)point.y, (float)point.z);
}

static gd_object *get_contact_body(const wheel *self) {
    return self->owner && is_in_contact(self) ? gd.from_id(self->owner->ground[self->index]) : NULL;
}

#include <TruespinWheel3D.inc>

const gd_class WHEEL_CLASS = {.members = &MEMBERS,
                              .size = sizeof(wheel),
                              .create = create,
                              .notify = notify,
                              .warning = warning};
