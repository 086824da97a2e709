#include "physics/wheel_cast.h"

#include "nearby.h"

/* m: a tyre that touches a face's plane this near to the face stands on it. That bridges cracks. */
static const double BRIDGE = 0.003;
/* m by which an edge must beat a face, so that rounding never tilts the normal of a flat road. */
static const double EDGE_HANDICAP = 2e-4;
/* m that a kernel's bound in floats may be out by, with BRIDGE's share. */
static const double BOUND_ERROR = 1e-3;

typedef struct wheel_search {
    const tsp_world *world;
    uint32_t owner;
    const tsp_wheel_cast *cast;
    tsp_wheel_hit *hit;
    double to_beat; /* the best distance so far, with any handicap */
    uint32_t body;  /* that is being tried */
    const tsp_surface *surface;
    /* Dot products with these take the world to where the wheel is a unit ball that falls along
     * −Y, by `fall` for each metre of the cast. Set only when needed. */
    dmat3 to_ball;
    double fall;
    leaf_frame frame;
} wheel_search;

/* Ties go to the lower index, so that the tree's order does not matter. */
static void offer(wheel_search *search, double distance, double handicap, dvec3 point,
                  dvec3 normal) {
    double score = distance + handicap;
    if (score < search->to_beat || (score == search->to_beat && search->body < search->hit->body)) {
        search->to_beat = score;
        *search->hit = (tsp_wheel_hit){
            distance,     point,
            normal,       search->surface,
            search->body, search->world->bodies[search->body].kind != TSP_BODY_STATIC};
    }
}

static void find_ball_space(wheel_search *search) {
    const tsp_wheel_cast *cast = search->cast;
    double shrink = 1 / cast->radius;
    double extra = 1 / cast->half_width - shrink;
    double lean = dv_dot(cast->direction, cast->axle);
    dvec3 down = dv_add_scaled(dv_scale(cast->direction, shrink), cast->axle, lean * extra);
    search->fall = dv_length(down);
    dvec3 y = dv_scale(down, -1 / search->fall);
    dvec3 z = dv_unit_or(dv_cross(cast->axle, y), dv3(0, 0, 1));
    dvec3 x = dv_cross(y, z);
    search->to_ball =
        (dmat3){dv_add_scaled(dv_scale(x, shrink), cast->axle, dv_dot(x, cast->axle) * extra),
                dv_add_scaled(dv_scale(y, shrink), cast->axle, dv_dot(y, cast->axle) * extra),
                dv_scale(z, shrink)};
    frame_set_axes(&search->frame, &search->to_ball);
}

/* The ends are given from the cast's origin. */
static void try_edge(wheel_search *search, dvec3 from, dvec3 to) {
    dvec3 a = dm_unapply(&search->to_ball, from);
    dvec3 edge = dm_unapply(&search->to_ball, dv_sub(to, from));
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
    dvec3 normal = dv_unit_or(dm_apply(&search->to_ball, outward), outward);
    if (-dv_dot(normal, search->cast->direction) >= WHEEL_LEAST_SLOPE) {
        offer(search, -(p.y + outward.y) / search->fall, EDGE_HANDICAP,
              dv_add(search->cast->origin, dv_lerp(from, to, along)), normal);
    }
}

/* Where the wheel touches a plane that is `height` under its origin, given from that origin. */
static inline double meet_plane(const tsp_wheel_cast *cast, dvec3 normal, double height,
                                dvec3 *point) {
    double lean = dv_dot(normal, cast->axle);
    double extent = wheel_extent(cast->radius, cast->half_width, lean);
    double distance = (extent - height) / dv_dot(normal, cast->direction);
    double radius2 = cast->radius * cast->radius;
    dvec3 rim = dv_add_scaled(dv_scale(normal, radius2), cast->axle,
                              (cast->half_width * cast->half_width - radius2) * lean);
    *point = dv_add_scaled(dv_scale(cast->direction, distance), rim, -1 / extent);
    return distance;
}

/* The corners go anticlockwise about the normal, and are given from the cast's origin. */
static inline void try_face(wheel_search *search, const dvec3 *corners, uint32_t count,
                            dvec3 normal) {
    double height = -dv_dot(corners[0], normal);
    if (height < 0 || -dv_dot(normal, search->cast->direction) < WHEEL_LEAST_SLOPE) {
        return;
    }
    dvec3 point;
    double distance = meet_plane(search->cast, normal, height, &point);
    if (distance > search->to_beat) {
        return;
    }
    uint64_t edges = edges_outside(corners, count, normal, point, BRIDGE);
    if (!edges) {
        offer(search, distance, 0, dv_add(search->cast->origin, point), normal);
    }
    for (; edges; edges &= edges - 1) {
        uint32_t i = (uint32_t)__builtin_ctzll(edges);
        try_edge(search, corners[i ? i - 1 : count - 1], corners[i]);
    }
}

static float height_to_beat(const wheel_search *search) {
    return (float)(-(search->to_beat + BOUND_ERROR) * search->fall);
}

/* The triangle with the highest bound is tried first, and usually rules out all the others. */
static void try_leaf(void *context, uint32_t ground, const leaf *found) {
    wheel_search *search = context;
    const tsp_world *world = search->world;
    dvec3 origin = dv_sub(search->cast->origin, world->rigids[ground].position);
    frame_set_origin(&search->frame, origin);
    float heights[BLOCK];
    unsigned left = world->leaf_stops_ball(found, &search->frame, height_to_beat(search), heights);
    while (left) {
        unsigned others = left;
        uint32_t lane = take_bit(&others);
        while (others) {
            uint32_t other = take_bit(&others);
            lane = heights[other] > heights[lane] ? other : lane;
        }
        left &= ~(1U << lane);
        if (heights[lane] <= height_to_beat(search) || !may_meet(world, search->owner, ground)) {
            return;
        }
        dvec3 p[3];
        leaf_triangle(found, lane, p);
        dvec3 normal = triangle_normal(p);
        bool back = dv_dot(normal, search->cast->direction) > 0;
        dvec3 corners[3] = {dv_sub(p[0], origin), dv_sub(p[1 + back], origin),
                            dv_sub(p[2 - back], origin)};
        search->body = ground;
        search->surface = &world->bodies[ground].surfaces[leaf_surface(found, lane)];
        try_face(search, corners, 3, back ? dv_neg(normal) : normal);
    }
}

static void try_curved(wheel_search *search, const convex *shape) {
    const tsp_wheel_cast *cast = search->cast;
    dvec3 across = dv_perpendicular(cast->axle);
    convex wheel = {.kind = CONVEX_ELLIPSOID,
                    .position = dv_scale(cast->direction, -cast->radius),
                    .axes = {cast->axle, across, dv_cross(cast->axle, across)},
                    .half = {cast->half_width, cast->radius, cast->radius}};
    double length = cast->length + cast->radius;
    meeting met;
    if (tspi_cast(&wheel, dv_scale(cast->direction, length), shape, &met) &&
        -dv_dot(met.normal, cast->direction) >= WHEEL_LEAST_SLOPE) {
        offer(search, met.fraction * length - cast->radius, 0, dv_add(cast->origin, met.nearest),
              met.normal);
    }
}

static void try_part(wheel_search *search, convex shape) {
    const tsp_wheel_cast *cast = search->cast;
    shape.position = dv_sub(shape.position, cast->origin);
    dvec3 middle = dv_add_scaled(shape.position, cast->direction, -0.5 * cast->length);
    dvec3 beyond = dv_sub(dv_abs(dm_unapply(&shape.axes, middle)), convex_half(&shape));
    double reach = dmax(cast->radius, cast->half_width) + 0.5 * cast->length;
    if (dv_length2(dv_max(beyond, dv3(0, 0, 0))) > reach * reach) {
        return;
    }
    uint32_t faces = tspi_convex_face_count(&shape);
    if (faces == 0) {
        try_curved(search, &shape);
    }
    for (uint32_t i = 0; i < faces; i++) {
        if (-dv_dot(tspi_convex_face_normal(&shape, i), cast->direction) >= WHEEL_LEAST_SLOPE) {
            polygon face;
            tspi_convex_face(&shape, i, &face);
            if (search->fall == 0) {
                find_ball_space(search);
            }
            try_face(search, face.corners, face.count, face.normal);
        }
    }
}

static void try_planes(wheel_search *search) {
    const tsp_world *world = search->world;
    const tsp_wheel_cast *cast = search->cast;
    for (size_t i = 0; i < world->planes.count; i++) {
        search->body = world->planes.items[i];
        const tsp_rigid *plane = &world->rigids[search->body];
        dvec3 up = plane->axes.y;
        if (-dv_dot(up, cast->direction) >= WHEEL_LEAST_SLOPE &&
            may_meet(world, search->owner, search->body)) {
            dvec3 point;
            double distance =
                meet_plane(cast, up, dv_dot(dv_sub(cast->origin, plane->position), up), &point);
            search->surface = world->bodies[search->body].surfaces;
            offer(search, distance, 0, dv_add(cast->origin, point), up);
        }
    }
}

static box3 path_of(const tsp_wheel_cast *cast) {
    return box_swept(cast->origin, dv_scale(cast->direction, cast->length),
                     dv_splat(dmax(cast->radius, cast->half_width)));
}

static bool can_carry(const tsp_world *world, uint32_t owner, uint32_t other) {
    return !world->bodies[other].trigger && may_meet(world, owner, other);
}

static void try_bodies(wheel_search *searches, size_t count) {
    const tsp_world *world = searches->world;
    box3 all = EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        box3 path = path_of(searches[i].cast);
        all = box_union(all, &path);
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &all);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        uint32_t parts =
            can_carry(world, searches->owner, other) ? world->bodies[other].part_count : 0;
        for (uint32_t part = 0; part < parts; part++) {
            convex shape = body_part(world, other, part);
            for (size_t i = 0; i < count; i++) {
                searches[i].body = other;
                searches[i].surface = world->bodies[other].surfaces;
                try_part(&searches[i], shape);
            }
        }
    }
}

void tsp_world_cast_wheels(tsp_world *world, uint32_t body_index, const tsp_wheel_cast *casts,
                           size_t count, tsp_wheel_hit *hits) {
    const body *self = &world->bodies[body_index];
    wheel_search searches[8];
    for (size_t first = 0; first < count; first += COUNT_OF(searches)) {
        size_t batch = count - first < COUNT_OF(searches) ? count - first : COUNT_OF(searches);
        for (size_t i = 0; i < batch; i++) {
            wheel_search *search = &searches[i];
            search->world = world;
            search->owner = body_index;
            search->cast = &casts[first + i];
            search->hit = &hits[first + i];
            search->to_beat = search->cast->length;
            search->fall = 0;
            *search->hit = (tsp_wheel_hit){.body = 0};
            try_planes(search);
            if (self->leaf_count > 0) {
                find_ball_space(search);
                box3 path = path_of(search->cast);
                visit_leaves(world, body_index, &path, try_leaf, search);
            }
        }
        if (self->crowded) {
            try_bodies(searches, batch);
        }
    }
}

void tsp_world_set_wheel_reach(tsp_world *world, tsp_body_id id, double reach) {
    body *self = find_body(world, id);
    if (self) {
        self->reach = dmax(self->radius, reach);
        tspi_refit(world, id.index, dv3(0, 0, 0));
    }
}

static void note_leaf(void *context, uint32_t ground, const leaf *found) {
    (void)ground;
    (void)found;
    *(bool *)context = true;
}

/* The answer depends on where things are, not on their roomy boxes. */
static bool anything_in_reach(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    dvec3 position = world->rigids[index].position;
    dvec3 travel = dv_scale(world->rigids[index].velocity, world->longest_step);
    box3 box = reach_box(world, index);
    bool found = false;
    visit_leaves(world, index, &box, note_leaf, &found);
    if (!self->crowded) {
        return found;
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t entry; !found && bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        const body *near = &world->bodies[other];
        double reach = self->reach + near->radius;
        found = near->parts &&
                (near->kind == TSP_BODY_STATIC ||
                 passes_within(dv_sub(position, world->rigids[other].position), travel, reach)) &&
                can_carry(world, index, other);
    }
    return found;
}

bool tsp_world_lone_plane(const tsp_world *world, uint32_t body_index, tsp_wheel_hit *plane) {
    const body *self = &world->bodies[body_index];
    if (world->planes.count != 1 || !may_meet(world, body_index, world->planes.items[0]) ||
        ((self->crowded || self->leaf_count > 0) && anything_in_reach(world, body_index))) {
        return false;
    }
    uint32_t index = world->planes.items[0];
    *plane = (tsp_wheel_hit){.point = world->rigids[index].position,
                             .normal = world->rigids[index].axes.y,
                             .surface = world->bodies[index].surfaces,
                             .body = index};
    return true;
}
