/* The fields of a definition, as Godot's properties: `chassis.mass` is `chassis_mass`. */
#ifndef GODOT_FIELDS_H
#define GODOT_FIELDS_H

#include "class.h"

#include <truespin/vehicle_def.h>

typedef struct field_name {
    char text[80];
} field_name;

field_name field_name_of(const tsp_field *field);

/* Finds a field by its property's name. */
bool field_find(const tsp_vehicle_def *def, const char *name, tsp_field *field);

gd_variant field_get(const tsp_field *field, const tsp_vehicle_def *def);

/* Checks the value's type and range. A failure changes nothing. */
tsp_result field_set(const tsp_field *field, const gd_variant *value, tsp_vehicle_def *def);

/* Adds a property for each field, through the class's methods _set_field() and _get_…(). */
void fields_register(const gd_class *kind);

/* The help of those properties, to be freed. */
char *fields_describe(void);

void fields_free(void);

#endif
