/* The triangles of a ground, in leaves of BLOCK that kernels test at once. */
#ifndef PHYSICS_MESH_H
#define PHYSICS_MESH_H

#include <truespin/ground.h>

#include "bvh.h"

typedef struct leaf {
    float corners[3][3][BLOCK]; /* by corner and axis, from the ground's origin */
    uint32_t parts[BLOCK];      /* the triangle's or cell's index above, its surface in 8 bits */
} leaf;

/* A static mesh has its corners along the world's axes, and its boxes in the world's frame. A
 * kinematic one has both in its own frame. */
typedef struct mesh {
    bvh tree; /* over the leaves. The last leaf is filled up with copies */
    leaf *leaves;
    size_t triangle_count;
    aabb bounds;
    tsp_surface *surfaces;
    bool kinematic;
    uint64_t digest; /* of all that is in it, by which a snapshot names it */
    size_t users;    /* grounds, and the remains of destroyed ones */
} mesh;

/* A bit for each lane of a leaf that holds a real triangle, and not padding. */
static inline unsigned leaf_lanes(const mesh *triangles, size_t index) {
    size_t left = triangles->triangle_count - index * BLOCK;
    return (1U << (left < BLOCK ? left : BLOCK)) - 1;
}

static inline void leaf_triangle(const leaf *from, uint32_t lane, dvec3 corners[3]) {
    for (int i = 0; i < 3; i++) {
        corners[i] =
            dv3(from->corners[i][0][lane], from->corners[i][1][lane], from->corners[i][2][lane]);
    }
}

static inline uint32_t leaf_surface(const leaf *from, uint32_t lane) {
    return from->parts[lane] & 0xFF;
}

static inline uint32_t leaf_part(const leaf *from, uint32_t lane) {
    return from->parts[lane] >> 8;
}

/* A transform of a leaf's corners into a test's own frame: rows · (corner − origin). */
typedef struct leaf_frame {
    float origin[3], origin_rest[3]; /* the sum has a double's precision */
    float rows[3][3];
} leaf_frame;

static inline void frame_set_origin(leaf_frame *frame, dvec3 origin) {
    const double parts[3] = {origin.x, origin.y, origin.z};
    for (int i = 0; i < 3; i++) {
        frame->origin[i] = (float)parts[i];
        frame->origin_rest[i] = (float)(parts[i] - frame->origin[i]);
    }
}

/* The columns of `axes` become the rows. */
static inline void frame_set_axes(leaf_frame *frame, const dmat3 *axes) {
    const dvec3 rows[3] = {axes->x, axes->y, axes->z};
    for (int i = 0; i < 3; i++) {
        frame->rows[i][0] = (float)rows[i].x;
        frame->rows[i][1] = (float)rows[i].y;
        frame->rows[i][2] = (float)rows[i].z;
    }
}

/* A box around the frame's origin that moves by `travel`. */
typedef struct leaf_box {
    leaf_frame frame;
    tsp_vec3 half, travel;
    bool is_ray; /* it is square, and travels along its Z */
} leaf_box;

/* Bit i is set unless the box's axes or triangle i's normal show that the two stay apart. For a
 * ray, the triangle's edges are tried too. */
KERNEL_DECLARE(unsigned, tspi_leaf_meets_box, (const leaf *from, const leaf_box *box));

/* A ball that falls along a frame's Y axis. Heights are of its centre, from where it starts. */
typedef struct falling_ball {
    float heights[BLOCK]; /* out: triangle i does not stop it above this */
    unsigned stopped;     /* out: bit i is set if that height is above `least` */
    float x, y, z, radius;
    float curve; /* 1 / (2 · radius) */
    float least;
} falling_ball;

KERNEL_DECLARE(void, tspi_leaf_stops_balls,
               (const leaf *from, const leaf_frame *frame, falling_ball *balls, size_t count));

/* Checks the mesh or height field of `def`, and builds it. */
tsp_result tspi_mesh_create(const tsp_host *host, const tsp_ground_def *def, mesh **made,
                            tsp_error *error);

/* Frees it, if this was its last user. */
void tspi_mesh_destroy(const tsp_host *host, mesh *triangles);

#endif
