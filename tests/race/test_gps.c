/* Tracks from GeoJSON and GPX. */
#include "cli/frames.h"
#include "races.h"

#include <stdlib.h>

/* At 60° north, in m. */
#define DEGREE_EAST 55800.0
#define DEGREE_NORTH 111412.3

static tsp_error error;

static tsp_track *loaded(const char *path) {
    tsp_track *track = NULL;
    if (tsp_track_load(path, NULL, &track, &error) != TSP_OK) {
        fail_msg("%s", error.message);
    }
    return track;
}

/* The points `from` to `to` of 24 round a circle of 200 m radius on the 180th meridian, which rises
 * by 10 m. `format` takes a longitude, a latitude and an elevation. */
static const char *arc(const char *format, int from, int to) {
    const char *text = "";
    for (int i = 0; i <= abs(to - from); i++) {
        double angle = TSP_TAU * (to > from ? from + i : from - i) / 24;
        double longitude = remainder(180 + 200 * cos(angle) / DEGREE_EAST, 360);
        double latitude = 60 + 200 * sin(angle) / DEGREE_NORTH;
        double elevation = 55 - 5 * cos(angle);
        text =
            *format == '['
                ? text_of("%s%s[%.8f,%.8f,%.3f]", text, i ? "," : "", longitude, latitude,
                          elevation)
                : text_of(
                      "%s<%s lon='%.8f' lat='%.8f'><ele> %.3f </ele><x:y><ele>9</ele></x:y></%s>\n",
                      text, format, longitude, latitude, elevation, format);
    }
    return text;
}

static const char *feature(const char *type, const char *coordinates) {
    return text_of("{\"type\":\"Feature\",\"properties\":null,\"geometry\":{\"type\":\"%s\","
                   "\"coordinates\":[%s]}}",
                   type, coordinates);
}

TEST(every_shape_of_file_gives_the_same_circle) {
    const char *const files[] = {
        text_of("\xef\xbb\xbf{\"coordinates\":[%s],\"type\":\"LineString\"}", arc("[", 0, 24)),
        feature("LineString", arc("[", 0, 23)), feature("LineString", arc("[", 0, 80)),
        feature("Polygon", text_of("[%s]", arc("[", 0, 24))),
        feature("MultiPolygon", text_of("[[%s]]", arc("[", 0, 24))),
        feature("MultiLineString", text_of("[%s],[%s]", arc("[", 0, 6), arc("[", 7, 24))),
        /* A marker, a side road, and the circuit in parts that are out of order and direction. */
        text_of("{\"type\":\"FeatureCollection\",\"features\":[%s,%s,%s,%s,%s]}",
                feature("Point", "180,60"), feature("LineString", arc("[", 0, 6)),
                feature("LineString", text_of("%s,[180,60.003]", arc("[", 6, 6))),
                feature("LineString", arc("[", 15, 24)), feature("LineString", arc("[", 15, 6))),
        text_of(
            "\n<?xml version='1.0'?><gpx><wpt lat='1' lon='2'/><trk><trkseg>%s</trkseg><trkseg/>"
            "<trkseg>%s</trkseg></trk></gpx>",
            arc("trkpt", 0, 9), arc("trkpt", 9, 24)),
        text_of(
            "<gpx><trk><trkseg><trkpt lat='0' lon='0'/>%s</trkseg><trkseg>%s</trkseg></trk></gpx>",
            arc("trkpt", 0, 9), arc("trkpt", 10, 24)),
        text_of("<gpx><rte><name>A</name>%s</rte></gpx>", arc("rtept", 0, 24))};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        print_message("file %zu\n", i);
        tsp_track *track = loaded(scratch_file("track", files[i]));
        assert_true(track->closed);
        assert_near(track->length, TSP_TAU * 200, 1);
        /* A quarter of the way round, it is north-west of its start. */
        tsp_dvec3 at = tsp_track_place(track, track->length / 4, 0).point;
        assert_vec3_near(tsp_v3((float)at.x, (float)at.y, (float)at.z), tsp_v3(-200, 55, -200),
                         0.3);
        tsp_track_destroy(track);
    }
}

TEST(a_block_of_streets_keeps_its_straight_sides) {
    tsp_track *track = loaded(scratch_file(
        "block", feature("Polygon", "[[9,60],[9.01,60],[9.01,60.003],[9,60.003],[9,60]]")));
    assert_near(track->length / (0.02 * DEGREE_EAST + 0.006 * DEGREE_NORTH), 1, 0.01);
    assert_near(tsp_track_place(track, 0.005 * DEGREE_EAST, 0).point.z, 0, 0.1);
    assert_near(tsp_track_place(track, -0.0015 * DEGREE_NORTH, 0).point.x, 0, 0.1);
    tsp_track_destroy(track);
}

/* Vincenty's test line on the ellipsoid, from Flinders Peak to Buninyong, is 54,972.271 m long. */
TEST(a_long_stage_has_its_geodesic_length) {
    tsp_track *track = loaded(scratch_file(
        "stage", feature("LineString", "[144.42486789,-37.95103342],[143.92649553,-37.65282114]")));
    assert_false(track->closed);
    assert_near(track->length, 54972.271, 0.5);
    tsp_track_destroy(track);
}

static double noise_of(uint64_t *seed, double deviation) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += random_between(seed, -1, 1);
    }
    return deviation * sum;
}

/* A receiver's log of 2.4 laps at 25 m/s. It stands still first and later, and has a stray point.
 */
static const char *record(const tsp_track *track, uint64_t seed, int rate, double deviation) {
    const char *path = scratch_path("laps.gpx");
    FILE *file = fopen(path, "w");
    fputs("<gpx><trk><trkseg>\n", file);
    double distance = 0;
    for (int i = 0; distance < 2.4 * track->length; i++) {
        distance += i < 20 * rate || (i > 40 * rate && i < 50 * rate) ? 0 : 25.0 / rate;
        tsp_dvec3 at = tsp_track_place(track, distance, 0).point;
        at.x += noise_of(&seed, deviation) + (i == 30 * rate ? 900 : 0);
        at.y += noise_of(&seed, 1 + deviation);
        at.z += noise_of(&seed, deviation);
        fprintf(file, "<trkpt lat='%.6f' lon='%.6f'><ele>%.0f</ele></trkpt>\n",
                60 - at.z / DEGREE_NORTH, 9 + at.x / DEGREE_EAST, at.y);
    }
    fputs("</trkseg></trk></gpx>\n", file);
    assert_int_equal(fclose(file), 0);
    return path;
}

TEST(a_noisy_recording_of_several_laps_becomes_one_lap_that_can_be_raced) {
    tsp_track *real = loaded(TSP_BUILTIN_TRACK);
    for (int seed = 0; seed < (ALL_RACES ? 12 : 3); seed++) {
        const int rates[] = {1, 5, 25};
        double deviation = (const double[]){2, 0.3, 1, 0}[seed % 4];
        test_race test = race_open(
            loaded(record(real, (uint64_t)seed + 1, rates[seed % 3], deviation)), 1, NULL);
        race_fill(&test, "sports", 1);
        race_run(&test, 100);
        tsp_standing car = tsp_race_standing(test.race, 0);
        print_message("%d Hz, %g m: %.1f m in %.1f s\n", rates[seed % 3], deviation,
                      test.track->length, car.seconds);
        assert_true(test.track->closed && car.finished);
        assert_near(test.track->length / real->length, 1, 0.01);
        assert_int_equal(car.resets, 0);
        race_close(&test);
    }
    tsp_track_destroy(real);
}

TEST(telemetry_is_known_by_its_wheel_speed_also_with_a_unit) {
    const char *text = "x,y,z,w0_omega (rad/s)\n0,1,0,9\n0,1,50,9\n0,1,100,9\n";
    tsp_track *track;
    assert_ok(tsp_track_load(scratch_file("drive.csv", text), NULL, &track, &error));
    assert_near(track->length, 100, 0.01);
    tsp_track_destroy(track);
}

TEST(bad_files_name_the_place_and_the_cause) {
    const char *const cases[][2] = {
        {"{\"type\":\"Feature\",\n\"geometry\":{", "bad:2: is not valid JSON"},
        {"// Monaco\n{\"type\":\"Feature\"}", "bad:1: is not valid JSON"},
        {"```json\n{\"type\":\"Feature\"}\n```", "bad:1: is not valid JSON"},
        {"{\"laps\": 3}", "bad: is JSON, but not GeoJSON"},
        {feature("Line", "[9,45],[9,45.01]"), "bad: a geometry has the type \"Line\""},
        {feature("Point", "9,45"), "bad: has no line"},
        {feature("LineString", "[9,45],[9]"),
         "position 2 of line string 1: it must be two numbers"},
        {feature("LineString", "[500000,5400000],[500100,5400000]"), "must be degrees"},
        {feature("LineString", "[9,45],[-171,-45]"), "limit"},
        {feature("LineString", "[9,45],[9,45.01],[9,45.002]"), "bad: the line turns straight back"},
        {feature("LineString", "[9,45],[9,45.00001]"), "bad: the line stays within 3 m"},
        {"<gpx><wpt lat='1' lon='2'/></gpx>", "bad: has no line"},
        {"<gpx><rte>\n<rtept lat='1'/></rte></gpx>", "bad:2: the point has no lon"},
        {"<gpx><rte>\n<rtept lat='N' lon='1'/></rte></gpx>", "bad:2: lat is \"N\""},
        {"<gpx><rte>\n<rtept lat='1' lon='1'/>", "bad:2: the GPX file is damaged or cut short"},
        {"<?xml version='1.0'?><kml/>", "KML"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tsp_track *track;
        assert_int_not_equal(tsp_track_load(scratch_file("bad", cases[i][0]), NULL, &track, &error),
                             TSP_OK);
        assert_contains(error.message, cases[i][1]);
    }
}

static tsp_result load_with(tsp_host host) {
    tsp_track_file_def def = tsp_default_track_file_def();
    def.track.host = host;
    tsp_track *track = NULL;
    tsp_result result = tsp_track_load(scratch_file("lean", feature("LineString", arc("[", 0, 24))),
                                       &def, &track, NULL);
    tsp_track_destroy(track);
    return result;
}

TEST(running_out_of_memory_leaks_nothing) {
    check_each_allocation_failing(load_with);
}

TEST(the_programs_take_such_a_track_by_its_contents) {
    scratch_file("ring.xml", text_of("<gpx><rte>%s</rte></gpx>", arc("rtept", 0, 60)));
    run_output run = run_shell("truespin inspect ring.xml --json");
    assert_near(json_figure(run.out, "length"), TSP_TAU * 200, 1);
    assert_contains(run.err, "is 2.5 laps long");
    assert_contains(run_shell("cat ring.xml | truespin race - --cars 1").out, "a circuit of");
    assert_near(
        json_figure(
            run_shell(
                "truespin drive --car reference --ground ring.xml --speed 10 --seconds 1 --json")
                .out,
            "distance"),
        10, 0.2);
}

TEST(monaco_has_its_published_length_and_is_raced) {
    test_race test = race_open(loaded(DATA_FILE("more/mc-1929.geojson")), 1, NULL);
    assert_true(test.track->closed);
    assert_near(test.track->length / 3337, 1, 0.005);
    race_fill(&test, "sports", 4);
    race_run(&test, 200);
    assert_true(tsp_race_over(test.race));
    assert_int_equal(race_resets(&test), 0);
    race_close(&test);
}

RUN_TESTS(cmocka_unit_test(every_shape_of_file_gives_the_same_circle),
          cmocka_unit_test(a_block_of_streets_keeps_its_straight_sides),
          cmocka_unit_test(a_long_stage_has_its_geodesic_length),
          cmocka_unit_test(a_noisy_recording_of_several_laps_becomes_one_lap_that_can_be_raced),
          cmocka_unit_test(telemetry_is_known_by_its_wheel_speed_also_with_a_unit),
          cmocka_unit_test(bad_files_name_the_place_and_the_cause),
          cmocka_unit_test(running_out_of_memory_leaks_nothing),
          cmocka_unit_test(the_programs_take_such_a_track_by_its_contents),
          cmocka_unit_test(monaco_has_its_published_length_and_is_raced))
