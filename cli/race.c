/* `truespin race`: races computer drivers, and prints the results. */
#include "commands.h"
#include "race_map.h"
#include "racing.h"
#include "sources.h"

#include <truespin/clock.h>
#include <truespin/replay.h>

#include "base/output.h"
#include <truespin/app/track_options.h>

typedef struct request {
    track_options track;
    const char *car;
    app_list overrides;
    int cars;
    int laps;
    double skill;
    const char *line;
    double tps;
    int threads;
    const char *replay;
    const char *map;
    bool json;
} request;

typedef struct race_run {
    request asked;
    tsp_track *track;
    tsp_line *line;
    tsp_scene *scene; /* only for a replay */
    tsp_world *world;
    tsp_race *race;
    tsp_replay_writer *replay;
    tsp_output map_file;
    race_map map;
} race_run;

static void parse(request *asked, int argc, char **argv) {
    *asked = (request){TRACK_DEFAULTS, "sports",  .cars = 8,   .laps = 1,
                       .skill = 1,     .tps = 10, .threads = 1};
    const app_option options[] = {
        APP_OPTION(NULL, "[TRACK]", APP_INPUT, &asked->track.path,
                   "a table of points, GeoJSON or GPX"),
        APP_OPTION("car", "NAME|FILE", APP_INPUT, &asked->car,
                   "a built-in car, a car file or a model"),
        APP_SET_OPTION(&asked->overrides),
        APP_RANGE("cars", "N", APP_INTEGER, &asked->cars, 1, TSP_MAX_RACE_CARS, "how many race"),
        APP_RANGE("laps", "N", APP_INTEGER, &asked->laps, 1, TSP_MAX_LAPS, "how far"),
        APP_RANGE("skill", "S", APP_NUMBER, &asked->skill, 0, 1,
                  "of the first driver; the others have up to 35% less"),
        APP_OPTION("line", "FILE", APP_INPUT, &asked->line, "a racing line, in place of our own"),
        TRACK_OPTIONS(&asked->track),
        APP_RANGE("tps", "N", APP_NUMBER, &asked->tps, 0.1, TSP_MAX_TICK_RATE, "ticks a second"),
        APP_RANGE("threads", "N", APP_INTEGER, &asked->threads, 1, 64, "they change no result"),
        APP_OPTION("replay", "FILE", APP_OUTPUT, &asked->replay, "record the race as it goes"),
        APP_OPTION("map", "FILE.svg", APP_OUTPUT, &asked->map,
                   "draw the first car's last lap, coloured by speed"),
        APP_JSON_OPTION(&asked->json),
        {0},
    };
    app_parse(&(app_usage){"truespin race",
                           "Races computer drivers, and prints the results. Exits with 1 if a car "
                           "does not finish.",
                           "  truespin race --laps 3 --map lap.svg\n"
                           "  truespin race Monza.csv --car truck.glb --replay monza.replay\n"
                           "  truespin race line.csv --ground circuit.glb --surface ice=0.2\n"
                           "  truespin race Spa.csv --cars 1 --laps 2 --line Spa_line.csv --json\n",
                           options},
              argc, argv);
    if (app_is_piped(asked->replay) || app_is_piped(asked->map)) {
        app_fail("truespin race: the results go to standard output, so name a file in place of -");
    }
}

/* An observer that adds the first car's position and speed to the map, until it finishes. */
static void add_to_map(void *user, const tsp_vehicle *vehicle, double time) {
    (void)time;
    race_run *run = user;
    if (!tsp_race_standing(run->race, 0).finished) {
        tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
        race_map_visit(&run->map, state.position, state.speed);
    }
}

static void set_up(race_run *run) {
    const request *asked = &run->asked;
    tsp_error error;
    tsp_car car = app_load_car(asked->car, &asked->overrides);
    run->track = app_load_track(asked->track);
    run->line = app_load_line(asked->line, run->track, &car.vehicle);
    app_require(asked->replay ? tsp_scene_create(NULL, &run->scene, &error) : TSP_OK, &error);
    tsp_world_def world = tsp_default_world_def();
    world.host = app_threaded_host(asked->threads);
    world.scene = run->scene;
    app_require(tsp_world_create(&world, &run->world, &error), &error);
    tsp_race_def def = tsp_default_race_def();
    def.track = run->track;
    def.line = run->line;
    def.laps = asked->laps;
    run->race = start_race(run->world, &def, &car.vehicle, asked->cars, asked->skill,
                           app_track_name(&asked->track));
    if (asked->map) {
        app_require(tsp_output_open(&run->map_file, asked->map, &error), &error);
        run->map = race_map_start(run->track);
        tsp_vehicle_set_observer(tsp_race_vehicle(run->race, 0), add_to_map, run);
    }
    if (asked->replay) {
        run->replay =
            app_record_race(run->race, (tsp_replay_entry){asked->car, &car}, asked->replay);
    }
}

/* Ticks the race to its end, and finishes the map and the replay. */
static void simulate(race_run *run) {
    double expected = planned_seconds(run->race);
    double limit = time_limit(run->race);
    tsp_error error;
    while (!tsp_race_over(run->race) && tsp_race_time(run->race) < limit) {
        app_require(tick_race(run->race, run->replay, 1 / run->asked.tps), NULL);
        app_progress("racing", fmin(tsp_race_time(run->race) / expected, 0.99));
    }
    app_progress("racing", 1);
    if (run->asked.map) {
        race_map_finish(&run->map, app_track_name(&run->asked.track), run->map_file.stream);
        app_require(tsp_output_flush(&run->map_file, &error), &error);
    }
    app_require(run->replay ? tsp_replay_writer_finish(run->replay, &error) : TSP_OK, &error);
    app_require(tsp_output_commit(&run->map_file, &error), &error);
}

/* A car's quickest lap, or NaNs if it has none. */
static tsp_lap best_lap(tsp_standing standing) {
    tsp_lap best = {NAN, {NAN, NAN, NAN}};
    for (int i = 0; i < standing.lap_count; i++) {
        best = standing.laps[i].seconds >= best.seconds ? best : standing.laps[i];
    }
    return best;
}

static json_t *describe_car(const race_run *run, int car) {
    tsp_standing standing = tsp_race_standing(run->race, car);
    json_t *laps = json_array();
    for (int i = 0; i < standing.lap_count; i++) {
        json_array_append_new(laps, app_json_number(standing.laps[i].seconds));
    }
    tsp_lap best = best_lap(standing);
    return json_pack("{si sb so so so s[ooo] so so si}", "position", standing.position, "finished",
                     standing.finished, "seconds", app_json_number(standing.seconds), "skill",
                     app_json_number(tsp_race_field_skill(run->asked.skill, car)), "laps", laps,
                     "best_sectors", app_json_number(best.sectors[0]),
                     app_json_number(best.sectors[1]), app_json_number(best.sectors[2]),
                     "planned_lap", app_json_number(tsp_race_plan(run->race, car)->seconds),
                     "off_track_seconds", app_json_number(standing.off_track_seconds), "resets",
                     standing.resets);
}

static void print_json(const race_run *run) {
    json_t *cars = json_array();
    for (int i = 0; i < run->asked.cars; i++) {
        json_array_append_new(cars, describe_car(run, i));
    }
    app_print_summary(json_pack("{so so so so}", "track_length",
                                app_json_number(run->track->length), "seconds",
                                app_json_number(tsp_race_time(run->race)), "hash",
                                app_json_hash(tsp_race_hash(run->race)), "cars", cars),
                      true);
}

static void print_row(const race_run *run, int car, tsp_standing standing, double winner) {
    printf("%3d %4d %6.2f", standing.position, car, tsp_race_field_skill(run->asked.skill, car));
    if (standing.finished) {
        printf(" %10.3f %+8.3f", standing.seconds, standing.seconds - winner);
    } else {
        printf(" %19s", "did not finish");
    }
    if (standing.lap_count > 0) {
        printf(" %9.3f", best_lap(standing).seconds);
    } else {
        printf(" %9s", "none");
    }
    printf(" %8.3f %10.1f %7d\n", tsp_race_plan(run->race, car)->seconds,
           standing.off_track_seconds, standing.resets);
}

static void print_table(const race_run *run) {
    printf("%s: %s of %.1f m, %d lap%s, hash %016llx\n\n"
           "pos  car  skill   time (s)      gap  best lap  planned  off track  resets\n",
           app_track_name(&run->asked.track), run->track->closed ? "a circuit" : "an open track",
           run->track->length, run->asked.laps, run->asked.laps == 1 ? "" : "s",
           (unsigned long long)tsp_race_hash(run->race));
    double winner = 0;
    for (int position = 1; position <= run->asked.cars; position++) {
        for (int car = 0; car < run->asked.cars; car++) {
            tsp_standing standing = tsp_race_standing(run->race, car);
            if (standing.position == position) {
                winner = position == 1 ? standing.seconds : winner;
                print_row(run, car, standing, winner);
            }
        }
    }
}

int command_race(int argc, char **argv) {
    race_run run = {0};
    parse(&run.asked, argc, argv);
    set_up(&run);
    simulate(&run);
    (run.asked.json ? print_json : print_table)(&run);
    bool over = tsp_race_over(run.race);
    tsp_replay_writer_destroy(run.replay);
    tsp_world_destroy(run.world);
    tsp_scene_destroy(run.scene);
    tsp_line_destroy(run.line);
    tsp_track_destroy(run.track);
    return over ? APP_SUCCESS : APP_NEGATIVE;
}
