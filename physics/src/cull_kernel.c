/* SIMD culling of a block of boxes or triangles, in floats. Whatever passes is then tested exactly,
 * in doubles. */
#include "mesh.h"

#include "base/lanes3d.h"

unsigned KERNEL(tspi_block_meets_box)(const aabb_block *block, const void *query) {
    const aabb *box = query;
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes overlap = splat(INFINITY);
        for (int i = 0; i < 3; i++) {
            overlap = lanes_min(overlap, lanes_min(box->high[i] - lanes_load(&block->low[i][at]),
                                                   lanes_load(&block->high[i][at]) - box->low[i]));
        }
        bits |= mask_bits(overlap >= 0) << at;
    }
    return bits;
}

/* The slab test. */
unsigned KERNEL(tspi_block_meets_ray)(const aabb_block *block, const void *query) {
    const bvh_ray *ray = query;
    const float(*sides[2])[BLOCK] = {block->low, block->high};
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes enter = splat(0);
        lanes leave = splat(ray->length);
        for (int i = 0; i < 3; i++) {
            lanes inverse = splat(ray->inverse_direction[i]);
            lanes pad = times_sign(splat(ray->pad), inverse);
            bool back = signbit(ray->inverse_direction[i]);
            lanes near = lanes_load(&sides[back][i][at]) - (ray->origin[i] + pad);
            lanes far = lanes_load(&sides[!back][i][at]) - (ray->origin[i] - pad);
            enter = lanes_max(near * inverse, enter);
            leave = lanes_min(far * inverse, leave);
        }
        bits |= mask_bits(enter <= leave) << at;
    }
    return bits;
}

LANES_INLINE lanes3 corner_in(const leaf *from, int corner, int at, const leaf_frame *frame) {
    lanes p[3];
    lanes q[3];
    for (int i = 0; i < 3; i++) {
        p[i] = lanes_load(&from->corners[corner][i][at]) - frame->origin[i] - frame->origin_rest[i];
    }
    for (int i = 0; i < 3; i++) {
        q[i] = p[0] * frame->rows[i][0] + p[1] * frame->rows[i][1] + p[2] * frame->rows[i][2];
    }
    return (lanes3){q[0], q[1], q[2]};
}

/* How far three values lie outside −half to half, as that range moves by `travel`. */
LANES_INLINE lanes interval_gap(lanes a, lanes b, lanes c, lanes half, lanes travel) {
    lanes above = lanes_min(a, lanes_min(b, c)) - lanes_max(travel, splat(0));
    lanes below = lanes_min(travel, splat(0)) - lanes_max(a, lanes_max(b, c));
    return lanes_max(above, below) - half;
}

/* Where the Z axis passes more than `half` outside a triangle: it is clearly to the left of one
 * edge and to the right of another. The rounding of far corners is allowed for. */
LANES_INLINE lane_mask misses_outline(const lanes3 corners[3], lanes half) {
    lanes size = splat(0);
    for (int i = 0; i < 3; i++) {
        size += lanes_abs(corners[i].x) + lanes_abs(corners[i].y) + lanes_abs(corners[i].z);
    }
    half += 1e-6F * size;
    lane_mask left = {0};
    lane_mask right = {0};
    for (int i = 0; i < 3; i++) {
        lanes3 edge = l3_sub(corners[(i + 1) % 3], corners[i]);
        lanes side = corners[i].x * edge.y - corners[i].y * edge.x;
        lanes unsure = half * (lanes_abs(edge.x) + lanes_abs(edge.y));
        left |= side > unsure;
        right |= side < -unsure;
    }
    return left & right;
}

unsigned KERNEL(tspi_leaf_meets_box)(const leaf *from, const leaf_box *box) {
    lanes3 half = {splat(box->half.x), splat(box->half.y), splat(box->half.z)};
    lanes3 travel = {splat(box->travel.x), splat(box->travel.y), splat(box->travel.z)};
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes3 a = corner_in(from, 0, at, &box->frame);
        lanes3 b = corner_in(from, 1, at, &box->frame);
        lanes3 c = corner_in(from, 2, at, &box->frame);
        lanes gap = lanes_max(interval_gap(a.x, b.x, c.x, half.x, travel.x),
                              lanes_max(interval_gap(a.y, b.y, c.y, half.y, travel.y),
                                        interval_gap(a.z, b.z, c.z, half.z, travel.z)));
        if (!mask_bits(gap <= 0)) {
            continue;
        }
        lanes3 n = l3_cross(l3_sub(b, a), l3_sub(c, a));
        lanes reach = l3_dot((lanes3){lanes_abs(n.x), lanes_abs(n.y), lanes_abs(n.z)}, half);
        lanes plane = l3_dot(n, a);
        gap = lanes_max(gap, interval_gap(plane, plane, plane, reach, l3_dot(n, travel)));
        lane_mask meets = gap <= 0;
        if (box->is_ray) {
            meets &= ~misses_outline((const lanes3[]){a, b, c}, half.x);
        }
        bits |= mask_bits(meets) << at;
    }
    return bits;
}

/* An edge seen from above: x·across_x + z·across_z − level is how far (x, z) is outside it, in
 * units whose square is `scale`. */
typedef struct edge_line {
    lanes across_x, across_z, level, scale;
} edge_line;

/* The sign of `up` says which way the triangle winds. */
LANES_INLINE edge_line line_of(lanes3 from, lanes3 to, lanes up) {
    lanes x = times_sign(from.z - to.z, up);
    lanes z = times_sign(to.x - from.x, up);
    return (edge_line){x, z, x * from.x + z * from.z, 1 / (x * x + z * z + 1e-30F)};
}

LANES_INLINE lanes square_beyond(const edge_line *line, lanes x, lanes z) {
    lanes side = lanes_max(x * line->across_x + z * line->across_z - line->level, splat(0));
    return side * side * line->scale;
}

void KERNEL(tspi_leaf_stops_balls)(const leaf *from, const leaf_frame *frame, falling_ball *balls,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        balls[i].stopped = 0;
    }
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes3 a = corner_in(from, 0, at, frame);
        lanes3 b = corner_in(from, 1, at, frame);
        lanes3 c = corner_in(from, 2, at, frame);
        lanes3 low = {lanes_min(a.x, lanes_min(b.x, c.x)),
                      .z = lanes_min(a.z, lanes_min(b.z, c.z))};
        lanes3 high = {lanes_max(a.x, lanes_max(b.x, c.x)),
                       .z = lanes_max(a.z, lanes_max(b.z, c.z))};
        lanes3 n = l3_cross(l3_sub(b, a), l3_sub(c, a));
        const edge_line lines[3] = {line_of(a, b, n.y), line_of(b, c, n.y), line_of(c, a, n.y)};
        lanes per_y = 1 / n.y;
        lanes slope_x = -n.x * per_y;
        lanes slope_z = -n.z * per_y;
        lanes length = lanes_sqrt(l3_dot(n, n));
        lanes secant = length * lanes_abs(per_y);
        lanes cosine = lanes_abs(n.y) / length;
        for (falling_ball *ball = balls; ball < balls + count; ball++) {
            float r = ball->radius;
            lanes aside = lanes_max(lanes_max(low.x - ball->x, ball->x - high.x),
                                    lanes_max(low.z - ball->z, ball->z - high.z));
            unsigned over = mask_bits(aside <= r);
            if (!over) {
                continue;
            }
            lanes on_plane =
                a.y + (ball->x - a.x) * slope_x + (ball->z - a.z) * slope_z + r * secant;
            /* The ball touches the plane at (x, z). A point d from there stops it at least
             * d²/2r lower, because the ball curves away that fast. */
            lanes x = ball->x + r * cosine * slope_x;
            lanes z = ball->z + r * cosine * slope_z;
            lanes beyond = lanes_max(
                square_beyond(&lines[0], x, z),
                lanes_max(square_beyond(&lines[1], x, z), square_beyond(&lines[2], x, z)));
            lanes height = on_plane - beyond * ball->curve - ball->y;
            lanes_store(&ball->heights[at], height);
            ball->stopped |= (over & mask_bits(height > ball->least)) << at;
        }
    }
}
