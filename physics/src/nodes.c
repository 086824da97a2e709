/* Bodies and ropes as nodes of the scene.
 *
 * The node that is written, the mover, is where the body's path is simplest: at its centre of
 * mass, or at the anchor of the joint that carries it. The node that users see is fixed under it.
 */
#include "state.h"

/* rad a tick. Under this the two ends of a tick say how the body turned between them. */
static const double FAST_TURN = 1;
/* s. A rope's links get their mean rates over this long: the sag's has no bound as it snaps taut.
 */
static const double ROPE_MOMENT = 0.05;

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

static double reach_of(const joint *rope, double bend) {
    double reach = 0;
    for (uint32_t i = 0; i < rope->def.links; i++) {
        reach += link_dip(rope, i, bend).x;
    }
    return reach * rope->def.length / rope->def.links;
}

/* The bend at which the links just reach across `span`, by bisection. */
static double bend_for(const joint *rope, double span) {
    double share = 0; /* bend / (1 + bend) */
    for (int halving = 1; halving <= 16; halving++) {
        double tried = share + ldexp(1, -halving);
        share = reach_of(rope, tried / (1 - tried)) > span ? tried : share;
    }
    return share / (1 - share);
}

/* A walk along a rope, whose links lie end to end and sag across the line between the anchors. */
typedef struct rope_walk {
    dvec3 across, down;
    double bend;
    dvec3 misfit;             /* a link's share of what a stretched or doubled rope cannot fit */
    dvec3 end, middle, along; /* of the last link laid */
} rope_walk;

static rope_walk begin_rope(const tsp_world *world, const joint *rope, dvec3 from, dvec3 to) {
    rope_walk walk = {.across = dv_unit_or(dv_sub(to, from), dv3(0, 0, 1)),
                      .bend = bend_for(rope, dv_distance(from, to)),
                      .end = from};
    dvec3 down = dv_unit_or(world->step.gravity, dv3(0, -1, 0));
    walk.down = dv_unit_or(dv_reject(down, walk.across), dv_perpendicular(walk.across));
    double misfit = dv_distance(from, to) - reach_of(rope, walk.bend);
    walk.misfit = dv_scale(walk.across, misfit / rope->def.links);
    return walk;
}

static void lay_link(rope_walk *walk, const joint *rope, uint32_t link) {
    dvec3 dip = link_dip(rope, link, walk->bend);
    walk->along = dv_add_scaled(dv_scale(walk->across, dip.x), walk->down, dip.y);
    dvec3 stride = dv_add_scaled(walk->misfit, walk->along, rope->def.length / rope->def.links);
    walk->middle = dv_add_scaled(walk->end, stride, 0.5);
    walk->end = dv_add(walk->end, stride);
}

static void write_links(tsp_world *world, const joint *rope, node_write how) {
    const tsp_rigid *a = &world->rigids[rope->def.a.index];
    const tsp_rigid *b = &world->rigids[rope->def.b.index];
    dvec3 from = rigid_point(a, rope->anchors[0]);
    dvec3 to = rigid_point(b, rope->anchors[1]);
    rope_walk now = begin_rope(world, rope, from, to);
    rope_walk before =
        begin_rope(world, rope, dv_add_scaled(from, rigid_velocity_at(a, from), -ROPE_MOMENT),
                   dv_add_scaled(to, rigid_velocity_at(b, to), -ROPE_MOMENT));
    for (uint32_t i = 0; i < rope->def.links; i++) {
        lay_link(&now, rope, i);
        lay_link(&before, rope, i);
        tsp_sample sample = tsp_sample_moving(
            tsp_pose_make(dv_to_float(dv_sub(now.middle, tsp_scene_origin(world->def.scene))),
                          tsp_quat_look(dv_to_float(now.along), dv_to_float(dv_neg(now.down)))),
            dv_to_float(dv_scale(dv_sub(now.middle, before.middle), 1 / ROPE_MOMENT)),
            dv_to_float(dv_scale(dv_cross(before.along, now.along), 1 / ROPE_MOMENT)));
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
