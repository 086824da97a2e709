/* Errors and warnings that name a node. They are kept out of line, so that calls which succeed do
 * not pay for them. */
#include "internal.h"

void tspi_report_missing_node(const char *role, tsp_node_id id) {
    if (id.index == 0 && id.generation == 0) {
        tsp_error_write(NULL, TSP_STALE_ID, "%s is TSP_NO_NODE; this call needs a node", role);
        return;
    }
    tsp_error_write(NULL, TSP_STALE_ID,
                    "%s %u (generation %u) is not in this scene: it was destroyed, or never made",
                    role, id.index, id.generation);
}

void tspi_report_node(const tsp_scene *scene, uint32_t slot, tsp_result result, const char *cause) {
    const char *name = name_in_slot(scene, slot);
    tsp_error_write(NULL, result, *name ? "node %u \"%s\": %s" : "node %u%s: %s", slot, name,
                    cause);
}

void tspi_warn_of_rate(tsp_scene *scene, uint32_t slot) {
    scene->warned_of_rate = true;
    tsp_warn(&scene->host, "unmarked-rate", "node %u \"%s\" " UNMARKED_RATE_ADVICE, slot,
             name_in_slot(scene, slot));
}
