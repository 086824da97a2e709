/* The square and its church, the farm, the two windmills, and the town's name on the hill. */
#include "plan.h"

#define STONE 0xd9cbb0
#define COPPER 0x4f9c8c
#define TIMBER 0x6b4a35

static void build_clock_face(town *place, tsp_sketch s) {
    tsp_sketch dial =
        tsp_sketch_turned(on_layer(place, s, LAYER_LAMPS), AT(0, 0, 0), AT(1, 0, 0), QUARTER_TURN);
    tsp_sketch trim = on_layer(place, s, LAYER_DECALS);
    tsp_sketch_cone(dial, 0xfff6dc, AT(0, 0, 0), 1.6, 1.6, 0.1, 16);
    tsp_sketch_beam(trim, 0x2a2a30, AT(0, 0, 0.1), AT(1.1, 0.65, 0.1), 0.14);
    tsp_sketch_beam(trim, 0x2a2a30, AT(0, 0, 0.1), AT(-0.7, 0.5, 0.1), 0.2);
}

static void build_church(town *place, tsp_sketch s) {
    tsp_sketch nave = tsp_sketch_moved(s, AT(0, 0, -11), 0);
    tsp_sketch_box(nave, STONE, AT(0, 4, 0), AT(11, 8.4, 17));
    sketch_roof(nave, STONE, 0x5a6472, AT(5.5, 8.2, 8.5), 5.5);
    tsp_sketch_box(s, STONE, AT(0, 10.5, 0), AT(6, 21.4, 6));
    tsp_sketch_cone(s, COPPER, AT(0, 21.4, 0), 4.2, 0, 11, 4);
    tsp_sketch_blob(s, 0xf0c040, AT(0, 32.4, 0), AT(0.4, 0.4, 0.4), 1);
    for (int y = 7; y < 22; y += 7) {
        tsp_sketch_box(s, WHITE, AT(0, y + 0.2, 0), AT(6.5, 0.45, 6.5));
    }
    tsp_sketch_rectangle(on_layer(place, s, LAYER_DECALS), TIMBER, AT(0, 2, 3.04), 2.4, 4);
    for (int side = 0; side < 4; side++) {
        tsp_sketch face = tsp_sketch_moved(s, AT(0, 0, 0), side * QUARTER_TURN);
        build_clock_face(place, tsp_sketch_moved(face, AT(0, 17.8, 3), 0));
        tsp_sketch_rectangle(on_layer(place, face, LAYER_WINDOWS), 0xffffff, AT(0, 10.7, 3.04), 1.2,
                             3.4);
    }
    for (int i = 0; i < 8; i++) {
        tsp_sketch flank = tsp_sketch_moved(nave, AT(0, 0, 0), (i < 4 ? 1 : -1) * QUARTER_TURN);
        tsp_sketch_rectangle(on_layer(place, flank, LAYER_LIT_WINDOWS), 0xffffff,
                             AT(3.8 * (i % 4 - 1.5), 4.6, 5.54), 1.3, 4);
    }
}

/* Models the town square, with its fountain, church and trees. */
static void build_square(town *place) {
    tsp_sketch s = tsp_sketch_moved(town_sketch(place, LAYER_SOLID), AT(25, 0, 25), 0);
    for (int tile = 0; tile < 64; tile++) {
        int row = tile / 8;
        tsp_sketch_box(on_layer(place, s, LAYER_PAVING), (tile + row) % 2 ? 0xd8c6a6 : 0xc9ab8a,
                       AT(4 * (tile % 8) - 14, -0.1, 4 * row - 14), AT(4, 0.4, 4));
    }
    tsp_sketch fountain = tsp_sketch_moved(s, AT(-4, 0, -4), 0);
    tsp_sketch_cone(fountain, STONE, AT(0, 0, 0), 3.6, 3.6, 0.75, 12);
    tsp_sketch_cone(on_layer(place, fountain, LAYER_WATER), 0x58b0cf, AT(0, 0.7, 0), 3.2, 3.2, 0.08,
                    12);
    tsp_sketch_cone(fountain, STONE, AT(0, 0.7, 0), 0.6, 0.3, 1.5, 8);
    tsp_sketch_cone(fountain, STONE, AT(0, 2.2, 0), 0.4, 1.5, 0.45, 12);
    tsp_sketch_cone(on_layer(place, fountain, LAYER_WATER), 0xa8def0, AT(0, 2.65, 0), 0.5, 0, 1.5,
                    6);
    build_church(place, tsp_sketch_moved(s, AT(11, 0, 11), -1.5 * QUARTER_TURN));
    for (int i = 0; i < 3; i++) {
        add_plant(place, TSP_PLANT_MAPLE, AT(12, 0, 24 + 7 * i), 0.8);
        add_plant(place, TSP_PLANT_OAK, AT(26 + 7 * i, 0, 12), 0.8);
    }
}

/* Models a barn and a silo, and adds hay bales as props. */
static void build_farm(town *place) {
    tsp_sketch s =
        tsp_sketch_moved(town_sketch(place, LAYER_SOLID), land_at(place, 155, -45), QUARTER_TURN);
    tsp_sketch trim = on_layer(place, s, LAYER_DECALS);
    tsp_sketch_box(s, 0xb5382e, AT(0, 2.3, 0), AT(12, 6.4, 18));
    sketch_roof(s, 0xb5382e, 0x5a6472, AT(6, 5.5, 9), 4.5);
    for (int side = 0; side < 2; side++) {
        tsp_sketch leaf = tsp_sketch_mirrored(trim, side);
        tsp_sketch_beam(leaf, WHITE, AT(2.4, 0, 9), AT(2.4, 4.4, 9), 0.28);
        tsp_sketch_beam(leaf, WHITE, AT(2.4, 0, 9), AT(-2.4, 4.3, 9), 0.22);
        tsp_sketch_beam(leaf, WHITE, AT(0, 4.3, 9), AT(2.5, 4.3, 9), 0.28);
    }
    tsp_sketch_cone(s, 0xc8ccd0, AT(10, -1, -3), 2.8, 2.8, 12, 12);
    tsp_sketch_cone(s, 0xb5382e, AT(10, 11, -3), 3.1, 0, 2.4, 12);
    for (int bale = 0; bale < 5; bale++) {
        add_prop(place, PROP_BALE, land_at(place, 168 + bale % 2 * 2, -58 + 2.2 * bale));
    }
}

/* Models a small, fast windmill on a lattice tower. */
static void build_farm_windmill(town *place, tsp_sketch s) {
    for (int leg = 0; leg < 4; leg++) {
        tsp_sketch side = tsp_sketch_moved(s, AT(0, 0, 0), leg * QUARTER_TURN);
        tsp_sketch_beam(side, 0x8a9096, AT(1.3, -0.5, 1.3), AT(0.15, 8, 0.15), 0.14);
        for (int brace = 0; brace < 4; brace++) {
            double low = 1.23 - 0.27 * brace;
            tsp_sketch_beam(on_layer(place, side, LAYER_TRIM), 0x8a9096, AT(low, 2 * brace, low),
                            AT(0.27 - low, 2 * brace + 2, low - 0.27), 0.07);
        }
    }
    tsp_sketch_beam(s, 0x8a9096, AT(0, 8.2, 0.8), AT(0, 8.2, -2), 0.2);
    tsp_sketch_prism(s, 0xd6453a, AT(0.05, 0, 0),
                     POINTS(AT(0, 8.2, -1.4), AT(0, 7.5, -3.2), AT(0, 8.9, -3.2)));
    add_rotor(place, ROTOR_WINDMILL, tsp_sketch_moved(s, AT(0, 8.2, 0.9), 0));
}

/* Models the large, slow windmill on the hill. */
static void build_tower_mill(town *place, tsp_sketch s) {
    tsp_sketch_cone(s, 0x9a5c48, AT(0, -3, 0), 5.4, 4.8, 7, 8);
    tsp_sketch_cone(s, TIMBER, AT(0, 4, 0), 6.2, 6.2, 0.3, 8);
    tsp_sketch_cone(s, WHITE, AT(0, 4.3, 0), 4.4, 2.7, 10, 8);
    tsp_sketch_cone(s, 0x4a4f58, AT(0, 14.3, 0), 3.2, 2.4, 1.8, 8);
    tsp_sketch_cone(s, 0x4a4f58, AT(0, 16.1, 0), 2.4, 0, 1.5, 8);
    tsp_sketch_box(s, TIMBER, AT(0, 1.2, 4.6), AT(1.5, 2.6, 0.4));
    tsp_sketch_box(on_layer(place, s, LAYER_LIT_WINDOWS), 0xffffff, AT(0, 8, 3.4),
                   AT(0.9, 1.3, 0.5));
    add_rotor(place, ROTOR_MILL, tsp_sketch_turned(s, AT(0, 15.2, 3.9), AT(1, 0, 0), -0.14));
}

static void build_hill_sign(town *place) {
    tsp_sketch s =
        tsp_sketch_moved(town_sketch(place, LAYER_LAMPS), land_at(place, 5, 222), TSP_PI);
    tsp_sketch_text(tsp_sketch_scaled(tsp_sketch_moved(s, AT(0, 4.5, 0), 0), AT(10, 10, 10)), WHITE,
                    "TRUCK TOWN", 0.08);
    for (int x = -38; x < 40; x += 8) {
        tsp_sketch_box(on_layer(place, s, LAYER_SOLID), TIMBER, AT(x, 0, -0.7), AT(0.4, 14, 0.4));
    }
}

void build_landmarks(town *place) {
    tsp_sketch s = town_sketch(place, LAYER_SOLID);
    build_square(place);
    build_farm(place);
    build_farm_windmill(place, tsp_sketch_moved(s, land_at(place, -13, 84), 2.8));
    build_tower_mill(place, tsp_sketch_moved(s, land_at(place, 100, 206), 3.9));
    build_hill_sign(place);
}
