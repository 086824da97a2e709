/* Uploads meshes, materials and textures to the GPU, and frees them. */
#include "state.h"

#include "base/hash.h"
#include "base/scalar.h"

#include <float.h>
#include <string.h>

static void *pool_at(const slot_pool *slots, size_t index) {
    return slots->items + index * slots->item_size;
}

static void *pool_find(const slot_pool *slots, uint32_t index, uint32_t generation) {
    slot *found = index < slots->count ? pool_at(slots, index) : NULL;
    return found && found->generation == generation && generation % 2 ? found : NULL;
}

/* Makes room for one item, so that pool_add() cannot fail. */
static bool pool_reserve(const tsp_host *host, slot_pool *slots) {
    return slots->first_free || slots->count < slots->capacity ||
           tsp_grow(host, &slots->items, &slots->capacity, slots->count + 1, slots->item_size);
}

static void pool_add(slot_pool *slots, const void *item, uint32_t *index, uint32_t *generation) {
    *index = slots->first_free ? slots->first_free - 1 : (uint32_t)slots->count++;
    slot *place = pool_at(slots, *index);
    slots->first_free = place->next_free;
    *generation = place->generation + 1;
    memcpy(place, item, slots->item_size);
    *place = (slot){.generation = *generation};
}

static void pool_remove(slot_pool *slots, uint32_t index) {
    slot *place = pool_at(slots, index);
    *place = (slot){place->generation + 1, slots->first_free};
    slots->first_free = index + 1;
}

const gpu_mesh *tspi_find_mesh(const tsp_renderer *renderer, tsp_mesh_id id) {
    return pool_find(&renderer->meshes, id.index, id.generation);
}

const gpu_material *tspi_find_material(const tsp_renderer *renderer, tsp_material_id id) {
    bool plain = id.index == 0 && id.generation == 0;
    return plain ? &renderer->plain : pool_find(&renderer->materials, id.index, id.generation);
}

/* Computes a mesh's bounding sphere, and how many joints it uses. */
static gpu_mesh measure_mesh(const tsp_mesh *mesh) {
    gpu_mesh made = {.triangles = mesh->triangle_count,
                     .colored = mesh->colors != NULL,
                     .bound.centre = tsp_bounds_centre(tsp_mesh_bounds(mesh, NULL))};
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        made.bound.radius =
            fmaxf(made.bound.radius, tsp_vec3_distance(made.bound.centre, mesh->positions[i]));
        for (int k = 0; mesh->skins && k < 4; k++) {
            size_t needed = mesh->skins[i].joints[k] + 1U;
            made.joints = needed > made.joints ? needed : made.joints;
        }
    }
    return made;
}

/* One buffer holds each array in turn. WebGL needs the indices in a buffer of their own. */
static void upload_mesh(const GladGLContext *gl, const tsp_mesh *mesh, gpu_mesh *made) {
    const struct {
        const void *data;
        size_t stride;
    } arrays[] = {{mesh->positions, sizeof(tsp_vec3)},
                  {mesh->normals, sizeof(tsp_vec3)},
                  {mesh->uvs, sizeof(tsp_uv)},
                  {mesh->colors, sizeof(tsp_color)},
                  {mesh->skins, sizeof(tsp_vertex_skin)}};
    size_t vertex_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        vertex_bytes += arrays[i].data ? arrays[i].stride * mesh->vertex_count : 0;
    }
    size_t index_bytes = 3 * mesh->triangle_count * sizeof(uint32_t);
    gl->GenVertexArrays(1, &made->array);
    gl->GenBuffers(2, made->buffers);
    gl->BindVertexArray(made->array);
    gl->BindBuffer(GL_ARRAY_BUFFER, made->buffers[0]);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)vertex_bytes, NULL, GL_STATIC_DRAW);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, made->buffers[1]);
    gl->BufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)index_bytes, mesh->indices, GL_STATIC_DRAW);

    size_t offset = 0;
    for (GLuint i = 0; i < COUNT_OF(arrays); i++) {
        if (!arrays[i].data) {
            continue;
        }
        GLsizei stride = (GLsizei)arrays[i].stride;
        size_t bytes = arrays[i].stride * mesh->vertex_count;
        gl->BufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)bytes, arrays[i].data);
        gl->EnableVertexAttribArray(i);
        if (i == ATTRIBUTE_JOINTS) {
            gl->VertexAttribIPointer(i, 4, GL_UNSIGNED_SHORT, stride, buffer_offset(offset));
            gl->EnableVertexAttribArray(ATTRIBUTE_WEIGHTS);
            gl->VertexAttribPointer(ATTRIBUTE_WEIGHTS, 4, GL_FLOAT, GL_FALSE, stride,
                                    buffer_offset(offset + offsetof(tsp_vertex_skin, weights)));
        } else {
            gl->VertexAttribPointer(i, stride / 4, GL_FLOAT, GL_FALSE, stride,
                                    buffer_offset(offset));
        }
        offset += bytes;
    }
    for (GLuint i = ATTRIBUTE_INSTANCE; i <= ATTRIBUTE_TAGS; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribDivisor(i, 1);
    }
}

static void delete_mesh(const GladGLContext *gl, const gpu_mesh *mesh) {
    gl->DeleteVertexArrays(1, &mesh->array);
    gl->DeleteBuffers(2, mesh->buffers);
}

tsp_result tsp_mesh_create(tsp_renderer *renderer, const tsp_mesh *mesh, tsp_mesh_id *id,
                           tsp_error *error) {
    TRY(tspi_require_mesh(mesh, error));
    if (!pool_reserve(&renderer->def.host, &renderer->meshes)) {
        return FAIL_NO_MEMORY(error);
    }
    gpu_mesh made = measure_mesh(mesh);
    upload_mesh(tspi_make_current(renderer), mesh, &made);
    tsp_result result = tspi_check_gl(renderer, "while taking a mesh", error);
    if (result != TSP_OK) {
        delete_mesh(renderer->gl, &made);
        return result;
    }
    pool_add(&renderer->meshes, &made, &id->index, &id->generation);
    return TSP_OK;
}

tsp_result tsp_mesh_destroy(tsp_renderer *renderer, tsp_mesh_id id) {
    const gpu_mesh *mesh = tspi_find_mesh(renderer, id);
    if (!mesh) {
        return REFUSE(TSP_STALE_ID, "mesh %u was destroyed, or never made", id.index);
    }
    delete_mesh(tspi_make_current(renderer), mesh);
    pool_remove(&renderer->meshes, id.index);
    return TSP_OK;
}

static GLuint upload_texture(const tsp_renderer *renderer, const tsp_image *image) {
    const GladGLContext *gl = renderer->gl;
    GLuint name = 0;
    gl->GenTextures(1, &name);
    bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, name);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, image->width, image->height, 0, GL_RGBA,
                   GL_UNSIGNED_BYTE, image->pixels);
    gl->GenerateMipmap(GL_TEXTURE_2D);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    /* In software, anisotropic filtering costs more than the rest of the frame. */
    if (gl->EXT_texture_filter_anisotropic && !renderer->window->software) {
        gl->TexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 8);
    }
    return name;
}

/* Uploads an image, or shares the texture of an equal one, and counts one more user. */
static tsp_result acquire_texture(tsp_renderer *renderer, const tsp_image *image, GLuint *name,
                                  tsp_error *error) {
    TRY(tspi_require_image(image, error));
    uint64_t hash = tsp_checksum((uint64_t)image->width, image->pixels, pixel_count(image) * 4);
    for (size_t i = 0; i < renderer->textures.count; i++) {
        gpu_texture *known = &renderer->textures.items[i];
        if (known->hash == hash) {
            known->users++;
            *name = known->name;
            return TSP_OK;
        }
    }
    if (!RESERVE(&renderer->def.host, renderer->textures.items, renderer->textures.capacity,
                 renderer->textures.count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    tspi_make_current(renderer);
    *name = upload_texture(renderer, image);
    tsp_result result = tspi_check_gl(renderer, "while taking a texture", error);
    if (result != TSP_OK) {
        renderer->gl->DeleteTextures(1, name);
        return result;
    }
    renderer->textures.items[renderer->textures.count++] = (gpu_texture){hash, *name, 1};
    return TSP_OK;
}

/* Counts one user less, and deletes the texture after its last. */
static void release_texture(tsp_renderer *renderer, GLuint name) {
    for (size_t i = 0; i < renderer->textures.count; i++) {
        gpu_texture *known = &renderer->textures.items[i];
        if (known->name == name && --known->users == 0) {
            tspi_make_current(renderer)->DeleteTextures(1, &name);
            *known = renderer->textures.items[--renderer->textures.count];
        }
    }
}

static gpu_material pack_material(const tsp_material *material) {
    return (gpu_material){
        .surface = {rgb_with(material->color, clamp(material->color.a, 0, 1)),
                    rgb_with(material->emission, material->alpha_mode != TSP_ALPHA_OPAQUE),
                    {material->roughness, material->metallic, material->alpha_cutoff, 0}},
        .alpha_mode = material->alpha_mode,
        .double_sided = material->double_sided};
}

tsp_result tsp_material_create(tsp_renderer *renderer, const tsp_material *material,
                               tsp_material_id *id, tsp_error *error) {
    TRY(REQUIRE_STAMP(error, material, material));
    TRY(tsp_require_range(error, "alpha_cutoff", material->alpha_cutoff, 0, FLT_MAX));
    TRY(tsp_require_range(error, "roughness", material->roughness, 0, 1));
    TRY(tsp_require_range(error, "metallic", material->metallic, 0, 1));
    TRY(tsp_require_range(error, "alpha_mode", material->alpha_mode, 0, TSP_ALPHA_BLEND));
    if (!IS_FINITE(material->color) || !IS_FINITE(material->emission)) {
        return FAIL(error, TSP_NOT_FINITE, "a material's colour or emission is not finite");
    }
    if (!pool_reserve(&renderer->def.host, &renderer->materials)) {
        return FAIL_NO_MEMORY(error);
    }
    gpu_material made = pack_material(material);
    if (material->texture) {
        TRY(acquire_texture(renderer, material->texture, &made.texture, error));
    }
    pool_add(&renderer->materials, &made, &id->index, &id->generation);
    return TSP_OK;
}

tsp_result tsp_material_destroy(tsp_renderer *renderer, tsp_material_id id) {
    const gpu_material *material = pool_find(&renderer->materials, id.index, id.generation);
    if (!material) {
        return REFUSE(TSP_STALE_ID, "material %u was destroyed, or never made", id.index);
    }
    release_texture(renderer, material->texture);
    pool_remove(&renderer->materials, id.index);
    return TSP_OK;
}

void tspi_resources_init(tsp_renderer *renderer) {
    tsp_material plain = tsp_default_material();
    renderer->plain = pack_material(&plain);
    renderer->meshes.item_size = sizeof(gpu_mesh);
    renderer->materials.item_size = sizeof(gpu_material);
}

void tspi_resources_free(tsp_renderer *renderer) {
    for (size_t i = 0; i < renderer->meshes.count; i++) {
        const gpu_mesh *mesh = pool_at(&renderer->meshes, i);
        if (mesh->slot.generation % 2) {
            delete_mesh(renderer->gl, mesh);
        }
    }
    for (size_t i = 0; i < renderer->textures.count; i++) {
        renderer->gl->DeleteTextures(1, &renderer->textures.items[i].name);
    }
    tsp_release(&renderer->def.host, renderer->meshes.items);
    tsp_release(&renderer->def.host, renderer->materials.items);
    tsp_release(&renderer->def.host, renderer->textures.items);
}
