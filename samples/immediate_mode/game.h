/* Karts on a loop. It knows nothing of frames: each tick it moves, and draws what it has. */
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
typedef struct spot {
    float around; /* rad round the loop */
    float across; /* m to the left of the middle */
} spot;

typedef struct kart {
    spot at;
    float speed;       /* m/s */
    float steer;       /* −1 to 1 */
    float wheel_angle; /* rad */
} kart;

typedef struct box {
    spot at;
    float size; /* it grows back from below 0, where it is not drawn, to 1 */
} box;

typedef struct ball {
    spot at;
    float speed;     /* m/s */
    float age;       /* s */
    uint32_t serial; /* 0 for a free place */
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
    float time;      /* s, wrapped */
    float shot_time; /* s since the last camera cut */
    int shot;
    spot post; /* where the trackside camera stands */
} game;

tsp_vec3 road_point(spot at, float height);
meshes make_meshes(sample *app);

void game_start(game *g, sample *app);
void game_tick(game *g, tsp_window *window, float seconds);
void game_draw(const game *g, gfx *out, float aspect);

#endif
