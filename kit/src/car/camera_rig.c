#include <truespin/camera_rig.h>

#include "kit.h"

#include <truespin/ground.h>

#define FULL_WIDTH_SPEED 50.0F /* m/s at which the view is widest */

const char *tsp_camera_kind_name(int kind) {
    static const char *const names[TSP_CAMERA_COUNT] = {"chase",     "cockpit",  "bonnet",
                                                        "trackside", "overhead", "wheel"};
    return kind >= 0 && kind < TSP_CAMERA_COUNT ? names[kind] : NULL;
}

/* Transforms a point from the car's frame to the scene's. */
static tsp_vec3 car_to_scene(tsp_pose car, tsp_vec3 point) {
    return tsp_vec3_add(car.position, tsp_quat_rotate(car.rotation, point));
}

/* Casts a sphere from `target` towards `eye`, and returns the fraction of the distance that is free
 * of obstacles, but at least a quarter. */
static float unobstructed_fraction(const tsp_drawn_car *car, tsp_vec3 target, tsp_vec3 eye,
                                   bool static_only) {
    tsp_dvec3 origin = tsp_scene_origin(car->scene);
    float length = tsp_vec3_distance(eye, target);
    tsp_ray ray =
        tsp_ray_from((tsp_dvec3){origin.x + target.x, origin.y + target.y, origin.z + target.z},
                     tsp_vec3_sub(eye, target), length);
    ray.radius = 0.03F * length;
    ray.static_only = static_only;
    ray.ignore = tsp_vehicle_body(car->vehicle);
    ray.mask = ~TSP_THIN_OBSTACLE_CATEGORY;
    tsp_ray_hit hit;
    return tsp_world_cast_ray(car->world, &ray, &hit) == TSP_OK
               ? fmaxf((float)hit.distance / length, 0.25F)
               : 1;
}

/* Returns 1 if the camera should tilt with the car, which is driving on a wall or upside down, and
 * 0 if it should stay level. */
static float wanted_tilt(const tsp_drawn_car *car, tsp_pose pose) {
    tsp_vec3 forward = tsp_quat_rotate(pose.rotation, AT(0, 0, 1));
    tsp_vehicle_state state = tsp_vehicle_get_state(car->vehicle);
    bool steep = fabsf(forward.y) > 0.55F || state.up.y < 0;
    return (float)(steep && state.wheels_on_ground > 0);
}

static tsp_view look_at(tsp_vec3 eye, tsp_vec3 target, tsp_vec3 up) {
    return (tsp_view){eye, tsp_quat_look(tsp_vec3_sub(target, eye), up), tsp_default_lens()};
}

/* Returns the view of the chase or overhead camera, whose distance suits the car's size. The chase
 * camera also sets `*clear` to the unobstructed fraction of that distance. */
static tsp_view chase_view(tsp_camera_rig *rig, const tsp_drawn_car *car, tsp_pose pose,
                           double seconds, float *clear) {
    tsp_vec3 size = tsp_bounds_size(car->bounds);
    bool overhead = rig->kind == TSP_CAMERA_OVERHEAD;
    rig->chase.distance =
        overhead ? 4 * size.y + 0.8F * size.z : 1.5F * size.y + 0.45F * size.z - car->bounds.low.z;
    rig->chase.height = overhead ? 9 * size.y + 1.6F * size.z : 1.05F * size.y + 0.21F * size.z;
    rig->chase.look_height = 1.05F * size.y + 0.04F * size.z;
    rig->chase.turn_lag = overhead ? 1.2F : 0.28F;
    rig->chase.rise_lag = 0.12F;
    tsp_view level = tsp_chase_follow(&rig->chase, pose, seconds);
    tsp_vec3 target = tsp_vec3_add(pose.position, AT(0, rig->chase.look_height, 0));
    tsp_vec3 arm = tsp_quat_rotate(tsp_quat_about(AT(0, 1, 0), rig->smoothed.value.z),
                                   tsp_vec3_sub(level.position, target));
    tsp_vec3 eye = tsp_vec3_add(target, arm);
    if (overhead) {
        return look_at(eye, target, AT(0, 1, 0));
    }
    float tilt = tsp_follower_step(&rig->tilt, AT(wanted_tilt(car, pose), 0, 0), 0.15F, seconds).x;
    eye = tsp_vec3_lerp(
        eye, car_to_scene(pose, AT(0, 1.2F * rig->chase.height + 1, -0.9F * rig->chase.distance)),
        tilt);
    target = tsp_vec3_lerp(target, car_to_scene(pose, AT(0, rig->chase.look_height, 0)), tilt);
    tsp_vec3 up = tsp_vec3_lerp(AT(0, 1, 0), tsp_quat_rotate(pose.rotation, AT(0, 1, 0)), tilt);
    *clear = unobstructed_fraction(car, target, eye, true);
    return look_at(tsp_vec3_lerp(target, eye, fminf(*clear, rig->smoothed.value.y)), target, up);
}

/* Returns the view of a camera that is fixed to the car: the cockpit, bonnet or wheel camera. The
 * last sets `*clear` as the chase camera does, and moves in from a car alongside too. */
static tsp_view mounted_view(const tsp_camera_rig *rig, const tsp_drawn_car *car, tsp_pose pose,
                             float *clear) {
    tsp_bounds body = tsp_car_look_bounds(&car->file.vehicle.chassis);
    tsp_quat turn = tsp_quat_about(AT(0, 1, 0), rig->smoothed.value.z);
    if (rig->kind == TSP_CAMERA_COCKPIT) {
        float dip = car->file.vehicle.lean.enabled ? 0.26F : 0.09F;
        tsp_quat gaze = tsp_quat_mul(turn, tsp_quat_about(AT(1, 0, 0), dip));
        return (tsp_view){car_to_scene(pose, tsp_car_look_fittings(car->look)->eye),
                          tsp_quat_mul(pose.rotation, gaze), tsp_default_lens()};
    }
    if (rig->kind == TSP_CAMERA_BONNET) {
        tsp_vec3 eye = AT(0, 0.95F * body.high.y, 0.42F * body.high.z);
        /* A van or a truck has its windscreen further forward. */
        eye.z = fmaxf(eye.z, tsp_car_look_fittings(car->look)->steering.z + 0.25F * body.high.z);
        tsp_quat gaze = tsp_quat_mul(turn, tsp_quat_about(AT(1, 0, 0), 0.07F));
        return (tsp_view){car_to_scene(pose, eye), tsp_quat_mul(pose.rotation, gaze),
                          tsp_default_lens()};
    }
    float length = fmaxf(tsp_bounds_size(body).z, 2.5F * body.high.y);
    tsp_vec3 arm =
        tsp_quat_rotate(turn, AT(body.high.x + 0.62F * length, 0.05F * length, 0.5F * length));
    tsp_vec3 target = AT(0, 0.42F * body.high.y, 0.1F * length);
    tsp_vec3 eye = car_to_scene(pose, tsp_vec3_add(target, arm));
    target = car_to_scene(pose, target);
    *clear = unobstructed_fraction(car, target, eye, false);
    float reach = fminf(*clear, rig->smoothed.value.y);
    /* It rises as it moves in, so that it stays outside both cars. */
    eye = tsp_vec3_add_scaled(tsp_vec3_lerp(target, eye, (1 + 2 * reach) / 3), AT(0, 1 - reach, 0),
                              2.5F * body.high.y);
    return look_at(eye, target, AT(0, 1, 0));
}

/* Returns a view that is zoomed so that a car of that length keeps its size. */
static tsp_view zoomed_view(tsp_vec3 eye, tsp_vec3 target, float length) {
    tsp_view view = tsp_view_look_at(eye, target);
    view.lens.fov = fminf(2 * atanf(1.4F * length / tsp_vec3_distance(eye, target)), 1);
    return view;
}

tsp_view tsp_trackside_view(const tsp_track *track, tsp_vec3 target, float length) {
    const size_t apart = 30; /* stations */
    double distance =
        tsp_track_locate(track, (tsp_dvec3){target.x, target.y, target.z}, NAN).distance;
    size_t near = (size_t)fmax(distance / track->spacing + (double)track->start, 0);
    size_t post = (near + apart / 2) / apart * apart;
    size_t last = track->station_count - 1;
    const tsp_station *at = &track->stations[post <= last ? post : track->closed ? 0 : last];
    /* From the outside of a bend, and over the hoardings, nothing hides the road. */
    float offset = at->curvature > 0 ? -at->barrier[TSP_RIGHT] : at->barrier[TSP_LEFT];
    tsp_vec3 eye = tsp_vec3_add_scaled(at->centre, at->left, 0.8F * offset);
    eye.y += 0.4F * track->width;
    return zoomed_view(eye, target, length);
}

/* Returns the trackside view. With no track, the camera stands ahead of the car, and moves on once
 * the car is far away or hidden. */
static tsp_view roadside_view(tsp_camera_rig *rig, const tsp_drawn_car *car, tsp_pose pose,
                              bool cut) {
    tsp_vec3 size = tsp_bounds_size(car->bounds);
    tsp_vec3 target = car_to_scene(pose, AT(0, size.y / 2, 0));
    if (rig->track) {
        return tsp_trackside_view(rig->track, target, size.z);
    }
    if (cut || tsp_vec3_distance(rig->post, target) > 12 * size.z ||
        unobstructed_fraction(car, target, rig->post, true) < 0.9F) {
        tsp_vec3 ahead = car_to_scene(pose, AT(2.2F * size.x, 2 * size.y, 9 * size.z));
        rig->post =
            tsp_vec3_lerp(target, ahead, 0.9F * unobstructed_fraction(car, target, ahead, true));
    }
    return zoomed_view(rig->post, target, size.z);
}

tsp_view tsp_camera_rig_follow(tsp_camera_rig *rig, const tsp_drawn_car *car,
                               double frame_seconds) {
    tsp_node_id chassis = tsp_vehicle_node(car->vehicle);
    tsp_pose pose = tsp_node_drawn_pose(car->scene, chassis);
    float widening = fminf(tsp_drawn_car_dial(car, TSP_DIAL_SPEED) / FULL_WIDTH_SPEED, 1) +
                     0.35F * tsp_drawn_car_dial(car, TSP_DIAL_BOOST);
    rig->kind = tsp_camera_kind_name(rig->kind) ? rig->kind : TSP_CAMERA_CHASE;
    bool cut = !rig->chase.started || rig->kind != rig->last_kind ||
               tsp_node_jumped_in_frame(car->scene, chassis);
    if (cut) {
        tsp_vec3 settled = {widening, 1, rig->orbit};
        rig->chase = tsp_default_chase();
        rig->smoothed = (tsp_follower){.value = settled, .goal = settled};
        rig->tilt = (tsp_follower){0};
        rig->last_kind = rig->kind;
    }
    float clear = 1;
    tsp_view view = chase_view(rig, car, pose, tsp_scene_frame_seconds(car->scene), &clear);
    if (rig->kind == TSP_CAMERA_TRACKSIDE) {
        return roadside_view(rig, car, pose, cut);
    }
    if (rig->kind != TSP_CAMERA_CHASE && rig->kind != TSP_CAMERA_OVERHEAD) {
        view = mounted_view(rig, car, pose, &clear);
    }
    /* The camera moves in at once when something blocks it, and moves out again smoothly. */
    rig->smoothed.value.y = fminf(rig->smoothed.value.y, clear);
    widening =
        tsp_follower_step(&rig->smoothed, AT(widening, clear, rig->orbit), 0.25F, frame_seconds).x;
    /* Each camera's field of view at rest, and how much is added at FULL_WIDTH_SPEED. */
    static const float fov_degrees[TSP_CAMERA_COUNT][2] = {[TSP_CAMERA_CHASE] = {52, 20},
                                                           [TSP_CAMERA_COCKPIT] = {62, 14},
                                                           [TSP_CAMERA_BONNET] = {58, 18},
                                                           [TSP_CAMERA_OVERHEAD] = {45, 16},
                                                           [TSP_CAMERA_WHEEL] = {42, 0}};
    view.lens.fov =
        (fov_degrees[rig->kind][0] + fov_degrees[rig->kind][1] * widening) * (float)TSP_DEGREE;
    view.lens.near_plane = car->bounds.high.y * (rig->kind == TSP_CAMERA_COCKPIT ? 0.05F : 0.15F);
    return view;
}
