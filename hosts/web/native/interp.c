/* What both modules add to the libraries. */
#include "web.h"

#include <stdlib.h>

/* There is no environment. The linker takes this in place of the C library's code for one. */
char *getenv(const char *name) {
    (void)name;
    return NULL;
}

void *web_allocate(size_t size) {
    return calloc(size ? size : 1, 1);
}

void web_release(void *memory) {
    free(memory);
}

tsp_host web_host(void) {
    tsp_host host = tsp_default_host();
    host.warn = web_warn;
    return host;
}

tsp_result web_set_world_sample(tsp_scene *scene, tsp_node_id node, const tsp_sample *sample) {
    tsp_result result = tsp_sample_check(sample);
    result = result ? result : tsp_node_set_world_pose(scene, node, sample->pose);
    if (result != TSP_OK) {
        return result;
    }
    tsp_sample local = *sample;
    local.pose = tsp_node_sample(scene, node).pose;
    return tsp_node_set_sample(scene, node, &local);
}
