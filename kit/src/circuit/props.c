/* The models of what stands beside a track. Their footings go well into the ground, which may fall
 * away under them. */
#include "site.h"

#include <stdio.h>

#define STEEL 0xb9bfc6
#define DARK_STEEL 0x4a5058
#define CONCRETE 0xb8b6ae
#define WHITE 0xf4f4f0
#define INK 0x1b1e24
#define GLASS 0x3b6084
#define RED 0xd6342a
#define FOOTING 9.0
#define HALF (MODULE_LENGTH / 2.0)

/* Flat lettering, whose foot is centred on a point. */
static void sketch_label(tsp_sketch s, unsigned rgb, tsp_vec3 foot, double height,
                         const char *text) {
    tsp_sketch_text(tsp_sketch_scaled(tsp_sketch_moved(s, foot, 0), AT(height, height, 1)), rgb,
                    text, 0);
}

/* A block between two heights and two depths, as long as a module. */
static void sketch_slab(tsp_sketch s, unsigned rgb, double low, double high, double front,
                        double back) {
    tsp_sketch_box(s, rgb, AT(0, (low + high) / 2, -(front + back) / 2),
                   AT(MODULE_LENGTH, high - low, back - front));
}

static void sketch_guardrail(tsp_sketch s, bool distant) {
    tsp_sketch_rectangle(tsp_sketch_moved(s, AT(0, 0, -0.1), TSP_PI), 0x8d949c, AT(0, 0.5, 0), 1,
                         1);
    tsp_sketch_rectangle(s, distant ? 0x9aa1a9 : 0x3a4240, AT(0, 0.5, -0.09), 1, 1);
    for (int fold = 0; fold < 6 && !distant; fold++) {
        double low = 0.13 + 0.15 * fold - 0.02 * (fold % 2);
        double in[] = {fold % 2 ? 0 : -0.08, fold % 2 ? -0.08 : 0};
        tsp_sketch_polygon(s, STEEL,
                           POINTS(AT(-0.5, low, in[0]), AT(0.5, low, in[0]),
                                  AT(0.5, low + 0.13, in[1]), AT(-0.5, low + 0.13, in[1])));
    }
    if (!distant) {
        tsp_sketch_box(s, DARK_STEEL, AT(-0.48, 0.52, -0.1), AT(0.04, 1.04, 0.22));
    }
}

static void sketch_tyre_wall(tsp_sketch s, bool distant) {
    tsp_sketch_box(s, distant ? WHITE : 0x303236, AT(0, 0.45, distant ? -0.3 : -0.45),
                   AT(1, 0.98, distant ? 0.6 : 0.3));
    for (int i = 0; i < 5 && !distant; i++) {
        for (int layer = 0; layer < 3; layer++) {
            tsp_sketch tyre = tsp_sketch_scaled(
                tsp_sketch_moved(s, AT(0.2 * i - 0.4, (layer + 0.5) / 3, -0.33), 0),
                AT(0.105, 1, 0.33));
            const tsp_profile_point tread[] = {{0.8F, -0.17F}, {1, 0}, {0.8F, 0.17F}, {0, 0.1F}};
            tsp_builder_lathe(tsp_sketch_prepare(tyre, layer ? WHITE : 0x38393d, AT(0, 0, 0)),
                              tread, layer == 2 ? 4 : 3, 6);
        }
    }
}

static void sketch_fence(tsp_sketch s, bool distant) {
    for (int post = 0; post < 3; post++) {
        double x = 4 * post - 4;
        tsp_sketch_beam(s, DARK_STEEL, AT(x, -2, 0), AT(x, 3.9, 0), 0.11);
        tsp_sketch_beam(s, DARK_STEEL, AT(x, 3.9, 0), AT(x, 4.6, 0.4), 0.09);
    }
    for (int wire = 0; wire < 5 && !distant; wire++) {
        tsp_sketch_box(s, STEEL, AT(0, 1.9 + 0.5 * wire, 0.06), AT(MODULE_LENGTH, 0.025, 0.025));
    }
}

static void sketch_hoarding(tsp_sketch s, int which) {
    static const struct {
        const char *text;
        unsigned ground, letters;
    } adverts[HOARDINGS] = {{"TRUESPIN", 0x15458f, WHITE},
                            {"APEX OIL", 0xf5c518, INK},
                            {"GRIP TYRES", RED, WHITE},
                            {"FULL LOCK", 0x148552, WHITE}};
    sketch_slab(s, adverts[which].ground, 1.4, 3.1, 0, 0.1);
    sketch_label(s, adverts[which].letters, AT(0, 1.68, 0.03), 1.15, adverts[which].text);
    for (int leg = -1; leg <= 1; leg += 2) {
        tsp_sketch_box(s, DARK_STEEL, AT(4 * leg, 0, -0.18), AT(0.15, 6, 0.15));
    }
}

/* A row of spectators, as flat figures. From far away their heads are left out. */
static void sketch_crowd(tsp_sketch s, tsp_vec3 seat, uint64_t *seed, bool distant) {
    static const unsigned shirts[] = {RED,      0xf5c531, 0x2f7fd6, WHITE,
                                      0xf08a2c, 0x3fa860, INK,      0xe66fa0};
    for (int i = 0; i < 17; i++) {
        unsigned shirt = shirts[(int)(tsp_random(seed) * 8)];
        double tall = 0.5 + 0.3 * tsp_random(seed);
        tsp_sketch fan =
            tsp_sketch_moved(s, AT(0.64 * i - 4.9, seat.y, seat.z), 1.6 * tsp_random(seed) - 0.8);
        unsigned skin = tsp_mix_colors(0xf0c8a4, 0x7a4c30, tsp_random(seed));
        if (tsp_random(seed) < 0.85) {
            for (int face = 0; face < 3 - distant; face++) {
                tsp_sketch turned =
                    tsp_sketch_moved(fan, AT(0, 0, 0), distant ? 2 * face - 1 : 1.4 * (face - 1));
                tsp_sketch_rectangle(turned, shirt, AT(0, tall / 2, 0.16), 0.42, tall);
                if (!distant) {
                    tsp_sketch_rectangle(turned, skin, AT(0, tall + 0.14, 0.09), 0.22, 0.26);
                }
            }
        }
    }
}

static void sketch_stand(tsp_sketch s, bool roofed, bool distant) {
    int rows = roofed ? 11 : 7;
    double top = 2 + 0.55 * rows;
    uint64_t seed = (uint64_t)rows;
    sketch_slab(s, roofed ? 0x15458f : RED, -FOOTING, 2.6, 0, 0.2);
    sketch_label(s, WHITE, AT(0, 1.6, 0.03), 0.8, roofed ? "TRUESPIN" : "GRIP TYRES");
    for (int row = 0; row < rows; row++) {
        sketch_slab(s, row % 2 ? CONCRETE : 0xa3a29c, -FOOTING, 2 + 0.55 * row, 0.2 + row,
                    1.2 + row);
        sketch_crowd(s, AT(0, 2 + 0.55 * row, -0.8 - row), &seed, distant);
    }
    sketch_slab(s, WHITE, -FOOTING, top + 0.8, rows + 0.2, rows + 0.5);
    if (roofed) {
        tsp_sketch_prism(s, WHITE, AT(MODULE_LENGTH, 0, 0),
                         POINTS(AT(-HALF, top + 3, -12), AT(-HALF, top + 3.5, -12),
                                AT(-HALF, top + 4.9, 0.5), AT(-HALF, top + 4.7, 0.5)));
        sketch_slab(s, RED, top + 4.5, top + 5.1, -0.6, -0.45);
        for (int side = 0; side < 2; side++) {
            tsp_sketch half = tsp_sketch_mirrored(s, side);
            tsp_sketch_beam(half, STEEL, AT(3, top, -11.4), AT(3, top + 3.1, -11.4), 0.3);
            tsp_sketch_beam(half, STEEL, AT(3, top + 0.6, -11.4), AT(3, top + 4, -4), 0.2);
        }
    }
}

/* A length of the pit lane with two garages and a glazed floor over them, or the control tower. */
static void sketch_pits(tsp_sketch s, int which, bool distant) {
    static const unsigned teams[] = {RED, 0x2f7fd6, 0xf5c531, 0x148552, 0xf08a2c, 0x7a4fc0};
    bool tower = which == GARAGES;
    sketch_slab(s, 0x6c6d72, -FOOTING, 0.02, -0.3, 21);
    sketch_slab(s, WHITE, 0, 0.04, 5, 5.15);
    sketch_slab(s, WHITE, 0, 4.6, 10, 21);
    for (int bay = 0; bay < 2 && !tower; bay++) {
        unsigned team = teams[2 * which + bay];
        tsp_sketch_rectangle(s, INK, AT(6 * bay - 3, 1.6, -9.95), 4.8, 3.2);
        tsp_sketch_box(s, team, AT(6 * bay - 3, 3.5 - 0.5 * bay, -9.9), AT(4.8, 1 + bay, 0.12));
    }
    int floors = tower ? 4 : 1;
    for (int floor = 0; floor < floors; floor++) {
        double low = 4.6 + 3.4 * floor;
        sketch_slab(s, WHITE, low, low + 0.7, 8.6, 21);
        tsp_sketch_box(s, GLASS, AT(0, low + 2, -15.5), AT(MODULE_LENGTH - 0.1, 2.8, 10));
        for (int post = 0; post < 6 && !distant; post++) {
            tsp_sketch_box(s, WHITE, AT(2 * post - 5, low + 2, -10.45), AT(0.14, 2.8, 0.14));
        }
    }
    double roof = 4.6 + 3.4 * floors;
    sketch_slab(s, RED, roof, roof + 1.2, 8.2, 21);
    sketch_label(s, WHITE, AT(0, roof + 0.2, -8.16), 0.8,
                 tower        ? "RACE CONTROL"
                 : which == 1 ? "TRUESPIN"
                              : "");
}

static void sketch_marshal_post(tsp_sketch s) {
    tsp_sketch_box(s, WHITE, AT(0, -1, -1), AT(2, 7, 2));
    tsp_sketch_box(s, GLASS, AT(0, 3, -1), AT(1.9, 1, 1.9));
    tsp_sketch_cone(s, 0xf07a20, AT(0, 3.5, -1), 1.7, 0, 0.8, 4);
    tsp_sketch_rectangle(s, 0xf07a20, AT(0, 2, 0.02), 2, 0.5);
}

static void sketch_board(tsp_sketch s, int metres) {
    char text[12];
    snprintf(text, sizeof text, "%d", metres);
    tsp_sketch_box(s, DARK_STEEL, AT(0, 0, -0.15), AT(0.16, 6, 0.16));
    tsp_sketch_box(s, WHITE, AT(0, 3.1, -0.04), AT(3.2, 1.9, 0.08));
    tsp_sketch_rectangle(s, RED, AT(0, 2.27, 0.03), 3.2, 0.24);
    sketch_label(s, INK, AT(0, 2.65, 0.03), 1.15, text);
}

float tspi_sketch_prop(tsp_sketch s, prop_kind kind, bool distant) {
    if (kind < PROP_GUARDRAIL) {
        tsp_sketch_plant(s, (tsp_plant)kind, distant);
        return 1000;
    }
    if (kind >= PROP_STAND && kind <= PROP_TOWER) {
        if (kind < PROP_GARAGE) {
            sketch_stand(s, kind == PROP_STAND, distant);
        } else {
            sketch_pits(s, (int)kind - PROP_GARAGE, distant);
        }
        return 1000;
    }
    if (kind == PROP_GUARDRAIL) {
        sketch_guardrail(s, distant);
    } else if (kind == PROP_TYRE_WALL) {
        sketch_tyre_wall(s, distant);
    } else if (kind == PROP_CONCRETE_WALL) {
        tsp_sketch_box(s, 0xe4e4df, AT(0, 0.4, -0.2), AT(1, 1.2, 0.4));
    } else if (kind == PROP_FENCE) {
        sketch_fence(s, distant);
    } else if (kind < PROP_STAND) {
        sketch_hoarding(s, (int)kind - PROP_HOARDING);
    } else if (kind == PROP_MARSHAL_POST) {
        sketch_marshal_post(s);
    } else if (kind == PROP_FLAG) {
        tsp_sketch_box(s, STEEL, AT(0.5, 2.5, 0), AT(0.1, 11, 0.1));
        tsp_sketch_box(s, WHITE, AT(-0.1, 5.9, 0), AT(1.1, 4, 0.03));
    } else {
        sketch_board(s, BOARD_SPACING * ((int)kind - PROP_BOARD + 1));
    }
    return 650;
}

void tspi_sketch_gantry(tsp_sketch s, double span, bool chequered) {
    const double low = 6.4;
    const double high = 8.6;
    unsigned banner = chequered ? INK : 0xf5c518;
    tsp_sketch_box(s, banner, AT(0, (low + high) / 2, 0), AT(span, high - low, 0.9));
    for (int face = 0; face < 2; face++) {
        tsp_sketch side = tsp_sketch_moved(s, AT(0, 0, 0), TSP_PI * face);
        tsp_sketch_box(side, chequered ? RED : INK, AT(span / 2, (high + 0.4 - FOOTING) / 2, 0),
                       AT(0.7, high + 0.4 + FOOTING, 1.3));
        sketch_label(side, chequered ? WHITE : INK, AT(0, low + 0.4, 0.49), dmin(1.4, span / 9),
                     chequered ? "TRUESPIN" : "APEX OIL");
        double square = (high - low) / 4;
        for (int column = 0; chequered && 6 + (column + 1) * square < span / 2; column++) {
            for (int i = 0; i < 4; i++) {
                double y = low + (0.5 + column % 2 + (i & 2)) * square;
                tsp_sketch_rectangle(side, WHITE,
                                     AT((i % 2 ? 1 : -1) * (5.8 + column * square), y, 0.49),
                                     square, square);
            }
        }
    }
}
