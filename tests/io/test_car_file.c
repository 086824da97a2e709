/* Reading and writing car files. */
#include "support/check.h"
#include "support/files.h"
#include "support/host.h"

#include <truespin/car_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tsp_car car;
static tsp_error error;

static const char TYRE[] = "FNOMIN = 4000\nPCX1 = 1.6\nPDX1 = 1.1\nPKX1 = 20\n"
                           "PCY1 = 1.3\nPDY1 = 1\nPKY1 = -20\nPKY2 = 2\n";

static tsp_result load(const char *source, const char *override) {
    tsp_car_def def = tsp_default_car_def();
    def.overrides = &override;
    def.override_count = override != NULL;
    return tsp_car_load(source, &def, &car, &error);
}

static tsp_result load_text(const char *text) {
    return load(scratch_file("van.ini", text), NULL);
}

static void assert_same_vehicle(const tsp_vehicle_def *a, const tsp_vehicle_def *b) {
    static const size_t sizes[] = {
        [TSP_FIELD_FLOAT] = sizeof(float),   [TSP_FIELD_INT] = sizeof(int),
        [TSP_FIELD_BOOL] = sizeof(bool),     [TSP_FIELD_CHOICE] = sizeof(int),
        [TSP_FIELD_VEC3] = sizeof(tsp_vec3), [TSP_FIELD_LIST] = sizeof(tsp_list),
        [TSP_FIELD_TEXT] = TSP_MAX_TYRE_FILE};
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(a, i, &field); i++) {
        const void *values[] = {(const char *)a + field.offset, (const char *)b + field.offset};
        size_t size = sizes[field.type];
        if (field.type == TSP_FIELD_LIST) {
            size -= sizeof(float) * (size_t)(TSP_MAX_LIST - ((const tsp_list *)values[0])->count);
        }
        if (field.used && memcmp(values[0], values[1], size) != 0) {
            fail_msg("%s.%s differs", field.section, field.key);
        }
    }
}

/* Saves the car and loads it again; returns the file's text. */
static const char *round_trip(void) {
    tsp_vehicle_def before = car.vehicle;
    assert_ok(tsp_car_save(&car, scratch_path("saved.ini"), &error));
    assert_ok(load(scratch_path("saved.ini"), NULL));
    assert_same_vehicle(&before, &car.vehicle);
    return read_file(scratch_path("saved.ini"));
}

TEST(every_built_in_car_comes_back_from_its_file_bit_for_bit) {
    size_t count = 0;
    for (; tsp_builtin_vehicle_name(count); count++) {
        assert_ok(load(tsp_builtin_vehicle_name(count), NULL));
        char *text = text_of("%s", round_trip());
        assert_contains(text, "[car]\nformat = 2 ");
        for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
            assert_true(*line == ';' || *line == '[' || strstr(line, " ; "));
        }
    }
    assert_int_equal(count, 11);
}

TEST(car_files_as_people_type_them_give_the_clean_result) {
    static const char *const forms[] = {
        "[chassis]\nmass = 900.5\ninertia = 1.5, 2, 3\n[assist]\nabs = off\n",
        ("\xef\xbb\xbf# mine\r\n\r\n[ Chassis ] ; body\r\n  MASS=900,5 # kg\r\n"
         "\tInertia: 1,5 2 3\r\n[ASSIST]\r\nABS = No"),
        "[chassis]\nmass = 900,5\ninertia = 1,5;2,0;3\n[assist]\nabs = 0\n",
        "chassis.mass = \"9.005e2\"\rchassis.inertia = (1.5,2,3)\rassist.abs\xc2\xa0= false\r",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(load_text(forms[i]));
        assert_near(car.vehicle.chassis.mass, 900.5, 0);
        assert_vec3_near(car.vehicle.chassis.inertia, tsp_v3(1.5F, 2, 3), 0);
        assert_false(car.vehicle.assist.abs);
        assert_near(car.vehicle.wheel.radius, tsp_default_vehicle_def().wheel.radius, 0);
    }
    assert_ok(load_text(text_of("; %0300d\n[chassis]\nmass = %0300d ; long lines\n", 0, 800)));
    assert_near(car.vehicle.chassis.mass, 800, 0);
}

TEST(a_mistake_is_refused_with_its_line_its_cause_and_the_cure) {
    static const char *const cases[][2] = {
        {"[suspension]\n\nstifness = 1\n",
         "van.ini:3: suspension.stifness is not a key; did you mean suspension.stiffness?"},
        {"[body]\nmass = 1\n", "van.ini:2: body.mass is not a key; did you mean chassis.mass?"},
        {"[chassis]\nmass = 0\n", "van.ini:2: chassis.mass is 0; it must be from"},
        {"[chassis]\nmass = 900 kg\n",
         "van.ini:2: chassis.mass is \"900 kg\"; it must be a number"},
        {"[chassis]\nmass = nan\n", "van.ini:2: chassis.mass is \"nan\""},
        {"[chassis]\nmass = 1,200\n", "which could be 1.2 or 1200"},
        {"[chassis]\nmass = 1\nMass = 2\n", "van.ini:3: chassis.Mass is set on line 2 already"},
        {"[chassis]\ninertia = 1, 2\n", "chassis.inertia has 2 numbers; it must have 3"},
        {"[chassis]\naxle_count = 2.5\n", "it must be a whole number"},
        {"[chassis]\nmass 900\n", "van.ini:2: \"mass 900\" is neither a [section] nor key = value"},
        {"[gearbox]\nratios = 3,5\n", "could be one number or two"},
        {"[engine]\nkind = steam\n", "it must be none, combustion or electric"},
        {"[engine]\n\nidle_rpm = 90000\n", "van.ini:3: engine.idle_rpm"},
        {"[model]\nforward = north\n", "van.ini:2: model.forward is \"north\"; it must be auto"},
        {"[assist]\nabs = maybe\n", "it must be on or off"},
        {"[tyre]\nfile = gone.tir\n", "van.ini:2: tyre.file: "},
        {"[hover]\nheight = 1\n[car]\nformat = 3\n", "van.ini:4: car.format is 3"},
        {"[car]\nbase =\n", "van.ini:2: car.base is empty"},
        {"; nothing\n", "van.ini: the file has no keys"},
    };
    assert_ok(load("sports", NULL));
    tsp_vehicle_def before = car.vehicle;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_not_equal(load_text(cases[i][0]), TSP_OK);
        assert_contains(error.message, cases[i][1]);
    }
    assert_same_vehicle(&before, &car.vehicle);
    assert_result(load("vna", NULL), TSP_NOT_FOUND);
    assert_contains(error.message, "did you mean van?");
    assert_result(load("van", "tyre.mu"), TSP_INVALID);
}

TEST(keys_lie_over_the_base_and_overrides_over_the_keys) {
    const char *path = scratch_file("a.ini", "[tyre]\nmu = 0.5\n[chassis]\nmass = 1\n"
                                             "[car]\nbase = Reference\n");
    assert_ok(load(path, "chassis.mass=1500"));
    assert_near(car.vehicle.suspension.stiffness, 35000, 0);
    assert_near(car.vehicle.tyre.mu, 0.5, 0);
    assert_near(car.vehicle.chassis.mass, 1500, 0);
}

TEST(an_override_that_has_no_effect_emits_a_warning) {
    host_log log = {0};
    const char *overrides[] = {text_of("tyre.file=%s", scratch_file("a.tir", TYRE)), "tyre.mu=1",
                               "axle5.drive=1", "tyre.rolling_resistance=0"};
    tsp_car_def def = tsp_default_car_def();
    def.host = logging_host(&log);
    def.overrides = overrides;
    def.override_count = COUNT_OF(overrides);
    assert_ok(tsp_car_load("van", &def, &car, NULL));
    assert_int_equal(log.warnings, 2);
}

TEST(keys_that_have_no_effect_emit_one_warning_but_a_saved_file_emits_none) {
    host_log log = {0};
    tsp_car_def def = tsp_default_car_def();
    def.host = logging_host(&log);
    scratch_file("a.tir", TYRE);
    const char *text = "[tyre]\nfile = a.tir\nmu = 1\n[axle5]\ndrive = 1\n";
    assert_ok(tsp_car_load(scratch_file("a.ini", text), &def, &car, NULL));
    assert_contains(log.warning,
                    "a.ini:3: tyre.mu has no effect on this car (such keys in the file: 2)");
    round_trip();
    assert_ok(tsp_car_load(scratch_path("saved.ini"), &def, &car, NULL));
    assert_int_equal(log.warnings, 1);
}

TEST(a_tyre_file_is_found_beside_the_car_file_and_can_be_tuned) {
    scratch_file("pneu été #1.tir", TYRE);
    assert_ok(load_text("[magic_formula]\nlmux = 0.5\n[tyre]\nfile = \"pneu été #1.tir\" ; wet\n"));
    assert_int_equal(car.vehicle.tyre.model, TSP_TYRE_MAGIC_FORMULA);
    assert_near(car.vehicle.tyre.magic_formula.fnomin, 4000, 0);
    assert_near(car.vehicle.tyre.magic_formula.lmux, 0.5, 0);
    const char *text = round_trip();
    assert_contains(text, "file = \"pneu été #1.tir\"");
    assert_null(strstr(text, "fnomin"));

    assert_int_equal(run_shell("mkdir -p tyres/wet && cp pneu*.tir tyres/wet/a.tir").status, 0);
    assert_ok(load_text("[tyre]\nfile = tyres\\wet\\a.tir\n"));
    assert_contains(round_trip(), "file = tyres/wet/a.tir");

    const char *quoted = scratch_file("Jo's 17\" #2.tir", TYRE);
    assert_ok(load("van", text_of("tyre.file=%s", quoted)));
    round_trip();

    memset(car.vehicle.tyre.file, 0, TSP_MAX_TYRE_FILE);
    assert_contains(round_trip(), "fnomin = 4000");
}

TEST(a_model_gives_a_car_whose_file_needs_no_guessing) {
    assert_ok(load(DATA_FILE("cars/CesiumMilkTruck.glb"), NULL));
    assert_near(car.vehicle.wheel.radius, 0.428, 0.002);
    assert_contains(round_trip(), "forward = +X");
    assert_contains(car.model, "/CesiumMilkTruck.glb");

    const char *kit = DATA_FILE("cars/meshes.glb");
    assert_int_not_equal(load(kit, NULL), TSP_OK);
    assert_ok(load(kit, "car.base=reference"));
    assert_near(car.vehicle.chassis.mass, 1200, 0);
}

TEST(a_saved_car_is_read_without_a_model_reader) {
    assert_ok(load("sports", NULL));
    tsp_vehicle_def sports = car.vehicle;
    strcpy(car.model, "res://car.glb");
    assert_ok(tsp_car_save(&car, scratch_path("saved.ini"), &error));
    assert_ok(tsp_car_read(scratch_path("saved.ini"), NULL, NULL, &car, &error));
    assert_same_vehicle(&sports, &car.vehicle);
    assert_string_equal(car.model, "res://car.glb");

    const char *bare = scratch_file("bare.ini", "[model]\nfile = car.glb\n");
    assert_result(tsp_car_read(bare, NULL, NULL, &car, &error), TSP_INVALID);
    assert_contains(error.message, "no model reader");
    assert_result(tsp_car_load("van", &(tsp_car_def){0}, &car, &error), TSP_INVALID);
    assert_contains(error.message, "tsp_default_car_def");
}

static tsp_field field_named(const char *section, const char *key) {
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(&car.vehicle, i, &field); i++) {
        if (strcmp(field.section, section) == 0 && strcmp(field.key, key) == 0) {
            return field;
        }
    }
    fail_msg("%s.%s is gone", section, key);
    return field;
}

TEST(a_value_that_is_refused_leaves_its_field_as_it_was) {
    static const char *const cases[][3] = {{"engine", "kind", "steam"},
                                           {"chassis", "axle_count", "3.5"},
                                           {"chassis", "inertia", "1, 2"},
                                           {"gearbox", "ratios", "3, 2, one"}};
    assert_ok(load("van", NULL));
    tsp_vehicle_def before = car.vehicle;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tsp_field field = field_named(cases[i][0], cases[i][1]);
        assert_result(tsp_field_parse(&field, cases[i][2], &car.vehicle, NULL), TSP_BAD_FORMAT);
        assert_same_vehicle(&before, &car.vehicle);
    }
}

static void assert_numbers_are(const float *numbers, int count, char *text) {
    for (int i = 0; i < count; i++) {
        assert_near(numbers[i], strtof(text + (i > 0), &text), 0);
    }
    assert_string_equal(text, "");
}

static void assert_field_is(tsp_field field, char *text) {
    const void *value = (const char *)&car.vehicle + field.offset;
    const tsp_list *list = value;
    if (field.type == TSP_FIELD_INT) {
        assert_int_equal(*(const int *)value, strtol(text, NULL, 10));
    } else if (field.type == TSP_FIELD_BOOL) {
        assert_string_equal(*(const bool *)value ? "on" : "off", text);
    } else if (field.type == TSP_FIELD_CHOICE) {
        assert_string_equal(field.choices[*(const int *)value], text);
    } else if (field.type == TSP_FIELD_TEXT) {
        assert_contains(value, text_of("/car-format-1/%s", text));
    } else if (field.type == TSP_FIELD_LIST) {
        assert_numbers_are(list->values, list->count, text);
    } else {
        assert_numbers_are(value, field.type == TSP_FIELD_VEC3 ? 3 : 1, text);
    }
}

/* Never edit the folder car-format-1; a later format gets a folder of its own. The values in this
 * file differ from the defaults, so a key that is ignored is noticed. */
TEST(a_car_file_of_format_1_opens_whole) {
    const char *path = TEST_SOURCE "/tests/io/car-format-1/every-key.ini";
    assert_ok(load(path, NULL));
    assert_contains(car.model, "/car-format-1/body.obj");
    assert_int_equal(car.hints.forward, TSP_AXIS_MINUS_X);
    assert_int_equal(car.hints.up, TSP_AXIS_PLUS_Z);
    assert_near(car.hints.scale, 1.25, 0);
    assert_string_equal(car.hints.wheels, "none");
    char *text = text_of("%s", strstr(read_file(path), "[chassis]"));
    char section[32] = "";
    int keys = 0;
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        char *equals = strstr(line, " = ");
        if (equals) {
            *equals = '\0';
            assert_field_is(field_named(section, line), equals + 3);
            keys++;
        } else {
            assert_int_equal(sscanf(line, "[%31[^]]", section), 1);
        }
    }
    assert_int_equal(keys, 514);
    round_trip();
}

static tsp_result load_with(tsp_host host) {
    const char *override = "chassis.mass=900";
    tsp_car_def def = tsp_default_car_def();
    def.host = host;
    def.overrides = &override;
    def.override_count = 1;
    return tsp_car_load(scratch_path("a.ini"), &def, &car, NULL);
}

TEST(loading_survives_each_allocation_failing) {
    scratch_file("a.tir", TYRE);
    scratch_file("a.ini", "[tyre]\nfile = a.tir\n[aero]\ndrag_area = 1\n");
    check_each_allocation_failing(load_with);
}

RUN_TESTS(cmocka_unit_test(a_saved_car_is_read_without_a_model_reader),
          cmocka_unit_test(every_built_in_car_comes_back_from_its_file_bit_for_bit),
          cmocka_unit_test(car_files_as_people_type_them_give_the_clean_result),
          cmocka_unit_test(a_mistake_is_refused_with_its_line_its_cause_and_the_cure),
          cmocka_unit_test(keys_lie_over_the_base_and_overrides_over_the_keys),
          cmocka_unit_test(an_override_that_has_no_effect_emits_a_warning),
          cmocka_unit_test(keys_that_have_no_effect_emit_one_warning_but_a_saved_file_emits_none),
          cmocka_unit_test(a_value_that_is_refused_leaves_its_field_as_it_was),
          cmocka_unit_test(a_tyre_file_is_found_beside_the_car_file_and_can_be_tuned),
          cmocka_unit_test(a_model_gives_a_car_whose_file_needs_no_guessing),
          cmocka_unit_test(a_car_file_of_format_1_opens_whole),
          cmocka_unit_test(loading_survives_each_allocation_failing))
