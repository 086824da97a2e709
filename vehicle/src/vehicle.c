/* Making, destroying and coupling vehicles. */
#include "fleet.h"

#include "base/memory.h"
#include "base/report.h"

static tsp_result require_between_ticks(const tsp_world *world, tsp_error *error) {
    if (tsp_world_in_tick(world)) {
        return FAIL(error, TSP_WRONG_STATE, "vehicles cannot be made or coupled inside a tick");
    }
    return TSP_OK;
}

static tsp_result make_body(tsp_vehicle *vehicle, const tsp_chassis_def *chassis,
                            tsp_error *error) {
    tsp_shape boxes[TSP_MAX_CHASSIS_BOXES];
    for (int i = 0; i < chassis->box_count; i++) {
        boxes[i] = tsp_box_shape(chassis->boxes[i].size);
        boxes[i].position = chassis->boxes[i].centre;
    }
    tsp_body_def body = tsp_default_body_def();
    body.shapes = chassis->shapes ? chassis->shapes : boxes;
    body.shape_count = chassis->shapes ? chassis->shape_count : (size_t)chassis->box_count;
    body.mass = chassis->mass;
    body.centre_given = true;
    body.centre_of_mass = chassis->centre_of_mass;
    body.inertia_given = true;
    body.inertia = chassis->inertia;
    body.surface.friction = chassis->friction;
    body.surface.restitution = chassis->restitution;
    body.can_sleep = false;
    return tsp_body_create(vehicle->fleet->world, &body, &vehicle->body, error);
}

/* The vehicle and its arrays are one allocation. */
static tsp_vehicle *allocate_vehicle(fleet *all, const tsp_vehicle_def *def) {
    size_t wheels = (size_t)tspi_wheel_count(def);
    size_t events = event_capacity((int)wheels);
    size_t floats = tspi_gearing_floats(def);
    size_t size = sizeof(tsp_vehicle) + events * sizeof(tsp_vehicle_event) +
                  floats * sizeof(float) +
                  wheels * (sizeof(footing) + (all->scene ? sizeof(drawn_wheel) : 0));
    tsp_vehicle *vehicle = tsp_allocate(all->host, 1, size);
    if (vehicle) {
        vehicle->fleet = all;
        vehicle->gearing.ratios = (float *)(vehicle->events + events);
        vehicle->footings = (footing *)(vehicle->gearing.ratios + floats);
        vehicle->drawn = all->scene ? (drawn_wheel *)(vehicle->footings + wheels) : NULL;
    }
    return vehicle;
}

static tsp_result fit_out(tsp_vehicle *vehicle, const tsp_vehicle_def *def, const char *prefix,
                          tsp_error *error) {
    fleet *all = vehicle->fleet;
    build made = tspi_build_of(def);
    if (!made.simple_tyres) {
        vehicle->tyre = tsp_allocate(all->host, 1, sizeof *vehicle->tyre);
        if (!vehicle->tyre) {
            return FAIL_NO_MEMORY(error);
        }
        *vehicle->tyre = def->tyre;
    }
    TRY(make_body(vehicle, &def->chassis, error));
    tsp_world_claim_body(all->world, vehicle->body, true);
    if (!tspi_fleet_add(all, &made, vehicle)) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_vehicle_set_up(vehicle, def);
    tspi_vehicle_restart(vehicle, 0);
    tspi_set_wheel_reach(vehicle);
    tsp_result result = tspi_make_wheel_nodes(vehicle, prefix);
    return result == TSP_OK ? TSP_OK
                            : FAIL(error, result, "the wheels' nodes: %s", tsp_result_text(result));
}

static tsp_result make_one(fleet *all, const tsp_vehicle_def *def, const char *prefix,
                           tsp_vehicle **made, tsp_error *error) {
    tsp_vehicle *vehicle = allocate_vehicle(all, def);
    if (!vehicle) {
        return FAIL_NO_MEMORY(error);
    }
    tsp_result result = fit_out(vehicle, def, prefix, error);
    if (result != TSP_OK) {
        tsp_vehicle_destroy(vehicle);
        return result;
    }
    *made = vehicle;
    return TSP_OK;
}

static tsp_result add_trailer(tsp_vehicle *vehicle, const tsp_vehicle_def *def, tsp_error *error) {
    tsp_vehicle_def towed = tspi_trailer_as_vehicle(def);
    TRY(make_one(vehicle->fleet, &towed, "trailer_", &vehicle->owned, error));
    vehicle->owned->owner = vehicle;
    TRY(tsp_vehicle_hitch(vehicle, vehicle->owned, &def->hitch, error));
    return tsp_vehicle_teleport(vehicle, dv3(0, 0, 0), tsp_quat_identity(), tsp_v3(0, 0, 0));
}

tsp_result tsp_vehicle_create(tsp_world *world, const tsp_vehicle_def *def, tsp_vehicle **vehicle,
                              tsp_error *error) {
    TRY(require_between_ticks(world, error));
    TRY(tsp_vehicle_def_check(def, error));
    fleet *all;
    tsp_result result = tspi_fleet_of(world, &all);
    if (result != TSP_OK) {
        return FAIL(error, result, "the world cannot take vehicles: %s", tsp_result_text(result));
    }
    tsp_vehicle *made;
    TRY(make_one(all, def, "", &made, error));
    result = def->hitch.kind == TSP_HITCH_NONE ? TSP_OK : add_trailer(made, def, error);
    if (result != TSP_OK) {
        tsp_vehicle_destroy(made);
        return result;
    }
    *vehicle = made;
    return TSP_OK;
}

void tspi_vehicle_free(tsp_vehicle *vehicle) {
    const tsp_host *host = vehicle->fleet->host;
    tsp_release(host, vehicle->waiting);
    tsp_release(host, vehicle->coupling);
    tsp_release(host, vehicle->tyre);
    tsp_release(host, vehicle);
}

static void destroy_one(tsp_vehicle *vehicle) {
    tsp_vehicle_unhitch(vehicle);
    if (vehicle->tower) {
        tsp_vehicle_unhitch(vehicle->tower);
    }
    if (vehicle->owner) {
        vehicle->owner->owned = NULL;
    }
    if (vehicle->block) {
        tspi_fleet_remove(vehicle);
    }
    tsp_world_claim_body(vehicle->fleet->world, vehicle->body, false);
    tsp_body_destroy(vehicle->fleet->world, vehicle->body);
    tspi_vehicle_free(vehicle);
}

void tsp_vehicle_destroy(tsp_vehicle *vehicle) {
    if (!vehicle || tsp_world_in_tick(vehicle->fleet->world)) {
        return;
    }
    if (vehicle->owned) {
        destroy_one(vehicle->owned);
    }
    destroy_one(vehicle);
}

static tsp_result check_coupling(const tsp_vehicle *vehicle, const tsp_vehicle *trailer,
                                 tsp_error *error) {
    if (vehicle->fleet != trailer->fleet) {
        return FAIL(error, TSP_INVALID, "the vehicle and the trailer are in different worlds");
    }
    if (vehicle->trailer || trailer->tower) {
        return FAIL(error, TSP_INVALID, "the %s is coupled already; unhitch it first",
                    vehicle->trailer ? "vehicle" : "trailer");
    }
    for (const tsp_vehicle *behind = trailer; behind; behind = behind->trailer) {
        if (behind == vehicle) {
            return FAIL(error, TSP_INVALID, "the vehicle would tow itself");
        }
    }
    return TSP_OK;
}

tsp_result tsp_vehicle_hitch(tsp_vehicle *vehicle, tsp_vehicle *trailer, const tsp_hitch_def *hitch,
                             tsp_error *error) {
    TRY(require_between_ticks(vehicle->fleet->world, error));
    TRY(tspi_hitch_check(hitch, error));
    TRY(check_coupling(vehicle, trailer, error));
    if (hitch->kind == TSP_HITCH_NONE) {
        return FAIL(error, TSP_INVALID, "hitch.kind is none; it must be ball or chain");
    }
    bool chain = hitch->kind == TSP_HITCH_CHAIN;
    tsp_joint_def joint = tsp_default_joint_def();
    joint.kind = chain ? TSP_JOINT_ROPE : TSP_JOINT_HITCH;
    joint.a = vehicle->body;
    joint.b = trailer->body;
    joint.anchor_a = hitch->point;
    joint.anchor_b = hitch->trailer_point;
    joint.yaw_limit = hitch->yaw_limit_deg * DEGREE;
    joint.pitch_limit = hitch->pitch_limit_deg * DEGREE;
    joint.roll_limit = hitch->roll_limit_deg * DEGREE;
    joint.length = hitch->length;
    joint.collide = chain;
    coupling coupled = {.hitch = *hitch};
    TRY(tsp_joint_create(vehicle->fleet->world, &joint, &coupled.joint, error));
    vehicle->coupling = tsp_allocate(vehicle->fleet->host, 1, sizeof coupled);
    if (!vehicle->coupling) {
        tsp_joint_destroy(vehicle->fleet->world, coupled.joint);
        return FAIL_NO_MEMORY(error);
    }
    *vehicle->coupling = coupled;
    vehicle->trailer = trailer;
    trailer->tower = vehicle;
    vehicle->fleet->scripted = true;
    return TSP_OK;
}

tsp_result tsp_vehicle_unhitch(tsp_vehicle *vehicle) {
    TRY(require_between_ticks(vehicle->fleet->world, NULL));
    if (!vehicle->trailer) {
        return TSP_OK;
    }
    tsp_joint_destroy(vehicle->fleet->world, vehicle->coupling->joint);
    tsp_release(vehicle->fleet->host, vehicle->coupling);
    vehicle->coupling = NULL;
    vehicle->trailer->tower = NULL;
    vehicle->trailer = NULL;
    return TSP_OK;
}
