/* The implicit solve of tyres, suspension, brakes and driveline over one step of h seconds.
 *
 * These forces are too stiff for explicit integration at a game's step, so all are taken at the
 * step's end (backward Euler), linearised about a guess of that end. The unknowns are the changes
 * Δv of the chassis' six velocities, Δω of each wheel's spin, and the torque t of each link (the
 * clutch, a differential's lock, a track). Jx, Jy and Jn are the Jacobians of a wheel's contact
 * point forwards, to the left and along the normal; r is its radius, and I its inertia.
 *
 *   chassis     M/h · Δv = f + Σ (Jx·Fx + Jy·Fy + Jn·Fn)         f: gravity, air, joints, contacts
 *   wheel       I/h · Δω = brake − r·Fx + Σ w·t                  w: the wheel's weight in a link
 *   link        t = t₀ − (Σ w·Δω) ÷ compliance                   or ±limit while it slips
 *   suspension  Fn = Fn₀ − kn · (Jn·Δv)                          kn = h·stiffness + damping
 *   slip        s = s₀ + (r·Δω − Jx·Δv, −Jy·Δv)                  m/s, of the rim over the ground
 *   tread       s' = s − c·(F − F_last)                          c: the carcass' compliance ÷ h
 *   tyre        F = T(s') ≈ T(g) + K·(s' − g)                    g: the guess; K = ∂T/∂s', 2 × 2
 *
 * c is diagonal, and larger to the left for a tyre with a relaxation length.
 * The last two give F = (1 + c·K)⁻¹ · (T(g) + K·(s − g + c·F_last)), which linearise_tyre() factors
 * as
 *
 *   Fx = Fx₀ + kx · (r·Δω − Js·Δv),   Fy = Fy₀ − ky · (Jy·Δv) + skew · Fx,   Js = Jx + skew · Jy.
 *
 * add_wheel() eliminates Δω, and eliminate_links() each t, by Schur complements. That leaves the
 * symmetric positive definite 6 × 6 system
 *
 *   (M/h + Σ (kx'·Js·Jsᵀ + ky·Jy·Jyᵀ + kn·Jn·Jnᵀ) + links) · Δv = f + the forces at Δv = 0,
 *
 * where kx' = kx · (I/h) ÷ (I/h + kx·r²) for a wheel that turns freely, and kx for one that its
 * brake holds. If the result shows that a brake, a link, a spring or a tyre has changed between
 * sticking, slipping or touching, the guess is updated and the system is solved again: Newton's
 * method with an active set.
 *
 * Springs are taken at an earlier time than the step's end, as spring_lanes.h says.
 * linkage_lanes.h and unsprung_lanes.h add to these equations.
 *
 * Sources: the linearised backward Euler step is that of Baraff and Witkin, "Large Steps in Cloth
 * Simulation", SIGGRAPH 1998. A tread behind a carcass spring is the single contact point transient
 * model of Pacejka, "Tyre and Vehicle Dynamics", chapter 7. */
#ifndef VEHICLE_SOLVE_LANES_H
#define VEHICLE_SOLVE_LANES_H

#include "powertrain_lanes.h"
#include "wheel_lanes.h"

/* In steady driving one is enough. */
#define MOST_SOLVES 8

/* Newton's method can cycle between sticking and sliding. After this many solves the
 * tyres are plain dampers, which are less exact but can only take energy out. */
#define NEWTON_SOLVES 5

/* A sliding tyre keeps a trace of slope, which bounds its skew. */
#define MOST_BEND 0.995F

#define KNEE_MARGIN 0.15F /* how far under its knee a slip may shrink before another solve */
#define SLIDING_BEND 0.3F /* a tyre with more bend than this was taken to be sliding */
#define PEAK_MARGIN 1.05F /* a force of more than this times the peak needs another solve */
#define LOAD_MARGIN                                                                                \
    0.25F              /* the share of its load at rest that a sliding tyre may leave uncounted */
#define EARLY_SOLVES 3 /* until this solve, a tyre far over its peak keeps the springs' guess */

/* The share of the chassis' inertia that unsprung masses and its product of inertia leave. */
#define LEAST_BODY_SHARE 0.02F

/* matrix · change = force. Only the lower triangle is kept. */
typedef struct chassis_system {
    lanes matrix[6][6];
    spatial force;
} chassis_system;

/* coupling · change + matrix · torques = speed, and the chassis gets the force coupling · torque.
 */
typedef struct link_system {
    spatial coupling[MAX_LINKS];
    lanes speed[MAX_LINKS];
    lanes matrix[MAX_LINKS * (MAX_LINKS + 1) / 2];
} link_system;

#define LOWER(i, j) ((i) * ((i) + 1) / 2 + (j))

/* Adds the force (base − slope · along · change) · along. */
LANES_INLINE void add_linear_force(chassis_system *system, const spatial *along, lanes base,
                                   lanes slope) {
    UNROLLED for (int i = 0; i < 6; i++) {
        lanes scaled = along->at[i] * slope;
        system->force.at[i] += along->at[i] * base;
        UNROLLED for (int j = 0; j <= i; j++) {
            system->matrix[i][j] += scaled * along->at[j];
        }
    }
}

/* By L·D·Lᵀ, which needs no pivoting here. A pivot cannot truly be under the bare chassis' own. */
LANES_INLINE spatial solve_chassis(chassis_system *system, const spatial *least) {
    spatial change = system->force;
    UNROLLED for (int k = 0; k < 6; k++) {
        lanes inverse = 1 / lanes_max(system->matrix[k][k], least->at[k]);
        UNROLLED for (int i = 5; i > k; i--) {
            lanes factor = system->matrix[i][k] * inverse;
            UNROLLED for (int j = k + 1; j <= i; j++) {
                system->matrix[i][j] -= factor * system->matrix[j][k];
            }
            change.at[i] -= factor * change.at[k];
            system->matrix[i][k] = factor;
        }
        change.at[k] *= inverse;
    }
    UNROLLED for (int k = 4; k >= 0; k--) {
        UNROLLED for (int i = 5; i > k; i--) {
            change.at[k] -= system->matrix[i][k] * change.at[i];
        }
    }
    return change;
}

/* Adds a wheel, with its spin eliminated. */
LANES_INLINE void add_wheel(chassis_system *system, const block *cars, int lane, int wheel,
                            const step_work *work, wheel_work *at) {
    lanes radius = at->radius;
    lanes inertia = at->inertia * work->hz;
    lanes pull = at->slope[FORWARD] * radius;
    lanes torque = has_unsprung(cars) ? at->brake + at->unsprung.arm_torque : at->brake;
    at->inverse_inertia = keep(~at->held, 1 / (inertia + pull * radius));
    at->free_spin_change = choose(at->held, at->aim - at->omega,
                                  at->inverse_inertia * (torque - radius * at->base[FORWARD]));
    lanes base = choose(at->held, at->base[FORWARD] + pull * at->free_spin_change,
                        at->inverse_inertia * (inertia * at->base[FORWARD] + pull * torque));
    lanes slope = at->slope[FORWARD] * choose(at->held, splat(1), inertia * at->inverse_inertia);
    /* As add_linear_force, for the three forces at once. */
    const lanes *forward = at->skewed.at;
    const lanes *left = at->jacobian[LEFT].at;
    const lanes *normal = at->jacobian[NORMAL].at;
    UNROLLED for (int i = 0; i < 6; i++) {
        add_wheels(&system->force.at[i],
                   forward[i] * base + left[i] * at->base[LEFT] + normal[i] * at->base[NORMAL]);
        lanes3 scaled = {forward[i] * slope, left[i] * at->slope[LEFT],
                         normal[i] * at->slope[NORMAL]};
        UNROLLED for (int j = 0; j <= i; j++) {
            add_wheels(&system->matrix[i][j],
                       l3_dot(scaled, (lanes3){forward[j], left[j], normal[j]}));
        }
    }
    if (has_unsprung(cars)) {
        const unsprung_work *own = &at->unsprung;
        linearise_unsprung(cars, lane, wheel, work, base, slope, at);
        spatial_add_scaled(&system->force, &own->jacobian, own->mass * work->hz * own->last_rate);
        add_linear_force(system, &own->coupling, -own->push * own->inverse_pivot,
                         -own->inverse_pivot);
    }
}

/* A link that slips is one so compliant that its torque stays what it settings. */
LANES_INLINE void gather_links(link_system *links, const block *cars, int lane,
                               const step_work *work) {
    for (int k = 0; k < cars->layout.link_count; k++) {
        const link_work *link = &work->links[k];
        lanes compliance = choose(link->held, link->compliance, splat(UNLIMITED));
        lanes speed = compliance * choose(link->held, link->base, link->slipping);
        spatial coupling = {0};
        for (int l = 0; l <= k; l++) {
            links->matrix[LOWER(k, l)] = l == k ? compliance : splat(0);
        }
        EACH_WHEEL(cars, i) {
            const wheel_work *at = &work->wheels[i];
            lanes response = WEIGHT(cars, k, i) * at->inverse_inertia;
            add_wheels(&speed, -WEIGHT(cars, k, i) * at->free_spin_change);
            lanes passed = response * at->slope[FORWARD] * at->radius;
            UNROLLED for (int j = 0; j < 6; j++) {
                add_wheels(&coupling.at[j], at->skewed.at[j] * passed);
            }
            if (has_unsprung(cars)) {
                const unsprung_work *own = &at->unsprung;
                lanes lifted = WEIGHT(cars, k, i) * own->driven * own->inverse_pivot;
                speed -= lifted * own->push;
                spatial_add_scaled(&coupling, &own->coupling, -lifted);
                response += lifted * own->driven;
            }
            for (int l = 0; l <= k; l++) {
                add_wheels(&links->matrix[LOWER(k, l)], response * WEIGHT(cars, l, i));
            }
        }
        links->speed[k] = speed;
        links->coupling[k] = coupling;
    }
}

/* Eliminates the links, last first. Each one's diagonal is left inverted. */
LANES_INLINE void eliminate_links(link_system *links, int count, const step_work *work,
                                  chassis_system *system) {
    for (int k = count - 1; k >= 0; k--) {
        lanes inverse = 1 / lanes_max(links->matrix[LOWER(k, k)], work->links[k].compliance);
        links->matrix[LOWER(k, k)] = inverse;
        for (int l = 0; l < k; l++) {
            lanes factor = links->matrix[LOWER(k, l)] * inverse;
            links->speed[l] -= factor * links->speed[k];
            spatial_add_scaled(&links->coupling[l], &links->coupling[k], -factor);
            for (int m = 0; m <= l; m++) {
                links->matrix[LOWER(l, m)] -= factor * links->matrix[LOWER(k, m)];
            }
        }
        add_linear_force(system, &links->coupling[k], links->speed[k] * inverse, inverse);
    }
}

/* Back-substitutes the chassis' velocity change to get each link's torque. */
LANES_INLINE void find_link_torques(const link_system *links, int count, step_work *work) {
    for (int k = 0; k < count; k++) {
        link_work *link = &work->links[k];
        lanes speed = links->speed[k] - spatial_dot(&links->coupling[k], &work->velocity_change);
        for (int l = 0; l < k; l++) {
            speed -= links->matrix[LOWER(k, l)] * work->links[l].torque;
        }
        link->torque = choose(link->held, speed * links->matrix[LOWER(k, k)], link->slipping);
    }
}

/* Forces under this share of a wheel's load at rest are not worth another solve. */
#define SLIGHT 0.01F

/* Cuts a tyre's force to its peak. Its linearisation was wrong if that was far over, or if the slip
 * has shrunk to where the force is far less, or if it slides under far more load than it counted
 * on. A slip that has turned round must try gripping first.
 */
LANES_INLINE lane_mask check_tyre(wheel_work *at) {
    lanes force2 = at->force[FORWARD] * at->force[FORWARD] + at->force[LEFT] * at->force[LEFT];
    lanes peak = at->peak * at->force[NORMAL];
    lanes kept = lanes_min(peak / lanes_sqrt(floored(force2, 1e-30F)), splat(1));
    lanes reach = at->bend;
    UNROLLED for (int way = FORWARD; way <= LEFT; way++) {
        lanes compliance = way == LEFT ? at->left_compliance : at->compliance;
        at->tread[way] = at->end[way] - compliance * (at->force[way] - at->last_force[way]);
        reach += at->along[way] * (at->tread[way] - at->guess[way]);
    }
    at->shrunk = (reach < at->knee - KNEE_MARGIN) & (at->force[NORMAL] > 0);
    lane_mask turned = at->shrunk & (reach < 0) & (at->bend > SLIDING_BEND);
    /* What the ground did not give leaves the wheel's share of the chassis slipping more. */
    lanes sliding = (1 - kept) * CARCASS * (at->compliance - at->ground_compliance);
    UNROLLED for (int way = FORWARD; way <= LEFT; way++) {
        at->tread[way] = keep(~turned, at->tread[way] + sliding * at->force[way]);
        at->force[way] *= kept;
    }
    lanes limit = PEAK_MARGIN * peak + SLIGHT * at->rest_load;
    at->far_over = force2 > 4 * limit * limit;
    lanes counted = LOAD_MARGIN * at->rest_load + at->tyre_load;
    lane_mask landed = (at->bend > SLIDING_BEND) & (sure_load(at, at->force[NORMAL]) > counted);
    return at->shrunk | landed | (force2 > limit * limit);
}

/* Returns where a wheel has landed or lifted, met or left a stop, or overloaded the ground.
 */
LANES_INLINE lane_mask check_suspension(const block *cars, int lane, int i, const step_work *work,
                                        const wheel_work *at, lanes load) {
    lanes slight = SLIGHT * at->rest_load;
    lanes sprung =
        at->guessed_load + at->rate * at->per_cosine * (at->end[NORMAL] - at->guess[NORMAL]);
    lanes travel = has_unsprung(cars) ? unsprung_travel(work, at) : at->end[NORMAL];
    return (load < -slight) | (~at->touching & (sprung > slight)) |
           (load > at->most_load + slight) | (at->yielding & (sprung < at->most_load - slight)) |
           check_stops(cars, lane, i, travel, slight, at);
}

/* Finds a wheel's motion and forces from the chassis' change. Returns where its linearisations were
 * too far from the truth. */
LANES_INLINE lane_mask find_forces(const block *cars, int lane, int i, const step_work *work,
                                   lanes drive, wheel_work *at) {
    lanes rising = spatial_dot(&at->jacobian[NORMAL], &work->velocity_change);
    lanes surge = spatial_dot(&at->jacobian[FORWARD], &work->velocity_change);
    lanes sway = spatial_dot(&at->jacobian[LEFT], &work->velocity_change);
    if (has_unsprung(cars)) {
        unsprung_work *own = &at->unsprung;
        own->rate = own->inverse_pivot * (own->push + own->driven * drive -
                                          spatial_dot(&own->coupling, &work->velocity_change));
        rising += at->linkage.slope[NORMAL] * own->rate;
        surge += at->linkage.slope[FORWARD] * own->rate;
        sway += at->linkage.slope[LEFT] * own->rate;
    }
    lanes skewed = surge + at->skew * sway;
    at->spin_change = at->free_spin_change +
                      at->inverse_inertia * (at->radius * at->slope[FORWARD] * skewed + drive);
    lanes load = at->base[NORMAL] - at->slope[NORMAL] * rising;
    at->force[FORWARD] =
        at->base[FORWARD] + at->slope[FORWARD] * (at->radius * at->spin_change - skewed);
    at->force[LEFT] = at->base[LEFT] - at->slope[LEFT] * sway + at->skew * at->force[FORWARD];
    at->force[NORMAL] = lanes_min(positive(load), at->most_load);
    if (LINKED) {
        at->linkage.sprung = at->force[NORMAL];
        at->force[NORMAL] = whole_load(at->linkage.sprung, link_load(at, at->force));
    }
    at->end[FORWARD] = at->slip[FORWARD] + at->radius * at->spin_change - surge;
    at->end[LEFT] = at->slip[LEFT] - sway;
    at->end[NORMAL] = at->travel - rising * at->per_cosine * work->seconds;
    return check_tyre(at) | check_suspension(cars, lane, i, work, at, load);
}

/* A brake that slips must hold before it may slip the other way. Returns where it changed. */
LANES_INLINE lane_mask check_brake(const step_work *work, lanes drive, wheel_work *at) {
    lanes needed =
        at->inertia * work->hz * at->spin_change + at->radius * at->force[FORWARD] - drive;
    lanes past = at->omega + at->spin_change - at->aim;
    lane_mask freed = at->held & ~at->shrunk & ((needed < at->low) | (needed > at->high));
    lane_mask caught =
        ~at->held & (((past < 0) & (at->brake < at->high)) | ((past > 0) & (at->brake > at->low)));
    at->brake = choose(freed, choose(needed < at->low, at->low, at->high), at->brake);
    /* A strong brake overshoots by far, which would make a poor guess. */
    at->tread[FORWARD] -= keep(caught, past * at->radius);
    at->toggles = freed | caught;
    return at->toggles;
}

/* Returns where a link must change between holding and slipping. */
LANES_INLINE lane_mask check_link(const block *cars, int lane, int k, lane_mask trusted,
                                  step_work *work) {
    link_work *link = &work->links[k];
    lanes change = splat(0);
    EACH_WHEEL(cars, i) {
        add_wheels(&change, WEIGHT(cars, k, i) * work->wheels[i].spin_change);
    }
    lanes to_hold = times_sign(link->base - change / link->compliance, link->slipping);
    lane_mask freed = link->held & (lanes_abs(link->torque) > link->limit);
    lane_mask caught = ~link->held & (to_hold < link->limit) & (link->limit > 0);
    link->slipping = choose(freed, times_sign(link->limit, link->torque), link->slipping);
    link->toggles = (freed & trusted) | caught;
    return link->toggles;
}

/* Returns the lanes that need solving again. */
LANES_INLINE lane_mask check_solution(const block *cars, int lane, step_work *work) {
    const block_layout *layout = &cars->layout;
    lane_mask again = {0};
    lane_mask shrunk = {0};
    EACH_WHEEL(cars, i) {
        wheel_work *at = &work->wheels[i];
        lanes drive = splat(0);
        lanes possible = splat(0);
        for (int k = 0; k < layout->link_count; k++) {
            const link_work *link = &work->links[k];
            lanes weight = WEIGHT(cars, k, i);
            drive += weight * link->torque;
            possible += weight * bounded(link->torque, link->limit);
        }
        again |= find_forces(cars, lane, i, work, drive, at);
        again |= check_brake(
            work, has_unsprung(cars) ? possible + at->unsprung.arm_torque : possible, at);
        shrunk |= any_wheel(at->shrunk);
    }
    for (int k = 0; k < layout->link_count; k++) {
        again |= check_link(cars, lane, k, ~shrunk, work);
    }
    return any_wheel(again);
}

/* Lanes that are done keep their guesses, and so get the same result again: no vehicle's result
 * depends on the others in its vector. */
LANES_INLINE void update_guesses(const block *cars, lane_mask again, int solves, step_work *work) {
    if (solves == NEWTON_SOLVES) {
        work->most_bend = keep(~again, work->most_bend);
    }
    /* A tyre that gave far too much has rocked the chassis, which says nothing of the springs. */
    lane_mask far_over = {0};
    EACH_WHEEL(cars, i) {
        far_over |= any_wheel(work->wheels[i].far_over) & -(solves < EARLY_SOLVES);
    }
    EACH_WHEEL(cars, i) {
        wheel_work *at = &work->wheels[i];
        at->held ^= at->toggles;
        at->guess[FORWARD] = choose(again, at->tread[FORWARD], at->guess[FORWARD]);
        at->guess[LEFT] = choose(again, at->tread[LEFT], at->guess[LEFT]);
        /* A wheel that was taken to hang had nothing to stop it. It tries its load at rest. */
        lanes resting =
            at->guess[NORMAL] + (at->rest_load - at->guessed_load) / (at->rate * at->per_cosine);
        lanes travel = choose(at->touching, choose(far_over, at->guess[NORMAL], at->end[NORMAL]),
                              lanes_min(at->end[NORMAL], resting));
        at->guess[NORMAL] = choose(again, travel, at->guess[NORMAL]);
        if (has_unsprung(cars)) {
            at->unsprung.guess = choose(again, unsprung_travel(work, at), at->unsprung.guess);
        }
    }
    for (int k = 0; k < cars->layout.link_count; k++) {
        work->links[k].held ^= work->links[k].toggles;
    }
}

/* Linearises about the present guesses, then builds and solves the system. */
LANES_INLINE void solve_once(const block *cars, int lane, const spatial *mass, const spatial *force,
                             step_work *work) {
    const block_layout *layout = &cars->layout;
    EACH_WHEEL(cars, i) {
        lanes load = linearise_suspension(cars, lane, i, work, &work->wheels[i]);
        linearise_tyre(cars, lane, i, load, work->most_bend, &work->wheels[i]);
    }
    chassis_system system;
    system.force = *force;
    UNROLLED for (int i = 0; i < 6; i++) {
        UNROLLED for (int j = 0; j <= i; j++) {
            system.matrix[i][j] = i == j ? mass->at[i] : splat(0);
        }
    }
    spatial least = *mass;
    if (LINKED) {
        system.matrix[5][4] = -GET(linkage_of(cars, 0)->settings.inertia_product) * work->hz;
        spatial_add_scaled(&least, mass, splat(LEAST_BODY_SHARE - 1));
    }
    EACH_WHEEL(cars, i) {
        add_wheel(&system, cars, lane, i, work, &work->wheels[i]);
    }
    for (int k = 0; powertrain_of(cars) && k < 3; k++) {
        fuel_force fuel = fuel_force_along(powertrain_of(cars), lane, work, k);
        add_linear_force(&system, &fuel.jacobian, fuel.base, fuel.slope);
    }
    link_system links;
    gather_links(&links, cars, lane, work);
    eliminate_links(&links, layout->link_count, work, &system);
    work->velocity_change = solve_chassis(&system, &least);
    find_link_torques(&links, layout->link_count, work);
}

LANES_INLINE void solve(const block *cars, int lane, step_work *work) {
    const car_rows *car = cars->car;
    lanes weight = GET(car->settings.mass);
    spatial mass = spatial_of(l3_scale((lanes3){weight, weight, weight}, splat(work->hz)),
                              l3_scale(GET3(car->settings.inertia), splat(work->hz)));
    mass.at[4] += work->yaw_damping;
    mass.at[5] += work->roll_damping;
    lanes3 pushed = l3_add(work->force, to_chassis(work, GET3(work->io->in.force)));
    spatial force = spatial_of(l3_add_scaled(pushed, work->gravity, weight),
                               l3_add(work->torque, to_chassis(work, GET3(work->io->in.torque))));
    if (cars->layout.tyres.aligns) {
        expect_aligning_moments(cars, lane, work, &force);
    }
    unsigned used = (1U << (cars->count - lane)) - 1;
    work->most_bend = splat(MOST_BEND);
    for (int solves = 1;; solves++) {
        solve_once(cars, lane, &mass, &force, work);
        lane_mask again = check_solution(cars, lane, work);
        if (!(mask_bits(again) & used) || solves == MOST_SOLVES) {
            return;
        }
        update_guesses(cars, again, solves, work);
    }
}

#endif
