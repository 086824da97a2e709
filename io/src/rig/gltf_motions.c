/* The animations of a glTF 2 file. */
#include "motion.h"

#include "base/memory.h"
#include "base/report.h"

#include <string.h>

typedef struct reading {
    motions *into;
    gltf_data data;
    int32_t *nodes; /* the model's node + 1 for each of the file's; 0 outside the scene */
} reading;

/* Names may repeat, so nodes are matched by their places: the model has them depth first. Returns
 * the model's next node. */
static size_t match_nodes(reading *r, const json_t *indices, size_t next) {
    const model_store *store = r->into->store;
    for (size_t i = 0; i < json_array_size(indices) && next < store->model.node_count; i++) {
        const json_t *index = json_array_get(indices, i);
        json_t *node = gltf_entry(store->gltf, "nodes", index);
        if (!node) {
            continue;
        }
        double s[3] = {1, 1, 1};
        double q[4] = {0, 0, 0, 1};
        json_unpack(node, "{s?[FFF]s?[FFFF]}", "scale", s, s + 1, s + 2, "rotation", q, q + 1,
                    q + 2, q + 3);
        r->into->hints[next].scale = tsp_v3((float)s[0], (float)s[1], (float)s[2]);
        r->into->hints[next].rotation =
            tsp_quat_normalize((tsp_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]});
        r->nodes[json_integer_value(index)] = (int32_t)++next;
        next = match_nodes(r, json_object_get(node, "children"), next);
    }
    return next;
}

/* The place of `word` among three, or 3. */
static int place_among(const char *word, const char *const words[3]) {
    int place = 0;
    while (place < 3 && strcmp(word, words[place]) != 0) {
        place++;
    }
    return place;
}

static tsp_result read_channel(reading *r, const json_t *animation, const json_t *entry,
                               motion *into, tsp_error *error) {
    /* In the order of tsp_channel_part and tsp_key_mode. */
    static const char *const parts[] = {"translation", "rotation", "scale"};
    static const char *const modes[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    const json_t *target = json_object_get(entry, "target");
    const json_t *node = json_object_get(target, "node");
    int part = place_among(gltf_text(target, "path", ""), parts);
    r->into->morphs |= strcmp(gltf_text(target, "path", ""), "weights") == 0;
    if (part == 3 || !gltf_entry(r->data.store->gltf, "nodes", node) ||
        !r->nodes[json_integer_value(node)]) {
        return TSP_OK;
    }
    const json_t *sampler = gltf_entry(animation, "samplers", json_object_get(entry, "sampler"));
    const char *mode_name = gltf_text(sampler, "interpolation", "LINEAR");
    int mode = place_among(mode_name, modes);
    if (mode == 3) {
        return FAIL(error, TSP_BAD_FORMAT, "its interpolation, \"%s\", is not glTF's", mode_name);
    }
    gltf_floats times;
    gltf_floats values;
    size_t width = part == TSP_CHANNEL_ROTATION ? 4 : 3;
    TRY(tspi_read_gltf_accessor(&r->data, json_object_get(sampler, "input"), 1, &times, error));
    TRY(tspi_read_gltf_accessor(&r->data, json_object_get(sampler, "output"), width, &values,
                                error));
    if (values.count != times.count * (mode == TSP_KEYS_CUBIC ? 3 : 1)) {
        return FAIL(error, TSP_BAD_FORMAT, "it has %zu values for %zu %s keys", values.count,
                    times.count, mode_name);
    }
    into->channels[into->channel_count++] = (tsp_channel){r->nodes[json_integer_value(node)] - 1,
                                                          (tsp_channel_part)part,
                                                          (tsp_key_mode)mode,
                                                          times.count,
                                                          times.values,
                                                          values.values};
    return TSP_OK;
}

static tsp_result read_animations(reading *r, const json_t *animations, tsp_error *error) {
    for (size_t i = 0; i < r->into->count; i++) {
        const json_t *animation = json_array_get(animations, i);
        const json_t *channels = json_object_get(animation, "channels");
        motion *m = &r->into->items[i];
        m->name = gltf_text(animation, "name", "");
        if (!TAKE(&r->into->memory, m->channels, json_array_size(channels))) {
            return FAIL_NO_MEMORY(error);
        }
        for (size_t k = 0; k < json_array_size(channels); k++) {
            tsp_result result = read_channel(r, animation, json_array_get(channels, k), m, error);
            if (result != TSP_OK) {
                return FAIL(error, result, "animation %zu, channel %zu: %s", i, k, error->message);
            }
        }
    }
    return TSP_OK;
}

tsp_result tspi_read_gltf_motions(motions *into, tsp_error *error) {
    const json_t *gltf = into->store->gltf;
    const json_t *animations = json_object_get(gltf, "animations");
    size_t buffers = json_array_size(json_object_get(gltf, "buffers"));
    reading r = {into, {into->store, &into->memory, NULL, TSP_MAX_MODEL_KEY_NUMBERS}, NULL};
    into->count = json_array_size(animations);
    if (!TAKE(&into->memory, into->items, into->count) ||
        !TAKE(&into->memory, r.data.buffers, buffers) ||
        !TAKE(&into->memory, r.nodes, json_array_size(json_object_get(gltf, "nodes")))) {
        return FAIL_NO_MEMORY(error);
    }
    const json_t *roots = gltf_roots(gltf);
    /* Assimp puts a root of its own above several. */
    match_nodes(&r, roots, json_array_size(roots) > 1);
    tsp_result result = read_animations(&r, animations, error);
    for (size_t i = 0; i < buffers; i++) {
        tsp_release(&into->memory.host, r.data.buffers[i].data);
    }
    return result;
}
