/* A real window under Xvfb. GLFW stays connected until the program ends, so the server is left to
 * end with it. */
#include "studio.h"
#include "support/display.h"

#include <truespin/presenter.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <poll.h>
#include <stdlib.h>

static tsp_window *open_window(bool offscreen) {
    tsp_window_def def = tsp_default_window_def();
    def.title = "window under test";
    def.width = WIDTH;
    def.height = HEIGHT;
    def.offscreen = offscreen;
    tsp_window *window = NULL;
    assert_ok(tsp_window_create(&def, &window, NULL));
    return window;
}

TEST(without_a_display_a_window_fails_with_the_cause) {
    unsetenv("DISPLAY");
    tsp_window *window = NULL;
    tsp_error error;
    assert_result(tsp_window_create(NULL, &window, &error), TSP_UNAVAILABLE);
    assert_contains(error.message, "DISPLAY");
}

TEST(a_press_between_two_ticks_is_seen_by_one_frame_and_one_tick) {
    tsp_window *window = open_window(true);
    tsp_key_inject(window, TSP_PAD_A, true);
    tsp_key_inject(window, TSP_PAD_A, false);
    assert_true(tsp_window_poll(window));
    assert_int_equal(tsp_key_presses(window, TSP_PAD_A), 1);
    assert_true(tsp_window_poll(window));
    assert_int_equal(tsp_key_presses(window, TSP_PAD_A), 0);
    assert_true(tsp_key_take(window, TSP_PAD_A));
    assert_false(tsp_key_take(window, TSP_PAD_A));
    assert_false(tsp_key_take(window, TSP_KEY_COUNT));
    tsp_window_close(window);
    assert_false(tsp_window_poll(window));
    tsp_window_destroy(window);
}

TEST(dropped_files_are_reported_in_order_by_one_poll) {
    tsp_window *window = open_window(true);
    tsp_drop_inject(window, "van.ini");
    tsp_drop_inject(window, "lap.replay");
    assert_null(tsp_window_dropped(window, 0));
    tsp_window_poll(window);
    assert_string_equal(tsp_window_dropped(window, 0), "van.ini");
    assert_string_equal(tsp_window_dropped(window, 1), "lap.replay");
    assert_null(tsp_window_dropped(window, 2));
    tsp_window_poll(window);
    assert_null(tsp_window_dropped(window, 0));
    tsp_drop_inject(window, "never polled");
    tsp_window_destroy(window);
}

#define POLL_UNTIL(window, condition)                                                              \
    for (int tries = 0; tsp_window_poll(window) && !(condition); tries++) {                        \
        assert_below(tries, 3000);                                                                 \
        poll(NULL, 0, 10);                                                                         \
    }

/* Doubles the display's DPI, as a desktop's settings would. */
static void double_the_dpi(void) {
    static const unsigned char resources[] = "Xft.dpi: 192\n";
    Display *server = XOpenDisplay(NULL);
    assert_non_null(server);
    XChangeProperty(server, DefaultRootWindow(server), XA_RESOURCE_MANAGER, XA_STRING, 8,
                    PropModeReplace, resources, sizeof resources - 1);
    XCloseDisplay(server);
}

static void check_input(display *screen, tsp_window *window) {
    XDOTOOL(screen, "key", "--delay", "0", "w", "keydown", "Left");
    POLL_UNTIL(window, tsp_key_down(window, TSP_KEY_LEFT));
    assert_false(tsp_key_down(window, 'W'));
    assert_true(tsp_key_take(window, 'W'));
    assert_true(tsp_key_take(window, TSP_KEY_LEFT) && tsp_key_take(window, TSP_KEY_LEFT));
    XDOTOOL(screen, "keyup", "Left", "mousemove", "--window", screen->window, "100", "60", "click",
            "3");
    POLL_UNTIL(window, tsp_key_presses(window, TSP_MOUSE_RIGHT));
    assert_false(tsp_key_down(window, TSP_KEY_LEFT));
    assert_near(tsp_window_mouse(window).x, 50, 0);
    XDOTOOL(screen, "click", "4");
    POLL_UNTIL(window, tsp_window_mouse(window).wheel == 1);
}

/* Takes the place of GLFW's own, as a test has no gamepad. */
static const GLFWgamepadstate *plugged_in;

int glfwGetGamepadState(int jid, GLFWgamepadstate *state) {
    bool there = plugged_in && jid == GLFW_JOYSTICK_3;
    *state = there ? *plugged_in : (GLFWgamepadstate){0};
    return there;
}

static void check_gamepad(tsp_window *window) {
    static const GLFWgamepadstate pad = {.buttons = {[GLFW_GAMEPAD_BUTTON_DPAD_LEFT] = GLFW_PRESS},
                                         .axes = {-1, 0.05F, 0.55F, 1, -1, 1}};
    plugged_in = &pad;
    tsp_window_poll(window);
    tsp_gamepad read = tsp_window_gamepad(window);
    assert_true(read.connected && tsp_key_down(window, TSP_PAD_LEFT));
    assert_vec3_near(tsp_v3(read.left_x, read.left_y, read.left_trigger), tsp_v3(-1, 0, 0), 0);
    assert_vec3_near(tsp_v3(read.right_x, read.right_y, read.right_trigger), tsp_v3(0.5F, 1, 1),
                     1e-6);
    plugged_in = NULL;
    tsp_window_poll(window);
    assert_false(tsp_window_gamepad(window).connected || tsp_key_down(window, TSP_PAD_LEFT));

    /* The next gamepad has a left trigger, which is pressed half way, and no right one. */
    static GLFWgamepadstate other = {.axes = {[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER] = -1}};
    plugged_in = &other;
    tsp_window_poll(window);
    other.axes[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER] = 0;
    tsp_window_poll(window);
    assert_near(tsp_window_gamepad(window).left_trigger, (0.5 - 0.1) / 0.9, 1e-6);
    assert_near(tsp_window_gamepad(window).right_trigger, 0, 0);
    plugged_in = NULL;
}

static void check_fullscreen(tsp_window *window) {
    int before = tsp_window_extent(window).width;
    int whole = glfwGetVideoMode(glfwGetPrimaryMonitor())->width;
    tsp_window_set_fullscreen(window, true);
    POLL_UNTIL(window, tsp_window_extent(window).width == whole);
    tsp_window_set_fullscreen(window, true);
    tsp_window_set_fullscreen(window, false);
    POLL_UNTIL(window, tsp_window_extent(window).width != whole);
    assert_int_equal(tsp_window_extent(window).width, before);
}

/* Reads a pixel back from the X display. */
static unsigned long shown_pixel(const display *screen, int x, int y) {
    Display *server = XOpenDisplay(NULL);
    XImage *image =
        XGetImage(server, strtoul(screen->window, NULL, 10), x, y, 1, 1, AllPlanes, ZPixmap);
    unsigned long rgb = XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    XCloseDisplay(server);
    return rgb;
}

static void check_drawing(const display *screen, tsp_window *window, int samples) {
    tsp_renderer *renderer = NULL;
    tsp_renderer_def def = tsp_default_renderer_def();
    def.samples = samples;
    assert_ok(tsp_renderer_create(window, &def, &renderer, NULL));
    assert_ok(tsp_window_resize(window, 100, 50));
    POLL_UNTIL(window, tsp_window_extent(window).width == 200);
    tsp_window_swap(window); /* Mesa resizes its back buffer at a swap */
    tsp_renderer_begin_frame(renderer);
    assert_near(tsp_overlay_area(renderer).height, 50, 0);
    tsp_overlay_rect(renderer, (tsp_rect){10 * (float)samples, 10, 20, 20}, 0, white);
    begin_frame();
    draw_card(0, 0, 1, white, 1);
    assert_int_equal(blob(capture_flat(), 1).area, 400);
    assert_ok(tsp_renderer_end_frame(renderer, NULL));
    tsp_window_swap(window);
    POLL_UNTIL(window, shown_pixel(screen, 20 * samples + 10, 30) == 0xffffff);
    assert_int_equal(shown_pixel(screen, 20 * samples + 10, 70), 0);

    tsp_capture *shot = NULL;
    assert_ok(tsp_capture_create(renderer, NULL, &shot, NULL));
    assert_int_equal(only_spot(shot, 0.5F).area, 40 * 40);
    tsp_capture_destroy(shot);
    tsp_renderer_destroy(renderer);
}

TEST(a_high_dpi_window_takes_input_resizes_and_draws_beside_an_offscreen_one) {
    display screen;
    display_open(&screen);
    double_the_dpi();
    tsp_window *window = open_window(false);
    display_find_window(&screen, "window under test");
    assert_int_equal(tsp_window_extent(window).width, 2 * WIDTH);
    check_input(&screen, window);
    check_gamepad(window);
    check_fullscreen(window);

    check_drawing(&screen, window, 4);
    check_drawing(&screen, window, 1);
    tsp_window_destroy(window);
}

TEST(a_presenter_logs_its_frame_counts_each_second) {
    host_log log = {0};
    tsp_presenter_def def = tsp_default_presenter_def();
    def.host = logging_host(&log);
    def.log_counts = true;
    studio *set = begin_frame();
    tsp_presenter *presenter;
    assert_ok(tsp_presenter_create(set->window, set->renderer, &def, &presenter, NULL));
    tsp_pacer pacer = {.shown = 100, .dropped = 10};
    tsp_presenter_wait(presenter, &pacer, &(tsp_frame_time){0});
    pacer.shown += 58;
    pacer.dropped += 2;
    poll(NULL, 0, 1010);
    tsp_presenter_wait(presenter, &pacer, &(tsp_frame_time){0});
    assert_int_equal(log.warnings, 1);
    assert_contains(log.warning, "58 frames shown and 2 dropped");
    tsp_presenter_destroy(presenter);
}

RUN_TESTS(cmocka_unit_test(without_a_display_a_window_fails_with_the_cause),
          cmocka_unit_test(a_press_between_two_ticks_is_seen_by_one_frame_and_one_tick),
          cmocka_unit_test(dropped_files_are_reported_in_order_by_one_poll),
          cmocka_unit_test(a_high_dpi_window_takes_input_resizes_and_draws_beside_an_offscreen_one),
          cmocka_unit_test(a_presenter_logs_its_frame_counts_each_second))
