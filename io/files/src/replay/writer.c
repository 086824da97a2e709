/* Writes a replay while its race goes on, one block of ticks at a time. */
#include "changes.h"
#include "format.h"

#include <errno.h>

#define BLOCK_SECONDS 1.0

/* Keeps a car's best lap, among those in which it was neither moved nor rewound. */
typedef struct lap_record {
    int laps;       /* as last seen */
    double rewound; /* s into the replay, when the user last moved or rewound the car */
    double best;    /* s, or 0 */
    double best_began;
} lap_record;

struct tsp_replay_writer {
    tsp_host host;
    tsp_race *race;
    tsp_scene *scene;
    tsp_output output;  /* its stream is NULL once it is finished, or has failed */
    bool out_of_memory; /* a step's controls or a change could not be stored */
    tsp_error failure;  /* of adding cars, which happens inside a tick */
    int car_count;      /* that the file has */
    replay_node *nodes; /* parents first */
    size_t node_count;
    size_t node_capacity;
    cell_table ticks;
    cell_table keys;
    cell_table steps;
    size_t steps_taken; /* the rows of `steps` that belong to the rows of `ticks` */
    json_t *changes;    /* to the cars, with the rows of `ticks`; NULL for none */
    uint8_t *bytes;
    size_t byte_capacity;
    double time;
    double flushed; /* s: the file holds the race up to this time */
    lap_record laps[TSP_MAX_RACE_CARS];
};

static uint64_t *add_row(const tsp_host *host, cell_table *table) {
    return RESERVE(host, table->cells, table->capacity, (table->rows + 1) * table->columns)
               ? table_row(table, table->rows++)
               : NULL;
}

/* Fills a car's columns of a tick: how it arrived, and its best lap so far. */
static void record_car(tsp_replay_writer *writer, int car, uint64_t *cells) {
    tsp_arrival arrival = tsp_race_arrival(writer->race, car);
    tsp_lap_timer timer = tsp_race_standing(writer->race, car).timer;
    lap_record *record = &writer->laps[car];
    record->rewound = arrival.kind == TSP_ARRIVAL_MOVED ? writer->time : record->rewound;
    double began = writer->time - (timer.time - timer.lap_began) - timer.last.seconds;
    if (timer.laps > record->laps && began + 1e-6 >= record->rewound &&
        (record->best == 0 || timer.last.seconds < record->best)) {
        record->best = timer.last.seconds;
        record->best_began = dmax(began, 0);
    }
    record->laps = timer.laps;
    tsp_placement place = arrival.placement;
    bool gone = arrival.kind != TSP_ARRIVAL_RETIRED && !tsp_race_vehicle(writer->race, car);
    cells[CAR_ARRIVAL] = arrival.kind | (gone ? GONE_AFTER_TICK : 0);
    cells[CAR_X] = bits_of(place.point.x);
    cells[CAR_Y] = bits_of(place.point.y);
    cells[CAR_Z] = bits_of(place.point.z);
    cells[CAR_HEADING] = bits_of(place.heading);
    cells[CAR_BEST_LAP] = bits_of(record->best);
    cells[CAR_BEST_LAP_BEGAN] = bits_of(record->best_began);
}

static void record_change(void *user, const tsp_race_change *change) {
    tsp_replay_writer *writer = user;
    writer->changes = writer->changes ? writer->changes : json_array();
    writer->out_of_memory |=
        json_array_append_new(writer->changes, tspi_describe_change(change, writer->ticks.rows)) !=
        0;
}

static tsp_result record_tick(tsp_replay_writer *writer, double seconds, tsp_error *error) {
    if (tsp_race_take_changes(writer->race, record_change, writer) != TSP_OK) {
        writer->out_of_memory = true;
    }
    uint64_t *row = writer->out_of_memory ? NULL : add_row(&writer->host, &writer->ticks);
    if (!row) {
        return FAIL_NO_MEMORY(error);
    }
    int cars = writer->car_count;
    writer->time += seconds;
    row[TICK_SECONDS] = bits_of(seconds);
    row[TICK_STEPS] = writer->steps.rows - writer->steps_taken;
    row[TICK_HASH] = 0;
    writer->steps_taken = writer->steps.rows;
    for (int car = 0; car < cars; car++) {
        record_car(writer, car, row + car_column(car));
        row[TICK_HASH] = tsp_race_hash_vehicle(row[TICK_HASH], tsp_race_world(writer->race),
                                               tsp_race_vehicle(writer->race, car));
    }
    for (size_t i = 0; i < writer->node_count; i++) {
        const replay_node *node = &writer->nodes[i];
        /* A node that was destroyed, such as those of a retired car, is recorded as hidden. */
        bool alive = tsp_node_exists(writer->scene, node->id);
        tsp_sample sample = alive ? tsp_node_sample(writer->scene, node->id)
                                  : (tsp_sample){.pose = tsp_pose_identity()};
        tsp_dvec3 origin =
            node->parent < 0 ? tsp_scene_origin(writer->scene) : (tsp_dvec3){0, 0, 0};
        tspi_put_sample(row + node_column(cars, i), &sample, origin,
                        alive && tsp_node_visible(writer->scene, node->id));
        if (!tspi_put_keys(&writer->host, &writer->keys, writer->ticks.rows - 1, i,
                           tsp_node_keys(writer->scene, node->id), origin)) {
            return FAIL_NO_MEMORY(error);
        }
    }
    return TSP_OK;
}

const char *tsp_replay_writer_path(const tsp_replay_writer *writer) {
    const tsp_output *output = &writer->output;
    return *output->aside ? output->aside : output->revealed ? output->path : NULL;
}

static tsp_result cannot_write(const tsp_replay_writer *writer, tsp_error *error) {
    const char *kept = tsp_replay_writer_path(writer);
    return kept ? FAIL_AT(error, kept, 0, TSP_FILE_ERROR,
                          "cannot be written: %s; its first %.1f s are kept", strerror(errno),
                          writer->flushed)
                : tsp_output_check(&writer->output, error);
}

/* Packs and writes the ticks that are waiting. With none, it writes the empty block that ends a
 * file. */
static tsp_result write_block(tsp_replay_writer *writer, tsp_error *error) {
    FILE *stream = writer->output.stream;
    size_t text = writer->changes ? json_dumpb(writer->changes, NULL, 0, JSON_COMPACT) : 0;
    if (text > MAX_CHANGE_BYTES) {
        return FAIL(error, TSP_LIMIT,
                    "a second's changes to the cars take over the limit of %d bytes",
                    MAX_CHANGE_BYTES);
    }
    size_t limit = tspi_packed_limit(&writer->ticks) + tspi_packed_limit(&writer->steps) + text;
    limit += KEY_COUNT_BYTES + tspi_packed_limit(&writer->keys);
    if (!RESERVE(&writer->host, writer->bytes, writer->byte_capacity, BLOCK_HEADER_BYTES + limit)) {
        return FAIL_NO_MEMORY(error);
    }
    size_t size = tspi_pack(&writer->ticks, writer->bytes + BLOCK_HEADER_BYTES);
    if (writer->ticks.rows > 0) {
        put_u32(writer->bytes + BLOCK_HEADER_BYTES + size, (uint32_t)writer->keys.rows);
        size += KEY_COUNT_BYTES;
        size += tspi_pack(&writer->keys, writer->bytes + BLOCK_HEADER_BYTES + size);
    }
    size += tspi_pack(&writer->steps, writer->bytes + BLOCK_HEADER_BYTES + size);
    if (writer->changes) {
        size += json_dumpb(writer->changes, (char *)writer->bytes + BLOCK_HEADER_BYTES + size, text,
                           JSON_COMPACT);
        json_decref(writer->changes);
        writer->changes = NULL;
    }
    tspi_write_block_header(
        writer->bytes,
        (block_header){(uint32_t)size, (uint32_t)writer->ticks.rows, writer->time, 0});
    if (fwrite(writer->bytes, BLOCK_HEADER_BYTES + size, 1, stream) != 1 || fflush(stream) != 0) {
        return cannot_write(writer, error);
    }
    writer->ticks.rows = writer->keys.rows = writer->steps.rows = writer->steps_taken = 0;
    writer->flushed = writer->time;
    return TSP_OK;
}

static tsp_result stop_on_failure(tsp_replay_writer *writer, tsp_result result) {
    if (result != TSP_OK) {
        tsp_output_discard(&writer->output);
    }
    return result;
}

static tsp_result require_open(const tsp_replay_writer *writer, tsp_error *error) {
    if (writer->failure.result != TSP_OK) {
        return FAIL(error, writer->failure.result, "%s", writer->failure.message);
    }
    return writer->output.stream ? TSP_OK : FAIL(error, TSP_WRONG_STATE, "the replay is closed");
}

tsp_result tsp_replay_writer_flush(tsp_replay_writer *writer, tsp_error *error) {
    TRY(require_open(writer, error));
    if (writer->steps.rows > writer->steps_taken) {
        return FAIL(error, TSP_WRONG_STATE, "the last tick has not been written");
    }
    return writer->ticks.rows == 0 ? TSP_OK : stop_on_failure(writer, write_block(writer, error));
}

tsp_result tsp_replay_write(tsp_replay_writer *writer, tsp_error *error) {
    TRY(require_open(writer, error));
    double seconds = tsp_race_tick_seconds(writer->race);
    if (tsp_scene_in_tick(writer->scene) ||
        (writer->steps.rows == writer->steps_taken && !writer->out_of_memory)) {
        return FAIL(error, TSP_WRONG_STATE, "write once after each tick has ended");
    }
    TRY(stop_on_failure(writer, tsp_require_range(error, "a replay's tick", seconds,
                                                  TSP_MIN_TICK_SECONDS, TSP_MAX_REPLAY_TICK)));
    TRY(stop_on_failure(writer, record_tick(writer, seconds, error)));
    bool full = writer->ticks.rows == MAX_BLOCK_TICKS ||
                writer->time + seconds > writer->flushed + 1.001 * BLOCK_SECONDS;
    return full ? tsp_replay_writer_flush(writer, error) : TSP_OK;
}

tsp_result tsp_replay_writer_finish(tsp_replay_writer *writer, tsp_error *error) {
    TRY(tsp_replay_writer_flush(writer, error));
    TRY(stop_on_failure(writer, write_block(writer, error)));
    return tsp_output_commit(&writer->output, error);
}

static tsp_result add_node(tsp_replay_writer *writer, replay_node node, tsp_error *error) {
    if (writer->node_count == TSP_MAX_REPLAY_NODES) {
        return FAIL(error, TSP_LIMIT, "the cars have more than the limit of %d nodes",
                    TSP_MAX_REPLAY_NODES);
    }
    if (!RESERVE(&writer->host, writer->nodes, writer->node_capacity, writer->node_count + 1)) {
        return FAIL_NO_MEMORY(error);
    }
    writer->nodes[writer->node_count++] = node;
    return TSP_OK;
}

/* Adds the whole tree of nodes that `root` is in, unless it has been added already. */
static tsp_result add_tree(tsp_replay_writer *writer, int car, tsp_node_id root, tsp_error *error) {
    const tsp_scene *scene = writer->scene;
    while (tsp_node_parent(scene, root).index != 0) {
        root = tsp_node_parent(scene, root);
    }
    size_t first = 0;
    while (first < writer->node_count &&
           memcmp(&writer->nodes[first].id, &root, sizeof root) != 0) {
        first++;
    }
    if (first < writer->node_count || root.index == 0) {
        return TSP_OK;
    }
    TRY(add_node(writer, (replay_node){root, car, -1}, error));
    for (size_t i = first; i < writer->node_count; i++) {
        for (tsp_node_id child = tsp_node_first_child(scene, writer->nodes[i].id); child.index != 0;
             child = tsp_node_next_sibling(scene, child)) {
            TRY(add_node(writer, (replay_node){child, car, (int)i}, error));
        }
    }
    return TSP_OK;
}

/* Gives columns to the cars that have none yet, and to their nodes. */
static tsp_result add_cars(tsp_replay_writer *writer, tsp_error *error) {
    for (; writer->car_count < tsp_race_car_count(writer->race); writer->car_count++) {
        for (const tsp_vehicle *unit = tsp_race_vehicle(writer->race, writer->car_count); unit;
             unit = tsp_vehicle_trailer(unit)) {
            TRY(add_tree(writer, writer->car_count, tsp_vehicle_node(unit), error));
        }
    }
    writer->ticks.columns = node_column(writer->car_count, writer->node_count);
    writer->steps.columns = (size_t)writer->car_count * CONTROL_COLUMNS;
    return TSP_OK;
}

/* A block's columns are fixed, so cars that have entered in mid-race begin a new one. */
static tsp_result add_joiners(tsp_replay_writer *writer, tsp_error *error) {
    int first_car = writer->car_count;
    size_t first_node = writer->node_count;
    TRY(tsp_replay_writer_flush(writer, error));
    TRY(add_cars(writer, error));
    return tspi_write_setup(&writer->output, writer->race, first_car, NULL,
                            writer->nodes + first_node, writer->node_count - first_node, error);
}

static void record_controls(void *user) {
    tsp_replay_writer *writer = user;
    if (writer->output.stream && tsp_race_car_count(writer->race) > writer->car_count) {
        stop_on_failure(writer, add_joiners(writer, &writer->failure));
    }
    uint64_t *row = writer->output.stream ? add_row(&writer->host, &writer->steps) : NULL;
    writer->out_of_memory |= !row;
    for (int car = 0; row && car < writer->car_count; car++) {
        const tsp_vehicle *vehicle = tsp_race_vehicle(writer->race, car);
        tspi_put_controls(row + car * CONTROL_COLUMNS,
                          vehicle ? tsp_vehicle_get_state(vehicle).controls : (tsp_controls){0});
    }
}

/* Writes the set-up and the starting grid. Only then does the file get its name, so it can always
 * be opened. */
static tsp_result start_file(tsp_replay_writer *writer, const tsp_replay_entry *entries,
                             const char *path, tsp_error *error) {
    TRY(add_cars(writer, error));
    TRY(record_tick(writer, 0, error));
    TRY(tsp_output_open(&writer->output, path, error));
    uint8_t file_header[FILE_HEADER_BYTES] = REPLAY_MAGIC;
    put_u32(file_header + MAGIC_BYTES, TSP_REPLAY_FORMAT);
    fwrite(file_header, sizeof file_header, 1, writer->output.stream);
    TRY(tspi_write_setup(&writer->output, writer->race, 0, entries, writer->nodes,
                         writer->node_count, error));
    TRY(write_block(writer, error));
    return tsp_output_reveal(&writer->output, error);
}

tsp_result tsp_replay_writer_create(tsp_race *race, const tsp_replay_entry *entries,
                                    const char *path, tsp_replay_writer **writer,
                                    tsp_error *error) {
    const tsp_world_def *world = tsp_world_settings(tsp_race_world(race));
    if (!world->scene || tsp_race_car_count(race) == 0 || tsp_race_tick_seconds(race) > 0) {
        return FAIL(error, TSP_WRONG_STATE,
                    "a replay needs a world with a scene, and cars that are still on the grid");
    }
    for (int car = 0; car < tsp_race_car_count(race); car++) {
        if (!tsp_race_vehicle(race, car)) {
            return FAIL(error, TSP_WRONG_STATE, "car %d has retired before the replay could begin",
                        car);
        }
    }
    tsp_replay_writer *made = tsp_allocate(&world->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    tsp_result result = tsp_race_set_recorder(race, record_controls, made, error);
    if (result != TSP_OK) {
        tsp_release(&world->host, made);
        return result;
    }
    made->host = world->host;
    made->race = race;
    made->scene = world->scene;
    result = start_file(made, entries, path, error);
    if (result != TSP_OK) {
        tsp_replay_writer_destroy(made);
        return result;
    }
    *writer = made;
    return TSP_OK;
}

void tsp_replay_writer_destroy(tsp_replay_writer *writer) {
    if (writer) {
        tsp_host host = writer->host;
        tsp_race_set_recorder(writer->race, NULL, NULL, NULL);
        tsp_output_discard(&writer->output);
        json_decref(writer->changes);
        tsp_release(&host, writer->nodes);
        tsp_release(&host, writer->ticks.cells);
        tsp_release(&host, writer->keys.cells);
        tsp_release(&host, writer->steps.cells);
        tsp_release(&host, writer->bytes);
        tsp_release(&host, writer);
    }
}
