/* What the add-on notes on Godot's own nodes. A mark lives as long as its node. */
#ifndef GODOT_MARKS_H
#define GODOT_MARKS_H

#include "godot.h"

#include <truespin/spin.h>

/* Whether a node and those under it are drawn by us. The nearest node that says so decides. */
typedef enum branch_role {
    BRANCH_INHERIT,
    BRANCH_ON,
    BRANCH_OFF
} branch_role;

typedef struct node_mark {
    branch_role role;
    uint32_t index;     /* of its copy in the scene, or 0 */
    bool has_listener;  /* see resets.h */
    int64_t rates_tick; /* the physics frame in which `rates` were given */
    tsp_sample rates;   /* without a pose */
} node_mark;

/* A node's mark, or NULL. */
node_mark *mark_find(gd_object *node);

/* The same, made if there is none. */
node_mark *mark_of(gd_object *node);

/* The rates that were given for the latest tick, if any. */
tsp_sample mark_rates(const node_mark *mark);

#endif
