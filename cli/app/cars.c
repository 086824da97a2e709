#include <truespin/app/cars.h>

tsp_model_def app_model_def(bool textures) {
    tsp_model_def def = tsp_default_model_def();
    def.host = app_host();
    def.textures = textures;
    def.on_file = app_protect_input;
    return def;
}

tsp_car_def app_car_def(const app_list *overrides) {
    tsp_car_def def = tsp_default_car_def();
    def.host = app_host();
    def.on_file = app_protect_input;
    if (overrides) {
        def.overrides = overrides->items;
        def.override_count = overrides->count;
    }
    return def;
}

tsp_car app_load_car(const char *source, const app_list *overrides) {
    tsp_car_def def = app_car_def(overrides);
    tsp_car car = {0};
    tsp_error error;
    app_require(tsp_car_load(source, &def, &car, &error), &error);
    return car;
}
