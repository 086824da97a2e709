/* Changes a node's parent without a jump in the picture. */
#include "internal.h"

static const unsigned REPARENT_COLUMNS = HAS_SCALES | HAS_SHEARS | HAS_OWN_CURVES;

/* A function that gives a node's keyframe, and sets `slot` to the node that it is relative to. */
typedef keyframe keyframe_source(const tsp_scene *scene, uint32_t *slot);

/* The keyframe of a node that stood still through a tick: its rates are zero. */
static keyframe standing_at(tsp_pose pose) {
    return (keyframe){.pose = pose};
}

/* The keyframe at which a node was drawn at the end of the last tick. */
static keyframe keyframe_at_last_end(const tsp_scene *scene, uint32_t *slot) {
    const scene_columns *nodes = &scene->nodes;
    uint32_t own = *slot;
    node_flags flags = nodes->flags[own];
    *slot = flags & REPARENTED ? 0 : transform_parent(scene, own);
    if (flags & (REPARENTED | EXTRAPOLATED)) {
        return flags & REPARENTED ? nodes->own_curves[own].from : nodes->predicted[own];
    }
    keyframe last = flags & WRITTEN && !(flags & NEW)
                        ? *saved_keyframe(scene, nodes->list_index[own], 0)
                        : nodes->latest[own];
    return flags & MOVED || rate_known(last.velocity) ? last : standing_at(last.pose);
}

/* The keyframe at which a node will be drawn at the start of this tick. The active list must just
 * have been reordered. */
static keyframe keyframe_at_start(const tsp_scene *scene, uint32_t *slot) {
    uint32_t own = *slot;
    *slot = transform_parent(scene, own);
    return scene->nodes.flags[own] & WRITTEN
               ? tspi_curve_start(scene, own,
                                  saved_keyframe(scene, scene->nodes.list_index[own], 1))
               : standing_at(scene->nodes.latest[own].pose);
}

/* A node's local transform as it was drawn at the end of the last tick. */
static local_transform last_tick_end(const tsp_scene *scene, uint32_t slot, float fraction) {
    local_transform local = tspi_latest_local(scene, slot, fraction);
    node_flags flags = scene->nodes.flags[slot];
    local.parent = slot;
    local.pose = keyframe_at_last_end(scene, &local.parent).pose;
    if (flags & REPARENTED) {
        local.shear = scene->nodes.own_curves[slot].shear;
    } else if ((flags & (WRITTEN | NEW | EXTRAPOLATED)) == WRITTEN) {
        local.shear = shear_of(scene, slot).from;
    }
    return local;
}

/* A node's local transform as it will be drawn at the start of this tick. */
static local_transform this_tick_start(const tsp_scene *scene, uint32_t slot, float fraction) {
    local_transform local = tspi_latest_local(scene, slot, fraction);
    local.parent = slot;
    local.pose = keyframe_at_start(scene, &local.parent).pose;
    if ((scene->nodes.flags[slot] & (WRITTEN | NEW | TELEPORTED)) == WRITTEN &&
        mode_of(scene, slot) != TSP_MODE_OFF) {
        local.shear = shear_of(scene, slot).from;
    }
    return local;
}

/* The world velocity of a point that is fixed in a node's frame. It is unknown if the velocity of
 * the node or of an ancestor is. An unknown angular velocity counts as zero. */
static tsp_vec3 world_velocity(const tsp_scene *scene, uint32_t slot, tsp_vec3 point,
                               keyframe_source *source) {
    tsp_vec3 velocity = {0, 0, 0};
    while (slot) {
        keyframe frame = source(scene, &slot);
        tsp_mat4 matrix = tsp_pose_matrix(frame.pose);
        tsp_vec3 arm = tsp_mat4_direction(&matrix, point);
        velocity = tsp_vec3_add(frame.velocity, tsp_mat4_direction(&matrix, velocity));
        if (rate_known(frame.angular_velocity)) {
            velocity = tsp_vec3_add(velocity, tsp_vec3_cross(frame.angular_velocity, arm));
        }
        point = tsp_vec3_add(frame.pose.position, arm);
    }
    return velocity;
}

/* The velocity that a reparented node had in the world, relative to its new parent. Without it, a
 * box that a truck picks up would at first be drawn moving backwards. */
static tsp_vec3 start_velocity(const tsp_scene *scene, uint32_t slot, const tsp_mat4 *parent,
                               tsp_vec3 position) {
    tsp_mat4 inverse;
    if (!rate_known(scene->nodes.latest[slot].velocity) || !tsp_mat4_invert(parent, &inverse)) {
        return UNKNOWN_RATE;
    }
    tsp_vec3 parent_velocity =
        world_velocity(scene, transform_parent(scene, slot), position, keyframe_at_start);
    tsp_vec3 velocity = tsp_mat4_direction(
        &inverse, tsp_vec3_sub(scene->nodes.own_curves[slot].from.velocity, parent_velocity));
    return tsp_vec3_length(velocity) <= TSP_MAX_VALUE ? velocity : UNKNOWN_RATE;
}

/* Whether an ancestor that moves this node has been teleported in this tick. */
static bool ancestor_teleported(const tsp_scene *scene, uint32_t slot) {
    do {
        slot = transform_parent(scene, slot);
    } while (slot && !(scene->nodes.flags[slot] & TELEPORTED));
    return slot != 0;
}

/* This runs at the end of the tick, because the new parent may be written or teleported after the
 * change of parent. */
void tspi_rebase_reparented(tsp_scene *scene) {
    const scene_columns *nodes = &scene->nodes;
    for (uint32_t list_index = 0; list_index < scene->animated_count; list_index++) {
        uint32_t slot = nodes->active[list_index];
        if (!(nodes->flags[slot] & REPARENTED)) {
            continue;
        }
        const own_curve *own = &nodes->own_curves[slot];
        tsp_mat4 parent = tspi_world_of(scene, nodes->parents[list_index], this_tick_start, 0);
        tsp_mat4 world = tsp_mat4_compose(own->from.pose, own->shear);
        local_transform start;
        if ((own->follows_later_teleport && ancestor_teleported(scene, slot)) ||
            tspi_world_to_local(&parent, &world, &nodes->latest[slot].pose, &start) != TSP_OK) {
            nodes->flags[slot] |= TELEPORTED;
            continue;
        }
        *saved_keyframe(scene, list_index, 1) = (keyframe){
            start.pose, start_velocity(scene, slot, &parent, start.pose.position), UNKNOWN_RATE};
        set_shear(scene, slot, (node_shear){start.shear, shear_of(scene, slot).to});
    }
}

/* Converts `end`, a node's keyframe at the end of the tick, to the frame of a new parent. `source`
 * gives the transforms to use. Of the rates, only the angular velocity is kept. */
static tsp_result convert_to_parent(const tsp_scene *scene, uint32_t slot, uint32_t new_parent,
                                    local_source *source, keyframe *end, tsp_vec3 *shear) {
    keyframe before = *end;
    tsp_mat4 parent = tspi_world_of(scene, new_parent, source, 1);
    tsp_mat4 world = tspi_world_of(scene, slot, source, 1);
    local_transform local;
    TRY(tspi_world_to_local(&parent, &world, &before.pose, &local));
    *end = keyframe_at(local.pose);
    *shear = local.shear;
    if (rate_known(before.angular_velocity)) {
        tsp_quat turn = tsp_quat_mul(local.pose.rotation, tsp_quat_inverse(before.pose.rotation));
        end->angular_velocity = tsp_quat_rotate(turn, before.angular_velocity);
    }
    return TSP_OK;
}

/* Moves a node in the tree, and marks what must be redrawn. */
static void relink(tsp_scene *scene, uint32_t slot, uint32_t parent, node_traits top_level) {
    if (parent != scene->nodes.links[slot].parent) {
        tspi_unlink(scene, slot);
        tspi_link(scene, slot, parent);
    }
    scene->nodes.traits[slot] = (scene->nodes.traits[slot] & ~TOP_LEVEL) | top_level;
    scene->must_reorder = true;
    drop_correction(scene, slot);
    tspi_mark_dirty(scene, slot);
    if (scene->nodes.flags[transform_parent(scene, slot)] & JUMPED) {
        tspi_mark_jumped(scene, slot);
    }
}

/* Between ticks, gives a reparented node a curve of its own, from where it is drawn now to where it
 * would have ended the tick. */
static void blend_from_drawn(tsp_scene *scene, uint32_t slot, const tsp_mat4 *drawn,
                             float fraction) {
    const keyframe *latest = &scene->nodes.latest[slot];
    tsp_mat4 parent = tspi_world_of(scene, transform_parent(scene, slot), tspi_local_at, fraction);
    local_transform start;
    if ((fraction < 1 || scene->nodes.flags[slot] & EXTRAPOLATED) &&
        tspi_world_to_local(&parent, drawn, &latest->pose, &start) == TSP_OK) {
        set_shear(scene, slot, (node_shear){start.shear, shear_of(scene, slot).to});
        tspi_start_own_curve(scene, slot, keyframe_at(start.pose), fraction < 1 ? fraction : 0);
    }
}

/* Changes a node's parent, its top-level flag, or both, inside a tick or outside one. */
static tsp_result reparent(tsp_scene *scene, uint32_t slot, uint32_t parent, node_traits top_level,
                           tsp_keep keep) {
    TRY(require_columns(scene, REPARENT_COLUMNS));
    uint32_t new_parent = top_level ? 0 : parent;
    keyframe end = scene->nodes.latest[slot];
    tsp_vec3 shear = shear_of(scene, slot).to;
    if (keep == TSP_KEEP_WORLD) {
        TRY(for_node(scene, slot,
                     convert_to_parent(scene, slot, new_parent, tspi_latest_local, &end, &shear)));
    }
    tspi_scene_begin_edit(scene);

    float fraction = scene->updated_tick == scene->ticks ? scene->fraction : 0;
    tsp_mat4 drawn =
        tspi_world_of(scene, slot, scene->in_tick ? last_tick_end : tspi_local_at, fraction);
    if (scene->in_tick) {
        if (!(scene->nodes.flags[slot] & WRITTEN)) {
            end = keyframe_at(end.pose);
        }
        local_transform start = tspi_decompose(&drawn, &end.pose);
        keyframe from = keyframe_at(start.pose);
        from.velocity = world_velocity(scene, slot, tsp_v3(0, 0, 0), keyframe_at_last_end);
        save_last_keyframe(scene, slot);
        scene->nodes.own_curves[slot] = (own_curve){.from = from, .shear = start.shear};
        /* If its old parent has just been teleported, the node has jumped with it. */
        bool jumped_with_parent = keep == TSP_KEEP_WORLD && ancestor_teleported(scene, slot);
        scene->nodes.flags[slot] |= jumped_with_parent ? REPARENTED | TELEPORTED : REPARENTED;
        scene->any_reparented = true;
    } else if (scene->nodes.flags[slot] & EXTRAPOLATED &&
               (keep != TSP_KEEP_WORLD ||
                convert_to_parent(scene, slot, new_parent, tspi_local_at,
                                  &scene->nodes.predicted[slot], &(tsp_vec3){0}) != TSP_OK)) {
        scene->nodes.flags[slot] &= ~EXTRAPOLATED;
    }
    relink(scene, slot, parent, top_level);
    if (scene->in_tick) {
        scene->nodes.own_curves[slot].follows_later_teleport =
            keep == TSP_KEEP_WORLD && !ancestor_teleported(scene, slot);
    }
    scene->nodes.latest[slot] = end;
    set_shear(scene, slot, (node_shear){shear, shear});
    tspi_draw_at_latest(scene, slot);
    if (!scene->in_tick && keep == TSP_KEEP_WORLD) {
        blend_from_drawn(scene, slot, &drawn, fraction);
    }
    tspi_inherit(scene, slot);
    return TSP_OK;
}

tsp_result tsp_node_set_parent(tsp_scene *scene, tsp_node_id node, tsp_node_id parent,
                               tsp_keep keep) {
    TRY(require_node(scene, node));
    TRY(require_node_or_world(scene, "parent", parent));
    for (uint32_t above = parent.index; above; above = scene->nodes.links[above].parent) {
        if (above == node.index) {
            return refuse_node(scene, node.index, TSP_INVALID,
                               "its new parent is the node itself, or one of its descendants");
        }
    }
    if (scene->nodes.links[node.index].parent == parent.index) {
        return TSP_OK;
    }
    return reparent(scene, node.index, parent.index, scene->nodes.traits[node.index] & TOP_LEVEL,
                    keep);
}

tsp_result tsp_node_set_top_level(tsp_scene *scene, tsp_node_id node, bool top_level) {
    TRY(require_node(scene, node));
    node_traits wanted = top_level ? TOP_LEVEL : 0;
    if ((scene->nodes.traits[node.index] & TOP_LEVEL) == wanted) {
        return TSP_OK;
    }
    return reparent(scene, node.index, scene->nodes.links[node.index].parent, wanted,
                    TSP_KEEP_WORLD);
}
