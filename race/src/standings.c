/* How the cars of a race stand: their order, their times, and a hash of their motion. */
#include "race_state.h"

#include "base/hash.h"

bool tsp_race_over(const tsp_race *race) {
    for (int i = 0; i < race->car_count; i++) {
        if (race->cars[i]->state.finished_at == 0 && !is_retired(race->cars[i])) {
            return false;
        }
    }
    return true;
}

/* Cars that have finished come first, by time. Then come those still racing, and last those that
 * retired, each by distance. */
static bool is_ahead(const race_car *a, const race_car *b) {
    double a_time = a->state.finished_at;
    double b_time = b->state.finished_at;
    if (a_time != 0 || b_time != 0) {
        return a_time != 0 && (b_time == 0 || a_time < b_time);
    }
    if (is_retired(a) != is_retired(b)) {
        return is_retired(b);
    }
    return a->state.timer.distance > b->state.timer.distance;
}

tsp_standing tsp_race_standing(const tsp_race *race, int car) {
    const race_car *entry = car_of(race, car);
    if (!entry) {
        return (tsp_standing){0};
    }
    const car_state *state = &entry->state;
    bool finished = state->finished_at != 0;
    bool retired = is_retired(entry);
    double so_far = retired ? state->timer.time - race->start_time : tsp_race_time(race);
    tsp_standing standing = {.timer = state->timer,
                             .laps = entry->laps,
                             .lap_count = finished ? race->def.laps : state->timer.laps,
                             .position = 1,
                             .resets = state->resets,
                             .finished = finished,
                             .human = entry->human,
                             .seconds = finished ? state->finished_at : dmax(so_far, 0),
                             .off_track_seconds = state->off_track_seconds,
                             .retired = retired};
    /* A tie goes to the car that entered first. */
    for (int i = 0; i < race->car_count; i++) {
        const race_car *other = race->cars[i];
        standing.position += i < car ? !is_ahead(entry, other) : is_ahead(other, entry);
    }
    return standing;
}

uint64_t tsp_race_hash_vehicle(uint64_t hash, const tsp_world *world, const tsp_vehicle *vehicle) {
    const tsp_rigid *rigid = vehicle ? tsp_world_rigid(world, tsp_vehicle_body(vehicle)) : NULL;
    if (!rigid) {
        return hash;
    }
    const dvec3 motion[] = {rigid->position, rigid->axes.z, rigid->velocity, rigid->spin};
    return tsp_hash_bytes(hash, motion, sizeof motion);
}

uint64_t tsp_race_hash(const tsp_race *race) {
    uint64_t hash = 0;
    for (int i = 0; i < race->car_count; i++) {
        hash = tsp_race_hash_vehicle(hash, race->world, tsp_race_vehicle(race, i));
    }
    return hash;
}
