#include "loop.h"

#include "branches.h"
#include "vehicle.h"

#include <truespin/spin.h>

static struct {
    gd_object *tree;
    double seconds; /* of the running tick, with Engine.time_scale */
    bool drawn;     /* this frame */
} loop;

static void connect_to(gd_object *source, const char *signal, gd_callback *function, int flags) {
    OWNED callable = gd_callable(function, NULL);
    Object_connect(source, signal, &callable, flags);
}

static void step(void *user, const gd_variant *none) {
    (void)user, (void)none;
    if (!SceneTree_is_paused(loop.tree)) {
        worlds_step(loop.seconds);
    }
    worlds_free_empty();
}

static void end_tick(void *user, const gd_variant *none) {
    (void)user, (void)none;
    branches_tick(loop.tree, fmax(loop.seconds, TSP_MIN_TICK_SECONDS));
}

/* Bodies have the results of the last step now, and no script has run yet. Godot has no signal for
 * a tick's end. A timer of no length runs out after all scripts, and a call that it defers comes
 * after the tweens. */
static void begin_tick(void *user, const gd_variant *none) {
    (void)user, (void)none;
    loop.seconds = Node_get_physics_process_delta_time(SceneTree_get_root(loop.tree));
    OWNED timer = SceneTree_create_timer(loop.tree, 0, true, true, false);
    connect_to(gd_to_object(&timer), "timeout", step, 0);
    connect_to(gd_to_object(&timer), "timeout", end_tick, Object_CONNECT_DEFERRED);
    if (!SceneTree_is_paused(loop.tree)) {
        worlds_begin_tick();
    }
}

/* This follows Godot's own writes to the renderer, and so overrides them. */
static void draw(void *user, const gd_variant *none) {
    (void)user, (void)none;
    branches_draw(loop.tree);
    loop.drawn = true;
}

static void add_node(void *user, const gd_variant *node) {
    (void)user;
    branches_add(gd_to_object(node));
}

static void remove_node(void *user, const gd_variant *node) {
    (void)user;
    branches_remove(gd_to_object(node));
}

void loop_join(gd_object *node) {
    if (loop.tree || Engine_is_editor_hint()) {
        return;
    }
    loop.tree = Node_get_tree(node);
    connect_to(loop.tree, "physics_frame", begin_tick, 0);
    connect_to(loop.tree, "node_added", add_node, 0);
    connect_to(loop.tree, "node_removed", remove_node, 0);
    connect_to(gd_singleton("RenderingServer"), "frame_pre_draw", draw, 0);
}

/* Without a window nothing is drawn, but what was moved in this frame must not count as moved in
 * the next tick. */
void loop_end_frame(void) {
    if (loop.tree && !loop.drawn) {
        branches_draw(loop.tree);
    }
    loop.drawn = false;
}
