/* One tick's recording.
 *
 * A builder call is a step: a transform, and the matrix that it multiplies. Matrix 0 is the
 * identity and step i gives matrix i + 1, so the steps are a tree with parents first, and the
 * matrix stack is only a stack of numbers. */
#ifndef RECORD_TAPE_H
#define RECORD_TAPE_H

#include <truespin/record.h>

#define NONE UINT32_MAX

/* Only steps of one kind match. */
typedef enum step_kind {
    STEP_TRANSLATE,
    STEP_SCALE,
    STEP_POSE,
    STEP_AXIS,
    STEP_RAW,
    STEP_ORTHO,
    STEP_CAMERA,                 /* plus a tsp_camera_part */
    STEP_EULER = STEP_CAMERA + 3 /* plus a tsp_euler */
} step_kind;

/* Three quads, for the kernel to gather. */
typedef struct step {
    tsp_vec3 position;
    uint32_t detail; /* an index, or NONE */
    /* A quaternion. For STEP_AXIS the axis and the angle; for STEP_EULER the angles as they are
     * multiplied, and the digits of their axes as a number in base 4. */
    tsp_quat rotation;
    tsp_vec3 scale;
    float unused;
} step;

/* A raw matrix that its step's pose does not give. If it could not be split at all, that pose has
 * a scale of zero. */
typedef struct raw_matrix {
    tsp_mat4 matrix;
    tsp_vec3 shear;
} raw_matrix;

/* The rest of a step that is more than a pose. */
typedef struct detail {
    uint32_t step;
    union {
        tsp_sample sample;   /* STEP_POSE */
        tsp_angle angles[3]; /* STEP_AXIS has one; STEP_EULER */
        raw_matrix raw;
        tsp_recorded_camera camera;
        tsp_ortho ortho;
    };
} detail;

/* Scopes are listed as they open, the whole tick first. They hold no absolute place, so two
 * subtrees of the same shape are the same bytes. */
typedef struct scope {
    const void *label;
    uint32_t sub_id;
    uint32_t offset; /* from its parent's first step to its own */
    uint32_t steps;  /* all within it, at any depth */
    uint32_t scopes; /* the same, itself included */
} scope;

typedef struct tape {
    step *steps;
    uint32_t *parents; /* the matrix that each step multiplies */
    uint8_t *kinds;
    size_t step_count, step_capacity;

    const void **destinations;
    uint32_t *sources; /* the matrix that each destination receives */
    size_t output_count, output_capacity;

    scope *scopes;
    size_t scope_count, scope_capacity;

    detail *details;
    size_t detail_count, detail_capacity;
} tape;

static inline tsp_pose step_pose(const step *held) {
    return (tsp_pose){held->position, held->rotation, held->scale};
}

static inline bool is_camera(unsigned kind) {
    return kind >= STEP_CAMERA && kind < STEP_EULER;
}

#endif
