#include "stage.h"

tsp_scene *new_scene(host_log *log) {
    tsp_scene_def def = tsp_default_scene_def();
    def.host = log ? logging_host(log) : def.host;
    def.motion_vectors = true;
    tsp_scene *scene;
    assert_ok(tsp_scene_create(&def, &scene, NULL));
    return scene;
}

tsp_node_id add_node(tsp_scene *scene, tsp_node_id parent, tsp_vec3 position) {
    tsp_node_id node;
    assert_ok(tsp_node_create(scene, parent, tsp_pose_make(position, tsp_quat_identity()), &node));
    return node;
}

tsp_sample rolling(double speed, double spin, double time) {
    tsp_pose pose =
        tsp_pose_make(tsp_v3(0, 0, (float)(speed * time)), turned_about(LEFT, spin * time));
    return tsp_sample_moving(pose, tsp_v3(0, 0, (float)speed), tsp_v3((float)spin, 0, 0));
}

tsp_sample random_sample(uint64_t *seed, float reach) {
    tsp_sample sample = {.known = random_below(seed, 16)};
    sample.pose.position = random_vec3(seed, reach);
    sample.pose.rotation = random_rotation(seed);
    sample.pose.scale = random_vec3(seed, 2);
    sample.velocity = random_vec3(seed, reach);
    sample.angular_velocity = random_vec3(seed, reach);
    sample.axle = random_vec3(seed, reach);
    sample.turned = random_between(seed, -reach, reach);
    return sample;
}

void set_sample(tsp_scene *scene, tsp_node_id node, tsp_sample sample) {
    assert_ok(tsp_node_set_sample(scene, node, &sample));
}

void tick_with(tsp_scene *scene, tsp_node_id node, tsp_sample sample) {
    IN_TICK (scene) {
        set_sample(scene, node, sample);
    }
}

tsp_pose drawn_at(tsp_scene *scene, tsp_node_id node, float alpha) {
    assert_ok(tsp_scene_update(scene, alpha));
    tsp_frame frame = tsp_scene_finish_frame(scene);
    assert_mat4_near(frame.matrices[node.index], tsp_node_drawn_matrix(scene, node), 0);
    return tsp_node_drawn_pose(scene, node);
}
