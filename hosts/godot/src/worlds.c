/* The vehicles of each World3D are one fleet, which steps just before Godot's physics does. A
 * fleet's tick lasts from then until the next tick begins, so what scripts ask for in a frame has
 * to wait. */
#include "branches.h"
#include "vehicle.h"

#include <stdlib.h>

typedef struct world {
    engine_link link;
    gd_rid space;
    tsp_fleet *fleet;
    bool stepped; /* its fleet is in a tick */
    struct world *next;
} world;

static world *worlds;

static world *world_for(gd_object *node) {
    OWNED world_3d = Node3D_get_world_3d(node);
    gd_rid space = World3D_get_space(gd_to_object(&world_3d));
    world *found = worlds;
    while (found && found->space != space) {
        found = found->next;
    }
    if (!found) {
        found = gd_reallocate(NULL, 1, sizeof *found);
        *found = (world){.space = space, .next = worlds};
        worlds = found;
    }
    return found;
}

void vehicle_enter_world(vehicle *self) {
    self->world = world_for(self->base.object);
    engine_link *link = &self->world->link;
    for (self->slot = 0; self->slot < link->slot_count && link->vehicles[self->slot];) {
        self->slot++;
    }
    if (self->slot == link->slot_count) {
        link->vehicles = gd_reallocate(link->vehicles, ++link->slot_count, sizeof(vehicle *));
    }
    link->vehicles[self->slot] = self;
}

static void stop(vehicle *self) {
    vehicle_uncouple(self);
    vehicle_uncouple(vehicle_from_id(self->tractor));
    tsp_vehicle_destroy(self->handle);
    self->handle = self->last_tractor = NULL;
    self->state = (tsp_vehicle_state){0};
}

void vehicle_leave_world(vehicle *self) {
    stop(self);
    engine_link *link = &self->world->link;
    link->vehicles[self->slot] = NULL;
    link->ray = link->ray == self->ray ? NULL : link->ray;
    while (link->slot_count > 0 && !link->vehicles[link->slot_count - 1]) {
        link->slot_count--;
    }
    self->world = NULL;
}

/* Godot's body has the mean velocity of a long step; the interpolation is given the final one. */
static void show(vehicle *self) {
    self->state = tsp_vehicle_get_state(self->handle);
    *branches_give_rates(self->mark) =
        tsp_sample_from_centre(tsp_pose_make(tsp_v3(0, 0, 0), self->state.rotation),
                               tsp_vec3_add(self->origin, self->def.chassis.centre_of_mass),
                               self->state.velocity, self->state.angular_velocity);
    self->synced = Node3D_get_global_position(self->base.object);
    for (int i = 0; i < self->wheel_count; i++) {
        if (self->wheels[i]) {
            wheel_show(self->wheels[i]);
        }
    }
}

static void show_train(vehicle *self) {
    for (; self; self = self->joint ? vehicle_from_id(self->trailer) : NULL) {
        show(self);
    }
}

void vehicle_restart(vehicle *self) {
    gd_object *node = self->base.object;
    tsp_pose pose = gd_to_pose(Node3D_get_global_transform(node));
    tsp_vec3 at = tsp_vec3_add(pose.position, tsp_quat_rotate(pose.rotation, self->origin));
    tsp_vec3 spin = RigidBody3D_get_angular_velocity(node);
    gd_check(node, tsp_vehicle_teleport(self->handle, (tsp_dvec3){at.x, at.y, at.z}, pose.rotation,
                                        RigidBody3D_get_linear_velocity(node)));
    RigidBody3D_set_angular_velocity(node, spin);
    self->teleported = false;
    show_train(self);
}

static void start(vehicle *self) {
    world *home = self->world;
    tsp_fleet_def def = engine_fleet_def(&home->link, home->space);
    self->assembled =
        gd_check(self->base.object,
                 home->fleet ? TSP_OK : tsp_fleet_create(&def, &home->fleet, NULL)) &&
        gd_check(self->base.object, tsp_fleet_add(home->fleet, &self->def, engine_body_id(self),
                                                  TSP_NO_BODY, &self->handle, NULL));
    if (self->assembled) {
        vehicle_restart(self);
    }
}

/* Gives the fleet the vehicle as it is now. With other wheels, it has to be made anew. */
static void keep_up(vehicle *self) {
    gd_object *node = self->base.object;
    if (self->assembled && (float)RigidBody3D_get_mass(node) != self->def.chassis.mass) {
        gd_error(node, "its mass comes from its definition; set chassis_mass there");
        RigidBody3D_set_mass(node, self->def.chassis.mass);
    }
    vehicle_assemble(self);
    Node3D_force_update_transform(node);
    bool runs = self->assembled && Node_can_process(node) && !RigidBody3D_is_freeze_enabled(node);
    if (self->handle && self->outdated) {
        vehicle_uncouple(self);
        vehicle_uncouple(vehicle_from_id(self->tractor));
    }
    if (self->handle &&
        (!runs || (self->outdated && tsp_vehicle_set_def(self->handle, &self->def, NULL)))) {
        stop(self);
    }
    self->outdated = false;
    if (runs && !self->handle) {
        start(self);
    }
}

void vehicle_update(vehicle *self) {
    if (!self->world || self->world->stepped || !Engine_is_in_physics_frame()) {
        return;
    }
    self->world->link.last_hit.body = 0;
    keep_up(self);
    vehicle *trailer = vehicle_from_id(self->trailer);
    if (trailer) {
        vehicle_update(trailer);
    }
    vehicle_couple(self);
    if (self->handle && self->to_place) {
        self->to_place = false;
        if (gd_check(self->base.object, tsp_vehicle_place(self->handle, self->placement, NULL))) {
            show_train(self);
        }
    }
    if (self->handle && self->teleported) {
        vehicle_restart(self);
    }
}

static void emit(gd_object *node, const tsp_vehicle_event *event) {
    static const struct {
        const char *name;
        int count;
    } SIGNALS[] = {[TSP_VEHICLE_SKID] = {"skid_started", 2},
                   [TSP_VEHICLE_SKID_END] = {"skid_ended", 1},
                   [TSP_VEHICLE_LANDING] = {"landed", 2},
                   [TSP_VEHICLE_SHIFT] = {"gear_changed", 1}};
    if (event->kind < sizeof SIGNALS / sizeof *SIGNALS) {
        OWNED self = gd_from_object(node);
        gd_call(&self, "emit_signal", 1 + SIGNALS[event->kind].count,
                (gd_variant[]){gd_from_text(GD_TYPE(STRING_NAME), SIGNALS[event->kind].name),
                               gd_from_int(event->index), gd_from_float(event->size)});
    }
}

/* A handler may add, free or place any vehicle, so this one is looked up again for each event. */
static void emit_events(const engine_link *link, uint32_t slot) {
    for (size_t i = 0; slot < link->slot_count && link->vehicles[slot]; i++) {
        const vehicle *car = link->vehicles[slot];
        size_t count = 0;
        const tsp_vehicle_event *events = car->handle ? tsp_vehicle_events(car->handle, &count) : 0;
        if (i >= count) {
            return;
        }
        emit(car->base.object, &events[i]);
    }
}

static void end_fleet_tick(world *home) {
    if (!home->stepped) {
        return;
    }
    home->stepped = false;
    gd_check(NULL, tsp_fleet_end_tick(home->fleet));
    for (uint32_t i = 0; i < home->link.slot_count; i++) {
        if (home->link.vehicles[i] && home->link.vehicles[i]->handle) {
            show(home->link.vehicles[i]);
        }
    }
    for (uint32_t i = 0; i < home->link.slot_count; i++) {
        emit_events(&home->link, i);
    }
}

void worlds_begin_tick(void) {
    for (world *home = worlds; home; home = home->next) {
        end_fleet_tick(home);
    }
}

/* In steps of no length, as when Engine.time_scale is 0, Jolt adds up a body's weight, and the
 * next real step would drive the vehicle into the ground with the sum. */
static void cancel_weight(const vehicle *car) {
    gd_object *state = PhysicsServer3D_body_get_direct_state(car->body);
    PhysicsServer3D_body_apply_central_force(
        car->body,
        tsp_vec3_scale(PhysicsDirectBodyState3D_get_total_gravity(state), -car->def.chassis.mass));
}

void worlds_step(double seconds) {
    worlds_begin_tick(); /* in case the game was paused when this tick began */
    for (world *home = worlds; home; home = home->next) {
        for (uint32_t i = 0; i < home->link.slot_count; i++) {
            if (home->link.vehicles[i]) {
                vehicle_update(home->link.vehicles[i]);
            }
        }
        for (uint32_t i = 0; i < home->link.slot_count; i++) {
            const vehicle *car = home->link.vehicles[i];
            if (car && car->handle) {
                gd_check(car->base.object, tsp_vehicle_set_controls(car->handle, car->controls));
            }
            if (car && car->handle && seconds == 0) {
                cancel_weight(car);
            }
        }
        if (home->fleet && seconds >= TSP_MIN_TICK_SECONDS) {
            double before = tsp_fleet_time(home->fleet);
            gd_check(NULL, tsp_fleet_step(home->fleet, seconds));
            home->stepped = tsp_fleet_time(home->fleet) != before;
        }
    }
}

void worlds_free_empty(void) {
    for (world **link = &worlds, *home; (home = *link);) {
        if (home->link.slot_count > 0) {
            link = &home->next;
            continue;
        }
        *link = home->next;
        tsp_fleet_destroy(home->fleet);
        gd_release(&home->link.sweep);
        gd_release(&home->link.swept);
        free((void *)home->link.vehicles);
        free(home);
    }
}
