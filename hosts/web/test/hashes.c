/* Runs the scenes whose hashes are pinned, and passes each hash to JavaScript. */
#include "determinism/scenes.h"
#include "web.h"

void web_run_scenes(void *user);

static void report(void *user, const char *name, scene_hashes hashes) {
    web_call(user, 0, name, &hashes.motion, NULL);
}

void web_run_scenes(void *user) {
    run_scenes(report, user);
}
