/* The terrain: hills with a river through them, levelled under roads and plots, and surrounded by a
 * high rim. */
#include "plan.h"

#define WEST (20 - LAND_CELLS * LAND_CELL / 2)  /* the lowest X */
#define SOUTH (10 - LAND_CELLS * LAND_CELL / 2) /* the lowest Z */
#define BELOW_ROAD 0.1F /* m by which levelled ground lies below the road on it */
#define RIVER_BED (-3.0F)
#define WATER_LEVEL (-2.3F)

/* A rectangle of land that is kept free of trees, and may be levelled or planted with a crop. */
typedef struct plot {
    float west, east, south, north;
    float level;      /* m; NAN leaves the hills as they are */
    unsigned crop[2]; /* the two colours of a field's stripes, or 0 for grass */
} plot;

static const plot plots[] = {
    {-25, 25, -95, 70, 0, {0}},    /* the high street */
    {-60, 110, -22, 45, 0, {0}},   /* the cross street and the square */
    {-220, -55, -125, 54, 0, {0}}, /* the stunt park */
    {135, 175, -62, -22, 3, {0}},  /* the farm */
    {92, 108, 198, 214, 16, {0}},  /* the mill */
    {-30, -5, 70, 135, NAN, {0}},  /* around the windmill */
    {-45, 55, 195, 225, NAN, {0}}, /* the letters on the hill */
    {50, 125, -90, -35, NAN, {0xe3c25c, 0xd4ad48}},
    {70, 150, -125, -95, NAN, {0x9a7fc9, 0x7f9a58}},
    {120, 175, 20, 70, NAN, {0xead65a, 0xc9c94e}},
    {55, 130, 140, 165, NAN, {0xd9584a, 0x86a84e}},
};

/* Returns the distance from a point to a plot, or 0 inside it. */
static float plot_distance(const plot *area, float x, float z) {
    return hypotf(fmaxf(fmaxf(area->west - x, x - area->east), 0),
                  fmaxf(fmaxf(area->south - z, z - area->north), 0));
}

/* Returns Perlin noise whose features are about `size` metres wide. */
static float noise(float x, float z, float size, int seed) {
    return tsp_noise(AT(x / size, 0.5F, z / size), 0, seed);
}

float river_distance(float x, float z) {
    return fabsf(z - 105 - 14 * sinf(x / 62));
}

/* Computes the height and the clearance at one point of the grid. It starts from hills of noise,
 * levels them under plots and roads, cuts the river bed, and raises the rim. */
static void compute_grid_point(town *place, int row, int column) {
    float x = WEST + LAND_CELL * (float)column;
    float z = SOUTH + LAND_CELL * (float)row;
    float height =
        5 + 9 * noise(x, z, 110, 1) + 2.5F * noise(x, z, 37, 2) + 20 * tsp_smooth_ramp(160, 250, z);
    float river = river_distance(x, z);
    float clearance = river - 4;
    height = fmaxf(height, 0) * (0.25F + 0.75F * tsp_smooth_ramp(VALLEY_HALF_WIDTH, 70, river));
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        float distance = plot_distance(&plots[i], x, z);
        clearance = fminf(clearance, distance + 7);
        if (!isnan(plots[i].level)) {
            height = lerp(plots[i].level - BELOW_ROAD, height, tsp_smooth_ramp(3, 40, distance));
        }
    }
    float levels[2];
    float distances[] = {road_distance(&place->lane, x, z, &levels[0]),
                         road_distance(&place->ring, x, z, &levels[1])};
    for (int i = 0; i < 2; i++) {
        clearance = fminf(clearance, distances[i]);
        height = lerp(levels[i] - BELOW_ROAD, height, tsp_smooth_ramp(10, 32, distances[i]));
    }
    if (distances[0] < 10) {
        height = fminf(height, levels[0] - BELOW_ROAD);
    }
    height = lerp(RIVER_BED, height, tsp_smooth_ramp(4, VALLEY_HALF_WIDTH - 2, river));
    float from_centre = sqrtf(hypotf((x - 20) * (x - 20), (z - 10) * (z - 10)));
    place->heights[row][column] =
        height + tsp_smooth_ramp(245, 330, from_centre) * (42 + 26 * noise(x, z, 70, 3));
    place->clearance[row][column] = clearance;
}

static tsp_vec3 grid_point(const town *place, int row, int column) {
    return AT(WEST + LAND_CELL * column, place->heights[row][column], SOUTH + LAND_CELL * row);
}

tsp_vec3 land_at(const town *place, double x, double z) {
    double u = (x - WEST) / LAND_CELL;
    double v = (z - SOUTH) / LAND_CELL;
    int column = (int)u;
    int row = (int)v;
    u -= column;
    v -= row;
    double third = u > v ? place->heights[row][column + 1] : place->heights[row + 1][column];
    return AT(x,
              place->heights[row][column] * (1 - fmax(u, v)) + third * fabs(u - v) +
                  place->heights[row + 1][column + 1] * fmin(u, v),
              z);
}

float land_clearance(const town *place, double x, double z) {
    return place->clearance[lround((z - SOUTH) / LAND_CELL)][lround((x - WEST) / LAND_CELL)];
}

/* Adds a triangle of terrain, coloured as grass, rock, sand or a crop by its height, slope and
 * place. */
static void add_terrain_triangle(town *place, int row, tsp_vec3 a, tsp_vec3 b, tsp_vec3 c) {
    tsp_vec3 middle = tsp_vec3_lerp(tsp_vec3_lerp(a, b, 0.5F), c, 1.0F / 3);
    float flatness = tsp_vec3_normalize(tsp_vec3_cross(tsp_vec3_sub(b, a), tsp_vec3_sub(c, a))).y;
    unsigned rgb = tsp_mix_colors(0x5f9a45, 0x9bbb52, 0.5 + noise(middle.x, middle.z, 45, 4));
    rgb = tsp_mix_colors(rgb, 0x4c8348, tsp_smooth_ramp(15, 45, middle.y));
    rgb = tsp_mix_colors(rgb, 0x8d8a7c, tsp_smooth_ramp(0.8F, 0.66F, flatness));
    rgb = tsp_mix_colors(rgb, 0xd6c591, tsp_smooth_ramp(-1.1F, -2.1F, middle.y));
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        if (plots[i].crop[0] && plot_distance(&plots[i], middle.x, middle.z) == 0) {
            rgb = plots[i].crop[row % 2];
        }
    }
    tsp_sketch_polygon(town_sketch(place, LAYER_GRASS),
                       tsp_mix_colors(rgb, 0x304020, town_random(place, 0, 0.05)), POINTS(a, b, c));
}

static void sketch_mountains(town *place) {
    tsp_sketch s = town_sketch(place, LAYER_DECALS);
    for (int peak = 0; peak < 30; peak++) {
        double bearing = TSP_TAU * peak / 30 + town_random(place, -0.06, 0.06);
        double distance = town_random(place, 640, 860);
        double height = town_random(place, 0.17, 0.3) * distance;
        double radius = town_random(place, 0.95, 1.3) * height;
        tsp_sketch mountain = tsp_sketch_moved(
            s, AT(distance * sin(bearing), 0, distance * cos(bearing)), 2.4 * peak);
        tsp_sketch_cone(mountain, tsp_mix_colors(0x5f7f78, 0x77849a, town_random(place, 0, 1)),
                        AT(0, 0, 0), radius, 0, height, 7);
        if (height > 170) {
            tsp_sketch_cone(tsp_sketch_moved(mountain, AT(0, 0, 0), 0.3), 0xf4f6fa,
                            AT(0, 0.74 * height, 0), 0.27 * radius, 0, 0.265 * height, 7);
        }
    }
}

/* Adds invisible walls around the terrain, because a car with boost can climb the rim. */
static void add_boundary_walls(town *place) {
    const double side = (LAND_CELLS - 4) * LAND_CELL;
    tsp_vec3 middle = grid_point(place, LAND_CELLS / 2, LAND_CELLS / 2);
    for (int edge = 0; edge < 4; edge++) {
        tsp_sketch s =
            tsp_sketch_moved(town_sketch(place, LAYER_INVISIBLE), middle, edge * QUARTER_TURN);
        tsp_sketch_rectangle(s, 0, AT(0, 100, -side / 2), side, 200);
    }
}

void build_land(town *place) {
    for (int row = 0; row <= LAND_CELLS; row++) {
        for (int column = 0; column <= LAND_CELLS; column++) {
            compute_grid_point(place, row, column);
        }
    }
    for (int row = 0; row < LAND_CELLS; row++) {
        for (int column = 0; column < LAND_CELLS; column++) {
            tsp_vec3 first = grid_point(place, row, column);
            tsp_vec3 opposite = grid_point(place, row + 1, column + 1);
            add_terrain_triangle(place, row, first, grid_point(place, row + 1, column), opposite);
            add_terrain_triangle(place, row, first, opposite, grid_point(place, row, column + 1));
        }
    }
    tsp_builder_plane(
        tsp_sketch_prepare(town_sketch(place, LAYER_WATER), 0x3f93b5, AT(20, WATER_LEVEL, 105)),
        560, 60);
    sketch_mountains(place);
    add_boundary_walls(place);
}
