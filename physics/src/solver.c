/* Has ODE solve the contacts and joints of a substep, and integrate the bodies.
 *
 * Each constraint is one or more rows of J·v ≥ b or J·v = b, where v holds the bodies' velocities
 * after the substep, and J is the Jacobian. ODE finds the forces λ of the rows, such that
 * v = v₀ + h·M⁻¹·(f + Jᵀ·λ) satisfies them. Here h is the substep's length, M the masses and
 * inertias, and f the external forces.
 *
 * 1. The iterative solver (dWorldQuickStep, projected Gauss–Seidel) steps the islands with
 *    contacts. Islands that need the same number of iterations share one call. See islands.c,
 *    contact_rows.c and stacks.c.
 * 2. The direct solver (dWorldStep) steps jointed bodies from the start of the substep, so that
 *    their joints hold exactly. It takes the contact forces from 1, unless the island has
 *    `direct_contacts`. See joint_solver.c, and for islands that are too large, long_linkages.c.
 * 3. The results are read back, and deep overlaps and open joints are corrected. A free body, which
 *    has no rows, takes its predicted velocities without a call of ODE.
 *
 * ODE steps all of its enabled bodies at once. To step only some islands, we mark them as
 * `selected`, and disable the other bodies for that call. */
#include "solver.h"

#include "base/hash.h"

#include <pthread.h>

/* Guards what ODE shares in the whole process: its count of dInitODE2 calls, and the random seed
 * with which it shuffles constraints. */
static pthread_mutex_t ode_lock = PTHREAD_MUTEX_INITIALIZER;

/* ODE's default of 1.3 makes warm-started bodies oscillate. */
static const double OVER_RELAXATION = 1;
/* The iterative solver's constraint force mixing, which only keeps it from dividing by zero. */
static const double ITERATIVE_CFM = 1e-14;
/* ODE solves a pinched body with at least this part of the mass of the body that presses on it. */
static const double PINCHED_MASS = 1.0 / 30;
/* Two contacts pinch a body if the cosine between their normals is under this. */
static const double OPPOSED = -0.5;
/* A body is checked for overlaps after a substep if contacts moved a point of it more than this
 * distance (m) off its predicted path, or if its rotation moved its rim more than that one. */
static const double DEFLECTION_TO_CHECK = 0.02;
static const double ROTATION_TO_CHECK = 0.05;

/* In a large pile, motion slower than FASTEST_SWAY (m/s) loses up to this part in a substep. */
static const double SWAY_DAMPING = 0.15;
static const double FASTEST_SWAY = 0.3;

enum {
    /* More jobs than ODE's step ever has at once. */
    ODE_JOBS = 16
};

void tspi_lock_ode(void) {
    pthread_mutex_lock(&ode_lock);
}

void tspi_unlock_ode(void) {
    pthread_mutex_unlock(&ode_lock);
}

bool tspi_solver_create(tsp_world *world) {
    tspi_lock_ode();
    if (tspi_ode_has_room(0) && dInitODE2(0)) {
        world->ode = dWorldCreate();
        world->ode_contacts = dJointGroupCreate(0);
        /* ODE's default threading object is shared by all worlds, and aborts if two threads use it.
         */
        world->ode_threading = dThreadingAllocateSelfThreadedImplementation();
    }
    tspi_unlock_ode();
    if (!world->ode_threading) {
        return false;
    }
    const dThreadingFunctionsInfo *jobs =
        dThreadingImplementationGetFunctions(world->ode_threading);
    dWorldSetStepThreadingImplementation(world->ode, jobs, world->ode_threading);
    /* Otherwise ODE allocates these in its first step, and crashes if that fails. */
    jobs->preallocate_resources_for_calls(world->ode_threading, ODE_JOBS);
    dWorldSetQuickStepW(world->ode, OVER_RELAXATION);
    return true;
}

void tspi_solver_destroy(tsp_world *world) {
    if (!world->ode) {
        return;
    }
    tspi_lock_ode();
    dJointGroupDestroy(world->ode_contacts);
    dWorldDestroy(world->ode);
    if (world->ode_threading) {
        dThreadingFreeImplementation(world->ode_threading);
    }
    dCloseODE();
    tspi_unlock_ode();
}

/* Enables the ODE proxy bodies that the next call should step, and disables the others. */
static void enable_selected(tsp_world *world, solver_kind kind) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        bool wanted = !self->paused && is_stepped(world, world->awake[i], kind);
        if (self->ode.id && wanted == self->ode.disabled) {
            (wanted ? dBodyEnable : dBodyDisable)(self->ode.id);
            self->ode.disabled = !wanted;
        }
    }
}

void tspi_step_selected(tsp_world *world, solver_kind kind) {
    enable_selected(world, kind);
    /* The seed is set from the time, so that the shuffle is deterministic. */
    bool shuffles = kind != DIRECT_SOLVER;
    unsigned long hosts_seed = 0;
    if (shuffles) {
        tspi_lock_ode();
        hosts_seed = dRandGetSeed();
        dRandSetSeed(
            (unsigned long)(tsp_hash_bytes(0, &world->substep_time, sizeof(double)) >> 32));
    }
    world->out_of_memory |=
        !(kind == DIRECT_SOLVER ? dWorldStep : dWorldQuickStep)(world->ode, world->substep_seconds);
    if (shuffles) {
        dRandSetSeed(hosts_seed);
        tspi_unlock_ode();
    }
    dJointGroupEmpty(world->ode_contacts);
}

/* Keeps wheels from launching the props that they stand on. A wheel's force assumes that the prop
 * is supported as it was in the last step. In case that support gives way, each pushed point gets
 * the constraint
 *
 *     (v + ω × arm)·way ≤ most_speed
 *
 * Vehicles and jointed bodies are skipped, since they can take a wheel's load. */
static void add_push_limits(tsp_world *world, solver_kind kind) {
    for (size_t i = 0; i < world->pushes.count; i++) {
        const limited_push *push = &world->pushes.items[i];
        const body *self = &world->bodies[push->body];
        dvec3 unheld = dv_add(self->next_velocity, dv_cross(self->next_spin, push->arm));
        if (is_stepped(world, push->body, kind) && !self->claimed && !self->jointed &&
            dv_dot(unheld, push->way) > push->most_speed) {
            dContact row = {0};
            store_vector(row.geom.pos, dv_add(world->rigids[push->body].position, push->arm));
            store_vector(row.geom.normal, dv_neg(push->way));
            tspi_add_contact_row(world, push->body, 0, &row, -push->most_speed);
        }
    }
}

/* Raises the mass with which ODE solves a contact's light body, if a second contact holds that body
 * from the opposite side. Gauss–Seidel cannot pass a large force through a very light body, so a
 * prop between a car and a wall would sink into the car. A body that is held on both sides hardly
 * accelerates, so its own mass has little effect on the true result. */
static void raise_mass_if_pinched(tsp_world *world, size_t first) {
    const contact *pressing = &world->contacts.items[first];
    const tsp_rigid *rigid = &world->rigids[pressing->a];
    double mass = PINCHED_MASS * world->rigids[pressing->b].mass;
    if (mass <= rigid->mass || world->bodies[pressing->a].jointed) {
        return;
    }
    for (uint32_t i = world->bodies[pressing->a].last_contact; i > 0;) {
        const contact *other = &world->contacts.items[i - 1];
        if (dv_dot(other->manifold.normal, pressing->manifold.normal) < OPPOSED &&
            world->rigids[other->b].inverse_mass * mass < 1) {
            dmat3 inertia = dm_add_scaled(&(dmat3){0}, &rigid->inertia, mass / rigid->mass);
            tspi_change_proxy_mass(world, pressing->a, mass, &inertia);
            return;
        }
        i = other->previous;
    }
}

/* Whether a contact takes part in the next call of that solver. */
static bool has_rows(const tsp_world *world, const contact *found, solver_kind kind) {
    const island *group = island_of(world, found->a);
    return found->manifold.count > 0 && group->selected &&
           (kind == ITERATIVE_SOLVER || group->direct_contacts);
}

void tspi_add_selected_contacts(tsp_world *world, solver_kind kind) {
    world->feedbacks.count = 0;
    for (size_t i = 0; i < world->contacts.count; i++) {
        if (has_rows(world, &world->contacts.items[i], kind)) {
            raise_mass_if_pinched(world, i);
            tspi_add_contact(world, &world->contacts.items[i]);
        }
    }
    add_push_limits(world, kind);
}

void tspi_finish_selected_contacts(tsp_world *world, solver_kind kind) {
    for (size_t i = 0; i < world->contacts.count; i++) {
        if (has_rows(world, &world->contacts.items[i], kind)) {
            tspi_finish_contact(world, &world->contacts.items[i]);
        }
    }
}

/* Gives the iterative solver the joints of the selected islands, each with a warm start. */
static void add_joints(tsp_world *world) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (world->bodies[world->awake[i]].jointed && island_of(world, world->awake[i])->selected) {
            tspi_stiffen_body(world, world->awake[i]);
        }
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        joint *self = &world->joints.items[i];
        if (is_selected_joint(world, self)) {
            double erp = is_wide_open(world, self) ? 0 : GENTLE_JOINT_ERP;
            tspi_prepare_joint(world, self, erp, ITERATIVE_CFM, false);
            tspi_warm_start_joint(world, self);
        }
    }
}

/* Steps the selected islands with the iterative solver. */
static void iterate_selected(tsp_world *world, int iterations) {
    tspi_add_selected_contacts(world, ITERATIVE_SOLVER);
    if (world->live_joints > 0) {
        add_joints(world);
    }
    dWorldSetERP(world->ode, GENTLE_JOINT_ERP);
    dWorldSetCFM(world->ode, ITERATIVE_CFM);
    dWorldSetQuickStepNumIterations(world->ode, iterations);
    tspi_step_selected(world, ITERATIVE_SOLVER);
    tspi_finish_selected_contacts(world, ITERATIVE_SOLVER);
}

/* Calls the iterative solver once for each number of iterations that some island needs, from the
 * fewest up. A user who has the ODE world may have bodies in it, so that gets at least one call. */
static void iterate_islands(tsp_world *world) {
    for (int done = 0;;) {
        int fewest = 0;
        for (size_t i = 1; i < world->islands.count; i++) {
            int iterations = world->islands.items[i].iterations;
            fewest = iterations > done && (!fewest || iterations < fewest) ? iterations : fewest;
        }
        if (!fewest && (done || !world->exposed)) {
            return;
        }
        for (size_t i = 1; i < world->islands.count; i++) {
            island *group = &world->islands.items[i];
            group->selected = fewest && group->iterations == fewest;
        }
        done = fewest ? fewest : 1;
        iterate_selected(world, done);
    }
}

/* Slows a body in a large pile by up to `error` (m/s), the speed that the iterative solver's error
 * may have given it. Otherwise that error builds up, and the pile sways. */
static void damp_sway(tsp_rigid *rigid, double radius, double error) {
    double speed = dv_length(rigid->velocity) + dv_length(rigid->spin) * radius;
    if (speed < FASTEST_SWAY) {
        double kept = 1 - dmin(error / speed, SWAY_DAMPING);
        rigid->velocity = dv_scale(rigid->velocity, kept);
        rigid->spin = dv_scale(rigid->spin, kept);
    }
}

/* Whether a body may have left the path along which its contacts were found, and so be inside
 * something. */
static bool may_overlap(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    double h = world->substep_seconds;
    double rim = self->radius * h;
    if (!self->rolls &&
        dv_length2(rigid->spin) * rim * rim > ROTATION_TO_CHECK * ROTATION_TO_CHECK) {
        return true;
    }
    return self->in_contact && dv_distance(rigid->velocity, self->next_velocity) * h +
                                       dv_distance(rigid->spin, self->next_spin) * rim >
                                   DEFLECTION_TO_CHECK;
}

/* Records the steady force and torque that contacts and joints put on a body, which wheels that
 * stand on it rely on: f = m·(v − v_predicted)/h, and τ = I·(ω − ω_predicted)/h. */
static void record_constraint_force(const body *self, tsp_rigid *rigid, double h) {
    rigid->held_force = rigid->held_torque = dv3(0, 0, 0);
    rigid->jointed = self->jointed;
    if ((self->in_contact || self->jointed) && !self->struck) {
        dvec3 gained = dm_unapply(&rigid->axes, dv_sub(rigid->spin, self->next_spin));
        rigid->held_force = dv_scale(dv_sub(rigid->velocity, self->next_velocity), rigid->mass / h);
        rigid->held_torque =
            dv_scale(dm_apply(&rigid->axes, dm_apply(&rigid->inertia, gained)), 1 / h);
    }
}

/* A chassis is pushed by other vehicles' wheels only after its own tyres were solved. They must
 * expect that push in the next step, as they do a contact's, or the vehicle would creep. */
static void record_pushes_on_chassis(tsp_world *world) {
    for (size_t i = 0; i < world->pushes.count; i++) {
        const limited_push *push = &world->pushes.items[i];
        tsp_rigid *rigid = &world->rigids[push->body];
        if (world->bodies[push->body].claimed && !world->bodies[push->body].paused) {
            dvec3 force = dv_scale(push->way, push->force);
            rigid->held_force = dv_add(rigid->held_force, force);
            rigid->held_torque = dv_add(rigid->held_torque, dv_cross(push->arm, force));
        }
    }
}

/* Twice a body's kinetic energy for each kg, in m²/s². */
static double specific_energy(const tsp_rigid *rigid) {
    dvec3 spin = dm_unapply(&rigid->axes, rigid->spin);
    return dv_length2(rigid->velocity) +
           dv_dot(spin, dm_apply(&rigid->inertia, spin)) * rigid->inverse_mass;
}

/* Slows a squeezed body, along its path from `from`, to the energy that it had `before`, or to that
 * of a cylinder that rolls at its `squeeze_speed`. */
static void limit_squeeze(const body *self, tsp_rigid *rigid, dvec3 from, double before) {
    double most = dmax(before, 1.5 * self->squeeze_speed * self->squeeze_speed);
    double energy = specific_energy(rigid);
    if (energy > most && !self->jointed) {
        double share = sqrt(most / energy);
        rigid->velocity = dv_scale(rigid->velocity, share);
        rigid->spin = dv_scale(rigid->spin, share);
        rigid->position = dv_add_scaled(from, dv_sub(rigid->position, from), share);
    }
}

/* Moves a body without constraints by the semi-implicit Euler method, as ODE would. */
static void move_freely(const body *self, tsp_rigid *rigid, double h) {
    rigid->position = dv_add_scaled(rigid->position, self->next_velocity, h);
    set_limited_velocities(rigid, self->next_velocity, self->next_spin);
    if (self->ode.id) {
        store_vector(self->ode.force, dv3(0, 0, 0));
        store_vector(self->ode.torque, dv3(0, 0, 0));
    }
}

/* Gives a body its new position and velocities, integrates its rotation, and sets its NEEDS_ flags.
 */
static void finish_body(tsp_world *world, size_t awake_at) {
    uint32_t index = world->awake[awake_at];
    body *self = &world->bodies[index];
    tsp_rigid *rigid = &world->rigids[index];
    double h = world->substep_seconds;
    dvec3 from = rigid->position;
    double energy = self->squeeze_speed > 0 ? specific_energy(rigid) : 0;
    if (self->island_slot || world->skip_solve) {
        tspi_read_motion_from_ode(world, index);
    } else {
        move_freely(self, rigid, h);
    }
    if (self->squeeze_speed > 0) {
        limit_squeeze(self, rigid, from, energy);
    }
    world->needs[awake_at] = 0;
    if (self->kind == TSP_BODY_DYNAMIC) {
        if (island_of(world, index)->sways) {
            damp_sway(rigid, self->radius, island_of(world, index)->error);
        }
        if (self->in_contact) {
            tspi_keep_out_of_walls(world, index, from);
        }
        world->needs[awake_at] = may_overlap(world, index) ? NEEDS_SEPARATING : 0;
    }
    record_constraint_force(self, rigid, h);
    bool tick_begins = world->substep_time == world->step.tick_time;
    self->turned = dv_add_scaled(tick_begins ? dv3(0, 0, 0) : self->turned,
                                 dm_unapply(&rigid->axes, rigid->spin), h);
    tspi_integrate_rotation(rigid, h);
    tspi_write_to_ode(world, index);
    world->needs[awake_at] |= fits_fat_aabb(world, index) ? 0 : NEEDS_REFIT;
}

/* Finishes the substep for the awake bodies from `first` to before `end`. After a step's last
 * substep it also updates their sleep timers and resets their forces. It may run on any thread. */
static void finish_bodies_job(void *context, size_t first, size_t end) {
    tsp_world *world = context;
    for (size_t i = first; i < end; i++) {
        uint32_t index = world->awake[i];
        if (world->bodies[index].paused) {
            world->needs[i] = 0;
            continue;
        }
        finish_body(world, i);
        if (world->last_substep) {
            world->bodies[index].squeeze_speed = 0;
            bool ready = world->bodies[index].can_sleep && tspi_update_sleep_timer(world, index);
            world->needs[i] |= ready ? NEEDS_SLEEP : 0;
            /* Forces added from here on, as by an observer, act in the next step, also when that
             * is in the next tick. */
            if (world->step.index + 1 == world->step.count) {
                drop_forces(world, index);
            } else {
                keep_applied_forces(world, index);
            }
        }
    }
}

/* Reserves the memory for this substep's rows. ODE keeps that of its contact joints, so it needs
 * more only when there are more than ever before. */
static bool reserve_rows(tsp_world *world) {
    size_t rows = (MANIFOLD_POINTS + 1) * world->contacts.count;
    if (!RESERVE(&world->def.host, world->feedbacks.items, world->feedbacks.capacity, rows)) {
        return false;
    }
    rows += world->pushes.count + 6 * (size_t)world->live_joints;
    if (rows > world->most_rows && tspi_ode_has_room(rows - world->most_rows)) {
        world->most_rows = rows;
    }
    return rows <= world->most_rows;
}

/* Stages 1 and 2 of the list at the top of this file. */
static void step_ode(tsp_world *world) {
    for (size_t i = 0; i < world->contacts.count; i++) {
        contact *found = &world->contacts.items[i];
        if (found->manifold.count > 0) {
            world->bodies[found->a].in_contact = world->bodies[found->b].in_contact = true;
            found->previous = world->bodies[found->a].last_contact;
            world->bodies[found->a].last_contact = (uint32_t)i + 1;
        }
        tspi_load_warm_start(world, found);
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        world->joints.items[i].assumed_load = dv_length(world->joints.items[i].state.force);
    }
    tspi_guess_stack_forces(world);
    tspi_choose_iterations(world);
    iterate_islands(world);
    if (world->live_joints > 0) {
        tspi_solve_joints(world);
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        joint *self = &world->joints.items[i];
        if (is_simulated(world, self)) {
            tspi_finish_joint(world, self);
        }
    }
}

/* Updates the broad phase for the bodies that left their fat AABBs. Returns the union of all
 * bodies' NEEDS_ flags. */
static unsigned refit_moved_bodies(tsp_world *world) {
    unsigned all_needs = 0;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        all_needs |= world->needs[i];
        if (world->needs[i] & NEEDS_REFIT) {
            tspi_refit(world, world->awake[i], dv3(0, 0, 0));
            world->needs[i] &= (uint8_t)~NEEDS_REFIT;
        }
    }
    return all_needs;
}

void tspi_correct_positions(tsp_world *world) {
    if (refit_moved_bodies(world) & NEEDS_SEPARATING) {
        tspi_separate_overlaps(world);
    }
    if (!world->skip_solve && world->live_joints > 0) {
        tspi_close_joints(world);
        refit_moved_bodies(world);
    }
}

void tspi_solve(tsp_world *world) {
    if (world->awake_count == 0) {
        return;
    }
    if ((world->islands.count > 1 || world->exposed) && !world->skip_solve) {
        /* If memory runs out, bodies keep their places. */
        if (tspi_create_proxies(world) && reserve_rows(world)) {
            step_ode(world);
        } else {
            world->out_of_memory = world->skip_solve = true;
        }
    }
    for_awake_bodies(world, finish_bodies_job);
    record_pushes_on_chassis(world);
    tspi_correct_positions(world);
}
