/* Numbers out of a glTF file's buffers, which are little-endian, as all our targets are. */
#include "motion.h"

#include "base/memory.h"
#include "base/report.h"

#include <string.h>

/* glTF's component types. */
enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT
};

/* 0 if it is absent. What no file could hold stays too large, with room to add and multiply. */
static uint64_t size_field(const json_t *object, const char *key) {
    double value = json_number_value(json_object_get(object, key));
    return value >= 0 && value < INT32_MAX ? (uint64_t)value : INT32_MAX;
}

static tsp_result decode_base64(gltf_data *data, const char *text, file_bytes *bytes,
                                tsp_error *error) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strspn(text, digits);
    bytes->data = tsp_allocate_raw(&data->memory->host, length, 1);
    if (!bytes->data) {
        return FAIL_NO_MEMORY(error);
    }
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = (bits & 0xFF) << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
        if (i % 4 > 0) {
            bytes->data[bytes->size++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
        }
    }
    return TSP_OK;
}

/* A .glb file has a header of 12 bytes, and then its JSON and its buffer, each after a header of 8
 * that starts with its size. */
static tsp_result read_glb_buffer(gltf_data *data, file_bytes *bytes, tsp_error *error) {
    TRY(tspi_read_model_file(&data->memory->host, data->store->model.path, bytes, error));
    uint32_t header[5] = {0};
    memcpy(header, bytes->data, bytes->size < sizeof header ? 0 : sizeof header);
    uint64_t start = sizeof header + (uint64_t)header[3] + 8;
    if (memcmp(header, "glTF", 4) != 0 || start > bytes->size) {
        return FAIL(error, TSP_BAD_FORMAT, "its buffer has no data");
    }
    bytes->size -= start;
    memmove(bytes->data, bytes->data + start, bytes->size);
    return TSP_OK;
}

static tsp_result read_buffer(gltf_data *data, const json_t *buffer, file_bytes *bytes,
                              tsp_error *error) {
    const char *uri = gltf_text(buffer, "uri", NULL);
    if (!uri) {
        return read_glb_buffer(data, bytes, error);
    }
    if (starts_with(uri, "data:") && strchr(uri, ',')) {
        return decode_base64(data, strchr(uri, ',') + 1, bytes, error);
    }
    char path[PATH_SIZE];
    if (!tspi_find_beside(data->store, uri, path)) {
        return FAIL(error, TSP_FILE_ERROR, "its buffer, %s, is missing", uri);
    }
    return tspi_read_model_file(&data->memory->host, path, bytes, error);
}

/* Items in a buffer view. */
typedef struct run {
    const uint8_t *first;
    size_t stride, size; /* of an item, and of each of its numbers */
    uint64_t type;
} run;

/* `place` has the keys "bufferView" and "byteOffset", and `typed` has "componentType". */
static tsp_result find_run(gltf_data *data, const json_t *place, const json_t *typed, size_t count,
                           size_t width, run *found, tsp_error *error) {
    const json_t *gltf = data->store->gltf;
    const json_t *view = gltf_entry(gltf, "bufferViews", json_object_get(place, "bufferView"));
    const json_t *buffer = gltf_entry(gltf, "buffers", json_object_get(view, "buffer"));
    uint64_t type = size_field(typed, "componentType");
    if (!buffer || type < GLTF_BYTE || type > GLTF_FLOAT || type == GLTF_UNSIGNED_INT - 1) {
        return FAIL(error, TSP_BAD_FORMAT, "its buffer or its component type does not exist");
    }
    file_bytes *bytes = &data->buffers[size_field(view, "buffer")];
    if (!bytes->data) {
        TRY(read_buffer(data, buffer, bytes, error));
    }
    size_t size = type >= GLTF_UNSIGNED_INT ? 4 : type >= GLTF_SHORT ? 2 : 1;
    uint64_t stride =
        size_field(view, "byteStride") ? size_field(view, "byteStride") : size * width;
    uint64_t start = size_field(view, "byteOffset") + size_field(place, "byteOffset");
    if (start + stride * (count - 1) + size * width > bytes->size) {
        return FAIL(error, TSP_BAD_FORMAT, "its data runs past the end of its buffer");
    }
    *found = (run){bytes->data + start, stride, size, type};
    return TSP_OK;
}

static uint32_t bits_at(const run *items, size_t item, size_t part) {
    uint32_t bits = 0;
    memcpy(&bits, items->first + item * items->stride + part * items->size, items->size);
    return bits;
}

/* Keys that are not floats are always fractions of their type's range. */
static void read_item(const run *items, size_t item, size_t width, float *values) {
    for (size_t part = 0; part < width; part++) {
        uint32_t bits = bits_at(items, item, part);
        double range = ldexp(1, 8 * (int)items->size);
        if (items->type == GLTF_FLOAT) {
            memcpy(&values[part], &bits, sizeof bits);
        } else if (items->type == GLTF_BYTE || items->type == GLTF_SHORT) {
            double value = bits < range / 2 ? bits : bits - range;
            values[part] = (float)fmax(value / (range / 2 - 1), -1);
        } else {
            values[part] = (float)(bits / (range - 1));
        }
    }
}

/* A sparse accessor replaces some of its items. */
static tsp_result read_sparse(gltf_data *data, const json_t *accessor, size_t width,
                              gltf_floats *floats, tsp_error *error) {
    const json_t *sparse = json_object_get(accessor, "sparse");
    const json_t *indices = json_object_get(sparse, "indices");
    size_t count = size_field(sparse, "count");
    if (count == 0) {
        return TSP_OK;
    }
    run places;
    run items;
    TRY(find_run(data, indices, indices, count, 1, &places, error));
    TRY(find_run(data, json_object_get(sparse, "values"), accessor, count, width, &items, error));
    for (size_t i = 0; i < count; i++) {
        size_t place = bits_at(&places, i, 0);
        if (place >= floats->count) {
            return FAIL(error, TSP_BAD_FORMAT, "its sparse part replaces an item that it lacks");
        }
        read_item(&items, i, width, &floats->values[place * width]);
    }
    return TSP_OK;
}

tsp_result tspi_read_gltf_accessor(gltf_data *data, const json_t *index, size_t width,
                                   gltf_floats *floats, tsp_error *error) {
    const json_t *accessor = gltf_entry(data->store->gltf, "accessors", index);
    const char *type = width == 1 ? "SCALAR" : width == 3 ? "VEC3" : "VEC4";
    floats->count = size_field(accessor, "count");
    if (floats->count == 0 || strcmp(gltf_text(accessor, "type", ""), type) != 0) {
        return FAIL(error, TSP_BAD_FORMAT, "it needs an accessor of at least one %s", type);
    }
    if (floats->count * width > data->floats_left) {
        return FAIL(error, TSP_LIMIT, "it brings the file's keys past %d numbers",
                    TSP_MAX_MODEL_KEY_NUMBERS);
    }
    data->floats_left -= floats->count * width;
    if (!TAKE(data->memory, floats->values, floats->count * width)) {
        return FAIL_NO_MEMORY(error);
    }
    if (json_object_get(accessor, "bufferView")) {
        run items;
        TRY(find_run(data, accessor, accessor, floats->count, width, &items, error));
        for (size_t i = 0; i < floats->count; i++) {
            read_item(&items, i, width, &floats->values[i * width]);
        }
    }
    return read_sparse(data, accessor, width, floats, error);
}
