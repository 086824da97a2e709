/* Reads the lines of a GeoJSON file (RFC 7946). Points and properties are ignored. */
#include "gps.h"

#include "text/words.h"

#include <jansson.h>

/* Reads an array of positions, each [longitude, latitude] or [longitude, latitude, elevation]. */
static tsp_result read_line(gps_lines *file, const json_t *positions, bool continues,
                            tsp_error *error) {
    TRY(tspi_begin_gps_line(file, continues, error));
    for (size_t i = 0; i < json_array_size(positions); i++) {
        const json_t *position = json_array_get(positions, i);
        const json_t *longitude = json_array_get(position, 0);
        const json_t *latitude = json_array_get(position, 1);
        const json_t *elevation = json_array_get(position, 2);
        tsp_error why;
        tsp_result result =
            json_is_number(longitude) && json_is_number(latitude)
                ? tspi_add_gps_point(
                      file, (gps_place){json_number_value(latitude), json_number_value(longitude)},
                      json_is_number(elevation) ? json_number_value(elevation) : NAN, &why)
                : FAIL(&why, TSP_BAD_FORMAT, "it must be two numbers, [longitude, latitude]");
        if (result != TSP_OK) {
            return FAIL(error, result, "position %zu of line string %zu: %s", i + 1,
                        file->line_count, why.message);
        }
    }
    return TSP_OK;
}

/* Reads the lines or rings in an array of them. */
static tsp_result read_lines(gps_lines *file, const json_t *lines, bool in_sequence,
                             tsp_error *error) {
    for (size_t i = 0; i < json_array_size(lines); i++) {
        TRY(read_line(file, json_array_get(lines, i), in_sequence && i > 0, error));
    }
    return TSP_OK;
}

/* Reads a geometry, a feature, or a collection of either. Jansson limits how deep they nest. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static tsp_result read_object(gps_lines *file, const json_t *object, tsp_error *error) {
    const char *type = json_string_value(json_object_get(object, "type"));
    const json_t *coordinates = json_object_get(object, "coordinates");
    type = type ? type : "";
    if (tsp_same_word(type, "LineString")) {
        return read_line(file, coordinates, false, error);
    }
    if (tsp_same_word(type, "MultiLineString") || tsp_same_word(type, "Polygon")) {
        return read_lines(file, coordinates, !tsp_same_word(type, "Polygon"), error);
    }
    if (tsp_same_word(type, "MultiPolygon")) {
        for (size_t i = 0; i < json_array_size(coordinates); i++) {
            TRY(read_lines(file, json_array_get(coordinates, i), false, error));
        }
    } else if (coordinates && !tsp_same_word(type, "Point") && !tsp_same_word(type, "MultiPoint")) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "a geometry has the type \"%.40s\", which GeoJSON does not have", type);
    }
    if (json_object_get(object, "geometry")) {
        return read_object(file, json_object_get(object, "geometry"), error);
    }
    const json_t *features = json_object_get(object, "features");
    const json_t *members = features ? features : json_object_get(object, "geometries");
    for (size_t i = 0; i < json_array_size(members); i++) {
        TRY(read_object(file, json_array_get(members, i), error));
    }
    return TSP_OK;
}

typedef struct json_source {
    tsp_lines *input;
    double bytes; /* read so far, or all that the file has if that is known to be too many */
} json_source;

static size_t read_json_bytes(void *bytes, size_t size, void *context) {
    json_source *source = context;
    size = source->bytes > TSP_MAX_GEOJSON_BYTES ? 0 : tsp_lines_read(source->input, bytes, size);
    source->bytes += (double)size;
    return size;
}

tsp_result tspi_read_geojson(tsp_lines *input, gps_lines *file, tsp_error *error) {
    json_source source = {input, input->size > TSP_MAX_GEOJSON_BYTES ? input->size : 0};
    json_error_t why;
    json_t *root = json_load_callback(read_json_bytes, &source, JSON_DECODE_INT_AS_REAL, &why);
    tsp_result result;
    if (source.bytes > TSP_MAX_GEOJSON_BYTES) {
        result = FAIL_AT(error, input->path, 0, TSP_LIMIT,
                         "is larger than the limit of %d bytes for GeoJSON", TSP_MAX_GEOJSON_BYTES);
    } else if (!root) {
        result = FAIL_AT(error, input->path, why.line > 0 ? (size_t)why.line : 0, TSP_BAD_FORMAT,
                         "is not valid JSON: %s", why.text);
    } else if (!json_is_string(json_object_get(root, "type"))) {
        result = FAIL_AT(error, input->path, 0, TSP_BAD_FORMAT,
                         "is JSON, but not GeoJSON, as it has no \"type\"");
    } else {
        result = tsp_blame_line(input->path, 0, read_object(file, root, error), error);
    }
    json_decref(root);
    return result;
}
