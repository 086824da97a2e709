/* Tracks given in latitude and longitude: GeoJSON and GPX files, and the steps that turn their
 * lines into one centre line. */
#ifndef TRACK_GPS_H
#define TRACK_GPS_H

#include <truespin/track_file.h>

#include "base/dmaths.h"
#include "text/lines.h"

/* A place on the WGS 84 ellipsoid. */
typedef struct gps_place {
    double latitude, longitude; /* degrees */
} gps_place;

/* Fails if a file that has so many points already may have no more. */
static inline tsp_result check_point_count(size_t count, tsp_error *error) {
    return count < TSP_MAX_TRACK_POINTS
               ? TSP_OK
               : FAIL(error, TSP_LIMIT, "there are more than the limit of %d points",
                      TSP_MAX_TRACK_POINTS);
}

/* Fails unless its numbers are in range. */
tsp_result tspi_check_place(gps_place place, tsp_error *error);

/* Where a place is on the map whose centre is `origin`: X is east and −Z north, in m. */
dvec3 tspi_project(gps_place origin, gps_place place, double elevation);

/* The distance between two points on the map. */
static inline double map_distance(dvec3 a, dvec3 b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

/* The cosine of the angle on the map between the ways from a to b and from c to d. */
static inline double map_cosine(dvec3 a, dvec3 b, dvec3 c, dvec3 d) {
    return ((b.x - a.x) * (d.x - c.x) + (b.z - a.z) * (d.z - c.z)) /
           dmax(map_distance(a, b) * map_distance(c, d), 1e-12);
}

/* One line of a file: a GPX segment or route, or a GeoJSON line string or ring. */
typedef struct gps_line {
    size_t first, count; /* its points */
    bool continues;      /* it follows the line before, in one GPX track or MultiLineString */
    bool used;           /* it has been joined into a path */
} gps_line;

/* The lines of a file, on the map whose centre is its first point. Y is NaN where a point has no
 * elevation. Start from zeros and a host. */
typedef struct gps_lines {
    const tsp_host *host;
    gps_place origin;
    dvec3 *points;
    size_t point_count, point_capacity;
    gps_line *lines;
    size_t line_count, line_capacity;
} gps_lines;

/* Starts a line, to which the next points are added. */
tsp_result tspi_begin_gps_line(gps_lines *file, bool continues, tsp_error *error);
tsp_result tspi_add_gps_point(gps_lines *file, gps_place place, double elevation, tsp_error *error);
void tspi_release_gps_lines(gps_lines *file);

/* Read all lines of an open file. */
tsp_result tspi_read_geojson(tsp_lines *input, gps_lines *file, tsp_error *error);
tsp_result tspi_read_gpx(tsp_lines *input, gps_lines *file, tsp_error *error);

/* One line in driving order. `points` has room for three times its first `count`. */
typedef struct gps_path {
    dvec3 *points;
    size_t count;
    bool closed;
} gps_path;

/* Joins the lines whose ends meet, and gives the longest path that results. It warns if that leaves
 * any out. Release the path's points whether this fails or not. `name` is the file's. */
tsp_result tspi_join_gps_lines(gps_lines *file, const char *name, gps_path *path, tsp_error *error);

/* Takes out of a path what a GPS receiver adds: stray points, stops, noise and, unless the shape is
 * TSP_TRACK_OPEN, all laps but one. `width` is the road's, in m. */
tsp_result tspi_clean_gps_path(gps_path *path, const tsp_host *host, const char *name, double width,
                               tsp_track_shape shape, tsp_error *error);

#endif
