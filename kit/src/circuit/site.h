/* What the steps that build a circuit's scenery share. Lengths in these files are for a full-sized
 * track, and are multiplied by `unit`. */
#ifndef KIT_CIRCUIT_SITE_H
#define KIT_CIRCUIT_SITE_H

#include <truespin/circuit.h>
#include <truespin/model_look.h>

#include "kit.h"

#define NO_STATION (-1L)
#define LAND_MARGIN 520 /* of land round the track */

/* The meshes that are drawn in many places. The first are those of tsp_plant. */
typedef enum prop_kind {
    PROP_GUARDRAIL = TSP_PLANT_COUNT,
    PROP_TYRE_WALL,
    PROP_CONCRETE_WALL,
    PROP_FENCE,
    PROP_HOARDING, /* the first of HOARDINGS */
    PROP_STAND = PROP_HOARDING + 4,
    PROP_OPEN_STAND,
    PROP_GARAGE, /* the first of GARAGES */
    PROP_TOWER = PROP_GARAGE + 3,
    PROP_MARSHAL_POST,
    PROP_FLAG,
    PROP_BOARD, /* the one for 50 m; each of the next is for 50 m more */
    PROP_COUNT = PROP_BOARD + 4
} prop_kind;

enum {
    HOARDINGS = PROP_STAND - PROP_HOARDING,
    GARAGES = PROP_TOWER - PROP_GARAGE,
    BOARDS = PROP_COUNT - PROP_BOARD,
    BOARD_SPACING = 50,
    MODULE_LENGTH = 12 /* of a fence, a hoarding, a stand or a garage */
};

typedef struct prop {
    tsp_mat4 matrix;
    tsp_color tint;
    prop_kind kind;
    int64_t cell; /* props of one cell are drawn, simplified or left out together */
} prop;

/* What lies on one side of the road at a station. */
typedef struct trackside {
    float run_off;  /* the share of the verge that is dry grass */
    float built;    /* m outside the barrier that buildings or the embankment take */
    prop_kind wall; /* the barrier, or 0 for a guardrail */
} trackside;

/* A grid of heights. */
typedef struct terrain {
    tsp_vec3 corner; /* of the least X and Z */
    float cell;      /* m */
    int columns, rows;
    float *heights;
} terrain;

typedef struct site {
    tsp_circuit *circuit;
    const tsp_host *host;
    const tsp_track *track;
    const tsp_speed_plan *plan;
    long count;                /* of stations */
    float unit;                /* 1, unless the road is much narrower or wider than a real one */
    float widest;              /* m from the centre line to the furthest barrier */
    tsp_bounds *station_boxes; /* see nearest.c */
    int seed;
    uint64_t random;
    tsp_builder *builder;
    tsp_material_id tarmac, grass;
    trackside (*sides)[2];
    terrain land;
    prop *props;
    size_t prop_count, prop_capacity;
    bool out_of_memory;
} site;

/* The index of a station whose number may be past either end. */
static inline long wrapped(const site *place, long number) {
    long count = place->count;
    return place->track->closed ? (number % count + count) % count
                                : (long)dclamp((double)number, 0, (double)count - 1);
}

static inline const tsp_station *station_of(const site *place, long number) {
    return &place->track->stations[wrapped(place, number)];
}

static inline trackside *side_of(const site *place, long number, int side) {
    return &place->sides[wrapped(place, number)][side];
}

static inline tsp_vec3 foot_of(const site *place, long number, int side) {
    return tsp_track_roadside(place->track, number, (tsp_side)side).foot;
}

/* The level direction away from the road. */
static inline tsp_vec3 outwards(const tsp_station *at, int side) {
    return tsp_vec3_scale(AT(at->left.x, 0, at->left.z), side == TSP_LEFT ? 1 : -1);
}

/* How many stations make up a full-sized length; at least one. */
static inline long stations_in(const site *place, double metres) {
    return lround(dmax(metres * place->unit / place->track->spacing, 1));
}

static inline float random_between(site *place, double low, double high) {
    return (float)(low + (high - low) * tsp_random(&place->random));
}

/* The barrier that is nearest to a point on the map. */
typedef struct nearest_barrier {
    long station;
    int side;
    float clearance; /* m outside it; negative between the barriers */
} nearest_barrier;

/* Makes `station_boxes` and `widest`. Returns false if memory runs out. */
bool tspi_index_stations(site *place);

/* Finds that barrier, or gives a clearance of LAND_MARGIN if none is nearer. Unless `except` is
 * NO_STATION, the road around that station is left out. */
nearest_barrier tspi_nearest_barrier(const site *place, tsp_vec3 point, long except);

/* Makes `land`, which stays under the track everywhere. */
void tspi_shape_land(site *place);

/* Lowers the land to below a four-sided patch, whose corners are given in order round it. */
void tspi_lower_land(site *place, const tsp_vec3 corners[4]);

/* The point of the land above or below another. */
tsp_vec3 tspi_land_at(const site *place, tsp_vec3 point);

tsp_color tspi_land_color(const site *place, tsp_vec3 point);

/* How wooded a place is, from 0 to 1. */
float tspi_woodland(const site *place, tsp_vec3 point);

/* These steps run in this order. */
void tspi_place_buildings(site *place);
void tspi_build_road(site *place);
void tspi_place_barriers_and_trees(site *place);
void tspi_build_land(site *place);

/* Uploads the mesh in `builder` as a part of the scenery, and clears the builder. */
void tspi_add_part(site *place, tsp_material_id material, bool casts_shadow);

/* Adds a grid of vertices to `builder`. Seen from above, its rows run to the left. */
void tspi_add_grid(site *place, tsp_mesh grid, size_t columns);

void tspi_add_prop(site *place, prop_kind kind, tsp_mat4 matrix, unsigned tint);

/* Models a prop, which faces +Z, has its front at Z = 0 and is centred on X = 0. A barrier is 1
 * long and 1 high. Returns the distance from which it is too small to draw. */
float tspi_sketch_prop(tsp_sketch s, prop_kind kind, bool distant);

/* Models a gantry over a road that runs along Z. */
void tspi_sketch_gantry(tsp_sketch s, double span, bool chequered);

#endif
