/* A car file that is accepted can be written again. */
#include "fuzz.h"

#include <truespin/car_file.h>

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* Paths would lead out of the scratch folder. */
    if (memchr(bytes, '/', size) || memchr(bytes, '\\', size)) {
        return 0;
    }
    tsp_error error;
    tsp_car car;
    if (accepted(tsp_car_load(input_file(bytes, size), NULL, &car, &error), &error)) {
        require(tsp_car_save(&car, "/dev/null", NULL) == TSP_OK);
    }
    return 0;
}
