#include "traffic.h"

#include "common/sample.h"

#include <truespin/body.h>
#include <truespin/traffic.h>

#define ROOM 28.0     /* m that are clear round a car that is put on the road */
#define DISTANT 100.0 /* m from the player, past which a car steps at the low rate */

/* Most come towards the tour, which is then seldom held up. */
static const struct {
    const char *name;
    unsigned rgb;
    int direction; /* along the ring road, or 0 if it is parked in the cross street */
    float place;   /* m along its lane, or its X */
} cars[TRAFFIC_CARS] = {{"rally", 0x3f9a58, -1, -150},  {"van", 0xd9c04a, -1, -200},
                        {"sports", 0x2f6fb5, -1, -310}, {"trailer-truck", 0x2f6fb5, -1, -480},
                        {"van", 0xe8883a, -1, -640},    {"rally", 0xe8e4dc, -1, -800},
                        {"van", 0x8b5aa8, 1, 420},      {"sports", 0x3a3f48, 1, 760},
                        {"sports", 0xe8883a, 0, 22},    {"van", 0x3f9a58, 0, 30},
                        {"rally", 0xd6453a, 0, 38},     {"van", 0x6b727c, 0, -30}};

static tsp_dvec3 position_of(const game *play, size_t car) {
    return tsp_body_get_state(play->world, tsp_vehicle_body(play->cars[car]->vehicle)).position;
}

static double distance_between(tsp_dvec3 a, tsp_dvec3 b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

/* The rate is chosen in each step, and not in each tick, so that it is the same at any tick rate.
 */
static tsp_controls drive(void *user, const tsp_vehicle *vehicle, double time, double seconds) {
    game *play = user;
    size_t car = 1;
    while (play->cars[car]->vehicle != vehicle) {
        car++;
    }
    tsp_vehicle_set_low_rate(play->cars[car]->vehicle,
                             distance_between(position_of(play, car), position_of(play, 0)) >
                                 DISTANT);
    return auto_driver_controls(&play->drivers[car], vehicle, time, seconds);
}

/* Returns the first place in a lane, from `distance` on, that no other car is near. */
static tsp_placement free_place(const game *play, size_t car, double distance) {
    const auto_driver *driver = &play->drivers[car];
    const tsp_path *lane = road_lane(driver->way, driver->direction);
    tsp_placement place = tsp_path_placement(lane, distance);
    for (size_t other = 0; other < play->car_count;) {
        if (other != car && distance_between(position_of(play, other), place.point) < ROOM) {
            distance += ROOM;
            place = tsp_path_placement(lane, distance);
            other = 0;
        } else {
            other++;
        }
    }
    place.speed = driver->speed;
    return place;
}

void traffic_add(game *play) {
    for (size_t i = 0; i < TRAFFIC_CARS; i++) {
        size_t car = play->car_count;
        tsp_placement place = {{cars[i].place, 0, ROAD_HALF_WIDTH - 1.2}, (float)TSP_PI / 2, 0};
        if (cars[i].direction != 0) {
            play->drivers[car] = (auto_driver){play->world, town_ring_road(play->place),
                                               .direction = cars[i].direction,
                                               .speed = cars[i].direction > 0 ? 14 : 11};
            place = free_place(play, car, cars[i].place);
        }
        tsp_error error;
        app_require(tsp_drawn_car_load(play->world, play->renderer, cars[i].name, NULL, cars[i].rgb,
                                       place, &play->cars[car], &error),
                    &error);
        play->car_count++;
        tsp_vehicle_set_controls(play->cars[car]->vehicle, (tsp_controls){.handbrake = 1});
        tsp_vehicle_set_driver(play->cars[car]->vehicle, cars[i].direction ? drive : NULL, play);
    }
}

void traffic_relocate(game *play, size_t car) {
    tsp_vehicle_place(play->cars[car]->vehicle, free_place(play, car, cars[car - 1].place), NULL);
}

void traffic_make_room(game *play) {
    for (size_t car = 1; car < play->car_count; car++) {
        if (play->drivers[car].way &&
            distance_between(position_of(play, car), position_of(play, 0)) < ROOM) {
            traffic_relocate(play, car);
        }
    }
}
