/* A text file, a line at a time, in constant memory. Every reader of text starts here. */
#ifndef TEXT_LINES_H
#define TEXT_LINES_H

#include <truespin/host.h>
#include <truespin/trace_limits.h>

#include "base/report.h"
#include "text/file_format.h"

#include <stdio.h>

typedef struct tsp_lines {
    tsp_host host;
    char *path;             /* as messages give it */
    size_t number;          /* of the last line, from 1 */
    size_t length;          /* of the last line, without its ending */
    const char *ending;     /* of the last line: "\n", "\r\n", "\r", or "" at the end of the file */
    double size;            /* of the file in bytes, or 0 for a pipe */
    double passed;          /* bytes before the next line */
    tsp_file_format format; /* as its first bytes show it */
    FILE *stream;
    char *buffer;
    size_t start; /* what is in the buffer and not yet given out */
    size_t end;
} tsp_lines;

/* "-" is standard input. Close it whether this fails or not. */
tsp_result tsp_lines_open(tsp_lines *lines, const tsp_host *host, const char *path,
                          tsp_error *error);

/* The next line, which may be changed and holds until the next call, or NULL after the last. */
tsp_result tsp_lines_next(tsp_lines *lines, char **line, tsp_error *error);

/* Instead of lines, reads up to `size` bytes for a parser of its own, and returns how many. */
size_t tsp_lines_read(tsp_lines *lines, void *bytes, size_t size);

void tsp_lines_close(tsp_lines *lines);

/* Puts "path:line: " before the message of a failure, and returns `result`. Line 0 is left out. */
tsp_result tsp_blame_line(const char *path, size_t line, tsp_result result, tsp_error *error);

/* `return FAIL_AT(error, path, line, TSP_BAD_FORMAT, "mass is missing");` */
#define FAIL_AT(error, path, line, result, ...)                                                    \
    (tsp_blame_line(path, line, FAIL(error, result, __VA_ARGS__), error), (result))

#endif
