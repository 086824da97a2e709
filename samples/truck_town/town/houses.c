/* The streets: pavements, lamps, bunting, and rows of houses and shops. A house's frame is at the
 * middle of its front wall, and +Z faces the street. */
#include "plan.h"

#define STOREY_HEIGHT 2.9 /* m */
#define KERB_HEIGHT 0.1
#define IRON 0x2f3a40

static const unsigned wall_colors[] = {0xf0d9a8, 0xe8a184, 0xa9cbd9, 0xf4ead8, 0xc5d8a4,
                                       0xe9bd62, 0xc97a62, 0xe7b9c0, 0x8fb5b0};
static const unsigned roof_colors[] = {0xb5533c, 0xc8693f, 0x5a6472, 0x8f4636, 0xa85a48};
static const unsigned accent_colors[] = {0xd6453a, 0x2f7fb5, 0x2f9470, 0xeeb02e, 0x8b5aa8};

void sketch_roof(tsp_sketch s, unsigned wall, unsigned tiles, tsp_vec3 eaves, double rise) {
    double x = eaves.x;
    double y = eaves.y;
    double z = eaves.z;
    tsp_sketch_prism(s, wall, AT(0, 0, 2 * z),
                     POINTS(AT(-x, y, -z), AT(x, y, -z), AT(0, y + rise, -z)));
    double low = y - 0.45 * rise / x;
    for (int side = 0; side < 2; side++) {
        tsp_sketch_prism(tsp_sketch_mirrored(s, side), tiles, AT(0, 0, 2 * z + 0.7),
                         POINTS(AT(0, y + rise, -z - 0.35), AT(x + 0.45, low, -z - 0.35),
                                AT(x + 0.45, low + 0.25, -z - 0.35),
                                AT(0, y + rise + 0.25, -z - 0.35)));
    }
}

/* Models a window on a wall. About two in three are lit at night. */
static void build_window(town *place, tsp_sketch s, double x, double y, double width,
                         double height) {
    tsp_sketch trim = on_layer(place, s, LAYER_DECALS);
    layer glass = town_random(place, 0, 1) < 0.65 ? LAYER_LIT_WINDOWS : LAYER_WINDOWS;
    tsp_sketch_rectangle(trim, WHITE, AT(x, y, 0.03), width + 0.26, height + 0.26);
    tsp_sketch_rectangle(on_layer(place, s, glass), 0xffffff, AT(x, y, 0.05), width, height);
    tsp_sketch_rectangle(trim, WHITE, AT(x, y, 0.07), 0.07, height);
    tsp_sketch_rectangle(trim, WHITE, AT(x, y + 0.2 * height, 0.07), width, 0.07);
}

static void build_door(town *place, tsp_sketch s, double x, unsigned rgb) {
    tsp_sketch trim = on_layer(place, s, LAYER_DECALS);
    tsp_sketch_rectangle(trim, WHITE, AT(x, 1.2, 0.1), 1.4, 2.4);
    tsp_sketch_rectangle(trim, rgb, AT(x, 1.12, 0.12), 1.08, 2.24);
}

/* Models a shop's door, window and striped awning. */
static void build_shop_front(town *place, tsp_sketch s, double width, unsigned rgb) {
    tsp_sketch trim = on_layer(place, s, LAYER_TRIM);
    build_door(place, s, width / 2 - 1.2, rgb);
    build_window(place, s, -1, 1.55, width - 3.6, 1.5);
    int stripes = 2 * (int)(width / 1.3) + 1;
    double stripe = (width - 0.6) / stripes;
    for (int i = 0; i < stripes; i++) {
        double x = stripe * (i - stripes / 2.0);
        tsp_sketch_prism(trim, i % 2 ? WHITE : rgb, AT(stripe, 0, 0),
                         POINTS(AT(x, 3.15, 0), AT(x, 2.6, 1.3), AT(x, 2.38, 1.3), AT(x, 3, 0)));
    }
}

/* Models a row of windows on each floor of a wall, from `from_floor` up. `flowers` adds window
 * boxes above the ground floor. */
static void build_window_rows(town *place, tsp_sketch s, double width, int from_floor, int floors,
                              bool flowers) {
    int bays = (int)(width / 2.5);
    for (int floor = from_floor; floor < floors; floor++) {
        for (int bay = 0; bay < bays; bay++) {
            double x = width * ((bay + 0.5) / bays - 0.5);
            double y = STOREY_HEIGHT * floor + 1.75;
            build_window(place, s, x, y, 1, 1.35);
            if (flowers && floor == 1) {
                tsp_sketch_box(on_layer(place, s, LAYER_TRIM), bay % 2 ? 0xe0506a : 0xe8743c,
                               AT(x, y - 0.78, 0.15), AT(1.2, 0.24, 0.3));
            }
        }
    }
}

/* Models a house or a shop, with random colours, depth and roof. */
static void build_house(town *place, tsp_sketch s, double width, int floors, bool shop) {
    unsigned wall = ANY_OF(place, wall_colors);
    unsigned tiles = ANY_OF(place, roof_colors);
    unsigned accent = ANY_OF(place, accent_colors);
    double depth = town_random(place, 8, 9.5);
    double height = STOREY_HEIGHT * floors + 0.5;
    tsp_sketch middle = tsp_sketch_moved(s, AT(0, 0, -depth / 2), 0);
    tsp_sketch_box(middle, wall, AT(0, height / 2, 0), AT(width, height, depth));
    tsp_sketch_box(on_layer(place, middle, LAYER_TRIM), tsp_mix_colors(wall, 0x55504a, 0.55),
                   AT(0, 0.1, 0), AT(width + 0.14, 1, depth + 0.14));
    bool gabled = town_random(place, 0, 1) < 0.55;
    double rise = 0.45 * (gabled ? width : depth);
    if (gabled) {
        sketch_roof(middle, wall, tiles, AT(width / 2, height, depth / 2), rise);
        build_window(place, s, 0, height + 1.1, 0.8, 0.9);
    } else {
        sketch_roof(tsp_sketch_moved(middle, AT(0, 0, 0), QUARTER_TURN), wall, tiles,
                    AT(depth / 2, height, width / 2), rise);
    }
    tsp_sketch_box(on_layer(place, middle, LAYER_TRIM), 0x9a5c48,
                   AT(0.22 * width, height + 0.75 * rise, -1.2), AT(0.8, 0.8 * rise, 0.8));

    if (shop) {
        build_shop_front(place, s, width, accent);
    } else {
        build_door(place, s, 0, accent);
        build_window(place, s, -0.31 * width, 1.75, 1.3, 1.35);
        build_window(place, s, 0.31 * width, 1.75, 1.3, 1.35);
    }
    build_window_rows(place, s, width, 1, floors, town_random(place, 0, 1) < 0.5);
    for (int side = 1; side < 4; side++) {
        tsp_sketch turned = tsp_sketch_moved(middle, AT(0, 0, 0), side * QUARTER_TURN);
        build_window_rows(place,
                          tsp_sketch_moved(turned, AT(0, 0, (side % 2 ? width : depth) / 2), 0),
                          0.75 * (side % 2 ? depth : width), 0, floors, false);
    }
}

/* Models a row of houses from one point to another, facing to the right of that line. Near the
 * crossroads they are shops that stand close together. Further out they are cottages with trees
 * between them. */
static void build_house_row(town *place, tsp_vec3 from, tsp_vec3 to) {
    tsp_vec3 way = tsp_vec3_normalize(tsp_vec3_sub(to, from));
    tsp_sketch line =
        tsp_sketch_moved(town_sketch(place, LAYER_SOLID), from, atan2f(-way.z, way.x));
    double length = tsp_vec3_distance(from, to);
    double done = 0;
    while (done + 7 < length) {
        double width = fmin(town_random(place, 7.2, 9.6), length - done);
        bool central =
            tsp_vec3_length(tsp_vec3_add_scaled(from, way, (float)(done + width / 2))) < 48;
        int floors = (int)town_random(place, 0.3, 1.8) + (central ? 2 : 1);
        build_house(place, tsp_sketch_moved(line, AT(done + width / 2, 0, central ? 0 : -1.5), 0),
                    width, floors, central);
        done += width + (central ? 0.5 : 5);
        if (!central && done < length) {
            add_plant(place, town_random(place, 0, 1) < 0.4 ? TSP_PLANT_MAPLE : TSP_PLANT_OAK,
                      tsp_mat4_point(&line.frame, AT(done - 2.5, 0, -1.4)), 0.8);
        }
    }
}

void add_street_lamp(town *place, tsp_sketch s) {
    tsp_sketch iron = on_layer(place, s, LAYER_TRIM);
    tsp_sketch_box(on_layer(place, s, LAYER_INVISIBLE), IRON, AT(0, 2, 0), AT(0.2, 4, 0.2));
    tsp_sketch_cone(iron, IRON, AT(0, 0, 0), 0.17, 0.1, 1.1, 6);
    tsp_sketch_cone(iron, IRON, AT(0, 1.1, 0), 0.07, 0.055, 4.3, 6);
    tsp_sketch_beam(iron, IRON, AT(0, 5.3, 0), AT(0, 5.5, 1.1), 0.07);
    tsp_sketch_cone(iron, IRON, AT(0, 5.3, 1.1), 0.38, 0, 0.3, 6);
    tsp_sketch_cone(on_layer(place, s, LAYER_LAMPS), 0xffe9b8, AT(0, 4.95, 1.1), 0.15, 0.27, 0.35,
                    6);
    if (place->lamp_count < MAX_LAMPS) {
        place->lamps[place->lamp_count++] = tsp_mat4_point(&s.frame, AT(0, 4.9, 1.1));
    }
}

/* Models a string of flags across the street. */
static void build_bunting(town *place, tsp_sketch s) {
    enum {
        FLAGS = 24
    };
    tsp_vec3 last = AT(-9, 6.2, 0);
    for (int flag = 1; flag <= FLAGS; flag++) {
        double across = 2.0 * flag / FLAGS - 1;
        tsp_vec3 next = AT(9 * across, 5.3 + 0.9 * across * across, 1.5 + 1.5 * across);
        tsp_vec3 tip = tsp_vec3_add(tsp_vec3_lerp(last, next, 0.5F), AT(0, -0.6, 0));
        tsp_sketch_prism(on_layer(place, s, LAYER_TRIM),
                         accent_colors[flag % COUNT_OF(accent_colors)], AT(0, 0, 0.01),
                         POINTS(last, tip, next));
        last = next;
    }
}

/* Models the pavements, kerbs and lamps of the street that leaves the crossroads at that
 * heading. */
static void build_street(town *place, double heading, double length) {
    tsp_sketch arm = tsp_sketch_moved(town_sketch(place, LAYER_PAVING), AT(0, 0, 0), heading);
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(arm, side);
        double start = side ? 9 : ROAD_HALF_WIDTH; /* so that each corner is paved once */
        tsp_sketch_box(s, 0xc4bcae, AT(6.9, KERB_HEIGHT - 0.2, (start + length) / 2),
                       AT(4.2, 0.4, length - start));
        tsp_sketch_box(s, 0xdcd7cc, AT(4.6, KERB_HEIGHT - 0.19, (4.5 + length) / 2),
                       AT(0.3, 0.4, length - 4.5));
        for (int z = 13 + 12 * side; z < length; z += 24) {
            add_street_lamp(place, tsp_sketch_moved(s, AT(5.4, KERB_HEIGHT, z), -QUARTER_TURN));
        }
    }
}

void build_streets(town *place) {
    build_street(place, 0, 70);
    build_street(place, QUARTER_TURN, 110);
    build_street(place, 2 * QUARTER_TURN, 92);
    build_street(place, 3 * QUARTER_TURN, 56);
    build_house_row(place, AT(9, 0, -90), AT(9, 0, -9));
    build_house_row(place, AT(9, 0, 44), AT(9, 0, 69));
    build_house_row(place, AT(-9, 0, 69), AT(-9, 0, 9));
    build_house_row(place, AT(-9, 0, -9), AT(-9, 0, -90));
    build_house_row(place, AT(20, 0, -9), AT(108, 0, -9));
    build_house_row(place, AT(108, 0, 9), AT(46, 0, 9));
    build_house_row(place, AT(-54, 0, -9), AT(-20, 0, -9));
    build_house_row(place, AT(-20, 0, 9), AT(-54, 0, 9));
    for (int z = -42; z < -15; z += 12) {
        build_bunting(place, tsp_sketch_moved(town_sketch(place, LAYER_TRIM), AT(0, 0, z), 0));
    }
}
