/* Roads: curves through a few points, and their asphalt, verges and paint. */
#include "plan.h"

#include "base/scalar.h"

#define ASPHALT 0x56585f
#define GRAVEL 0xb3a583
#define PAINT 0xf2efe6

static int wrap(int index, int count, bool closed) {
    return closed           ? (index % count + count) % count
           : index < 0      ? 0
           : index >= count ? count - 1
                            : index;
}

tsp_vec3 road_point(const road *way, int index) {
    return way->points[wrap(index, way->count, way->closed)];
}

tsp_vec3 road_left(const road *way, int index) {
    tsp_vec3 ahead = tsp_vec3_sub(road_point(way, index + 1), road_point(way, index - 1));
    return tsp_vec3_normalize(AT(ahead.z, 0, -ahead.x));
}

int road_nearest(const road *way, tsp_vec3 point) {
    int nearest = 0;
    float least = INFINITY;
    for (int i = 0; i < way->count;) {
        float x = way->points[i].x - point.x;
        float z = way->points[i].z - point.z;
        float distance = sqrtf(x * x + z * z);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
        i += 1 + (int)fminf((distance - least) / ROAD_STEP,
                            MAX_ROAD_POINTS); /* none between is nearer */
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

/* A Catmull-Rom curve, walked in small steps and marked every ROAD_STEP. */
static void lay_out(road *way, bool closed, const tsp_vec3 *knots, size_t knot_count) {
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
            tsp_vec3 knot = knots[wrap(step / STEPS + k - 1, count, closed)];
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
    lay_out(&place->ring, true,
            POINTS({0, 0, -120}, {0, 0, -80}, {0, 0, -40}, {0, 0, 0}, {0, 0, 38}, {0, 0, 72},
                   {0, 1.6F, 105}, {4, 2, 138}, {30, 5, 168}, {75, 10, 181}, {125, 11, 176},
                   {170, 7, 155}, {195, 4, 115}, {202, 3, 72}, {195, 3, 34}, {190, 3, 0},
                   {191, 3, -34}, {198, 6, -78}, {175, 10, -125}, {127, 8, -150}, {85, 4, -177},
                   {38, 1, -182}, {7, 0, -157}));
    lay_out(&place->lane, false,
            POINTS({-62, 0, 0}, {-30, 0, 0}, {0, 0, 0}, {40, 0, 0}, {80, 0, 0}, {115, 0, 0},
                   {148, 1.8F, -5}, {174, 3, -1}, {189, 3, 0}));
}

/* One step of a band along a road; X is to the road's left and Y above it. */
static void strip(sketch s, unsigned rgb, const road *way, int index, tsp_vec3 right,
                  tsp_vec3 left) {
    tsp_vec3 corners[4];
    for (int k = 0; k < 4; k++) {
        int at = index + (k == 1 || k == 2);
        tsp_vec3 edge = k < 2 ? right : left;
        corners[k] = tsp_vec3_add_scaled(road_point(way, at), road_left(way, at), edge.x);
        corners[k].y += edge.y;
    }
    sketch_face(s, rgb, corners, 4);
}

static void build_road(town *place, const road *way, const road *other, float sunk) {
    const float half = ROAD_HALF_WIDTH;
    sketch paving = sketch_moved(town_sketch(place, LAYER_PAVING), AT(0, -sunk, 0), 0);
    sketch paint = on_layer(place, sketch_moved(paving, AT(0, 0.02, 0), 0), LAYER_DECALS);
    for (int i = 0; i < way->count - !way->closed; i++) {
        strip(paving, ASPHALT, way, i, AT(-half, 0, 0), AT(0, 0, 0));
        strip(paving, ASPHALT, way, i, AT(0, 0, 0), AT(half, 0, 0));
        tsp_vec3 middle = tsp_vec3_lerp(road_point(way, i), road_point(way, i + 1), 0.5F);
        float height;
        float junction = road_distance(other, middle.x, middle.z, &height);
        if (junction > half && tsp_vec3_length(middle) > 50) {
            strip(paving, GRAVEL, way, i, AT(-half - 1.6, -0.16, 0), AT(-half, 0, 0));
            strip(paving, GRAVEL, way, i, AT(half, 0, 0), AT(half + 1.6, -0.16, 0));
        }
        if (junction > 3 * half) {
            strip(paint, PAINT, way, i, AT(0.3 - half, 0, 0), AT(0.44 - half, 0, 0));
            strip(paint, PAINT, way, i, AT(half - 0.44, 0, 0), AT(half - 0.3, 0, 0));
        }
        if (junction > 3 * half && i % 3 == 0) {
            strip(paint, PAINT, way, i, AT(-0.08, 0, 0), AT(0.08, 0, 0));
        }
    }
}

static void paint_crossings(town *place) {
    for (int arm = 0; arm < 4; arm++) {
        sketch s = sketch_moved(town_sketch(place, LAYER_DECALS), AT(0, 0, 0), arm * QUARTER_TURN);
        for (int bar = -4; bar < 4; bar++) {
            tsp_builder_plane(sketch_pen(s, PAINT, AT(bar + 0.5, 0.02, 9)), 0.55F, 3);
        }
    }
}

/* Marker posts along the open road, which give a sense of speed. */
static void plant_posts(town *place) {
    const road *ring = &place->ring;
    for (int i = 0; i < 2 * ring->count; i += 9) {
        tsp_vec3 middle = road_point(ring, i / 2);
        tsp_vec3 foot = tsp_vec3_add_scaled(middle, road_left(ring, i / 2), i % 2 ? 5.8F : -5.8F);
        if (middle.y > 0.1F && river_distance(middle.x, middle.z) > VALLEY + 5 &&
            fabsf(middle.z) > 8) {
            sketch s = sketch_moved(town_sketch(place, LAYER_TRIM), foot, 0);
            sketch_box(s, PAINT, AT(0, 0.3, 0), AT(0.14, 1.1, 0.14));
            sketch_box(on_layer(place, s, LAYER_LAMPS), 0xe04030, AT(0, 0.68, 0),
                       AT(0.16, 0.14, 0.16));
        }
    }
}

void build_roads(town *place) {
    build_road(place, &place->ring, &place->lane, 0);
    build_road(place, &place->lane, &place->ring, 0.012F);
    paint_crossings(place);
    plant_posts(place);
}
