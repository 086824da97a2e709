/* The arrays of a track's own ground, one after another, as replays and the network carry them. */
#ifndef RACE_GROUND_BYTES_H
#define RACE_GROUND_BYTES_H

#include <truespin/track.h>

#include "base/bytes.h"

/* The bytes that the arrays take, by the ground's counts alone. */
static inline uint64_t ground_bytes(const tsp_track_ground *ground) {
    return (uint64_t)ground->surface_count * sizeof(tsp_surface) +
           (uint64_t)ground->mesh.vertex_count * sizeof(tsp_vec3) +
           (uint64_t)ground->mesh.triangle_count * (3 * sizeof(uint32_t) + 1);
}

static inline void put_ground(byte_writer *writer, const tsp_track_ground *ground) {
    const tsp_ground_mesh *mesh = &ground->mesh;
    put_bytes(writer, ground->surfaces, ground->surface_count * sizeof(tsp_surface));
    put_bytes(writer, mesh->vertices, mesh->vertex_count * sizeof(tsp_vec3));
    put_bytes(writer, mesh->indices, 3 * mesh->triangle_count * sizeof(uint32_t));
    put_bytes(writer, ground->surface_of, mesh->triangle_count);
}

/* Points a ground whose counts are set at its arrays in `bytes`, which must be aligned. */
static inline void find_ground_arrays(tsp_track_ground *ground, const void *bytes) {
    tsp_ground_mesh *mesh = &ground->mesh;
    ground->surfaces = bytes;
    mesh->vertices = (const tsp_vec3 *)(ground->surfaces + ground->surface_count);
    mesh->indices = (const uint32_t *)(mesh->vertices + mesh->vertex_count);
    ground->surface_of = (const uint8_t *)(mesh->indices + 3 * mesh->triangle_count);
}

#endif
