#include "resets.h"

#include "branches.h"

typedef struct listener {
    gd_instance base;
    const node_mark *parent;
} listener;

static void hear(void *instance, int what) {
    const listener *self = instance;
    if (what == Node_NOTIFICATION_RESET_PHYSICS_INTERPOLATION) {
        branches_note_reset(self->parent);
    }
}

const gd_class RESET_LISTENER_CLASS = {
    .members = &(const gd_members){.name = "TruespinResetListener", .parent = "Node"},
    .size = sizeof(listener),
    .notify = hear};

void resets_listen(gd_object *node, node_mark *mark) {
    listener *made = gd_create(&RESET_LISTENER_CLASS);
    made->parent = mark;
    mark->has_listener = true;
    bool blocked = Object_is_blocking_signals(node);
    Object_set_block_signals(node, true);
    Node_add_child(node, made->base.object, false, Node_INTERNAL_MODE_BACK);
    Object_set_block_signals(node, blocked);
}

/* Godot reports resets only while its own interpolation is on. With the root's mode off, that
 * changes nothing in the picture. Its jitter fix would bend the fraction of the tick. */
void resets_enable(gd_object *tree) {
    if (!SceneTree_is_physics_interpolation_enabled(tree)) {
        Node_set_physics_interpolation_mode(SceneTree_get_root(tree),
                                            Node_PHYSICS_INTERPOLATION_MODE_OFF);
        SceneTree_set_physics_interpolation_enabled(tree, true);
    }
    Engine_set_physics_jitter_fix(0);
}
