/* The tuning panel's input, and its changes to the car. */
#include "sliders.h"

#include <truespin/vehicle_change.h>

#define KEY_F2 (TSP_KEY_F1 + 1)
#define KEY_F5 (TSP_KEY_F1 + 4)

#define KEY_STEPS 60             /* presses from one end of a slider to the other */
#define PLOT_INTERVAL (1.0 / 31) /* s, the least between two points */

/* Returns how many more times `more` was pressed in this frame than `less`. */
static int net_presses(const tsp_loop *loop, int more, int less) {
    return tsp_key_presses(loop->window, more) - tsp_key_presses(loop->window, less);
}

/* Moves to the next section that the car uses, or to the one before if `step` is negative. */
static void change_section(tsp_tuner *tuner, const tsp_vehicle_def *def, int step) {
    size_t count = 0;
    size_t at = 0;
    tsp_field field;
    for (; tsp_vehicle_field(def, count, &field); count++) {
        at = strcmp(field.section, tuner->section) == 0 ? count : at;
    }
    for (size_t tried = 0; tried < count; tried++) {
        at = (at + (step > 0 ? 1 : count - 1)) % count;
        if (tsp_vehicle_field(def, at, &field) && is_tunable(&field) &&
            strcmp(field.section, tuner->section) != 0) {
            break;
        }
    }
    memcpy(tuner->section, field.section, sizeof field.section);
    tuner->chosen = tuner->scroll = 0;
    tuner->dragging = false;
}

/* Lets the keys and the mouse choose a section and a slider, and scrolls to keep that in view. */
static void navigate(tsp_tuner *tuner, const tsp_loop *loop, const tsp_vehicle_def *def,
                     canvas on) {
    tsp_mouse mouse = tsp_window_mouse(loop->window);
    float x = mouse.x / on.unit;
    float row = (mouse.y / on.unit - HEADING_BOTTOM) / ROW_HEIGHT;
    bool over = x < PANEL_LEFT + PANEL_WIDTH;
    bool clicked = over && tsp_key_presses(loop->window, TSP_MOUSE_LEFT) > 0;
    int step = net_presses(loop, TSP_KEY_END, TSP_KEY_HOME);
    if (step != 0 || (clicked && row < 0)) {
        change_section(tuner, def, step != 0 ? step : x < PANEL_LEFT + PANEL_WIDTH / 2 ? -1 : 1);
    }
    tspi_list_fields(tuner);
    int count = tspi_count_sliders(tuner, def);
    int rows = visible_rows(on, count);
    tuner->dragging &= tsp_key_down(loop->window, TSP_MOUSE_LEFT);
    if (clicked && row >= 0 && row < (float)rows) {
        tuner->chosen = tuner->scroll + (int)row;
        tuner->dragging = x > TRACK_LEFT - 8 && x < TRACK_LEFT + TRACK_WIDTH + 8;
    } else if (!tuner->dragging) {
        tuner->chosen += net_presses(loop, TSP_KEY_PAGE_DOWN, TSP_KEY_PAGE_UP) -
                         (over ? (int)lroundf(mouse.wheel) : 0);
    }
    tuner->chosen = (int)dmax(dmin(tuner->chosen, count - 1), 0);
    tuner->scroll = (int)dclamp(tuner->scroll, tuner->chosen - rows + 1, tuner->chosen);
}

/* Whether a field changes how the car is drawn. */
static bool is_size(const tsp_field *field) {
    static const char *const keys[] = {"size",   "centre", "position",     "track",
                                       "radius", "width",  "radius_scale", "wheel_width"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        found |= strcmp(field->key, keys[i]) == 0;
    }
    return found;
}

/* Moves the chosen slider, and gives the vehicle its new value. */
static tsp_result move_slider(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car, canvas on,
                              tsp_error *error) {
    int steps = net_presses(loop, ']', '[');
    tsp_vehicle_def def = car->file.vehicle;
    slider chosen;
    if ((steps == 0 && !tuner->dragging) ||
        !tspi_find_slider(tuner, &def, tuner->chosen, &chosen)) {
        return TSP_OK;
    }
    float step = is_continuous(&chosen) ? (chosen.high - chosen.low) / KEY_STEPS : 1;
    float along = (tsp_window_mouse(loop->window).x / on.unit - TRACK_LEFT) / TRACK_WIDTH;
    tspi_slider_set(&chosen, &def,
                    tuner->dragging ? lerp(chosen.low, chosen.high, clamp(along, 0, 1))
                                    : tspi_slider_value(&chosen, &def) + step * (float)steps);
    TRY(tsp_vehicle_set_def(car->vehicle, &def, error));
    car->file.vehicle = def;
    tuner->reshaped |= is_size(&chosen.field);
    return TSP_OK;
}

static void extend_plots(tsp_tuner *tuner, const tsp_drawn_car *car) {
    double now = tsp_world_time(car->world);
    if (tuner->plotted > 0 && fabs(now - tuner->plotted_at) < PLOT_INTERVAL) {
        return;
    }
    tuner->plotted_at = now;
    float(*point)[TSP_MAX_WHEELS] = tuner->plots[tuner->plotted++ % TSP_TUNER_POINTS];
    for (int i = 0; i < tsp_vehicle_wheel_count(car->vehicle); i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(car->vehicle, i);
        point[PLOT_SLIP_RATIO][i] = clamp(wheel.slip_ratio, -1, 1);
        point[PLOT_SLIP_ANGLE][i] = clamp(wheel.slip_angle / (float)TSP_DEGREE, -30, 30);
        point[PLOT_LOAD][i] = wheel.load / 1000;
        point[PLOT_TRAVEL][i] = 1000 * wheel.travel;
    }
}

static tsp_result tune(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car, tsp_error *error) {
    /* A rewind takes the vehicle back to an earlier definition. */
    TRY(pass_on(tsp_vehicle_get_def(car->vehicle, &car->file.vehicle), error));
    if (tuner->vehicle != car->vehicle) {
        tuner->vehicle = car->vehicle;
        tuner->saved = car->file.vehicle;
        *tuner->file = '\0';
        tuner->field_count = 0;
    }
    if (tuner->field_count == 0) {
        tuner->first = car->file.vehicle;
        tuner->plotted = 0;
    }
    if (!*tuner->section) {
        snprintf(tuner->section, sizeof tuner->section, "suspension");
    }
    canvas on = canvas_of(loop->renderer, tsp_overlay_area(loop->renderer));
    extend_plots(tuner, car);
    navigate(tuner, loop, &car->file.vehicle, on);
    TRY(move_slider(tuner, loop, car, on, error));
    if (tuner->reshaped && !tuner->dragging) {
        tuner->reshaped = false;
        TRY(tsp_drawn_car_change(car, &car->file, error));
    }
    return tsp_key_presses(loop->window, KEY_F5) > 0 ? tspi_save_tuned_car(tuner, loop, car, error)
                                                     : TSP_OK;
}

void tsp_tuner_update(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car) {
    tuner->open ^= tsp_key_presses(loop->window, KEY_F2) % 2;
    tuner->field_count = tuner->open ? tuner->field_count : 0;
    tsp_error error;
    if (tuner->open && tune(tuner, loop, car, &error) != TSP_OK) {
        tsp_loop_notify(loop, "%s", error.message);
    }
}
