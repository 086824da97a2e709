/* Where the ring road crosses the river: stone arches by the town, and red steel further out. */
#include "plan.h"

#define STONE 0xc2b49c
#define DARK_STONE 0x9c907e
#define STEEL 0xc8402e
#define EDGE (ROAD_HALF_WIDTH + 0.9F) /* m from the road's middle to a parapet */

typedef struct span {
    const road *way;
    int first;
    int count; /* of steps */
} span;

static tsp_vec3 beside(span bridge, int step, float left, double up) {
    int index = bridge.first + step;
    tsp_vec3 point =
        tsp_vec3_add_scaled(road_point(bridge.way, index), road_left(bridge.way, index), left);
    return AT(point.x, point.y + up, point.z);
}

/* A wall along one step, from a `bottom` at each end up to `top`. */
static void wall(sketch s, unsigned rgb, span bridge, int step, float left, float width,
                 const double bottom[2], double top) {
    float from = left - width / 2;
    sketch_slab(s, rgb, tsp_vec3_scale(road_left(bridge.way, bridge.first + step), width),
                POINTS(beside(bridge, step, from, bottom[0]),
                       beside(bridge, step + 1, from, bottom[1]),
                       beside(bridge, step + 1, from, top), beside(bridge, step, from, top)));
}

static void stone_bridge(town *place, span bridge) {
    sketch s = town_sketch(place, LAYER_SOLID);
    for (int step = 0; step < bridge.count; step++) {
        double soffit[2];
        for (int end = 0; end < 2; end++) {
            double across = fabs(step + end - bridge.count / 2.0) / 4;
            soffit[end] = across < 1 ? -5.5 + 4.9 * sqrt(1 - across * across) : -5.5;
        }
        wall(s, DARK_STONE, bridge, step, 0, 2 * EDGE, soffit, -0.12);
        for (int side = -1; side <= 1; side += 2) {
            float left = (float)side * EDGE;
            wall(s, sketch_mix(STONE, DARK_STONE, town_random(place, 0, 0.4)), bridge, step, left,
                 0.5F, soffit, 0.8);
            wall(s, 0xddd3c0, bridge, step, left, 0.7F, (double[]){0.8, 0.8}, 0.95);
        }
    }
    for (int post = 0; post < 6; post++) {
        int step = post / 2 * bridge.count / 2;
        sketch pier = sketch_moved(s, beside(bridge, step, post % 2 ? EDGE : -EDGE, 0),
                                   post % 2 ? -QUARTER_TURN : QUARTER_TURN);
        sketch_box(pier, STONE, AT(0, 0.4, 0), AT(1, 1.6, 1));
        add_street_lamp(place, pier);
    }
}

static void steel_bridge(town *place, span bridge) {
    sketch s = town_sketch(place, LAYER_SOLID);
    for (int step = 0; step < bridge.count; step++) {
        double rise = 9 * sin(TSP_PI * step / bridge.count);
        double next = 9 * sin(TSP_PI * (step + 1) / bridge.count);
        wall(s, 0x6b6f78, bridge, step, 0, 2 * EDGE, (double[]){-0.9, -0.9}, -0.12);
        for (int side = -1; side <= 1; side += 2) {
            float left = (float)side * EDGE;
            tsp_vec3 top = beside(bridge, step, left, rise);
            wall(s, STEEL, bridge, step, left, 0.4F, (double[]){-1.1, -1.1}, 0.7);
            sketch_beam(s, STEEL, top, beside(bridge, step + 1, left, next), 0.6);
            sketch_beam(on_layer(place, s, LAYER_TRIM), 0xe8e4dc, beside(bridge, step, left, -0.5),
                        top, 0.1);
        }
        if (rise > 6.5 && next > 6.5) {
            float left = step % 2 ? EDGE : -EDGE;
            sketch_beam(s, STEEL, beside(bridge, step, left, rise),
                        beside(bridge, step + 1, -left, next), 0.3);
        }
    }
}

void build_bridges(town *place) {
    span bridge = {.way = &place->ring};
    bool first = true;
    for (int i = 0; i < place->ring.count; i++) {
        if (river_distance(place->ring.points[i].x, place->ring.points[i].z) < VALLEY) {
            bridge.first = bridge.count++ == 0 ? i : bridge.first;
        } else if (bridge.count > 0) {
            (first ? stone_bridge : steel_bridge)(place, bridge);
            first = false;
            bridge.count = 0;
        }
    }
}
