/* The ways of raw matrices that are more than a pose at either tick.
 *
 * Each goes as rotation · stretch: the rotation along the short arc, and the stretch evenly. Any
 * rotation leaves some stretch, so the ends are exact; one that follows the shape keeps it. */
#include "state.h"

#include "base/glm.h"

/* With edges of at most TSP_MAX_VALUE, a face this wide has none too short to divide by. */
#define LEAST_AREA 1e-12F

/* A raw step's detail, or NULL. */
static const raw_matrix *raw_of(const tape *recording, const step *held) {
    return held->detail == NONE ? NULL : &recording->details[held->detail].raw;
}

static bool has_perspective(const raw_matrix *raw) {
    if (!raw) {
        return false;
    }
    const float *m = raw->matrix.m;
    return !(fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) < MOST_PERSPECTIVE &&
             fabsf(m[15] - 1) < MOST_W_ERROR);
}

static void set_way(float (*start)[BLOCK], float (*change)[BLOCK], uint32_t lane, tsp_vec3 from,
                    tsp_vec3 to) {
    block_set(start, lane, from);
    block_set(change, lane, tsp_vec3_sub(to, from));
}

/* The shears of a step's block, all zero at first. */
static shear_block *shears_for(tsp_recorder *recorder, uint32_t index) {
    shear_block *shears = &recorder->shears[index / BLOCK];
    if (!recorder->blocks[index / BLOCK].shears) {
        recorder->blocks[index / BLOCK].shears = memset(shears, 0, sizeof *shears);
    }
    return shears;
}

/* A matrix's axes, and the normal of each face of its cube, as long as the face is wide. */
typedef struct cube {
    tsp_vec3 edges[3], faces[3];
    float areas[3];
} cube;

static void measure_cube(const tsp_mat4 *matrix, cube *c) {
    for (int i = 0; i < 3; i++) {
        c->edges[i] = tsp_v3(matrix->m[4 * i], matrix->m[4 * i + 1], matrix->m[4 * i + 2]);
    }
    for (int i = 0; i < 3; i++) {
        c->faces[i] = tsp_vec3_cross(c->edges[i], c->edges[(i + 1) % 3]);
        float area = tsp_vec3_length(c->faces[i]);
        c->areas[i] = area > LEAST_AREA ? area : 0;
    }
}

/* The face that is widest at both ends, or else at one; but not one that a change of handedness
 * turns over. */
static int widest_face(const cube *from, const cube *to) {
    int widest = 0;
    float best = 0;
    for (int i = 0; i < 3; i++) {
        float either = from->areas[i] + to->areas[i];
        float worth = from->areas[i] * to->areas[i] +
                      0.999F * tsp_vec3_dot(from->faces[i], to->faces[i]) + 1e-6F * either * either;
        widest = worth > best ? i : widest;
        best = worth > best ? worth : best;
    }
    return widest;
}

static tsp_quat rotation_of_face(const cube *c, int face) {
    if (c->areas[face] == 0) {
        return tsp_quat_identity();
    }
    tsp_vec3 x = tsp_vec3_scale(c->edges[face], 1 / tsp_vec3_length(c->edges[face]));
    tsp_vec3 z = tsp_vec3_scale(c->faces[face], 1 / c->areas[face]);
    mat3s axes = {.col = {vec3_to_glm(x), vec3_to_glm(tsp_vec3_cross(z, x)), vec3_to_glm(z)}};
    return quat_from_glm(glms_quat_normalize(glms_mat3_quat(axes)));
}

/* The rotation follows one face. Where that has no area, it lies as it does at the other end. */
static void solve_by_faces(tsp_recorder *recorder, uint32_t index, const tsp_mat4 ends[2]) {
    cube cubes[2];
    measure_cube(&ends[0], &cubes[0]);
    measure_cube(&ends[1], &cubes[1]);
    int face = widest_face(&cubes[0], &cubes[1]);
    tsp_quat rotations[2];
    for (int end = 0; end < 2; end++) {
        rotations[end] = rotation_of_face(&cubes[cubes[end].areas[face] > 0 ? end : !end], face);
    }
    tsp_vec3 scale[2];
    tsp_vec3 upper[2];
    tsp_vec3 lower[2];
    for (int end = 0; end < 2; end++) {
        mat4s back = glms_quat_mat4t(quat_to_glm(rotations[end]));
        tsp_mat4 stretch = mat4_from_glm(glms_mat4_mul(back, mat4_to_glm(&ends[end])));
        const float *m = stretch.m;
        scale[end] = tsp_v3(m[0], m[5], m[10]);
        upper[end] = tsp_v3(m[4], m[8], m[9]);
        lower[end] = tsp_v3(m[1], m[2], m[6]);
    }
    step_block *block = &recorder->blocks[index / BLOCK];
    shear_block *shears = shears_for(recorder, index);
    uint32_t lane = index % BLOCK;
    set_way(block->position, block->travel, lane, tsp_mat4_column(&ends[0], 3),
            tsp_mat4_column(&ends[1], 3));
    set_way(block->scale, block->growth, lane, scale[0], scale[1]);
    set_way(shears->upper, shears->upper_change, lane, upper[0], upper[1]);
    set_way(shears->lower, shears->lower_change, lane, lower[0], lower[1]);
    block_set_rotation(block, lane, rotations[0]);
    tsp_vec3 turn = tsp_quat_to_turn(tsp_quat_mul(tsp_quat_inverse(rotations[0]), rotations[1]));
    block_set(block->turn, lane, tsp_vec3_scale(turn, 0.5F));
}

/* Whether a matrix is the same at both ticks, which spares the scenery. */
static bool stands_still(const raw_matrix *earlier, const raw_matrix *later) {
    bool same = earlier && later;
    for (int i = 0; same && i < 16; i++) {
        same = earlier->matrix.m[i] == later->matrix.m[i];
    }
    return same;
}

static void solve_raw(tsp_recorder *recorder, uint32_t index) {
    const step *to = &recorder->now.steps[index];
    const raw_matrix *later = raw_of(&recorder->now, to);
    uint32_t match = recorder->matches[index];
    const step *from = match == NONE ? to : &recorder->before.steps[match];
    const raw_matrix *earlier = match == NONE ? later : raw_of(&recorder->before, from);
    if (has_perspective(earlier)) {
        from = to;
        earlier = later;
    } else if (from->scale.z * to->scale.z > 0) { /* both are split, and of one handedness */
        shear_block *shears = shears_for(recorder, index);
        set_way(shears->upper, shears->upper_change, index % BLOCK,
                earlier ? earlier->shear : tsp_v3(0, 0, 0), later ? later->shear : tsp_v3(0, 0, 0));
        return;
    }
    if (has_perspective(later) || stands_still(earlier, later)) {
        tspi_give_own_matrix(recorder, index);
        return;
    }
    solve_by_faces(recorder, index,
                   (tsp_mat4[]){earlier ? earlier->matrix : tsp_pose_matrix(step_pose(from)),
                                later ? later->matrix : tsp_pose_matrix(step_pose(to))});
}

static bool is_usable(const raw_matrix *raw) {
    bool usable = true;
    for (int i = 0; i < 16; i++) {
        usable &= fabsf(raw->matrix.m[i]) <= TSP_MAX_VALUE;
    }
    return usable;
}

uint32_t tspi_solve_raw_matrices(tsp_recorder *recorder) {
    const tape *now = &recorder->now;
    for (uint32_t first = 0; first < now->step_count; first += BLOCK) {
        for (unsigned left = recorder->blocks[first / BLOCK].raw; left; left &= left - 1) {
            uint32_t index = first + (uint32_t)__builtin_ctz(left);
            if (index >= now->step_count) {
                break;
            }
            const step *held = &now->steps[index];
            if (held->scale.z == 0 && !is_usable(raw_of(now, held))) {
                return index;
            }
            solve_raw(recorder, index);
        }
    }
    return NONE;
}
