/* truespin check: judges the frames that any engine drew. */
#include "commands.h"

#include <truespin/check_files.h>

#include "base/memory.h"
#include "base/output.h"
#include "text/number.h"
#include <truespin/app/app.h>

#include <math.h>
#include <string.h>

#define ROWS_AT_A_TIME 20000

static const char ABOUT[] =
    "Finds interpolation faults in the frames that an engine drew, given its ticks: aliased-spin,\n"
    "stepped, streak, detached, deformed, jitter and pop. Exits 1 if there is one.";

static const char EXAMPLES[] =
    "  truespin check ticks.csv frames.csv\n"
    "  truespin check ticks.csv frames.csv --report check.html --junit check.xml\n"
    "  truespin check ticks.csv frames.csv --rolls wheel0=0.35 --from 1\n"
    "  truespin check ticks.csv frames.csv --degrees --z-up --columns time=t,node=actor\n";

typedef struct arguments {
    const char *ticks;
    const char *frames;
    const char *report;
    const char *junit;
    bool json;
    bool strict;
    app_list rolls;
    tsp_checker_def tolerances;
    tsp_trace_def conventions;
} arguments;

static arguments parse(int argc, char **argv) {
    arguments args = {.tolerances = tsp_default_checker_def(),
                      .conventions = tsp_default_trace_def()};
    tsp_checker_def *def = &args.tolerances;
    def->host = args.conventions.host = app_host();
    double degrees = def->angle / TSP_DEGREE;
    const app_option options[] = {
        APP_OPTION(NULL, "TICKS", APP_INPUT, &args.ticks, "what was simulated, as CSV"),
        APP_OPTION(NULL, "FRAMES", APP_INPUT, &args.frames, "what was drawn, as CSV"),
        APP_OPTION("report", "FILE.html", APP_OUTPUT, &args.report, "write a page with plots"),
        APP_OPTION("junit", "FILE.xml", APP_OUTPUT, &args.junit, "write JUnit's XML, for CI"),
        APP_JSON_OPTION(&args.json),
        APP_OPTION("strict", NULL, APP_FLAG, &args.strict,
                   "exit 1 also if a question is not settled"),
        APP_OPTION("rolls", "NODE=RADIUS", APP_LIST, &args.rolls,
                   "that node is a wheel that rolls, so count its turns from its way; repeatable"),
        APP_RANGE("from", "SECONDS", APP_NUMBER, &def->from, -1e11, 1e11,
                  "judge only the frames from then on"),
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
        APP_TRACE_OPTIONS(&args.conventions),
        {0}};
    app_parse(&(app_usage){"truespin check", ABOUT, EXAMPLES, options}, argc, argv);
    if (app_is_piped(args.ticks) && app_is_piped(args.frames)) {
        app_fail("truespin check: only one of the traces can come from standard input");
    }
    def->angle = degrees * TSP_DEGREE;
    return args;
}

/* Takes NODE=RADIUS. A node's name may have "=" in it. */
static void set_rolling(tsp_checker *checker, const char *text) {
    const char *equals = strrchr(text, '=');
    double radius;
    if (!equals || equals - text > TSP_MAX_NAME_BYTES ||
        !tsp_parse_number(equals + 1, &radius, NULL)) {
        app_fail("truespin check: --rolls takes NODE=RADIUS, as in wheel0=0.35, not \"%s\"", text);
    }
    char node[TSP_MAX_NAME_BYTES + 1];
    snprintf(node, sizeof node, "%.*s", (int)(equals - text), text);
    tsp_error error;
    if (tsp_checker_set_rolling(checker, node, radius, &error) != TSP_OK) {
        app_fail("truespin check: --rolls %s: %s", text, error.message);
    }
}

static void read_traces(tsp_checker *checker, const arguments *args) {
    tsp_error error;
    tsp_trace_reader *ticks;
    tsp_trace_reader *frames;
    const tsp_trace_def *def = &args->conventions;
    app_require(tsp_trace_reader_create(args->ticks, TSP_TRACE_TICKS, def, &ticks, &error), &error);
    app_require(tsp_trace_reader_create(args->frames, TSP_TRACE_FRAMES, def, &frames, &error),
                &error);
    for (bool ended = false; !ended;) {
        app_progress("checking", fmax(tsp_trace_progress(ticks), tsp_trace_progress(frames)));
        app_require(tsp_checker_read(checker, ticks, frames, ROWS_AT_A_TIME, &ended, &error),
                    &error);
    }
    tsp_trace_reader_destroy(ticks);
    tsp_trace_reader_destroy(frames);
}

/* Writes the HTML and JUnit reports. Neither file appears unless both are complete. */
static void write_reports(const arguments *args, const tsp_verdict *verdict) {
    const char *paths[] = {args->report, args->junit};
    const tsp_report_format formats[] = {TSP_REPORT_HTML, TSP_REPORT_JUNIT};
    tsp_output outputs[COUNT_OF(paths)] = {{0}};
    tsp_error error;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i]) {
            app_require(tsp_output_open(&outputs[i], paths[i], &error), &error);
            app_require(
                tsp_verdict_print(verdict, formats[i], args->frames, outputs[i].stream, &error),
                &error);
            app_require(tsp_output_flush(&outputs[i], &error), &error);
        }
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        app_require(tsp_output_commit(&outputs[i], &error), &error);
    }
}

int command_check(int argc, char **argv) {
    arguments args = parse(argc, argv);
    tsp_error error;
    tsp_checker *checker;
    app_require(tsp_checker_create(&args.tolerances, &checker, &error), &error);
    for (size_t i = 0; i < args.rolls.count; i++) {
        set_rolling(checker, args.rolls.items[i]);
    }
    read_traces(checker, &args);

    tsp_verdict verdict;
    if (tsp_checker_judge(checker, &verdict, &error) != TSP_OK) {
        app_fail("%s, %s: %s", args.ticks, args.frames, error.message);
    }
    app_progress("checking", 1);
    write_reports(&args, &verdict);
    app_require(tsp_verdict_print(&verdict, args.json ? TSP_REPORT_JSON : TSP_REPORT_TABLE,
                                  args.frames, stdout, &error),
                &error);
    bool fails = verdict.fault_count || (args.strict && verdict.note_count);
    tsp_checker_destroy(checker);
    return fails ? APP_NEGATIVE : APP_SUCCESS;
}
