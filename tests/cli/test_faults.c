/* What a full disk, a closed pipe and Ctrl-C leave of each output of each command. */
#include "frames.h"

#include <signal.h>

/* Each ends with an output option. */
static const char *const WRITERS[] = {"car van --out",
                                      "resample ticks.csv --out",
                                      "drive --seconds 1 --telemetry",
                                      "drive --seconds 1 --ticks",
                                      "drive --seconds 1 --frames",
                                      "drive --seconds 1 --plot",
                                      "check ticks.csv frames.csv --report",
                                      "check ticks.csv frames.csv --junit",
                                      "race stage.csv --cars 1 --replay",
                                      "race stage.csv --cars 1 --map",
                                      "replay stage.replay --frames",
                                      "replay stage.replay --map"};

/* Each writes `kept/out` beside a second output, whose option it ends with. */
static const char *const PAIRS[] = {"drive --seconds 1 --frames kept/out --telemetry",
                                    "drive --seconds 1 --telemetry kept/out --ticks",
                                    "drive --seconds 1 --plot kept/out --frames",
                                    "drive --seconds 1 --ticks kept/out --plot",
                                    "check ticks.csv frames.csv --report kept/out --junit",
                                    "check ticks.csv frames.csv --junit kept/out --report",
                                    "race stage.csv --cars 1 --map kept/out --replay",
                                    "replay stage.replay --map kept/out --frames",
                                    "replay stage.replay --frames kept/out --map"};

/* A shell ignores Ctrl-C in the background, and a test runner may ignore closed pipes. */
#define TRUESPIN "env --default-signal=INT,PIPE truespin"
/* Makes descriptor 5 a pipe that nobody reads. */
#define CLOSE_PIPE "exec 4<>pipe 5>pipe 4<&-"

static void make_inputs(void) {
    if (!file_exists(scratch_path("kept"))) {
        scratch_file("stage.csv", "x,y,width\n0,0,8\n150,0,8\n");
        output_of(run_shell("truespin drive --seconds 1 --ticks ticks.csv --frames frames.csv &&"
                            "truespin race stage.csv --cars 1 --replay stage.replay &&"
                            "mkfifo pipe && mkdir kept"));
    }
    scratch_file("kept/out", "earlier\n");
}

static void assert_earlier_file_is_alone(void) {
    assert_string_equal(output_of(run_shell("ls -A kept; cat kept/*")), "out\nearlier\n");
}

TEST(a_full_disk_is_told_and_leaves_the_earlier_file) {
    make_inputs();
    for (size_t i = 0; i < COUNT_OF(WRITERS); i++) {
        assert_refused(run_shell("ulimit -f 1; truespin %s kept/out", WRITERS[i]),
                       "File too large");
        assert_earlier_file_is_alone();
        assert_refused(run_shell("truespin %s /dev/full", WRITERS[i]), "No space left on device");
    }
}

TEST(a_summary_that_cannot_be_written_fails_its_command) {
    static const char *const commands[] = {"--help",
                                           "drive --help",
                                           "selftest",
                                           "inspect stage.csv",
                                           "drive --seconds 0.1 --json",
                                           "check ticks.csv frames.csv",
                                           "race stage.csv --cars 1",
                                           "replay stage.replay"};
    make_inputs();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_refused(run_shell("truespin %s >/dev/full", commands[i]), "No space left on device");
    }
}

TEST(a_closed_pipe_ends_a_command_quietly) {
    make_inputs();
    for (size_t i = 0; i < COUNT_OF(WRITERS); i++) {
        run_output run = run_shell(CLOSE_PIPE ";" TRUESPIN " %s /dev/stdout >&5", WRITERS[i]);
        assert_int_equal(run.status, 128 + SIGPIPE);
        assert_string_equal(run.err, "");
    }
}

TEST(when_one_output_fails_the_other_does_not_appear) {
    make_inputs();
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        assert_refused(run_shell("truespin %s /dev/full", PAIRS[i]), "No space left on device");
        assert_earlier_file_is_alone();
        assert_int_equal(run_shell(CLOSE_PIPE ";" TRUESPIN " %s /dev/stdout >&5", PAIRS[i]).status,
                         128 + SIGPIPE);
        assert_earlier_file_is_alone();
    }
}

/* Starts a command that would run for long, and presses Ctrl-C once `condition` holds. */
static void interrupt_when(const char *command, const char *condition) {
    run_output run = run_shell(TRUESPIN " %s & while kill -0 $! && ! { %s; }; do sleep 0.02; done;"
                                        "kill -INT $!; wait $!",
                               command, condition);
    assert_int_equal(run.status, 128 + SIGINT);
}

TEST(ctrl_c_leaves_the_earlier_file) {
    static const char *const commands[] = {
        "resample sparse.csv --fps 1000 --out kept/out",
        "drive --seconds 600000 --telemetry kept/out",
        "drive --seconds 600000 --ticks kept/out",
        "drive --seconds 600000 --frames kept/out",
        "drive --seconds 600000 --plot kept/out",
        "check ticks.csv frames.csv --report kept/out --junit pipe",
        "race --cars 1 --laps 10000 --map kept/out",
        "replay stage.replay --speed 0.001 --fps 100000 --frames kept/out",
        "replay stage.replay --map kept/out --frames pipe"};
    make_inputs();
    output_of(run_shell("(echo time,node,px,py,pz; seq -f %%g,a,1,2,3 0 100 900000) >sparse.csv"));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        /* An output has no name while it is written. */
        interrupt_when(commands[i], "ls -l /proc/$!/fd | grep -q deleted");
        assert_earlier_file_is_alone();
    }
}

TEST(ctrl_c_leaves_a_replay_that_plays) {
    make_inputs();
    interrupt_when("race --cars 1 --laps 10000 --replay new.replay",
                   "find . -name new.replay -size +99 | grep -q new");
    run_output replay = run_shell("truespin replay new.replay --verify --json");
    assert_int_equal(replay.status, 0);
    assert_above(json_figure(replay.out, "seconds"), 1);
}

RUN_TESTS(cmocka_unit_test(a_full_disk_is_told_and_leaves_the_earlier_file),
          cmocka_unit_test(a_summary_that_cannot_be_written_fails_its_command),
          cmocka_unit_test(a_closed_pipe_ends_a_command_quietly),
          cmocka_unit_test(when_one_output_fails_the_other_does_not_appear),
          cmocka_unit_test(ctrl_c_leaves_the_earlier_file),
          cmocka_unit_test(ctrl_c_leaves_a_replay_that_plays))
