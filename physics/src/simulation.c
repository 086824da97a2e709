#include <truespin/simulation.h>

#include "ode_probe.h"
#include "stages.h"

/* scripts/renew-hashes raises this. */
#define SIMULATION_VERSION 4

int tsp_simulation_version(void) {
    return SIMULATION_VERSION;
}

uint32_t tsp_simulation_variant(void) {
    tspi_lock_ode();
    /* ODE would crash without memory. An ODE that could not be probed is not called standard. */
    uint32_t variant = tspi_ode_has_room(PROBE_OBJECTS) ? probe_ode() : UINT32_MAX;
    tspi_unlock_ode();
    return variant;
}
