#include <truespin/camera.h>

#include "interp/orbit.h"
#include "store.h"

static tsp_value triple(float x, float y, float z) {
    return (tsp_value){.vector = {x, y, z}};
}

static tsp_value frustum_of(tsp_lens lens) {
    return triple(lens.fov, lens.near_plane, lens.far_plane);
}

static tsp_value framing_of(tsp_lens lens) {
    return triple(lens.ortho_size, lens.offset_x, lens.offset_y);
}

static tsp_value reach_of(tsp_beam beam) {
    return triple(beam.energy, beam.range, beam.cone);
}

/* Sets two properties, or neither. The second is a vector. */
static tsp_result set_pair(tsp_scene *scene, tsp_property_id first, tsp_value first_value,
                           tsp_property_id second, tsp_value second_value, bool sensible) {
    TRY(check_vector(second_value.vector));
    if (!sensible) {
        return tsp_vec3_is_finite(first_value.vector) ? TSP_INVALID : TSP_NOT_FINITE;
    }
    TRY(tsp_property_set(scene, first, first_value));
    return tsp_property_set(scene, second, second_value);
}

/* A node whose parts could not all be made goes again. */
static tsp_result keep_if_whole(tsp_scene *scene, tsp_node_id node, tsp_result parts) {
    if (parts != TSP_OK) {
        tsp_node_destroy(scene, node);
    }
    return parts;
}

static tsp_result add_camera_parts(tsp_scene *scene, tsp_camera *camera) {
    tsp_lens lens = tsp_default_lens();
    TRY(tsp_node_create(scene, camera->node, tsp_pose_identity(), &camera->eye));
    TRY(tsp_property_create(scene, camera->node, TSP_PROPERTY_VECTOR, frustum_of(lens),
                            &camera->frustum));
    return tsp_property_create(scene, camera->node, TSP_PROPERTY_VECTOR, framing_of(lens),
                               &camera->framing);
}

tsp_result tsp_camera_create(tsp_scene *scene, tsp_node_id parent, tsp_camera *camera) {
    tsp_camera made;
    TRY(tsp_node_create(scene, parent, tsp_pose_identity(), &made.node));
    TRY(keep_if_whole(scene, made.node, add_camera_parts(scene, &made)));
    *camera = made;
    return TSP_OK;
}

tsp_result tsp_camera_set_lens(tsp_scene *scene, const tsp_camera *camera, tsp_lens lens) {
    bool sensible = lens.fov > 0 && lens.fov < TSP_PI && lens.near_plane > 0 &&
                    lens.far_plane > lens.near_plane && lens.ortho_size >= 0;
    bool was_flat = tsp_property_latest(scene, camera->framing).vector.x > 0;
    TRY(set_pair(scene, camera->frustum, frustum_of(lens), camera->framing, framing_of(lens),
                 sensible));
    return was_flat == (lens.ortho_size > 0) ? TSP_OK : tsp_property_cut(scene, camera->framing);
}

tsp_result tsp_camera_aim(tsp_scene *scene, const tsp_camera *camera, tsp_vec3 eye, tsp_vec3 target,
                          tsp_vec3 up) {
    if (!tsp_vec3_is_finite(eye) || !tsp_vec3_is_finite(up)) {
        return TSP_NOT_FINITE;
    }
    orbit aim = orbit_of(eye, target, up);
    const tsp_node_id nodes[] = {camera->node, camera->eye};
    const tsp_sample samples[] = {tsp_sample_at(aim.pivot),
                                  tsp_sample_at(tsp_pose_make(aim.eye, tsp_quat_identity()))};
    return tsp_scene_set_samples(scene, nodes, samples, 2);
}

tsp_result tsp_camera_cut(tsp_scene *scene, const tsp_camera *camera) {
    return tsp_node_cut(scene, camera->node, TSP_CUT_SUBTREE);
}

static orbit orbit_at(const tsp_scene *scene, const tsp_camera *camera, float fraction) {
    return (orbit){tspi_local_at(scene, camera->node.index, fraction).pose,
                   tspi_local_at(scene, camera->eye.index, fraction).pose.position};
}

/* At either end of the tick: its target may just have run into it. */
static bool is_aimed(const tsp_scene *scene, const tsp_camera *camera) {
    return scene->at.latest[camera->eye.index].pose.position.z != 0 ||
           tspi_local_at(scene, camera->eye.index, 0).pose.position.z != 0;
}

static tsp_pose drawn_eye(tsp_scene *scene, const tsp_camera *camera) {
    if (!is_node(scene, camera->node) || !is_node(scene, camera->eye) || !is_aimed(scene, camera)) {
        return tsp_node_drawn_pose(scene, camera->eye);
    }
    tsp_mat4 parent = tspi_drawn_matrix(scene, carrier_of(scene, camera->node.index));
    tsp_mat4 local =
        tsp_pose_matrix(orbit_settle(orbit_at(scene, camera, 0), orbit_at(scene, camera, 1),
                                     orbit_at(scene, camera, scene->fraction), scene->fraction));
    tsp_mat4 world = tsp_mat4_mul(&parent, &local);
    return tsp_mat4_decompose(&world, NULL, NULL);
}

tsp_view tsp_camera_view(tsp_scene *scene, const tsp_camera *camera) {
    tsp_pose eye = drawn_eye(scene, camera);
    tsp_vec3 frustum = tsp_property_drawn(scene, camera->frustum).vector;
    tsp_vec3 framing = tsp_property_drawn(scene, camera->framing).vector;
    tsp_lens lens = {frustum.x, frustum.y, frustum.z, framing.x, framing.y, framing.z};
    return (tsp_view){eye.position, eye.rotation, lens.fov > 0 ? lens : tsp_default_lens()};
}

static tsp_result add_light_parts(tsp_scene *scene, tsp_light *light) {
    tsp_beam beam = tsp_default_beam();
    TRY(tsp_property_create(scene, light->node, TSP_PROPERTY_COLOR,
                            (tsp_value){.color = beam.color}, &light->color));
    return tsp_property_create(scene, light->node, TSP_PROPERTY_VECTOR, reach_of(beam),
                               &light->reach);
}

tsp_result tsp_light_create(tsp_scene *scene, tsp_node_id parent, tsp_light *light) {
    tsp_light made;
    TRY(tsp_node_create(scene, parent, tsp_pose_identity(), &made.node));
    TRY(keep_if_whole(scene, made.node, add_light_parts(scene, &made)));
    *light = made;
    return TSP_OK;
}

tsp_result tsp_light_set_beam(tsp_scene *scene, const tsp_light *light, tsp_beam beam) {
    bool sensible =
        beam.energy >= 0 && beam.range >= 0 && beam.cone >= 0 && beam.cone <= (float)TSP_PI;
    return set_pair(scene, light->color, (tsp_value){.color = beam.color}, light->reach,
                    reach_of(beam), sensible);
}

tsp_beam tsp_light_beam(const tsp_scene *scene, const tsp_light *light) {
    tsp_vec3 reach = tsp_property_drawn(scene, light->reach).vector;
    return (tsp_beam){tsp_property_drawn(scene, light->color).color, reach.x, reach.y, reach.z};
}
