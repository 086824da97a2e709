/* Runs the truck_town program as a user would. */
#include "cli/frames.h"
#include "support/check.h"
#include "support/display.h"
#include "support/files.h"

#include <signal.h>
#include <stdlib.h>

TEST(a_player_drives_changes_the_vehicle_and_the_rate_resizes_and_quits) {
    display screen;
    display_open(&screen);
    setenv("ALSOFT_DRIVERS", "null", 1);
    const char *program = TEST_PROGRAMS "/truck_town";
    display_start(&screen, "Truck Town",
                  (const char *[]){program, "--size", "240x160", "--json", NULL});
    display_await_title(&screen, "van on tour, 10 ticks/s");
    XDOTOOL(&screen, "key", "space");
    display_await_title(&screen, "van, 10 ticks/s");
    XDOTOOL(&screen, "key", "v");
    display_await_title(&screen, "sports, 10 ticks/s");
    XDOTOOL(&screen, "key", "minus");
    display_await_title(&screen, "sports, 5 ticks/s");
    XDOTOOL(&screen, "windowsize", screen.window, "300", "200");
    XDOTOOL(&screen, "keydown", "w");
    display_await_title(&screen, "0.1 km");
    XDOTOOL(&screen, "key", "Escape");
    const char *summary = display_await_exit(&screen);
    assert_above(json_figure(summary, "speed"), 20); /* the tour keeps to 17 m/s */
    assert_near(json_figure(summary, "width"), 300, 0);
    assert_near(json_figure(summary, "height"), 200, 0);
    XDOTOOL(&screen, "keyup", "w");
    display_close(&screen);
}

TEST(without_a_display_the_tour_drives_and_leaves_a_picture) {
    run_output run =
        run_shell("truck_town --headless --seconds 4 --size 160x90 --car tow-truck --time Night "
                  "--shot town.png --json");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "");
    assert_above(json_figure(run.out, "distance"), 15);
    assert_memory_equal(read_file(scratch_path("town.png")), "\x89PNG", 4);
}

TEST(a_full_disk_or_ctrl_c_leaves_the_earlier_picture_and_whole_frames) {
    const char *town = "truck_town --headless --size 64x64";
    scratch_file("kept.png", "earlier");
    run_output run = run_shell("ulimit -f 1; %s --seconds 0 --shot kept.png", town);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "kept.png: cannot be written: File too large");
    /* A shell ignores Ctrl-C in the background. */
    run = run_shell("env --default-signal=INT %s --seconds 999 --shot kept.png --clip clip &"
                    "while kill -0 $! && ! test -e clip/00003.png; do sleep 0.02; done;"
                    "kill -INT $!; wait $!",
                    town);
    assert_int_equal(run.status, 128 + SIGINT);
    assert_string_equal(read_file(scratch_path("kept.png")), "earlier");
    run = run_shell("for f in $(ls -A clip); do tail -c 8 clip/$f | head -c 4; echo; done | uniq");
    assert_string_equal(run.out, "IEND\n");
}

TEST(without_a_sound_card_one_line_says_so) {
    display screen;
    display_open(&screen);
    scratch_file("alsa.conf", "");
    run_output run = run_shell("ALSOFT_DRIVERS=alsa ALSA_CONFIG_PATH=alsa.conf "
                               "truck_town --size 16x16 --seconds 0");
    display_close(&screen);
    assert_int_equal(run.status, 0);
    assert_string_equal(run.err, "warning: no sound device was found; going on without sound\n");
}

TEST(a_wrong_name_or_file_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"--camera drone", "drone is not one of chase"},
        {"--scene moon", "moon is not one of street"},
        {"--car wet.tir", "is a tyre, not a car"},
        {"--world flat.obj --scene loop", "use --at"},
        {"--shot town.jpg", "must end in .png"},
        {"--shot -", "must end in .png"},
        {"--shot lost/town.png --seconds 86400", "lost/town.png: cannot be written"},
        {"--world lost.glb", "lost.glb: No such file"},
        {"--world flat.obj --car flat.obj", "no wheels were found"}};
    scratch_file("flat.obj", "v 0 0 0\nv 0 0 90\nv 90 0 0\nf 1 2 3\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_output run = run_shell("truck_town --headless --size 16x16 %s", cases[i][0]);
        assert_int_equal(run.status, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

RUN_TESTS(cmocka_unit_test(a_player_drives_changes_the_vehicle_and_the_rate_resizes_and_quits),
          cmocka_unit_test(without_a_display_the_tour_drives_and_leaves_a_picture),
          cmocka_unit_test(a_full_disk_or_ctrl_c_leaves_the_earlier_picture_and_whole_frames),
          cmocka_unit_test(without_a_sound_card_one_line_says_so),
          cmocka_unit_test(a_wrong_name_or_file_is_refused_with_its_cause))
