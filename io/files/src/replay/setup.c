/* A replay's first block: the world, the track, the cars and their nodes, as deflated JSON. Keys
 * that this release does not know are ignored. The arrays of the user's own ground follow it. */
#include "format.h"

#include "car_files/format_1.h"
#include "changes.h"
#include "model_place.h"
#include "race/ground_bytes.h"
#include "text/words.h"

#include <jansson.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    POINT_NUMBERS = 6,
    MAX_SETUP_BYTES = 1 << 24, /* of JSON */
    MAX_DEFLATE_RATIO = 1032
};

/* One of a point's six numbers, in the order of the file. */
static double point_number(const tsp_track_point *point, size_t which) {
    const double numbers[POINT_NUMBERS] = {point->centre.x, point->centre.y, point->centre.z,
                                           point->width[0], point->width[1], point->banking};
    return numbers[which];
}

/* Appends to a list. On failure the list becomes NULL, which makes json_pack() fail later. */
static void append(json_t **list, json_t *item) {
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

/* The points are stored one field after another, as second differences in units of
 * TSP_TRACK_RESOLUTION. */
static json_t *describe_track(const tsp_track_def *def) {
    json_t *points = json_array();
    for (size_t which = 0; which < POINT_NUMBERS; which++) {
        json_int_t last = 0;
        json_int_t step = 0;
        for (size_t i = 0; i < def->point_count; i++) {
            json_int_t units = llrint(point_number(&def->points[i], which) / TSP_TRACK_RESOLUTION);
            append(&points, json_integer(units - last - step));
            step = units - last;
            last = units;
        }
    }
    json_t *surfaces = json_array();
    for (const tsp_surface *at = def->surfaces; at < def->surfaces + TSP_TRACK_PART_COUNT; at++) {
        append(&surfaces, json_pack("[ffff]", at->grip, at->rolling_resistance, at->friction,
                                    at->restitution));
    }
    const tsp_track_ground *own = &def->ground;
    return json_pack("{sb sf so so s[iii]}", "closed", def->shape == TSP_TRACK_CLOSED, "verge",
                     def->verge, "surfaces", surfaces, "points", points, "ground",
                     (int)own->surface_count, (int)own->mesh.vertex_count,
                     (int)own->mesh.triangle_count);
}

static json_t *describe_car(const tsp_vehicle_def *def, tsp_replay_entry entry, bool human,
                            const char *folder) {
    const char *source = entry.source && tsp_is_utf8(entry.source) ? entry.source : "";
    return json_pack("{ss sb so so}", "source", source, "human", human, "model",
                     tspi_describe_model(entry.car, folder), "keys", tspi_describe_keys(def, NULL));
}

static json_t *describe(const tsp_race *race, int first_car, const tsp_replay_entry *entries,
                        const char *folder, const replay_node *nodes, size_t node_count) {
    const tsp_world_def *world = tsp_world_settings(tsp_race_world(race));
    json_t *cars = json_array();
    for (int i = first_car; i < tsp_race_car_count(race); i++) {
        tsp_replay_entry entry = entries ? entries[i] : (tsp_replay_entry){0};
        append(&cars, describe_car(tsp_race_car_def(race, i), entry,
                                   tsp_race_standing(race, i).human, folder));
    }
    json_t *tree = json_array();
    for (const replay_node *node = nodes; node < nodes + node_count; node++) {
        const char *name = tsp_node_name(world->scene, node->id);
        append(&tree, json_pack("[iis]", node->car, node->parent, tsp_is_utf8(name) ? name : ""));
    }
    if (first_car > 0) {
        return json_pack("{so so}", "cars", cars, "nodes", tree);
    }
    uint32_t variant = tsp_simulation_variant();
    if (variant != 0) {
        tsp_warn(&world->host, "other-ode",
                 "this build's ODE computes other results than the standard one, so the replay is "
                 "marked, and may not verify on other builds; see docs/determinism.md");
    }
    return json_pack("{si sI s[fff] sf si sf so so so}", "simulation", tsp_simulation_version(),
                     "variant", (json_int_t)variant, "gravity", world->gravity.x, world->gravity.y,
                     world->gravity.z, "step_hz", world->step_hz, "solver_iterations",
                     world->solver_iterations, "impact_speed", world->impact_speed, "track",
                     describe_track(&tsp_race_settings(race)->track->def), "cars", cars, "nodes",
                     tree);
}

tsp_result tspi_write_setup(tsp_output *output, const tsp_race *race, int first_car,
                            const tsp_replay_entry *entries, const replay_node *nodes,
                            size_t node_count, tsp_error *error) {
    const tsp_host *host = &tsp_world_settings(tsp_race_world(race))->host;
    char folder[PATH_SIZE];
    tsp_output_folder(output, folder);
    json_t *all = describe(race, first_car, entries, folder, nodes, node_count);
    char *text = all ? json_dumps(all, JSON_COMPACT) : NULL;
    json_decref(all);
    const tsp_track_ground *ground = &tsp_race_settings(race)->track->def.ground;
    size_t length = text ? strlen(text) : 0;
    if (text && first_car == 0 && ground->mesh.triangle_count > 0) {
        char *longer = realloc(text, length + 1 + (size_t)ground_bytes(ground));
        if (longer) {
            byte_writer writer = {.to = (uint8_t *)longer, .size = length + 1};
            put_ground(&writer, ground);
            length = writer.size;
        } else {
            free(text);
        }
        text = longer;
    }
    uLongf size = compressBound(length);
    uint8_t *made = text ? tsp_allocate_raw(host, BLOCK_HEADER_BYTES + size, 1) : NULL;
    bool packed =
        made && compress(made + BLOCK_HEADER_BYTES, &size, (const Bytef *)text, length) == Z_OK;
    free(text);
    if (packed) {
        uint32_t count = (uint32_t)length | (first_car > 0 ? ADDITION : 0);
        tspi_write_block_header(made, (block_header){.size = (uint32_t)size, .count = count});
        fwrite(made, BLOCK_HEADER_BYTES + size, 1, output->stream);
    }
    tsp_release(host, made);
    return packed ? TSP_OK : FAIL_NO_MEMORY(error);
}

#define FAIL_SETUP(error, what) FAIL(error, TSP_BAD_FORMAT, "its %s cannot be read", what)

static float float_at(const json_t *list, size_t index) {
    return (float)json_number_value(json_array_get(list, index));
}

static tsp_result read_track(const tsp_host *host, json_t *track, tsp_track_def *def,
                             tsp_error *error) {
    int closed;
    double verge;
    json_t *surfaces;
    json_t *numbers;
    if (json_unpack(track, "{sb sF so so}", "closed", &closed, "verge", &verge, "surfaces",
                    &surfaces, "points", &numbers) != 0) {
        return FAIL_SETUP(error, "track");
    }
    size_t count = json_array_size(numbers) / POINT_NUMBERS;
    tsp_track_point *points = tsp_allocate(host, count + 1, sizeof *points);
    if (!points) {
        return FAIL_NO_MEMORY(error);
    }
    *def = tsp_default_track_def();
    def->host = *host;
    def->points = points;
    def->point_count = count;
    def->shape = closed ? TSP_TRACK_CLOSED : TSP_TRACK_OPEN;
    def->verge = (float)verge;
    def->laid = true;
    double at[POINT_NUMBERS] = {0};
    double step[POINT_NUMBERS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < POINT_NUMBERS; k++) {
            step[k] +=
                json_number_value(json_array_get(numbers, k * count + i)) * TSP_TRACK_RESOLUTION;
            at[k] += step[k];
        }
        points[i] =
            (tsp_track_point){{at[0], at[1], at[2]}, {(float)at[3], (float)at[4]}, (float)at[5]};
    }
    for (uint32_t i = 0; i < TSP_TRACK_PART_COUNT; i++) {
        const json_t *one = json_array_get(surfaces, i);
        def->surfaces[i] = (tsp_surface){float_at(one, 0), float_at(one, 1), float_at(one, 2),
                                         float_at(one, 3), i};
    }
    return TSP_OK;
}

/* Reads the user's own ground, if the track has one, from the bytes after the JSON. */
static tsp_result read_ground(const tsp_host *host, json_t *all, const uint8_t *bytes, size_t size,
                              tsp_track_ground *ground, tsp_error *error) {
    int counts[3] = {0};
    json_unpack(all, "{s{s?[iii]}}", "track", "ground", &counts[0], &counts[1], &counts[2]);
    tsp_track_ground read = {
        {NULL, (size_t)counts[1], NULL, (size_t)counts[2]}, NULL, (size_t)counts[0], NULL};
    if (read.surface_count > TSP_MAX_SURFACES ||
        read.mesh.vertex_count > 3 * (size_t)TSP_MAX_TRIANGLES ||
        read.mesh.triangle_count > TSP_MAX_TRIANGLES || ground_bytes(&read) != size) {
        return FAIL_SETUP(error, "ground");
    }
    if (size == 0) {
        return TSP_OK;
    }
    tsp_surface *copy = tsp_allocate_raw(host, size, 1);
    if (!copy) {
        return FAIL_NO_MEMORY(error);
    }
    find_ground_arrays(&read, memcpy(copy, bytes, size));
    *ground = read;
    return TSP_OK;
}

/* Reads a car. Playing does not need its definition, so one that this release refuses is replaced
 * by the default. */
static tsp_result read_car(const tsp_host *host, const json_t *car, const char *path,
                           tsp_replay_car *read, tsp_error *error) {
    const char *source = json_string_value(json_object_get(car, "source"));
    read->source = tsp_copy_text(host, source ? source : "");
    read->human = json_is_true(json_object_get(car, "human"));
    tspi_find_model(json_object_get(car, "model"), path, read);
    tsp_vehicle_def *def = &read->car.vehicle;
    *def = tsp_default_vehicle_def();
    /* A car has all the keys that it uses, so any that it lacks came after its release. */
    tspi_switch_off_new_fields(def, NULL, NULL);
    tspi_read_keys(json_object_get(car, "keys"), def);
    if (tsp_vehicle_def_check(def, NULL) != TSP_OK) {
        *def = tsp_default_vehicle_def();
    }
    return read->source ? TSP_OK : FAIL_NO_MEMORY(error);
}

static tsp_result read_node(tsp_scene *scene, json_t *entry, replay_setup *read, tsp_error *error) {
    size_t number = read->node_count;
    replay_node *node = &read->nodes[number];
    const char *own;
    if (json_unpack(entry, "[iis]", &node->car, &node->parent, &own) != 0 || node->car < 0 ||
        node->car >= read->car_count || node->parent < -1 || node->parent >= (int)number) {
        return FAIL_SETUP(error, "list of nodes");
    }
    char name[256];
    if (*own) {
        snprintf(name, sizeof name, "car%d.%s", node->car, own);
    } else {
        snprintf(name, sizeof name, "car%d.node%zu", node->car, number);
    }
    tsp_node_id parent = node->parent < 0 ? TSP_NO_NODE : read->nodes[node->parent].id;
    if (tsp_node_create(scene, parent, tsp_pose_identity(), &node->id) != TSP_OK ||
        tsp_node_set_name(scene, node->id, name) != TSP_OK) {
        return FAIL_NO_MEMORY(error);
    }
    read->node_count++;
    return TSP_OK;
}

static tsp_result read_cars(json_t *all, const char *path, tsp_scene *scene, replay_setup *read,
                            tsp_error *error) {
    const tsp_host *host = tsp_scene_host(scene);
    json_t *cars;
    json_t *nodes;
    if (json_unpack(all, "{so so}", "cars", &cars, "nodes", &nodes) != 0) {
        return FAIL_SETUP(error, "set-up");
    }
    size_t car_count = (size_t)read->car_count + json_array_size(cars);
    size_t node_count = read->node_count + json_array_size(nodes);
    TRY(tsp_require_count(error, "the number of cars", (double)car_count,
                          (size_t)read->car_count + 1, TSP_MAX_RACE_CARS));
    TRY(tsp_require_count(error, "the number of nodes", (double)node_count, 1,
                          TSP_MAX_REPLAY_NODES));
    if (!RESERVE(host, read->cars, read->car_capacity, car_count) ||
        !RESERVE(host, read->nodes, read->node_capacity, node_count)) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < json_array_size(cars); i++) {
        TRY(read_car(host, json_array_get(cars, i), path, &read->cars[read->car_count++], error));
    }
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        TRY(read_node(scene, json_array_get(nodes, i), read, error));
    }
    return TSP_OK;
}

static tsp_result read_world(const tsp_host *host, json_t *all, replay_setup *read,
                             tsp_error *error) {
    json_t *gravity;
    json_t *track;
    double impact_speed;
    json_int_t variant = 0;
    /* The first version of the simulation did not name itself. */
    read->simulation = 1;
    read->world = tsp_default_world_def();
    if (json_unpack(all, "{s?i s?I so sF si sF so}", "simulation", &read->simulation, "variant",
                    &variant, "gravity", &gravity, "step_hz", &read->world.step_hz,
                    "solver_iterations", &read->world.solver_iterations, "impact_speed",
                    &impact_speed, "track", &track) != 0) {
        return FAIL_SETUP(error, "set-up");
    }
    read->variant = (uint32_t)variant;
    read->world.host = *host;
    read->world.gravity = tsp_v3(float_at(gravity, 0), float_at(gravity, 1), float_at(gravity, 2));
    read->world.impact_speed = (float)impact_speed;
    return read_track(host, track, &read->track, error);
}

tsp_result tspi_read_setup(const uint8_t *block, const char *path, tsp_scene *scene,
                           replay_setup *read, tsp_error *error) {
    block_header header = tspi_read_block_header(block);
    header.count &= ~ADDITION;
    if (header.count == 0 || header.count / MAX_DEFLATE_RATIO > header.size) {
        return FAIL_SETUP(error, "set-up");
    }
    const tsp_host *host = tsp_scene_host(scene);
    uLongf length = header.count;
    Bytef *text = tsp_allocate_raw(host, length, 1);
    if (!text) {
        return FAIL_NO_MEMORY(error);
    }
    length =
        uncompress(text, &length, block + BLOCK_HEADER_BYTES, header.size) == Z_OK ? length : 0;
    size_t json_size = strnlen((const char *)text, length);
    json_t *all =
        json_size <= MAX_SETUP_BYTES ? json_loadb((const char *)text, json_size, 0, NULL) : NULL;
    size_t used = json_size + (json_size < length);
    tsp_result result = TSP_OK;
    if (read->car_count == 0) {
        result = read_world(host, all, read, error);
        result =
            result ? result
                   : read_ground(host, all, text + used, length - used, &read->track.ground, error);
    }
    result = result ? result : read_cars(all, path, scene, read, error);
    tsp_release(host, text);
    json_decref(all);
    return result;
}

void tspi_release_setup(const tsp_host *host, replay_setup *read) {
    for (int i = 0; i < read->car_count; i++) {
        tsp_release(host, (void *)read->cars[i].source);
    }
    tsp_release(host, (void *)read->track.points);
    tsp_release(host, (void *)read->track.ground.surfaces);
    tsp_release(host, read->cars);
    tsp_release(host, read->nodes);
}
