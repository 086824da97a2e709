#include "branches.h"

#include "resets.h"

#include <truespin/node.h>

#include <stdlib.h>
#include <string.h>

/* What a node is. */
enum {
    VISUAL = 1,
    CAMERA = 2,
    UNSCALED = 4, /* it is drawn without its scale, as lights are */
    BODY = 8,
    GODOT_WHEEL = 16,
    ROOT = 32,
    UNATTACHED = 64, /* its parent is not a Node3D of the branch */
};

typedef struct followed {
    gd_object *node; /* NULL for a free place */
    gd_transform last;
    bool in_world; /* `last` and its copy's pose are global */
    bool reset, has_rates;
    uint8_t kind, mode;
    tsp_node_id id;
    gd_rid target; /* of a VISUAL or a CAMERA, in the RenderingServer */
    node_mark *mark;
} followed;

static struct {
    tsp_scene *scene;
    followed *nodes; /* by tsp_node_id.index */
    size_t count;
    GDObjectInstanceID *entered; /* nodes that may belong to a branch, parents first */
    size_t entered_count, entered_capacity;
    size_t examined; /* how many of those have been looked at */
    int64_t frame;   /* the last one for which the scene was updated, plus 1 */
    double seconds;  /* of the tick before this one, which is the step that bodies show */
} all;

static void send(const followed *f, const tsp_mat4 *world) {
    gd_transform drawn = gd_from_matrix(world);
    if (f->kind & (CAMERA | UNSCALED)) {
        tsp_pose pose = tsp_mat4_decompose(world, NULL, NULL);
        if (f->kind & CAMERA) {
            tsp_vec3 offset = tsp_v3((float)Camera3D_get_h_offset(f->node),
                                     (float)Camera3D_get_v_offset(f->node), 0);
            pose.position = tsp_vec3_add(pose.position, tsp_quat_rotate(pose.rotation, offset));
        }
        drawn = gd_from_pose(tsp_pose_make(pose.position, pose.rotation));
    }
    if (f->kind & CAMERA) {
        RenderingServer_camera_set_transform(f->target, drawn);
    } else if (f->kind & VISUAL) {
        RenderingServer_instance_set_transform(f->target, drawn);
    }
}

/* A body moved through its last step at the velocities that it has now. */
static tsp_sample body_rates(gd_object *body, const tsp_mat4 *world) {
    gd_object *state = PhysicsServer3D_body_get_direct_state(CollisionObject3D_get_rid(body));
    if (!state) {
        return (tsp_sample){0};
    }
    tsp_vec3 spin = RigidBody3D_get_angular_velocity(body);
    tsp_sample rates =
        tsp_sample_from_centre(tsp_mat4_decompose(world, NULL, NULL),
                               PhysicsDirectBodyState3D_get_center_of_mass_local(state),
                               RigidBody3D_get_linear_velocity(body), spin);
    rates.turned = tsp_vec3_length(spin) * (float)all.seconds;
    rates.known |= TSP_KNOWN_TURNED;
    return rates;
}

static tsp_sample rates_of(const followed *f, const tsp_mat4 *matrix) {
    tsp_sample rates = f->has_rates ? mark_rates(f->mark) : (tsp_sample){0};
    gd_object *parent = rates.known && f->kind & ROOT ? Node3D_get_parent_node_3d(f->node) : NULL;
    if (parent) {
        gd_transform above = Node3D_get_global_transform(parent);
        tsp_mat4 frame = gd_to_matrix(&above);
        rates.velocity = tsp_mat4_direction(&frame, rates.velocity);
        rates.angular_velocity = tsp_quat_rotate(tsp_mat4_decompose(&frame, NULL, NULL).rotation,
                                                 rates.angular_velocity);
    } else if (!rates.known && f->kind & BODY && !RigidBody3D_is_freeze_enabled(f->node)) {
        rates = body_rates(f->node, matrix);
    } else if (!rates.known && f->kind & GODOT_WHEEL) {
        rates.axle = tsp_v3(-1, 0, 0); /* Godot mirrors its wheels */
        rates.turned = (float)(VehicleWheel3D_get_rpm(f->node) * TSP_TAU / 60 * all.seconds);
        rates.known = TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
    }
    /* After a change of the time scale, a body's step is drawn in a tick of another length, and
     * its velocity would make it overshoot. */
    if (f->kind & BODY && all.seconds > 0 && all.seconds != tsp_scene_tick_seconds(all.scene)) {
        rates.known &= ~(unsigned)TSP_KNOWN_VELOCITY;
    }
    return rates;
}

static gd_transform transform_of(const followed *f) {
    return f->in_world ? Node3D_get_global_transform(f->node) : Node3D_get_transform(f->node);
}

/* Godot does not report changes of these settings, so they are read whenever a node has moved. A
 * VehicleWheel3D is off in Godot only because its vehicle interpolates it. */
static void copy_settings(followed *f) {
    static const tsp_mode MODES[] = {[Node_PHYSICS_INTERPOLATION_MODE_INHERIT] = TSP_MODE_INHERIT,
                                     [Node_PHYSICS_INTERPOLATION_MODE_ON] = TSP_MODE_ON,
                                     [Node_PHYSICS_INTERPOLATION_MODE_OFF] = TSP_MODE_OFF};
    bool in_world = f->kind & UNATTACHED || Node3D_is_set_as_top_level(f->node) ||
                    (f->kind & BODY && !RigidBody3D_is_freeze_enabled(f->node));
    if (in_world != f->in_world) {
        tsp_node_set_top_level(all.scene, f->id, in_world);
        f->in_world = in_world;
        f->last = transform_of(f);
    }
    tsp_mode mode = f->kind & (ROOT | GODOT_WHEEL)
                        ? TSP_MODE_INHERIT
                        : MODES[Node_get_physics_interpolation_mode(f->node)];
    if (mode != f->mode) {
        tsp_node_set_mode(all.scene, f->id, mode);
        f->mode = (uint8_t)mode;
    }
}

static void copy_pose(followed *f, bool in_tick) {
    copy_settings(f);
    tsp_mat4 matrix = gd_to_matrix(&f->last);
    bool rated = in_tick && (f->has_rates || f->kind & (BODY | GODOT_WHEEL));
    tsp_sample sample = rated ? rates_of(f, &matrix) : (tsp_sample){0};
    if (sample.known) {
        sample.pose = tsp_mat4_decompose(&matrix, NULL, NULL);
        sample.axle = gd_mirror_axle(sample.axle, sample.pose);
    }
    if (!sample.known || !gd_check(f->node, tsp_node_set_sample(all.scene, f->id, &sample))) {
        tsp_node_set_matrix(all.scene, f->id, &matrix);
    }
    if (f->reset) {
        tsp_node_cut(all.scene, f->id, TSP_CUT_MOVING);
    }
    f->reset = f->has_rates = false;
}

static void copy_if_changed(followed *f, bool in_tick) {
    gd_transform now = transform_of(f);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): any change of the bits counts. */
    if (memcmp(&now, &f->last, sizeof now) != 0 || f->reset || (in_tick && f->has_rates)) {
        f->last = now;
        copy_pose(f, in_tick);
    }
}

static void copy_changes(bool in_tick) {
    for (followed *f = all.nodes; f < all.nodes + all.count; f++) {
        if (f->node) {
            copy_if_changed(f, in_tick);
        }
    }
}

static followed describe(gd_object *node) {
    followed f = {.node = node, .mark = mark_of(node), .has_rates = true};
    if (Object_is_class(node, "VisualInstance3D")) {
        f.kind = VISUAL | (Node3D_is_scale_disabled(node) ? UNSCALED : 0);
        f.target = VisualInstance3D_get_instance(node);
    } else if (Object_is_class(node, "Camera3D")) {
        f.kind = CAMERA;
        f.target = Camera3D_get_camera_rid(node);
    } else if (Object_is_class(node, "RigidBody3D")) {
        f.kind = BODY;
    } else if (Object_is_class(node, "VehicleWheel3D")) {
        f.kind = GODOT_WHEEL;
    }
    return f;
}

/* Gives a node a copy in the scene, if it is in a branch. */
static void follow(gd_object *node) {
    const node_mark *above = NULL;
    gd_object *carrier = node;
    for (; carrier; carrier = Node_get_parent(carrier)) {
        above = mark_find(carrier);
        if (above && (above->index || above->role != BRANCH_INHERIT)) {
            break;
        }
    }
    bool is_root = carrier == node;
    if (!carrier || above->role == BRANCH_OFF || (is_root && above->index) ||
        !Object_is_class(node, "Node3D")) {
        return;
    }
    if (is_root) { /* it may be inside another branch */
        carrier = Node_get_parent(node);
        above = mark_find(carrier);
    }
    tsp_node_id parent = above && above->index ? all.nodes[above->index].id : TSP_NO_NODE;
    followed f = describe(node);
    f.kind |=
        (is_root ? ROOT : 0) | (parent.index && carrier == Node_get_parent(node) ? 0 : UNATTACHED);
    if (!gd_check(node, tsp_node_create(all.scene, parent, tsp_pose_identity(), &f.id))) {
        return;
    }
    if (f.id.index >= all.count) {
        size_t count = f.id.index + f.id.index / 2 + 1;
        all.nodes = gd_reallocate(all.nodes, count, sizeof f);
        memset(all.nodes + all.count, 0, (count - all.count) * sizeof f);
        all.count = count;
    }
    f.mark->index = f.id.index;
    f.last = transform_of(&f);
    copy_pose(&f, tsp_scene_in_tick(all.scene));
    all.nodes[f.id.index] = f;
}

/* Nodes are followed some time after they enter, so that they start where a script puts them. */
static void follow_entered(void) {
    for (; all.examined < all.entered_count; all.examined++) {
        gd_object *node = gd.from_id(all.entered[all.examined]);
        if (node && Node_is_inside_tree(node)) {
            follow(node);
        }
    }
}

/* This adds children, so it cannot run inside the call of a script. */
static void admit_entered(gd_object *tree) {
    follow_entered();
    bool any = false;
    for (size_t i = 0; i < all.examined; i++) {
        gd_object *node = gd.from_id(all.entered[i]);
        node_mark *mark = node ? mark_find(node) : NULL;
        if (mark && mark->index && !mark->has_listener) {
            resets_listen(node, mark);
            any = true;
        }
    }
    all.entered_count -= all.examined;
    memmove(all.entered, all.entered + all.examined, all.entered_count * sizeof *all.entered);
    all.examined = 0;
    if (any) {
        resets_enable(tree);
    }
}

void branches_add(gd_object *node) {
    if (!all.scene) {
        return;
    }
    if (all.entered_count == all.entered_capacity) {
        all.entered_capacity = 2 * all.entered_capacity + 64;
        all.entered = gd_reallocate(all.entered, all.entered_capacity, sizeof *all.entered);
    }
    all.entered[all.entered_count++] = gd.id_of(node);
}

void branches_remove(gd_object *node) {
    node_mark *mark = all.scene ? mark_find(node) : NULL;
    if (mark && mark->index) {
        tsp_node_destroy(all.scene, all.nodes[mark->index].id);
        all.nodes[mark->index].node = NULL;
        mark->index = 0;
    }
}

/* Hands a node and those under it back to Godot, and has them looked at again. */
static void start_again(gd_object *node) {
    branches_add(node);
    for (int64_t i = 0; i < Node_get_child_count(node, true); i++) {
        start_again(Node_get_child(node, i, true));
    }
    const node_mark *mark = mark_find(node);
    if (mark && mark->index) {
        gd_transform world = Node3D_get_global_transform(node);
        tsp_mat4 matrix = gd_to_matrix(&world);
        send(&all.nodes[mark->index], &matrix);
        branches_remove(node);
    }
}

void branches_start(void) {
    if (!all.scene && !Engine_is_editor_hint()) {
        gd_check(NULL, tsp_scene_create(NULL, &all.scene, NULL));
    }
}

void branches_set_role(gd_object *node, branch_role role) {
    node_mark *mark = mark_of(node);
    if (role != mark->role && Node_is_inside_tree(node)) {
        start_again(node);
    }
    mark->role = role;
}

tsp_sample *branches_give_rates(node_mark *mark) {
    int64_t tick = Engine_get_physics_frames();
    if (mark->rates_tick != tick) {
        mark->rates = (tsp_sample){0};
        mark->rates_tick = tick;
    }
    if (mark->index) {
        all.nodes[mark->index].has_rates = true;
    }
    return &mark->rates;
}

void branches_note_reset(const node_mark *mark) {
    if (mark->index) {
        all.nodes[mark->index].reset = true;
    }
}

void branches_tick(gd_object *tree, double seconds) {
    if (all.scene && gd_check(NULL, tsp_scene_begin_tick(all.scene, seconds))) {
        copy_changes(true);
        admit_entered(tree);
        tsp_scene_end_tick(all.scene);
    }
    all.seconds = seconds;
}

static void begin_frame(void) {
    int64_t frame = Engine_get_process_frames() + 1;
    if (frame != all.frame) {
        tsp_scene_update(all.scene, (float)Engine_get_physics_interpolation_fraction());
        all.frame = frame;
    }
}

void branches_draw(gd_object *tree) {
    if (!all.scene || Engine_is_in_physics_frame()) {
        return;
    }
    begin_frame();
    copy_changes(false);
    admit_entered(tree);
    tsp_frame frame = tsp_scene_finish_frame(all.scene);
    for (size_t i = 0; i < frame.changed_count; i++) {
        uint32_t index = frame.changed[i];
        if (index < all.count && all.nodes[index].node) {
            send(&all.nodes[index], &frame.matrices[index]);
        }
    }
}

bool branches_drawn_transform(gd_object *node, gd_transform *drawn) {
    /* A tick that has not ended has moved nodes that have no rates yet. */
    bool in_tick = Engine_is_in_physics_frame();
    if (all.scene && !in_tick) {
        follow_entered();
    }
    const node_mark *mark = mark_find(node);
    if (!mark || !mark->index) {
        return false;
    }
    if (in_tick) {
        *drawn = Node3D_get_global_transform(node);
        return true;
    }
    begin_frame();
    tsp_node_id id = all.nodes[mark->index].id;
    for (tsp_node_id up = id; up.index; up = tsp_node_parent(all.scene, up)) {
        copy_if_changed(&all.nodes[up.index], false);
    }
    tsp_mat4 matrix = tsp_node_drawn_matrix(all.scene, id);
    *drawn = gd_from_matrix(&matrix);
    return true;
}

void branches_free(void) {
    tsp_scene_destroy(all.scene);
    free(all.nodes);
    free(all.entered);
    memset(&all, 0, sizeof all);
}
