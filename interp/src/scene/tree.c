/* Creating and destroying nodes, their names, and the mode and visibility that they inherit. */
#include "internal.h"

tsp_node_id tsp_scene_node_at(const tsp_scene *scene, size_t index) {
    bool used = index < scene->slot_count && scene->nodes.generation[index] % 2 == 1;
    return used ? (tsp_node_id){(uint32_t)index, scene->nodes.generation[index]} : TSP_NO_NODE;
}

void tsp_scene_visible_nodes_at(const tsp_scene *scene, const uint32_t *indices, size_t count,
                                tsp_node_id *nodes) {
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = indices[i];
        bool visible = slot < scene->slot_count && scene->nodes.generation[slot] % 2 == 1 &&
                       !(scene->nodes.traits[slot] & HIDDEN_IN_TREE);
        nodes[i] = visible ? (tsp_node_id){slot, scene->nodes.generation[slot]} : TSP_NO_NODE;
    }
}

bool tsp_node_exists(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node);
}

tsp_node_id tsp_node_parent(const tsp_scene *scene, tsp_node_id node) {
    return tsp_scene_node_at(scene,
                             is_node(scene, node) ? scene->nodes.links[node.index].parent : 0);
}

tsp_node_id tsp_node_first_child(const tsp_scene *scene, tsp_node_id node) {
    bool known = is_node_or_world(scene, node);
    return tsp_scene_node_at(scene, known ? scene->nodes.links[node.index].first_child : 0);
}

tsp_node_id tsp_node_next_sibling(const tsp_scene *scene, tsp_node_id node) {
    return tsp_scene_node_at(scene, is_node(scene, node) ? scene->nodes.links[node.index].next : 0);
}

void tspi_link(tsp_scene *scene, uint32_t slot, uint32_t parent) {
    node_links *links = scene->nodes.links;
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
    scene->must_reorder |= is_animated(scene, slot) || is_animated(scene, parent);
}

void tspi_unlink(tsp_scene *scene, uint32_t slot) {
    node_links *links = scene->nodes.links;
    node_links own = links[slot];
    uint32_t first = links[own.parent].first_child;
    links[own.next ? own.next : first].previous = own.previous;
    *(slot == first ? &links[own.parent].first_child : &links[own.previous].next) = own.next;
}

/* A node's traits, with the mode and visibility brought up to date from its parent. */
static node_traits inherited(const tsp_scene *scene, uint32_t slot) {
    node_traits own = scene->nodes.traits[slot] & ~(MODE | HIDDEN_IN_TREE);
    node_traits above = scene->nodes.traits[scene->nodes.links[slot].parent];
    node_traits mode = own & OWN_MODE ? (own & OWN_MODE) << MODE_SHIFT : above & MODE;
    return own | mode | (own & HIDDEN ? HIDDEN_IN_TREE : above & HIDDEN_IN_TREE);
}

void tspi_inherit(tsp_scene *scene, uint32_t root) {
    node_traits changed;
    for (uint32_t slot = root; slot; slot = next_in_subtree(scene, root, slot, changed != 0)) {
        node_traits traits = inherited(scene, slot);
        changed = traits ^ scene->nodes.traits[slot];
        scene->nodes.traits[slot] = traits;
        if (changed & HIDDEN_IN_TREE) {
            activate(scene, slot);
            if (!(traits & HIDDEN_IN_TREE)) {
                tspi_teleport(scene, slot, false);
            }
        }
        if ((changed & MODE || slot == root) && mode_of(scene, slot) == TSP_MODE_OFF &&
            !scene->in_tick) {
            tspi_draw_at_latest(scene, slot);
        }
    }
}

/* Takes a free slot, and grows the scene if there is none. */
static tsp_result take_slot(tsp_scene *scene, uint32_t *slot) {
    if (scene->free_slot) {
        *slot = scene->free_slot;
        scene->free_slot = scene->nodes.links[*slot].next;
        return TSP_OK;
    }
    if (scene->slot_count > TSP_MAX_NODES) {
        return REFUSE(TSP_LIMIT, "the scene has %d nodes, which is the most", TSP_MAX_NODES);
    }
    if (scene->slot_count == scene->capacity) {
        uint32_t doubled = 2 * scene->capacity;
        TRY(tspi_scene_reserve(scene, doubled < TSP_MAX_NODES ? doubled : TSP_MAX_NODES + 1, 0));
    }
    *slot = scene->slot_count++;
    scene->nodes.generation[*slot] = 0;
    scene->nodes.list_index[*slot] = NOT_ACTIVE;
    scene->nodes.matrices[*slot] = scene->nodes.matrices[0];
    return TSP_OK;
}

tsp_result tsp_node_create(tsp_scene *scene, tsp_node_id parent, tsp_pose pose, tsp_node_id *node) {
    TRY(require_node_or_world(scene, "parent", parent));
    tsp_sample sample = tsp_sample_at(pose);
    TRY_ABOUT(tsp_sample_check(&sample), "%s", "a new node");
    TRY(require_columns(scene, has_unit_scale(&pose) ? 0 : HAS_SCALES));
    uint32_t slot;
    TRY(take_slot(scene, &slot));
    tspi_scene_begin_edit(scene);

    const scene_columns *nodes = &scene->nodes;
    nodes->flags[slot] = 0;
    nodes->traits[slot] = 0;
    nodes->links[slot].first_child = 0;
    tspi_link(scene, slot, parent.index);
    nodes->traits[slot] = inherited(scene, slot);
    keyframe_from_sample(&sample, &nodes->latest[slot], &nodes->hints[slot]);
    mark(scene, slot, NEW | JUMPED);
    tspi_draw_at_latest(scene, slot);
    scene->node_count++;
    *node = (tsp_node_id){slot, ++nodes->generation[slot]};
    return TSP_OK;
}

static void free_slot(tsp_scene *scene, uint32_t slot) {
    const scene_columns *nodes = &scene->nodes;
    tspi_properties_destroy(scene, slot);
    drop_keys(scene, slot);
    if (nodes->names) {
        tsp_release(&scene->host, nodes->names[slot]);
        nodes->names[slot] = NULL;
    }
    /* It stays on the active list, so that the next frame reports it as changed. */
    activate(scene, slot);
    scene->must_reorder |= is_animated(scene, slot);
    nodes->flags[slot] = 0;
    if (nodes->histories) {
        nodes->histories[slot] = (node_history){0};
    }
    nodes->generation[slot]++;
    nodes->links[slot].next = scene->free_slot;
    scene->free_slot = slot;
    scene->node_count--;
}

tsp_result tsp_node_destroy(tsp_scene *scene, tsp_node_id node) {
    TRY(require_node(scene, node));
    tspi_scene_begin_edit(scene);
    /* Free the last children first, so that the slots are reused in their old order. */
    const node_links *links = scene->nodes.links;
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
    TRY(require_node(scene, node));
    TRY(require_columns(scene, HAS_NAMES));
    char *copy = tsp_copy_text(&scene->host, name ? name : "");
    if (!copy) {
        return FAIL_NO_MEMORY(NULL);
    }
    tsp_release(&scene->host, scene->nodes.names[node.index]);
    scene->nodes.names[node.index] = copy;
    return TSP_OK;
}

const char *tsp_node_name(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) ? name_in_slot(scene, node.index) : "";
}

/* Sets the trait bits `which` to `value`. `columns` are the optional columns that this needs. */
static tsp_result set_traits(tsp_scene *scene, tsp_node_id node, node_traits which,
                             node_traits value, unsigned columns) {
    TRY(require_node(scene, node));
    TRY(require_columns(scene, columns));
    tspi_scene_begin_edit(scene);
    scene->nodes.traits[node.index] = (scene->nodes.traits[node.index] & ~which) | value;
    tspi_inherit(scene, node.index);
    return TSP_OK;
}

tsp_result tsp_node_set_mode(tsp_scene *scene, tsp_node_id node, tsp_mode mode) {
    TRY(require_node(scene, node));
    TRY(for_node(scene, node.index,
                 tsp_require_range(NULL, "mode", mode, 0, TSP_MODE_EXTRAPOLATE)));
    return set_traits(scene, node, OWN_MODE, mode,
                      mode == TSP_MODE_EXTRAPOLATE ? HAS_PREDICTED : 0);
}

tsp_mode tsp_node_mode(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) ? mode_of(scene, node.index) : TSP_MODE_INHERIT;
}

tsp_result tsp_node_set_visible(tsp_scene *scene, tsp_node_id node, bool visible) {
    unsigned columns = visible && !scene->in_tick ? HAS_OWN_CURVES : 0;
    return set_traits(scene, node, HIDDEN, visible ? 0 : HIDDEN, columns);
}

bool tsp_node_visible(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && !(scene->nodes.traits[node.index] & HIDDEN_IN_TREE);
}

bool tsp_node_top_level(const tsp_scene *scene, tsp_node_id node) {
    return is_node(scene, node) && scene->nodes.traits[node.index] & TOP_LEVEL;
}
