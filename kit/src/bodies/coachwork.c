#include "coachwork.h"

#include <stdlib.h>
#include <string.h>

#define ARCH_SCALE 1.22 /* an arch's radius ÷ its wheel's */
#define ARCH_STEPS 8
#define MAX_STATIONS (16 + TSP_MAX_AXLES * (ARCH_STEPS + 3))
#define OUTLINE_POINTS 11 /* on the left half of a section */
#define LINING 0x3a3633

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Lists, in ascending order, every Z at which the hull needs a section: those given, and more along
 * each wheel arch. Returns their number. */
static size_t list_stations(const body_kit *kit, const hull_section *sections, size_t count,
                            double *stations) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        stations[listed++] = sections[i].z;
    }
    for (int axle = 0; axle < kit->axle_count; axle++) {
        for (int step = -1; step <= ARCH_STEPS + 1; step++) {
            double across = step < 0            ? 1.06
                            : step > ARCH_STEPS ? -1.06
                                                : 0.999 * cos(TSP_PI * step / ARCH_STEPS);
            double z = kit->axles[axle].z + ARCH_SCALE * kit->axles[axle].radius * across;
            if (z > sections[0].z && z < sections[count - 1].z) {
                stations[listed++] = z;
            }
        }
    }
    qsort(stations, listed, sizeof stations[0], compare_numbers);
    return listed;
}

/* Interpolates the hull's section at `z`. */
static hull_section section_at(const hull_section *sections, double z) {
    while (sections[1].z < z) {
        sections++;
    }
    double t = (z - sections[0].z) / (sections[1].z - sections[0].z);
    return (hull_section){z, sections[0].half_width * (1 - t) + sections[1].half_width * t,
                          sections[0].bottom * (1 - t) + sections[1].bottom * t,
                          sections[0].top * (1 - t) + sections[1].top * t,
                          sections[0].well * (1 - t) + sections[1].well * t};
}

/* Computes the left half of a section's outline, from the middle of the underside to the middle of
 * the top. The lower edge is raised where it crosses a wheel arch. */
static void section_outline(const body_kit *kit, hull_section section,
                            tsp_vec3 outline[OUTLINE_POINTS]) {
    double edge = section.bottom;
    for (int axle = 0; axle < kit->axle_count; axle++) {
        double radius = kit->axles[axle].radius;
        double square = pow(ARCH_SCALE * radius, 2) - pow(section.z - kit->axles[axle].z, 2);
        edge = square > 0 ? fmax(edge, fmin(radius + sqrt(square), section.top - 0.1)) : edge;
    }
    double w = section.half_width;
    double z = section.z;
    double sill = fmax(edge + 0.045, section.bottom + 0.1);
    double floor = fmax(section.top - section.well, edge + 0.02);
    tsp_vec3 points[OUTLINE_POINTS] = {AT(0, section.bottom, z),
                                       AT(0.55 * w, section.bottom, z),
                                       AT(0.55 * w, edge, z),
                                       AT(w - 0.01, edge, z),
                                       AT(w, sill, z),
                                       AT(w, fmax(sill, section.top - 0.17), z),
                                       AT(w - 0.05, section.top - 0.04, z),
                                       AT(w - 0.13, section.top, z),
                                       AT(w - 0.15, floor, z),
                                       AT(0.2, floor + 0.035, z),
                                       AT(0, floor + 0.04, z)};
    memcpy(outline, points, sizeof points);
}

/* Models the racing number in black, centred on the origin of `s`. */
static void build_number(const body_kit *kit, tsp_sketch s, double height) {
    char text[12];
    snprintf(text, sizeof text, "%d", kit->number);
    s = tsp_sketch_moved(s, AT(0, -height / 2, 0), 0);
    tsp_sketch_text(tsp_sketch_scaled(s, AT(height, height, 1)), RUBBER, kit->number ? text : "",
                    0);
}

/* Models a white panel with the racing number on each door. */
static void build_door_numbers(const body_kit *kit, hull_section door) {
    for (int side = -1; side <= 1 && kit->number; side += 2) {
        tsp_sketch s = tsp_sketch_moved(
            kit->trim, AT(side * (door.half_width + 0.012), door.top - 0.33, door.z),
            side * TSP_PI / 2);
        tsp_sketch_box(s, CREAM, AT(0, 0, 0), AT(0.5, 0.33, 0.02));
        build_number(kit, tsp_sketch_moved(s, AT(0, 0, 0.02), 0), 0.26);
    }
}

void tspi_build_hull(const body_kit *kit, const hull_section *sections, size_t count) {
    double stations[MAX_STATIONS];
    size_t listed = list_stations(kit, sections, count, stations);
    build_door_numbers(kit,
                       section_at(sections, (sections[0].z + sections[count - 1].z) / 2 + 0.15));
    for (int side = 0; side < 2; side++) {
        tsp_sketch paint = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch trim = tsp_sketch_mirrored(kit->trim, side);
        tsp_vec3 a[OUTLINE_POINTS];
        tsp_vec3 b[OUTLINE_POINTS];
        section_outline(kit, sections[0], a);
        tsp_sketch_polygon(paint, kit->rgb, POINTS(a[10], a[7], a[6], a[5], a[3], a[0]));
        for (size_t i = 1; i < listed; i++) {
            section_outline(kit, section_at(sections, stations[i]), b);
            bool inside = section_at(sections, (stations[i - 1] + stations[i]) / 2).well > 0;
            for (int k = 0; k + 1 < OUTLINE_POINTS; k++) {
                /* The first four edges are the underside, and those from the eighth on are the
                 * top. */
                bool painted = k >= 4 && !(inside && k >= 7);
                unsigned rgb = k == OUTLINE_POINTS - 2 && kit->stripe ? kit->stripe : kit->rgb;
                tsp_sketch_polygon(painted ? paint : trim,
                                   painted ? rgb
                                   : k < 4 ? RUBBER
                                           : LINING,
                                   POINTS(a[k], a[k + 1], b[k + 1], b[k]));
            }
            memcpy(a, b, sizeof a);
        }
        tsp_sketch_polygon(paint, kit->rgb, POINTS(a[0], a[3], a[5], a[6], a[7], a[10]));
    }
}

static tsp_vec3 mirrored(tsp_vec3 point) {
    return AT(-point.x, point.y, point.z);
}

/* Models the dashboard, the steering column, the front seats and the door mirrors. */
static void build_interior(const body_kit *kit, cabin shape) {
    const tsp_car_fittings *fit = kit->fittings;
    tsp_vec3 foot = shape.front_foot;
    double depth = foot.z - fit->steering.z - 0.14;
    tsp_sketch_rounded_box(kit->trim, 0x2c2e33, AT(0, foot.y - 0.09, foot.z - depth / 2),
                           AT(2 * foot.x - 0.1, 0.24, depth));
    tsp_sketch_rod(kit->trim, RUBBER, fit->steering, tsp_vec3_add(fit->steering, AT(0, -0.12, 0.3)),
                   0.03);
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->trim, side);
        tsp_sketch seat = tsp_sketch_turned(s, fit->seat, AT(1, 0, 0), -0.18);
        double back = 0.8 * (fit->eye.y - fit->seat.y);
        tsp_sketch_rounded_box(seat, 0x9a6a44, AT(0, -0.14, 0.12), AT(0.48, 0.14, 0.52));
        tsp_sketch_rounded_box(seat, 0x9a6a44, AT(0, back / 2 - 0.1, -0.2),
                               AT(0.48, back + 0.1, 0.13));
        tsp_sketch_rounded_box(s, RUBBER, AT(foot.x + 0.2, foot.y + 0.1, foot.z - 0.2),
                               AT(0.17, 0.11, 0.07));
        tsp_sketch_beam(s, RUBBER, AT(foot.x, foot.y, foot.z - 0.17),
                        AT(foot.x + 0.15, foot.y + 0.07, foot.z - 0.2), 0.04);
    }
}

void tspi_build_cabin(const body_kit *kit, cabin shape) {
    const unsigned tint = 0x2c4a62;
    tsp_vec3 roof = tsp_vec3_lerp(shape.back_top, shape.front_top, 0.5F);
    tsp_sketch_rounded_box(kit->paint, shape.rgb, AT(0, roof.y + 0.02, roof.z),
                           AT(2 * roof.x + 0.1, 0.11, shape.front_top.z - shape.back_top.z + 0.14));
    tsp_sketch_polygon(kit->glass, tint,
                       POINTS(shape.front_foot, shape.front_top, mirrored(shape.front_top),
                              mirrored(shape.front_foot)));
    tsp_sketch_polygon(kit->glass, tint,
                       POINTS(shape.back_top, shape.back_foot, mirrored(shape.back_foot),
                              mirrored(shape.back_top)));
    for (int side = 0; side < 2; side++) {
        tsp_sketch_polygon(
            tsp_sketch_mirrored(kit->glass, side), tint,
            POINTS(shape.back_foot, shape.back_top, shape.front_top, shape.front_foot));
        for (int pillar = 0; pillar <= shape.windows; pillar++) {
            float along = powf((float)pillar / (float)shape.windows, 1.35F);
            tsp_sketch_beam(tsp_sketch_mirrored(kit->paint, side), shape.rgb,
                            tsp_vec3_lerp(shape.back_foot, shape.front_foot, along),
                            tsp_vec3_lerp(shape.back_top, shape.front_top, along),
                            pillar == 0 ? 0.11 : 0.055);
        }
    }
    build_interior(kit, shape);
}

void tspi_build_lamps(const body_kit *kit, double size, bool round) {
    tsp_vec3 head = kit->fittings->headlamp;
    tsp_vec3 behind = tsp_vec3_add(head, AT(0, 0, -0.2));
    for (int side = 0; side < 2; side++) {
        if (round) {
            tsp_sketch_rod(tsp_sketch_mirrored(kit->paint, side), CHROME, behind,
                           tsp_vec3_add(head, AT(0, 0, -0.015)), 0.6 * size);
            tsp_sketch_rod(tsp_sketch_mirrored(kit->headlamps, side), 0xfff4d6, behind, head,
                           0.48 * size);
        } else {
            tsp_sketch_rounded_box(tsp_sketch_mirrored(kit->headlamps, side), 0xfff4d6,
                                   tsp_vec3_lerp(head, behind, 0.5F),
                                   AT(1.8 * size, 0.55 * size, 0.2));
        }
        tsp_sketch_rounded_box(tsp_sketch_mirrored(kit->tail_lamps, side), 0xe01810,
                               tsp_vec3_add(kit->fittings->tail_lamp, AT(0, 0, 0.05)),
                               round ? AT(0.7 * size, 1.2 * size, 0.1)
                                     : AT(2 * size, 0.5 * size, 0.1));
    }
    tsp_vec3 pipe = kit->fittings->exhaust;
    tsp_sketch_rod(kit->paint, CHROME, pipe, tsp_vec3_add(pipe, AT(0, 0, 0.4)), 0.05);
}

void tspi_build_bumper(const body_kit *kit, unsigned rgb, tsp_vec3 middle, double width) {
    tsp_sketch_rounded_box(kit->paint, rgb, middle, AT(width, 0.17, 0.2));
    tsp_sketch_box(kit->trim, middle.z > 0 ? CREAM : 0xf2c53d, middle, AT(0.44, 0.16, 0.22));
    build_number(kit,
                 tsp_sketch_moved(tsp_sketch_moved(kit->trim, middle, middle.z > 0 ? 0 : TSP_PI),
                                  AT(0, 0, 0.118), 0),
                 0.13);
}

void tspi_build_wing(const body_kit *kit, unsigned rgb, tsp_vec3 tip, double height) {
    tsp_sketch_rounded_box(tsp_sketch_turned(kit->paint, AT(0, tip.y, tip.z), AT(1, 0, 0), 0.16),
                           rgb, AT(0, 0, 0), AT(2 * tip.x, 0.04, 0.36));
    for (int side = 0; side < 2; side++) {
        tsp_sketch s = tsp_sketch_mirrored(kit->paint, side);
        tsp_sketch_box(s, rgb, tip, AT(0.025, 0.17, 0.4));
        tsp_sketch_beam(s, RUBBER, AT(0.55 * tip.x, tip.y, tip.z),
                        AT(0.55 * tip.x, tip.y - height, tip.z + 0.15), 0.05);
    }
}
