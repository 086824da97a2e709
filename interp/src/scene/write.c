/* Setting the poses of nodes. The same setters serve inside a tick and outside one. */
#include "internal.h"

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

/* Does what must come before a change to a node's latest keyframe. */
static inline void begin_write(tsp_scene *scene, uint32_t slot) {
    if (scene->in_tick) {
        save_last_keyframe(scene, slot);
        return;
    }
    tspi_scene_begin_edit(scene);
    tspi_draw_at_latest(scene, slot);
    if (scene->rollback.open) {
        tspi_note_shown_pose(scene, slot, &scene->nodes.latest[slot].pose);
    }
}

/* Stores a sample that has passed tspi_prepare_write(). The node's shear is left as it is. */
static inline void store_sample(tsp_scene *scene, uint32_t slot, const tsp_sample *sample) {
    begin_write(scene, slot);
    keyframe_from_sample(sample, &scene->nodes.latest[slot], &scene->nodes.hints[slot]);
    warn_of_unmarked_rate(scene, slot, sample);
}

/* Gives a written node its shear, and warns if it is blended and this is outside a tick. */
static inline void end_write(tsp_scene *scene, uint32_t slot, bool keeps_shear) {
    if (scene->nodes.flags[slot] & SHEARED) {
        store_shear(scene, slot, keeps_shear ? scene->nodes.shears[slot].to : tsp_v3(0, 0, 0));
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
    store_sample(scene, node.index, sample);
    end_write(scene, node.index, false);
    return TSP_OK;
}

/* Does the usual write, which is the first in a tick to a node that keeps moving, and returns false
 * for any other. It calls no function, so its callers need save no registers. */
static inline __attribute__((always_inline)) bool
write_quickly(tsp_scene *scene, tsp_node_id node, const sample_quads *quads, uint32_t known) {
    const scene_columns *nodes = &scene->nodes;
    size_t slot = node.index;
    /* A free slot has no flags, so MOVED also shows that the generation is that of a node. */
    if (!USUALLY(scene->in_tick) || !USUALLY(node.index < scene->slot_count) ||
        !USUALLY(nodes->generation[slot] == node.generation) ||
        !USUALLY((nodes->flags[slot] & (MOVED | WRITTEN | SHEARED)) == MOVED) ||
        !USUALLY(is_plain_sample(quads))) {
        return false;
    }
    keyframe *latest = &nodes->latest[slot];
    keyframe *saved = saved_keyframe(scene, nodes->list_index[slot], 0);
    spin_hint *hint = &nodes->hints[slot];
    /* Nodes are mostly written in the same order in each tick, so the next block's turn is near. */
    __builtin_prefetch((const char *)saved + sizeof(curve_memory), 1);
    nodes->flags[slot] |= WRITTEN;
    scene->written_count++;
    *saved = *latest;
    split_sample(quads, known, latest, hint);
    return true;
}

tsp_result tsp_node_set_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    sample_quads quads = quads_of_sample(sample);
    return USUALLY(needs_only_storing(scene, sample) &&
                   write_quickly(scene, node, &quads, sample->known))
               ? TSP_OK
               : write_any_sample(scene, node, sample);
}

tsp_result tsp_node_set_pose(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    sample_quads quads = quads_of_pose(&pose);
    return USUALLY(has_room_for_scale(scene, &pose) && write_quickly(scene, node, &quads, 0))
               ? TSP_OK
               : write_any_sample(scene, node, &(tsp_sample){.pose = pose});
}

/* Checks and writes a sample together with a shear. */
static tsp_result write_sheared(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample,
                                tsp_vec3 shear) {
    TRY(tspi_prepare_write(scene, node, sample));
    TRY(for_node(scene, node.index, check_vector("shear", shear)));
    TRY(require_columns(scene, is_exactly_zero(shear) ? 0 : HAS_SHEARS));
    store_sample(scene, node.index, sample);
    end_write(scene, node.index, false);
    store_shear(scene, node.index, shear);
    return TSP_OK;
}

static inline bool is_small(tsp_vec3 v) {
    return fabsf(v.x) + fabsf(v.y) + fabsf(v.z) < TSP_MAX_VALUE;
}

/* Checks one part of a pose that has failed a quick test. The other parts are the identity's. */
static __attribute__((noinline)) tsp_result prepare_part(tsp_scene *scene, tsp_node_id node,
                                                         const tsp_pose *pose) {
    return tspi_prepare_write(scene, node, &(tsp_sample){.pose = *pose});
}

/* Returns a node's latest keyframe, for the caller to change one part of. It keeps its rates only
 * if they were written in this tick. */
static inline __attribute__((always_inline)) keyframe *write_part(tsp_scene *scene, uint32_t slot) {
    bool keeps_rates = scene->nodes.flags[slot] & WRITTEN;
    begin_write(scene, slot);
    if (!keeps_rates) {
        forget_rates(&scene->nodes.latest[slot]);
        scene->nodes.hints[slot] = NO_HINT;
    }
    end_write(scene, slot, true);
    return &scene->nodes.latest[slot];
}

tsp_result tsp_node_set_position(tsp_scene *scene, tsp_node_id node, tsp_vec3 position) {
    if (!USUALLY(is_node(scene, node) && is_small(position))) {
        TRY(prepare_part(scene, node, &(tsp_pose){position, {0, 0, 0, 1}, {1, 1, 1}}));
    }
    keyframe *latest = write_part(scene, node.index);
    latest->pose.position = position;
    latest->velocity = UNKNOWN_RATE;
    return TSP_OK;
}

tsp_result tsp_node_set_rotation(tsp_scene *scene, tsp_node_id node, tsp_quat rotation) {
    tsp_quat q = rotation;
    float square = (q.x * q.x + q.z * q.z) + (q.y * q.y + q.w * q.w);
    if (!USUALLY(is_node(scene, node) && is_unit_square(bits_of_float(square)))) {
        TRY(prepare_part(scene, node, &(tsp_pose){{0, 0, 0}, q, {1, 1, 1}}));
        q = tsp_quat_normalize(q);
    }
    keyframe *latest = write_part(scene, node.index);
    latest->pose.rotation = q;
    latest->angular_velocity = UNKNOWN_RATE;
    scene->nodes.hints[node.index].turned = NAN;
    return TSP_OK;
}

tsp_result tsp_node_set_scale(tsp_scene *scene, tsp_node_id node, tsp_vec3 scale) {
    if (!USUALLY(is_node(scene, node) && is_small(scale) && scene->nodes.scales)) {
        TRY(prepare_part(scene, node, &(tsp_pose){{0, 0, 0}, {0, 0, 0, 1}, scale}));
    }
    write_part(scene, node.index)->pose.scale = scale;
    return TSP_OK;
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
    local_transform local = tspi_decompose(matrix, &scene->nodes.latest[node.index].pose);
    tsp_sample sample = {.pose = local.pose};
    return is_exactly_zero(local.shear) ? tsp_node_set_sample(scene, node, &sample)
                                        : write_sheared(scene, node, &sample, local.shear);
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
