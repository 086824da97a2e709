/* The overlay's flat shapes. They are queued in pixels, in the layout that overlay.glsl describes.
 */
#include <truespin/overlay.h>

#include "state.h"

#include "base/scalar.h"

tsp_rect tsp_overlay_area(const tsp_renderer *renderer) {
    tsp_extent extent = renderer->screen->extent;
    return (tsp_rect){0, 0, (float)extent.width / extent.scale,
                      (float)extent.height / extent.scale};
}

void tspi_overlay_add(tsp_renderer *renderer, quad shape, tsp_color color) {
    shape.d = (float4){linear_to_srgb(color.r), linear_to_srgb(color.g), linear_to_srgb(color.b),
                       clamp(color.a, 0, 1)};
    tspi_queue_quad(renderer, &renderer->overlay, shape, "an overlay shape");
}

/* Converts a shape's lengths from points to pixels, and queues it. */
static void add_in_points(tsp_renderer *renderer, quad shape, tsp_color color) {
    float scale = renderer->screen->extent.scale;
    shape.a = (float4){shape.a.x * scale, shape.a.y * scale, shape.a.z * scale, shape.a.w * scale};
    shape.b.z *= scale;
    shape.c = (float4){shape.c.x * scale, shape.c.y * scale, shape.c.z * scale, shape.c.w * scale};
    tspi_overlay_add(renderer, shape, color);
}

void tsp_overlay_rect(tsp_renderer *renderer, tsp_rect rect, float radius, tsp_color color) {
    if (rect.width == 0 || rect.height == 0) {
        return;
    }
    float4 box = {rect.x + rect.width / 2, rect.y + rect.height / 2, fabsf(rect.width) / 2,
                  fabsf(rect.height) / 2};
    radius = clamp(radius, 0, fminf(box.z, box.w));
    add_in_points(renderer, (quad){.a = box, .b = {1, 0, radius, OVERLAY_ROUNDED}}, color);
}

void tsp_overlay_image(tsp_renderer *renderer, tsp_rect rect, tsp_material_id material,
                       tsp_color tint) {
    const gpu_material *found = tspi_find_material(renderer, material);
    if (!found || !found->texture) {
        REFUSE_DRAW(renderer, TSP_STALE_ID, "material %u is gone, or has no texture to show",
                    material.index);
    } else if (rect.width > 0 && rect.height > 0) {
        float scale = renderer->screen->extent.scale / 2;
        quad shape = {.a = {scale * (2 * rect.x + rect.width), scale * (2 * rect.y + rect.height),
                            scale * rect.width, scale * rect.height},
                      .b = {1, 0, 0, OVERLAY_IMAGE},
                      .c = {(float)material.index, (float)material.generation, 0, 0}};
        tspi_overlay_add(renderer, shape, tint);
    }
}

void tsp_overlay_circle(tsp_renderer *renderer, float x, float y, float radius, tsp_color color) {
    tsp_overlay_rect(renderer, (tsp_rect){x - radius, y - radius, 2 * radius, 2 * radius}, radius,
                     color);
}

void tsp_overlay_line(tsp_renderer *renderer, float from_x, float from_y, float to_x, float to_y,
                      float width, tsp_color color) {
    float angle = atan2f(to_y - from_y, to_x - from_x);
    float length = hypotf(to_x - from_x, to_y - from_y);
    quad shape = {.a = {(from_x + to_x) / 2, (from_y + to_y) / 2, (length + width) / 2, width / 2},
                  .b = {cosf(angle), sinf(angle), width / 2, OVERLAY_ROUNDED}};
    add_in_points(renderer, shape, color);
}

void tsp_overlay_arc(tsp_renderer *renderer, float x, float y, float radius, float width,
                     float from_angle, float to_angle, tsp_color color) {
    float middle = (from_angle + to_angle) / 2;
    float half = fminf(fabsf(to_angle - middle), (float)TSP_PI);
    quad shape = {.a = {x, y, radius + width / 2, radius + width / 2},
                  .b = {cosf(middle), sinf(middle), width / 2, OVERLAY_ARC},
                  .c = {radius * sinf(half), radius * cosf(half), radius, 0}};
    add_in_points(renderer, shape, color);
}

void tsp_overlay_triangle(tsp_renderer *renderer, const float x[3], const float y[3],
                          tsp_color color) {
    float4 box = {(x[0] + x[1] + x[2]) / 3, (y[0] + y[1] + y[2]) / 3, 0, 0};
    float area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    if (area == 0) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        box.z = fmaxf(box.z, fabsf(x[i] - box.x));
        box.w = fmaxf(box.w, fabsf(y[i] - box.y));
    }
    int second = area > 0 ? 1 : 2;
    quad shape = {.a = box,
                  .b = {1, 0, 0, OVERLAY_TRIANGLE},
                  .c = {x[0] - box.x, y[0] - box.y, x[second] - box.x, y[second] - box.y}};
    add_in_points(renderer, shape, color);
}

void tspi_draw_overlay(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    tsp_extent extent = renderer->screen->extent;
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    /* Each image takes a draw call, and so does each run of shapes and text between images. */
    quad_list shapes = {0};
    for (size_t left = renderer->overlay.count; left > 0; left -= shapes.count) {
        const quad *first = shapes.items = &renderer->overlay.items[renderer->overlay.count - left];
        bool is_image = first->b.w == OVERLAY_IMAGE;
        shapes.count = 1;
        while (!is_image && shapes.count < left && first[shapes.count].b.w != OVERLAY_IMAGE) {
            shapes.count++;
        }
        const gpu_material *material =
            is_image ? tspi_find_material(
                           renderer, (tsp_material_id){(uint32_t)first->c.x, (uint32_t)first->c.y})
                     : NULL;
        if (is_image && !material) {
            continue;
        }
        bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D,
                     material ? material->texture : tspi_glyph_atlas(renderer));
        tspi_upload_quads(renderer, &shapes);
        tspi_draw_quads(renderer, SHADER_OVERLAY, 0,
                        (float4){0, 0, (float)extent.width, (float)extent.height}, shapes.count);
    }
}
