/* Sorts the rows by node, and looks them up. A node is judged against its parent as drawn, so that
 * a fault is blamed on the node that has it. A node that is not drawn is folded into its children.
 */
#include "stages.h"

#define BOTH_RATES (TSP_KNOWN_VELOCITY | TSP_KNOWN_ANGULAR_VELOCITY)

const keyframe *tspi_key_at(const analysis *work, uint32_t node, size_t tick) {
    const track *of = &work->tracks[node];
    const keyframe *keys = &work->keys[of->first];
    if (of->count == 0 || tick < keys[0].tick) {
        return NULL;
    }
    size_t low = tick - keys[0].tick;
    if (low < of->count && keys[low].tick == tick) {
        return &keys[low];
    }
    low = 0;
    for (size_t high = of->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(keys[middle].tick <= tick ? &low : &high) = middle;
    }
    return &keys[low];
}

static const keyframe *parent_key(const analysis *work, const keyframe *at, size_t tick) {
    return at->parent == NONE ? NULL : tspi_key_at(work, at->parent, tick);
}

tsp_mat4 tspi_world_at(const analysis *work, uint32_t node, size_t tick) {
    tsp_mat4 world = tsp_mat4_identity();
    const keyframe *at = node == NONE ? NULL : tspi_key_at(work, node, tick);
    for (; at; at = parent_key(work, at, tick)) {
        tsp_mat4 local = tsp_pose_matrix(at->sample.pose);
        world = tsp_mat4_mul(&local, &world);
    }
    return world;
}

const drawn_pose *tspi_drawn_pose(const analysis *work, uint32_t node, size_t frame) {
    size_t low = work->frame_states[frame].first;
    size_t high = work->frame_states[frame + 1].first;
    if (low + node < high && work->drawn_poses[low + node]->node == node) {
        return work->drawn_poses[low + node];
    }
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(work->drawn_poses[middle]->node <= node ? &low : &high) = middle;
    }
    return work->drawn_poses[low]->node == node ? work->drawn_poses[low] : NULL;
}

static int compare_by_node(const void *a, const void *b) {
    uint32_t first = (*(const drawn_pose *const *)a)->node;
    uint32_t second = (*(const drawn_pose *const *)b)->node;
    return (first > second) - (first < second);
}

/* Sorts each frame's rows by node. */
static void sort_drawn_poses(analysis *work) {
    const tsp_checker *checker = work->checker;
    size_t next = 0;
    for (size_t frame = 0; frame < work->frame_count; frame++) {
        size_t first = next;
        bool sorted = true;
        for (; next < checker->drawn_count && checker->drawn_poses[next].frame == frame; next++) {
            const drawn_pose *row = &checker->drawn_poses[next];
            work->drawn_poses[next] = row;
            work->tracks[row->node].drawn_poses++;
            sorted = sorted && (next == first || row[-1].node < row->node);
        }
        if (!sorted) {
            qsort(&work->drawn_poses[first], next - first, sizeof(const drawn_pose *),
                  compare_by_node);
        }
        work->frame_states[frame + 1].first = next;
    }
}

keyframe tspi_resting_key(const keyframe *last) {
    keyframe rest = *last;
    tsp_vec3 zero = {0, 0, 0};
    rest.tick++;
    rest.resting = true;
    rest.inner_key_count = 0;
    memset(rest.detours, 0, sizeof rest.detours);
    rest.sample = tsp_sample_moving(last->sample.pose, zero, zero);
    if (rest.event == TSP_TICK_TELEPORT || rest.event == TSP_TICK_OFF) {
        rest.event = TSP_TICK_PLAIN;
    }
    return rest;
}

/* The row with a unit rotation, and zeros for the rates that are not known. */
static keyframe normalized_key(const analysis *work, keyframe row) {
    tsp_sample *sample = &row.sample;
    tsp_vec3 zero = {0, 0, 0};
    sample->pose.rotation = tsp_quat_normalize(sample->pose.rotation);
    sample->velocity = sample->known & TSP_KNOWN_VELOCITY ? sample->velocity : zero;
    sample->angular_velocity =
        sample->known & TSP_KNOWN_ANGULAR_VELOCITY ? sample->angular_velocity : zero;
    sample->axle = sample->known & TSP_KNOWN_AXLE ? tsp_vec3_normalize(sample->axle) : zero;
    sample->turned = sample->known & TSP_KNOWN_TURNED ? sample->turned : 0;
    row.parent = work->def->world_ticks ? NONE : row.parent;
    return row;
}

/* Copies the keyframes into one range per node, and fills each gap with a resting keyframe. */
static tsp_result sort_keys(analysis *work, tsp_error *error) {
    const tsp_checker *checker = work->checker;
    /* First count each node's keyframes, with `first` one past the tick of its latest row. */
    for (size_t i = 0; i < checker->key_count; i++) {
        const keyframe *row = &checker->keys[i];
        track *node = &work->tracks[row->node];
        node->count += 1 + (node->count && node->first < row->tick);
        node->first = row->tick + 1;
    }
    for (track *node = work->tracks; node < work->tracks + work->node_count; node++) {
        size_t room = node->count + (node->count && node->first < work->tick_count);
        node->first = work->key_count;
        node->count = 0;
        work->key_count += room;
    }
    work->keys = tsp_allocate_raw(&work->def->host, work->key_count, sizeof *work->keys);
    if (!work->keys) {
        return FAIL_NO_MEMORY(error);
    }
    work->key_capacity = work->key_count;
    for (size_t i = 0; i < checker->key_count; i++) {
        const keyframe *row = &checker->keys[i];
        track *node = &work->tracks[row->node];
        keyframe *keys = &work->keys[node->first];
        if (node->count && keys[node->count - 1].tick + 1 < row->tick) {
            keys[node->count] = tspi_resting_key(&keys[node->count - 1]);
            node->count++;
        }
        keyframe *added = &keys[node->count++];
        *added = normalized_key(work, *row);
        tsp_vec3 scale = added->sample.pose.scale;
        float ratio = max_abs(scale) / fmaxf(min_abs(scale), LEAST_SCALE * max_abs(scale));
        node->own_skew = ratio > 1 ? fmaxf(node->own_skew, logf(ratio)) : node->own_skew;
        if (added->inner_key_count) {
            tspi_set_detours(work, added == keys ? NULL : added - 1, added);
        }
    }
    for (track *node = work->tracks; node < work->tracks + work->node_count; node++) {
        keyframe *end = &work->keys[node->first + node->count];
        if (node->count && end[-1].tick + 1 < work->tick_count) {
            *end = tspi_resting_key(end - 1);
            node->count++;
        }
    }
    return TSP_OK;
}

/* Wherever a node gets a new parent, refuses a parent loop and sums the skew of its ancestors. */
static tsp_result check_ancestors(analysis *work, tsp_error *error) {
    for (const keyframe *at = work->keys; at < work->keys + work->key_count; at++) {
        if (at > work->keys && at[-1].node == at->node && at[-1].parent == at->parent) {
            continue;
        }
        const char *name = work->checker->names.texts[at->node];
        float skew = 0;
        int depth = 0;
        for (const keyframe *above = parent_key(work, at, at->tick); above;
             above = parent_key(work, above, at->tick)) {
            if (above->node == at->node) {
                return FAIL(error, TSP_INVALID, "%s is its own ancestor at time %.9g", name,
                            work->ticks[at->tick]);
            }
            if (++depth > TSP_MAX_CHECK_DEPTH) {
                return FAIL(error, TSP_LIMIT,
                            "at time %.9g, %s hangs from a parent loop or from more than %d nodes",
                            work->ticks[at->tick], name, TSP_MAX_CHECK_DEPTH);
            }
            skew += work->tracks[above->node].own_skew;
        }
        work->tracks[at->node].skew = fmaxf(work->tracks[at->node].skew, skew);
    }
    return TSP_OK;
}

/* Re-expresses a keyframe in the frame of its grandparent. */
static void fold_into(keyframe *child, const keyframe *parent) {
    const tsp_sample *outer = &parent->sample;
    tsp_sample *inner = &child->sample;
    tsp_mat4 frame = tsp_pose_matrix(outer->pose);
    tsp_mat4 local = tsp_pose_matrix(inner->pose);
    tsp_mat4 both = tsp_mat4_mul(&frame, &local);
    tsp_vec3 arm = tsp_mat4_direction(&frame, inner->pose.position);
    inner->velocity = tsp_vec3_add(tsp_mat4_direction(&frame, inner->velocity),
                                   tsp_vec3_cross(outer->angular_velocity, arm));
    inner->velocity = tsp_vec3_add(inner->velocity, outer->velocity);
    child->detours[POSITION] =
        child->detours[POSITION] * max_abs(outer->pose.scale) + parent->detours[POSITION] +
        (parent->detours[ROTATION] + parent->detours[SCALE]) * tsp_vec3_length(arm);
    child->detours[ROTATION] += parent->detours[ROTATION];
    child->detours[SCALE] += parent->detours[SCALE];

    /* Angular velocity is a pseudovector: a mirror reflects it, and then reverses it. */
    tsp_vec3 s = outer->pose.scale;
    tsp_vec3 w = inner->angular_velocity;
    w = tsp_v3(w.x * copysignf(1, s.y * s.z), w.y * copysignf(1, s.x * s.z),
               w.z * copysignf(1, s.x * s.y));
    inner->angular_velocity =
        tsp_vec3_add(outer->angular_velocity, tsp_quat_rotate(outer->pose.rotation, w));
    tsp_pose signs = inner->pose;
    signs.scale = tsp_v3(s.x * signs.scale.x, s.y * signs.scale.y, s.z * signs.scale.z);
    inner->pose = tsp_mat4_decompose(&both, &signs, NULL);

    /* Keep the faster of the two spins. Under a mirror, the axle's direction is uncertain. */
    if (fabsf(outer->turned) > fabsf(inner->turned)) {
        tsp_vec3 axle = tsp_quat_rotate(outer->pose.rotation, outer->axle);
        inner->axle = tsp_quat_rotate(tsp_quat_inverse(inner->pose.rotation), axle);
        inner->turned = outer->turned;
        inner->known |= TSP_KNOWN_TURNED;
    } else if (s.x < 0 || s.y < 0 || s.z < 0) {
        inner->axle = tsp_v3(0, 0, 0);
    }
    if (!parent->resting) {
        inner->known &= child->resting ? ~(uint32_t)BOTH_RATES : ~0U;
        inner->known |= outer->known & BOTH_RATES;
    }
    child->event = parent->event > child->event ? parent->event : child->event;
    child->resting = child->resting && parent->resting;
    child->parent = parent->parent;
}

static bool is_undrawn(const analysis *work, uint32_t node) {
    return node != NONE && work->tracks[node].drawn_poses == 0;
}

/* The tick of the node's first keyframe after `tick`, or `limit` if that is sooner. */
static size_t next_change(const analysis *work, uint32_t node, size_t tick, size_t limit) {
    const track *of = &work->tracks[node];
    const keyframe *at = tspi_key_at(work, node, tick);
    const keyframe *next = at ? at + 1 : &work->keys[of->first];
    return next < &work->keys[of->first + of->count] && next->tick < limit ? next->tick : limit;
}

/* Appends a new range of keyframes for the node, relative to its nearest drawn ancestor. */
static tsp_result fold_track(analysis *work, uint32_t node, tsp_error *error) {
    size_t first = work->key_count;
    for (size_t tick = work->keys[work->tracks[node].first].tick; tick < work->tick_count;) {
        keyframe made = *tspi_key_at(work, node, tick);
        size_t next = next_change(work, node, tick, work->tick_count);
        made.tick = (uint32_t)tick;
        while (made.event != TSP_TICK_REMOVE && is_undrawn(work, made.parent)) {
            const keyframe *parent = tspi_key_at(work, made.parent, tick);
            next = next_change(work, made.parent, tick, next);
            if (parent) {
                fold_into(&made, parent);
            } else {
                made.parent = NONE;
            }
        }
        if (work->key_count >= TSP_MAX_CHECK_ROWS) {
            return FAIL(error, TSP_LIMIT,
                        "the nodes under undrawn parents have more than %d poses between them; "
                        "log those parents in the frames too",
                        TSP_MAX_CHECK_ROWS);
        }
        if (!RESERVE(&work->def->host, work->keys, work->key_capacity, work->key_count + 1)) {
            return FAIL_NO_MEMORY(error);
        }
        work->keys[work->key_count++] = made;
        tick = next;
    }
    work->tracks[node].first = first;
    work->tracks[node].count = work->key_count - first;
    return TSP_OK;
}

static bool has_undrawn_parent(const analysis *work, const track *node) {
    for (size_t i = node->first; i < node->first + node->count; i++) {
        if (is_undrawn(work, work->keys[i].parent)) {
            return true;
        }
    }
    return false;
}

tsp_result tspi_build_tracks(analysis *work, tsp_error *error) {
    for (track *node = work->tracks; node < work->tracks + work->node_count; node++) {
        node->pairs[0].other = node->pairs[1].other = NONE;
        memset(node->first_outlier, 0xff, sizeof node->first_outlier);
        memset(node->faults, 0xff, sizeof node->faults);
    }
    sort_drawn_poses(work);
    TRY(sort_keys(work, error));
    return check_ancestors(work, error);
}

tsp_result tspi_fold_tracks(analysis *work, tsp_error *error) {
    for (uint32_t node = 0; node < work->node_count; node++) {
        const track *of = &work->tracks[node];
        TRY(of->drawn_poses && has_undrawn_parent(work, of) ? fold_track(work, node, error)
                                                            : TSP_OK);
    }
    return TSP_OK;
}
