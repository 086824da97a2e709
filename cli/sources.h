/* What the commands read: telling a file's kind, and making a model or ground of it. These end the
 * program on bad input. */
#ifndef CLI_SOURCES_H
#define CLI_SOURCES_H

#include <truespin/app/cars.h>

#include <truespin/track.h>

typedef enum source_kind {
    SOURCE_CAR, /* a car file, or a built-in car's name */
    SOURCE_MODEL,
    SOURCE_TYRE,
    SOURCE_TABLE /* a track, or a table over time */
} source_kind;

/* Tells a file's kind from the ending of its name, or else from its first bytes. */
source_kind source_kind_of(const char *path);

/* Loads a model without its textures. */
tsp_model *load_model(const char *path);

tsp_track *load_track(const char *path);

/* Adds "flat" or a file to the world, and returns where a car starts on it by default. */
tsp_placement add_ground(tsp_world *world, const char *source);

#endif
