/* One tick of the race from the table of inputs, and its state. Both ends run this same code. */
#include "state.h"

tsp_result tspi_set_tick(tsp_session *session, double seconds, uint64_t steps, size_t ticks,
                         tsp_error *error) {
    size_t rows = ticks * (size_t)steps;
    packed_input *table = tsp_allocate(&session->host, rows * TSP_MAX_RACE_CARS, sizeof *table);
    if (!table) {
        return FAIL_NO_MEMORY(error);
    }
    tsp_release(&session->host, session->table);
    session->table = table;
    session->table_rows = rows;
    session->steps = steps;
    session->status.tick_seconds = seconds;
    return TSP_OK;
}

tsp_player_input tsp_session_input(const tsp_session *session, int car) {
    packed_input all = {0};
    uint64_t first = session->status.ticks * session->steps;
    for (uint64_t i = 0; i < session->steps && car >= 0 && car < TSP_MAX_RACE_CARS; i++) {
        packed_input next = *table_cell(session, first + i, car);
        next.buttons |= all.buttons;
        next.flags |= all.flags & INPUT_RESET;
        all = next;
    }
    return tspi_unpack_input(all);
}

/* A tsp_driver that gives a seat's inputs, one step after another. */
static tsp_controls seat_controls(void *user, const tsp_vehicle *vehicle, double time,
                                  double seconds) {
    (void)vehicle, (void)time, (void)seconds;
    seat *place = user;
    tsp_session *session = place->session;
    int car = (int)(place - session->seats);
    uint64_t step = place->step;
    place->step += (step + 1) % session->steps != 0; /* in case the world's step rate has risen */
    if (session->def.bot && car == session->status.car) {
        tspi_drive_bot(session, step);
    }
    return tspi_unpack_input(*table_cell(session, step, car)).controls;
}

static tsp_result tick_scene_and_world(void *user, tsp_session *session, double seconds) {
    (void)user;
    tsp_scene *scene = tsp_world_settings(session->def.world)->scene;
    TRY(scene ? tsp_scene_begin_tick(scene, seconds) : TSP_OK);
    tsp_result result = tsp_world_tick(session->def.world, seconds);
    if (scene) {
        tsp_scene_end_tick(scene);
    }
    return result;
}

tsp_result tspi_run_tick(tsp_session *session, tsp_error *error) {
    tsp_race *race = session->def.race;
    session->has_ticked = true;
    for (int car = 0; car < tsp_race_car_count(race); car++) {
        tsp_vehicle *vehicle = tsp_race_vehicle(race, car);
        if (vehicle) {
            tsp_player_input input = tsp_session_input(session, car);
            session->seats[car].step = session->status.ticks * session->steps;
            tsp_race_set_human(race, car, !input.autopilot);
            tsp_vehicle_set_driver(vehicle, input.autopilot ? NULL : seat_controls,
                                   &session->seats[car]);
            if (input.reset) {
                tsp_race_reset_car(race, car);
            }
        }
    }
    tsp_session_tick *tick = session->def.tick ? session->def.tick : tick_scene_and_world;
    tsp_result result = tick(session->def.user, session, session->status.tick_seconds);
    if (result != TSP_OK) {
        tsp_error cause = *tsp_last_error();
        return FAIL(error, result, "%s",
                    cause.result == result ? cause.message : tsp_result_text(result));
    }
    session->status.ticks++;
    return TSP_OK;
}

/* A client keeps dozens of these, so they grow by an eighth, and do not double. */
tsp_result tspi_resize_state(const tsp_session *session, saved_state *saved, size_t size,
                             tsp_error *error) {
    if (size > saved->capacity) {
        uint8_t *bytes = tsp_allocate_raw(&session->host, size + size / 8, 1);
        if (!bytes) {
            return FAIL_NO_MEMORY(error);
        }
        tsp_release(&session->host, saved->bytes);
        saved->bytes = bytes;
        saved->capacity = size + size / 8;
    }
    saved->size = size;
    return TSP_OK;
}

tsp_result tspi_save_state(const tsp_session *session, saved_state *saved, tsp_error *error) {
    size_t own = session->def.state_size;
    TRY(tspi_resize_state(session, saved, own + tsp_world_snapshot_size(session->def.world),
                          error));
    if (own > 0) {
        memcpy(saved->bytes, session->def.state, own);
    }
    return tsp_world_save(session->def.world, saved->bytes + own, saved->size - own) == TSP_OK
               ? TSP_OK
               : FAIL(error, TSP_WRONG_STATE, "a session cannot be advanced inside a tick");
}

uint32_t tspi_hash_state(const saved_state *saved) {
    return (uint32_t)tsp_checksum(0, saved->bytes, saved->size);
}
