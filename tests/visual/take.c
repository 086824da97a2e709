/* Plays Truck Town as its main loop does, but renders only the frames that are to be measured. */
#include "study.h"

#include <truespin/builder.h>

#include <stdlib.h>
#include <string.h>

static const fault none = {.name = "none"};

/* One renderer serves the program, so that each shader is compiled once. One game serves a study,
 * and is rewound for each take. */
static struct {
    tsp_window *window;
    tsp_renderer *renderer;
    tsp_mesh_id ball;
    tsp_material_id matt;
    const study *plan;
    tsp_target *target;
    game *play;
    game at_start;
    void *snapshot;
    size_t snapshot_size;
    double cue_time; /* s */
} fixture;

static void close_game(void) {
    if (fixture.play) {
        game_destroy(fixture.play);
        tsp_target_destroy(fixture.target);
        free(fixture.snapshot);
    }
}

static void close_fixture(void) {
    close_game();
    tsp_renderer_destroy(fixture.renderer);
    tsp_window_destroy(fixture.window);
}

static void open_fixture(void) {
    tsp_window_def window = tsp_default_window_def();
    window.offscreen = true;
    window.width = window.height = 8;
    assert_ok(tsp_window_create(&window, &fixture.window, NULL));
    tsp_renderer_def def = tsp_default_renderer_def();
    def.samples = 1;
    def.shadow_size = 256;
    def.soft_shadows = false;
    assert_ok(tsp_renderer_create(fixture.window, &def, &fixture.renderer, NULL));
    atexit(close_fixture);

    tsp_builder *builder = sample_builder();
    tsp_builder_sphere(builder, 1, 16);
    fixture.ball = sample_upload(builder, fixture.renderer);
    tsp_builder_destroy(builder);
    fixture.matt = sample_material(fixture.renderer, 1, 0, 1);
}

static void open_game(const study *plan) {
    if (!fixture.window) {
        open_fixture();
    }
    close_game();
    game_def def = game_default_def();
    def.car = plan->route.car;
    def.scene = plan->route.scene;
    def.traffic = plan->traffic;
    fixture.plan = plan;
    fixture.cue_time = 0;
    fixture.play = game_create(&def, fixture.renderer);
    fixture.play->daytime = (int)plan->daytime;
    fixture.play->camera.kind = (int)plan->camera;
    tsp_placement rolling = fixture.play->start;
    rolling.speed = plan->route.speed;
    assert_ok(tsp_vehicle_place(fixture.play->cars[0]->vehicle, rolling, NULL));
    if (plan->driver) {
        tsp_vehicle_set_driver(fixture.play->cars[0]->vehicle, plan->driver, (void *)plan);
    }
    fixture.at_start = *fixture.play;
    fixture.snapshot_size = tsp_world_snapshot_size(fixture.play->world);
    fixture.snapshot = malloc(fixture.snapshot_size);
    assert_ok(tsp_world_save(fixture.play->world, fixture.snapshot, fixture.snapshot_size));
    assert_ok(tsp_target_create(fixture.renderer,
                                (tsp_extent){plan->size.width, plan->size.height, 1},
                                &fixture.target, NULL));
}

static void rewind_game(const fault *injected) {
    game *play = fixture.play;
    tsp_effects_destroy(play->effects);
    *play = fixture.at_start;
    assert_ok(tsp_effects_create(NULL, &play->effects, NULL));
    assert_ok(tsp_scene_set_method(play->scene, injected->method));
    tsp_scene_set_interpolation(play->scene, !injected->unblended);
    /* Restore inside a tick, so that the scene's nodes for dials and rotors are reset too. */
    assert_ok(tsp_scene_begin_tick(play->scene, 1));
    assert_ok(tsp_world_restore(play->world, fixture.snapshot, fixture.snapshot_size, NULL));
    for (size_t i = 0; i < play->car_count; i++) {
        tsp_drawn_car_tick(play->cars[i]);
    }
    assert_ok(tsp_scene_end_tick(play->scene));
}

/* Records the car's state. `turned` is an estimate of the wheel's total angle, which decides how
 * many whole turns to add to its wrapped angle. */
static void log_step(take *drive, double turned) {
    tsp_vehicle_state car = tsp_vehicle_get_state(drive->car->vehicle);
    tsp_wheel_state wheel = tsp_vehicle_get_wheel(drive->car->vehicle, 0);
    assert_below((double)drive->step_count, MAX_STEPS - 1);
    drive->steps[drive->step_count++] =
        (car_sample){car.speed, car.distance, turned + remainder(wheel.angle - turned, TSP_TAU),
                     wheel.pose.position.y};
}

static void on_step(void *user, const tsp_vehicle *vehicle, double time) {
    take *drive = user;
    log_step(drive, drive->steps[drive->step_count - 1].wheel_angle +
                        tsp_vehicle_get_wheel(vehicle, 0).omega / STEP_RATE);
    if (drive->plan->step) {
        drive->plan->step(drive, time);
    }
}

car_sample take_car_at(const take *drive, double time) {
    size_t step = (size_t)(time * STEP_RATE);
    assert_true(step + 1 < drive->step_count);
    const car_sample *a = &drive->steps[step];
    const car_sample *b = a + 1;
    double t = time * STEP_RATE - (double)step;
    return (car_sample){a->speed + t * (b->speed - a->speed),
                        a->distance + t * (b->distance - a->distance),
                        a->wheel_angle + t * (b->wheel_angle - a->wheel_angle),
                        a->wheel_rise + t * (b->wheel_rise - a->wheel_rise)};
}

static void play_frame(take *drive, double seconds) {
    const study *plan = drive->plan;
    game *play = drive->play;
    for (int due = tsp_clock_advance(&drive->clock, seconds); due > 0; due--) {
        if (plan->act && fabs(tsp_world_time(play->world) - plan->act_time) < 1e-6) {
            plan->act(drive);
        }
        game_tick(play, drive->clock.tick_seconds);
        if (plan->tick) {
            plan->tick(drive);
        }
    }
    drive->time = tsp_clock_drawn_time(&drive->clock);
    if (plan->frame) {
        plan->frame(drive);
    }
    game_update(play, tsp_clock_alpha(&drive->clock), drive->clock.frame_seconds);
    if (drive->injected->frame) {
        size_t size = play->frame.count * sizeof(tsp_mat4);
        drive->matrices = drive->matrices ? drive->matrices : malloc(size);
        play->frame.matrices = memcpy(drive->matrices, play->frame.matrices, size);
        drive->injected->frame(drive);
    }
}

/* Renders the present frame, and keeps its picture. */
static void shoot(take *drive, shot *seen) {
    seen->time = drive->time;
    tsp_renderer_begin_frame(fixture.renderer);
    tsp_pass pass = game_draw(drive->play);
    pass.target = fixture.target;
    pass.data = true;
    pass.shadow_distance = 0;
    pass.spin_blur = drive->plan->blurs;
    drive->plan->stage(drive, seen, &pass);
    tsp_renderer_render(fixture.renderer, &pass);
    tsp_target_finish(fixture.target, false);
    assert_ok(tsp_capture_create(fixture.renderer, fixture.target, &seen->picture, NULL));
    assert_ok(tsp_renderer_end_frame(fixture.renderer, NULL));
    seen->expected = seen->picture;
}

/* Plays until the study's cue holds, and records that time. */
static void find_cue(const study *plan) {
    rewind_game(&none);
    for (int step = 0; !plan->cue(fixture.play->cars[0]->vehicle); step++) {
        assert_below(step, MAX_STEPS);
        game_tick(fixture.play, 1.0 / STEP_RATE);
    }
    fixture.cue_time = tsp_world_time(fixture.play->world);
}

take *take_film(const study *plan, int tick_rate, int frame_rate, const fault *injected) {
    injected = injected ? injected : &none;
    if (fixture.plan != plan) {
        open_game(plan);
        if (plan->cue) {
            find_cue(plan);
        }
    }
    rewind_game(injected);
    take *drive = malloc(sizeof *drive);
    *drive = (take){plan, injected, fixture.play, fixture.play->cars[0], .frame_rate = frame_rate};
    assert_ok(tsp_clock_init(&drive->clock, tick_rate));
    assert_ok(tsp_camera_create(fixture.play->scene, TSP_NO_NODE, &drive->camera));
    tsp_particles_def particles = tsp_default_particles_def();
    assert_ok(tsp_particles_create(&particles, &drive->particles, NULL));
    log_step(drive, 0);
    tsp_vehicle_set_observer(drive->car->vehicle, on_step, drive);

    /* The first frame is short, so that one falls on the study's start at any frame rate. */
    double start = fixture.cue_time + plan->times.start;
    long frame = -(long)(start * frame_rate);
    play_frame(drive, start + (double)frame / frame_rate - tsp_clock_drawn_time(&drive->clock));
    for (int i = 0; i < plan->times.count; i++) {
        for (; frame < lround(i * plan->times.gap * frame_rate); frame++) {
            play_frame(drive, 1.0 / frame_rate);
        }
        assert_near(drive->time, start + (double)frame / frame_rate, 1e-9);
        shoot(drive, &drive->shots[i]);
    }
    tsp_vehicle_set_observer(drive->car->vehicle, NULL, NULL);
    assert_ok(tsp_node_destroy(fixture.play->scene, drive->camera.node));
    return drive;
}

void take_destroy(take *drive) {
    if (drive) {
        for (int i = 0; i < MAX_SHOTS; i++) {
            tsp_capture_destroy(drive->shots[i].picture);
        }
        tsp_particles_destroy(drive->particles);
        free(drive->matrices);
        free(drive->held.matrices);
        free(drive);
    }
}

void draw_ball(tsp_pose pose, tsp_color color, uint32_t id) {
    tsp_item item = tsp_item_of(fixture.ball, fixture.matt);
    item.matrix = tsp_pose_matrix(pose);
    item.tint = color;
    item.id = id;
    item.casts_shadow = false;
    tsp_draw(fixture.renderer, &item);
}
