#include "model_look.h"

#include "common/sample.h"

#include <stdlib.h>

tsp_mesh_id uploads_keep_mesh(uploads *owned, tsp_mesh_id mesh) {
    owned->meshes = sample_grow(owned->meshes, owned->mesh_count, sizeof mesh);
    return owned->meshes[owned->mesh_count++] = mesh;
}

tsp_material_id uploads_keep_material(uploads *owned, tsp_material_id material) {
    owned->materials = sample_grow(owned->materials, owned->material_count, sizeof material);
    return owned->materials[owned->material_count++] = material;
}

tsp_mesh_id uploads_mesh(uploads *owned, const tsp_mesh *mesh) {
    tsp_mesh_id id = {0};
    tsp_error error;
    if (mesh->triangle_count > 0) {
        app_require(tsp_mesh_create(owned->renderer, mesh, &id, &error), &error);
    }
    return uploads_keep_mesh(owned, id);
}

tsp_material_id uploads_material(uploads *owned, const tsp_material *material) {
    tsp_material_id id;
    tsp_error error;
    app_require(tsp_material_create(owned->renderer, material, &id, &error), &error);
    return uploads_keep_material(owned, id);
}

void uploads_release(uploads *owned) {
    for (size_t i = 0; i < owned->mesh_count; i++) {
        tsp_mesh_destroy(owned->renderer, owned->meshes[i]);
    }
    for (size_t i = 0; i < owned->material_count; i++) {
        tsp_material_destroy(owned->renderer, owned->materials[i]);
    }
    free(owned->meshes);
    free(owned->materials);
}

model_look model_look_create(tsp_renderer *renderer, const tsp_model *model) {
    model_look look = {{.renderer = renderer},
                       model->part_count,
                       sample_allocate(model->part_count, sizeof(tsp_item))};
    tsp_item *meshes = sample_allocate(model->mesh_count, sizeof *meshes);
    for (size_t i = 0; i < model->part_count; i++) {
        const tsp_model_part *part = &model->parts[i];
        const tsp_model_mesh *mesh = &model->meshes[part->mesh];
        if (meshes[part->mesh].mesh.generation == 0) {
            meshes[part->mesh] = tsp_item_of(uploads_mesh(&look.owned, &mesh->mesh),
                                             uploads_material(&look.owned, &mesh->material));
        }
        look.items[i] = meshes[part->mesh];
        look.items[i].matrix = part->transform;
    }
    free(meshes);
    return look;
}

void model_look_draw(const model_look *look) {
    for (size_t i = 0; i < look->count; i++) {
        tsp_draw(look->owned.renderer, &look->items[i]);
    }
}

void model_look_destroy(model_look *look) {
    uploads_release(&look->owned);
    free(look->items);
}
