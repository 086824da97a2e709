/* The engine hooks for a physics engine of the user's, reached through tsp_fleet_def's callbacks:
 * reading its bodies and casting through it, and placing and drawing a chassis. */
#include "user_engine.h"

#include "vehicle_model/changes.h"

#include <truespin/node.h>

/* The share by which a body's mass may differ from its definition's. */
#define MASS_TOLERANCE 0.01

/* How many times a probe is cast again from inside another vehicle before it gives up. */
#define MOST_PROBES 64

static bool is_within(dvec3 v, double limit) {
    return dv_length2(v) <= limit * limit;
}

bool tspi_get_user_body(const tsp_fleet *fleet, tsp_body_id id, tsp_rigid *body) {
    tsp_body_motion motion = {.rotation = {0, 0, 0, 1}};
    fleet->def.get_body(fleet->def.user, id, &motion);
    const tsp_vec3 *tensor = motion.inverse_inertia;
    *body = (tsp_rigid){
        .position = motion.position,
        .rotation = dq_from(motion.rotation),
        .velocity = dv_from(motion.velocity),
        .spin = dv_from(motion.angular_velocity),
        .inverse_mass = motion.inverse_mass,
        .axes = dm_diagonal(dv_splat(1)),
        .inverse_inertia = {dv_from(tensor[0]), dv_from(tensor[1]), dv_from(tensor[2])}};
    bool sane = is_within(body->position, 1e3 * TSP_MAX_DISTANCE) &&
                is_within(body->velocity, 1e3 * TSP_MAX_SPEED) &&
                is_within(body->spin, 1e3 * TSP_MAX_SPEED) && isfinite(body->rotation.w) &&
                is_within(dm_apply(&body->inverse_inertia, dv_splat(1)), UNLIMITED) &&
                body->inverse_mass >= 0 && body->inverse_mass < UNLIMITED;
    if (!sane) {
        *body = (tsp_rigid){.rotation.w = 1, .axes = dm_diagonal(dv_splat(1))};
    }
    return sane;
}

static const tsp_rigid *read_body(const tsp_fleet *fleet, tsp_body_id id, tsp_rigid *room) {
    tspi_get_user_body(fleet, id, room);
    return room;
}

bool tspi_get_user_chassis(const vehicle_data *car, tsp_rigid *chassis) {
    bool sane = tspi_get_user_body(car->fleet, car->body, chassis);
    dvec3 inertia = dv_from(car->def->chassis.inertia);
    chassis->axes = dq_matrix(chassis->rotation);
    chassis->mass = car->def->chassis.mass;
    chassis->inverse_mass = 1 / chassis->mass;
    chassis->inertia = dm_diagonal(inertia);
    chassis->inverse_inertia = dm_diagonal(dv3(1 / inertia.x, 1 / inertia.y, 1 / inertia.z));
    return sane;
}

static const tsp_rigid *read_chassis(const vehicle_data *car, tsp_rigid *room) {
    if (car->fleet->in_step) {
        return &prediction_of(car)->chassis;
    }
    tspi_get_user_chassis(car, room);
    add_owed_velocity(car, room);
    return room;
}

bool tspi_cast_user_wheels(const vehicle_data *car, const tsp_wheel_cast *casts, int count,
                           tsp_wheel_contact *contacts) {
    const tsp_fleet_def *def = &car->fleet->def;
    for (int i = 0; i < count; i++) {
        contacts[i] = (tsp_wheel_contact){.grip = 1};
    }
    def->cast_wheels(def->user, car->body, casts, (size_t)count, contacts);
    bool all_sane = true;
    for (int i = 0; i < count; i++) {
        tsp_wheel_contact *contact = &contacts[i];
        if (contact->found) {
            double length = dv_length(contact->normal);
            contact->found = length > 0 && isfinite(length) &&
                             is_within(dv_sub(contact->point, casts[i].origin), TSP_MAX_DISTANCE);
            all_sane &= contact->found;
            /* Triangles carry on both sides. */
            contact->normal =
                dv_scale(contact->normal,
                         copysign(1 / length, -dv_dot(contact->normal, casts[i].direction)));
            contact->grip = clamp(contact->grip, 0, 100);
            contact->rolling_resistance = clamp(contact->rolling_resistance, 0, 10);
        }
    }
    return all_sane;
}

/* How many vehicles have that body. */
static int count_owners(const tsp_fleet *fleet, tsp_body_id body) {
    int count = 0;
    for (size_t i = 0; i < fleet->entry_count; i++) {
        count += tsp_body_same(fleet->entries[i].car->body, body);
    }
    return count;
}

/* A probe is cast as a small wheel, and again from a little further on while it meets vehicles. */
static tsp_wheel_contact probe_ground(const vehicle_data *car, ground_probe probe) {
    tsp_wheel_cast cast = {probe.origin, probe.direction, dv_perpendicular(probe.direction),
                           probe.length, probe.radius,    probe.radius};
    for (int tries = 0; tries < MOST_PROBES && cast.length > 0; tries++) {
        tsp_wheel_contact contact;
        tspi_cast_user_wheels(car, &cast, 1, &contact);
        if (!contact.found || !contact.moves || count_owners(car->fleet, contact.body) == 0) {
            return contact;
        }
        double passed = dmax(dv_dot(dv_sub(contact.point, cast.origin), cast.direction), 0) +
                        WHEEL(0, settings.radius) / 4;
        cast.origin = dv_add_scaled(cast.origin, cast.direction, passed);
        cast.length -= passed;
    }
    return (tsp_wheel_contact){0};
}

static void draw_chassis(vehicle_data *car, bool cut) {
    GET_CHASSIS(car);
    const prediction *ahead = prediction_of(car);
    tsp_sample sample = tspi_chassis_sample(car, chassis);
    if (cut) {
        tsp_node_teleport_sample(car->fleet->def.scene, ahead->node, &sample);
        return;
    }
    tsp_node_set_sample(car->fleet->def.scene, ahead->node, &sample);
    tspi_correct_log(car, &ahead->chassis, chassis);
    tspi_write_chassis_keys(car, ahead->node);
}

static tsp_result move_chassis(vehicle_data *car, const tsp_rigid *to) {
    tsp_body_motion motion = {.position = to->position,
                              .rotation = dq_to_float(to->rotation),
                              .velocity = dv_to_float(to->velocity),
                              .angular_velocity = dv_to_float(to->spin)};
    car->fleet->def.move_body(car->fleet->def.user, car->body, &motion);
    forget_last_step(car);
    if (car->drawn) {
        draw_chassis(car, true);
    }
    return TSP_OK;
}

static tsp_result make_chassis_nodes(vehicle_data *car, tsp_vec3 centre_of_mass) {
    tsp_scene *scene = car->fleet->def.scene;
    TRY(tsp_node_create(scene, TSP_NO_NODE, tsp_pose_identity(), &car->node));
    prediction_of(car)->node = car->node;
    if (tsp_vec3_length(centre_of_mass) > 0) {
        tsp_pose origin = tsp_pose_make(tsp_vec3_scale(centre_of_mass, -1), tsp_quat_identity());
        TRY(tsp_node_create(scene, car->node, origin, &car->node));
    }
    draw_chassis(car, true);
    return TSP_OK;
}

static tsp_result check_body(const vehicle_data *car, const tsp_chassis_def *chassis,
                             tsp_error *error) {
    tsp_rigid body;
    if (!tspi_get_user_body(car->fleet, car->body, &body)) {
        return FAIL(error, TSP_NOT_FINITE, "what get_body gave for the chassis is not finite");
    }
    if (fabs(body.inverse_mass * chassis->mass - 1) > MASS_TOLERANCE) {
        return FAIL(error, TSP_INVALID,
                    "the body has a mass of %g kg, but chassis.mass is %g; make it a dynamic body "
                    "of that mass",
                    1 / body.inverse_mass, chassis->mass);
    }
    return TSP_OK;
}

/* The user has changed the body already. What is remembered of its velocities moves to the new
 * centre of mass, or the difference would be taken for a force. */
static tsp_result change_body(vehicle_data *car, const tsp_chassis_def *changed, tsp_error *error) {
    TRY(check_body(car, changed, error));
    GET_CHASSIS(car);
    carried_state *carried = car->engine_data;
    dvec3 arm = dm_apply(&chassis->axes, dv_sub(dv_from(changed->centre_of_mass),
                                                dv_from(car->def->chassis.centre_of_mass)));
    carried->owed.linear = dv_add(carried->owed.linear, dv_cross(carried->owed.angular, arm));
    carried->expected.linear =
        dv_add(carried->expected.linear, dv_cross(carried->expected.angular, arm));
    return TSP_OK;
}

static tsp_result attach(vehicle_data *car, const tsp_chassis_def *chassis, tsp_error *error) {
    if (count_owners(car->fleet, car->body) > 1) {
        return FAIL(error, TSP_INVALID, "the body with index %u belongs to a vehicle already",
                    (unsigned)car->body.index);
    }
    TRY(check_body(car, chassis, error));
    tsp_result result =
        car->fleet->def.scene ? make_chassis_nodes(car, chassis->centre_of_mass) : TSP_OK;
    return result == TSP_OK
               ? TSP_OK
               : FAIL(error, result, "the chassis' nodes: %s", tsp_result_text(result));
}

static void detach(vehicle_data *car) {
    if (car->block && car->drawn &&
        tsp_node_exists(car->fleet->def.scene, prediction_of(car)->node)) {
        tsp_node_destroy(car->fleet->def.scene, prediction_of(car)->node);
    }
}

const engine_hooks tspi_user_engine = {.data_size = data_size,
                                       .state_size = state_size,
                                       .attach = attach,
                                       .detach = detach,
                                       .change_body = change_body,
                                       .chassis = read_chassis,
                                       .body = read_body,
                                       .move = move_chassis,
                                       .probe = probe_ground,
                                       .begin_step = tspi_begin_user_step,
                                       .find_ground = tspi_find_user_ground,
                                       .end_substep = tspi_end_user_substep,
                                       .draw_chassis = draw_chassis};
