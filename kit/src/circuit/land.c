/* The terrain: a grid of heights that follows the track, rises into hills away from it, and is cut
 * down wherever it would cover the road. */
#include "site.h"

#define MIN_CELL 13        /* the side of a cell, unless that would take more than MAX_CELLS */
#define MAX_CELLS 50000    /* in the whole grid */
#define TILE_CELLS 20      /* along the side of one mesh */
#define HEIGHT_SAMPLES 96  /* stations that the land far from the road takes its height from */
#define BELOW_GROUND 0.12F /* by which the land stays under what is built on it */
#define GRAIN_LENGTH 14    /* of land that the texture covers */

/* Perlin noise with features of about that size. */
static float noise_at(const site *place, tsp_vec3 point, float size, int layer) {
    float scale = 1 / (size * place->unit);
    return tsp_noise(AT(point.x * scale, 0.5 + 3 * layer, point.z * scale), 0, place->seed);
}

float tspi_woodland(const site *place, tsp_vec3 point) {
    return tsp_smooth_ramp(-0.16F, 0.06F, noise_at(place, point, 230, 0));
}

tsp_color tspi_land_color(const site *place, tsp_vec3 point) {
    unsigned meadow = tsp_mix_colors(0x5f9442, 0x93b050, 0.5 + noise_at(place, point, 55, 1));
    meadow = tsp_mix_colors(meadow, 0xbdb765, 4 * noise_at(place, point, 140, 2) - 1);
    return tsp_rgb(tsp_mix_colors(meadow, 0x3f6e3a, 0.85F * tspi_woodland(place, point)));
}

/* The track's heights, spread over the map by inverse distance weighting. */
static float mean_height(const site *place, tsp_vec3 point) {
    double sum = 0;
    double weights = 0;
    for (long i = 0; i < place->count; i += place->count / HEIGHT_SAMPLES + 1) {
        tsp_vec3 gap = tsp_vec3_sub(place->track->stations[i].centre, point);
        double square = gap.x * gap.x + gap.z * gap.z + 900 * place->unit * place->unit;
        double weight = 1 / (square * square);
        sum += weight * gap.y;
        weights += weight;
    }
    return point.y + (float)(sum / weights);
}

static float natural_height(const site *place, tsp_vec3 point) {
    nearest_barrier near = tspi_nearest_barrier(place, point, NO_STATION);
    float away = near.clearance / place->unit;
    float hills =
        tsp_smooth_ramp(2, 45, away) * (3 + 8 * noise_at(place, point, 90, 3)) +
        tsp_smooth_ramp(25, 260, away) * (20 + 45 * noise_at(place, point, 310, 4)) +
        tsp_smooth_ramp(220, LAND_MARGIN, away) * (45 + 60 * noise_at(place, point, 420, 5));
    return place->unit * hills + lerp(foot_of(place, near.station, near.side).y,
                                      mean_height(place, point), tsp_smooth_ramp(0, 90, away));
}

static float *height_of(const terrain *land, int column, int row) {
    return &land->heights[(size_t)row * (size_t)land->columns + (size_t)column];
}

/* A vertex of the grid; past the grid's edge, the nearest one. */
static tsp_vec3 grid_point(const terrain *land, int column, int row) {
    column = (int)dclamp(column, 0, land->columns - 1);
    row = (int)dclamp(row, 0, land->rows - 1);
    return AT(land->corner.x + land->cell * (float)column, *height_of(land, column, row),
              land->corner.z + land->cell * (float)row);
}

/* A point's place in the grid, in cells along X and Z. */
static tsp_vec3 in_cells(const terrain *land, tsp_vec3 point) {
    tsp_vec3 at = tsp_vec3_scale(tsp_vec3_sub(point, land->corner), 1 / land->cell);
    return AT(dclamp(at.x, 0, land->columns - 1.01), 0, dclamp(at.z, 0, land->rows - 1.01));
}

/* A triangle is under a plane if its vertices are. So this finds a plane under the patch, and puts
 * every vertex of the cells that the patch touches under that. */
void tspi_lower_land(site *place, const tsp_vec3 corners[4]) {
    terrain *land = &place->land;
    tsp_vec3 normal =
        tsp_vec3_cross(tsp_vec3_sub(corners[2], corners[0]), tsp_vec3_sub(corners[3], corners[1]));
    /* Carried across a very large cell, a slope would dig a pit. */
    bool level =
        land->cell > 3 * place->track->width || fabsf(normal.y) <= 0.7F * tsp_vec3_length(normal);
    normal = level ? AT(0, 1, 0) : tsp_vec3_scale(normal, 1 / normal.y);
    float lowest = INFINITY;
    tsp_bounds cells = tsp_bounds_empty();
    for (int i = 0; i < 4; i++) {
        lowest = at_most(lowest, tsp_vec3_dot(normal, tsp_vec3_sub(corners[i], corners[0])));
        cells = tsp_bounds_include(cells, in_cells(land, corners[i]));
    }
    for (int row = (int)cells.low.z; row <= (int)cells.high.z + 1; row++) {
        for (int column = (int)cells.low.x; column <= (int)cells.high.x + 1; column++) {
            float over =
                tsp_vec3_dot(normal, tsp_vec3_sub(grid_point(land, column, row), corners[0]));
            *height_of(land, column, row) -=
                at_least(over - lowest + BELOW_GROUND * place->unit, 0);
        }
    }
}

void tspi_shape_land(site *place) {
    terrain *land = &place->land;
    float margin = LAND_MARGIN * place->unit;
    tsp_vec3 size = tsp_vec3_add_scaled(tsp_bounds_size(place->track->bounds), AT(2, 0, 2), margin);
    land->corner = tsp_vec3_sub(place->track->bounds.low, AT(margin, 0, margin));
    land->cell = at_least(sqrtf(size.x * size.z / MAX_CELLS), MIN_CELL * place->unit);
    land->columns = (int)(size.x / land->cell) + 2;
    land->rows = (int)(size.z / land->cell) + 2;
    land->heights =
        tsp_allocate(place->host, (size_t)land->columns * (size_t)land->rows, sizeof(float));
    if (!land->heights) {
        return;
    }

    for (int row = 0; row < land->rows; row++) {
        for (int column = 0; column < land->columns; column++) {
            *height_of(land, column, row) = natural_height(place, grid_point(land, column, row));
        }
    }
    for (long i = 0; i < place->count - !place->track->closed; i++) {
        tspi_lower_land(place, (tsp_vec3[]){foot_of(place, i, 0), foot_of(place, i + 1, 0),
                                            foot_of(place, i + 1, 1), foot_of(place, i, 1)});
    }
}

tsp_vec3 tspi_land_at(const site *place, tsp_vec3 point) {
    const terrain *land = &place->land;
    tsp_vec3 at = in_cells(land, point);
    int column = (int)at.x;
    int row = (int)at.z;
    float u = at.x - (float)column;
    float v = at.z - (float)row;
    point.y = *height_of(land, column, row) * (1 - fmaxf(u, v)) +
              *height_of(land, column + (u > v), row + (u <= v)) * fabsf(u - v) +
              *height_of(land, column + 1, row + 1) * fminf(u, v);
    return point;
}

static void build_tile(site *place, int first_column, int first_row) {
    enum {
        SIDE = TILE_CELLS + 1,
        COUNT = SIDE * SIDE
    };
    const terrain *land = &place->land;
    tsp_vec3 positions[COUNT];
    tsp_vec3 normals[COUNT];
    tsp_uv uvs[COUNT];
    tsp_color colors[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int column = first_column + i % SIDE;
        int row = first_row + i / SIDE;
        positions[i] = grid_point(land, column, row);
        normals[i] = tsp_vec3_normalize(
            AT(grid_point(land, column - 1, row).y - grid_point(land, column + 1, row).y,
               2 * land->cell,
               grid_point(land, column, row - 1).y - grid_point(land, column, row + 1).y));
        tsp_vec3 on_texture = tsp_vec3_scale(positions[i], 1 / (GRAIN_LENGTH * place->unit));
        uvs[i] = (tsp_uv){on_texture.x, on_texture.z};
        colors[i] = tspi_land_color(place, positions[i]);
    }
    tspi_add_grid(place, (tsp_mesh){COUNT, positions, normals, uvs, .colors = colors}, SIDE);
    tspi_add_part(place, place->grass, false);
}

void tspi_build_land(site *place) {
    for (int row = 0; row < place->land.rows - 1; row += TILE_CELLS) {
        for (int column = 0; column < place->land.columns - 1; column += TILE_CELLS) {
            build_tile(place, column, row);
        }
    }
}
