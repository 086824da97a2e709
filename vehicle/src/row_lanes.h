/* Reading and writing a block's rows from a kernel, which has a variable `lane`. */
#ifndef VEHICLE_ROW_LANES_H
#define VEHICLE_ROW_LANES_H

#include "block.h"

#include "base/lanes3d.h"

#define GET(of) lanes_load((of) + lane)
#define PUT(of, value) lanes_store((of) + lane, value)
#define GET3(of) ((lanes3){GET((of)[0]), GET((of)[1]), GET((of)[2])})
#define PUT3(of, value) l3_store(of, lane, value)
#define IS(of) (GET(of) != 0)

LANES_INLINE lanes flag(lane_mask condition) {
    return keep(condition, splat(1));
}

LANES_INLINE lanes positive(lanes value) {
    return lanes_max(value, splat(0));
}

LANES_INLINE lanes floored(lanes value, float low) {
    return lanes_max(value, splat(low));
}

LANES_INLINE lanes bounded(lanes value, lanes limit) {
    return lanes_min(lanes_max(value, -limit), limit);
}

/* What dies away at rest must reach zero: numbers on their way to underflow are slow. */
LANES_INLINE lanes flushed(lanes value) {
    return keep(lanes_abs(value) > 1e-15F, value);
}

#endif
