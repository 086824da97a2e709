/* The simulation uses these functions, so they are written out here: cglm's results depend on its
 * version, on the instruction set and on the C library. */
#include <truespin/maths.h>

#include "base/elementary.h"
#include "base/glm.h"

/* A matrix's column, as a SIMD vector. */
typedef float float4 __attribute__((vector_size(16)));

tsp_vec3 tsp_vec3_normalize(tsp_vec3 v) {
    float length = tsp_vec3_length(v);
    return length == 0 ? tsp_v3(0, 0, 0) : tsp_vec3_scale(v, 1 / length);
}

bool tsp_vec3_is_finite(tsp_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

tsp_quat tsp_quat_identity(void) {
    return (tsp_quat){0, 0, 0, 1};
}

tsp_quat tsp_quat_about(tsp_vec3 axis, float angle) {
    if (tsp_vec3_dot(axis, axis) == 0) {
        return tsp_quat_identity();
    }
    double sine;
    double cosine;
    det_sincos(0.5 * angle, &sine, &cosine);
    tsp_vec3 imaginary = tsp_vec3_scale(tsp_vec3_normalize(axis), (float)sine);
    return (tsp_quat){imaginary.x, imaginary.y, imaginary.z, (float)cosine};
}

tsp_quat tsp_quat_from_turn(tsp_vec3 turn) {
    return tsp_quat_about(turn, tsp_vec3_length(turn));
}

tsp_vec3 tsp_quat_to_turn(tsp_quat q) {
    tsp_vec3 imaginary = {q.x, q.y, q.z};
    float angle = 2 * det_atan2f(tsp_vec3_length(imaginary), fabsf(q.w));
    return tsp_vec3_scale(tsp_vec3_normalize(imaginary), copysignf(angle, q.w));
}

/* The rotation whose X and Y are these orthonormal vectors. In Shepperd's method each case gives
 * the quaternion times one of its own parts, and is used where that part is large. */
static inline tsp_quat quat_from_axes(tsp_vec3 x, tsp_vec3 y) {
    tsp_vec3 z = tsp_vec3_cross(x, y);
    tsp_quat q;
    if (x.x + y.y + z.z >= 0) {
        q = (tsp_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z};
    } else if (x.x >= y.y && x.x >= z.z) {
        q = (tsp_quat){1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y};
    } else if (y.y >= z.z) {
        q = (tsp_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
    } else {
        q = (tsp_quat){x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
    }
    return tsp_quat_normalize(q);
}

/* Finds the unit vector nearest to `choice` that is perpendicular to `axis`, which is a unit vector
 * or zero. Returns false if `choice` is parallel to the axis. */
static inline bool find_perpendicular(tsp_vec3 axis, tsp_vec3 choice, tsp_vec3 *found) {
    tsp_vec3 unit = tsp_vec3_normalize(choice);
    tsp_vec3 across = tsp_vec3_add_scaled(unit, axis, -tsp_vec3_dot(unit, axis));
    if (!(tsp_vec3_dot(across, across) > 1e-8F)) {
        return false;
    }
    /* A second pass removes what cancellation left along the axis. */
    *found = tsp_vec3_normalize(tsp_vec3_add_scaled(across, axis, -tsp_vec3_dot(across, axis)));
    return true;
}

/* The same for the first of three choices that is not parallel to the axis. */
static tsp_vec3 first_perpendicular(tsp_vec3 axis, tsp_vec3 first, tsp_vec3 second,
                                    tsp_vec3 third) {
    tsp_vec3 found;
    bool any = find_perpendicular(axis, first, &found) ||
               find_perpendicular(axis, second, &found) || find_perpendicular(axis, third, &found);
    return any ? found : tsp_v3(0, 1, 0);
}

tsp_quat tsp_quat_look(tsp_vec3 forward, tsp_vec3 up) {
    tsp_vec3 z = {0, 0, 1};
    find_perpendicular(tsp_v3(0, 0, 0), forward, &z);
    tsp_vec3 y = first_perpendicular(z, up, tsp_v3(0, 1, 0), tsp_v3(0, 0, -z.y));
    return quat_from_axes(tsp_vec3_cross(y, z), y);
}

tsp_quat tsp_quat_mul(tsp_quat a, tsp_quat b) {
    return (tsp_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                      (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                      (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                      (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

tsp_quat tsp_quat_inverse(tsp_quat q) {
    return (tsp_quat){-q.x, -q.y, -q.z, q.w};
}

/* 2 / |q|², the factor with which a quaternion of any length rotates, without a square root. */
static inline float twice_per_square(tsp_quat q) {
    float square = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    return square > 0 ? 2 / square : 0;
}

tsp_quat tsp_quat_normalize(tsp_quat q) {
    float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (length == 0) {
        return tsp_quat_identity();
    }
    float inverse = 1 / length;
    return (tsp_quat){q.x * inverse, q.y * inverse, q.z * inverse, q.w * inverse};
}

tsp_vec3 tsp_quat_rotate(tsp_quat q, tsp_vec3 v) {
    tsp_vec3 imaginary = {q.x, q.y, q.z};
    tsp_vec3 across = tsp_vec3_cross(imaginary, v);
    tsp_vec3 change = tsp_vec3_add_scaled(tsp_vec3_cross(imaginary, across), across, q.w);
    return tsp_vec3_add_scaled(v, change, twice_per_square(q));
}

float tsp_quat_angle_between(tsp_quat a, tsp_quat b) {
    return tsp_vec3_length(tsp_quat_to_turn(tsp_quat_mul(tsp_quat_inverse(a), b)));
}

tsp_pose tsp_pose_identity(void) {
    return tsp_pose_make(tsp_v3(0, 0, 0), tsp_quat_identity());
}

tsp_pose tsp_pose_make(tsp_vec3 position, tsp_quat rotation) {
    return (tsp_pose){position, rotation, {1, 1, 1}};
}

bool tsp_pose_is_finite(tsp_pose pose) {
    tsp_quat q = pose.rotation;
    return tsp_vec3_is_finite(pose.position) && tsp_vec3_is_finite(pose.scale) &&
           tsp_vec3_is_finite(tsp_v3(q.x, q.y, q.z)) && isfinite(q.w);
}

tsp_mat4 tsp_pose_matrix(tsp_pose pose) {
    return tsp_mat4_compose(pose, tsp_v3(0, 0, 0));
}

tsp_mat4 tsp_mat4_identity(void) {
    return mat4_from_glm(glms_mat4_identity());
}

tsp_mat4 tsp_mat4_mul(const tsp_mat4 *a, const tsp_mat4 *b) {
    float4 left[4];
    memcpy(left, a->m, sizeof left);
    tsp_mat4 product;
    for (size_t i = 0; i < 16; i += 4) {
        const float *right = &b->m[i];
        float4 column =
            (left[0] * right[0] + left[1] * right[1]) + (left[2] * right[2] + left[3] * right[3]);
        memcpy(&product.m[i], &column, sizeof column);
    }
    return product;
}

/* No result of the simulation depends on an inverse, so cglm serves. */
bool tsp_mat4_invert(const tsp_mat4 *matrix, tsp_mat4 *inverse) {
    tsp_mat4 result = mat4_from_glm(glms_mat4_inv(mat4_to_glm(matrix)));
    for (int i = 0; i < 16; i++) {
        if (!isfinite(result.m[i])) {
            return false;
        }
    }
    *inverse = result;
    return true;
}

/* Adds the matrix's three axes, each times its weight, to `sum`. glm_mat4_mulv3 is slower: it
 * stores the vector in parts and loads it whole, which defeats store-to-load forwarding. */
static tsp_vec3 add_axes(tsp_vec3 sum, const tsp_mat4 *matrix, tsp_vec3 weights) {
    sum = tsp_vec3_add_scaled(sum, tsp_mat4_column(matrix, 2), weights.z);
    sum = tsp_vec3_add_scaled(sum, tsp_mat4_column(matrix, 1), weights.y);
    return tsp_vec3_add_scaled(sum, tsp_mat4_column(matrix, 0), weights.x);
}

tsp_vec3 tsp_mat4_point(const tsp_mat4 *matrix, tsp_vec3 point) {
    return add_axes(tsp_mat4_column(matrix, 3), matrix, point);
}

tsp_vec3 tsp_mat4_direction(const tsp_mat4 *matrix, tsp_vec3 direction) {
    return add_axes(tsp_v3(0, 0, 0), matrix, direction);
}

tsp_vec3 tsp_mat4_column(const tsp_mat4 *matrix, int column) {
    const float *m = &matrix->m[4 * (column & 3)];
    return tsp_v3(m[0], m[1], m[2]);
}

/* These three give the columns of a rotation's matrix. */
static inline tsp_vec3 axis_x(tsp_quat q) {
    float s = twice_per_square(q);
    return tsp_v3(1 - s * (q.y * q.y + q.z * q.z), s * (q.x * q.y + q.z * q.w),
                  s * (q.x * q.z - q.y * q.w));
}

static inline tsp_vec3 axis_y(tsp_quat q) {
    float s = twice_per_square(q);
    return tsp_v3(s * (q.x * q.y - q.z * q.w), 1 - s * (q.x * q.x + q.z * q.z),
                  s * (q.y * q.z + q.x * q.w));
}

static inline tsp_vec3 axis_z(tsp_quat q) {
    float s = twice_per_square(q);
    return tsp_v3(s * (q.x * q.z + q.y * q.w), s * (q.y * q.z - q.x * q.w),
                  1 - s * (q.x * q.x + q.y * q.y));
}

/* Whether these are the axes of a rotation, but for rounding error. */
static inline bool is_rotation(tsp_vec3 x, tsp_vec3 y, tsp_vec3 z) {
    const float most_error = 1e-6F;
    tsp_vec3 in_plane = {tsp_vec3_dot(x, x) - 1, tsp_vec3_dot(y, y) - 1, tsp_vec3_dot(x, y)};
    tsp_vec3 across = tsp_vec3_sub(z, tsp_vec3_cross(x, y));
    return tsp_vec3_dot(in_plane, in_plane) + tsp_vec3_dot(across, across) <=
           most_error * most_error;
}

/* Gram–Schmidt. glm_decompose drops shear, and gives NaN for a zero scale. */
static __attribute__((noinline)) tsp_pose decompose_any(const tsp_mat4 *matrix,
                                                        const tsp_pose *hint, tsp_vec3 *shear) {
    tsp_vec3 column[3];
    for (int i = 0; i < 3; i++) {
        column[i] = tsp_mat4_column(matrix, i);
    }
    float volume = tsp_vec3_dot(tsp_vec3_cross(column[0], column[1]), column[2]);
    tsp_pose like = hint ? *hint : tsp_pose_identity();
    /* Y and Z keep the hint's signs, and X takes the one that the handedness leaves. */
    float sign_y = copysignf(1, like.scale.y);
    float sign_z = copysignf(1, like.scale.z);
    float sign_x =
        volume == 0 ? copysignf(1, like.scale.x) : copysignf(1, volume) * sign_y * sign_z;
    tsp_vec3 along_x = tsp_vec3_scale(column[0], sign_x);
    tsp_vec3 along_y = tsp_vec3_scale(column[1], sign_y);
    tsp_vec3 along_z = tsp_vec3_scale(column[2], sign_z);
    tsp_vec3 x = tsp_vec3_normalize(along_x);
    tsp_vec3 y;
    if (tsp_vec3_dot(x, x) == 0) {
        /* With no X, any direction perpendicular to the other columns will do. */
        tsp_vec3 other = tsp_vec3_normalize(tsp_vec3_length(along_y) > 0 ? along_y : along_z);
        x = first_perpendicular(other, tsp_vec3_cross(along_y, along_z), axis_x(like.rotation),
                                axis_y(like.rotation));
    }
    if (!find_perpendicular(x, along_y, &y)) {
        y = first_perpendicular(x, tsp_vec3_cross(along_z, x), axis_y(like.rotation),
                                axis_x(like.rotation));
    }
    tsp_vec3 z = tsp_vec3_cross(x, y);
    if (shear) {
        *shear = tsp_v3(tsp_vec3_dot(x, column[1]), tsp_vec3_dot(x, column[2]),
                        tsp_vec3_dot(y, column[2]));
    }
    tsp_vec3 scale = {tsp_vec3_dot(x, column[0]), tsp_vec3_dot(y, column[1]),
                      tsp_vec3_dot(z, column[2])};
    return (tsp_pose){tsp_mat4_column(matrix, 3), quat_from_axes(x, y), scale};
}

tsp_pose tsp_mat4_decompose(const tsp_mat4 *matrix, const tsp_pose *hint, tsp_vec3 *shear) {
    tsp_vec3 x = tsp_mat4_column(matrix, 0);
    tsp_vec3 y = tsp_mat4_column(matrix, 1);
    if ((hint && (signbit(hint->scale.y) || signbit(hint->scale.z))) ||
        !is_rotation(x, y, tsp_mat4_column(matrix, 2))) {
        return decompose_any(matrix, hint, shear);
    }
    if (shear) {
        *shear = tsp_v3(0, 0, 0);
    }
    return tsp_pose_make(tsp_mat4_column(matrix, 3), quat_from_axes(x, y));
}

/* Through cglm this takes three times as long: it takes two square roots, and multiplies mostly
 * zeros. */
tsp_mat4 tsp_mat4_compose(tsp_pose pose, tsp_vec3 shear) {
    tsp_vec3 x = axis_x(pose.rotation);
    tsp_vec3 y = axis_y(pose.rotation);
    tsp_vec3 z = tsp_vec3_scale(axis_z(pose.rotation), pose.scale.z);
    z = tsp_vec3_add_scaled(tsp_vec3_add_scaled(z, y, shear.z), x, shear.y);
    y = tsp_vec3_add_scaled(tsp_vec3_scale(y, pose.scale.y), x, shear.x);
    x = tsp_vec3_scale(x, pose.scale.x);
    tsp_vec3 p = pose.position;
    return (tsp_mat4){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, p.x, p.y, p.z, 1}};
}
