#include "text/lines.h"

#include "base/memory.h"
#include "base/system.h"

#include <errno.h>
#include <string.h>

enum {
    BUFFER_BYTES = 2 * TSP_MAX_LINE_BYTES
};

tsp_result tsp_blame_line(const char *path, size_t line, tsp_result result, tsp_error *error) {
    if (result == TSP_OK) {
        return result;
    }
    const char *cause = (error ? error : tsp_last_error())->message;
    return line ? FAIL(error, result, "%s:%zu: %s", path, line, cause)
                : FAIL(error, result, "%s: %s", path, cause);
}

/* Moves the unread bytes to the front of the buffer, and fills the rest from the file. A NUL
 * follows the last byte. */
static tsp_result refill(tsp_lines *lines, tsp_error *error) {
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    lines->end += fread(lines->buffer + lines->end, 1, BUFFER_BYTES - lines->end, lines->stream);
    lines->buffer[lines->end] = '\0';
    if (ferror(lines->stream)) {
        return FAIL(error, TSP_FILE_ERROR, "%s: cannot be read: %s", lines->path, strerror(errno));
    }
    return TSP_OK;
}

tsp_result tsp_lines_open(tsp_lines *lines, const tsp_host *host, const char *path,
                          tsp_error *error) {
    *lines = (tsp_lines){.host = *host, .ending = ""};
    TRY(tsp_require_host(error, host));
    if (!path || !*path) {
        return FAIL(error, TSP_INVALID, "a file's name is empty");
    }
    bool piped = strcmp(path, "-") == 0;
    lines->path = tsp_copy_text(host, piped ? "standard input" : path);
    lines->buffer = tsp_allocate_raw(host, BUFFER_BYTES + 1, 1);
    if (!lines->path || !lines->buffer) {
        return FAIL_NO_MEMORY(error);
    }
    lines->stream = piped ? tsp_binary_stream(stdin) : tsp_open_file(path, OPEN_READ);
    if (!lines->stream) {
        return FAIL(error, TSP_FILE_ERROR, "%s: cannot be opened: %s", path, strerror(errno));
    }
    tsp_file_status status;
    if (tsp_stream_status(lines->stream, &status) && status.regular) {
        lines->size = (double)status.version.size;
    }
    TRY(refill(lines, error));
    lines->format = tsp_identify_bytes(lines->buffer, lines->end);
    if (strncmp(lines->buffer, "\xef\xbb\xbf", 3) == 0) {
        lines->start = 3; /* a byte-order mark */
    }
    return TSP_OK;
}

tsp_result tsp_lines_next(tsp_lines *lines, char **line, tsp_error *error) {
    size_t length = strcspn(lines->buffer + lines->start, "\r\n");
    /* The byte after a CR must be in the buffer too, to see whether it is an LF. */
    if (lines->start + length + 1 >= lines->end && !feof(lines->stream)) {
        TRY(refill(lines, error));
        length = strcspn(lines->buffer, "\r\n");
    }
    *line = NULL;
    if (lines->start == lines->end) {
        return TSP_OK;
    }
    lines->number++;
    char *stop = lines->buffer + lines->start + length;
    if (length > TSP_MAX_LINE_BYTES) {
        return FAIL_AT(error, lines->path, lines->number, TSP_LIMIT,
                       "the line is longer than the limit of %d bytes", TSP_MAX_LINE_BYTES);
    }
    if (!*stop && lines->start + length < lines->end) {
        return FAIL_AT(
            error, lines->path, lines->number, TSP_BAD_FORMAT,
            "the line holds a NUL byte, as binary files do; save the file as UTF-8 text");
    }
    lines->ending = !*stop ? "" : *stop == '\n' ? "\n" : stop[1] == '\n' ? "\r\n" : "\r";
    *stop = '\0';
    *line = lines->buffer + lines->start;
    lines->length = length;
    length += strlen(lines->ending);
    lines->start += length;
    lines->passed += (double)length;
    return TSP_OK;
}

size_t tsp_lines_read(tsp_lines *lines, void *bytes, size_t size) {
    size_t buffered = lines->end - lines->start;
    if (buffered == 0) {
        return fread(bytes, 1, size, lines->stream);
    }
    size = size < buffered ? size : buffered;
    memcpy(bytes, lines->buffer + lines->start, size);
    lines->start += size;
    return size;
}

void tsp_lines_close(tsp_lines *lines) {
    if (lines->stream && lines->stream != stdin) {
        fclose(lines->stream);
    }
    tsp_release(&lines->host, lines->buffer);
    tsp_release(&lines->host, lines->path);
}
