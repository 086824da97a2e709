#include "base/report.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *tsp_result_text(tsp_result result) {
    static const char *const texts[] = {
        [TSP_OK] = "success",
        [TSP_NO_MEMORY] = "out of memory",
        [TSP_INVALID] = "invalid argument",
        [TSP_NOT_FINITE] = "a number is not finite",
        [TSP_STALE_ID] = "stale id",
        [TSP_WRONG_STATE] = "not allowed at this point",
        [TSP_LIMIT] = "past a limit",
        [TSP_NOT_FOUND] = "not found",
        [TSP_FILE_ERROR] = "file error",
        [TSP_BAD_FORMAT] = "bad file contents",
        [TSP_UNAVAILABLE] = "not available on this machine",
    };
    return (size_t)result < COUNT_OF(texts) ? texts[result] : "unknown result";
}

const char *tsp_version(void) {
    return TSP_VERSION_TEXT;
}

void tsp_error_write(tsp_error *error, tsp_result result, const char *format, ...) {
    if (!error) {
        return;
    }
    /* Through a copy, so that the old message may be one of the arguments. */
    tsp_error written = {.result = result};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
}

tsp_result tsp_require_range(tsp_error *error, const char *field, double value, double low,
                             double high) {
    if (!isfinite(value)) {
        return FAIL(error, TSP_NOT_FINITE, "%s is %g; it must be a finite number", field, value);
    }
    if (value < low || value > high) {
        /* With six digits, a value just outside would look like its bound. */
        double bound = value < low ? low : high;
        int digits = fabs(value - bound) < 1e-5 * fabs(bound) ? 16 : 6;
        return FAIL(error, TSP_INVALID, "%s is %.*g; it must be from %g to %g", field, digits,
                    value, low, high);
    }
    return TSP_OK;
}

tsp_result tsp_require_count(tsp_error *error, const char *field, double count, size_t least,
                             size_t limit) {
    if (count >= (double)least && count <= (double)limit) {
        return TSP_OK;
    }
    return FAIL(error, count > (double)limit ? TSP_LIMIT : TSP_INVALID,
                "%s is %.0f; it must be from %zu to %zu", field, count, least, limit);
}

tsp_result tsp_require_host(tsp_error *error, const tsp_host *host) {
    if (!host->allocate || !host->release) {
        return FAIL(error, TSP_INVALID,
                    "host has no allocator; start from the function that gives the defaults");
    }
    return TSP_OK;
}

void tsp_warn(const tsp_host *host, const char *name, const char *format, ...) {
    if (!host->warn) {
        return;
    }
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    host->warn(host->user, name, message);
}
