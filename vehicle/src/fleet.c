/* Keeping a world's vehicles in blocks, and their state in its snapshots. */
#include "fleet.h"

#include "base/memory.h"

#include <string.h>

#define ROWS_IN(type) (sizeof(type) / sizeof(row))

static row *rows_of(block *cars) {
    return (row *)(cars + 1);
}

static block *make_block(const tsp_host *host, const build *made) {
    size_t wheels = (size_t)made->wheel_count;
    size_t links = (size_t)made->link_count;
    size_t rows =
        ROWS_IN(car_rows) + wheels * ROWS_IN(wheel_rows) + links * (ROWS_IN(link_rows) + wheels);
    block *cars = tsp_allocate(host, 1, sizeof(block) + rows * sizeof(row));
    if (cars) {
        cars->build = *made;
        cars->row_count = rows;
        cars->car = (car_rows *)rows_of(cars);
        cars->wheels = (wheel_rows *)(cars->car + 1);
        cars->links = (link_rows *)(cars->wheels + wheels);
        cars->weights = (row *)(cars->links + links);
    }
    return cars;
}

static bool same_build(const build *a, const build *b) {
    return a->wheel_count == b->wheel_count && a->link_count == b->link_count &&
           a->driven == b->driven && a->simple_tyres == b->simple_tyres &&
           memcmp(a->partner, b->partner, sizeof a->partner) == 0;
}

static block *block_with_room(fleet *all, const build *made) {
    for (size_t i = all->block_count; i-- > 0;) {
        if (all->blocks[i]->count < BLOCK && same_build(&all->blocks[i]->build, made)) {
            return all->blocks[i];
        }
    }
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!RESERVE(all->host, all->blocks, all->block_capacity, all->block_count + 1)) {
        return NULL;
    }
    block *cars = make_block(all->host, made);
    if (cars) {
        all->blocks[all->block_count++] = cars;
    }
    return cars;
}

bool tspi_fleet_add(fleet *all, const build *made, tsp_vehicle *vehicle) {
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!RESERVE(all->host, all->by_body, all->body_capacity, (size_t)vehicle->body.index + 1)) {
        return false;
    }
    block *cars = block_with_room(all, made);
    if (!cars) {
        return false;
    }
    vehicle->block = cars;
    vehicle->lane = cars->count++;
    cars->vehicles[vehicle->lane] = vehicle;
    for (size_t i = 0; i < cars->row_count; i++) {
        rows_of(cars)[i][vehicle->lane] = 0;
    }
    all->by_body[vehicle->body.index] = vehicle;
    return true;
}

void tspi_fleet_remove(tsp_vehicle *vehicle) {
    fleet *all = vehicle->fleet;
    block *cars = vehicle->block;
    if (all->by_body[vehicle->body.index] == vehicle) {
        all->by_body[vehicle->body.index] = NULL;
    }
    int last = --cars->count;
    for (size_t i = 0; i < cars->row_count; i++) {
        rows_of(cars)[i][vehicle->lane] = rows_of(cars)[i][last];
    }
    cars->vehicles[vehicle->lane] = cars->vehicles[last];
    cars->vehicles[last]->lane = vehicle->lane;
    if (cars->count == 0) {
        size_t place = all->block_count - 1;
        while (all->blocks[place] != cars) {
            place--;
        }
        all->blocks[place] = all->blocks[--all->block_count];
        tsp_release(all->host, cars);
    }
}

tsp_vehicle *tspi_vehicle_of(const fleet *all, tsp_body_id body) {
    tsp_vehicle *vehicle = body.index < all->body_capacity ? all->by_body[body.index] : NULL;
    return vehicle && tsp_body_same(vehicle->body, body) ? vehicle : NULL;
}

/* Unused lanes differ between instruction sets, so only those in use are visited. */
static void walk_rows(tsp_state_walk *walk, const block *cars, void *rows, size_t size) {
    for (size_t i = 0; i < size / sizeof(row); i++) {
        tsp_state_visit(walk, ((row *)rows)[i], (size_t)cars->count * sizeof(float));
    }
}

static void walk_state(void *context, tsp_state_walk *walk) {
    const fleet *all = context;
    for (size_t b = 0; b < all->block_count; b++) {
        block *cars = all->blocks[b];
        walk_rows(walk, cars, &cars->car->state, sizeof(car_state));
        for (int i = 0; i < cars->build.wheel_count; i++) {
            walk_rows(walk, cars, &cars->wheels[i].state, sizeof(wheel_state));
            walk_rows(walk, cars, &cars->wheels[i].ground, sizeof(wheel_ground));
        }
        for (int k = 0; k < cars->build.link_count; k++) {
            walk_rows(walk, cars, &cars->links[k].state, sizeof(link_state));
        }
        for (int lane = 0; lane < cars->count; lane++) {
            tsp_vehicle *vehicle = cars->vehicles[lane];
            tsp_state_visit(walk, &vehicle->state, sizeof vehicle->state);
            tsp_state_visit(walk, vehicle->footings,
                            (size_t)cars->build.wheel_count * sizeof(footing));
        }
    }
}

static void restored(void *context) {
    fleet *all = context;
    tspi_fleet_begin_tick(all, NULL);
    for (size_t b = 0; b < all->block_count; b++) {
        for (int lane = 0; lane < all->blocks[b]->count; lane++) {
            all->blocks[b]->vehicles[lane]->waiting_count = 0;
            tspi_cut_wheel_nodes(all->blocks[b]->vehicles[lane]);
        }
    }
}

static void destroy(void *context) {
    fleet *all = context;
    for (size_t b = 0; b < all->block_count; b++) {
        for (int lane = 0; lane < all->blocks[b]->count; lane++) {
            tspi_vehicle_free(all->blocks[b]->vehicles[lane]);
        }
        tsp_release(all->host, all->blocks[b]);
    }
    tsp_release(all->host, (void *)all->blocks);
    tsp_release(all->host, (void *)all->by_body);
    tsp_release(all->host, all);
}

tsp_result tspi_fleet_of(tsp_world *world, fleet **found) {
    static const char key = 0;
    *found = tsp_world_participant(world, &key);
    if (*found) {
        return TSP_OK;
    }
    const tsp_world_def *settings = tsp_world_settings(world);
    fleet *all = tsp_allocate(&settings->host, 1, sizeof *all);
    if (!all) {
        return TSP_NO_MEMORY;
    }
    *all = (fleet){.world = world,
                   .host = &settings->host,
                   .scene = settings->scene,
                   .simd = tsp_simd_resolve(settings->host.simd)};
    tsp_participant hooks = {.context = all,
                             .begin_tick = tspi_fleet_begin_tick,
                             .before_step = tspi_fleet_before_step,
                             .after_step = tspi_fleet_after_step,
                             .end_tick = tspi_fleet_end_tick,
                             .walk_state = walk_state,
                             .restored = restored,
                             .destroy = destroy};
    tsp_result result = tsp_world_join(world, &key, &hooks);
    if (result != TSP_OK) {
        destroy(all);
        return result;
    }
    *found = all;
    return TSP_OK;
}
