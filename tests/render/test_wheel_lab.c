/* Runs the wheel_lab sample as a user would. */
#include "studio.h"
#include "support/display.h"
#include "support/files.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM TEST_PROGRAMS "/wheel_lab"

static void need_the_sample(void) {
    if (!file_exists(PROGRAM)) {
        skip_because("wheel_lab is not being built");
    }
}

static double json_number(const char *json, const char *key) {
    const char *name = text_of("\"%s\":", key);
    assert_contains(json, name);
    return strtod(strstr(json, name) + strlen(name), NULL);
}

static bool is_mark(const uint8_t *color) {
    return color[0] > 150 && color[1] < 90 && color[2] < 90;
}

static bool is_pointer(const uint8_t *color) {
    return color[0] < 100 && color[1] > 200 && color[2] > 100 && color[2] < 160;
}

/* The middle of the pixels of one colour on the wheel of a panel. The red kerb is above. */
static tsp_vec3 find_centroid(const tsp_capture *shot, int panel,
                              bool (*matches)(const uint8_t *)) {
    tsp_vec3 sum = {0};
    int width = shot->image.width / 4;
    for (int y = shot->image.height * 7 / 20; y < shot->image.height * 3 / 5; y++) {
        for (int x = 0; x < width; x++) {
            if (matches(pixel(shot, panel * width + x, y))) {
                sum = tsp_vec3_add(sum, tsp_v3((float)x, (float)y, 1));
            }
        }
    }
    assert_above(sum.z, 5);
    return tsp_vec3_scale(sum, 1 / sum.z);
}

TEST(headless_it_prints_the_errors_and_draws_the_spoke_at_the_pointer_only_with_whole_turns) {
    need_the_sample();
    run_output run = run_shell(
        "env -u DISPLAY wheel_lab --headless --seconds 6.05 --size 640x360 --shot lab.png --json");
    assert_int_equal(run.status, 0);
    assert_above(json_number(run.out, "max_wheel_turn_deg"), 180);
    assert_below(json_number(run.out, "spin"), 2);
    assert_above(json_number(run.out, "linear"), json_number(run.out, "spin"));
    assert_above(json_number(run.out, "slerp"), 170);
    assert_above(json_number(run.out, "step"), 170);

    tsp_capture shot = {0};
    uint8_t *pixels =
        stbi_load(scratch_path("lab.png"), &shot.image.width, &shot.image.height, NULL, 4);
    shot.image.pixels = pixels;
    assert_int_equal(shot.image.width, 640);
    /* Half a turn off, the spoke is about three times as far from the pointer. */
    float spin =
        tsp_vec3_distance(find_centroid(&shot, 3, is_mark), find_centroid(&shot, 3, is_pointer));
    float slerp =
        tsp_vec3_distance(find_centroid(&shot, 1, is_mark), find_centroid(&shot, 1, is_pointer));
    assert_above(slerp, 2 * spin);
    stbi_image_free(pixels);
}

TEST(a_narrow_panel_holds_the_whole_wheel) {
    need_the_sample();
    assert_int_equal(
        run_shell("wheel_lab --headless --seconds 0 --size 700x700 --shot tall.png").status, 0);
    tsp_capture shot = {0};
    uint8_t *pixels =
        stbi_load(scratch_path("tall.png"), &shot.image.width, &shot.image.height, NULL, 4);
    shot.image.pixels = pixels;
    /* From the spoke's middle to the pointer is over half a radius, and a panel is 175 wide. */
    assert_below(
        tsp_vec3_distance(find_centroid(&shot, 3, is_mark), find_centroid(&shot, 3, is_pointer)),
        45);
    stbi_image_free(pixels);
}

TEST(mistakes_exit_2_with_the_cause) {
    need_the_sample();
    const char *const cases[][2] = {
        {"--tps 0", "--tps"}, {"--car lorry --headless", "lorry"}, {"", "--headless"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_output run = run_shell("env -u DISPLAY wheel_lab %s", cases[i][0]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

TEST(its_window_takes_keys_resizes_and_quits) {
    need_the_sample();
    display screen;
    display_open(&screen);
    const char *path = scratch_path("window.png");
    const char *program = PROGRAM;
    display_start(&screen, "wheel_lab at 10 ticks/s",
                  (const char *[]){program, "--size", "320x180", "--json", "--shot", path, NULL});
    XDOTOOL(&screen, "key", "--delay", "80", "Right", "Right", "Right", "b", "Up", "Tab");
    display_await_title(&screen, "at 30 ticks/s");
    XDOTOOL(&screen, "windowsize", "--sync", screen.window, "400", "240", "key", "z", "Left");
    display_await_title(&screen, "at 20 ticks/s");
    XDOTOOL(&screen, "key", "Escape");
    assert_near(json_number(display_await_exit(&screen), "tps"), 20, 0);
    display_close(&screen);

    int width = 0;
    int height = 0;
    assert_true(stbi_info(path, &width, &height, NULL));
    assert_int_equal(width, 400);
    assert_int_equal(height, 240);
}

RUN_TESTS(
    cmocka_unit_test(
        headless_it_prints_the_errors_and_draws_the_spoke_at_the_pointer_only_with_whole_turns),
    cmocka_unit_test(a_narrow_panel_holds_the_whole_wheel),
    cmocka_unit_test(mistakes_exit_2_with_the_cause),
    cmocka_unit_test(its_window_takes_keys_resizes_and_quits))
