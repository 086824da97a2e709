#include "fields.h"

#include "base/report.h"

#include <truespin/car_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    gd_type type;
    const char *name, *getter;
} TYPES[] = {[TSP_FIELD_FLOAT] = {GD_TYPE(FLOAT), "float", "_get_float"},
             [TSP_FIELD_INT] = {GD_TYPE(INT), "int", "_get_int"},
             [TSP_FIELD_BOOL] = {GD_TYPE(BOOL), "bool", "_get_switch"},
             [TSP_FIELD_CHOICE] = {GD_TYPE(STRING), "String", "_get_word"},
             [TSP_FIELD_VEC3] = {GD_TYPE(VECTOR3), "Vector3", "_get_vector"},
             [TSP_FIELD_LIST] = {GD_TYPE(PACKED_FLOAT32_ARRAY), "PackedFloat32Array", "_get_list"},
             [TSP_FIELD_TEXT] = {GD_TYPE(STRING), "String", "_get_word"}};

static struct {
    field_name *items;
    size_t count;
    _Atomic size_t last_found; /* names are mostly looked for in order */
} names;

field_name field_name_of(const tsp_field *field) {
    field_name name;
    snprintf(name.text, sizeof name.text, "%s_%s", field->section, field->key);
    return name;
}

bool field_find(const tsp_vehicle_def *def, const char *name, tsp_field *field) {
    for (size_t i = 0, start = names.last_found; i < names.count; i++) {
        size_t index = (start + i) % names.count;
        if (strcmp(names.items[index].text, name) == 0) {
            names.last_found = index;
            return tsp_vehicle_field(def, index, field);
        }
    }
    return false;
}

gd_variant field_get(const tsp_field *field, const tsp_vehicle_def *def) {
    const void *at = (const char *)def + field->offset;
    switch (field->type) {
    case TSP_FIELD_FLOAT:
        return gd_from_float(*(const float *)at);
    case TSP_FIELD_INT:
        return gd_from_int(*(const int *)at);
    case TSP_FIELD_CHOICE:
        return gd_from_text(GD_TYPE(STRING), field->choices[*(const int *)at]);
    case TSP_FIELD_TEXT:
        return gd_from_text(GD_TYPE(STRING), at);
    case TSP_FIELD_LIST: {
        const tsp_list *list = at;
        gd_variant numbers = gd_new(TYPES[field->type].type);
        for (int i = 0; i < list->count; i++) {
            gd_call(&numbers, "append", 1, (gd_variant[]){gd_from_float(list->values[i])});
        }
        return numbers;
    }
    default:
        return gd_box(TYPES[field->type].type, at);
    }
}

/* A value as a car file would have it, so that the reader of those can check it. */
static gd_text spell(const tsp_field *field, const gd_variant *value) {
    gd_text out = {""};
    if (field->type == TSP_FIELD_FLOAT) {
        snprintf(out.text, sizeof out.text, "%.9g", gd_to_number(value));
    } else if (field->type == TSP_FIELD_VEC3 || field->type == TSP_FIELD_LIST) {
        int64_t count = field->type == TSP_FIELD_VEC3 ? 3 : gd_size(value);
        for (int i = 0, length = 0; i < count && i <= TSP_MAX_LIST; i++) {
            OWNED item = gd_get(value, gd_from_int(i));
            length += snprintf(out.text + length, sizeof out.text - (size_t)length, "%.9g; ",
                               gd_to_number(&item));
        }
    } else {
        out = gd_to_text(value);
    }
    return out;
}

tsp_result field_set(const tsp_field *field, const gd_variant *value, tsp_vehicle_def *def) {
    OWNED converted = {0};
    if (!gd_convert(value, TYPES[field->type].type, &converted)) {
        return REFUSE(TSP_INVALID, "%s.%s must be of the type %s", field->section, field->key,
                      TYPES[field->type].name);
    }
    gd_text text = spell(field, &converted);
    tsp_vehicle_def changed = *def;
    TRY(tsp_field_parse(field, text.text, &changed, NULL));
    *def = changed;
    return TSP_OK;
}

static uint32_t hint_for(const tsp_field *field, gd_text *hint) {
    if (field->type == TSP_FIELD_CHOICE) {
        for (int i = 0, length = 0; field->choices[i]; i++) {
            length += snprintf(hint->text + length, sizeof hint->text - (size_t)length, "%s%s",
                               i ? "," : "", field->choices[i]);
        }
        return GD_PROPERTY_HINT_ENUM;
    }
    if (field->type == TSP_FIELD_TEXT) {
        *hint = (gd_text){"*.tir"};
        return GD_PROPERTY_HINT_GLOBAL_FILE;
    }
    /* Godot rounds to steps from the range's start, so a wide range would cost digits. */
    const float widest = 1000;
    bool is_number = field->type == TSP_FIELD_FLOAT || field->type == TSP_FIELD_INT;
    if (!is_number || field->high - field->low > widest) {
        return GD_PROPERTY_HINT_NONE;
    }
    int decimals = field->type == TSP_FIELD_INT ? 0 : 4;
    snprintf(hint->text, sizeof hint->text, "%.*f,%.*f,%s", decimals, field->low, decimals,
             field->high, decimals ? "0.0001" : "1");
    return GD_PROPERTY_HINT_RANGE;
}

void fields_register(const gd_class *kind) {
    tsp_vehicle_def def = tsp_default_vehicle_def();
    tsp_field field;
    tsp_field last = {0};
    for (; tsp_vehicle_field(&def, names.count, &field); last = field) {
        size_t index = names.count++;
        names.items = gd_reallocate(names.items, names.count, sizeof *names.items);
        names.items[index] = field_name_of(&field);
        gd_text heading = {""};
        if (strcmp(field.section, last.section) != 0) {
            OWNED section = gd_from_text(GD_TYPE(STRING), field.section);
            OWNED words = gd_call(&section, "capitalize", 0, NULL);
            heading = gd_to_text(&words);
        }
        gd_text hint = {""};
        uint32_t kind_of_hint = hint_for(&field, &hint);
        gd_property property = {
            {TYPES[field.type].type, names.items[index].text, "", kind_of_hint, hint.text},
            "_set_field",
            TYPES[field.type].getter,
            heading.text,
            GD_USAGE_EDITOR};
        field.key = "";
        gd_register_property(kind, &property, field_name_of(&field).text, (int64_t)index);
    }
}

char *fields_describe(void) {
    const size_t most_for_each = 512;
    char *page = gd_reallocate(NULL, names.count, most_for_each);
    tsp_vehicle_def def = tsp_default_vehicle_def();
    tsp_field field;
    for (size_t i = 0, length = 0; tsp_vehicle_field(&def, i, &field); i++) {
        length += (size_t)snprintf(page + length, most_for_each,
                                   "<member name=\"%s\" type=\"%s\" setter=\"\" "
                                   "getter=\"\">%.200s%sIn a car file, this is "
                                   "[code]%s.%.40s[/code].</member>\n",
                                   names.items[i].text, TYPES[field.type].name, field.comment,
                                   field.comment[0] ? ". " : "", field.section, field.key);
    }
    return page;
}

void fields_free(void) {
    free(names.items);
    names.items = NULL;
    names.count = 0;
}
