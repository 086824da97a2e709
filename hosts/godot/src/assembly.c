/* Makes a vehicle's definition from its resource and its wheel nodes, and gives its body the mass
 * and the shapes of that. */
#include "classes.h"
#include "definition.h"
#include "vehicle.h"

#include "base/report.h"

#include <string.h>

/* A trailer without a definition is described by that of the vehicle that tows it. */
static const vehicle *describer_of(const vehicle *self) {
    const vehicle *tractor =
        gd_to_object(&self->definition) ? NULL : vehicle_from_id(self->tractor);
    return tractor ? tractor : self;
}

static const definition *source_of(const vehicle *self) {
    return gd_instance_of(gd_to_object(&describer_of(self)->definition), &DEFINITION_CLASS);
}

static tsp_vehicle_def given_def(const vehicle *self) {
    const definition *source = source_of(self);
    tsp_vehicle_def def = source ? source->car.vehicle : tsp_default_vehicle_def();
    return describer_of(self) != self ? tsp_vehicle_def_trailer(&def) : def;
}

/* Counts all wheel nodes, and lists the first TSP_MAX_WHEELS. */
static int list_wheels(const vehicle *self, wheel **nodes, tsp_placed_wheel *places) {
    gd_object *node = self->base.object;
    int count = 0;
    for (int64_t i = 0; i < Node_get_child_count(node, false); i++) {
        wheel *child = gd_instance_of(Node_get_child(node, i, false), &WHEEL_CLASS);
        if (child && count++ < TSP_MAX_WHEELS) {
            nodes[count - 1] = child;
            places[count - 1] =
                (tsp_placed_wheel){.centre = child->moved ? tsp_mat4_column(&child->rest, 3)
                                                          : Node3D_get_position(child->base.object),
                                   .radius = child->radius};
        }
    }
    return count;
}

bool vehicle_has_own_shapes(const vehicle *self) {
    for (int64_t i = 0; i < Node_get_child_count(self->base.object, false); i++) {
        gd_object *child = Node_get_child(self->base.object, i, false);
        if (Object_is_class(child, "CollisionShape3D") ||
            Object_is_class(child, "CollisionPolygon3D")) {
            return true;
        }
    }
    return false;
}

static void set_up_body(vehicle *self, int box_count) {
    gd_object *node = self->base.object;
    const tsp_chassis_def *chassis = &self->def.chassis;
    RigidBody3D_set_mass(node, chassis->mass);
    RigidBody3D_set_inertia(node, chassis->inertia);
    RigidBody3D_set_center_of_mass_mode(node, RigidBody3D_CENTER_OF_MASS_MODE_CUSTOM);
    RigidBody3D_set_center_of_mass(node, tsp_vec3_add(self->origin, chassis->centre_of_mass));
    OWNED material = RigidBody3D_get_physics_material_override(node);
    if (!gd_to_object(&material)) {
        PhysicsServer3D_body_set_param(self->body, PhysicsServer3D_BODY_PARAM_FRICTION,
                                       (gd_variant[]){gd_from_float(chassis->friction)});
        PhysicsServer3D_body_set_param(self->body, PhysicsServer3D_BODY_PARAM_BOUNCE,
                                       (gd_variant[]){gd_from_float(chassis->restitution)});
    }
    /* Each box has an owner, as only owners have transforms. One without a shape still tells the
     * editor that the body needs none. */
    for (int i = 0; i < TSP_MAX_CHASSIS_BOXES; i++) {
        if (self->shape_owners[i] < 0) {
            self->shape_owners[i] = CollisionObject3D_create_shape_owner(node, node);
        }
        CollisionObject3D_shape_owner_clear_shapes(node, self->shape_owners[i]);
        if (i < box_count) {
            OWNED box = gd_from_object(gd_construct("BoxShape3D"));
            BoxShape3D_set_size(gd_to_object(&box), chassis->boxes[i].size);
            tsp_vec3 centre = tsp_vec3_add(self->origin, chassis->boxes[i].centre);
            CollisionObject3D_shape_owner_set_transform(
                node, self->shape_owners[i],
                gd_from_pose(tsp_pose_make(centre, tsp_quat_identity())));
            CollisionObject3D_shape_owner_add_shape(node, self->shape_owners[i],
                                                    gd_to_object(&box));
        }
    }
}

tsp_mat4 vehicle_scale(const vehicle *self) {
    tsp_pose scaled = tsp_pose_identity();
    if (Node_is_inside_tree(self->base.object)) {
        scaled.scale = gd_to_pose(Node3D_get_global_transform(self->base.object)).scale;
    }
    return tsp_pose_matrix(scaled);
}

/* Godot's physics drops a body's scale, so the children take it, and stay as the editor showed. */
static void hand_down_scale(const vehicle *self) {
    gd_object *node = self->base.object;
    tsp_mat4 scale = vehicle_scale(self);
    tsp_vec3 factors = tsp_v3(scale.m[0], scale.m[5], scale.m[10]);
    if (tsp_vec3_distance(factors, tsp_v3(1, 1, 1)) < 1e-3F) {
        return;
    }
    for (int64_t i = 0; i < Node_get_child_count(node, false); i++) {
        gd_object *child = Node_get_child(node, i, false);
        if (Object_is_class(child, "Node3D") && !Node3D_is_set_as_top_level(child)) {
            gd_transform_by(child, &scale);
        }
        wheel *placed = gd_instance_of(child, &WHEEL_CLASS);
        if (placed) {
            placed->radius *= factors.y;
        }
    }
    tsp_pose pose = gd_to_pose(Node3D_get_global_transform(node));
    Node3D_set_global_transform(node, gd_from_pose(tsp_pose_make(pose.position, pose.rotation)));
}

/* Whether the trailer that its tractor describes has these wheels. */
static bool fits_as_trailer(const vehicle *self) {
    wheel *nodes[TSP_MAX_WHEELS];
    tsp_placed_wheel places[TSP_MAX_WHEELS];
    tsp_vehicle_def def = given_def(self);
    tsp_vec3 origin;
    return self->tractor &&
           tsp_vehicle_def_fit_wheels(&def, places, list_wheels(self, nodes, places), &origin,
                                      NULL) == TSP_OK;
}

/* A vehicle with no wheel nodes gets them from its model, and a definition too if it has none. */
static void adopt_model(vehicle *self) {
    self->searched = true;
    tsp_vehicle_def derived;
    if (vehicle_search_model(self, true, &derived) && !gd_to_object(&self->definition) &&
        !fits_as_trailer(self)) {
        self->definition = definition_make(&derived);
    }
}

static tsp_result assemble(vehicle *self, bool in_editor, tsp_error *error) {
    wheel *nodes[TSP_MAX_WHEELS];
    tsp_placed_wheel places[TSP_MAX_WHEELS];
    if (!in_editor && !self->assembled) {
        hand_down_scale(self);
    }
    if (!in_editor && !self->searched && list_wheels(self, nodes, places) == 0) {
        adopt_model(self);
    }
    int count = list_wheels(self, nodes, places);
    tsp_vehicle_def def = given_def(self);
    tsp_vec3 origin = {0};
    TRY(count > 0 ? tsp_vehicle_def_fit_wheels(&def, places, count, &origin, error)
                  : tsp_vehicle_def_check(&def, error));
    self->hitch = def.hitch;
    def.hitch.kind = TSP_HITCH_NONE;
    /* The editor does not search the model, so it cannot know that vehicle's shape. */
    bool boxed = !vehicle_has_own_shapes(self) && (!in_editor || count > 0 || source_of(self));
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference does no harm. */
    bool same = memcmp(&def.chassis, &self->def.chassis, sizeof def.chassis) == 0 &&
                tsp_vec3_distance(origin, self->origin) == 0 && boxed == self->boxed;
    self->def = def;
    self->origin = origin;
    self->boxed = boxed;
    self->assembled = self->outdated = true;
    self->wheel_count = count;
    for (int i = 0; i < count; i++) {
        self->wheels[places[i].index] = nodes[i];
        nodes[i]->index = places[i].index;
        nodes[i]->owner = self;
    }
    if (!same) {
        set_up_body(self, boxed ? def.chassis.box_count : 0);
        Node3D_update_gizmos(self->base.object);
        Node_update_configuration_warnings(self->base.object);
    }
    return TSP_OK;
}

void vehicle_assemble(vehicle *self) {
    const definition *source = source_of(self);
    if (!self->stale && (!source || source->revision == self->revision)) {
        return;
    }
    bool in_editor = Engine_is_editor_hint();
    tsp_error problem = {0};
    assemble(self, in_editor, &problem);
    source = source_of(self);
    self->revision = source ? source->revision : 0;
    self->stale = false;
    if (strcmp(problem.message, self->problem.message) != 0) {
        self->problem = problem;
        Node_update_configuration_warnings(self->base.object);
        if (problem.result != TSP_OK && !in_editor) {
            gd_error(self->base.object, "%s%s", problem.message,
                     describer_of(self) == self ? ""
                                                : ". It has no definition, so these are the "
                                                  "trailer_ fields of the vehicle that tows it");
        }
    }
}
