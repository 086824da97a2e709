/* Steps that bring a whole matrix of their own: cameras, 2D layers, and raw matrices that are drawn
 * as they are. */
#include "state.h"

void tspi_give_own_matrix(tsp_recorder *recorder, uint32_t index) {
    recorder->blocks[index / BLOCK].own_matrix |= 1U << index % BLOCK;
    recorder->own_matrix_count++;
}

void tspi_mark_own_matrices(tsp_recorder *recorder) {
    const tape *now = &recorder->now;
    recorder->own_matrix_count = 0;
    for (size_t i = 0; i < now->detail_count; i++) {
        uint32_t index = now->details[i].step;
        if (now->kinds[index] == STEP_ORTHO || is_camera(now->kinds[index])) {
            tspi_give_own_matrix(recorder, index);
        }
    }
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
            *matrix = now->raw.matrix;
        } else if (kind == STEP_ORTHO) {
            *matrix = tspi_ortho_matrix(&earlier_detail(recorder, now)->ortho, &now->ortho, t);
        } else {
            *matrix = tspi_camera_matrix(&earlier_detail(recorder, now)->camera, &now->camera, t,
                                         kind - STEP_CAMERA, eye);
        }
    }
}
