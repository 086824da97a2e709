/* Runs the add-on at the right moments of Godot's main loop. */
#ifndef GODOT_LOOP_H
#define GODOT_LOOP_H

#include "godot.h"

/* Joins the main loop, once, from a node that is in the tree. */
void loop_join(gd_object *node);

/* Call after each frame, whether or not Godot has drawn it. */
void loop_end_frame(void);

#endif
