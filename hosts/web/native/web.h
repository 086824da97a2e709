/* What the package calls beside the libraries' own functions. tools/generate.ts reads this file,
 * and every header that it includes. */
#ifndef WEB_H
#define WEB_H

#include <truespin/body.h>
#include <truespin/clock.h>
#include <truespin/fleet.h>
#include <truespin/node.h>
#include <truespin/replay.h>
#include <truespin/session.h>
#include <truespin/trace.h>
#include <truespin/track_file.h>
#include <truespin/traffic.h>

/* The module's imports. `user` is the number that JavaScript gave its callback. */
#define WEB_IMPORT(name) __attribute__((import_module("env"), import_name(#name)))
WEB_IMPORT(warn) void web_warn(void *user, const char *name, const char *message);
WEB_IMPORT(call) void web_call(void *user, int kind, const void *a, const void *b, const void *c);

/* --- interp.c --- */

/* Returns zeroed memory for web_release(), or NULL. */
void *web_allocate(size_t size);
void web_release(void *memory);

/* The default host, with its warnings sent to JavaScript. */
tsp_host web_host(void);

/* tsp_node_set_sample() for a pose in the world. The rates are still in the parent's frame. */
tsp_result web_set_world_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample);

/* --- callbacks.c --- */

/* The `kind` of a fleet's calls. */
typedef enum web_fleet_call {
    WEB_GET_BODY,
    WEB_MOVE_BODY,
    WEB_CAST_WHEEL,
    WEB_APPLY_FORCE
} web_fleet_call;

/* The step for which a driver is asked, or the tick that a session runs. */
typedef struct web_step {
    double time;
    double seconds;
} web_step;

tsp_fleet_def web_fleet_def(void *user);
tsp_session_def web_session_def(void *user);

/* A `user` of NULL removes the driver. */
void web_set_driver(tsp_vehicle *vehicle, void *user);

/* --- files.c --- */

/* A file in memory. */
typedef struct web_file {
    const char *name;
    char *data; /* of an output, it grows as it is flushed, and is for web_release() */
    size_t size;
} web_file;

/* Sets the only files that can be opened. One that is open must stay where it is. */
void web_set_files(web_file *list, size_t count);

#endif
