/* The town: its ground, props and spinning things in a world, and their looks. */
#ifndef TOWN_TOWN_H
#define TOWN_TOWN_H

#include <truespin/draw.h>
#include <truespin/vehicle.h>

#define ROAD_HALF_WIDTH 4.5F /* m */
#define ROAD_STEP 2.5F       /* m between a road's points */
#define MAX_ROAD_POINTS 512

/* The collision category of the town's ground and props; vehicles keep the default. */
#define TOWN_CATEGORY 2U

typedef struct road {
    int count;
    bool closed;
    tsp_vec3 points[MAX_ROAD_POINTS]; /* along its middle */
} road;

/* The point with that index; it wraps round a closed road, and stops at an open one's ends. */
tsp_vec3 road_point(const road *way, int index);

/* The level unit vector to the left of the road there. */
tsp_vec3 road_left(const road *way, int index);

/* The index of the point that is nearest in plan. */
int road_nearest(const road *way, tsp_vec3 point);

typedef struct town town;
typedef struct town_look town_look;

/* Builds the town in a world that has a scene. It needs no renderer. The nodes "windmill", "mill"
 * and "fan" spin. */
town *town_create(tsp_world *world);

/* Frees what the world does not. */
void town_destroy(town *place);

/* Turns what spins, and has the fan blow at `visitor`. Call it before tsp_world_tick(). */
void town_tick(town *place, double seconds, const tsp_vehicle *visitor);

/* Stands all props up again. */
void town_tidy(town *place);

/* The road that goes round the town and over both bridges. */
const road *town_ring_road(const town *place);

/* The renderer frees the look's meshes; free() frees the rest. */
town_look *town_look_create(const town *place, tsp_renderer *renderer);

/* `darkness`, 0 to 1, lights the windows and the street lamps. */
void town_draw(const town_look *look, tsp_renderer *renderer, const tsp_frame *frame, tsp_vec3 eye,
               float darkness);

#endif
