/* A check's verdict in words, and as a plain table. */
#include "report.h"

#include "base/output.h"
#include "base/report.h"
#include "text/number.h"
#include "text/words.h"

#include <string.h>

phrase tspi_size_phrase(double size, tsp_check_unit unit) {
    double factor = 1;
    const char *sign = unit == TSP_CHECK_METRES ? " m" : " s";
    if (unit == TSP_CHECK_RADIANS || unit == TSP_CHECK_FRACTION) {
        factor = unit == TSP_CHECK_RADIANS ? 1 / TSP_DEGREE : 100;
        sign = unit == TSP_CHECK_RADIANS ? "°" : "%";
    } else if (unit == TSP_CHECK_METRES ? size < 0.1 : fabs(size) < 1) {
        factor = unit == TSP_CHECK_METRES ? 100 : 1000;
        sign = unit == TSP_CHECK_METRES ? " cm" : " ms";
    }
    double value = size * factor;
    phrase made;
    snprintf(
        made.text, sizeof made.text, "%s%s",
        (fabs(value) < 100 ? tsp_format_number(value, 3) : tsp_format_number(rint(value), 15)).text,
        sign);
    return made;
}

phrase tspi_time_phrase(double seconds) {
    phrase made;
    snprintf(made.text, sizeof made.text, "%s s",
             tsp_format_number(rint(1000 * seconds) / 1000, 15).text);
    return made;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

phrase tspi_outcome_phrase(const tsp_verdict *verdict) {
    phrase made = {"No faults"};
    if (verdict->fault_count) {
        snprintf(made.text, sizeof made.text, "%zu fault%s", verdict->fault_count,
                 plural(verdict->fault_count));
    }
    return made;
}

phrase tspi_summary_phrase(const tsp_verdict *verdict) {
    phrase made;
    snprintf(
        made.text, sizeof made.text,
        "%zu node%s in %zu ticks (%.10s a second) and %zu frames (%.10s a second), drawn %.20s "
        "late. Judged %.24s of %.24s, from %.24s on.",
        verdict->nodes, plural(verdict->nodes), verdict->ticks,
        tsp_format_number(1 / verdict->tick_seconds, 4).text, verdict->frames,
        tsp_format_number(1 / verdict->frame_seconds, 4).text,
        tspi_size_phrase(verdict->delay, TSP_CHECK_SECONDS).text,
        tspi_time_phrase(verdict->judged_seconds).text,
        tspi_time_phrase(verdict->logged_seconds).text,
        tspi_time_phrase(verdict->judged_from).text);
    return made;
}

void tspi_write_fault_nodes(FILE *stream, const tsp_fault *fault, name_writer *write_name) {
    write_name(stream, fault->node);
    if (fault->other) {
        fputs(", from ", stream);
        write_name(stream, fault->other);
    }
}

const char *tspi_cure_of(const tsp_verdict *verdict, tsp_fault_kind kind) {
    for (size_t i = 0; i < verdict->fault_count; i++) {
        if (verdict->faults[i].kind == kind) {
            return verdict->faults[i].cure;
        }
    }
    return NULL;
}

size_t tspi_write_note(FILE *stream, const tsp_verdict *verdict, size_t first,
                       name_writer *write_name) {
    const tsp_check_note *notes = verdict->notes;
    size_t end = first;
    for (; end < verdict->note_count && strcmp(notes[end].kind, notes[first].kind) == 0; end++) {
        if (notes[end].node && end - first < LISTED_NODES) {
            fputs(end > first ? ", " : "", stream);
            write_name(stream, notes[end].node);
        }
    }
    if (end - first > LISTED_NODES) {
        fprintf(stream, " and %zu more", end - first - LISTED_NODES);
    }
    fputs(notes[first].node ? ": " : "", stream);
    write_name(stream, notes[first].text);
    return end;
}

static void write_fault_table(FILE *stream, const tsp_verdict *verdict) {
    fprintf(stream, "\n%-12s %10s %9s %7s  %s\n", "fault", "from", "size", "frames", "node");
    for (size_t i = 0; i < verdict->fault_count && i < LISTED_FAULTS; i++) {
        const tsp_fault *fault = &verdict->faults[i];
        /* The degree sign is two bytes. */
        fprintf(stream, "%-12s %10s %*s %7zu  ", tsp_fault_kind_name(fault->kind),
                tspi_time_phrase(fault->time).text, 9 + (fault->unit == TSP_CHECK_RADIANS),
                tspi_size_phrase(fault->size, fault->unit).text, fault->frames);
        tspi_write_fault_nodes(stream, fault, tsp_write_plain_text);
        fputc('\n', stream);
    }
    if (verdict->fault_count > LISTED_FAULTS) {
        fprintf(stream, "and %zu more, which the JSON report lists\n",
                verdict->fault_count - LISTED_FAULTS);
    }
    fputs("\nLikely cures\n", stream);
    for (tsp_fault_kind kind = 0; kind < TSP_FAULT_KINDS; kind++) {
        const char *cure = tspi_cure_of(verdict, kind);
        if (cure) {
            fprintf(stream, "  %s: %s\n", tsp_fault_kind_name(kind), cure);
        }
    }
}

static void write_table(FILE *stream, const tsp_verdict *verdict, const char *title) {
    fprintf(stream, "%s in ", tspi_outcome_phrase(verdict).text);
    tsp_write_plain_text(stream, title);
    fprintf(stream, "\n%s\n", tspi_summary_phrase(verdict).text);
    if (verdict->fault_count) {
        write_fault_table(stream, verdict);
    }
    fputs(verdict->note_count ? "\nNot settled\n" : "", stream);
    for (size_t i = 0; i < verdict->note_count;) {
        fprintf(stream, "  [%s] ", verdict->notes[i].kind);
        i = tspi_write_note(stream, verdict, i, tsp_write_plain_text);
        fputc('\n', stream);
    }
}

tsp_result tsp_verdict_print(const tsp_verdict *verdict, tsp_report_format format,
                             const char *title, FILE *stream, tsp_error *error) {
    title = title ? title : "the frames";
    switch (format) {
    case TSP_REPORT_TABLE:
        write_table(stream, verdict, title);
        return TSP_OK;
    case TSP_REPORT_HTML:
        tspi_write_html_report(stream, verdict, title);
        return TSP_OK;
    case TSP_REPORT_JSON:
        return tspi_write_json_report(stream, verdict, error);
    case TSP_REPORT_JUNIT:
        tspi_write_junit_report(stream, verdict, title);
        return TSP_OK;
    }
    return FAIL(error, TSP_INVALID, "%d is not a form of report", (int)format);
}

tsp_result tsp_verdict_save(const tsp_verdict *verdict, tsp_report_format format, const char *title,
                            const char *path, tsp_error *error) {
    tsp_output output;
    TRY(tsp_output_open(&output, path, error));
    tsp_result result = tsp_verdict_print(verdict, format, title, output.stream, error);
    if (result != TSP_OK) {
        tsp_output_discard(&output);
        return result;
    }
    return tsp_output_commit(&output, error);
}
