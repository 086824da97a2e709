/* Islands: groups of bodies that contacts and joints connect. Each island gets the solver and the
 * number of iterations that it needs, and falls asleep as one.
 *
 * They are found afresh in each substep, by union-find. Bodies with no constraints stay in slot 0,
 * and cost nothing here. */
#include "solver.h"

enum {
    /* ODE's direct solver takes time as the cube of its rows, so it is given no more than these. */
    MOST_DIRECT_ROWS = 1024,
    MOST_DIRECT_CONTACTS = 24,
    /* No island gets more than this many times the usual iterations. */
    MOST_FACTOR = 32,
    /* An island with more contacts than this is never iterated until it is solved fully. */
    LARGE_PILE = 50
};

/* Up to this ratio of masses, the iterative solver finds a jointed island's contact forces well. */
static const double DIRECT_MASS_RATIO = 4;
/* Past this one, contacts would make the direct solver's matrix too badly conditioned. */
static const double MOST_DIRECT_MASS_RATIO = 1e4;
/* An overlap deeper than this (m) may conflict with the joints, and an exact solve of constraints
 * that conflict gives huge speeds. */
static const double MOST_DIRECT_OVERLAP = 0.06;

/* An island gets more than the usual iterations only while that costs no more than this many rows
 * would at the usual number. Shorter substeps than LONGEST_IMPACT_SUBSTEP share that budget. */
static const double EXTRA_ROWS = 2500;
static const double ROWS_OF_CONTACT = 12;
/* Joints need this many times the iterations of contacts, at the same ratio of masses. */
static const double JOINT_FACTOR = 8;
/* Half of the usual iterations are enough for a pile of this many layers. */
static const double USUAL_LAYERS = 5;
/* While something in a pile is struck, or goes faster than MOVING_SPEED (m/s), slow sway matters
 * less, and the pile gets MOVING_SHARE of the iterations that its height needs. */
static const double MOVING_SPEED = 1;
static const double MOVING_SHARE = 0.5;
/* An island whose contacts were all solved to within SETTLED_ERROR (m/s) gets half of the usual
 * iterations, or an eighth if they were within EXACT_ERROR and statics has balanced all its bodies.
 * Beyond UNSETTLED_ERROR it gets UNSETTLED_FACTOR times the usual number. */
static const double EXACT_ERROR = 1e-4;
static const double SETTLED_ERROR = 0.003;
static const double UNSETTLED_ERROR = 0.03;
static const double UNSETTLED_FACTOR = 4;

static const uint32_t JOINT_ROWS[] = {
    [TSP_JOINT_BALL] = 3,   [TSP_JOINT_HITCH] = 3, [TSP_JOINT_HINGE] = 5,
    [TSP_JOINT_SLIDER] = 5, [TSP_JOINT_FIXED] = 6, [TSP_JOINT_ROPE] = 1};

static uint32_t root_of(const tsp_world *world, uint32_t slot) {
    island *all = world->islands.items;
    while (all[slot].root != slot) {
        slot = all[slot].root = all[all[slot].root].root;
    }
    return slot;
}

/* The slot of a body's island. A body that has none gets one of its own. */
static uint32_t claim_slot(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    if (!self->island_slot) {
        self->island_slot = (uint32_t)world->islands.count++;
        world->islands.items[self->island_slot] = (island){.root = self->island_slot,
                                                           .first_body = index,
                                                           .lightest = INFINITY,
                                                           .longest_substep = INFINITY};
    }
    return root_of(world, self->island_slot);
}

/* Merges the islands of two bodies. `joint_rows` is 0 unless a joint links them. */
static void unite(tsp_world *world, uint32_t a, uint32_t b, uint32_t joint_rows) {
    island *kept = &world->islands.items[claim_slot(world, a)];
    island *merged = &world->islands.items[claim_slot(world, b)];
    if (joint_rows > 0) {
        kept->linkage_rows += joint_rows + (merged != kept ? merged->linkage_rows : 0);
    } else if (merged->linkage_rows > kept->linkage_rows) {
        kept->linkage_rows = merged->linkage_rows;
    }
    merged->root = kept->root;
}

static void link_contacts(tsp_world *world) {
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        bool a_moves = is_active(world, found->a);
        bool b_moves = is_active(world, found->b);
        if (a_moves || b_moves) {
            unite(world, a_moves ? found->a : found->b, b_moves ? found->b : found->a, 0);
        }
    }
    for (size_t i = 0; i < world->pushes.count; i++) {
        for (int side = 0; side < 2; side++) {
            uint32_t index = side ? world->pushes.items[i].pusher : world->pushes.items[i].body;
            if (is_active(world, index) && !world->bodies[index].paused) {
                claim_slot(world, index);
            }
        }
    }
    for (uint32_t i = 0; world->tumbling && i < world->awake_count; i++) {
        if (world->bodies[world->awake[i]].near_tumbling) {
            claim_slot(world, world->awake[i]);
        }
    }
}

static void link_joints(tsp_world *world) {
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *link = &world->joints.items[i];
        if (is_simulated(world, link)) {
            uint32_t b = link->def.b.index;
            uint32_t a =
                world->bodies[link->def.a.index].kind == TSP_BODY_STATIC ? b : link->def.a.index;
            /* Fences do not make a linkage long, since only the direct solver holds them. */
            unite(world, a, b, JOINT_ROWS[link->def.kind]);
            world->bodies[a].jointed = world->bodies[b].jointed = true;
        }
    }
    /* The user's own ODE joints may connect any of the bodies whose handles were given out. */
    uint32_t first = 0;
    for (uint32_t i = 0; world->exposed && i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        if (self->exposed && !self->paused) {
            first = first ? first : world->awake[i];
            unite(world, first, world->awake[i], 0);
            self->jointed = true;
        }
    }
}

/* The awake bodies come in no fixed order, so each sum here must be exact to be deterministic. */
static void count_body(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    self->island_slot = root_of(world, self->island_slot);
    island *group = island_of(world, index);
    group->exposed |= self->exposed;
    group->carried |= self->kind == TSP_BODY_KINEMATIC;
    if (self->kind == TSP_BODY_DYNAMIC) {
        double weight = rigid->mass * self->gravity_scale;
        double force = dv_length(dv_add_scaled(rigid->force, world->step.gravity, weight));
        group->force += ceil(dmin(force, 1e10));
        group->top_speed = dmax(group->top_speed, dv_length(rigid->velocity));
        group->lightest = dmin(group->lightest, rigid->mass);
        group->heaviest = dmax(group->heaviest, rigid->mass);
        group->first_body =
            group->bodies++ && group->first_body < index ? group->first_body : index;
    }
}

/* Whether a joint holds a body that is much lighter than another in its island. The iterative
 * solver cannot find the force between two such bodies, and its error would throw the heavy one. */
static bool holds_light_body(const tsp_world *world, const joint *link, const island *group) {
    double inverse_mass = dmax(world->rigids[link->def.a.index].inverse_mass,
                               world->rigids[link->def.b.index].inverse_mass);
    return group->heaviest * inverse_mass > DIRECT_MASS_RATIO;
}

/* Whether the direct solver can take a jointed island's contacts, quickly and safely. */
static bool allows_direct_contacts(const island *group) {
    return group->contacts > 0 && group->contacts <= MOST_DIRECT_CONTACTS && !group->overlapping &&
           group->joint_rows <= MOST_DIRECT_ROWS &&
           group->heaviest < MOST_DIRECT_MASS_RATIO * group->lightest;
}

static void count_constraints(tsp_world *world) {
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        if (found->manifold.count > 0) {
            island *group = island_of(world, found->a);
            group->contacts++;
            for (uint32_t k = 0; k < found->manifold.count; k++) {
                group->overlapping |= found->manifold.gaps[k] < -MOST_DIRECT_OVERLAP;
            }
            group->impact_speed =
                dmax(group->impact_speed, is_impact(world, found) ? found->speed : 0);
        }
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *link = &world->joints.items[i];
        if (is_simulated(world, link)) {
            island *group = island_of(world, link->def.b.index);
            group->joint_rows += JOINT_ROWS[link->def.kind] + tspi_fence_rows(link);
            group->long_linkage = group->linkage_rows > MOST_DIRECT_ROWS;
            group->direct_contacts =
                allows_direct_contacts(group) &&
                (group->direct_contacts || holds_light_body(world, link, group));
            group->restless |= tspi_joint_is_driven(world, link);
        }
    }
}

/* Where a vehicle scrapes the planks that its wheels stand on, the contacts stay with the iterative
 * solver. Solved exactly, together with the suspension's explicit forces, they whip the planks. */
static void iterate_scraping_vehicles(tsp_world *world) {
    for (size_t i = 0; i < world->pushes.count; i++) {
        island *group = island_of(world, world->pushes.items[i].body);
        for (size_t k = 0; group->direct_contacts && k < world->contacts.count; k++) {
            const contact *found = &world->contacts.items[k];
            bool vehicle = world->bodies[found->a].claimed || world->bodies[found->b].claimed;
            group->direct_contacts = !vehicle || island_of(world, found->a) != group;
        }
    }
}

void tspi_build_islands(tsp_world *world) {
    for (uint32_t i = 0; world->islands.count > 1 && i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        self->island_slot = 0;
        self->jointed = false;
    }
    world->islands.count = 1;
    world->islands.items[0] = (island){.longest_substep = INFINITY};
    /* No body claims more than one slot. */
    size_t links = world->contacts.count + world->live_joints + world->pushes.count;
    size_t slots = links > 0 || world->exposed || world->tumbling ? world->awake_count + 1 : 1;
    if (!RESERVE(&world->def.host, world->islands.items, world->islands.capacity, slots)) {
        world->out_of_memory = world->skip_solve = true;
        return;
    }
    world->skip_solve = false;
    link_joints(world); /* first, so that it measures each linkage apart from what that touches */
    link_contacts(world);
    for (uint32_t i = 0; world->islands.count > 1 && i < world->awake_count; i++) {
        if (world->bodies[world->awake[i]].island_slot) {
            count_body(world, world->awake[i]);
        }
    }
    count_constraints(world);
    iterate_scraping_vehicles(world);
}

void tspi_merge_pushed_islands(tsp_world *world) {
    island *all = world->islands.items;
    for (size_t i = 0; i < world->pushes.count; i++) {
        const limited_push *push = &world->pushes.items[i];
        island *kept = &all[root_of(world, world->bodies[push->body].island_slot)];
        island *merged = &all[root_of(world, world->bodies[push->pusher].island_slot)];
        if (kept == all || merged == all) {
            /* One of the two is not in this phase of the step. */
            kept->restless = merged->restless = true;
        } else {
            kept->restless |= merged->restless;
            kept->first_body =
                kept->first_body < merged->first_body ? kept->first_body : merged->first_body;
            merged->root = kept->root;
        }
    }
    for (uint32_t i = 0; world->pushes.count > 0 && i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        self->island_slot = root_of(world, self->island_slot);
    }
}

/* The iterations that an island needs. They are a multiple of half of `solver_iterations`, and
 * mostly a power of two times that, so that many islands share one call of ODE. */
static int iterations_for(const tsp_world *world, const island *group) {
    int usual = world->def.solver_iterations;
    bool joints = group->joint_rows > 0 || group->exposed;
    bool settled = !joints && group->error < SETTLED_ERROR && group->impact_speed == 0;
    if (settled && group->balanced == group->bodies) {
        int divisor = group->error < EXACT_ERROR ? 8 : 2;
        return (usual + divisor - 1) / divisor;
    }
    /* `wanted` and `for_height` count halves of the usual number. Gauss–Seidel needs iterations in
     * proportion to the ratio of masses, to a chain's length, and to a pile's height squared. */
    bool moving = group->impact_speed > 0 || group->top_speed > MOVING_SPEED;
    double height = group->layers / USUAL_LAYERS;
    double for_height = height * height * (moving ? MOVING_SHARE : 1);
    double wanted = settled ? 0 : group->heaviest / group->lightest / 2;
    if (joints) {
        wanted = JOINT_FACTOR * wanted + group->joint_rows / 2.0;
    } else if (!moving && group->error > UNSETTLED_ERROR) {
        wanted = dmax(wanted, UNSETTLED_FACTOR);
    }
    double rows = ROWS_OF_CONTACT * group->contacts + group->joint_rows;
    double budget = EXTRA_ROWS * dmin(world->substep_seconds / LONGEST_IMPACT_SUBSTEP, 1) / rows;
    wanted = dmin(dmax(wanted, for_height), budget);
    int halves = settled ? 1 : 2;
    while (halves < 2 * MOST_FACTOR && halves <= wanted) {
        halves *= 2;
    }
    /* With fewer than its height needs, a pile sways until it falls, whatever the budget. */
    halves = (int)dclamp(ceil(for_height), halves, 2 * MOST_FACTOR);
    return (halves * usual + 1) / 2;
}

/* How far (m/s) a contact is expected to be from its solution. */
static double expected_error(const tsp_world *world, const contact *found) {
    const warm_start *last = warm_start_of(world, found);
    if (found->warm && last && last->error > 0) {
        return last->error;
    }
    if (found->balanced || !found->touches) {
        return 0;
    }
    /* A cold contact has far to go in a pile of bodies, but not under a lone one. */
    return island_of(world, found->a)->bodies > 1 ? INFINITY : SETTLED_ERROR;
}

void tspi_choose_iterations(tsp_world *world) {
    for (size_t i = 0; i < world->contacts.count; i++) {
        const contact *found = &world->contacts.items[i];
        island *group = island_of(world, found->a);
        if (found->manifold.count > 0) {
            group->error = dmax(group->error, expected_error(world, found));
        }
    }
    for (size_t i = 0; i < world->pushes.count; i++) {
        island_of(world, world->pushes.items[i].body)->error = INFINITY;
    }
    for (size_t i = 1; i < world->islands.count; i++) {
        island *group = &world->islands.items[i];
        bool iterated = group->joint_rows == 0 || (group->contacts > 0 && !group->direct_contacts);
        if (group->root == i && iterated && !group->paused) {
            group->iterations = iterations_for(world, group);
            group->sways = group->contacts > LARGE_PILE && group->layers > 1 &&
                           group->balanced < group->bodies && !group->carried &&
                           group->joint_rows == 0;
        }
    }
}
