/* Checks of samples, ticks and other numbers that a host passes in. */
#include "interp/validate.h"

#include "interp/keyframe.h"

tsp_result tspi_check_floats(const char *name, const float *values, int count) {
    for (int i = 0; i < count; i++) {
        TRY(check_finite(name, values[i]));
        if (fabsf(values[i]) > TSP_MAX_VALUE) {
            return REFUSE(TSP_LIMIT, "%s is %g; it must be within ±%g", name, values[i],
                          TSP_MAX_VALUE);
        }
    }
    return TSP_OK;
}

tsp_result tspi_require_vector(tsp_error *error, const char *field, tsp_vec3 vector) {
    TRY(tsp_require_range(error, field, vector.x, -TSP_MAX_VALUE, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, field, vector.y, -TSP_MAX_VALUE, TSP_MAX_VALUE));
    return tsp_require_range(error, field, vector.z, -TSP_MAX_VALUE, TSP_MAX_VALUE);
}

tsp_result tspi_check_tick(tsp_method method, double tick_seconds) {
    TRY(check_finite("tick_seconds", tick_seconds));
    if ((unsigned)method > TSP_METHOD_STEP) {
        return REFUSE(TSP_INVALID, "method is %d, which is not a tsp_method", (int)method);
    }
    if (tick_seconds < TSP_MIN_TICK_SECONDS || tick_seconds > TSP_MAX_TICK_SECONDS) {
        return REFUSE(tick_seconds <= 0 ? TSP_INVALID : TSP_LIMIT,
                      "tick_seconds is %g; it must be from %g to %g", tick_seconds,
                      TSP_MIN_TICK_SECONDS, TSP_MAX_TICK_SECONDS);
    }
    return TSP_OK;
}

/* Checks the known numbers of a sample, one at a time. */
static __attribute__((noinline)) tsp_result check_numbers(const tsp_sample *sample) {
    tsp_quat q = sample->pose.rotation;
    TRY(check_vector("position", sample->pose.position));
    TRY(tspi_check_floats("rotation", (const float[]){q.x, q.y, q.z, q.w}, 4));
    TRY(check_vector("scale", sample->pose.scale));
    if (sample->known & TSP_KNOWN_VELOCITY) {
        TRY(check_vector("velocity", sample->velocity));
    }
    if (sample->known & TSP_KNOWN_ANGULAR_VELOCITY) {
        TRY(check_vector("angular_velocity", sample->angular_velocity));
    }
    if (sample->known & TSP_KNOWN_AXLE) {
        TRY(check_vector("axle", sample->axle));
    }
    if (sample->known & TSP_KNOWN_TURNED) {
        TRY(tspi_check_floats("turned", &sample->turned, 1));
    }
    return TSP_OK;
}

tsp_result tsp_sample_check(const tsp_sample *sample) {
    sample_quads quads = quads_of_sample(sample);
    sample_size size = size_of_sample(&quads);
    TRY(has_small_numbers(size) ? TSP_OK : check_numbers(sample));
    return size.rotation > bits_of_float(1e-20F)
               ? TSP_OK
               : REFUSE(TSP_INVALID, "rotation is zero; for no rotation, give 0, 0, 0, 1");
}

tsp_result tsp_tick_keys_check(tsp_tick_keys keys) {
    if (keys.count > TSP_MAX_TICK_KEYS) {
        return tsp_require_count(NULL, "the number of keys", (double)keys.count, 0,
                                 TSP_MAX_TICK_KEYS);
    }
    float earliest = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const tsp_tick_key *key = &keys.items[i];
        if (!(key->fraction >= earliest && key->fraction <= 1)) {
            return REFUSE(isfinite(key->fraction) ? TSP_INVALID : TSP_NOT_FINITE,
                          "key %zu: fraction is %g; it must be from %g to 1, as keys come in order",
                          i, key->fraction, earliest);
        }
        TRY_ABOUT(tsp_sample_check(&key->sample), "key %zu", i);
        earliest = key->fraction;
    }
    return TSP_OK;
}
