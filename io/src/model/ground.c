/* Makes a world's ground from a model's triangles. */
#include <truespin/model_ground.h>

#include "base/memory.h"
#include "store.h"
#include "text/lines.h"

void tspi_merge_parts(const tsp_model *model, tsp_vec3 *vertices, uint32_t *indices) {
    uint32_t base = 0;
    for (size_t p = 0; p < model->part_count; p++) {
        const tsp_model_part *part = &model->parts[p];
        const tsp_mesh *mesh = &model->meshes[part->mesh].mesh;
        const tsp_mat4 *transform = part_motion(part);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            vertices[base + i] =
                transform ? tsp_mat4_point(transform, mesh->positions[i]) : mesh->positions[i];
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
    tsp_ground_def settings = def ? *def : tsp_default_ground_def();
    settings.kind = TSP_GROUND_MESH;
    const tsp_mesh *first = &model->meshes[model->parts[0].mesh].mesh;
    settings.mesh = (tsp_ground_mesh){first->positions, model->vertex_count, first->indices,
                                      model->triangle_count};
    const tsp_host *host = model->host;
    tsp_vec3 *vertices = NULL;
    uint32_t *indices = NULL;
    if (model->part_count > 1 || part_motion(model->parts)) {
        settings.mesh.vertices = vertices =
            tsp_allocate_raw(host, model->vertex_count, sizeof *vertices);
        settings.mesh.indices = indices =
            tsp_allocate_raw(host, model->triangle_count, 3 * sizeof *indices);
        if (vertices && indices) {
            tspi_merge_parts(model, vertices, indices);
        }
    }
    tsp_result result = settings.mesh.vertices && settings.mesh.indices
                            ? tsp_ground_create(world, &settings, ground, error)
                            : FAIL_NO_MEMORY(error);
    tsp_release(host, vertices);
    tsp_release(host, indices);
    return tsp_blame_line(model->path, 0, result, error);
}
