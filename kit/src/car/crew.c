#include "crew.h"

#include "kit.h"

#include <truespin/ik.h>
#include <truespin/node.h>
#include <truespin/spring.h>

#define HIPS_TO_EYES 0.695F /* m, on a person of size 1 */
#define MIN_PIXELS 12       /* a doll whose bounds look smaller than this is not drawn */

/* Adds a skeleton of the doll to the crew, attached to a chassis at that position and scale. */
static tsp_result add_skeleton(car_crew *crew, const tsp_doll *doll, tsp_node_id chassis,
                               tsp_pose pose, tsp_skeleton **skeleton) {
    TRY(tsp_doll_skeleton(crew->scene, doll->rig, TSP_NO_BONE, chassis, pose, skeleton));
    crew->skeletons[crew->count++] = *skeleton;
    return TSP_OK;
}

/* Returns the definition of spring bones from `root` to `end`. */
static tsp_spring_def spring_chain(int32_t root, int32_t end, tsp_spring_settings settings) {
    tsp_spring_def def = tsp_default_spring_def();
    def.root = root;
    def.end = end;
    def.settings = settings;
    return def;
}

static tsp_result add_spring(tsp_skeleton *skeleton, tsp_spring_def def, tsp_modifier **spring) {
    return tsp_spring_create(skeleton, &def, spring, NULL);
}

/* Adds a modifier that scales one bone. */
static tsp_result add_expander(tsp_skeleton *skeleton, int32_t bone, tsp_vec3 scale,
                               tsp_modifier **expander) {
    tsp_expander_def def = tsp_default_expander_def();
    def.bone = bone;
    def.scale = scale;
    return tsp_expander_create(skeleton, &def, expander, NULL);
}

/* Rotates a bone in its own frame by the rotation vector `turn`. */
static void rotate_bone(tsp_skeleton *skeleton, int32_t bone, tsp_vec3 turn) {
    tsp_pose pose = tsp_skeleton_pose(skeleton, bone);
    pose.rotation = tsp_quat_mul(pose.rotation, tsp_quat_from_turn(turn));
    tsp_skeleton_set_pose(skeleton, bone, pose);
}

/* Returns the factor, at least 1, by which the arms must be lengthened to reach all of the steering
 * wheel's rim. It is needed because cabins are scaled to fit their cars. */
static float arm_stretch(const tsp_rig *rig, const tsp_car_fittings *fit, float size, float lean) {
    const tsp_bone *bones = tsp_rig_contents(rig)->bones;
    tsp_vec3 shoulder =
        tsp_quat_rotate(tsp_quat_about(AT(1, 0, 0), lean), bones[TSP_DOLL_UPPER_ARM].rest.position);
    shoulder = tsp_vec3_add_scaled(
        fit->seat, tsp_vec3_add(bones[TSP_DOLL_SPINE].rest.position, shoulder), size);
    float farthest = tsp_vec3_distance(shoulder, fit->steering) +
                     (fit->handlebars ? 0.6F : 0.8F) * fit->steering_radius;
    return fmaxf((farthest / size - CREW_PALM / 2) / (bones[TSP_DOLL_FOREARM].rest.position.y +
                                                      bones[TSP_DOLL_HAND].rest.position.y),
                 1);
}

/* Adds the inverse kinematics that keeps one hand on the steering wheel. For the left arm,
 * `bone_offset` is 0 and `side` is 1. For the right, they are RIGHT_SIDE and −1. */
static tsp_result add_arm_ik(tsp_skeleton *driver, int32_t bone_offset, float side,
                             const tsp_car_fittings *fit, tsp_node_id steering) {
    tsp_joint_limit elbow = tsp_hinge_limit(bone_offset + TSP_DOLL_FOREARM, AT(1, 0, 0), -2.8F, 0);
    tsp_ik_def arm = tsp_default_ik_def();
    arm.root = bone_offset + TSP_DOLL_UPPER_ARM;
    arm.end = bone_offset + TSP_DOLL_HAND;
    arm.tip = AT(0, CREW_PALM, 0);
    arm.target = tsp_anchor_on_node(steering, AT(side * fit->steering_radius, 0, 0));
    arm.match_rotation = true;
    arm.rotation = tsp_quat_about(AT(1, 0, 0), fit->handlebars ? 0.8F : 1.2F);
    arm.use_pole = true;
    arm.pole = tsp_anchor_on_bone(TSP_DOLL_HIPS, AT(side * 0.4, 0, 0));
    arm.limits = &elbow;
    arm.limit_count = 1;
    return tsp_ik_create(driver, &arm, NULL, NULL);
}

/* Makes the driver's head look at the `gaze` node and sway on a spring, and lets it be hidden. */
static tsp_result add_head_modifiers(car_crew *crew) {
    tsp_node_id node = tsp_skeleton_node(crew->driver);
    TRY(tsp_node_create(crew->scene, node, tsp_pose_identity(), &crew->gaze));
    tspi_crew_tick(crew, 0);
    tsp_look_at_def look = tsp_default_look_at_def();
    look.bone = TSP_DOLL_HEAD;
    look.target.node = crew->gaze;
    TRY(tsp_look_at_create(crew->driver, &look, NULL, NULL));
    tsp_spring_def neck = spring_chain(TSP_DOLL_HEAD, TSP_DOLL_HEAD,
                                       (tsp_spring_settings){.stiffness = 100, .damping = 14});
    neck.tip = AT(0, 0.25, 0);
    tsp_modifier *sway;
    TRY(add_spring(crew->driver, neck, &sway));
    TRY(tsp_modifier_set_influence(sway, 0.4F));
    return add_expander(crew->driver, TSP_DOLL_HEAD, AT(0, 0, 0), &crew->hide_head);
}

/* Seats a driver, scaled so that the hips and the eyes are at the fittings' positions. */
static tsp_result add_driver(car_crew *crew, const tsp_car_fittings *fit,
                             const tsp_car_nodes *nodes) {
    tsp_vec3 back = tsp_vec3_sub(fit->eye, fit->seat);
    float size = tsp_vec3_length(back) / HIPS_TO_EYES;
    float lean = atan2f(back.z, back.y) + (fit->handlebars ? 0.2F : 0.03F);
    tsp_vec3 feet = tsp_vec3_add(fit->seat, AT(0, -TSP_DOLL_HIP_HEIGHT * size, 0));
    TRY(tsp_doll_person(crew->renderer, &crew->host, 0x2f6fd0, &crew->person));
    tsp_pose pose = {feet, tsp_quat_identity(), {size, size, size}};
    TRY(add_skeleton(crew, &crew->person, nodes->units[0].chassis, pose, &crew->driver));
    tsp_skeleton *driver = crew->driver;
    rotate_bone(driver, TSP_DOLL_SPINE, AT(lean, 0, 0));
    float growth = arm_stretch(crew->person.rig, fit, size, lean);
    for (int32_t bone_offset = 0; bone_offset <= TSP_DOLL_RIGHT_SIDE;
         bone_offset += TSP_DOLL_RIGHT_SIDE) {
        float side = bone_offset ? -1 : 1;
        rotate_bone(driver, bone_offset + TSP_DOLL_THIGH,
                    fit->handlebars ? AT(-1.1, 0, -0.35 * side) : AT(-1.6, 0, 0));
        rotate_bone(driver, bone_offset + TSP_DOLL_SHIN, AT(fit->handlebars ? 1.6 : 0.3, 0, 0));
        TRY(add_expander(driver, bone_offset + TSP_DOLL_UPPER_ARM, AT(1, growth, 1), NULL));
        TRY(add_expander(driver, bone_offset + TSP_DOLL_FOREARM, AT(1, growth, 1), NULL));
        TRY(add_arm_ik(driver, bone_offset, side, fit, nodes->steering));
    }
    TRY(add_head_modifiers(crew));
    if (fit->handlebars) {
        tsp_spring_settings cloth = {.gravity = {0, -2, 0}, .stiffness = 30, .drag = 3};
        return add_spring(driver, spring_chain(TSP_DOLL_SCARF, TSP_DOLL_SCARF_END, cloth), NULL);
    }
    /* Hide the scarf, which would pass through the seat. */
    return tsp_skeleton_set_pose(driver, TSP_DOLL_SCARF,
                                 (tsp_pose){.rotation = tsp_quat_identity()});
}

/* Hangs a mud flap behind each wheel of an axle. */
static tsp_result add_flaps(car_crew *crew, tsp_node_id chassis, const tsp_axle_def *axle,
                            tsp_wheel_def wheel) {
    float radius = wheel.radius * axle->radius_scale;
    for (int side = -1; side <= 1 && axle->track > 0; side += 2) {
        tsp_vec3 top = AT(side * axle->track / 2, 1.25 * radius, axle->position - 1.2 * radius);
        tsp_pose pose = {top, tsp_quat_identity(), AT(1.15 * wheel.width, radius, radius)};
        tsp_skeleton *flap;
        TRY(add_skeleton(crew, &crew->flap, chassis, pose, &flap));
        /* It may swing back with the wind, but not forward into the tyre. */
        tsp_spring_collider tyre = {.shape = TSP_SPRING_PLANE, .axis = {0, 0, -1}};
        tyre.anchor = tsp_anchor_on_node(tsp_skeleton_node(flap), AT(0, 0, 0.15));
        tsp_spring_def rubber =
            spring_chain(0, FLAP_END, (tsp_spring_settings){{0, -9.81F, 0}, 80, 3, 0.7F, 0});
        rubber.colliders = &tyre;
        rubber.collider_count = 1;
        TRY(add_spring(flap, rubber, NULL));
    }
    return TSP_OK;
}

tsp_result tspi_crew_create(const tsp_drawn_car *car, car_crew **crew) {
    const tsp_host *host = &tsp_world_settings(car->world)->host;
    const tsp_vehicle_def *def = &car->file.vehicle;
    const tsp_car_fittings *fit = tsp_car_look_fittings(car->look);
    const tsp_unit_nodes *units = car->nodes.units;
    car_crew *made = *crew = tsp_allocate(host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(NULL);
    }
    *made = (car_crew){.host = *host, .renderer = car->renderer, .scene = car->scene};
    float length = 0.55F * fit->eye.y;
    tsp_pose pose = {fit->aerial, tsp_quat_identity(), {length, length, length}};
    tsp_spring_settings whip = {.stiffness = 90, .damping = 2, .drag = 0.5F};
    tsp_skeleton *antenna;
    TRY(tspi_doll_antenna(made->renderer, host, &made->antenna));
    TRY(add_skeleton(made, &made->antenna, units[0].chassis, pose, &antenna));
    TRY(add_spring(antenna, spring_chain(0, ANTENNA_END, whip), NULL));
    if (fit->steering_radius <= 0) {
        return TSP_OK;
    }
    TRY(tspi_doll_flap(made->renderer, host, &made->flap));
    TRY(add_flaps(made, units[0].chassis, &def->axles[def->chassis.axle_count - 1], def->wheel));
    if (def->hitch.kind != TSP_HITCH_NONE) {
        TRY(add_flaps(made, units[1].chassis,
                      &def->trailer.axles[def->trailer.chassis.axle_count - 1],
                      def->trailer.wheel));
    }
    return add_driver(made, fit, &car->nodes);
}

void tspi_crew_destroy(car_crew *crew) {
    if (!crew) {
        return;
    }
    for (size_t i = 0; i < crew->count; i++) {
        tsp_node_id node = tsp_skeleton_node(crew->skeletons[i]);
        tsp_skeleton_destroy(crew->skeletons[i]);
        tsp_node_destroy(crew->scene, node);
    }
    tsp_doll_destroy(&crew->person, crew->renderer);
    tsp_doll_destroy(&crew->antenna, crew->renderer);
    tsp_doll_destroy(&crew->flap, crew->renderer);
    tsp_host host = crew->host;
    tsp_release(&host, crew);
}

void tspi_crew_tick(car_crew *crew, float steer_angle) {
    if (crew && crew->driver) {
        tsp_node_set_position(crew->scene, crew->gaze, AT(10 * sinf(steer_angle), 1.2, 10));
    }
}

tsp_result tspi_crew_update(car_crew *crew, bool first_person) {
    if (!crew) {
        return TSP_OK;
    }
    if (crew->driver) {
        tsp_modifier_set_enabled(crew->hide_head, first_person);
    }
    return tsp_skeleton_update_many(crew->skeletons, crew->count,
                                    tsp_scene_frame_seconds(crew->scene));
}

void tspi_crew_hide_head(car_crew *crew, bool hidden) {
    if (crew && crew->driver) {
        tsp_modifier_set_enabled(crew->hide_head, hidden);
        tsp_skeleton_update_many(&crew->driver, 1, 0);
    }
}

void tspi_crew_draw(const car_crew *crew, const tsp_frame *frame) {
    for (size_t i = 0; crew && i < crew->count; i++) {
        const tsp_skeleton *skeleton = crew->skeletons[i];
        const tsp_doll *d = i == 0                     ? &crew->antenna
                            : skeleton == crew->driver ? &crew->person
                                                       : &crew->flap;
        tsp_item item = tsp_item_of(d->mesh, TSP_PLAIN_MATERIAL);
        item.least_pixels = MIN_PIXELS;
        tsp_doll_draw(crew->renderer, item, skeleton, 0, crew->scene, frame);
    }
}
