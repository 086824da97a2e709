/* Giving a driving vehicle another definition. */
#include "change.h"

#include "base/memory.h"

tsp_result tspi_begin_changes(vehicle_data *car, tsp_error *error) {
    if (car->changes) {
        return TSP_OK;
    }
    int wheels = wheel_count_of(car);
    struct vehicle_changes *made = tsp_allocate(
        &car->fleet->def.host, 1, sizeof *made + (size_t)wheels * sizeof(wheel_condition));
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->original = tspi_share_def(car->fleet, car->def);
    for (int i = 0; i < wheels; i++) {
        made->mount_heights[i] = WHEEL(i, settings.hub[1]);
    }
    car->changes = made;
    car->fleet->any_changed = true;
    return TSP_OK;
}

/* Setting up leaves some rows alone if they should be zero. */
static void clear_settings(const vehicle_data *car) {
    block *cars = car->block;
    clear_column(&cars->car->settings, sizeof(car_settings), car->lane);
    for (int i = 0; i < wheel_count_of(car); i++) {
        clear_column(&cars->wheels[i].settings, sizeof(wheel_settings), car->lane);
    }
    for (int which = 0; which < PIECE_COUNT; which++) {
        piece_size size = PIECE_SIZES[which];
        for (size_t i = 0; i < piece_repeats(&cars->layout, which); i++) {
            clear_column(piece_state(cars, which, i) + size.state_rows,
                         (size.rows - size.state_rows) * sizeof(row), car->lane);
        }
    }
}

void tspi_refresh_settings(vehicle_data *car) {
    clear_settings(car);
    tspi_vehicle_set_up(car);
    tspi_set_up_damage(car);
    for (int i = 0; i < wheel_count_of(car); i++) {
        car->changes->mount_heights[i] = WHEEL(i, settings.hub[1]);
    }
    tspi_place_mounts(car, true);
}

void tspi_report_change(vehicle_data *car, tsp_change change) {
    wake_vehicle(car);
    if (car->on_change) {
        car->on_change(car->on_change_user, car->handle, &change);
    }
}

/* Whether the engine's body must change with the definition. */
static bool changes_body(const tsp_vehicle_def *from, const tsp_vehicle_def *to) {
    for (field_place field = {0}; tspi_next_field(&field);) {
        if (field.offset - offsetof(tsp_vehicle_def, chassis) < sizeof(tsp_chassis_def) &&
            tspi_field_differs(from, to, field)) {
            return true;
        }
    }
    return false;
}

tsp_result tspi_swap_def(vehicle_data *car, const tsp_vehicle_def *def, tsp_error *error) {
    TRY(tspi_begin_changes(car, error));
    const tsp_vehicle_def *shared = tspi_share_def(car->fleet, def);
    block *to = shared ? tspi_block_for(car, def) : NULL;
    tsp_result result = !to ? FAIL_NO_MEMORY(error)
                        : changes_body(car->def, def)
                            ? car->fleet->engine->change_body(car, &def->chassis, error)
                            : TSP_OK;
    if (result != TSP_OK) {
        tspi_release_def(car->fleet, shared);
        return result;
    }
    car->def = shared;
    tspi_move_to_layout(car, to);
    return TSP_OK;
}

static tsp_result apply_def(vehicle_data *car, const tsp_vehicle_def *def, tsp_error *error) {
    const tsp_vehicle_def *old = car->def;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): unequal padding only costs time. */
    if (memcmp(old, def, sizeof *def) == 0) {
        return TSP_OK;
    }
    bool differs = tspi_list_differences(old, def, NULL) > 0;
    block_layout layout = car->block->layout;
    float shaft_speed = tspi_shaft_speed(car);
    stance before;
    tspi_note_stance(car, &before);
    TRY(tspi_swap_def(car, def, error));
    tspi_refresh_settings(car);
    tspi_start_pieces(car, car->block->layout.pieces & ~layout.pieces);
    if (differs) {
        if (def->fuel.mass != old->fuel.mass) {
            tspi_set_fuel(car, def->fuel.mass);
        }
        tspi_keep_stance(car, &before);
        tspi_refit_gearbox(car, old, shaft_speed);
        tspi_report_change(car,
                           (tsp_change){.kind = TSP_CHANGE_DEF, .before = old, .after = car->def});
    }
    tspi_release_def(car->fleet, old);
    return TSP_OK;
}

static tsp_result check_same_wheels(const tsp_vehicle_def *old, const tsp_vehicle_def *def,
                                    tsp_error *error) {
    if (def->chassis.axle_count != old->chassis.axle_count) {
        return FAIL(error, TSP_INVALID,
                    "chassis.axle_count cannot change from %d to %d; make a new vehicle",
                    old->chassis.axle_count, def->chassis.axle_count);
    }
    for (int a = 0; a < def->chassis.axle_count; a++) {
        if (wheels_on(&def->axles[a]) != wheels_on(&old->axles[a])) {
            return FAIL(error, TSP_INVALID,
                        "axle%d.track cannot change from %g to %g, which is another number of "
                        "wheels; make a new vehicle",
                        a, old->axles[a].track, def->axles[a].track);
        }
    }
    return TSP_OK;
}

static tsp_result check_same_trailer(const tsp_vehicle_def *old, const tsp_vehicle_def *def,
                                     tsp_error *error) {
    if (def->hitch.kind != old->hitch.kind) {
        return FAIL(error, TSP_INVALID,
                    "hitch.kind cannot change, as the trailer cannot; make a new vehicle, or see "
                    "tsp_vehicle_hitch()");
    }
    for (field_place at = {0}; def->hitch.kind != TSP_HITCH_NONE && tspi_next_field(&at);) {
        bool of_hitch = at.offset - offsetof(tsp_vehicle_def, hitch) < sizeof def->hitch;
        bool of_trailer = at.offset - offsetof(tsp_vehicle_def, trailer) < sizeof def->trailer;
        tsp_field field;
        if ((of_hitch || of_trailer) && tspi_field_is_used(old, at) &&
            tspi_field_differs(old, def, at) && tsp_vehicle_field(old, at.index - 1, &field)) {
            return FAIL(error, TSP_INVALID,
                        "%s.%s cannot change, as the trailer cannot; make a new vehicle, or %s",
                        field.section, field.key,
                        of_hitch ? "see tsp_vehicle_hitch()"
                                 : "change the one from tsp_vehicle_trailer()");
        }
    }
    return TSP_OK;
}

/* The trailer of a definition has the vehicle's driving aids and slipstream. */
static tsp_result change_with_trailer(vehicle_data *car, const tsp_vehicle_def *def,
                                      tsp_error *error) {
    TRY(apply_def(car, def, error));
    if (!car->owned) {
        return TSP_OK;
    }
    tsp_vehicle_def made = tsp_vehicle_def_trailer(def);
    tsp_vehicle_def towed = *car->owned->def;
    towed.assist = made.assist;
    towed.slipstream = made.slipstream;
    return apply_def(car->owned, &towed, error);
}

tsp_result tsp_vehicle_set_def(tsp_vehicle *vehicle, const tsp_vehicle_def *def, tsp_error *error) {
    RESOLVE(car, vehicle, error, TSP_STALE_ID);
    TRY(require_between_ticks(car->fleet, "changed", error));
    TRY(tspi_require_def(def, error));
    TRY(check_same_wheels(car->def, def, error));
    TRY(check_same_trailer(car->def, def, error));
    TRY(tsp_vehicle_def_check(def, error));
    if (def->chassis.shapes && !car->has_own_shapes) {
        return FAIL(error, TSP_INVALID,
                    "chassis.shapes cannot be given to a chassis of boxes; make a new vehicle");
    }
    return change_with_trailer(car, def, error);
}

tsp_result tsp_vehicle_set_assists(tsp_vehicle *vehicle, tsp_assist_def assist, tsp_error *error) {
    RESOLVE(car, vehicle, error, TSP_STALE_ID);
    TRY(tspi_assist_check(&assist, error));
    tsp_vehicle_def def = *car->def;
    def.assist = assist;
    return change_with_trailer(car, &def, error);
}

tsp_result tsp_vehicle_set_fuel(tsp_vehicle *vehicle, float mass, tsp_error *error) {
    RESOLVE(car, vehicle, error, TSP_STALE_ID);
    TRY(require_between_ticks(car->fleet, "refuelled", error));
    if (car->def->fuel.mass == 0 || car->def->engine.kind != TSP_ENGINE_COMBUSTION) {
        return FAIL(error, TSP_INVALID,
                    "the vehicle needs no fuel; give it a combustion engine and a fuel.mass");
    }
    TRY(tsp_require_range(error, "the fuel's mass", mass, 0, car->def->chassis.mass));
    if (mass != fuel_left(car)) {
        TRY(tspi_begin_changes(car, error));
        stance before;
        tspi_note_stance(car, &before);
        tspi_set_fuel(car, mass);
        tspi_keep_stance(car, &before);
        tspi_report_change(car, (tsp_change){.kind = TSP_CHANGE_FUEL, .fuel = mass});
    }
    return TSP_OK;
}
