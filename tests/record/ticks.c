#include "ticks.h"

tsp_recorder *new_recorder(void) {
    tsp_recorder *recorder = NULL;
    assert_ok(tsp_recorder_create(NULL, &recorder, NULL));
    return recorder;
}

bool begin_tick(tsp_recorder *recorder) {
    assert_ok(tsp_recorder_begin_tick(recorder, TICK));
    return true;
}

void end_tick(tsp_recorder *recorder) {
    tsp_error error;
    if (tsp_recorder_end_tick(recorder, &error) != TSP_OK) {
        fail_msg("%s", error.message);
    }
}

tsp_mat4 drawn(tsp_recorder *recorder, float t, const void *destination) {
    tsp_recorder_interpolate(recorder, t);
    const tsp_mat4 *replacement = tsp_recorder_find(recorder, destination);
    assert_ptr_not_equal(replacement, destination);
    return *replacement;
}

tsp_vec3 drawn_position(tsp_recorder *recorder, float t, const void *destination) {
    tsp_mat4 matrix = drawn(recorder, t, destination);
    return tsp_mat4_column(&matrix, 3);
}

tsp_mat4 turn(tsp_vec3 axis, float angle) {
    return mat4_from_glm(glms_rotate_make(angle, vec3_to_glm(axis)));
}

tsp_mat4 product(tsp_mat4 a, tsp_mat4 b) {
    return mat4_from_glm(glms_mat4_mul(mat4_to_glm(&a), mat4_to_glm(&b)));
}

tsp_mat4 trs(tsp_vec3 offset, tsp_mat4 rotation, tsp_vec3 scale) {
    return product(product(mat4_from_glm(glms_translate_make(vec3_to_glm(offset))), rotation),
                   mat4_from_glm(glms_scale_make(vec3_to_glm(scale))));
}
