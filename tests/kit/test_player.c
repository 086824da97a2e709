/* Tests the player's controls, menu, camera and sound, with a car on flat ground. */
#include "support/check.h"
#include <truespin/camera_rig.h>
#include <truespin/input.h>
#include <truespin/sound.h>
#include <truespin/tick_settings.h>

#include <truespin/body.h>
#include <truespin/ground.h>
#include <truespin/pixels.h>
#include <truespin/sketch.h>

#define AL_ALEXT_PROTOTYPES
#include <AL/alext.h>
#include <stdlib.h>

#define SAMPLE_RATE 22050

static tsp_drawn_car *car_on_a_plane(float speed) {
    tsp_world_def def = tsp_default_world_def();
    tsp_world *world = NULL;
    tsp_drawn_car *car = NULL;
    assert_ok(tsp_scene_create(NULL, &def.scene, NULL));
    assert_ok(tsp_world_create(&def, &world, NULL));
    assert_ok(tsp_ground_create(world, NULL, NULL, NULL));
    assert_ok(tsp_drawn_car_load(world, NULL, "van", NULL, 0, (tsp_placement){.speed = speed}, &car,
                                 NULL));
    return car;
}

static void destroy_car_and_world(tsp_drawn_car *car) {
    tsp_world *world = car->world;
    tsp_scene *scene = car->scene;
    tsp_drawn_car_destroy(car);
    tsp_world_destroy(world);
    tsp_scene_destroy(scene);
}

static void tick(tsp_drawn_car *car, double seconds) {
    assert_ok(tsp_scene_begin_tick(car->scene, seconds));
    assert_ok(tsp_world_tick(car->world, seconds));
    tsp_drawn_car_tick(car);
    assert_ok(tsp_scene_end_tick(car->scene));
    assert_ok(tsp_scene_update(car->scene, 1));
}

static void open_headless(tsp_loop *app, double tps, double fps) {
    tsp_loop_def options = tsp_default_loop_def();
    options.headless = true;
    options.size[0] = options.size[1] = 16;
    options.tps = tps;
    options.fps = fps;
    options.seconds = 3;
    assert_ok(tsp_loop_open(app, &options, NULL));
}

/* Holds W from frame `down` to frame `up`, at 240 frames a second, and returns the car's speed
 * after 4 s. */
static float speed_after_press(double tps, uint64_t down, uint64_t up) {
    tsp_loop app;
    open_headless(&app, tps, 240);
    tsp_drawn_car *car = car_on_a_plane(5);
    tsp_input input = {.bindings = tsp_default_bindings(0, 1)};
    while (tsp_loop_next_frame(&app)) {
        tsp_input_read(&input, &app, car->world, car->vehicle, false);
        assert_ok(tsp_input_send(&input, car->vehicle));
        for (int i = 0; i < app.ticks_due; i++) {
            tick(car, app.clock.tick_seconds);
        }
        if (app.frames == down) {
            tsp_key_inject(app.window, 'W', true);
        }
        if (app.frames == up) {
            tsp_key_inject(app.window, 'W', false);
        }
    }
    while (tsp_world_time(car->world) < 3.999) {
        tick(car, app.clock.tick_seconds);
    }
    float speed = tsp_vehicle_get_state(car->vehicle).speed;
    destroy_car_and_world(car);
    tsp_loop_close(&app);
    return speed;
}

TEST(a_press_shorter_than_a_tick_acts_for_as_long_as_it_was_held) {
    float coasting = speed_after_press(1, 0, 0);
    assert_above(speed_after_press(1, 100, 100), coasting + 0.02); /* within one frame */
    float gain = speed_after_press(60, 100, 172) - coasting;
    assert_above(gain, 0.3);
    assert_near(speed_after_press(1, 100, 172) - coasting, gain, 0.15 * gain);
}

/* Taps a key, and runs one frame of the settings menu. */
static void press_key(tsp_loop *app, tsp_tick_settings *settings, tsp_menu *list, tsp_scene *scene,
                      int key) {
    tsp_key_inject(app->window, key, true);
    tsp_key_inject(app->window, key, false);
    assert_true(tsp_loop_next_frame(app));
    tsp_menu_begin(list, app);
    tsp_tick_settings_update(settings, list, app, scene);
}

TEST(the_menu_and_the_keys_change_the_rate_the_method_and_the_clock) {
    tsp_loop app;
    open_headless(&app, 10, 60);
    tsp_drawn_car *car = car_on_a_plane(0);
    tsp_tick_settings settings = {.interpolation = true, .shortcuts = true};
    tsp_menu list = {0};
    static const int keys[] = {TSP_KEY_TAB, TSP_KEY_LEFT, TSP_KEY_DOWN,   TSP_KEY_RIGHT,
                               'M',         TSP_KEY_DOWN, TSP_KEY_DOWN,   TSP_KEY_ENTER,
                               'Z',         'Z',          TSP_KEY_ESCAPE, TSP_KEY_ENTER};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        press_key(&app, &settings, &list, car->scene, keys[i]);
    }
    assert_near(app.def.tps, 5, 0);
    assert_string_equal(settings.summary, "slerp, extrapolated, 1/4 speed");
    assert_int_equal(tsp_node_mode(car->scene, tsp_vehicle_node(car->vehicle)),
                     TSP_MODE_EXTRAPOLATE);
    for (int i = 0; i < 24; i++) {
        press_key(&app, &settings, &list, car->scene, i < 5 ? '-' : '=');
        assert_between(app.def.tps, 1, i == 4 ? 1 : 240);
    }
    assert_near(app.def.tps, 240, 0);
    press_key(&app, &settings, &list, car->scene, '.');
    assert_true(app.clock.paused && app.clock.step_wanted);
    destroy_car_and_world(car);
    tsp_loop_close(&app);
}

TEST(the_menu_fits_a_narrow_window) {
    tsp_loop_def options = tsp_default_loop_def();
    options.headless = true;
    options.size[0] = options.size[1] = 200;
    tsp_loop app;
    assert_ok(tsp_loop_open(&app, &options, NULL));
    tsp_menu list = {.open = true};
    tsp_menu_row(&list, "Row", "on");
    tsp_renderer_begin_frame(app.renderer);
    tsp_menu_draw(&list, app.renderer);
    assert_ok(tsp_loop_end_picture(&app));
    tsp_capture *capture = NULL;
    assert_ok(tsp_capture_create(app.renderer, NULL, &capture, NULL));
    float margin;
    float inside;
    assert_ok(tsp_measure_light(capture, (tsp_rect){0, 0, 12, 200}, &margin, NULL));
    assert_ok(tsp_measure_light(capture, (tsp_rect){70, 62, 20, 8}, &inside, NULL));
    assert_near(margin, 0, 0);
    assert_above(inside, 0.3);
    tsp_capture_destroy(capture);
    tsp_loop_close(&app);
}

TEST(the_view_widens_with_speed_and_stays_on_the_cars_side_of_a_wall) {
    for (int kind = TSP_CAMERA_CHASE; kind <= TSP_CAMERA_OVERHEAD; kind++) {
        if (kind == TSP_CAMERA_TRACKSIDE) {
            continue;
        }
        float fov[2];
        for (int fast = 0; fast < 2; fast++) {
            tsp_drawn_car *car = car_on_a_plane(40 * (float)fast);
            tick(car, 0.1);
            fov[fast] = tsp_camera_rig_follow(&(tsp_camera_rig){.kind = kind}, car, 0.1).lens.fov;
            destroy_car_and_world(car);
        }
        assert_above(fov[1] - fov[0], 10 * TSP_DEGREE);
    }
    tsp_drawn_car *car = car_on_a_plane(0);
    tsp_shape slab = tsp_box_shape(TSP_AT(20, 20, 1));
    tsp_body_def wall = tsp_default_body_def();
    wall.kind = TSP_BODY_STATIC;
    wall.shapes = &slab;
    wall.shape_count = 1;
    wall.position.z = -4.5;
    assert_ok(tsp_body_create(car->world, &wall, &(tsp_body_id){0}, NULL));
    tick(car, 0.1);
    assert_between(tsp_camera_rig_follow(&(tsp_camera_rig){0}, car, 0.1).position.z, -4, -3);
    destroy_car_and_world(car);
}

/* Renders the next half second of sound, and returns its amplitude at one frequency. */
static double amplitude_at(ALCdevice *device, double hz) {
    static float samples[SAMPLE_RATE / 2];
    size_t count = COUNT_OF(samples);
    alcRenderSamplesSOFT(device, samples, (ALCsizei)count / 4); /* while gains settle */
    alcRenderSamplesSOFT(device, samples, (ALCsizei)count);
    double sine = 0;
    double cosine = 0;
    for (size_t i = 0; i < count; i++) {
        sine += samples[i] * sin(TSP_TAU * hz * (double)i / SAMPLE_RATE);
        cosine += samples[i] * cos(TSP_TAU * hz * (double)i / SAMPLE_RATE);
    }
    return 2 * hypot(sine, cosine) / (double)count;
}

/* Renders the next tenth of a second of sound, and returns its largest sample. */
static float peak_amplitude(ALCdevice *device) {
    float samples[SAMPLE_RATE / 10];
    alcRenderSamplesSOFT(device, samples, COUNT_OF(samples));
    float peak = 0;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        peak = fmaxf(peak, fabsf(samples[i]));
    }
    return peak;
}

/* Opens the sound on a loopback device, whose output the test can read. */
static tsp_sound *open_loopback_sound(ALCdevice **device) {
    static const ALCint format[] = {ALC_FORMAT_CHANNELS_SOFT,
                                    ALC_MONO_SOFT,
                                    ALC_FORMAT_TYPE_SOFT,
                                    ALC_FLOAT_SOFT,
                                    ALC_FREQUENCY,
                                    SAMPLE_RATE,
                                    0};
    *device = alcLoopbackOpenDeviceSOFT(NULL);
    tsp_sound_def def = tsp_default_sound_def();
    def.device = *device;
    def.attributes = format;
    tsp_sound *mixer = NULL;
    assert_ok(tsp_sound_create(&def, &mixer, NULL));
    assert_non_null(mixer);
    return mixer;
}

TEST(the_engine_fires_twice_a_turn_and_the_horn_and_tyres_are_heard_when_they_should_be) {
    ALCdevice *device;
    tsp_sound *mixer = open_loopback_sound(&device);
    tsp_drawn_car *car = car_on_a_plane(30);
    tick(car, 0.1);
    double firing = 2 * tsp_vehicle_get_state(car->vehicle).rpm / 60;
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 1, .time_scale = 1, .horn = false});
    assert_above(amplitude_at(device, firing), 8 * amplitude_at(device, 1.25 * firing));
    double quiet_horn = amplitude_at(device, 440);
    double quiet_tyres = amplitude_at(device, 920);
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 1, .time_scale = 1, .horn = true});
    assert_above(amplitude_at(device, 440), 8 * quiet_horn);

    assert_ok(tsp_vehicle_set_controls(car->vehicle, (tsp_controls){.handbrake = 1}));
    tick(car, 0.5);
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 1, .time_scale = 1, .horn = false});
    assert_above(amplitude_at(device, 1.1 * 920) + amplitude_at(device, 1.1 * 933),
                 4 * quiet_tyres);
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 1, .time_scale = 0, .horn = true});
    assert_below(amplitude_at(device, 440), 1e-5);
    tsp_sound_destroy(mixer);
    destroy_car_and_world(car);
}

TEST(another_car_is_half_as_loud_at_twice_the_distance) {
    ALCdevice *device;
    tsp_sound *earlier = open_loopback_sound(&device);
    tsp_sound *mixer = open_loopback_sound(&device);
    tsp_sound_destroy(earlier); /* as when one game replaces another */
    tsp_drawn_car *car = car_on_a_plane(0);
    double horn[2];
    for (int far = 0; far < 2; far++) {
        tsp_sound_mix mix = {1, 1, true, {0, 0, far ? 40 : 20}};
        tsp_sound_update(mixer, TSP_SOUND_CHANNELS - 1, car, mix);
        horn[far] = amplitude_at(device, 440);
    }
    assert_near(horn[1] / horn[0], 0.5, 0.02);
    tsp_sound_silence(mixer);
    assert_below(amplitude_at(device, 440), 1e-5);
    tsp_sound_destroy(mixer);
    destroy_car_and_world(car);
}

TEST(a_landing_is_heard_when_the_picture_reaches_it) {
    ALCdevice *device;
    tsp_sound *mixer = open_loopback_sound(&device);
    tsp_drawn_car *car = car_on_a_plane(0);
    assert_ok(tsp_vehicle_teleport(car->vehicle, (tsp_dvec3){0, 1.5, 0}, tsp_quat_identity(),
                                   TSP_AT(0, 0, 0)));
    tick(car, 1); /* it falls for about half of that */
    tsp_sound_tick(mixer, 0, car);
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 0.4F, .time_scale = 1, .horn = false});
    float before = peak_amplitude(device);
    tsp_sound_update(mixer, 0, car, (tsp_sound_mix){.alpha = 0.7F, .time_scale = 1, .horn = false});
    assert_above(peak_amplitude(device), 1.5 * before);
    tsp_sound_destroy(mixer);

    tsp_sound_update(NULL, 0, car, (tsp_sound_mix){.alpha = 1, .time_scale = 1, .horn = true});
    destroy_car_and_world(car);
}

RUN_TESTS(cmocka_unit_test(a_press_shorter_than_a_tick_acts_for_as_long_as_it_was_held),
          cmocka_unit_test(the_menu_and_the_keys_change_the_rate_the_method_and_the_clock),
          cmocka_unit_test(the_menu_fits_a_narrow_window),
          cmocka_unit_test(the_view_widens_with_speed_and_stays_on_the_cars_side_of_a_wall),
          cmocka_unit_test(
              the_engine_fires_twice_a_turn_and_the_horn_and_tyres_are_heard_when_they_should_be),
          cmocka_unit_test(another_car_is_half_as_loud_at_twice_the_distance),
          cmocka_unit_test(a_landing_is_heard_when_the_picture_reaches_it))
