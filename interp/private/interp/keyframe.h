/* Keyframes: samples in the form that the curve solver reads. */
#ifndef INTERP_KEYFRAME_H
#define INTERP_KEYFRAME_H

#include <truespin/spin.h>

#include <string.h>

/* A pose and its rates at one end of a curve. It fills one cache line. The rotation has unit
 * length, and an unknown rate is all NaN. */
typedef struct keyframe {
    tsp_pose pose;
    tsp_vec3 velocity;
    tsp_vec3 angular_velocity;
} keyframe;

/* The parts of a sample that count only at the later end of a curve. An unknown axle is zero, and
 * an unknown angle is NaN. */
typedef struct spin_hint {
    tsp_vec3 axle;
    float turned;
} spin_hint;

/* Tells the compiler which way to lay out a branch. */
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

#define UNKNOWN_RATE ((tsp_vec3){NAN, NAN, NAN})

static const spin_hint NO_HINT = {{0, 0, 0}, NAN};

/* A tsp_sample is read as five SIMD vectors of four floats, called quads. The first four make a
 * keyframe, and the fifth a spin_hint. */
typedef float sample_quad __attribute__((vector_size(16)));
typedef int32_t sample_mask __attribute__((vector_size(16)));
_Static_assert(sizeof(keyframe) == 64 && offsetof(tsp_sample, known) == 80, "five quads");

/* Loads one of a sample's five quads. */
static inline sample_quad sample_quad_at(const tsp_sample *sample, int index) {
    sample_quad value;
    memcpy(&value, (const char *)sample + index * sizeof value, sizeof value);
    return value;
}

/* Two sums over a sample, as the bits of floats. Those that are not negative compare as their bits
 * do, which is faster, and NaN is then the largest. */
typedef struct sample_size {
    uint32_t numbers;  /* of the magnitudes of all its numbers, known or not */
    uint32_t rotation; /* of the squares of its quaternion's parts */
} sample_size;

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline sample_quad magnitudes_at(const tsp_sample *sample, int index) {
    return (sample_quad)((sample_mask)sample_quad_at(sample, index) & INT32_MAX);
}

static inline sample_size size_of_sample(const tsp_sample *sample) {
    sample_quad sum =
        (magnitudes_at(sample, 0) + magnitudes_at(sample, 1) + magnitudes_at(sample, 2)) +
        (magnitudes_at(sample, 3) + magnitudes_at(sample, 4));
    sample_quad q;
    memcpy(&q, &sample->pose.rotation, sizeof q);
    q *= q;
    sum = __builtin_shufflevector(sum, q, 0, 4, 1, 5) + __builtin_shufflevector(sum, q, 2, 6, 3, 7);
    sum += __builtin_shufflevector(sum, sum, 2, 3, 2, 3);
    sample_size size;
    memcpy(&size, &sum, sizeof size);
    return size;
}

/* If this is false, the numbers must be checked one by one. */
static inline bool has_small_numbers(sample_size size) {
    return size.numbers < bits_of_float(TSP_MAX_VALUE);
}

static inline bool has_unit_rotation(sample_size size) {
    return size.rotation >= bits_of_float(1 - 4e-7F) && size.rotation <= bits_of_float(1 + 4e-7F);
}

/* Whether a sample is usable, and its rotation need not be normalised. A few such samples, with
 * huge numbers or with rubbish in their unknown fields, fail this quick test too. */
static inline bool is_plain_sample(const tsp_sample *sample) {
    sample_size size = size_of_sample(sample);
    return USUALLY(has_small_numbers(size)) && USUALLY(has_unit_rotation(size));
}

/* What a sample's `known` does to its last three quads. Unknown values get all their bits set,
 * which makes them NaN, but an unknown axle becomes zero. */
typedef struct known_masks {
    sample_mask set[3], kept_in_hint;
} known_masks;

extern const known_masks tspi_known_masks[16];

/* Splits a sample into a keyframe and a hint, and leaves the length of the rotation as it is. */
static inline void split_sample(const tsp_sample *sample, keyframe *end, spin_hint *hint) {
    const known_masks *masks = &tspi_known_masks[sample->known % 16];
    sample_mask quads[5] = {
        (sample_mask)sample_quad_at(sample, 0), (sample_mask)sample_quad_at(sample, 1),
        (sample_mask)sample_quad_at(sample, 2) | masks->set[0],
        (sample_mask)sample_quad_at(sample, 3) | masks->set[1],
        ((sample_mask)sample_quad_at(sample, 4) & masks->kept_in_hint) | masks->set[2]};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        memcpy((char *)end + i * sizeof *quads, &quads[i], sizeof *quads);
    }
    memcpy(hint, &quads[4], sizeof *quads);
}

/* Splits a usable sample into a keyframe and a hint, and normalises the rotation. */
static inline void keyframe_from_sample(const tsp_sample *sample, keyframe *end, spin_hint *hint) {
    bool unit = has_unit_rotation(size_of_sample(sample));
    split_sample(sample, end, hint);
    if (!unit) {
        end->pose.rotation = tsp_quat_normalize(sample->pose.rotation);
    }
}

/* Whether a sample has an angular velocity that is not zero, but is not marked as known. */
static inline bool has_unmarked_rate(const tsp_sample *sample) {
    if (USUALLY(sample->known & TSP_KNOWN_ANGULAR_VELOCITY)) {
        return false;
    }
    uint64_t xy;
    uint32_t z;
    memcpy(&xy, &sample->angular_velocity, sizeof xy);
    memcpy(&z, &sample->angular_velocity.z, sizeof z);
    return (xy | z) & 0x7FFFFFFF7FFFFFFF;
}

/* The end of the warning "unmarked-rate", which starts with the node or part that caused it. */
#define UNMARKED_RATE_ADVICE                                                                       \
    "has an angular_velocity that is ignored, so it turns by the shortest arc; add "               \
    "TSP_KNOWN_ANGULAR_VELOCITY to the sample's `known`, or use tsp_sample_moving()"

static inline bool rate_known(tsp_vec3 rate) {
    return !isnan(rate.x);
}

/* Whether the scale is exactly 1, 1, 1. */
static inline bool has_unit_scale(const tsp_pose *pose) {
    const uint32_t one = bits_of_float(1);
    uint64_t xy;
    uint32_t z;
    memcpy(&xy, &pose->scale, sizeof xy);
    memcpy(&z, &pose->scale.z, sizeof z);
    return USUALLY(xy == ((uint64_t)one << 32 | one)) && USUALLY(z == one);
}

/* A keyframe with unknown rates. */
static inline keyframe keyframe_at(tsp_pose pose) {
    return (keyframe){pose, UNKNOWN_RATE, UNKNOWN_RATE};
}

tsp_sample tspi_sample_from_keyframe(const keyframe *end, const spin_hint *hint);

/* The keyframe `seconds` later, or earlier if that is negative, at constant rates. */
keyframe tspi_keyframe_advance(const keyframe *end, const spin_hint *hint, double seconds);

/* The keyframe at which a teleported node must start the tick, to arrive at `end` at its rates. */
static inline keyframe keyframe_before_arrival(tsp_method method, const keyframe *end,
                                               const spin_hint *hint, double tick_seconds) {
    bool follows_rates = method == TSP_METHOD_SPIN || method == TSP_METHOD_LINEAR;
    return follows_rates ? tspi_keyframe_advance(end, hint, -tick_seconds) : *end;
}

/* Fills in the unknown rates of `to` with the mean rates of its motion from `from` in `seconds`. */
void tspi_keyframe_infer_rates(const keyframe *from, keyframe *to, const spin_hint *hint,
                               double seconds);

#endif
