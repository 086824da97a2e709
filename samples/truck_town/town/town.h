/* The town: its ground, props and rotors in a physics world, and the meshes that draw them. */
#ifndef TOWN_TOWN_H
#define TOWN_TOWN_H

#include <truespin/draw.h>
#include <truespin/path.h>

#define ROAD_HALF_WIDTH 4.5F /* m */
#define ROAD_STEP 2.5F       /* m between a road's points */
#define MAX_ROAD_POINTS 512

/* The collision category of the town's ground and props; vehicles keep the default. */
#define TOWN_CATEGORY 2U

typedef struct road {
    int count;
    bool closed;
    tsp_vec3 points[MAX_ROAD_POINTS]; /* along its centre line */
    tsp_path *lanes[2];               /* of the ring road; see road_lane() */
} road;

/* Returns a point of the centre line. The index wraps around on a closed road, and is clamped on an
 * open one. */
tsp_vec3 road_point(const road *way, int index);

/* Returns the horizontal unit vector that points to the road's left at that index. */
tsp_vec3 road_left(const road *way, int index);

/* These return the middle of the right-hand lane, at one index or as a whole, for travel in the
 * direction 1 or −1 along the road. */
tsp_vec3 road_lane_point(const road *way, int index, int direction);
const tsp_path *road_lane(const road *way, int direction);

/* Returns the index of the road's point that is nearest to `point`, ignoring height. */
int road_nearest(const road *way, tsp_vec3 point);

typedef struct town town;
typedef struct town_look town_look;

/* Builds the town in a world that has a scene. It needs no renderer. The nodes "windmill", "mill"
 * and "fan" spin. */
town *town_create(tsp_world *world);

/* Frees the town. Its ground and its props belong to the world, and stay there. */
void town_destroy(town *place);

/* Turns the rotors, and applies the fan's wind to `visitor` and the props. Call it before
 * tsp_world_tick(). */
void town_tick(town *place, double seconds, const tsp_vehicle *visitor);

/* Puts every prop back as it started, at rest. */
void town_reset_props(town *place);

/* Returns the road that goes around the town and over both bridges. */
const road *town_ring_road(const town *place);

/* Uploads the town's meshes, which the renderer then owns. */
town_look *town_look_create(const town *place, tsp_renderer *renderer);
void town_look_destroy(town_look *look);

/* Queues the town for drawing. `eye` is the camera's position. `darkness`, from 0 to 1, lights the
 * windows and the street lamps. */
void town_draw(const town_look *look, tsp_renderer *renderer, const tsp_frame *frame, tsp_vec3 eye,
               float darkness);

#endif
