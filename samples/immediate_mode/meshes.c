#include "game.h"

#define ROAD_SEGMENTS 120
#define TREES 48

/* Sets the position and the colour of the builder's next shape. */
static void begin_shape(tsp_loop *app, tsp_vec3 position, unsigned color) {
    tsp_builder_at(app->builder, position, tsp_quat_identity(), tsp_rgb(color));
}

/* Adds one segment of a band along the road, between two offsets to the left of its middle. */
static void add_strip(tsp_loop *app, int segment, float right, float left, float height,
                      unsigned color) {
    float from = (float)(TSP_TAU * segment / ROAD_SEGMENTS);
    float to = (float)(TSP_TAU * (segment + 1) / ROAD_SEGMENTS);
    const tsp_vec3 corners[] = {road_point((road_position){from, right}, height),
                                road_point((road_position){to, right}, height),
                                road_point((road_position){to, left}, height),
                                road_point((road_position){from, left}, height)};
    begin_shape(app, tsp_v3(0, 0, 0), color);
    tsp_builder_polygon(app->builder, corners, 4);
}

static tsp_mesh_id make_land(tsp_loop *app) {
    begin_shape(app, tsp_v3(0, -0.05F, 0), 0x5d9444);
    tsp_builder_plane(app->builder, 1200, 1200);
    const float half = ROAD_HALF_WIDTH;
    for (int i = 0; i < ROAD_SEGMENTS; i++) {
        unsigned kerb = i % 2 ? 0xd8d8d8 : 0xc8362c;
        add_strip(app, i, -half, -0.1F, 0, 0x55575c);
        add_strip(app, i, -0.1F, 0.1F, 0, i % 2 ? 0xd8d8d8 : 0x55575c);
        add_strip(app, i, 0.1F, half, 0, 0x55575c);
        add_strip(app, i, half, half + 0.7F, 0, kerb);
        add_strip(app, i, -half - 0.7F, -half, 0, kerb);
    }
    for (int i = 0; i < TREES; i++) {
        road_position place = {(float)(TSP_TAU * i / TREES),
                               (i % 3 ? -1.0F : 1) * (float)(12 + i * 7 % 9)};
        float height = (float)(4 + i * 5 % 3);
        begin_shape(app, road_point(place, 0.7F), 0x6b4a2f);
        tsp_builder_cylinder(app->builder, 0.3F, 0.25F, 1.5F, 6);
        begin_shape(app, road_point(place, 1.3F + height / 2), i % 2 ? 0x2c6b38 : 0x3c7d35);
        tsp_builder_cylinder(app->builder, 1.8F, 0, height, 8);
    }
    return sample_mesh(app);
}

/* Models the parts of a kart that are tinted with its colour. */
static tsp_mesh_id make_body(tsp_loop *app) {
    begin_shape(app, tsp_v3(0, 0.05F, 0.05F), 0xffffff);
    tsp_builder_rounded_box(app->builder, tsp_v3(0.9F, 0.24F, 1.9F), 0.1F);
    begin_shape(app, tsp_v3(0, 0.52F, -0.95F), 0xffffff);
    tsp_builder_box(app->builder, tsp_v3(1.2F, 0.04F, 0.28F));
    begin_shape(app, tsp_v3(0, 0.8F, -0.2F), 0xffffff);
    tsp_builder_sphere(app->builder, 0.2F, 14);
    return sample_mesh(app);
}

/* Models the parts of a kart that keep their own colours: the driver's body, the visor and the
 * engine. */
static tsp_mesh_id make_frame(tsp_loop *app) {
    begin_shape(app, tsp_v3(0, 0.38F, -0.22F), 0xe8e4da);
    tsp_builder_rounded_box(app->builder, tsp_v3(0.46F, 0.5F, 0.3F), 0.12F);
    begin_shape(app, tsp_v3(0, 0.81F, -0.08F), 0x15181c);
    tsp_builder_rounded_box(app->builder, tsp_v3(0.28F, 0.12F, 0.18F), 0.05F);
    begin_shape(app, tsp_v3(0, 0.3F, -0.78F), 0x33363b);
    tsp_builder_box(app->builder, tsp_v3(0.45F, 0.4F, 0.35F));
    return sample_mesh(app);
}

meshes make_meshes(tsp_loop *app) {
    meshes made = {0};
    made.land = make_land(app);
    made.body = make_body(app);
    made.frame = make_frame(app);
    tsp_wheel_shape wheel = tsp_wheel_shape_of(WHEEL_RADIUS, 0.28F);
    tsp_builder_wheel(app->builder, &wheel);
    made.wheel = sample_mesh(app);
    begin_shape(app, tsp_v3(0, 0, 0), 0x35c9d6);
    tsp_builder_rounded_box(app->builder, tsp_v3(0.9F, 0.9F, 0.9F), 0.12F);
    made.box = sample_mesh(app);
    begin_shape(app, tsp_v3(0, 0, 0), 0xff8a1e);
    tsp_builder_sphere(app->builder, 0.3F, 14);
    made.ball = sample_mesh(app);
    return made;
}
