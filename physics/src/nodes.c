/* Bodies and ropes as nodes of the scene.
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

static void write_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample,
                         node_write how) {
    (how == NODE_JUMPS ? tsp_node_teleport_sample : tsp_node_set_sample)(scene, node, sample);
}

/* Equal links hang with slopes that change by one `bend` from each to the next. Gives the cosine
 * and the sine of a link's dip. */
static dvec3 link_dip(const joint *rope, uint32_t link, double bend) {
    double slope = bend * (0.5 * (rope->def.links - 1) - link);
    return dv_scale(dv3(1, slope, 0), 1 / sqrt(1 + slope * slope));
}

/* The bend at which the links just reach across `span`, by bisection. */
static double bend_for(const joint *rope, double span) {
    double share = 0; /* bend / (1 + bend) */
    for (int halving = 1; halving <= 16; halving++) {
        double tried = share + ldexp(1, -halving);
        double reach = 0;
        for (uint32_t i = 0; i < rope->def.links; i++) {
            reach += link_dip(rope, i, tried / (1 - tried)).x;
        }
        share = reach * rope->def.length > span * rope->def.links ? tried : share;
    }
    return share / (1 - share);
}

/* The links lie end to end, and sag across the line between the anchors. */
static void write_links(tsp_world *world, const joint *rope, node_write how) {
    const tsp_rigid *a = &world->rigids[rope->def.a.index];
    const tsp_rigid *b = &world->rigids[rope->def.b.index];
    dvec3 from = rigid_point(a, rope->anchors[0]);
    dvec3 to = rigid_point(b, rope->anchors[1]);
    dvec3 across = dv_unit_or(dv_sub(to, from), dv3(0, 0, 1));
    dvec3 down = dv_unit_or(world->step.gravity, dv3(0, -1, 0));
    down = dv_unit_or(dv_reject(down, across), dv_perpendicular(across));
    double bend = bend_for(rope, dv_distance(from, to));
    double half = 0.5 * rope->def.length / rope->def.links;
    dvec3 walked = dv3(0, 0, 0);
    for (uint32_t i = 0; i < rope->def.links; i++) {
        walked = dv_add_scaled(walked, link_dip(rope, i, bend), 2 * half);
    }
    /* What a stretched or doubled rope cannot fit is shared among its links. */
    double misfit = dv_distance(from, to) - walked.x;
    dvec3 parting = dv_sub(rigid_velocity_at(b, to), rigid_velocity_at(a, from));
    dvec3 swing = dv_scale(dv_cross(across, parting), 1 / dmax(dv_distance(from, to), half));
    dvec3 end = from;
    for (uint32_t i = 0; i < rope->def.links; i++) {
        double t = (i + 0.5) / rope->def.links;
        dvec3 dip = link_dip(rope, i, bend);
        dvec3 along = dv_add_scaled(dv_scale(across, dip.x), down, dip.y);
        dvec3 point = dv_add_scaled(dv_add_scaled(end, along, half), across, t * misfit);
        end = dv_add_scaled(end, along, 2 * half);
        tsp_sample sample = tsp_sample_at(
            tsp_pose_make(dv_to_float(dv_sub(point, tsp_scene_origin(world->def.scene))),
                          tsp_quat_look(dv_to_float(along), dv_to_float(dv_neg(down)))));
        sample.velocity =
            dv_to_float(dv_lerp(rigid_velocity_at(a, from), rigid_velocity_at(b, to), t));
        sample.angular_velocity = dv_to_float(swing);
        sample.known = TSP_KNOWN_VELOCITY | TSP_KNOWN_ANGULAR_VELOCITY;
        write_sample(world->def.scene, rope->links[i], &sample, how);
        tsp_node_set_visible(world->def.scene, rope->links[i], !rope->state.broken);
    }
}

static void write_mover(tsp_world *world, uint32_t index, node_write how) {
    body *self = &world->bodies[index];
    self->placed = how != NODE_MOVES;
    if (self->mover.generation) {
        uint32_t leader = leader_of(world, self);
        follow_leader(world, self, leader);
        tsp_sample sample = sample_of(world, index, leader);
        write_sample(world->def.scene, self->mover, &sample, how);
    }
}

void tspi_write_node(tsp_world *world, uint32_t index, node_write how) {
    write_mover(world, index, how);
    for (uint32_t i = world->bodies[index].first_joint; i; i = next_joint(world, i, index)) {
        const joint *link = &world->joints.items[i];
        uint32_t follower = link->def.b.index;
        bool cut = how == NODE_JUMPS;
        if (link->links && (cut || follower == index)) {
            write_links(world, link, how);
        } else if (cut && follower != index && world->bodies[follower].carrier == i) {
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

static tsp_result make_links(tsp_world *world, joint *rope) {
    rope->links = tsp_allocate(&world->def.host, rope->def.links, sizeof(tsp_node_id));
    if (!rope->links) {
        return TSP_NO_MEMORY;
    }
    for (uint32_t i = 0; i < rope->def.links; i++) {
        TRY(tsp_node_create(world->def.scene, TSP_NO_NODE, tsp_pose_identity(), &rope->links[i]));
    }
    write_links(world, rope, NODE_IS_NEW);
    return TSP_OK;
}

static bool can_carry(const tsp_world *world, const joint *link) {
    const body *leader = &world->bodies[link->def.a.index];
    const body *follower = &world->bodies[link->def.b.index];
    bool can = follower->node.generation && !follower->carrier &&
               (leader->node.generation || leader->kind == TSP_BODY_STATIC);
    while (can && leader->carrier) {
        leader = &world->bodies[world->joints.items[leader->carrier].def.a.index];
        can = leader != follower;
    }
    return can;
}

tsp_result tspi_make_joint_nodes(tsp_world *world, uint32_t index) {
    tsp_scene *scene = world->def.scene;
    joint *link = &world->joints.items[index];
    if (link->def.kind == TSP_JOINT_ROPE) {
        return scene && link->def.links > 0 ? make_links(world, link) : TSP_OK;
    }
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

void tspi_remove_joint_nodes(tsp_world *world, uint32_t index) {
    joint *link = &world->joints.items[index];
    for (uint32_t i = 0; link->links && i < link->def.links && link->links[i].generation; i++) {
        tsp_node_destroy(world->def.scene, link->links[i]);
    }
    tsp_release(&world->def.host, link->links);
    link->links = NULL;
    body *follower = &world->bodies[link->def.b.index];
    if (follower->carrier == index) {
        follower->carrier = 0;
        follow_leader(world, follower, 0);
    }
}
