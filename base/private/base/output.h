/* An output file that appears whole or not at all.
 *
 * It has no name until it is committed, so a crash or Ctrl-C leaves nothing behind, and needs no
 * signal handler. Pipes and devices are written to directly. POSIX only. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include <truespin/result.h>

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* All zeros is an output that was not asked for: flushing or committing it does nothing. */
typedef struct tsp_output {
    FILE *stream;         /* write here; the calls below find any failure */
    bool direct;          /* the stream is the target itself */
    bool revealed;        /* it has a name already */
    char path[PATH_MAX];  /* as messages give it */
    char aside[PATH_MAX]; /* that name, while an earlier file has `path`; otherwise "" */
} tsp_output;

/* "-" is standard output. */
tsp_result tsp_output_open(tsp_output *output, const char *path, tsp_error *error);

/* The full path of its folder, or "" for a pipe or a device. */
void tsp_output_folder(const tsp_output *output, char folder[PATH_MAX]);

/* For a file that is of use while it grows: names it now, so that all that is flushed outlasts a
 * crash or a discard. An earlier file stays until the commit, and this one lies beside it as
 * PATH.part, or PATH.part2 and so on if that is taken too. */
tsp_result tsp_output_reveal(tsp_output *output, tsp_error *error);

/* Fails if a write has failed so far. It is cheap: call it in long loops, to stop early. */
tsp_result tsp_output_check(const tsp_output *output, tsp_error *error);

/* Takes all that was written to the disk. Flush several outputs before committing the first. */
tsp_result tsp_output_flush(tsp_output *output, tsp_error *error);

/* Flushes the file, gives it its name, and closes it, also on failure. */
tsp_result tsp_output_commit(tsp_output *output, tsp_error *error);

/* Closes the file, and drops it unless it was revealed. Does nothing after a commit. */
void tsp_output_discard(tsp_output *output);

#endif
