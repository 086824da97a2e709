/* Teleports and cuts leave no streak, and lenses change smoothly. */
#include "survey.h"

#include <stdlib.h>
#include <string.h>

#define CUT_TIME 0.8 /* s, between two ticks at every rate */
/* The first picture is just before the cut, and the last is past the longest tick after it. */
#define ROUND_THE_CUT .act_time = CUT_TIME, .times = {CUT_TIME - 0.007, 0.055, 5}

/* The drawn time as a fraction of the tick that has the cut: under 0 before it, over 1 after it. */
static float fraction_of_cut_tick(const take *drive) {
    return (float)((drive->time - CUT_TIME) / drive->clock.tick_seconds);
}

static double streak_of(const take *drive, const shot *seen, uint32_t id) {
    float pixels = NAN;
    tsp_measure_streak(drive->shots[0].picture, seen->picture,
                       drive->shots[drive->plan->times.count - 1].picture, id, &pixels, NULL);
    return pixels;
}

static void respawn(take *drive) {
    game_go_to(drive->play, NULL);
}

/* The fault of interpolating every node from its place before the teleport to its place after. */
static void blend_across_the_cut(take *drive) {
    size_t count = drive->play->frame.count;
    float fraction = fraction_of_cut_tick(drive);
    if (fraction < 0) {
        free(drive->held.matrices);
        drive->held.matrices =
            memcpy(malloc(count * sizeof(tsp_mat4)), drive->matrices, count * sizeof(tsp_mat4));
    }
    for (size_t i = 0; fraction < 1 && i < count; i++) {
        drive->matrices[i] = blend_entries(drive->held.matrices[i], drive->matrices[i], fraction);
    }
}

static const fault blended_teleport = {"teleport-blended", .tick_rate = 10,
                                       .frame = blend_across_the_cut};

static void stage_respawn(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    look_orthographic(pass, start_of(drive), AT(0, 0, 1), AT(0, 8, 0), AT(1, 0, 0), 6);
    tsp_mat4 parts[] = {
        drawn(drive, chassis_of(drive, 0)), {{0}}, drawn(drive, chassis_of(drive, 1))};
    tsp_mat4 links[TSP_CHAIN_LINKS];
    tsp_car_look_lay_chain(drive->car->look, &parts[0], &parts[2], links);
    parts[1] = links[TSP_CHAIN_LINKS / 2];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        draw_pin(drive, pass, (int)i, tsp_mat4_point(&parts[i], AT(0, 0, 0)), 0);
    }
}

/* The mean streak of the truck, its chain and the towed car. It is NaN if any is not in view. */
static reading read_streaks(const take *drive, const shot *seen) {
    double pixels = 0;
    for (int i = 0; i < 3; i++) {
        pixels += streak_of(drive, seen, PIN(i));
    }
    return (reading){.value = pixels * metres_per_pixel(seen) / 3};
}

static const study a_respawn_leaves_no_streak = {
    .route = {"tow-truck", "street", 12},
    .size = {224, 48},
    ROUND_THE_CUT,
    .act = respawn,
    .stage = stage_respawn,
    .gauges = {
        {"streak (m)", read_streaks, .limit = 0.15, .faults = {&blended_teleport}},
        {"pixels that differ (%)", read_difference, .limit = 0.5, .faults = {&blended_teleport}}}};

static void go_to_the_jump(take *drive) {
    size_t index = 0;
    while (strcmp(game_scene_at(index)->name, "jump") != 0) {
        index++;
    }
    game_go_to(drive->play, game_scene_at(index));
}

/* The fault of a chase camera that is not restarted when its car teleports. */
static void chase_through_the_cut(take *drive) {
    if (!drive->chase.started) {
        drive->chase = drive->play->camera.chase;
    }
    tsp_pose car = tsp_node_drawn_pose(drive->play->scene, chassis_of(drive, 0));
    drive->play->view = tsp_chase_follow(&drive->chase, car, drive->clock.frame_seconds);
}

static const fault swinging_camera = {"chase-not-restarted", .tick_rate = 10,
                                      .frame = chase_through_the_cut};

static void draw_marker(tsp_vec3 place, float radius, int number) {
    tsp_pose pose = {place, tsp_quat_identity(), {radius, radius, radius}};
    draw_ball(pose, tsp_rgb(0xff30d0), PIN(number));
}

/* Draws a ball over the car's tail. It is centred only when the camera is straight behind the car.
 */
static void stage_tail(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    pass->view.lens.far_plane = 40;
    tsp_bounds body = drive->car->bounds;
    draw_marker(drawn_point(drive, chassis_of(drive, 0), AT(0, body.high.y + 0.4, body.low.z)),
                0.3F, 0);
}

static reading read_off_centre(const take *drive, const shot *seen) {
    return (reading){.value = measure_id(seen, PIN(0)).x, .truth = drive->plan->size.width / 2.0};
}

static const study the_chase_camera_cuts_with_its_car = {
    .route = {"van", "street", 17},
    .size = {96, 64},
    ROUND_THE_CUT,
    .act = go_to_the_jump,
    .stage = stage_tail,
    .gauges = {
        {"tail off centre (pixels)", read_off_centre, .limit = 1, .faults = {&swinging_camera}},
        {"pixels that differ (%)", read_difference, .limit = 1, .faults = {&swinging_camera}}}};

/* A point near the start. The game's own cameras move each frame, so the studies of cameras that
 * move each tick place one here. */
static tsp_vec3 near_start(const take *drive, tsp_vec3 offset) {
    tsp_mat4 start = start_of(drive);
    return tsp_mat4_point(&start, offset);
}

static const fault forgotten_cut = {"cut-left-out", .tick_rate = 10};

/* Moves the camera to a second position at CUT_TIME, and tells the scene that it is a cut. */
static void cut_between_two_views(take *drive, double time) {
    tsp_scene *scene = drive->play->scene;
    bool second = time > CUT_TIME + 1e-6;
    assert_ok(tsp_camera_aim(scene, &drive->camera, near_start(drive, AT(second ? -4 : 4, 6, 22)),
                             near_start(drive, AT(second ? 4 : -4, 0, 10)), AT(0, 1, 0)));
    if (lround((time - CUT_TIME) * STEP_RATE) == 1 && drive->injected != &forgotten_cut) {
        assert_ok(tsp_camera_cut(scene, &drive->camera));
    }
}

static void stage_ticked_camera(take *drive, shot *seen, tsp_pass *pass) {
    (void)seen;
    pass->view = tsp_camera_view(drive->play->scene, &drive->camera);
    pass->view.lens.far_plane = 30;
    draw_marker(near_start(drive, AT(0, 3, 6)), 0.7F, 0);
}

static reading read_landmark_streak(const take *drive, const shot *seen) {
    return (reading){.value = streak_of(drive, seen, PIN(0))};
}

static const study no_frame_lies_between_two_shots = {
    .route = {"van", "street", 12},
    .size = {96, 64},
    ROUND_THE_CUT,
    .step = cut_between_two_views,
    .stage = stage_ticked_camera,
    .gauges = {{"landmark's streak (pixels)", read_landmark_streak, .limit = 0.5,
                .faults = {&forgotten_cut}}}};

/* The field of view is measured from a ruler: a flat, upright shape of known height in the middle
 * of the picture. */
#define RULER_DISTANCE 1.0 /* m */

static double ruler_height(double degrees) {
    return 2 * RULER_DISTANCE * tan(degrees * TSP_DEGREE / 2);
}

#define RULER_DEGREES 48

static void stage_ruler(take *drive, shot *seen, tsp_pass *pass) {
    (void)drive, (void)seen;
    pass->view.lens.far_plane = 20;
    tsp_vec3 ahead = tsp_quat_rotate(pass->view.rotation, AT(0, 0, RULER_DISTANCE));
    tsp_pose ruler = {tsp_vec3_add(pass->view.position, ahead), pass->view.rotation,
                      AT(1, ruler_height(RULER_DEGREES) / 2, 1e-4)};
    draw_ball(ruler, tsp_rgb(0xff30d0), PIN(0));
}

static double fov_in(const shot *seen) {
    float fov = NAN;
    tsp_measure_fov(seen->picture, PIN(0), (float)ruler_height(RULER_DEGREES), &fov, NULL);
    return fov / TSP_DEGREE;
}

static reading read_chase_fov(const take *drive, const shot *seen) {
    (void)drive;
    return (reading){.value = fov_in(seen)};
}

static void set_lens_once_a_tick(take *drive) {
    if (tick_is_new(drive)) {
        drive->held.view = drive->play->view;
    }
    drive->play->view.lens = drive->held.view.lens;
}

static const fault ticked_lens = {"lens-set-once-a-tick", .tick_rate = 5,
                                  .frame = set_lens_once_a_tick};

/* The picture is tall and thin, to give many pixels per degree cheaply. */
static const study the_view_narrows_smoothly_as_the_car_slows = {
    .route = {"van", "street", 22},
    .size = {8, 1400},
    .times = {1.287, 0.047, 4},
    .driver = brake_hard,
    .stage = stage_ruler,
    .gauges = {{"field of view (°)", read_chase_fov, .limit = 0.2, .faults = {&ticked_lens},
                .truth = TRUTH_UNKNOWN}}};

static double zoom_degrees(double time) {
    return 60 + 30 * time;
}

static void follow_and_zoom(take *drive, double time) {
    tsp_dvec3 car = tsp_vehicle_get_state(drive->car->vehicle).position;
    tsp_lens lens = tsp_default_lens();
    lens.fov = (float)(zoom_degrees(time) * TSP_DEGREE);
    assert_ok(tsp_camera_set_lens(drive->play->scene, &drive->camera, lens));
    assert_ok(tsp_camera_aim(drive->play->scene, &drive->camera, near_start(drive, AT(4, 4, 12)),
                             AT(car.x, car.y, car.z), AT(0, 1, 0)));
}

static void stage_zoom(take *drive, shot *seen, tsp_pass *pass) {
    pass->view = tsp_camera_view(drive->play->scene, &drive->camera);
    stage_ruler(drive, seen, pass);
}

static reading read_zoom(const take *drive, const shot *seen) {
    (void)drive;
    return (reading){.value = fov_in(seen), .truth = zoom_degrees(seen->time)};
}

static const study a_ticked_lens_zooms_evenly = {
    .route = {"van", "street", 12},
    .size = {8, 1400},
    .times = {0.507, 0.077, 4},
    .step = follow_and_zoom,
    .stage = stage_zoom,
    .gauges = {{"field of view (°)", read_zoom, .limit = 0.3, .faults = {&unblended}}}};

RUN_TESTS(STUDY_TESTS(a_respawn_leaves_no_streak), STUDY_TESTS(the_chase_camera_cuts_with_its_car),
          STUDY_TESTS(no_frame_lies_between_two_shots),
          STUDY_TESTS(the_view_narrows_smoothly_as_the_car_slows),
          STUDY_TESTS(a_ticked_lens_zooms_evenly))
