/* What the parts of the town share while it is built and drawn. */
#ifndef TOWN_PLAN_H
#define TOWN_PLAN_H

#include "common/sketch.h"
#include "town.h"

#define QUARTER_TURN (TSP_PI / 2)

#define LAND_CELLS 128
#define LAND_CELL 5.0F /* m */
#define VALLEY 21.0F   /* m from the river's middle to the top of its banks */

#define MAX_PLANTS 700 /* of a kind */
#define MAX_PROPS 128
#define MAX_LAMPS 64

/* All that stands still is sketched into one of these. */
typedef enum layer {
    LAYER_GRASS,
    LAYER_PAVING,
    LAYER_SOLID,
    LAYER_TRUNKS, /* collided with, but not drawn */
    LAYER_TRIM,   /* this and the rest are drawn, but not collided with */
    LAYER_DECALS, /* this and the rest cast no shadow */
    LAYER_WATER,
    LAYER_WINDOWS,
    LAYER_LIT_WINDOWS,
    LAYER_LAMPS,
    LAYER_COUNT
} layer;

typedef enum plant_kind {
    PLANT_PINE,
    PLANT_OAK,
    PLANT_MAPLE,
    PLANT_POPLAR,
    PLANT_BUSH,
    PLANT_ROCK,
    PLANT_COUNT
} plant_kind;

typedef struct planting {
    size_t count;
    tsp_mat4 matrices[MAX_PLANTS];
    tsp_color tints[MAX_PLANTS];
} planting;

typedef enum prop_kind {
    PROP_CRATE,
    PROP_BARREL,
    PROP_CONE,
    PROP_PIN,
    PROP_BALL,
    PROP_BALE,
    PROP_COUNT
} prop_kind;

typedef struct prop {
    prop_kind kind;
    tsp_body_id body;
    tsp_dvec3 home;
} prop;

typedef enum rotor_kind {
    ROTOR_WINDMILL,
    ROTOR_MILL,
    ROTOR_FAN,
    ROTOR_COUNT
} rotor_kind;

struct town {
    tsp_world *world;
    tsp_scene *scene;
    unsigned short seed[3];
    tsp_builder *layers[LAYER_COUNT];
    road ring;
    road lane;                                       /* from the stunt park, across the town */
    float heights[LAND_CELLS + 1][LAND_CELLS + 1];   /* m, by Z and then X */
    float clearance[LAND_CELLS + 1][LAND_CELLS + 1]; /* m to the nearest road, plot or water */
    planting plants[PLANT_COUNT];
    size_t prop_count;
    prop props[MAX_PROPS];
    size_t lamp_count;
    tsp_vec3 lamps[MAX_LAMPS];
    tsp_node_id rotors[ROTOR_COUNT];
};

/* A sketch of a layer in the world's frame, and another layer in a sketch's frame. */
sketch town_sketch(const town *place, layer which);
sketch on_layer(const town *place, sketch s, layer which);

/* The same numbers on every machine. */
double town_random(town *place, double low, double high);

unsigned town_pick(town *place, const unsigned *choices, size_t count);
#define ANY_OF(place, choices) town_pick(place, choices, COUNT_OF(choices))

/* 0 up to `from`, 1 from `to` on, and smooth between. */
float ease(float from, float to, float value);

/* roads.c */
void lay_out_roads(town *place);
void build_roads(town *place);
/* The distance in plan to a road's middle, and its height there. */
float road_distance(const road *way, float x, float z, float *height);

/* bridges.c */
void build_bridges(town *place);

/* land.c, once the roads are laid out */
void build_land(town *place);
float river_distance(float x, float z);
tsp_vec3 land_at(const town *place, double x, double z);
float land_clearance(const town *place, double x, double z);

/* plants.c */
void add_plant(town *place, plant_kind kind, tsp_vec3 foot, double size);
void grow_plants(town *place);
void sketch_plant(sketch s, plant_kind kind);

/* houses.c, landmarks.c and park.c */
void build_streets(town *place);
void build_landmarks(town *place);
void build_park(town *place);
/* A roof whose ridge runs along Z, over walls of that colour. */
void sketch_roof(sketch s, unsigned wall, unsigned tiles, tsp_vec3 eaves, double rise);
void add_street_lamp(town *place, sketch s);

/* props.c */
void add_prop(town *place, prop_kind kind, tsp_vec3 foot);
void sketch_prop(sketch s, prop_kind kind);

/* rotors.c: a rotor spins about the +Z of the sketch's frame. */
void add_rotor(town *place, rotor_kind kind, sketch s);
void sketch_rotor(sketch s, rotor_kind kind);
int rotor_blades(rotor_kind kind);

#endif
