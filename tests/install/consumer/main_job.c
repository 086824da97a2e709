/* The main job, in C that is also C++: a car at 30 m/s and 10 ticks/s, whose wheel is drawn
 * turning at v / r. */
#include <truespin/ground.h>
#include <truespin/node.h>
#include <truespin/vehicle.h>

#include <stdio.h>
#include <string.h>

static float drawn_spin(tsp_scene *scene, tsp_world *world, const tsp_vehicle *car) {
    for (int tick = 0; tick < 3; tick++) {
        tsp_scene_begin_tick(scene, 0.1);
        tsp_world_tick(world, 0.1);
        tsp_scene_end_tick(scene);
    }
    tsp_quat wheel[2];
    for (int frame = 0; frame < 2; frame++) {
        tsp_scene_update(scene, 0.4F + 0.1F * (float)frame);
        wheel[frame] = tsp_node_drawn_pose(scene, tsp_vehicle_wheel_nodes(car, 0).wheel).rotation;
    }
    return tsp_quat_to_turn(tsp_quat_mul(tsp_quat_inverse(wheel[0]), wheel[1])).x / 0.01F;
}

int main(void) {
    tsp_error error;
    tsp_scene *scene = NULL;
    tsp_world *world = NULL;
    tsp_vehicle *car = NULL;
    tsp_vehicle_def def;
    tsp_placement start;
    memset(&start, 0, sizeof start);
    start.speed = 30;
    tsp_world_def settings = tsp_default_world_def();
    bool failed = tsp_scene_create(NULL, &scene, &error);
    settings.scene = scene;
    failed = failed || tsp_world_create(&settings, &world, &error) ||
             tsp_ground_create(world, NULL, NULL, &error) ||
             tsp_builtin_vehicle("reference", &def, &error) ||
             tsp_vehicle_create(world, &def, &car, &error) || tsp_vehicle_place(car, start, &error);
    float spin = failed ? 0 : drawn_spin(scene, world, car);
    printf("%s: the wheel is drawn at %.2f rad/s\n", failed ? error.message : "driven", spin);
    tsp_world_destroy(world);
    tsp_scene_destroy(scene);
    return fabsf(spin - 30 / 0.3F) < 1 ? 0 : 1;
}
