#include "plan.h"
#include <truespin/camera_rig.h>

#include <truespin/ground.h>

#include <stdlib.h>

tsp_sketch town_sketch(const town *place, layer which) {
    return tsp_sketch_on(place->layers[which]);
}

tsp_sketch on_layer(const town *place, tsp_sketch s, layer which) {
    return tsp_sketch_into(s, place->layers[which]);
}

double town_random(town *place, double low, double high) {
    return low + (high - low) * tsp_random(&place->seed);
}

unsigned town_pick(town *place, const unsigned *choices, size_t count) {
    return choices[(size_t)town_random(place, 0, (double)count)];
}

/* Adds a layer's mesh to the world as static ground. Grass is loose, and has less grip. */
static void add_layer_collision(const town *place, layer which) {
    tsp_surface surface = tsp_default_surface();
    if (which == LAYER_GRASS) {
        surface.grip = 0.75F;
        surface.rolling_resistance = 0.03F;
        surface.tag = TSP_SURFACE_LOOSE;
    }
    tsp_mesh mesh;
    tsp_error error;
    app_require(tsp_builder_mesh(place->layers[which], &mesh, &error), &error);
    tsp_ground_def def = tsp_default_ground_def();
    def.kind = TSP_GROUND_MESH;
    def.mesh =
        (tsp_ground_mesh){mesh.positions, mesh.vertex_count, mesh.indices, mesh.triangle_count};
    def.surfaces = &surface;
    def.surface_count = 1;
    def.filter.category = which == LAYER_INVISIBLE ? TSP_THIN_OBSTACLE_CATEGORY : TOWN_CATEGORY;
    app_require(tsp_ground_create(place->world, &def, NULL, &error), &error);
}

town *town_create(tsp_world *world) {
    town *place = sample_allocate(1, sizeof *place);
    place->world = world;
    place->scene = tsp_world_settings(world)->scene;
    place->seed = 1987;
    for (int which = 0; which < LAYER_COUNT; which++) {
        place->layers[which] = sample_builder();
    }
    lay_out_roads(place);
    build_land(place);
    build_roads(place);
    build_bridges(place);
    build_streets(place);
    build_landmarks(place);
    build_park(place);
    scatter_plants(place);
    for (layer which = 0; which < LAYER_TRIM; which++) {
        add_layer_collision(place, which);
    }
    return place;
}

void town_destroy(town *place) {
    for (int which = 0; place && which < LAYER_COUNT; which++) {
        tsp_builder_destroy(place->layers[which]);
    }
    for (int lane = 0; place && lane < 2; lane++) {
        tsp_path_destroy(place->ring.lanes[lane]);
    }
    free(place);
}

const road *town_ring_road(const town *place) {
    return &place->ring;
}
