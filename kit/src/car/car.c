#include "crew.h"
#include "kit.h"

#include "base/system.h"

/* The steering wheel's angle ÷ the road wheels'. It is low, so the driver's hands can stay on the
 * rim. */
#define STEERING_RATIO 3.0F

/* Returns the pose of the steering wheel or handlebars for a steering angle of the road wheels. */
static tsp_pose steering_pose(const tsp_drawn_car *car, float angle) {
    const tsp_car_fittings *fit = tsp_car_look_fittings(car->look);
    tsp_quat rake = tsp_quat_about(AT(1, 0, 0), fit->handlebars ? 1.2F : 0.38F);
    tsp_quat turn = tsp_quat_about(AT(0, 0, -1), fit->handlebars ? angle : STEERING_RATIO * angle);
    return tsp_pose_make(fit->steering, tsp_quat_mul(rake, turn));
}

static void measure_bounds(tsp_drawn_car *car) {
    const tsp_vehicle_def *def = &car->file.vehicle;
    car->bounds = tsp_car_look_bounds(&def->chassis);
    if (def->hitch.kind != TSP_HITCH_NONE) {
        tsp_bounds towed = tsp_car_look_bounds(&def->trailer.chassis);
        float slack = def->hitch.kind == TSP_HITCH_CHAIN ? def->hitch.length : 0;
        float behind = def->hitch.point.z - slack - def->hitch.trailer_point.z;
        car->bounds = tsp_bounds_include(car->bounds, AT(0, towed.high.y, towed.low.z + behind));
    }
}

/* Creates a new car's steering wheel's node and its dials. */
static tsp_result init_nodes(tsp_drawn_car *car) {
    car->nodes = tsp_car_nodes_of(car->vehicle);
    tsp_node_id chassis = tsp_vehicle_node(car->vehicle);
    TRY(tsp_node_create(car->scene, chassis, steering_pose(car, 0), &car->nodes.steering));
    TRY(tsp_node_set_name(car->scene, car->nodes.steering, "steering"));
    for (int dial = 0; dial < TSP_DIAL_COUNT; dial++) {
        tsp_property_kind kind = dial == TSP_DIAL_GEAR ? TSP_PROPERTY_STEPPED : TSP_PROPERTY_FLOAT;
        TRY(tsp_property_create(car->scene, chassis, kind, (tsp_value){.step = 0},
                                &car->dials[dial]));
    }
    tsp_drawn_car_tick(car);
    return TSP_OK;
}

/* An imported model gets no crew. */
static tsp_result add_crew(tsp_drawn_car *car) {
    tsp_result result =
        car->renderer && !car->file.model[0] ? tspi_crew_create(car, &car->crew) : TSP_OK;
    if (result != TSP_OK) {
        tspi_crew_destroy(car->crew);
        car->crew = NULL;
    }
    return result;
}

static tsp_result build_car(tsp_drawn_car *car, const tsp_car_look_def *def,
                            tsp_placement placement, tsp_error *error) {
    TRY(tsp_car_look_create(def, &car->look, error));
    car->file = *def->car;
    car->livery = def->livery;
    car->renderer = def->renderer;
    snprintf(car->name, sizeof car->name, "Car %d", def->livery.number);
    if (!car->vehicle) {
        TRY(tsp_vehicle_create(car->world, &car->file.vehicle, &car->vehicle, error));
        TRY(tsp_vehicle_place(car->vehicle, placement, error));
    }
    measure_bounds(car);
    TRY(pass_on(init_nodes(car), error));
    return pass_on(add_crew(car), error);
}

/* Makes the vehicle too, if that is NULL. */
static tsp_result make_car(tsp_world *world, const tsp_car_look_def *def, tsp_vehicle *vehicle,
                           tsp_placement placement, tsp_drawn_car **car, tsp_error *error) {
    const tsp_world_def *settings = tsp_world_settings(world);
    if (!settings->scene) {
        return FAIL(error, TSP_INVALID, "a drawn car needs a world with a scene");
    }
    tsp_drawn_car *made = tsp_allocate(&settings->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->world = world;
    made->vehicle = vehicle;
    made->scene = settings->scene;
    tsp_result result = build_car(made, def, placement, error);
    if (result == TSP_OK) {
        *car = made;
    } else {
        made->vehicle = vehicle ? NULL : made->vehicle;
        tsp_drawn_car_destroy(made);
    }
    return result;
}

tsp_result tsp_drawn_car_create(tsp_world *world, const tsp_car_look_def *def,
                                tsp_placement placement, tsp_drawn_car **car, tsp_error *error) {
    return make_car(world, def, NULL, placement, car, error);
}

tsp_result tsp_drawn_car_adopt(tsp_world *world, const tsp_car_look_def *def, tsp_vehicle *vehicle,
                               tsp_drawn_car **car, tsp_error *error) {
    return tsp_vehicle_exists(vehicle)
               ? make_car(world, def, vehicle, (tsp_placement){0}, car, error)
               : FAIL(error, TSP_STALE_ID, "the vehicle to draw does not exist");
}

/* Returns `def`, or for NULL the defaults with the world's host. */
static tsp_car_def reading_def(const tsp_world *world, const tsp_car_def *def) {
    tsp_car_def defaults = tsp_default_car_def();
    defaults.host = tsp_world_settings(world)->host;
    return def ? *def : defaults;
}

static tsp_car_look_def look_def(tsp_renderer *renderer, const tsp_car *file,
                                 const tsp_car_def *reading, tsp_livery livery) {
    tsp_car_look_def def = tsp_default_car_look_def();
    def.host = reading->host;
    def.on_file = reading->on_file;
    def.renderer = renderer;
    def.car = file;
    def.livery = livery;
    return def;
}

tsp_result tsp_drawn_car_load(tsp_world *world, tsp_renderer *renderer, const char *source,
                              const tsp_car_def *def, unsigned paint, tsp_placement placement,
                              tsp_drawn_car **car, tsp_error *error) {
    tsp_file_status before;
    tsp_path_status(source, &before);
    tsp_car_def reading = reading_def(world, def);
    tsp_car file;
    TRY(tsp_car_load(source, &reading, &file, error));
    tsp_car_look_def look = look_def(renderer, &file, &reading, (tsp_livery){.paint = paint});
    TRY(tsp_drawn_car_create(world, &look, placement, car, error));
    snprintf((*car)->source, sizeof(*car)->source, "%s", source);
    (*car)->modified = before.version.modified;
    return TSP_OK;
}

tsp_result tsp_drawn_car_change(tsp_drawn_car *car, const tsp_car *file, tsp_error *error) {
    tsp_car_def reading = reading_def(car->world, NULL);
    tsp_car_look_def def = look_def(car->renderer, file, &reading, car->livery);
    tsp_car_look *look;
    TRY(tsp_car_look_create(&def, &look, error));
    tsp_result result = tsp_vehicle_set_def(car->vehicle, &file->vehicle, error);
    if (result != TSP_OK) {
        tsp_car_look_destroy(look);
        return result;
    }
    tspi_crew_destroy(car->crew);
    tsp_car_look_destroy(car->look);
    car->crew = NULL;
    car->look = look;
    memmove(&car->file, file, sizeof *file);
    measure_bounds(car);
    tsp_node_teleport(car->scene, car->nodes.steering, steering_pose(car, 0));
    return pass_on(add_crew(car), error);
}

void tsp_drawn_car_destroy(tsp_drawn_car *car) {
    if (car) {
        tspi_crew_destroy(car->crew);
        tsp_vehicle_destroy(car->vehicle);
        tsp_car_look_destroy(car->look);
        tsp_release(&tsp_world_settings(car->world)->host, car);
    }
}

bool tsp_drawn_car_file_changed(tsp_drawn_car *car) {
    tsp_file_status status;
    /* An editor may empty or remove the file for a moment while it saves. */
    if (!tsp_path_status(car->source, &status) || status.version.size == 0 ||
        status.version.modified == car->modified) {
        return false;
    }
    car->modified = status.version.modified;
    return true;
}

tsp_placement tsp_drawn_car_placement(const tsp_drawn_car *car) {
    tsp_vehicle_state state = tsp_vehicle_get_state(car->vehicle);
    return (tsp_placement){state.position, atan2f(state.forward.x, state.forward.z), state.speed};
}

void tsp_drawn_car_tick(tsp_drawn_car *car) {
    tsp_vehicle_state state = tsp_vehicle_get_state(car->vehicle);
    bool has_boost = car->file.vehicle.boost.force > 0;
    float pushed = has_boost && state.boost_charge > 0.01F ? state.controls.boost : 0;
    float readings[TSP_DIAL_GEAR] = {
        [TSP_DIAL_SPEED] = tsp_vec3_length(state.velocity),
        [TSP_DIAL_RPM] = state.rpm,
        [TSP_DIAL_THROTTLE] = state.throttle,
        [TSP_DIAL_BRAKE] = fminf(8 * state.controls.brake, 1),
        [TSP_DIAL_BOOST] = fmaxf(pushed, (float)(state.drift_boost > 0)),
        [TSP_DIAL_CHARGE] = has_boost ? state.boost_charge : state.drift_charge};
    int wheels = tsp_vehicle_wheel_count(car->vehicle);
    for (int i = 0; i < wheels; i++) {
        tsp_wheel_state wheel = tsp_vehicle_get_wheel(car->vehicle, i);
        if (wheel.load > 0 && !is_loose(wheel.tag)) {
            readings[TSP_DIAL_SQUEAL] = fmaxf(readings[TSP_DIAL_SQUEAL], wheel.skid);
        } else if (wheel.load > 0) {
            readings[TSP_DIAL_LOOSE] += 1 / (float)wheels;
        }
    }
    for (int dial = 0; dial < TSP_DIAL_GEAR; dial++) {
        tsp_property_set(car->scene, car->dials[dial], (tsp_value){.number = readings[dial]});
    }
    tsp_property_set(car->scene, car->dials[TSP_DIAL_GEAR], (tsp_value){.step = state.gear});
    tsp_node_set_pose(car->scene, car->nodes.steering, steering_pose(car, state.steer_angle));
    tspi_crew_tick(car->crew, state.steer_angle);
}

tsp_result tsp_drawn_car_update(tsp_drawn_car *car, bool first_person) {
    return tspi_crew_update(car->crew, first_person);
}

float tsp_drawn_car_dial(const tsp_drawn_car *car, tsp_dial dial) {
    if ((unsigned)dial >= TSP_DIAL_COUNT) {
        return 0;
    }
    tsp_value value = tsp_property_drawn(car->scene, car->dials[dial]);
    return dial == TSP_DIAL_GEAR ? (float)value.step : fmaxf(value.number, 0);
}

void tsp_drawn_car_draw(const tsp_drawn_car *car, const tsp_frame *frame, float headlamps) {
    tsp_car_draw_options options = {.headlamps = headlamps,
                                    .brake = fminf(tsp_drawn_car_dial(car, TSP_DIAL_BRAKE), 1)};
    tsp_car_look_draw(car->look, car->scene, frame, &car->nodes, options);
    tspi_crew_draw(car->crew, frame);
}
