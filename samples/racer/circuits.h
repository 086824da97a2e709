/* The tracks that the start menu offers. */
#ifndef RACER_CIRCUITS_H
#define RACER_CIRCUITS_H

#include <truespin/track.h>

#define CIRCUIT_COUNT 4

/* The first is the library's built-in circuit. */
const char *circuit_name(int which);
tsp_track_def circuit_def(int which);

#endif
