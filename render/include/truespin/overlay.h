/** @file
 *  Text, flat shapes and images on top of the picture, in the order of the calls.
 *
 *  Lengths are points, from the top left corner; a point is tsp_extent.scale pixels. */
#ifndef TRUESPIN_OVERLAY_H
#define TRUESPIN_OVERLAY_H

#include <truespin/renderer.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The tallest text, in pixels. */
#define TSP_MAX_TEXT_SIZE 512
/** The most bytes that one tsp_overlay_print() makes. */
#define TSP_MAX_PRINT 2048

/** Which part of each line of text is at the given x. */
typedef enum tsp_align {
    TSP_ALIGN_LEFT,   /**< its start */
    TSP_ALIGN_CENTRE, /**< its middle */
    TSP_ALIGN_RIGHT   /**< its end */
} tsp_align;

/** How text looks. Start from tsp_text_style_of(). */
typedef struct tsp_text_style {
    float size;      /**< points from the highest letter's top to the lowest one's bottom */
    tsp_color color; /**< with its opacity */
    tsp_font font;   /**< regular by default */
    tsp_align align; /**< left by default */
    bool shadow;     /**< a dark edge, for text straight on the picture; off by default */
} tsp_text_style;

/** Regular text of that size and colour. */
TSP_API tsp_text_style tsp_text_style_of(float size, tsp_color color);

/** The window's picture in this frame, in points. */
TSP_API tsp_rect tsp_overlay_area(const tsp_renderer *renderer);

/** Queues UTF-8 text whose top is at `y`. Each "\n" moves down by 1.2 times the size. */
TSP_API void tsp_overlay_text(tsp_renderer *renderer, float x, float y, tsp_text_style style,
                              const char *text);

/** tsp_overlay_text() with a format, as printf() has it. */
TSP_API void tsp_overlay_print(tsp_renderer *renderer, float x, float y, tsp_text_style style,
                               const char *format, ...);

/** The width of the text's longest line. */
TSP_API float tsp_overlay_text_width(tsp_renderer *renderer, tsp_text_style style,
                                     const char *text);

/** Queues a filled rectangle whose corners have that radius. */
TSP_API void tsp_overlay_rect(tsp_renderer *renderer, tsp_rect rect, float radius, tsp_color color);

/** Queues a material's texture, stretched over a rectangle and multiplied by `tint`. */
TSP_API void tsp_overlay_image(tsp_renderer *renderer, tsp_rect rect, tsp_material_id material,
                               tsp_color tint);

/** Queues a filled circle. */
TSP_API void tsp_overlay_circle(tsp_renderer *renderer, float x, float y, float radius,
                                tsp_color color);

/** Queues a filled triangle. */
TSP_API void tsp_overlay_triangle(tsp_renderer *renderer, const float x[3], const float y[3],
                                  tsp_color color);

/** Queues a line with round ends. */
TSP_API void tsp_overlay_line(tsp_renderer *renderer, float from_x, float from_y, float to_x,
                              float to_y, float width, tsp_color color);

/** Queues part of a ring, with round ends. Angles are radians, clockwise from straight up. */
TSP_API void tsp_overlay_arc(tsp_renderer *renderer, float x, float y, float radius, float width,
                             float from_angle, float to_angle, tsp_color color);

#ifdef __cplusplus
}
#endif
#endif
