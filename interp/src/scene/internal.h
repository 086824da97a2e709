/* The private functions of a scene, file by file. Each file calls only those that come before it.
 */
#ifndef SCENE_INTERNAL_H
#define SCENE_INTERNAL_H

#include "slots.h"

/* errors.c */

/* Sets the last error to say that an id names no node. `role` is the argument's name. */
__attribute__((cold)) void tspi_report_missing_node(const char *role, tsp_node_id id);

__attribute__((cold)) void tspi_warn_of_rate(tsp_scene *scene, uint32_t slot);

/* Warns, once for the scene, of an angular velocity that was filled in but not marked as known. */
static inline void warn_of_unmarked_rate(tsp_scene *scene, uint32_t slot,
                                         const tsp_sample *sample) {
    if (has_unmarked_rate(sample) && !scene->warned_of_rate) {
        tspi_warn_of_rate(scene, slot);
    }
}

/* Whether storing a usable sample needs neither memory nor a warning. */
static inline bool needs_only_storing(const tsp_scene *scene, const tsp_sample *sample) {
    return has_room_for_scale(scene, &sample->pose) &&
           (!has_unmarked_rate(sample) || scene->warned_of_rate);
}

/* Sets the last error to a node's number and name, followed by `cause`. */
__attribute__((cold)) void tspi_report_node(const tsp_scene *scene, uint32_t slot,
                                            tsp_result result, const char *cause);

static inline tsp_result require_node(const tsp_scene *scene, tsp_node_id id) {
    return is_node(scene, id) ? TSP_OK : (tspi_report_missing_node("node", id), TSP_STALE_ID);
}

static inline tsp_result require_node_or_world(const tsp_scene *scene, const char *role,
                                               tsp_node_id id) {
    return is_node_or_world(scene, id) ? TSP_OK
                                       : (tspi_report_missing_node(role, id), TSP_STALE_ID);
}

/* Returns `result`, and leaves a message that names the node and the cause. */
static inline tsp_result refuse_node(const tsp_scene *scene, uint32_t slot, tsp_result result,
                                     const char *cause) {
    tspi_report_node(scene, slot, result, cause);
    return result;
}

/* Passes on the result of a check. If it failed, puts the node's name before its message. */
static inline tsp_result for_node(const tsp_scene *scene, uint32_t slot, tsp_result result) {
    return result == TSP_OK ? TSP_OK : refuse_node(scene, slot, result, tsp_last_error()->message);
}

/* Refuses the function named `call` while a tick is in progress. */
static inline tsp_result require_outside_tick(const tsp_scene *scene, const char *call) {
    return scene->in_tick
               ? REFUSE(TSP_WRONG_STATE,
                        "%s() was called inside the scene's tick; call tsp_scene_end_tick() first",
                        call)
               : TSP_OK;
}

/* scene.c */

/* Grows the scene to `capacity` slots, and allocates the optional columns given by HAS_ flags. */
tsp_result tspi_scene_reserve(tsp_scene *scene, uint32_t capacity, unsigned optional);

/* Makes `copy` equal to `scene`, except for the nodes' names and the array of properties. */
tsp_result tspi_scene_copy(tsp_scene *copy, const tsp_scene *scene);

/* Allocates those of the optional columns that the scene does not have yet. */
static inline tsp_result require_columns(tsp_scene *scene, unsigned optional) {
    bool present = (scene->optional & optional) == optional;
    return present ? TSP_OK : tspi_scene_reserve(scene, scene->capacity, optional);
}

/* property.c */

/* Stops a node's properties from being blended in this tick. */
void tspi_properties_cut(tsp_scene *scene, uint32_t slot);
void tspi_properties_destroy(tsp_scene *scene, uint32_t slot);
tsp_result tspi_properties_copy(tsp_scene *copy, const tsp_scene *scene);

/* transform.c */

/* A function that gives a node's local transform at a fraction of the last tick. */
typedef local_transform local_source(const tsp_scene *scene, uint32_t slot, float fraction);

/* The local transform that was last written. It ignores `fraction`. */
local_transform tspi_latest_local(const tsp_scene *scene, uint32_t slot, float fraction);

/* The local transform as it is drawn. Inside a tick there are no curves, so it is the latest. */
local_transform tspi_local_at(const tsp_scene *scene, uint32_t slot, float fraction);

/* The same without any correction after a rollback. */
local_transform tspi_uncorrected_local(const tsp_scene *scene, uint32_t slot, float fraction);

/* Multiplies the local transforms that `source` gives, from a node up to the world. */
tsp_mat4 tspi_world_of(const tsp_scene *scene, uint32_t slot, local_source *source, float fraction);

static inline tsp_mat4 latest_world(const tsp_scene *scene, uint32_t slot) {
    return tspi_world_of(scene, slot, tspi_latest_local, 1);
}

/* The keyframe at which a written node's curve starts. `saved` is that of the last tick. */
keyframe tspi_curve_start(const tsp_scene *scene, uint32_t slot, const keyframe *saved);

/* Splits a matrix into a pose and a shear. Of several equal poses, it takes the nearest to `like`.
 */
local_transform tspi_decompose(const tsp_mat4 *matrix, const tsp_pose *like);

/* Fails unless a matrix is finite, and its bottom row is 0, 0, 0, 1. */
tsp_result tspi_check_affine(const tsp_mat4 *matrix);

/* Inverts the world matrix of a node's parent. Fails if it has a zero scale. */
tsp_result tspi_invert_parent(const tsp_mat4 *parent, tsp_mat4 *inverse);

/* Finds the local transform that gives `world` under a parent with the world matrix `parent`. */
tsp_result tspi_world_to_local(const tsp_mat4 *parent, const tsp_mat4 *world, const tsp_pose *like,
                               local_transform *local);

/* keys.c */

/* Puts the tick's two ends around each node's keys. `half` says where the last keyframes are saved.
 */
void tspi_close_key_runs(tsp_scene *scene, int half);

/* Whether a node's keys change its scale, which its place in a block of curves cannot show. */
bool tspi_keys_scale(const tsp_scene *scene, uint32_t slot);

/* Writes the present pose of each node with keys to its place in the blocks of curves. */
void tspi_pose_keyed_nodes(tsp_scene *scene);

/* marks.c */

/* Clears away a finished frame. Every change outside a tick must call this first. */
void tspi_scene_begin_edit(tsp_scene *scene);

/* These set DIRTY or JUMPED on a node and its descendants. */
void tspi_mark_dirty(tsp_scene *scene, uint32_t slot);
void tspi_mark_jumped(tsp_scene *scene, uint32_t slot);

/* From now on, draws a node at its latest pose instead of on its curve. */
void tspi_draw_at_latest(tsp_scene *scene, uint32_t slot);

/* From now on, draws a node on a curve of its own that leaves `from` at the fraction `start`. */
void tspi_start_own_curve(tsp_scene *scene, uint32_t slot, keyframe from, float start);

/* frame.c */

/* Finishes the current frame if the host has not, and then clears it away. */
void tspi_scene_close_frame(tsp_scene *scene);

/* A node's world matrix in the current frame. It is redrawn first if it is out of date. */
tsp_mat4 tspi_drawn_matrix(tsp_scene *scene, uint32_t slot);

/* rollback.c */

/* In an open rollback, before a node is first changed: notes the pose at which it was shown. */
void tspi_note_shown_pose(tsp_scene *scene, uint32_t slot, const tsp_pose *pose);

/* Takes back a preview, and finds whether the coming tick repeats another. */
void tspi_rollback_begin_tick(tsp_scene *scene);

/* These run before and after the curves of a repeated tick are solved. */
void tspi_rollback_prepare_curves(tsp_scene *scene);
void tspi_rollback_end_tick(tsp_scene *scene);

/* Before a frame is shown: makes a cut of a rollback that has not caught up. */
void tspi_rollback_show(tsp_scene *scene);

/* Moves the corrections on by the length of this frame. */
void tspi_fade_corrections(tsp_scene *scene);

/* teleport.c */

/* Treats what is written to a node in this tick as a teleport; outside a tick, in the last one. */
void tspi_teleport(tsp_scene *scene, uint32_t slot, bool at_rest);

/* tree.c */

/* Adds a node as the last child of `parent`. */
void tspi_link(tsp_scene *scene, uint32_t slot, uint32_t parent);

/* Takes a node out of its parent's list of children. */
void tspi_unlink(tsp_scene *scene, uint32_t slot);

/* Updates the inherited mode and visibility of a node and of everything under it. */
void tspi_inherit(tsp_scene *scene, uint32_t root);

/* order.c */

/* Rebuilds the active list so that it starts with this tick's animated nodes, parents first. */
void tspi_scene_reorder(tsp_scene *scene);

/* reparent.c */

/* Converts the starting pose of each node reparented in this tick to its new parent's frame. */
void tspi_rebase_reparented(tsp_scene *scene);

/* write.c */

/* Checks the id and the sample, and allocates the column of scales if the sample needs it. */
tsp_result tspi_prepare_write(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample);

#endif
