/* The files of a model, and how Assimp is given them. */
#include "store.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/report.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static tsp_result check_file(const char *path, size_t *size, tsp_error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return FAIL(error, TSP_FILE_ERROR, "%s: %s", path, strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return FAIL(error, TSP_FILE_ERROR, "%s: is not a plain file", path);
    }
    if (status.st_size > TSP_MAX_MODEL_BYTES) {
        return FAIL(error, TSP_LIMIT, "%s: is larger than the limit of %d MB", path,
                    TSP_MAX_MODEL_BYTES >> 20);
    }
    *size = (size_t)status.st_size;
    return TSP_OK;
}

tsp_result tspi_read_model_file(const tsp_host *host, const char *path, file_bytes *bytes,
                                tsp_error *error) {
    size_t size;
    TRY(check_file(path, &size, error));
    uint8_t *data = tsp_allocate_raw(host, size + 1, 1);
    if (!data) {
        return FAIL_NO_MEMORY(error);
    }
    FILE *file = fopen(path, "rb");
    bool whole = file && fread(data, 1, size, file) == size;
    tsp_result result =
        whole ? TSP_OK : FAIL(error, TSP_FILE_ERROR, "%s: %s", path, strerror(errno));
    if (file) {
        fclose(file);
    }
    if (whole) {
        data[size] = 0;
        *bytes = (file_bytes){data, size};
    } else {
        tsp_release(host, data);
    }
    return result;
}

/* Undoes a URI's %20 and Windows' backslashes. */
static void tidy_name(const char *name, char tidy[PATH_SIZE]) {
    size_t length = 0;
    for (; *name && length + 1 < PATH_SIZE; name++) {
        char letter = *name;
        if (letter == '%' && isxdigit((uint8_t)name[1]) && isxdigit((uint8_t)name[2])) {
            letter = (char)strtol((char[]){name[1], name[2], 0}, NULL, 16);
            name += 2;
        }
        tidy[length++] = letter == '\\' ? '/' : letter;
    }
    tidy[length] = 0;
}

/* Gives the last part of `path` the letter case that it has in its folder. */
static void match_case(char *path) {
    char folder[PATH_SIZE + 1];
    size_t length = path_folder_length(path);
    snprintf(folder, sizeof folder, "%.*s.", (int)length, path);
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strcasecmp(entry->d_name, path + length) == 0) {
            memcpy(path + length, entry->d_name, strlen(entry->d_name));
        }
    }
    closedir(listing);
}

static bool is_file(char *path) {
    size_t size;
    if (check_file(path, &size, NULL) != TSP_OK) {
        match_case(path);
    }
    return check_file(path, &size, NULL) == TSP_OK;
}

static void tell_of(const model_store *store, const char *path) {
    if (store->on_file) {
        store->on_file(store->memory.host.user, path);
    }
}

bool tspi_find_beside(const model_store *store, const char *name, char found[PATH_SIZE]) {
    const char *model_path = store->model.path;
    char tidy[PATH_SIZE];
    tidy_name(name, tidy);
    const char *bare = tidy + path_folder_length(tidy);
    const char *tries[][2] = {
        {"", name}, {"", tidy}, {"", bare}, {"textures/", bare}, {"Textures/", bare}};
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        int folder = tries[i][1][0] == '/' ? 0 : (int)path_folder_length(model_path);
        int length =
            snprintf(found, PATH_SIZE, "%.*s%s%s", folder, model_path, tries[i][0], tries[i][1]);
        if (length < PATH_SIZE && is_file(found)) {
            tell_of(store, found);
            return true;
        }
    }
    return false;
}

/* Assimp reads the model itself from memory, and the files that it names from beside it. */
typedef struct source {
    const model_store *store;
    file_bytes bytes;
} source;

static FILE *stream_of(struct aiFile *file) {
    return (FILE *)file->UserData;
}

static size_t read_stream(struct aiFile *file, char *into, size_t size, size_t count) {
    return fread(into, size, count, stream_of(file));
}

static size_t tell_stream(struct aiFile *file) {
    return (size_t)ftell(stream_of(file));
}

static aiReturn seek_stream(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int from = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(stream_of(file), (long)offset, from) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

static size_t size_stream(struct aiFile *file) {
    size_t place = tell_stream(file);
    seek_stream(file, 0, aiOrigin_END);
    size_t size = tell_stream(file);
    seek_stream(file, place, aiOrigin_SET);
    return size;
}

static FILE *open_named(const source *from, const char *name) {
    const char *path = from->store->model.path;
    if (strcmp(name, path) == 0) {
        return fmemopen(from->bytes.data, from->bytes.size, "r");
    }
    size_t folder = path_folder_length(path);
    const char *relative = strncmp(name, path, folder) == 0 ? name + folder : name;
    char found[PATH_SIZE];
    return tspi_find_beside(from->store, relative, found) ? fopen(found, "rb") : NULL;
}

/* The aiFile is on Assimp's heap, as its failure could not be told from a missing file. */
static struct aiFile *open_stream(struct aiFileIO *files, const char *name, const char *mode) {
    FILE *stream = mode[0] == 'r' ? open_named((const source *)files->UserData, name) : NULL;
    struct aiFile *file = stream ? malloc(sizeof *file) : NULL;
    if (file) {
        *file = (struct aiFile){.ReadProc = read_stream,
                                .TellProc = tell_stream,
                                .FileSizeProc = size_stream,
                                .SeekProc = seek_stream,
                                .UserData = (aiUserData)stream};
    } else if (stream) {
        fclose(stream);
    }
    return file;
}

static void close_stream(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    fclose(stream_of(file));
    free(file);
}

/* Assimp finds nothing in UTF-16 text, and says nothing. */
static tsp_result to_utf8(source *from, tsp_error *error) {
    const tsp_host *host = &from->store->memory.host;
    size_t room = 2 * from->bytes.size;
    char *text = tsp_allocate_raw(host, room + 1, 1);
    if (!text) {
        return FAIL_NO_MEMORY(error);
    }
    char *end = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    iconv(converter, &(char *){(char *)from->bytes.data}, &from->bytes.size, &end, &room);
    iconv_close(converter);
    *end = 0;
    bool whole = from->bytes.size == 0;
    tsp_release(host, from->bytes.data);
    from->bytes = (file_bytes){(uint8_t *)text, (size_t)(end - text)};
    return whole ? TSP_OK
                 : FAIL(error, TSP_BAD_FORMAT, "%s: is damaged UTF-16", from->store->model.path);
}

static uint64_t count_vertices(const struct aiScene *scene, const struct aiNode *node) {
    uint64_t count = 0;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        count += scene->mMeshes[node->mMeshes[i]]->mNumVertices;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count += count_vertices(scene, node->mChildren[i]);
    }
    return count;
}

static tsp_result import(model_store *store, source *from, tsp_error *error) {
    const char *path = store->model.path;
    if (from->bytes.size <= 2) {
        return FAIL(error, TSP_BAD_FORMAT, "%s: is empty", path);
    }
    const uint8_t *mark = from->bytes.data;
    if (mark[0] >= 0xFE && (mark[0] ^ mark[1]) == 1) {
        TRY(to_utf8(from, error));
    }
    uint64_t corners = 0;
    TRY(path_ends_in(path, ".fbx")   ? tspi_check_fbx(store, from->bytes, &corners, error)
        : path_ends_in(path, ".obj") ? tspi_check_obj(path, from->bytes, error)
        : path_ends_in(path, ".dae") ? tspi_check_collada(path, (char *)from->bytes.data, error)
                                     : tspi_prepare_gltf(store, &from->bytes, error));
    struct aiFileIO files = {open_stream, close_stream, (aiUserData)from};
    store->scene = aiImportFileEx(path, aiProcess_Triangulate | aiProcess_GlobalScale, &files);
    if (!store->scene || !store->scene->mRootNode) {
        const char *cause = store->scene ? "it has no scene" : aiGetErrorString();
        if (strcmp(cause, "std::bad_alloc") == 0) {
            return FAIL_NO_MEMORY(error);
        }
        return FAIL(error, TSP_BAD_FORMAT, "%s: cannot be read as a model: %.*s", path,
                    (int)strcspn(cause, "\r\n"), cause);
    }
    /* Assimp makes a vertex of each corner in FBX, and says nothing of a mesh that it gives up. */
    if (corners > 0 && count_vertices(store->scene, store->scene->mRootNode) < corners) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "%s: has a mesh that is damaged, or too large for the memory", path);
    }
    return TSP_OK;
}

tsp_result tspi_import_scene(model_store *store, tsp_error *error) {
    size_t size;
    TRY(check_file(store->model.path, &size, error));
    TRY(tspi_check_header(store->model.path, size, error));
    tell_of(store, store->model.path);
    source from = {.store = store};
    TRY(tspi_read_model_file(&store->memory.host, store->model.path, &from.bytes, error));
    tsp_result result = import(store, &from, error);
    tsp_release(&store->memory.host, from.bytes.data);
    return result;
}

bool tsp_is_model_path(const char *path) {
    /* Assimp claims these too, for formats that nobody means by them. */
    return !path_ends_in(path, ".xml") && !path_ends_in(path, ".raw") &&
           aiIsExtensionSupported(path_ending(path)) == AI_TRUE;
}
