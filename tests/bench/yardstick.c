/* The baseline of the interpolator's rows: a plain loop over an array of nodes, written with
 * cglm. */
#include "bench.h"

#include "base/glm.h"
#include "base/hash.h"

#include <stdlib.h>

typedef struct node {
    versor from_rotation, to_rotation;
    vec3 from_position, to_position;
    int32_t parent;
} node;

struct yardstick {
    node *nodes;
    mat4 *matrices;
    size_t count;
};

long yardstick_parent(size_t index) {
    static const int parents[8] = {-1, 0, 0, 0, 1, 1, 2, 3};
    size_t place = index % 8;
    return place == 0 ? -1 : (long)(index - place) + parents[place];
}

yardstick *yardstick_create(size_t count) {
    yardstick *stick = bench_allocate(1, sizeof *stick);
    *stick = (yardstick){bench_allocate(count, sizeof(node)), bench_allocate(count, sizeof(mat4)),
                         count};
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        tsp_vec3 axis = {random_between(&seed, -1, 1), 1, 0.5F};
        float angle = random_between(&seed, 0, 6);
        tsp_quat turned = tsp_quat_about(axis, angle + (float)(20 * TSP_DEGREE));
        yardstick_set(stick, i, yardstick_parent(i),
                      tsp_pose_make(axis, tsp_quat_about(axis, angle)),
                      tsp_pose_make(tsp_vec3_scale(axis, 2), turned));
    }
    return stick;
}

void yardstick_destroy(yardstick *stick) {
    free(stick->nodes);
    free(stick->matrices);
    free(stick);
}

void yardstick_set(yardstick *stick, size_t index, long parent, tsp_pose from, tsp_pose to) {
    node *n = &stick->nodes[index];
    memcpy(n->from_rotation, &from.rotation, sizeof(versor));
    memcpy(n->to_rotation, &to.rotation, sizeof(versor));
    memcpy(n->from_position, &from.position, sizeof(vec3));
    memcpy(n->to_position, &to.position, sizeof(vec3));
    n->parent = (int32_t)parent;
}

void yardstick_tick(yardstick *stick, const tsp_pose *poses) {
    for (size_t i = 0; i < stick->count; i++) {
        node *n = &stick->nodes[i];
        glm_quat_copy(n->to_rotation, n->from_rotation);
        glm_vec3_copy(n->to_position, n->from_position);
        memcpy(n->to_rotation, &poses[i].rotation, sizeof(versor));
        memcpy(n->to_position, &poses[i].position, sizeof(vec3));
    }
}

void yardstick_draw(yardstick *stick, float fraction) {
    for (size_t i = 0; i < stick->count; i++) {
        node *n = &stick->nodes[i];
        versor rotation;
        mat4 local;
        glm_quat_slerp(n->from_rotation, n->to_rotation, fraction, rotation);
        glm_quat_mat4(rotation, local);
        glm_vec3_lerp(n->from_position, n->to_position, fraction, local[3]);
        if (n->parent < 0) {
            glm_mat4_copy(local, stick->matrices[i]);
        } else {
            glm_mat4_mul(stick->matrices[n->parent], local, stick->matrices[i]);
        }
    }
}

void yardstick_require(const yardstick *stick, size_t index, const float matrix[16],
                       float tolerance) {
    for (int k = 0; k < 16; k++) {
        bench_require(fabsf(matrix[k] - stick->matrices[index][k / 4][k % 4]) < tolerance,
                      "we and the yardstick draw the same matrices");
    }
}

static void draw_frame(void *context) {
    yardstick_draw(context, 0.37F);
}

bench_side yardstick_side(yardstick *stick) {
    return (bench_side){
        .label = "yardstick", .run = draw_frame, .context = stick, .units = (double)stick->count};
}
