/* A fleet's step in a physics engine of the user's.
 *
 * The engine takes one step of H seconds with a constant force, and then moves each body by H times
 * its new velocity. The model takes n substeps on a predicted chassis instead. To make the body end
 * up where the prediction does, the force brings it to the prediction's mean velocity over the
 * step. The difference between the final and the mean velocity is owed to the body: it is added
 * when the chassis is read, and so is applied in the next step. With one substep nothing is owed.
 *
 * Engines are not asked for their contact, joint or damping forces. Those are found from how much a
 * body's velocity differs from what the last step's force and gravity should have made it. */
#include "user_engine.h"

#include "vehicle_model/ground.h"

/* m/s²: an unexplained acceleration above this was an impact, and will not act again. */
#define LEAST_IMPACT (2.0 * STANDARD_GRAVITY)

/* m: a long step that would end more than twice this deep in an obstacle ends this deep. */
#define CONTACT_DEPTH 0.05

/* A surface whose normal is nearer than this cosine to the chassis' up is ground, not an obstacle.
 */
#define GROUND_COSINE 0.7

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
    ahead->bad_body = !tspi_get_user_chassis(car, chassis);
    tspi_correct_log(car, &predicted, chassis);
    ahead->bad_contact = false;
    ahead->start_axes = chassis->axes;
    ahead->start = (velocities){chassis->velocity, chassis->spin};
    ahead->mean = (velocities){0};
    estimate_held_forces(car->engine_data, chassis);
    add_owed_velocity(car, chassis);
}

void tspi_begin_user_step(tsp_fleet *fleet) {
    each_vehicle(fleet, start_prediction);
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
tsp_rigid *tspi_find_user_ground(vehicle_data *car, block_io *io) {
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
    ahead->bad_contact |= !tspi_cast_user_wheels(car, casts, count, contacts);
    for (int i = 0; i < count; i++) {
        tsp_wheel_contact *contact = &contacts[i];
        tsp_rigid *body = &bodies[i];
        under[i] = body;
        if (contact->found && contact->moves) {
            ahead->bad_contact |= !tspi_get_user_body(car->fleet, contact->body, body);
            contact->point =
                dv_add_scaled(contact->point, rigid_velocity_at(body, contact->point), elapsed);
            body->position = dv_add_scaled(body->position, body->velocity, elapsed);
            if (body->inverse_mass > 0) {
                estimate_support(car, i, contact, body);
            }
        }
    }
    take_contacts(car, &ahead->chassis, share, contacts, under, count, io);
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
    chassis->rotation = dq_normalize(rotation_after(chassis->rotation, chassis->spin, h));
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
        tspi_get_user_body(fleet, contact->body, &body);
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

tsp_result tspi_end_user_substep(tsp_fleet *fleet) {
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
