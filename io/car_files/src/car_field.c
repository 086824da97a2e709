/* Converts one field of a vehicle's definition from text and to text. */
#include "car_files/field.h"

#include "base/memory.h"
#include "text/number.h"
#include "text/settings.h"
#include "text/words.h"

#include <string.h>

_Static_assert(sizeof(tsp_field_text) >= TSP_MAX_LIST * sizeof(tsp_number_text), "a list fits");

tsp_field_text tspi_list_choices(const char *const *choices) {
    tsp_field_text list = {""};
    for (int i = 0; choices[i]; i++) {
        size_t length = strlen(list.text);
        snprintf(list.text + length, sizeof list.text - length, "%s%s",
                 i == 0           ? ""
                 : choices[i + 1] ? ", "
                                  : " or ",
                 choices[i]);
    }
    return list;
}

static tsp_result read_choice(const char *name, const char *text, const char *const *choices,
                              int *choice, tsp_error *error) {
    for (int i = 0; choices[i]; i++) {
        if (tsp_same_word(text, choices[i])) {
            *choice = i;
            return TSP_OK;
        }
    }
    return FAIL(error, TSP_BAD_FORMAT, "%s is \"%.40s\"; it must be %s", name, text,
                tspi_list_choices(choices).text);
}

static tsp_result read_switch(const char *name, const char *text, bool *on, tsp_error *error) {
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true", "0", "1", NULL};
    int word;
    if (*text == '-' || read_choice(name, text, words, &word, NULL) != TSP_OK) {
        return FAIL(error, TSP_BAD_FORMAT, "%s is \"%.40s\"; it must be on or off", name, text);
    }
    *on = word % 2;
    return TSP_OK;
}

static tsp_result read_float(const tsp_field *field, const char *name, const char *text,
                             float *value, tsp_error *error) {
    double number;
    TRY(tspi_read_setting_number(name, text, &number, error));
    /* The limits are floats, so the number is rounded to one before it is compared with them. */
    TRY(tsp_require_range(error, name, fabs(number) < 1e30 ? (float)number : number, field->low,
                          field->high));
    *value = (float)number;
    return TSP_OK;
}

/* Numbers have spaces, semicolons or commas between them. If the list has a space or a semicolon,
 * and no decimal point, then a comma inside a number is its decimal mark. */
static tsp_result read_list(const tsp_field *field, const char *name, const char *text,
                            tsp_list *list, tsp_error *error) {
    bool has_spaces = strpbrk(text, " \t;") != NULL;
    bool has_point = strchr(text, '.') != NULL;
    const char *comma = strchr(text, ',');
    if (!has_spaces && !has_point && comma && comma == strrchr(text, ',')) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "%s is \"%.40s\", which could be one number or two; use a point or a space",
                    name, text);
    }
    const char *gaps = has_spaces && !has_point ? " \t;()[]" : " \t;()[],";
    *list = (tsp_list){0};
    for (const char *at = text + strspn(text, gaps); *at; at += strspn(at, " \t;()[],")) {
        if (list->count == TSP_MAX_LIST) {
            return FAIL(error, TSP_LIMIT, "%s has more than the limit of %d numbers", name,
                        TSP_MAX_LIST);
        }
        size_t length = strcspn(at, gaps);
        char number[TSP_MAX_TYRE_FILE];
        snprintf(number, sizeof number, "%.*s", (int)length - (length && at[length - 1] == ','),
                 at);
        TRY(read_float(field, name, number, &list->values[list->count++], error));
        at += length;
    }
    /* An axle's lists are its curves, which it need not have. */
    bool may_be_empty = field->type == TSP_FIELD_LIST && strstr(field->section, "axle");
    return list->count > 0 || may_be_empty ? TSP_OK
                                           : FAIL(error, TSP_BAD_FORMAT, "%s has no numbers", name);
}

tsp_result tsp_field_parse(const tsp_field *field, const char *text, tsp_vehicle_def *def,
                           tsp_error *error) {
    field_name full = tspi_field_name(field->section, field->key);
    const char *name = full.text;
    void *value = (char *)def + field->offset;
    tsp_list list;
    switch (field->type) {
    case TSP_FIELD_FLOAT:
        return read_float(field, name, text, value, error);
    case TSP_FIELD_INT:
        TRY(read_float(field, name, text, list.values, error));
        if (list.values[0] != floorf(list.values[0])) {
            return FAIL(error, TSP_BAD_FORMAT, "%s is %s; it must be a whole number", name, text);
        }
        *(int *)value = (int)list.values[0];
        return TSP_OK;
    case TSP_FIELD_BOOL:
        return read_switch(name, text, value, error);
    case TSP_FIELD_CHOICE:
        return read_choice(name, text, field->choices, value, error);
    case TSP_FIELD_VEC3:
        TRY(read_list(field, name, text, &list, error));
        if (list.count != 3) {
            return FAIL(error, TSP_BAD_FORMAT, "%s has %d numbers; it must have 3", name,
                        list.count);
        }
        *(tsp_vec3 *)value = tsp_v3(list.values[0], list.values[1], list.values[2]);
        return TSP_OK;
    case TSP_FIELD_LIST:
        TRY(read_list(field, name, text, &list, error));
        *(tsp_list *)value = list;
        return TSP_OK;
    case TSP_FIELD_TEXT:
        break;
    }
    if (strlen(text) >= TSP_MAX_TYRE_FILE) {
        return FAIL(error, TSP_LIMIT, "%s is longer than the limit of %d bytes: %s", name,
                    TSP_MAX_TYRE_FILE - 1, text);
    }
    memset(value, 0, TSP_MAX_TYRE_FILE);
    memcpy(value, text, strlen(text));
    return TSP_OK;
}

static tsp_field_text format_numbers(const float *numbers, int count) {
    tsp_field_text out = {""};
    for (int i = 0; i < count; i++) {
        size_t length = strlen(out.text);
        snprintf(out.text + length, sizeof out.text - length, "%s%s", i ? ", " : "",
                 tsp_format_float(numbers[i]).text);
    }
    return out;
}

static tsp_field_text format_field(const tsp_field *field, const tsp_vehicle_def *def) {
    const void *value = (const char *)def + field->offset;
    const tsp_vec3 *vector = value;
    const tsp_list *list = value;
    const char *word = value;
    switch (field->type) {
    case TSP_FIELD_FLOAT:
        return format_numbers(value, 1);
    case TSP_FIELD_INT:
        return format_numbers(&(float){(float)*(const int *)value}, 1);
    case TSP_FIELD_VEC3:
        return format_numbers((float[]){vector->x, vector->y, vector->z}, 3);
    case TSP_FIELD_LIST:
        return format_numbers(list->values, list->count);
    case TSP_FIELD_BOOL:
        word = *(const bool *)value ? "on" : "off";
        break;
    case TSP_FIELD_CHOICE:
        word = field->choices[*(const int *)value];
        break;
    case TSP_FIELD_TEXT:
        break;
    }
    tsp_field_text out;
    snprintf(out.text, sizeof out.text, "%.*s", TSP_MAX_TYRE_FILE, word);
    return out;
}

void tsp_field_format(const tsp_field *field, const tsp_vehicle_def *def, tsp_field_text *text) {
    *text = format_field(field, def);
}
