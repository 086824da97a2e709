/* How the loop passes warnings and messages to the player. */
#ifndef KIT_LOOP_MESSAGES_H
#define KIT_LOOP_MESSAGES_H

#include <truespin/loop.h>

/* A tsp_host's `warn` that prints to standard error. */
void tspi_print_warning(void *user, const char *name, const char *message);

/* Returns a host that uses the hooks of the loop's settings, and also shows warnings as notices. */
tsp_host tspi_loop_host(tsp_loop *loop);

void tspi_draw_notice(const tsp_loop *loop);

#endif
