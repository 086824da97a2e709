/* Errors and warnings. */
#ifndef BASE_REPORT_H
#define BASE_REPORT_H

#include <truespin/host.h>
#include <truespin/result.h>

/* Sets the thread's last error, and copies it to `error` unless that is NULL. Call it through FAIL,
 * as every refusal does. */
__attribute__((format(printf, 3, 4))) void tsp_error_write(tsp_error *error, tsp_result result,
                                                           const char *format, ...);

/* `return FAIL(error, TSP_INVALID, "mass is %g; it must be above 0", mass);` */
#define FAIL(error, result, ...) (tsp_error_write(error, result, __VA_ARGS__), (result))

/* The same for a call that has no tsp_error argument. */
#define REFUSE(result, ...) FAIL(NULL, result, __VA_ARGS__)

#define FAIL_NO_MEMORY(error) FAIL(error, TSP_NO_MEMORY, "out of memory")

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        tsp_result tried = (call);                                                                 \
        if (tried != TSP_OK) {                                                                     \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Returns `result`. If it is a failure, copies the thread's last error to `error`. This is for the
 * result of a call that has no tsp_error argument. */
static inline tsp_result pass_on(tsp_result result, tsp_error *error) {
    if (result != TSP_OK && error) {
        *error = *tsp_last_error();
    }
    return result;
}

/* Fails with the field's name unless low <= value <= high. */
tsp_result tsp_require_range(tsp_error *error, const char *field, double value, double low,
                             double high);

/* The same for a number of things, which fails with TSP_LIMIT past its limit. */
tsp_result tsp_require_count(tsp_error *error, const char *field, double count, size_t least,
                             size_t limit);

/* What a tsp_default_…() function puts in the `stamp` of a definition of that type. */
#define STAMP(type) ((tsp_stamp)(TSP_VERSION / 100) << 20 | (tsp_stamp)sizeof(type))

/* `TRY(REQUIRE_STAMP(error, def, world_def));` fails unless tsp_default_world_def() made `*def`. */
#define REQUIRE_STAMP(error, def, name)                                                            \
    ((def)->stamp == STAMP(tsp_##name)                                                             \
         ? TSP_OK                                                                                  \
         : FAIL(error, TSP_INVALID,                                                                \
                "this tsp_" #name " was not made by truespin %s; start from tsp_default_" #name    \
                "()",                                                                              \
                tsp_version()))

/* Fails unless the host has both of its memory hooks. */
tsp_result tsp_require_host(tsp_error *error, const tsp_host *host);

/* Sends a warning to the host's log, if it has one. */
__attribute__((format(printf, 3, 4))) void tsp_warn(const tsp_host *host, const char *name,
                                                    const char *format, ...);

#endif
