#include "cli/frames.h"
#include "support/display.h"

#include <signal.h>
#include <string.h>

#define OVAL "x,y,width\n0,0,12\n120,0,12\n160,40,12\n120,80,12\n0,80,12\n-40,40,12\n"

TEST(a_race_gives_a_table_a_map_and_a_replay_that_verifies) {
    scratch_file("<oval>.csv", OVAL);
    const char *table =
        output_of(run_shell("truespin race '<oval>.csv' --cars 3 --laps 2 --map m.svg"));
    assert_contains(table, "a circuit of");
    assert_contains(table, "best lap");
    assert_contains(table, "\n  3 ");
    assert_contains(read_file(scratch_path("m.svg")), "oval");
    assert_null(strstr(read_file(scratch_path("m.svg")), "<oval"));
    const char *race =
        output_of(run_shell("truespin race '<oval>.csv' --cars 3 --laps 2 --replay r --json"));
    const char *replay = output_of(run_shell("truespin replay r --verify --map n.svg --json"));
    assert_string_equal(json_hash(race), json_hash(replay));
    assert_contains(replay, "\"verified\": true");
    assert_near(json_figure(replay, "seconds"), json_figure(race, "seconds"), 1e-4);
    assert_near(json_figure(replay, "cars.0.best_lap"), json_figure(race, "cars.0.laps.1"), 1e-4);
    assert_contains(read_file(scratch_path("n.svg")), "km/h");

    static frame_table forwards;
    static frame_table backwards;
    output_of(run_shell("truespin replay r --from 5 --to 6 --frames f.csv &&"
                        "truespin replay r --from 6 --to 5 --speed 0.5 --frames b.csv"));
    load_frames(scratch_path("f.csv"), &forwards);
    load_frames(scratch_path("b.csv"), &backwards);
    assert_int_equal(forwards.count / 61, backwards.count / 121);
    assert_quat_near_deg(pose_at(&forwards, "car2.wheel1", 5.25).rotation,
                         pose_at(&backwards, "car2.wheel1", 5.25).rotation, 0.01);
}

TEST(one_and_two_threads_give_the_same_hash) {
    scratch_file("oval.csv", OVAL);
    assert_string_equal(
        json_hash(output_of(run_shell("truespin race oval.csv --cars 18 --json"))),
        json_hash(output_of(run_shell("truespin race oval.csv --cars 18 --threads 2 --json"))));
}

TEST(a_full_disk_leaves_a_replay_that_plays) {
    run_output race = run_shell("trap '' XFSZ; ulimit -f 80; truespin race --cars 2 --replay full");
    assert_refused(race, "s are kept");
    run_output replay = run_shell("truespin replay full --verify --json");
    assert_int_equal(replay.status, 0);
    assert_contains(replay.err, "full: is cut short");
    assert_contains(race.err, text_of("first %.1f s", json_figure(replay.out, "seconds")));
    assert_refused(run_shell("head -c 7000 full >cut; truespin replay cut --verify"),
                   "cut: ends before its first tick");
}

TEST(bad_input_is_refused_with_the_cause) {
    scratch_file("stage.csv", "x,y,width\n0,0,8\n300,0,8\n");
    assert_refused(run_shell("truespin race nowhere.csv"), "nowhere.csv");
    assert_refused(run_shell("truespin inspect a.replay"), "truespin replay says");
    assert_refused(run_shell("truespin race car.glb"), "a car with --car");
    assert_refused(run_shell("truespin race stage.csv --laps 2"), "ends do not meet");
    assert_refused(run_shell("truespin race stage.csv --scale 0.1"),
                   "too much for a road of 0.8 m");
    assert_refused(run_shell("truespin race --scale 0.01"),
                   "0.14 m wide at a scale of 0.01; it must be from 0.2 to");
    assert_refused(run_shell("truespin race --width 200"), "200 m wide, too wide for the bends");
    assert_refused(run_shell("truespin race --width 400"), "400 m wide, too wide for the bends");
    assert_refused(run_shell("truespin race stage.csv --cars 64"), "the grid has room for only");
    assert_refused(run_shell("truespin race --open --closed"), "not both");
    assert_refused(run_shell("truespin race --map -"), "name a file in place of -");
    assert_refused(run_shell("truespin race stage.csv --set engine.kind=none"), "needs an engine");
    assert_refused(run_shell("truespin replay a --frames - --json"), "share standard output");
    assert_refused(run_shell("truespin replay '%s/tests/race/format1.replay' --to 99", TEST_SOURCE),
                   "before 99 s");
    assert_refused(run_shell("truespin replay stage.csv"), "not a replay");
    output_of(run_shell("cp '%s/tests/race/format1.replay' bad && chmod u+w bad && printf '!!' |"
                        "dd of=bad bs=1 conv=notrunc status=none seek=$(($(wc -c <bad) - 99))",
                        TEST_SOURCE));
    assert_refused(run_shell("truespin replay bad"), "3.0 s into the race");
    assert_near(json_figure(run_shell("truespin replay bad --salvage --json").out, "seconds"), 3,
                1e-6);
}

TEST(a_track_is_ground_to_drive_on) {
    scratch_file("hill.csv", "x,y,z,width\n0,0,30,8\n500,0,30,8\n");
    const char *summary = output_of(run_shell("truespin drive --car reference --ground hill.csv "
                                              "--speed 20 --seconds 10 --json"));
    assert_near(json_figure(summary, "distance"), 200, 1);
}

TEST(a_stage_without_widths_is_inspected_from_start_to_finish) {
    scratch_file("climb.csv", "x,y,z\n0,0,0\n500,0,50\n");
    run_output run = run_shell("truespin inspect climb.csv --json");
    assert_contains(run.err, "the road is made 12 m wide");
    assert_near(json_figure(run.out, "rise"), 50, 0.01);
}

static void need_racer(void) {
    if (!file_exists(TEST_PROGRAMS "/racer")) {
        skip_because("the samples are not being built");
    }
}

TEST(racer_races_headless_and_makes_a_ghost_of_the_best_lap) {
    need_racer();
    scratch_file("oval.csv", OVAL);
    scratch_file("race.replay", "earlier");
    const char *summary = output_of(
        run_shell("racer oval.csv --cars 2 --headless --fps 10 --seconds 45 --size 160x90 "
                  "--shot race.png --replay race.replay --json 2>note"));
    assert_above(json_figure(summary, "laps"), 2);
    assert_near(json_figure(summary, "ghost_lap"), json_figure(summary, "best_lap"), 0);
    output_of(run_shell("truespin replay race.replay --verify && racer --watch race.replay "
                        "--headless --seconds 1 --size 160x90 --shot film.png"));
    assert_true(file_exists(scratch_path("race.png")) && file_exists(scratch_path("film.png")));
    const char *haunted = "racer oval.csv --ghost race.replay --cars 1 --headless --seconds 0.1";
    output_of(run_shell("%s", haunted));
    assert_refused(run_shell("%s --scale 2", haunted), "was driven on another track");
}

TEST(a_racer_that_is_stopped_leaves_no_file_of_its_own) {
    need_racer();
    const char *racer =
        "TMPDIR=own env --default-signal=INT racer --cars 1 --headless --size 64x48";
    output_of(run_shell("mkdir own && ln -s /dev/full full.png"));
    assert_refused(run_shell("%s --seconds 0.1 --shot full.png", racer), "No space left on device");
    run_output stopped = run_shell(
        "%s --seconds 9999 & while kill -0 $! && ! find own -size +1 -type f | grep -q racer;"
        "do sleep 0.02; done; kill -INT $!; wait $!",
        racer);
    assert_int_equal(stopped.status, 128 + SIGINT);
    assert_string_equal(output_of(run_shell("ls -A own")), "");
}

TEST(a_player_drives_rewinds_and_watches_the_replay) {
    need_racer();
    const char *program = TEST_PROGRAMS "/racer";
    display screen;
    display_open(&screen);
    display_start(&screen, "Racer",
                  (const char *[]){program, scratch_file("oval.csv", OVAL), "--cars", "1", "--size",
                                   "96x54", "--replay", scratch_path("played"), NULL});
    XDOTOOL(&screen, "keydown", "w");
    display_await_title(&screen, "0.01 km");
    XDOTOOL(&screen, "keyup", "w", "key", "BackSpace");
    display_await_title(&screen, "0.00 km");
    XDOTOOL(&screen, "key", "o");
    /* The replay learns of a rewind with the next tick, so let it drive on. */
    display_await_title(&screen, "0.01 km, autopilot");
    XDOTOOL(&screen, "key", "n");
    display_await_title(&screen, "0.00 km, on the grid");
    XDOTOOL(&screen, "key", "Return");
    display_await_title(&screen, "replay");
    XDOTOOL(&screen, "key", "Escape");
    display_await_exit(&screen);
    display_close(&screen);
    run_output verify = run_shell("truespin replay played --verify");
    assert_int_equal(verify.status, 1);
    assert_contains(verify.err, "the race was rewound there");
}

TEST(the_start_menu_chooses_a_race_and_the_pause_menu_leads_back_to_it) {
    need_racer();
    const char *program = TEST_PROGRAMS "/racer";
    display screen;
    display_open(&screen);
    display_start(&screen, "Racer",
                  (const char *[]){program, "--cars", "2", "--size", "96x54", NULL});
    display_await_title(&screen, "Grand Prix, sports");
    XDOTOOL(&screen, "key", "Down", "Left");
    display_await_title(&screen, "Hill climb, sports");
    XDOTOOL(&screen, "key", "Down", "Right");
    display_await_title(&screen, "Hill climb, gt");
    XDOTOOL(&screen, "key", "Up", "Up", "Return");
    display_await_title(&screen, "place 2, lap 1, 0.00 km");
    display_await_title(&screen, "(Hill climb, gt)");
    XDOTOOL(&screen, "key", "Tab");
    display_await_title(&screen, "paused");
    XDOTOOL(&screen, "key", "Up", "Return");
    display_await_title(&screen, "Racer: Hill climb, gt");
    XDOTOOL(&screen, "key", "Escape");
    display_await_exit(&screen);
    display_close(&screen);
}

/* Stops a race that would go on for long in each way, with an earlier replay in its place. */
static void check_stops(const char *command) {
    static const int signals[] = {SIGINT, SIGKILL, 0};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        output_of(run_shell("rm -rf kept && mkdir kept && echo earlier >kept/r"));
        run_output race =
            signals[i]
                ? run_shell("env --default-signal=INT %s --replay kept/r & while kill -0 $! && "
                            "! find kept -size +60 -type f | grep -q r; do sleep 0.02; done; kill "
                            "-%d $!; wait $!",
                            command, signals[i])
                : run_shell("ulimit -f 80; %s --replay kept/r", command);
        assert_int_equal(race.status, signals[i] ? 128 + signals[i] : 2);
        assert_contains(race.err, signals[i] ? "kept/r.part\n" : "kept/r.part: cannot be written");
        assert_string_equal(output_of(run_shell("ls -A kept; cat kept/r")), "r\nr.part\nearlier\n");
        const char *replay =
            output_of(run_shell("truespin replay kept/r.part --verify --json 2>/dev/null"));
        assert_above(json_figure(replay, "seconds"), 1);
    }
}

TEST(a_race_that_is_stopped_plays_and_spares_the_earlier_replay) {
    check_stops("truespin race --cars 1 --laps 10000");
    scratch_file("stage.csv", "x,y,width\n0,0,8\n150,0,8\n");
    assert_refused(run_shell("truespin race stage.csv --cars 1 --replay kept/r --map /dev/full"),
                   "No space left");
    assert_string_equal(read_file(scratch_path("kept/r")), "earlier\n");
}

TEST(a_racer_that_is_stopped_spares_the_earlier_replay) {
    need_racer();
    assert_refused(run_shell("racer --headless --seconds 1 --replay /dev/null"),
                   "must name a file");
    check_stops("racer --cars 1 --laps 1000 --headless --fps 10 --seconds 86400 --size 64x48");
}

/* Starts a race in a window, with an earlier replay in its place. */
static void start_over_a_replay(display *screen) {
    const char *program = TEST_PROGRAMS "/racer";
    output_of(run_shell("rm -f best*"));
    display_start(screen, "Racer",
                  (const char *[]){program, scratch_file("dash.csv", "x,y,width\n0,0,8\n60,0,8\n"),
                                   "--cars", "2", "--size", "96x54", "--replay",
                                   scratch_file("best", "earlier"), NULL});
}

TEST(only_a_finished_race_takes_the_place_of_an_earlier_replay) {
    need_racer();
    display screen;
    display_open(&screen);
    start_over_a_replay(&screen);
    display_await_title(&screen, "on the grid");
    XDOTOOL(&screen, "key", "n", "Escape");
    display_await_exit(&screen);
    assert_string_equal(read_file(scratch_path("best")), "earlier");
    assert_int_equal(run_shell("truespin replay best.part").status, 0);

    static const char *const short_runs[] = {"--seconds 0.2", "--headless --fps 1"};
    for (size_t i = 0; i < COUNT_OF(short_runs); i++) {
        run_output run = run_shell("racer --cars 1 --size 96x54 --replay best %s", short_runs[i]);
        assert_contains(run.err, "best: stays as it was, as the race was not finished");
        assert_contains(run.err, text_of("best.part%zu\n", i + 2));
        assert_string_equal(read_file(scratch_path("best")), "earlier");
    }

    start_over_a_replay(&screen);
    XDOTOOL(&screen, "key", "o");
    display_await_title(&screen, "finished");
    XDOTOOL(&screen, "key", "Escape");
    display_await_exit(&screen);
    display_close(&screen);
    assert_string_equal(output_of(run_shell("ls best*")), "best\n");
    assert_contains(output_of(run_shell("truespin replay best --json")), "\"whole\": true");
}

TEST(a_watched_replay_follows_the_players_car) {
    need_racer();
    const char *program = TEST_PROGRAMS "/racer";
    output_of(run_shell("racer --cars 3 --headless --seconds 0.2 --size 16x16 --replay mine"));
    display screen;
    display_open(&screen);
    display_start(
        &screen, "Racer",
        (const char *[]){program, "--size", "96x54", "--watch", scratch_path("mine"), NULL});
    display_await_title(&screen, "replay, car 2");
    XDOTOOL(&screen, "key", "Escape");
    display_await_exit(&screen);
    display_close(&screen);
}

TEST(the_racer_says_when_a_replays_model_is_missing) {
    need_racer();
    scratch_file("stage.csv", "x,y,width\n0,0,8\n150,0,8\n");
    output_of(
        run_shell("mkdir made && cp '%s' made/truck.glb && cd made && truespin race ../stage.csv "
                  "--cars 2 --car truck.glb --replay r",
                  DATA_FILE("cars/vehicle-truck-yellow.glb")));
    const char *watch = "racer --watch made/r --headless --seconds 0.1 --size 64x48";
    assert_null(strstr(run_shell("%s", watch).err, "built-in body"));
    run_output spoilt = run_shell("echo >made/truck.glb && %s", watch);
    assert_int_equal(spoilt.status, 0);
    assert_contains(spoilt.err, "a built-in body is drawn");
    assert_contains(run_shell("rm made/truck.glb && %s", watch).err, "made/truck.glb is not found");
}

RUN_TESTS(cmocka_unit_test(a_race_gives_a_table_a_map_and_a_replay_that_verifies),
          cmocka_unit_test(one_and_two_threads_give_the_same_hash),
          cmocka_unit_test(a_full_disk_leaves_a_replay_that_plays),
          cmocka_unit_test(bad_input_is_refused_with_the_cause),
          cmocka_unit_test(a_track_is_ground_to_drive_on),
          cmocka_unit_test(a_stage_without_widths_is_inspected_from_start_to_finish),
          cmocka_unit_test(racer_races_headless_and_makes_a_ghost_of_the_best_lap),
          cmocka_unit_test(a_racer_that_is_stopped_leaves_no_file_of_its_own),
          cmocka_unit_test(a_player_drives_rewinds_and_watches_the_replay),
          cmocka_unit_test(a_race_that_is_stopped_plays_and_spares_the_earlier_replay),
          cmocka_unit_test(a_racer_that_is_stopped_spares_the_earlier_replay),
          cmocka_unit_test(only_a_finished_race_takes_the_place_of_an_earlier_replay),
          cmocka_unit_test(the_start_menu_chooses_a_race_and_the_pause_menu_leads_back_to_it),
          cmocka_unit_test(a_watched_replay_follows_the_players_car),
          cmocka_unit_test(the_racer_says_when_a_replays_model_is_missing))
