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

typedef struct sample_quads {
    sample_quad at[5];
} sample_quads;

/* A caller has often just stored its sample or pose, a quad at a time. Store forwarding fails for a
 * load that spans two stores, so these two functions load only at multiples of 16 bytes. */
static inline sample_quads quads_of_sample(const tsp_sample *sample) {
    sample_quads quads;
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++) {
        memcpy(&quads.at[i], (const char *)sample + i * sizeof(sample_quad), sizeof(sample_quad));
    }
    return quads;
}

static inline sample_quads quads_of_pose(const tsp_pose *pose) {
    sample_quads quads = {.at[2] = {pose->scale.y, pose->scale.z}};
    memcpy(&quads.at[0], pose, sizeof(sample_quad));
    memcpy(&quads.at[1], (const char *)pose + sizeof(sample_quad), sizeof(sample_quad));
    return quads;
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

static inline sample_quad magnitudes(sample_quad numbers) {
    return (sample_quad)((sample_mask)numbers & INT32_MAX);
}

static inline sample_size size_of_sample(const sample_quads *quads) {
    const sample_quad *at = quads->at;
    sample_quad sum = (magnitudes(at[0]) + magnitudes(at[1]) + magnitudes(at[2])) +
                      (magnitudes(at[3]) + magnitudes(at[4]));
    sample_quad q = __builtin_shufflevector(at[0], at[1], 3, 3, 4, 4);
    q = __builtin_shufflevector(q, at[1], 0, 2, 5, 6);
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

/* Whether the square of a rotation's length, as the bits of a float, is 1 but for rounding. */
static inline bool is_unit_square(uint32_t square) {
    return square >= bits_of_float(1 - 4e-7F) && square <= bits_of_float(1 + 4e-7F);
}

/* Whether a sample is usable, and its rotation need not be normalised. A few such samples, with
 * huge numbers or with rubbish in their unknown fields, fail this quick test too. */
static inline bool is_plain_sample(const sample_quads *quads) {
    sample_size size = size_of_sample(quads);
    return USUALLY(has_small_numbers(size)) && USUALLY(is_unit_square(size.rotation));
}

/* What a sample's `known` does to its last three quads. Unknown values get all their bits set,
 * which makes them NaN, but an unknown axle becomes zero. */
typedef struct known_masks {
    sample_mask set[3], kept_in_hint;
} known_masks;

extern const known_masks tspi_known_masks[16];

/* Splits a sample into a keyframe and a hint, and leaves the length of the rotation as it is. */
static inline void split_sample(const sample_quads *sample, uint32_t known, keyframe *end,
                                spin_hint *hint) {
    const known_masks *masks = &tspi_known_masks[known % 16];
    sample_mask quads[5] = {(sample_mask)sample->at[0], (sample_mask)sample->at[1],
                            (sample_mask)sample->at[2] | masks->set[0],
                            (sample_mask)sample->at[3] | masks->set[1],
                            ((sample_mask)sample->at[4] & masks->kept_in_hint) | masks->set[2]};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        memcpy((char *)end + i * sizeof *quads, &quads[i], sizeof *quads);
    }
    memcpy(hint, &quads[4], sizeof *quads);
}

/* Splits a usable sample into a keyframe and a hint, and normalises the rotation. */
static inline void keyframe_from_sample(const tsp_sample *sample, keyframe *end, spin_hint *hint) {
    sample_quads quads = quads_of_sample(sample);
    split_sample(&quads, sample->known, end, hint);
    if (!is_unit_square(size_of_sample(&quads).rotation)) {
        end->pose.rotation = tsp_quat_normalize(sample->pose.rotation);
    }
}

/* The same for a sample that has not been checked. It stores nothing if the check fails. */
static inline tsp_result store_checked(const tsp_sample *sample, keyframe *end, spin_hint *hint) {
    sample_quads quads = quads_of_sample(sample);
    if (USUALLY(is_plain_sample(&quads))) {
        split_sample(&quads, sample->known, end, hint);
        return TSP_OK;
    }
    tsp_result result = tsp_sample_check(sample);
    if (result == TSP_OK) {
        keyframe_from_sample(sample, end, hint);
    }
    return result;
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
    uint64_t yz;
    memcpy(&yz, &pose->scale.y, sizeof yz);
    return USUALLY(bits_of_float(pose->scale.x) == one) &&
           USUALLY(yz == ((uint64_t)one << 32 | one));
}

static inline void forget_rates(keyframe *end) {
    end->velocity = UNKNOWN_RATE;
    end->angular_velocity = UNKNOWN_RATE;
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
