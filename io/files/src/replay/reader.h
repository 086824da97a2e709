/* An open replay. */
#ifndef REPLAY_READER_H
#define REPLAY_READER_H

#include "format.h"

/* Where a block of ticks is. */
typedef struct block_entry {
    uint64_t offset; /* of its header, in bytes */
    uint64_t tick;   /* the number of its first tick */
    double end;      /* s */
    int car_count;   /* the cars that have entered by then, and their nodes */
    size_t node_count;
} block_entry;

/* A block of ticks that has been unpacked. */
typedef struct unpacked_block {
    size_t number; /* from 1; 0 for none */
    cell_table ticks;
    cell_table keys;
    double ends[MAX_BLOCK_TICKS]; /* s, of each tick */
} unpacked_block;

struct tsp_replay {
    tsp_host host;
    char *path;
    FILE *stream;
    tsp_scene *scene;
    tsp_replay_info info;
    replay_setup setup;
    block_entry *blocks;
    size_t block_count;
    size_t block_capacity;
    uint8_t *bytes; /* the block last read, with its header */
    size_t byte_capacity;
    size_t changes_at, changes_size; /* where its changes are, if its controls were unpacked */
    /* An even block and an odd one, as a tick and the one before may be in two. */
    unpacked_block open[2];
    uint64_t shown; /* the scene's last tick, plus 1; 0 for none */
};

/* Unpacks a block's ticks, and with `steps`, which may be NULL, its controls too. */
tsp_result tspi_load_block(tsp_replay *replay, size_t index, const unpacked_block **block,
                           cell_table *steps, tsp_error *error);

#endif
