/* Choosing and ordering the entries, when what moves is not what moved in the last tick. */
#include "store.h"

/* Entries go level by level through this many moving subtrees at a time. A block then holds
 * nodes of a kind, which need the same parts of a curve, and their parents are still in cache. */
#define ROOTS_AT_A_TIME 128

static void flag_riders(tsp_scene *scene, uint32_t root) {
    node_flags *flags = scene->at.flags;
    bool unflagged;
    for (uint32_t slot = walk_riders(scene, root, root, true); slot;
         slot = walk_riders(scene, root, slot, unflagged)) {
        unflagged = !(flags[slot] & RIDES);
        flags[slot] |= RIDES;
    }
}

/* Appends all that rides the nodes from `first` on, and returns the new count. */
static uint32_t append_riders(const tsp_scene *scene, uint32_t *order, uint32_t first,
                              uint32_t count) {
    const node_links *links = scene->at.links;
    for (uint32_t next = first; next < count; next++) {
        for (uint32_t child = links[order[next]].first_child; child; child = links[child].next) {
            if (!(scene->at.traits[child] & TOP_LEVEL)) {
                order[count++] = child;
            }
        }
    }
    return count;
}

static uint32_t order_entries(tsp_scene *scene, uint32_t *order) {
    const scene_columns *at = &scene->at;
    for (uint32_t place = 0; place < scene->listed_count; place++) {
        if ((at->flags[at->listed[place]] & (WRITTEN | RIDES)) == WRITTEN) {
            flag_riders(scene, at->listed[place]);
        }
    }
    uint32_t count = 0;
    uint32_t first_root = 0;
    for (uint32_t place = 0; place < scene->listed_count; place++) {
        if ((at->flags[at->listed[place]] & (WRITTEN | RIDES)) == WRITTEN) {
            order[count++] = at->listed[place];
        }
        if (count - first_root == ROOTS_AT_A_TIME) {
            first_root = count = append_riders(scene, order, first_root, count);
        }
    }
    return append_riders(scene, order, first_root, count);
}

void tspi_scene_order(tsp_scene *scene) {
    scene_columns *at = &scene->at;
    uint32_t *order = at->parents;
    uint32_t entry_count = order_entries(scene, order);

    /* What was listed and is no entry goes to the tail: first what was an entry. */
    uint32_t count = entry_count;
    uint32_t stopped_end = entry_count;
    for (uint32_t place = 0; place < scene->listed_count; place++) {
        uint32_t slot = at->listed[place];
        if (!(at->flags[slot] & (WRITTEN | RIDES))) {
            at->place[slot] = count;
            order[count++] = slot;
            stopped_end = place < scene->entry_count ? count : stopped_end;
        }
    }
    at->parents = at->listed;
    at->listed = order;
    for (uint32_t place = 0; place < entry_count; place++) {
        uint32_t slot = order[place];
        if (at->flags[slot] & WRITTEN) {
            *stash_at(scene, place, 1) = *stash_at(scene, at->place[slot], 0);
        }
        at->flags[slot] &= ~RIDES;
        at->place[slot] = place;
        at->parents[place] = carrier_of(scene, slot);
    }
    scene->entry_count = entry_count;
    scene->listed_count = count;
    forget_marks(scene);

    /* One last drawing puts what has stopped at its final pose. */
    for (uint32_t place = entry_count; place < stopped_end; place++) {
        if (at->generation[order[place]] % 2 == 1) {
            tspi_mark_stale(scene, order[place]);
        }
    }
}
