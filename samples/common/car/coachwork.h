/* The bodies of the built-in vehicles, and the tools that they are made with. Each is modelled at
 * its built-in vehicle's size, and stretched to the chassis that wears it. */
#ifndef COMMON_CAR_COACHWORK_H
#define COMMON_CAR_COACHWORK_H

#include "common/sketch.h"

#include <truespin/vehicle_def.h>

#define RUBBER 0x24262b
#define CHROME 0xd5d9de
#define CREAM 0xf4efe2

typedef enum finish {
    FINISH_PAINT,
    FINISH_TRIM,
    FINISH_GLASS,
    FINISH_HEADLAMP,
    FINISH_TAIL_LAMP,
    FINISH_COUNT
} finish;

/* Places on a body, in m, in the chassis' frame. Those off the centre line are on the left. */
typedef struct car_fittings {
    tsp_vec3 eye;          /* the driver's; over the roof if there is no cabin to look out of */
    tsp_vec3 seat;         /* the driver's hips */
    tsp_vec3 steering;     /* the middle of the steering wheel or the handlebars */
    float steering_radius; /* to the driver's hands; 0 if no driver shows */
    bool handlebars;
    tsp_vec3 headlamp;
    tsp_vec3 tail_lamp;
    tsp_vec3 exhaust;
    tsp_vec3 aerial; /* where one would stand */
} car_fittings;

/* A body being built. */
typedef struct body_kit {
    sketch paint, trim, glass, headlamps, tail_lamps;
    unsigned rgb;    /* of the paint */
    unsigned stripe; /* down the middle of a hull; 0 for none */
    const car_fittings *fittings;
    int axle_count;
    struct {
        double z, radius;
    } axles[TSP_MAX_AXLES];
} body_kit;

typedef struct car_style {
    void (*build)(body_kit *kit);
    tsp_bounds bounds; /* of the chassis that it was modelled on */
    unsigned rgb;
    unsigned rims;
    int spokes;
    car_fittings fittings;
} car_style;

/* cars.c and heavies.c */
extern const car_style van_style, sports_style, rally_style, motorcycle_style;
extern const car_style truck_style, trailer_style, tow_truck_style, tank_style;

/* A cut across a hull. Its top is sunk by `well` where people sit. */
typedef struct hull_cut {
    double z, half_width, bottom, top, well;
} hull_cut;

#define CUTS(...) (hull_cut[]){__VA_ARGS__}, COUNT_OF(((hull_cut[]){__VA_ARGS__}))

/* The body under the windows, through cuts from back to front, with an arch over each wheel. */
void build_hull(const body_kit *kit, const hull_cut *cuts, size_t count);

/* The left corners of a glasshouse. */
typedef struct cabin {
    tsp_vec3 back_foot, back_top, front_top, front_foot;
    int windows; /* along each side */
    unsigned rgb;
} cabin;

/* Roof, pillars and glass, and the front seats and the dashboard under them. */
void build_cabin(const body_kit *kit, cabin shape);

/* The pairs of lamps that the fittings name: round headlamps, or else wide ones. */
void build_lamps(const body_kit *kit, double size, bool round);

/* A bumper, with a number plate. */
void build_bumper(const body_kit *kit, unsigned rgb, tsp_vec3 middle, double width);

#endif
