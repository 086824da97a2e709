/* What the reader, the writer and the player of traces share. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <truespin/trace.h>

#include "base/output.h"
#include "name_map.h"
#include "text/table.h"
#include "text/table_writer.h"
#include "text/words.h"

/* The columns of a trace. A frame trace has only those before PARENT. */
enum {
    TIME,
    NODE,
    POSITION,
    ROTATION = POSITION + 3,
    SCALE = ROTATION + 4,
    PARENT = SCALE + 3,
    VELOCITY,
    ANGULAR_VELOCITY = VELOCITY + 3,
    AXLE = ANGULAR_VELOCITY + 3,
    SPIN = AXLE + 3,
    EVENT,
    TICK_KEYS,
    TRACE_COLUMNS
};

/* The words of the event column, indexed by tsp_tick_event. */
static const char *const EVENT_NAMES[] = {"", "teleport", "off", "hidden", "remove"};

struct tsp_trace_writer {
    tsp_host host;
    tsp_trace_kind kind;
    double first_time; /* NaN before the first row */
    double last_time;
    tsp_output output;
    tsp_table_writer table;
    char key_text[TSP_MAX_LINE_BYTES]; /* the most keys take under 50,000 bytes */
};

/* Columns that are given together or not at all, with their names in a cell of tick_keys. There,
 * keys are separated by "|", and each is its fraction and then such groups:
 *
 *     0.4 p 0 0.11 0 q 0 0 0 1 v 0 -6 0 | 0.4 p 0 0.11 0 q 0 0 0 1 v 0 4.5 0 */
static const struct {
    const char *name;
    size_t first, count;
} GROUPS[] = {{"p", POSITION, 3},         {"q", ROTATION, 4}, {"s", SCALE, 3},  {"v", VELOCITY, 3},
              {"w", ANGULAR_VELOCITY, 3}, {"a", AXLE, 3},     {"spin", SPIN, 1}};

/* Fails, with the cause, unless the row is valid in a trace file. It is in the writer, so that
 * a program that only writes needs no CSV parser. */
tsp_result tspi_check_row(const tsp_tick_row *row, tsp_error *error);

/* A row whose empty cells are not yet filled from the node's last pose. */
typedef struct raw_row {
    tsp_tick_row row;
    bool no_position;
    bool no_rotation;
} raw_row;

/* Fills a position or a rotation that was left empty from the node's last pose. */
static inline void fill_pose(raw_row *raw, tsp_pose last) {
    tsp_pose *pose = &raw->row.sample.pose;
    pose->position = raw->no_position ? last.position : pose->position;
    pose->rotation = raw->no_rotation ? last.rotation : pose->rotation;
}

/* Reads the next row without filling its empty cells, or gives NULL at the end. It is for a caller
 * that knows the last poses itself, and keeps no memory for each name. */
tsp_result tspi_trace_read_raw(tsp_trace_reader *reader, tsp_trace_kind kind, const raw_row **row,
                               tsp_error *error);

typedef struct ignored_column {
    size_t field;
    double number; /* in the last row, or NaN */
    double first;  /* NaN while it has had no number */
    bool changes;
    /* This column and the next two are tested as an angular velocity. These count the rotations
     * tested, and those that fitted in radians and in degrees. */
    size_t tried;
    size_t fitted[2];
} ignored_column;

/* The search for motion in the columns that a reader ignores. It starts from all zeros. */
typedef struct ignored_scan {
    bool started;
    bool seeks_pose;
    bool seeks_rates;
    ignored_column *columns;
    size_t count;
    size_t turns;
    name_map nodes;
} ignored_scan;

struct tsp_trace_reader {
    tsp_trace_def def;
    tsp_trace_kind kind;
    tsp_column columns[TRACE_COLUMNS];
    tsp_table *table;
    name_map poses;
    ignored_scan ignored;
    raw_row last;
    tsp_tick_key keys[TSP_MAX_TICK_KEYS]; /* of that row */
    tsp_frame_row frame;
};

/* Call it after each read. Fails if ignored columns seem to hold motion that the rows lack. */
tsp_result tspi_scan_ignored(tsp_trace_reader *reader, bool ended, tsp_error *error);

#endif
