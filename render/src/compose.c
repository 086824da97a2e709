/* Completes a target's picture from its scene and the overlay, and copies it to where it is shown.
 */
#include "state.h"

/* The part of the scene that is stretched over the picture. The filter reaches half a pixel past
 * the far edges, so those must have been drawn too. */
static tsp_extent shown_extent(const tsp_target *target) {
    tsp_extent drawn = drawn_extent(target);
    bool stretched = target->resolution < 1;
    return (tsp_extent){drawn.width - stretched, drawn.height - stretched, drawn.scale};
}

/* MSAA samples are averaged in linear light. */
static void blit_scene(const tsp_target *target, GLuint framebuffer) {
    const GladGLContext *gl = target->renderer->gl;
    tsp_extent shown = shown_extent(target);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    convert_srgb(gl, target->renderer->def.samples > 1);
    gl->BlitFramebuffer(0, 0, shown.width, shown.height, 0, 0, target->extent.width,
                        target->extent.height, GL_COLOR_BUFFER_BIT,
                        target->resolution < 1 ? GL_LINEAR : GL_NEAREST);
    convert_srgb(gl, false);
}

/* The same for WebGL, where only a shader can put sRGB values into the window. */
static void encode_scene(const tsp_target *target, GLuint framebuffer) {
    const GladGLContext *gl = target->renderer->gl;
    tsp_extent shown = shown_extent(target);
    GLuint color = tspi_readable_scene(target, GL_COLOR_BUFFER_BIT)->color;
    bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, color);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->Disable(GL_BLEND);
    float4 part = {.x = (float)shown.width / (float)target->extent.width,
                   .y = (float)shown.height / (float)target->extent.height};
    tspi_draw_quads(target->renderer, SHADER_ENCODE, 0, part, 1);
    bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, 0);
}

/* Resolves the scene's layer into a framebuffer, and draws the overlay on top if asked. The overlay
 * is blended as sRGB, which suits text. */
static void compose(tsp_target *target, GLuint framebuffer, bool overlay) {
    const GladGLContext *gl = tspi_make_current(target->renderer);
    tspi_bind_scene(target);
    gl->Disable(GL_SCISSOR_TEST);
    gl->Disable(GL_DEPTH_TEST);
    gl->Viewport(0, 0, target->extent.width, target->extent.height);
    (is_webgl(gl) ? encode_scene : blit_scene)(target, framebuffer);
    if (overlay) {
        tspi_draw_overlay(target->renderer);
    }
    target->has_data = target->data_frame == target->renderer->frame;
}

void tsp_target_finish(tsp_target *target, bool overlay) {
    compose(target, target->finished.framebuffer, overlay);
    target->picture = PICTURE_KEPT;
}

bool tspi_finish_picture(tsp_target *target) {
    if (target->picture == PICTURE_SHOWN) {
        tsp_target_finish(target, true);
    }
    return target->picture == PICTURE_KEPT;
}

static void copy_finished(tsp_target *target, GLuint framebuffer, int width, int height) {
    const GladGLContext *gl = target->renderer->gl;
    bool same = width == target->extent.width && height == target->extent.height;
    gl->Disable(GL_SCISSOR_TEST);
    convert_srgb(gl, false);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, target->finished.framebuffer);
    gl->BlitFramebuffer(0, 0, target->extent.width, target->extent.height, 0, 0, width, height,
                        GL_COLOR_BUFFER_BIT, same ? GL_NEAREST : GL_LINEAR);
}

/* Without MSAA, and in WebGL, the picture is composed straight into the window. In a software
 * renderer the extra copy would cost a tenth of a frame. */
void tspi_show(tsp_target *screen) {
    const tsp_renderer *renderer = screen->renderer;
    if (renderer->window->on_display && (renderer->def.samples == 1 || is_webgl(renderer->gl))) {
        compose(screen, 0, true);
        screen->picture = PICTURE_SHOWN;
        return;
    }
    tsp_target_finish(screen, true);
    if (renderer->window->on_display) {
        copy_finished(screen, 0, screen->extent.width, screen->extent.height);
    }
}

void tsp_renderer_copy_to_texture(tsp_renderer *renderer, tsp_target *target, unsigned texture,
                                  int width, int height) {
    const GladGLContext *gl = tspi_make_current(renderer);
    target = target ? target : renderer->screen;
    tspi_finish_picture(target);
    GLuint framebuffer = 0;
    gl->GenFramebuffers(1, &framebuffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl->FramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    copy_finished(target, framebuffer, width, height);
    gl->DeleteFramebuffers(1, &framebuffer);
}
