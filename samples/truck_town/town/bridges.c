/* The ring road's two bridges over the river: a stone arch by the town, and a steel arch further
 * out. */
#include "plan.h"

#define STONE 0xc2b49c
#define DARK_STONE 0x9c907e
#define STEEL 0xc8402e
#define PARAPET_OFFSET (ROAD_HALF_WIDTH + 0.9F) /* m from the road's middle to a parapet */

/* The stretch of road that a bridge carries. */
typedef struct span {
    const road *way;
    int first; /* the index of its first road point */
    int count; /* its length, in steps from one road point to the next */
} span;

/* Returns the point `left` metres to the left of the road's centre and `up` metres above it, at a
 * step of the bridge. */
static tsp_vec3 bridge_point(span bridge, int step, float left, double up) {
    int index = bridge.first + step;
    tsp_vec3 point =
        tsp_vec3_add_scaled(road_point(bridge.way, index), road_left(bridge.way, index), left);
    return AT(point.x, point.y + up, point.z);
}

/* Models a wall along one step of the bridge. `bottom` has the height of its lower edge at each
 * end, and `top` that of its upper edge, relative to the road. */
static void build_wall(tsp_sketch s, unsigned rgb, span bridge, int step, float left, float width,
                       const double bottom[2], double top) {
    float from = left - width / 2;
    tsp_sketch_prism(s, rgb, tsp_vec3_scale(road_left(bridge.way, bridge.first + step), width),
                     POINTS(bridge_point(bridge, step, from, bottom[0]),
                            bridge_point(bridge, step + 1, from, bottom[1]),
                            bridge_point(bridge, step + 1, from, top),
                            bridge_point(bridge, step, from, top)));
}

static void build_stone_bridge(town *place, span bridge) {
    tsp_sketch s = town_sketch(place, LAYER_SOLID);
    for (int step = 0; step < bridge.count; step++) {
        double underside[2];
        for (int end = 0; end < 2; end++) {
            double across = fabs(step + end - bridge.count / 2.0) / 4;
            underside[end] = across < 1 ? -5.5 + 4.9 * sqrt(1 - across * across) : -5.5;
        }
        build_wall(s, DARK_STONE, bridge, step, 0, 2 * PARAPET_OFFSET, underside, -0.12);
        for (int side = -1; side <= 1; side += 2) {
            float left = (float)side * PARAPET_OFFSET;
            build_wall(s, tsp_mix_colors(STONE, DARK_STONE, town_random(place, 0, 0.4)), bridge,
                       step, left, 0.5F, underside, 0.8);
            build_wall(s, 0xddd3c0, bridge, step, left, 0.7F, (double[]){0.8, 0.8}, 0.95);
        }
    }
    for (int post = 0; post < 6; post++) {
        int step = post / 2 * bridge.count / 2;
        tsp_sketch pier = tsp_sketch_moved(
            s, bridge_point(bridge, step, post % 2 ? PARAPET_OFFSET : -PARAPET_OFFSET, 0),
            post % 2 ? -QUARTER_TURN : QUARTER_TURN);
        tsp_sketch_box(pier, STONE, AT(0, 0.4, 0), AT(1, 1.6, 1));
        add_street_lamp(place, pier);
    }
}

static void build_steel_bridge(town *place, span bridge) {
    tsp_sketch s = town_sketch(place, LAYER_SOLID);
    for (int step = 0; step < bridge.count; step++) {
        double rise = 9 * sin(TSP_PI * step / bridge.count);
        double next = 9 * sin(TSP_PI * (step + 1) / bridge.count);
        build_wall(s, 0x6b6f78, bridge, step, 0, 2 * PARAPET_OFFSET, (double[]){-0.9, -0.9}, -0.12);
        for (int side = -1; side <= 1; side += 2) {
            float left = (float)side * PARAPET_OFFSET;
            tsp_vec3 top = bridge_point(bridge, step, left, rise);
            build_wall(s, STEEL, bridge, step, left, 0.4F, (double[]){-1.1, -1.1}, 0.7);
            tsp_sketch_beam(s, STEEL, top, bridge_point(bridge, step + 1, left, next), 0.6);
            tsp_sketch_beam(on_layer(place, s, LAYER_TRIM), 0xe8e4dc,
                            bridge_point(bridge, step, left, -0.5), top, 0.1);
        }
        if (rise > 6.5 && next > 6.5) {
            float left = step % 2 ? PARAPET_OFFSET : -PARAPET_OFFSET;
            tsp_sketch_beam(s, STEEL, bridge_point(bridge, step, left, rise),
                            bridge_point(bridge, step + 1, -left, next), 0.3);
        }
    }
}

/* Builds a bridge under each stretch of the ring road that lies in the river's valley. */
void build_bridges(town *place) {
    span bridge = {.way = &place->ring};
    bool first = true;
    for (int i = 0; i < place->ring.count; i++) {
        if (river_distance(place->ring.points[i].x, place->ring.points[i].z) < VALLEY_HALF_WIDTH) {
            bridge.first = bridge.count++ == 0 ? i : bridge.first;
        } else if (bridge.count > 0) {
            (first ? build_stone_bridge : build_steel_bridge)(place, bridge);
            first = false;
            bridge.count = 0;
        }
    }
}
