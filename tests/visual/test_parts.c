/* The parts of a vehicle stay together, and keep their size. */
#include "survey.h"

#define GRAVITY 9810  /* mm/s² */
#define PIN_OFFSET 10 /* pixels between two pins that mark the same point */

static tsp_wheel_nodes front_wheel(const take *drive) {
    return drive->car->nodes.units[0].wheels[0];
}

static tsp_mat4 blended_in_the_world(const take *drive, tsp_node_id node) {
    return blend_entries(matrix_at(drive, node, 0), matrix_at(drive, node, 1), drive->play->alpha);
}

/* Moves a node onto the straight line between its two places in the world. */
static void blend_position_in_the_world(take *drive, tsp_node_id node) {
    tsp_mat4 matrix = drawn(drive, node);
    tsp_mat4 straight = blended_in_the_world(drive, node);
    for (int i = 12; i < 15; i++) {
        matrix.m[i] = straight.m[i];
    }
    redraw(drive, node, matrix);
}

static void blend_hub_in_the_world(take *drive) {
    blend_position_in_the_world(drive, front_wheel(drive).hub);
}

static void delay_hub(take *drive) {
    tsp_node_id hub = front_wheel(drive).hub;
    redraw(drive, hub, matrix_at(drive, hub, 0.9F * drive->play->alpha));
}

static void blend_body_matrix(take *drive) {
    redraw(drive, chassis_of(drive, 0), blended_in_the_world(drive, chassis_of(drive, 0)));
}

static void blend_wheel_matrix(take *drive) {
    tsp_node_id wheel = front_wheel(drive).wheel;
    tsp_mat4 matrix = blended_in_the_world(drive, wheel);
    for (int i = 12; i < 15; i++) {
        matrix.m[i] = drawn(drive, wheel).m[i];
    }
    redraw(drive, wheel, matrix);
}

static const fault loose_hub = {"hub-blended-in-the-world", .tick_rate = 10,
                                .frame = blend_hub_in_the_world};
static const fault late_hub = {"hub-with-its-own-alpha", .tick_rate = 10, .frame = delay_hub};
static const fault body_matrix = {"body-matrix-blended", .tick_rate = 5,
                                  .frame = blend_body_matrix};
static const fault wheel_matrix = {"wheel-matrix-blended", .tick_rate = 10,
                                   .frame = blend_wheel_matrix};

/* Looks at the car from the side. The camera follows the scene's pose of the chassis, which faults
 * do not change. */
static void beside_car(const take *drive, tsp_pass *pass, tsp_vec3 target, float height) {
    look_orthographic(pass, tsp_node_drawn_matrix(drive->play->scene, chassis_of(drive, 0)), target,
                      AT(drive->car->bounds.high.x + 0.4, 0, 0), AT(0, 1, 0), height);
}

/* The top of the wheel arch: on the chassis, straight over the axle. */
static tsp_vec3 arch_of(const take *drive) {
    const tsp_vehicle_def *def = &drive->car->file.vehicle;
    return AT(0, 2.3 * def->wheel.radius, def->axles[0].position);
}

static void stage_arch(take *drive, shot *seen, tsp_pass *pass) {
    tsp_vec3 arch = arch_of(drive);
    beside_car(drive, pass, AT(0, 0.55 * arch.y, arch.z), 1.6F * arch.y);
    draw_pin(drive, pass, 0, drawn_point(drive, chassis_of(drive, 0), arch), 0);
    draw_pin(drive, pass, 1, drawn_point(drive, front_wheel(drive).wheel, AT(0, 0, 0)), 0);
    seen->id = front_wheel(drive).wheel.index;
}

static reading read_hub_lead(const take *drive, const shot *seen) {
    (void)drive;
    return (reading){.value = 1e3 * metres_per_pixel(seen) *
                              (measure_id(seen, PIN(0)).x - measure_id(seen, PIN(1)).x)};
}

static reading read_hub_drop(const take *drive, const shot *seen) {
    float pixels = NAN;
    tsp_measure_gap(seen->picture, PIN(0), PIN(1), &pixels, NULL);
    return (reading){.value = 1e3 * metres_per_pixel(seen) * pixels,
                     .truth = 1e3 * (arch_of(drive).y - take_car_at(drive, seen->time).wheel_rise)};
}

static reading read_wheel_width(const take *drive, const shot *seen) {
    double diameter = 2 * tsp_vehicle_get_wheel(drive->car->vehicle, 0).radius;
    return (reading){.value = 100 * metres_per_pixel(seen) *
                              measure_id(seen, seen->id).bounds.width / diameter,
                     .truth = 100};
}

#define IN_THE_LOOP .route = {"van", "loop", 27}, .cue = is_climbing_the_loop

static const study the_hub_stays_in_its_arch_round_the_loop = {
    IN_THE_LOOP, .times = {0.057, 0.077, 6}, .size = {128, 96}, .stage = stage_arch,
    .gauges = {{"hub ahead of the arch (mm)", read_hub_lead, .limit = 5, .faults = {&late_hub}},
               {"hub under the arch (mm)", read_hub_drop, .limit = 5,
                .hidden_acceleration = GRAVITY, .faults = {&loose_hub}}}};

static const study a_spinning_wheel_keeps_its_size = {
    .route = {"van", "street", 17},
    .size = {128, 96},
    .times = {0.507, 0.077, 4},
    .stage = stage_arch,
    .gauges = {{"wheel's width (%)", read_wheel_width, .limit = 4, .faults = {&wheel_matrix}}}};

static void stage_body(take *drive, shot *seen, tsp_pass *pass) {
    beside_car(drive, pass, tsp_bounds_centre(drive->car->bounds),
               0.8F * tsp_bounds_size(drive->car->bounds).z);
    seen->id = chassis_of(drive, 0).index;
}

/* Returns a logarithm, so that the body's own size becomes an offset that can be subtracted. */
static reading read_body_area(const take *drive, const shot *seen) {
    (void)drive;
    return (reading){.value = 100 * log((double)measure_id(seen, seen->id).area)};
}

static const study the_body_keeps_its_size_round_the_loop = {
    IN_THE_LOOP, .times = {0.057, 0.077, 5}, .size = {144, 96}, .stage = stage_body,
    .gauges = {{"silhouette's area (%)", read_body_area, .limit = 1, .faults = {&body_matrix},
                .truth = TRUTH_SHIFTED}}};

static void blend_trailer_straight(take *drive) {
    blend_position_in_the_world(drive, chassis_of(drive, 1));
}

static void delay_trailer(take *drive) {
    redraw(drive, chassis_of(drive, 1),
           matrix_at(drive, chassis_of(drive, 1), 0.9F * drive->play->alpha));
}

static const fault straight_trailer = {"trailer-blended-straight", .tick_rate = 5,
                                       .frame = blend_trailer_straight};
static const fault late_trailer = {"trailer-with-its-own-alpha", .tick_rate = 10,
                                   .frame = delay_trailer};

/* Pins 2n and 2n + 1 mark the two sides of joint n. */
static void pin_joint(const take *drive, const tsp_pass *pass, int joint, tsp_vec3 one,
                      tsp_vec3 other) {
    draw_pin(drive, pass, 2 * joint, one, PIN_OFFSET);
    draw_pin(drive, pass, 2 * joint + 1, other, -PIN_OFFSET);
}

static double joint_gap(const shot *seen, int joint) {
    tsp_blob one = measure_id(seen, PIN(2 * joint));
    tsp_blob other = measure_id(seen, PIN(2 * joint + 1));
    return 1e3 * metres_per_pixel(seen) * hypotf(other.x - one.x, other.y - one.y - 2 * PIN_OFFSET);
}

static void stage_hitch(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    const tsp_hitch_def *hitch = &drive->car->file.vehicle.hitch;
    look_orthographic(pass, drawn(drive, chassis_of(drive, 0)), hitch->point, AT(2, 2, 0),
                      AT(0, 1, 0), 1);
    pin_joint(drive, pass, 0, drawn_point(drive, chassis_of(drive, 0), hitch->point),
              drawn_point(drive, chassis_of(drive, 1), hitch->trailer_point));
}

static reading read_hitch(const take *drive, const shot *seen) {
    (void)drive;
    return (reading){.value = joint_gap(seen, 0)};
}

/* Swerves from side to side, which swings what is towed. */
static tsp_controls slalom(void *plan, const tsp_vehicle *car, double time, double seconds) {
    (void)seconds;
    tsp_controls controls = tsp_vehicle_follow_speed(car, ((const study *)plan)->route.speed, 0);
    controls.steer = (float)cos(2.5 * time);
    return controls;
}

static const study the_trailer_stays_on_its_hitch = {
    .route = {"trailer-truck", "jump", 12},
    .size = {128, 80},
    .times = {0.107, 0.197, 8},
    .driver = slalom,
    .stage = stage_hitch,
    .gauges = {{"hitch's gap (mm)", read_hitch, .limit = 4,
                .faults = {&straight_trailer, &late_trailer}}}};

static const study the_trailer_stays_on_its_hitch_over_the_jump = {
    .route = {"trailer-truck", "jump", 19},
    .size = {128, 80},
    .cue = is_airborne,
    .times = {0.057, 0.237, 8},
    .stage = stage_hitch,
    .gauges = {{"hitch's gap (mm)", read_hitch, .limit = 10, .faults = {&straight_trailer}}}};

static const fault late_chain = {"chain-with-its-own-alpha", .tick_rate = 10};

static void lay_chain(const take *drive, tsp_mat4 links[TSP_CHAIN_LINKS]) {
    tsp_mat4 ends[2];
    for (int i = 0; i < 2; i++) {
        tsp_node_id unit = chassis_of(drive, i);
        ends[i] = drive->injected == &late_chain ? matrix_at(drive, unit, 0.9F * drive->play->alpha)
                                                 : drawn(drive, unit);
    }
    tsp_car_look_lay_chain(drive->car->look, &ends[0], &ends[1], links);
}

static void stage_chain(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    const tsp_hitch_def *hitch = &drive->car->file.vehicle.hitch;
    look_orthographic(pass, drawn(drive, chassis_of(drive, 0)),
                      tsp_vec3_add(hitch->point, AT(0, 0, -hitch->length / 2)), AT(2, 2, 0),
                      AT(0, 1, 0), 0.7F * hitch->length);
    tsp_mat4 links[TSP_CHAIN_LINKS];
    lay_chain(drive, links);
    float half_link = hitch->length / TSP_CHAIN_LINKS / 2;
    tsp_vec3 end = drawn_point(drive, chassis_of(drive, 0), hitch->point);
    for (int i = 0; i < TSP_CHAIN_LINKS; i++) {
        pin_joint(drive, pass, i, end, tsp_mat4_point(&links[i], AT(0, 0, -half_link)));
        end = tsp_mat4_point(&links[i], AT(0, 0, half_link));
    }
    pin_joint(drive, pass, TSP_CHAIN_LINKS, end,
              drawn_point(drive, chassis_of(drive, 1), hitch->trailer_point));
}

static reading read_chain(const take *drive, const shot *seen) {
    (void)drive;
    double widest = 0;
    for (int joint = 0; joint <= TSP_CHAIN_LINKS; joint++) {
        double gap = joint_gap(seen, joint);
        widest = isnan(gap) || gap > widest ? gap : widest;
    }
    return (reading){.value = widest};
}

static const study the_tow_chain_stays_whole = {
    .route = {"tow-truck", "loop", 12},
    .size = {224, 112},
    .times = {1.207, 0.077, 6},
    .driver = slalom,
    .stage = stage_chain,
    .gauges = {{"chain's widest gap (mm)", read_chain, .limit = 15, .faults = {&late_chain}}}};

/* Over the jump the chain goes slack, and falls. */
static const study the_tow_chain_stays_whole_over_the_jump = {
    .route = {"tow-truck", "jump", 19},
    .size = {224, 112},
    .cue = is_airborne,
    .times = {0.057, 0.237, 8},
    .stage = stage_chain,
    .gauges = {{"chain's widest gap (mm)", read_chain, .limit = 15, .faults = {&late_chain}}}};

RUN_TESTS(STUDY_TESTS(the_hub_stays_in_its_arch_round_the_loop),
          STUDY_TESTS(a_spinning_wheel_keeps_its_size),
          STUDY_TESTS(the_body_keeps_its_size_round_the_loop),
          STUDY_TESTS(the_trailer_stays_on_its_hitch),
          STUDY_TESTS(the_trailer_stays_on_its_hitch_over_the_jump),
          STUDY_TESTS(the_tow_chain_stays_whole),
          STUDY_TESTS(the_tow_chain_stays_whole_over_the_jump))
