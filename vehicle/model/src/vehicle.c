/* Making, destroying and coupling vehicles. */
#include "internal.h"

#include "base/memory.h"
#include "vehicle_model/events.h"

/* The vehicle and its arrays are one allocation, with the most strictly aligned first. */
vehicle_data *tspi_allocate_vehicle(tsp_fleet *fleet, int wheels) {
    size_t events = event_capacity(wheels);
    size_t engine_size = fleet->engine->data_size(wheels);
    size_t wheel_size = sizeof(wheel_support) + (fleet->def.scene ? sizeof(drawn_wheel) : 0);
    size_t size = sizeof(vehicle_data) + events * sizeof(tsp_vehicle_event) + engine_size +
                  (size_t)wheels * wheel_size;
    vehicle_data *car = tsp_allocate(&fleet->def.host, 1, size);
    if (car) {
        car->fleet = fleet;
        car->engine_data = car->events + events;
        car->supports = (wheel_support *)((char *)car->engine_data + engine_size);
        car->drawn = fleet->def.scene ? (drawn_wheel *)(car->supports + wheels) : NULL;
    }
    return car;
}

static void unhitch(vehicle_data *car) {
    if (!car || !car->trailer) {
        return;
    }
    if (car->fleet->engine->uncouple) {
        car->fleet->engine->uncouple(car);
    }
    car->trailer->tractor = NULL;
    car->trailer = NULL;
}

static void destroy_one(vehicle_data *car) {
    unhitch(car);
    unhitch(car->tractor);
    if (car->owner) {
        car->owner->owned = NULL;
    }
    car->fleet->engine->detach(car);
    tspi_fleet_remove(car);
}

static void destroy_with_trailer(vehicle_data *car) {
    if (car->owned) {
        destroy_one(car->owned);
    }
    destroy_one(car);
}

static tsp_result equip(vehicle_data *car, const tsp_vehicle_def *def, const char *prefix,
                        tsp_error *error) {
    if (!tspi_fleet_insert(car, def)) {
        return FAIL_NO_MEMORY(error);
    }
    car->has_own_shapes = def->chassis.shapes != NULL;
    tspi_vehicle_set_up(car);
    tspi_vehicle_restart(car, 0);
    tspi_start_pieces(car, car->block->layout.pieces);
    TRY(car->fleet->engine->attach(car, &def->chassis, error));
    if (!tspi_reserve_handle(car->fleet, car->body)) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_take_handle(car);
    tsp_result result = tspi_make_wheel_nodes(car, prefix);
    return result == TSP_OK ? TSP_OK
                            : FAIL(error, result, "the wheels' nodes: %s", tsp_result_text(result));
}

/* Makes a vehicle without its trailer. The names of its nodes begin with `prefix`. */
static tsp_result make_one(tsp_fleet *fleet, const tsp_vehicle_def *def, tsp_body_id body,
                           const char *prefix, vehicle_data **made, tsp_error *error) {
    vehicle_data *car = tspi_allocate_vehicle(fleet, def_wheel_count(def));
    if (!car) {
        return FAIL_NO_MEMORY(error);
    }
    car->body = body;
    tsp_result result = equip(car, def, prefix, error);
    if (result != TSP_OK) {
        destroy_one(car);
        return result;
    }
    *made = car;
    return TSP_OK;
}

static tsp_result add_trailer(vehicle_data *car, const tsp_vehicle_def *def, tsp_body_id body,
                              tsp_error *error) {
    tsp_vehicle_def towed = tsp_vehicle_def_trailer(def);
    TRY(make_one(car->fleet, &towed, body, "trailer_", &car->owned, error));
    car->owned->owner = car;
    return tsp_vehicle_hitch(car->handle, car->owned->handle, &def->hitch, error);
}

tsp_result tsp_fleet_add(tsp_fleet *fleet, const tsp_vehicle_def *def, tsp_body_id chassis,
                         tsp_body_id trailer, tsp_vehicle **vehicle, tsp_error *error) {
    TRY(require_between_ticks(fleet, "made", error));
    TRY(tsp_vehicle_def_check(def, error));
    vehicle_data *car;
    TRY(make_one(fleet, def, chassis, "", &car, error));
    tsp_result result =
        def->hitch.kind == TSP_HITCH_NONE ? TSP_OK : add_trailer(car, def, trailer, error);
    if (result != TSP_OK) {
        destroy_with_trailer(car);
        return result;
    }
    *vehicle = car->handle;
    return TSP_OK;
}

void tsp_vehicle_destroy(tsp_vehicle *vehicle) {
    if (!vehicle) {
        return;
    }
    RESOLVE(car, vehicle, NULL, );
    if (!car->fleet->in_tick) {
        destroy_with_trailer(car);
        return;
    }
    car->doomed = car->fleet->any_doomed = true;
    if (car->owned) {
        car->owned->doomed = true;
    }
}

static vehicle_data *find_doomed(const tsp_fleet *fleet) {
    for (size_t i = 0; i < fleet->entry_count; i++) {
        if (fleet->entries[i].car->doomed) {
            return fleet->entries[i].car;
        }
    }
    return NULL;
}

/* Destroying a vehicle reorders the fleet's list, so each search starts afresh. */
void tspi_destroy_doomed(tsp_fleet *fleet) {
    for (vehicle_data *car = find_doomed(fleet); car; car = find_doomed(fleet)) {
        destroy_with_trailer(car);
    }
    fleet->any_doomed = false;
}

bool tsp_vehicle_exists(const tsp_vehicle *vehicle) {
    return vehicle_of(vehicle) != NULL;
}

static tsp_result check_coupling(const vehicle_data *car, const vehicle_data *towed,
                                 tsp_error *error) {
    if (car->fleet != towed->fleet) {
        return FAIL(error, TSP_INVALID, "the vehicle and the trailer are in different worlds");
    }
    if (car->trailer || towed->tractor) {
        return FAIL(error, TSP_INVALID, "the %s is coupled already; unhitch it first",
                    car->trailer ? "vehicle" : "trailer");
    }
    for (const vehicle_data *behind = towed; behind; behind = behind->trailer) {
        if (behind == car) {
            return FAIL(error, TSP_INVALID, "the vehicle would tow itself");
        }
    }
    return TSP_OK;
}

tsp_result tsp_vehicle_hitch(tsp_vehicle *vehicle, tsp_vehicle *trailer, const tsp_hitch_def *hitch,
                             tsp_error *error) {
    RESOLVE(car, vehicle, error, TSP_STALE_ID);
    RESOLVE(towed, trailer, error, TSP_STALE_ID);
    TRY(require_between_ticks(car->fleet, "coupled", error));
    TRY(hitch ? tspi_hitch_check(hitch, error)
              : FAIL(error, TSP_INVALID, "the hitch's definition is NULL"));
    TRY(check_coupling(car, towed, error));
    if (hitch->kind == TSP_HITCH_NONE) {
        return FAIL(error, TSP_INVALID, "hitch.kind is none; it must be ball or chain");
    }
    car->hitch = *hitch;
    car->trailer = towed;
    tsp_result result =
        car->fleet->engine->couple ? car->fleet->engine->couple(car, error) : TSP_OK;
    if (result != TSP_OK) {
        car->trailer = NULL;
        return result;
    }
    towed->tractor = car;
    mark_scripted(car);
    return TSP_OK;
}

tsp_result tsp_vehicle_unhitch(tsp_vehicle *vehicle) {
    RESOLVE(car, vehicle, NULL, TSP_STALE_ID);
    TRY(require_between_ticks(car->fleet, "uncoupled", NULL));
    unhitch(car);
    return TSP_OK;
}
