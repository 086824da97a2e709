#include "text/file_format.h"

#include "base/memory.h"
#include "base/report.h"
#include "base/system.h"
#include "text/words.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SPACES " \t\r\n"
#define FBX_MAGIC "Kaydara FBX Binary  \0\x1a\0"
#define OLDEST_FBX_VERSION 7000

#define EXPORT_AS_WANTED "export it as one"
#define EXPORT_GLTF "export it as glTF"
#define UNPACK "unpack it first"
#define SAVE_UTF8 "save it as UTF-8 text"

static const tsp_file_format OLD_FBX = {FORMAT_FOREIGN, "an FBX file older than version 7",
                                        "export it again as FBX 7 or glTF"};

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

/* Formats that always start with the same bytes. The first match counts. */
static const struct {
    const char *bytes;
    size_t length;
    tsp_file_format format;
} SIGNATURES[] = {
    {SIGNATURE("version https://git-lfs"),
     {FORMAT_FOREIGN, "a Git LFS pointer", "fetch the real file with git lfs pull"}},
    {SIGNATURE("/annex/objects/"),
     {FORMAT_FOREIGN, "a git-annex pointer", "fetch the real file with git annex get"}},
    {SIGNATURE("TSPREPLY"), {FORMAT_REPLAY, "a replay", "use racer --watch, or truespin replay"}},
    {SIGNATURE("PK\3\4"),
     {FORMAT_ZIP, "a ZIP archive or a spreadsheet", "unpack it, or " EXPORT_AS_WANTED}},
    {SIGNATURE("\xd0\xcf\x11\xe0"),
     {FORMAT_FOREIGN, "an Excel spreadsheet or another Office file", EXPORT_AS_WANTED}},
    {SIGNATURE("PAR1\x15"), {FORMAT_FOREIGN, "a Parquet file", EXPORT_AS_WANTED}},
    {SIGNATURE("MATLAB 5.0 MAT"), {FORMAT_FOREIGN, "a MATLAB file", EXPORT_AS_WANTED}},
    {SIGNATURE("SQLite format 3"), {FORMAT_FOREIGN, "an SQLite database", EXPORT_AS_WANTED}},
    {SIGNATURE("\x1f\x8b"), {FORMAT_FOREIGN, "a gzip archive", UNPACK}},
    {SIGNATURE("\x28\xb5\x2f\xfd"), {FORMAT_FOREIGN, "a Zstandard archive", UNPACK}},
    {SIGNATURE("\3757zXZ"), {FORMAT_FOREIGN, "an xz archive", UNPACK}},
    {SIGNATURE("7z\xbc\xaf"), {FORMAT_FOREIGN, "a 7-Zip archive", UNPACK}},
    {SIGNATURE("Rar!\x1a"), {FORMAT_FOREIGN, "a RAR archive", UNPACK}},
    {SIGNATURE("%PDF-"), {FORMAT_FOREIGN, "a PDF document", ""}},
    {SIGNATURE("{\\rtf"), {FORMAT_FOREIGN, "an RTF document", "save it as plain text"}},
    {SIGNATURE("%YAML"), {FORMAT_FOREIGN, "a YAML file, such as a Unity asset", ""}},
    {SIGNATURE("[gd_scene"), {FORMAT_FOREIGN, "a Godot scene", EXPORT_GLTF}},
    {SIGNATURE("[gd_resource"), {FORMAT_FOREIGN, "a Godot resource", EXPORT_GLTF}},
    {SIGNATURE("#usda"), {FORMAT_FOREIGN, "a USD scene", EXPORT_GLTF}},
    {SIGNATURE("PXR-USDC"), {FORMAT_FOREIGN, "a USD scene", EXPORT_GLTF}},
    {SIGNATURE("BLENDER"), {FORMAT_MODEL, "a Blender model", EXPORT_GLTF}},
    {SIGNATURE("glTF"), {FORMAT_MODEL, "a binary glTF model (.glb)", ""}},
    {SIGNATURE("ply\n"), {FORMAT_MODEL, "a PLY model", ""}},
    {SIGNATURE("Kaydara FBX"), {FORMAT_MODEL, "an FBX model", ""}},
    {SIGNATURE("; FBX "), {FORMAT_MODEL, "an FBX model", ""}},
    {SIGNATURE("\x89PNG"), {FORMAT_PICTURE, "a PNG picture", ""}},
    {SIGNATURE("\xff\xd8\xff"), {FORMAT_PICTURE, "a JPEG picture", ""}},
    {SIGNATURE("GIF87a"), {FORMAT_PICTURE, "a GIF picture", ""}},
    {SIGNATURE("GIF89a"), {FORMAT_PICTURE, "a GIF picture", ""}},
    {SIGNATURE("II*\0"), {FORMAT_PICTURE, "a TIFF picture", ""}},
    {SIGNATURE("RIFF"), {FORMAT_PICTURE, "a WebP picture or another RIFF file", ""}},
    {SIGNATURE("\xff\xfe"), {FORMAT_UTF16, "UTF-16 text", SAVE_UTF8}},
    {SIGNATURE("\xfe\xff"), {FORMAT_UTF16, "UTF-16 text", SAVE_UTF8}},
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_old_fbx(const char *head, size_t size) {
    const size_t version_at = sizeof FBX_MAGIC - 1;
    if (size >= version_at + 2 && memcmp(head, FBX_MAGIC, version_at) == 0) {
        const uint8_t *version = (const uint8_t *)head + version_at;
        return (version[0] | version[1] << 8) < OLDEST_FBX_VERSION;
    }
    return starts_with(head, "; FBX 5.") || starts_with(head, "; FBX 6.");
}

static tsp_file_format identify_markup(const char *text) {
    if (strstr(text, "<gpx")) {
        return (tsp_file_format){FORMAT_GPX, "a GPX file", ""};
    }
    if (strstr(text, "<!doctype html") || strstr(text, "<html")) {
        return (tsp_file_format){FORMAT_FOREIGN, "an HTML web page",
                                 "download the raw file, not the page that shows it"};
    }
    if (strstr(text, "<kml")) {
        return (tsp_file_format){FORMAT_XML, "XML (a KML file)", "convert it to GPX or GeoJSON"};
    }
    if (strstr(text, "<collada")) {
        return (tsp_file_format){FORMAT_MODEL, "a COLLADA model", ""};
    }
    return strstr(text, "<svg") ? (tsp_file_format){FORMAT_PICTURE, "an SVG picture", ""}
                                : (tsp_file_format){FORMAT_XML, "XML", ""};
}

/* Tells a JSON object or array from an INI section, which also starts with a bracket. */
static bool is_json(const char *text) {
    if (*text != '{' && *text != '[') {
        return false;
    }
    const char *next = text + 1 + strspn(text + 1, SPACES);
    if (*text == '{') {
        return *next == '"' || *next == '}';
    }
    return *next == '{' || *next == '[' || *next == '"' ||
           next[strspn(next, "+-.0123456789")] == ',';
}

static tsp_file_format identify_json(const char *text) {
    if (strstr(text, "\"coordinates\"") || strstr(text, "\"featurecollection\"") ||
        strstr(text, "\"feature\"")) {
        return (tsp_file_format){FORMAT_GEOJSON, "a GeoJSON file", ""};
    }
    if (strstr(text, "\"accessors\"") || (strstr(text, "\"asset\"") && strstr(text, "\"2.0\""))) {
        return (tsp_file_format){FORMAT_MODEL, "a glTF model", ""};
    }
    return (tsp_file_format){FORMAT_JSON, "JSON", ""};
}

static const char *end_of_line(const char *line) {
    return line + strcspn(line, "\r\n");
}

/* Skips the lines that start with one of `marks`. */
static const char *skip_comments(const char *text, const char *marks) {
    text += strspn(text, SPACES);
    while (*text && strchr(marks, *text)) {
        text = end_of_line(text);
        text += strspn(text, SPACES);
    }
    return text;
}

static size_t count_in_line(const char *line, char wanted) {
    size_t count = 0;
    for (const char *end = end_of_line(line); line < end; line++) {
        count += *line == wanted;
    }
    return count;
}

/* Formats without a signature are told by their first two lines that are not comments. */
static tsp_file_format identify_lines(const char *text) {
    const char *first = skip_comments(text, "#;$!");
    const char *second = skip_comments(end_of_line(first), "#;$!");
    if (*first == '[' && count_in_line(second, '=') > 0) {
        bool tyre = starts_with(first, "[mdi_header]");
        return (tsp_file_format){FORMAT_INI, tyre ? "a .tir tyre file" : "an INI file", ""};
    }
    if (starts_with(first, "mtllib ") || starts_with(second, "v ")) {
        return (tsp_file_format){FORMAT_MODEL, "an OBJ model", ""};
    }
    bool has_sections = *first == '[' || strstr(text, "\n[") || count_in_line(first, '=') > 0;
    for (const char *separator = ",;\t"; *separator && !has_sections; separator++) {
        size_t count = count_in_line(second, *separator);
        if (count > 0 && count_in_line(first, *separator) == count) {
            return (tsp_file_format){FORMAT_TABLE, "a table", ""};
        }
    }
    return (tsp_file_format){FORMAT_TEXT, "plain text", ""};
}

tsp_file_format tsp_identify_bytes(const void *bytes, size_t size) {
    char probe[FORMAT_PROBE_BYTES + 1] = "";
    size = size < FORMAT_PROBE_BYTES ? size : FORMAT_PROBE_BYTES;
    memcpy(probe, bytes, size);
    size_t mark = starts_with(probe, "\xef\xbb\xbf") ? 3 : 0; /* UTF-8's byte-order mark */
    char *head = probe + mark;
    size -= mark;
    if (is_old_fbx(head, size)) {
        return OLD_FBX;
    }
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++) {
        if (size >= SIGNATURES[i].length &&
            memcmp(head, SIGNATURES[i].bytes, SIGNATURES[i].length) == 0) {
            return SIGNATURES[i].format;
        }
    }
    if (strlen(head) < size) {
        return (tsp_file_format){FORMAT_BINARY, "binary data, or UTF-16 text", ""};
    }
    for (char *at = head; *at; at++) {
        *at = ascii_lower(*at);
    }
    /* JSON and XML are still recognised under a // comment or a Markdown fence, so that their own
     * parsers get to name that line. */
    const char *text = skip_comments(head, "/`");
    return *text == '<'    ? identify_markup(text)
           : is_json(text) ? identify_json(text)
                           : identify_lines(text);
}

tsp_file_format tsp_identify_file(const char *path) {
    char head[FORMAT_PROBE_BYTES] = "";
    size_t size = 0;
    bool regular = strcmp(path, "-") != 0 && is_regular_file(path);
    FILE *file = regular ? tsp_open_file(path, OPEN_READ) : NULL;
    if (file) {
        size = fread(head, 1, sizeof head, file);
        fclose(file);
    }
    return tsp_identify_bytes(head, size);
}

tsp_result tsp_refuse_format(const char *path, tsp_file_format format, const char *wanted,
                             tsp_error *error) {
    return FAIL(error, TSP_BAD_FORMAT, "%s: is %s, not %s%s%s", path, format.name, wanted,
                *format.advice ? "; " : "", format.advice);
}
