/* The bodies of the van, the sports car, the rally car and the motorcycle. */
#include "coachwork.h"

static void build_van(body_kit *kit) {
    tspi_build_hull(kit, SECTIONS({-2.22, 0.87, 0.42, 1.14, 0}, {-2.1, 0.935, 0.3, 1.16, 0},
                                  {-2.05, 0.935, 0.3, 1.16, 0.55}, {1.2, 0.935, 0.3, 1.16, 0.55},
                                  {1.25, 0.935, 0.3, 1.16, 0}, {1.9, 0.93, 0.3, 1.08, 0},
                                  {2.1, 0.88, 0.33, 1, 0}, {2.18, 0.8, 0.38, 0.9, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.83, 1.13, -2.14), AT(0.76, 1.84, -2.04),
                                  AT(0.74, 1.84, 0.92), AT(0.84, 1.13, 1.36), 3, CREAM});
    tspi_build_lamps(kit, 0.22, true);
    tspi_build_bumper(kit, CHROME, AT(0, 0.42, 2.19), 1.82);
    tspi_build_bumper(kit, CHROME, AT(0, 0.44, -2.22), 1.86);
    tsp_sketch_rounded_box(kit->trim, 0x9a6a44, AT(0, 0.95, -0.95), AT(1.45, 0.7, 0.16));
    for (int bar = 0; bar < 4; bar++) {
        tsp_sketch_box(kit->trim, RUBBER, AT(0, 0.62 + 0.07 * bar, 2.18), AT(0.78, 0.035, 0.03));
        tsp_sketch_box(kit->trim, 0x9a6a44, AT(0, 2, -1.8 + 0.6 * bar), AT(1.4, 0.04, 0.09));
    }
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_box(s, CREAM, AT(0.935, 0.92, -0.12), AT(0.02, 0.09, 3.9));
        tsp_sketch_box(s, CHROME, AT(0.68, 1.96, -0.9), AT(0.04, 0.14, 2.1));
        tsp_sketch_box(s, CHROME, AT(0.94, 0.82, 0.05), AT(0.04, 0.03, 0.16));
    }
    tsp_builder_sphere(
        tsp_sketch_prepare(tsp_sketch_scaled(tsp_sketch_moved(kit->paint, AT(-0.33, 2.07, -0.7), 0),
                                             AT(0.28, 0.05, 1.35)),
                           0xffb238, AT(0, 0, 0)),
        1, 16);
    tsp_sketch_rounded_box(kit->trim, 0xc8503c, AT(0.32, 2.14, -1.45), AT(0.5, 0.24, 0.8));
    tsp_sketch_rounded_box(kit->trim, 0x3d5a80, AT(0.32, 2.12, -0.6), AT(0.46, 0.2, 0.62));
    tsp_sketch_rod(kit->trim, RUBBER, AT(0, 0.85, -2.2), AT(0, 0.85, -2.34), 0.28);
    tsp_sketch_rod(kit->paint, CREAM, AT(0, 0.85, -2.2), AT(0, 0.85, -2.36), 0.19);
}

const car_style tspi_van_style = {build_van,
                                  {{-0.925F, 0, -2.25F}, {0.925F, 1.9F, 2.2F}},
                                  0x1fa3a8,
                                  CREAM,
                                  5,
                                  {.eye = {0.4F, 1.52F, 0.2F},
                                   .seat = {0.4F, 0.85F, 0.2F},
                                   .steering = {0.4F, 1.16F, 0.72F},
                                   .steering_radius = 0.19F,
                                   .headlamp = {0.62F, 0.76F, 2.21F},
                                   .tail_lamp = {0.72F, 0.85F, -2.26F},
                                   .exhaust = {0.5F, 0.3F, -2.3F},
                                   .aerial = {-0.78F, 1.13F, 1.55F}}};

static void build_sports(body_kit *kit) {
    kit->stripe = CREAM;
    tspi_build_hull(kit, SECTIONS({-2.08, 0.84, 0.32, 0.8, 0}, {-1.85, 0.95, 0.2, 0.85, 0},
                                  {-1.2, 0.965, 0.17, 0.86, 0}, {-0.85, 0.94, 0.17, 0.82, 0},
                                  {-0.8, 0.93, 0.17, 0.82, 0.55}, {0.6, 0.92, 0.17, 0.79, 0.55},
                                  {0.65, 0.92, 0.17, 0.79, 0}, {1.35, 0.955, 0.17, 0.8, 0},
                                  {1.85, 0.9, 0.17, 0.64, 0}, {2.1, 0.74, 0.2, 0.47, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.7, 0.83, -1.55), AT(0.58, 1.19, -0.75),
                                  AT(0.58, 1.19, -0.02), AT(0.78, 0.78, 0.88), 2, kit->rgb});
    tspi_build_lamps(kit, 0.19, false);
    tspi_build_wing(kit, RUBBER, AT(0.86, 1.12, -1.95), 0.28);
    tsp_sketch_box(kit->paint, CREAM, AT(0, 1.263, -0.385), AT(0.4, 0.01, 0.8));
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 0.2, 1.98), AT(1.74, 0.05, 0.36));
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 0.33, 2.07), AT(0.8, 0.15, 0.1));
    tspi_build_bumper(kit, RUBBER, AT(0, 0.4, -2.02), 1.66);
    for (int side = 0; side < 2; side++) {
        tsp_sketch_prism(
            tsp_sketch_mirrored(kit->trim, side), RUBBER, AT(0.03, 0, 0),
            POINTS(AT(0.915, 0.36, -0.78), AT(0.915, 0.62, -0.78), AT(0.9, 0.58, -0.25)));
    }
}

const car_style tspi_sports_style = {build_sports,
                                     {{-0.925F, 0, -2.1F}, {0.925F, 1.18F, 2.1F}},
                                     0xd8261c,
                                     CHROME,
                                     5,
                                     {.eye = {0.34F, 1.04F, -0.27F},
                                      .seat = {0.34F, 0.42F, -0.28F},
                                      .steering = {0.34F, 0.76F, 0.2F},
                                      .steering_radius = 0.16F,
                                      .headlamp = {0.58F, 0.56F, 2.02F},
                                      .tail_lamp = {0.56F, 0.66F, -2.11F},
                                      .exhaust = {0.42F, 0.28F, -2.16F},
                                      .aerial = {-0.72F, 0.86F, -1.5F}}};

static void build_rally(body_kit *kit) {
    const unsigned gold = 0xffc628;
    kit->stripe = gold;
    tspi_build_hull(kit, SECTIONS({-1.88, 0.82, 0.4, 0.93, 0}, {-1.72, 0.91, 0.3, 0.97, 0},
                                  {-1.6, 0.915, 0.3, 0.97, 0.55}, {0.8, 0.9, 0.3, 0.95, 0.55},
                                  {0.85, 0.9, 0.3, 0.95, 0}, {1.6, 0.915, 0.3, 0.89, 0},
                                  {1.93, 0.8, 0.34, 0.77, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.79, 0.95, -1.76), AT(0.66, 1.42, -1.35),
                                  AT(0.66, 1.42, 0.18), AT(0.79, 0.93, 0.98), 2, kit->rgb});
    tspi_build_lamps(kit, 0.17, false);
    tspi_build_wing(kit, gold, AT(0.72, 1.56, -1.6), 0.14);
    tspi_build_bumper(kit, RUBBER, AT(0, 0.42, 1.92), 1.72);
    tspi_build_bumper(kit, RUBBER, AT(0, 0.46, -1.87), 1.74);
    tsp_sketch_box(kit->paint, gold, AT(0, 1.493, -0.585), AT(0.4, 0.01, 1.6));
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 1.52, 0), AT(0.32, 0.09, 0.34));
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_rod(s, RUBBER, AT(0.16, 0.7, 1.85), AT(0.16, 0.7, 2), 0.125);
        tsp_sketch_rod(tsp_sketch_mirrored(kit->headlamps, side), 0xffe48a, AT(0.16, 0.7, 1.9),
                       AT(0.16, 0.7, 2.01), 0.1);
    }
}

const car_style tspi_rally_style = {build_rally,
                                    {{-0.9F, 0, -1.9F}, {0.9F, 1.45F, 1.95F}},
                                    0x2450c8,
                                    0xe8b830,
                                    6,
                                    {.eye = {0.37F, 1.22F, -0.18F},
                                     .seat = {0.37F, 0.58F, -0.15F},
                                     .steering = {0.37F, 0.93F, 0.36F},
                                     .steering_radius = 0.17F,
                                     .headlamp = {0.56F, 0.67F, 1.96F},
                                     .tail_lamp = {0.57F, 0.78F, -1.91F},
                                     .exhaust = {0.5F, 0.33F, -1.98F},
                                     .aerial = {0, 1.49F, -0.9F}}};

static void build_motorcycle(body_kit *kit) {
    tsp_sketch_rounded_box(tsp_sketch_turned(kit->paint, AT(0, 0.87, 0.18), AT(1, 0, 0), -0.15),
                           kit->rgb, AT(0, 0, 0), AT(0.32, 0.24, 0.54));
    tsp_sketch_rounded_box(kit->trim, 0x5a3a28, AT(0, 0.8, -0.33), AT(0.27, 0.1, 0.56));
    tsp_sketch_rounded_box(tsp_sketch_turned(kit->paint, AT(0, 0.83, -0.75), AT(1, 0, 0), 0.15),
                           kit->rgb, AT(0, 0, 0), AT(0.24, 0.15, 0.4));
    tsp_sketch_rounded_box(kit->trim, 0x4a4e56, AT(0, 0.42, 0.05), AT(0.32, 0.3, 0.56));
    tsp_sketch_rounded_box(kit->paint, kit->rgb, AT(0, 0.63, -0.24), AT(0.24, 0.22, 0.26));
    tsp_sketch_rounded_box(kit->paint, kit->rgb, AT(0, 0.7, 0.77), AT(0.19, 0.05, 0.42));
    for (int fin = 0; fin < 4; fin++) {
        tsp_sketch_box(kit->paint, CHROME, AT(0, 0.59 + 0.04 * fin, 0.16), AT(0.36, 0.02, 0.26));
    }
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_rod(s, CHROME, AT(0.11, 0.33, 0.75), AT(0.11, 1.02, 0.48), 0.024);
        tsp_sketch_beam(s, RUBBER, AT(0.11, 0.32, -0.75), AT(0.13, 0.38, -0.15), 0.05);
        tsp_sketch_rod(s, 0xd6453a, AT(0.13, 0.36, -0.68), AT(0.12, 0.78, -0.52), 0.026);
        tsp_sketch_rod(s, CHROME, AT(0.19, 0.33, 0.15), AT(0.19, 0.45, -0.92), 0.04);
    }
    tsp_sketch_rod(kit->paint, kit->rgb, AT(0, 0.92, 0.54), AT(0, 0.92, 0.72), 0.115);
    tsp_sketch_rod(kit->headlamps, 0xfff4d6, AT(0, 0.92, 0.6), kit->fittings->headlamp, 0.095);
    tsp_sketch_rounded_box(kit->tail_lamps, 0xe01810, kit->fittings->tail_lamp,
                           AT(0.16, 0.07, 0.07));
    tsp_sketch_prism(kit->glass, 0x2c4a62, AT(0, 0, 0.005),
                     POINTS(AT(0.14, 1.02, 0.64), AT(0.1, 1.24, 0.54), AT(-0.1, 1.24, 0.54),
                            AT(-0.14, 1.02, 0.64)));
}

const car_style tspi_motorcycle_style = {build_motorcycle,
                                         {{-0.2F, 0, -0.95F}, {0.2F, 1.1F, 0.95F}},
                                         0xf0741e,
                                         CHROME,
                                         5,
                                         {.eye = {0, 1.5F, -0.16F},
                                          .seat = {0, 0.93F, -0.28F},
                                          .steering = {0, 1.07F, 0.42F},
                                          .steering_radius = 0.3F,
                                          .handlebars = true,
                                          .headlamp = {0, 0.92F, 0.735F},
                                          .tail_lamp = {0, 0.86F, -0.95F},
                                          .exhaust = {0.19F, 0.45F, -0.94F},
                                          .aerial = {-0.1F, 0.9F, -0.85F}}};
