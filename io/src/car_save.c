#include "car_field.h"

#include "base/report.h"
#include "base/output.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum {
    COMMENT_COLUMN = 36
};

typedef struct saving {
    tsp_output output;
    char folder[PATH_MAX]; /* the file's, in full; "" for a pipe */
} saving;

static void write_key(const saving *file, const char *key, const char *value, const char *comment) {
    FILE *stream = file->output.stream;
    const char *quote = !strpbrk(value, ";#\"'") ? "" : strchr(value, '"') ? "'" : "\"";
    int length = fprintf(stream, "%s = %s%s%s", key, quote, value, quote);
    if (*comment) {
        fprintf(stream, "%*s ; %s", length < COMMENT_COLUMN ? COMMENT_COLUMN - length : 0, "",
                comment);
    }
    putc('\n', stream);
}

/* A file in or under the car file's folder is named from there, so the two can move together. */
static const char *shortened(const saving *file, const char *path) {
    size_t length = strlen(file->folder);
    bool inside = length > 0 && strncmp(path, file->folder, length) == 0 && path[length] == '/';
    return inside ? path + length + 1 : path;
}

static void write_model(const saving *file, const tsp_car *car) {
    const tsp_car_hints *hints = &car->hints;
    fputs("\n[model]\n", file->output.stream);
    write_key(file, "file", shortened(file, car->model), "what draws it: glTF, OBJ, FBX; or none");
    if (!*car->model) {
        return;
    }
    write_key(file, "forward", tsp_axis_name(hints->forward), "its nose: +X, -Z and so on, or auto");
    write_key(file, "up", tsp_axis_name(hints->up), "its roof, likewise");
    write_key(file, "scale", isnan(hints->scale) ? "auto" : tsp_format_float(hints->scale).text,
              "m in a unit of the model, or auto");
    write_key(file, "wheels", hints->wheels, "its wheels' nodes; empty to look for them, or none");
}

static void write_fields(const saving *file, const tsp_vehicle_def *vehicle) {
    tsp_field field;
    tsp_field last = {.section = ""};
    for (size_t i = 0; tsp_vehicle_field(vehicle, i, &field); i++) {
        if (!field.used) {
            continue;
        }
        if (strcmp(field.section, last.section) != 0) {
            fprintf(file->output.stream, "\n[%s]\n", field.section);
        }
        field_text value = tspi_spell_field(&field, vehicle);
        write_key(file, field.key, shortened(file, value.text), field.comment);
        last = field;
    }
}

static tsp_result require_storable(const tsp_chassis_def *chassis, const tsp_tyre_def *tyre,
                                   tsp_error *error) {
    if (chassis->shapes) {
        return FAIL(error, TSP_INVALID, "a car file holds a chassis' boxes, not its own shapes");
    }
    if (tyre->model != (*tyre->file ? TSP_TYRE_MAGIC_FORMULA : TSP_TYRE_SIMPLE)) {
        return FAIL(error, TSP_INVALID,
                    "a car file holds a simple tyre with no file, or a Magic Formula with one");
    }
    return TSP_OK;
}

tsp_result tsp_car_save(const tsp_car *car, const char *path, tsp_error *error) {
    const tsp_vehicle_def *vehicle = &car->vehicle;
    TRY(tsp_vehicle_def_check(vehicle, error));
    TRY(require_storable(&vehicle->chassis, &vehicle->tyre, error));
    if (vehicle->hitch.kind != TSP_HITCH_NONE) {
        TRY(require_storable(&vehicle->trailer.chassis, &vehicle->trailer.tyre, error));
    }
    saving file;
    TRY(tsp_output_open(&file.output, path, error));
    char copy[PATH_MAX];
    memcpy(copy, file.output.path, sizeof copy);
    if (file.output.direct || !realpath(dirname(copy), file.folder)) {
        *file.folder = '\0';
    }
    fputs("; A truespin car. +X is left, +Y up and +Z forward.\n\n[car]\n", file.output.stream);
    write_key(&file, "format", tsp_format_number(TSP_CAR_FORMAT, 9).text, "the version of this file");
    write_model(&file, car);
    write_fields(&file, vehicle);
    return tsp_output_commit(&file.output, error);
}
