/* Playing clips on a skeleton, and taking their root motion out. */
#include "store.h"

#include "base/report.h"
#include "base/scalar.h"

#include <stdlib.h>

tsp_playback tsp_playback_of(const tsp_clip *clip) {
    return (tsp_playback){.clip = clip, .speed = 1, .weight = 1, .loop = true};
}

/* Where a playback gets to, and how often it wraps on the way: negative when played backwards. */
typedef struct progress {
    double time, loops;
} progress;

static progress advance(const tsp_playback *playback, double seconds) {
    double length = tsp_clip_seconds(playback->clip);
    double time = playback->time + playback->speed * seconds;
    double loops = playback->loop && length > 0 ? floor(time / length) : 0;
    return (progress){dclamp(time - loops * length, 0, length), loops};
}

static tsp_result check(const tsp_rig *rig, const tsp_playback *playback, double seconds) {
    if (!playback->clip || tspi_clip_bone_count(playback->clip) != rig->def.bone_count) {
        return TSP_INVALID;
    }
    TRY(tsp_require_range(NULL, "time", playback->time, -TSP_MAX_VALUE, TSP_MAX_VALUE));
    TRY(tsp_require_range(NULL, "speed", playback->speed, -TSP_MAX_VALUE, TSP_MAX_VALUE));
    TRY(tsp_require_range(NULL, "weight", playback->weight, 0, TSP_MAX_VALUE));
    double loops = advance(playback, seconds).loops - advance(playback, 0).loops;
    return fabs(loops) > TSP_MAX_PLAY_LOOPS ? TSP_LIMIT : TSP_OK;
}

static tsp_pose mix(tsp_pose a, tsp_pose b, float share) {
    return (tsp_pose){tsp_vec3_lerp(a.position, b.position, share),
                      tspi_slerp(a.rotation, b.rotation, share),
                      tsp_vec3_lerp(a.scale, b.scale, share)};
}

/* The rigid motion b, in the frame of a. */
static tsp_pose then(tsp_pose a, tsp_pose b) {
    tsp_vec3 step = tsp_quat_rotate(a.rotation, stretched(b.position, a.scale));
    return (tsp_pose){tsp_vec3_add(a.position, step),
                      tsp_quat_normalize(tsp_quat_mul(a.rotation, b.rotation)), a.scale};
}

static tsp_pose undo(tsp_pose rigid) {
    tsp_quat back = tsp_quat_inverse(rigid.rotation);
    return tsp_pose_make(tsp_quat_rotate(back, tsp_vec3_scale(rigid.position, -1)), back);
}

/* The frame of the root bone's parent, which is taken to be at rest. */
static tsp_mat4 above_root(const tsp_skeleton_def *def) {
    return tsp_rig_rest_matrix(def->rig, def->rig->bones[def->root_bone].parent);
}

/* The root bone in the skeleton's frame, with only the chosen parts of its position. */
static tsp_pose root_at(const tsp_skeleton_def *def, const tsp_clip *clip, double time) {
    tsp_pose pose = def->rig->bones[def->root_bone].rest;
    tspi_clip_sample_bone(clip, time, def->root_bone, &pose);
    tsp_mat4 above = above_root(def);
    tsp_mat4 local = tsp_pose_matrix(pose);
    tsp_mat4 placed = tsp_mat4_mul(&above, &local);
    pose = tsp_mat4_decompose(&placed, &pose, NULL);
    float travel = def->root_motion & TSP_ROOT_TRAVEL ? 1 : 0;
    float climb = def->root_motion & TSP_ROOT_CLIMB ? 1 : 0;
    return tsp_pose_make(stretched(pose.position, tsp_v3(travel, climb, travel)), pose.rotation);
}

/* The root motion from the clip's start, where the root bone is at `start`, to `time`. */
static tsp_pose motion_until(const tsp_skeleton_def *def, const tsp_clip *clip, tsp_pose start,
                             double time) {
    tsp_pose now = root_at(def, clip, time);
    tsp_quat turn = tsp_quat_mul(now.rotation, tsp_quat_inverse(start.rotation));
    tsp_quat yaw = {0, def->root_motion & TSP_ROOT_TURN ? turn.y : 0, 0, turn.w};
    return then(tsp_pose_make(now.position, tsp_quat_normalize(yaw)),
                undo(tsp_pose_make(start.position, tsp_quat_identity())));
}

/* Takes the root motion out of the root bone's pose, and returns that of this step. */
static tsp_pose take_root_motion(const tsp_skeleton_def *def, const tsp_clip *clip, progress from,
                                 progress to, tsp_pose *root) {
    tsp_pose start = root_at(def, clip, 0);
    tsp_pose travel = undo(motion_until(def, clip, start, from.time));
    int loops = (int)(to.loops - from.loops);
    if (loops != 0) {
        tsp_pose lap = motion_until(def, clip, start, tsp_clip_seconds(clip));
        for (int i = abs(loops); i > 0; i--) {
            travel = then(travel, loops > 0 ? lap : undo(lap));
        }
    }
    tsp_pose reached = motion_until(def, clip, start, to.time);
    tsp_mat4 above = above_root(def);
    tsp_mat4 into_parent;
    if (tsp_mat4_invert(&above, &into_parent)) {
        tsp_mat4 back = tsp_pose_matrix(undo(reached));
        tsp_mat4 matrix = tsp_pose_matrix(*root);
        matrix = tsp_mat4_mul(&above, &matrix);
        matrix = tsp_mat4_mul(&back, &matrix);
        matrix = tsp_mat4_mul(&into_parent, &matrix);
        *root = tsp_mat4_decompose(&matrix, root, NULL);
    }
    return then(travel, reached);
}

static void put_at_rest(const tsp_rig *rig, tsp_pose *poses) {
    for (size_t i = 0; i < rig->def.bone_count; i++) {
        poses[i] = rig->bones[i].rest;
    }
}

/* Fills `poses`, and returns the root motion. */
static tsp_pose sample(const tsp_skeleton_def *def, const tsp_playback *playback, double seconds,
                       tsp_pose *poses) {
    progress to = advance(playback, seconds);
    put_at_rest(def->rig, poses);
    tsp_clip_sample(playback->clip, to.time, poses);
    if (def->root_bone == TSP_NO_BONE) {
        return tsp_pose_identity();
    }
    return take_root_motion(def, playback->clip, advance(playback, 0), to, &poses[def->root_bone]);
}

tsp_result tsp_skeleton_play(tsp_skeleton *skeleton, tsp_playback *playbacks, size_t count,
                             double seconds) {
    const tsp_skeleton_def *def = &skeleton->def;
    TRY(tsp_require_range(NULL, "seconds", seconds, 0, TSP_MAX_TICK_SECONDS));
    for (size_t i = 0; i < count; i++) {
        TRY(check(def->rig, &playbacks[i], seconds));
    }
    size_t bones = def->rig->def.bone_count;
    tsp_pose *mean = skeleton->room;
    tsp_pose *next = mean + bones;
    tsp_pose travel = tsp_pose_identity();
    float total = 0;
    put_at_rest(def->rig, mean);
    for (size_t i = 0; i < count; i++) {
        float weight = playbacks[i].weight;
        if (weight > 0 && total == 0) {
            travel = sample(def, &playbacks[i], seconds, mean);
        } else if (weight > 0) {
            float share = weight / (total + weight);
            travel = mix(travel, sample(def, &playbacks[i], seconds, next), share);
            for (size_t bone = 0; bone < bones; bone++) {
                mean[bone] = mix(mean[bone], next[bone], share);
            }
        }
        total += weight;
    }
    if (def->root_bone != TSP_NO_BONE && def->root_moves_node) {
        tsp_pose pose = tsp_node_sample(skeleton->scene, def->node).pose;
        TRY(tsp_node_set_pose(skeleton->scene, def->node, then(pose, travel)));
    }
    skeleton->travel = travel;
    tspi_skeleton_write(skeleton, 0, mean, bones);
    for (size_t i = 0; i < count; i++) {
        playbacks[i].time = advance(&playbacks[i], seconds).time;
    }
    return TSP_OK;
}

tsp_pose tsp_skeleton_travel(const tsp_skeleton *skeleton) {
    return skeleton->travel;
}
