#include "marks.h"

#include <stdlib.h>

static void *make_mark(void *token, void *node) {
    (void)token, (void)node;
    node_mark *mark = gd_reallocate(NULL, 1, sizeof *mark);
    *mark = (node_mark){0};
    return mark;
}

static void free_mark(void *token, void *node, void *mark) {
    (void)token, (void)node;
    free(mark);
}

/* Its address is also the token that tells marks from a node's other bindings. */
static const GDExtensionInstanceBindingCallbacks CALLBACKS = {make_mark, free_mark, NULL};

node_mark *mark_find(gd_object *node) {
    return gd.binding(node, (void *)&CALLBACKS, NULL);
}

node_mark *mark_of(gd_object *node) {
    return gd.binding(node, (void *)&CALLBACKS, &CALLBACKS);
}

tsp_sample mark_rates(const node_mark *mark) {
    bool current = mark && mark->rates_tick == Engine_get_physics_frames();
    return current ? mark->rates : (tsp_sample){0};
}
