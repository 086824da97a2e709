/* TruespinDefinition: a vehicle's definition as a resource. */
#ifndef GODOT_DEFINITION_H
#define GODOT_DEFINITION_H

#include "class.h"

#include <truespin/car_file.h>

typedef struct definition {
    gd_instance base;
    char preset[32];
    tsp_car car;
    unsigned revision; /* counts changes */
} definition;

/* A new resource that holds `def`. */
gd_variant definition_make(const tsp_vehicle_def *def);

#endif
