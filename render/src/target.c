/* Render targets: the framebuffers that passes draw into. */
#include "state.h"

typedef struct pixel_format {
    GLenum internal, layout, type;
} pixel_format;

static const pixel_format srgb_pixels = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE};
static const pixel_format plain_pixels = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
static const pixel_format summed_pixels = {GL_RGBA16F, GL_RGBA, GL_FLOAT};
static const pixel_format data_pixels = {GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT};
static const pixel_format depth_pixels = {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT,
                                          GL_UNSIGNED_INT};

static GLenum texture_kind(int samples) {
    return samples > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
}

/* Creates a texture of the target's size, and attaches it to the bound framebuffer. */
static GLuint attach_texture(const tsp_target *target, GLenum attachment, pixel_format format,
                             int samples) {
    const GladGLContext *gl = target->renderer->gl;
    GLenum kind = texture_kind(samples);
    tsp_extent size = target->extent;
    GLuint name = 0;
    gl->GenTextures(1, &name);
    bind_texture(gl, UNIT_PICTURE, kind, name);
    if (samples > 1) {
        gl->TexImage2DMultisample(kind, samples, format.internal, size.width, size.height, GL_TRUE);
    } else {
        gl->TexImage2D(kind, 0, (GLint)format.internal, size.width, size.height, 0, format.layout,
                       format.type, NULL);
        set_unfiltered(gl);
    }
    gl->BindTexture(kind, 0);
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, attachment, kind, name, 0);
    return name;
}

/* The same, for a renderbuffer. */
static GLuint attach_renderbuffer(const tsp_target *target, GLenum attachment, pixel_format format,
                                  int samples) {
    const GladGLContext *gl = target->renderer->gl;
    GLuint name = 0;
    gl->GenRenderbuffers(1, &name);
    gl->BindRenderbuffer(GL_RENDERBUFFER, name);
    gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format.internal,
                                       target->extent.width, target->extent.height);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
    return name;
}

static void free_layer(const GladGLContext *gl, layer *old) {
    GLuint images[] = {old->color, old->depth};
    gl->DeleteFramebuffers(1, &old->framebuffer);
    (old->renderbuffers ? gl->DeleteRenderbuffers : gl->DeleteTextures)(2, images);
    *old = (layer){0};
}

static tsp_result make_layer(const tsp_target *target, pixel_format format, int samples, bool depth,
                             layer *made, tsp_error *error) {
    const GladGLContext *gl = target->renderer->gl;
    gl->GenFramebuffers(1, &made->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, made->framebuffer);
    made->renderbuffers = samples > 1 && is_webgl(gl);
    GLuint (*attach)(const tsp_target *, GLenum, pixel_format, int) =
        made->renderbuffers ? attach_renderbuffer : attach_texture;
    made->color = attach(target, GL_COLOR_ATTACHMENT0, format, samples);
    made->depth = depth ? attach(target, GL_DEPTH_ATTACHMENT, depth_pixels, samples) : 0;
    tsp_result result = tspi_check_gl(target->renderer, "while making a target", error);
    if (result == TSP_OK && gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        result =
            FAIL(error, TSP_UNAVAILABLE, "the device cannot draw %d x %d pixels with %d samples",
                 target->extent.width, target->extent.height, samples);
    }
    if (result != TSP_OK) {
        free_layer(gl, made);
    }
    return result;
}

static void free_layers(tsp_target *target) {
    layer *layers[] = {&target->scene, &target->resolved, &target->finished, &target->blur,
                       &target->data};
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        free_layer(target->renderer->gl, layers[i]);
    }
}

static tsp_result make_layers(tsp_target *target, tsp_error *error) {
    tsp_result result =
        make_layer(target, srgb_pixels, target->renderer->def.samples, true, &target->scene, error);
    if (result == TSP_OK && target->scene.renderbuffers) {
        result = make_layer(target, srgb_pixels, 1, true, &target->resolved, error);
    }
    if (result == TSP_OK) {
        pixel_format format = is_webgl(target->renderer->gl) ? plain_pixels : srgb_pixels;
        result = make_layer(target, format, 1, false, &target->finished, error);
    }
    if (result != TSP_OK) {
        free_layers(target);
    }
    return result;
}

tsp_result tsp_target_create(tsp_renderer *renderer, tsp_extent extent, tsp_target **target,
                             tsp_error *error) {
    TRY(tspi_require_size(error, extent.width, extent.height));
    TRY(tsp_require_range(error, "the scale", extent.scale, 0.1, 16));
    tsp_target fresh = {
        .renderer = renderer, .next = renderer->targets, .extent = extent, .resolution = 1};
    tspi_make_current(renderer);
    TRY(make_layers(&fresh, error));
    tsp_target *made = tsp_allocate(&renderer->def.host, 1, sizeof *made);
    if (!made) {
        free_layers(&fresh);
        return FAIL_NO_MEMORY(error);
    }
    *made = fresh;
    *target = renderer->targets = made;
    return TSP_OK;
}

void tsp_target_destroy(tsp_target *target) {
    if (!target) {
        return;
    }
    tsp_renderer *renderer = target->renderer;
    tsp_target **place = &renderer->targets;
    while (*place != target) {
        place = &(*place)->next;
    }
    *place = target->next;
    tspi_make_current(renderer);
    free_layers(target);
    tsp_release(&renderer->def.host, target);
}

void tspi_target_resize(tsp_target *target, tsp_extent extent) {
    target->extent.scale = extent.scale;
    if (extent.width == target->extent.width && extent.height == target->extent.height) {
        return;
    }
    tsp_target fresh = {.renderer = target->renderer,
                        .next = target->next,
                        .extent = extent,
                        .resolution = target->resolution};
    if (make_layers(&fresh, first_error(target->renderer)) == TSP_OK) {
        free_layers(target);
        *target = fresh;
    }
}

tsp_result tsp_renderer_set_resolution(tsp_renderer *renderer, float share, tsp_error *error) {
    TRY(tsp_require_range(error, "the resolution", share, 0.03125, 1));
    if (share < 1 && renderer->def.samples > 1) {
        return FAIL(error, TSP_INVALID, "a resolution under 1 needs a renderer with samples = 1");
    }
    renderer->screen->resolution = share;
    return TSP_OK;
}

bool tspi_bind_scene(tsp_target *target) {
    const GladGLContext *gl = target->renderer->gl;
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->scene.framebuffer);
    if (target->scene_frame == target->renderer->frame) {
        return false;
    }
    target->scene_frame = target->renderer->frame;
    gl->Disable(GL_SCISSOR_TEST);
    gl->DepthMask(GL_TRUE);
    gl->ClearColor(0, 0, 0, 1);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    return true;
}

const layer *tspi_readable_scene(const tsp_target *target, GLbitfield buffers) {
    if (!target->scene.renderbuffers) {
        return &target->scene;
    }
    const GladGLContext *gl = target->renderer->gl;
    tsp_extent size = target->extent;
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, target->resolved.framebuffer);
    gl->BlitFramebuffer(0, 0, size.width, size.height, 0, 0, size.width, size.height, buffers,
                        GL_NEAREST);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, target->scene.framebuffer);
    return &target->resolved;
}

/* The kind of texture that shaders read the scene's depth from. */
static GLenum depth_kind(const tsp_target *target) {
    return texture_kind(target->scene.renderbuffers ? 1 : target->renderer->def.samples);
}

/* Attaches the scene's own depth to its framebuffer, or detaches it for 0. */
static void attach_scene_depth(const tsp_target *target, GLuint depth) {
    const GladGLContext *gl = target->renderer->gl;
    if (target->scene.renderbuffers) {
        gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
    } else {
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depth_kind(target), depth, 0);
    }
}

unsigned tspi_begin_reading_depth(const tsp_target *target) {
    GLuint depth = tspi_readable_scene(target, GL_DEPTH_BUFFER_BIT)->depth;
    attach_scene_depth(target, 0);
    bind_texture(target->renderer->gl, UNIT_SCENE_DEPTH, depth_kind(target), depth);
    return depth_kind(target) == GL_TEXTURE_2D ? 0 : WITH_MULTISAMPLED;
}

void tspi_end_reading_depth(const tsp_target *target) {
    bind_texture(target->renderer->gl, UNIT_SCENE_DEPTH, depth_kind(target), 0);
    attach_scene_depth(target, target->scene.depth);
}

/* Binds a layer that is made at first use. Returns false if it cannot be made. */
static bool bind_optional_layer(tsp_target *target, layer *extra, pixel_format format) {
    if (!extra->framebuffer &&
        make_layer(target, format, 1, true, extra, first_error(target->renderer)) != TSP_OK) {
        return false;
    }
    target->renderer->gl->BindFramebuffer(GL_FRAMEBUFFER, extra->framebuffer);
    return true;
}

bool tspi_bind_blur(tsp_target *target) {
    return bind_optional_layer(target, &target->blur, summed_pixels);
}

bool tspi_bind_data(tsp_target *target) {
    if (!bind_optional_layer(target, &target->data, data_pixels)) {
        return false;
    }
    const GladGLContext *gl = target->renderer->gl;
    if (target->data_frame != target->renderer->frame) {
        target->data_frame = target->renderer->frame;
        gl->Disable(GL_SCISSOR_TEST);
    }
    gl->DepthMask(GL_TRUE);
    gl->ClearBufferuiv(GL_COLOR, 0, (const GLuint[4]){0});
    gl->Clear(GL_DEPTH_BUFFER_BIT);
    gl->Enable(GL_SCISSOR_TEST);
    return true;
}
