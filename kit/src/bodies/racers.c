/* The bodies of the kart, the drift car and the GT. */
#include "coachwork.h"

static void build_kart(body_kit *kit) {
    const unsigned steel = 0x8a9096;
    tsp_sketch_box(kit->trim, RUBBER, AT(0, 0.07, 0.1), AT(0.5, 0.02, 1.3));
    tsp_sketch_rounded_box(kit->paint, kit->rgb, AT(0, 0.15, 0.83), AT(1.1, 0.14, 0.24));
    tsp_sketch_rounded_box(tsp_sketch_turned(kit->paint, AT(0, 0.34, 0.56), AT(1, 0, 0), 0.75),
                           CREAM, AT(0, 0, 0), AT(0.26, 0.04, 0.52));
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 0.17, -0.78), AT(1.34, 0.12, 0.14));
    tsp_sketch_rod(kit->trim, CHROME, AT(-0.57, 0.14, -0.53), AT(0.57, 0.14, -0.53), 0.022);
    tsp_sketch_rod(kit->trim, steel, AT(0, 0.08, 0.55), kit->fittings->steering, 0.012);
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 0.12, -0.2), AT(0.42, 0.08, 0.36));
    tsp_sketch_rounded_box(tsp_sketch_turned(kit->trim, AT(0, 0.34, -0.44), AT(1, 0, 0), -0.35),
                           RUBBER, AT(0, 0, 0), AT(0.42, 0.48, 0.05));
    tsp_sketch_rounded_box(kit->trim, steel, AT(-0.34, 0.24, -0.28), AT(0.18, 0.26, 0.24));
    tsp_sketch_rod(kit->trim, CHROME, AT(-0.34, 0.32, -0.38), kit->fittings->exhaust, 0.04);
    tsp_sketch_rounded_box(kit->tail_lamps, 0xe01810, kit->fittings->tail_lamp,
                           AT(0.1, 0.05, 0.03));
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_rounded_box(s, kit->rgb, AT(0.56, 0.15, 0), AT(0.22, 0.15, 0.68));
        tsp_sketch_rod(s, steel, AT(0.27, 0.08, -0.76), AT(0.27, 0.08, 0.78), 0.016);
        tsp_sketch_rod(s, steel, AT(0.27, 0.08, 0.48), AT(0.52, 0.14, 0.53), 0.016);
        tsp_sketch_rod(s, steel, AT(0.27, 0.08, 0), AT(0.5, 0.12, 0), 0.016);
    }
}

const car_style tspi_kart_style = {build_kart,
                                   {{-0.675F, 0, -0.85F}, {0.675F, 0.7F, 0.95F}},
                                   0x35b44a,
                                   0xe8b830,
                                   3,
                                   {.eye = {0, 0.86F, -0.28F},
                                    .seat = {0, 0.22F, -0.26F},
                                    .steering = {0, 0.52F, 0.2F},
                                    .steering_radius = 0.15F,
                                    .headlamp = {0.3F, 0.17F, 0.96F},
                                    .tail_lamp = {0, 0.25F, -0.84F},
                                    .exhaust = {0.1F, 0.32F, -0.72F},
                                    .aerial = {0.5F, 0.22F, -0.78F}}};

static void build_drift(body_kit *kit) {
    tspi_build_hull(kit, SECTIONS({-2.18, 0.82, 0.34, 0.86, 0}, {-2, 0.9, 0.22, 0.88, 0},
                                  {-1.3, 0.93, 0.18, 0.87, 0}, {-0.95, 0.9, 0.18, 0.85, 0},
                                  {-0.9, 0.9, 0.18, 0.85, 0.55}, {0.6, 0.9, 0.18, 0.83, 0.55},
                                  {0.65, 0.9, 0.18, 0.83, 0}, {1.35, 0.93, 0.18, 0.8, 0},
                                  {2, 0.88, 0.18, 0.7, 0}, {2.2, 0.78, 0.2, 0.6, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.74, 0.85, -1.5), AT(0.6, 1.26, -0.95), AT(0.6, 1.26, 0),
                                  AT(0.77, 0.81, 0.78), 2, RUBBER});
    tspi_build_lamps(kit, 0.16, false);
    tspi_build_wing(kit, RUBBER, AT(0.88, 1.25, -2.05), 0.38);
    tspi_build_bumper(kit, RUBBER, AT(0, 0.3, 2.16), 1.66);
    tspi_build_bumper(kit, RUBBER, AT(0, 0.42, -2.12), 1.66);
    for (int side = 0; side < 2; side++) {
        tsp_sketch_box(tsp_sketch_mirrored(kit->paint, side), CREAM, AT(0.9, 0.32, 0),
                       AT(0.03, 0.1, 1.6));
    }
}

const car_style tspi_drift_style = {build_drift,
                                    {{-0.9F, 0, -2.2F}, {0.9F, 1.25F, 2.2F}},
                                    0x8a3ad6,
                                    CREAM,
                                    6,
                                    {.eye = {0.35F, 1.08F, -0.3F},
                                     .seat = {0.35F, 0.45F, -0.3F},
                                     .steering = {0.35F, 0.8F, 0.2F},
                                     .steering_radius = 0.17F,
                                     .headlamp = {0.56F, 0.5F, 2.24F},
                                     .tail_lamp = {0.56F, 0.72F, -2.21F},
                                     .exhaust = {0.5F, 0.28F, -2.26F},
                                     .aerial = {-0.72F, 0.88F, -1.7F}}};

static void build_gt(body_kit *kit) {
    const unsigned orange = 0xf0741e;
    kit->stripe = orange;
    tspi_build_hull(kit, SECTIONS({-2.26, 0.92, 0.34, 0.8, 0}, {-2, 1, 0.16, 0.85, 0},
                                  {-1.3, 1.02, 0.12, 0.88, 0}, {-0.85, 0.98, 0.12, 0.8, 0},
                                  {-0.8, 0.97, 0.12, 0.8, 0.55}, {0.7, 0.96, 0.12, 0.77, 0.55},
                                  {0.75, 0.96, 0.12, 0.77, 0}, {1.4, 1.02, 0.12, 0.83, 0},
                                  {2, 0.97, 0.12, 0.62, 0}, {2.28, 0.82, 0.14, 0.4, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.7, 0.82, -1.7), AT(0.56, 1.15, -0.7), AT(0.56, 1.15, 0.05),
                                  AT(0.78, 0.76, 1), 2, kit->rgb});
    tspi_build_lamps(kit, 0.17, false);
    tspi_build_wing(kit, RUBBER, AT(0.98, 1.22, -2.15), 0.4);
    tsp_sketch_box(kit->trim, RUBBER, AT(0, 0.12, 2.12), AT(1.96, 0.03, 0.5));
    tsp_sketch_rounded_box(kit->trim, RUBBER, AT(0, 0.27, 2.25), AT(1, 0.18, 0.1));
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_box(s, RUBBER, AT(0.98, 0.13, 0), AT(0.1, 0.04, 1.8));
        for (int fin = 0; fin < 3; fin++) {
            tsp_sketch_box(s, RUBBER, AT(0.15 + 0.28 * fin, 0.24, -2.12), AT(0.02, 0.2, 0.36));
        }
    }
}

const car_style tspi_gt_style = {build_gt,
                                 {{-1, 0, -2.3F}, {1, 1.15F, 2.3F}},
                                 0x7ab8e0,
                                 0x4a4e56,
                                 7,
                                 {.eye = {0.33F, 1, -0.25F},
                                  .seat = {0.33F, 0.36F, -0.24F},
                                  .steering = {0.33F, 0.72F, 0.24F},
                                  .steering_radius = 0.15F,
                                  .headlamp = {0.64F, 0.5F, 2.17F},
                                  .tail_lamp = {0.62F, 0.68F, -2.29F},
                                  .exhaust = {0.2F, 0.45F, -2.33F},
                                  .aerial = {0, 1.2F, -0.5F}}};
