/* Changes values in a file of settings, and keeps its comments, order and layout. */
#ifndef KIT_SETTINGS_EDIT_H
#define KIT_SETTINGS_EDIT_H

#include <truespin/car_file.h>

#include <stdio.h>

typedef struct setting_edit {
    char section[32];
    const char *key;
    tsp_field_text value;

    /* tspi_edit_settings() fills these in. */
    size_t line;       /* of the key, or else of its section's last key; 0 if there is neither */
    bool replaces;     /* the file has the key */
    size_t old_length; /* of its value there */
} setting_edit;

/* Copies the file at `path`, which need not exist, to `stream` with the new values. A new key goes
 * at the end of its section, and a new section at the end of the file. */
tsp_result tspi_edit_settings(const char *path, const tsp_host *host, setting_edit *edits,
                              size_t count, FILE *stream, tsp_error *error);

#endif
