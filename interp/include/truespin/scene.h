/** @file
 *  The scene tree: nodes are written at a fixed tick, and drawn at any frame rate.
 *
 *  A tick is tsp_scene_begin_tick(), writes, and tsp_scene_end_tick(). A frame is
 *  tsp_scene_update(), frame logic, and tsp_scene_finish_frame(). A node that is not written
 *  keeps its pose and costs nothing. The calls on single nodes are in node.h.
 *
 *  One thread may use a scene at a time; relay.h hands ticks to another. A large scene shares its
 *  work through the host's `parallel_for`. */
#ifndef TRUESPIN_SCENE_H
#define TRUESPIN_SCENE_H

#include <truespin/spin.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most nodes in a scene. Their depth has no other limit. */
#define TSP_MAX_NODES 16000000

/** A scene. */
typedef struct tsp_scene tsp_scene;

/** Names a node until it is destroyed. All zeros names no node: as a parent, the world. */
typedef struct tsp_node_id {
    uint32_t index;      /**< the node's place in the arrays of tsp_frame; it never changes */
    uint32_t generation; /**< tells it from earlier nodes in that place */
} tsp_node_id;

/** The id that names no node: as a parent, the world. */
static const tsp_node_id TSP_NO_NODE = {0, 0};

/** The settings of a scene. */
typedef struct tsp_scene_def {
    tsp_stamp stamp;     /**< see tsp_stamp */
    tsp_host host;       /**< memory, warnings, threads and the instruction set */
    tsp_method method;   /**< TSP_METHOD_SPIN by default */
    uint32_t capacity;   /**< nodes to make room for at once; the scene grows past it */
    bool motion_vectors; /**< keep last frame's matrices too; off by default */
} tsp_scene_def;

/** What to draw. The arrays belong to the scene, and are valid until it is next changed. */
typedef struct tsp_frame {
    const tsp_mat4 *matrices; /**< drawn world matrices, by tsp_node_id.index; 0 is the identity */
    const tsp_mat4 *previous; /**< last frame's, or this frame's after a teleport; NULL unless the
                                   scene keeps motion vectors */
    size_t count;             /**< the length of those arrays; places with no node are not drawn */
    const uint32_t *changed;  /**< the indices of the nodes that moved, appeared, vanished or were
                                   destroyed since the last frame, each once */
    size_t changed_count;     /**< the length of `changed` */
} tsp_frame;

/** The default settings. */
TSP_API tsp_scene_def tsp_default_scene_def(void);

/** Makes an empty scene. `def` may be NULL, for the defaults. */
TSP_API tsp_result tsp_scene_create(const tsp_scene_def *def, tsp_scene **scene, tsp_error *error);

/** Frees a scene and all that is in it. Does nothing for NULL. */
TSP_API void tsp_scene_destroy(tsp_scene *scene);

/** Starts a tick of that length. Fails with TSP_WRONG_STATE inside a tick. */
TSP_API tsp_result tsp_scene_begin_tick(tsp_scene *scene, double tick_seconds);

/** Ends the tick, and solves the curve of each node that was written. It never allocates. */
TSP_API tsp_result tsp_scene_end_tick(tsp_scene *scene);

/** Whether a tick has begun and not ended. */
TSP_API bool tsp_scene_in_tick(const tsp_scene *scene);

/** Starts a frame, and draws every node at `alpha` (clamped to 0 to 1) of the last tick. */
TSP_API tsp_result tsp_scene_update(tsp_scene *scene, float alpha);

/** Redraws what was written since tsp_scene_update(), and returns the frame. */
TSP_API tsp_frame tsp_scene_finish_frame(tsp_scene *scene);

/** The fraction of the last tick that is being drawn: 1 while interpolation is off, and from a
 *  tick's end until the next update. */
TSP_API float tsp_scene_alpha(const tsp_scene *scene);

/** The game time between the last two updates, in seconds. Give it to whatever follows drawn poses,
 *  such as springs and chase cameras. While interpolation is off it is 0 in most frames, and a
 *  whole tick in the rest. */
TSP_API double tsp_scene_frame_seconds(const tsp_scene *scene);

/** How many ticks have begun. */
TSP_API uint64_t tsp_scene_tick_count(const tsp_scene *scene);

/** How many frames have begun. */
TSP_API uint64_t tsp_scene_frame_count(const tsp_scene *scene);

/** The length of the tick last begun, in seconds. */
TSP_API float tsp_scene_tick_seconds(const tsp_scene *scene);

/** The scene's copy of its host. */
TSP_API const tsp_host *tsp_scene_host(const tsp_scene *scene);

/** Changes the method, from the next tick's end on. */
TSP_API tsp_result tsp_scene_set_method(tsp_scene *scene, tsp_method method);

/** Switches interpolation off, so that frames show the latest tick, or on again. A tick that has
 *  been shown stays until the next one, so the picture never steps back. */
TSP_API void tsp_scene_set_interpolation(tsp_scene *scene, bool on);

/** Moves the origin to the point `offset`. That is subtracted from every world position, written
 *  and drawn, and no motion shows. */
TSP_API tsp_result tsp_scene_shift_origin(tsp_scene *scene, tsp_vec3 offset);

/** The sum of all shifts. A simulation subtracts this from its own positions before it writes
 *  them. */
TSP_API tsp_dvec3 tsp_scene_origin(const tsp_scene *scene);

/** Writes `count` nodes, as tsp_node_set_sample() does one. If any is refused, none is written. */
TSP_API tsp_result tsp_scene_set_samples(tsp_scene *scene, const tsp_node_id *nodes,
                                         const tsp_sample *samples, size_t count);

/** How many nodes there are. */
TSP_API size_t tsp_scene_node_count(const tsp_scene *scene);

/** The node in a place of tsp_frame's arrays, or TSP_NO_NODE. */
TSP_API tsp_node_id tsp_scene_node_at(const tsp_scene *scene, size_t index);

/** The same for many places, such as a frame's `changed`, and with TSP_NO_NODE for a hidden node.
 */
TSP_API void tsp_scene_visible_nodes_at(const tsp_scene *scene, const uint32_t *indices,
                                        size_t count, tsp_node_id *nodes);

/** @name Rollback and run-ahead
 *  The built-in world makes the first two calls itself. They are for an engine of your own.
 *  @{ */

/** Says that the simulation goes back by `seconds`. Call it outside a tick, and then teleport the
 *  nodes to their earlier state. If ticks make up that time before the next frame, nothing jumps:
 *  whatever has changed is blended out. Otherwise it is a rewind, and the teleports show. */
TSP_API tsp_result tsp_scene_roll_back(tsp_scene *scene, double seconds);

/** Sets whether the next tick is a preview. A preview is drawn like any tick, but the tick after it
 *  takes its place: that starts from the same poses, and what differs is blended out. */
TSP_API tsp_result tsp_scene_preview_next_tick(tsp_scene *scene, bool preview);

/** Whether the tick last begun takes the place of an earlier one, in a rollback or after a preview.
 *  Skip effects of your own that must advance only once. */
TSP_API bool tsp_scene_tick_repeats(const tsp_scene *scene);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
