/* The real program on a million rows of frames. A strict pass means that it judged every node. */
#include "rows_cli.h"

#include "groups.h"

void bench_check(bench *run) {
    bench_beside_libc(run, "cli/check", 0.5, "truespin check ticks.csv frames.csv --strict", true);
}
