/* A model in several files, through each program: none of them is written over, a warning comes
 * once, and --set ends it. */
#include "frames.h"

#include <string.h>

/* Square wheels of 30 cm radius, in centimetres, under a roof with two maps. */
static void make_coupe(void) {
    const char *text = "mtllib coupe.mtl\nusemtl paint\no Body\nvt 0 0\n"
                       "v -90 130 -200\nv 90 130 -200\nv 0 30 200\nf -3/1 -2/1 -1/1\n";
    for (int i = 0; i < 4; i++) {
        int x = i % 2 ? -80 : 80;
        int z = i < 2 ? 130 : -130;
        text = text_of(
            "%so Wheel_%s_%d\nv %d 0 %d\nv %d 60 %d\nv %d 60 %d\nv %d 0 %d\nf -4 -3 -2 -1\n", text,
            i < 2 ? "front" : "rear", i, x, z - 30, x, z - 30, x, z + 30, x, z + 30);
    }
    scratch_file("coupe.obj", text);
    scratch_file("coupe.mtl", "newmtl paint\nmap_Kd paint.png\nnorm dents.png\n");
    scratch_file("paint.png", "paint");
    scratch_file("dents.png", "dents");
    scratch_file("coupe.ini", "[model]\nfile = coupe.obj\n");
    output_of(run_shell("cat '%s/tests/io/car-format-1/tyre.tir' >tyre.tir", TEST_SOURCE));
}

static void assert_spared(const char *command, const char *file) {
    const char *before = read_file(scratch_path(file));
    run_output run = run_shell("%s %s", command, file);
    assert_int_equal(run.status, 2);
    assert_contains(run.err, text_of("would overwrite %s", file));
    assert_string_equal(read_file(scratch_path(file)), before);
}

static void need_samples(void) {
    if (!file_exists(TEST_PROGRAMS "/racer")) {
        skip_because("the samples are not being built");
    }
}

TEST(no_command_writes_over_a_file_that_its_inputs_lead_to) {
    make_coupe();
    assert_spared("truespin car coupe.obj --out", "coupe.mtl");
    assert_spared("truespin car coupe.obj --out", "paint.png");
    assert_spared("truespin car coupe.ini --out", "dents.png");
    assert_spared("truespin car coupe.ini --out", "coupe.obj");
    assert_spared("truespin car van --set tyre.file=tyre.tir --out", "tyre.tir");
    assert_spared("truespin drive --ground coupe.obj --ticks", "coupe.mtl");
    assert_spared("truespin race --car coupe.ini --replay", "coupe.mtl");
    scratch_file("ticks.csv", "time,node,px,py,pz\n0,a,0,0,0\n1,a,0,0,1\n");
    assert_spared("truespin resample - <ticks.csv --out", "ticks.csv");
    scratch_file("mesh.bin", text_of("%036d", 0));
    scratch_file(
        "mesh.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"primitives\":[{\"attributes\":"
        "{\"POSITION\":0}}]}],\"accessors\":[{\"bufferView\":0,\"componentType\":5126,"
        "\"count\":3,\"type\":\"VEC3\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"buffers\":[{\"uri\":\"mesh.bin\",\"byteLength\":36}]}");
    assert_spared("truespin drive --ground mesh.gltf --ticks", "mesh.bin");

    scratch_file("other.ini", "earlier");
    assert_int_equal(run_shell("truespin car coupe.obj --out other.ini").status, 0);
}

TEST(nor_does_a_sample) {
    static const char *const samples[] = {
        "racer --car coupe.ini",        "racer --watch race.replay", "truck_town --car coupe.obj",
        "truck_town --world coupe.obj", "wheel_lab --car coupe.obj", "skeleton_lab coupe.obj"};
    need_samples();
    make_coupe();
    scratch_file("stage.csv", "x,y,width\n0,0,8\n150,0,8\n");
    run_shell("truespin race stage.csv --cars 1 --car coupe.obj --replay race.replay");
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        assert_spared(text_of("%s --headless --size 16x16 --shot", samples[i]), "paint.png");
    }
}

static int count_of(const char *text, const char *part) {
    const char *found = strstr(text, part);
    return found ? 1 + count_of(found + 1, part) : 0;
}

TEST(a_sample_warns_once_and_takes_the_cure) {
    static const char *const samples[] = {"racer", "truck_town", "wheel_lab"};
    need_samples();
    make_coupe();
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *command =
            text_of("%s --car coupe.obj --headless --size 16x16 --seconds 0", samples[i]);
        run_output guessed = run_shell("%s", command);
        assert_int_equal(count_of(guessed.err, "model.scale"), 1);
        /* wheel_lab draws no model. */
        assert_int_equal(count_of(guessed.err, "paint.png"), i < 2);
        run_output told = run_shell("%s --set model.scale=0.01", command);
        assert_int_equal(told.status, 0);
        assert_int_equal(count_of(told.err, "model.scale"), 0);
    }
}

TEST(a_cars_bounds_are_in_metres_as_its_wheels_are) {
    make_coupe();
    const char *summary = run_shell("truespin inspect coupe.obj --json").out;
    assert_near(json_figure(summary, "wheelbase"), 2.6, 1e-4);
    assert_near(json_figure(summary, "low.2"), -2, 1e-4);
    assert_near(json_figure(summary, "high.1"), 1.3, 1e-4);
}

RUN_TESTS(cmocka_unit_test(no_command_writes_over_a_file_that_its_inputs_lead_to),
          cmocka_unit_test(nor_does_a_sample),
          cmocka_unit_test(a_sample_warns_once_and_takes_the_cure),
          cmocka_unit_test(a_cars_bounds_are_in_metres_as_its_wheels_are))
