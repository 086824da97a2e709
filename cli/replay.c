/* `truespin replay`: says what a replay holds, verifies it, and writes its frames or its map. */
#include "commands.h"
#include "race_map.h"

#include <truespin/node.h>
#include <truespin/replay.h>

#include "base/output.h"
#include <truespin/app/app.h>

#include <inttypes.h>

static const double MAP_SECONDS = 0.05; /* between a map's points */

typedef struct request {
    const char *path;
    double fps;
    const char *frames;
    double from;
    double to;
    double speed;
    tsp_method method;
    const char *map;
    bool verify;
    bool salvage;
    bool json;
} request;

static request parse(int argc, char **argv) {
    request asked = {.fps = 60, .from = NAN, .to = NAN, .speed = 1};
    const app_option options[] = {
        APP_OPTION(NULL, "FILE", APP_INPUT, &asked.path, "a replay"),
        APP_OPTION("frames", "FILE", APP_OUTPUT, &asked.frames, "write its nodes as drawn"),
        APP_FPS_OPTION(&asked.fps),
        APP_RANGE("from", "S", APP_NUMBER, &asked.from, 0, 1e9, "the first frame's time"),
        APP_RANGE("to", "S", APP_NUMBER, &asked.to, 0, 1e9,
                  "the last one's; before --from, it plays backwards"),
        APP_RANGE("speed", "X", APP_NUMBER, &asked.speed, 0.001, 1000, "0.1 is slow motion"),
        APP_METHOD_OPTION(&asked.method),
        APP_OPTION("map", "FILE.svg", APP_OUTPUT, &asked.map,
                   "draw the first car's best lap, coloured by speed"),
        APP_OPTION("verify", NULL, APP_FLAG, &asked.verify,
                   "simulate its controls again; exit with 1 if a tick differs"),
        APP_OPTION("salvage", NULL, APP_FLAG, &asked.salvage,
                   "play a damaged file up to the damage"),
        APP_JSON_OPTION(&asked.json),
        {0},
    };
    app_parse(&(app_usage){"truespin replay", "Reads a replay, and says what it holds.",
                           "  truespin replay monza.replay --verify\n"
                           "  truespin replay monza.replay --from 20 --to 10 --speed 0.1 --frames "
                           "frames.csv\n",
                           options},
              argc, argv);
    return asked;
}

static tsp_replay *open_replay(const request *asked) {
    tsp_scene_def def = tsp_default_scene_def();
    def.host = app_host();
    def.method = asked->method;
    tsp_replay *replay;
    tsp_error error;
    app_require(tsp_replay_open(asked->path, &def, &replay, &error), &error);
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    if (info->ending == TSP_REPLAY_DAMAGED && !asked->salvage) {
        app_fail("%s; --salvage plays it up to there", info->damage.message);
    }
    if (info->ending != TSP_REPLAY_WHOLE) {
        app_note("%s; playing it up to there", info->damage.message);
    }
    if (fmax(asked->from, asked->to) > info->seconds + 1e-6) {
        app_fail("%s: ends at %g s, before %g s", asked->path, info->seconds,
                 fmax(asked->from, asked->to));
    }
    return replay;
}

/* Writes the frames from --from to --to. Each frame's time is the instant of the race that it
 * shows. */
static void write_frames(tsp_replay *replay, const request *asked, tsp_trace_writer *writer) {
    double from = isnan(asked->from) ? 0 : asked->from;
    double to = isnan(asked->to) ? tsp_replay_get_info(replay)->seconds : asked->to;
    uint64_t last = (uint64_t)((fabs(to - from) + 1e-7) * asked->fps / asked->speed);
    tsp_error error;
    for (uint64_t frame = 0; frame <= last; frame++) {
        double time = from + copysign((double)frame * asked->speed / asked->fps, to - from);
        app_require(tsp_replay_seek(replay, time, &error), &error);
        app_require(tsp_trace_write_scene(writer, tsp_replay_scene(replay), time, &error), &error);
        app_progress("playing", (double)(frame + 1) / (double)(last + 1));
    }
}

/* Maps the first car's best lap, or all of its race if it finished no lap. */
static void write_map(tsp_replay *replay, const char *title, FILE *stream) {
    const tsp_replay_info *info = tsp_replay_get_info(replay);
    tsp_track *track;
    tsp_error error;
    app_require(tsp_track_create(&info->track, &track, &error), &error);
    race_map map = race_map_start(track);
    tsp_node_id chassis = tsp_replay_node(replay, 0, "chassis");
    double seconds =
        fmin(info->cars->best_lap > 0 ? info->cars->best_lap : INFINITY, info->seconds);
    tsp_vec3 last = {0, 0, 0};
    for (uint64_t i = 0; (double)i * MAP_SECONDS <= seconds; i++) {
        app_require(
            tsp_replay_seek(replay, info->cars->best_lap_began + (double)i * MAP_SECONDS, &error),
            &error);
        tsp_vec3 here = tsp_node_drawn_pose(tsp_replay_scene(replay), chassis).position;
        if (i > 0 && !tsp_node_jumped_in_frame(tsp_replay_scene(replay), chassis)) {
            race_map_visit(&map, (tsp_dvec3){here.x, here.y, here.z},
                           tsp_vec3_distance(here, last) / MAP_SECONDS);
        }
        last = here;
    }
    race_map_finish(&map, title, stream);
    tsp_track_destroy(track);
}

static void write_outputs(tsp_replay *replay, const request *asked) {
    tsp_error error;
    tsp_output map = {0};
    tsp_trace_writer *frames = NULL;
    if (asked->map) {
        app_require(tsp_output_open(&map, asked->map, &error), &error);
        write_map(replay, asked->path, map.stream);
        app_require(tsp_output_flush(&map, &error), &error);
    }
    if (asked->frames) {
        app_require(tsp_trace_writer_create(NULL, TSP_TRACE_FRAMES, asked->frames, &frames, &error),
                    &error);
        write_frames(replay, asked, frames);
        app_require(tsp_trace_writer_finish(frames, &error), &error);
    }
    app_require(tsp_output_commit(&map, &error), &error);
    tsp_trace_writer_destroy(frames);
}

static json_t *summarise(const tsp_replay_info *info) {
    json_t *cars = json_array();
    for (const tsp_replay_car *car = info->cars; car < info->cars + info->car_count; car++) {
        json_array_append_new(cars,
                              json_pack("{ss so}", "car", car->source, "best_lap",
                                        app_json_number(car->best_lap > 0 ? car->best_lap : NAN)));
    }
    return json_pack("{so so sI sI si si sb sb so}", "seconds", app_json_number(info->seconds),
                     "hash", app_json_hash(info->hash), "ticks", (json_int_t)info->ticks, "bytes",
                     (json_int_t)info->bytes, "format", info->format, "simulation",
                     info->simulation, "standard_ode", info->variant == 0, "whole",
                     info->ending == TSP_REPLAY_WHOLE, "cars", cars);
}

/* Simulates the replay again, adds the verdict to the summary, and returns whether it matched. */
static bool verify(tsp_replay *replay, const char *path, json_t *summary) {
    tsp_replay_verdict verdict;
    tsp_error error;
    app_require(tsp_replay_verify(replay, &verdict, &error), &error);
    json_object_set_new(summary, "verified", json_boolean(verdict.same));
    if (verdict.other_version) {
        app_note("%s: was made by version %d of the simulation, and this is version %d; it plays, "
                 "but only that version can verify it",
                 path, tsp_replay_get_info(replay)->simulation, tsp_simulation_version());
    } else if (!verdict.same) {
        json_object_set_new(summary, "first_different_tick",
                            json_integer((json_int_t)verdict.tick));
        app_note("%s: tick %" PRIu64 ", at %.3f s, differs from its simulation%s", path,
                 verdict.tick, verdict.time,
                 verdict.moved ? "; the race was rewound there, or a car was moved"
                 : verdict.other_variant
                     ? "; it was made with an ODE that computes other results than this build's"
                     : "");
    }
    return verdict.same;
}

int command_replay(int argc, char **argv) {
    request asked = parse(argc, argv);
    bool piped = app_is_piped(asked.frames) || app_is_piped(asked.map);
    if (piped && asked.json) {
        app_fail("truespin replay: --json and an output of - cannot share standard output");
    }
    tsp_replay *replay = open_replay(&asked);
    json_t *summary = summarise(tsp_replay_get_info(replay));
    bool same = !asked.verify || verify(replay, asked.path, summary);
    write_outputs(replay, &asked);
    if (piped) {
        json_decref(summary);
    } else {
        app_print_summary(summary, asked.json);
    }
    tsp_replay_destroy(replay);
    return same ? APP_SUCCESS : APP_NEGATIVE;
}
