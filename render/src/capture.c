/* Reads pictures back, and writes them as PNG. */
#include <truespin/capture.h>

#include "base/output.h"
#include "state.h"

#include <string.h>

/* A private copy, which shares no names or settings with a program's own stb. */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

/* A capture in one allocation: this struct, its data, and then its pixels. */
typedef struct owned_capture {
    tsp_capture capture;
    tsp_host host;
    tsp_pixel_data data[];
} owned_capture;

/* Reads a layer and flips it, as OpenGL gives the bottom row first. `pixels` must have room for one
 * extra row, which is used for swapping. */
static void read_rows(const tsp_target *target, const layer *from, GLenum layout, GLenum type,
                      size_t pixel_size, void *pixels) {
    const GladGLContext *gl = target->renderer->gl;
    size_t height = (size_t)target->extent.height;
    size_t row = (size_t)target->extent.width * pixel_size;
    char *bytes = pixels;
    char *spare = bytes + height * row;
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    gl->ReadPixels(0, 0, target->extent.width, target->extent.height, layout, type, pixels);
    for (size_t top = 0, bottom = height - 1; top < bottom; top++, bottom--) {
        memcpy(spare, bytes + top * row, row);
        memcpy(bytes + top * row, bytes + bottom * row, row);
        memcpy(bytes + bottom * row, spare, row);
    }
}

/* Allocates a capture of the same size as `like`, with the extra row that read_rows() needs. */
static owned_capture *allocate_like(const tsp_host *host, tsp_capture like, bool data,
                                    uint8_t **pixels) {
    size_t count = pixel_count(&like.image) + (size_t)like.image.width;
    size_t data_count = data ? count : 0;
    owned_capture *made =
        tsp_allocate_raw(host, 1, sizeof *made + data_count * sizeof(tsp_pixel_data) + count * 4);
    if (made) {
        like.image.pixels = *pixels = (uint8_t *)(made->data + data_count);
        like.data = data ? made->data : NULL;
        made->host = *host;
        like.host = &made->host;
        made->capture = like;
    }
    return made;
}

tsp_result tsp_capture_create(tsp_renderer *renderer, tsp_target *target, tsp_capture **capture,
                              tsp_error *error) {
    target = target ? target : renderer->screen;
    if (!tspi_finish_picture(target)) {
        return FAIL(error, TSP_WRONG_STATE,
                    "the picture is not complete: end the frame, or finish the target, first");
    }
    tsp_capture like = {.image = {target->extent.width, target->extent.height, NULL},
                        .eye = target->eye,
                        .viewport = target->viewport};
    uint8_t *pixels;
    owned_capture *made = allocate_like(&renderer->def.host, like, target->has_data, &pixels);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    convert_srgb(tspi_make_current(target->renderer), false);
    read_rows(target, &target->finished, GL_RGBA, GL_UNSIGNED_BYTE, 4, pixels);
    if (target->has_data) {
        read_rows(target, &target->data, GL_RGBA_INTEGER, GL_UNSIGNED_INT, sizeof(tsp_pixel_data),
                  made->data);
    }
    /* Rounding in blends can leave alpha just under 255, but the picture is opaque. */
    for (size_t i = 0; i < pixel_count(&like.image); i++) {
        pixels[4 * i + 3] = 255;
    }
    *capture = &made->capture;
    return TSP_OK;
}

tsp_result tsp_capture_isolate(const tsp_capture *capture, uint32_t id, tsp_capture **alone,
                               tsp_error *error) {
    TRY(tspi_require_ids(capture, error));
    tsp_host host = capture->host ? *capture->host : tsp_default_host();
    TRY(tsp_require_host(error, &host));
    uint8_t *pixels;
    owned_capture *made = allocate_like(&host, *capture, true, &pixels);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    static const uint8_t black[4] = {0, 0, 0, 255};
    for (size_t i = 0; i < pixel_count(&capture->image); i++) {
        bool kept = capture->data[i].id == id;
        made->data[i] = kept ? capture->data[i] : (tsp_pixel_data){0};
        memcpy(&pixels[4 * i], kept ? &capture->image.pixels[4 * i] : black, 4);
    }
    *alone = &made->capture;
    return TSP_OK;
}

void tsp_capture_destroy(tsp_capture *capture) {
    if (capture) {
        tsp_host host = ((owned_capture *)capture)->host;
        tsp_release(&host, capture);
    }
}

static void write_bytes(void *stream, void *bytes, int size) {
    fwrite(bytes, 1, (size_t)size, stream);
}

tsp_result tspi_write_png(const tsp_image *image, const char *path, tsp_error *error) {
    tsp_output output;
    TRY(tsp_output_open(&output, path, error));
    if (!stbi_write_png_to_func(write_bytes, output.stream, image->width, image->height, 4,
                                image->pixels, 0)) {
        tsp_output_discard(&output);
        return FAIL_NO_MEMORY(error);
    }
    return tsp_output_commit(&output, error);
}

tsp_result tsp_image_save_png(const tsp_image *image, const char *path, tsp_error *error) {
    TRY(tspi_require_image(image, error));
    return tspi_write_png(image, path, error);
}

tsp_result tsp_renderer_save_png(tsp_renderer *renderer, tsp_target *target, const char *path,
                                 tsp_error *error) {
    tsp_capture *capture = NULL;
    TRY(tsp_capture_create(renderer, target, &capture, error));
    tsp_result result = tsp_image_save_png(&capture->image, path, error);
    tsp_capture_destroy(capture);
    return result;
}
