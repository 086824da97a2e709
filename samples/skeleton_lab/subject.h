/* What the lab works on: a rigged model from a file, or a person of our own. */
#ifndef SKELETON_LAB_SUBJECT_H
#define SKELETON_LAB_SUBJECT_H

#include "common/doll.h"

#include <truespin/rigged_model.h>

typedef struct subject {
    tsp_renderer *renderer;
    tsp_scene *scene;
    tsp_skeleton *skeleton;
    const tsp_clip *const *clips;
    size_t clip_count;

    tsp_rigged_model *file; /* or NULL */
    tsp_item *items;        /* one for each of its meshes */
    doll person;
    tsp_clip *walk;
} subject;

/* It stands on the origin of `parent`, about as large as a person. `path` may be NULL. */
void subject_load(subject *s, const char *path, tsp_renderer *renderer, tsp_scene *scene,
                  tsp_node_id parent);
void subject_destroy(subject *s);
void subject_draw(const subject *s, const tsp_frame *frame);

#endif
