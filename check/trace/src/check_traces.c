/* Trace files into a checker, and out of it. */
#include <truespin/check_files.h>

#include "base/report.h"
#include "trace_format.h"

static tsp_result read_row(tsp_checker *checker, tsp_trace_reader *reader, bool of_ticks,
                           bool *ended, tsp_error *error) {
    const tsp_tick_row *tick = NULL;
    const tsp_frame_row *frame = NULL;
    TRY(of_ticks ? tsp_trace_read_tick(reader, &tick, error)
                 : tsp_trace_read_frame(reader, &frame, error));
    *ended = !tick && !frame;
    TRY(tspi_scan_ignored(reader, *ended, error));
    tsp_result result = tick    ? tsp_checker_add_tick(checker, tick, error)
                        : frame ? tsp_checker_add_frame(checker, frame, error)
                                : TSP_OK;
    return tsp_trace_blame(reader, result, error);
}

static bool has_tick_columns(const tsp_table *table) {
    for (size_t column = PARENT; column < TRACE_COLUMNS; column++) {
        if (tsp_table_has(table, column)) {
            return true;
        }
    }
    return false;
}

/* Refuses traces that look swapped, because only the frames have a tick trace's columns. */
static tsp_result require_ticks_first(const tsp_table *ticks, const tsp_table *frames,
                                      tsp_error *error) {
    if (has_tick_columns(frames) && !has_tick_columns(ticks)) {
        return FAIL_ROW(error, frames,
                        "the traces look swapped, as only this one has parents, rates or events; "
                        "give the ticks first");
    }
    return TSP_OK;
}

/* Whether the trace lacks its positions or its rotations. */
static bool is_partial(const tsp_table *table) {
    return !tsp_table_has(table, POSITION) || !tsp_table_has(table, ROTATION);
}

tsp_result tsp_checker_read(tsp_checker *checker, tsp_trace_reader *ticks, tsp_trace_reader *frames,
                            size_t most, bool *ended, tsp_error *error) {
    TRY(require_ticks_first(ticks->table, frames->table, error));
    const tsp_lines *tick_file = tsp_table_file(ticks->table);
    tsp_check_stream stream = {.partial = is_partial(ticks->table) || is_partial(frames->table)};
    for (size_t rows = 0; rows < most && !(stream.ticks_ended && stream.frames_ended);) {
        bool tick;
        TRY(tsp_blame_line(tick_file->path, 0,
                           tsp_checker_make_room(checker, &stream, &tick, error), error));
        bool *at_end = tick ? &stream.ticks_ended : &stream.frames_ended;
        TRY(read_row(checker, tick ? ticks : frames, tick, at_end, error));
        rows += !*at_end;
    }
    if (ended) {
        *ended = stream.ticks_ended && stream.frames_ended;
    }
    return TSP_OK;
}

static tsp_result write_rows(const tsp_checker *checker, tsp_trace_writer *ticks,
                             tsp_trace_writer *frames, tsp_error *error) {
    tsp_tick_row tick;
    for (size_t i = 0; tsp_checker_tick_row(checker, i, &tick); i++) {
        TRY(tsp_trace_write_tick(ticks, &tick, error));
    }
    tsp_frame_row frame;
    for (size_t i = 0; tsp_checker_frame_row(checker, i, &frame); i++) {
        TRY(tsp_trace_write_frame(frames, &frame, error));
    }
    TRY(tsp_trace_writer_flush(frames, error));
    TRY(tsp_trace_writer_finish(ticks, error));
    return tsp_trace_writer_finish(frames, error);
}

tsp_result tsp_checker_save(const tsp_checker *checker, const char *ticks_path,
                            const char *frames_path, tsp_error *error) {
    tsp_host host = tsp_checker_get_def(checker).host;
    tsp_trace_writer *ticks = NULL;
    tsp_trace_writer *frames = NULL;
    TRY(tsp_trace_writer_create(&host, TSP_TRACE_TICKS, ticks_path, &ticks, error));
    tsp_result result =
        tsp_trace_writer_create(&host, TSP_TRACE_FRAMES, frames_path, &frames, error);
    if (result == TSP_OK) {
        result = write_rows(checker, ticks, frames, error);
    }
    tsp_trace_writer_destroy(ticks);
    tsp_trace_writer_destroy(frames);
    return result;
}
