/* `truespin race`: races computer drivers, and prints the results. */
#include "commands.h"
#include "race_map.h"
#include "racing.h"

#include <truespin/clock.h>

#include "base/output.h"

/* The first car's path, for --map. */
typedef struct map_output {
    const tsp_race *race;
    tsp_output file;
    race_map map;
} map_output;

static void parse(race_options *asked, const char **map, int argc, char **argv) {
    asked->cars = 8;
    const app_option options[] = {
        RACE_OPTIONS(asked),
        APP_RANGE("cars", "N", APP_INTEGER, &asked->cars, 1, TSP_MAX_RACE_CARS, "how many race"),
        APP_OPTION("line", "FILE", APP_INPUT, &asked->line, "a racing line, in place of our own"),
        APP_RANGE("tps", "N", APP_NUMBER, &asked->tps, 0.1, TSP_MAX_TICK_RATE, "ticks a second"),
        APP_RANGE("threads", "N", APP_INTEGER, &asked->threads, 1, 64, "they change no result"),
        APP_OPTION("map", "FILE.svg", APP_OUTPUT, map,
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
    if (app_is_piped(asked->replay) || app_is_piped(*map)) {
        app_fail("truespin race: the results go to standard output, so name a file in place of -");
    }
}

/* An observer that adds the first car's position and speed to the map, until it finishes. */
static void add_to_map(void *user, const tsp_vehicle *vehicle, double time) {
    (void)time;
    map_output *out = user;
    if (!tsp_race_standing(out->race, 0).finished) {
        tsp_vehicle_state state = tsp_vehicle_get_state(vehicle);
        race_map_visit(&out->map, state.position, state.speed);
    }
}

/* Ticks the race to its end, and writes the map and the replay. */
static void simulate(race_run *run, const char *map_path) {
    tsp_error error;
    map_output out = {.race = run->race};
    if (map_path) {
        app_require(tsp_output_open(&out.file, map_path, &error), &error);
        out.map = race_map_start(run->track);
        tsp_vehicle_set_observer(tsp_race_vehicle(run->race, 0), add_to_map, &out);
    }
    record_race(run);
    double expected = planned_seconds(run->race);
    double limit = time_limit(run->race);
    while (!tsp_race_over(run->race) && tsp_race_time(run->race) < limit) {
        app_require(tick_race(run, 1 / run->asked.tps), NULL);
        app_progress("racing", fmin(tsp_race_time(run->race) / expected, 0.99));
    }
    app_progress("racing", 1);
    if (map_path) {
        race_map_finish(&out.map, app_track_name(&run->asked.track), out.file.stream);
        app_require(tsp_output_flush(&out.file, &error), &error);
    }
    app_require(run->replay ? tsp_replay_writer_finish(run->replay, &error) : TSP_OK, &error);
    app_require(tsp_output_commit(&out.file, &error), &error);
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
    race_run run = {.asked = RACE_DEFAULTS};
    const char *map = NULL;
    parse(&run.asked, &map, argc, argv);
    start_race(&run);
    simulate(&run, map);
    (run.asked.json ? print_json : print_table)(&run);
    bool over = tsp_race_over(run.race);
    release_race(&run);
    return over ? APP_SUCCESS : APP_NEGATIVE;
}
