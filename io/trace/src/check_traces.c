/* Trace files into a checker, and out of it. */
#include <truespin/check_files.h>

#include "base/report.h"
#include "trace_format.h"

static tsp_result read_row(tsp_checker *checker, tsp_trace_reader *reader, tsp_trace_kind kind,
                           bool *ended, tsp_error *error) {
    const tsp_tick_row *tick = NULL;
    const tsp_frame_row *frame = NULL;
    TRY(kind == TSP_TRACE_TICKS ? tsp_trace_read_tick(reader, &tick, error)
                                : tsp_trace_read_frame(reader, &frame, error));
    *ended = !tick && !frame;
    tsp_result result = tick    ? tsp_checker_add_tick(checker, tick, error)
                        : frame ? tsp_checker_add_frame(checker, frame, error)
                                : TSP_OK;
    return tsp_trace_blame(reader, result, error);
}

tsp_result tsp_checker_read(tsp_checker *checker, tsp_trace_reader *reader, tsp_trace_kind kind,
                            size_t most, bool *ended, tsp_error *error) {
    const tsp_lines *file = tsp_table_file(tspi_trace_table(reader));
    if (file->size > TSP_MAX_CHECK_BYTES) {
        return FAIL(error, TSP_LIMIT,
                    "%s: is larger than the %g GB that a check takes; log a shorter run",
                    file->path, TSP_MAX_CHECK_BYTES / 1e9);
    }
    bool at_end = false;
    for (size_t i = 0; i < most && !at_end; i++) {
        TRY(read_row(checker, reader, kind, &at_end, error));
    }
    if (ended) {
        *ended = at_end;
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

tsp_result tsp_checker_save(const tsp_checker *checker, const tsp_host *host,
                            const char *ticks_path, const char *frames_path, tsp_error *error) {
    tsp_trace_writer *ticks = NULL;
    tsp_trace_writer *frames = NULL;
    TRY(tsp_trace_writer_create(host, TSP_TRACE_TICKS, ticks_path, &ticks, error));
    tsp_result result =
        tsp_trace_writer_create(host, TSP_TRACE_FRAMES, frames_path, &frames, error);
    if (result == TSP_OK) {
        result = write_rows(checker, ticks, frames, error);
    }
    tsp_trace_writer_destroy(ticks);
    tsp_trace_writer_destroy(frames);
    return result;
}
