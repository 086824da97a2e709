#include "trace_format.h"

#include "base/memory.h"

#include <string.h>

/* clang-format off */
static const tsp_column COLUMNS[TRACE_COLUMNS] = {
    {"time", SECOND_UNITS, COLUMN_REQUIRED}, {"node", NULL, COLUMN_REQUIRED | COLUMN_TEXT},
    {"px", "m", 0}, {"py", "m", 0}, {"pz", "m", 0},
    {"qx", NULL, 0}, {"qy", NULL, 0}, {"qz", NULL, 0}, {"qw", NULL, 0},
    {"sx", NULL, 0}, {"sy", NULL, 0}, {"sz", NULL, 0},
    {"parent", NULL, COLUMN_TEXT},
    {"vx", "m/s", 0}, {"vy", "m/s", 0}, {"vz", "m/s", 0},
    {"wx", "rad/s", 0}, {"wy", "rad/s", 0}, {"wz", "rad/s", 0},
    {"ax", NULL, 0}, {"ay", NULL, 0}, {"az", NULL, 0},
    {"spin", "rad", 0}, {"event", NULL, COLUMN_TEXT}, {"tick_keys", NULL, COLUMN_TEXT},
};
/* clang-format on */

/* What a row with empty cells falls back on. */
typedef struct last_pose {
    tsp_pose pose;
    bool alive;
} last_pose;

tsp_trace_def tsp_default_trace_def(void) {
    return (tsp_trace_def){
        .stamp = STAMP(tsp_trace_def), .host = tsp_default_host(), .metres = 1, .seconds = 1};
}

/* Fails if only part of a group is there: in `cells`, or in the header if that is NULL. */
static tsp_result check_groups(const tsp_table *table, const tsp_cell *cells, tsp_error *error) {
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) {
        const char *names[2] = {NULL, NULL}; /* one that is missing, one that is given */
        for (size_t column = GROUPS[i].first; column < GROUPS[i].first + GROUPS[i].count;
             column++) {
            bool given = cells ? !isnan(cells[column].number) : tsp_table_has(table, column);
            names[given] = COLUMNS[column].names;
        }
        if (names[0] && names[1]) {
            return FAIL_ROW(error, table, "%s is given, but %s is %s; give both or neither",
                            names[1], names[0], cells ? "empty" : "not");
        }
    }
    return TSP_OK;
}

/* Converts three cells to a vector in our units and axes. An axial vector, such as an angular
 * velocity, is mirrored the opposite way to a position. */
static tsp_vec3 read_vector(const tsp_trace_def *def, const tsp_cell *cells, double unit,
                            bool axial) {
    tsp_vec3 v = {(float)(cells[0].number * unit), (float)(cells[1].number * unit),
                  (float)(cells[2].number * unit)};
    if (def->z_up) {
        v = tsp_v3(v.x, v.z, -v.y);
    }
    if (def->left_handed) {
        v = axial ? tsp_v3(v.x, -v.y, -v.z) : tsp_v3(-v.x, v.y, v.z);
    }
    return v;
}

static void read_pose(const tsp_trace_def *def, const tsp_cell *cells, tsp_pose *pose) {
    if (!isnan(cells[POSITION].number)) {
        pose->position = read_vector(def, cells + POSITION, def->metres, false);
    }
    if (!isnan(cells[ROTATION].number)) {
        tsp_vec3 v = read_vector(def, cells + ROTATION + def->w_first, 1, true);
        pose->rotation =
            (tsp_quat){v.x, v.y, v.z, (float)cells[ROTATION + (def->w_first ? 0 : 3)].number};
    }
    const tsp_cell *scale = cells + SCALE;
    pose->scale = isnan(scale->number)
                      ? tsp_v3(1, 1, 1)
                      : tsp_v3((float)scale[0].number, (float)scale[1 + def->z_up].number,
                               (float)scale[2 - def->z_up].number);
}

static void read_rates(const tsp_trace_def *def, const tsp_cell *cells, tsp_sample *sample) {
    double radians = def->degrees ? TSP_DEGREE : 1;
    if (!isnan(cells[VELOCITY].number)) {
        sample->velocity = read_vector(def, cells + VELOCITY, def->metres, false);
        sample->known |= TSP_KNOWN_VELOCITY;
    }
    if (!isnan(cells[ANGULAR_VELOCITY].number)) {
        sample->angular_velocity = read_vector(def, cells + ANGULAR_VELOCITY, radians, true);
        sample->known |= TSP_KNOWN_ANGULAR_VELOCITY;
    }
    if (!isnan(cells[AXLE].number)) {
        sample->axle = read_vector(def, cells + AXLE, 1, true);
        sample->known |= TSP_KNOWN_AXLE;
    }
    if (!isnan(cells[SPIN].number)) {
        sample->turned = (float)(cells[SPIN].number * radians);
        sample->known |= TSP_KNOWN_TURNED;
    }
}

static tsp_result read_event(const tsp_table *table, const char *text, tsp_tick_event *event,
                             tsp_error *error) {
    for (size_t i = 0; i < COUNT_OF(EVENT_NAMES); i++) {
        if (tsp_same_word(text, EVENT_NAMES[i])) {
            *event = (tsp_tick_event)i;
            return TSP_OK;
        }
    }
    return FAIL_ROW(error, table,
                    "event is \"%.40s\"; it must be teleport, off, hidden, remove or empty", text);
}

/* Takes the next word of a key. It is empty at the key's end, and cut off if it is too long. */
static tsp_number_text next_word(const char **text) {
    tsp_number_text word = {{0}};
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, " |");
    memcpy(word.text, *text, length < sizeof word.text ? length : sizeof word.text - 1);
    *text += length;
    return word;
}

static tsp_result read_number(const tsp_table *table, const char **text, double *number,
                              tsp_error *error) {
    tsp_number_text word = next_word(text);
    return tsp_parse_number(word.text, number, NULL)
               ? TSP_OK
               : FAIL_ROW(error, table, "tick_keys has \"%s\" where a number should be", word.text);
}

/* Reads one key into a row's `cells`, with its fraction as the time, and moves past it. */
static tsp_result read_key(const tsp_table *table, const char **text, tsp_cell *cells,
                           tsp_error *error) {
    for (size_t i = 0; i < TRACE_COLUMNS; i++) {
        cells[i].number = NAN;
    }
    TRY(read_number(table, text, &cells[TIME].number, error));
    for (tsp_number_text name = next_word(text); *name.text; name = next_word(text)) {
        size_t group = 0;
        while (group < COUNT_OF(GROUPS) && !tsp_same_word(name.text, GROUPS[group].name)) {
            group++;
        }
        if (group == COUNT_OF(GROUPS)) {
            return FAIL_ROW(error, table,
                            "tick_keys has \"%s\" where p, q, s, v, w, a, spin or | should be",
                            name.text);
        }
        for (size_t i = 0; i < GROUPS[group].count; i++) {
            TRY(read_number(table, text, &cells[GROUPS[group].first + i].number, error));
        }
    }
    *text += **text == '|';
    if ((tsp_table_has(table, POSITION) && isnan(cells[POSITION].number)) ||
        (tsp_table_has(table, ROTATION) && isnan(cells[ROTATION].number))) {
        return FAIL_ROW(error, table, "a key of tick_keys lacks p or q; give it the whole pose");
    }
    return TSP_OK;
}

static tsp_result read_keys(tsp_trace_reader *reader, const char *text, tsp_tick_keys *keys,
                            tsp_error *error) {
    for (*keys = (tsp_tick_keys){reader->keys, 0}; *text; keys->count++) {
        if (keys->count == TSP_MAX_TICK_KEYS) {
            return FAIL_ROW(error, reader->table, "tick_keys has more than the limit of %d keys",
                            TSP_MAX_TICK_KEYS);
        }
        tsp_cell cells[TRACE_COLUMNS];
        TRY(read_key(reader->table, &text, cells, error));
        tsp_tick_key *key = &reader->keys[keys->count];
        *key = (tsp_tick_key){(float)cells[TIME].number, tsp_sample_at(tsp_pose_identity())};
        read_pose(&reader->def, cells, &key->sample.pose);
        read_rates(&reader->def, cells, &key->sample);
    }
    return TSP_OK;
}

static tsp_result read_row(tsp_trace_reader *reader, const tsp_cell *cells, tsp_error *error) {
    const tsp_trace_def *def = &reader->def;
    TRY(check_groups(reader->table, cells, error));
    raw_row raw = {.row = {.time = cells[TIME].number * def->seconds,
                           .node = cells[NODE].text,
                           .parent = cells[PARENT].text,
                           .sample.pose = tsp_pose_identity()},
                   .no_position = isnan(cells[POSITION].number),
                   .no_rotation = isnan(cells[ROTATION].number)};
    tsp_tick_row *row = &raw.row;
    if (reader->kind == TSP_TRACE_TICKS) {
        if (row->time < reader->last.row.time) {
            return FAIL_ROW(error, reader->table,
                            "time goes back from %.15g to %.15g; sort the rows by time",
                            reader->last.row.time, row->time);
        }
        TRY(read_event(reader->table, cells[EVENT].text, &row->event, error));
        TRY(read_keys(reader, cells[TICK_KEYS].text, &row->keys, error));
        read_rates(def, cells, &row->sample);
    }
    read_pose(def, cells, &row->sample.pose);
    TRY(tsp_trace_blame(reader, tspi_check_row(row, error), error));
    reader->last = raw;
    return TSP_OK;
}

tsp_result tspi_trace_read_raw(tsp_trace_reader *reader, tsp_trace_kind kind, const raw_row **row,
                               tsp_error *error) {
    if (reader->kind != kind) {
        return FAIL(error, TSP_WRONG_STATE, "the trace was opened for the other kind of row");
    }
    const tsp_cell *cells;
    TRY(tsp_table_next(reader->table, &cells, error));
    *row = cells ? &reader->last : NULL;
    return cells ? read_row(reader, cells, error) : TSP_OK;
}

/* Reads the next row, and fills its empty cells from the node's last pose. */
static tsp_result read_filled(tsp_trace_reader *reader, tsp_trace_kind kind,
                              const tsp_tick_row **row, tsp_error *error) {
    const raw_row *raw;
    TRY(tspi_trace_read_raw(reader, kind, &raw, error));
    *row = NULL;
    if (!raw) {
        return TSP_OK;
    }
    uint32_t number = tspi_name_map_add(&reader->poses, &reader->def.host, raw->row.node);
    if (number == NO_NAME) {
        return FAIL_NO_MEMORY(error);
    }
    last_pose *last = name_map_record(&reader->poses, number);
    if (last->alive) {
        fill_pose(&reader->last, last->pose);
    }
    *last = (last_pose){raw->row.sample.pose, raw->row.event != TSP_TICK_REMOVE};
    *row = &raw->row;
    return TSP_OK;
}

tsp_result tsp_trace_read_tick(tsp_trace_reader *reader, const tsp_tick_row **row,
                               tsp_error *error) {
    return read_filled(reader, TSP_TRACE_TICKS, row, error);
}

tsp_result tsp_trace_read_frame(tsp_trace_reader *reader, const tsp_frame_row **row,
                                tsp_error *error) {
    const tsp_tick_row *read;
    TRY(read_filled(reader, TSP_TRACE_FRAMES, &read, error));
    if (read) {
        reader->frame = (tsp_frame_row){read->time, read->node, read->sample.pose};
    }
    *row = read ? &reader->frame : NULL;
    return TSP_OK;
}

/* Sets the units that a header may state, to match the conventions that the user gave. */
static void set_column_units(tsp_trace_reader *reader) {
    const tsp_trace_def *def = &reader->def;
    tsp_column *columns = memcpy(reader->columns, COLUMNS, sizeof COLUMNS);
    for (size_t axis = 0; axis < 3; axis++) {
        if (def->metres != 1) {
            columns[POSITION + axis].unit = "cm|mm|km|in|ft";
            columns[VELOCITY + axis].unit = "cm/s|mm/s|km/s|in/s|ft/s";
        }
        if (def->degrees) {
            columns[ANGULAR_VELOCITY + axis].unit = "deg/s|°/s";
            columns[SPIN].unit = "deg|°";
        }
    }
    if (def->seconds != 1) {
        columns[TIME].unit = "ms|us|µs|ns|ticks";
    }
}

static tsp_result open_table(tsp_trace_reader *reader, const char *path, tsp_error *error) {
    set_column_units(reader);
    tsp_table_def def = {reader->def.host, reader->columns, TRACE_COLUMNS, reader->def.columns};
    TRY(tsp_table_open(&def, path, &reader->table, error));
    TRY(check_groups(reader->table, NULL, error));
    if (!tsp_table_has(reader->table, POSITION) && !tsp_table_has(reader->table, ROTATION) &&
        !tsp_table_has(reader->table, SCALE)) {
        return tsp_refuse_header(
            reader->table, "the header has no pose: neither px,py,pz nor qx,qy,qz,qw", "px", error);
    }
    if (reader->def.w_first &&
        tsp_table_field(reader->table, ROTATION + 3) < tsp_table_field(reader->table, ROTATION)) {
        return FAIL_ROW(error, reader->table,
                        "qw is already the first of the quaternion's columns; leave out --w-first, "
                        "which is for a w in the column qx");
    }
    return TSP_OK;
}

tsp_result tsp_trace_reader_create(const char *path, tsp_trace_kind kind, const tsp_trace_def *def,
                                   tsp_trace_reader **reader, tsp_error *error) {
    tsp_trace_def chosen = def ? *def : tsp_default_trace_def();
    TRY(REQUIRE_STAMP(error, &chosen, trace_def));
    TRY(tsp_require_host(error, &chosen.host));
    TRY(tsp_require_range(error, "kind", kind, TSP_TRACE_TICKS, TSP_TRACE_FRAMES));
    TRY(tsp_require_range(error, "metres", chosen.metres, 1e-9, 1e9));
    TRY(tsp_require_range(error, "seconds", chosen.seconds, 1e-9, 1e9));
    tsp_trace_reader *made = tsp_allocate(&chosen.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    *made = (tsp_trace_reader){.def = chosen,
                               .kind = kind,
                               .poses = {.record_size = sizeof(last_pose)},
                               .last.row.time = -INFINITY};
    tsp_result result = open_table(made, path, error);
    if (result != TSP_OK) {
        tsp_trace_reader_destroy(made);
        return result;
    }
    *reader = made;
    return TSP_OK;
}

void tsp_trace_reader_destroy(tsp_trace_reader *reader) {
    if (reader) {
        tsp_host host = reader->def.host;
        tsp_table_close(reader->table);
        tspi_name_map_release(&reader->poses, &host);
        tsp_release(&host, reader->ignored.columns);
        tspi_name_map_release(&reader->ignored.nodes, &host);
        tsp_release(&host, reader);
    }
}

tsp_result tsp_trace_blame(const tsp_trace_reader *reader, tsp_result result, tsp_error *error) {
    return tsp_blame_row(reader->table, result, error);
}

double tsp_trace_progress(const tsp_trace_reader *reader) {
    const tsp_lines *file = tsp_table_file(reader->table);
    return file->size > 0 ? fmin(file->passed / file->size, 1) : 0;
}
