/* Moves the bodies through one step, in substeps where that is needed.
 *
 * A contact or a joint is a linearisation, which holds only while the bodies turn and close by
 * little. Islands with a crash or a fast swing therefore take several substeps. The rest of the
 * world must not pay for that, so a step has two phases: first the calm bodies take the whole step
 * while the others are paused, and then the others take their substeps while the calm ones are. */
#include "solver.h"

/* In a substep of a crash, two bodies close by at most CRASH_DEPTH times the thinner one's half
 * width. No substep is shorter than SHORTEST_SUBSTEP seconds. */
static const double CRASH_DEPTH = 0.5;
static const double SHORTEST_SUBSTEP = 1.0 / 240;

/* Substeps under LONGEST_IMPACT_SUBSTEP may cost an island this many contacts and joint rows a
 * second. Larger islands rely on the correction of overlaps and open joints instead. */
static const double SUBSTEP_BUDGET = 6000;

static double half_width(const tsp_world *world, uint32_t index, dvec3 direction) {
    const body *self = &world->bodies[index];
    dvec3 local = dv_abs(dm_unapply(&world->rigids[index].axes, direction));
    return self->kind == TSP_BODY_DYNAMIC ? dv_dot(local, self->bounds_half) : INFINITY;
}

static double shortest_affordable(const island *group) {
    double seconds = (group->contacts + 0.25 * group->joint_rows) / SUBSTEP_BUDGET;
    return dclamp(seconds, SHORTEST_SUBSTEP, LONGEST_IMPACT_SUBSTEP);
}

static void limit_substep(island *group, double seconds) {
    group->longest_substep =
        dmin(group->longest_substep, dmax(seconds, shortest_affordable(group)));
}

/* A point at the arm r of a body that turns at ω leaves its tangent by r·(ω·h)²/2 in a substep. */
static double longest_for_joint(const tsp_world *world, const joint *self) {
    dvec3 apart = dv3(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        const tsp_rigid *rigid = &world->rigids[side ? self->def.b.index : self->def.a.index];
        dvec3 swing = dv_cross(rigid->spin, dm_apply(&rigid->axes, self->anchors[side]));
        apart = dv_sub(dv_cross(rigid->spin, swing), apart);
    }
    double acceleration = dv_length(apart);
    dvec3 ends[2] = {anchor_of(world, self, 0), anchor_of(world, self, 1)};
    dvec3 parting = dv_sub(rigid_velocity_at(&world->rigids[self->def.b.index], ends[1]),
                           rigid_velocity_at(&world->rigids[self->def.a.index], ends[0]));
    if (self->def.kind == TSP_JOINT_ROPE) {
        dvec3 across = dv_reject(parting, dv_unit_or(dv_sub(ends[1], ends[0]), dv3(0, 1, 0)));
        bool taut = dv_length2(self->state.force) > 0;
        acceleration = taut ? acceleration + dv_length2(across) / self->def.length : 0;
    } else if (can_rotate(self)) {
        /* After an impulse the anchors part, and the joint will turn that speed into a swing. */
        double arm = dmax(dv_length(self->anchors[1]), world->bodies[self->def.b.index].radius);
        acceleration += dv_length2(parting) / arm;
    }
    return sqrt(1.5 * JOINT_ERP * tspi_joint_tolerance(world, self) / acceleration);
}

/* Finds the contacts and islands of a substep of that length, and returns the longest substep that
 * every island allows. */
static double plan_substep(tsp_world *world, double seconds) {
    world->substep_seconds = seconds;
    tspi_find_contacts(world);
    tspi_build_islands(world);
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        if (found->manifold.count > 0 && is_impact(world, found)) {
            double width = dmin(half_width(world, found->a, found->manifold.normal),
                                half_width(world, found->b, found->manifold.normal));
            double safe = dmax(CRASH_DEPTH * width / found->speed, found->fraction * seconds);
            limit_substep(island_of(world, found->a), dmin(safe, LONGEST_IMPACT_SUBSTEP));
        }
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *link = &world->joints.items[i];
        if (is_simulated(world, link)) {
            limit_substep(island_of(world, link->def.b.index), longest_for_joint(world, link));
        }
    }
    for (uint32_t i = 0; world->tumbling && i < world->awake_count; i++) {
        if (world->bodies[world->awake[i]].near_tumbling) {
            limit_substep(island_of(world, world->awake[i]), LONGEST_IMPACT_SUBSTEP);
        }
    }
    double longest = INFINITY;
    for (size_t i = 0; i < world->islands.count; i++) {
        longest = dmin(longest, world->islands.items[i].longest_substep);
    }
    return longest;
}

static double substeps_in(double seconds, double longest) {
    return ceil(seconds / longest - 1e-6);
}

static void run_substep(tsp_world *world, bool last) {
    world->last_substep = last;
    tspi_track_touches(world);
    tspi_solve(world);
    if (last) {
        tspi_update_sleep(world);
    }
}

/* Pauses what a struck body could be knocked into during the step, so that it shares the phase.
 * Islands that are too large for substeps are left out. */
static void pause_in_reach(tsp_world *world, uint32_t index, double speed) {
    const tsp_rigid *rigid = &world->rigids[index];
    double reach =
        world->bodies[index].radius + (dv_length(rigid->velocity) + speed) * world->step.seconds;
    aabb box = aabb_swept(rigid->position, dv3(0, 0, 0), dv_splat(reach));
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &box);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        body *near = &world->bodies[other];
        if (is_active(world, other) &&
            shortest_affordable(island_of(world, other)) <= world->step.seconds / 2 &&
            dv_distance(world->rigids[other].position, rigid->position) < reach + near->radius) {
            near->near_crash = true;
            island_of(world, other)->paused = near->island_slot != 0;
        }
    }
}

/* Pauses the islands that need substeps, and drops their contacts. Returns whether any body is
 * left. */
static bool pause_crashes(tsp_world *world) {
    double h = world->step.seconds;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        island *group = island_of(world, world->awake[i]);
        if (substeps_in(h, group->longest_substep) > 1) {
            group->paused = true;
            if (world->bodies[world->awake[i]].kind == TSP_BODY_DYNAMIC) {
                pause_in_reach(world, world->awake[i], group->impact_speed);
            }
        }
    }
    bool any_left = false;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        self->paused = self->near_crash || island_of(world, world->awake[i])->paused;
        self->near_crash = false;
        any_left |= !self->paused;
    }
    size_t kept = 0;
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        if (!is_out_of_phase(world, found->a) && !is_out_of_phase(world, found->b) && kept++ != i) {
            world->contacts.items[kept - 1] = *found;
        }
    }
    world->contacts.count = kept;
    return any_left;
}

static void run_substeps(tsp_world *world, double longest) {
    for (double left = world->step.seconds; left > 0;) {
        double substeps = substeps_in(left, longest);
        if (substeps > 1 || world->substep_time == world->time) {
            plan_substep(world, left / dmax(substeps, 1));
        }
        run_substep(world, world->substep_seconds == left);
        world->substep_time += world->substep_seconds;
        left -= world->substep_seconds;
        if (left > 0) {
            tspi_log_substep(world);
            longest = plan_substep(world, left);
        }
    }
}

void tspi_move_bodies(tsp_world *world) {
    world->steps_begun++;
    size_t first_event = world->events.count;
    world->substep_time = world->time;
    double longest = plan_substep(world, world->step.seconds);
    if (longest == INFINITY || substeps_in(world->step.seconds, longest) <= 1) {
        run_substep(world, true);
    } else {
        if (pause_crashes(world)) {
            run_substep(world, true);
        }
        for (uint32_t i = 0; i < world->awake_count; i++) {
            world->bodies[world->awake[i]].paused ^= true;
        }
        run_substeps(world, longest);
        for (uint32_t i = 0; i < world->awake_count; i++) {
            body *self = &world->bodies[world->awake[i]];
            bool crashed = self->kind == TSP_BODY_DYNAMIC && !self->paused;
            world->needs[i] = crashed ? NEEDS_SEPARATING : 0;
            self->paused = false;
        }
        /* Only now are the bodies of both phases at the same moment, and can be compared. */
        tspi_correct_positions(world);
    }
    tspi_order_events(world, first_event);
}
