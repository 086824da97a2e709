/* Looks for poses and angular velocities in the columns that a trace's reader ignores. If such
 * motion were left out because of a column's name, a faulty engine would pass. */
#include "base/memory.h"
#include "trace_format.h"

#include <string.h>
#include <strings.h>

#define TURNS_READ 20000 /* per-tick rotations that are tested */
#define FEWEST_FITS 3
#define SHORTEST_TURN 0.02  /* rad a tick; less is lost in rounding */
#define LONGEST_TURN 200    /* more fits only by chance */
#define RATE_TOLERANCE 0.02 /* of the rotation, or of a radian, by which a rate may miss */

typedef struct last_tick {
    double time;
    double span; /* s since the tick before */
    tsp_quat rotation;
    bool seen;
    float rates[]; /* the length of each ignored column with the next two */
} last_tick;

/* Whether the column is absent, and the user has not said that there is none. */
static bool lacks(const tsp_table *table, size_t column) {
    return !tsp_table_has(table, column) && !tsp_table_waives(table, column);
}

/* Lists the ignored columns, and decides what to look for among them. */
static tsp_result start_scan(ignored_scan *scan, const tsp_table *table, bool of_ticks,
                             tsp_error *error) {
    size_t width = tsp_table_width(table);
    scan->columns = tsp_allocate(&tsp_table_file(table)->host, width, sizeof *scan->columns);
    if (!scan->columns) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t field = 0; field < width; field++) {
        if (tsp_table_ignores(table, field)) {
            scan->columns[scan->count++] = (ignored_column){.field = field, .first = NAN};
        }
    }
    /* An even number of floats keeps the next record aligned. */
    scan->nodes.record_size = sizeof(last_tick) + (scan->count & ~(size_t)1) * sizeof(float);
    scan->seeks_pose = scan->count >= 3 && (lacks(table, POSITION) || lacks(table, ROTATION));
    scan->seeks_rates = scan->count >= 3 && of_ticks && lacks(table, ANGULAR_VELOCITY);
    scan->started = true;
    return TSP_OK;
}

/* The length of `size` neighbouring columns in the last row; NaN unless they all have numbers. */
static double length_at(const ignored_scan *scan, size_t first, size_t size) {
    const ignored_column *run = &scan->columns[first];
    if (first + size > scan->count || run[size - 1].field != run->field + size - 1) {
        return NAN;
    }
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += run[i].number * run[i].number;
    }
    return sqrt(sum);
}

/* Whether the ignored columns could hold a moving position (`size` 3) or quaternion (4): either
 * `size` of them change, or one does among neighbours that could be that vector. */
static bool may_hold_vector(const ignored_scan *scan, size_t size) {
    size_t changing = 0;
    for (size_t i = 0; i < scan->count; i++) {
        changing += scan->columns[i].changes;
        double length = length_at(scan, i, size);
        bool whole = size == 4 ? fabs(length - 1) < 0.01 : !isnan(length);
        for (size_t k = 0; whole && k < size; k++) {
            if (scan->columns[i + k].changes) {
                return true;
            }
        }
    }
    return changing >= size;
}

/* Whether a changing column is named like an Euler angle. The values alone cannot show that. */
static bool has_euler_angles(const ignored_scan *scan, const tsp_table *table) {
    static const char *const starts[] = {"yaw", "pitch", "roll", "euler", "rot", "rx", "ry", "rz"};
    for (size_t i = 0; i < scan->count; i++) {
        const char *heading = tsp_table_heading(table, scan->columns[i].field);
        for (size_t k = 0; scan->columns[i].changes && k < COUNT_OF(starts); k++) {
            if (strncasecmp(heading, starts[k], strlen(starts[k])) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* Fails if a missing position or rotation seems to be among the ignored columns. */
static tsp_result refuse_ignored_pose(const ignored_scan *scan, const tsp_table *table,
                                      tsp_error *error) {
    bool position = lacks(table, POSITION) && may_hold_vector(scan, 3);
    if (!position && !(lacks(table, ROTATION) && may_hold_vector(scan, 4))) {
        return lacks(table, ROTATION) && has_euler_angles(scan, table)
                   ? FAIL_ROW(error, table,
                              "the rotation seems to be in Euler angles, which are not read; log "
                              "it as a quaternion in qx,qy,qz,qw, or add qx=none to --columns")
                   : TSP_OK;
    }
    tsp_word_list numeric = {0};
    for (size_t i = 0; i < scan->count; i++) {
        if (!isnan(scan->columns[i].first)) {
            tsp_word_list_add(&numeric, tsp_table_heading(table, scan->columns[i].field));
        }
    }
    char letter = position ? 'p' : 'q';
    char cure[320];
    size_t length = 0;
    for (size_t axis = 0; axis < 4U - position; axis++) {
        const char *name = tsp_table_lookalike(table, (position ? POSITION : ROTATION) + axis);
        length += (size_t)snprintf(cure + length, sizeof cure - length, ",%c%c=%s", letter,
                                   "xyzw"[axis], *name ? name : "NAME");
    }
    return FAIL_ROW(error, table,
                    "there is no %s, while the numbers in %s are ignored; add %s to --columns, or "
                    "%cx=none if there really is none",
                    position ? "position" : "rotation", numeric.text, cure + 1, letter);
}

/* Counts whether an angular speed, `before` and `now`, explains a rotation by `turn` rad. Only
 * magnitudes are compared, modulo whole turns, because the axes may be in another convention. */
static void test_as_rate(ignored_column *column, double before, double now, double turn,
                         double span, double rounding) {
    column->tried++;
    for (size_t unit = 0; unit < 2; unit++) {
        double last = now * span * (unit ? TSP_DEGREE : 1);
        double mean = last * (before + now) / (2 * now);
        double miss = fmin(fabs(fabs(remainder(last, TSP_TAU)) - turn),
                           fabs(fabs(remainder(mean, TSP_TAU)) - turn));
        double tolerance =
            RATE_TOLERANCE + fmin(last * rounding / span / fmin(turn, 1), 2 * RATE_TOLERANCE);
        column->fitted[unit] += last < LONGEST_TURN && miss < tolerance * fmin(turn, 1);
    }
}

/* Tests each run of three ignored columns against the node's rotation since its last row. */
static tsp_result test_row_for_rates(ignored_scan *scan, const tsp_host *host,
                                     const tsp_tick_row *row, tsp_error *error) {
    uint32_t number = tspi_name_map_add(&scan->nodes, host, row->node);
    if (number == NO_NAME) {
        return FAIL_NO_MEMORY(error);
    }
    last_tick *last = name_map_record(&scan->nodes, number);
    tsp_quat rotation = tsp_quat_normalize(row->sample.pose.rotation);
    double span = row->time - last->time;
    double turn = last->seen && span > 0 ? tsp_quat_angle_between(last->rotation, rotation) : 0;
    scan->turns += turn > SHORTEST_TURN;
    for (size_t i = 0; i + 2 < scan->count; i++) {
        double rate = length_at(scan, i, 3);
        if (turn > SHORTEST_TURN && rate > 0) {
            test_as_rate(&scan->columns[i], last->rates[i], rate, turn, span,
                         fmin(fabs(span - last->span), 1e-3));
        }
        last->rates[i] = (float)fmin(rate, TSP_MAX_VALUE);
    }
    *last = (last_tick){row->time, span, rotation, true};
    return TSP_OK;
}

/* Fails if three ignored columns fit the rotations. A rate about one axis also fits in runs that
 * overlap the right one, so a tie goes to the run whose first and last names are equally long. */
static tsp_result refuse_ignored_rates(const ignored_scan *scan, const tsp_table *table,
                                       tsp_error *error) {
    const ignored_column *best = NULL;
    size_t most = 0;
    for (const ignored_column *at = scan->columns; at + 2 < scan->columns + scan->count; at++) {
        size_t fitted = at->fitted[at->fitted[1] > at->fitted[0]];
        size_t score = 2 * fitted + (strlen(tsp_table_heading(table, at[0].field)) ==
                                     strlen(tsp_table_heading(table, at[2].field)));
        if (fitted >= FEWEST_FITS && 3 * fitted > at->tried && score > most) {
            best = at;
            most = score;
        }
    }
    if (!best) {
        return TSP_OK;
    }
    return FAIL_AT(error, tsp_table_file(table)->path, 0, TSP_BAD_FORMAT,
                   "ignored columns behave as the angular velocity, in %s a second; add "
                   "wx=%s,wy=%s,wz=%s to --columns, or wx=none if they are something else",
                   best->fitted[1] > best->fitted[0] ? "degrees" : "radians",
                   tsp_table_heading(table, best[0].field), tsp_table_heading(table, best[1].field),
                   tsp_table_heading(table, best[2].field));
}

tsp_result tspi_scan_ignored(tsp_trace_reader *reader, bool ended, tsp_error *error) {
    ignored_scan *scan = &reader->ignored;
    const tsp_table *table = reader->table;
    if (!scan->started) {
        TRY(start_scan(scan, table, reader->kind == TSP_TRACE_TICKS, error));
    }
    if (scan->seeks_rates && (ended || scan->turns >= TURNS_READ)) {
        TRY(refuse_ignored_rates(scan, table, error));
        scan->seeks_rates = false;
    }
    if (ended || !(scan->seeks_pose || scan->seeks_rates)) {
        return TSP_OK;
    }
    for (ignored_column *at = scan->columns; at < scan->columns + scan->count; at++) {
        at->number = tsp_table_number(table, at->field);
        at->first = isnan(at->first) ? at->number : at->first;
        at->changes |= islessgreater(at->number, at->first);
    }
    if (scan->seeks_pose) {
        TRY(refuse_ignored_pose(scan, table, error));
    }
    return scan->seeks_rates ? test_row_for_rates(scan, &reader->def.host, &reader->last.row, error)
                             : TSP_OK;
}
