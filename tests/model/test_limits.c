/* Files past a limit. Most would be no model to Assimp, which shows that they never reach it. */
#include "garage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

TEST(too_many_faces_or_objects_are_refused) {
    run_shell("yes 'f %s' | head -n %d >faces.obj; yes 'o a' | head -n %d >objects.obj",
              "1 1 1 1 1 1 1 1 1 1 1 1", TSP_MAX_MODEL_TRIANGLES / 10 + 1,
              TSP_MAX_MODEL_GROUPS + 1);
    check_refused(scratch_path("faces.obj"), TSP_LIMIT, "10000000 triangles");
    check_refused(scratch_path("objects.obj"), TSP_LIMIT, "100000 objects");
    run_shell("yes '{' | head -n %d >objects.gltf", TSP_MAX_MODEL_OBJECTS + 1);
    check_refused(scratch_path("objects.gltf"), TSP_LIMIT, "500000 JSON objects");
    check_refused(scratch_file("faces.ply", "ply\nformat ascii 1.0\nelement face 10000001\n"),
                  TSP_LIMIT, "10000000 triangles");
    const uint32_t header[21] = {[20] = TSP_MAX_MODEL_TRIANGLES + 1};
    const char *solid = scratch_bytes("solid.stl", header, sizeof header);
    assert_int_equal(truncate(solid, 84 + 50L * header[20]), 0);
    check_refused(solid, TSP_LIMIT, "10000000 triangles");
}

static const char *hollow_file(const char *name, long size) {
    const char *path = scratch_file(name, "");
    assert_int_equal(truncate(path, size), 0);
    return path;
}

TEST(a_file_that_is_too_large_for_its_format_is_refused) {
    check_refused(hollow_file("large.obj", TSP_MAX_MODEL_BYTES + 1), TSP_LIMIT, "512 MB");
    check_refused(hollow_file("large.3ds", TSP_MAX_OTHER_MODEL_BYTES + 1), TSP_LIMIT, "128 MB");
    check_refused(hollow_file("large.FBX", TSP_MAX_OTHER_MODEL_BYTES + 1), TSP_BAD_FORMAT,
                  "cannot be read");
    check_refused(scratch_file("large.gltf", "{\"buffers\":[{\"byteLength\":600000000}]}"),
                  TSP_LIMIT, "512 MB");
}

TEST(every_instance_in_gltf_is_counted) {
    check_refused(scratch_file("many.gltf", "{\"accessors\":[{\"count\":4000000000}]}"), TSP_LIMIT,
                  "triangles");
    static const char twice[] =
        "{\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0,\"children\":[1]},"
        "{\"mesh\":0},{\"mesh\":0}],\"meshes\":[{\"primitives\":[{\"indices\":0}]}],";
    check_refused(
        scratch_file("twice.gltf", text_of("%s\"accessors\":[{\"count\":15000003}]}", twice)),
        TSP_LIMIT, "10000000 triangles");
    check_refused(
        scratch_file("twice.gltf", text_of("%s\"accessors\":[{\"count\":15000000}]}", twice)),
        TSP_BAD_FORMAT, "cannot be read");
}

static const char *nested_gltf(int depth) {
    const char *path = scratch_path("nested.gltf");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[",
          file);
    for (int i = 1; i <= depth; i++) {
        fprintf(file, "{\"children\":[%d]},", i);
    }
    fputs("{}]}", file);
    fclose(file);
    return path;
}

static const char *nested_collada(int depth) {
    run_shell(
        "(echo '<COLLADA version=\"1.4.1\"><library_visual_scenes><visual_scene id=\"a\"><node>';"
        "yes '<node/><node name=\"b\">' | head -n %d; yes '</node>' | head -n %d;"
        "echo '</visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url=\"#a\"/></scene></COLLADA>') >nested.dae",
        depth, depth + 1);
    return scratch_path("nested.dae");
}

static const char *nested_fbx(int depth) {
    const char *path = scratch_path("nested.fbx");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("FBXHeaderExtension: {\r\n FBXVersion: 7400\r\n}\r\nObjects: {\r\n", file);
    for (int i = 0; i <= depth; i++) {
        fprintf(file, "\tModel: %d, \"Model::a\", \"Null\" {\r\n\t}\r\n", i + 1);
    }
    fputs("}\r\nConnections: {\r\n", file);
    for (int i = 0; i <= depth; i++) {
        fprintf(file, "\tC: \"OO\",%d,%d\r\n", i + 1, i);
    }
    fputs("}\r\n", file);
    fclose(file);
    return path;
}

TEST(nodes_may_be_nested_up_to_the_limit) {
    const char *(*const writers[])(int) = {nested_gltf, nested_collada, nested_fbx};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        tsp_model *model = garage_load(writers[i](TSP_MAX_MODEL_DEPTH));
        assert_above(model->node_count, TSP_MAX_MODEL_DEPTH + 1);
        tsp_model_destroy(model);
        check_refused(writers[i](TSP_MAX_MODEL_DEPTH + 1), TSP_LIMIT, "500 deep");
        check_refused(writers[i](50000), TSP_LIMIT, "500 deep");
    }
}

/* An FBX file of models that all draw one geometry, of quadrilaterals. */
typedef struct crowd {
    uint32_t models;
    uint32_t quads;
    uint32_t version; /* 0 for text */
    bool deflated;
} crowd;

static void put(FILE *file, uint64_t number, size_t size) {
    fwrite(&number, size, 1, file);
}

/* Starts a binary record with `size` bytes of values, and `inner` bytes of records after them. */
static void put_record(FILE *file, size_t word, const char *name, size_t size, size_t inner) {
    put(file, (size_t)ftell(file) + 3 * word + 1 + strlen(name) + size + inner, word);
    put(file, size > 0, word);
    put(file, size, word);
    fprintf(file, "%c%s", (int)strlen(name), name);
}

static void put_id(FILE *file, uint64_t id) {
    putc('L', file);
    put(file, id, 8);
}

static void write_binary(FILE *file, crowd made) {
    size_t word = made.version < 7500 ? 4 : 8;
    size_t head = 3 * word + 1;
    uLong size = 16UL * made.quads;
    int32_t *corners = calloc(2, size);
    for (size_t i = 0; i < made.quads; i++) {
        corners[4 * i + 3] = -1;
    }
    Bytef *data = (Bytef *)corners + (made.deflated ? size : 0);
    assert_true(!made.deflated || compress(data, &size, (Bytef *)corners, size) == Z_OK);
    fwrite("Kaydara FBX Binary  \0\x1a", 23, 1, file);
    put(file, made.version, 4);
    size_t list = head + strlen("PolygonVertexIndex") + 13 + size;
    put_record(file, word, "Objects", 0, head + 8 + 9 + list + made.models * (head + 5 + 9));
    put_record(file, word, "Geometry", 9, list);
    put_id(file, 1);
    put_record(file, word, "PolygonVertexIndex", 13 + size, 0);
    putc('i', file);
    fwrite((uint32_t[]){4 * made.quads, made.deflated, (uint32_t)size}, 4, 3, file);
    fwrite(data, 1, size, file);
    free(corners);
    for (uint32_t i = 0; i < made.models; i++) {
        put_record(file, word, "Model", 9, 0);
        put_id(file, 2 + i);
    }
    put_record(file, word, "Connections", 0, 2 * (head + 1 + 25) * made.models);
    for (uint32_t i = 0; i < 2 * made.models; i++) {
        put_record(file, word, "C", 25, 0);
        fwrite("S\2\0\0\0OO", 7, 1, file);
        put_id(file, i % 2 ? 1 : 2 + i / 2);
        put_id(file, i % 2 ? 2 + i / 2 : 0);
    }
}

static void write_text(FILE *file, crowd made) {
    fprintf(file,
            "Objects: {\n\tGeometry: 1 {\n\t\tPolygonVertexIndex: *%u {\n a: ", 4 * made.quads);
    for (uint32_t i = 0; i < made.quads; i++) {
        fputs("0,0,0,-1,\n", file);
    }
    fputs("}\n}\n", file);
    for (uint32_t i = 2; i < made.models + 2; i++) {
        fprintf(file, "\tModel: %u\n\tC: \"OO\",%u,0\n\tC: \"OO\",1,%u\n", i, i, i);
    }
    fputs("}\n", file);
}

static const char *write_crowd(crowd made, uint32_t models, uint32_t quads) {
    made.models = models;
    made.quads = quads;
    const char *path = scratch_path("crowd.fbx");
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    (made.version ? write_binary : write_text)(file, made);
    assert_int_equal(fclose(file), 0);
    return path;
}

TEST(triangles_and_nodes_are_counted_exactly_in_each_form_of_fbx) {
    static const crowd forms[] = {{0}, {.version = 7400}, {.version = 7500, .deflated = true}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        check_refused(write_crowd(forms[i], 1000, 5000), TSP_BAD_FORMAT, "cannot be read");
        check_refused(write_crowd(forms[i], 1000, 5001), TSP_LIMIT, "10000000 triangles");
        check_refused(write_crowd(forms[i], TSP_MAX_MODEL_NODES + 1, 10), TSP_LIMIT,
                      "200000 nodes");
    }
}

TEST(the_sizes_of_all_textures_are_added_before_any_is_decoded) {
    scratch_file("a.ppm", "P6 16384 16384 255 ");
    scratch_file("b.ppm", "P6 1 1 255 abc");
    scratch_file("a.mtl", "newmtl a\nmap_Kd a.ppm\nnewmtl b\nmap_Kd b.ppm\n");
    check_refused(scratch_file("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                                        "usemtl a\nf 1 2 3\nusemtl b\nf 1 3 2\n"),
                  TSP_LIMIT, "pixels");
}

RUN_TESTS(cmocka_unit_test(too_many_faces_or_objects_are_refused),
          cmocka_unit_test(a_file_that_is_too_large_for_its_format_is_refused),
          cmocka_unit_test(every_instance_in_gltf_is_counted),
          cmocka_unit_test(nodes_may_be_nested_up_to_the_limit),
          cmocka_unit_test(triangles_and_nodes_are_counted_exactly_in_each_form_of_fbx),
          cmocka_unit_test(the_sizes_of_all_textures_are_added_before_any_is_decoded))
