/* Rebuilds the active list when the nodes that move are not those that moved in the last tick. */
#include "internal.h"

#include "interp/lookahead.h"

/* Animated nodes are listed level by level, in groups of this many moving subtrees. Within a level
 * all first children come first, then all second children, and so on. A block then holds the same
 * part of similar objects, such as their steered wheels, which need the same parts of a curve, and
 * their parents are still in cache. No group depends on another, so threads can draw them. */
#define ROOTS_AT_A_TIME 64

static void flag_descendants(tsp_scene *scene, uint32_t root) {
    node_flags *flags = scene->nodes.flags;
    bool unflagged;
    for (uint32_t slot = next_descendant(scene, root, root, true); slot;
         slot = next_descendant(scene, root, slot, unflagged)) {
        unflagged = !(flags[slot] & UNDER_WRITTEN);
        flags[slot] |= UNDER_WRITTEN;
    }
}

/* Appends `slot`, or if it is top-level the next sibling that is not. Returns the new count. */
static inline uint32_t append_sibling(const scene_columns *nodes, uint32_t *order, uint32_t count,
                                      uint32_t slot) {
    while (slot && nodes->traits[slot] & TOP_LEVEL) {
        slot = nodes->links[slot].next;
    }
    if (slot) {
        order[count++] = slot;
    }
    return count;
}

/* Ends a group: appends the descendants of the nodes from order[first] on, and returns the new
 * count. */
static uint32_t close_group(tsp_scene *scene, uint32_t *order, uint32_t first, uint32_t count) {
    const scene_columns *nodes = &scene->nodes;
    for (uint32_t next = first; next < count;) {
        for (uint32_t level_end = count; next < level_end; next++) {
            count = append_sibling(nodes, order, count, nodes->links[order[next]].first_child);
        }
        for (uint32_t child = next; child < count; child++) {
            count = append_sibling(nodes, order, count, nodes->links[order[child]].next);
        }
    }
    if (count > first) {
        scene->nodes.group_ends[scene->group_count++] = count;
    }
    return count;
}

/* Fills `order` with the written nodes and their descendants, parents first. Returns their
 * count. */
static uint32_t list_animated(tsp_scene *scene, uint32_t *order) {
    const scene_columns *nodes = &scene->nodes;
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        if ((nodes->flags[nodes->active[list_index]] & (WRITTEN | UNDER_WRITTEN)) == WRITTEN) {
            flag_descendants(scene, nodes->active[list_index]);
        }
    }
    uint32_t count = 0;
    uint32_t first_root = 0;
    scene->group_count = 0;
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        if ((nodes->flags[nodes->active[list_index]] & (WRITTEN | UNDER_WRITTEN)) == WRITTEN) {
            order[count++] = nodes->active[list_index];
        }
        if (count - first_root == ROOTS_AT_A_TIME) {
            first_root = count = close_group(scene, order, first_root, count);
        }
    }
    return close_group(scene, order, first_root, count);
}

/* Fills in the sweeps of the blocks that start in one group; see curve_tree. */
static void plan_sweeps(const tsp_scene *scene, uint32_t first, uint32_t end) {
    const uint32_t *slots = scene->nodes.active;
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (uint32_t i = first; i < end; i++) {
        lowest = slots[i] < lowest ? slots[i] : lowest;
        highest = slots[i] > highest ? slots[i] : highest;
    }
    bool packed = highest - lowest < (end - first) + (end - first) / 8;
    for (uint32_t block = (first + BLOCK - 1) / BLOCK; block * BLOCK < end; block++) {
        uint32_t slot = lowest + (block * BLOCK - first);
        scene->nodes.sweeps[block] = packed && slot + BLOCK <= scene->capacity ? slot : 0;
    }
}

void tspi_scene_reorder(tsp_scene *scene) {
    scene_columns *nodes = &scene->nodes;
    uint32_t *order = nodes->parents;
    uint32_t animated_count = list_animated(scene, order);

    /* Active nodes that are not animated go to the tail. Those that have just stopped come
     * first. */
    uint32_t count = animated_count;
    uint32_t stopped_end = animated_count;
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        uint32_t slot = nodes->active[list_index];
        if (!(nodes->flags[slot] & (WRITTEN | UNDER_WRITTEN))) {
            nodes->list_index[slot] = count;
            order[count++] = slot;
            stopped_end = list_index < scene->animated_count ? count : stopped_end;
        }
    }
    nodes->parents = nodes->active;
    nodes->active = order;
    for (uint32_t list_index = 0; list_index < animated_count; list_index++) {
        uint32_t slot = order[list_index];
        uint32_t later = list_index + PREFETCH_BLOCKS * BLOCK;
        if (animated_count > PREFETCH_FROM_COUNT && later < animated_count) {
            __builtin_prefetch(saved_keyframe(scene, nodes->list_index[order[later]], 0));
            __builtin_prefetch(saved_keyframe(scene, later, 1), 1);
        }
        if (nodes->flags[slot] & WRITTEN) {
            *saved_keyframe(scene, list_index, 1) =
                *saved_keyframe(scene, nodes->list_index[slot], 0);
        }
        nodes->flags[slot] &= ~UNDER_WRITTEN;
        nodes->list_index[slot] = list_index;
        nodes->parents[list_index] = transform_parent(scene, slot);
    }
    scene->animated_count = animated_count;
    scene->active_count = count;
    for (uint32_t group = 0; group < scene->group_count; group++) {
        plan_sweeps(scene, group_start(scene, group), nodes->group_ends[group]);
    }
    clear_marks(scene);

    /* A node that has stopped is drawn once more, at its final pose. */
    for (uint32_t list_index = animated_count; list_index < stopped_end; list_index++) {
        if (nodes->generation[order[list_index]] % 2 == 1) {
            tspi_mark_dirty(scene, order[list_index]);
        }
    }
}
