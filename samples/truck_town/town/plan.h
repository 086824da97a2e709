/* Declarations shared by the files that build and draw the town. */
#ifndef TOWN_PLAN_H
#define TOWN_PLAN_H

#include "common/sample.h"
#include "town.h"

#define QUARTER_TURN (TSP_PI / 2)
#define WHITE 0xf5f1e8

#define LAND_CELLS 128          /* along each side of the height grid */
#define LAND_CELL 5.0F          /* m, the side of a cell */
#define VALLEY_HALF_WIDTH 21.0F /* m from the river's middle to the top of its banks */

#define MAX_PLANTS 700 /* of a kind */
#define MAX_PROPS 256
#define MAX_LAMPS 64

/* All static geometry is modelled into one of these layers, each of which is a mesh with its own
 * material and collision settings. */
typedef enum layer {
    LAYER_GRASS,
    LAYER_PAVING,
    LAYER_SOLID,
    LAYER_INVISIBLE, /* collision shapes that are not drawn, such as those of trunks and posts */
    LAYER_TRIM,      /* this and later layers are drawn, but have no collision */
    LAYER_DECALS,    /* this and later layers cast no shadow */
    LAYER_WATER,
    LAYER_WINDOWS,
    LAYER_LIT_WINDOWS,
    LAYER_LAMPS,
    LAYER_COUNT
} layer;

/* Every plant of one kind, for instanced drawing. */
typedef struct plant_instances {
    size_t count;
    tsp_mat4 matrices[MAX_PLANTS];
    tsp_color tints[MAX_PLANTS];
} plant_instances;

typedef enum prop_kind {
    PROP_CRATE,
    PROP_BARREL,
    PROP_CONE,
    PROP_PIN,
    PROP_BALL,
    PROP_BALE,
    PROP_BRICK,
    PROP_HALF_BRICK,
    PROP_PLANK,
    PROP_COUNT
} prop_kind;

typedef struct prop {
    prop_kind kind;
    tsp_body_id body;
    tsp_dvec3 home; /* its starting position */
    tsp_quat rotation;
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
    uint64_t seed;
    tsp_builder *layers[LAYER_COUNT];
    road ring;
    road lane; /* the side road from the stunt park across the town */
    float heights[LAND_CELLS + 1][LAND_CELLS + 1];   /* m, by Z and then X */
    float clearance[LAND_CELLS + 1][LAND_CELLS + 1]; /* m to the nearest road, plot or water */
    plant_instances plants[TSP_PLANT_COUNT];
    size_t prop_count;
    prop props[MAX_PROPS];
    size_t lamp_count;
    tsp_vec3 lamps[MAX_LAMPS];
    tsp_node_id rotors[ROTOR_COUNT];
};

/* Returns a sketch that adds to a layer, in world coordinates. */
tsp_sketch town_sketch(const town *place, layer which);

/* Returns a sketch with the frame of `s` that adds to another layer. */
tsp_sketch on_layer(const town *place, tsp_sketch s, layer which);

/* Returns a random number in a range. The sequence is the same on every machine. */
double town_random(town *place, double low, double high);

/* Returns one of the choices at random. */
unsigned town_pick(town *place, const unsigned *choices, size_t count);
#define ANY_OF(place, choices) town_pick(place, choices, COUNT_OF(choices))

/* roads.c */

/* Computes the centre lines of the roads. */
void lay_out_roads(town *place);

/* Models the roads' surfaces, markings and marker posts. */
void build_roads(town *place);

/* Returns the horizontal distance to a road's centre line, and sets `*height` to the road's height
 * there. */
float road_distance(const road *way, float x, float z, float *height);

/* bridges.c */
void build_bridges(town *place);

/* land.c */

/* Models the terrain, the river and the distant mountains. Call it after lay_out_roads(). */
void build_land(town *place);

/* Returns the distance along Z to the middle of the river. */
float river_distance(float x, float z);

/* Returns the point on the terrain's surface at X and Z. */
tsp_vec3 land_at(const town *place, double x, double z);

/* Returns roughly how far a point is from the nearest road, plot or water. */
float land_clearance(const town *place, double x, double z);

/* plants.c */

/* Adds a plant standing on `foot`, with a random heading and tint. `size` scales it. */
void add_plant(town *place, tsp_plant kind, tsp_vec3 foot, double size);

/* Scatters plants over the open land. */
void scatter_plants(town *place);

/* houses.c, landmarks.c and park.c */
void build_streets(town *place);
void build_landmarks(town *place);
void build_park(town *place);

/* Models a gabled roof whose ridge runs along Z. `eaves` is the top corner of the walls, and `rise`
 * is the ridge's height above it. `wall` and `tiles` are colours. */
void sketch_roof(tsp_sketch s, unsigned wall, unsigned tiles, tsp_vec3 eaves, double rise);

/* Adds a lamp at the sketch's origin, with its arm along +Z. */
void add_street_lamp(town *place, tsp_sketch s);

/* props.c */

/* Creates a prop's rigid body, asleep and standing on `foot`. */
void add_prop(town *place, prop_kind kind, tsp_vec3 foot);

/* Adds a wall of loose bricks across a lane that runs along X. `foot` is the middle of its base. */
void add_brick_wall(town *place, tsp_vec3 foot);

/* Hangs a bridge of hinged planks from `start` along −X. Returns the length that it spans. */
float add_plank_bridge(town *place, tsp_vec3 start);

/* Models one prop of a kind, centred on the sketch's origin. */
void sketch_prop(tsp_sketch s, prop_kind kind);

/* rotors.c */

/* Creates the scene node of a rotor, which spins about the +Z of the sketch's frame. */
void add_rotor(town *place, rotor_kind kind, tsp_sketch s);

/* Models a rotor's hub and blades. */
void sketch_rotor(tsp_sketch s, rotor_kind kind);
int rotor_blades(rotor_kind kind);

#endif
