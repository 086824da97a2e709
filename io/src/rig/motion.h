/* The animations of a model file, before they are clips. */
#ifndef RIG_MOTION_H
#define RIG_MOTION_H

#include <truespin/rigged_model.h>

#include "../model/store.h"

typedef struct motion {
    const char *name;
    tsp_channel *channels; /* their `bone` is a node of the model */
    size_t channel_count;
} motion;

typedef struct motions {
    const model_store *store;
    pool memory; /* holds all of the rest */
    motion *items;
    size_t count;
    /* For each node, a pose like its own. A matrix does not say which of its axes is mirrored, and
     * a clip that moves the rotation alone relies on it. */
    tsp_pose *hints;
    bool morphs; /* some were animated, and are left out */
} motions;

/* These need an `error`, and leave it to the caller to name the file. */

/* gltf_motions.c. Assimp 5.2 drops STEP and CUBICSPLINE, and misreads rotations kept as integers.
 */
tsp_result tspi_read_gltf_motions(motions *into, tsp_error *error);

/* assimp_motions.c: for every other format. */
tsp_result tspi_read_assimp_motions(motions *into, tsp_error *error);

/* gltf_accessor.c */
typedef struct gltf_data {
    const model_store *store;
    pool *memory;
    file_bytes *buffers; /* each is read when it is first needed */
    size_t floats_left;  /* of the limit */
} gltf_data;

typedef struct gltf_floats {
    float *values;
    size_t count; /* of items */
} gltf_floats;

/* Reads an accessor whose items have `width` numbers. */
tsp_result tspi_read_gltf_accessor(gltf_data *data, const json_t *index, size_t width,
                                   gltf_floats *floats, tsp_error *error);

static inline const char *gltf_text(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

#endif
