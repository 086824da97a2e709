/* Recognises a file's format from its first bytes, so that a reader can say what it was given. */
#ifndef TEXT_FILE_FORMAT_H
#define TEXT_FILE_FORMAT_H

#include <truespin/result.h>

#include <stddef.h>

/* How many bytes at the start of a file are looked at. */
#define FORMAT_PROBE_BYTES 4096

typedef enum tsp_format_kind {
    FORMAT_TEXT,   /* text of no known format; also a file that is empty or cannot be read */
    FORMAT_BINARY, /* it has NUL bytes, but no known signature */
    FORMAT_UTF16,
    FORMAT_TABLE,
    FORMAT_INI, /* car files and .tir files too */
    FORMAT_JSON,
    FORMAT_GEOJSON,
    FORMAT_XML,
    FORMAT_GPX,
    FORMAT_ZIP,   /* some model formats are ZIP files */
    FORMAT_MODEL, /* glTF, FBX 7, OBJ, PLY or COLLADA */
    FORMAT_REPLAY,
    FORMAT_PICTURE,
    FORMAT_FOREIGN /* nothing of ours reads it: a Git LFS pointer, a web page, an archive… */
} tsp_format_kind;

typedef struct tsp_file_format {
    tsp_format_kind kind;
    const char *name;   /* "a Git LFS pointer" */
    const char *advice; /* what the user can do about it, or "" */
} tsp_file_format;

/* The format of a file that starts with these bytes. */
tsp_file_format tsp_identify_bytes(const void *bytes, size_t size);

/* The format of a regular file. Pipes and "-" are left unread, and count as FORMAT_TEXT. */
tsp_file_format tsp_identify_file(const char *path);

/* Fails with TSP_BAD_FORMAT and "path: is a PNG picture, not a model; advice". `wanted` is what the
 * reader takes, such as "a model". */
tsp_result tsp_refuse_format(const char *path, tsp_file_format format, const char *wanted,
                             tsp_error *error);

#endif
