/* Collects the lines of a GeoJSON or GPX file on a local map, and joins them into one path. */
#include "gps.h"

#include "base/elementary.h"
#include "base/memory.h"

#include <string.h>

#define EQUATOR_RADIUS 6378137.0              /* m, of WGS 84 */
#define ECCENTRICITY_SQUARED 6.69437999014e-3 /* likewise */
#define MAX_ELEVATION 1e5                     /* m */

/* Joining lines. At a fork the line with the least cost is taken, and costs are in m of gap. */
#define MAX_GAP 10      /* m between the ends of two lines that meet */
#define MAX_PAUSE 500   /* m that a recording may skip between two of its segments */
#define TURN_COST 2     /* for a right angle */
#define REVERSAL_COST 1 /* for a line that is drawn the other way */

tsp_result tspi_check_place(gps_place place, tsp_error *error) {
    if (fabs(place.latitude) <= 90 && place.longitude >= -360 && place.longitude <= 360) {
        return TSP_OK;
    }
    return FAIL(error, TSP_INVALID,
                "latitude is %.10g and longitude is %.10g; they must be degrees (WGS 84), up to 90 "
                "and 360 in size",
                place.latitude, place.longitude);
}

/* Earth-centred coordinates: Z is to the north pole, and X to where the longitude is `meridian`. */
static dvec3 earth_centred(gps_place place, double meridian) {
    double latitude = place.latitude * TSP_DEGREE;
    double longitude = (place.longitude - meridian) * TSP_DEGREE;
    double radius =
        EQUATOR_RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * det_sin(latitude) * det_sin(latitude));
    return dv3(radius * det_cos(latitude) * det_cos(longitude),
               radius * det_cos(latitude) * det_sin(longitude),
               radius * (1 - ECCENTRICITY_SQUARED) * det_sin(latitude));
}

/* An azimuthal projection: a place keeps its bearing and its straight-line distance from the
 * origin. Lengths within 100 km of that are true to 0.005%. */
dvec3 tspi_project(gps_place origin, gps_place place, double elevation) {
    dvec3 chord =
        dv_sub(earth_centred(place, origin.longitude), earth_centred(origin, origin.longitude));
    double latitude = origin.latitude * TSP_DEGREE;
    double east = chord.y;
    double north = chord.z * det_cos(latitude) - chord.x * det_sin(latitude);
    double stretch = dv_length(chord) / dmax(det_hypot(east, north), 1e-12);
    return dv3(east * stretch, elevation, -north * stretch);
}

tsp_result tspi_begin_gps_line(gps_lines *file, bool continues, tsp_error *error) {
    if (file->line_count == TSP_MAX_TRACK_LINES) {
        return FAIL(error, TSP_LIMIT, "there are more than the limit of %d separate lines",
                    TSP_MAX_TRACK_LINES);
    }
    if (!RESERVE(file->host, file->lines, file->line_capacity, file->line_count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    file->lines[file->line_count++] =
        (gps_line){.first = file->point_count, .continues = continues};
    return TSP_OK;
}

tsp_result tspi_add_gps_point(gps_lines *file, gps_place place, double elevation,
                              tsp_error *error) {
    TRY(tspi_check_place(place, error));
    TRY(isnan(elevation)
            ? TSP_OK
            : tsp_require_range(error, "the elevation", elevation, -MAX_ELEVATION, MAX_ELEVATION));
    TRY(check_point_count(file->point_count, error));
    if (!RESERVE(file->host, file->points, file->point_capacity, file->point_count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    /* A receiver with no fix yet reports 0° north, 0° east. No track begins far from its next
     * point, so one that does starts again from there. */
    dvec3 point = tspi_project(file->origin, place, elevation);
    if (file->point_count > 0 && file->origin.latitude == 0 && file->origin.longitude == 0 &&
        map_distance(point, file->points[file->point_count - 1]) > TSP_MAX_TRACK_REACH) {
        file->lines[0] = (gps_line){0};
        file->line_count = 1;
        file->point_count = 0;
    }
    if (file->point_count == 0) {
        file->origin = place;
        point = dv3(0, elevation, 0);
    }
    file->points[file->point_count++] = point;
    file->lines[file->line_count - 1].count++;
    return TSP_OK;
}

void tspi_release_gps_lines(gps_lines *file) {
    tsp_release(file->host, file->points);
    tsp_release(file->host, file->lines);
}

/* A line's point, counted from its end if `reversed`. */
static dvec3 point_of(const gps_lines *file, const gps_line *line, bool reversed, size_t number) {
    return file->points[line->first + (reversed ? line->count - 1 - number : number)];
}

static void append_line(gps_lines *file, gps_line *line, bool reversed, gps_path *path) {
    line->used = true;
    for (size_t i = 0; i < line->count; i++) {
        path->points[path->count++] = point_of(file, line, reversed, i);
    }
}

static void reverse(gps_path *path) {
    for (size_t i = 0, k = path->count - 1; i < k; i++, k--) {
        dvec3 kept = path->points[i];
        path->points[i] = path->points[k];
        path->points[k] = kept;
    }
}

/* The unused line that best continues a path, or NULL if none does or the path has closed.
 * `backwards` says that the path is reversed, and grows against the direction of driving. */
static gps_line *find_next_line(gps_lines *file, const gps_path *path, bool backwards,
                                bool *reversed) {
    dvec3 end = path->points[path->count - 1];
    dvec3 before = path->points[path->count - 2];
    double least_cost = INFINITY;
    gps_line *best = NULL;
    for (gps_line *line = file->lines; line < file->lines + file->line_count; line++) {
        bool follows = line->continues && line[-1].used && !backwards;
        for (int flip = 0; flip < 2 && !line->used && line->count > 1; flip++) {
            dvec3 start = point_of(file, line, flip, 0);
            double gap = map_distance(end, start);
            if (gap > (follows && !flip ? MAX_PAUSE : MAX_GAP)) {
                continue;
            }
            double turn = 1 - map_cosine(before, end, start, point_of(file, line, flip, 1));
            double cost = gap + TURN_COST * turn + (flip != backwards ? REVERSAL_COST : 0);
            if (cost < least_cost) {
                least_cost = cost;
                best = line;
                *reversed = flip;
            }
        }
    }
    double to_start = map_distance(end, path->points[0]);
    bool closes = path->count > 3 && to_start <= MAX_GAP && best &&
                  to_start <= map_distance(end, point_of(file, best, *reversed, 0));
    return closes ? NULL : best;
}

/* Makes the path that a line is part of, growing it first at its end and then at its start. */
static void grow_path(gps_lines *file, gps_line *line, gps_path *path) {
    path->count = 0;
    append_line(file, line, false, path);
    for (int backwards = 0; backwards < 2; backwards++) {
        bool reversed = false;
        while ((line = find_next_line(file, path, backwards, &reversed))) {
            append_line(file, line, reversed, path);
        }
        reverse(path);
    }
}

static double length_of(const gps_path *path) {
    double length = 0;
    for (size_t i = 1; i < path->count; i++) {
        length += map_distance(path->points[i - 1], path->points[i]);
    }
    return length;
}

tsp_result tspi_join_gps_lines(gps_lines *file, const char *name, gps_path *path,
                               tsp_error *error) {
    *path =
        (gps_path){.points = tsp_allocate(file->host, 3 * file->point_count + 1, sizeof(dvec3))};
    if (!path->points) {
        return FAIL_NO_MEMORY(error);
    }
    gps_path candidate = {.points = path->points + file->point_count};
    double longest = 0;
    size_t paths = 0;
    for (size_t i = 0; i < file->line_count; i++) {
        gps_line *line = &file->lines[i];
        if (line->used || line->count < 2) {
            continue;
        }
        grow_path(file, line, &candidate);
        paths++;
        if (length_of(&candidate) > longest) {
            longest = length_of(&candidate);
            path->count = candidate.count;
            memcpy(path->points, candidate.points, path->count * sizeof(dvec3));
        }
    }
    if (longest == 0) {
        return FAIL_AT(error, name, 0, TSP_BAD_FORMAT,
                       "has no line of two or more points; a track is a GeoJSON LineString, "
                       "MultiLineString or Polygon, or a GPX track or route");
    }
    if (paths > 1) {
        tsp_warn(file->host, "several-tracks",
                 "%s: has %zu lines that do not join; the longest, of %.0f m, is the track", name,
                 paths, longest);
    }
    return TSP_OK;
}
