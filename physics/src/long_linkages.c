/* Makes the joints of a long linkage hold exactly, after ODE's iterative solver has stepped it.
 *
 * ODE's direct solver takes time as the cube of its rows, and Gauss–Seidel leaves a long chain
 * open. So we correct its velocities v by the least mass-weighted change that satisfies the rows
 * J·v = b of the joints. With each row as a very heavy mass k, that change solves
 *
 *     (M + k·Jᵀ·J)·Δv = k·Jᵀ·(b − J·v)
 *
 * The matrix has a 6 × 6 block for each body, and one for each joint. With the bodies in reverse
 * Cuthill–McKee order these lie near the diagonal, and a skyline Cholesky factorisation takes time
 * in proportion to a chain's length. A stop is a row only while it pushes, and a motor only while
 * it is strong enough, so the solve is repeated until the rows stay the same (an active-set
 * method). */
#include "solver.h"

#include "base/hash.h"

#include <string.h>

/* k is this many times the island's mass, or for an angular row its inertia, at the most. */
static const double ROW_MASS = 1e5;

/* A net of bodies whose matrix has more entries than this counts as too large for memory. */
static const size_t MOST_ENTRIES = (size_t)1 << 25;

/* A motor that is this far (rad/s or m/s) from its speed is first assumed to slip. */
static const double SLIPPING_SPEED = 1e-3;
/* Motors with this many times the load that they can hold slip together. Others do so one a solve,
 * the worst first, since each that slips relieves the rest. */
static const double SURE_OVERLOAD = 4;

enum {
    MOST_SOLVES = 16
};

/* One row of J·v = b. `jacobian` has a linear and an angular part for `a`, and then for `b`. */
typedef struct joint_row {
    double jacobian[2][6];
    double speed, mass; /* b and k */
} joint_row;

typedef struct joint_rows {
    joint_row rows[8];
    int count;
} joint_rows;

static uint32_t body_at(const joint *self, int side) {
    return side ? self->def.b.index : self->def.a.index;
}

/* A body's record, or NULL if the correction does not move it. */
static linked_body *linked(const tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    return self->kind == TSP_BODY_DYNAMIC ? &world->linked.items[self->awake_at] : NULL;
}

/* Adds a row that closes an `error` of `b` along `way` at `point`, or about `way` if that is NULL.
 */
static void add_row(const tsp_world *world, const joint *self, const dvec3 point[2], dvec3 way,
                    dvec3 error, joint_rows *all) {
    joint_row *row = &all->rows[all->count++];
    for (int side = 0; side < 2; side++) {
        dvec3 push = side ? way : dv_neg(way);
        dvec3 centre = world->rigids[body_at(self, side)].position;
        store_vector(row->jacobian[side], point ? push : dv3(0, 0, 0));
        store_vector(row->jacobian[side] + 3,
                     point ? dv_cross(dv_sub(point[side], centre), push) : push);
    }
    const island *group = island_of(world, self->def.b.index);
    double arm = point ? 1 : group->bodies * world->bodies[self->def.b.index].radius;
    row->mass = ROW_MASS * group->heaviest * group->bodies * arm * arm;
    row->speed = -dWorldGetERP(world->ode) * dv_dot(error, way) / world->substep_seconds;
}

static joint_rows rows_of(const tsp_world *world, const joint *self) {
    tsp_joint_kind kind = self->def.kind;
    const tsp_rigid *a = &world->rigids[self->def.a.index];
    const tsp_rigid *b = &world->rigids[self->def.b.index];
    joint_rows all = {.count = 0};
    dvec3 points[2] = {anchor_of(world, self, 0), anchor_of(world, self, 1)};
    dvec3 gap = dv_sub(points[1], points[0]);
    if (kind == TSP_JOINT_ROPE) {
        dvec3 way = dv_unit_or(gap, dv3(0, 1, 0));
        double stretch = tspi_joint_error(world, self);
        if (stretch > -tspi_joint_tolerance(world, self) &&
            (stretch > 0 || dv_length2(tspi_joint_solved_force(self)) > 0)) {
            add_row(world, self, points, way, dv_scale(way, stretch), &all);
        }
        return all;
    }
    dvec3 axis = axis_of(world, self);
    dvec3 across = dv_perpendicular(axis);
    const dvec3 ways[3] = {across, dv_cross(axis, across), axis};
    dmat3 rest = dm_mul(&a->axes, &self->rest_axes);
    dvec3 turn = dv_cross(axis, dm_apply(&b->axes, dm_unapply(&rest, axis)));
    bool turns = can_rotate(self);
    if (!turns) {
        points[0] = points[1] = b->position;
        gap = dv_sub(b->position, rigid_point(a, self->rest_place));
        turn = dv_add(dv_cross(rest.x, b->axes.x), dv_cross(rest.y, b->axes.y));
        turn = dv_scale(dv_add(turn, dv_cross(rest.z, b->axes.z)), 0.5);
    }
    for (int i = 0; i < 3; i++) {
        if (i < 2 || kind != TSP_JOINT_SLIDER) {
            add_row(world, self, points, ways[i], gap, &all);
        }
        if (!turns || (i < 2 && kind == TSP_JOINT_HINGE)) {
            add_row(world, self, NULL, ways[i], turn, &all);
        }
    }
    return all;
}

/* The impulse k·(b − J·v) of a row, at the velocities that ODE's bodies now have. */
static double impulse_of(const tsp_world *world, const joint *self, const joint_row *row,
                         double mass) {
    double missing = row->speed;
    for (int side = 0; side < 2; side++) {
        const ode_proxy *ode = &world->bodies[body_at(self, side)].ode;
        for (int i = 0; ode->id && i < 3; i++) {
            missing -= row->jacobian[side][i] * ode->velocity[i] +
                       row->jacobian[side][3 + i] * ode->spin[i];
        }
    }
    return mass * missing;
}

/* The part of a row's J·v that the last solve's correction would add. */
static double correction_of(const tsp_world *world, const joint *self, const joint_row *row) {
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        const linked_body *end = linked(world, body_at(self, side));
        for (int i = 0; end && i < 6; i++) {
            sum += row->jacobian[side][i] * end->change[i];
        }
    }
    return sum;
}

/* Adds a row for each stop that pushes after the last solve, and returns a bit for each. */
static unsigned add_stops(const tsp_world *world, const joint *self, joint_rows *all) {
    joint_stop stops[3];
    dvec3 centre = world->rigids[self->def.b.index].position;
    const dvec3 points[2] = {centre, centre};
    unsigned pushing = 0;
    for (int i = 0, count = tspi_joint_stops(world, self, stops); i < count; i++) {
        add_row(world, self, self->def.kind == TSP_JOINT_SLIDER ? points : NULL, stops[i].away,
                dv3(0, 0, 0), all);
        joint_row *row = &all->rows[all->count - 1];
        row->speed = tspi_min_normal_velocity(world, stops[i].gap);
        if (impulse_of(world, self, row, 1) > correction_of(world, self, row)) {
            pushing |= 1U << i;
        } else {
            all->count--;
        }
    }
    return pushing;
}

/* A hash of the set of stops that push. */
static uint64_t hash_pushing_stops(const tsp_world *world) {
    uint64_t hash = 0;
    for (size_t i = 1; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            joint_rows stops;
            stops.count = 0;
            unsigned pushing = add_stops(world, &world->joints.items[i], &stops);
            hash = tsp_hash_bytes(hash, &pushing, sizeof pushing);
        }
    }
    return hash;
}

/* Puts a body next in the order, unless it has a place. Returns the new length of the order. */
static uint32_t enqueue(tsp_world *world, uint32_t index, uint32_t count) {
    linked_body *self = linked(world, index);
    if (self && self->place == UINT32_MAX) {
        self->place = count;
        world->linked.items[count++].in_order = index;
    }
    return count;
}

/* Orders the selected linkages' bodies breadth first, and gives their number. */
static uint32_t order_bodies(tsp_world *world) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        world->linked.items[i] = (linked_body){.place = UINT32_MAX};
    }
    uint32_t count = 0;
    for (size_t i = 1, done = 0; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            count = enqueue(world, world->joints.items[i].def.b.index, count);
        }
        for (; done < count; done++) {
            uint32_t index = world->linked.items[done].in_order;
            for (uint32_t k = world->bodies[index].first_joint; k;
                 k = next_joint(world, k, index)) {
                const joint *link = &world->joints.items[k];
                if (is_selected_joint(world, link)) {
                    count = enqueue(world, body_at(link, link->def.a.index == index), count);
                }
            }
        }
    }
    return count;
}

/* The body whose rows of the matrix start at 6·`place`. */
static uint32_t body_in_place(const tsp_world *world, size_t place) {
    return world->linked.items[world->linked.count - 1 - place].in_order;
}

/* Reverses the order, and lays out each body's rows from its first neighbour's columns on. The
 * right-hand side comes before them. Returns how many numbers that is in all. */
static size_t lay_out_matrix(tsp_world *world) {
    size_t size = 6 * world->linked.count;
    for (uint32_t place = 0; place < world->linked.count; place++) {
        linked_body *self = linked(world, body_in_place(world, place));
        self->place = self->first = place;
    }
    for (size_t place = 0; place < world->linked.count; place++) {
        uint32_t index = body_in_place(world, place);
        linked_body *self = linked(world, index);
        for (uint32_t k = world->bodies[index].first_joint; k; k = next_joint(world, k, index)) {
            const joint *link = &world->joints.items[k];
            const linked_body *other =
                is_selected_joint(world, link)
                    ? linked(world, body_at(link, link->def.a.index == index))
                    : NULL;
            self->first = other && other->place < self->first ? other->place : self->first;
        }
        self->start = size;
        size += 36 * (place + 1 - self->first);
    }
    return size;
}

/* Row `i` of the lower triangle, indexed by column. It has entries from the column `*first` on. */
static double *matrix_row(const tsp_world *world, size_t i, size_t *first) {
    const linked_body *self = linked(world, body_in_place(world, i / 6));
    *first = 6 * (size_t)self->first;
    return world->matrix.items + self->start + i % 6 * (i / 6 * 6 + 6 - *first) - *first;
}

/* M is the one that ODE was given, with its geometric stiffness. */
static void add_mass(tsp_world *world, size_t place) {
    uint32_t index = body_in_place(world, place);
    const dmat3 *axes = &world->rigids[index].axes;
    dMass mass;
    dBodyGetMass(world->bodies[index].ode.id, &mass);
    dmat3 local = {load_vector(mass.I), load_vector(mass.I + 4), load_vector(mass.I + 8)};
    dmat3 back = dm_transpose(axes);
    local = dm_mul(&local, &back);
    dmat3 inertia = dm_mul(axes, &local);
    const dvec3 columns[3] = {inertia.x, inertia.y, inertia.z};
    for (size_t i = 0, first; i < 3; i++) {
        matrix_row(world, 6 * place + i, &first)[6 * place + i] = mass.mass;
        store_vector(matrix_row(world, 6 * place + 3 + i, &first) + 6 * place + 3, columns[i]);
    }
}

/* Adds k·Jᵀ·J to the matrix for a row whose k is `mass`, and Jᵀ·`impulse` to the right-hand side.
 */
static void add_to_matrix(tsp_world *world, const joint *self, const joint_row *row, double mass,
                          double impulse) {
    const linked_body *ends[2] = {linked(world, self->def.a.index),
                                  linked(world, self->def.b.index)};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0, first; ends[side] && i < 6; i++) {
            size_t at = 6 * (size_t)ends[side]->place + i;
            double *entries = matrix_row(world, at, &first);
            world->matrix.items[at] += impulse * row->jacobian[side][i];
            for (int other = 0; other < 2; other++) {
                bool lower = ends[other] && ends[other]->place <= ends[side]->place;
                for (size_t k = 0; lower && k < 6; k++) {
                    entries[6 * (size_t)ends[other]->place + k] +=
                        mass * row->jacobian[side][i] * row->jacobian[other][k];
                }
            }
        }
    }
}

static bool has_motor(const tsp_world *world, const joint *self) {
    return is_selected_joint(world, self) && self->state.motor_strength > 0;
}

static joint_row motor_row(const tsp_world *world, const joint *self) {
    bool slides = self->def.kind == TSP_JOINT_SLIDER;
    dvec3 centre = world->rigids[self->def.b.index].position;
    const dvec3 points[2] = {centre, centre};
    joint_rows all = {.count = 0};
    add_row(world, self, slides ? points : NULL, axis_of(world, self), dv3(0, 0, 0), &all);
    all.rows[0].speed = (slides ? dJointGetSliderParam : dJointGetHingeParam)(self->ode, dParamVel);
    return all.rows[0];
}

/* Lets a motor slip at its whole strength, towards the speed that it is `missing`. */
static void slip_motor(const tsp_world *world, joint *self, double missing) {
    self->slip_impulse = copysign(self->state.motor_strength * world->substep_seconds, missing);
}

/* Has the motors hold again that the last solve has pushed past their speed, and lets overloaded
 * ones slip. Returns whether any changed. */
static bool update_motors(tsp_world *world) {
    bool changed = false;
    joint *worst = NULL;
    double worst_load = 1; /* in strengths, with the sign of the speed that is missing */
    for (size_t i = 1; i < world->joints.count; i++) {
        joint *self = &world->joints.items[i];
        if (!has_motor(world, self)) {
            continue;
        }
        joint_row row = motor_row(world, self);
        double missing = impulse_of(world, self, &row, 1) - correction_of(world, self, &row);
        double load = missing * row.mass / (self->state.motor_strength * world->substep_seconds);
        if (self->slip_impulse * missing < 0) {
            self->slip_impulse = 0;
            changed = true;
        } else if (self->slip_impulse == 0 && fabs(load) > SURE_OVERLOAD) {
            slip_motor(world, self, load);
            changed = true;
        } else if (self->slip_impulse == 0 && fabs(load) > fabs(worst_load)) {
            worst = self;
            worst_load = load;
        }
    }
    if (worst && !changed) {
        slip_motor(world, worst, worst_load);
    }
    return changed || worst;
}

static void add_joint(tsp_world *world, const joint *self) {
    joint_rows all = rows_of(world, self);
    add_stops(world, self, &all);
    if (has_motor(world, self) && self->slip_impulse == 0) {
        all.rows[all.count++] = motor_row(world, self);
    } else if (has_motor(world, self)) {
        joint_row row = motor_row(world, self);
        add_to_matrix(world, self, &row, 0, self->slip_impulse);
    }
    for (const joint_row *row = all.rows; row < all.rows + all.count; row++) {
        add_to_matrix(world, self, row, row->mass, impulse_of(world, self, row, row->mass));
    }
}

/* Factorises the matrix in place as L·Lᵀ, and replaces the right-hand side by the solution. */
static void solve_matrix(tsp_world *world) {
    size_t size = 6 * world->linked.count;
    double *x = world->matrix.items;
    for (size_t i = 0, first; i < size; i++) {
        double *row = matrix_row(world, i, &first);
        for (size_t j = first, other_first; j <= i; j++) {
            const double *other = matrix_row(world, j, &other_first);
            double sum = row[j];
            for (size_t k = first > other_first ? first : other_first; k < j; k++) {
                sum -= row[k] * other[k];
            }
            /* Rounding must not leave a pivot at zero. */
            row[j] = j < i ? sum / other[j] : sqrt(dmax(sum, 1e-15 * row[j]));
            x[i] = j < i ? x[i] - row[j] * x[j] : x[i] / row[j];
        }
    }
    for (size_t i = size, first; i-- > 0;) {
        const double *row = matrix_row(world, i, &first);
        x[i] /= row[i];
        for (size_t k = first; k < i; k++) {
            x[k] -= row[k] * x[i];
        }
    }
}

/* Fills the matrix of `size` numbers, solves it, and gives each body its Δv. */
static void find_changes(tsp_world *world, size_t size) {
    memset(world->matrix.items, 0, size * sizeof(double));
    for (size_t place = 0; place < world->linked.count; place++) {
        add_mass(world, place);
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            add_joint(world, &world->joints.items[i]);
        }
    }
    solve_matrix(world);
    for (size_t place = 0; place < world->linked.count; place++) {
        uint32_t awake_at = world->bodies[body_in_place(world, place)].awake_at;
        linked_body *self = &world->linked.items[awake_at];
        memcpy(self->change, world->matrix.items + 6 * place, sizeof self->change);
    }
}

/* Adds Δv to a proxy, and integrates its pose again as ODE does. */
static void correct_body(tsp_world *world, size_t place) {
    uint32_t index = body_in_place(world, place);
    const ode_proxy *ode = &world->bodies[index].ode;
    const tsp_rigid *rigid = &world->rigids[index];
    const double *change = world->linked.items[world->bodies[index].awake_at].change;
    dvec3 velocity = dv_add(load_vector(ode->velocity), load_vector(change));
    dvec3 spin = dv_add(load_vector(ode->spin), load_vector(change + 3));
    store_vector(ode->velocity, velocity);
    store_vector(ode->spin, spin);
    store_vector(ode->position, dv_add_scaled(rigid->position, velocity, world->substep_seconds));
    dquat q = dq_normalize(rotation_after(rigid->rotation, spin, world->substep_seconds));
    ode->quaternion[0] = q.w;
    store_vector(ode->quaternion + 1, dv3(q.x, q.y, q.z));
}

/* Adds the correction's force and torque on `b` to those that ODE reported. */
static void correct_feedback(const tsp_world *world, joint *self) {
    joint_rows all = rows_of(world, self);
    for (const joint_row *row = all.rows; row < all.rows + all.count; row++) {
        double force = impulse_of(world, self, row, row->mass) / world->substep_seconds;
        for (int i = 0; i < 3; i++) {
            self->feedback.f1[i] += force * row->jacobian[1][i];
            self->feedback.t1[i] += force * row->jacobian[1][3 + i];
        }
    }
}

/* ODE's motors are off for its step, since the correction gives their whole force. */
static void step_without_motors(tsp_world *world) {
    for (size_t i = 1; i < world->joints.count; i++) {
        joint *self = &world->joints.items[i];
        if (has_motor(world, self)) {
            joint_row row = motor_row(world, self);
            double missing = impulse_of(world, self, &row, 1);
            self->slip_impulse = 0;
            if (fabs(missing) > SLIPPING_SPEED) {
                slip_motor(world, self, missing);
            }
            tspi_joint_set_parameter(self, dParamFMax, 0);
        }
    }
    dWorldSetQuickStepNumIterations(world->ode, world->def.solver_iterations);
    tspi_step_selected(world, LINKAGE_SOLVER);
    for (size_t i = 1; i < world->joints.count; i++) {
        const joint *self = &world->joints.items[i];
        if (has_motor(world, self)) {
            tspi_joint_set_parameter(self, dParamFMax, self->state.motor_strength);
        }
    }
}

void tspi_step_long_linkages(tsp_world *world) {
    step_without_motors(world);
    const tsp_host *host = &world->def.host;
    if (!RESERVE(host, world->linked.items, world->linked.capacity, world->awake_count)) {
        world->out_of_memory = true;
        return;
    }
    world->linked.count = order_bodies(world);
    size_t size = lay_out_matrix(world);
    if (size > MOST_ENTRIES || !RESERVE(host, world->matrix.items, world->matrix.capacity, size)) {
        world->out_of_memory = true;
        return;
    }
    uint64_t stops = hash_pushing_stops(world);
    for (int solves = 0; solves < MOST_SOLVES; solves++) {
        find_changes(world, size);
        uint64_t assumed = stops;
        stops = hash_pushing_stops(world);
        if (!update_motors(world) && stops == assumed) {
            break;
        }
    }
    for (size_t place = 0; place < world->linked.count; place++) {
        correct_body(world, place);
    }
    for (size_t i = 1; i < world->joints.count; i++) {
        if (is_selected_joint(world, &world->joints.items[i])) {
            correct_feedback(world, &world->joints.items[i]);
        }
    }
}
