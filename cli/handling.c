/* `truespin handling`: a car's handling figures, and their plots. */
#include "handling.h"
#include "commands.h"
#include "sources.h"

#include "base/memory.h"
#include "base/output.h"
#include "text/plot.h"

enum {
    MOST_CARS = 6
};

static const struct {
    const char *name, *title, *x_label, *y_label;
} CHARTS[CURVE_COUNT] = {
    [CURVE_TYRE] = {"tyre", "Front tyre", "slip angle, degrees", "side force ÷ load"},
    [CURVE_BALANCE] = {"balance", "Steady cornering", "steering, degrees", "g"},
    [CURVE_ROLL] = {"roll", "Roll", "cornering, g", "degrees"},
    [CURVE_STEP] = {"step", "Yaw rate after a step of steering", "time, s", "degrees/s"},
    [CURVE_RIDE] = {"ride", "Height after a drop", "time, s", "m over rest"},
    [CURVE_GEARS] = {"gears", "Full throttle from rest", "speed, km/h", "rpm"},
    [CURVE_BRAKES] = {"brakes", "Stopping distance", "brakes.bias", "m"}};

static const char *chart_name(int chart) {
    return CHARTS[chart].name;
}

/* Returns a bit for each chart that is wanted. */
static unsigned choose_charts(const app_list *names) {
    unsigned chosen = 0;
    for (size_t i = 0; i < names->count; i++) {
        chosen |= 1U << app_choose("chart", names->items[i], chart_name, CURVE_COUNT);
    }
    return chosen ? chosen : ~0U;
}

static void write_charts(FILE *stream, unsigned chosen, const char *const *names,
                         const handling *found, size_t cars) {
    tsp_series series[CURVE_COUNT][MOST_CARS];
    tsp_plot plots[CURVE_COUNT];
    size_t count = 0;
    for (size_t chart = 0; chart < CURVE_COUNT; chart++) {
        for (size_t car = 0; car < cars; car++) {
            const curve *line = &found[car].curves[chart];
            series[chart][car] = (tsp_series){.name = names[car],
                                              .x = &line->points[0][0],
                                              .y = &line->points[0][1],
                                              .count = line->count,
                                              .stride = 2};
        }
        plots[count] = (tsp_plot){CHARTS[chart].title,
                                  CHARTS[chart].x_label,
                                  CHARTS[chart].y_label,
                                  series[chart],
                                  cars,
                                  false};
        count += chosen >> chart & 1U;
    }
    tsp_write_plots(stream, plots, count);
}

static json_t *summary_of(const tsp_vehicle_def *def, const handling *found) {
    bool tows = def->hitch.kind != TSP_HITCH_NONE;
    double fuel = def->engine.kind == TSP_ENGINE_COMBUSTION ? def->fuel.mass : 0;
    const struct {
        const char *key;
        double value;
    } figures[] = {{"mass", def->chassis.mass + fuel + (tows ? def->trailer.chassis.mass : 0)},
                   {"seconds_to_50_kmh", found->seconds_to_50},
                   {"seconds_to_100_kmh", found->seconds_to_100},
                   {"top_speed", found->top_speed},
                   {"stop_from_50_kmh", found->stop_from_50},
                   {"stop_from_100_kmh", found->stop_from_100},
                   {"cornering_speed", found->speed},
                   {"cornering_g", found->cornering_g},
                   {"understeer_per_g_deg", found->understeer / TSP_DEGREE},
                   {"roll_per_g_deg", found->roll / TSP_DEGREE},
                   {"dive_per_g_deg", found->dive / TSP_DEGREE},
                   {"yaw_response_seconds", found->yaw_response}};
    json_t *summary = json_object();
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        json_object_set_new(summary, figures[i].key,
                            app_json_number(round(1000 * figures[i].value) / 1000));
    }
    return summary;
}

int command_handling(int argc, char **argv) {
    const char *source = NULL;
    const char *plot = NULL;
    app_list overrides = {0};
    app_list variants = {0};
    app_list charts = {0};
    double speed = 20;
    bool as_json = false;
    const app_option options[] = {
        APP_OPTION(NULL, "NAME|FILE", APP_INPUT, &source,
                   "a built-in car, a car file, or a model whose wheels are found"),
        APP_SET_OPTION(&overrides),
        APP_OPTION("compare", "SECTION.KEY=VALUE", APP_LIST, &variants,
                   "also measure the car with this one change; up to 5 times"),
        APP_RANGE("speed", "V", APP_NUMBER, &speed, 0.1, 150, "m/s at which it corners"),
        APP_OPTION("plot", "FILE.svg", APP_OUTPUT, &plot, "write the charts"),
        APP_OPTION("chart", "NAME", APP_LIST, &charts,
                   "only tyre, balance, roll, step, ride, gears or brakes; repeatable"),
        APP_JSON_OPTION(&as_json),
        {0},
    };
    app_parse(
        &(app_usage){"truespin handling",
                     "Drives a car through standard manoeuvres on a plane, and prints its "
                     "acceleration, braking,\ngrip, understeer, roll and dive.",
                     "  truespin handling gt --speed 50\n"
                     "  truespin handling van.ini --compare axle0.anti_roll=0 --plot van.svg\n",
                     options},
        argc, argv);
    if (variants.count >= MOST_CARS || overrides.count == COUNT_OF(overrides.items)) {
        app_fail("--compare may be given %d times at most, and --set %zu times", MOST_CARS - 1,
                 COUNT_OF(overrides.items) - 1);
    }
    unsigned chosen = choose_charts(&charts);
    static handling found[MOST_CARS];
    const char *names[MOST_CARS] = {"as it is"};
    tsp_car car = app_load_car(source, &overrides);
    measure_handling(&car.vehicle, speed, plot != NULL, &found[0]);
    json_t *summary = summary_of(&car.vehicle, &found[0]);
    json_t *compared = json_array();
    overrides.count++;
    for (size_t i = 1; i <= variants.count; i++) {
        names[i] = overrides.items[overrides.count - 1] = variants.items[i - 1];
        car = app_load_car(source, &overrides);
        measure_handling(&car.vehicle, speed, plot != NULL, &found[i]);
        json_t *one = json_pack("{ss}", "change", names[i]);
        json_object_update_new(one, summary_of(&car.vehicle, &found[i]));
        json_array_append_new(compared, one);
    }
    if (variants.count > 0) {
        json_object_set(summary, "compared", compared);
    }
    json_decref(compared);
    if (plot) {
        tsp_output output;
        tsp_error error;
        app_require(tsp_output_open(&output, plot, &error), &error);
        write_charts(output.stream, chosen, names, found, variants.count + 1);
        app_require(tsp_output_commit(&output, &error), &error);
    }
    if (app_is_piped(plot)) {
        json_decref(summary);
    } else {
        app_print_summary(summary, as_json);
    }
    return APP_SUCCESS;
}
