/* Real time, for what waits on people and displays. Nothing that is simulated reads it. */
#ifndef BASE_WALL_TIME_H
#define BASE_WALL_TIME_H

#include <time.h>

/* Seconds since some fixed moment. It never runs back. */
static inline double wall_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
