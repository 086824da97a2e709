/* `truespin inspect`: says what a model, a table, a tyre file or a car holds. */
#include "commands.h"
#include "inspect_table.h"
#include "sources.h"

#include <truespin/tyre_file.h>

#include "base/path.h"
#include "base/utf8.h"

/* For a measure where 0 means that there is none. */
static json_t *number_or_null(double number) {
    return number != 0 ? app_json_number(number) : json_null();
}

/* JSON holds only UTF-8, so each other byte, as in a Latin-1 name, becomes a question mark. */
static json_t *name_as_json(const char *name) {
    char text[1024];
    snprintf(text, sizeof text, "%s", name);
    for (char *at = text; *at;) {
        size_t length = read_character(at, &(uint32_t){0});
        if (length == 0) {
            *at = '?';
        }
        at += length;
    }
    return json_string(text);
}

static json_t *describe_wheel(const char *name, float radius, tsp_vec3 position) {
    return json_pack("{so so so}", "name", name_as_json(name), "radius", app_json_number(radius),
                     "position", app_json_point(position));
}

static json_t *describe_model(const char *path) {
    tsp_model *model = load_model(path);
    tsp_car_model *car = NULL;
    tsp_error error;
    if (model->triangle_count > 0) {
        app_require(tsp_car_model_create(model, NULL, &car, &error), &error);
    }
    json_t *wheels = json_array();
    for (int i = 0; car && i < car->wheel_count; i++) {
        const tsp_model_wheel *wheel = &car->wheels[i];
        json_array_append_new(wheels, describe_wheel(wheel->name, wheel->radius, wheel->position));
    }
    float metres = car && car->wheel_count > 0 ? car->found.scale : 1;
    json_t *summary = json_pack(
        "{ss sI sI sI so so so so so}", "kind", "model", "triangles",
        (json_int_t)model->triangle_count, "nodes", (json_int_t)model->node_count, "joints",
        (json_int_t)model->joint_count, "low",
        app_json_point(tsp_vec3_scale(model->bounds.low, metres)), "high",
        app_json_point(tsp_vec3_scale(model->bounds.high, metres)), "wheels", wheels, "wheelbase",
        number_or_null(car ? car->wheelbase : 0), "track", number_or_null(car ? car->track : 0));
    if (car && car->wheel_count > 0) {
        json_object_update_new(summary,
                               json_pack("{ss ss ss so}", "forward",
                                         tsp_axis_name(car->found.forward), "forward_clue",
                                         car->forward_clue, "up", tsp_axis_name(car->found.up),
                                         "scale", app_json_number(car->found.scale)));
        json_object_set_new(summary, car->wheel_problem ? "wheel_problem" : "type",
                            json_string(car->wheel_problem ? car->wheel_problem : car->type));
    }
    tsp_car_model_destroy(car);
    tsp_model_destroy(model);
    return summary;
}

/* A tyre's force in pure slip, with no camber, at its nominal load. */
static double force_at(const tsp_magic_formula *formula, bool lateral, double slip) {
    tsp_tyre_slip contact = {.ratio = lateral ? 0 : (float)slip,
                             .angle = lateral ? (float)slip : 0,
                             .load = formula->fnomin * formula->lfzo,
                             .grip = 1};
    tsp_tyre_force force = tsp_magic_formula_force(formula, contact);
    return lateral ? force.left : force.forward;
}

/* The slip, between 0 and `end`, at which the force is largest. */
static double peak_slip(const tsp_magic_formula *formula, bool lateral, double end) {
    double best = 0;
    for (int step = 1; step <= 1000; step++) {
        double slip = end * step / 1000;
        if (fabs(force_at(formula, lateral, slip)) > fabs(force_at(formula, lateral, best))) {
            best = slip;
        }
    }
    return best;
}

/* The force's slope against slip, by a central difference where the curve crosses its own centre.
 */
static double stiffness(const tsp_magic_formula *formula, bool lateral) {
    double centre = -(lateral ? formula->phy[0] * formula->lhy : formula->phx[0] * formula->lhx);
    return (force_at(formula, lateral, centre + 5e-4) - force_at(formula, lateral, centre - 5e-4)) /
           1e-3;
}

static json_t *describe_tyre(const char *path) {
    tsp_tyre_file tyre;
    tsp_error error;
    app_require(tsp_tyre_file_load(path, NULL, &tyre, &error), &error);
    const tsp_magic_formula *formula = &tyre.formula;
    double ratio = peak_slip(formula, false, 1);
    double left = peak_slip(formula, true, 1);
    double right = peak_slip(formula, true, -1);
    bool leftwards = fabs(force_at(formula, true, left)) > fabs(force_at(formula, true, right));
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"nominal_load", formula->fnomin * formula->lfzo},
        {"radius", tyre.radius},
        {"width", tyre.width},
        {"peak_fx", force_at(formula, false, ratio)},
        {"peak_fx_slip_ratio", ratio},
        {"peak_fy", fabs(force_at(formula, true, leftwards ? left : right))},
        {"peak_fy_slip_angle", leftwards ? left : right},
        {"peak_fy_other_way", fabs(force_at(formula, true, leftwards ? right : left))},
        {"slip_stiffness", stiffness(formula, false)},
        {"cornering_stiffness", stiffness(formula, true)},
    };
    json_t *summary = json_pack("{ss}", "kind", "tyre");
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        json_object_set_new(summary, figures[i].key, number_or_null(figures[i].value));
    }
    return summary;
}

/* The wheels are measured on the car at rest, in its own frame. */
static json_t *describe_car(const char *source, const app_list *overrides) {
    tsp_car car = app_load_car(source, overrides);
    const tsp_vehicle_def *def = &car.vehicle;
    tsp_world *world;
    tsp_vehicle *vehicle;
    tsp_error error;
    app_require(tsp_world_create(NULL, &world, &error), &error);
    tsp_placement start = add_ground(world, "flat");
    app_require(tsp_vehicle_create(world, def, &vehicle, &error), &error);
    app_require(tsp_vehicle_place(vehicle, start, &error), &error);
    json_t *wheels = json_array();
    float track = 0;
    for (int i = 0; i < tsp_vehicle_wheel_count(vehicle); i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(vehicle, i);
        char name[24];
        snprintf(name, sizeof name, "wheel%d", i);
        json_array_append_new(wheels, describe_wheel(name, wheel.radius, wheel.pose.position));
    }
    for (int i = 0; i < def->chassis.axle_count; i++) {
        track = fmaxf(track, def->axles[i].track);
    }
    tsp_world_destroy(world);
    return json_pack(
        "{ss so so si so so so sb ss? ss?}", "kind", "car", "mass",
        app_json_number(def->chassis.mass), "power",
        number_or_null(def->engine.kind == TSP_ENGINE_NONE ? 0 : def->engine.max_power), "gears",
        def->gearbox.ratios.count, "wheels", wheels, "wheelbase",
        number_or_null(def->axles[0].position - def->axles[def->chassis.axle_count - 1].position),
        "track", number_or_null(track), "trailer", def->hitch.kind != TSP_HITCH_NONE, "model",
        *car.model ? car.model : NULL, "tyre_file", *def->tyre.file ? def->tyre.file : NULL);
}

static json_t *describe(const char *path, const app_list *overrides) {
    if (path_ends_in(path, ".replay")) {
        app_fail("%s: truespin replay says what a replay holds", path);
    }
    switch (overrides->count > 0 ? SOURCE_CAR : source_kind_of(path)) {
    case SOURCE_MODEL:
        return describe_model(path);
    case SOURCE_TYRE:
        return describe_tyre(path);
    case SOURCE_TABLE:
        return describe_table(path);
    case SOURCE_CAR:
        break;
    }
    return describe_car(path, overrides);
}

int command_inspect(int argc, char **argv) {
    const char *path = NULL;
    bool json = false;
    app_list overrides = {0};
    const app_option options[] = {
        APP_OPTION(NULL, "FILE", APP_INPUT, &path,
                   "a model, a table, a .tir file, a car file or a car's name"),
        APP_SET_OPTION(&overrides),
        APP_JSON_OPTION(&json),
        {0},
    };
    app_parse(&(app_usage){"truespin inspect", "Says what a file holds, in metres and newtons.",
                           "  truespin inspect truck.glb\n"
                           "  truespin inspect body.glb --set model.wheel_file=wheel.glb\n"
                           "  truespin inspect ticks.csv\n"
                           "  truespin inspect sedan.tir --json\n",
                           options},
              argc, argv);
    app_print_summary(describe(path, &overrides), json);
    return APP_SUCCESS;
}
