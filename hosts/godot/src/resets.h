/* Hears reset_physics_interpolation(). Godot tells only a node and those under it of that, so each
 * node of a branch gets a hidden child that listens. */
#ifndef GODOT_RESETS_H
#define GODOT_RESETS_H

#include "class.h"
#include "marks.h"

extern const gd_class RESET_LISTENER_CLASS;

/* Gives a node its listener, which calls branches_note_reset(). `mark` is the node's. */
void resets_listen(gd_object *node, node_mark *mark);

/* Changes the project's settings so that resets are reported. */
void resets_enable(gd_object *tree);

#endif
