/* Draws the tuning panel. */
#include "sliders.h"

#define MARGIN 14.0F
#define PLOT_HEIGHT 84.0F

static const unsigned wheel_colours[] = {AMBER, RED, BLUE, GREEN, WHITE, 0xc070ff};

static void draw_slider(canvas on, const slider *shown, const tsp_vehicle_def *def, float y,
                        bool chosen) {
    const float left = PANEL_LEFT + MARGIN;
    const float right = PANEL_LEFT + PANEL_WIDTH - MARGIN;
    const tsp_field *field = &shown->field;
    unsigned rgb = chosen ? AMBER : WHITE;
    float value = tspi_slider_value(shown, def);
    char part[16] = "";
    if (field->type == TSP_FIELD_VEC3) {
        snprintf(part, sizeof part, " %c", "xyz"[shown->part]);
    } else if (field->type == TSP_FIELD_LIST) {
        snprintf(part, sizeof part, " %d", shown->part + 1);
    }
    PRINT(on, left, y + 4, 15, rgb, REGULAR, LEFT, "%s%s", field->key, part);
    float knob =
        TRACK_LEFT + TRACK_WIDTH * clamp((value - shown->low) / (shown->high - shown->low), 0, 1);
    stroke(on, TRACK_LEFT, y + 12, TRACK_LEFT + TRACK_WIDTH, y + 12, 4, tsp_rgba(WHITE, 0.2F));
    stroke(on, TRACK_LEFT, y + 12, knob, y + 12, 4, tsp_rgb(chosen ? AMBER : GREY));
    stroke(on, knob, y + 12, knob, y + 12, 13, tsp_rgb(rgb));
    if (field->type == TSP_FIELD_BOOL || field->type == TSP_FIELD_CHOICE) {
        PRINT(on, right, y + 4, 15, rgb, REGULAR, RIGHT, "%s",
              field->type == TSP_FIELD_CHOICE ? field->choices[(int)value]
              : value > 0                     ? "on"
                                              : "off");
    } else {
        PRINT(on, right, y + 4, 15, rgb, REGULAR, RIGHT, fabsf(value) < 1000 ? "%.3g" : "%.0f",
              value);
    }
}

/* Draws one quantity of every wheel, on a scale that fits it, with the newest point at the right.
 */
static void draw_plot(canvas on, const tsp_tuner *tuner, int plot, int wheels, tsp_rect box) {
    static const char *const titles[PLOT_COUNT] = {"slip ratio", "slip angle, °", "load, kN",
                                                   "travel, mm"};
    static const float least_scales[PLOT_COUNT] = {0.1F, 2, 0.1F, 10};
    size_t count = tuner->plotted < TSP_TUNER_POINTS ? tuner->plotted : TSP_TUNER_POINTS;
    float high = least_scales[plot];
    for (size_t i = 0; i < count * (size_t)wheels; i++) {
        high = fmaxf(high, fabsf(tuner->plots[i % count][plot][i / count]));
    }
    float low = plot == PLOT_SLIP_RATIO || plot == PLOT_SLIP_ANGLE ? -high : 0;
    fill(on, box, 6, tsp_rgba(WHITE, 0.07F));
    for (int wheel = 0; wheel < wheels; wheel++) {
        tsp_color colour = tsp_rgb(wheel_colours[(size_t)wheel % COUNT_OF(wheel_colours)]);
        tsp_vec3 last = {0};
        for (size_t age = 0; age < count; age++) {
            float value = tuner->plots[(tuner->plotted - 1 - age) % TSP_TUNER_POINTS][plot][wheel];
            tsp_vec3 point = {
                box.x + box.width * (1 - (float)age / TSP_TUNER_POINTS),
                lerp(box.y + box.height - 3, box.y + 19, (value - low) / (high - low)), 0};
            if (age > 0) {
                stroke(on, last.x, last.y, point.x, point.y, 1.5F, colour);
            }
            last = point;
        }
    }
    PRINT(on, box.x + 6, box.y + 3, 13, GREY, REGULAR, LEFT, "%s", titles[plot]);
    PRINT(on, box.x + box.width - 6, box.y + 3, 13, GREY, REGULAR, RIGHT, "%s%.3g",
          low < 0 ? "±" : "0 to ", high);
}

static void draw_plots(canvas on, const tsp_tuner *tuner, int wheels, float top) {
    const float width = (PANEL_WIDTH - 2 * MARGIN - 6) / 2;
    for (int plot = 0; plot < PLOT_COUNT; plot++) {
        tsp_rect box = {PANEL_LEFT + MARGIN + (width + 6) * (float)(plot & 1),
                        top + (PLOT_HEIGHT + 6) * (float)(plot >> 1), width, PLOT_HEIGHT};
        draw_plot(on, tuner, plot, wheels, box);
    }
    float y = top + 2 * PLOT_HEIGHT + 12;
    PRINT(on, PANEL_LEFT + MARGIN, y, 13, GREY, REGULAR, LEFT, "wheel");
    for (int wheel = 0; wheel < wheels; wheel++) {
        PRINT(on, PANEL_LEFT + MARGIN + 44 + 14 * (float)wheel, y, 13,
              wheel_colours[(size_t)wheel % COUNT_OF(wheel_colours)], BOLD, LEFT, "%d", wheel);
    }
    PRINT(on, PANEL_LEFT + PANEL_WIDTH - MARGIN, y, 13, GREY, REGULAR, RIGHT,
          "PgUp PgDn [ ] Home End   F5 saves");
}

void tsp_tuner_draw(const tsp_tuner *tuner, tsp_renderer *renderer, const tsp_drawn_car *car) {
    if (!tuner->open || tuner->field_count == 0 || tuner->vehicle != car->vehicle) {
        return;
    }
    const tsp_vehicle_def *def = &car->file.vehicle;
    canvas on = canvas_of(renderer, tsp_overlay_area(renderer));
    int count = tspi_count_sliders(tuner, def);
    int rows = visible_rows(on, count);
    float foot = HEADING_BOTTOM + ROW_HEIGHT * (float)rows;
    fill(on, (tsp_rect){PANEL_LEFT, 10, PANEL_WIDTH, foot + FOOT_HEIGHT - 20}, 12,
         tsp_rgba(DARK, 0.94F));
    PRINT(on, PANEL_LEFT + MARGIN, 20, 20, AMBER, BOLD, LEFT, "‹");
    PRINT(on, PANEL_LEFT + PANEL_WIDTH / 2, 20, 20, WHITE, BOLD, CENTRE, "%s", tuner->section);
    PRINT(on, PANEL_LEFT + PANEL_WIDTH - MARGIN, 20, 20, AMBER, BOLD, RIGHT, "›");
    slider shown;
    for (int row = 0; row < rows && tspi_find_slider(tuner, def, tuner->scroll + row, &shown);
         row++) {
        bool chosen = tuner->scroll + row == tuner->chosen;
        draw_slider(on, &shown, def, HEADING_BOTTOM + ROW_HEIGHT * (float)row, chosen);
        if (chosen) {
            PRINT(on, PANEL_LEFT + MARGIN, foot + 8, 13, AMBER, REGULAR, LEFT, "%s",
                  shown.field.comment);
        }
    }
    if (tuner->scroll + rows < count) {
        PRINT(on, PANEL_LEFT + PANEL_WIDTH - MARGIN, foot - 4, 13, GREY, REGULAR, RIGHT, "more ↓");
    }
    draw_plots(on, tuner, tsp_vehicle_wheel_count(car->vehicle), foot + 34);
}
