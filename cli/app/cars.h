/* How all our programs read cars and models: with warnings, and with no output over their files. */
#ifndef APP_CARS_H
#define APP_CARS_H

#include "app.h"

#include <truespin/car_file.h>

#include "base/path.h"

static inline tsp_model_def app_model_def(bool textures) {
    return (tsp_model_def){app_host(), textures, app_protect_input};
}

/* `overrides` may be NULL. */
static inline tsp_car_def app_car_def(const app_list *overrides) {
    return (tsp_car_def){app_host(), overrides ? overrides->items : NULL,
                         overrides ? overrides->count : 0, app_protect_input};
}

static inline tsp_car app_load_car(const char *source, const app_list *overrides) {
    if (path_ends_in(source, ".tir")) {
        app_fail("%s: is a tyre, not a car; fit it with --set tyre.file=FILE", source);
    }
    tsp_car_def def = app_car_def(overrides);
    tsp_car car;
    tsp_error error;
    app_require(tsp_car_load(source, &def, &car, &error), &error);
    return car;
}

#endif
