#include "race_map.h"

#include "text/plot.h"
#include <truespin/app/app.h>

#include <stdlib.h>

/* A point of the car's path: x east and y north in m, its distance into the lap, and km/h. */
typedef struct visit {
    double x, y, distance, speed;
} visit;

typedef struct map_row {
    double edges[2][2];
    visit car;
} map_row;

race_map race_map_start(const tsp_track *track) {
    race_map map = {track, NAN, calloc(track->station_count + 1, sizeof(map_row))};
    if (!map.rows) {
        app_fail("out of memory");
    }
    for (size_t i = 0; i <= track->station_count; i++) {
        const tsp_station *at = &track->stations[i % track->station_count];
        map.rows[i].car.x = NAN;
        for (int side = 0; side < 2; side++) {
            tsp_vec3 edge = tsp_vec3_add_scaled(at->centre, at->left,
                                                side == TSP_LEFT ? at->width[0] : -at->width[1]);
            map.rows[i].edges[side][0] = edge.x;
            map.rows[i].edges[side][1] = -edge.z;
        }
    }
    return map;
}

void race_map_visit(race_map *map, tsp_dvec3 position, double speed) {
    const tsp_track *track = map->track;
    map->distance = tsp_track_locate(track, position, map->distance).distance;
    double laps = track->closed ? floor(map->distance / track->length) : 0;
    double distance = map->distance - laps * track->length;
    map_row *row = &map->rows[(size_t)fmax(distance / track->spacing + (double)track->start, 0)];
    row->car = (visit){position.x, -position.z, distance, 3.6 * speed};
}

void race_map_finish(race_map *map, const char *title, FILE *stream) {
    const size_t stride = sizeof(map_row) / sizeof(double);
    size_t count = map->track->station_count + map->track->closed;
    map_row *rows = map->rows;
    /* Drop the stations that got no visit, as they would leave gaps in the line. */
    size_t visited = 0;
    for (size_t i = 0; i < count; i++) {
        rows[visited].car = rows[i].car;
        visited += !isnan(rows[i].car.x);
    }
    const tsp_series series[] = {
        {NULL, &rows->edges[0][0], &rows->edges[0][1], count, stride, STROKE_LINE, NULL},
        {NULL, &rows->edges[1][0], &rows->edges[1][1], count, stride, STROKE_LINE, NULL},
        {"km/h", &rows->car.x, &rows->car.y, visited, stride, STROKE_LINE, &rows->car.speed},
        {"speed", &rows->car.distance, &rows->car.speed, visited, stride, STROKE_LINE, NULL}};
    const tsp_plot plots[] = {
        {title, "x (m)", "y (m)", series, 3, true},
        {"Speed along the track", "distance (m)", "km/h", series + 3, 1, false}};
    tsp_write_plots(stream, plots, 2);
    free(rows);
}
