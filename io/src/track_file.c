#include <truespin/track_file.h>

#include "base/memory.h"
#include "physics/dmaths.h"
#include "trace/table.h"

#include <strings.h>

enum {
    X,
    Y,
    Z,
    LEFT_WIDTH,
    RIGHT_WIDTH,
    WIDTH,
    BANKING,
    BANKING_DEG,
    LEFT_EDGE,
    RIGHT_EDGE = LEFT_EDGE + 3
};

static const tsp_column COLUMNS[] = {{"x_m|x", "m", 0},
                                     {"y_m|y", "m", 0},
                                     {"z_m|z|elevation|altitude|height", "m", 0},
                                     {"w_tr_left_m|w_tr_left|width_left|left_width", "m", 0},
                                     {"w_tr_right_m|w_tr_right|width_right|right_width", "m", 0},
                                     {"width_m|width", "m", 0},
                                     {"banking_rad|banking", "rad", 0},
                                     {"banking_deg", "deg", 0},
                                     {"left_bound_x", "m", 0},
                                     {"left_bound_y", "m", 0},
                                     {"left_bound_z", "m", 0},
                                     {"right_bound_x", "m", 0},
                                     {"right_bound_y", "m", 0},
                                     {"right_bound_z", "m", 0}};

static const tsp_column LINE_COLUMNS[] = {{"x_m|x", "m", COLUMN_REQUIRED},
                                          {"y_m|y", "m", COLUMN_REQUIRED}};

typedef struct reading {
    tsp_track_file_def def;
    tsp_table *table;
    tsp_track_point *points;
    size_t count;
    size_t capacity;
} reading;

/* A column that is absent counts as 0, but one that is there must be filled. */
static double number_of(const reading *file, const tsp_cell *cells, size_t column) {
    return tsp_table_has(file->table, column) ? cells[column].number : 0;
}

static dvec3 place_of(const reading *file, const tsp_cell *cells, size_t x) {
    return dv3(cells[x].number, number_of(file, cells, x + 2), -cells[x + 1].number);
}

static bool has_pair(const reading *file, size_t first) {
    return tsp_table_has(file->table, first) && tsp_table_has(file->table, first + 1);
}

static bool has_edges(const reading *file) {
    return has_pair(file, LEFT_EDGE) && has_pair(file, RIGHT_EDGE);
}

static tsp_result check_header(const reading *file, tsp_error *error) {
    if (has_edges(file)) {
        return tsp_table_has(file->table, LEFT_EDGE + 2) ==
                       tsp_table_has(file->table, RIGHT_EDGE + 2)
                   ? TSP_OK
                   : FAIL_ROW(error, file->table,
                              "give both left_bound_z and right_bound_z, or neither");
    }
    if (!has_pair(file, X)) {
        return FAIL_ROW(error, file->table,
                        "a track needs the columns x_m and y_m, or left_bound_x, left_bound_y, "
                        "right_bound_x and right_bound_y");
    }
    if (isnan(file->def.width) && !has_pair(file, LEFT_WIDTH) &&
        !tsp_table_has(file->table, WIDTH)) {
        return FAIL_ROW(error, file->table,
                        "the road has no width; add the columns w_tr_right_m and w_tr_left_m, or "
                        "the column width, or give one width for all of it");
    }
    return TSP_OK;
}

static tsp_track_point read_point(const reading *file, const tsp_cell *cells) {
    if (has_edges(file)) {
        dvec3 left = place_of(file, cells, LEFT_EDGE);
        dvec3 right = place_of(file, cells, RIGHT_EDGE);
        double width = hypot(left.x - right.x, left.z - right.z);
        return (tsp_track_point){dv_lerp(left, right, 0.5),
                                 {(float)(width / 2), (float)(width / 2)},
                                 (float)atan2(left.y - right.y, width)};
    }
    tsp_track_point point = {.centre = place_of(file, cells, X)};
    for (int side = 0; side < 2; side++) {
        point.width[side] = (float)(has_pair(file, LEFT_WIDTH) ? cells[LEFT_WIDTH + side].number
                                                               : cells[WIDTH].number / 2);
    }
    point.banking = (float)(tsp_table_has(file->table, BANKING)
                                ? cells[BANKING].number
                                : number_of(file, cells, BANKING_DEG) * TSP_DEGREE);
    return point;
}

static tsp_result add_point(reading *file, tsp_track_point point, tsp_error *error) {
    if (!isnan(file->def.width)) {
        point.width[0] = point.width[1] = (float)(file->def.width / 2 / file->def.track.scale);
    }
    TRY(tsp_track_point_check(&point, file->def.track.scale, error));
    if (file->count == TSP_MAX_TRACK_POINTS) {
        return FAIL(error, TSP_LIMIT, "there are more than the limit of %d points",
                    TSP_MAX_TRACK_POINTS);
    }
    if (!RESERVE(&file->def.track.host, file->points, file->capacity, file->count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    file->points[file->count++] = point;
    return TSP_OK;
}

static tsp_result read_track(reading *file, const char *path, tsp_error *error) {
    tsp_table_def table = {file->def.track.host, COLUMNS, COUNT_OF(COLUMNS), NULL};
    TRY(tsp_table_open(&table, path, &file->table, error));
    TRY(check_header(file, error));
    for (;;) {
        const tsp_cell *cells;
        TRY(tsp_table_next(file->table, &cells, error));
        if (!cells) {
            return TSP_OK;
        }
        for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
            if (isnan(cells[i].number) && tsp_table_has(file->table, i)) {
                return FAIL_ROW(error, file->table, "%s is empty", cells[i].name);
            }
        }
        TRY(tsp_blame_row(file->table, add_point(file, read_point(file, cells), error), error));
    }
}

static tsp_result read_built_in(reading *file, tsp_error *error) {
    tsp_track_def built_in = tsp_default_track_def();
    for (size_t i = 0; i < built_in.point_count; i++) {
        TRY(add_point(file, built_in.points[i], error));
    }
    return TSP_OK;
}

tsp_track_file_def tsp_default_track_file_def(void) {
    return (tsp_track_file_def){tsp_default_track_def(), NAN};
}

tsp_result tsp_track_load(const char *path, const tsp_track_file_def *def, tsp_track **track,
                          tsp_error *error) {
    reading file = {.def = def ? *def : tsp_default_track_file_def()};
    tsp_track_def *made = &file.def.track;
    TRY(tsp_require_host(error, &made->host));
    tsp_result result = strcasecmp(path, TSP_BUILTIN_TRACK) == 0 ? read_built_in(&file, error)
                                                                 : read_track(&file, path, error);
    if (result == TSP_OK) {
        made->points = file.points;
        made->point_count = file.count;
        result = tsp_blame_line(path, 0, tsp_track_create(made, track, error), error);
    }
    tsp_table_close(file.table);
    tsp_release(&made->host, file.points);
    return result;
}

static tsp_result read_line(tsp_table *table, const tsp_host *host, tsp_dvec3 **points,
                            size_t *count, tsp_error *error) {
    for (size_t capacity = 0;;) {
        const tsp_cell *cells;
        TRY(tsp_table_next(table, &cells, error));
        if (!cells) {
            return TSP_OK;
        }
        if (*count == TSP_MAX_TRACK_POINTS) {
            return FAIL_ROW(error, table, "there are more than the limit of %d points",
                            TSP_MAX_TRACK_POINTS);
        }
        if (!RESERVE(host, *points, capacity, *count + 1)) {
            return FAIL_NO_MEMORY(error);
        }
        (*points)[(*count)++] = dv3(cells[X].number, 0, -cells[Y].number);
    }
}

tsp_result tsp_line_load(const char *path, const tsp_track *track, const tsp_line_def *def,
                         tsp_line **line, tsp_error *error) {
    tsp_line_def made = def ? *def : tsp_default_line_def();
    tsp_table_def form = {track->def.host, LINE_COLUMNS, COUNT_OF(LINE_COLUMNS), NULL};
    tsp_table *table;
    TRY(tsp_table_open(&form, path, &table, error));
    tsp_dvec3 *points = NULL;
    made.point_count = 0;
    tsp_result result = read_line(table, &form.host, &points, &made.point_count, error);
    made.points = points;
    if (result == TSP_OK) {
        result = tsp_blame_line(path, 0, tsp_line_create(track, &made, line, error), error);
    }
    tsp_table_close(table);
    tsp_release(&form.host, points);
    return result;
}
