/* Reads a picture file for the overlay. */
#include <truespin/model_look.h>

#include "kit.h"

#include "base/system.h"

#include <errno.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STBI_ASSERT(condition)
#define STBI_MAX_DIMENSIONS TSP_MAX_PICTURE_SIDE
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

tsp_result tsp_picture_load(const char *path, tsp_renderer *renderer, tsp_picture *picture,
                            tsp_error *error) {
    FILE *file = tsp_open_file(path, OPEN_READ);
    if (!file) {
        return FAIL(error, TSP_FILE_ERROR, "%s: cannot be opened: %s", path, strerror(errno));
    }
    tsp_image image;
    uint8_t *pixels = stbi_load_from_file(file, &image.width, &image.height, NULL, 4);
    fclose(file);
    if (!pixels) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "%s: is not a whole PNG or JPEG picture of at most %d pixels a side", path,
                    TSP_MAX_PICTURE_SIDE);
    }
    image.pixels = pixels;
    tsp_material material = tsp_default_material();
    material.texture = &image;
    material.alpha_mode = TSP_ALPHA_BLEND;
    tsp_picture made = {.width = image.width, .height = image.height};
    tsp_result result = tsp_material_create(renderer, &material, &made.material, error);
    stbi_image_free(pixels);
    if (result == TSP_OK) {
        *picture = made;
    }
    return result;
}
