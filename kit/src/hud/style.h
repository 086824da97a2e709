/* The colours and sizes that the HUD, the menu and the tuning panel share. */
#ifndef KIT_HUD_STYLE_H
#define KIT_HUD_STYLE_H

#include "kit.h"

#define WHITE 0xffffff
#define GREY 0xb9c3d4
#define AMBER 0xffb238
#define GREEN 0x58e070
#define RED 0xff5040
#define BLUE 0x58c4ff
#define DARK 0x10151f
#define PANEL tsp_rgba(DARK, 0.72F)

/* An area of the picture to draw in. Lengths on it are in units, of which its shorter side has 720
 * unless it is very small or very large. */
typedef struct canvas {
    tsp_renderer *renderer;
    float left, top;     /* points */
    float unit;          /* points */
    float width, height; /* units */
} canvas;

static inline canvas canvas_of(tsp_renderer *renderer, tsp_rect area) {
    float unit = clamp(fminf(area.width, area.height) / 720, 0.6F, 1.5F);
    return (canvas){renderer, area.x, area.y, unit, area.width / unit, area.height / unit};
}

/* Converts a rectangle from units to points. */
static inline tsp_rect in_points(canvas on, float x, float y, float width, float height) {
    return (tsp_rect){on.left + x * on.unit, on.top + y * on.unit, width * on.unit,
                      height * on.unit};
}

static inline void fill(canvas on, tsp_rect rect, float radius, tsp_color color) {
    tsp_overlay_rect(on.renderer, in_points(on, rect.x, rect.y, rect.width, rect.height),
                     radius * on.unit, color);
}

static inline void stroke(canvas on, float from_x, float from_y, float to_x, float to_y,
                          float width, tsp_color color) {
    tsp_rect ends = in_points(on, from_x, from_y, to_x - from_x, to_y - from_y);
    tsp_overlay_line(on.renderer, ends.x, ends.y, ends.x + ends.width, ends.y + ends.height,
                     width * on.unit, color);
}

static inline tsp_text_style text_style(float size, unsigned rgb, tsp_font font, tsp_align align) {
    return (tsp_text_style){size, tsp_rgb(rgb), font, align, false};
}

/* Prints on a canvas, as in PRINT(on, 10, 10, 15, WHITE, BOLD, LEFT, "%d", laps). */
#define PRINT(on, x, y, size, rgb, font, align, ...)                                               \
    tsp_overlay_print((on).renderer, (on).left + (x) * (on).unit, (on).top + (y) * (on).unit,      \
                      text_style((size) * (on).unit, rgb, TSP_FONT_##font, TSP_ALIGN_##align),     \
                      __VA_ARGS__)

#endif
