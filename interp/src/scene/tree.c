/* Making and destroying nodes, and what they inherit. */
#include "store.h"

tsp_node_id tsp_scene_node_at(const tsp_scene *scene, size_t index) {
    bool used = index < scene->slot_count && scene->at.generation[index] % 2 == 1;
    return used ? (tsp_node_id){(uint32_t)index, scene->at.generation[index]} : TSP_NO_NODE;
}

bool tsp_node_exists(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node);
}

tsp_node_id tsp_node_parent(const tsp_scene *scene, tsp_node_id node) {
    return tsp_scene_node_at(scene, is_node(scene, node) ? scene->at.links[node.index].parent : 0);
}

tsp_node_id tsp_node_first_child(const tsp_scene *scene, tsp_node_id node) {
    bool known = is_node_or_world(scene, node);
    return tsp_scene_node_at(scene, known ? scene->at.links[node.index].first_child : 0);
}

tsp_node_id tsp_node_next_sibling(const tsp_scene *scene, tsp_node_id node) {
    return tsp_scene_node_at(scene, is_node(scene, node) ? scene->at.links[node.index].next : 0);
}

void tspi_link(tsp_scene *scene, uint32_t slot, uint32_t parent) {
    node_links *links = scene->at.links;
    uint32_t first = links[parent].first_child;
    links[slot].parent = parent;
    links[slot].next = 0;
    links[slot].previous = first ? links[first].previous : slot;
    if (first) {
        links[links[first].previous].next = slot;
        links[first].previous = slot;
    } else {
        links[parent].first_child = slot;
    }
    scene->must_order |= is_entry(scene, slot) || is_entry(scene, parent);
}

void tspi_unlink(tsp_scene *scene, uint32_t slot) {
    node_links *links = scene->at.links;
    node_links own = links[slot];
    uint32_t first = links[own.parent].first_child;
    links[own.next ? own.next : first].previous = own.previous;
    *(slot == first ? &links[own.parent].first_child : &links[own.previous].next) = own.next;
}

/* A node's traits with those that come from its parent brought up to date. */
static node_traits inherited(const tsp_scene *scene, uint32_t slot) {
    node_traits own = scene->at.traits[slot] & ~(MODE | UNSEEN);
    node_traits above = scene->at.traits[scene->at.links[slot].parent];
    node_traits mode = own & OWN_MODE ? (own & OWN_MODE) << MODE_SHIFT : above & MODE;
    return own | mode | (own & HIDDEN ? UNSEEN : above & UNSEEN);
}

void tspi_inherit(tsp_scene *scene, uint32_t root) {
    node_traits changed;
    for (uint32_t slot = root; slot; slot = walk_on(scene, root, slot, changed != 0)) {
        node_traits traits = inherited(scene, slot);
        changed = traits ^ scene->at.traits[slot];
        scene->at.traits[slot] = traits;
        if (changed & UNSEEN) {
            enlist(scene, slot);
            if (!(traits & UNSEEN)) {
                tspi_cut(scene, slot, false);
            }
        }
        if ((changed & MODE || slot == root) && mode_of(scene, slot) == TSP_MODE_OFF &&
            !scene->in_tick) {
            tspi_override(scene, slot);
        }
    }
}

static tsp_result take_slot(tsp_scene *scene, uint32_t *slot) {
    if (scene->free_slot) {
        *slot = scene->free_slot;
        scene->free_slot = scene->at.links[*slot].next;
        return TSP_OK;
    }
    if (scene->slot_count > TSP_MAX_NODES) {
        return TSP_LIMIT;
    }
    if (scene->slot_count == scene->capacity) {
        uint32_t doubled = 2 * scene->capacity;
        TRY(tspi_scene_reserve(scene, doubled < TSP_MAX_NODES ? doubled : TSP_MAX_NODES + 1, 0));
    }
    *slot = scene->slot_count++;
    scene->at.generation[*slot] = 0;
    scene->at.place[*slot] = UNLISTED;
    scene->at.matrices[*slot] = scene->at.matrices[0];
    return TSP_OK;
}

tsp_result tsp_node_create(tsp_scene *scene, tsp_node_id parent, tsp_pose pose, tsp_node_id *node) {
    if (!is_node_or_world(scene, parent)) {
        return TSP_STALE_ID;
    }
    tsp_sample sample = tsp_sample_at(pose);
    TRY(tsp_sample_check(&sample));
    TRY(require_columns(scene, has_unit_scale(&pose) ? 0 : HAS_SCALES));
    uint32_t slot;
    TRY(take_slot(scene, &slot));
    tspi_scene_edit(scene);

    const scene_columns *at = &scene->at;
    at->flags[slot] = 0;
    at->traits[slot] = 0;
    at->links[slot].first_child = 0;
    tspi_link(scene, slot, parent.index);
    at->traits[slot] = inherited(scene, slot);
    knot_from_sample(&sample, &at->latest[slot], &at->hints[slot]);
    mark(scene, slot, NEW | JUMPED);
    tspi_override(scene, slot);
    scene->node_count++;
    *node = (tsp_node_id){slot, ++at->generation[slot]};
    return TSP_OK;
}

static void free_slot(tsp_scene *scene, uint32_t slot) {
    const scene_columns *at = &scene->at;
    tspi_properties_destroy(scene, slot);
    if (at->names) {
        tsp_release(&scene->host, at->names[slot]);
        at->names[slot] = NULL;
    }
    /* It stays listed, so that the next frame reports it. */
    enlist(scene, slot);
    scene->must_order |= is_entry(scene, slot);
    at->flags[slot] = 0;
    at->generation[slot]++;
    at->links[slot].next = scene->free_slot;
    scene->free_slot = slot;
    scene->node_count--;
}

tsp_result tsp_node_destroy(tsp_scene *scene, tsp_node_id node) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    tspi_scene_edit(scene);
    /* Last children first, so that the slots are handed out again in the order they had. */
    const node_links *links = scene->at.links;
    for (uint32_t slot = node.index;; slot = links[slot].parent) {
        while (links[slot].first_child) {
            slot = links[links[slot].first_child].previous;
        }
        tspi_unlink(scene, slot);
        free_slot(scene, slot);
        if (slot == node.index) {
            return TSP_OK;
        }
    }
}

tsp_result tsp_node_set_name(tsp_scene *scene, tsp_node_id node, const char *name) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    TRY(require_columns(scene, HAS_NAMES));
    char *copy = tsp_copy_text(&scene->host, name ? name : "");
    if (!copy) {
        return TSP_NO_MEMORY;
    }
    tsp_release(&scene->host, scene->at.names[node.index]);
    scene->at.names[node.index] = copy;
    return TSP_OK;
}

const char *tsp_node_name(const tsp_scene *scene, tsp_node_id node) {
    const char *name = is_node(scene, node) && scene->at.names ? scene->at.names[node.index] : NULL;
    return name ? name : "";
}

static tsp_result set_traits(tsp_scene *scene, tsp_node_id node, node_traits which,
                             node_traits value, unsigned columns) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    TRY(require_columns(scene, columns));
    tspi_scene_edit(scene);
    scene->at.traits[node.index] = (scene->at.traits[node.index] & ~which) | value;
    tspi_inherit(scene, node.index);
    return TSP_OK;
}

tsp_result tsp_node_set_mode(tsp_scene *scene, tsp_node_id node, tsp_mode mode) {
    if ((unsigned)mode > TSP_MODE_EXTRAPOLATE) {
        return TSP_INVALID;
    }
    return set_traits(scene, node, OWN_MODE, mode, mode == TSP_MODE_EXTRAPOLATE ? HAS_AHEAD : 0);
}

tsp_mode tsp_node_mode(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) ? mode_of(scene, node.index) : TSP_MODE_INHERIT;
}

tsp_result tsp_node_set_visible(tsp_scene *scene, tsp_node_id node, bool visible) {
    unsigned columns = visible && !scene->in_tick ? HAS_DETOURS : 0;
    return set_traits(scene, node, HIDDEN, visible ? 0 : HIDDEN, columns);
}

bool tsp_node_visible(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && !(scene->at.traits[node.index] & UNSEEN);
}

bool tsp_node_top_level(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->at.traits[node.index] & TOP_LEVEL;
}
