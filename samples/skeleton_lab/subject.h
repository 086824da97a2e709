/* The rig that the lab shows: a model from a file, or the built-in person. */
#ifndef SKELETON_LAB_SUBJECT_H
#define SKELETON_LAB_SUBJECT_H

#include <truespin/doll.h>

#include <truespin/model_look.h>
#include <truespin/rigged_model.h>

typedef struct subject {
    tsp_renderer *renderer;
    tsp_scene *scene;
    tsp_skeleton *skeleton;
    const tsp_clip *const *clips;
    size_t clip_count;

    tsp_rigged_model *file; /* or NULL */
    tsp_model_look look;    /* its meshes */
    tsp_doll person;
    tsp_clip *walk;
} subject;

/* Loads the model at `path`, or creates the built-in person if `path` is NULL. It stands on the
 * origin of `parent`, scaled to about a person's size. */
void subject_load(subject *s, const char *path, tsp_renderer *renderer, tsp_scene *scene,
                  tsp_node_id parent);
void subject_destroy(subject *s);
void subject_draw(const subject *s, const tsp_frame *frame);

#endif
