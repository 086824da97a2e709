/* Materials and their textures. */
#include "store.h"

#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"

#include <assimp/GltfMaterial.h>
#include <assimp/material.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

typedef struct image_shelf {
    model_store *store;
    tsp_names names;
    const tsp_image **named; /* by the name's number; NULL if it is missing */
} image_shelf;

/* A step that is taken with a picture's file. It gives TSP_NOT_FOUND for what is no picture. */
typedef tsp_result image_step(pool *memory, file_bytes bytes, tsp_image *image);

static tsp_result measure(pool *memory, file_bytes bytes, tsp_image *image) {
    (void)memory;
    bool known =
        WebPGetInfo(bytes.data, bytes.size, &image->width, &image->height) ||
        stbi_info_from_memory(bytes.data, (int)bytes.size, &image->width, &image->height, NULL);
    image->height = abs(image->height); /* a BMP stored from the top */
    return known ? TSP_OK : TSP_NOT_FOUND;
}

static tsp_result decode(pool *memory, file_bytes bytes, tsp_image *image) {
    TRY(measure(memory, bytes, image));
    size_t size = (size_t)image->width * (size_t)image->height * 4;
    uint8_t *pixels;
    if (!TAKE(memory, pixels, size)) {
        return TSP_NO_MEMORY;
    }
    image->pixels = pixels;
    if (WebPDecodeRGBAInto(bytes.data, bytes.size, pixels, size, image->width * 4)) {
        return TSP_OK;
    }
    uint8_t *decoded =
        stbi_load_from_memory(bytes.data, (int)bytes.size, &(int){0}, &(int){0}, NULL, 4);
    if (!decoded) {
        return strcmp(stbi_failure_reason(), "outofmem") == 0 ? TSP_NO_MEMORY : TSP_NOT_FOUND;
    }
    memcpy(pixels, decoded, size);
    stbi_image_free(decoded);
    return TSP_OK;
}

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name) {
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        bool numbered = name[0] == '*' && strtoul(name + 1, NULL, 10) == i;
        if (numbered || strcmp(scene->mTextures[i]->mFilename.data, name) == 0) {
            return scene->mTextures[i];
        }
    }
    return NULL;
}

static tsp_result read_image(model_store *store, const char *name, image_step *step,
                             tsp_image *image, tsp_error *error) {
    const struct aiTexture *embedded = find_embedded(store->scene, name);
    if (embedded && embedded->mHeight == 0) {
        return step(&store->memory, (file_bytes){(uint8_t *)embedded->pcData, embedded->mWidth},
                    image);
    }
    char path[PATH_SIZE];
    if (!tspi_find_beside(store, name, path)) {
        return TSP_NOT_FOUND;
    }
    file_bytes bytes;
    TRY(tspi_read_model_file(&store->memory.host, path, &bytes, error));
    tsp_result result = step(&store->memory, bytes, image);
    tsp_release(&store->memory.host, bytes.data);
    return result;
}

static bool find_color_map(const struct aiMaterial *from, struct aiString *name,
                           unsigned *uv_channel) {
    return aiGetMaterialTexture(from, aiTextureType_DIFFUSE, 0, name, NULL, uv_channel, NULL, NULL,
                                NULL, NULL) == aiReturn_SUCCESS;
}

/* Fills `names`. All sizes are checked before any picture is decoded, which is slow. */
static tsp_result list_images(image_shelf *shelf, tsp_error *error) {
    model_store *store = shelf->store;
    for (unsigned i = 0; i < store->scene->mNumMaterials; i++) {
        struct aiString name;
        if (find_color_map(store->scene->mMaterials[i], &name, NULL) &&
            tsp_names_add(&shelf->names, &store->memory.host, name.data) == NO_NAME) {
            return FAIL_NO_MEMORY(error);
        }
    }
    uint64_t pixels = 0;
    for (size_t i = 0; i < shelf->names.count; i++) {
        tsp_image image = {0};
        tsp_result result = read_image(store, shelf->names.texts[i], measure, &image, error);
        TRY(result == TSP_NOT_FOUND ? TSP_OK : result);
        pixels += result == TSP_OK ? (uint64_t)image.width * (uint64_t)image.height : 0;
        if (pixels > TSP_MAX_MODEL_PIXELS) {
            return FAIL(error, TSP_LIMIT, "%s: its textures are past the limit of %d pixels",
                        store->model.path, TSP_MAX_MODEL_PIXELS);
        }
    }
    return TSP_OK;
}

static tsp_result read_images(image_shelf *shelf, tsp_error *error) {
    TRY(list_images(shelf, error));
    model_store *store = shelf->store;
    tsp_model *model = &store->model;
    tsp_image *images;
    shelf->named = tspi_pool_take(&store->memory, shelf->names.count, sizeof(void *));
    if (!shelf->named || !TAKE(&store->memory, images, shelf->names.count)) {
        return FAIL_NO_MEMORY(error);
    }
    model->images = images;
    for (size_t i = 0; i < shelf->names.count; i++) {
        const char *name = shelf->names.texts[i];
        tsp_result result = read_image(store, name, decode, &images[model->image_count], error);
        if (result == TSP_NOT_FOUND) {
            model->missing_images++;
            tsp_warn(&store->memory.host, "missing-texture",
                     "%s: the texture %s is missing, or is not PNG, JPEG, WebP, BMP or TGA",
                     model->path, name);
        } else {
            TRY(result);
            shelf->named[i] = &images[model->image_count++];
        }
    }
    return TSP_OK;
}

static bool read_color(const struct aiMaterial *from, const char *key, unsigned type,
                       unsigned index, tsp_color *color) {
    struct aiColor4D value;
    if (aiGetMaterialColor(from, key, type, index, &value) != aiReturn_SUCCESS ||
        !isfinite(value.r + value.g + value.b + value.a)) {
        return false;
    }
    *color = (tsp_color){value.r, value.g, value.b, value.a};
    return true;
}

static float read_number(const struct aiMaterial *from, const char *key, unsigned type,
                         unsigned index, float otherwise) {
    float value;
    bool has = aiGetMaterialFloatArray(from, key, type, index, &value, NULL) == aiReturn_SUCCESS;
    return has && isfinite(value) ? value : otherwise;
}

static bool has_map(const struct aiMaterial *from, enum aiTextureType type) {
    return aiGetMaterialTextureCount(from, type) > 0;
}

/* Only the colour map is kept, so a factor that scales another map is not used alone. */
static tsp_material read_material(const struct aiMaterial *from) {
    tsp_material material = tsp_default_material();
    read_color(from, AI_MATKEY_COLOR_DIFFUSE, &material.color);
    if (!has_map(from, aiTextureType_EMISSIVE)) {
        read_color(from, AI_MATKEY_COLOR_EMISSIVE, &material.emission);
    }
    if (!has_map(from, aiTextureType_METALNESS) && !has_map(from, aiTextureType_UNKNOWN)) {
        material.metallic = clamp(read_number(from, AI_MATKEY_METALLIC_FACTOR, 0), 0, 1);
        material.roughness =
            clamp(read_number(from, AI_MATKEY_ROUGHNESS_FACTOR, material.roughness), 0, 1);
    }
    int two_sided = 0;
    aiGetMaterialIntegerArray(from, AI_MATKEY_TWOSIDED, &two_sided, NULL);
    material.double_sided = two_sided != 0;

    struct aiString mode;
    if (aiGetMaterialString(from, AI_MATKEY_GLTF_ALPHAMODE, &mode) == aiReturn_SUCCESS) {
        material.alpha_mode = strcmp(mode.data, "BLEND") == 0  ? TSP_ALPHA_BLEND
                              : strcmp(mode.data, "MASK") == 0 ? TSP_ALPHA_MASK
                                                               : TSP_ALPHA_OPAQUE;
        return material;
    }
    /* In the older formats a map replaces the colour, and exporters write 0 for "opaque". */
    if (has_map(from, aiTextureType_DIFFUSE)) {
        material.color = tsp_default_material().color;
    }
    float opacity = read_number(from, AI_MATKEY_OPACITY, 1);
    material.color.a = opacity > 0 && opacity < 1 ? opacity : 1;
    material.alpha_mode = material.color.a < 1                   ? TSP_ALPHA_BLEND
                          : has_map(from, aiTextureType_OPACITY) ? TSP_ALPHA_MASK
                                                                 : TSP_ALPHA_OPAQUE;
    return material;
}

/* Assimp counts v from the bottom, and restates glTF's offset as if the turn were about the
 * picture's middle. This undoes both. */
static void read_uv_matrix(const struct aiMaterial *from, model_surface *surface) {
    float given[5] = {0, 0, 1, 1, 0}; /* translation, scale, rotation */
    aiGetMaterialFloatArray(from, AI_MATKEY_UVTRANSFORM_DIFFUSE(0), given, &(unsigned){5});
    float c = cosf(given[4]);
    float s = -sinf(given[4]);
    float x = given[2];
    float y = given[3];
    float u = given[0] - 0.5F * x * (s - c + 1);
    float v = 0.5F * y * (s + c - 1) + 1 - y - given[1];
    float matrix[2][3] = {{c * x, -s * y, u + s * y}, {-s * x, -c * y, v + c * y}};
    memcpy(surface->uv_matrix, matrix, sizeof matrix);
}

static tsp_result read_surface(image_shelf *shelf, const struct aiMaterial *from,
                               model_surface *surface, tsp_error *error) {
    struct aiString text = {0};
    aiGetMaterialString(from, AI_MATKEY_NAME, &text);
    surface->name = tspi_pool_text(&shelf->store->memory, text.data);
    if (!surface->name) {
        return FAIL_NO_MEMORY(error);
    }
    surface->material = read_material(from);
    read_uv_matrix(from, surface);
    if (shelf->named && find_color_map(from, &text, &surface->uv_channel)) {
        surface->material.texture = shelf->named[tsp_names_find(&shelf->names, text.data)];
    }
    return TSP_OK;
}

/* Looks for the maps of every kind, read or not, so that `on_file` hears of them. */
static tsp_result find_maps(const model_store *store, tsp_error *error) {
    tsp_names names = {0};
    bool listed = true;
    for (unsigned i = 0; i < store->scene->mNumMaterials && listed; i++) {
        const struct aiMaterial *from = store->scene->mMaterials[i];
        for (unsigned k = 0; k < from->mNumProperties && listed; k++) {
            const struct aiMaterialProperty *key = from->mProperties[k];
            struct aiString name;
            if (strcmp(key->mKey.data, _AI_MATKEY_TEXTURE_BASE) == 0 &&
                aiGetMaterialString(from, key->mKey.data, key->mSemantic, key->mIndex, &name) ==
                    aiReturn_SUCCESS) {
                listed = tsp_names_add(&names, &store->memory.host, name.data) != NO_NAME;
            }
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        char path[PATH_SIZE];
        tspi_find_beside(store, names.texts[i], path);
    }
    tsp_names_release(&names, &store->memory.host);
    return listed ? TSP_OK : FAIL_NO_MEMORY(error);
}

tsp_result tspi_read_surfaces(model_store *store, bool textures, model_surface **surfaces,
                              tsp_error *error) {
    size_t count = store->scene->mNumMaterials;
    if (!TAKE(&store->memory, *surfaces, count)) {
        return FAIL_NO_MEMORY(error);
    }
    TRY(store->on_file ? find_maps(store, error) : TSP_OK);
    image_shelf shelf = {.store = store};
    tsp_result result = textures ? read_images(&shelf, error) : TSP_OK;
    for (size_t i = 0; i < count && result == TSP_OK; i++) {
        result = read_surface(&shelf, store->scene->mMaterials[i], *surfaces + i, error);
    }
    tsp_names_release(&shelf.names, &store->memory.host);
    return result;
}
