/* Scene nodes that follow bones. */
#include "store.h"

#include "base/memory.h"
#include "base/report.h"

/* The node's place among the attachments, or their count. */
static uint32_t find(const tsp_skeleton *skeleton, tsp_node_id node) {
    uint32_t i = 0;
    while (i < skeleton->attachment_count &&
           memcmp(&skeleton->attachments[i].node, &node, sizeof node) != 0) {
        i++;
    }
    return i;
}

static void forget(tsp_skeleton *skeleton, uint32_t place) {
    skeleton->attachments[place] = skeleton->attachments[--skeleton->attachment_count];
}

static tsp_result follow(const tsp_skeleton *skeleton, const attachment *attached, float fraction) {
    tsp_pose offset = attached->offset;
    offset.position =
        stretched(offset.position, tspi_skeleton_stretch(skeleton, attached->bone, fraction));
    tsp_mat4 matrix = tsp_pose_matrix(offset);
    matrix = tsp_mat4_mul(&skeleton->matrices[attached->bone], &matrix);
    return tsp_node_set_matrix(skeleton->scene, attached->node, &matrix);
}

void tspi_skeleton_move_attachments(tsp_skeleton *skeleton, float fraction) {
    for (uint32_t i = skeleton->attachment_count; i-- > 0;) {
        if (follow(skeleton, &skeleton->attachments[i], fraction) == TSP_STALE_ID) {
            forget(skeleton, i);
        }
    }
}

tsp_result tsp_skeleton_attach(tsp_skeleton *skeleton, tsp_node_id node, int32_t bone,
                               tsp_pose offset) {
    TRY(tspi_require_bone(NULL, "bone", skeleton->def.rig, bone));
    TRY(tspi_pose_clean(&offset));
    uint32_t place = find(skeleton, node);
    if (!RESERVE(skeleton_host(skeleton), skeleton->attachments, skeleton->attachment_capacity,
                 (size_t)place + 1)) {
        return TSP_NO_MEMORY;
    }
    TRY(tsp_node_set_parent(skeleton->scene, node, skeleton->node, TSP_KEEP_LOCAL));
    TRY(tsp_node_set_mode(skeleton->scene, node, TSP_MODE_OFF));
    skeleton->attachments[place] = (attachment){node, bone, offset};
    skeleton->attachment_count += place == skeleton->attachment_count;
    return follow(skeleton, &skeleton->attachments[place], 1);
}

tsp_result tsp_skeleton_detach(tsp_skeleton *skeleton, tsp_node_id node) {
    uint32_t place = find(skeleton, node);
    if (place == skeleton->attachment_count) {
        return TSP_NOT_FOUND;
    }
    TRY(tsp_node_set_mode(skeleton->scene, node, TSP_MODE_INHERIT));
    forget(skeleton, place);
    return TSP_OK;
}
