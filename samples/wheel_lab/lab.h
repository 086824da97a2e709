/* One simulated drive, and a scene for each method of drawing it. */
#ifndef WHEEL_LAB_LAB_H
#define WHEEL_LAB_LAB_H

#include <truespin/vehicle.h>

#include "common/sample.h"

#define METHODS 4
/* The wheel that the camera looks at: the front left. */
#define WATCHED 0
/* The nodes: the body at its centre of mass, the chassis, then three for each wheel. */
#define BODY_NODE 0
#define CHASSIS_NODE 1
#define SUSPENSION_NODE(wheel) (2 + 3 * (wheel))
#define HUB_NODE(wheel) (3 + 3 * (wheel))
#define WHEEL_NODE(wheel) (4 + 3 * (wheel))
#define NODE_COUNT(wheels) (2 + 3 * (wheels))
/* In a tick of a second, the longest. */
#define MOST_STEPS 64
#define PLOT_POINTS 160
#define PLOT_SECONDS 8.0
/* m after which the road repeats. */
#define ROAD_PERIOD 24

typedef struct panel {
    tsp_method method;
    tsp_scene *scene;
    tsp_node_id nodes[NODE_COUNT(TSP_MAX_WHEELS)];
    tsp_frame frame;
    float error;             /* rad, of the watched wheel in this frame */
    float worst_error;       /* rad, of any wheel at any step */
    float turned;            /* rad as drawn, since the plot's last point */
    float plot[PLOT_POINTS]; /* m/s, of the watched tyre as drawn; a ring */
} panel;

typedef struct lab {
    tsp_vehicle_def def;
    tsp_scene *scene;
    tsp_world *world;
    tsp_vehicle *car;
    int wheels;
    tsp_node_id nodes[NODE_COUNT(TSP_MAX_WHEELS)];
    float held_speed; /* m/s; negative to speed up and slow down by itself */

    /* Each wheel in the world, at the last tick's start and after each of its steps. */
    tsp_sample truth[MOST_STEPS + 1][TSP_MAX_WHEELS];
    int steps;
    double tick_seconds;
    float most_turned;      /* rad, by the watched wheel in a tick */
    tsp_quat true_rotation; /* of the watched wheel, in this frame */

    panel panels[METHODS];
    float true_plot[PLOT_POINTS];
    size_t plotted;    /* points so far */
    double plotted_at; /* s of game time, as drawn, of the last of them */
} lab;

/* What the player chose to see. */
typedef struct lab_view {
    int chosen; /* a panel */
    bool alone, blur;
    tsp_mesh_id road, body, wheel, hub;
    tsp_material_id paint;
} lab_view;

/* drive.c */
void lab_start(lab *test, const sample_options *options);
void lab_tick(lab *test, double seconds);
void lab_frame(lab *test, float alpha);
void lab_forget_errors(lab *test);
void lab_stop(lab *test);

/* draw.c */
void lab_build_meshes(sample *app, const lab *test, lab_view *view);
void lab_draw(sample *app, const lab *test, const lab_view *view);

#endif
