/* Truck Town without its window: what main.c plays, and what tests and benchmarks run.
 *
 * A frame is game_tick() for each tick that is due, game_update(), and then, if it is to be seen,
 * game_draw() and a render of the pass that it returns. */
#ifndef TRUCK_TOWN_GAME_H
#define TRUCK_TOWN_GAME_H

#include "common/car/camera_rig.h"
#include "common/car/effects.h"
#include "common/car/model_look.h"
#include "tour.h"

#define TRAFFIC 3
#define GAME_SCENES 9

/* A place in the town, and how the tour drives from it. */
typedef struct game_scene {
    const char *name;
    float x, z, heading_deg;
    float speed;  /* m/s */
    float stop_x; /* m, where a stunt is over; 0 follows the ring road */
} game_scene;

/* "street", "windmill", "hills", "bridge", "fan", "jump", "table", "skittles" and "loop"; NULL past
 * the last. */
const game_scene *game_scene_at(size_t index);

typedef struct game_def {
    const char *car;    /* as tsp_car_load() takes it */
    const char *world;  /* a model in place of the town, or NULL */
    const char *scene;  /* the name of a game_scene */
    double at[3];       /* m, a start other than the scene's or the model's; NaN for none */
    double heading_deg; /* likewise */
    double speed;       /* m/s at the start */
    tsp_method method;
    bool traffic;
    double world_scale;        /* m in a unit of `world` */
    const app_list *overrides; /* of `car`, or NULL; the game keeps both */
} game_def;

typedef struct game {
    tsp_renderer *renderer; /* may be NULL */
    tsp_scene *scene;
    tsp_world *world;
    town *place; /* NULL in a model's world */
    town_look *scenery;
    model_look model;
    tsp_bounds bounds; /* under them, a car has fallen off the world */
    tsp_placement start;
    int scene_number; /* of the scene that the start is in */

    const char *own_car;           /* the one that the game began with */
    const app_list *overrides;     /* for that car alone */
    sample_car *cars[1 + TRAFFIC]; /* the player's first */
    tourist drivers[1 + TRAFFIC];
    double stalled[1 + TRAFFIC]; /* s for which a car that drives itself has stood */
    size_t car_count;
    bool touring; /* the player's car drives itself, as at first */
    effects trails;

    int daytime;       /* setting: a tsp_daytime */
    camera_rig camera; /* setting: its kind and orbit */
    tsp_sky sky;       /* on its way to the daytime's */
    bool sky_is_set;
    float alpha;
    tsp_view view;
    tsp_frame frame;
} game;

/* The van, in the street, with traffic. */
game_def game_default_def(void);

/* Ends the program if a name or a file is bad. The car is on the tour, at noon. */
game *game_create(const game_def *def, tsp_renderer *renderer);
void game_destroy(game *play);

void game_tick(game *play, double seconds);

/* Blends the frame, and moves the camera on by `seconds`. */
void game_update(game *play, float alpha, double seconds);

/* Queues the frame, and returns the camera's pass. */
tsp_pass game_draw(game *play);

/* Hands the player's car to the tour, or takes it back. */
void game_set_touring(game *play, bool touring);

/* Takes the player's car to a scene of the town, or back to a model's start for NULL. */
void game_go_to(game *play, const game_scene *scene);

/* Sets the player's car on its wheels, on the ring road if that is near. */
void game_respawn(game *play);

/* Swaps the player's car for another; with `rolling`, it goes on from the very place. On failure
 * the old one stays. */
tsp_result game_change_car(game *play, const char *source, bool rolling, tsp_error *error);

#endif
