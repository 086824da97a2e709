#include "look_parts.h"

/* The number of spokes assumed for the spin blur of an imported wheel. If the real number is lower,
 * the wheel only starts to blur a little early. */
#define MODEL_SPOKES 8

/* What is needed to model one unit: the vehicle (number 0) or its trailer (number 1). */
typedef struct unit {
    int number;
    const tsp_chassis_def *chassis;
    const tsp_axle_def *axles;
    tsp_wheel_def wheel;
    const car_style *style;
    unsigned rgb;
    int racing_number;
} unit;

tsp_bounds tsp_car_look_bounds(const tsp_chassis_def *chassis) {
    tsp_bounds bounds =
        tsp_bounds_include(tsp_bounds_empty(), AT(0, 0, chassis->boxes[0].centre.z));
    for (int i = 0; i < 2 * chassis->box_count; i++) {
        const tsp_chassis_box *box = &chassis->boxes[i / 2];
        bounds = tsp_bounds_include(
            bounds, tsp_vec3_add_scaled(box->centre, box->size, i % 2 ? 0.5F : -0.5F));
    }
    return bounds;
}

/* Chooses a built-in body from the vehicle's features and proportions, not from its name, so that
 * an edited car file keeps its body. */
static const car_style *choose_style(const tsp_vehicle_def *def) {
    tsp_vec3 size = tsp_bounds_size(tsp_car_look_bounds(&def->chassis));
    float tallness = size.y / size.z;
    if (def->tracks.enabled || def->lean.enabled) {
        return def->tracks.enabled ? &tspi_tank_style : &tspi_motorcycle_style;
    }
    if (def->hitch.kind == TSP_HITCH_CHAIN) {
        return &tspi_tow_truck_style;
    }
    /* A kart is low, and wide for its length. */
    if (size.x > 0.65F * size.z && tallness < 0.45F) {
        return &tspi_kart_style;
    }
    if (tallness <= 0.33F && (def->steering.lock_deg >= 45 || tallness < 0.26F)) {
        return tallness < 0.26F ? &tspi_gt_style : &tspi_drift_style;
    }
    return tallness > 0.52F   ? &tspi_truck_style
           : tallness > 0.4F  ? &tspi_van_style
           : tallness > 0.33F ? &tspi_rally_style
                              : &tspi_sports_style;
}

static tsp_car_fittings transform_fittings(tsp_car_fittings fit, const tsp_mat4 *frame) {
    tsp_vec3 *places[] = {&fit.eye,       &fit.seat,    &fit.steering, &fit.headlamp,
                          &fit.tail_lamp, &fit.exhaust, &fit.aerial};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        *places[i] = tsp_mat4_point(frame, *places[i]);
    }
    fit.steering_radius *= frame->m[0];
    return fit;
}

/* Appends a part on unit `number`, and returns it. `index` is its wheel, if it is mounted on
 * one. */
static car_part *add_part(tsp_car_look *look, tsp_mesh_id mesh, finish surface, car_mount mount,
                          int number, int index) {
    if (!RESERVE(&look->owned.host, look->parts, look->part_capacity, look->part_count + 1)) {
        (void)FAIL_NO_MEMORY(&look->owned.error);
        return &look->spare;
    }
    look->parts[look->part_count] = (car_part){
        mesh, look->materials[surface], surface, mount, number, index, 0, tsp_mat4_identity()};
    return &look->parts[look->part_count++];
}

/* Scales a built-in body and its fittings to the unit's chassis, and adds a part for each
 * material. */
static void add_body(tsp_car_look *look, const unit *body) {
    tsp_bounds from = body->style->bounds;
    tsp_bounds to = tsp_car_look_bounds(body->chassis);
    tsp_vec3 scale =
        AT(tsp_bounds_size(to).x / tsp_bounds_size(from).x, fmaxf(to.high.y, 1e-3F) / from.high.y,
           tsp_bounds_size(to).z / tsp_bounds_size(from).z);
    float shift = to.low.z - scale.z * from.low.z;
    tsp_sketch frame =
        tsp_sketch_scaled(tsp_sketch_moved(tsp_sketch_on(NULL), AT(0, 0, shift), 0), scale);
    look->fittings[body->number] = transform_fittings(body->style->fittings, &frame.frame);
    if (!look->owned.renderer) {
        return;
    }
    tsp_sketch layers[FINISH_COUNT];
    for (int i = 0; i < FINISH_COUNT; i++) {
        layers[i] = tsp_sketch_into(frame, look->builders[i]);
    }
    body_kit kit = {layers[0],
                    layers[1],
                    layers[2],
                    layers[3],
                    layers[4],
                    .rgb = body->rgb,
                    .number = body->racing_number,
                    .fittings = &body->style->fittings,
                    .axle_count = body->chassis->axle_count};
    for (int i = 0; i < kit.axle_count; i++) {
        kit.axles[i].z = (body->axles[i].position - shift) / scale.z;
        kit.axles[i].radius = body->wheel.radius * body->axles[i].radius_scale / scale.y;
    }
    body->style->build(&kit);
    for (finish i = 0; i < FINISH_COUNT; i++) {
        add_part(look, tsp_uploads_built(&look->owned, layers[i].builder), i, ON_CHASSIS,
                 body->number, 0);
    }
}

/* Adds a tyre, spokes and a brake caliper for each wheel of a unit. */
static void add_wheels(tsp_car_look *look, const unit *body, tsp_sketch s) {
    for (int axle = 0, wheel = 0; axle < body->chassis->axle_count; axle++) {
        float radius = body->wheel.radius * body->axles[axle].radius_scale;
        float width = body->axles[axle].wheel_width;
        tsp_wheel_shape shape = tsp_wheel_shape_of(radius, width > 0 ? width : body->wheel.width);
        shape.spokes = body->style->spokes;
        shape.metal = tsp_rgb(body->style->rims);
        shape.mark = tsp_rgb(0xf0402a);
        tsp_builder_tyre(tsp_sketch_prepare(s, 0xffffff, AT(0, 0, 0)), &shape);
        tsp_mesh_id tyre = tsp_uploads_built(&look->owned, s.builder);
        tsp_builder_spokes(tsp_sketch_prepare(s, 0xffffff, AT(0, 0, 0)), &shape);
        tsp_mesh_id spokes = tsp_uploads_built(&look->owned, s.builder);
        tsp_sketch_rounded_box(s, 0xffb238, AT(0, 0.1 * radius, -0.45 * radius),
                               AT(0.55 * shape.width, 0.45 * radius, 0.2 * radius));
        tsp_mesh_id caliper = tsp_uploads_built(&look->owned, s.builder);
        for (int side = body->axles[axle].track > 0; side >= 0; side--, wheel++) {
            add_part(look, tyre, FINISH_TRIM, ON_WHEEL, body->number, wheel);
            add_part(look, spokes, FINISH_TRIM, ON_WHEEL, body->number, wheel)->spokes =
                shape.spokes;
            add_part(look, caliper, FINISH_PAINT, ON_HUB, body->number, wheel);
        }
    }
}

/* Adds the steering wheel or the handlebars. */
static void add_steering(tsp_car_look *look, tsp_sketch s) {
    double radius = look->fittings[0].steering_radius;
    s = tsp_sketch_scaled(s, AT(radius, radius, radius));
    if (look->fittings[0].handlebars) {
        tsp_sketch_rod(s, CHROME, AT(-1, 0, 0), AT(1, 0, 0), 0.045);
        tsp_sketch_rod(s, RUBBER, AT(0.75, 0, 0), AT(1.2, 0, 0), 0.07);
        tsp_sketch_rod(s, RUBBER, AT(-0.75, 0, 0), AT(-1.2, 0, 0), 0.07);
    } else {
        tsp_builder_torus(
            tsp_sketch_prepare(tsp_sketch_turned(s, AT(0, 0, 0), AT(1, 0, 0), TSP_PI / 2), RUBBER,
                               AT(0, 0, 0)),
            1, 0.09F, 28);
        tsp_sketch_box(s, 0x8a9096, AT(0, 0, 0.04), AT(1.9, 0.17, 0.06));
        tsp_sketch_box(s, 0x8a9096, AT(0, -0.5, 0.04), AT(0.17, 0.9, 0.06));
        tsp_sketch_rod(s, RUBBER, AT(0, 0, -0.06), AT(0, 0, 0.15), 0.27);
    }
    add_part(look, tsp_uploads_built(&look->owned, s.builder), FINISH_TRIM, ON_STEERING, 0, 0);
}

/* Creates the mesh that is drawn for each link of the tow chain. */
static void add_chain_link(tsp_car_look *look, tsp_sketch s) {
    double link = look->hitch.length / TSP_CHAIN_LINKS;
    s = tsp_sketch_scaled(s, AT(0.2 * link, 0.2 * link, 0.48 * link));
    tsp_builder_torus(tsp_sketch_prepare(s, 0xdde0e6, AT(0, 0, 0)), 1, 0.34F, 16);
    look->link = tsp_uploads_built(&look->owned, s.builder);
}

/* Returns the index of the model's wheel that is nearest to `place`. Wheels are matched by position
 * because the car file may have moved or added some. */
static int nearest_wheel(const tsp_car_model *model, tsp_vec3 place) {
    int nearest = 0;
    for (int i = 1; i < model->wheel_count; i++) {
        if (tsp_vec3_distance(model->wheels[i].centre, place) <
            tsp_vec3_distance(model->wheels[nearest].centre, place)) {
            nearest = i;
        }
    }
    return nearest;
}

/* Adds one mesh of an imported model: to the chassis, or to each simulated wheel that matches its
 * wheel. */
static void add_model_piece(tsp_car_look *look, const unit *body, const tsp_car_model *model,
                            const tsp_car_piece *piece) {
    tsp_mesh_id mesh = tsp_uploads_mesh(&look->owned, &piece->mesh);
    tsp_material_id material = tsp_uploads_material(&look->owned, piece->material);
    if (piece->mount == TSP_MOUNT_BODY) {
        add_part(look, mesh, FINISH_TRIM, ON_CHASSIS, 0, 0)->material = material;
        return;
    }
    for (int axle = 0, wheel = 0; axle < body->chassis->axle_count; axle++) {
        const tsp_axle_def *def = &body->axles[axle];
        for (int side = def->track > 0; side >= 0; side--, wheel++) {
            if (nearest_wheel(model, AT(def->track * (side - 0.5), def->height, def->position)) ==
                piece->wheel) {
                bool spins = piece->mount == TSP_MOUNT_WHEEL;
                float scale =
                    body->wheel.radius * def->radius_scale / model->wheels[piece->wheel].radius;
                car_part *part =
                    add_part(look, mesh, FINISH_TRIM, spins ? ON_WHEEL : ON_HUB, 0, wheel);
                part->material = material;
                part->spokes = spins ? MODEL_SPOKES : 0;
                /* A wheel from the other side is turned round, so that its hub cap faces out. */
                float turn = model->wheels[piece->wheel].centre.x * def->track * (side - 0.5) < 0
                                 ? -scale
                                 : scale;
                part->offset = tsp_sketch_scaled(tsp_sketch_on(NULL), AT(turn, scale, turn)).frame;
            }
        }
    }
}

/* Loads the car's model, adds its meshes, and estimates the fittings from the chassis' bounds. Sets
 * `*has_wheels` if wheels were found in the model. */
static tsp_result add_model(tsp_car_look *look, const unit *body, const tsp_car_look_def *asked,
                            bool *has_wheels, tsp_error *error) {
    const tsp_car *car = asked->car;
    tsp_model *file = NULL;
    tsp_model *wheel = NULL;
    tsp_car_model *model = NULL;
    tsp_model_def def = tsp_default_model_def();
    def.host = asked->host;
    def.textures = asked->renderer != NULL;
    def.on_file = asked->on_file;
    tsp_result result = tsp_model_load(car->model, &def, &file, error);
    if (result == TSP_OK && car->wheel_model[0]) {
        result = tsp_model_load(car->wheel_model, &def, &wheel, error);
    }
    if (result == TSP_OK) {
        result = tsp_car_model_create_with_wheel(file, wheel, &car->hints, &model, error);
    }
    if (result == TSP_OK) {
        tsp_bounds box = tsp_car_look_bounds(body->chassis);
        float x = car->vehicle.lean.enabled ? 0 : 0.6F * box.high.x;
        float y = 1.8F * body->wheel.radius;
        look->fittings[0] = (tsp_car_fittings){.eye = AT(0, 1.2 * box.high.y, 0.3 * box.low.z),
                                               .headlamp = {x, y, box.high.z},
                                               .tail_lamp = {x, y, box.low.z},
                                               .exhaust = {x, y / 2, box.low.z}};
        *has_wheels = model->wheel_count > 0;
        for (size_t i = 0; look->owned.renderer && i < model->piece_count; i++) {
            add_model_piece(look, body, model, &model->pieces[i]);
        }
    }
    tsp_car_model_destroy(model);
    tsp_model_destroy(wheel);
    tsp_model_destroy(file);
    return result;
}

/* Adds the steering wheel, the tow chain, and built-in wheels wherever the model has none. */
static void add_moving_parts(tsp_car_look *look, const unit units[2], bool has_wheels) {
    tsp_sketch s = tsp_sketch_on(look->builders[0]);
    for (int i = has_wheels; i < look->unit_count; i++) {
        add_wheels(look, &units[i], s);
    }
    if (look->fittings[0].steering_radius > 0) {
        add_steering(look, s);
    }
    if (look->hitch.kind == TSP_HITCH_CHAIN) {
        add_chain_link(look, s);
    }
}

static tsp_result build_look(tsp_car_look *look, const tsp_car_look_def *asked, tsp_error *error) {
    const tsp_car *car = asked->car;
    const tsp_vehicle_def *def = &car->vehicle;
    bool chained = def->hitch.kind == TSP_HITCH_CHAIN;
    const car_style *style = choose_style(def);
    unsigned rgb = asked->livery.paint ? asked->livery.paint : style->rgb;
    const unit units[2] = {
        {0, &def->chassis, def->axles, def->wheel, style, rgb, asked->livery.number},
        {1, &def->trailer.chassis, def->trailer.axles, def->trailer.wheel,
         chained ? &tspi_van_style : &tspi_trailer_style, chained ? 0xd97a9c : rgb, 0}};

    look->hitch = def->hitch;
    look->unit_count = def->hitch.kind == TSP_HITCH_NONE ? 1 : 2;
    for (finish i = 0; asked->renderer && i < FINISH_COUNT; i++) {
        double roughness = i == FINISH_TRIM ? 0.7 : i == FINISH_GLASS ? 0.08 : 0.3;
        look->materials[i] = tsp_uploads_material(
            &look->owned, tsp_sketch_material(roughness, 0, i == FINISH_GLASS ? 0.5 : 1));
        TRY(tsp_builder_create(&asked->host, &look->builders[i], error));
    }
    bool has_wheels = false;
    TRY(car->model[0] ? add_model(look, &units[0], asked, &has_wheels, error) : TSP_OK);
    for (int i = car->model[0] != 0; i < look->unit_count; i++) {
        add_body(look, &units[i]);
        look->painted = true;
    }
    if (asked->renderer) {
        add_moving_parts(look, units, has_wheels);
    }
    return tsp_uploads_check(&look->owned, error);
}

tsp_car_look_def tsp_default_car_look_def(void) {
    return (tsp_car_look_def){.stamp = STAMP(tsp_car_look_def), .host = tsp_default_host()};
}

tsp_result tsp_car_look_create(const tsp_car_look_def *def, tsp_car_look **look, tsp_error *error) {
    TRY(REQUIRE_STAMP(error, def, car_look_def));
    TRY(tsp_require_host(error, &def->host));
    if (!def->car) {
        return FAIL(error, TSP_INVALID, "a look needs a car; set tsp_car_look_def.car");
    }
    TRY(tsp_vehicle_def_check(&def->car->vehicle, error));
    /* A built-in body is not shared, as its paint differs from car to car. */
    if (def->share && !def->share->painted) {
        def->share->sharers++;
        *look = def->share;
        return TSP_OK;
    }
    tsp_car_look *made = tsp_allocate(&def->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->owned = tsp_uploads_of(def->renderer, &def->host);
    tsp_result result = build_look(made, def, error);
    for (finish i = 0; i < FINISH_COUNT; i++) {
        tsp_builder_destroy(made->builders[i]);
    }
    if (result == TSP_OK) {
        *look = made;
    } else {
        tsp_car_look_destroy(made);
    }
    return result;
}

void tsp_car_look_destroy(tsp_car_look *look) {
    if (look && look->sharers-- == 0) {
        tsp_host host = look->owned.host;
        tsp_uploads_release(&look->owned);
        tsp_release(&host, look->parts);
        tsp_release(&host, look);
    }
}

const tsp_car_fittings *tsp_car_look_fittings(const tsp_car_look *look) {
    return &look->fittings[0];
}
