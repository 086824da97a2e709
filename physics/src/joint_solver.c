/* Solves the joints of an island exactly, with ODE's direct solver.
 *
 * An exact solve is not enough for light links under a heavy load. A joint's force f at the arm r
 * resists a body's rotation like a spring of stiffness |f|·|r|, the geometric stiffness. ODE
 * integrates that spring explicitly, so a taut chain shakes itself apart. We add h² times the
 * stiffness to the inertia that ODE sees, which integrates it implicitly (Andrews, Teichmann and
 * Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics", 2017).
 *
 * What error remains after the step is removed by position projection: a second solve with no
 * velocities and no forces, of which only the poses are kept. That adds no kinetic energy. */
#include "solver.h"

enum {
    /* A substep is solved again, up to this often, if its loads were far above those assumed. */
    MOST_SOLVES = 3,
    MOST_PROJECTIONS = 8,
    /* Islands share a call of ODE if their constraint force mixing is within 2 to this power. */
    CFM_STEP = 6
};

/* Redundant joints, as in a bridge, make ODE's matrix singular. So this part of its largest
 * diagonal entry is added to the whole diagonal, as constraint force mixing (CFM). */
static const double REGULARISATION = 1e-11;
/* No inertia is raised by more than this factor, so that it stays well conditioned. */
static const double MOST_STIFFENING = 1e8;

/* The part of the added inertia that keeps its motion from one substep to the next. The rest damps
 * the shaking of the links. */
static const double KEPT_STIFFENING = 0.95;

/* A wheel's push alone changes a jointed body's velocity by at most this (m/s) in a step. */
static const double MOST_WHEEL_KICK = 0.5;

static double trace_of_product(const dmat3 *a, const dmat3 *b) {
    return dv_dot(a->x, b->x) + dv_dot(a->y, b->y) + dv_dot(a->z, b->z);
}

/* Adds h² times the geometric stiffness of a load f at an arm r, h²·|f|·|r|·(1 − r̂·r̂ᵀ), given
 * h²·|f|. */
static void add_stiffness(dvec3 arm, double scaled_load, dmat3 *sum) {
    double stiffness = scaled_load * dv_length(arm);
    dmat3 whole = dm_diagonal(dv_splat(stiffness));
    *sum = dm_add_scaled(sum, &whole, 1 + 1e-6);
    dm_add_outer(sum, dv_unit_or(arm, arm), -stiffness);
}

/* The inertia that keeps a body stable under its joints' assumed loads, or under those of the last
 * substep if `last` is set. Returns false if its own is enough. */
static bool find_stable_inertia(const tsp_world *world, uint32_t index, bool last, dmat3 *inertia) {
    const tsp_rigid *rigid = &world->rigids[index];
    double h = world->substep_seconds;
    dmat3 stiffness = {0};
    for (uint32_t i = world->bodies[index].first_joint; i; i = next_joint(world, i, index)) {
        const joint *link = &world->joints.items[i];
        double now = h * h * link->assumed_load;
        if (can_rotate(link) && !link->state.broken) {
            add_stiffness(link->anchors[link->def.b.index == index],
                          last ? KEPT_STIFFENING * dmin(link->state.stiffening, now) : now,
                          &stiffness);
        }
    }
    /* This bounds (h·ω)² for the spring's frequency ω. Up to 1, explicit integration is stable. */
    double ratio = trace_of_product(&rigid->inverse_inertia, &stiffness);
    bool unstable = ratio > 1 && ratio < INFINITY;
    *inertia = unstable ? dm_add_scaled(&rigid->inertia, &stiffness,
                                        dmin(ratio - 1, MOST_STIFFENING) / ratio)
                        : rigid->inertia;
    return unstable;
}

/* A suspension is stiff, and its force is explicit for the ground, so it would shake a light plank
 * to pieces. We give the plank the mass that it needs under each wheel, as if it carried a part of
 * the vehicle. Returns that mass, and adds its inertia. */
static double add_wheel_mass(const tsp_world *world, uint32_t index, dmat3 *inertia) {
    const tsp_rigid *rigid = &world->rigids[index];
    double sum = 0;
    for (size_t i = 0; dv_length2(rigid->force) > 0 && i < world->pushes.count; i++) {
        const limited_push *push = &world->pushes.items[i];
        if (push->body != index) {
            continue;
        }
        double mobility = rigid_mobility(rigid, dv_add(rigid->position, push->arm), push->way);
        double mass = push->force * world->step.seconds / MOST_WHEEL_KICK - 1 / mobility;
        if (mass > 0) {
            dvec3 arm = dm_unapply(&rigid->axes, push->arm);
            add_stiffness(arm, mass * dv_length(arm), inertia);
            sum += mass;
        }
    }
    return sum;
}

/* A rope with the load f resists a sideways move like a spring of stiffness f / length. Returns the
 * mass that keeps that spring stable, or 0 for another joint. */
static double rope_mass(const tsp_world *world, const joint *self, double load) {
    double h = world->substep_seconds;
    bool holds = self->def.kind == TSP_JOINT_ROPE && !self->state.broken;
    return holds ? 2 * h * h * load / self->def.length : 0;
}

/* The mass that a body lacks for its ropes' assumed loads, or for those of the last substep if
 * `last` is set. */
static double find_rope_mass(const tsp_world *world, uint32_t index, bool last) {
    double needed = 0;
    for (uint32_t i = world->bodies[index].first_joint; i; i = next_joint(world, i, index)) {
        const joint *link = &world->joints.items[i];
        double h = world->substep_seconds;
        needed +=
            rope_mass(world, link, last ? link->state.stiffening / (h * h) : link->assumed_load);
    }
    double mass = world->rigids[index].mass;
    return dclamp(needed - mass, 0, MOST_STIFFENING * mass);
}

void tspi_stiffen_body(tsp_world *world, uint32_t index) {
    const tsp_rigid *rigid = &world->rigids[index];
    dmat3 inertia;
    bool stiffened = find_stable_inertia(world, index, false, &inertia);
    dmat3 loaded = inertia;
    double added = add_wheel_mass(world, index, &loaded);
    double for_ropes = find_rope_mass(world, index, false);
    if (for_ropes > 0) {
        dReal *velocity = world->bodies[index].ode.velocity;
        double kept =
            (rigid->mass + KEPT_STIFFENING * dmin(for_ropes, find_rope_mass(world, index, true))) /
            (rigid->mass + for_ropes);
        store_vector(velocity, dv_scale(load_vector(velocity), kept));
        added += for_ropes;
    }
    if (stiffened || added > 0) {
        tspi_change_proxy_mass(world, index, rigid->mass + added, &loaded);
    }
    if (!stiffened) {
        return;
    }
    /* Inertia that is new in this substep starts at rest, so that it brings no energy. */
    dmat3 moving;
    find_stable_inertia(world, index, true, &moving);
    dmat3 inverse = symmetric_inverse(&inertia);
    dReal *spin = world->bodies[index].ode.spin;
    dvec3 momentum = dm_apply(&moving, dm_unapply(&rigid->axes, load_vector(spin)));
    store_vector(spin, dm_apply(&rigid->axes, dm_apply(&inverse, momentum)));
}

/* Raises a joint's assumed load to the one that ODE found. Returns whether that is so much higher
 * that the solve was unstable, and must be repeated. */
static bool raise_assumed_load(const tsp_world *world, joint *self) {
    double load = dv_length(tspi_joint_solved_force(self));
    bool matters = false;
    for (int side = 0; side < 2 && can_rotate(self) && load > 2 * self->assumed_load; side++) {
        dmat3 stiffness = {0};
        add_stiffness(self->anchors[side], world->substep_seconds * world->substep_seconds * load,
                      &stiffness);
        const tsp_rigid *rigid = &world->rigids[side ? self->def.b.index : self->def.a.index];
        matters |= trace_of_product(&rigid->inverse_inertia, &stiffness) > 1 ||
                   rope_mass(world, self, load) * rigid->inverse_mass > 1;
    }
    self->assumed_load = dmax(self->assumed_load, load);
    return matters;
}

/* The island of a joint that takes part in this substep, or NULL. */
static island *island_of_joint(const tsp_world *world, const joint *self) {
    return is_simulated(world, self) ? island_of(world, self->def.b.index) : NULL;
}

static bool is_selected_body(const tsp_world *world, uint32_t index) {
    return is_stepped(world, index, DIRECT_SOLVER);
}

/* A bound on a body's part of the diagonal of ODE's matrix J·M⁻¹·Jᵀ, for rows whose arm has the
 * square `arm2`. */
static double body_mobility(const tsp_rigid *rigid, double arm2) {
    const dmat3 *inverse = &rigid->inverse_inertia;
    return rigid->inverse_mass + (1 + arm2) * (inverse->x.x + inverse->y.y + inverse->z.z);
}

/* A bound on a joint's entries in that diagonal. */
static double joint_mobility(const tsp_world *world, const joint *self) {
    const tsp_rigid *a = &world->rigids[self->def.a.index];
    const tsp_rigid *b = &world->rigids[self->def.b.index];
    double mobility = 0;
    for (int side = 0; side < 2; side++) {
        double arm2 = can_rotate(self) || a->mass == 0
                          ? dv_length2(self->anchors[side])
                          : dv_length2(dv_sub(a->position, b->position));
        mobility += body_mobility(side ? b : a, arm2);
    }
    return mobility;
}

/* Marks an island as pending, and raises its `mobility_exponent` to cover that diagonal entry. */
static void add_pending(island *group, double mobility) {
    int exponent;
    frexp(mobility, &exponent);
    /* Rounds up to a multiple of CFM_STEP. The offset keeps the dividend positive. */
    exponent = (exponent + 65 * CFM_STEP - 1) / CFM_STEP * CFM_STEP - 64 * CFM_STEP;
    if (!group->pending || exponent > group->mobility_exponent) {
        group->mobility_exponent = exponent;
    }
    group->pending = true;
}

/* Selects the pending islands that can share a call of ODE with the first one, and returns that
 * one. Returns NULL if none is pending. */
static const island *select_pending(tsp_world *world) {
    const island *first = NULL;
    for (size_t i = 0; i < world->islands.count; i++) {
        island *group = &world->islands.items[i];
        first = !first && group->pending ? group : first;
        group->selected = group->pending && group->mobility_exponent == first->mobility_exponent &&
                          group->open == first->open &&
                          group->long_linkage == first->long_linkage &&
                          group->direct_contacts == first->direct_contacts;
        group->pending &= !group->selected;
    }
    return first;
}

/* Has the direct solver step or project the selected islands, with the settings of the island
 * `like`. A step leaves a wide gap to the projection. */
static void step_directly(tsp_world *world, const island *like, bool projection) {
    double erp = projection              ? 1
                 : like->open            ? 0
                 : like->direct_contacts ? GENTLE_JOINT_ERP
                                         : JOINT_ERP;
    double cfm = ldexp(REGULARISATION, like->mobility_exponent) * world->substep_seconds;
    dWorldSetERP(world->ode, erp);
    dWorldSetCFM(world->ode, cfm);
    tspi_add_selected_contacts(world, DIRECT_SOLVER);
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (is_selected_body(world, world->awake[i]) && world->bodies[world->awake[i]].jointed) {
            tspi_stiffen_body(world, world->awake[i]);
        }
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            tspi_prepare_joint(world, &world->joints.items[i], erp, cfm, projection);
        }
    }
    if (like->long_linkage) {
        tspi_step_long_linkages(world);
    } else {
        tspi_step_selected(world, DIRECT_SOLVER);
    }
    tspi_finish_selected_contacts(world, DIRECT_SOLVER);
}

/* Puts the selected bodies back to the substep's start, under their external forces and the contact
 * forces that the iterative solver found. */
static void rewind_selected(tsp_world *world) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (is_selected_body(world, world->awake[i])) {
            tspi_write_to_ode(world, world->awake[i]);
            tspi_predict_motion(world, world->awake[i]);
        }
    }
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        if (found->manifold.count > 0 && !island_of(world, found->a)->direct_contacts) {
            tspi_apply_between(world, is_selected_body(world, found->a) ? found->a : 0,
                               is_selected_body(world, found->b) ? found->b : 0,
                               world->rigids[found->a].position, found->force, found->torque);
        }
    }
}

void tspi_solve_joints(tsp_world *world) {
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *self = &world->joints.items[i];
        island *group = island_of_joint(world, self);
        if (group) {
            add_pending(group, joint_mobility(world, self));
            group->open |= is_wide_open(world, self);
        }
    }
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        double radius = world->bodies[index].radius;
        if (island_of(world, index)->direct_contacts && !world->bodies[index].paused) {
            add_pending(island_of(world, index),
                        body_mobility(&world->rigids[index], radius * radius));
        }
    }
    for (const island *like; (like = select_pending(world));) {
        rewind_selected(world);
        step_directly(world, like, false);
        for (size_t i = 0; i < world->islands.count; i++) {
            world->islands.items[i].solves += world->islands.items[i].selected;
        }
        for (size_t i = 1; i < world->joints.count; i++) {
            joint *self = &world->joints.items[i];
            if (is_selected_joint(world, self) && raise_assumed_load(world, self)) {
                island *group = island_of(world, self->def.b.index);
                group->pending = group->solves < MOST_SOLVES;
            }
        }
    }
}

/* Marks the islands with open joints as pending. Returns whether there are any. */
static bool find_open_joints(tsp_world *world) {
    bool any = false;
    double h = world->substep_seconds;
    for (size_t i = 1; i < world->joints.count; i++) {
        joint *self = &world->joints.items[i];
        island *group = island_of_joint(world, self);
        double error = group ? tspi_joint_error(world, self) : 0;
        if (group && error > tspi_joint_tolerance(world, self)) {
            group->pending = any = true;
            group->direct_contacts = false; /* A projection moves only the jointed bodies. */
            /* Closing the gap takes at least this force. */
            double mobility = world->rigids[self->def.a.index].inverse_mass +
                              world->rigids[self->def.b.index].inverse_mass;
            self->assumed_load = dmax(self->assumed_load, error / (mobility * h * h));
        }
    }
    return any;
}

/* Stops the selected joints' motors for a projection, or starts them again. */
static void hold_motors(tsp_world *world, bool held) {
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *self = &world->joints.items[i];
        if (is_selected_joint(world, self) && self->state.motor_strength > 0) {
            tspi_joint_set_parameter(self, dParamVel, held ? 0 : self->state.motor_speed);
        }
    }
}

/* Position projection: with v = 0 and an ERP of 1, the solve moves the bodies by the least
 * mass-weighted Δx for which J·Δx = −C, where C holds the joints' errors. */
static void project_selected(tsp_world *world, const island *like) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        const ode_proxy *ode = &world->bodies[world->awake[i]].ode;
        if (is_selected_body(world, world->awake[i])) {
            store_vector(ode->velocity, dv3(0, 0, 0));
            store_vector(ode->spin, dv3(0, 0, 0));
        }
    }
    hold_motors(world, true);
    step_directly(world, like, true);
    hold_motors(world, false);
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        if (is_selected_body(world, index)) {
            store_vector(world->bodies[index].ode.velocity, world->rigids[index].velocity);
            store_vector(world->bodies[index].ode.spin, world->rigids[index].spin);
            tspi_read_from_ode(world, index);
            world->needs[i] |= fits_fat_aabb(world, index) ? 0 : NEEDS_REFIT;
        }
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            raise_assumed_load(world, &world->joints.items[i]);
        }
    }
}

void tspi_close_joints(tsp_world *world) {
    for (int round = 0; round < MOST_PROJECTIONS && find_open_joints(world); round++) {
        for (const island *like; (like = select_pending(world));) {
            project_selected(world, like);
        }
    }
}
