/* The layout of a split screen, the dials, and the panels of keys and ticks. */
#include <truespin/hud.h>

#include "style.h"

#define SPEEDOMETER_MAX 240 /* km/h */

tsp_rect tsp_split_viewport(int player, int players) {
    int columns = players > 2 ? 2 : 1;
    int row = player / columns;
    float width = 1 / (float)columns;
    float height = players > 1 ? 0.5F : 1;
    return (tsp_rect){width * (float)(player % columns), height * (float)row, width, height};
}

tsp_rect tsp_hud_area(const tsp_renderer *renderer, tsp_rect viewport) {
    tsp_rect all = tsp_overlay_area(renderer);
    return (tsp_rect){all.width * viewport.x, all.height * viewport.y, all.width * viewport.width,
                      all.height * viewport.height};
}

/* Draws an arc from −`half_angle` to `half_angle`, with `fraction` of it filled in colour. */
static void draw_gauge(tsp_renderer *renderer, float x, float y, float radius, float width,
                       float half_angle, float fraction, unsigned rgb) {
    tsp_overlay_arc(renderer, x, y, radius, width, -half_angle, half_angle, tsp_rgba(WHITE, 0.14F));
    if (fraction > 0.005F) {
        tsp_overlay_arc(renderer, x, y, radius, width, -half_angle,
                        half_angle * (2 * fminf(fraction, 1) - 1), tsp_rgb(rgb));
    }
}

void tsp_hud_dials(tsp_renderer *renderer, tsp_rect area, const tsp_drawn_car *car) {
    const float half_angle = 2.2F;
    float u = canvas_of(renderer, area).unit;
    float x = area.x + area.width - 108 * u;
    float y = area.y + area.height - 108 * u;
    float revs = tsp_drawn_car_dial(car, TSP_DIAL_RPM) / car->file.vehicle.engine.max_rpm;
    float kmh = 3.6F * tsp_drawn_car_dial(car, TSP_DIAL_SPEED);
    tsp_overlay_circle(renderer, x, y, 90 * u, PANEL);
    draw_gauge(renderer, x, y, 77 * u, 9 * u, half_angle, kmh / SPEEDOMETER_MAX, AMBER);
    draw_gauge(renderer, x, y, 64 * u, 3.5F * u, half_angle, revs, revs > 0.9F ? RED : WHITE);
    tsp_overlay_print(renderer, x, y - 36 * u,
                      text_style(48 * u, WHITE, TSP_FONT_BOLD, TSP_ALIGN_CENTRE), "%.0f", kmh);
    tsp_overlay_text(renderer, x, y + 10 * u,
                     text_style(14 * u, GREY, TSP_FONT_REGULAR, TSP_ALIGN_CENTRE), "km/h");
    int gear = (int)tsp_drawn_car_dial(car, TSP_DIAL_GEAR);
    tsp_text_style style = text_style(27 * u, AMBER, TSP_FONT_BOLD, TSP_ALIGN_CENTRE);
    if (gear > 0) {
        tsp_overlay_print(renderer, x, y + 33 * u, style, "%d", gear);
    } else {
        tsp_overlay_text(renderer, x, y + 33 * u, style, gear < 0 ? "R" : "N");
    }
    if (car->file.vehicle.boost.force > 0 || car->file.vehicle.hop.boost_force > 0) {
        tsp_rect bar = {x - 30 * u, y + 67 * u, 60 * u, 6 * u};
        tsp_overlay_rect(renderer, bar, 3 * u, tsp_rgba(WHITE, 0.14F));
        bar.width *= fminf(tsp_drawn_car_dial(car, TSP_DIAL_CHARGE), 1);
        tsp_overlay_rect(renderer, bar, 3 * u, tsp_rgb(BLUE));
    }
}

void tsp_hud_ticks(const tsp_loop *loop, const char *detail) {
    tsp_renderer *renderer = loop->renderer;
    float u = canvas_of(renderer, tsp_overlay_area(renderer)).unit;
    char line[128];
    snprintf(line, sizeof line, "%s, %.0f frames/s", detail, loop->frame_rate);
    char rate[48];
    snprintf(rate, sizeof rate, "%.3g ticks/s", 1 / loop->clock.tick_seconds);
    tsp_text_style large = text_style(23 * u, WHITE, TSP_FONT_BOLD, TSP_ALIGN_LEFT);
    tsp_text_style small = text_style(15 * u, GREY, TSP_FONT_REGULAR, TSP_ALIGN_LEFT);
    float width = fmaxf(tsp_overlay_text_width(renderer, large, rate),
                        tsp_overlay_text_width(renderer, small, line));
    tsp_overlay_rect(renderer, (tsp_rect){18 * u, 18 * u, width + 82 * u, 60 * u}, 30 * u, PANEL);
    tsp_overlay_arc(renderer, 48 * u, 48 * u, 17 * u, 5 * u, 0, (float)TSP_TAU,
                    tsp_rgba(WHITE, 0.14F));
    tsp_overlay_arc(renderer, 48 * u, 48 * u, 17 * u, 5 * u, 0, (float)TSP_TAU * loop->alpha,
                    tsp_rgb(AMBER));
    tsp_overlay_text(renderer, 78 * u, 27 * u, large, rate);
    tsp_overlay_text(renderer, 78 * u, 53 * u, small, line);
}

void tsp_hud_help(tsp_renderer *renderer, tsp_rect area, const char *const *lines) {
    float u = canvas_of(renderer, area).unit;
    tsp_text_style styles[] = {text_style(15 * u, AMBER, TSP_FONT_BOLD, TSP_ALIGN_LEFT),
                               text_style(15 * u, WHITE, TSP_FONT_REGULAR, TSP_ALIGN_LEFT)};
    float widths[2] = {0, 0};
    float height = 20 * u;
    for (int i = 0; lines[i]; i++) {
        widths[i % 2] = fmaxf(widths[i % 2],
                              tsp_overlay_text_width(renderer, styles[i % 2], lines[i]) + 14 * u);
        height += 10 * u;
    }
    float y = area.y + area.height - 18 * u - height;
    tsp_overlay_rect(renderer,
                     (tsp_rect){area.x + 18 * u, y, widths[0] + widths[1] + 14 * u, height}, 12 * u,
                     PANEL);
    for (int i = 0; lines[i]; i += 2) {
        tsp_overlay_text(renderer, area.x + 32 * u, y + (12 + 10 * (float)i) * u, styles[0],
                         lines[i]);
        tsp_overlay_text(renderer, area.x + 32 * u + widths[0], y + (12 + 10 * (float)i) * u,
                         styles[1], lines[i + 1]);
    }
}
