/* Checks the files that options name, so that no output overwrites an input or another output. */
#include "options.h"

#include "base/memory.h"
#include "base/output.h"

#include <string.h>

/* Which file a path names: its inode, or for a new one its folder's inode and its own name. */
typedef struct file_identity {
    bool known;
    tsp_file_status status;
    const char *name;
} file_identity;

typedef struct output_file {
    const char *option;
    const char *path;
    file_identity file;
} output_file;

/* The outputs that app_parse() found, kept for app_protect_input(). */
static output_file outputs[MOST_OPTIONS];
static size_t output_count;
static const char *program;

static file_identity identify_file(const char *path, app_kind kind) {
    file_identity file = {.name = ""};
    bool redirected = kind == APP_INPUT && app_is_piped(path);
    if (redirected ? tsp_stream_status(stdin, &file.status) : tsp_path_status(path, &file.status)) {
        file.known = file.status.regular;
    } else if (kind == APP_OUTPUT) {
        char folder[PATH_SIZE];
        file.name = path_name(path);
        file.known = tsp_path_status(path_folder(path, folder), &file.status);
    }
    return file;
}

/* Ends the program if the file is one of the outputs. `role` says what else it is. */
static void refuse_overwriting(file_identity file, const char *role) {
    for (size_t i = 0; file.known && i < output_count; i++) {
        const file_identity *written = &outputs[i].file;
        if (written->known && is_same_file(&file.status, &written->status) &&
            is_same_name(file.name, written->name)) {
            app_fail("%s: --%s would overwrite %s, which is also %s", program, outputs[i].option,
                     outputs[i].path, role);
        }
    }
}

void app_protect_input(void *user, const char *path) {
    (void)user;
    refuse_overwriting(identify_file(path, APP_INPUT), "a file of the car or of a model");
}

/* Refuses an SVG output that is named as another kind of picture, which no viewer would open. */
static void require_svg_name(const app_usage *usage, const app_option *output) {
    static const char *const others[] = {".png", ".jpg", ".jpeg", ".pdf"};
    const char *path = *(const char **)output->target;
    bool drawn = strstr(output->value, ".svg");
    for (size_t i = 0; drawn && i < COUNT_OF(others); i++) {
        if (path_ends_in(path, others[i])) {
            app_fail("%s: --%s writes SVG, so %s must end in .svg", usage->name, output->name,
                     path);
        }
    }
}

/* Checks each file of that kind against the outputs so far. */
static void check_files(const app_usage *usage, app_kind kind) {
    for (const app_option *option = usage->options; option->target; option++) {
        const char *path = option->kind == kind ? *(const char **)option->target : NULL;
        if (!path) {
            continue;
        }
        char label[64];
        file_identity file = identify_file(path, kind);
        refuse_overwriting(file, label_of(option, label, sizeof label));
        if (kind == APP_OUTPUT) {
            require_svg_name(usage, option);
            outputs[output_count++] = (output_file){option->name, path, file};
        }
    }
}

void app_check_files(const app_usage *usage) {
    program = usage->name;
    output_count = 0;
    check_files(usage, APP_OUTPUT);
    check_files(usage, APP_INPUT);
}

bool app_is_piped(const char *path) {
    return path && strcmp(path, "-") == 0;
}

void app_require_shot_path(const char *path) {
    if (app_is_piped(path) || (*path_ending(path) && !path_ends_in(path, ".png"))) {
        app_fail("%s: --shot writes a PNG file, so the name must end in .png", path);
    }
    tsp_file_status status;
    if (!tsp_path_status(path, &status) || !status.pipe) { /* a pipe can be opened only once */
        tsp_output output;
        tsp_error error;
        app_require(tsp_output_open(&output, path, &error), &error);
        tsp_output_discard(&output);
    }
}

const char *app_file_name(const char *path) {
    return path_name(path);
}
