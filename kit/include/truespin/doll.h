/** @file
 *  A racing driver, modelled in code with one skinned mesh, and the drawing of skeletons. */
#ifndef TRUESPIN_DOLL_H
#define TRUESPIN_DOLL_H

#include <truespin/draw.h>
#include <truespin/skeleton.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The height of a doll's hips above its feet, in m. */
#define TSP_DOLL_HIP_HEIGHT 0.95F

/** A rig and its mesh. Every bone points along its own +Y. */
typedef struct tsp_doll {
    tsp_rig *rig;     /**< with one skin */
    tsp_mesh_id mesh; /**< skinned to it */
} tsp_doll;

/** The bones of a person. Those of the limbs are on the left side, and the right side follows. */
typedef enum tsp_doll_bone {
    TSP_DOLL_HIPS,      /**< the root */
    TSP_DOLL_SPINE,     /**< the upper body */
    TSP_DOLL_HEAD,      /**< with its helmet */
    TSP_DOLL_UPPER_ARM, /**< from the shoulder */
    TSP_DOLL_FOREARM,   /**< from the elbow */
    TSP_DOLL_HAND,      /**< from the wrist */
    TSP_DOLL_THIGH,     /**< from the hip */
    TSP_DOLL_SHIN,      /**< from the knee */
    TSP_DOLL_FOOT,      /**< from the ankle */
    TSP_DOLL_RIGHT_SIDE =
        TSP_DOLL_FOOT + 1 - TSP_DOLL_UPPER_ARM, /**< add it to a left bone to get the right one */
    TSP_DOLL_SCARF = TSP_DOLL_FOOT + TSP_DOLL_RIGHT_SIDE + 1, /**< the first of a chain */
    TSP_DOLL_SCARF_END = TSP_DOLL_SCARF + 4,                  /**< its tip */
    TSP_DOLL_BONES                                            /**< how many there are */
} tsp_doll_bone;

/** Creates a driver who stands on the origin and faces +Z. */
TSP_API tsp_result tsp_doll_person(tsp_renderer *renderer, const tsp_host *host, unsigned suit_rgb,
                                   tsp_doll *doll);

/** Frees the rig and the mesh. Does nothing for a doll of all zeros. */
TSP_API void tsp_doll_destroy(tsp_doll *doll, tsp_renderer *renderer);

/** Creates a skeleton of any rig on a new child of `parent`. `root_bone` is the bone that gives
 * root motion, or TSP_NO_BONE. */
TSP_API tsp_result tsp_doll_skeleton(tsp_scene *scene, const tsp_rig *rig, int32_t root_bone,
                                     tsp_node_id parent, tsp_pose pose, tsp_skeleton **skeleton);

/** Queues `item`, deformed by the skeleton's skin number `skin`, unless the skeleton is hidden. */
TSP_API void tsp_doll_draw(tsp_renderer *renderer, tsp_item item, const tsp_skeleton *skeleton,
                           size_t skin, const tsp_scene *scene, const tsp_frame *frame);

#ifdef __cplusplus
}
#endif
#endif
