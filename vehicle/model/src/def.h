/* The private functions on definitions. */
#ifndef VEHICLE_DEF_H
#define VEHICLE_DEF_H

#include "vehicle_model/def.h"

/* The opposite of tsp_vehicle_def_trailer(). */
tsp_trailer_def tspi_vehicle_as_trailer(const tsp_vehicle_def *def);

/* Fails for NULL, and for a definition without its stamp. */
tsp_result tspi_require_def(const tsp_vehicle_def *def, tsp_error *error);

/* Check that numbers are in their ranges: all that are used, or those of one part. */
tsp_result tspi_fields_check(const tsp_vehicle_def *def, tsp_error *error);
tsp_result tspi_hitch_check(const tsp_hitch_def *def, tsp_error *error);
tsp_result tspi_assist_check(const tsp_assist_def *def, tsp_error *error);

/* A place in the table of fields. Zeros are the place before the first. */
typedef struct field_place {
    uint32_t index; /* as for tsp_vehicle_field(), plus 1 */
    size_t offset;
    tsp_field_type type;
    size_t section, row;
    int number; /* of the section, if it is repeated */
} field_place;

/* Moves to the next field, far quicker than tsp_vehicle_field(). Returns false past the last. */
bool tspi_next_field(field_place *place);
bool tspi_field_is_used(const tsp_vehicle_def *def, field_place place);

/* differences.c */

/* Whether `to` has another value in a field, or uses it while `from` does not. */
bool tspi_field_differs(const tsp_vehicle_def *from, const tsp_vehicle_def *to, field_place field);

/* Writes the index and value of each such field, unless `words` is NULL. Returns their length. */
size_t tspi_list_differences(const tsp_vehicle_def *from, const tsp_vehicle_def *to,
                             uint32_t *words);

/* Gives `def` the fields of `from` with `count` such words applied. Returns false if they are not
 * well formed. */
bool tspi_apply_differences(tsp_vehicle_def *def, const tsp_vehicle_def *from, const void *bytes,
                            size_t count);

#endif
