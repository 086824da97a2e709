/* The branches that we draw. Each of their nodes has a copy in one tsp_scene. Godot's nodes are
 * only read: what is drawn goes straight to the RenderingServer, as with Godot's own interpolation.
 */
#ifndef GODOT_BRANCHES_H
#define GODOT_BRANCHES_H

#include "marks.h"

/* Nodes that enter the tree are ignored until this is called. */
void branches_start(void);

/* Starts or ends a branch at a node. */
void branches_set_role(gd_object *node, branch_role role);

/* Call these for each node that enters the tree, parents first, or leaves it, children first. */
void branches_add(gd_object *node);
void branches_remove(gd_object *node);

/* The rates of a node in this tick, to add to. `mark` is the node's. */
tsp_sample *branches_give_rates(node_mark *mark);

/* Has a node drawn at its next pose without the way there. */
void branches_note_reset(const node_mark *mark);

void branches_tick(gd_object *tree, double seconds);
void branches_draw(gd_object *tree);

/* Gives a node's world transform in this frame, or returns false if it is in no branch. */
bool branches_drawn_transform(gd_object *node, gd_transform *drawn);

void branches_free(void);

#endif
