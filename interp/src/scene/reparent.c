/* Giving a node another parent, with no jump in the picture. */
#include "store.h"

static const unsigned REPARENT_COLUMNS = HAS_SCALES | HAS_SHEARS | HAS_DETOURS;

/* Gives a node's knot, and moves `slot` on to the node that the knot is relative to. */
typedef knot knot_source(const tsp_scene *scene, uint32_t *slot);

/* A node that stood through a tick has no rates, known or not. */
static knot standing_at(tsp_pose pose) {
    return (knot){.pose = pose};
}

/* How a node was drawn as the last tick ended. */
static knot last_knot(const tsp_scene *scene, uint32_t *slot) {
    const scene_columns *at = &scene->at;
    uint32_t own = *slot;
    node_flags flags = at->flags[own];
    *slot = flags & REPARENTED ? 0 : carrier_of(scene, own);
    if (flags & (REPARENTED | FORESEEN)) {
        return flags & REPARENTED ? at->detours[own].from : at->ahead[own];
    }
    knot last =
        flags & WRITTEN && !(flags & NEW) ? *stash_at(scene, at->place[own], 0) : at->latest[own];
    return flags & MOVED || rate_known(last.velocity) ? last : standing_at(last.pose);
}

/* How it will be drawn as this tick starts. The entries have just been ordered. */
static knot first_knot(const tsp_scene *scene, uint32_t *slot) {
    uint32_t own = *slot;
    *slot = carrier_of(scene, own);
    return scene->at.flags[own] & WRITTEN
               ? tspi_curve_start(scene, own, stash_at(scene, scene->at.place[own], 1))
               : standing_at(scene->at.latest[own].pose);
}

static placement last_tick_end(const tsp_scene *scene, uint32_t slot, float fraction) {
    placement local = tspi_latest_local(scene, slot, fraction);
    node_flags flags = scene->at.flags[slot];
    local.parent = slot;
    local.pose = last_knot(scene, &local.parent).pose;
    if (flags & REPARENTED) {
        local.shear = scene->at.detours[slot].shear;
    } else if ((flags & (WRITTEN | NEW | FORESEEN)) == WRITTEN) {
        local.shear = shear_of(scene, slot).from;
    }
    return local;
}

static placement this_tick_start(const tsp_scene *scene, uint32_t slot, float fraction) {
    placement local = tspi_latest_local(scene, slot, fraction);
    local.parent = slot;
    local.pose = first_knot(scene, &local.parent).pose;
    if ((scene->at.flags[slot] & (WRITTEN | NEW | CUT)) == WRITTEN &&
        mode_of(scene, slot) != TSP_MODE_OFF) {
        local.shear = shear_of(scene, slot).from;
    }
    return local;
}

/* The velocity in the world of a point that is fixed in a node's frame. It is unknown if that of
 * any node on the way is; an unknown turning is left out. */
static tsp_vec3 world_velocity(const tsp_scene *scene, uint32_t slot, tsp_vec3 point,
                               knot_source *source) {
    tsp_vec3 velocity = {0, 0, 0};
    while (slot) {
        knot frame = source(scene, &slot);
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

/* A reparented node starts at the velocity that it had in the world. With only the later one
 * known, a box that a truck picks up would first be drawn going the other way. */
static tsp_vec3 start_velocity(const tsp_scene *scene, uint32_t slot, const tsp_mat4 *parent,
                               tsp_vec3 position) {
    tsp_mat4 inverse;
    if (!rate_known(scene->at.latest[slot].velocity) || !tsp_mat4_invert(parent, &inverse)) {
        return UNKNOWN_RATE;
    }
    tsp_vec3 carried = world_velocity(scene, carrier_of(scene, slot), position, first_knot);
    tsp_vec3 velocity =
        tsp_mat4_direction(&inverse, tsp_vec3_sub(scene->at.detours[slot].from.velocity, carried));
    return tsp_vec3_length(velocity) <= TSP_MAX_VALUE ? velocity : UNKNOWN_RATE;
}

/* Whether anything that a node rides has been teleported in this tick. */
static bool rides_cut(const tsp_scene *scene, uint32_t slot) {
    do {
        slot = carrier_of(scene, slot);
    } while (slot && !(scene->at.flags[slot] & CUT));
    return slot != 0;
}

/* This waits for the tick's end because the new parent may be written, or cut, after the change. */
void tspi_rebase_reparented(tsp_scene *scene) {
    const scene_columns *at = &scene->at;
    for (uint32_t place = 0; place < scene->entry_count; place++) {
        uint32_t slot = at->listed[place];
        if (!(at->flags[slot] & REPARENTED)) {
            continue;
        }
        const detour *way = &at->detours[slot];
        tsp_mat4 parent = tspi_world_of(scene, at->parents[place], this_tick_start, 0);
        tsp_mat4 world = tsp_mat4_compose(way->from.pose, way->shear);
        placement start;
        if ((way->rides_later_cut && rides_cut(scene, slot)) ||
            tspi_localise(&parent, &world, &at->latest[slot].pose, &start) != TSP_OK) {
            at->flags[slot] |= CUT;
            continue;
        }
        *stash_at(scene, place, 1) = (knot){
            start.pose, start_velocity(scene, slot, &parent, start.pose.position), UNKNOWN_RATE};
        tspi_set_shear(scene, slot, (node_shear){start.shear, shear_of(scene, slot).to});
    }
}

/* Moves `end`, which is where `source` has a node at the tick's end, into the frame of another
 * node. Only a spin still means something there. */
static tsp_result rebase(const tsp_scene *scene, uint32_t slot, uint32_t carrier,
                         local_source *source, knot *end, tsp_vec3 *shear) {
    knot before = *end;
    tsp_mat4 parent = tspi_world_of(scene, carrier, source, 1);
    tsp_mat4 world = tspi_world_of(scene, slot, source, 1);
    placement local;
    TRY(tspi_localise(&parent, &world, &before.pose, &local));
    *end = knot_at(local.pose);
    *shear = local.shear;
    if (rate_known(before.angular_velocity)) {
        tsp_quat turn = tsp_quat_mul(local.pose.rotation, tsp_quat_inverse(before.pose.rotation));
        end->angular_velocity = tsp_quat_rotate(turn, before.angular_velocity);
    }
    return TSP_OK;
}

static void relink(tsp_scene *scene, uint32_t slot, uint32_t parent, node_traits top_level) {
    if (parent != scene->at.links[slot].parent) {
        tspi_unlink(scene, slot);
        tspi_link(scene, slot, parent);
    }
    scene->at.traits[slot] = (scene->at.traits[slot] & ~TOP_LEVEL) | top_level;
    scene->must_order = true;
    tspi_mark_stale(scene, slot);
    if (scene->at.flags[carrier_of(scene, slot)] & JUMPED) {
        tspi_mark_jumped(scene, slot);
    }
}

/* Between ticks the node leaves its curve where it is drawn, and heads for where it would have
 * ended. */
static void leave_curve(tsp_scene *scene, uint32_t slot, const tsp_mat4 *drawn, float fraction) {
    const knot *latest = &scene->at.latest[slot];
    tsp_mat4 parent = tspi_world_of(scene, carrier_of(scene, slot), tspi_local_at, fraction);
    placement start;
    if ((fraction < 1 || scene->at.flags[slot] & FORESEEN) &&
        tspi_localise(&parent, drawn, &latest->pose, &start) == TSP_OK) {
        tspi_set_shear(scene, slot, (node_shear){start.shear, shear_of(scene, slot).to});
        tspi_detour(scene, slot, knot_at(start.pose), fraction < 1 ? fraction : 0);
    }
}

static tsp_result move_under(tsp_scene *scene, uint32_t slot, uint32_t parent,
                             node_traits top_level, tsp_keep keep) {
    TRY(require_columns(scene, REPARENT_COLUMNS));
    uint32_t carrier = top_level ? 0 : parent;
    knot end = scene->at.latest[slot];
    tsp_vec3 shear = shear_of(scene, slot).to;
    if (keep == TSP_KEEP_WORLD) {
        TRY(rebase(scene, slot, carrier, tspi_latest_local, &end, &shear));
    }
    tspi_scene_edit(scene);

    float fraction = scene->updated_tick == scene->ticks ? scene->fraction : 0;
    tsp_mat4 drawn =
        tspi_world_of(scene, slot, scene->in_tick ? last_tick_end : tspi_local_at, fraction);
    if (scene->in_tick) {
        if (!(scene->at.flags[slot] & WRITTEN)) {
            end = knot_at(end.pose);
        }
        placement start = tspi_split(&drawn, &end.pose);
        knot from = knot_at(start.pose);
        from.velocity = world_velocity(scene, slot, tsp_v3(0, 0, 0), last_knot);
        stash(scene, slot);
        scene->at.detours[slot] = (detour){.from = from, .shear = start.shear};
        /* The place that it keeps may be one to which it has just been carried by a teleport. */
        bool carried_off = keep == TSP_KEEP_WORLD && rides_cut(scene, slot);
        scene->at.flags[slot] |= carried_off ? REPARENTED | CUT : REPARENTED;
        scene->any_reparented = true;
    } else if (scene->at.flags[slot] & FORESEEN &&
               (keep != TSP_KEEP_WORLD ||
                rebase(scene, slot, carrier, tspi_local_at, &scene->at.ahead[slot],
                       &(tsp_vec3){0}) != TSP_OK)) {
        scene->at.flags[slot] &= ~FORESEEN;
    }
    relink(scene, slot, parent, top_level);
    if (scene->in_tick) {
        scene->at.detours[slot].rides_later_cut = keep == TSP_KEEP_WORLD && !rides_cut(scene, slot);
    }
    scene->at.latest[slot] = end;
    tspi_set_shear(scene, slot, (node_shear){shear, shear});
    tspi_override(scene, slot);
    if (!scene->in_tick && keep == TSP_KEEP_WORLD) {
        leave_curve(scene, slot, &drawn, fraction);
    }
    tspi_inherit(scene, slot);
    return TSP_OK;
}

tsp_result tsp_node_set_parent(tsp_scene *scene, tsp_node_id node, tsp_node_id parent,
                               tsp_keep keep) {
    if (!is_node(scene, node) || !is_node_or_world(scene, parent)) {
        return TSP_STALE_ID;
    }
    for (uint32_t above = parent.index; above; above = scene->at.links[above].parent) {
        if (above == node.index) {
            return TSP_INVALID;
        }
    }
    if (scene->at.links[node.index].parent == parent.index) {
        return TSP_OK;
    }
    return move_under(scene, node.index, parent.index, scene->at.traits[node.index] & TOP_LEVEL,
                      keep);
}

tsp_result tsp_node_set_top_level(tsp_scene *scene, tsp_node_id node, bool top_level) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    node_traits wanted = top_level ? TOP_LEVEL : 0;
    if ((scene->at.traits[node.index] & TOP_LEVEL) == wanted) {
        return TSP_OK;
    }
    return move_under(scene, node.index, scene->at.links[node.index].parent, wanted,
                      TSP_KEEP_WORLD);
}
