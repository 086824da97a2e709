/* What follows from a definition. */
#ifndef VEHICLE_DEF_H
#define VEHICLE_DEF_H

#include <truespin/vehicle_def.h>

#include "base/scalar.h"

#define STANDARD_GRAVITY 9.81F
#define DEGREE ((float)TSP_DEGREE)
#define RPM ((float)(TSP_TAU / 60))

static inline int wheels_on(const tsp_axle_def *axle) {
    return axle->track > 0 ? 2 : 1;
}

int tspi_wheel_count(const tsp_vehicle_def *def);

/* N on one wheel of an axle, at rest on level ground with nothing hitched. */
float tspi_rest_load(const tsp_vehicle_def *def, int axle);

/* The trailer of `def` as a vehicle of its own, and the other way round. */
tsp_vehicle_def tspi_trailer_as_vehicle(const tsp_vehicle_def *def);
tsp_trailer_def tspi_vehicle_as_trailer(const tsp_vehicle_def *def);

/* Check that numbers are in their ranges: all that are used, or those of one part. */
tsp_result tspi_fields_check(const tsp_vehicle_def *def, tsp_error *error);
tsp_result tspi_hitch_check(const tsp_hitch_def *def, tsp_error *error);
tsp_result tspi_assist_check(const tsp_assist_def *def, tsp_error *error);

#endif
