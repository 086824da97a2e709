/* The limits of an OBJ file, checked before Assimp sees it. Assimp takes a gigabyte for ten million
 * faces, and its time grows with the square of the objects. */
#include "store.h"

#include "base/report.h"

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

tsp_result tspi_check_obj(const char *path, file_bytes bytes, tsp_error *error) {
    const char *ending = strrchr(path, '.');
    if (!ending || strcasecmp(ending, ".obj") != 0) {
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
        if (triangles > TSP_MAX_MODEL_TRIANGLES) {
            return FAIL(error, TSP_LIMIT, "%s: has more than the limit of %d triangles", path,
                        TSP_MAX_MODEL_TRIANGLES);
        }
        if (nodes > TSP_MAX_MODEL_NODES) {
            return FAIL(error, TSP_LIMIT, "%s: has more than the limit of %d objects and groups",
                        path, TSP_MAX_MODEL_NODES);
        }
    }
    return TSP_OK;
}
