/* Samples as the curve solver reads them. */
#ifndef INTERP_KNOT_H
#define INTERP_KNOT_H

#include <truespin/spin.h>

#include <string.h>

/* One end of a curve: a cache line. The rotation is a unit, and an unknown rate is all NaN. */
typedef struct knot {
    tsp_pose pose;
    tsp_vec3 velocity;
    tsp_vec3 angular_velocity;
} knot;

/* What only the later end says. An unknown axle is zero, and an unknown angle NaN. */
typedef struct spin_hint {
    tsp_vec3 axle;
    float turned;
} spin_hint;

#define UNKNOWN_RATE ((tsp_vec3){NAN, NAN, NAN})

static const spin_hint NO_HINT = {{0, 0, 0}, NAN};

/* The numbers of a tsp_sample are five quads: four of a knot, then a spin_hint. */
typedef float sample_quad __attribute__((vector_size(16)));
typedef int32_t sample_mask __attribute__((vector_size(16)));
_Static_assert(sizeof(knot) == 64 && offsetof(tsp_sample, known) == 80, "five quads");

static inline sample_quad sample_quad_at(const tsp_sample *sample, int index) {
    sample_quad value;
    memcpy(&value, (const char *)sample + index * sizeof value, sizeof value);
    return value;
}

/* Which floats of each of the last three quads hold values. */
static inline void sample_masks(const tsp_sample *sample, sample_mask masks[3]) {
    enum {
        POSE = 16,
        V = TSP_KNOWN_VELOCITY,
        W = TSP_KNOWN_ANGULAR_VELOCITY,
        AXLE = TSP_KNOWN_AXLE
    };
    int32_t known = (int32_t)(sample->known | POSE);
    masks[0] = ((sample_mask){POSE, POSE, V, V} & known) != 0;
    masks[1] = ((sample_mask){V, W, W, W} & known) != 0;
    masks[2] = ((sample_mask){AXLE, AXLE, AXLE, TSP_KNOWN_TURNED} & known) != 0;
}

static inline float rotation_square(tsp_quat q) {
    return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

/* The quick yes or no behind tsp_sample_check(). */
static inline bool sample_usable(const tsp_sample *sample) {
    sample_mask masks[3];
    sample_masks(sample, masks);
    /* Without its sign a float orders as its bits do, with NaN above all. */
    sample_mask most = (sample_mask)(TSP_MAX_VALUE - (sample_quad){0});
    sample_mask over = (((sample_mask)sample_quad_at(sample, 0) & INT32_MAX) > most) |
                       (((sample_mask)sample_quad_at(sample, 1) & INT32_MAX) > most);
    for (int i = 0; i < 3; i++) {
        over |= ((sample_mask)sample_quad_at(sample, 2 + i) & masks[i] & INT32_MAX) > most;
    }
    uint64_t halves[2];
    memcpy(halves, &over, sizeof halves);
    return (halves[0] | halves[1]) == 0 && rotation_square(sample->pose.rotation) > 1e-20F;
}

static inline void knot_from_sample(const tsp_sample *sample, knot *end, spin_hint *hint) {
    sample_mask masks[3];
    sample_masks(sample, masks);
    /* All ones is a NaN. */
    sample_mask linear = (sample_mask)sample_quad_at(sample, 2) | ~masks[0];
    sample_mask angular = (sample_mask)sample_quad_at(sample, 3) | ~masks[1];
    sample_mask spin = ((sample_mask)sample_quad_at(sample, 4) & masks[2]) |
                       ((sample_mask){0, 0, 0, -1} & ~masks[2]);
    memcpy(end, sample, 32);
    memcpy((char *)end + 32, &linear, sizeof linear);
    memcpy((char *)end + 48, &angular, sizeof angular);
    memcpy(hint, &spin, sizeof spin);
    if (fabsf(rotation_square(sample->pose.rotation) - 1) > 4e-7F) {
        end->pose.rotation = tsp_quat_normalize(sample->pose.rotation);
    }
}

static inline bool rate_known(tsp_vec3 rate) {
    return !isnan(rate.x);
}

static inline bool has_unit_scale(const tsp_pose *pose) {
    return pose->scale.x == 1 && pose->scale.y == 1 && pose->scale.z == 1;
}

static inline knot knot_at(tsp_pose pose) {
    return (knot){pose, UNKNOWN_RATE, UNKNOWN_RATE};
}

/* Fails as tsp_sample_check() does for a position. */
static inline tsp_result check_vector(tsp_vec3 v) {
    tsp_sample sample = tsp_sample_at(tsp_pose_make(v, tsp_quat_identity()));
    return tsp_sample_check(&sample);
}

tsp_sample tspi_sample_from_knot(const knot *end, const spin_hint *hint);

/* tsp_sample_advance() for a knot. */
knot tspi_knot_advance(const knot *end, const spin_hint *hint, double seconds);

/* Where a teleported thing starts its tick, so as to arrive at its rates. */
static inline knot knot_arrival(tsp_method method, const knot *end, const spin_hint *hint,
                                double tick_seconds) {
    bool follows_rates = method == TSP_METHOD_SPIN || method == TSP_METHOD_LINEAR;
    return follows_rates ? tspi_knot_advance(end, hint, -tick_seconds) : *end;
}

/* Fills in the rates that `to` lacks, from the way it came in `seconds`. */
void tspi_knot_infer_rates(const knot *from, knot *to, const spin_hint *hint, double seconds);

tsp_result tspi_check_tick(tsp_method method, double tick_seconds);

/* Fails with the field's name unless each part is within TSP_MAX_VALUE. */
tsp_result tspi_require_vector(tsp_error *error, const char *field, tsp_vec3 vector);

#endif
