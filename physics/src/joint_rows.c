/* Sets one joint up for a call of ODE, and reads its force back.
 *
 * A joint keeps its error C at 0 through the velocity constraint dC/dt = −ERP·C/h. ODE has the rows
 * of ball, hinge, slider and fixed joints. For anchors p_a and p_b, we add these one-sided ones:
 *
 *     rope:           C = length − |p_b − p_a| ≥ 0
 *     slider's stop:  C = travel − lower ≥ 0, and upper − travel ≥ 0
 *     angular stop:   C = angle − lower ≥ 0, and upper − angle ≥ 0
 *
 * While C > 0 each is speculative, dC/dt ≥ −C/h, so that it acts before its limit is passed. */
#include "solver.h"

/* A joint may stay open by this part of its span, and by at most MOST_ERROR metres. */
static const double ERROR_PART = 0.004;
static const double MOST_ERROR = 0.008;
/* An angular stop is given to ODE when the joint is within this angle (rad) of it, or could reach
 * it in two substeps. */
static const double NEAR_STOP = 0.1;
/* A rope under this length (m) needs the FENCE_ROWS of fence_rope(). */
static const float SHORT_ROPE = 0.1F;
/* A projection may move such a rope's end aside by only this part of its length, so that it closes.
 */
static const double PROJECTION_FENCE = 0.1;
/* The part of a joint's last force that is its warm start. That force may have been an impact's,
 * and the iterative solver could not cancel all of it. */
static const double GUESS_PART = 0.5;

enum {
    FENCE_ROWS = 5
};

static bool is_short_rope(const joint *self) {
    return self->def.kind == TSP_JOINT_ROPE && self->def.length < SHORT_ROPE;
}

uint32_t tspi_fence_rows(const joint *self) {
    return is_short_rope(self) ? FENCE_ROWS : 0;
}

double tspi_joint_error(const tsp_world *world, const joint *self) {
    if (!can_rotate(self)) {
        return 0;
    }
    double gap = dv_distance(anchor_of(world, self, 0), anchor_of(world, self, 1));
    return self->def.kind == TSP_JOINT_ROPE ? gap - self->def.length : gap;
}

double tspi_joint_tolerance(const tsp_world *world, const joint *self) {
    const body *a = &world->bodies[self->def.a.index];
    double span = dv_length(self->anchors[1]) +
                  (a->kind == TSP_BODY_DYNAMIC ? dv_length(self->anchors[0]) : 0) +
                  (self->def.kind == TSP_JOINT_ROPE ? self->def.length : 0);
    return dmin(ERROR_PART * dmax(span, world->bodies[self->def.b.index].radius), MOST_ERROR);
}

/* Sets axis i of the joint's angular motor to act as a stop that is `gap` radians off, and pushes
 * `b` about `away`. ODE's stops act only once they are passed, but ours are speculative, as
 * contacts are. So the stop is shown to ODE as passed by 1 rad, with an error reduction parameter
 * (ERP) that asks for exactly the speed that we want. */
static void set_stop(const tsp_world *world, const joint *self, int i, dvec3 away, double gap,
                     double cfm) {
    dvec3 spin = dv_sub(world->bodies[self->def.b.index].next_spin,
                        world->bodies[self->def.a.index].next_spin);
    double h = world->substep_seconds;
    bool near = gap < NEAR_STOP + 2 * h * fabs(dv_dot(spin, away));
    dJointSetAMotorAngle(self->limits, i, near ? -1 : 1);
    if (near) {
        dJointSetAMotorAxis(self->limits, i, 0, away.x, away.y, away.z);
        dJointSetAMotorParam(self->limits, dParamStopERP + i * dParamGroup,
                             h * tspi_min_normal_velocity(world, gap));
        dJointSetAMotorParam(self->limits, dParamStopCFM + i * dParamGroup, cfm);
    }
}

static void find_hitch_stops(const tsp_world *world, const joint *self, joint_stop stops[3]) {
    const dmat3 *a = &world->rigids[self->def.a.index].axes;
    const dmat3 *b = &world->rigids[self->def.b.index].axes;
    dvec3 turned = tspi_joint_angles(world, self);
    dvec3 level = dv_cross(a->y, b->z); /* its length is the cosine of the pitch */
    dvec3 side = dv_unit_or(level, b->x);
    const dvec3 axes[3] = {dv_cross(b->z, side), side, dv_cross(side, a->y)};
    const double angles[3] = {turned.x, turned.y, turned.z};
    const double limits[3] = {self->def.yaw_limit, self->def.pitch_limit, self->def.roll_limit};
    for (int i = 0; i < 3; i++) {
        double gap = (limits[i] - fabs(angles[i])) * (i == 1 ? 1 : dv_length(level));
        dvec3 away = dv_unit_or(dv_scale(axes[i], angles[i] > 0 ? -1 : 1), side);
        stops[i] = (joint_stop){away, limits[i] < TSP_PI ? gap : INFINITY};
    }
}

int tspi_joint_stops(const tsp_world *world, const joint *self, joint_stop stops[3]) {
    if (self->def.kind == TSP_JOINT_HITCH) {
        find_hitch_stops(world, self, stops);
        return 3;
    }
    if (!has_axis(self->def.kind) || !self->def.limited) {
        return 0;
    }
    dvec3 axis = axis_of(world, self);
    double position = tspi_joint_position(world, self);
    stops[0] = (joint_stop){axis, position - self->def.lower};
    stops[1] = (joint_stop){dv_neg(axis), self->def.upper - position};
    return 2;
}

/* Adds a contact row that keeps a point of `b` from going more than `gap` against `away`. */
static dJointID add_linear_stop(tsp_world *world, const joint *self, dvec3 point, dvec3 away,
                                double gap, double erp) {
    dContact row = {0};
    store_vector(row.geom.pos, point);
    store_vector(row.geom.normal, away);
    double speed = -gap / world->substep_seconds;
    return tspi_add_contact_row(world, self->def.b.index, self->def.a.index, &row,
                                gap > 0 ? speed : erp * speed);
}

/* A rope's row holds only along the rope, and in one substep its end can move further aside than a
 * short rope is long. So five more rows keep the end inside the cube round the sphere of its reach.
 * They only bound its motion: the mass of rope_mass() is what stops it from shaking in there.
 * `back` leads from the end to the other anchor. The cube's sides are narrowed to the `share`. */
static void fence_rope(tsp_world *world, const joint *self, dvec3 end, dvec3 back, double share) {
    dvec3 way = dv_unit_or(back, dv3(0, 1, 0));
    dvec3 side = dv_perpendicular(way);
    dvec3 across = dv_cross(way, side);
    const dvec3 aways[FENCE_ROWS] = {side, dv_neg(side), across, dv_neg(across), dv_neg(way)};
    for (int i = 0; i < FENCE_ROWS; i++) {
        add_linear_stop(world, self, end, aways[i],
                        i == 4 ? self->def.length + dv_length(back) : share * self->def.length, 0);
    }
}

void tspi_prepare_joint(tsp_world *world, joint *self, double erp, double cfm, bool projection) {
    tsp_joint_kind kind = self->def.kind;
    dJointID solved = self->ode;
    if (kind == TSP_JOINT_ROPE) {
        dvec3 end = anchor_of(world, self, 1);
        dvec3 back = dv_sub(anchor_of(world, self, 0), end);
        solved = add_linear_stop(world, self, end, dv_unit_or(back, dv3(0, 1, 0)),
                                 self->def.length - dv_length(back), erp);
        if (is_short_rope(self)) {
            fence_rope(world, self, end, back, projection ? PROJECTION_FENCE : 1);
        }
    } else if (has_axis(kind)) {
        /* These take the world's ERP and CFM, but for their motor. */
        tspi_joint_set_parameter(self, dParamCFM, cfm);
    } else {
        void (*set)(dJointID, int, dReal) =
            kind == TSP_JOINT_FIXED ? dJointSetFixedParam : dJointSetBallParam;
        set(self->ode, dParamERP, erp);
        set(self->ode, dParamCFM, cfm);
    }
    joint_stop stops[3];
    for (int i = 0, count = tspi_joint_stops(world, self, stops); i < count; i++) {
        if (kind == TSP_JOINT_SLIDER) {
            add_linear_stop(world, self, world->rigids[self->def.b.index].position, stops[i].away,
                            stops[i].gap, erp);
        } else {
            set_stop(world, self, i, stops[i].away, stops[i].gap, cfm);
        }
    }
    dJointSetFeedback(solved, &self->feedback);
}

/* The part of the joint's last force and torque that its unbounded rows gave. A guess for a rope or
 * a motor could not be taken back by ODE's rows. */
static void find_guess(const tsp_world *world, const joint *self, dvec3 *force, dvec3 *torque) {
    tsp_joint_kind kind = self->def.kind;
    *force = kind == TSP_JOINT_ROPE     ? dv3(0, 0, 0)
             : kind == TSP_JOINT_SLIDER ? dv_reject(self->state.force, axis_of(world, self))
                                        : self->state.force;
    *torque = kind == TSP_JOINT_HINGE ? dv_reject(self->state.torque, axis_of(world, self))
              : kind == TSP_JOINT_SLIDER || kind == TSP_JOINT_FIXED ? self->state.torque
                                                                    : dv3(0, 0, 0);
    *force = dv_scale(*force, GUESS_PART);
    *torque = dv_scale(*torque, GUESS_PART);
}

void tspi_warm_start_joint(tsp_world *world, joint *self) {
    dvec3 force;
    dvec3 torque;
    find_guess(world, self, &force, &torque);
    tspi_apply_between(world, self->def.b.index, self->def.a.index, anchor_of(world, self, 1),
                       force, torque);
}

dvec3 tspi_joint_solved_force(const joint *self) {
    return load_vector(self->feedback.f1);
}

void tspi_finish_joint(tsp_world *world, joint *self) {
    dvec3 solved = tspi_joint_solved_force(self);
    dvec3 arm = dm_apply(&world->rigids[self->def.b.index].axes, self->anchors[1]);
    self->state.stiffening = world->substep_seconds * world->substep_seconds * self->assumed_load;
    self->state.force = solved;
    self->state.torque = dv_sub(load_vector(self->feedback.t1), dv_cross(arm, solved));
    if (dv_length(self->state.force) > self->def.break_force) {
        self->state.broken = true;
        self->state.force = self->state.torque = dv3(0, 0, 0);
        tspi_joint_apply_state(self);
    }
}
