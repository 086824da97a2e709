/* Bodies as nodes of the scene.
 *
 * The node that is written, the mover, is where the body's path is simplest: at its centre of
 * mass, or at the anchor of the joint that carries it. The node that users see is fixed under it.
 */
#include "state.h"

/* rad a tick. Under this the two ends of a tick say how the body turned between them. */
static const double FAST_TURN = 1;

static tsp_pose pose_under_mover(const body *self) {
    return tsp_pose_make(dv_to_float(dv_neg(dv_add(self->centre, self->pivot))),
                         tsp_quat_identity());
}

tsp_result tspi_make_nodes(tsp_world *world, body *made) {
    tsp_scene *scene = world->def.scene;
    TRY(tsp_node_create(scene, TSP_NO_NODE, tsp_pose_identity(), &made->mover));
    made->node = made->mover;
    tsp_result result =
        dv_length2(made->centre) > 0
            ? tsp_node_create(scene, made->mover, pose_under_mover(made), &made->node)
            : TSP_OK;
    if (result != TSP_OK) {
        tsp_node_destroy(scene, made->mover);
    }
    return result;
}

/* The body under whose node this one's mover belongs now, or 0. */
static uint32_t leader_of(const tsp_world *world, const body *self) {
    const joint *link = self->carrier ? &world->joints.items[self->carrier] : NULL;
    uint32_t leader = link && !link->state.broken ? link->def.a.index : 0;
    return world->bodies[leader].node.generation ? leader : 0;
}

static void follow_leader(tsp_world *world, body *self, uint32_t leader) {
    if (self->hung != (leader != 0)) {
        self->hung = leader != 0;
        tsp_node_set_parent(world->def.scene, self->mover, world->bodies[leader].node,
                            TSP_KEEP_WORLD);
    }
}

static tsp_sample sample_of(const tsp_world *world, uint32_t index, uint32_t leader) {
    const body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    dvec3 point = rigid_point(rigid, self->pivot);
    dvec3 velocity = rigid_velocity_at(rigid, point);
    dvec3 spin = rigid->spin;
    dvec3 turned = self->turned;
    tsp_quat rotation = dq_to_float(rigid->rotation);
    if (leader) {
        const body *ahead = &world->bodies[leader];
        const tsp_rigid *frame = &world->rigids[leader];
        velocity = dm_unapply(&frame->axes, dv_sub(velocity, rigid_velocity_at(frame, point)));
        spin = dm_unapply(&frame->axes, dv_sub(spin, frame->spin));
        point = dv_add(dm_unapply(&frame->axes, dv_sub(point, frame->position)), ahead->centre);
        turned = dv_sub(turned, dm_unapply(&rigid->axes, dm_apply(&frame->axes, ahead->turned)));
        rotation = tsp_quat_mul(tsp_quat_inverse(dq_to_float(frame->rotation)), rotation);
    } else {
        point = dv_sub(point, tsp_scene_origin(world->def.scene));
    }
    tsp_sample sample = {.pose = {dv_to_float(point), rotation, {1, 1, 1}},
                         .velocity = dv_to_float(velocity),
                         .angular_velocity = dv_to_float(spin),
                         .known = TSP_KNOWN_VELOCITY | TSP_KNOWN_ANGULAR_VELOCITY};
    if (dv_length2(turned) > FAST_TURN * FAST_TURN) {
        sample.axle = dv_to_float(dv_unit_or(turned, turned));
        sample.turned = (float)dv_length(turned);
        sample.known |= TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
    }
    return sample;
}

static void write_mover(tsp_world *world, uint32_t index, node_write how) {
    body *self = &world->bodies[index];
    self->placed = how != NODE_MOVES;
    if (self->mover.generation) {
        uint32_t leader = leader_of(world, self);
        follow_leader(world, self, leader);
        tsp_sample sample = sample_of(world, index, leader);
        (how == NODE_JUMPS ? tsp_node_teleport_sample : tsp_node_set_sample)(world->def.scene,
                                                                             self->mover, &sample);
    }
}

void tspi_write_node(tsp_world *world, uint32_t index, node_write how) {
    write_mover(world, index, how);
    uint32_t first = how == NODE_JUMPS ? world->bodies[index].first_joint : 0;
    for (uint32_t i = first; i; i = next_joint(world, i, index)) {
        uint32_t follower = world->joints.items[i].def.b.index;
        if (follower != index && world->bodies[follower].carrier == i) {
            write_mover(world, follower, NODE_JUMPS);
        }
    }
}

tsp_result tspi_begin_jump(tsp_world *world, uint32_t index) {
    tsp_node_id mover = world->bodies[index].mover;
    bool starved =
        mover.generation && tsp_node_cut(world->def.scene, mover, TSP_CUT_MOVING) == TSP_NO_MEMORY;
    return starved ? TSP_NO_MEMORY : TSP_OK;
}

static bool can_carry(const tsp_world *world, const joint *link) {
    const body *leader = &world->bodies[link->def.a.index];
    const body *follower = &world->bodies[link->def.b.index];
    bool can = link->def.kind != TSP_JOINT_ROPE && follower->node.generation &&
               !follower->carrier && (leader->node.generation || leader->kind == TSP_BODY_STATIC);
    while (can && leader->carrier) {
        leader = &world->bodies[world->joints.items[leader->carrier].def.a.index];
        can = leader != follower;
    }
    return can;
}

tsp_result tspi_hang_node(tsp_world *world, uint32_t index) {
    tsp_scene *scene = world->def.scene;
    joint *link = &world->joints.items[index];
    if (!can_carry(world, link)) {
        return TSP_OK;
    }
    body *self = &world->bodies[link->def.b.index];
    TRY(tspi_begin_jump(world, link->def.b.index));
    if (self->mover.index == self->node.index) {
        tsp_node_id mover;
        TRY(tsp_node_create(scene, TSP_NO_NODE, tsp_pose_identity(), &mover));
        tsp_result result = tsp_node_set_parent(scene, self->node, mover, TSP_KEEP_LOCAL);
        if (result != TSP_OK) {
            tsp_node_destroy(scene, mover);
            return result;
        }
        self->mover = mover;
    }
    self->carrier = index;
    self->pivot = link->anchors[1];
    tsp_node_teleport(scene, self->node, pose_under_mover(self));
    tsp_node_cut(scene, self->node, TSP_CUT_AT_REST);
    write_mover(world, link->def.b.index, NODE_JUMPS);
    return TSP_OK;
}

void tspi_unhang_node(tsp_world *world, uint32_t index) {
    body *follower = &world->bodies[world->joints.items[index].def.b.index];
    if (follower->carrier == index) {
        follower->carrier = 0;
        follow_leader(world, follower, 0);
    }
}
