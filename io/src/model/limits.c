/* The limits of a file, checked before it is parsed. Assimp takes a gigabyte for ten million faces,
 * and its time grows with the square of an OBJ file's objects. */
#include "store.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t count_words(const uint8_t *text, const uint8_t *end) {
    size_t words = 0;
    for (bool between = true; text < end && *text != '#'; text++) {
        words += between && *text > ' ' && *text != '\\';
        between = *text <= ' ';
    }
    return words;
}

static tsp_result check_triangles(const char *path, uint64_t triangles, tsp_error *error) {
    if (triangles > TSP_MAX_MODEL_TRIANGLES) {
        return FAIL(error, TSP_LIMIT, "%s: has more than the limit of %d triangles", path,
                    TSP_MAX_MODEL_TRIANGLES);
    }
    return TSP_OK;
}

static tsp_result check_obj(const char *path, file_bytes bytes, tsp_error *error) {
    /* A triangle takes two bytes at least, so the faces of a smaller file need no counting. */
    bool large = bytes.size / 2 > TSP_MAX_MODEL_TRIANGLES;
    size_t triangles = 0;
    size_t nodes = 0;
    for (size_t at = 0; at + 1 < bytes.size;) {
        const uint8_t *line = bytes.data + at;
        const uint8_t *end = memchr(line, '\n', bytes.size - at);
        end = end ? end : bytes.data + bytes.size;
        at += (size_t)(end - line) + 1;
        int statement = line[1] == ' ' || line[1] == '\t' ? line[0] : 0;
        size_t corners = large && statement == 'f' ? count_words(line + 1, end) : 0;
        triangles += corners > 2 ? corners - 2 : 0;
        nodes += statement == 'o' || statement == 'g';
        TRY(check_triangles(path, triangles, error));
        if (nodes > TSP_MAX_MODEL_NODES) {
            return FAIL(error, TSP_LIMIT, "%s: has more than the limit of %d objects and groups",
                        path, TSP_MAX_MODEL_NODES);
        }
    }
    return TSP_OK;
}

/* A binary one is a header of 84 bytes, and 50 for each triangle. One of text is within the limit
 * by its size. */
static uint64_t stl_triangles(file_bytes bytes) {
    uint32_t count = 0;
    if (bytes.size >= 84) {
        memcpy(&count, bytes.data + 80, sizeof count);
    }
    return bytes.size == 84 + 50 * (uint64_t)count ? count : 0;
}

static uint64_t ply_faces(file_bytes bytes) {
    static const char key[] = "element face ";
    char header[4096] = "";
    memcpy(header, bytes.data, bytes.size < sizeof header ? bytes.size : sizeof header - 1);
    const char *found = strstr(header, key);
    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

tsp_result tspi_check_limits(const char *path, file_bytes bytes, tsp_error *error) {
    const char *ending = strrchr(path, '.');
    if (!ending) {
        return TSP_OK;
    }
    if (strcasecmp(ending, ".obj") == 0) {
        return check_obj(path, bytes, error);
    }
    return check_triangles(path,
                           strcasecmp(ending, ".stl") == 0   ? stl_triangles(bytes)
                           : strcasecmp(ending, ".ply") == 0 ? ply_faces(bytes)
                                                             : 0,
                           error);
}

tsp_result tspi_check_json(const char *path, const uint8_t *text, size_t size, tsp_error *error) {
    size_t objects = 0;
    for (size_t i = 0; i < size; i++) {
        objects += text[i] == '{';
    }
    if (objects > TSP_MAX_MODEL_OBJECTS) {
        return FAIL(error, TSP_LIMIT, "%s: has more than the limit of %d JSON objects", path,
                    TSP_MAX_MODEL_OBJECTS);
    }
    return TSP_OK;
}
