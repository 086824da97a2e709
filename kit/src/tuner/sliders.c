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

/* Returns the size of the values that a field has when it is used. A field that is 0 stands for
 * another of the same key, if there is one; otherwise the scale comes from its limit. */
static float usual_size(const slider *of, const tsp_vehicle_def *first) {
    float size = fabsf(tspi_slider_value(of, first));
    slider other = {0};
    for (size_t i = 0; size == 0 && tsp_vehicle_field(first, i, &other.field); i++) {
        bool alike =
            other.field.type == TSP_FIELD_FLOAT && strcmp(other.field.key, of->field.key) == 0;
        size = alike ? fabsf(tspi_slider_value(&other, first)) : 0;
    }
    return size > 0 ? size : sqrtf(fminf(of->field.high, 1e8F)) / REACH;
}

static void set_ends(slider *of, const tsp_vehicle_def *first) {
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
        float reach = REACH * usual_size(of, first);
        reach = field->low < 0 ? fmaxf(reach, 1) : reach;
        of->low = fmaxf(field->low, -reach);
        of->high = fminf(field->high, fmaxf(reach, of->low + reach));
    }
}

bool tspi_find_slider(const tsp_tuner *tuner, const tsp_vehicle_def *def, int index,
                      slider *found) {
    for (size_t i = 0; index >= 0 && tsp_vehicle_field(def, i, &found->field); i++) {
        if (!found->field.used || strcmp(found->field.section, tuner->section) != 0) {
            continue;
        }
        found->part = index;
        found->parts = count_parts(&found->field, def);
        if (index < found->parts) {
            set_ends(found, &tuner->first);
            return true;
        }
        index -= found->parts;
    }
    return false;
}
