/* What a glTF file needs before Assimp sees it. Assimp 5.2 recurses without a limit, allocates
 * whatever an accessor claims, and passes over extensions that the file requires. */
#include "store.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/report.h"

#include <string.h>

/* How a .glb file starts, in little-endian words. */
typedef struct glb_header {
    char magic[4];
    uint32_t version;
    uint32_t size;
    uint32_t json_size;
    char json_tag[4];
} glb_header;

static tsp_result check_extensions(const model_store *store, tsp_error *error) {
    static const char *const unreadable[] = {"EXT_meshopt_compression", "KHR_mesh_quantization",
                                             "EXT_mesh_gpu_instancing"};
    size_t index;
    json_t *name;
    json_array_foreach(json_object_get(store->gltf, "extensionsRequired"), index, name) {
        for (size_t i = 0; json_is_string(name) && i < COUNT_OF(unreadable); i++) {
            if (strcmp(json_string_value(name), unreadable[i]) == 0) {
                return FAIL(error, TSP_BAD_FORMAT,
                            "%s: needs %s, which cannot be read; export the model without it",
                            store->model.path, unreadable[i]);
            }
        }
    }
    return TSP_OK;
}

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static double element_size(const json_t *accessor) {
    const char *type = json_string_value(json_object_get(accessor, "type"));
    double side = type && strlen(type) == 4 ? type[3] - '0' : 1; /* VEC3, MAT4; or SCALAR */
    double component = number_in(accessor, "componentType");
    return (type && type[0] == 'M' ? side * side : side) * (component < 5122   ? 1
                                                            : component < 5124 ? 2
                                                                               : 4);
}

static tsp_result check_buffers(const model_store *store, tsp_error *error) {
    size_t index;
    json_t *buffer;
    json_array_foreach(json_object_get(store->gltf, "buffers"), index, buffer) {
        if (number_in(buffer, "byteLength") > TSP_MAX_MODEL_BYTES) {
            return FAIL(error, TSP_LIMIT, "%s: buffer %zu is larger than the limit of %d MB",
                        store->model.path, index, TSP_MAX_MODEL_BYTES >> 20);
        }
    }
    json_t *accessor;
    json_array_foreach(json_object_get(store->gltf, "accessors"), index, accessor) {
        double count = number_in(accessor, "count");
        if (count > 3.0 * TSP_MAX_MODEL_TRIANGLES) {
            return FAIL(error, TSP_LIMIT, "%s: accessor %zu is past the limit of %d triangles",
                        store->model.path, index, TSP_MAX_MODEL_TRIANGLES);
        }
        json_t *view =
            gltf_entry(store->gltf, "bufferViews", json_object_get(accessor, "bufferView"));
        double size = element_size(accessor);
        double end = number_in(accessor, "byteOffset") +
                     (count - 1) * fmax(number_in(view, "byteStride"), size) + size;
        if (view && end > number_in(view, "byteLength")) {
            return FAIL(error, TSP_BAD_FORMAT,
                        "%s: accessor %zu runs past the end of its buffer view", store->model.path,
                        index);
        }
    }
    return TSP_OK;
}

static tsp_result check_tree(model_store *store, tsp_error *error) {
    const char *path = store->model.path;
    json_t *nodes = json_object_get(store->gltf, "nodes");
    size_t count = json_array_size(nodes);
    TRY(tspi_check_counts(path, 0, count, 0, error));
    uint32_t *parents; /* each parent + 1 */
    if (!TAKE(&store->memory, parents, count)) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t node = 0; node < count; node++) {
        size_t index;
        json_t *entry;
        json_array_foreach(json_object_get(json_array_get(nodes, node), "children"), index, entry) {
            size_t child = (size_t)json_integer_value(entry);
            if (child >= count || parents[child] != 0) {
                return FAIL(error, TSP_BAD_FORMAT, "%s: node %zu has a child that %s", path, node,
                            child >= count ? "does not exist" : "already has a parent");
            }
            parents[child] = (uint32_t)node + 1;
        }
    }
    for (size_t node = 0; node < count; node++) {
        int depth = 0;
        for (uint32_t above = parents[node]; above != 0; above = parents[above - 1]) {
            if (above == node + 1) {
                return FAIL(error, TSP_BAD_FORMAT, "%s: node %zu is its own ancestor", path, node);
            }
            TRY(tspi_check_counts(path, 0, 0, ++depth, error));
        }
    }
    return TSP_OK;
}

/* Adds the triangles of some nodes, and of all under them, to `total`. */
static tsp_result check_triangles(const model_store *store, const json_t *indices, uint64_t *total,
                                  tsp_error *error) {
    enum {
        TRIANGLES = 4
    }; /* the default mode; before it come lines, after it strips and fans */
    for (size_t i = 0; i < json_array_size(indices); i++) {
        json_t *node = gltf_entry(store->gltf, "nodes", json_array_get(indices, i));
        json_t *mesh = gltf_entry(store->gltf, "meshes", json_object_get(node, "mesh"));
        size_t index;
        json_t *primitive;
        json_array_foreach(json_object_get(mesh, "primitives"), index, primitive) {
            json_t *list = json_object_get(primitive, "indices");
            list =
                list ? list : json_object_get(json_object_get(primitive, "attributes"), "POSITION");
            double corners = number_in(gltf_entry(store->gltf, "accessors", list), "count");
            double mode =
                json_object_get(primitive, "mode") ? number_in(primitive, "mode") : TRIANGLES;
            *total += (uint64_t)fmax(mode == TRIANGLES  ? corners / 3
                                     : mode > TRIANGLES ? corners - 2
                                                        : 0,
                                     0);
        }
        TRY(tspi_check_counts(store->model.path, *total, 0, 0, error));
        TRY(check_triangles(store, json_object_get(node, "children"), total, error));
    }
    return TSP_OK;
}

/* Makes an image that only an extension names, such as WebP, the texture's plain source. We then
 * decode it, or warn that we cannot. Returns whether there was any. */
static bool promote_images(json_t *gltf) {
    bool changed = false;
    size_t index;
    json_t *texture;
    json_array_foreach(json_object_get(gltf, "textures"), index, texture) {
        const char *name;
        json_t *extension;
        json_object_foreach(json_object_get(texture, "extensions"), name, extension) {
            json_t *image = json_object_get(extension, "source");
            if (image && !json_object_get(texture, "source")) {
                changed |= json_object_set(texture, "source", image) == 0;
            }
        }
    }
    return changed;
}

/* Assimp ties a skin to its joints by name, so no other node may share one. Returns whether any
 * node was renamed. */
static bool rename_doubles(json_t *gltf) {
    json_t *nodes = json_object_get(gltf, "nodes");
    json_t *owners = json_object();
    size_t index;
    json_t *entry;
    json_array_foreach(json_object_get(gltf, "skins"), index, entry) {
        json_t *joints = json_object_get(entry, "joints");
        for (size_t i = 0; i < json_array_size(joints); i++) {
            json_t *node =
                json_array_get(nodes, (size_t)json_integer_value(json_array_get(joints, i)));
            const char *name = json_string_value(json_object_get(node, "name"));
            if (name && !json_object_get(owners, name)) {
                json_object_set(owners, name, node);
            }
        }
    }
    bool changed = false;
    json_array_foreach(nodes, index, entry) {
        const char *name = json_string_value(json_object_get(entry, "name"));
        json_t *owner = json_object_get(owners, name);
        if (owner && owner != entry) {
            changed |= json_object_set_new(entry, "name", json_sprintf("%s.%zu", name, index)) == 0;
        }
    }
    json_decref(owners);
    return changed;
}

/* Replaces the `text_size` bytes of JSON at `start` with the document. */
static tsp_result rewrite(const model_store *store, file_bytes *bytes, size_t start,
                          size_t text_size, tsp_error *error) {
    size_t length = json_dumpb(store->gltf, NULL, 0, JSON_COMPACT);
    size_t padded = (length + 3) / 4 * 4;
    size_t rest = bytes->size - start - text_size;
    file_bytes fresh = {.size = start + padded + rest};
    fresh.data = tsp_allocate_raw(&store->memory.host, fresh.size, 1);
    if (!fresh.data) {
        return FAIL_NO_MEMORY(error);
    }
    glb_header header = {{'g', 'l', 'T', 'F'}, 2, fresh.size, padded, {'J', 'S', 'O', 'N'}};
    memcpy(fresh.data, &header, start);
    memset(fresh.data + start, ' ', padded);
    json_dumpb(store->gltf, (char *)fresh.data + start, length, JSON_COMPACT);
    memcpy(fresh.data + start + padded, bytes->data + start + text_size, rest);
    tsp_release(&store->memory.host, bytes->data);
    *bytes = fresh;
    return TSP_OK;
}

/* Assimp applies a glTF 1 node's translation before its rotation, so it is given matrices. */
static void compose_nodes(json_t *nodes) {
    const char *name;
    json_t *node;
    json_object_foreach(nodes, name, node) {
        double t[3] = {0};
        double r[4] = {0, 0, 0, 1};
        double s[3] = {1, 1, 1};
        json_unpack(node, "{s?[FFF]s?[FFFF]s?[FFF]}", "translation", t, t + 1, t + 2, "rotation", r,
                    r + 1, r + 2, r + 3, "scale", s, s + 1, s + 2);
        tsp_mat4 matrix =
            tsp_pose_matrix((tsp_pose){{(float)t[0], (float)t[1], (float)t[2]},
                                       {(float)r[0], (float)r[1], (float)r[2], (float)r[3]},
                                       {(float)s[0], (float)s[1], (float)s[2]}});
        if (!json_object_get(node, "matrix")) {
            json_object_set_new(node, "matrix", json_array());
            for (int i = 0; i < 16; i++) {
                json_array_append_new(json_object_get(node, "matrix"), json_real(matrix.m[i]));
            }
        }
    }
}

tsp_result tspi_prepare_gltf(model_store *store, file_bytes *bytes, tsp_error *error) {
    const char *path = store->model.path;
    glb_header header = {0};
    memcpy(&header, bytes->data, bytes->size < sizeof header ? 0 : sizeof header);
    bool binary = memcmp(header.magic, "glTF", 4) == 0;
    if (!binary && !path_ends_in(path, ".gltf")) {
        return TSP_OK;
    }
    if (binary && header.version == 1) {
        return FAIL(error, TSP_BAD_FORMAT, "%s: is binary glTF 1; export it as glTF 2", path);
    }
    if (binary && (header.size > bytes->size || header.json_size > bytes->size - sizeof header)) {
        return FAIL(error, TSP_BAD_FORMAT, "%s: is cut short", path);
    }
    if (memcmp(&header, "\xEF\xBB\xBF", 3) == 0) {
        memset(bytes->data, ' ', 3);
    }
    size_t start = binary ? sizeof header : 0;
    size_t text_size = binary ? header.json_size : bytes->size;
    TRY(tspi_check_json(path, bytes->data + start, text_size, error));
    json_error_t fault;
    store->gltf = json_loadb((const char *)bytes->data + start, text_size,
                             JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &fault);
    if (!store->gltf && !*fault.text) { /* Jansson has words for every other failure */
        return FAIL_NO_MEMORY(error);
    }
    if (!store->gltf) {
        return FAIL(error, TSP_BAD_FORMAT, "%s:%d: %s", path, fault.line, fault.text);
    }
    if (json_is_object(json_object_get(store->gltf, "nodes"))) {
        compose_nodes(json_object_get(store->gltf, "nodes"));
        return rewrite(store, bytes, start, text_size, error);
    }
    TRY(check_extensions(store, error));
    TRY(check_buffers(store, error));
    TRY(check_tree(store, error));
    TRY(check_triangles(store, gltf_roots(store->gltf), &(uint64_t){0}, error));
    bool changed = promote_images(store->gltf);
    changed |= rename_doubles(store->gltf);
    return changed ? rewrite(store, bytes, start, text_size, error) : TSP_OK;
}
