/* Casts wheels, as ellipsoids, against planes, triangles and bodies. */
#include "physics/wheel_cast.h"

#include "triangles.h"

/* A tyre that touches a face's plane within this distance (m) of the face stands on the face, so
 * that it bridges cracks. */
static const double BRIDGE = 0.003;
/* An edge must be nearer than a face by this much (m), so that rounding never tilts the normal of
 * a flat road. */
static const double EDGE_HANDICAP = 2e-4;
/* The largest error (m) of the culling kernel's bound, from floats and from BRIDGE. */
static const double BOUND_ERROR = 1e-3;

enum {
    WHEELS_AT_ONCE = 8
};

/* A triangle, and an upper bound on the height at which it could stop the wheel. */
typedef struct candidate {
    const leaf *leaf;
    uint32_t ground, lane;
    float height;
} candidate;

typedef struct wheel_search {
    const tsp_world *world;
    uint32_t owner;
    const tsp_wheel_cast *cast;
    tsp_wheel_hit *hit;
    double to_beat; /* the best distance so far, with any handicap */
    uint32_t body;  /* the body that is being tested */
    double skin;    /* m by which that counts as nearer */
    const tsp_surface *surface;
    uint32_t candidate_count;
    candidate candidates[2 * BLOCK];
} wheel_search;

/* Keeps a hit if it is the nearest so far. Ties go to the lower body index, so that the result
 * does not depend on the tree's order. */
static void offer_hit(wheel_search *search, double distance, double handicap, dvec3 point,
                      dvec3 normal) {
    double score = distance + handicap - search->skin;
    if (score < search->to_beat || (score == search->to_beat && search->body < search->hit->body)) {
        search->to_beat = score;
        *search->hit = (tsp_wheel_hit){
            distance,     point,
            normal,       search->surface,
            search->body, search->world->bodies[search->body].kind != TSP_BODY_STATIC};
    }
}

/* Whether ground with that normal is level enough to support the wheel. */
static inline bool can_carry(const tsp_wheel_cast *cast, dvec3 normal) {
    double slope = -dv_dot(normal, cast->direction);
    return slope * fabs(slope) >= WHEEL_LEAST_SLOPE * WHEEL_LEAST_SLOPE * dv_length2(normal);
}

/* A transform to the space in which the wheel is a unit sphere that falls along −Y, by `fall` for
 * each metre of the cast. A point's coordinates there are its dot products with `axes`. */
typedef struct ball_space {
    dmat3 axes;
    double fall;
} ball_space;

static ball_space ball_space_of(const tsp_wheel_cast *cast) {
    double shrink = 1 / cast->radius;
    double extra = 1 / cast->half_width - shrink;
    double lean = dv_dot(cast->direction, cast->axle);
    dvec3 down = dv_add_scaled(dv_scale(cast->direction, shrink), cast->axle, lean * extra);
    double fall = dv_length(down);
    dvec3 y = dv_scale(down, -1 / fall);
    dvec3 z = dv_unit_or(dv_cross(cast->axle, y), dv3(0, 0, 1));
    dvec3 x = dv_cross(y, z);
    return (ball_space){
        {dv_add_scaled(dv_scale(x, shrink), cast->axle, dv_dot(x, cast->axle) * extra),
         dv_add_scaled(dv_scale(y, shrink), cast->axle, dv_dot(y, cast->axle) * extra),
         dv_scale(z, shrink)},
        fall};
}

/* Casts the wheel against an edge, whose ends are given from the cast's origin. */
static void try_edge(wheel_search *search, dvec3 from, dvec3 to) {
    ball_space space = ball_space_of(search->cast);
    dvec3 a = dm_unapply(&space.axes, from);
    dvec3 edge = dm_unapply(&space.axes, dv_sub(to, from));
    /* The upright plane through the edge cuts the ball in a circle, which rests on the edge's
     * line where its radius is square to it. */
    double run2 = edge.x * edge.x + edge.z * edge.z;
    double aside = a.x * edge.z - a.z * edge.x;
    double circle2 = run2 - aside * aside; /* its radius², times run2 */
    if (!(circle2 > 0)) {
        return;
    }
    double along = edge.y * sqrt(circle2 / dv_length2(edge)) - a.x * edge.x - a.z * edge.z;
    along = dclamp(along / run2, 0, 1);
    dvec3 p = dv_add_scaled(a, edge, along);
    double rise2 = 1 - p.x * p.x - p.z * p.z;
    if (rise2 <= 0 || p.y > 0) {
        return;
    }
    dvec3 outward = dv3(-p.x, sqrt(rise2), -p.z);
    dvec3 normal = dv_unit_or(dm_apply(&space.axes, outward), outward);
    if (can_carry(search->cast, normal)) {
        offer_hit(search, -(p.y + outward.y) / space.fall, EDGE_HANDICAP,
                  dv_add(search->cast->origin, dv_lerp(from, to, along)), normal);
    }
}

/* Casts the wheel against a plane that is `height` under its origin. Returns the distance, and sets
 * `point` from that origin. The normal need not be a unit vector, which saves a square root;
 * `height` is then scaled by its length. */
static inline double meet_plane(const tsp_wheel_cast *cast, dvec3 normal, double height,
                                dvec3 *point) {
    double radius2 = cast->radius * cast->radius;
    double crown = WHEEL_CROWN(radius2, cast->half_width, dv_dot(normal, cast->axle));
    dvec3 rim = WHEEL_SUPPORT(dvec3, normal, cast->axle, radius2, crown);
    double extent2 = dv_dot(rim, normal);
    double extent = sqrt(extent2);
    double distance = (extent - height) * (1 / dv_dot(normal, cast->direction));
    *point = dv_add_scaled(dv_scale(cast->direction, distance), rim, extent * (-1 / extent2));
    return distance;
}

/* Where a wheel touches the plane of a face, given from the cast's origin. */
typedef struct footprint {
    double distance; /* infinite if the face cannot carry it */
    dvec3 point, normal;
    dvec3 winding; /* the face's corners go anticlockwise about this */
} footprint;

/* Casts the wheel against the plane of a face, on whichever side is up. */
static inline footprint meet_face(const tsp_wheel_cast *cast, dvec3 corner, dvec3 winding) {
    dvec3 normal = dv_scale(winding, -copysign(1, dv_dot(winding, cast->direction)));
    double height = -dv_dot(corner, normal);
    footprint met = {.normal = dv_scale(normal, 1 / dv_length(normal)), .winding = winding};
    double distance = meet_plane(cast, normal, height, &met.point);
    met.distance = height >= 0 && can_carry(cast, normal) ? distance : INFINITY;
    return met;
}

static inline __attribute__((always_inline)) void
try_face(wheel_search *search, const dvec3 *corners, uint32_t count, const footprint *met) {
    if (!(met->distance - search->skin <= search->to_beat)) {
        return;
    }
    uint64_t edges = edges_outside(corners, count, met->winding, met->point, BRIDGE);
    if (!edges) {
        offer_hit(search, met->distance, 0, dv_add(search->cast->origin, met->point), met->normal);
    }
    for (; edges; edges &= edges - 1) {
        uint32_t i = (uint32_t)__builtin_ctzll(edges);
        try_edge(search, corners[i ? i - 1 : count - 1], corners[i]);
    }
}

static float height_to_beat(const wheel_search *search) {
    return (float)(-(search->to_beat + BOUND_ERROR));
}

/* Takes the triangle with the highest bound, which usually rules out all the others. */
static inline bool take_candidate(wheel_search *search, dvec3 corners[3]) {
    candidate *found = search->candidates;
    uint32_t best = 0;
    float highest = -INFINITY;
    for (uint32_t i = 0; i < search->candidate_count; i++) {
        best = found[i].height > highest ? i : best;
        highest = found[i].height > highest ? found[i].height : highest;
    }
    if (highest <= height_to_beat(search)) {
        search->candidate_count = 0;
        return false;
    }
    candidate taken = found[best];
    found[best] = found[--search->candidate_count];
    dvec3 origin = dv_sub(search->cast->origin, search->world->rigids[taken.ground].position);
    leaf_triangle(taken.leaf, taken.lane, corners);
    for (int i = 0; i < 3; i++) {
        corners[i] = dv_sub(corners[i], origin);
    }
    search->body = taken.ground;
    search->surface =
        &search->world->bodies[taken.ground].surfaces[leaf_surface(taken.leaf, taken.lane)];
    return true;
}

/* Tests all wheels' candidates one stage at a time, so that the processor can overlap their square
 * roots and divisions. */
static void try_candidates(wheel_search *searches, size_t count) {
    for (unsigned busy = (1U << count) - 1; busy;) {
        dvec3 corners[WHEELS_AT_ONCE][3];
        footprint met[WHEELS_AT_ONCE];
        for (unsigned left = busy; left;) {
            uint32_t i = take_bit(&left);
            busy &= ~((unsigned)!take_candidate(&searches[i], corners[i]) << i);
        }
        for (unsigned left = busy; left;) {
            uint32_t i = take_bit(&left);
            const dvec3 *p = corners[i];
            met[i] =
                meet_face(searches[i].cast, p[0], dv_cross(dv_sub(p[1], p[0]), dv_sub(p[2], p[0])));
        }
        for (unsigned left = busy; left;) {
            uint32_t i = take_bit(&left);
            try_face(&searches[i], corners[i], 3, &met[i]);
        }
    }
}

/* The culling kernel treats each wheel as its bounding sphere, so that all wheels share one frame.
 */
typedef struct leaf_search {
    wheel_search *wheels;
    size_t count;
    leaf_frame frame;
    falling_ball balls[WHEELS_AT_ONCE];
} leaf_search;

static void gather_candidates(void *context, uint32_t ground, const leaf *found) {
    leaf_search *all = context;
    const tsp_world *world = all->wheels->world;
    if (!can_collide(world, all->wheels->owner, ground)) {
        return;
    }
    frame_set_origin(&all->frame,
                     dv_sub(all->wheels->cast->origin, world->rigids[ground].position));
    world->leaf_stops_balls(found, &all->frame, all->balls, all->count);
    for (size_t i = 0; i < all->count; i++) {
        wheel_search *search = &all->wheels[i];
        falling_ball *ball = &all->balls[i];
        while (ball->stopped) {
            uint32_t lane = take_bit(&ball->stopped);
            search->candidates[search->candidate_count++] =
                (candidate){found, ground, lane, ball->heights[lane]};
        }
        if (search->candidate_count > BLOCK) {
            try_candidates(search, 1);
            ball->least = height_to_beat(search);
        }
    }
}

static void try_triangles(wheel_search *searches, size_t count) {
    leaf_search all;
    all.wheels = searches;
    all.count = count;
    const tsp_wheel_cast *first = searches->cast;
    const dmat3 *axes = &searches->world->rigids[searches->owner].axes;
    frame_set_axes(&all.frame, axes);
    dvec3 low = first->origin;
    dvec3 high = low;
    double radius = 0;
    double length = 0;
    for (size_t i = 0; i < count; i++) {
        const tsp_wheel_cast *cast = searches[i].cast;
        falling_ball *ball = &all.balls[i];
        dvec3 place = dm_unapply(axes, dv_sub(cast->origin, first->origin));
        ball->x = (float)place.x;
        ball->y = (float)place.y;
        ball->z = (float)place.z;
        ball->radius = (float)dmax(cast->radius, cast->half_width);
        ball->curve = 0.5F / ball->radius;
        ball->least = height_to_beat(&searches[i]);
        low = dv_min(low, cast->origin);
        high = dv_max(high, cast->origin);
        radius = dmax(radius, ball->radius);
        length = dmax(length, cast->length);
    }
    aabb box = aabb_swept(dv_lerp(low, high, 0.5), dv_scale(first->direction, length),
                          dv_add_scaled(dv_splat(radius), dv_sub(high, low), 0.5));
    visit_leaves(searches->world, searches->owner, &box, gather_candidates, &all);
    try_candidates(searches, count);
}

/* Casts the wheel against a shape with no flat faces. Here and in try_part, the shape's position is
 * given from the cast's origin. */
static void try_curved(wheel_search *search, const convex *shape) {
    const tsp_wheel_cast *cast = search->cast;
    dvec3 across = dv_perpendicular(cast->axle);
    convex wheel = {.kind = CONVEX_ELLIPSOID,
                    .position = dv_scale(cast->direction, -cast->radius),
                    .axes = {cast->axle, across, dv_cross(cast->axle, across)},
                    .half = {cast->half_width, cast->radius, cast->radius}};
    double length = cast->length + cast->radius;
    sweep_result met;
    if (tspi_cast(&wheel, dv_scale(cast->direction, length), shape, &met) &&
        can_carry(cast, met.normal)) {
        offer_hit(search, met.fraction * length - cast->radius, 0,
                  dv_add(cast->origin, met.nearest), met.normal);
    }
}

static void try_part(wheel_search *search, const convex *shape) {
    uint32_t faces = convex_face_count(shape);
    if (faces == 0) {
        try_curved(search, shape);
    }
    for (uint32_t i = 0; i < faces; i++) {
        if (can_carry(search->cast, convex_face_normal(shape, i))) {
            polygon face;
            tspi_convex_face(shape, i, &face);
            footprint met = meet_face(search->cast, face.corners[0], face.normal);
            try_face(search, face.corners, face.count, &met);
        }
    }
}

static void try_moving_mesh(wheel_search *search, uint32_t ground) {
    const tsp_wheel_cast *cast = search->cast;
    oriented_box around = {cast->origin, dv_splat(dmax(cast->radius, cast->half_width) + BRIDGE),
                           &search->world->rigids[search->owner].axes};
    triangle_walk walk;
    begin_triangles(&walk, search->world, ground, around, dv_scale(cast->direction, cast->length));
    search->body = ground;
    while (next_triangle(&walk)) {
        dvec3 p[3];
        walked_corners_from(&walk, cast->origin, p);
        search->surface = walked_surface(&walk);
        footprint met = meet_face(cast, p[0], dv_cross(dv_sub(p[1], p[0]), dv_sub(p[2], p[0])));
        try_face(search, p, 3, &met);
    }
}

static bool is_near(const tsp_wheel_cast *cast, const convex *shape) {
    dvec3 middle =
        dv_add_scaled(dv_sub(cast->origin, shape->position), cast->direction, 0.5 * cast->length);
    dvec3 beyond = dv_sub(dv_abs(dm_unapply(&shape->axes, middle)), convex_half(shape));
    double reach = dmax(cast->radius, cast->half_width) + 0.5 * cast->length;
    return dv_length2(dv_max(beyond, dv3(0, 0, 0))) <= reach * reach;
}

static void try_planes(wheel_search *search) {
    const tsp_world *world = search->world;
    const tsp_wheel_cast *cast = search->cast;
    for (size_t i = 0; i < world->planes.count; i++) {
        search->body = world->planes.items[i];
        const tsp_rigid *plane = &world->rigids[search->body];
        dvec3 up = plane->axes.y;
        if (can_carry(cast, up) && can_collide(world, search->owner, search->body)) {
            dvec3 point;
            double distance =
                meet_plane(cast, up, dv_dot(dv_sub(cast->origin, plane->position), up), &point);
            search->surface = world->bodies[search->body].surfaces;
            offer_hit(search, distance, 0, dv_add(cast->origin, point), up);
        }
    }
}

/* Whether the face of a box that `axis` or its opposite points out of is turned up, and under a
 * place that a wheel may be cast from. `offset` is from the box to the wheels' body. */
static inline bool is_under(const body *owner, const tsp_rigid *rigid, dvec3 travel, dvec3 offset,
                            dvec3 axis, double half) {
    double slope = dv_dot(axis, rigid->axes.y);
    if (fabs(slope) < WHEEL_LEAST_SLOPE) {
        return false;
    }
    double sign = copysign(1, slope);
    return sign * dv_dot(axis, offset) + dmax(sign * dv_dot(axis, travel), 0) +
               dv_dot(dv_abs(dm_unapply(&rigid->axes, axis)), dv_from(owner->hubs)) >=
           half;
}

/* Whether another body might support any wheel. This quickly rules out a car alongside, whose
 * upward faces are all above the wheels. */
static bool may_carry(const tsp_world *world, uint32_t owner, dvec3 travel, uint32_t other) {
    const body *self = &world->bodies[owner];
    const tsp_rigid *rigid = &world->rigids[owner];
    const tsp_rigid *under = &world->rigids[other];
    bool may = is_moving_mesh(&world->bodies[other]);
    for (uint32_t i = 0; i < world->bodies[other].part_count && !may; i++) {
        const convex *part = &world->bodies[other].parts[i];
        dmat3 turned;
        const dmat3 *axes = &under->axes;
        if (!part->axis_aligned) {
            turned = dm_mul(axes, &part->axes);
            axes = &turned;
        }
        dvec3 offset = dv_sub(rigid->position, rigid_point(under, part->position));
        may = part->kind != CONVEX_BOX ||
              is_under(self, rigid, travel, offset, axes->y, part->half.y) ||
              is_under(self, rigid, travel, offset, axes->x, part->half.x) ||
              is_under(self, rigid, travel, offset, axes->z, part->half.z);
    }
    return may;
}

/* Finds the next body that the wheels may reach. The answer depends only on where the bodies are,
 * not on their fat AABBs. */
static bool next_in_reach(const tsp_world *world, uint32_t owner, bvh_walk *walk, uint32_t *other) {
    const tsp_rigid *rigid = &world->rigids[owner];
    dvec3 travel = dv_scale(rigid->velocity, world->longest_step);
    dvec3 ahead = dv_reject(travel, rigid->axes.y);
    for (uint32_t entry; bvh_next(walk, &entry);) {
        uint32_t index = world->entries[entry].id;
        const body *near = &world->bodies[index];
        if (index != owner && is_movable(near) && !near->trigger &&
            (near->kind == TSP_BODY_STATIC ||
             may_pass_within(dv_sub(rigid->position, world->rigids[index].position), travel,
                             world->bodies[owner].reach + near->radius)) &&
            may_carry(world, owner, ahead, index) && can_collide(world, owner, index)) {
            *other = index;
            return true;
        }
    }
    return false;
}

static void try_bodies(wheel_search *searches, size_t count) {
    const tsp_world *world = searches->world;
    aabb box = reach_aabb(world, searches->owner);
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t other; next_in_reach(world, searches->owner, &walk, &other);) {
        for (size_t i = 0; i < count; i++) {
            searches[i].skin = world->bodies[other].kind == TSP_BODY_KINEMATIC ? KINEMATIC_SKIN : 0;
            if (world->bodies[other].mesh) {
                try_moving_mesh(&searches[i], other);
            }
        }
        for (uint32_t part = 0; part < world->bodies[other].part_count; part++) {
            convex shape;
            place_part(world, other, part, &shape);
            for (wheel_search *search = searches; search < searches + count; search++) {
                if (is_near(search->cast, &shape)) {
                    convex seen = shape;
                    seen.position = dv_sub(shape.position, search->cast->origin);
                    search->body = other;
                    search->surface = world->bodies[other].surfaces;
                    try_part(search, &seen);
                }
            }
        }
    }
}

void tsp_world_cast_wheels(tsp_world *world, uint32_t body_index, const tsp_wheel_cast *casts,
                           size_t count, tsp_wheel_hit *hits) {
    const body *self = &world->bodies[body_index];
    wheel_search searches[WHEELS_AT_ONCE];
    for (size_t first = 0; first < count; first += COUNT_OF(searches)) {
        size_t batch = count - first < COUNT_OF(searches) ? count - first : COUNT_OF(searches);
        for (size_t i = 0; i < batch; i++) {
            wheel_search *search = &searches[i];
            search->world = world;
            search->owner = body_index;
            search->cast = &casts[first + i];
            search->hit = &hits[first + i];
            search->to_beat = search->cast->length;
            search->skin = 0;
            search->candidate_count = 0;
            search->hit->surface = NULL;
            search->hit->body = 0;
            try_planes(search);
        }
        if (self->block_count > 0) {
            try_triangles(searches, batch);
        }
        if (self->has_neighbours) {
            try_bodies(searches, batch);
        }
    }
}

void tsp_world_set_wheel_reach(tsp_world *world, tsp_body_id id, double reach, dvec3 hubs) {
    body *self = find_body(world, id);
    if (self) {
        self->reach = dmax(self->radius, reach);
        self->hubs = dv_to_float(dv_add(hubs, dv_splat(BOUND_ERROR)));
        tspi_refit(world, id.index, dv3(0, 0, 0));
    }
}

static void note_leaf(void *context, uint32_t ground, const leaf *found) {
    (void)ground;
    (void)found;
    *(bool *)context = true;
}

static bool anything_in_reach(const tsp_world *world, uint32_t index) {
    aabb box = reach_aabb(world, index);
    bool found = false;
    visit_leaves(world, index, &box, note_leaf, &found);
    if (found || !world->bodies[index].has_neighbours) {
        return found;
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    uint32_t other;
    return next_in_reach(world, index, &walk, &other);
}

bool tsp_world_lone_plane(const tsp_world *world, uint32_t body_index, tsp_wheel_hit *plane) {
    const body *self = &world->bodies[body_index];
    if (world->planes.count != 1 || !can_collide(world, body_index, world->planes.items[0]) ||
        ((self->has_neighbours || self->block_count > 0) && anything_in_reach(world, body_index))) {
        return false;
    }
    uint32_t index = world->planes.items[0];
    *plane = (tsp_wheel_hit){.point = world->rigids[index].position,
                             .normal = world->rigids[index].axes.y,
                             .surface = world->bodies[index].surfaces,
                             .body = index};
    return true;
}
