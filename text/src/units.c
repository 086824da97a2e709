#include "text/units.h"

#include <truespin/maths.h>

#include "base/memory.h"
#include "text/words.h"

#include <string.h>

/* Each spelling is between bars, in the form that simplify() gives. */
static const struct {
    const char *base;
    const char *spellings;
    double factor;
} UNITS[] = {
    {"m", "|m|metres|meters|", 1},
    {"m", "|mm|", 1e-3},
    {"m", "|cm|", 1e-2},
    {"m", "|km|kilometres|kilometers|", 1e3},
    {"m", "|ft|feet|", 0.3048},
    {"m", "|yd|yards|", 0.9144},
    {"m", "|mi|miles|", 1609.344},
    {"rad", "|rad|radians|", 1},
    {"rad", "|deg|degrees|°|", TSP_PI / 180},
    {"s", "|s|sec|secs|seconds|", 1},
    {"s", "|ms|milliseconds|", 1e-3},
    {"m/s", "|ms|mps|msec|ms1|metressecond|meterssecond|", 1},
    {"m/s", "|kmh|kph|kmph|kmhr|kmhour|kmh1|kilometreshour|kilometershour|", 1 / 3.6},
    {"m/s", "|mph|mih|mihr|milesh|mileshr|mileshour|", 0.44704},
    {"m/s", "|fts|ftsec|feetsecond|", 0.3048},
};

/* Writes "|unit|" in lower case, without punctuation, "per" or a leading "in". */
static void simplify(const char *unit, char *simple, size_t size) {
    size_t length = 0;
    simple[length++] = '|';
    for (; *unit && length + 2 < size; unit++) {
        if (!strchr(" \t_-./^|", *unit)) {
            simple[length++] = ascii_lower(*unit);
        }
        if (length == 3 && memcmp(simple, "|in", 3) == 0) {
            length = 1;
        } else if (length > 4 && memcmp(simple + length - 3, "per", 3) == 0) {
            length -= 3;
        }
    }
    memcpy(simple + length, "|", 2);
}

double tsp_unit_factor(const char *unit, const char *base) {
    char simple[48];
    simplify(unit, simple, sizeof simple);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (strcmp(UNITS[i].base, base) == 0 && strstr(UNITS[i].spellings, simple)) {
            return UNITS[i].factor;
        }
    }
    return 0;
}
