/* Small operations on the slots of a scene, and on its active list. */
#ifndef SCENE_SLOTS_H
#define SCENE_SLOTS_H

#include "scene_data.h"

static inline bool is_node(const tsp_scene *scene, tsp_node_id id) {
    return id.index < scene->slot_count && scene->nodes.generation[id.index] == id.generation &&
           id.generation % 2 == 1;
}

static inline bool is_node_or_world(const tsp_scene *scene, tsp_node_id id) {
    return is_node(scene, id) || (id.index == 0 && id.generation == 0);
}

static inline bool is_animated(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.list_index[slot] < scene->animated_count;
}

static inline tsp_mode mode_of(const tsp_scene *scene, uint32_t slot) {
    return (tsp_mode)((scene->nodes.traits[slot] & MODE) >> MODE_SHIFT);
}

/* The slot that a node's pose is relative to: its parent, or the world for a top-level node. */
static inline uint32_t transform_parent(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.traits[slot] & TOP_LEVEL ? 0 : scene->nodes.links[slot].parent;
}

static inline uint32_t group_start(const tsp_scene *scene, size_t group) {
    return group ? scene->nodes.group_ends[group - 1] : 0;
}

static inline curve_set curves_of(const tsp_scene *scene) {
    return (curve_set){(curve_block *)scene->nodes.blocks, scene->nodes.scales, scene->nodes.needs};
}

/* Where the last tick's keyframe is saved, for a position in the active list. */
static inline keyframe *saved_keyframe(const tsp_scene *scene, uint32_t list_index, int half) {
    return &scene->nodes.blocks[list_index / BLOCK].saved[half][list_index % BLOCK];
}

static inline node_shear shear_of(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.flags[slot] & SHEARED ? scene->nodes.shears[slot] : (node_shear){0};
}

/* A node's item in the list of those with keys, or NULL. */
static inline keyed_node *keyed_node_of(const tsp_scene *scene, uint32_t slot) {
    uint32_t index = scene->keyed_count ? scene->nodes.keyed_index[slot] : 0;
    return index < scene->keyed_count && scene->keyed[index].slot == slot ? &scene->keyed[index]
                                                                          : NULL;
}

/* A node's keys between the tick's two ends, or NULL if it has none or `method` ignores them. */
static inline tsp_tick_key *key_run_of(const tsp_scene *scene, uint32_t slot, tsp_method method) {
    const keyed_node *keyed = keyed_node_of(scene, slot);
    return keyed && keyed->count && method == TSP_METHOD_SPIN ? &scene->runs.keys[keyed->first]
                                                              : NULL;
}

static inline void drop_keys(tsp_scene *scene, uint32_t slot) {
    keyed_node *keyed = keyed_node_of(scene, slot);
    if (keyed) {
        keyed->count = 0;
    }
}

static inline bool is_corrected(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.histories && scene->nodes.histories[slot].corrected;
}

static inline void drop_correction(tsp_scene *scene, uint32_t slot) {
    if (is_corrected(scene, slot)) {
        node_history *history = &scene->nodes.histories[slot];
        history->shift = history->turn = (tsp_follower){0};
        history->corrected = false;
    }
}

/* The node after `slot` in a depth-first walk of the subtree of `root`, or 0 at the end. Unless
 * `descend` is set, it skips the children of `slot`. It needs no stack, so it works at any
 * depth. */
static inline uint32_t next_in_subtree(const tsp_scene *scene, uint32_t root, uint32_t slot,
                                       bool descend) {
    const node_links *links = scene->nodes.links;
    if (descend && links[slot].first_child) {
        return links[slot].first_child;
    }
    while (slot != root && !links[slot].next) {
        slot = links[slot].parent;
    }
    return slot == root ? 0 : links[slot].next;
}

/* The same walk, but it skips top-level nodes and their subtrees. */
static inline uint32_t next_descendant(const tsp_scene *scene, uint32_t root, uint32_t slot,
                                       bool descend) {
    slot = next_in_subtree(scene, root, slot, descend);
    while (slot && scene->nodes.traits[slot] & TOP_LEVEL) {
        slot = next_in_subtree(scene, root, slot, false);
    }
    return slot;
}

/* Adds a node to the active list unless it is there already, and returns its index in the list. */
static inline uint32_t activate(tsp_scene *scene, uint32_t slot) {
    if (scene->nodes.list_index[slot] == NOT_ACTIVE) {
        scene->nodes.list_index[slot] = scene->active_count;
        scene->nodes.active[scene->active_count++] = slot;
    }
    return scene->nodes.list_index[slot];
}

/* Sets flags on a node, and makes sure that FOR_MARKED will visit it. */
static inline void mark(tsp_scene *scene, uint32_t slot, node_flags flags) {
    uint32_t list_index = activate(scene, slot);
    scene->nodes.flags[slot] |= flags;
    if (list_index < scene->animated_count) {
        scene->marks_first = list_index < scene->marks_first ? list_index : scene->marks_first;
        scene->marks_end = list_index >= scene->marks_end ? list_index + 1 : scene->marks_end;
    }
}

static inline void clear_marks(tsp_scene *scene) {
    scene->marks_first = NOT_ACTIVE;
    scene->marks_end = 0;
}

/* FOR_MARKED visits each list index whose node may be marked: a range of the animated nodes, and
 * then the whole tail. */
static inline uint32_t first_marked(const tsp_scene *scene) {
    return scene->marks_end ? scene->marks_first : scene->animated_count;
}

static inline uint32_t next_marked(const tsp_scene *scene, uint32_t list_index) {
    return list_index + 1 == scene->marks_end ? scene->animated_count : list_index + 1;
}

#define FOR_MARKED(scene, list_index)                                                              \
    for (uint32_t list_index = first_marked(scene); (list_index) < (scene)->active_count;          \
         (list_index) = next_marked(scene, list_index))

/* Notes the first write to a node in this tick, and returns its index in the active list. */
static inline uint32_t note_write(tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->nodes.flags[slot];
    scene->nodes.flags[slot] = flags | WRITTEN;
    scene->written_count++;
    if (flags & MOVED) {
        return scene->nodes.list_index[slot];
    }
    scene->must_reorder = true;
    return activate(scene, slot);
}

/* Saves a node's keyframe of the last tick, if this is the first write to it in this tick. */
static inline void save_last_keyframe(tsp_scene *scene, uint32_t slot) {
    if (!(scene->nodes.flags[slot] & WRITTEN)) {
        *saved_keyframe(scene, note_write(scene, slot), 0) = scene->nodes.latest[slot];
    }
}

/* How far the origin moved between two of its positions. */
static inline tsp_vec3 origin_shift(tsp_dvec3 from, tsp_dvec3 to) {
    return tsp_v3((float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z));
}

/* Subtracts `offset` from a matrix's translation. */
static inline void shift_matrix(tsp_mat4 *matrix, tsp_vec3 offset) {
    matrix->m[12] -= offset.x;
    matrix->m[13] -= offset.y;
    matrix->m[14] -= offset.z;
}

/* Whether a node is drawn without any motion of its own in this tick. */
static inline bool is_drawn_at_rest(const tsp_scene *scene, uint32_t slot) {
    node_flags flags = scene->nodes.flags[slot];
    return !(flags & WRITTEN) || flags & (NEW | AT_REST) || mode_of(scene, slot) == TSP_MODE_OFF;
}

static inline bool extrapolates(const tsp_scene *scene, uint32_t slot) {
    return mode_of(scene, slot) == TSP_MODE_EXTRAPOLATE && scene->interpolating;
}

static inline bool is_exactly_zero(tsp_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline void set_shear(tsp_scene *scene, uint32_t slot, node_shear shear) {
    scene->nodes.flags[slot] &= ~SHEARED;
    if (!is_exactly_zero(shear.from) || !is_exactly_zero(shear.to)) {
        scene->nodes.shears[slot] = shear;
        scene->nodes.flags[slot] |= SHEARED;
    }
}

/* Sets the shear that a node ends on. Outside a tick it takes effect at once. */
static inline void store_shear(tsp_scene *scene, uint32_t slot, tsp_vec3 shear) {
    set_shear(scene, slot,
              (node_shear){scene->in_tick ? shear_of(scene, slot).from : shear, shear});
}

/* A node's name, or "" if it has none. */
static inline const char *name_in_slot(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.names && scene->nodes.names[slot] ? scene->nodes.names[slot] : "";
}

/* Whether a pose can be stored without allocating the column of scales. */
static inline bool has_room_for_scale(const tsp_scene *scene, const tsp_pose *pose) {
    return has_unit_scale(pose) || scene->nodes.scales;
}

/* Work on fewer nodes than this is over before other threads could help with it. */
#define THREADS_FROM_NODES 8192

/* Runs a job over `count` items, which hold `nodes` nodes in all. */
static inline void run_scene_job(const tsp_scene *scene, size_t nodes, size_t count, tsp_job *job,
                                 void *context) {
    if (nodes >= THREADS_FROM_NODES) {
        run_job(&scene->host, count, job, context);
    } else {
        job(context, 0, count);
    }
}

#endif
