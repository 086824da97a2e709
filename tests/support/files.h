/* Scratch files, and runs of our programs. All that these return is freed when the test program
 * ends, and the scratch folder is removed. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Formats text. */
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* The path of `name` in this test program's own folder. */
char *scratch_path(const char *name);

/* Writes such a file, and returns its path. */
char *scratch_file(const char *name, const char *text);
char *scratch_bytes(const char *name, const void *bytes, size_t size);

/* A whole file, with a NUL after it. */
char *read_file(const char *path);

bool file_exists(const char *path);

typedef struct run_output {
    int status; /* the exit code, or 128 + the signal */
    char *out;
    char *err;
} run_output;

/* Runs a shell command in the scratch folder, with our programs first on the PATH. */
__attribute__((format(printf, 1, 2))) run_output run_shell(const char *format, ...);

#endif
