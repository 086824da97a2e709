/* The wheel lab simulates one drive, and copies it into a scene for each interpolation method. */
#ifndef WHEEL_LAB_LAB_H
#define WHEEL_LAB_LAB_H

#include <truespin/vehicle.h>

#include "common/sample.h"

#define METHOD_COUNT 4
/* The wheel that the camera looks at: the front left. */
#define WATCHED_WHEEL 0
/* The nodes: the body at its centre of mass, the chassis, then three for each wheel. */
#define BODY_NODE 0
#define CHASSIS_NODE 1
#define SUSPENSION_NODE(wheel) (2 + 3 * (wheel))
#define HUB_NODE(wheel) (3 + 3 * (wheel))
#define WHEEL_NODE(wheel) (4 + 3 * (wheel))
#define NODE_COUNT(wheels) (2 + 3 * (wheels))
/* The most physics steps in a tick. The longest tick is one second. */
#define MAX_STEPS 64
#define PLOT_POINTS 160
#define PLOT_SECONDS 8.0
/* m after which the road repeats. */
#define ROAD_PERIOD 24

/* One interpolation method, with its own copy of the scene and its errors. */
typedef struct panel {
    tsp_method method;
    tsp_scene *scene;
    tsp_node_id nodes[NODE_COUNT(TSP_MAX_WHEELS)];
    tsp_frame frame;
    float error;             /* rad, of the watched wheel in this frame */
    float worst_error;       /* rad, the largest error of any wheel at any physics step */
    float turned;            /* rad as drawn, since the plot's last point */
    float plot[PLOT_POINTS]; /* m/s, a ring buffer of the watched tyre's speed as drawn */
} panel;

typedef struct lab {
    tsp_vehicle_def def;
    tsp_scene *scene;
    tsp_world *world;
    tsp_vehicle *car;
    int wheels;
    tsp_node_id nodes[NODE_COUNT(TSP_MAX_WHEELS)];
    float held_speed; /* m/s that the player chose; negative lets the speed vary by itself */

    /* Each wheel's true rotation in the world, at the start of the last tick and after each of its
     * physics steps. */
    tsp_sample truth[MAX_STEPS + 1][TSP_MAX_WHEELS];
    int steps; /* physics steps in the last tick */
    double tick_seconds;
    float max_turned;       /* rad, the most that the watched wheel turned in one tick */
    tsp_quat true_rotation; /* of the watched wheel, in this frame */

    panel panels[METHOD_COUNT];
    float true_plot[PLOT_POINTS];
    size_t plotted;    /* points so far */
    double plotted_at; /* s, the drawn time of the last of those points */
} lab;

/* The player's display settings, and the meshes. */
typedef struct lab_view {
    int chosen; /* the index of the selected panel */
    bool enlarged, blur;
    tsp_mesh_id road, body, wheel, hub;
    tsp_material_id paint;
} lab_view;

/* drive.c */

/* Creates the world, the car and the panels. */
void lab_start(lab *state, const sample_options *options);

/* Simulates one tick, and passes its result to every panel. */
void lab_tick(lab *state, double seconds);

/* Interpolates every panel at the fraction `alpha` of the tick, measures its error, and extends the
 * plots. */
void lab_frame(lab *state, float alpha);

/* Returns the index of a method's panel. */
int lab_find_panel(const lab *state, tsp_method method);
void lab_reset_errors(lab *state);
void lab_stop(lab *state);

/* draw.c */
void lab_build_meshes(tsp_loop *app, const lab *state, lab_view *view);

/* Renders a panel's view of the watched wheel into `area`. */
void lab_draw_picture(tsp_renderer *renderer, const lab *state, const lab_view *view,
                      const panel *pane, tsp_rect area);
void lab_draw(tsp_loop *app, const lab *state, const lab_view *view);

#endif
