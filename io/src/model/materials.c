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
    tsp_image *images;       /* the model's */
    const tsp_image **named; /* by the name's number; NULL if it is missing */
    size_t pixels;           /* so far */
} image_shelf;

static tsp_result take_pixels(image_shelf *shelf, tsp_image *image, uint8_t **pixels,
                              tsp_error *error) {
    size_t count = (size_t)image->width * (size_t)image->height;
    shelf->pixels += count;
    if (shelf->pixels > TSP_MAX_MODEL_PIXELS) {
        return FAIL(error, TSP_LIMIT, "%s: its textures are past the limit of %d pixels",
                    shelf->store->model.path, TSP_MAX_MODEL_PIXELS);
    }
    image->pixels = *pixels = tspi_pool_take(&shelf->store->memory, count, 4);
    return *pixels ? TSP_OK : FAIL_NO_MEMORY(error);
}

/* Gives TSP_NOT_FOUND for bytes that are no picture. */
static tsp_result decode(image_shelf *shelf, file_bytes bytes, tsp_image *image, tsp_error *error) {
    int *width = &image->width;
    int *height = &image->height;
    bool webp = WebPGetInfo(bytes.data, bytes.size, width, height);
    if (!webp && !stbi_info_from_memory(bytes.data, (int)bytes.size, width, height, NULL)) {
        return TSP_NOT_FOUND;
    }
    *height = abs(*height); /* a BMP stored from the top */
    uint8_t *pixels;
    TRY(take_pixels(shelf, image, &pixels, error));
    size_t size = (size_t)*width * (size_t)*height * 4;
    if (webp) {
        return WebPDecodeRGBAInto(bytes.data, bytes.size, pixels, size, *width * 4) ? TSP_OK
                                                                                    : TSP_NOT_FOUND;
    }
    uint8_t *decoded = stbi_load_from_memory(bytes.data, (int)bytes.size, width, height, NULL, 4);
    if (!decoded) {
        return TSP_NOT_FOUND;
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

static tsp_result read_image(image_shelf *shelf, const char *name, tsp_image *image,
                             tsp_error *error) {
    const model_store *store = shelf->store;
    const struct aiTexture *embedded = find_embedded(store->scene, name);
    if (embedded && embedded->mHeight == 0) {
        return decode(shelf, (file_bytes){(uint8_t *)embedded->pcData, embedded->mWidth}, image,
                      error);
    }
    char path[PATH_SIZE];
    if (!tspi_find_beside(store->model.path, name, path)) {
        return TSP_NOT_FOUND;
    }
    file_bytes bytes;
    TRY(tspi_read_model_file(&store->memory.host, path, &bytes, error));
    tsp_result result = decode(shelf, bytes, image, error);
    tsp_release(&store->memory.host, bytes.data);
    return result;
}

static tsp_result find_image(image_shelf *shelf, const char *name, const tsp_image **image,
                             tsp_error *error) {
    tsp_model *model = &shelf->store->model;
    const tsp_host *host = &shelf->store->memory.host;
    size_t known = shelf->names.count;
    uint32_t number = tsp_names_add(&shelf->names, host, name);
    if (number == NO_NAME) {
        return FAIL_NO_MEMORY(error);
    }
    if (number == known) {
        tsp_result result = read_image(shelf, name, &shelf->images[model->image_count], error);
        if (result == TSP_NOT_FOUND) {
            model->missing_images++;
            tsp_warn(host, "missing-texture",
                     "%s: the texture %s is missing, or is not PNG, JPEG, WebP, BMP or TGA",
                     model->path, name);
        } else {
            TRY(result);
            shelf->named[number] = &shelf->images[model->image_count++];
        }
    }
    *image = shelf->named[number];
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

static tsp_result read_surface(image_shelf *shelf, const struct aiMaterial *from, bool textures,
                               model_surface *surface, tsp_error *error) {
    struct aiString text = {0};
    aiGetMaterialString(from, AI_MATKEY_NAME, &text);
    surface->name = tspi_pool_text(&shelf->store->memory, text.data);
    if (!surface->name) {
        return FAIL_NO_MEMORY(error);
    }
    surface->material = read_material(from);
    read_uv_matrix(from, surface);
    if (textures &&
        aiGetMaterialTexture(from, aiTextureType_DIFFUSE, 0, &text, NULL, &surface->uv_channel,
                             NULL, NULL, NULL, NULL) == aiReturn_SUCCESS) {
        return find_image(shelf, text.data, &surface->material.texture, error);
    }
    return TSP_OK;
}

tsp_result tspi_read_surfaces(model_store *store, bool textures, model_surface **surfaces,
                              tsp_error *error) {
    size_t count = store->scene->mNumMaterials;
    image_shelf shelf = {.store = store};
    shelf.named = tspi_pool_take(&store->memory, count, sizeof(void *));
    if (!shelf.named || !TAKE(&store->memory, shelf.images, count) ||
        !TAKE(&store->memory, *surfaces, count)) {
        return FAIL_NO_MEMORY(error);
    }
    store->model.images = shelf.images;
    tsp_result result = TSP_OK;
    for (size_t i = 0; i < count && result == TSP_OK; i++) {
        result = read_surface(&shelf, store->scene->mMaterials[i], textures, *surfaces + i, error);
    }
    tsp_names_release(&shelf.names, &store->memory.host);
    return result;
}
