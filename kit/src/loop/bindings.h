/* Bindings of several players together. */
#ifndef KIT_LOOP_BINDINGS_H
#define KIT_LOOP_BINDINGS_H

#include <truespin/input.h>

/* Gives a lone player the driving keys of another, but for those that the player has bound. */
void tspi_borrow_keys(tsp_bindings *own, const tsp_bindings *other);

/* Returns the first source of `theirs` that `own` has too, and its action there; or else NULL. */
tsp_source *tspi_find_shared(const tsp_bindings *own, tsp_bindings *theirs, tsp_action *action);

#endif
