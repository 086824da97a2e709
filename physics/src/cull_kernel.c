/* Tests of a block of boxes or triangles that only rule out: what passes is tested in doubles. */
#include "mesh.h"

#include "base/lanes3d.h"

unsigned KERNEL(tspi_block_meets_box)(const box_block *block, const void *query) {
    const box3 *box = query;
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

unsigned KERNEL(tspi_block_meets_ray)(const box_block *block, const void *query) {
    const bvh_ray *ray = query;
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes enter = splat(0);
        lanes leave = splat(ray->length);
        for (int i = 0; i < 3; i++) {
            float inverse = ray->inverse_direction[i];
            lanes low = (lanes_load(&block->low[i][at]) - ray->origin[i] - ray->pad) * inverse;
            lanes high = (lanes_load(&block->high[i][at]) - ray->origin[i] + ray->pad) * inverse;
            enter = lanes_max(inverse > 0 ? low : high, enter);
            leave = lanes_min(inverse > 0 ? high : low, leave);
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
LANES_INLINE lanes outside(lanes a, lanes b, lanes c, lanes half, lanes travel) {
    lanes above = lanes_min(a, lanes_min(b, c)) - lanes_max(travel, splat(0));
    lanes below = lanes_min(travel, splat(0)) - lanes_max(a, lanes_max(b, c));
    return lanes_max(above, below) - half;
}

unsigned KERNEL(tspi_leaf_meets_box)(const leaf *from, const leaf_box *box) {
    lanes3 half = {splat(box->half.x), splat(box->half.y), splat(box->half.z)};
    lanes3 travel = {splat(box->travel.x), splat(box->travel.y), splat(box->travel.z)};
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes3 a = corner_in(from, 0, at, &box->frame);
        lanes3 b = corner_in(from, 1, at, &box->frame);
        lanes3 c = corner_in(from, 2, at, &box->frame);
        lanes gap = lanes_max(outside(a.x, b.x, c.x, half.x, travel.x),
                              lanes_max(outside(a.y, b.y, c.y, half.y, travel.y),
                                        outside(a.z, b.z, c.z, half.z, travel.z)));
        if (!mask_bits(gap <= 0)) {
            continue;
        }
        lanes3 n = l3_cross(l3_sub(b, a), l3_sub(c, a));
        lanes reach = l3_dot((lanes3){lanes_abs(n.x), lanes_abs(n.y), lanes_abs(n.z)}, half);
        lanes plane = l3_dot(n, a);
        gap = lanes_max(gap, outside(plane, plane, plane, reach, l3_dot(n, travel)));
        bits |= mask_bits(gap <= 0) << at;
    }
    return bits;
}

/* Seen from above, the squared distance of (x, z) outside an edge, or 0. The sign of `up` says
 * which way the triangle winds. */
LANES_INLINE lanes beyond_edge(lanes3 from, lanes3 to, lanes x, lanes z, lanes up) {
    lanes along_x = to.x - from.x;
    lanes along_z = to.z - from.z;
    lanes side = times_sign(along_x * (z - from.z) - along_z * (x - from.x), up);
    side = lanes_max(side, splat(0));
    return side * side / (along_x * along_x + along_z * along_z + 1e-30F);
}

unsigned KERNEL(tspi_leaf_stops_ball)(const leaf *from, const leaf_frame *frame, float least,
                                      float *heights) {
    unsigned bits = 0;
    for (int at = 0; at < BLOCK; at += LANES) {
        lanes3 a = corner_in(from, 0, at, frame);
        lanes3 b = corner_in(from, 1, at, frame);
        lanes3 c = corner_in(from, 2, at, frame);
        lanes aside = lanes_max(outside(a.x, b.x, c.x, splat(1), splat(0)),
                                outside(a.z, b.z, c.z, splat(1), splat(0)));
        if (!mask_bits(aside <= 0)) {
            continue;
        }
        lanes3 n = l3_cross(l3_sub(b, a), l3_sub(c, a));
        lanes length = times_sign(lanes_sqrt(l3_dot(n, n)), n.y);
        lanes on_plane = (l3_dot(n, a) + length) / n.y;
        /* The ball touches the plane at (x, z). A point d from there stops it at least d²/2
         * lower, because the ball curves away that fast. */
        lanes to_unit = -1 / length;
        lanes x = n.x * to_unit;
        lanes z = n.z * to_unit;
        lanes beyond =
            lanes_max(beyond_edge(a, b, x, z, n.y),
                      lanes_max(beyond_edge(b, c, x, z, n.y), beyond_edge(c, a, x, z, n.y)));
        lanes height = on_plane - 0.5F * beyond;
        lanes_store(&heights[at], height);
        bits |= mask_bits((aside <= 0) & (height > least)) << at;
    }
    return bits;
}
