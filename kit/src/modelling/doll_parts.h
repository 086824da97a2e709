/* The rigs that only a car's crew uses. */
#ifndef KIT_MODELLING_DOLL_PARTS_H
#define KIT_MODELLING_DOLL_PARTS_H

#include <truespin/doll.h>

/* The index of the last bone of an antenna and of a mud flap. That bone only marks the tip. */
enum {
    ANTENNA_END = 5,
    FLAP_END = 3
};

/* Creates a whip antenna with a pennant, 1 m tall. */
tsp_result tspi_doll_antenna(tsp_renderer *renderer, const tsp_host *host, tsp_doll *doll);

/* Creates a mud flap, 1 m square, that hangs from the origin in the XY plane. */
tsp_result tspi_doll_flap(tsp_renderer *renderer, const tsp_host *host, tsp_doll *doll);

#endif
