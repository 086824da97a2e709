/* The modifiers that the user has asked for, and the stack that is built from them. */
#ifndef SKELETON_LAB_SETUP_H
#define SKELETON_LAB_SETUP_H

#include <truespin/ik.h>

enum {
    SOLVERS = TSP_IK_FABRIK + 1
};

const char *solver_name(int solver);

/* `ik_end` and `spring_root` are TSP_NO_BONE when their modifier is off. */
typedef struct setup {
    tsp_vec3 scales[TSP_MAX_BONES]; /* for each bone's expander */
    tsp_ik_solver solver;
    int32_t ik_end;
    int32_t spring_root;
    bool mutable_axes;

    tsp_modifier *stack[TSP_MAX_MODIFIERS + 1];
    size_t count;
    int32_t ik_root; /* the first bone of the IK chain, as setup_build() chose it */
} setup;

/* Switches every modifier off. Call setup_build() next. */
void setup_reset(setup *s);

/* Replaces the skeleton's stack: expanders, then IK towards `target`, then springs. A modifier that
 * is refused is switched off, and `error` says why. */
tsp_result setup_build(setup *s, tsp_skeleton *skeleton, tsp_node_id target, tsp_error *error);

#endif
