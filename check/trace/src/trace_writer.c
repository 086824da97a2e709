#include "trace_format.h"

#include "base/memory.h"

#include <string.h>

static const char *const HEADERS[] = {
    [TSP_TRACE_TICKS] = "time,node,parent,px,py,pz,qx,qy,qz,qw,sx,sy,sz,"
                        "vx,vy,vz,wx,wy,wz,ax,ay,az,spin,event,tick_keys\n",
    [TSP_TRACE_FRAMES] = "time,node,px,py,pz,qx,qy,qz,qw,sx,sy,sz\n",
};

tsp_result tsp_trace_writer_create(const tsp_host *host, tsp_trace_kind kind, const char *path,
                                   tsp_trace_writer **writer, tsp_error *error) {
    tsp_host chosen = host ? *host : tsp_default_host();
    TRY(tsp_require_host(error, &chosen));
    TRY(tsp_require_range(error, "kind", kind, TSP_TRACE_TICKS, TSP_TRACE_FRAMES));
    tsp_trace_writer *made = tsp_allocate(&chosen, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = chosen;
    made->kind = kind;
    made->first_time = made->last_time = NAN;
    tsp_result result = tsp_output_open(&made->output, path, error);
    if (result != TSP_OK) {
        tsp_trace_writer_destroy(made);
        return result;
    }
    made->table.stream = made->output.stream;
    fputs(HEADERS[kind], made->output.stream);
    *writer = made;
    return TSP_OK;
}

static tsp_result check_name(const char *column, const char *name, tsp_error *error) {
    if (strlen(name) > TSP_MAX_NAME_BYTES) {
        return FAIL(error, TSP_LIMIT, "%s is longer than the limit of %d bytes", column,
                    TSP_MAX_NAME_BYTES);
    }
    return tsp_is_utf8(name) ? TSP_OK : FAIL(error, TSP_INVALID, "%s is not UTF-8 text", column);
}

tsp_result tspi_check_row(const tsp_tick_row *row, tsp_error *error) {
    if (!row->node || !*row->node) {
        return FAIL(error, TSP_INVALID, "node is empty");
    }
    TRY(check_name("node", row->node, error));
    TRY(check_name("parent", row->parent ? row->parent : "", error));
    TRY(tsp_require_range(error, "time", row->time, -1e12, 1e12));
    TRY(tsp_require_range(error, "event", row->event, TSP_TICK_PLAIN, TSP_TICK_REMOVE));
    tsp_result result = row->event == TSP_TICK_REMOVE ? TSP_OK : tsp_sample_check(&row->sample);
    if (result == TSP_INVALID) {
        return FAIL(error, result, "the rotation of \"%s\" is all zeros; for none, qw is 1",
                    row->node);
    }
    if (result != TSP_OK) {
        return FAIL(error, result, "a number of \"%s\" is not between -%g and %g", row->node,
                    TSP_MAX_VALUE, TSP_MAX_VALUE);
    }
    result = row->event == TSP_TICK_REMOVE ? TSP_OK : tsp_tick_keys_check(row->keys);
    return result == TSP_OK ? TSP_OK
                            : FAIL(error, result, "the tick_keys of \"%s\": %s", row->node,
                                   tsp_last_error()->message);
}

static char *append(char *end, const char *word) {
    size_t length = strlen(word);
    memcpy(end, word, length + 1);
    end[length] = ' ';
    return end + length + 1;
}

static char *append_key(char *end, const tsp_tick_key *key) {
    const tsp_sample *sample = &key->sample;
    const void *values[] = {&sample->pose.position, &sample->pose.rotation,    &sample->pose.scale,
                            &sample->velocity,      &sample->angular_velocity, &sample->axle,
                            &sample->turned};
    bool scaled = tsp_vec3_distance(sample->pose.scale, tsp_v3(1, 1, 1)) > 0;
    /* A bit for each group. The last four are in the order of the tsp_known flags. */
    uint32_t given = 3U | (scaled ? 4U : 0) | sample->known << 3;
    end = append(end, tsp_format_float(key->fraction).text);
    for (size_t group = 0; group < COUNT_OF(GROUPS); group++) {
        if (given >> group & 1U) {
            float numbers[4];
            memcpy(numbers, values[group], GROUPS[group].count * sizeof(float));
            end = append(end, GROUPS[group].name);
            for (size_t i = 0; i < GROUPS[group].count; i++) {
                end = append(end, tsp_format_float(numbers[i]).text);
            }
        }
    }
    return end;
}

static void format_keys(tsp_tick_keys keys, char text[TSP_MAX_LINE_BYTES]) {
    char *end = text;
    for (size_t i = 0; i < keys.count; i++) {
        end = append_key(i ? append(end, "|") : end, &keys.items[i]);
    }
    end[keys.count ? -1 : 0] = '\0';
}

static void put_vector(tsp_table_writer *table, tsp_vec3 v, bool known) {
    tsp_put_float(table, known ? v.x : NAN);
    tsp_put_float(table, known ? v.y : NAN);
    tsp_put_float(table, known ? v.z : NAN);
}

static void put_pose(tsp_table_writer *table, const tsp_pose *pose, bool known) {
    put_vector(table, pose->position, known);
    put_vector(table, tsp_v3(pose->rotation.x, pose->rotation.y, pose->rotation.z), known);
    tsp_put_float(table, known ? pose->rotation.w : NAN);
    put_vector(table, pose->scale, known);
}

static tsp_result write_row(tsp_trace_writer *writer, tsp_trace_kind kind, const tsp_tick_row *row,
                            tsp_error *error) {
    if (writer->kind != kind || !writer->output.stream) {
        return FAIL(error, TSP_WRONG_STATE, "the trace is finished, or of the other kind of row");
    }
    TRY(tspi_check_row(row, error));
    bool tick = kind == TSP_TRACE_TICKS;
    if (tick && row->time < writer->last_time) {
        return FAIL(error, TSP_INVALID, "time goes back from %.15g to %.15g", writer->last_time,
                    row->time);
    }
    writer->first_time = fmin(writer->first_time, row->time);
    writer->last_time = row->time;

    tsp_table_writer *table = &writer->table;
    const tsp_sample *sample = &row->sample;
    bool there = row->event != TSP_TICK_REMOVE;
    tsp_put_double(table, row->time);
    tsp_put_text(table, row->node);
    if (tick) {
        tsp_put_text(table, row->parent ? row->parent : "");
    }
    put_pose(table, &sample->pose, there);
    if (tick) {
        uint32_t known = there ? sample->known : 0;
        put_vector(table, sample->velocity, known & TSP_KNOWN_VELOCITY);
        put_vector(table, sample->angular_velocity, known & TSP_KNOWN_ANGULAR_VELOCITY);
        put_vector(table, sample->axle, known & TSP_KNOWN_AXLE);
        tsp_put_float(table, known & TSP_KNOWN_TURNED ? sample->turned : NAN);
        tsp_put_text(table, EVENT_NAMES[row->event]);
        format_keys(there ? row->keys : (tsp_tick_keys){0}, writer->key_text);
        tsp_put_text(table, writer->key_text);
    }
    tsp_end_row(table);
    return tsp_output_check(&writer->output, error);
}

tsp_result tsp_trace_write_tick(tsp_trace_writer *writer, const tsp_tick_row *row,
                                tsp_error *error) {
    return write_row(writer, TSP_TRACE_TICKS, row, error);
}

tsp_result tsp_trace_write_frame(tsp_trace_writer *writer, const tsp_frame_row *row,
                                 tsp_error *error) {
    tsp_tick_row wide = {.time = row->time, .node = row->node, .sample = {.pose = row->pose}};
    return write_row(writer, TSP_TRACE_FRAMES, &wide, error);
}

tsp_result tsp_trace_writer_flush(tsp_trace_writer *writer, tsp_error *error) {
    return tsp_output_flush(&writer->output, error);
}

tsp_result tsp_trace_writer_finish(tsp_trace_writer *writer, tsp_error *error) {
    if (!writer->output.stream) {
        return FAIL(error, TSP_WRONG_STATE, "the trace is finished already");
    }
    return tsp_output_commit(&writer->output, error);
}

void tsp_trace_writer_destroy(tsp_trace_writer *writer) {
    if (writer) {
        tsp_host host = writer->host;
        tsp_output_discard(&writer->output);
        tsp_release(&host, writer);
    }
}
