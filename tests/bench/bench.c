#include "bench.h"

#include "base/memory.h"
#include "base/wall_time.h"
#include "groups.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SIDES = 4,
    MIN_ROUNDS = 7,
    MAX_ROUNDS = 201
};

/* Each row is measured for about ROW_SECONDS. In each round, each side runs for at least
 * SLICE_SECONDS. */
static const double ROW_SECONDS = 1;
static const double SLICE_SECONDS = 0.0005;

struct bench {
    const char *prefix;
    json_t *rows; /* NULL when printing a table */
    size_t reported;
};

/* Runs a side repeatedly for SLICE_SECONDS, and returns its mean time for one unit, in ns. */
static double time_slice(const bench_side *side) {
    double spent = 0;
    double runs = 0;
    while (spent < SLICE_SECONDS) {
        if (side->prepare) {
            side->prepare(side->context);
        }
        double start = wall_time();
        side->run(side->context);
        spent += wall_time() - start;
        runs++;
    }
    return 1e9 * spent / (runs * side->units);
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Prints a row of the table, or appends it to the JSON output. */
static void report_row(bench *run, const char *name, double target, double ns, const char *baseline,
                       double baseline_ns) {
    double ratio = baseline_ns / ns;
    if (run->rows) {
        json_array_append_new(run->rows, json_pack("{ss sf ss sf sf sf}", "name", name, "ns", ns,
                                                   "baseline", baseline, "baseline_ns", baseline_ns,
                                                   "ratio", ratio, "target", target));
    } else {
        printf("%-24s %12.2f  %-22s %12.2f %7.2f %7.2f%s\n", name, ns, baseline, baseline_ns, ratio,
               target, ratio < target ? "  missed" : "");
        fflush(stdout);
    }
    run->reported++;
}

bool bench_wants(const bench *run, const char *name) {
    return strncmp(name, run->prefix, strlen(run->prefix)) == 0;
}

void bench_compare(bench *run, const char *name, double target, bench_side ours,
                   const bench_side *baselines, size_t baseline_count) {
    bench_require(baseline_count > 0 && baseline_count < MAX_SIDES, "1 to 3 baselines");
    double times[MAX_SIDES][MAX_ROUNDS];
    size_t rounds = 0;
    double end = wall_time() + ROW_SECONDS;
    for (; rounds < MIN_ROUNDS || (rounds < MAX_ROUNDS && wall_time() < end); rounds++) {
        for (size_t side = 0; side <= baseline_count; side++) {
            times[side][rounds] = time_slice(side == 0 ? &ours : &baselines[side - 1]);
        }
    }
    size_t fastest = 1;
    for (size_t side = 0; side <= baseline_count; side++) {
        qsort(times[side], rounds, sizeof(double), compare_doubles);
        if (side > 1 && times[side][rounds / 2] < times[fastest][rounds / 2]) {
            fastest = side;
        }
    }
    report_row(run, name, target, times[0][rounds / 2], baselines[fastest - 1].label,
               times[fastest][rounds / 2]);
}

void bench_memory(bench *run, const char *name, double bytes, double limit) {
    fprintf(run->rows ? stderr : stdout, "%-24s %12.1f  bytes, of at most %g%s\n", name, bytes,
            limit, bytes > limit ? "  missed" : "");
    run->reported++;
}

void bench_require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "truespin_bench: this does not hold: %s\n", what);
        exit(1);
    }
}

void *bench_allocate(size_t count, size_t size) {
    tsp_host host = tsp_default_host();
    void *memory = tsp_allocate(&host, count, size);
    bench_require(memory != NULL, "there is enough memory");
    return memory;
}

static const char HELP[] =
    "Usage: truespin_bench [PREFIX] [--json]\n"
    "Times truespin beside its baselines, for each row whose name starts with PREFIX.\n"
    "A ratio is the baseline's time divided by ours.\n\n"
    "Examples:\n"
    "  truespin_bench scene/frame\n"
    "  TRUESPIN_SIMD=avx2 truespin_bench vehicle --json\n";

int main(int argc, char **argv) {
    bench run = {.prefix = ""};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            return fputs(HELP, stdout) < 0;
        }
        if (strcmp(argv[i], "--version") == 0) {
            return printf("truespin_bench %s\n", tsp_version()) < 0;
        }
        if (strcmp(argv[i], "--json") == 0) {
            run.rows = run.rows ? run.rows : json_array();
        } else if (argv[i][0] != '-' && !run.prefix[0]) {
            run.prefix = argv[i];
        } else {
            fprintf(stderr, "truespin_bench: %s is not understood; try --help\n", argv[i]);
            return 2;
        }
    }
    bench_print_builds(run.rows ? stderr : stdout);
    if (!run.rows) {
        printf("\n%-24s %12s  %-22s %12s %7s %7s\n", "row", "ns", "baseline", "ns", "ratio",
               "target");
    }
    BENCH_RUN_GROUPS(&run);
    if (run.reported == 0) {
        fprintf(stderr, "truespin_bench: no row of this build starts with \"%s\"\n", run.prefix);
    } else if (run.rows) {
        json_dumpf(run.rows, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(5));
        putchar('\n');
    }
    json_decref(run.rows);
    return run.reported == 0 ? 2 : 0;
}
