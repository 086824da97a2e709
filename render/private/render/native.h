/* What the presenter and OpenXR need of the window and the renderer. */
#ifndef RENDER_NATIVE_H
#define RENDER_NATIVE_H

#include <truespin/renderer.h>

/* Makes the window's context the calling thread's. */
void tsp_window_make_current(tsp_window *window);

/* Copies the last completed picture of a target, or of the window for NULL, into a 2D texture of
 * that size, stretching it if need be. The texture receives sRGB-encoded values, bottom row
 * first, as GL_SRGB8_ALPHA8 expects. */
void tsp_renderer_copy_to_texture(tsp_renderer *renderer, tsp_target *target, unsigned texture,
                                  int width, int height);

#endif
