/* truespin check: judges the frames that any engine drew. */
#include "commands.h"

#include <truespin/check_files.h>

#include "app/app.h"
#include "base/memory.h"
#include "base/output.h"

#include <math.h>

#define ROWS_AT_A_TIME 20000

static const char ABOUT[] =
    "Finds interpolation faults in the frames that an engine drew, given its ticks: aliased-spin,\n"
    "stepped, streak, detached, deformed, jitter and pop. Exits 1 if there is one.";

static const char EXAMPLES[] =
    "  truespin check ticks.csv frames.csv\n"
    "  truespin check ticks.csv frames.csv --report check.html --junit check.xml\n"
    "  truespin check ticks.csv frames.csv --degrees --z-up --columns time=t,node=actor\n";

typedef struct request {
    const char *ticks;
    const char *frames;
    const char *report;
    const char *junit;
    bool json;
    bool strict;
    tsp_checker_def tolerances;
    tsp_trace_def conventions;
} request;

static request parse(int argc, char **argv) {
    request asked = {.tolerances = tsp_default_checker_def(),
                     .conventions = tsp_default_trace_def()};
    tsp_checker_def *def = &asked.tolerances;
    def->host = asked.conventions.host = app_host();
    double degrees = def->angle / TSP_DEGREE;
    const app_option options[] = {
        APP_OPTION(NULL, "TICKS", APP_INPUT, &asked.ticks, "what was simulated, as CSV"),
        APP_OPTION(NULL, "FRAMES", APP_INPUT, &asked.frames, "what was drawn, as CSV"),
        APP_OPTION("report", "FILE.html", APP_OUTPUT, &asked.report, "write a page with plots"),
        APP_OPTION("junit", "FILE.xml", APP_OUTPUT, &asked.junit, "write JUnit's XML, for CI"),
        APP_JSON_OPTION(&asked.json),
        APP_OPTION("strict", NULL, APP_FLAG, &asked.strict,
                   "exit 1 also if a question is not settled"),
        APP_RANGE("distance-tolerance", "M", APP_NUMBER, &def->distance, 1e-9, 1e9,
                  "how far a node may be out of place"),
        APP_RANGE("angle-tolerance-deg", "A", APP_NUMBER, &degrees, 1e-6, 180,
                  "how far it may be turned wrongly"),
        APP_RANGE("scale-tolerance", "F", APP_NUMBER, &def->scale, 1e-9, 1e9,
                  "the fraction by which its size may be wrong"),
        APP_RANGE("time-tolerance", "S", APP_NUMBER, &def->time, 1e-9, 1e9,
                  "how early or late a frame may be"),
        APP_RANGE("jump", "M", APP_NUMBER, &def->jump, 1e-9, 1e9,
                  "the unexplained motion in a tick that makes a jump"),
        APP_OPTION("world-ticks", NULL, APP_FLAG, &def->world_ticks,
                   "ticks are in world space, though they name parents"),
        APP_TRACE_OPTIONS(&asked.conventions),
        {0}};
    app_parse(&(app_usage){"truespin check", ABOUT, EXAMPLES, options}, argc, argv);
    if (app_is_piped(asked.ticks) && app_is_piped(asked.frames)) {
        app_fail("truespin check: only one of the traces can come from standard input");
    }
    def->angle = degrees * TSP_DEGREE;
    return asked;
}

static void read_traces(tsp_checker *checker, const request *asked) {
    tsp_error error;
    tsp_trace_reader *ticks;
    tsp_trace_reader *frames;
    const tsp_trace_def *def = &asked->conventions;
    app_require(tsp_trace_reader_create(asked->ticks, TSP_TRACE_TICKS, def, &ticks, &error),
                &error);
    app_require(tsp_trace_reader_create(asked->frames, TSP_TRACE_FRAMES, def, &frames, &error),
                &error);
    for (bool ended = false; !ended;) {
        app_progress("checking", fmax(tsp_trace_progress(ticks), tsp_trace_progress(frames)));
        app_require(tsp_checker_read(checker, ticks, frames, ROWS_AT_A_TIME, &ended, &error),
                    &error);
    }
    tsp_trace_reader_destroy(ticks);
    tsp_trace_reader_destroy(frames);
}

/* Neither file appears unless both are whole. */
static void write_reports(const request *asked, const tsp_verdict *verdict) {
    const char *paths[] = {asked->report, asked->junit};
    const tsp_report_format formats[] = {TSP_REPORT_HTML, TSP_REPORT_JUNIT};
    tsp_output outputs[COUNT_OF(paths)] = {{0}};
    tsp_error error;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i]) {
            app_require(tsp_output_open(&outputs[i], paths[i], &error), &error);
            app_require(
                tsp_verdict_print(verdict, formats[i], asked->frames, outputs[i].stream, &error),
                &error);
            app_require(tsp_output_flush(&outputs[i], &error), &error);
        }
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        app_require(tsp_output_commit(&outputs[i], &error), &error);
    }
}

int command_check(int argc, char **argv) {
    request asked = parse(argc, argv);
    tsp_error error;
    tsp_checker *checker;
    app_require(tsp_checker_create(&asked.tolerances, &checker, &error), &error);
    read_traces(checker, &asked);

    tsp_verdict verdict;
    if (tsp_checker_judge(checker, &verdict, &error) != TSP_OK) {
        app_fail("%s, %s: %s", asked.ticks, asked.frames, error.message);
    }
    app_progress("checking", 1);
    write_reports(&asked, &verdict);
    app_require(tsp_verdict_print(&verdict, asked.json ? TSP_REPORT_JSON : TSP_REPORT_TABLE,
                                  asked.frames, stdout, &error),
                &error);
    bool fails = verdict.fault_count || (asked.strict && verdict.note_count);
    tsp_checker_destroy(checker);
    return fails ? APP_NEGATIVE : APP_SUCCESS;
}
