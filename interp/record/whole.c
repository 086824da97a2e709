/* Steps that are more than a pose bring a whole matrix of their own: cameras, 2D layers, and raw
 * matrices that are sheared or are drawn as they are. */
#include "state.h"

/* Shear under this fraction of the scale is rounding, left by building a matrix from a pose. */
#define LEAST_SHEAR 1e-6F

static bool is_affine(const tsp_mat4 *matrix) {
    /* A game's own inverses and products leave rounding in the last row. */
    const float *m = matrix->m;
    return fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) < 1e-7F && fabsf(m[15] - 1) < 1e-5F;
}

static bool is_same(const tsp_mat4 *a, const tsp_mat4 *b) {
    bool same = true;
    for (int i = 0; i < 16; i++) {
        same &= a->m[i] == b->m[i];
    }
    return same;
}

static bool is_flat(const step *held) {
    return held->scale.x == 0 || held->scale.y == 0 || held->scale.z == 0;
}

static void split(step *held, raw_matrix *raw, const step *like) {
    tsp_pose hint = step_pose(like);
    tsp_pose pose = tsp_mat4_decompose(&raw->matrix, &hint, &raw->shear);
    held->rotation = pose.rotation;
    held->scale = pose.scale;
    if (tsp_vec3_length(raw->shear) < LEAST_SHEAR * tsp_vec3_length(pose.scale)) {
        raw->shear = tsp_v3(0, 0, 0);
    }
    raw->is_split = true;
}

/* A matrix is split only once it moves, which spares the scenery. */
void tspi_split_raw_matrices(tsp_recorder *recorder) {
    tape *now = &recorder->now;
    for (size_t i = 0; i < now->detail_count; i++) {
        uint32_t index = now->details[i].step;
        if (now->kinds[index] != STEP_RAW || recorder->matches[index] == NONE) {
            continue;
        }
        step *from = &recorder->before.steps[recorder->matches[index]];
        step *to = &now->steps[index];
        raw_matrix *earlier = &recorder->before.details[from->detail].raw;
        raw_matrix *later = &now->details[i].raw;
        if (is_same(&earlier->matrix, &later->matrix) || !is_affine(&earlier->matrix) ||
            !is_affine(&later->matrix)) {
            continue;
        }
        if (!earlier->is_split) {
            split(from, earlier, from);
        }
        split(to, later, from);
        /* An axis of no length points where it is about to grow. */
        if (is_flat(from)) {
            split(from, earlier, to);
        }
    }
}

static bool has_shear(const detail *raw) {
    return tsp_vec3_dot(raw->raw.shear, raw->raw.shear) > 0;
}

static bool brings_own_matrix(const tsp_recorder *recorder, const detail *now) {
    unsigned kind = recorder->now.kinds[now->step];
    if (kind == STEP_RAW) {
        return !now->raw.is_split || has_shear(now) || has_shear(earlier_detail(recorder, now));
    }
    return kind == STEP_ORTHO || is_camera(kind);
}

void tspi_mark_own_matrices(tsp_recorder *recorder) {
    tape *now = &recorder->now;
    recorder->own_matrix_count = 0;
    for (size_t i = 0; i < now->detail_count; i++) {
        uint32_t index = now->details[i].step;
        if (brings_own_matrix(recorder, &now->details[i])) {
            recorder->blocks[index / BLOCK].own_matrix |= 1U << index % BLOCK;
            recorder->own_matrix_count++;
        }
    }
}

static tsp_mat4 sheared_at(const tsp_recorder *recorder, const detail *now, float t) {
    const detail *earlier = earlier_detail(recorder, now);
    knot from = knot_at(step_pose(&recorder->before.steps[earlier->step]));
    knot to = knot_at(step_pose(&recorder->now.steps[now->step]));
    tsp_pose pose = tspi_blend_knots(TSP_METHOD_SLERP, &from, &to, &(spin_hint){0}, 1, t);
    return tsp_mat4_compose(pose, tsp_vec3_lerp(earlier->raw.shear, now->raw.shear, t));
}

void tspi_draw_own_matrices(tsp_recorder *recorder, float t, const tsp_stereo_eye *eye) {
    size_t left = recorder->own_matrix_count;
    for (const detail *now = recorder->now.details; left > 0; now++) {
        if (!(recorder->blocks[now->step / BLOCK].own_matrix >> now->step % BLOCK & 1)) {
            continue;
        }
        left--;
        unsigned kind = recorder->now.kinds[now->step];
        tsp_mat4 *matrix = &recorder->matrices[now->step + 1];
        if (kind == STEP_RAW) {
            *matrix = now->raw.is_split ? sheared_at(recorder, now, t) : now->raw.matrix;
        } else if (kind == STEP_ORTHO) {
            *matrix = tspi_ortho_matrix(&earlier_detail(recorder, now)->ortho, &now->ortho, t);
        } else {
            *matrix = tspi_camera_matrix(&earlier_detail(recorder, now)->camera, &now->camera, t,
                                         kind - STEP_CAMERA, eye);
        }
    }
}
