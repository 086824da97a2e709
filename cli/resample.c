/* truespin resample: writes the frames between the ticks of a trace. */
#include "commands.h"
#include <truespin/app/app.h>

#include <truespin/player.h>

/* Plays the whole trace into a file of frames, and returns the number of frames. */
static json_int_t write_frames(tsp_trace_reader *ticks, tsp_player *player, double fps,
                               const char *path) {
    tsp_error error;
    tsp_trace_writer *frames;
    app_require(tsp_trace_writer_create(NULL, TSP_TRACE_FRAMES, path, &frames, &error), &error);
    json_int_t count = 0;
    for (;; count++) {
        double time;
        bool playing;
        app_require(tsp_player_next_frame(player, fps, &time, &playing, &error), &error);
        if (!playing) {
            break;
        }
        app_require(tsp_trace_write_scene(frames, tsp_player_scene(player), time, &error), &error);
        app_progress("resampling", tsp_trace_progress(ticks));
    }
    app_require(tsp_trace_writer_finish(frames, &error), &error);
    tsp_trace_writer_destroy(frames);
    return count;
}

int command_resample(int argc, char **argv) {
    const char *path = NULL;
    const char *out = "-";
    double fps = 60;
    bool json = false;
    tsp_trace_def trace = tsp_default_trace_def();
    tsp_scene_def scene = tsp_default_scene_def();
    trace.host = scene.host = app_host();
    const app_option options[] = {
        APP_OPTION(NULL, "TICKS", APP_INPUT, &path, "a table of ticks, or - for standard input"),
        APP_FPS_OPTION(&fps),
        APP_METHOD_OPTION(&scene.method),
        APP_OPTION("out", "FILE", APP_OUTPUT, &out, "write here, not to standard output"),
        APP_TRACE_OPTIONS(&trace),
        APP_JSON_OPTION(&json),
        {0},
    };
    app_parse(&(app_usage){"truespin resample",
                           "Writes the frames that lie between a trace's ticks, in world space.",
                           "  truespin resample ticks.csv --fps 144 --out frames.csv\n"
                           "  truespin resample ticks.csv --method slerp\n"
                           "  truespin resample unity.csv --left-handed --columns time=t\n",
                           options},
              argc, argv);
    if (json && app_is_piped(out)) {
        app_fail("truespin resample: --json needs --out, as the frames go to standard output");
    }

    tsp_error error;
    tsp_trace_reader *ticks;
    tsp_player *player;
    app_require(tsp_trace_reader_create(path, TSP_TRACE_TICKS, &trace, &ticks, &error), &error);
    app_require(tsp_player_create(ticks, &scene, &player, &error), &error);
    json_int_t count = write_frames(ticks, player, fps, out);
    if (json) {
        app_print_summary(json_pack("{sI so}", "frames", count, "seconds",
                                    app_json_number((double)(count - 1) / fps)),
                          true);
    }
    tsp_player_destroy(player);
    tsp_trace_reader_destroy(ticks);
    return APP_SUCCESS;
}
