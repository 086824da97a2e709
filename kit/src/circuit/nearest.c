/* Finds the barrier that is nearest to a point, with a tree of bounding boxes over the stations.
 * Node 1 covers all stations, and nodes 2n and 2n + 1 each cover a half of node n's. */
#include "site.h"

#include <stdlib.h>

#define LEAF_STATIONS 8

typedef struct station_range {
    size_t node;
    long first, end;
} station_range;

typedef struct search {
    const site *place;
    tsp_vec3 point;
    long except;
    nearest_barrier best;
} search;

static station_range half_of(station_range range, bool second) {
    long middle = (range.first + range.end) / 2;
    return second ? (station_range){2 * range.node + 1, middle, range.end}
                  : (station_range){2 * range.node, range.first, middle};
}

static void fit_boxes(site *place, station_range range) {
    tsp_bounds *box = &place->station_boxes[range.node];
    *box = tsp_bounds_empty();
    for (long i = range.first; i < range.end; i++) {
        const tsp_station *at = &place->track->stations[i];
        *box = tsp_bounds_include(*box, at->centre);
        place->widest = at_least(place->widest, at_least(at->barrier[0], at->barrier[1]));
    }
    for (int half = 0; half < 2 && range.end - range.first > LEAF_STATIONS; half++) {
        fit_boxes(place, half_of(range, half));
    }
}

bool tspi_index_stations(site *place) {
    size_t nodes = 4 * ((size_t)place->count / LEAF_STATIONS + 1);
    place->station_boxes = tsp_allocate_raw(place->host, nodes, sizeof *place->station_boxes);
    if (place->station_boxes) {
        fit_boxes(place, (station_range){1, 0, place->count});
    }
    return place->station_boxes != NULL;
}

/* The distance on the map from a point to a box. */
static float map_distance(tsp_vec3 point, tsp_bounds box) {
    float x = point.x - clamp(point.x, box.low.x, box.high.x);
    float z = point.z - clamp(point.z, box.low.z, box.high.z);
    return sqrtf(x * x + z * z);
}

static void try_station(search *query, long number) {
    const site *place = query->place;
    const tsp_station *at = &place->track->stations[number];
    long apart = labs(number - query->except);
    apart = place->track->closed && 2 * apart > place->count ? place->count - apart : apart;
    if (query->except != NO_STATION && (double)apart * place->track->spacing < 3 * place->widest) {
        return;
    }
    int side = tsp_vec3_dot(tsp_vec3_sub(query->point, at->centre), outwards(at, TSP_LEFT)) < 0;
    float clearance =
        map_distance(query->point, (tsp_bounds){at->centre, at->centre}) - at->barrier[side];
    if (clearance < query->best.clearance) {
        query->best = (nearest_barrier){number, side, clearance};
    }
}

/* Tries the nearer half first, which mostly rules out the other. */
static void search_range(search *query, station_range range) {
    if (range.end - range.first <= LEAF_STATIONS) {
        for (long i = range.first; i < range.end; i++) {
            try_station(query, i);
        }
        return;
    }
    const tsp_bounds *halves = &query->place->station_boxes[2 * range.node];
    float distances[] = {map_distance(query->point, halves[0]),
                         map_distance(query->point, halves[1])};
    for (int i = 0; i < 2; i++) {
        bool second = i ^ (distances[1] < distances[0]);
        if (distances[second] - query->place->widest < query->best.clearance) {
            search_range(query, half_of(range, second));
        }
    }
}

nearest_barrier tspi_nearest_barrier(const site *place, tsp_vec3 point, long except) {
    search query = {place, point, except, {0, TSP_LEFT, LAND_MARGIN * place->unit}};
    search_range(&query, (station_range){1, 0, place->count});
    return query.best;
}
