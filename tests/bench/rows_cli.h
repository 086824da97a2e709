/* What the rows that run the command line on a million rows share. */
#ifndef BENCH_ROWS_CLI_H
#define BENCH_ROWS_CLI_H

#include "bench.h"

/* Writes ticks.csv and frames.csv, and times a command on them, which must succeed. The baseline
 * reads the ticks' numbers with strtod, and the frames' if `reads_frames`, and prints the frames'.
 */
void bench_beside_libc(bench *run, const char *name, double target, const char *command,
                       bool reads_frames);

#endif
