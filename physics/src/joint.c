/* Creating, destroying and reading joints. */
#include <truespin/ode.h>

#include "base/elementary.h"
#include "require.h"
#include "solver.h"

static const double MOST_PITCH = 80 * TSP_DEGREE;
/* A hinge or slider within this much (rad or m) of a stop has reached it. */
static const double AT_STOP = 1e-4;

tsp_joint_def tsp_default_joint_def(void) {
    return (tsp_joint_def){.stamp = STAMP(tsp_joint_def),
                           .axis = {0, 1, 0},
                           .yaw_limit = (float)(90 * TSP_DEGREE),
                           .pitch_limit = (float)(30 * TSP_DEGREE),
                           .roll_limit = (float)(20 * TSP_DEGREE),
                           .length = 1,
                           .break_force = INFINITY};
}

tsp_result tspi_check_joint_settings(const tsp_joint_def *def, tsp_error *error) {
    TRY(tsp_require_range(error, "kind", def->kind, TSP_JOINT_BALL, TSP_JOINT_ROPE));
    TRY(tspi_require_within(error, "anchor_a", dv_from(def->anchor_a),
                            def->a.index == 0 ? TSP_MAX_DISTANCE : TSP_MAX_SHAPE_SIZE));
    TRY(tspi_require_within(error, "anchor_b", dv_from(def->anchor_b), TSP_MAX_SHAPE_SIZE));
    if (has_axis(def->kind)) {
        TRY(tspi_require_direction(error, "axis", def->axis));
        double most = def->kind == TSP_JOINT_HINGE ? (float)TSP_PI : TSP_MAX_SHAPE_SIZE;
        if (def->limited) {
            TRY(tsp_require_range(error, "lower", def->lower, -most, most));
            TRY(tsp_require_range(error, "upper", def->upper, def->lower, most));
        }
    } else if (def->kind == TSP_JOINT_HITCH) {
        TRY(tsp_require_range(error, "yaw_limit", def->yaw_limit, 0, TSP_PI + 1e-6));
        TRY(tsp_require_range(error, "pitch_limit", def->pitch_limit, 0, MOST_PITCH + 1e-6));
        TRY(tsp_require_range(error, "roll_limit", def->roll_limit, 0, TSP_PI + 1e-6));
    } else if (def->kind == TSP_JOINT_ROPE) {
        TRY(tsp_require_range(error, "length", def->length, TSP_MIN_SHAPE_SIZE,
                              TSP_MAX_SHAPE_SIZE));
    }
    return def->break_force == INFINITY
               ? TSP_OK
               : tsp_require_range(error, "break_force", def->break_force, 0, INFINITY);
}

static tsp_result check_joint(const tsp_world *world, const tsp_joint_def *def, tsp_error *error) {
    TRY(require_between_ticks(world, error));
    TRY(REQUIRE_STAMP(error, def, joint_def));
    bool to_world = tsp_body_same(def->a, TSP_NO_BODY);
    if (!find_body(world, def->b) || (!to_world && !find_body(world, def->a))) {
        return FAIL(error, TSP_STALE_ID, "%s names no body", find_body(world, def->b) ? "a" : "b");
    }
    if (world->bodies[def->b.index].kind != TSP_BODY_DYNAMIC || def->a.index == def->b.index) {
        return FAIL(error, TSP_INVALID, "b must be a dynamic body, and not the same as a");
    }
    if (world->live_joints == TSP_MAX_JOINTS) {
        return FAIL(error, TSP_LIMIT, "a world holds at most %d joints", TSP_MAX_JOINTS);
    }
    return tspi_check_joint_settings(def, error);
}

void tspi_joint_set_parameter(const joint *self, int parameter, double value) {
    (self->def.kind == TSP_JOINT_HINGE ? dJointSetHingeParam
                                       : dJointSetSliderParam)(self->ode, parameter, value);
}

/* Tells ODE how the two bodies, as they now stand, are to be held together. */
static void set_ode_frames(tsp_world *world, joint *self) {
    tsp_joint_kind kind = self->def.kind;
    dvec3 anchor = anchor_of(world, self, 0);
    dvec3 axis = axis_of(world, self);
    const tsp_rigid *a = &world->rigids[self->def.a.index];
    const tsp_rigid *b = &world->rigids[self->def.b.index];
    self->marks[0] = dm_unapply(&a->axes, dv_perpendicular(axis));
    self->marks[1] = dm_unapply(&b->axes, dv_perpendicular(axis));
    dmat3 into_a = dm_transpose(&a->axes);
    self->rest_place = dm_apply(&into_a, dv_sub(b->position, a->position));
    self->rest_axes = dm_mul(&into_a, &b->axes);
    if (kind == TSP_JOINT_FIXED) {
        dJointSetFixed(self->ode);
    } else if (kind == TSP_JOINT_SLIDER) {
        dJointSetSliderAxis(self->ode, axis.x, axis.y, axis.z);
    } else if (kind != TSP_JOINT_ROPE) {
        /* ODE takes one anchor for both, so for a moment `b` stands where they meet. */
        store_vector(world->bodies[self->def.b.index].ode.position,
                     dv_add(b->position, dv_sub(anchor, anchor_of(world, self, 1))));
        if (kind == TSP_JOINT_HINGE) {
            dJointSetHingeAnchor(self->ode, anchor.x, anchor.y, anchor.z);
            dJointSetHingeAxis(self->ode, axis.x, axis.y, axis.z);
        } else {
            dJointSetBallAnchor(self->ode, anchor.x, anchor.y, anchor.z);
        }
    }
}

static dvec3 anchor_from_centre(const tsp_world *world, const tsp_joint_def *def, int side) {
    return dv_sub(dv_from(side ? def->anchor_b : def->anchor_a),
                  world->bodies[side ? def->b.index : def->a.index].centre);
}

/* For a moment the bodies stand where they did when the joint was made. The joint so keeps its
 * zero, and the result does not depend on when a centre of mass was moved. */
void tspi_anchor_joint(tsp_world *world, joint *self) {
    const uint32_t ends[2] = {self->def.a.index, self->def.b.index};
    tsp_rigid now[2];
    for (int side = 0; side < 2; side++) {
        tsp_rigid *rigid = &world->rigids[ends[side]];
        now[side] = *rigid;
        rigid->rotation = self->made[side].rotation;
        rigid->axes = dq_matrix(rigid->rotation);
        rigid->position = self->made[side].position;
        rigid->position =
            rigid_point(rigid, dv_sub(world->bodies[ends[side]].centre, self->made[side].centre));
        self->anchors[side] = anchor_from_centre(world, &self->def, side);
        tspi_write_to_ode(world, ends[side]);
    }
    set_ode_frames(world, self);
    for (int side = 0; side < 2; side++) {
        world->rigids[ends[side]] = now[side];
        tspi_write_to_ode(world, ends[side]);
    }
}

static void make_ode_joints(tsp_world *world, joint *self) {
    tsp_joint_kind kind = self->def.kind;
    self->ode = (kind == TSP_JOINT_FIXED    ? dJointCreateFixed
                 : kind == TSP_JOINT_SLIDER ? dJointCreateSlider
                 : kind == TSP_JOINT_HINGE  ? dJointCreateHinge
                                            : dJointCreateBall)(world->ode, NULL);
    if (kind == TSP_JOINT_HITCH || (kind == TSP_JOINT_HINGE && self->def.limited)) {
        self->limits = dJointCreateAMotor(world->ode, NULL);
        int stops = kind == TSP_JOINT_HITCH ? 3 : 2;
        dJointSetAMotorNumAxes(self->limits, stops);
        for (int i = 0; i < stops; i++) {
            dJointSetAMotorParam(self->limits, dParamLoStop + i * dParamGroup, 0);
        }
    }
}

void tspi_attach_joint(tsp_world *world, uint32_t index) {
    joint *self = &world->joints.items[index];
    body *a = &world->bodies[self->def.a.index];
    body *b = &world->bodies[self->def.b.index];
    self->next[0] = a->first_joint;
    self->next[1] = b->first_joint;
    a->first_joint = b->first_joint = index;
    if (!self->ode && self->def.kind != TSP_JOINT_ROPE) {
        make_ode_joints(world, self);
    }
    dJointID parts[] = {self->ode, self->limits};
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        dJointAttach(parts[i], b->ode.id, a->ode.id);
    }
    tspi_anchor_joint(world, self);
}

tsp_result tsp_joint_create(tsp_world *world, const tsp_joint_def *def, tsp_joint_id *id,
                            tsp_error *error) {
    TRY(check_joint(world, def, error));
    if (world->chassis[def->a.index].frozen || world->chassis[def->b.index].frozen) {
        return FAIL(error, TSP_WRONG_STATE, "a frozen vehicle cannot be joined; thaw it first");
    }
    uint32_t index = world->free_joint;
    index = index ? index : world->joints.count ? (uint32_t)world->joints.count : 1;
    if (!RESERVE(&world->def.host, world->joints.items, world->joints.capacity, index + 1) ||
        !tspi_ode_has_room(4)) {
        return FAIL_NO_MEMORY(error);
    }
    joint *self = &world->joints.items[index];
    joint old = *self;
    *self =
        (joint){.def = *def,
                .generation = old.generation + 1,
                .alive = true,
                .anchors = {anchor_from_centre(world, def, 0), anchor_from_centre(world, def, 1)}};
    tsp_result result = tspi_parent_node(world, index);
    if (result != TSP_OK) {
        *self = old;
        return FAIL(error, result, "the joint's nodes: %s", tsp_result_text(result));
    }
    world->free_joint = old.next[0];
    world->joints.count = index < world->joints.count ? world->joints.count : index + 1;
    world->live_joints++;
    self->order = ++world->last_order;
    tspi_wake(world, def->a.index);
    tspi_wake(world, def->b.index);
    tspi_keep_proxy(world, def->a.index);
    tspi_keep_proxy(world, def->b.index);
    for (int side = 0; side < 2; side++) {
        uint32_t end = side ? def->b.index : def->a.index;
        self->made[side] = (joint_origin){world->rigids[end].position, world->bodies[end].centre,
                                          world->rigids[end].rotation};
    }
    tspi_attach_joint(world, index);
    if (id) {
        *id = (tsp_joint_id){index, self->generation};
    }
    return TSP_OK;
}

static void unlink_from(tsp_world *world, uint32_t index, uint32_t of_body) {
    uint32_t *link = &world->bodies[of_body].first_joint;
    while (*link != index) {
        joint *other = &world->joints.items[*link];
        link = &other->next[other->def.b.index == of_body];
    }
    *link = next_joint(world, index, of_body);
    tspi_wake(world, of_body);
}

void tspi_release_joint(tsp_world *world, uint32_t index) {
    const joint *self = &world->joints.items[index];
    tspi_unparent_node(world, index);
    if (self->ode) {
        dJointDestroy(self->ode);
    }
    if (self->limits) {
        dJointDestroy(self->limits);
    }
    world->live_joints--;
}

void tspi_remove_joint(tsp_world *world, uint32_t index) {
    joint *self = &world->joints.items[index];
    tspi_release_joint(world, index);
    unlink_from(world, index, self->def.a.index);
    unlink_from(world, index, self->def.b.index);
    *self = (joint){.generation = self->generation, .next[0] = world->free_joint};
    world->free_joint = index;
}

static joint *find_joint(const tsp_world *world, tsp_joint_id id) {
    joint *found = id.index < world->joints.count ? &world->joints.items[id.index] : NULL;
    return found && found->alive && found->generation == id.generation ? found : NULL;
}

static tsp_result require_joint(const tsp_world *world, tsp_joint_id id) {
    return find_joint(world, id) ? TSP_OK
                                 : REFUSE(TSP_STALE_ID,
                                          "joint %u (generation %u) does not exist; it or one of "
                                          "its bodies was destroyed",
                                          id.index, id.generation);
}

tsp_result tsp_joint_destroy(tsp_world *world, tsp_joint_id id) {
    TRY(require_joint(world, id));
    TRY(require_between_ticks(world, NULL));
    tspi_remove_joint(world, id.index);
    return TSP_OK;
}

bool tsp_joint_exists(const tsp_world *world, tsp_joint_id id) {
    return find_joint(world, id) != NULL;
}

dvec3 tspi_joint_angles(const tsp_world *world, const joint *self) {
    dmat3 back = dm_transpose(&world->rigids[self->def.a.index].axes);
    dmat3 m = dm_mul(&back, &world->rigids[self->def.b.index].axes);
    return dv3(det_atan2(m.z.x, m.z.z), det_asin(dclamp(-m.z.y, -1, 1)), det_atan2(m.x.y, m.y.y));
}

double tspi_joint_position(const tsp_world *world, const joint *self) {
    if (self->def.kind != TSP_JOINT_HINGE) {
        return self->def.kind == TSP_JOINT_SLIDER ? dJointGetSliderPosition(self->ode) : 0;
    }
    /* ODE's own angle is not deterministic across platforms. */
    dvec3 from = dm_apply(&world->rigids[self->def.a.index].axes, self->marks[0]);
    dvec3 to = dm_apply(&world->rigids[self->def.b.index].axes, self->marks[1]);
    return det_atan2(dv_dot(dv_cross(from, to), axis_of(world, self)), dv_dot(from, to));
}

bool tspi_joint_is_driven(const tsp_world *world, const joint *self) {
    float speed = self->state.motor_speed;
    if (speed == 0 || self->state.motor_strength == 0) {
        return false;
    }
    double position = self->def.limited ? tspi_joint_position(world, self) : 0;
    return !self->def.limited ||
           (speed > 0 ? self->def.upper - position : position - self->def.lower) > AT_STOP;
}

tsp_joint_state tsp_joint_get_state(const tsp_world *world, tsp_joint_id id) {
    const joint *self = find_joint(world, id);
    if (!self) {
        return (tsp_joint_state){0};
    }
    tsp_vec3 angles = dv_to_float(tspi_joint_angles(world, self));
    return (tsp_joint_state){
        .force = dv_to_float(self->state.force),
        .gap = (float)dv_distance(anchor_of(world, self, 0), anchor_of(world, self, 1)),
        .position = (float)tspi_joint_position(world, self),
        .yaw = angles.x,
        .pitch = angles.y,
        .roll = angles.z,
        .broken = self->state.broken};
}

void tspi_joint_apply_state(joint *self) {
    if (has_axis(self->def.kind)) {
        tspi_joint_set_parameter(self, dParamVel, self->state.motor_speed);
        tspi_joint_set_parameter(self, dParamFMax, self->state.motor_strength);
    }
    dJointID parts[] = {self->ode, self->limits};
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        (self->state.broken ? dJointDisable : dJointEnable)(parts[i]);
    }
}

tsp_result tsp_joint_set_motor(tsp_world *world, tsp_joint_id id, float speed, float strength) {
    TRY(require_joint(world, id));
    joint *self = &world->joints.items[id.index];
    TRY(tsp_require_range(NULL, "speed", speed, -TSP_MAX_SPEED, TSP_MAX_SPEED));
    TRY(tsp_require_range(NULL, "strength", strength, 0, MOST_FORCE));
    if (!has_axis(self->def.kind)) {
        return REFUSE(TSP_INVALID, "joint %u has no motor; only hinges and sliders do", id.index);
    }
    self->state.motor_speed = speed;
    self->state.motor_strength = strength;
    tspi_joint_apply_state(self);
    tspi_wake(world, self->def.b.index);
    return TSP_OK;
}

struct dxJoint *tsp_ode_joint(tsp_world *world, tsp_joint_id id) {
    const joint *self = find_joint(world, id);
    return self ? self->ode : NULL;
}
