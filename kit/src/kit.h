/* What the kit's sources share. */
#ifndef KIT_KIT_H
#define KIT_KIT_H

#include <truespin/loop.h>
#include <truespin/sketch.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"

#include <stdio.h>
#include <string.h>

#define AT TSP_AT
#define POINTS TSP_POINTS

/* Whether a surface's tag is loose ground. 2 and 3 are a track's kerb and barrier. */
static inline bool is_loose(uint32_t tag) {
    return tag == 1 || tag > 3;
}

#endif
