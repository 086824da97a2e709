#include <truespin/model_ground.h>

#include "base/memory.h"
#include "base/report.h"
#include "store.h"

static void flatten(const tsp_model *model, tsp_vec3 *vertices, uint32_t *indices) {
    uint32_t base = 0;
    for (size_t p = 0; p < model->part_count; p++) {
        const tsp_model_part *part = &model->parts[p];
        const tsp_mesh *mesh = &model->meshes[part->mesh].mesh;
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            vertices[base + i] = tsp_mat4_point(&part->transform, mesh->positions[i]);
        }
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
            *indices++ = base + mesh->indices[i];
        }
        base += (uint32_t)mesh->vertex_count;
    }
}

tsp_result tsp_model_add_ground(const tsp_model *model, tsp_world *world, const tsp_ground_def *def,
                                tsp_body_id *ground, tsp_error *error) {
    if (model->triangle_count == 0) {
        return FAIL(error, TSP_BAD_FORMAT, "%s: has no triangles to drive on", model->path);
    }
    const tsp_host *host = &tspi_model_store(model)->memory.host;
    tsp_vec3 *vertices = tsp_allocate_raw(host, model->vertex_count, sizeof *vertices);
    uint32_t *indices = tsp_allocate_raw(host, model->triangle_count, 3 * sizeof *indices);
    tsp_error cause = {TSP_NO_MEMORY, "out of memory"};
    tsp_result result = TSP_NO_MEMORY;
    if (vertices && indices) {
        flatten(model, vertices, indices);
        tsp_ground_def settings = def ? *def : tsp_default_ground_def();
        settings.kind = TSP_GROUND_MESH;
        settings.mesh =
            (tsp_ground_mesh){vertices, model->vertex_count, indices, model->triangle_count};
        result = tsp_ground_create(world, &settings, ground, &cause);
    }
    tsp_release(host, vertices);
    tsp_release(host, indices);
    return result == TSP_OK ? TSP_OK : FAIL(error, result, "%s: %s", model->path, cause.message);
}
