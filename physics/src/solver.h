/* What the parts of the solver share. solver.c describes how they fit together. */
#ifndef PHYSICS_SOLVER_H
#define PHYSICS_SOLVER_H

#include "stages.h"

static inline island *island_of(const tsp_world *world, uint32_t index) {
    return &world->islands.items[world->bodies[index].island_slot];
}

/* Whether a joint takes part in this substep. */
static inline bool is_simulated(const tsp_world *world, const joint *self) {
    const body *b = &world->bodies[self->def.b.index];
    return self->alive && !self->state.broken && !b->asleep && !b->paused;
}

static inline bool is_selected_joint(const tsp_world *world, const joint *self) {
    return is_simulated(world, self) && island_of(world, self->def.b.index)->selected;
}

static inline bool can_rotate(const joint *self) {
    return self->def.kind != TSP_JOINT_FIXED && self->def.kind != TSP_JOINT_SLIDER;
}

/* A joint's anchor on body `a` (side 0) or `b` (side 1), in the world. */
static inline dvec3 anchor_of(const tsp_world *world, const joint *self, int side) {
    uint32_t index = side ? self->def.b.index : self->def.a.index;
    return rigid_point(&world->rigids[index], self->anchors[side]);
}

/* A hinge's or a slider's unit axis, in the world. */
static inline dvec3 axis_of(const tsp_world *world, const joint *self) {
    return dm_apply(&world->rigids[self->def.a.index].axes,
                    dv_unit_or(dv_from(self->def.axis), dv3(0, 1, 0)));
}

/* islands.c */
/* Groups the bodies that are not paused into islands, by this substep's contacts and joints. */
void tspi_build_islands(tsp_world *world);
/* Once the step is solved, merges each vehicle's island with those that its wheels stand on, so
 * that they sleep and wake as one. */
void tspi_merge_pushed_islands(tsp_world *world);
/* Decides how many iterations each island gets, once its contacts' touches are known. */
void tspi_choose_iterations(tsp_world *world);

/* solver.c */
typedef enum solver_kind {
    ITERATIVE_SOLVER, /* dWorldQuickStep, on all bodies of the selected islands */
    DIRECT_SOLVER,    /* dWorldStep, on their jointed bodies */
    LINKAGE_SOLVER    /* dWorldQuickStep on those, for long_linkages.c to correct */
} solver_kind;

/* Whether the next call of that solver moves a body. */
static inline bool is_stepped(const tsp_world *world, uint32_t index, solver_kind kind) {
    const island *group = island_of(world, index);
    return group->selected &&
           (kind == ITERATIVE_SOLVER || group->direct_contacts || world->bodies[index].jointed);
}

/* Gives ODE the contacts of the selected islands that are for that solver. */
void tspi_add_selected_contacts(tsp_world *world, solver_kind kind);
/* Reads their forces back after ODE's step. */
void tspi_finish_selected_contacts(tsp_world *world, solver_kind kind);
/* Removes the overlaps of the bodies that have NEEDS_SEPARATING, and then closes open joints. */
void tspi_correct_positions(tsp_world *world);
/* Has ODE step the selected islands, with the rows that were added for them. */
void tspi_step_selected(tsp_world *world, solver_kind kind);

/* contact_rows.c */
/* Adds the constraint (v_a − v_b)·n ≥ speed for one call of ODE, where n is the row's normal, and
 * v_a and v_b are the bodies' velocities at the row's point. */
dJointID tspi_add_contact_row(tsp_world *world, uint32_t a, uint32_t b, dContact *row,
                              double speed);
/* The right-hand side b of the non-penetration constraint (v_a − v_b)·n ≥ b, in m/s, for two points
 * that are `gap` metres apart along the normal n:
 *
 *     gap > 0:  b = −gap/h        they may approach until they just touch
 *     gap < 0:  b = −ERP·gap/h    they must undo the part ERP (error reduction) of their overlap */
double tspi_min_normal_velocity(const tsp_world *world, double gap);
/* The same for a resting contact, whose small gaps and overlaps are corrected gently. */
double tspi_min_resting_velocity(const tsp_world *world, const contact *found, double gap);
/* Adds a force at a point of `a`, and a torque, to ODE's forces; and the opposites to `b`. */
void tspi_apply_between(tsp_world *world, uint32_t a, uint32_t b, dvec3 point, dvec3 force,
                        dvec3 torque);
/* Sums a contact's forces into a force on `a` and a torque about its centre of mass. */
void tspi_sum_contact_forces(const tsp_world *world, const contact *found,
                             const contact_forces *forces, dvec3 *force, dvec3 *torque);
/* Whether friction can supply those forces. */
bool tspi_contact_sticks(const tsp_world *world, const contact *found,
                         const contact_forces *forces);
/* Sets a contact's guess from its forces in the last substep, or to zeros. */
void tspi_load_warm_start(const tsp_world *world, contact *found);
/* Gives ODE a contact's rows and its guess. */
void tspi_add_contact(tsp_world *world, contact *found);
/* After ODE's step, sums the contact's forces, and keeps them as the next warm start. */
void tspi_finish_contact(tsp_world *world, contact *found);

/* stacks.c: replaces the guesses of the contacts in stacks by better ones. */
void tspi_guess_stack_forces(tsp_world *world);

/* joint.c */
/* Yaw, pitch and roll of `b` against `a`, in that order. */
dvec3 tspi_joint_angles(const tsp_world *world, const joint *self);
/* A hinge's angle or a slider's travel. It is 0 for other kinds. */
double tspi_joint_position(const tsp_world *world, const joint *self);
/* Whether a joint's motor is set to move it, and has not brought it to a stop. */
bool tspi_joint_is_driven(const tsp_world *world, const joint *self);
/* Sets a parameter of a hinge's or a slider's axis in ODE. */
void tspi_joint_set_parameter(const joint *self, int parameter, double value);

/* joint_rows.c */
/* The error reduction parameter (ERP): the part of a joint's error that a substep corrects. */
#define JOINT_ERP 0.8
/* The same where the joint is solved together with contacts, or iteratively. A faster correction
 * would throw what rests on the jointed bodies. */
#define GENTLE_JOINT_ERP 0.15
/* The distance (m) by which a joint is open: its anchors' gap, or a rope's stretch. */
double tspi_joint_error(const tsp_world *world, const joint *self);
/* The error (m) that a joint may keep from one substep to the next. */
double tspi_joint_tolerance(const tsp_world *world, const joint *self);
/* Whether a joint is so far open that closing it by velocity would fling its bodies. */
static inline bool is_wide_open(const tsp_world *world, const joint *self) {
    return tspi_joint_error(world, self) > 2 * tspi_joint_tolerance(world, self);
}
/* A stop that is `gap` radians or metres off, and pushes `b` about or along the unit `away`. */
typedef struct joint_stop {
    dvec3 away;
    double gap;
} joint_stop;
/* Finds a joint's stops, and returns how many it has. */
int tspi_joint_stops(const tsp_world *world, const joint *self, joint_stop stops[3]);
/* How many more rows a joint has because it is a short rope. */
uint32_t tspi_fence_rows(const joint *self);
/* Sets a joint up for one call of ODE, with that error reduction and constraint force mixing. The
 * call is a step, or a `projection` of positions. */
void tspi_prepare_joint(tsp_world *world, joint *self, double erp, double cfm, bool projection);
/* Gives ODE the joint's last force, as a starting guess for the iterative solver. */
void tspi_warm_start_joint(tsp_world *world, joint *self);
/* The force that ODE's last call found for the joint, on `b`. */
dvec3 tspi_joint_solved_force(const joint *self);
/* Keeps the joint's force and torque from ODE's last call, and breaks it if they are too much. */
void tspi_finish_joint(tsp_world *world, joint *self);

/* joint_solver.c */
/* Raises the inertia of a jointed body's proxy as far as its joints' loads need. */
void tspi_stiffen_body(tsp_world *world, uint32_t index);
/* Steps the jointed bodies, under the contact forces that were found. */
void tspi_solve_joints(tsp_world *world);
/* Moves bodies to close any joint that the substep left open. */
void tspi_close_joints(tsp_world *world);

/* long_linkages.c: has ODE step the selected islands, and corrects that so that their joints hold.
 */
void tspi_step_long_linkages(tsp_world *world);

/* overlaps.c: moves apart the bodies that a crash has left deep inside each other. */
void tspi_separate_overlaps(tsp_world *world);
/* Stops a body that has moved from `from` in front of any static wall on the way. */
void tspi_keep_out_of_walls(tsp_world *world, uint32_t index, dvec3 from);

#endif
