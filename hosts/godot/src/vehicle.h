/* TruespinVehicle3D and TruespinWheel3D, as the files that make up a vehicle share them. */
#ifndef GODOT_VEHICLE_H
#define GODOT_VEHICLE_H

#include "class.h"
#include "marks.h"

#include <truespin/fleet.h>

typedef struct vehicle vehicle;

typedef struct wheel {
    gd_instance base;
    node_mark *mark;
    float radius;
    GDObjectInstanceID hub;
    /* Where the wheel and its hub node were put, once the vehicle has begun to move them. */
    bool moved, hub_moved;
    tsp_mat4 rest, hub_rest;
    tsp_vec3 axle;  /* in its own frame */
    vehicle *owner; /* NULL unless it is one of its parent's wheels */
    int index;
} wheel;

struct vehicle {
    gd_instance base;
    node_mark *mark;
    gd_rid body;

    /* What scripts set. */
    gd_variant definition;
    GDObjectInstanceID trailer, tractor;
    tsp_controls controls;
    bool to_place, teleported;
    tsp_placement placement;

    /* What assembly.c makes of that. */
    bool stale;        /* something but the definition's fields has changed */
    unsigned revision; /* of the definition */
    bool assembled, searched;
    tsp_vec3 origin; /* of `def`, in the node's frame */
    int wheel_count;
    wheel *wheels[TSP_MAX_WHEELS];               /* one that was taken away is NULL */
    bool boxed;                                  /* its shapes are the boxes of `def` */
    int64_t shape_owners[TSP_MAX_CHASSIS_BOXES]; /* −1 until they are made */

    /* Its part in a world. */
    struct world *world;
    uint32_t slot;
    tsp_vehicle *handle; /* NULL while it is not simulated */
    bool outdated;       /* `handle` has an earlier `def` */
    gd_rid joint;        /* to the trailer, or 0 */
    tsp_vehicle *last_tractor;
    gd_object *ray; /* its hidden child, if it has ever held the world's ray */
    bool blocks_own_rays;
    tsp_body_motion motion; /* as it was last read */
    tsp_vec3 synced;        /* where the node was when the tick began */
    GDObjectInstanceID ground[TSP_MAX_WHEELS];
    tsp_vehicle_state state; /* when the tick began */

    tsp_error problem; /* of the last assembly */
    tsp_hitch_def hitch;
    tsp_vehicle_def def; /* without its hitch: a trailer is a vehicle of its own */
};

/* The vehicle with that id, or NULL. */
vehicle *vehicle_from_id(GDObjectInstanceID id);

/* assembly.c: makes `def` from the definition and the wheel nodes, and sets the body up, if any of
 * those has changed. A mistake is logged, and leaves the vehicle as it was. */
void vehicle_assemble(vehicle *self);
/* The scale that a vehicle's node has in the world. */
tsp_mat4 vehicle_scale(const vehicle *self);

/* model.c: looks for wheels in the meshes under a vehicle, and derives a definition that suits
 * them. With `cut`, it also makes the wheel nodes, with the model's triangles. Returns whether it
 * found any. */
bool vehicle_search_model(vehicle *self, bool cut, tsp_vehicle_def *derived);
bool vehicle_has_own_shapes(const vehicle *self);

/* hitch.c: couples the trailer once both are simulated, and lets go of it. */
void vehicle_couple(vehicle *self);
void vehicle_uncouple(vehicle *self);

/* wheel.c: moves a wheel's node to where the simulation has it. */
void wheel_show(wheel *self);

/* worlds.c */
void vehicle_enter_world(vehicle *self);
void vehicle_leave_world(vehicle *self);
/* Carries out what scripts have asked for, if the world is between steps. */
void vehicle_update(vehicle *self);
/* Restarts a vehicle and all that it tows from where its node is, and at its velocity. */
void vehicle_restart(vehicle *self);
void worlds_begin_tick(void);
void worlds_step(double seconds);
void worlds_free_empty(void);

/* engine.c: Godot's physics, as a fleet sees it. `user` is the world's engine_link. */
typedef struct engine_link {
    vehicle **vehicles; /* by slot; a free slot is NULL */
    uint32_t slot_count;
    struct surface {
        gd_rid body; /* 0 until a wheel has hit one in this step */
        GDObjectInstanceID object;
        tsp_wheel_contact contact;
    } last_hit;
    gd_object *ray;          /* casts for all of them; NULL until it is needed */
    gd_variant sweep, swept; /* the parameters and the result of a test of motion */
} engine_link;

tsp_fleet_def engine_fleet_def(engine_link *link, gd_rid space);
tsp_body_id engine_body_id(const vehicle *self);

#endif
