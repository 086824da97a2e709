/* Runs the steps that build a circuit's scenery, groups its props, and draws it. */
#include "site.h"

#include <stdlib.h>

#define CELL_SIZE 64        /* of the squares that props are grouped in */
#define DETAIL_DISTANCE 170 /* beyond it, props are drawn with fewer triangles */
#define MIN_PIXELS 2        /* a prop that looks smaller is not drawn */

/* The props of one kind in one cell. */
typedef struct prop_group {
    prop_kind kind;
    tsp_vec3 position; /* of the first */
    size_t first, count;
} prop_group;

struct tsp_circuit {
    tsp_uploads owned;
    float unit;
    tsp_item *parts; /* the road and the land */
    size_t part_count, part_capacity;
    tsp_item horizon;
    tsp_mesh_id meshes[PROP_COUNT][2]; /* near and distant */
    float ranges[PROP_COUNT];          /* m */
    prop_group *groups;
    size_t group_count;
    tsp_mat4 *matrices;
    tsp_color *tints;
};

tsp_circuit_def tsp_default_circuit_def(void) {
    return (tsp_circuit_def){.stamp = STAMP(tsp_circuit_def), .host = tsp_default_host()};
}

void tspi_add_part(site *place, tsp_material_id material, bool casts_shadow) {
    tsp_circuit *circuit = place->circuit;
    tsp_item part = tsp_item_of(tsp_uploads_built(&circuit->owned, place->builder), material);
    part.casts_shadow = casts_shadow;
    if (!RESERVE(place->host, circuit->parts, circuit->part_capacity, circuit->part_count + 1)) {
        place->out_of_memory = true;
    } else if (part.mesh.generation != 0) {
        circuit->parts[circuit->part_count++] = part;
    }
}

void tspi_add_grid(site *place, tsp_mesh grid, size_t columns) {
    size_t rows = grid.vertex_count / columns;
    uint32_t *indices = tsp_allocate_raw(place->host, 6 * grid.vertex_count, sizeof *indices);
    place->out_of_memory |= !indices;
    for (size_t at = 0; indices && at < (rows - 1) * columns; at++) {
        const size_t corners[] = {at, at + columns, at + columns + 1, at, at + columns + 1, at + 1};
        for (size_t i = 0; i < 6 && (at + 1) % columns != 0; i++) {
            indices[3 * grid.triangle_count + i] = (uint32_t)corners[i];
        }
        grid.triangle_count += (at + 1) % columns != 0 ? 2 : 0;
    }
    grid.indices = indices;
    tsp_builder_add(tsp_sketch_prepare(tsp_sketch_on(place->builder), 0xffffff, AT(0, 0, 0)),
                    &grid);
    tsp_release(place->host, indices);
}

void tspi_add_prop(site *place, prop_kind kind, tsp_mat4 matrix, unsigned tint) {
    if (!RESERVE(place->host, place->props, place->prop_capacity, place->prop_count + 1)) {
        place->out_of_memory = true;
        return;
    }
    tsp_vec3 at = tsp_vec3_scale(tsp_mat4_column(&matrix, 3), 1 / (CELL_SIZE * place->unit));
    place->props[place->prop_count++] =
        (prop){matrix, tsp_rgb(tint), kind, llroundf(at.x) * INT32_MAX + llroundf(at.z)};
}

static int compare_props(const void *first, const void *second) {
    const prop *a = first;
    const prop *b = second;
    return a->kind != b->kind ? (int)b->kind - (int)a->kind
                              : (a->cell > b->cell) - (a->cell < b->cell);
}

static void group_props(site *place) {
    tsp_circuit *circuit = place->circuit;
    size_t count = place->prop_count;
    circuit->groups = tsp_allocate_raw(place->host, count, sizeof *circuit->groups);
    circuit->matrices = tsp_allocate_raw(place->host, count, sizeof *circuit->matrices);
    circuit->tints = tsp_allocate_raw(place->host, count, sizeof *circuit->tints);
    if (!place->props || !circuit->groups || !circuit->matrices || !circuit->tints) {
        place->out_of_memory = true;
        return;
    }
    qsort(place->props, count, sizeof *place->props, compare_props);
    for (size_t i = 0; i < count; i++) {
        const prop *item = &place->props[i];
        if (i == 0 || compare_props(item - 1, item) != 0) {
            circuit->groups[circuit->group_count++] =
                (prop_group){item->kind, tsp_mat4_column(&item->matrix, 3), i, 0};
        }
        circuit->groups[circuit->group_count - 1].count++;
        circuit->matrices[i] = item->matrix;
        circuit->tints[i] = item->tint;
    }
}

/* A ring of mountains round the origin, which is drawn round the eye. It hides the far plane. */
static void sketch_horizon(const site *place) {
    const int steps = 160;
    double size = dmin(place->unit, 1);
    tsp_sketch s = tsp_sketch_scaled(tsp_sketch_on(place->builder), AT(size, size, size));
    tsp_vec3 last[2] = {{0}};
    for (int i = 0; i <= steps; i++) {
        tsp_vec3 way = AT(sin(TSP_TAU * i / steps), 0, cos(TSP_TAU * i / steps));
        tsp_vec3 foot = tsp_vec3_add_scaled(AT(0, -400, 0), way, 1400);
        tsp_vec3 peak = tsp_vec3_scale(way, 1800);
        peak.y = 170 + 150 * tsp_noise(tsp_vec3_scale(way, 2.3F), 0, place->seed) +
                 50 * tsp_noise(tsp_vec3_scale(way, 9.1F), 0, place->seed);
        if (i > 0) {
            tsp_sketch_polygon(s, 0x203848, POINTS(foot, last[0], last[1], peak));
        }
        last[0] = foot;
        last[1] = peak;
    }
}

static void build(site *place) {
    tsp_circuit *circuit = place->circuit;
    place->tarmac = tsp_uploads_grain(&circuit->owned, 2.2F, 0.8F);
    place->grass = tsp_uploads_grain(&circuit->owned, 2.2F, 1);
    tspi_place_buildings(place);
    tspi_build_road(place);
    tspi_place_barriers_and_trees(place);
    tspi_build_land(place);
    group_props(place);
    for (int i = 0; i < 2 * PROP_COUNT; i++) {
        circuit->ranges[i / 2] =
            place->unit * tspi_sketch_prop(tsp_sketch_on(place->builder), i / 2, i % 2);
        circuit->meshes[i / 2][i % 2] = tsp_uploads_built(&circuit->owned, place->builder);
    }
    sketch_horizon(place);
    circuit->horizon =
        tsp_item_of(tsp_uploads_built(&circuit->owned, place->builder), TSP_PLAIN_MATERIAL);
    circuit->horizon.casts_shadow = false;
}

static tsp_result check_def(const tsp_circuit_def *def, tsp_error *error) {
    TRY(def ? REQUIRE_STAMP(error, def, circuit_def) : TSP_OK);
    if (!def || !def->plan) {
        return FAIL(error, TSP_INVALID, "a circuit's scenery needs a speed plan");
    }
    if (def->plan->line->track->def.ground.mesh.triangle_count > 0) {
        return FAIL(error, TSP_INVALID, "the track lies on your own ground; draw that instead");
    }
    return tsp_require_host(error, &def->host);
}

tsp_result tsp_circuit_create(tsp_renderer *renderer, const tsp_circuit_def *def,
                              tsp_circuit **circuit, tsp_error *error) {
    TRY(check_def(def, error));
    const tsp_track *track = def->plan->line->track;
    site place = {.host = &def->host,
                  .track = track,
                  .plan = def->plan,
                  .count = (long)track->station_count,
                  .unit = track->width / clamp(track->width, 8, 20),
                  .seed = def->seed & 0xff,
                  .random = (uint64_t)def->seed};
    TRY(tsp_builder_create(place.host, &place.builder, error));
    place.circuit = tsp_allocate(place.host, 1, sizeof *place.circuit);
    place.sides = tsp_allocate(place.host, track->station_count, sizeof *place.sides);
    if (tspi_index_stations(&place)) {
        tspi_shape_land(&place);
    }
    if (place.circuit) {
        *place.circuit = (tsp_circuit){tsp_uploads_of(renderer, place.host), .unit = place.unit};
    }
    bool ready = place.circuit && place.sides && place.land.heights;
    if (ready) {
        build(&place);
    }
    tsp_builder_destroy(place.builder);
    tsp_release(place.host, place.sides);
    tsp_release(place.host, place.station_boxes);
    tsp_release(place.host, place.land.heights);
    tsp_release(place.host, place.props);
    tsp_result result = !ready || place.out_of_memory
                            ? FAIL_NO_MEMORY(error)
                            : tsp_uploads_check(&place.circuit->owned, error);
    if (result != TSP_OK) {
        tsp_circuit_destroy(place.circuit);
        return result;
    }
    *circuit = place.circuit;
    return TSP_OK;
}

void tsp_circuit_destroy(tsp_circuit *circuit) {
    if (!circuit) {
        return;
    }
    tsp_host host = circuit->owned.host;
    tsp_uploads_release(&circuit->owned);
    void *blocks[] = {circuit->parts, circuit->groups, circuit->matrices, circuit->tints, circuit};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        tsp_release(&host, blocks[i]);
    }
}

/* Props come first and the horizon last, to reduce overdraw. */
void tsp_circuit_draw(const tsp_circuit *circuit, tsp_vec3 eye) {
    tsp_renderer *renderer = circuit->owned.renderer;
    tsp_item item = tsp_item_of((tsp_mesh_id){0}, TSP_PLAIN_MATERIAL);
    item.least_pixels = MIN_PIXELS;
    for (size_t i = 0; i < circuit->group_count; i++) {
        const prop_group *group = &circuit->groups[i];
        float distance = tsp_vec3_distance(eye, group->position);
        if (distance < circuit->ranges[group->kind]) {
            item.mesh = circuit->meshes[group->kind][distance > DETAIL_DISTANCE * circuit->unit];
            tsp_draw_many(renderer, &item, &circuit->matrices[group->first],
                          &circuit->tints[group->first], group->count);
        }
    }
    for (size_t i = 0; i < circuit->part_count; i++) {
        tsp_draw(renderer, &circuit->parts[i]);
    }
    item = circuit->horizon;
    item.matrix.m[12] = eye.x;
    item.matrix.m[13] = eye.y;
    item.matrix.m[14] = eye.z;
    tsp_draw(renderer, &item);
}
