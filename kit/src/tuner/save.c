/* Saves a tuned car. In a file that exists, only the values that were tuned change. */
#include "sliders.h"

#include "settings_edit.h"

#include "base/output.h"

/* In a file of format 1 a new key can change others, which then have to be written too. */
#define MAX_ROUNDS 4

typedef struct car_edits {
    tsp_car_def reading;
    setting_edit *items;
    size_t count, capacity;
} car_edits;

static bool differs(const tsp_field *field, const tsp_vehicle_def *a, const tsp_vehicle_def *b,
                    tsp_field_text *of_a) {
    tsp_field_text of_b;
    tsp_field_format(field, a, of_a);
    tsp_field_format(field, b, &of_b);
    return strcmp(of_a->text, of_b.text) != 0;
}

/* Adds an edit for each field in use that `found` does not have as `wanted` has it. */
static tsp_result add_edits(car_edits *edits, const tsp_vehicle_def *wanted,
                            const tsp_vehicle_def *found, tsp_error *error) {
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(wanted, i, &field); i++) {
        setting_edit edit = {.key = field.key};
        if (field.used && differs(&field, wanted, found, &edit.value)) {
            if (!RESERVE(&edits->reading.host, edits->items, edits->capacity, edits->count + 1)) {
                return FAIL_NO_MEMORY(error);
            }
            memcpy(edit.section, field.section, sizeof edit.section);
            edits->items[edits->count++] = edit;
        }
    }
    return TSP_OK;
}

/* Writes the edited file beside the old one, and reads it back. It takes the old one's place only
 * if it gives `wanted`; otherwise more edits are added. */
static tsp_result try_edits(car_edits *edits, const char *path, const tsp_vehicle_def *wanted,
                            tsp_error *error) {
    size_t count = edits->count;
    tsp_output output;
    tsp_car read;
    TRY(tsp_output_open(&output, path, error));
    tsp_result result =
        tspi_edit_settings(path, &edits->reading.host, edits->items, count, output.stream, error);
    result = result ? result : tsp_output_reveal(&output, error);
    result = result ? result : tsp_output_flush(&output, error);
    result = result ? result : tsp_car_load(output.aside, &edits->reading, &read, error);
    result = result ? result : add_edits(edits, wanted, &read.vehicle, error);
    if (result == TSP_OK && edits->count == count) {
        return tsp_output_commit(&output, error);
    }
    tsp_remove_file(output.aside);
    tsp_output_discard(&output);
    return result;
}

/* Gives a file the fields of `tuned` that differ from `untuned`, or all of them if that is NULL. */
static tsp_result update_file(car_edits *edits, const char *path, const tsp_vehicle_def *tuned,
                              const tsp_vehicle_def *untuned, tsp_error *error) {
    tsp_car stored;
    TRY(tsp_car_load(path, &edits->reading, &stored, error));
    tsp_vehicle_def wanted = untuned ? stored.vehicle : *tuned;
    tsp_field field;
    for (size_t i = 0; untuned && tsp_vehicle_field(tuned, i, &field); i++) {
        tsp_field_text value;
        if (differs(&field, tuned, untuned, &value)) {
            TRY(tsp_field_parse(&field, value.text, &wanted, error));
        }
    }
    TRY(add_edits(edits, &wanted, &stored.vehicle, error));
    size_t written = 0;
    for (int round = 0; round < MAX_ROUNDS && written < edits->count; round++) {
        written = edits->count;
        TRY(try_edits(edits, path, &wanted, error));
    }
    return written == edits->count ? TSP_OK
                                   : FAIL(error, TSP_INVALID, "%s: cannot hold %s.%s", path,
                                          edits->items[written].section, edits->items[written].key);
}

/* A car that has no car file gets the first free name of NAME.ini, NAME-2.ini and so on. */
static void choose_file(tsp_tuner *tuner, const char *source) {
    if (is_regular_file(source) && !tsp_is_model_path(source)) {
        snprintf(tuner->file, sizeof tuner->file, "%s", source);
        return;
    }
    const char *name = *source ? path_name(source) : "car";
    int length = (int)(strlen(name) - strlen(path_ending(name)));
    snprintf(tuner->file, sizeof tuner->file, "%.*s.ini", length, name);
    for (int number = 2; path_exists(tuner->file); number++) {
        snprintf(tuner->file, sizeof tuner->file, "%.*s-%d.ini", length, name, number);
    }
}

tsp_result tspi_save_tuned_car(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car,
                               tsp_error *error) {
    if (!*tuner->file) {
        choose_file(tuner, car->source);
    }
    const char *path = tuner->path ? tuner->path : tuner->file;
    car_edits edits = {.reading = tsp_default_car_def()};
    edits.reading.host = loop->host;
    tsp_result result = is_regular_file(path)
                            ? update_file(&edits, path, &car->file.vehicle,
                                          tuner->path ? NULL : &tuner->saved, error)
                            : tsp_car_save(&car->file, path, error);
    tsp_release(&loop->host, edits.items);
    TRY(result);
    tuner->saved = tuner->path ? tuner->saved : car->file.vehicle;
    tsp_drawn_car_file_changed(car); /* so that the game does not take it for an edit */
    tsp_loop_notify(loop, "Saved as %s", path);
    return TSP_OK;
}
