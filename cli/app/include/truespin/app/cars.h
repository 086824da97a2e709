/* How our programs read cars and models. Warnings are printed, and each file that is read is noted,
 * so that no output is written over it. */
#ifndef APP_CARS_H
#define APP_CARS_H

#include <truespin/app/app.h>
#include <truespin/car_file.h>

tsp_model_def app_model_def(bool textures);

/* The settings for reading a car with the `--set` overrides, which may be NULL. */
tsp_car_def app_car_def(const app_list *overrides);

/* Loads a built-in car, a car file or a model with those, or ends the program. */
tsp_car app_load_car(const char *source, const app_list *overrides);

#endif
