/* The limits of an FBX file, checked before Assimp reads it. The file lists objects, and then links
 * that hang models under models, and geometries on them. What is malformed is left to Assimp. */
#include "store.h"

#include "base/memory.h"
#include "base/report.h"

#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* A geometry's corners: vertex numbers, of which the last of each polygon is negative. */
typedef struct corner_list {
    uint64_t count;
    const uint8_t *data;
    size_t size;
    enum {
        PLAIN,
        DEFLATED,
        TEXT
    } form;
} corner_list;

/* An object, or a link from a parent to a child. */
typedef struct entry {
    int64_t id; /* of the object or the parent; the root's is 0 */
    enum {
        MODEL,
        GEOMETRY,
        LINK
    } kind;
    int64_t child;
    corner_list corners;
} entry;

typedef struct outline {
    const model_store *store;
    entry *entries;
    size_t count;
    size_t capacity;
    bool exhausted; /* memory ran out */
} outline;

static void add(outline *file, entry item) {
    if (RESERVE(&file->store->memory.host, file->entries, file->capacity, file->count + 1)) {
        file->entries[file->count++] = item;
    } else {
        file->exhausted = true;
    }
}

static void add_corners(outline *file, corner_list corners) {
    if (file->count > 0 && file->entries[file->count - 1].kind == GEOMETRY) {
        file->entries[file->count - 1].corners = corners;
    }
}

static void read_text(outline *file, const char *text) {
    for (; text; text = strchr(text, '\n')) {
        text += strspn(text, " \t\r\n");
        char *rest;
        if (starts_with(text, "Model:") || starts_with(text, "Geometry:")) {
            add(file, (entry){.id = strtoll(strchr(text, ':') + 1, NULL, 10),
                              .kind = *text == 'M' ? MODEL : GEOMETRY});
        } else if (starts_with(text, "C: \"OO\",")) {
            int64_t child = strtoll(strchr(text, ',') + 1, &rest, 10);
            add(file, (entry){strtoll(rest + (*rest == ','), NULL, 10), LINK, .child = child});
        } else if (starts_with(text, "PolygonVertexIndex: *")) {
            uint32_t count = (uint32_t)strtoul(strchr(text, '*') + 1, &rest, 10);
            text = rest + strcspn(rest, "}");
            add_corners(file, (corner_list){count, (uint8_t *)rest, (size_t)(text - rest), TEXT});
        }
    }
}

static uint64_t number_at(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

/* Each value starts with a letter for its type: L is 8 bytes, S has its length in 4, and the array
 * i has its count, form and size in 4 each. */
static void read_values(outline *file, const char *name, const uint8_t *values, size_t size) {
    bool model = strcmp(name, "Model") == 0;
    if ((model || strcmp(name, "Geometry") == 0) && size >= 9 && *values == 'L') {
        add(file, (entry){(int64_t)number_at(values + 1, 8), .kind = model ? MODEL : GEOMETRY});
    } else if (strcmp(name, "C") == 0 && size >= 25 && memcmp(values, "S\2\0\0\0OOL", 8) == 0) {
        add(file, (entry){(int64_t)number_at(values + 17, 8), LINK,
                          .child = (int64_t)number_at(values + 8, 8)});
    } else if (strcmp(name, "PolygonVertexIndex") == 0 && size >= 13 && *values == 'i') {
        add_corners(file, (corner_list){number_at(values + 1, 4), values + 13, size - 13,
                                        values[5] ? DEFLATED : PLAIN});
    }
}

/* A record has three words (where it ends, and its values' count and size), a name after its
 * length, its values, and then records of its own. A record of zeros ends a list. */
static void read_records(outline *file, const uint8_t *data, size_t word, size_t at, size_t end,
                         int levels) {
    while (levels > 0 && at + 3 * word < end) {
        uint64_t next = number_at(data + at, word);
        uint64_t size = number_at(data + at + 2 * word, word);
        size_t length = data[at + 3 * word];
        size_t values = at + 3 * word + 1 + length;
        if (next > end || values > next || size > next - values) {
            return;
        }
        char name[UINT8_MAX + 1];
        memcpy(name, data + values - length, length);
        name[length] = 0;
        read_values(file, name, data + values, size);
        read_records(file, data, word, values + size, next, levels - 1);
        at = next;
    }
}

static uint64_t count_negatives(const uint8_t *numbers, size_t size) {
    uint64_t count = 0;
    for (size_t i = 3; i < size; i += 4) {
        count += numbers[i] >> 7;
    }
    return count;
}

static uint64_t count_polygons(corner_list corners) {
    uint64_t count = corners.form == PLAIN ? count_negatives(corners.data, corners.size) : 0;
    for (size_t i = 0; corners.form == TEXT && i < corners.size; i++) {
        count += corners.data[i] == '-';
    }
    z_stream stream = {.next_in = corners.data, .avail_in = (uInt)corners.size};
    if (corners.form == DEFLATED && inflateInit(&stream) == Z_OK) {
        uint8_t block[1 << 16];
        for (int status = Z_OK; status == Z_OK && stream.total_out < 4 * corners.count;) {
            stream.next_out = block;
            stream.avail_out = sizeof block;
            status = inflate(&stream, Z_NO_FLUSH);
            count += count_negatives(block, sizeof block - stream.avail_out);
        }
        inflateEnd(&stream);
    }
    return count;
}

/* By id, with an object before its links. */
static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->kind == LINK) - (b->kind == LINK);
}

typedef struct census {
    bool
        exact; /* count each polygon's triangles, which takes longer than the fewest there can be */
    uint64_t corners;
    uint64_t triangles;
    uint64_t nodes;
} census;

/* Counts all that hangs under a model, every instance of it. */
static tsp_result visit(const outline *file, const entry *parent, int depth, census *total,
                        tsp_error *error) {
    const entry *end = file->entries + file->count;
    for (const entry *link = parent + 1; link < end && link->id == parent->id; link++) {
        const entry *child = bsearch(&(entry){.id = link->child}, file->entries, file->count,
                                     sizeof(entry), compare_entries);
        if (!child || link->kind != LINK || (child->kind == GEOMETRY && parent->id == 0)) {
            continue;
        }
        uint64_t corners = child->corners.count;
        uint64_t spare = total->exact ? 2 * count_polygons(child->corners) : corners - corners / 3;
        total->corners += corners;
        total->triangles += corners > spare ? corners - spare : 0;
        bool model = child->kind == MODEL;
        total->nodes += model;
        TRY(tspi_check_counts(file->store->model.path, total->triangles, total->nodes,
                              model ? depth : 0, error));
        TRY(model ? visit(file, child, depth + 1, total, error) : TSP_OK);
    }
    return TSP_OK;
}

static tsp_result check_outline(outline *file, uint64_t *corners, tsp_error *error) {
    const entry top = {0};
    add(file, top);
    if (file->exhausted) {
        return FAIL_NO_MEMORY(error);
    }
    qsort(file->entries, file->count, sizeof top, compare_entries);
    const entry *root = bsearch(&top, file->entries, file->count, sizeof top, compare_entries);
    census total = {0};
    TRY(visit(file, root, 0, &total, error));
    *corners = total.corners;
    return total.corners > TSP_MAX_MODEL_TRIANGLES
               ? visit(file, root, 0, &(census){.exact = true}, error)
               : TSP_OK;
}

tsp_result tspi_check_fbx(const model_store *store, file_bytes bytes, uint64_t *corners,
                          tsp_error *error) {
    const size_t header = 27; /* it ends with the version */
    outline file = {.store = store};
    if (bytes.size > header && starts_with((const char *)bytes.data, "Kaydara FBX Binary")) {
        size_t word = number_at(bytes.data + header - 4, 4) < 7500 ? 4 : 8;
        read_records(&file, bytes.data, word, header, bytes.size, 3);
    } else {
        read_text(&file, (const char *)bytes.data);
    }
    tsp_result result = check_outline(&file, corners, error);
    tsp_release(&store->memory.host, file.entries);
    return result;
}
