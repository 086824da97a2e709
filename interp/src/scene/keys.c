/* Keys inside a tick. A node that has some gets a curve that stands still, and each frame writes
 * its pose there before the blocks are drawn. So other nodes, its children too, pay nothing for it.
 */
#include "internal.h"

/* Makes room for one more run of any length. */
static tsp_result reserve_run(tsp_scene *scene) {
    bool reserved =
        RESERVE(&scene->host, scene->keyed, scene->keyed_capacity, scene->keyed_count + BLOCK) &&
        tspi_runs_reserve(&scene->runs, &scene->host, scene->runs.count + TSP_MAX_TICK_KEYS + 2);
    return reserved ? TSP_OK : FAIL_NO_MEMORY(NULL);
}

/* Checks a call that gives a node keys, and makes room for them. */
static tsp_result prepare_keys(tsp_scene *scene, tsp_node_id node, tsp_tick_keys *keys) {
    TRY(require_node(scene, node));
    if (!scene->in_tick || !(scene->nodes.flags[node.index] & WRITTEN)) {
        return refuse_node(scene, node.index, TSP_WRONG_STATE,
                           "keys must be given in a tick, after the node's pose at its end");
    }
    TRY(for_node(scene, node.index, tsp_tick_keys_check(*keys)));
    for (size_t i = 0; i < keys->count; i++) {
        warn_of_unmarked_rate(scene, node.index, &keys->items[i].sample);
    }
    TRY(require_columns(scene, HAS_KEYS));
    /* They may be another node's keys, which move if the scene's array grows. */
    size_t index = ((uintptr_t)keys->items - (uintptr_t)scene->runs.keys) / sizeof(tsp_tick_key);
    TRY(reserve_run(scene));
    keys->items = index < scene->runs.count ? &scene->runs.keys[index] : keys->items;
    return TSP_OK;
}

/* Copies keys to the free end of the scene's array, and returns their run, without its two ends. */
static tsp_tick_key *stage_run(const tsp_scene *scene, tsp_tick_keys keys) {
    tsp_tick_key *run = &scene->runs.keys[scene->runs.count];
    memcpy(run + 1, keys.items, keys.count * sizeof *run);
    return run;
}

/* Gives a node the staged run, with `count` keys between its ends. */
static void commit_run(tsp_scene *scene, uint32_t slot, size_t count) {
    if (!keyed_node_of(scene, slot)) {
        scene->nodes.keyed_index[slot] = (uint32_t)scene->keyed_count++;
    }
    scene->keyed[scene->nodes.keyed_index[slot]] =
        (keyed_node){slot, (uint32_t)count, scene->runs.count};
    tsp_tick_key *run = &scene->runs.keys[scene->runs.count];
    run[0] = (tsp_tick_key){0, run[1].sample};
    run[count + 1] = (tsp_tick_key){1, run[count].sample};
    scene->runs.count += count + 2;
}

static bool takes_keys(const tsp_scene *scene, uint32_t slot) {
    return !is_drawn_at_rest(scene, slot) && !extrapolates(scene, slot) &&
           !(scene->nodes.flags[slot] & EXTRAPOLATED);
}

/* Fills in the two ends of a run with `count` keys between them. */
static void close_run(const tsp_scene *scene, uint32_t slot, const keyframe *start,
                      tsp_tick_key *run, size_t count) {
    bool turned_counts = !(scene->nodes.flags[slot] & (TELEPORTED | REPARENTED));
    spin_hint none_turned = {.turned = turned_counts ? 0 : NAN};
    run[0] = (tsp_tick_key){0, tspi_sample_from_keyframe(start, &none_turned)};
    run[count + 1] = (tsp_tick_key){
        1, tspi_sample_from_keyframe(&scene->nodes.latest[slot], &scene->nodes.hints[slot])};
}

tsp_result tsp_node_set_keys(tsp_scene *scene, tsp_node_id node, tsp_tick_keys keys) {
    TRY(prepare_keys(scene, node, &keys));
    drop_keys(scene, node.index);
    if (keys.count > 0) {
        stage_run(scene, keys);
        commit_run(scene, node.index, keys.count);
    }
    return TSP_OK;
}

tsp_result tsp_node_fit_keys(tsp_scene *scene, tsp_node_id node, tsp_tick_keys steps,
                             float distance, float angle) {
    if (!(distance > 0 && angle > 0)) {
        return REFUSE(TSP_INVALID, "distance is %g and angle is %g; both must be above 0", distance,
                      angle);
    }
    TRY(prepare_keys(scene, node, &steps));
    uint32_t slot = node.index;
    drop_keys(scene, slot);
    if (steps.count == 0 || !takes_keys(scene, slot)) {
        return TSP_OK;
    }
    key_tolerance tolerance = {distance, angle};
    node_flags flags = scene->nodes.flags[slot];
    keyframe start =
        tspi_curve_start(scene, slot, saved_keyframe(scene, scene->nodes.list_index[slot], 0));
    if (!(flags & REPARENTED) &&
        tspi_curve_is_near(&start, &scene->nodes.latest[slot], &scene->nodes.hints[slot], steps,
                           scene->tick_seconds, tolerance)) {
        return TSP_OK;
    }
    tsp_tick_key *run = stage_run(scene, steps);
    close_run(scene, slot, &start, run, steps.count);
    /* Where a reparented node starts is not known yet, and where a teleported one does depends on
     * its first key. So these keep that key, and the fit begins there. */
    size_t fixed = flags & (TELEPORTED | REPARENTED) ? 1 : 0;
    size_t count = tspi_run_reduce(run + fixed, steps.count + 2 - fixed, scene->tick_seconds,
                                   tolerance, scene->host.simd);
    if (count + fixed > 2) {
        commit_run(scene, slot, count + fixed - 2);
    }
    return TSP_OK;
}

tsp_tick_keys tsp_node_keys(const tsp_scene *scene, tsp_node_id node) {
    const keyed_node *keyed = is_node(scene, node) ? keyed_node_of(scene, node.index) : NULL;
    return keyed ? (tsp_tick_keys){&scene->runs.keys[keyed->first + 1], keyed->count}
                 : (tsp_tick_keys){0};
}

void tspi_close_key_runs(tsp_scene *scene, int half) {
    for (size_t i = 0; i < scene->keyed_count; i++) {
        keyed_node *keyed = &scene->keyed[i];
        keyed->count = takes_keys(scene, keyed->slot) ? keyed->count : 0;
        if (keyed->count > 0) {
            const keyframe *saved =
                saved_keyframe(scene, scene->nodes.list_index[keyed->slot], half);
            keyframe start = tspi_curve_start(scene, keyed->slot, saved);
            close_run(scene, keyed->slot, &start, &scene->runs.keys[keyed->first], keyed->count);
            /* Any flag makes its block treat it as a special case, and clear the flag. */
            scene->nodes.flags[keyed->slot] |= DRAWN_SINGLY;
        }
    }
    tspi_runs_solve(&scene->runs, scene->tick_seconds, scene->host.simd);
}

bool tspi_keys_scale(const tsp_scene *scene, uint32_t slot) {
    const keyed_node *keyed = keyed_node_of(scene, slot);
    bool scales = false;
    for (size_t i = 0; i < keyed->count + 2; i++) {
        scales |= !has_unit_scale(&scene->runs.keys[keyed->first + i].sample.pose);
    }
    return scales;
}

void tspi_pose_keyed_nodes(tsp_scene *scene) {
    for (size_t i = 0; i < scene->keyed_count && scene->solved_method == TSP_METHOD_SPIN; i++) {
        const keyed_node *keyed = &scene->keyed[i];
        if (keyed->count == 0) {
            continue;
        }
        tsp_pose pose =
            scene->fraction < 1
                ? tspi_run_pose(&scene->runs, &scene->runs.keys[keyed->first], scene->fraction)
                : scene->nodes.latest[keyed->slot].pose;
        uint32_t list_index = scene->nodes.list_index[keyed->slot];
        curve_block *block = &scene->nodes.blocks[list_index / BLOCK].curves;
        uint32_t lane = list_index % BLOCK;
        block->position[0][lane] = pose.position.x;
        block->position[1][lane] = pose.position.y;
        block->position[2][lane] = pose.position.z;
        block->rotation[0][lane] = pose.rotation.x;
        block->rotation[1][lane] = pose.rotation.y;
        block->rotation[2][lane] = pose.rotation.z;
        block->rotation[3][lane] = pose.rotation.w;
    }
}
