/* Trace files into a checker, and out of it. */
#include <truespin/check_files.h>

#include "base/memory.h"
#include "base/report.h"
#include "interp/check_feed.h"
#include "trace_format.h"

static tsp_result read_tick(tsp_checker *checker, tsp_trace_reader *ticks, bool *ended,
                            tsp_error *error) {
    const tsp_tick_row *row;
    TRY(tsp_trace_read_tick(ticks, &row, error));
    *ended = !row;
    return row ? tsp_trace_blame(ticks, tsp_checker_add_tick(checker, row, error), error) : TSP_OK;
}

static tsp_result read_frame(tsp_checker *checker, tsp_trace_reader *frames, bool *ended,
                             tsp_error *error) {
    const tsp_frame_row *row;
    TRY(tsp_trace_read_frame(frames, &row, error));
    *ended = !row;
    return row ? tsp_trace_blame(frames, tsp_checker_add_frame(checker, row, error), error)
               : TSP_OK;
}

static bool has_tick_columns(const tsp_table *table) {
    for (size_t column = PARENT; column < TRACE_COLUMNS; column++) {
        if (tsp_table_has(table, column)) {
            return true;
        }
    }
    return false;
}

/* Fails if a whole vector that a verdict rests on is there under other names. */
static tsp_result refuse_ignored(const tsp_table *table, bool with_rates, tsp_error *error) {
    static const struct {
        size_t first;
        char letter;
        const char *axes;
    } vectors[] = {{POSITION, 'p', "xyz"}, {ROTATION, 'q', "xyzw"}, {ANGULAR_VELOCITY, 'w', "xyz"}};
    char cure[768]; /* ten names of under 64 bytes */
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(vectors) - !with_rates; i++) {
        size_t before = length;
        bool whole = true;
        for (size_t k = 0; vectors[i].axes[k]; k++) {
            const char *name = tsp_table_lookalike(table, vectors[i].first + k);
            whole &= *name != '\0';
            length += (size_t)snprintf(cure + length, sizeof cure - length, ",%c%c=%s",
                                       vectors[i].letter, vectors[i].axes[k], name);
        }
        length = whole ? length : before;
    }
    if (length > 0) {
        return FAIL_ROW(
            error, table,
            "motion cannot be judged while these columns are ignored; add %.*s to --columns",
            (int)length - 1, cure + 1);
    }
    return TSP_OK;
}

/* Refuses headers with which a faulty engine would pass, or a sound one fail. */
static tsp_result check_headers(const tsp_table *ticks, const tsp_table *frames, tsp_error *error) {
    if (has_tick_columns(frames) && !has_tick_columns(ticks)) {
        return FAIL_ROW(error, frames,
                        "the traces look swapped, as only this one has parents, rates or events; "
                        "give the ticks first");
    }
    TRY(refuse_ignored(ticks, true, error));
    return refuse_ignored(frames, false, error);
}

tsp_result tsp_checker_read(tsp_checker *checker, tsp_trace_reader *ticks, tsp_trace_reader *frames,
                            size_t most, bool *ended, tsp_error *error) {
    TRY(check_headers(tspi_trace_table(ticks), tspi_trace_table(frames), error));
    const tsp_lines *tick_file = tsp_table_file(tspi_trace_table(ticks));
    tsp_check_feed feed = {.part_rows = CHECK_PART_ROWS};
    for (size_t rows = 0; rows < most && !(feed.ticks_ended && feed.frames_ended);) {
        bool tick;
        TRY(tsp_blame_line(tick_file->path, 0, tsp_checker_make_room(checker, &feed, &tick, error),
                           error));
        bool *at_end = tick ? &feed.ticks_ended : &feed.frames_ended;
        TRY(tick ? read_tick(checker, ticks, at_end, error)
                 : read_frame(checker, frames, at_end, error));
        rows += !*at_end;
    }
    if (ended) {
        *ended = feed.ticks_ended && feed.frames_ended;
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
    const tsp_host *host = tsp_checker_host(checker);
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
