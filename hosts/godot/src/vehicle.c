/* TruespinVehicle3D, as scripts and the editor see it. */
#include "vehicle.h"

#include "classes.h"
#include "definition.h"
#include "loop.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

vehicle *vehicle_from_id(GDObjectInstanceID id) {
    return id ? gd_instance_of(gd.from_id(id), &VEHICLE_CLASS) : NULL;
}

/* The tyres and the air slow a vehicle, so Godot's damping is off. */
static void create(void *instance) {
    vehicle *self = instance;
    gd_object *node = self->base.object;
    self->mark = mark_of(node);
    self->body = CollisionObject3D_get_rid(node);
    self->stale = true;
    memset(self->shape_owners, -1, sizeof self->shape_owners);
    RigidBody3D_set_linear_damp_mode(node, RigidBody3D_DAMP_MODE_REPLACE);
    RigidBody3D_set_angular_damp_mode(node, RigidBody3D_DAMP_MODE_REPLACE);
    RigidBody3D_set_can_sleep(node, false);
}

/* A trailer that was described by this vehicle gets a definition of its own, and stays as it is. */
static void let_go(vehicle *self) {
    vehicle *trailer = vehicle_from_id(self->trailer);
    vehicle_uncouple(self);
    self->trailer = 0;
    if (trailer) {
        trailer->tractor = 0;
    }
    if (trailer && trailer->handle && !gd_to_object(&trailer->definition)) {
        trailer->definition = definition_make(&trailer->def);
    }
}

static void destroy(void *instance) {
    vehicle *self = instance;
    let_go(self);
    gd_release(&self->definition);
}

static void notify(void *instance, int what) {
    vehicle *self = instance;
    gd_object *node = self->base.object;
    switch (what) {
    case Node3D_NOTIFICATION_ENTER_WORLD:
        if (Engine_is_editor_hint()) {
            Node_set_process_internal(node, true);
        } else {
            loop_join(node);
            vehicle_enter_world(self);
        }
        break;
    case Node3D_NOTIFICATION_EXIT_WORLD:
        if (self->world) {
            vehicle_leave_world(self);
        }
        break;
    case Node_NOTIFICATION_INTERNAL_PROCESS: /* the editor does not say when a wheel is moved */
        self->stale = true;
        vehicle_assemble(self);
        break;
    case Node_NOTIFICATION_CHILD_ORDER_CHANGED:
        self->stale |= self->assembled && self->boxed == vehicle_has_own_shapes(self);
        break;
    case Node_NOTIFICATION_RESET_PHYSICS_INTERPOLATION:
        self->teleported |=
            self->handle &&
            tsp_vec3_distance(self->synced, Node3D_get_global_position(node)) > 1e-3;
        break;
    default:
        break;
    }
}

static gd_text warning(void *instance) {
    gd_text text;
    snprintf(text.text, sizeof text.text, "%s", ((vehicle *)instance)->problem.message);
    return text;
}

/* What comes from the definition is neither shown nor stored. */
static uint32_t usage_of(void *instance, const char *property, uint32_t usage) {
    (void)instance;
    bool derived = strcmp(property, "mass") == 0 || strcmp(property, "inertia") == 0 ||
                   strncmp(property, "center_of_mass", strlen("center_of_mass")) == 0;
    return derived && usage & GD_USAGE_DEFAULT ? 0 : usage;
}

static gd_variant get_definition(const vehicle *self) {
    return gd_from_object(gd_to_object(&self->definition));
}

static void mark_stale(vehicle *self) {
    if (self) {
        self->stale = true;
    }
}

static void set_definition(vehicle *self, gd_object *resource) {
    gd_variant held = gd_from_object(resource);
    gd_release(&self->definition);
    self->definition = held;
    mark_stale(self);
    mark_stale(vehicle_from_id(self->trailer));
}

static gd_object *get_trailer(const vehicle *self) {
    return gd.from_id(self->trailer);
}

static void set_trailer(vehicle *self, gd_object *node) {
    vehicle *trailer = gd_instance_of(node, &VEHICLE_CLASS);
    for (const vehicle *behind = trailer; behind; behind = vehicle_from_id(behind->trailer)) {
        if (behind == self) {
            gd_error(self->base.object, "it would tow itself");
            return;
        }
    }
    let_go(self);
    if (trailer) {
        vehicle *rival = vehicle_from_id(trailer->tractor);
        if (rival) {
            let_go(rival);
        }
        self->trailer = gd.id_of(node);
        trailer->tractor = gd.id_of(self->base.object);
        mark_stale(trailer);
    }
}

static bool is_a_number(const vehicle *self, const char *control, double value) {
    if (!isfinite((float)value)) {
        gd_error(self->base.object, "%s cannot be set to %g", control, value);
    }
    return isfinite((float)value);
}

#define CONTROL(getter, name, godot_type, type)                                                    \
    static godot_type getter(const vehicle *self) {                                                \
        return self->controls.name;                                                                \
    }                                                                                              \
    static void set_##name(vehicle *self, godot_type value) {                                      \
        if (is_a_number(self, #name, (double)value)) {                                             \
            self->controls.name = (type)value;                                                     \
        }                                                                                          \
    }

CONTROL(get_throttle, throttle, double, float)
CONTROL(get_brake, brake, double, float)
CONTROL(get_handbrake, handbrake, double, float)
CONTROL(get_steer, steer, double, float)
CONTROL(get_clutch, clutch, double, float)
CONTROL(get_boost, boost, double, float)
CONTROL(get_gear, gear, int64_t, int)
CONTROL(is_manual, manual, bool, bool)
CONTROL(is_hopping, hop, bool, bool)

static void set_pedals(vehicle *self, double forward, double backward) {
    if (!is_a_number(self, "a pedal", forward + backward)) {
        return;
    }
    tsp_controls pedals = tsp_vehicle_pedals(self->handle, (float)forward, (float)backward);
    self->controls.throttle = pedals.throttle;
    self->controls.brake = pedals.brake;
    self->controls.gear = pedals.gear;
}

static void place(vehicle *self, tsp_vec3 point, double heading, double speed) {
    self->placement = (tsp_placement){{point.x, point.y, point.z}, (float)heading, (float)speed};
    self->to_place = true;
    if (self->handle) {
        vehicle_update(self);
    }
}

#define READING(name, type, field)                                                                 \
    static type name(const vehicle *self) {                                                        \
        return self->state.field;                                                                  \
    }

READING(get_speed, double, speed)
READING(get_engine_rpm, double, rpm)
READING(get_current_gear, int64_t, gear)
READING(get_steer_angle, double, steer_angle)
READING(get_boost_charge, double, boost_charge)
READING(get_fuel, double, fuel)
READING(get_wheels_on_ground, int64_t, wheels_on_ground)

static double get_steering_torque(const vehicle *self) {
    return tsp_vehicle_steering_torque(self->handle);
}

static int64_t get_wheel_count(vehicle *self) {
    vehicle_assemble(self);
    return self->wheel_count;
}

static gd_object *get_wheel(vehicle *self, int64_t index) {
    if (index < 0 || index >= get_wheel_count(self)) {
        gd_error(self->base.object, "there is no wheel %d; it has %d", (int)index,
                 self->wheel_count);
        return NULL;
    }
    return self->wheels[index] ? self->wheels[index]->base.object : NULL;
}

static gd_variant make_definition_from_model(vehicle *self) {
    tsp_vehicle_def derived;
    if (!vehicle_search_model(self, false, &derived)) {
        gd_error(self->base.object, "no wheels were found in the meshes under it");
        return (gd_variant){0};
    }
    return definition_make(&derived);
}

static void press_button(void *user, const gd_variant *none) {
    (void)none;
    vehicle *self = user;
    OWNED made = make_definition_from_model(self);
    if (!gd_to_object(&made)) {
        return;
    }
    gd_object *node = self->base.object;
    gd_object *history = EditorInterface_get_editor_undo_redo();
    EditorUndoRedoManager_create_action(history, "Make Definition from Model", 0, node, false,
                                        true);
    EditorUndoRedoManager_add_do_property(history, node, "definition", &made);
    EditorUndoRedoManager_add_undo_property(history, node, "definition", &self->definition);
    EditorUndoRedoManager_commit_action(history, true);
}

static gd_variant _get_button(vehicle *self) {
    return Engine_is_editor_hint() ? gd_callable(press_button, self) : gd_new(GD_TYPE(CALLABLE));
}

#include <TruespinVehicle3D.inc>

const gd_class VEHICLE_CLASS = {.members = &MEMBERS,
                                .size = sizeof(vehicle),
                                .create = create,
                                .destroy = destroy,
                                .notify = notify,
                                .usage = usage_of,
                                .warning = warning};
