/* The sliders of a tuning panel, and where its parts are. */
#ifndef KIT_TUNER_SLIDERS_H
#define KIT_TUNER_SLIDERS_H

#include <truespin/tuner.h>

#include "hud/style.h"

/* In units of the canvas. */
#define PANEL_LEFT 10.0F
#define PANEL_WIDTH 440.0F
#define HEADING_BOTTOM 50.0F
#define ROW_HEIGHT 24.0F
#define TRACK_LEFT 215.0F
#define TRACK_WIDTH 150.0F
#define FOOT_HEIGHT 250.0F /* the comment, the plots and the keys */

enum {
    PLOT_SLIP_RATIO,
    PLOT_SLIP_ANGLE,
    PLOT_LOAD,
    PLOT_TRAVEL,
    PLOT_COUNT
};

/* One number of a field. A vector or a list has a slider for each of its numbers. */
typedef struct slider {
    tsp_field field;
    int part;        /* which of the field's numbers */
    float low, high; /* its ends */
} slider;

/* Lists the fields of the panel's section, unless they are listed already. */
void tspi_list_fields(tsp_tuner *tuner);

/* Returns how many sliders the panel's section has. */
int tspi_count_sliders(const tsp_tuner *tuner, const tsp_vehicle_def *def);

/* Finds a slider of the panel's section by its index. Returns false past the last. */
bool tspi_find_slider(const tsp_tuner *tuner, const tsp_vehicle_def *def, int index, slider *found);

float tspi_slider_value(const slider *of, const tsp_vehicle_def *def);
void tspi_slider_set(const slider *of, tsp_vehicle_def *def, float value);

tsp_result tspi_save_tuned_car(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car,
                               tsp_error *error);

/* Whether its value is a float, and not a whole number, a switch or a choice. */
static inline bool is_continuous(const slider *of) {
    return of->field.type == TSP_FIELD_FLOAT || of->field.type == TSP_FIELD_VEC3 ||
           of->field.type == TSP_FIELD_LIST;
}

/* Whether the panel shows a field. A hitch and a trailer cannot change while the vehicle drives. */
static inline bool is_tunable(const tsp_field *field) {
    return field->used && strcmp(field->section, "hitch") != 0 &&
           strncmp(field->section, "trailer", 7) != 0;
}

/* How many of the section's sliders are shown at once. */
static inline int visible_rows(canvas on, int count) {
    return (int)clamp((on.height - HEADING_BOTTOM - FOOT_HEIGHT) / ROW_HEIGHT, 1, (float)count);
}

#endif
