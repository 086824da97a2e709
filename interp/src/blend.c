/* Blending pairs of samples directly, without a scene. */
#include "base/report.h"
#include "interp/curve.h"

#include <strings.h>

const char *tsp_method_name(tsp_method method) {
    static const char *const names[] = {"spin", "linear", "slerp", "step"};
    return (unsigned)method <= TSP_METHOD_STEP ? names[method] : "unknown";
}

tsp_result tsp_method_from_text(const char *text, tsp_method *method, tsp_error *error) {
    for (tsp_method each = TSP_METHOD_SPIN; each <= TSP_METHOD_STEP; each++) {
        if (strcasecmp(text, tsp_method_name(each)) == 0) {
            *method = each;
            return TSP_OK;
        }
    }
    return FAIL(error, TSP_INVALID, "\"%s\" is not a method; give spin, linear, slerp or step",
                text);
}

/* Solves up to BLOCK curves in scratch memory, and evaluates them at `fraction`. */
static void blend_block(tsp_simd simd, tsp_method method, curve_ends ends, float tick_seconds,
                        float fraction, tsp_pose *poses) {
    scratch_curves room;
    curve_set set = curves_in(&room);
    KERNEL_PICK(tspi_curves_solve, simd)(&set, 0, &ends, method, tick_seconds);
    float s = curve_fraction(method, fraction);
    KERNEL_PICK(tspi_curves_poses, simd)(&set, 0, ends.count, s, poses);
}

tsp_pose tspi_blend_keyframes(tsp_method method, const keyframe *from, const keyframe *to,
                              const spin_hint *hint, float tick_seconds, float fraction) {
    tsp_pose pose;
    blend_block(TSP_SIMD_BASELINE, method, (curve_ends){from, to, hint, IN_ORDER, 1, NULL},
                tick_seconds, fraction, &pose);
    return pose;
}

tsp_result tsp_blend_many(tsp_method method, const tsp_sample *from, const tsp_sample *to,
                          size_t count, double tick_seconds, float fraction, tsp_pose *poses) {
    TRY(tspi_check_tick(method, tick_seconds));
    TRY(check_finite("fraction", fraction));
    for (size_t i = 0; i < count; i++) {
        TRY_ABOUT(tsp_sample_check(&from[i]), "from[%zu]", i);
        TRY_ABOUT(tsp_sample_check(&to[i]), "to[%zu]", i);
    }
    /* For a few pairs, the narrowest instruction set is the fastest. */
    tsp_simd simd = count <= 4 ? TSP_SIMD_BASELINE : tsp_simd_resolve(tsp_default_host().simd);
    for (size_t first = 0; first < count; first += BLOCK) {
        curve_batch batch;
        batch.count = count - first < BLOCK ? (int)(count - first) : BLOCK;
        for (int i = 0; i < batch.count; i++) {
            keyframe_from_sample(&from[first + i], &batch.from[i], &batch.hints[i]);
            keyframe_from_sample(&to[first + i], &batch.to[i], &batch.hints[i]);
        }
        blend_block(simd, method, ends_in(&batch), (float)tick_seconds, fraction, poses + first);
    }
    return TSP_OK;
}

tsp_result tsp_blend(tsp_method method, const tsp_sample *from, const tsp_sample *to,
                     double tick_seconds, float fraction, tsp_pose *pose) {
    return tsp_blend_many(method, from, to, 1, tick_seconds, fraction, pose);
}
