/* The bodies of the truck, its trailer, the tow truck and the tank. */
#include "coachwork.h"

#define STEEL 0x3c4048

static void build_grille(const body_kit *kit, tsp_vec3 middle, double width, int bars) {
    tsp_sketch_rounded_box(kit->trim, RUBBER, middle, AT(width, 0.11 * bars + 0.06, 0.08));
    for (int bar = 0; bar < bars; bar++) {
        tsp_sketch_box(kit->paint, CHROME,
                       tsp_vec3_add(middle, AT(0, 0.11 * (bar - (bars - 1) / 2.0), 0.03)),
                       AT(width - 0.08, 0.045, 0.05));
    }
}

static void build_truck(body_kit *kit) {
    tspi_build_hull(kit, SECTIONS({0.9, 1.2, 0.55, 2.05, 0}, {1, 1.23, 0.5, 2.05, 0},
                                  {1.05, 1.23, 0.5, 2.05, 0.6}, {2.6, 1.23, 0.5, 2.05, 0.6},
                                  {2.65, 1.23, 0.5, 2.05, 0}, {2.87, 1.12, 0.5, 2, 0}));
    tspi_build_cabin(kit, (cabin){AT(1.1, 2.02, 1.35), AT(1.05, 2.92, 1.35), AT(1.03, 2.92, 2.58),
                                  AT(1.08, 2, 2.78), 1, kit->rgb});
    tspi_build_lamps(kit, 0.24, false);
    tspi_build_bumper(kit, CHROME, AT(0, 0.58, 2.88), 2.4);
    build_grille(kit, AT(0, 1.35, 2.88), 1.4, 7);
    tsp_sketch_rounded_box(kit->paint, kit->rgb, AT(0, 2.48, 1.15), AT(2.26, 1.02, 0.5));
    tsp_sketch_prism(
        kit->paint, CREAM, AT(1.9, 0, 0),
        POINTS(AT(-0.95, 2.98, 2.5), AT(-0.95, 3.3, 2), AT(-0.95, 3.58, 1), AT(-0.95, 2.98, 1)));
    tsp_sketch_box(kit->trim, STEEL, AT(0, 0.78, -0.8), AT(1, 0.3, 3.4));
    tsp_sketch_box(kit->trim, STEEL, AT(0, 0.78, -2.44), AT(2.2, 0.2, 0.08));
    tsp_sketch_cone(kit->trim, RUBBER, AT(0, 0.93, -1.4), 0.4, 0.55, 0.22, 10);
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_rod(s, CHROME, AT(0.88, 0.72, -0.75), AT(0.88, 0.72, 0.6), 0.32);
        tsp_sketch_rod(s, CHROME, AT(1.02, 0.9, 0.76), AT(1.02, 3.5, 0.76), 0.085);
        tsp_sketch_rounded_box(s, kit->rgb, AT(1.03, 1.16, -1.8), AT(0.46, 0.07, 1.2));
        tsp_sketch_box(s, CREAM, AT(1.23, 1.62, 1.82), AT(0.02, 0.2, 1.62));
        tsp_sketch_rounded_box(tsp_sketch_mirrored(kit->headlamps, side), 0xffa828,
                               AT(0.6, 3.02, 2.56), AT(0.16, 0.08, 0.1));
    }
}

const car_style tspi_truck_style = {build_truck,
                                    {{-1.2F, 0, -2.5F}, {1.2F, 3.1F, 2.9F}},
                                    0xc9302a,
                                    CHROME,
                                    6,
                                    {.eye = {0.58F, 2.5F, 1.78F},
                                     .seat = {0.58F, 1.8F, 1.76F},
                                     .steering = {0.58F, 2.08F, 2.28F},
                                     .steering_radius = 0.22F,
                                     .headlamp = {0.86F, 0.84F, 2.91F},
                                     .tail_lamp = {0.82F, 0.78F, -2.52F},
                                     .exhaust = {0.3F, 0.55F, -2.5F},
                                     .aerial = {-1, 2.98F, 2.3F}}};

static void build_trailer(body_kit *kit) {
    tsp_sketch_box(kit->paint, CREAM, AT(0, 2.46, 2.6), AT(2.46, 2.24, 9.16));
    tsp_sketch_box(kit->trim, STEEL, AT(0, 1.08, 1.6), AT(1, 0.5, 7));
    tspi_build_lamps(kit, 0.22, false);
    tspi_build_bumper(kit, 0xd6453a, AT(0, 0.62, -1.9), 2.3);
    tsp_sketch_box(kit->trim, STEEL, AT(0, 1.1, -1.92), AT(2.4, 0.4, 0.1));
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch flank =
            tsp_sketch_moved(kit->paint, AT(1.235 - 2.47 * side, 2.15, 2.6), (0.5 - side) * TSP_PI);
        tsp_sketch_text(tsp_sketch_scaled(flank, AT(1.05, 1.05, 1)), kit->rgb, "TRUESPIN", 0.02);
        tsp_sketch_box(s, kit->rgb, AT(1.23, 1.55, 2.6), AT(0.04, 0.5, 9.2));
        tsp_sketch_box(s, 0xffb238, AT(1.23, 1.87, 2.6), AT(0.03, 0.1, 9.2));
        tsp_sketch_beam(s, CHROME, AT(1.21, 3.56, -2), AT(1.21, 3.56, 7.2), 0.09);
        tsp_sketch_beam(s, CHROME, AT(1.21, 1.3, -1.97), AT(1.21, 3.6, -1.97), 0.09);
        tsp_sketch_beam(s, CHROME, AT(0.2, 1.35, -2), AT(0.2, 3.55, -2), 0.05);
        tsp_sketch_beam(s, CHROME, AT(0.75, 1.35, -2), AT(0.75, 3.55, -2), 0.05);
        tsp_sketch_beam(s, STEEL, AT(0.7, 0.55, 4.2), AT(0.7, 1.35, 4.2), 0.14);
        tsp_sketch_beam(s, STEEL, AT(0.5, 0.62, -1.88), AT(0.5, 1, -1.88), 0.1);
        tsp_sketch_rounded_box(s, STEEL, AT(1.03, 1.2, 0), AT(0.44, 0.06, 2.5));
    }
}

const car_style tspi_trailer_style = {
    build_trailer,
    {{-1.25F, 0, -2}, {1.25F, 3.6F, 7.2F}},
    0xc9302a,
    CHROME,
    6,
    {.headlamp = {1, 3.4F, 7.2F}, .tail_lamp = {0.92F, 1.1F, -2.02F}, .exhaust = {0, 1, -1.5F}}};

static void build_tow_truck(body_kit *kit) {
    tspi_build_hull(kit, SECTIONS({-2.55, 1.02, 0.55, 1.22, 0}, {-2.45, 1.08, 0.45, 1.24, 0},
                                  {-2.4, 1.08, 0.45, 1.24, 0.22}, {0, 1.08, 0.38, 1.24, 0.22},
                                  {0.05, 1.08, 0.38, 1.36, 0}, {0.2, 1.08, 0.38, 1.36, 0.6},
                                  {1.45, 1.08, 0.38, 1.36, 0.6}, {1.5, 1.08, 0.38, 1.36, 0},
                                  {2.25, 1.07, 0.4, 1.3, 0}, {2.46, 0.96, 0.45, 1.18, 0}));
    tspi_build_cabin(kit, (cabin){AT(0.95, 1.33, 0.14), AT(0.86, 2.04, 0.2), AT(0.85, 2.04, 1.22),
                                  AT(0.96, 1.33, 1.58), 1, CREAM});
    tspi_build_lamps(kit, 0.25, true);
    tspi_build_bumper(kit, CHROME, AT(0, 0.52, 2.48), 2.14);
    build_grille(kit, AT(0, 0.92, 2.46), 1, 4);
    tsp_sketch_rounded_box(kit->headlamps, 0xff9818, AT(0, 2.17, 0.7), AT(1.1, 0.13, 0.22));
    tsp_sketch_rod(kit->trim, STEEL, AT(-0.4, 1.3, -0.45), AT(0.4, 1.3, -0.45), 0.22);
    tsp_vec3 tip = AT(0, 2.35, -2.45);
    tsp_sketch_beam(kit->trim, RUBBER, AT(0, 1.5, -0.45), tip, 0.03);
    tsp_sketch_beam(kit->trim, RUBBER, tip, AT(0, 0.75, -2.62), 0.04);
    tsp_sketch_rod(kit->paint, CHROME, AT(-0.1, 2.3, -2.42), AT(0.1, 2.3, -2.42), 0.14);
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_beam(s, 0xd6453a, AT(0.55, 1.05, -0.9), AT(0.1, 2.3, -2.4), 0.13);
        tsp_sketch_beam(s, 0xd6453a, AT(0.5, 1.05, -2.2), AT(0.25, 1.85, -1.86), 0.09);
    }
    for (int stripe = 0; stripe < 10; stripe++) {
        double x = 0.2 * stripe - 1.05;
        tsp_sketch_prism(kit->trim, stripe % 2 ? RUBBER : CREAM, AT(0, 0, 0.12),
                         POINTS(AT(x, 0.5, -2.62), AT(x + 0.2, 0.5, -2.62),
                                AT(x + 0.3, 0.72, -2.62), AT(x + 0.1, 0.72, -2.62)));
    }
}

const car_style tspi_tow_truck_style = {build_tow_truck,
                                        {{-1.05F, 0, -2.6F}, {1.05F, 2.1F, 2.5F}},
                                        0xf5b120,
                                        CREAM,
                                        5,
                                        {.eye = {0.46F, 1.74F, 0.52F},
                                         .seat = {0.46F, 1.06F, 0.52F},
                                         .steering = {0.46F, 1.37F, 1.03F},
                                         .steering_radius = 0.2F,
                                         .headlamp = {0.74F, 0.95F, 2.5F},
                                         .tail_lamp = {0.85F, 0.98F, -2.59F},
                                         .exhaust = {0.6F, 0.42F, -2.6F},
                                         .aerial = {-0.9F, 1.35F, 1.8F}}};

static void build_tank(body_kit *kit) {
    /* The outline of a caterpillar track, as (Z, Y) points. */
    static const float belt[][2] = {{2.1F, 0.03F}, {2.85F, 0.62F}, {2.8F, 0.98F},   {2.5F, 1.1F},
                                    {-2.5F, 1.1F}, {-2.8F, 0.98F}, {-2.85F, 0.62F}, {-2.1F, 0.03F}};
    unsigned shade = tsp_mix_colors(kit->rgb, 0, 0.22);
    tsp_sketch_prism(kit->trim, shade, AT(2.2, 0, 0),
                     POINTS(AT(-1.1, 0.5, -2.4), AT(-1.1, 0.5, 2.2), AT(-1.1, 1.15, 2.88),
                            AT(-1.1, 1.15, -2.85)));
    tsp_sketch_prism(kit->trim, kit->rgb, AT(3.4, 0, 0),
                     POINTS(AT(-1.7, 1.15, -2.9), AT(-1.7, 1.15, 2.9), AT(-1.7, 1.6, 1.7),
                            AT(-1.7, 1.6, -2.65)));
    tsp_sketch_cone(tsp_sketch_scaled(kit->trim, AT(1, 1, 1.15)), kit->rgb, AT(0, 1.6, -0.2), 1.25,
                    0.95, 0.72, 8);
    tsp_sketch_cone(kit->trim, shade, AT(0.35, 2.32, -0.4), 0.4, 0.36, 0.14, 10);
    tsp_sketch_rounded_box(kit->trim, shade, AT(0, 1.98, 1.05), AT(0.7, 0.46, 0.5));
    tsp_sketch_rod(kit->trim, shade, AT(0, 1.98, 1.1), AT(0, 2.12, 3.5), 0.1);
    tsp_sketch_rod(kit->trim, STEEL, AT(0, 2.11, 3.3), AT(0, 2.13, 3.65), 0.14);
    tsp_sketch_rod(kit->trim, 0x9a6a44, AT(-0.9, 1.78, -2.3), AT(0.9, 1.78, -2.3), 0.2);
    tspi_build_lamps(kit, 0.22, true);
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->trim, side);
        tsp_sketch_rod(s, STEEL, AT(1.15, 0.75, 2.52), AT(1.66, 0.75, 2.52), 0.28);
        tsp_sketch_rod(s, STEEL, AT(1.15, 0.75, -2.52), AT(1.66, 0.75, -2.52), 0.28);
        tsp_sketch_rod(s, CREAM, AT(0.9, 1.92, -0.2), AT(1.06, 1.98, -0.2), 0.2);
        for (size_t i = 0; i < COUNT_OF(belt); i++) {
            const float *next = belt[(i + 1) % COUNT_OF(belt)];
            tsp_sketch_beam(tsp_sketch_scaled(tsp_sketch_moved(s, AT(1.4, 0, 0), 0), AT(9, 1, 1)),
                            RUBBER, AT(0, belt[i][1], belt[i][0]), AT(0, next[1], next[0]), 0.07);
        }
    }
}

const car_style tspi_tank_style = {build_tank,
                                   {{-1.65F, 0, -2.9F}, {1.65F, 2.35F, 2.9F}},
                                   0x75854a,
                                   0x8c9a60,
                                   5,
                                   {.eye = {0.35F, 2.95F, -0.6F},
                                    .headlamp = {1.3F, 1.42F, 2.62F},
                                    .tail_lamp = {1.4F, 1.32F, -2.9F},
                                    .exhaust = {0.7F, 1.3F, -3},
                                    .aerial = {-0.6F, 2.32F, -0.9F}}};
