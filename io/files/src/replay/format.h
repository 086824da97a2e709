/* The layout of a replay file, which docs/formats.md describes. Files that users keep depend on
 * all of it: a change needs a new TSP_REPLAY_FORMAT, and the old one must still be read. */
#ifndef REPLAY_FORMAT_H
#define REPLAY_FORMAT_H

#include <truespin/node.h>
#include <truespin/replay.h>

#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "columns.h"
#include "text/lines.h"

#include <string.h>

#define REPLAY_MAGIC "TSPREPLY"

enum {
    MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = 12, /* the magic bytes and the format number */
    BLOCK_HEADER_BYTES = 20,
    KEY_COUNT_BYTES = 4,
    MAX_BLOCK_KEYS = 1 << 16, /* any more are left out */
    MAX_BLOCK_TICKS = 32,
    MAX_BLOCK_STEPS = 2 * TSP_MAX_STEPS,
    MAX_CHANGE_BYTES = 1 << 24,
    MAX_BLOCK_BYTES = 1 << 26
};

/* In the `count` of a later set-up block, which adds the cars that have entered since. */
#define ADDITION 0x80000000U

/* In CAR_ARRIVAL: the car was destroyed in the tick, or before that was written. */
#define GONE_AFTER_TICK 0x100U

/* The header of a block. The first block is the set-up, and its `count` is its size once
 * decompressed. Blocks of `count` ticks follow, and an empty block ends the file. */
typedef struct block_header {
    uint32_t size;
    uint32_t count;
    double end; /* s */
    uint32_t checksum;
} block_header;

/* A tick's row has these columns, then each car's, then each node's. A file's first row is the
 * starting grid, stored as a tick of no length. Doubles that must be exact are stored as their
 * bits. */
enum {
    TICK_SECONDS,
    TICK_STEPS,
    TICK_HASH,
    TICK_COLUMNS
};

enum {
    CAR_ARRIVAL, /* a tsp_arrival_kind */
    CAR_X,       /* of the placement */
    CAR_Y,
    CAR_Z,
    CAR_HEADING,
    CAR_BEST_LAP,
    CAR_BEST_LAP_BEGAN,
    CAR_COLUMNS
};

enum {
    NODE_COLUMNS = 21,
    CONTROL_COLUMNS = 8 /* for each car, in a second table with a row for each step */
};

/* From format 2 on, the ticks are followed by a count of keys, and a table with a row for each. */
enum {
    KEY_TICK, /* a row of the block's ticks */
    KEY_NODE,
    KEY_FRACTION,
    KEY_SAMPLE,
    KEY_COLUMNS = KEY_SAMPLE + NODE_COLUMNS
};

static inline size_t car_column(int car) {
    return TICK_COLUMNS + (size_t)car * CAR_COLUMNS;
}

static inline tsp_arrival_kind arrival_of(const uint64_t *row, int car) {
    return (tsp_arrival_kind)(row[car_column(car) + CAR_ARRIVAL] & (GONE_AFTER_TICK - 1));
}

static inline size_t node_column(int car_count, size_t node) {
    return car_column(car_count) + node * NODE_COLUMNS;
}

static inline uint64_t bits_of(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* All numbers outside the packed tables are little-endian, as all our platforms are. */
static inline void put_u32(uint8_t *bytes, uint32_t value) {
    memcpy(bytes, &value, sizeof value);
}

static inline uint32_t get_u32(const uint8_t *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Writes a header at `block`, with the checksum of the `size` bytes that follow it in memory. */
void tspi_write_block_header(uint8_t *block, block_header header);
block_header tspi_read_block_header(const uint8_t *block);
bool tspi_checksum_matches(const uint8_t *block);

/* Convert a node's sample to and from NODE_COLUMNS cells. `origin` is added to its position. */
void tspi_put_sample(uint64_t *cells, const tsp_sample *sample, tsp_dvec3 origin, bool visible);
tsp_sample tspi_get_sample(const uint64_t *cells, bool *visible);

/* Convert a car's controls to and from CONTROL_COLUMNS cells, exactly. */
void tspi_put_controls(uint64_t *cells, tsp_controls controls);
tsp_controls tspi_get_controls(const uint64_t *cells);

typedef struct replay_node {
    tsp_node_id id;
    int car;
    int parent; /* an earlier node's number, or −1 for a root */
} replay_node;

/* What a file's first block holds. */
typedef struct replay_setup {
    int simulation; /* its version */
    uint32_t variant;
    tsp_world_def world;
    tsp_track_def track;
    tsp_replay_car *cars;
    int car_count;
    replay_node *nodes;
    size_t node_count;
    size_t car_capacity, node_capacity;
} replay_setup;

/* Adds a node's keys in one tick to a block's table. Returns false if memory runs out. */
bool tspi_put_keys(const tsp_host *host, cell_table *table, size_t tick, size_t node,
                   tsp_tick_keys keys, tsp_dvec3 origin);

/* Gives the nodes, which have been written, their keys in one tick of a block. */
tsp_result tspi_play_keys(const cell_table *table, size_t tick, const replay_setup *setup,
                          tsp_scene *scene);

/* Writes a set-up block with its header, for the race's cars from `first_car` on, and their nodes.
 * After the first, it is an addition. A failed write shows when `output` is flushed. */
tsp_result tspi_write_setup(tsp_output *output, const tsp_race *race, int first_car,
                            const tsp_replay_entry *entries, const replay_node *nodes,
                            size_t node_count, tsp_error *error);

/* Reads a set-up block of the file at `path` into `read`, which starts as zeros, and makes its
 * nodes in `scene`. Release `read` whether this fails or not. */
tsp_result tspi_read_setup(const uint8_t *block, const char *path, tsp_scene *scene,
                           replay_setup *read, tsp_error *error);
void tspi_release_setup(const tsp_host *host, replay_setup *read);

#endif
