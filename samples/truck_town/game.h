/* The Truck Town game, apart from its window and input. main.c, tests and benchmarks all run it.
 *
 * In each frame, call game_tick() for each tick that is due, and then game_update(). To show the
 * frame, call game_draw() and render the pass that it returns. */
#ifndef TRUCK_TOWN_GAME_H
#define TRUCK_TOWN_GAME_H

#include <truespin/camera_rig.h>
#include <truespin/cockpit.h>
#include <truespin/effects.h>
#include <truespin/model_look.h>

#include "common/sample.h"
#include "tour.h"

#define TRAFFIC_CARS 12
#define GAME_SCENES 11

/* A starting point in the town, and how the tour drives from it. The tour is the mode in which the
 * player's car drives itself. */
typedef struct game_scene {
    const char *name;
    float x, z, heading_deg;
    float speed;  /* m/s */
    float stop_x; /* m, the X at which a stunt ends; 0 follows the ring road instead */
} game_scene;

/* Returns a scene by its index, or NULL past the last. They are "street", "windmill", "hills",
 * "bridge", "fan", "jump", "table", "skittles", "loop", "planks" and "wall". */
const game_scene *game_scene_at(size_t index);

typedef struct game_def {
    const char *car;    /* as tsp_car_load() takes it */
    const char *world;  /* a model in place of the town, or NULL */
    const char *scene;  /* the name of a game_scene */
    double at[3];       /* m, overrides the starting position unless it is NaN */
    double heading_deg; /* overrides the starting heading unless it is NaN */
    double speed;       /* m/s at the start */
    tsp_method method;
    const tsp_host *host; /* NULL for app_host() */
    bool traffic;
    double world_scale;        /* m in a unit of `world` */
    const app_list *overrides; /* for `car`, or NULL; both must outlive the game */
} game_def;

typedef struct game {
    tsp_renderer *renderer; /* may be NULL */
    tsp_scene *scene;
    tsp_world *world;
    town *place; /* NULL if the world is an imported model */
    town_look *scenery;
    tsp_model_look model;
    tsp_uploads owned; /* the meshes of `cockpit` */
    tsp_cockpit cockpit;
    tsp_bounds bounds; /* of an imported world; a car far below them has fallen off */
    tsp_placement start;
    int scene_number; /* of the scene that the start is in */

    const char *initial_car;   /* the name or path of the car that the game began with */
    const app_list *overrides; /* for that car alone */
    tsp_drawn_car *cars[1 + TRAFFIC_CARS]; /* the player's first */
    auto_driver drivers[1 + TRAFFIC_CARS];
    double stuck_seconds[1 + TRAFFIC_CARS]; /* how long each self-driving car has been stuck */
    size_t car_count;
    bool touring; /* the player's car is driving itself */
    tsp_effects *effects;

    int daytime;           /* a tsp_daytime; the caller may set it */
    tsp_camera_rig camera; /* the caller may set its kind and orbit */
    tsp_sky sky;           /* blends gradually to the sky of `daytime` */
    bool sky_is_set;
    float alpha;
    tsp_view view;
    tsp_frame frame;
} game;

/* Returns a definition for the van in the high street, with traffic. */
game_def game_default_def(void);

/* Creates a game at noon, with the car driving itself. `renderer` may be NULL. Ends the program if
 * a name or a file is bad. */
game *game_create(const game_def *def, tsp_renderer *renderer);
void game_destroy(game *play);

/* Simulates one tick of that length. It may be a preview, for run-ahead. */
void game_tick(game *play, double seconds);

/* Interpolates the scene at the fraction `alpha` of the last tick, and advances the camera and the
 * sky by `seconds` of real time. */
void game_update(game *play, float alpha, double seconds);

/* Queues everything to be drawn, and returns the render pass of the camera. */
tsp_pass game_draw(game *play);

/* Sets whether the player's car drives itself. */
void game_set_touring(game *play, bool touring);

/* Moves the player's car to a scene's start. With NULL, or in an imported world, it goes back to
 * the current start. */
void game_go_to(game *play, const game_scene *scene);

/* Sets the player's car on its wheels, on the ring road if that is near. */
void game_respawn(game *play);

/* Changes the player's car. With `rolling`, `source` is its own file, whose new figures it takes as
 * it drives; otherwise a new car starts at rest. On failure the car stays as it is. */
tsp_result game_change_car(game *play, const char *source, bool rolling, tsp_error *error);

#endif
