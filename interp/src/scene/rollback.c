/* Rollback: ticks that are simulated again take the place of the old ones, unseen.
 *
 * Each node's local pose at the instant last shown is noted before its curve is lost. When the new
 * ticks have caught up, the same instant is evaluated again. The difference is added to the node's
 * correction, which a critically damped spring then takes to zero. Corrections are local, so a
 * child stays on its parent. */
#include "internal.h"

/* s, the lag of that spring. A correction is 96% gone after two and a half of these. */
static const float CORRECTION_LAG = 0.1F;

/* m or rad. A smaller correction is dropped. */
static const float NEGLIGIBLE = 1e-4F;

/* A node that is further than this from where it was shown (m) is cut, and not blended. */
static const float MOST_BLENDED = 10;

/* The same for one that a repeated tick teleported, in m or rad. Within it, that teleport is taken
 * to be one that was shown already. */
static const float SAME_TELEPORT = 0.25F;

/* The share of a tick within which two times count as equal. */
static const double SAME_TIME = 0.01;

static bool is_behind(const tsp_scene *scene) {
    return scene->time < scene->rollback.until - SAME_TIME * scene->tick_seconds;
}

static float fraction_at(const tsp_scene *scene, double time) {
    return clamp(1 - (float)((scene->time - time) / scene->tick_seconds), 0, 1);
}

static bool is_noted(const tsp_scene *scene, uint32_t slot) {
    return scene->nodes.histories[slot].rollback == scene->rollback.count;
}

void tspi_note_shown_pose(tsp_scene *scene, uint32_t slot, const tsp_pose *pose) {
    node_history *history = &scene->nodes.histories[slot];
    if (!is_noted(scene, slot)) {
        history->rollback = scene->rollback.count;
        history->shown = *pose;
        history->parent = transform_parent(scene, slot);
        history->restored = history->teleported = false;
    }
    history->keeps_curve = false;
}

/* Whether a node still moves along the curve that the last tick gave it. */
static bool is_on_tick_curve(const tsp_scene *scene, uint32_t slot) {
    return (scene->nodes.flags[slot] & (MOVED | OVERRIDDEN)) == MOVED;
}

static tsp_result require_histories(tsp_scene *scene) {
    if (scene->nodes.histories) {
        return TSP_OK;
    }
    TRY(tspi_scene_reserve(scene, scene->capacity, HAS_HISTORIES | HAS_OWN_CURVES));
    /* The last tick's first rates were not kept, so its last ones stand in for them. */
    for (uint32_t list_index = 0; list_index < scene->animated_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        keyframe *start = &scene->nodes.histories[slot].start;
        *start = scene->nodes.latest[slot];
        if (is_on_tick_curve(scene, slot)) {
            start->pose = tspi_uncorrected_local(scene, slot, 0).pose;
        }
    }
    return TSP_OK;
}

/* Puts a node back where it was before the last tick. */
static void undo_tick(tsp_scene *scene, uint32_t slot) {
    const scene_columns *nodes = &scene->nodes;
    if (is_on_tick_curve(scene, slot)) {
        nodes->latest[slot] = nodes->histories[slot].start;
        if (nodes->flags[slot] & EXTRAPOLATED) {
            nodes->predicted[slot] = tspi_keyframe_advance(
                &nodes->latest[slot], &nodes->hints[slot], scene->tick_seconds);
        }
    }
    nodes->flags[slot] |= nodes->flags[slot] & WAS_TELEPORTED ? TELEPORTED_IN_FRAME : 0;
}

/* Notes what is being shown, and takes back the last tick if it was a preview. */
static void open_rollback(tsp_scene *scene) {
    rollback_state *rollback = &scene->rollback;
    bool preview = rollback->last_is_preview;
    float fraction = fraction_at(scene, scene->shown_time);
    if (!rollback->open) {
        rollback->open = rollback->since_frame = true;
        rollback->until = scene->time;
        rollback->instant = scene->time - (1.0 - fraction) * scene->tick_seconds;
        rollback->count++;
    }
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        node_flags flags = scene->nodes.flags[slot];
        if (flags & (MOVED | ON_OWN_CURVE) && !is_noted(scene, slot)) {
            local_transform shown = tspi_uncorrected_local(scene, slot, fraction);
            tspi_note_shown_pose(scene, slot, &shown.pose);
            scene->nodes.histories[slot].keeps_curve =
                !preview && is_on_tick_curve(scene, slot) && !(flags & WAS_TELEPORTED);
        }
        if (preview) {
            undo_tick(scene, slot);
        }
    }
    scene->time = preview ? rollback->preview_start : scene->time;
    rollback->last_is_preview = false;
}

static void cut(tsp_scene *scene, uint32_t slot) {
    tspi_properties_cut(scene, slot);
    tspi_mark_jumped(scene, slot);
}

/* Ends a rollback that did not catch up. It was a rewind, so its teleports are real. */
static void show_rewind(tsp_scene *scene) {
    scene->rollback.open = false;
    scene->rollback.preview_start += scene->rollback.until - scene->time;
    scene->time = scene->rollback.until;
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        const node_history *history = &scene->nodes.histories[slot];
        if (is_noted(scene, slot) && (history->restored || history->teleported)) {
            cut(scene, slot);
        }
    }
}

tsp_result tsp_scene_roll_back(tsp_scene *scene, double seconds) {
    TRY(require_outside_tick(scene, __func__));
    TRY(tsp_require_range(NULL, "seconds", seconds, -1e12, 1e12));
    if (seconds > 0 && scene->ticks > 0) {
        TRY(require_histories(scene));
        tspi_scene_begin_edit(scene);
        open_rollback(scene);
        scene->time -= seconds;
        scene->rollback.ticked = false;
    } else if (seconds < 0 && scene->rollback.open) {
        show_rewind(scene);
    }
    return TSP_OK;
}

tsp_result tsp_scene_preview_next_tick(tsp_scene *scene, bool preview) {
    TRY(require_outside_tick(scene, __func__));
    TRY(preview ? require_histories(scene) : TSP_OK);
    scene->rollback.next_is_preview = preview;
    return TSP_OK;
}

bool tsp_scene_tick_repeats(const tsp_scene *scene) {
    return scene->rollback.repeats;
}

void tspi_rollback_begin_tick(tsp_scene *scene) {
    rollback_state *rollback = &scene->rollback;
    if (rollback->last_is_preview) {
        open_rollback(scene);
    }
    rollback->open &= is_behind(scene);
    rollback->repeats = rollback->ticked = rollback->open;
    rollback->last_is_preview = rollback->next_is_preview;
    rollback->next_is_preview = false;
    rollback->preview_start = scene->time;
}

void tspi_rollback_prepare_curves(tsp_scene *scene) {
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        node_history *history = &scene->nodes.histories[slot];
        keyframe *saved = saved_keyframe(scene, list_index, 0);
        bool written = scene->nodes.flags[slot] & WRITTEN;
        /* A node that the rollback has left alone starts where it did before. */
        if (is_noted(scene, slot) && history->keeps_curve && is_on_tick_curve(scene, slot)) {
            save_last_keyframe(scene, slot);
            *saved = history->start;
        }
        if (written) {
            tspi_note_shown_pose(scene, slot, &saved->pose);
        }
    }
}

/* Adds to a node's correction what it takes to draw `now` where `history->shown` was drawn. */
static void correct(tsp_scene *scene, uint32_t slot, tsp_pose now) {
    node_history *history = &scene->nodes.histories[slot];
    tsp_vec3 shift = tsp_vec3_sub(history->shown.position, now.position);
    tsp_quat turn = tsp_quat_mul(history->shown.rotation, tsp_quat_inverse(now.rotation));
    float distance = tsp_vec3_length(shift);
    float size = at_least(distance, 2 * tsp_vec3_length(tsp_v3(turn.x, turn.y, turn.z)));
    if (distance > MOST_BLENDED || (history->teleported && size > SAME_TELEPORT)) {
        cut(scene, slot);
    } else if (size > NEGLIGIBLE && !(scene->nodes.flags[slot] & JUMPED)) {
        history->shift.value = tsp_vec3_add(history->shift.value, shift);
        history->turn.value =
            tsp_quat_to_turn(tsp_quat_mul(tsp_quat_from_turn(history->turn.value), turn));
        history->corrected = true;
        mark(scene, slot, DRAWN_SINGLY);
    }
}

void tspi_rollback_end_tick(tsp_scene *scene) {
    rollback_state *rollback = &scene->rollback;
    if (is_behind(scene)) {
        return;
    }
    rollback->open = false;
    if (scene->time < rollback->until + SAME_TIME * scene->tick_seconds) {
        scene->time = rollback->until;
    }
    float fraction = fraction_at(scene, rollback->instant);
    for (uint32_t list_index = 0; list_index < scene->active_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        if (scene->nodes.generation[slot] % 2 == 1 && is_noted(scene, slot) &&
            scene->nodes.histories[slot].parent == transform_parent(scene, slot)) {
            correct(scene, slot, tspi_uncorrected_local(scene, slot, fraction).pose);
        }
    }
}

void tspi_rollback_show(tsp_scene *scene) {
    if (scene->rollback.open) {
        show_rewind(scene);
    }
}

void tspi_fade_corrections(tsp_scene *scene) {
    /* The picture steps back when a preview is replaced, and no other follows. */
    bool stepped_back =
        scene->rollback.since_frame && scene->frame_seconds < -SAME_TIME * scene->tick_seconds;
    scene->rollback.since_frame = false;
    for (uint32_t list_index = 0; stepped_back && list_index < scene->active_count; list_index++) {
        uint32_t slot = scene->nodes.active[list_index];
        if (scene->nodes.generation[slot] % 2 == 1) {
            tspi_mark_jumped(scene, slot);
        }
    }
    const tsp_vec3 zero = {0, 0, 0};
    FOR_MARKED (scene, list_index) {
        uint32_t slot = scene->nodes.active[list_index];
        node_history *history = &scene->nodes.histories[slot];
        if (!history->corrected) {
            continue;
        }
        tsp_follower_step(&history->shift, zero, CORRECTION_LAG, scene->frame_seconds);
        tsp_follower_step(&history->turn, zero, CORRECTION_LAG, scene->frame_seconds);
        float left = tsp_vec3_length(history->shift.value) + tsp_vec3_length(history->turn.value) +
                     CORRECTION_LAG * (tsp_vec3_length(history->shift.rate) +
                                       tsp_vec3_length(history->turn.rate));
        if (left < NEGLIGIBLE || scene->shown_unblended || mode_of(scene, slot) == TSP_MODE_OFF) {
            drop_correction(scene, slot);
        }
    }
}
