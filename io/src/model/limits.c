/* The limits of a file, checked before it is parsed. Assimp takes a gigabyte for ten million faces,
 * and its time grows with the square of an OBJ file's objects. */
#include "store.h"

#include "base/path.h"
#include "base/report.h"

#include <stdio.h>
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

tsp_result tspi_check_obj(const char *path, file_bytes bytes, tsp_error *error) {
    if (!path_ends_in(path, ".obj")) {
        return TSP_OK;
    }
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

tsp_result tspi_check_header(const char *path, size_t size, tsp_error *error) {
    char header[4096] = "";
    FILE *file = fopen(path, "rb");
    if (file) {
        header[fread(header, 1, sizeof header - 1, file)] = 0;
        fclose(file);
    }
    /* Binary STL is 84 bytes, then 50 for each triangle. As text it is within the limit by its
     * size. */
    uint32_t count;
    memcpy(&count, header + 80, sizeof count);
    if (path_ends_in(path, ".stl") && size == 84 + 50 * (uint64_t)count) {
        return check_triangles(path, count, error);
    }
    static const char key[] = "element face ";
    const char *faces = path_ends_in(path, ".ply") ? strstr(header, key) : NULL;
    return faces ? check_triangles(path, strtoull(faces + strlen(key), NULL, 10), error) : TSP_OK;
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
