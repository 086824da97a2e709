/* A race as a picture: the track from above, with one car's lap coloured by its speed. */
#ifndef CLI_RACE_MAP_H
#define CLI_RACE_MAP_H

#include <truespin/track.h>

#include <stdio.h>

/* A car's latest passage of each station. */
typedef struct race_map {
    const tsp_track *track;
    double distance; /* m, of the last visit */
    struct map_row *rows;
} race_map;

race_map race_map_start(const tsp_track *track);

/* Call it along the car's way, as often as you like. */
void race_map_visit(race_map *map, tsp_dvec3 position, double speed);

/* Writes the SVG, and frees the map. */
void race_map_finish(race_map *map, const char *title, FILE *stream);

#endif
