/* Writing many nodes in one call, all or none. */
#include "internal.h"

/* A large batch is bound by memory latency, so what an item this much later touches is prefetched.
 */
#define PREFETCH_DISTANCE 32

typedef struct sample_batch {
    const tsp_scene *scene;
    const tsp_node_id *nodes;
    const tsp_sample *samples;
    _Atomic bool failed; /* a sample is to be refused, or needs more than storing */
} sample_batch;

/* A tsp_job that stores the samples of claimed nodes, and keeps what they replace. */
static void store_samples(void *context, size_t first, size_t end) {
    sample_batch *batch = context;
    const tsp_scene *scene = batch->scene;
    const scene_columns nodes = scene->nodes;
    const tsp_node_id *ids = batch->nodes;
    const tsp_sample *samples = batch->samples;
    for (size_t i = first; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end) {
            uint32_t later = ids[i + PREFETCH_DISTANCE].index;
            uint32_t place = nodes.list_index[later];
            __builtin_prefetch(&nodes.latest[later], 1);
            __builtin_prefetch(&nodes.blocks[place / BLOCK].undo.keyframes[place % BLOCK], 1);
            __builtin_prefetch(&nodes.blocks[place / BLOCK].undo.hints[place % BLOCK], 1);
        }
        const tsp_sample *sample = &samples[i];
        uint32_t slot = ids[i].index;
        uint32_t place = nodes.list_index[slot];
        nodes.blocks[place / BLOCK].undo.keyframes[place % BLOCK] = nodes.latest[slot];
        nodes.blocks[place / BLOCK].undo.hints[place % BLOCK] = nodes.hints[slot];
        if (!USUALLY(needs_only_storing(scene, sample) &&
                     store_checked(sample, &nodes.latest[slot], &nodes.hints[slot]) == TSP_OK)) {
            batch->failed = true;
        }
    }
}

/* Notes the first write to each node, up to one that is missing, written already or sheared.
 * Returns how many it noted. No node is among those twice, so threads can share the writing. */
static size_t claim_nodes(tsp_scene *scene, const tsp_node_id *nodes, size_t count) {
    size_t claimed = 0;
    while (claimed < count && is_node(scene, nodes[claimed]) &&
           !(scene->nodes.flags[nodes[claimed].index] & (WRITTEN | SHEARED))) {
        note_write(scene, nodes[claimed++].index);
    }
    return claimed;
}

/* Writes a batch while reading each sample only once. If any item needs more than storing, or is to
 * be refused, it takes back what it did and returns false. */
static bool write_at_once(tsp_scene *scene, const tsp_node_id *nodes, const tsp_sample *samples,
                          size_t count) {
    const scene_columns *columns = &scene->nodes;
    uint32_t active_count = scene->active_count;
    size_t claimed = claim_nodes(scene, nodes, count);
    if (claimed == count) {
        sample_batch batch = {scene, nodes, samples, false};
        run_scene_job(scene, count, count, store_samples, &batch);
        if (!batch.failed) {
            return true;
        }
    }
    for (size_t i = 0; i < claimed; i++) {
        uint32_t slot = nodes[i].index;
        uint32_t place = columns->list_index[slot];
        if (claimed == count) {
            columns->latest[slot] = columns->blocks[place / BLOCK].undo.keyframes[place % BLOCK];
            columns->hints[slot] = columns->blocks[place / BLOCK].undo.hints[place % BLOCK];
        }
        columns->flags[slot] &= ~WRITTEN;
        columns->list_index[slot] = place < active_count ? place : NOT_ACTIVE;
    }
    scene->written_count -= (uint32_t)claimed;
    scene->active_count = active_count;
    /* `must_reorder` stays set, so that resting curves that were overwritten are solved again. */
    return false;
}

tsp_result tsp_scene_set_samples(tsp_scene *scene, const tsp_node_id *nodes,
                                 const tsp_sample *samples, size_t count) {
    if (scene->in_tick && write_at_once(scene, nodes, samples, count)) {
        return TSP_OK;
    }
    for (size_t i = 0; i < count; i++) {
        TRY(tspi_prepare_write(scene, nodes[i], &samples[i]));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(tsp_node_set_sample(scene, nodes[i], &samples[i]));
    }
    return TSP_OK;
}
