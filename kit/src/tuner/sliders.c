/* Makes sliders from the table of a vehicle's fields. */
#include "sliders.h"

/* A slider reaches this many times the value that it began with. */
#define REACH 3
/* A field whose legal values span no more than this has them all on its slider. */
#define NARROW_SPAN 2

static int count_parts(const tsp_field *field, const tsp_vehicle_def *def) {
    const tsp_list *list = (const void *)((const char *)def + field->offset);
    return field->type == TSP_FIELD_LIST   ? list->count
           : field->type == TSP_FIELD_VEC3 ? 3
                                           : field->type != TSP_FIELD_TEXT;
}

static size_t offset_of(const slider *of) {
    size_t first = of->field.type == TSP_FIELD_LIST ? offsetof(tsp_list, values) : 0;
    return of->field.offset + first + (size_t)of->part * sizeof(float);
}

float tspi_slider_value(const slider *of, const tsp_vehicle_def *def) {
    const void *place = (const char *)def + offset_of(of);
    if (is_continuous(of)) {
        return *(const float *)place;
    }
    return (float)(of->field.type == TSP_FIELD_BOOL ? *(const bool *)place : *(const int *)place);
}

void tspi_slider_set(const slider *of, tsp_vehicle_def *def, float value) {
    void *place = (char *)def + offset_of(of);
    if (is_continuous(of)) {
        *(float *)place = clamp(value, of->field.low, of->field.high);
    } else if (of->field.type == TSP_FIELD_BOOL) {
        *(bool *)place = value >= 0.5F;
    } else {
        *(int *)place = (int)lroundf(clamp(value, of->low, of->high));
    }
}

/* Returns the largest magnitude among a field's numbers. */
static float largest_part(const tsp_field *field, const tsp_vehicle_def *def) {
    float size = 0;
    for (slider of = {.field = *field}; of.part < count_parts(field, def); of.part++) {
        size = fmaxf(size, fabsf(tspi_slider_value(&of, def)));
    }
    return size;
}

/* Returns how far from 0 a field's sliders go. A field that is 0 stands for another of the same
 * key, if there is one; otherwise its limit gives the scale. */
static float reach_of(const tsp_field *field, const tsp_vehicle_def *first) {
    float size = largest_part(field, first);
    tsp_field other;
    for (size_t i = 0; size == 0 && tsp_vehicle_field(first, i, &other); i++) {
        size = strcmp(other.key, field->key) == 0 ? largest_part(&other, first) : 0;
    }
    return size > 0 ? REACH * size : sqrtf(fminf(field->high, 1e8F));
}

void tspi_list_fields(tsp_tuner *tuner) {
    if (tuner->field_count > 0 && strcmp(tuner->fields[0].section, tuner->section) == 0) {
        return;
    }
    tuner->field_count = 0;
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(&tuner->first, i, &field); i++) {
        if (strcmp(field.section, tuner->section) == 0 && tuner->field_count < TSP_TUNER_FIELDS) {
            tuner->reaches[tuner->field_count] = reach_of(&field, &tuner->first);
            tuner->fields[tuner->field_count++] = field;
        }
    }
}

static void set_ends(slider *of, float reach) {
    const tsp_field *field = &of->field;
    of->low = field->low;
    of->high = field->high;
    if (field->type == TSP_FIELD_BOOL || field->type == TSP_FIELD_CHOICE) {
        int last = 1;
        while (field->type == TSP_FIELD_CHOICE && field->choices[last + 1]) {
            last++;
        }
        of->low = 0;
        of->high = (float)last;
    } else if (is_continuous(of) && field->high - field->low > NARROW_SPAN) {

        reach = field->low < 0 ? fmaxf(reach, 1) : reach;
        of->low = fmaxf(field->low, -reach);
        of->high = fminf(field->high, fmaxf(reach, of->low + reach));
    }
}

int tspi_count_sliders(const tsp_tuner *tuner, const tsp_vehicle_def *def) {
    int count = 0;
    for (int i = 0; i < tuner->field_count; i++) {
        count += count_parts(&tuner->fields[i], def);
    }
    return count;
}

bool tspi_find_slider(const tsp_tuner *tuner, const tsp_vehicle_def *def, int index,
                      slider *found) {
    for (int i = 0; index >= 0 && i < tuner->field_count; i++) {
        int parts = count_parts(&tuner->fields[i], def);
        if (index < parts) {
            *found = (slider){.field = tuner->fields[i], .part = index};
            set_ends(found, tuner->reaches[i]);
            return true;
        }
        index -= parts;
    }
    return false;
}
