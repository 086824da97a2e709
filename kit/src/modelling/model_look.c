#include <truespin/model_look.h>

#include "kit.h"

#include "base/names.h"

/* One of the two is set. */
struct tsp_upload {
    tsp_mesh_id mesh;
    tsp_material_id material;
};

tsp_uploads tsp_uploads_of(tsp_renderer *renderer, const tsp_host *host) {
    return (tsp_uploads){.renderer = renderer, .host = host ? *host : tsp_default_host()};
}

/* Appends an empty item to the list and returns it, or returns NULL after a failure. */
static struct tsp_upload *add_upload(tsp_uploads *owned) {
    if (!RESERVE(&owned->host, owned->items, owned->capacity, owned->count + 1)) {
        (void)FAIL_NO_MEMORY(&owned->error);
    }
    return owned->error.result == TSP_OK ? &owned->items[owned->count++] : NULL;
}

tsp_mesh_id tsp_uploads_mesh(tsp_uploads *owned, const tsp_mesh *mesh) {
    struct tsp_upload *item = mesh->triangle_count > 0 ? add_upload(owned) : NULL;
    bool made =
        item && tsp_mesh_create(owned->renderer, mesh, &item->mesh, &owned->error) == TSP_OK;
    return made ? item->mesh : (tsp_mesh_id){0};
}

tsp_mesh_id tsp_uploads_built(tsp_uploads *owned, tsp_builder *builder) {
    tsp_mesh mesh = {0};
    if (owned->error.result == TSP_OK) {
        tsp_builder_mesh(builder, &mesh, &owned->error);
    }
    tsp_mesh_id id = tsp_uploads_mesh(owned, &mesh);
    tsp_builder_clear(builder);
    return id;
}

tsp_material_id tsp_uploads_material(tsp_uploads *owned, tsp_material material) {
    struct tsp_upload *item = add_upload(owned);
    bool made = item && tsp_material_create(owned->renderer, &material, &item->material,
                                            &owned->error) == TSP_OK;
    return made ? item->material : TSP_PLAIN_MATERIAL;
}

tsp_result tsp_uploads_check(const tsp_uploads *owned, tsp_error *error) {
    return owned->error.result == TSP_OK
               ? TSP_OK
               : FAIL(error, owned->error.result, "%s", owned->error.message);
}

void tsp_uploads_release(tsp_uploads *owned) {
    for (size_t i = 0; i < owned->count; i++) {
        if (owned->items[i].mesh.generation) {
            tsp_mesh_destroy(owned->renderer, owned->items[i].mesh);
        } else if (owned->items[i].material.generation) {
            tsp_material_destroy(owned->renderer, owned->items[i].material);
        }
    }
    tsp_release(&owned->host, owned->items);
    *owned = tsp_uploads_of(owned->renderer, &owned->host);
}

/* Compares bytes: a difference in padding would only upload a material once more. */
static bool is_same_material(const tsp_material *a, const tsp_material *b) {
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

/* Makes an item for each mesh. Meshes share a material where they can, since each upload of one
 * reads all of its texture. */
static void upload_meshes(tsp_uploads *owned, const tsp_model *model, tsp_item *items) {
    tsp_names names = {0};
    size_t *last_of_name = tsp_allocate(&owned->host, model->mesh_count, sizeof *last_of_name);
    for (size_t i = 0; i < model->mesh_count; i++) {
        const tsp_model_mesh *mesh = &model->meshes[i];
        uint32_t name = last_of_name && mesh->material_name
                            ? tsp_names_add(&names, &owned->host, mesh->material_name)
                            : NO_NAME;
        size_t last = name == NO_NAME ? i : last_of_name[name];
        bool shares = last < i && is_same_material(&model->meshes[last].material, &mesh->material);
        items[i] = tsp_item_of(tsp_uploads_mesh(owned, &mesh->mesh),
                               shares ? items[last].material
                                      : tsp_uploads_material(owned, mesh->material));
        if (name != NO_NAME) {
            last_of_name[name] = i;
        }
    }
    tsp_names_release(&names, &owned->host);
    tsp_release(&owned->host, last_of_name);
}

tsp_result tsp_model_look_create(tsp_renderer *renderer, const tsp_host *host,
                                 const tsp_model *model, tsp_model_look *look, tsp_error *error) {
    tsp_model_look made = {tsp_uploads_of(renderer, host), model->part_count, NULL};
    /* After an item for each part comes one for each mesh, so that each is uploaded once. */
    made.items = tsp_allocate(&made.owned.host, made.count + model->mesh_count, sizeof(tsp_item));
    if (!made.items) {
        return FAIL_NO_MEMORY(error);
    }
    tsp_item *meshes = made.items + made.count;
    upload_meshes(&made.owned, model, meshes);
    for (size_t i = 0; i < model->part_count; i++) {
        const tsp_model_part *part = &model->parts[i];
        made.items[i] = meshes[part->mesh];
        made.items[i].matrix = part->transform;
    }
    tsp_result result = tsp_uploads_check(&made.owned, error);
    if (result == TSP_OK) {
        *look = made;
    } else {
        tsp_model_look_destroy(&made);
    }
    return result;
}

void tsp_model_look_draw(const tsp_model_look *look) {
    for (size_t i = 0; i < look->count; i++) {
        if (look->items[i].mesh.generation) {
            tsp_draw(look->owned.renderer, &look->items[i]);
        }
    }
}

void tsp_model_look_destroy(tsp_model_look *look) {
    tsp_uploads_release(&look->owned);
    tsp_release(&look->owned.host, look->items);
    *look = (tsp_model_look){0};
}
