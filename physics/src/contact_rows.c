/* Turns contact manifolds into ODE's constraint rows, and warm starts them.
 *
 * At each point, with the normal n, the relative velocity v and the normal force N:
 *
 *     non-penetration:  v·n ≥ b and N ≥ 0, one of them an equality (b: tspi_min_normal_velocity)
 *     friction:         v·t = 0 while |F| ≤ μ·N, along each of two tangents t
 *
 * ODE starts each solve from zero, which is too slow for a pile of bodies. So a resting contact's
 * forces are guessed, from the last substep or by stacks.c, and given to ODE as external forces. It
 * solves only for the rest. Its rows cannot be told of a guess, so they are laid out to allow for
 * it:
 *
 * - Each point has a normal row, which can only add load.
 * - One more row, at the centre of pressure and bounded by ±(the guessed load), can take the guess
 *   away again. Together these allow exactly the loads that the points alone would.
 * - Friction acts at the two points furthest apart, bounded by μ times the guessed load. Unless it
 *   is from statics, its guess is at most half of that bound, so that the rows can cancel it.
 *
 * A contact that is new, struck or sliding has no guess (a cold start), and gets ODE's own friction
 * at each point. */
#include "solver.h"

#include "base/hash.h"

/* The part of an overlap that a substep corrects, and the top speed (m/s) of that correction. */
static const double CONTACT_ERP = 0.3;
static const double MOST_RECOVERY_SPEED = 2;
/* At a resting contact, a gap up to RESTING_GAP or an overlap up to RESTING_OVERLAP (m) is
 * corrected only by RESTING_ERP in a substep. A stiffer correction would feed the warm start, and
 * rock a pile. */
static const double RESTING_OVERLAP = 0.002;
static const double RESTING_ERP = 0.025;
/* The corrections of a pile's layers add up. They lift its top no faster than this (m/s), or it
 * would be thrown. */
static const double PILE_RECOVERY_SPEED = 0.6;
/* Faster than this (m/s) a contact surely slides, and needs friction in one direction only. */
static const double SLIDING_SPEED = 1;
/* A slower slip (m/s) than this is the solver's noise, and says nothing of the direction. */
static const double STICKING_SPEED = 0.05;
/* A warm start is dropped if its load is over this many times the sum of the external forces on
 * the island. It would otherwise grow without end in a prop that a kinematic body crushes, and then
 * fire it off. */
static const double MOST_GUESS = 3;
/* A contact is sure to stick if it needs at most this part of its friction. */
static const double STICKING_PART = 0.95;

/* A warm start is dropped if the normal has turned to a cosine under this. */
static const double SAME_NORMAL = 0.99;

/* The direct solver's constraint force mixing for contacts, as a part of the bodies' inverse mass.
 * The points of a face are redundant constraints, and would make its matrix singular. */
static const double DIRECT_SOFTNESS = 3e-3;
/* ODE's direct solver pivots one row at a time, and gives up if two reach their bounds at exactly
 * the same point, as they do in a stack of equal crates or under equal ropes. So each row's speed
 * is lowered by its own part of this (m/s), as in the perturbation method for degenerate pivots. */
static const double PERTURBATION = 1e-7;
/* The part of its limit that the guess of a friction force may take, unless it is from statics. */
static const double MOST_FRICTION_GUESS = 0.5;
/* A load under this (N for each kg) is what rounding leaves of one that was taken away. */
static const double LEAST_LOAD = 1e-6;

double tspi_min_normal_velocity(const tsp_world *world, double gap) {
    double speed = -gap / world->substep_seconds;
    return gap > 0 ? speed : dmin(CONTACT_ERP * speed, MOST_RECOVERY_SPEED);
}

double tspi_min_resting_velocity(const tsp_world *world, const contact *found, double gap) {
    double resting = dclamp(gap, -RESTING_OVERLAP, RESTING_GAP);
    double speed = tspi_min_normal_velocity(world, gap - resting);
    speed = (gap > 0 ? speed : speed / 2) - RESTING_ERP * resting / world->substep_seconds;
    uint32_t layers = island_of(world, found->a)->layers;
    return layers > 1 ? dmin(speed, PILE_RECOVERY_SPEED / layers) : speed;
}

/* A body that friction holds on a turning platform must go along a chord of its circle. At the
 * platform's own velocity it would go along the tangent, and so creep outwards. */
static void follow_chord(const tsp_world *world, uint32_t a, uint32_t b, dContact *row) {
    const tsp_rigid *under = &world->rigids[b];
    dvec3 orbit = dv_cross(under->spin, dv_sub(world->rigids[a].position, under->position));
    dvec3 inward = dv_scale(dv_cross(under->spin, orbit), world->substep_seconds / 2);
    dvec3 along = load_vector(row->fdir1);
    row->surface.mode |= dContactMotion1 | dContactMotion2;
    row->surface.motion1 = dv_dot(inward, along);
    row->surface.motion2 = dv_dot(inward, dv_cross(load_vector(row->geom.normal), along));
}

dJointID tspi_add_contact_row(tsp_world *world, uint32_t a, uint32_t b, dContact *row,
                              double speed) {
    bool has_friction = (row->surface.mode & (dContactFDir1 | dContactMotion1)) == dContactFDir1;
    if (has_friction && world->bodies[b].kind == TSP_BODY_KINEMATIC) {
        follow_chord(world, a, b, row);
    }
    row->surface.mode |= dContactMotionN;
    row->surface.motionN = speed;
    if (world->bodies[a].jointed || island_of(world, a)->direct_contacts) {
        uint64_t hash = tsp_hash_bytes(a, row->geom.pos, 3 * sizeof(dReal));
        row->surface.motionN -= PERTURBATION * 0x1p-32 * (double)(hash >> 32);
    }
    dJointID made = dJointCreateContact(world->ode, world->ode_contacts, row);
    /* A kinematic body that stands still is in no island of what touches it, and counts as static.
     */
    bool together = world->bodies[a].island_slot == world->bodies[b].island_slot;
    dJointAttach(made, world->bodies[a].ode.id, together ? world->bodies[b].ode.id : NULL);
    return made;
}

static void add_to(dReal *sum, dvec3 added) {
    store_vector(sum, dv_add(load_vector(sum), added));
}

void tspi_apply_between(tsp_world *world, uint32_t a, uint32_t b, dvec3 point, dvec3 force,
                        dvec3 torque) {
    for (int side = 0; side < 2; side++) {
        uint32_t index = side ? b : a;
        const body *self = &world->bodies[index];
        if (self->kind == TSP_BODY_DYNAMIC) {
            dvec3 moment = dv_cross(dv_sub(point, world->rigids[index].position), force);
            add_to(self->ode.force, dv_scale(force, side ? -1 : 1));
            add_to(self->ode.torque, dv_scale(dv_add(torque, moment), side ? -1 : 1));
        }
    }
}

/* The velocity of `a` at a point, relative to `b`. */
static inline dvec3 relative_velocity(const tsp_world *world, const contact *found, dvec3 point) {
    return dv_sub(rigid_velocity_at(&world->rigids[found->a], point),
                  rigid_velocity_at(&world->rigids[found->b], point));
}

static double friction_of(const tsp_world *world, const contact *found) {
    return sqrt((double)world->bodies[found->a].surfaces->friction * found->surface->friction);
}

/* Gives a row a torque that resists rolling and spinning, of at most resistance·radius·load.
 * Without it a ball or a barrel would roll for ever and never sleep. In a cold-started row, ODE
 * multiplies by the normal force itself, so `load` is 1. */
static void set_rolling_resistance(const tsp_world *world, const contact *found, dvec3 point,
                                   double load, dContact *row) {
    const body *a = &world->bodies[found->a];
    if (found->manifold.count <= 2 && (a->rolls || world->bodies[found->b].rolls)) {
        dvec3 arm = dv_sub(point, world->rigids[a->rolls ? found->a : found->b].position);
        double radius = fabs(dv_dot(arm, found->manifold.normal));
        double resistance = TSP_ROLLING_RESISTANCE + found->surface->rolling_resistance;
        row->surface.mode |= dContactRolling;
        row->surface.rho = row->surface.rho2 = row->surface.rhoN = resistance * radius * load;
    }
}

/* ODE's friction cone is a pyramid, which is right only along its axes. So its first axis is laid
 * along the slip, or else along `likely`. Returns that axis. */
static inline dvec3 set_friction_axis(const contact *found, dvec3 slip, dvec3 likely,
                                      dContact *row) {
    dvec3 normal = found->manifold.normal;
    dvec3 way =
        dv_length2(slip) > STICKING_SPEED * STICKING_SPEED ? slip : dv_reject(likely, normal);
    dvec3 along = dv_length2(way) > 1e-12 ? dv_unit_or(way, way) : dv_perpendicular(normal);
    store_vector(row->fdir1, along);
    row->surface.mode = dContactFDir1 | dContactMu2;
    return along;
}

/* Friction with no guess, which ODE bounds by μ times the normal force that it finds. */
static void set_cold_start_friction(const tsp_world *world, const contact *found, dvec3 point,
                                    dContact *row) {
    dvec3 slip = dv_reject(relative_velocity(world, found, point), found->manifold.normal);
    set_friction_axis(found, slip, world->bodies[found->a].next_velocity, row);
    row->surface.mode |= dContactApprox1;
    row->surface.mu = friction_of(world, found);
    row->surface.mu2 = dv_length2(slip) > SLIDING_SPEED * SLIDING_SPEED ? 0 : row->surface.mu;
    set_rolling_resistance(world, found, point, 1, row);
}

/* Adds a guessed force at a point to the contact's total force and torque. */
static void add_guess(const tsp_world *world, contact *found, dvec3 point, dvec3 force) {
    dvec3 arm = dv_sub(point, world->rigids[found->a].position);
    found->force = dv_add(found->force, force);
    found->torque = dv_add(found->torque, dv_cross(arm, force));
}

/* Friction at a point that bears `load`, and had the friction force `last` before. With the guess
 * g applied as an external force, the row may add only |F| ≤ μ·load − |g|. */
static void set_warm_start_friction(const tsp_world *world, contact *found, dvec3 point,
                                    double load, dvec3 last, dContact *row) {
    dvec3 slip = dv_reject(relative_velocity(world, found, point), found->manifold.normal);
    dvec3 along = set_friction_axis(found, found->balanced ? dv3(0, 0, 0) : slip, last, row);
    double limit = friction_of(world, found) * load;
    double most = (found->balanced ? 1 : MOST_FRICTION_GUESS) * limit;
    double guess = dclamp(dv_dot(last, along), -most, most);
    row->surface.mu = limit - fabs(guess);
    row->surface.mu2 = limit;
    add_guess(world, found, point, dv_scale(along, guess));
    set_rolling_resistance(world, found, point, load, row);
}

/* The least speed at which the bodies must separate at point i. */
static double min_velocity_at(const tsp_world *world, const contact *found, uint32_t i) {
    double gap = found->manifold.gaps[i];
    if (found->warm) {
        return tspi_min_resting_velocity(world, found, gap);
    }
    double speed = tspi_min_normal_velocity(world, gap);
    return found->rebound > 0 && gap < SPECULATIVE_MARGIN ? dmax(found->rebound, speed) : speed;
}

static void add_row(tsp_world *world, contact *found, dvec3 point, dContact *row, double speed) {
    store_vector(row->geom.pos, point);
    store_vector(row->geom.normal, found->manifold.normal);
    if (island_of(world, found->a)->direct_contacts) {
        double mobility =
            world->rigids[found->a].inverse_mass + world->rigids[found->b].inverse_mass;
        row->surface.mode |= dContactSoftCFM | dContactSlip1 | dContactSlip2;
        row->surface.soft_cfm = row->surface.slip1 = row->surface.slip2 =
            DIRECT_SOFTNESS * mobility * world->substep_seconds + dWorldGetCFM(world->ode);
    }
    dJointID made = tspi_add_contact_row(world, found->a, found->b, row, speed);
    if (found->feedback) {
        dJointSetFeedback(made, &world->feedbacks.items[world->feedbacks.count++]);
    }
}

static uint32_t nearest_point(const manifold *points, dvec3 to) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < points->count; i++) {
        double distance2 = dv_length2(dv_sub(points->points[i], to));
        nearest = distance2 < least ? i : nearest;
        least = dmin(least, distance2);
    }
    return nearest;
}

/* The two points that are furthest apart. They are the same if there is only one. */
static void find_friction_anchors(const manifold *points, uint32_t anchors[2]) {
    double most = 0;
    anchors[0] = anchors[1] = 0;
    for (uint32_t i = 1; i < points->count; i++) {
        for (uint32_t k = 0; k < i; k++) {
            double distance2 = dv_length2(dv_sub(points->points[i], points->points[k]));
            if (distance2 > most) {
                most = distance2;
                anchors[0] = k;
                anchors[1] = i;
            }
        }
    }
}

/* Splits the last friction force and twisting torque into a force at each anchor. */
static void split_friction(const tsp_world *world, const contact *found, const contact_forces *last,
                           const uint32_t anchors[2], dvec3 forces[2]) {
    const manifold *points = &found->manifold;
    dvec3 sum = last->friction;
    if (anchors[0] == anchors[1]) {
        forces[0] = forces[1] = sum;
        return;
    }
    dvec3 middle = dv_lerp(points->points[anchors[0]], points->points[anchors[1]], 0.5);
    dvec3 arm = dv_sub(middle, world->rigids[found->a].position);
    double twist = last->twist - dv_dot(dv_cross(arm, sum), points->normal);
    dvec3 half = dv_sub(points->points[anchors[0]], middle);
    dvec3 couple = dv_scale(dv_cross(points->normal, half), twist / dv_length2(half));
    forces[0] = dv_scale(dv_add(sum, couple), 0.5);
    forces[1] = dv_scale(dv_sub(sum, couple), 0.5);
}

static double total_load(const contact_forces *forces) {
    double load = 0;
    for (uint32_t i = 0; i < MANIFOLD_POINTS; i++) {
        load += forces->loads[i];
    }
    return load;
}

bool tspi_contact_sticks(const tsp_world *world, const contact *found,
                         const contact_forces *forces) {
    uint32_t anchors[2];
    dvec3 frictions[2];
    find_friction_anchors(&found->manifold, anchors);
    split_friction(world, found, forces, anchors, frictions);
    double limit = STICKING_PART * friction_of(world, found) * total_load(forces) /
                   (found->manifold.count > 1 ? 2 : 1);
    return dmax(dv_length2(frictions[0]), dv_length2(frictions[1])) <= limit * limit;
}

void tspi_sum_contact_forces(const tsp_world *world, const contact *found,
                             const contact_forces *forces, dvec3 *force, dvec3 *torque) {
    const manifold *points = &found->manifold;
    dvec3 centre = world->rigids[found->a].position;
    dvec3 moment = dv3(0, 0, 0);
    for (uint32_t i = 0; i < points->count; i++) {
        moment = dv_add_scaled(moment, dv_sub(points->points[i], centre), forces->loads[i]);
    }
    /* Friction acts in the plane of the points. */
    double height = dv_dot(dv_sub(points->points[0], centre), points->normal);
    moment = dv_add_scaled(moment, forces->friction, -height);
    *force = dv_add_scaled(forces->friction, points->normal, total_load(forces));
    *torque = dv_add_scaled(dv_cross(moment, points->normal), points->normal, forces->twist);
}

/* Adds the rows of a warm-started contact, as the top of this file lays them out. */
static void add_warm_rows(tsp_world *world, contact *found) {
    const manifold *points = &found->manifold;
    const contact_forces *last = &found->guess;
    double load = total_load(last);
    uint32_t anchors[2];
    dvec3 frictions[2];
    find_friction_anchors(points, anchors);
    split_friction(world, found, last, anchors, frictions);
    dvec3 centre = dv3(0, 0, 0);
    double centre_speed = 0;
    dContact row = {0};
    for (uint32_t i = 0; i < points->count; i++) {
        double speed = found->least_speeds[i];
        row.surface.mode = 0;
        row.surface.mu = 0;
        if (load > 0 && (i == anchors[0] || i == anchors[1])) {
            set_warm_start_friction(world, found, points->points[i],
                                    points->count > 1 ? load / 2 : load, frictions[i == anchors[1]],
                                    &row);
        }
        add_row(world, found, points->points[i], &row, speed);
        double share = load > 0 ? last->loads[i] / load : 0;
        centre = dv_add_scaled(centre, points->points[i], share);
        centre_speed += speed * share;
    }
    if (load > 0) {
        /* A friction row that is laid along the normal has the two-sided bounds that we need. */
        row.surface.mode = dContactFDir1 | dContactMu2 | dContactMotion1;
        row.surface.mu = load;
        row.surface.mu2 = 0;
        row.surface.motion1 = centre_speed;
        store_vector(row.fdir1, points->normal);
        add_row(world, found, centre, &row, centre_speed);
        add_guess(world, found, centre, dv_scale(points->normal, load));
        tspi_apply_between(world, found->a, found->b, world->rigids[found->a].position,
                           found->force, found->torque);
    }
}

/* Whether a contact's load will be much the same in the next substep. Forces from wheels and users
 * change too fast for that. */
static bool is_steady(const tsp_world *world, const contact *found) {
    dvec3 velocity = relative_velocity(world, found, found->manifold.points[0]);
    return found->rebound == 0 && dv_length2(velocity) < SLIDING_SPEED * SLIDING_SPEED &&
           dv_dot(velocity, found->manifold.normal) > -STEADY_SPEED &&
           dv_length2(world->rigids[found->a].force) + dv_length2(world->rigids[found->b].force) ==
               0;
}

void tspi_load_warm_start(const tsp_world *world, contact *found) {
    const manifold *points = &found->manifold;
    const warm_start *last = warm_start_of(world, found);
    found->steady = last && points->count > 0 && is_steady(world, found);
    /* A lone body converges quickly from a cold start, and its friction is then exact. */
    found->steady &= island_of(world, found->a)->bodies > 1 || world->bodies[found->a].jointed;
    found->steady &= !island_of(world, found->a)->direct_contacts;
    found->warm = found->steady && dv_dot(dv_from(last->normal), points->normal) > SAME_NORMAL;
    found->balanced = false;
    found->guess = (contact_forces){0};
    if (!found->warm) {
        return;
    }
    for (uint32_t i = 0; i < MANIFOLD_POINTS; i++) {
        if (last->loads[i] > 0) {
            dvec3 point = rigid_point(&world->rigids[found->a], dv_from(last->points[i]));
            found->guess.loads[nearest_point(points, point)] += last->loads[i];
        }
    }
    found->guess.friction = dv_from(last->friction);
    found->guess.twist = last->twist;
    if (total_load(&found->guess) > MOST_GUESS * island_of(world, found->a)->force) {
        found->guess = (contact_forces){0};
        found->warm = false;
    }
}

/* Whether a contact bears no load, and would stay open even if one of its bodies stopped dead. Such
 * are the gaps between the bricks of a row. After an impact, any gap may close. */
static bool stays_open(const tsp_world *world, const contact *found) {
    if (found->touches || found->balanced || total_load(&found->guess) > 0 ||
        island_of(world, found->a)->impact_speed > 0) {
        return false;
    }
    double speed = 0;
    for (int side = 0; side < 2; side++) {
        const body *self = &world->bodies[side ? found->b : found->a];
        speed += fabs(dv_dot(self->next_velocity, found->manifold.normal)) +
                 dv_length(self->next_spin) * self->radius;
    }
    for (uint32_t i = 0; i < found->manifold.count; i++) {
        if (found->manifold.gaps[i] < speed * world->substep_seconds) {
            return false;
        }
    }
    return true;
}

void tspi_add_contact(tsp_world *world, contact *found) {
    const manifold *points = &found->manifold;
    found->force = found->torque = dv3(0, 0, 0);
    if (stays_open(world, found)) {
        found->feedback = NULL;
        found->steady = false;
        return;
    }
    bool needs_forces =
        found->steady || world->bodies[found->a].jointed || world->bodies[found->b].jointed;
    found->feedback = needs_forces ? &world->feedbacks.items[world->feedbacks.count] : NULL;
    for (uint32_t i = 0; i < points->count; i++) {
        found->least_speeds[i] = min_velocity_at(world, found, i);
    }
    if (found->warm) {
        add_warm_rows(world, found);
        return;
    }
    dContact row = {0};
    for (uint32_t i = 0; i < points->count; i++) {
        /* Only another impact in this substep could close a contact that does not touch. */
        if (found->touches) {
            set_cold_start_friction(world, found, points->points[i], &row);
        }
        add_row(world, found, points->points[i], &row, found->least_speeds[i]);
    }
}

/* The speed of a body's point along a direction, as ODE has just solved it. */
static inline double solved_speed(const tsp_world *world, uint32_t index, dvec3 point,
                                  dvec3 direction) {
    const ode_proxy *ode = &world->bodies[index].ode;
    dvec3 arm = dv_cross(dv_sub(point, world->rigids[index].position), direction);
    return ode->id
               ? dv_dot(load_vector(ode->velocity), direction) + dv_dot(load_vector(ode->spin), arm)
               : 0;
}

/* Stores the solved forces for the next substep, and how far the solver missed the constraints. */
static void store_warm_start(const tsp_world *world, const contact *found, warm_start *next) {
    const manifold *points = &found->manifold;
    const tsp_rigid *a = &world->rigids[found->a];
    dvec3 normal = points->normal;
    /* The part of the guess that the row at the centre of pressure has left. */
    double guessed = total_load(&found->guess);
    double kept = guessed > 0
                      ? 1 + dv_dot(load_vector(found->feedback[points->count].f1), normal) / guessed
                      : 0;
    double error = 1e-9; /* never 0, which stands for no warm start */
    for (uint32_t i = 0; i < points->count; i++) {
        dvec3 point = points->points[i];
        double load =
            kept * found->guess.loads[i] + dv_dot(load_vector(found->feedback[i].f1), normal);
        double excess = solved_speed(world, found->a, point, normal) -
                        solved_speed(world, found->b, point, normal) - found->least_speeds[i];
        bool loaded = load > LEAST_LOAD * a->mass;
        error = dmax(error, loaded ? fabs(excess) : -excess);
        next->loads[i] = loaded ? (float)dmin(load, 1e30) : 0;
        next->points[i] = dv_to_float(dm_unapply(&a->axes, dv_sub(point, a->position)));
    }
    next->normal = dv_to_float(normal);
    next->friction = dv_to_float(dv_reject(found->force, normal));
    next->twist = (float)dv_dot(found->torque, normal);
    next->error = (float)error;
}

void tspi_finish_contact(tsp_world *world, contact *found) {
    uint32_t rows = found->feedback ? found->manifold.count + (total_load(&found->guess) > 0) : 0;
    for (uint32_t i = 0; i < rows; i++) {
        found->force = dv_add(found->force, load_vector(found->feedback[i].f1));
        found->torque = dv_add(found->torque, load_vector(found->feedback[i].t1));
    }
    warm_start *next = warm_start_of(world, found);
    if (!next) {
        return;
    }
    *next = (warm_start){0};
    if (found->steady && found->feedback) {
        store_warm_start(world, found, next);
    }
}
