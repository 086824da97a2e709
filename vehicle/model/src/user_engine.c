/* The engine hooks for a physics engine of the user's, reached through tsp_fleet_def's callbacks.
 *
 * The engine takes one step of H seconds with a constant force, and then moves each body by H times
 * its new velocity. The model takes n substeps on a predicted chassis instead. To make the body end
 * up where the prediction does, the force brings it to the prediction's mean velocity over the
 * step. The difference between the final and the mean velocity is owed to the body: it is added
 * when the chassis is read, and so is applied in the next step. With one substep nothing is owed.
 *
 * Engines are not asked for their contact, joint or damping forces. Those are found from how much a
 * body's velocity differs from what the last step's force and gravity should have made it. */
#include "internal.h"

#include "vehicle_model/changes.h"
#include "vehicle_model/ground.h"

#include <truespin/node.h>

/* m/s²: an unexplained acceleration above this was an impact, and will not act again. */
#define LEAST_IMPACT (2.0 * STANDARD_GRAVITY)

/* The share by which a body's mass may differ from its definition's. */
#define MASS_TOLERANCE 0.01

/* How many times a probe is cast again from inside another vehicle before it gives up. */
#define MOST_PROBES 64

/* m: a long step that would end more than twice this deep in an obstacle ends this deep. */
#define CONTACT_DEPTH 0.05

/* A surface whose normal is nearer than this cosine to the chassis' up is ground, not an obstacle.
 */
#define GROUND_COSINE 0.7

typedef struct velocities {
    dvec3 linear, angular;
} velocities;

/* What is remembered from step to step, for the chassis and for each wheel. */
typedef struct carried_state {
    velocities owed;
    velocities expected; /* the body's, had only gravity and the model's force acted */
    double seconds;      /* of the last step; 0 after the vehicle was placed */
    struct ground_memory {
        double speed; /* m/s of a dynamic body along the normal, at the last step's start */
        double load;  /* N on it, averaged over that step */
    } wheels[];
} carried_state;

/* What is not saved: the chassis' node, and the work of one step. It follows the carried_state. */
typedef struct prediction {
    tsp_node_id node; /* at the centre of mass */
    tsp_rigid chassis;
    dmat3 start_axes;
    velocities start; /* the body's, without what is owed */
    velocities mean;
    bool bad_body, bad_contact; /* the engine gave numbers that are not finite */
    struct ground_step {
        dvec3 arm;      /* from the centre of mass of the dynamic body under the wheel to the hit */
        double support; /* m/s² along the normal that contacts and joints give that body there */
    } wheels[];
} prediction;

static size_t state_size(int wheels) {
    return sizeof(carried_state) + (size_t)wheels * sizeof(struct ground_memory);
}

static size_t data_size(int wheels) {
    return state_size(wheels) + sizeof(prediction) + (size_t)wheels * sizeof(struct ground_step);
}

static prediction *prediction_of(const vehicle_data *car) {
    return (prediction *)((char *)car->engine_data + state_size(wheel_count_of(car)));
}

static bool is_within(dvec3 v, double limit) {
    return dv_length2(v) <= limit * limit;
}

/* Asks the engine for a body. One that makes no sense becomes a body at rest, and false is
 * returned. */
static bool get_body(const tsp_fleet *fleet, tsp_body_id id, tsp_rigid *body) {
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
    get_body(fleet, id, room);
    return room;
}

/* A chassis as the engine has it, with the mass and inertia of its definition. */
static bool get_chassis(const vehicle_data *car, tsp_rigid *chassis) {
    bool sane = get_body(car->fleet, car->body, chassis);
    dvec3 inertia = dv_from(car->def->chassis.inertia);
    chassis->axes = dq_matrix(chassis->rotation);
    chassis->mass = car->def->chassis.mass;
    chassis->inverse_mass = 1 / chassis->mass;
    chassis->inertia = dm_diagonal(inertia);
    chassis->inverse_inertia = dm_diagonal(dv3(1 / inertia.x, 1 / inertia.y, 1 / inertia.z));
    return sane;
}

static void add_owed_velocity(const vehicle_data *car, tsp_rigid *chassis) {
    const carried_state *carried = car->engine_data;
    chassis->velocity = dv_add(chassis->velocity, carried->owed.linear);
    chassis->spin = dv_add(chassis->spin, carried->owed.angular);
}

static const tsp_rigid *read_chassis(const vehicle_data *car, tsp_rigid *room) {
    if (car->fleet->in_step) {
        return &prediction_of(car)->chassis;
    }
    get_chassis(car, room);
    add_owed_velocity(car, room);
    return room;
}

/* The torque that gives a chassis with those axes an angular acceleration. */
static dvec3 torque_for(const tsp_rigid *chassis, const dmat3 *axes, dvec3 acceleration) {
    return dm_apply(axes, dm_apply(&chassis->inertia, dm_unapply(axes, acceleration)));
}

/* Finds the lasting forces of the engine's last step, which are expected to act again. */
static void estimate_held_forces(const carried_state *carried, tsp_rigid *chassis) {
    if (carried->seconds == 0) {
        return;
    }
    double hz = 1 / carried->seconds;
    dvec3 linear = dv_scale(dv_sub(chassis->velocity, carried->expected.linear), hz);
    dvec3 angular = dv_scale(dv_sub(chassis->spin, carried->expected.angular), hz);
    dvec3 torque = torque_for(chassis, &chassis->axes, angular);
    /* A turn counts as the acceleration that has the same energy. */
    double squared = dv_length2(linear) + dv_dot(angular, torque) * chassis->inverse_mass;
    if (squared < LEAST_IMPACT * LEAST_IMPACT) {
        chassis->held_force = dv_scale(linear, chassis->mass);
        chassis->held_torque = torque;
    }
}

static void start_prediction(vehicle_data *car) {
    prediction *ahead = prediction_of(car);
    tsp_rigid *chassis = &ahead->chassis;
    tsp_rigid predicted = *chassis;
    ahead->bad_body = !get_chassis(car, chassis);
    tspi_correct_log(car, &predicted, chassis);
    ahead->bad_contact = false;
    ahead->start_axes = chassis->axes;
    ahead->start = (velocities){chassis->velocity, chassis->spin};
    ahead->mean = (velocities){0};
    estimate_held_forces(car->engine_data, chassis);
    add_owed_velocity(car, chassis);
}

static void begin_step(tsp_fleet *fleet) {
    each_vehicle(fleet, start_prediction);
}

/* Casts through the engine, and makes what it found safe to use. Returns false if a contact was not
 * finite; that one counts as a miss. */
static bool cast_wheels(const vehicle_data *car, const tsp_wheel_cast *casts, int count,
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

/* Finds how well a dynamic body is held up under a wheel, from how it answered the wheel's load in
 * the last step. A body that is newly met is taken to be resting on something. */
static void estimate_support(vehicle_data *car, int i, const tsp_wheel_contact *contact,
                             tsp_rigid *under) {
    carried_state *carried = car->engine_data;
    struct ground_memory *last = &carried->wheels[i];
    struct ground_step *now = &prediction_of(car)->wheels[i];
    bool known = carried->seconds > 0 && WHEEL(i, ground.inverse_mass) > 0 &&
                 tsp_body_same(car->supports[i].body, contact->body);
    if (car->fleet->step.index == 0 || !known) {
        double speed = dv_dot(rigid_velocity_at(under, contact->point), contact->normal);
        now->support = -dv_dot(car->fleet->step.gravity, contact->normal);
        if (known) {
            now->support += (speed - last->speed) / carried->seconds +
                            last->load * rigid_mobility(under, contact->point, contact->normal);
        }
        *last = (struct ground_memory){.speed = speed};
    }
    now->arm = dv_sub(contact->point, under->position);
    under->held_force = dv_scale(contact->normal, now->support / under->inverse_mass);
}

/* The engine's bodies stand still during the substeps. So a wheel on moving ground is cast from
 * where it would be had that ground not moved, and what it finds is moved on to the present. */
static tsp_rigid *find_ground(vehicle_data *car, block_io *io) {
    prediction *ahead = prediction_of(car);
    double elapsed = car->fleet->step.index * car->fleet->step.seconds;
    int count = wheel_count_of(car);
    tsp_wheel_cast casts[TSP_MAX_WHEELS];
    tsp_wheel_contact contacts[TSP_MAX_WHEELS];
    tsp_rigid bodies[TSP_MAX_WHEELS];
    const tsp_rigid *under[TSP_MAX_WHEELS];
    double share = aim_casts(car, &ahead->chassis, casts);
    for (int i = 0; i < count && elapsed > 0; i++) {
        casts[i].origin = dv_add_scaled(casts[i].origin, WHEEL3(i, ground.velocity), -elapsed);
    }
    ahead->bad_contact |= !cast_wheels(car, casts, count, contacts);
    for (int i = 0; i < count; i++) {
        tsp_wheel_contact *contact = &contacts[i];
        tsp_rigid *body = &bodies[i];
        under[i] = body;
        if (contact->found && contact->moves) {
            ahead->bad_contact |= !get_body(car->fleet, contact->body, body);
            contact->point =
                dv_add_scaled(contact->point, rigid_velocity_at(body, contact->point), elapsed);
            body->position = dv_add_scaled(body->position, body->velocity, elapsed);
            if (body->inverse_mass > 0) {
                estimate_support(car, i, contact, body);
            }
        }
    }
    take_contacts(car, &ahead->chassis, share, contacts, under, io);
    return &ahead->chassis;
}

/* Applies this substep's share of each wheel's force to the dynamic body under it. */
static void push_ground(vehicle_data *car) {
    const tsp_fleet *fleet = car->fleet;
    const prediction *ahead = prediction_of(car);
    carried_state *carried = car->engine_data;
    double share = 1.0 / fleet->step.count;
    for (int i = 0; i < wheel_count_of(car); i++) {
        dvec3 force;
        if (ground_push(car, i, &ahead->chassis, &force)) {
            force = dv_scale(force, share);
            dvec3 arm = ahead->wheels[i].arm;
            fleet->def.apply_force(fleet->def.user, car->supports[i].body, dv_to_float(force),
                                   dv_to_float(dv_cross(arm, force)));
            carried->wheels[i].load += WHEEL(i, state.load) * share;
        }
    }
}

/* Moves the predicted chassis through one substep, by the semi-implicit Euler method. */
static void advance_prediction(prediction *ahead, const substep *step) {
    tsp_rigid *chassis = &ahead->chassis;
    double h = step->seconds;
    dvec3 acceleration = dv_add_scaled(step->gravity, dv_add(chassis->force, chassis->held_force),
                                       chassis->inverse_mass);
    chassis->velocity = dv_add_scaled(chassis->velocity, acceleration, h);
    chassis->spin = dv_add_scaled(
        chassis->spin, rigid_spin_from(chassis, dv_add(chassis->torque, chassis->held_torque)), h);
    chassis->force = chassis->torque = dv3(0, 0, 0);
    chassis->position = dv_add_scaled(chassis->position, chassis->velocity, h);

    /* q' = q + h/2 · ω · q */
    dquat q = chassis->rotation;
    dvec3 half = dv_scale(chassis->spin, h / 2);
    dvec3 axis = dv3(q.x, q.y, q.z);
    dvec3 turned = dv_add(dv_add_scaled(axis, half, q.w), dv_cross(half, axis));
    chassis->rotation =
        dq_normalize((dquat){turned.x, turned.y, turned.z, q.w - dv_dot(half, axis)});
    chassis->axes = dq_matrix(chassis->rotation);

    double share = 1.0 / step->count;
    ahead->mean.linear = dv_add_scaled(ahead->mean.linear, chassis->velocity, share);
    ahead->mean.angular = dv_add_scaled(ahead->mean.angular, chassis->spin, share);
}

/* A body that a chassis may strike. A vehicle has its mean velocity over the coming step, and like
 * a wall it has no inverse mass here. */
static tsp_rigid obstacle_of(const tsp_fleet *fleet, const tsp_wheel_contact *contact) {
    tsp_rigid body = {0};
    for (size_t i = 0; contact->moves && i < fleet->entry_count; i++) {
        if (tsp_body_same(fleet->entries[i].car->body, contact->body)) {
            body.velocity = prediction_of(fleet->entries[i].car)->mean.linear;
            return body;
        }
    }
    if (contact->moves) {
        get_body(fleet, contact->body, &body);
    }
    return body;
}

/* Continuous collision detection, so that a long step ends in a shallow contact. A loose body is
 * met with the impulse of a speculative contact. Before anything else the mean velocity is cut, as
 * in conservative advancement. What is cut is owed, so the engine resolves the contact with the
 * whole momentum in its next step. The sweep is twice the move, to find oncoming vehicles. */
static void stop_at_obstacle(vehicle_data *car) {
    const tsp_fleet *fleet = car->fleet;
    prediction *ahead = prediction_of(car);
    double seconds = fleet->step.seconds * fleet->step.count;
    dvec3 move = dv_scale(ahead->mean.linear, seconds);
    if (dv_length(move) <= CONTACT_DEPTH) {
        return;
    }
    tsp_wheel_contact contact = {0};
    double reach = fleet->def.sweep_chassis(fleet->def.user, car->body,
                                            dv_to_float(dv_scale(move, 2)), &contact);
    dvec3 normal = dv_unit_or(contact.normal, ahead->start_axes.y);
    double own = -dv_dot(move, normal);
    double gap = own * reach / dv_length(move);
    /* The engine is sure to have a contact only where the two overlap by more than its margins. */
    if (!contact.found || !(gap > -CONTACT_DEPTH / 5) ||
        dv_dot(normal, ahead->start_axes.y) > GROUND_COSINE) {
        return;
    }
    tsp_rigid other = obstacle_of(fleet, &contact);
    double depth = own - gap + dv_dot(rigid_velocity_at(&other, contact.point), normal) * seconds;
    if (!(own > 0 && depth > 2 * CONTACT_DEPTH)) {
        return;
    }
    dvec3 change = dv_scale(normal, dmin(depth - CONTACT_DEPTH, own) / seconds);
    if (other.inverse_mass > 0) {
        tsp_rigid *chassis = &ahead->chassis;
        dvec3 impulse = dv_scale(change, 1 / (chassis->inverse_mass + other.inverse_mass));
        change = dv_scale(impulse, chassis->inverse_mass);
        chassis->velocity = dv_add(chassis->velocity, change);
        fleet->def.apply_force(fleet->def.user, contact.body,
                               dv_to_float(dv_scale(impulse, -1 / seconds)), tsp_v3(0, 0, 0));
    }
    ahead->mean.linear = dv_add(ahead->mean.linear, change);
}

/* Applies the force that, with gravity and the held forces, gives the body the mean velocity. */
static void apply_net_force(vehicle_data *car) {
    const tsp_fleet *fleet = car->fleet;
    const prediction *ahead = prediction_of(car);
    const tsp_rigid *chassis = &ahead->chassis;
    carried_state *carried = car->engine_data;
    double seconds = fleet->step.seconds * fleet->step.count;
    dvec3 held_turn = dm_apply(
        &ahead->start_axes,
        dm_apply(&chassis->inverse_inertia, dm_unapply(&ahead->start_axes, chassis->held_torque)));
    carried->seconds = seconds;
    carried->owed = (velocities){dv_sub(chassis->velocity, ahead->mean.linear),
                                 dv_sub(chassis->spin, ahead->mean.angular)};
    carried->expected = (velocities){
        dv_add_scaled(ahead->mean.linear, chassis->held_force, -seconds * chassis->inverse_mass),
        dv_add_scaled(ahead->mean.angular, held_turn, -seconds)};
    dvec3 linear = dv_scale(dv_sub(carried->expected.linear, ahead->start.linear), 1 / seconds);
    dvec3 angular = dv_scale(dv_sub(carried->expected.angular, ahead->start.angular), 1 / seconds);
    fleet->def.apply_force(
        fleet->def.user, car->body,
        dv_to_float(dv_scale(dv_sub(linear, fleet->step.gravity), chassis->mass)),
        dv_to_float(torque_for(chassis, &ahead->start_axes, angular)));
}

static void forget_last_step(vehicle_data *car) {
    memset(car->engine_data, 0, state_size(wheel_count_of(car)));
}

static tsp_result end_vehicle_substep(vehicle_data *car) {
    const substep *step = &car->fleet->step;
    prediction *ahead = prediction_of(car);
    if (ahead->bad_body || ahead->bad_contact) {
        forget_last_step(car);
        return REFUSE(TSP_NOT_FINITE,
                      "%s for the chassis with index %u is not finite, or has a rotation or a "
                      "normal of no length",
                      ahead->bad_body ? "what get_body gave" : "the ground that was found",
                      (unsigned)car->body.index);
    }
    if (car->block->pushes) {
        push_ground(car);
    }
    advance_prediction(ahead, step);
    return TSP_OK;
}

static void end_vehicle_step(vehicle_data *car) {
    const prediction *ahead = prediction_of(car);
    if (ahead->bad_body || ahead->bad_contact) {
        return;
    }
    if (car->fleet->def.sweep_chassis && car->fleet->step.count > 1) {
        stop_at_obstacle(car);
    }
    apply_net_force(car);
}

static tsp_result end_substep(tsp_fleet *fleet) {
    tsp_result result = TSP_OK;
    for (size_t i = 0; i < fleet->entry_count; i++) {
        tsp_result ended = end_vehicle_substep(fleet->entries[i].car);
        result = ended == TSP_OK ? result : ended;
    }
    if (fleet->step.index + 1 == fleet->step.count) {
        each_vehicle(fleet, end_vehicle_step);
    }
    call_observers(fleet);
    return result;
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
        cast_wheels(car, &cast, 1, &contact);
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
    if (!get_body(car->fleet, car->body, &body)) {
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
                                       .begin_step = begin_step,
                                       .find_ground = find_ground,
                                       .end_substep = end_substep,
                                       .draw_chassis = draw_chassis};
