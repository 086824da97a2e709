/* The bodies of the built-in vehicles, and the functions that model them. Each body is modelled at
 * the size of its built-in vehicle, and scaled to fit the chassis that it is drawn on. */
#ifndef KIT_COACHWORK_H
#define KIT_COACHWORK_H

#include "kit.h"

#include <truespin/car_look.h>

#define RUBBER 0x24262b
#define CHROME 0xd5d9de
#define CREAM 0xf4efe2

/* The materials of a body. */
typedef enum finish {
    FINISH_PAINT,
    FINISH_TRIM,
    FINISH_GLASS,
    FINISH_HEADLAMP,
    FINISH_TAIL_LAMP,
    FINISH_COUNT
} finish;

/* A body that is being modelled, with a sketch for each of its materials. */
typedef struct body_kit {
    tsp_sketch paint, trim, glass, headlamps, tail_lamps;
    unsigned rgb;    /* of the paint */
    unsigned stripe; /* the colour of a stripe down the hull's middle, or 0 for none */
    int number;      /* its racing number, or 0 for none */
    const tsp_car_fittings *fittings;
    int axle_count;
    struct {
        double z, radius;
    } axles[TSP_MAX_AXLES];
} body_kit;

/* One built-in body. */
typedef struct car_style {
    void (*build)(body_kit *kit);
    tsp_bounds bounds; /* of the chassis that it was modelled on */
    unsigned rgb;
    unsigned rims; /* the colour of the wheel rims */
    int spokes;
    tsp_car_fittings fittings;
} car_style;

/* These are defined in cars.c, racers.c and heavies.c. */
extern const car_style tspi_van_style, tspi_sports_style, tspi_rally_style, tspi_motorcycle_style,
    tspi_kart_style;
extern const car_style tspi_drift_style, tspi_gt_style;
extern const car_style tspi_truck_style, tspi_trailer_style, tspi_tow_truck_style, tspi_tank_style;

/* A cross-section of a hull, in m. `well` is how far the top is lowered to make room for seats. */
typedef struct hull_section {
    double z, half_width, bottom, top, well;
} hull_section;

/* Expands to two arguments: an array of the sections given, and its length. */
#define SECTIONS(...) (hull_section[]){__VA_ARGS__}, COUNT_OF(((hull_section[]){__VA_ARGS__}))

/* Models the body below the windows by joining sections, given from back to front. It cuts an arch
 * over each wheel. */
void tspi_build_hull(const body_kit *kit, const hull_section *sections, size_t count);

/* The glazed part of a body, given by the corners of its left side. */
typedef struct cabin {
    tsp_vec3 back_foot, back_top, front_top, front_foot;
    int windows; /* along each side */
    unsigned rgb;
} cabin;

/* Models the roof, the pillars, the glass and the interior. */
void tspi_build_cabin(const body_kit *kit, cabin shape);

/* Models the headlamps, tail lamps and exhaust pipe at the fittings' positions. The headlamps are
 * round if `round`, and rectangular otherwise. */
void tspi_build_lamps(const body_kit *kit, double size, bool round);

/* Models a rear wing whose left end is at `tip`, on struts of that height. */
void tspi_build_wing(const body_kit *kit, unsigned rgb, tsp_vec3 tip, double height);

/* Models a bumper with a number plate. */
void tspi_build_bumper(const body_kit *kit, unsigned rgb, tsp_vec3 middle, double width);

#endif
