/* The setters, which serve ticks and frames alike, and teleports. */
#include "store.h"

static const tsp_vec3 NO_SHEAR = {0, 0, 0};

static bool is_zero(tsp_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

void tspi_set_shear(tsp_scene *scene, uint32_t slot, node_shear shear) {
    scene->at.flags[slot] &= ~SHEARED;
    if (!is_zero(shear.from) || !is_zero(shear.to)) {
        scene->at.shears[slot] = shear;
        scene->at.flags[slot] |= SHEARED;
    }
}

static void warn_of_frame_write(tsp_scene *scene, uint32_t slot) {
    if (scene->at.traits[slot] & WARNED || scene->at.flags[slot] & NEW || scene->ticks == 0 ||
        !scene->interpolating || mode_of(scene, slot) == TSP_MODE_OFF) {
        return;
    }
    scene->at.traits[slot] |= WARNED;
    tsp_warn(&scene->host, "written-outside-tick",
             "node %u \"%s\" is blended but was written outside a tick, so it is drawn there at "
             "once; write it in a tick, teleport it, or set its mode to TSP_MODE_OFF",
             slot, tsp_node_name(scene, tsp_scene_node_at(scene, slot)));
}

/* Writes a sample that has been checked, into columns that are there. */
static inline void store(tsp_scene *scene, uint32_t slot, const tsp_sample *sample) {
    if (scene->in_tick) {
        stash(scene, slot);
    } else {
        tspi_scene_edit(scene);
        tspi_override(scene, slot);
    }
    knot_from_sample(sample, &scene->at.latest[slot], &scene->at.hints[slot]);
}

static void store_shear(tsp_scene *scene, uint32_t slot, tsp_vec3 shear) {
    tspi_set_shear(scene, slot,
                   (node_shear){scene->in_tick ? shear_of(scene, slot).from : shear, shear});
}

static inline void write_plain(tsp_scene *scene, uint32_t slot, const tsp_sample *sample) {
    store(scene, slot, sample);
    if (scene->at.flags[slot] & SHEARED) {
        store_shear(scene, slot, NO_SHEAR);
    }
    if (!scene->in_tick) {
        warn_of_frame_write(scene, slot);
    }
}

/* Says whether a write may go ahead, and gets the column that it needs. */
static inline tsp_result admit(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    if (!sample_usable(sample)) {
        return tsp_sample_check(sample);
    }
    return has_unit_scale(&sample->pose) ? TSP_OK : require_columns(scene, HAS_SCALES);
}

tsp_result tsp_node_set_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    TRY(admit(scene, node, sample));
    write_plain(scene, node.index, sample);
    return TSP_OK;
}

tsp_result tsp_scene_set_samples(tsp_scene *scene, const tsp_node_id *nodes,
                                 const tsp_sample *samples, size_t count) {
    /* A large batch waits on memory, unless what it will touch is asked for early. */
    const size_t ahead = 32;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&samples[i + ahead < count ? i + ahead : i]);
        TRY(admit(scene, nodes[i], &samples[i]));
    }
    for (size_t i = 0; i < count; i++) {
        size_t next = i + ahead < count ? i + ahead : i;
        uint32_t later = nodes[next].index;
        __builtin_prefetch(&samples[next]);
        if (is_entry(scene, later)) {
            __builtin_prefetch(stash_at(scene, scene->at.place[later], 0), 1);
        }
        __builtin_prefetch(&scene->at.latest[later], 1);
        write_plain(scene, nodes[i].index, &samples[i]);
    }
    return TSP_OK;
}

tsp_result tsp_node_set_pose(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    tsp_sample sample = tsp_sample_at(pose);
    return tsp_node_set_sample(scene, node, &sample);
}

static tsp_result write_sheared(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample,
                                tsp_vec3 shear) {
    TRY(admit(scene, node, sample));
    TRY(check_vector(shear));
    TRY(require_columns(scene, is_zero(shear) ? 0 : HAS_SHEARS));
    write_plain(scene, node.index, sample);
    store_shear(scene, node.index, shear);
    return TSP_OK;
}

/* The latest sample less some rates, and less any that an earlier tick gave. */
static tsp_sample sample_without(const tsp_scene *scene, tsp_node_id node, uint32_t forgotten) {
    tsp_sample sample = tsp_node_sample(scene, node);
    bool current = sample.known && scene->at.flags[node.index] & WRITTEN;
    sample.known &= current ? ~forgotten : 0;
    return sample;
}

static tsp_result write_part(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    return is_node(scene, node) ? write_sheared(scene, node, sample, shear_of(scene, node.index).to)
                                : TSP_STALE_ID;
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

placement tspi_split(const tsp_mat4 *matrix, const tsp_pose *like) {
    placement parts = {0};
    parts.pose = tsp_mat4_decompose(matrix, like, &parts.shear);
    /* Rounding must not turn a rigid node into a scaled or sheared one, which costs more. */
    if (tsp_vec3_length(parts.shear) <= 2e-6F * tsp_vec3_length(parts.pose.scale)) {
        parts.shear = NO_SHEAR;
    }
    if (tsp_vec3_distance(parts.pose.scale, tsp_v3(1, 1, 1)) <= 2e-6F) {
        parts.pose.scale = tsp_v3(1, 1, 1);
    }
    return parts;
}

/* A bottom row other than 0, 0, 0, 1 is that of a projection, or of a transposed matrix. */
static tsp_result check_affine(const tsp_mat4 *matrix) {
    const float *m = matrix->m;
    for (int i = 0; i < 16; i++) {
        if (!isfinite(m[i])) {
            return TSP_NOT_FINITE;
        }
    }
    return fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) + fabsf(m[15] - 1) < 1e-4F ? TSP_OK
                                                                               : TSP_INVALID;
}

tsp_result tspi_localise(const tsp_mat4 *parent, const tsp_mat4 *world, const tsp_pose *like,
                         placement *local) {
    TRY(check_affine(world));
    /* The translations are subtracted first, so that nothing is lost far from the origin. */
    tsp_mat4 axes = *parent;
    tsp_mat4 relative = *world;
    for (int i = 12; i < 15; i++) {
        relative.m[i] -= axes.m[i];
        axes.m[i] = 0;
    }
    tsp_mat4 inverse;
    if (!tsp_mat4_invert(&axes, &inverse)) {
        return TSP_INVALID;
    }
    tsp_mat4 matrix = tsp_mat4_mul(&inverse, &relative);
    *local = tspi_split(&matrix, like);
    tsp_sample sample = tsp_sample_at(local->pose);
    return tsp_sample_check(&sample);
}

/* The world matrix that a world setter works against: ticked in a tick, and drawn outside one. */
static tsp_mat4 world_now(tsp_scene *scene, uint32_t slot) {
    return scene->in_tick ? latest_world(scene, slot) : tspi_drawn_matrix(scene, slot);
}

static tsp_result localise_now(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *world,
                               placement *local) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    tsp_mat4 parent = world_now(scene, carrier_of(scene, node.index));
    return tspi_localise(&parent, world, &scene->at.latest[node.index].pose, local);
}

tsp_result tsp_node_set_matrix(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *matrix) {
    TRY(check_affine(matrix));
    tsp_pose like = tsp_node_sample(scene, node).pose;
    placement local = tspi_split(matrix, &like);
    tsp_sample sample = tsp_sample_at(local.pose);
    return write_sheared(scene, node, &sample, local.shear);
}

tsp_result tsp_node_set_world_matrix(tsp_scene *scene, tsp_node_id node, const tsp_mat4 *matrix) {
    placement local;
    TRY(localise_now(scene, node, matrix, &local));
    tsp_sample sample = tsp_sample_at(local.pose);
    return write_sheared(scene, node, &sample, local.shear);
}

tsp_result tsp_node_set_world_pose(tsp_scene *scene, tsp_node_id node, tsp_pose pose) {
    if (is_node(scene, node) && !carrier_of(scene, node.index)) {
        return tsp_node_set_pose(scene, node, pose);
    }
    tsp_sample sample = tsp_sample_at(pose);
    TRY(tsp_sample_check(&sample));
    tsp_mat4 matrix = tsp_pose_matrix(pose);
    return tsp_node_set_world_matrix(scene, node, &matrix);
}

tsp_result tsp_node_set_world_position(tsp_scene *scene, tsp_node_id node, tsp_vec3 position) {
    tsp_mat4 world = tsp_pose_matrix(tsp_pose_make(position, tsp_quat_identity()));
    placement local;
    TRY(localise_now(scene, node, &world, &local));
    return tsp_node_set_position(scene, node, local.pose.position);
}

tsp_result tsp_node_set_world_rotation(tsp_scene *scene, tsp_node_id node, tsp_quat rotation) {
    tsp_sample sample = tsp_sample_at(tsp_pose_make(NO_SHEAR, rotation));
    TRY(admit(scene, node, &sample));
    /* Under a stretched parent only some directions can be met: forward exactly, then up. */
    tsp_mat4 parent = world_now(scene, carrier_of(scene, node.index));
    tsp_mat4 inverse;
    if (!tsp_mat4_invert(&parent, &inverse)) {
        return TSP_INVALID;
    }
    tsp_mat4 wanted = tsp_pose_matrix(sample.pose);
    tsp_vec3 forward = tsp_mat4_direction(&inverse, tsp_mat4_column(&wanted, 2));
    tsp_vec3 up = tsp_mat4_direction(&inverse, tsp_mat4_column(&wanted, 1));
    return tsp_node_set_rotation(scene, node, tsp_quat_look(forward, up));
}

tsp_result tsp_node_look_at(tsp_scene *scene, tsp_node_id node, tsp_vec3 target, tsp_vec3 up) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    if (!tsp_vec3_is_finite(target) || !tsp_vec3_is_finite(up)) {
        return TSP_NOT_FINITE;
    }
    tsp_mat4 parent = world_now(scene, carrier_of(scene, node.index));
    tsp_vec3 eye = tsp_mat4_point(&parent, scene->at.latest[node.index].pose.position);
    return tsp_node_set_world_rotation(scene, node, tsp_quat_look(tsp_vec3_sub(target, eye), up));
}

void tspi_cut(tsp_scene *scene, uint32_t slot, bool at_rest) {
    tspi_properties_cut(scene, slot);
    tspi_mark_jumped(scene, slot);
    if (scene->in_tick) {
        mark(scene, slot, at_rest ? CUT | AT_REST : CUT);
        return;
    }
    /* Before the first tick it only says where the node starts. */
    mark(scene, slot, (scene->ticks ? CUT_BETWEEN : 0) | (is_entry(scene, slot) ? 0 : LOOSE));
    knot *latest = &scene->at.latest[slot];
    if (at_rest) {
        *latest = knot_at(latest->pose);
    }
    tspi_override(scene, slot);
    store_shear(scene, slot, shear_of(scene, slot).to);
    scene->at.flags[slot] &= ~FORESEEN;
    if (!(scene->at.flags[slot] & MOVED) || !scene->at.detours ||
        !(rate_known(latest->velocity) || rate_known(latest->angular_velocity))) {
        return;
    }
    const spin_hint *hint = &scene->at.hints[slot];
    if (mode_of(scene, slot) == TSP_MODE_ON) {
        tspi_detour(scene, slot,
                    knot_arrival(scene->solved_method, latest, hint, scene->tick_seconds), 0);
    } else if (mode_of(scene, slot) == TSP_MODE_EXTRAPOLATE && scene->interpolating) {
        scene->at.ahead[slot] = tspi_knot_advance(latest, hint, scene->tick_seconds);
        scene->at.flags[slot] |= FORESEEN;
        scene->any_foreseen = true;
        tspi_detour(scene, slot, *latest, 0);
    }
}

tsp_result tsp_node_cut(tsp_scene *scene, tsp_node_id node, unsigned how) {
    if (!is_node(scene, node)) {
        return TSP_STALE_ID;
    }
    TRY(require_columns(scene, scene->in_tick ? 0 : HAS_DETOURS));
    tspi_scene_edit(scene);
    for (uint32_t slot = node.index; slot;
         slot = walk_on(scene, node.index, slot, how & TSP_CUT_SUBTREE)) {
        tspi_cut(scene, slot, how & TSP_CUT_AT_REST);
    }
    return TSP_OK;
}

tsp_result tsp_node_teleport_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    TRY(admit(scene, node, sample));
    TRY(require_columns(scene, scene->in_tick ? 0 : HAS_DETOURS));
    store(scene, node.index, sample);
    scene->at.flags[node.index] &= ~SHEARED;
    tspi_cut(scene, node.index, false);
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
