/* Rigs of our own making, each with one skinned mesh. Their bones run along their own +Y. */
#ifndef COMMON_DOLL_H
#define COMMON_DOLL_H

#include <truespin/draw.h>
#include <truespin/skeleton.h>

typedef struct doll {
    tsp_rig *rig;
    tsp_mesh_id mesh;
} doll;

/* The bones of a person. Each limb's are in a row, and the right side follows the left. */
enum {
    HIPS,
    SPINE,
    HEAD,
    UPPER_ARM,
    FOREARM,
    HAND,
    THIGH,
    SHIN,
    FOOT,
    RIGHT_SIDE = FOOT + 1 - UPPER_ARM, /* from a bone on the left to its twin */
    SCARF = FOOT + RIGHT_SIDE + 1,
    SCARF_END = SCARF + 4,
    PERSON_BONES
};

#define HIP_HEIGHT 0.95F

/* The last bone of an antenna and of a flap, which marks its end. */
enum {
    ANTENNA_END = 5,
    FLAP_END = 3
};

/* A racing driver who stands on the origin and faces +Z. */
doll doll_person(tsp_renderer *renderer, unsigned suit_rgb);

/* A whip with a pennant, that rises 1 m. */
doll doll_antenna(tsp_renderer *renderer);

/* A sheet across X, 1 m square, that hangs from the origin. */
doll doll_flap(tsp_renderer *renderer);

/* Does nothing for a doll of all zeros. */
void doll_destroy(doll *d, tsp_renderer *renderer);

/* A skeleton of `rig` on a new node, or the end of the program. */
tsp_skeleton *doll_skeleton(tsp_scene *scene, const tsp_rig *rig, tsp_node_id parent,
                            tsp_pose pose);

/* Queues an item, skinned by a skeleton that is visible in the frame. */
void doll_draw(tsp_renderer *renderer, tsp_item item, const tsp_skeleton *skeleton, size_t skin,
               const tsp_scene *scene, const tsp_frame *frame);

#endif
