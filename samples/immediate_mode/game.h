/* A kart game on a closed road. It knows nothing about frames: in each tick it moves everything,
 * and then draws it. */
#ifndef IMMEDIATE_MODE_GAME_H
#define IMMEDIATE_MODE_GAME_H

#include "gfx.h"

#include "common/sample.h"

#define KARTS 4
#define BOXES 9
#define BALLS 16
#define ROAD_HALF_WIDTH 5.0F /* m */
#define WHEEL_RADIUS 0.25F   /* m */

/* A place on the road. */
typedef struct road_position {
    float around; /* rad around the loop */
    float across; /* m to the left of the middle */
} road_position;

typedef struct kart {
    road_position at;
    float speed;       /* m/s */
    float steer;       /* −1 to 1 */
    float wheel_angle; /* rad */
} kart;

typedef struct box {
    road_position at;
    float size; /* it grows back from below 0, where it is not drawn, to 1 */
} box;

typedef struct ball {
    road_position at;
    float speed;     /* m/s */
    float age;       /* s */
    uint32_t serial; /* counts the balls thrown; 0 marks an unused slot */
} ball;

typedef struct meshes {
    tsp_mesh_id land, body, frame, wheel, box, ball;
} meshes;

typedef struct game {
    meshes meshes;
    kart karts[KARTS]; /* the player's is the first */
    box boxes[BOXES];
    ball balls[BALLS];
    uint32_t balls_thrown;
    float time;              /* s, wrapped at ten turns of 2π */
    float view_time;         /* s since the last camera cut */
    int view_index;          /* which of the camera's views is shown */
    road_position trackside; /* where the trackside camera stands */
} game;

/* Converts a position on the road to world coordinates. */
tsp_vec3 road_point(road_position at, float height);
meshes make_meshes(tsp_loop *app);

void game_start(game *g, tsp_loop *app);

/* Reads the keys, and moves the karts, the items and the camera by one tick. */
void game_tick(game *g, tsp_window *window, float seconds);

/* Rebuilds the display list from the game's state. */
void game_draw(const game *g, gfx *out, float aspect);

#endif
