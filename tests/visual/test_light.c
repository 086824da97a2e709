/* Light changes smoothly, and particles leave even trails. */
#include "survey.h"

#define TRAIL_RATE 25 /* particles a second: no multiple of a tick rate but 5 */
#define TRAIL_SPOTS 6 /* how many of the newest particles are measured */

/* Returns a logarithm, so that differences are percentages, however dark the art is. */
static reading read_light(const take *drive, const shot *seen) {
    (void)drive;
    float light = NAN;
    assert_ok(tsp_measure_light(seen->picture, seen->picture->viewport, &light, NULL));
    return (reading){.value = 100 * logf(light)};
}

/* Looks straight down at the road, under the game's own sky. */
static void look_down(const take *drive, tsp_pass *pass, tsp_mat4 frame, float ahead,
                      float height) {
    look_orthographic(pass, frame, AT(0, 0, ahead), AT(0, 5, 0), AT(1, 0, 0), height);
    pass->sky = drive->play->sky;
}

#define DUSK_TIME 0.507 /* s, where every frame rate has a frame */

static void switch_to_night(take *drive) {
    drive->play->daytime = drive->time > DUSK_TIME + 1e-6 ? TSP_DAYTIME_NIGHT : TSP_DAYTIME_NOON;
}

static void stage_dusk(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    look_down(drive, pass, start_of(drive), -12, 8);
}

static void set_sky_once_a_tick(take *drive) {
    if (tick_is_new(drive)) {
        drive->held.sky = drive->play->sky;
    }
    drive->play->sky = drive->held.sky;
}

static const fault ticked_sky = {"sky-set-once-a-tick", .tick_rate = 10,
                                 .frame = set_sky_once_a_tick};

static const study night_falls_smoothly = {
    .route = {"van", "street", 0},
    .size = {48, 32},
    .times = {DUSK_TIME + 1.0 / 6, 0.077, 5},
    .frame = switch_to_night,
    .stage = stage_dusk,
    .gauges = {
        {"light (%)", read_light, .limit = 2, .faults = {&ticked_sky}, .truth = TRUTH_UNKNOWN}}};

/* Looks at a patch of road that the headlamps are approaching. */
static void stage_beam(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    look_down(drive, pass, start_of(drive), 20, 3);
}

static const study the_headlamps_sweep_the_road_smoothly = {
    .route = {"van", "table", 22},
    .daytime = TSP_DAYTIME_NIGHT,
    .size = {32, 32},
    .times = {0.407, 0.057, 6},
    .stage = stage_beam,
    .gauges = {{"light (%)", read_light, .limit = 3, .faults = {&stepped, &unblended},
                .truth = TRUTH_UNKNOWN}}};

static const fault bunched_births = {"born-at-the-tick", .tick_rate = 10};

/* The game's dust and smoke scatter at random, so the car gets an emitter that does not. */
static void emit_trail(take *drive) {
    const tsp_scene *scene = drive->play->scene;
    tsp_emitter *source = &drive->emitter;
    source->rate = TRAIL_RATE;
    source->offset = AT(0, drive->car->bounds.high.y + 0.5, 0);
    assert_ok(tsp_particles_tick(drive->particles, drive->clock.tick_seconds));
    if (drive->injected != &bunched_births) {
        assert_ok(tsp_particles_emit(drive->particles, source, scene, chassis_of(drive, 0)));
        return;
    }
    tsp_mat4 car = tsp_node_world_matrix(scene, chassis_of(drive, 0));
    for (source->progress += TRAIL_RATE * drive->clock.tick_seconds; source->progress >= 1;
         source->progress--) {
        assert_ok(tsp_particles_spawn(drive->particles, tsp_mat4_point(&car, source->offset),
                                      AT(0, 0, 0), 0));
    }
}

/* Draws the particles as bright sparks in a dim scene, so that only they are found as spots. The
 * car drives to the left, with its centre a metre from the picture's edge. */
static void stage_trail(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    look_orthographic(pass, drawn(drive, chassis_of(drive, 0)), AT(0, 0, -5), AT(0, 5, 0),
                      AT(-1, 0, 0), 2);
    pass->sky.from_above = pass->sky.from_below = (tsp_color){0.1F, 0.1F, 0.1F, 1};
    const tsp_particle *particles;
    size_t count = tsp_particles_draw(drive->particles, drive->play->alpha, &particles);
    for (size_t i = 0; i < count; i++) {
        tsp_sprite spark = {particles[i].position, 0.2F, {2, 2, 2, 1}, 0, 1};
        tsp_draw_sprites(drive->play->renderer, &spark, 1);
    }
}

static size_t find_trail(const shot *seen, tsp_blob spots[TRAIL_SPOTS]) {
    size_t count = 0;
    assert_ok(tsp_measure_spots(seen->picture, 0.5F, spots, TRAIL_SPOTS, &count, NULL));
    return count < TRAIL_SPOTS ? count : TRAIL_SPOTS;
}

/* How far the car had driven when a particle was born. The newest has the age 0. */
static double distance_at_birth(const take *drive, const shot *seen, size_t age) {
    return take_car_at(drive, (floor(seen->time * TRAIL_RATE) - (double)age) / TRAIL_RATE).distance;
}

static reading read_spacing(const take *drive, const shot *seen) {
    tsp_blob spots[TRAIL_SPOTS];
    size_t count = find_trail(seen, spots);
    double worst = count < 3 ? NAN : 0;
    for (size_t i = 1; i < count; i++) {
        double gap = metres_per_pixel(seen) * (spots[i].x - spots[i - 1].x) -
                     (distance_at_birth(drive, seen, i - 1) - distance_at_birth(drive, seen, i));
        worst = fabs(gap) > worst ? fabs(gap) : worst;
    }
    return (reading){.value = 1e3 * worst};
}

static reading read_newest(const take *drive, const shot *seen) {
    tsp_blob spots[TRAIL_SPOTS];
    return (reading){
        .value = find_trail(seen, spots) ? 1e3 * (metres_per_pixel(seen) * spots[0].x - 1) : NAN,
        .truth =
            1e3 * (take_car_at(drive, seen->time).distance - distance_at_birth(drive, seen, 0))};
}

static void draw_particles_at_the_tick(take *drive) {
    drive->play->alpha = 0;
}

static const fault ticked_particles = {"particles-not-blended", .tick_rate = 10,
                                       .frame = draw_particles_at_the_tick};

static const study a_trail_is_evenly_spaced = {
    .route = {"van", "street", 17},
    .size = {288, 48},
    .times = {0.807, 0.077, 4},
    .tick = emit_trail,
    .stage = stage_trail,
    .gauges = {{"error in spacing (mm)", read_spacing, .limit = 25, .faults = {&bunched_births}},
               {"newest particle behind the car (mm)", read_newest, .limit = 25,
                .faults = {&ticked_particles}}}};

/* Looks behind the exhaust, where nothing shines but the flame. */
static void stage_flame(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    tsp_vec3 exhaust = tsp_car_look_fittings(drive->car->look)->exhaust;
    look_orthographic(pass, drawn(drive, chassis_of(drive, 0)),
                      tsp_vec3_add(exhaust, AT(0, 0, -0.6)), AT(0.6, 0, 0), AT(0, 1, 0), 0.6F);
}

static const study the_boost_flame_stays_on_the_exhaust = {
    .route = {"van", "street", 10},
    .driver = flat_out,
    .size = {48, 32},
    .times = {0.687, 0.077, 5},
    .stage = stage_flame,
    .gauges = {{"light (%)", read_light, .limit = 30, .faults = {&ticked_particles},
                .truth = TRUTH_SHIFTED}}};

RUN_TESTS(STUDY_TESTS(night_falls_smoothly), STUDY_TESTS(the_headlamps_sweep_the_road_smoothly),
          STUDY_TESTS(a_trail_is_evenly_spaced), STUDY_TESTS(the_boost_flame_stays_on_the_exhaust))
