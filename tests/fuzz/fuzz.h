/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <truespin/result.h>

#include "support/files.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void require(bool holds) {
    if (!holds) {
        abort();
    }
}

/* The path of a file with these bytes. */
static inline const char *input_file(const uint8_t *bytes, size_t size) {
    static const char *path;
    path = path ? path : scratch_path("input");
    remove(path); /* a file that is cut short and rewritten would go to the disk each time */
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

/* Whether a call succeeded. A failure must name the file. */
static inline bool accepted(tsp_result result, const tsp_error *error) {
    require(result == TSP_OK || (error->result == result && error->message[0] == '/'));
    return result == TSP_OK;
}

#endif
