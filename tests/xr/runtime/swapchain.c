/* The runtime's swapchains: textures in the client's own context. */
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

static session *const live = &test_runtime.session;

#define LIVE_SWAPCHAIN(chain)                                                                      \
    do {                                                                                           \
        LIVE_SESSION(live);                                                                        \
        RULE((chain) && (chain)->exists, XR_ERROR_HANDLE_INVALID);                                 \
        RULE(live->context == glXGetCurrentContext(), XR_ERROR_GRAPHICS_DEVICE_INVALID);           \
    } while (0)

static XrResult list_formats(XrSession handle, uint32_t capacity, uint32_t *count,
                             int64_t *formats) {
    LIVE_SESSION(handle);
    ENUMERATE(capacity, count, 2);
    formats[0] = GL_RGBA16F;
    formats[1] = scripted("no-srgb") >= 0 ? GL_RGBA8 : GL_SRGB8_ALPHA8;
    return XR_SUCCESS;
}

static GLuint swap_texture(GLuint texture) {
    GLint bound;
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    glBindTexture(GL_TEXTURE_2D, texture);
    return (GLuint)bound;
}

static XrResult create_swapchain(XrSession handle, const XrSwapchainCreateInfo *info,
                                 XrSwapchain *made) {
    LIVE_SESSION(handle);
    RULE(info->format == GL_SRGB8_ALPHA8, XR_ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED);
    RULE(info->width - 1 < MOST_PIXELS && info->height - 1 < MOST_PIXELS &&
             info->sampleCount == 1 && info->faceCount == 1 && info->arraySize == 1 &&
             info->mipCount == 1,
         XR_ERROR_VALIDATION_FAILURE);
    swapchain *chain = live->swapchains;
    while (chain < live->swapchains + SWAPCHAINS && chain->exists) {
        chain++;
    }
    RULE(chain < live->swapchains + SWAPCHAINS, XR_ERROR_LIMIT_REACHED);
    *chain = (swapchain){.exists = true, .width = (int)info->width, .height = (int)info->height};
    glGenTextures(IMAGES, chain->textures);
    for (int i = 0; i < IMAGES; i++) {
        GLuint bound = swap_texture(chain->textures[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, chain->width, chain->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
        swap_texture(bound);
    }
    *made = (XrSwapchain)chain;
    return XR_SUCCESS;
}

void delete_swapchain(swapchain *chain) {
    if (chain->exists) {
        glDeleteTextures(IMAGES, chain->textures);
    }
    chain->exists = false;
}

static XrResult destroy_swapchain(XrSwapchain handle) {
    swapchain *chain = (swapchain *)handle;
    RULE(chain->exists, XR_ERROR_HANDLE_INVALID);
    delete_swapchain(chain);
    return XR_SUCCESS;
}

static XrResult list_images(XrSwapchain handle, uint32_t capacity, uint32_t *count,
                            XrSwapchainImageBaseHeader *headers) {
    swapchain *chain = (swapchain *)handle;
    LIVE_SWAPCHAIN(chain);
    ENUMERATE(capacity, count, IMAGES);
    XrSwapchainImageOpenGLKHR *images = (XrSwapchainImageOpenGLKHR *)headers;
    for (int i = 0; i < IMAGES; i++) {
        RULE(images[i].type == XR_TYPE_SWAPCHAIN_IMAGE_OPENGL_KHR, XR_ERROR_VALIDATION_FAILURE);
        images[i].image = chain->textures[i];
    }
    return XR_SUCCESS;
}

static XrResult acquire_image(XrSwapchain handle,
                              __attribute__((unused)) const XrSwapchainImageAcquireInfo *info,
                              uint32_t *index) {
    swapchain *chain = (swapchain *)handle;
    LIVE_SWAPCHAIN(chain);
    RULE(chain->acquired - chain->released < IMAGES, XR_ERROR_CALL_ORDER_INVALID);
    *index = chain->acquired++ % IMAGES;
    return XR_SUCCESS;
}

static XrResult wait_image(XrSwapchain handle,
                           __attribute__((unused)) const XrSwapchainImageWaitInfo *info) {
    swapchain *chain = (swapchain *)handle;
    LIVE_SWAPCHAIN(chain);
    RULE(chain->waited < chain->acquired && chain->waited == chain->released,
         XR_ERROR_CALL_ORDER_INVALID);
    chain->waited++;
    return XR_SUCCESS;
}

static XrResult release_image(XrSwapchain handle,
                              __attribute__((unused)) const XrSwapchainImageReleaseInfo *info) {
    swapchain *chain = (swapchain *)handle;
    LIVE_SWAPCHAIN(chain);
    RULE(chain->released < chain->waited, XR_ERROR_CALL_ORDER_INVALID);
    chain->released++;
    return XR_SUCCESS;
}

XrResult keep_picture(const XrSwapchainSubImage *image, int number) {
    swapchain *chain = (swapchain *)image->swapchain;
    LIVE_SWAPCHAIN(chain);
    RULE(chain->released > 0 && chain->released == chain->acquired, XR_ERROR_LAYER_INVALID);
    XrRect2Di rect = image->imageRect;
    RULE(rect.offset.x == 0 && rect.offset.y == 0 && rect.extent.width == chain->width &&
             rect.extent.height == chain->height && image->imageArrayIndex == 0,
         XR_ERROR_SWAPCHAIN_RECT_INVALID);

    char path[1024];
    snprintf(path, sizeof path, "%s/%d.rgba", getenv("TEST_XR_FOLDER"), number);
    size_t size = (size_t)chain->width * (size_t)chain->height * 4;
    void *pixels = malloc(size);
    FILE *file = fopen(path, "wb");
    if (pixels && file) {
        GLuint bound = swap_texture(chain->textures[(chain->released - 1) % IMAGES]);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        swap_texture(bound);
        fwrite(pixels, 1, size, file);
    }
    if (file) {
        fclose(file);
    }
    free(pixels);
    return XR_SUCCESS;
}

const entry_point SWAPCHAIN_ENTRIES[] = {ENTRY(xrEnumerateSwapchainFormats, list_formats),
                                         ENTRY(xrCreateSwapchain, create_swapchain),
                                         ENTRY(xrDestroySwapchain, destroy_swapchain),
                                         ENTRY(xrEnumerateSwapchainImages, list_images),
                                         ENTRY(xrAcquireSwapchainImage, acquire_image),
                                         ENTRY(xrWaitSwapchainImage, wait_image),
                                         ENTRY(xrReleaseSwapchainImage, release_image),
                                         {0}};
