/* Reads the track segments and routes of a GPX 1.0 or 1.1 file. Waypoints are ignored. */
#include "gps.h"

#include "text/number.h"

#include <expat.h>
#include <string.h>

/* New versions of Expat deprecate XML_GetCurrentLineNumber(), and old ones lack its successor. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define SPACES " \t\r\n"

typedef struct gpx_reader {
    XML_Parser parser;
    gps_lines *file;
    tsp_error why; /* of the first failure */
    size_t failed_line;
    int depth;          /* of the element being read */
    int line_depth;     /* of the <trkseg> or <rte> being read, or 0 */
    bool in_point;      /* a <trkpt> or <rtept> of that line is being read */
    bool in_elevation;  /* and so is its <ele> */
    bool later_segment; /* the <trk> being read has had a segment already */
    gps_place place;    /* of that point */
    char text[64];      /* of its <ele>, without white space */
    size_t text_length;
} gpx_reader;

/* Whether an element has that name, with or without a namespace prefix. */
static bool is_named(const char *element, const char *name) {
    const char *colon = strchr(element, ':');
    return strcmp(colon ? colon + 1 : element, name) == 0;
}

static void stop_on_failure(gpx_reader *reader, tsp_result result) {
    if (result != TSP_OK) {
        reader->failed_line = XML_GetCurrentLineNumber(reader->parser);
        XML_StopParser(reader->parser, XML_FALSE);
    }
}

static tsp_result read_number(const char *name, const char *text, double *number,
                              tsp_error *error) {
    return tsp_parse_number(text, number, NULL)
               ? TSP_OK
               : FAIL(error, TSP_BAD_FORMAT, "%s is \"%.40s\"; it must be a number", name, text);
}

/* `attributes` holds names and values in turn. */
static tsp_result read_attribute(const char **attributes, const char *name, double *number,
                                 tsp_error *error) {
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0) {
            return read_number(name, attributes[1], number, error);
        }
    }
    return FAIL(error, TSP_BAD_FORMAT, "the point has no %s", name);
}

static tsp_result begin_element(gpx_reader *reader, const char *name, const char **attributes) {
    int below_line = reader->depth - reader->line_depth;
    if (reader->line_depth == 0) {
        bool is_segment = is_named(name, "trkseg");
        if (is_segment || is_named(name, "rte")) {
            reader->line_depth = reader->depth;
            TRY(tspi_begin_gps_line(reader->file, is_segment && reader->later_segment,
                                    &reader->why));
        }
        reader->later_segment = is_segment;
    } else if (below_line == 1 && (is_named(name, "trkpt") || is_named(name, "rtept"))) {
        reader->in_point = true;
        reader->text_length = 0;
        TRY(read_attribute(attributes, "lat", &reader->place.latitude, &reader->why));
        TRY(read_attribute(attributes, "lon", &reader->place.longitude, &reader->why));
    } else {
        reader->in_elevation = reader->in_point && below_line == 2 && is_named(name, "ele");
    }
    return TSP_OK;
}

static tsp_result end_element(gpx_reader *reader) {
    reader->in_elevation = false;
    if (reader->depth == reader->line_depth) {
        reader->line_depth = 0;
    } else if (reader->in_point && reader->depth == reader->line_depth + 1) {
        reader->in_point = false;
        reader->text[reader->text_length] = '\0';
        double elevation = NAN;
        TRY(*reader->text ? read_number("ele", reader->text, &elevation, &reader->why) : TSP_OK);
        TRY(tspi_add_gps_point(reader->file, reader->place, elevation, &reader->why));
    }
    return TSP_OK;
}

static void on_start(void *context, const char *name, const char **attributes) {
    gpx_reader *reader = context;
    reader->depth++;
    stop_on_failure(reader, begin_element(reader, name, attributes));
}

static void on_end(void *context, const char *name) {
    (void)name;
    gpx_reader *reader = context;
    /* Expat still ends an empty element whose start has failed. */
    stop_on_failure(reader, reader->failed_line ? TSP_OK : end_element(reader));
    reader->depth--;
}

static void on_text(void *context, const char *text, int length) {
    gpx_reader *reader = context;
    for (int i = 0; reader->in_elevation && i < length; i++) {
        if (!strchr(SPACES, text[i]) && reader->text_length + 1 < sizeof reader->text) {
            reader->text[reader->text_length++] = text[i];
        }
    }
}

tsp_result tspi_read_gpx(tsp_lines *input, gps_lines *file, tsp_error *error) {
    gpx_reader reader = {.parser = XML_ParserCreate(NULL), .file = file};
    if (!reader.parser) {
        return FAIL_NO_MEMORY(error);
    }
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader.parser, on_text);
    /* XML allows nothing before its declaration, but files that were pasted have empty lines. */
    input->start += strspn(input->buffer + input->start, SPACES);
    bool parsed = true;
    char bytes[BUFSIZ];
    for (size_t size = 1; parsed && size > 0;) {
        size = tsp_lines_read(input, bytes, sizeof bytes);
        parsed = XML_Parse(reader.parser, bytes, (int)size, size == 0) == XML_STATUS_OK;
    }
    tsp_result result = TSP_OK;
    if (reader.failed_line) {
        result = FAIL_AT(error, input->path, reader.failed_line, reader.why.result, "%s",
                         reader.why.message);
    } else if (!parsed) {
        result = FAIL_AT(error, input->path, XML_GetCurrentLineNumber(reader.parser),
                         TSP_BAD_FORMAT, "the GPX file is damaged or cut short: %s",
                         XML_ErrorString(XML_GetErrorCode(reader.parser)));
    }
    XML_ParserFree(reader.parser);
    return result;
}
