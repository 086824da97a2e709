/* Roads: curves through a few points, and their asphalt, verges and paint. */
#include "plan.h"

#define ASPHALT 0x56585f
#define GRAVEL 0xb3a583
#define PAINT 0xf2efe6

/* Brings an index into range: it wraps around if `closed`, and is clamped otherwise. */
static int wrap_or_clamp(int index, int count, bool closed) {
    return closed           ? (index % count + count) % count
           : index < 0      ? 0
           : index >= count ? count - 1
                            : index;
}

tsp_vec3 road_point(const road *way, int index) {
    return way->points[wrap_or_clamp(index, way->count, way->closed)];
}

tsp_vec3 road_left(const road *way, int index) {
    tsp_vec3 ahead = tsp_vec3_sub(road_point(way, index + 1), road_point(way, index - 1));
    return tsp_vec3_normalize(AT(ahead.z, 0, -ahead.x));
}

tsp_vec3 road_lane_point(const road *way, int index, int direction) {
    return tsp_vec3_add_scaled(road_point(way, index), road_left(way, index),
                               -ROAD_HALF_WIDTH / 2 * (float)direction);
}

const tsp_path *road_lane(const road *way, int direction) {
    return way->lanes[direction < 0];
}

static void lay_out_lanes(road *way) {
    for (int direction = -1; direction <= 1; direction += 2) {
        tsp_dvec3 points[MAX_ROAD_POINTS];
        for (int i = 0; i < way->count; i++) {
            tsp_vec3 point = road_lane_point(way, direction * i, direction);
            points[i] = (tsp_dvec3){point.x, point.y, point.z};
        }
        tsp_path_def def = tsp_default_path_def();
        def.points = points;
        def.count = (size_t)way->count;
        def.closed = true;
        tsp_error error;
        app_require(tsp_path_create(&def, &way->lanes[direction < 0], &error), &error);
    }
}

int road_nearest(const road *way, tsp_vec3 point) {
    int nearest = 0;
    float best_distance = INFINITY;
    for (int i = 0; i < way->count;) {
        float x = way->points[i].x - point.x;
        float z = way->points[i].z - point.z;
        float distance = sqrtf(x * x + z * z);
        if (distance < best_distance) {
            best_distance = distance;
            nearest = i;
        }
        /* Points are ROAD_STEP apart, so skip those that cannot be nearer than the best so far. */
        i += 1 + (int)fminf((distance - best_distance) / ROAD_STEP, MAX_ROAD_POINTS);
    }
    return nearest;
}

float road_distance(const road *way, float x, float z, float *height) {
    int index = road_nearest(way, AT(x, 0, z));
    tsp_vec3 middle = way->points[index];
    tsp_vec3 ahead = tsp_vec3_sub(road_point(way, index + 1), road_point(way, index - 1));
    float along =
        tsp_vec3_dot(AT(x - middle.x, 0, z - middle.z), ahead) / tsp_vec3_dot(ahead, ahead);
    *height = middle.y + ahead.y * clamp(along, -0.5F, 0.5F);
    return hypotf(x - middle.x, z - middle.z);
}

/* Fills a road with points every ROAD_STEP along a Catmull-Rom spline through the knots. */
static void sample_spline(road *way, bool closed, const tsp_vec3 *knots, size_t knot_count) {
    enum {
        STEPS = 800
    };
    int count = (int)knot_count;
    way->closed = closed;
    way->points[way->count++] = knots[0];
    for (int step = 0; step < STEPS * (count - !closed); step++) {
        float t = (float)(step % STEPS) / STEPS;
        float weights[] = {t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2,
                           t * (t * (4 - 3 * t) + 1), t * t * (t - 1)};
        tsp_vec3 point = {0};
        for (int k = 0; k < 4; k++) {
            tsp_vec3 knot = knots[wrap_or_clamp(step / STEPS + k - 1, count, closed)];
            point = tsp_vec3_add_scaled(point, knot, weights[k] / 2);
        }
        point.y = fmaxf(point.y, 0);
        if (tsp_vec3_distance(point, way->points[way->count - 1]) >= ROAD_STEP) {
            way->points[way->count++] = point;
        }
    }
    way->count -=
        closed && tsp_vec3_distance(knots[0], way->points[way->count - 1]) < ROAD_STEP / 2;
}

void lay_out_roads(town *place) {
    sample_spline(&place->ring, true,
                  POINTS({0, 0, -120}, {0, 0, -80}, {0, 0, -40}, {0, 0, 0}, {0, 0, 38}, {0, 0, 72},
                         {0, 1.6F, 105}, {4, 2, 138}, {30, 5, 168}, {75, 10, 181}, {125, 11, 176},
                         {170, 7, 155}, {195, 4, 115}, {202, 3, 72}, {195, 3, 34}, {190, 3, 0},
                         {191, 3, -34}, {198, 6, -78}, {175, 10, -125}, {127, 8, -150},
                         {85, 4, -177}, {38, 1, -182}, {7, 0, -157}));
    lay_out_lanes(&place->ring);
    sample_spline(&place->lane, false,
                  POINTS({-62, 0, 0}, {-30, 0, 0}, {0, 0, 0}, {40, 0, 0}, {80, 0, 0}, {115, 0, 0},
                         {148, 1.8F, -5}, {174, 3, -1}, {189, 3, 0}));
}

/* Adds one quad of a band along the road, from point `index` to the next. In the edges `right` and
 * `left`, X is the offset to the road's left and Y is the height above it. */
static void add_strip(tsp_sketch s, unsigned rgb, const road *way, int index, tsp_vec3 right,
                      tsp_vec3 left) {
    tsp_vec3 corners[4];
    for (int k = 0; k < 4; k++) {
        int at = index + (k == 1 || k == 2);
        tsp_vec3 edge = k < 2 ? right : left;
        corners[k] = tsp_vec3_add_scaled(road_point(way, at), road_left(way, at), edge.x);
        corners[k].y += edge.y;
    }
    tsp_sketch_polygon(s, rgb, corners, 4);
}

/* Models a road's asphalt, gravel verges and lines, leaving gaps where it meets `other`. It is
 * lowered by `depth`, so that the two surfaces do not z-fight there. */
static void build_road(town *place, const road *way, const road *other, float depth) {
    const float half = ROAD_HALF_WIDTH;
    tsp_sketch paving = tsp_sketch_moved(town_sketch(place, LAYER_PAVING), AT(0, -depth, 0), 0);
    tsp_sketch paint = on_layer(place, tsp_sketch_moved(paving, AT(0, 0.02, 0), 0), LAYER_DECALS);
    for (int i = 0; i < way->count - !way->closed; i++) {
        add_strip(paving, ASPHALT, way, i, AT(-half, 0, 0), AT(0, 0, 0));
        add_strip(paving, ASPHALT, way, i, AT(0, 0, 0), AT(half, 0, 0));
        tsp_vec3 middle = tsp_vec3_lerp(road_point(way, i), road_point(way, i + 1), 0.5F);
        float height;
        float junction = road_distance(other, middle.x, middle.z, &height);
        if (junction > half && tsp_vec3_length(middle) > 50) {
            add_strip(paving, GRAVEL, way, i, AT(-half - 1.6, -0.16, 0), AT(-half, 0, 0));
            add_strip(paving, GRAVEL, way, i, AT(half, 0, 0), AT(half + 1.6, -0.16, 0));
        }
        if (junction > 3 * half) {
            add_strip(paint, PAINT, way, i, AT(0.3 - half, 0, 0), AT(0.44 - half, 0, 0));
            add_strip(paint, PAINT, way, i, AT(half - 0.44, 0, 0), AT(half - 0.3, 0, 0));
        }
        if (junction > 3 * half && i % 3 == 0) {
            add_strip(paint, PAINT, way, i, AT(-0.08, 0, 0), AT(0.08, 0, 0));
        }
    }
}

/* Paints the four zebra crossings at the crossroads. */
static void paint_crossings(town *place) {
    for (int arm = 0; arm < 4; arm++) {
        tsp_sketch s =
            tsp_sketch_moved(town_sketch(place, LAYER_DECALS), AT(0, 0, 0), arm * QUARTER_TURN);
        for (int bar = -4; bar < 4; bar++) {
            tsp_builder_plane(tsp_sketch_prepare(s, PAINT, AT(bar + 0.5, 0.02, 9)), 0.55F, 3);
        }
    }
}

/* Adds posts along the open road, which give a sense of speed. */
static void add_marker_posts(town *place) {
    const road *ring = &place->ring;
    for (int i = 0; i < 2 * ring->count; i += 9) {
        tsp_vec3 middle = road_point(ring, i / 2);
        tsp_vec3 foot = tsp_vec3_add_scaled(middle, road_left(ring, i / 2), i % 2 ? 5.8F : -5.8F);
        if (middle.y > 0.1F && river_distance(middle.x, middle.z) > VALLEY_HALF_WIDTH + 5 &&
            fabsf(middle.z) > 8) {
            tsp_sketch s = tsp_sketch_moved(town_sketch(place, LAYER_TRIM), foot, 0);
            tsp_sketch_box(s, PAINT, AT(0, 0.3, 0), AT(0.14, 1.1, 0.14));
            tsp_sketch_box(on_layer(place, s, LAYER_LAMPS), 0xe04030, AT(0, 0.68, 0),
                           AT(0.16, 0.14, 0.16));
        }
    }
}

void build_roads(town *place) {
    build_road(place, &place->ring, &place->lane, 0);
    build_road(place, &place->lane, &place->ring, 0.012F);
    paint_crossings(place);
    add_marker_posts(place);
}
