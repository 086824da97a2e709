/* Loads tracks and racing lines. Tables are read here, and GeoJSON and GPX through gps.h. */
#include <truespin/track_file.h>

#include "base/dmaths.h"
#include "base/elementary.h"
#include "base/memory.h"
#include "gps.h"
#include "io/column_names.h"
#include "text/table.h"

#include <strings.h>

/* The indices of COLUMNS. An edge has three: x, y and z. */
enum {
    X,
    Y,
    Z,
    LEFT_WIDTH,
    RIGHT_WIDTH,
    WIDTH,
    BANKING,
    LONGITUDE,
    LATITUDE,
    LEFT_EDGE,
    RIGHT_EDGE = LEFT_EDGE + 3,
    TELEMETRY = RIGHT_EDGE + 3
};

#define LENGTH(names)                                                                              \
    { names, "m", COLUMN_ANY_UNIT }
#define Y_NAMES "y_m|y|northing|north"

static const tsp_column COLUMNS[] = {
    LENGTH(X_NAMES),
    LENGTH(Y_NAMES),
    LENGTH("z_m|z|elevation|ele|altitude|alt|height"),
    LENGTH("w_tr_left_m|w_tr_left|width_left|left_width"),
    LENGTH("w_tr_right_m|w_tr_right|width_right|right_width"),
    LENGTH("width_m|width|w|road_width|track_width"),
    {"banking_rad|banking|bank|bank_angle|banking_angle", "rad", COLUMN_ANY_UNIT},
    {"longitude|lon|lng|long", DEGREE_UNITS, 0},
    {LATITUDE_NAMES, DEGREE_UNITS, 0},
    LENGTH("left_bound_x"),
    LENGTH("left_bound_y"),
    LENGTH("left_bound_z"),
    LENGTH("right_bound_x"),
    LENGTH("right_bound_y"),
    LENGTH("right_bound_z"),
    {"w0_omega", "rad/s", 0}};

static const tsp_column LINE_COLUMNS[] = {{X_NAMES, "m", COLUMN_REQUIRED | COLUMN_ANY_UNIT},
                                          {Y_NAMES, "m", COLUMN_REQUIRED | COLUMN_ANY_UNIT}};

typedef struct track_reader {
    tsp_track_file_def def;
    tsp_table *table;
    tsp_track_point *points;
    size_t count;
    size_t capacity;
    gps_place origin; /* the first row's latitude and longitude */
} track_reader;

/* A column that is absent counts as 0, but one that is there must be filled. */
static double number_of(const track_reader *file, const tsp_cell *cells, size_t column) {
    return tsp_table_has(file->table, column) ? cells[column].number : 0;
}

/* The position in the columns x, y and z that start at `x`, turned from a map's axes to ours.
 * Telemetry is in ours already. */
static dvec3 position_of(const track_reader *file, const tsp_cell *cells, size_t x) {
    if (tsp_table_has(file->table, TELEMETRY)) {
        return dv3(cells[x].number, cells[x + 1].number, number_of(file, cells, x + 2));
    }
    return dv3(cells[x].number, number_of(file, cells, x + 2), -cells[x + 1].number);
}

/* Whether the table has that column and the next. */
static bool has_pair(const track_reader *file, size_t first) {
    return tsp_table_has(file->table, first) && tsp_table_has(file->table, first + 1);
}

static bool has_edges(const track_reader *file) {
    return has_pair(file, LEFT_EDGE) && has_pair(file, RIGHT_EDGE);
}

static bool has_only_degrees(const track_reader *file) {
    return !has_edges(file) && !has_pair(file, X);
}

static gps_place place_of(const tsp_cell *cells) {
    return (gps_place){cells[LATITUDE].number, cells[LONGITUDE].number};
}

/* Gives a road whose file has no width the usual one, and warns of it. */
static void assume_width(track_reader *file, const char *path, const char *lack) {
    file->def.width = TSP_USUAL_TRACK_WIDTH;
    tsp_warn(&file->def.track.host, "no-track-width", "%s: %s, so the road is made %g m wide", path,
             lack, file->def.width);
}

/* Fails unless the columns make one of the forms of a track. */
static tsp_result check_header(track_reader *file, tsp_error *error) {
    if (has_edges(file)) {
        return tsp_table_has(file->table, LEFT_EDGE + 2) ==
                       tsp_table_has(file->table, RIGHT_EDGE + 2)
                   ? TSP_OK
                   : FAIL_ROW(error, file->table,
                              "give both left_bound_z and right_bound_z, or neither");
    }
    if (!has_pair(file, X) && !has_pair(file, LONGITUDE)) {
        return FAIL_ROW(error, file->table,
                        "a track needs the columns x and y, as on a map; or latitude and "
                        "longitude; or left_bound_x, left_bound_y, "
                        "right_bound_x and right_bound_y");
    }
    if (!isnan(file->def.width) || has_pair(file, LEFT_WIDTH) ||
        tsp_table_has(file->table, WIDTH)) {
        return TSP_OK;
    }
    if (tsp_table_has(file->table, LEFT_WIDTH) || tsp_table_has(file->table, RIGHT_WIDTH)) {
        return FAIL_ROW(
            error, file->table,
            "the road has no width on one side; give both w_tr_right_m and w_tr_left_m, or "
            "the column width");
    }
    assume_width(file, tsp_table_file(file->table)->path, "has no column \"width\"");
    return TSP_OK;
}

static tsp_track_point read_point(const track_reader *file, const tsp_cell *cells) {
    if (has_edges(file)) {
        dvec3 left = position_of(file, cells, LEFT_EDGE);
        dvec3 right = position_of(file, cells, RIGHT_EDGE);
        double width = det_hypot(left.x - right.x, left.z - right.z);
        return (tsp_track_point){dv_lerp(left, right, 0.5),
                                 {(float)(width / 2), (float)(width / 2)},
                                 (float)det_atan2(left.y - right.y, width)};
    }
    tsp_track_point point = {
        .centre = has_only_degrees(file)
                      ? tspi_project(file->origin, place_of(cells), number_of(file, cells, Z))
                      : position_of(file, cells, X),
        .banking = (float)number_of(file, cells, BANKING)};
    for (int side = 0; side < 2; side++) {
        point.width[side] = (float)(has_pair(file, LEFT_WIDTH) ? cells[LEFT_WIDTH + side].number
                                                               : cells[WIDTH].number / 2);
    }
    return point;
}

/* Checks a point and adds it, with the definition's width if that has one. */
static tsp_result add_point(track_reader *file, tsp_track_point point, tsp_error *error) {
    if (!isnan(file->def.width)) {
        point.width[0] = point.width[1] = (float)(file->def.width / 2 / file->def.track.scale);
    }
    TRY(tsp_track_point_check(&point, file->def.track.scale, error));
    TRY(check_point_count(file->count, error));
    if (!RESERVE(&file->def.track.host, file->points, file->capacity, file->count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    file->points[file->count++] = point;
    return TSP_OK;
}

static tsp_result read_row(track_reader *file, const tsp_cell *cells, tsp_error *error) {
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        bool used = has_only_degrees(file) || (i != LONGITUDE && i != LATITUDE);
        if (isnan(cells[i].number) && tsp_table_has(file->table, i) && used) {
            return FAIL(error, TSP_BAD_FORMAT, "%s is empty", cells[i].name);
        }
    }
    if (has_only_degrees(file)) {
        TRY(tspi_check_place(place_of(cells), error));
    }
    if (file->count == 0) {
        file->origin = place_of(cells);
    }
    return add_point(file, read_point(file, cells), error);
}

/* Adds the centre line of a path that was recorded on the way, with its stops and all its laps. */
static tsp_result add_recorded_path(track_reader *file, const char *name, gps_path *path,
                                    tsp_error *error) {
    tsp_track_def *def = &file->def.track;
    /* Cleaning works in the file's own metres. A wider road must not lose more of its detail. */
    double width = dmin(file->def.width / def->scale, TSP_USUAL_TRACK_WIDTH);
    TRY(tspi_clean_gps_path(path, &def->host, name, width, def->shape, error));
    def->shape = path->closed ? TSP_TRACK_CLOSED : def->shape;
    for (size_t i = 0; i < path->count; i++) {
        tsp_track_point point = {.centre = path->points[i]};
        TRY(tsp_blame_line(name, 0, add_point(file, point, error), error));
    }
    return TSP_OK;
}

/* Replaces the rows of telemetry that were read by the centre line that they follow. The caller
 * releases `path`. */
static tsp_result clean_telemetry(track_reader *file, const char *name, gps_path *path,
                                  tsp_error *error) {
    path->points = tsp_allocate(&file->def.track.host, file->count, 3 * sizeof *path->points);
    if (!path->points) {
        return FAIL_NO_MEMORY(error);
    }
    for (; path->count < file->count; path->count++) {
        path->points[path->count] = file->points[path->count].centre;
    }
    file->def.width = (file->points[0].width[0] + file->points[0].width[1]) * file->def.track.scale;
    file->count = 0;
    return add_recorded_path(file, name, path, error);
}

static tsp_result read_table(track_reader *file, tsp_lines *input, tsp_error *error) {
    tsp_table_def table = {file->def.track.host, COLUMNS, COUNT_OF(COLUMNS), NULL};
    TRY(tsp_table_open_lines(&table, input, &file->table, error));
    TRY(check_header(file, error));
    for (;;) {
        const tsp_cell *cells;
        TRY(tsp_table_next(file->table, &cells, error));
        if (!cells) {
            return TSP_OK;
        }
        TRY(tsp_blame_row(file->table, read_row(file, cells, error), error));
    }
}

/* Reads the lines of a GeoJSON or GPX file, and makes one centre line of them. The caller releases
 * `lines` and `path`. */
static tsp_result read_gps_path(track_reader *file, tsp_lines *input, gps_lines *lines,
                                gps_path *path, tsp_error *error) {
    TRY((input->format.kind == FORMAT_GPX ? tspi_read_gpx : tspi_read_geojson)(input, lines,
                                                                               error));
    TRY(tspi_join_gps_lines(lines, input->path, path, error));
    if (isnan(file->def.width)) {
        assume_width(file, input->path, "gives only a centre line");
    }
    return add_recorded_path(file, input->path, path, error);
}

/* Reads a file of any format, which its first bytes tell. */
static tsp_result read_file(track_reader *file, const char *name, tsp_error *error) {
    const tsp_host *host = &file->def.track.host;
    tsp_lines input;
    gps_lines lines = {.host = host};
    gps_path path = {0};
    tsp_result result = tsp_lines_open(&input, host, name, error);
    if (result == TSP_OK) {
        tsp_format_kind kind = input.format.kind;
        result = kind == FORMAT_GPX || kind == FORMAT_GEOJSON || kind == FORMAT_JSON
                     ? read_gps_path(file, &input, &lines, &path, error)
                     : read_table(file, &input, error);
    }
    if (result == TSP_OK && file->count > 0 && file->table &&
        tsp_table_has(file->table, TELEMETRY)) {
        result = clean_telemetry(file, name, &path, error);
    }
    tsp_lines_close(&input);
    tspi_release_gps_lines(&lines);
    tsp_release(host, path.points);
    return result;
}

static tsp_result read_built_in(track_reader *file, tsp_error *error) {
    tsp_track_def built_in = tsp_default_track_def();
    for (size_t i = 0; i < built_in.point_count; i++) {
        TRY(add_point(file, built_in.points[i], error));
    }
    return TSP_OK;
}

tsp_track_file_def tsp_default_track_file_def(void) {
    return (tsp_track_file_def){STAMP(tsp_track_file_def), tsp_default_track_def(), NAN};
}

tsp_result tsp_track_load(const char *path, const tsp_track_file_def *def, tsp_track **track,
                          tsp_error *error) {
    track_reader file = {.def = def ? *def : tsp_default_track_file_def()};
    tsp_track_def *made = &file.def.track;
    TRY(REQUIRE_STAMP(error, &file.def, track_file_def));
    TRY(REQUIRE_STAMP(error, made, track_def));
    TRY(tsp_require_host(error, &made->host));
    tsp_result result = strcasecmp(path, TSP_BUILTIN_TRACK) == 0 ? read_built_in(&file, error)
                                                                 : read_file(&file, path, error);
    if (result == TSP_OK) {
        made->points = file.points;
        made->point_count = file.count;
        result = tsp_blame_line(path, 0, tsp_track_create(made, track, error), error);
    }
    tsp_table_close(file.table);
    tsp_release(&made->host, file.points);
    return result;
}

static tsp_result read_line_points(tsp_table *table, const tsp_host *host, tsp_dvec3 **points,
                                   size_t *count, tsp_error *error) {
    for (size_t capacity = 0;;) {
        const tsp_cell *cells;
        TRY(tsp_table_next(table, &cells, error));
        if (!cells) {
            return TSP_OK;
        }
        TRY(tsp_blame_row(table, check_point_count(*count, error), error));
        if (!RESERVE(host, *points, capacity, *count + 1)) {
            return FAIL_NO_MEMORY(error);
        }
        (*points)[(*count)++] = dv3(cells[X].number, 0, -cells[Y].number);
    }
}

tsp_result tsp_line_load(const char *path, const tsp_track *track, const tsp_line_def *def,
                         tsp_line **line, tsp_error *error) {
    tsp_line_def made = def ? *def : tsp_default_line_def();
    tsp_table_def columns = {track->def.host, LINE_COLUMNS, COUNT_OF(LINE_COLUMNS), NULL};
    tsp_table *table;
    TRY(tsp_table_open(&columns, path, &table, error));
    tsp_dvec3 *points = NULL;
    made.point_count = 0;
    tsp_result result = read_line_points(table, &columns.host, &points, &made.point_count, error);
    made.points = points;
    if (result == TSP_OK) {
        result = tsp_blame_line(path, 0, tsp_line_create(track, &made, line, error), error);
    }
    tsp_table_close(table);
    tsp_release(&columns.host, points);
    return result;
}
