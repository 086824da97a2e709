/* Setting the poses of nodes. The same setters serve inside a tick and outside one. */
#include "scene_data.h"

/* Warns, once for each node, that a blended node was written outside a tick. */
static void warn_of_frame_write(tsp_scene *scene, uint32_t slot) {
    if (scene->nodes.traits[slot] & WARNED || scene->nodes.flags[slot] & NEW || scene->ticks == 0 ||
        !scene->interpolating || mode_of(scene, slot) == TSP_MODE_OFF) {
        return;
    }
    scene->nodes.traits[slot] |= WARNED;
    tsp_warn(&scene->host, "written-outside-tick",
             "node %u \"%s\" is blended but was written outside a tick, so it is drawn there at "
             "once; write it in a tick, teleport it, or set its mode to TSP_MODE_OFF",
             slot, name_in_slot(scene, slot));
}

/* Stores a sample that has passed tspi_prepare_write(). The node's shear is left as it is. */
static inline void store_sample(tsp_scene *scene, uint32_t slot, const tsp_sample *sample) {
    if (scene->in_tick) {
        save_last_keyframe(scene, slot);
    } else {
        tspi_scene_begin_edit(scene);
        tspi_draw_at_latest(scene, slot);
        if (scene->rollback.open) {
            tspi_note_shown_pose(scene, slot, &scene->nodes.latest[slot].pose);
        }
    }
    keyframe_from_sample(sample, &scene->nodes.latest[slot], &scene->nodes.hints[slot]);
    warn_of_unmarked_rate(scene, slot, sample);
}

/* Stores a sample with no shear, and warns if a blended node is written outside a tick. */
static inline void write_unsheared(tsp_scene *scene, uint32_t slot, const tsp_sample *sample) {
    store_sample(scene, slot, sample);
    if (scene->nodes.flags[slot] & SHEARED) {
        store_shear(scene, slot, tsp_v3(0, 0, 0));
    }
    if (!scene->in_tick) {
        warn_of_frame_write(scene, slot);
    }
}

tsp_result tspi_prepare_write(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    TRY(require_node(scene, node));
    TRY(for_node(scene, node.index, tsp_sample_check(sample)));
    return has_unit_scale(&sample->pose) ? TSP_OK : require_columns(scene, HAS_SCALES);
}

static __attribute__((noinline)) tsp_result write_any_sample(tsp_scene *scene, tsp_node_id node,
                                                             const tsp_sample *sample) {
    TRY(tspi_prepare_write(scene, node, sample));
    write_unsheared(scene, node.index, sample);
    return TSP_OK;
}

/* The usual call is the first write in a tick to a node that keeps moving. It calls no function,
 * and so saves no registers. */
tsp_result tsp_node_set_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    const scene_columns *nodes = &scene->nodes;
    size_t slot = node.index;
    /* A free slot has no flags, so MOVED also shows that the generation is that of a node. */
    if (!USUALLY(is_plain_sample(sample)) || !USUALLY(scene->in_tick) ||
        !USUALLY(node.index < scene->slot_count) ||
        !USUALLY(nodes->generation[slot] == node.generation) ||
        !USUALLY((nodes->flags[slot] & (MOVED | WRITTEN | SHEARED)) == MOVED) ||
        !USUALLY(needs_only_storing(scene, sample))) {
        return write_any_sample(scene, node, sample);
    }
    keyframe *latest = &nodes->latest[slot];
    keyframe last = *latest;
    keyframe *saved = saved_keyframe(scene, nodes->list_index[slot], 0);
    /* Nodes are mostly written in the same order in each tick, so the next block's turn is near. */
    __builtin_prefetch((const char *)saved + sizeof(curve_memory), 1);
    nodes->flags[slot] |= WRITTEN;
    scene->written_count++;
    split_sample(sample, latest, &nodes->hints[slot]);
    *saved = last;
    return TSP_OK;
}

tsp_result tsp_node_set_pose(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    tsp_sample sample = {.pose = pose};
    return tsp_node_set_sample(scene, node, &sample);
}

/* Checks and writes a sample together with a shear. */
static tsp_result write_sheared(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample,
                                tsp_vec3 shear) {
    TRY(tspi_prepare_write(scene, node, sample));
    TRY(for_node(scene, node.index, check_vector("shear", shear)));
    TRY(require_columns(scene, is_exactly_zero(shear) ? 0 : HAS_SHEARS));
    write_unsheared(scene, node.index, sample);
    store_shear(scene, node.index, shear);
    return TSP_OK;
}

/* A node's latest sample without the `forgotten` rates, or with no rates at all if it has not been
 * written in this tick. */
static tsp_sample sample_without(const tsp_scene *scene, tsp_node_id node, uint32_t forgotten) {
    tsp_sample sample = tsp_node_sample(scene, node);
    bool current = sample.known && scene->nodes.flags[node.index] & WRITTEN;
    sample.known &= current ? ~forgotten : 0;
    if (!(sample.known & TSP_KNOWN_ANGULAR_VELOCITY)) {
        sample.angular_velocity = tsp_v3(0, 0, 0);
    }
    return sample;
}

/* Writes a sample of which one part has changed, and keeps the node's shear. */
static tsp_result write_part(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    TRY(require_node(scene, node));
    return write_sheared(scene, node, sample, shear_of(scene, node.index).to);
}

tsp_result tsp_node_set_position(tsp_scene *scene, tsp_node_id node, tsp_vec3 position) {
    tsp_sample sample = sample_without(scene, node, TSP_KNOWN_VELOCITY);
    sample.pose.position = position;
    return write_part(scene, node, &sample);
}

tsp_result tsp_node_set_rotation(tsp_scene *scene, tsp_node_id node, tsp_quat rotation) {
    tsp_sample sample = sample_without(scene, node, TSP_KNOWN_ANGULAR_VELOCITY | TSP_KNOWN_TURNED);
    sample.pose.rotation = rotation;
    return write_part(scene, node, &sample);
}

tsp_result tsp_node_set_scale(tsp_scene *scene, tsp_node_id node, tsp_vec3 scale) {
    tsp_sample sample = sample_without(scene, node, 0);
    sample.pose.scale = scale;
    return write_part(scene, node, &sample);
}

/* The world matrix that world setters work against: the latest inside a tick, and the drawn one
 * outside. */
static tsp_mat4 world_now(tsp_scene *scene, uint32_t slot) {
    return scene->in_tick ? latest_world(scene, slot) : tspi_drawn_matrix(scene, slot);
}

/* Finds the local transform that gives a node the world matrix `world`. */
static tsp_result local_for_world(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *world,
                                  local_transform *local) {
    TRY(require_node(scene, node));
    tsp_mat4 parent = world_now(scene, transform_parent(scene, node.index));
    return for_node(
        scene, node.index,
        tspi_world_to_local(&parent, world, &scene->nodes.latest[node.index].pose, local));
}

tsp_result tsp_node_set_matrix(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *matrix) {
    TRY(require_node(scene, node));
    TRY(for_node(scene, node.index, tspi_check_affine(matrix)));
    tsp_pose like = tsp_node_sample(scene, node).pose;
    local_transform local = tspi_decompose(matrix, &like);
    tsp_sample sample = tsp_sample_at(local.pose);
    return write_sheared(scene, node, &sample, local.shear);
}

tsp_result tsp_node_set_world_matrix(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *matrix) {
    local_transform local;
    TRY(local_for_world(scene, node, matrix, &local));
    tsp_sample sample = tsp_sample_at(local.pose);
    return write_sheared(scene, node, &sample, local.shear);
}

tsp_result tsp_node_set_world_pose(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    TRY(require_node(scene, node));
    if (!transform_parent(scene, node.index)) {
        return tsp_node_set_pose(scene, node, pose);
    }
    tsp_sample sample = tsp_sample_at(pose);
    TRY(for_node(scene, node.index, tsp_sample_check(&sample)));
    tsp_mat4 matrix = tsp_pose_matrix(pose);
    return tsp_node_set_world_matrix(scene, node, &matrix);
}

tsp_result tsp_node_set_world_position(tsp_scene *scene, tsp_node_id node, tsp_vec3 position) {
    tsp_mat4 world = tsp_pose_matrix(tsp_pose_make(position, tsp_quat_identity()));
    local_transform local;
    TRY(local_for_world(scene, node, &world, &local));
    return tsp_node_set_position(scene, node, local.pose.position);
}

tsp_result tsp_node_set_world_rotation(tsp_scene *scene, tsp_node_id node, tsp_quat rotation) {
    tsp_sample sample = tsp_sample_at(tsp_pose_make(tsp_v3(0, 0, 0), rotation));
    TRY(tspi_prepare_write(scene, node, &sample));
    /* Under a parent with uneven scale not every rotation can be met. Match the forward axis
     * exactly, and the up axis as nearly as possible. */
    tsp_mat4 parent = world_now(scene, transform_parent(scene, node.index));
    tsp_mat4 inverse;
    TRY(for_node(scene, node.index, tspi_invert_parent(&parent, &inverse)));
    tsp_mat4 wanted = tsp_pose_matrix(sample.pose);
    tsp_vec3 forward = tsp_mat4_direction(&inverse, tsp_mat4_column(&wanted, 2));
    tsp_vec3 up = tsp_mat4_direction(&inverse, tsp_mat4_column(&wanted, 1));
    return tsp_node_set_rotation(scene, node, tsp_quat_look(forward, up));
}

tsp_result tsp_node_look_at(tsp_scene *scene, tsp_node_id node, tsp_vec3 target, tsp_vec3 up) {
    TRY(require_node(scene, node));
    if (!tsp_vec3_is_finite(target) || !tsp_vec3_is_finite(up)) {
        return refuse_node(scene, node.index, TSP_NOT_FINITE,
                           "the target to look at, or the up vector, is not finite");
    }
    tsp_mat4 parent = world_now(scene, transform_parent(scene, node.index));
    tsp_vec3 eye = tsp_mat4_point(&parent, scene->nodes.latest[node.index].pose.position);
    return tsp_node_set_world_rotation(scene, node, tsp_quat_look(tsp_vec3_sub(target, eye), up));
}

tsp_result tsp_node_teleport_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    TRY(tspi_prepare_write(scene, node, sample));
    TRY(require_columns(scene, scene->in_tick ? 0 : HAS_OWN_CURVES));
    store_sample(scene, node.index, sample);
    scene->nodes.flags[node.index] &= ~SHEARED;
    tspi_teleport(scene, node.index, false);
    return TSP_OK;
}

tsp_result tsp_node_teleport(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    tsp_sample sample = tsp_node_sample(scene, node);
    tsp_quat turn =
        tsp_quat_mul(tsp_quat_normalize(pose.rotation), tsp_quat_inverse(sample.pose.rotation));
    sample.pose = pose;
    sample.velocity = tsp_quat_rotate(turn, sample.velocity);
    sample.angular_velocity = tsp_quat_rotate(turn, sample.angular_velocity);
    return tsp_node_teleport_sample(scene, node, &sample);
}
