/* cglm's struct API, and conversions between its types and ours. */
#ifndef BASE_GLM_H
#define BASE_GLM_H

#include <truespin/maths.h>

#include <cglm/struct.h>
#include <string.h>

static inline vec3s vec3_to_glm(tsp_vec3 v) {
    return (vec3s){{v.x, v.y, v.z}};
}

/* A quaternion argument arrives in two registers. Joining them directly is five times as fast as
 * going through memory, where store-to-load forwarding fails. */
static inline versors quat_to_glm(tsp_quat q) {
    double halves[2];
    memcpy(halves, &q, sizeof q);
    double __attribute__((vector_size(16))) joined = {halves[0], halves[1]};
    versors result;
    memcpy(&result, &joined, sizeof result);
    return result;
}

static inline tsp_quat quat_from_glm(versors q) {
    return (tsp_quat){q.raw[0], q.raw[1], q.raw[2], q.raw[3]};
}

static inline mat4s mat4_to_glm(const tsp_mat4 *matrix) {
    mat4s result;
    memcpy(result.raw, matrix->m, sizeof result.raw);
    return result;
}

static inline tsp_mat4 mat4_from_glm(mat4s matrix) {
    tsp_mat4 result;
    memcpy(result.m, matrix.raw, sizeof result.m);
    return result;
}

#endif
