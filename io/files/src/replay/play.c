/* Shows one instant of a replay, by giving the scene the ticks on either side of it. */
#include "reader.h"

#include <float.h>
#include <inttypes.h>

tsp_scene *tsp_replay_scene(const tsp_replay *replay) {
    return replay->scene;
}

tsp_node_id tsp_replay_node(const tsp_replay *replay, int car, const char *name) {
    for (size_t i = 0; i < replay->setup.node_count; i++) {
        const replay_node *node = &replay->setup.nodes[i];
        const char *own = strchr(tsp_node_name(replay->scene, node->id), '.');
        if (node->car == car && own && strcmp(own + 1, name) == 0) {
            return node->id;
        }
    }
    return TSP_NO_NODE;
}

/* Gives a node its recorded sample. With `cut`, it jumps there instead of being interpolated. */
static tsp_result play_node(tsp_scene *scene, tsp_node_id node, const uint64_t *cells, bool cut) {
    bool visible;
    tsp_sample sample = tspi_get_sample(cells, &visible);
    if (visible != tsp_node_visible(scene, node)) {
        TRY(tsp_node_set_visible(scene, node, visible));
    }
    TRY(tsp_node_set_sample(scene, node, &sample));
    return cut ? tsp_node_cut(scene, node, TSP_CUT_MOVING) : TSP_OK;
}

/* Runs one tick of the scene with the samples of a tick in block `index`. */
static tsp_result play_tick(tsp_replay *replay, size_t index, uint64_t tick, tsp_error *error) {
    const unpacked_block *block;
    TRY(tspi_load_block(replay, index, &block, NULL, error));
    const replay_setup *setup = &replay->setup;
    const block_entry *entry = &replay->blocks[index];
    const uint64_t *row = table_row(&block->ticks, tick - replay->blocks[index].tick);
    bool follows = tick > 0 && replay->shown == tick;
    tsp_result result =
        tsp_scene_begin_tick(replay->scene, tick ? double_of(row[TICK_SECONDS]) : 1);
    for (size_t i = 0; i < setup->node_count && result == TSP_OK; i++) {
        const replay_node *node = &setup->nodes[i];
        result = i < entry->node_count
                     ? play_node(replay->scene, node->id, row + node_column(entry->car_count, i),
                                 !follows || arrival_of(row, node->car) != TSP_ARRIVAL_DROVE)
                     : tsp_node_set_visible(replay->scene, node->id, false);
    }
    if (result == TSP_OK) {
        result = tspi_play_keys(&block->keys, (size_t)(tick - replay->blocks[index].tick), setup,
                                replay->scene);
    }
    tsp_scene_end_tick(replay->scene);
    replay->shown = result == TSP_OK ? tick + 1 : 0;
    return result == TSP_OK ? TSP_OK
                            : FAIL_AT(error, replay->path, 0, result, "tick %" PRIu64 ": %s", tick,
                                      tsp_result_text(result));
}

tsp_result tsp_replay_seek(tsp_replay *replay, double time, tsp_error *error) {
    TRY(tsp_require_range(error, "time", time, -DBL_MAX, DBL_MAX));
    /* Find the block by binary search, and then the tick, in which that time falls. */
    size_t index = 0;
    for (size_t last = replay->block_count - 1; index < last;) {
        size_t middle = index + (last - index) / 2;
        if (replay->blocks[middle].end < time) {
            index = middle + 1;
        } else {
            last = middle;
        }
    }
    const unpacked_block *block;
    TRY(tspi_load_block(replay, index, &block, NULL, error));
    size_t row = 0;
    while (row + 1 < block->ticks.rows && block->ends[row] < time) {
        row++;
    }
    uint64_t tick = replay->blocks[index].tick + row;
    double seconds = double_of(table_row(&block->ticks, row)[TICK_SECONDS]);
    double alpha = tick ? dmin(1 + (time - block->ends[row]) / seconds, 1) : 1;
    if (replay->shown != tick + 1) {
        if (tick > 0 && replay->shown != tick) {
            TRY(play_tick(replay, index - (row == 0), tick - 1, error));
        }
        TRY(play_tick(replay, index, tick, error));
    }
    return tsp_scene_update(replay->scene, (float)alpha);
}
