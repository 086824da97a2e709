/* A tyre that is accepted gives finite forces. */
#include "fuzz.h"

#include <truespin/tyre_file.h>

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tsp_error error;
    tsp_tyre_file tyre;
    if (accepted(tsp_tyre_file_load(input_file(bytes, size), NULL, &tyre, &error), &error)) {
        tsp_tyre_slip slip = {0.05F, 0.05F, 0, tyre.formula.fnomin, 1};
        tsp_tyre_force force = tsp_magic_formula_force(&tyre.formula, slip);
        require(isfinite(force.forward) && isfinite(force.left));
    }
    return 0;
}
