/* base/system.h and base/output.h for files in memory, so that the package needs no file system.
 * The linker takes these in place of the library's. */
#include "web.h"

#include "base/output.h"
#include "base/report.h"

#include <errno.h>
#include <string.h>

static web_file *files;
static size_t file_count;

void web_set_files(web_file *list, size_t count) {
    files = list;
    file_count = count;
}

/* There are no folders, so only the last part of a path counts. */
static web_file *find_file(const char *path) {
    for (size_t i = 0; i < file_count; i++) {
        if (strcmp(path_name(files[i].name), path_name(path)) == 0) {
            return &files[i];
        }
    }
    errno = ENOENT;
    return NULL;
}

bool tsp_path_status(const char *path, tsp_file_status *status) {
    *status = (tsp_file_status){.regular = find_file(path) != NULL};
    return status->regular;
}

bool tsp_stream_status(FILE *stream, tsp_file_status *status) {
    (void)stream;
    *status = (tsp_file_status){0};
    return false;
}

FILE *tsp_open_file(const char *path, tsp_open_mode mode) {
    web_file *file = find_file(path);
    return !file               ? NULL
           : mode == OPEN_READ ? fmemopen(file->data, file->size, "r")
                               : open_memstream(&file->data, &file->size);
}

FILE *tsp_binary_stream(FILE *stream) {
    return stream;
}

bool tsp_full_path(const char *path, char full[PATH_SIZE]) {
    snprintf(full, PATH_SIZE, "%s", path);
    return find_file(path) != NULL;
}

tsp_result tsp_output_open(tsp_output *output, const char *path, tsp_error *error) {
    *output = (tsp_output){.stream = tsp_open_file(path, OPEN_WRITE), .direct = true};
    snprintf(output->path, sizeof output->path, "%s", path);
    return output->stream ? TSP_OK : FAIL_NO_MEMORY(error);
}

void tsp_output_folder(const tsp_output *output, char folder[PATH_SIZE]) {
    (void)output;
    *folder = '\0';
}

tsp_result tsp_output_check(const tsp_output *output, tsp_error *error) {
    return output->stream && ferror(output->stream) ? FAIL_NO_MEMORY(error) : TSP_OK;
}

tsp_result tsp_output_flush(tsp_output *output, tsp_error *error) {
    if (output->stream) {
        fflush(output->stream);
    }
    return tsp_output_check(output, error);
}

tsp_result tsp_output_reveal(tsp_output *output, tsp_error *error) {
    return tsp_output_flush(output, error);
}

tsp_result tsp_output_commit(tsp_output *output, tsp_error *error) {
    tsp_result result = tsp_output_flush(output, error);
    tsp_output_discard(output);
    return result;
}

void tsp_output_discard(tsp_output *output) {
    if (output->stream) {
        fclose(output->stream);
    }
    output->stream = NULL;
}
