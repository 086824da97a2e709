/* Cameras and lights: nodes whose lens or beam is held in blended properties. */
#include <truespin/camera.h>

#include "internal.h"
#include "interp/orbit.h"

static tsp_value vector_value(float x, float y, float z) {
    return (tsp_value){.vector = {x, y, z}};
}

/* These three pack a lens or a beam into the vectors of its properties. */
static tsp_value frustum_of(tsp_lens lens) {
    return vector_value(lens.fov, lens.near_plane, lens.far_plane);
}

static tsp_value framing_of(tsp_lens lens) {
    return vector_value(lens.ortho_size, lens.offset_x, lens.offset_y);
}

static tsp_value beam_numbers(tsp_beam beam) {
    return vector_value(beam.energy, beam.range, beam.cone);
}

/* Returns `parts`, the result of creating a node's parts. If that failed, destroys the node. */
static tsp_result destroy_on_failure(tsp_scene *scene, tsp_node_id node, tsp_result parts) {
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
    TRY(destroy_on_failure(scene, made.node, add_camera_parts(scene, &made)));
    *camera = made;
    return TSP_OK;
}

static tsp_result check_lens(tsp_lens lens) {
    TRY(check_vector("the lens's fov, near_plane or far_plane", frustum_of(lens).vector));
    TRY(check_vector("the lens's ortho_size or offset", framing_of(lens).vector));
    if (lens.fov <= 0 || lens.fov >= TSP_PI) {
        return REFUSE(TSP_INVALID, "the lens's fov is %g; it must be between 0 and π radians",
                      lens.fov);
    }
    if (lens.near_plane <= 0 || lens.far_plane <= lens.near_plane) {
        return REFUSE(
            TSP_INVALID,
            "the lens's planes are at %g and %g; near_plane must be above 0, and far_plane past it",
            lens.near_plane, lens.far_plane);
    }
    return tsp_require_range(NULL, "the lens's ortho_size", lens.ortho_size, 0, TSP_MAX_VALUE);
}

tsp_result tsp_camera_set_lens(tsp_scene *scene, const tsp_camera *camera, tsp_lens lens) {
    TRY(require_node(scene, camera->node));
    TRY(for_node(scene, camera->node.index, check_lens(lens)));
    bool was_orthographic = tsp_property_latest(scene, camera->framing).vector.x > 0;
    TRY(tsp_property_set(scene, camera->frustum, frustum_of(lens)));
    TRY(tsp_property_set(scene, camera->framing, framing_of(lens)));
    return was_orthographic == (lens.ortho_size > 0) ? TSP_OK
                                                     : tsp_property_cut(scene, camera->framing);
}

tsp_result tsp_camera_aim(tsp_scene *scene, const tsp_camera *camera, tsp_vec3 eye, tsp_vec3 target,
                          tsp_vec3 up) {
    TRY(require_node(scene, camera->node));
    if (!tsp_vec3_is_finite(eye) || !tsp_vec3_is_finite(up)) {
        return refuse_node(scene, camera->node.index, TSP_NOT_FINITE,
                           "the camera's eye or up vector is not finite");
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

/* Whether the eye is set back from its target, as tsp_camera_aim() leaves it. Both ends of the tick
 * count, because the target may have reached the eye in this tick. */
static bool is_aimed(const tsp_scene *scene, const tsp_camera *camera) {
    return scene->nodes.latest[camera->eye.index].pose.position.z != 0 ||
           tspi_local_at(scene, camera->eye.index, 0).pose.position.z != 0;
}

/* The world pose of the camera's eye in this frame. */
static tsp_pose drawn_eye(tsp_scene *scene, const tsp_camera *camera) {
    if (!is_node(scene, camera->node) || !is_node(scene, camera->eye) || !is_aimed(scene, camera)) {
        return tsp_node_drawn_pose(scene, camera->eye);
    }
    tsp_mat4 parent = tspi_drawn_matrix(scene, transform_parent(scene, camera->node.index));
    tsp_mat4 local =
        tsp_pose_matrix(orbit_eye_pose(orbit_at(scene, camera, 0), orbit_at(scene, camera, 1),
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
    return tsp_property_create(scene, light->node, TSP_PROPERTY_VECTOR, beam_numbers(beam),
                               &light->reach);
}

tsp_result tsp_light_create(tsp_scene *scene, tsp_node_id parent, tsp_light *light) {
    tsp_light made;
    TRY(tsp_node_create(scene, parent, tsp_pose_identity(), &made.node));
    TRY(destroy_on_failure(scene, made.node, add_light_parts(scene, &made)));
    *light = made;
    return TSP_OK;
}

static tsp_result check_beam(tsp_beam beam) {
    TRY(check_vector("the beam's energy, range or cone", beam_numbers(beam).vector));
    TRY(tsp_require_range(NULL, "the beam's energy", beam.energy, 0, TSP_MAX_VALUE));
    TRY(tsp_require_range(NULL, "the beam's range", beam.range, 0, TSP_MAX_VALUE));
    return tsp_require_range(NULL, "the beam's cone", beam.cone, 0, (float)TSP_PI);
}

tsp_result tsp_light_set_beam(tsp_scene *scene, const tsp_light *light, tsp_beam beam) {
    TRY(require_node(scene, light->node));
    TRY(for_node(scene, light->node.index, check_beam(beam)));
    TRY(tsp_property_set(scene, light->color, (tsp_value){.color = beam.color}));
    return tsp_property_set(scene, light->reach, beam_numbers(beam));
}

tsp_beam tsp_light_beam(const tsp_scene *scene, const tsp_light *light) {
    tsp_vec3 reach = tsp_property_drawn(scene, light->reach).vector;
    return (tsp_beam){tsp_property_drawn(scene, light->color).color, reach.x, reach.y, reach.z};
}
