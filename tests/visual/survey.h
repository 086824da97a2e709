/* What studies share: measuring cameras, pins, common gauges and common faults.
 *
 * A pin is a dot over a point of a node, as a surveyor would paint it. Pins keep the studies apart
 * from the town's art, which can change freely. */
#ifndef VISUAL_SURVEY_H
#define VISUAL_SURVEY_H

#include "study.h"

/* The id of pin `n`, past those of all nodes. */
#define PIN(n) (TSP_MAX_NODES + 1U + (uint32_t)(n))

/* A node as game_draw() has it. */
tsp_mat4 drawn(const take *drive, tsp_node_id node);
tsp_vec3 drawn_point(const take *drive, tsp_node_id node, tsp_vec3 point);

/* Of the player's car (0) or what it tows (1). */
tsp_node_id chassis_of(const take *drive, int unit);

/* Looks at `target` from `target + arm`, both in `frame`, with no perspective and in even light.
 * The picture is `height` m high, and shows only what is within the arm's length of the target. */
void look_square(tsp_pass *pass, tsp_mat4 frame, tsp_vec3 target, tsp_vec3 arm, tsp_vec3 up,
                 float height);

/* After look_square(): draws a pin over a point of the world, `lift` pixels higher in the picture
 * so that it does not hide another. */
void draw_pin(const take *drive, const tsp_pass *pass, int number, tsp_vec3 point, float lift);

/* An id in a picture. If it is not there, every number is NaN. */
tsp_blob blob_in(const shot *seen, uint32_t id);

/* The size of a pixel after look_square(). */
double metres_a_pixel(const shot *seen);

/* The percentage of the picture that differs from the one ticked at 60. */
reading read_difference(const take *drive, const shot *seen);

/* For faults: draws a node, and all that ride it, at another matrix. */
void redraw(take *drive, tsp_node_id node, tsp_mat4 matrix);

/* A node at that fraction of the tick. */
tsp_mat4 matrix_at(const take *drive, tsp_node_id node, float fraction);

/* Each entry blended on its own. */
tsp_mat4 blend_entries(tsp_mat4 from, tsp_mat4 to, float t);

/* Whether this frame is the first since a tick. Ask once a frame. */
bool tick_is_new(take *drive);

/* Where the car starts, level and on the ground of the street or the stunt park. */
tsp_mat4 start_of(const take *drive);

/* Drivers. */
tsp_driver brake_hard;
tsp_driver flat_out; /* with the boost */

/* Cues. */
bool is_airborne(const tsp_vehicle *car);
bool is_climbing_the_loop(const tsp_vehicle *car);

extern const fault slerp;     /* the shortest arc */
extern const fault stepped;   /* the earlier tick, held */
extern const fault unblended; /* the later tick, held */

#endif
