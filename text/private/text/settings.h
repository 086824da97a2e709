/* Files of [sections] and `key = value` lines: car files, .tir files and key bindings. */
#ifndef TEXT_SETTINGS_H
#define TEXT_SETTINGS_H

#include "text/lines.h"

typedef struct setting {
    const char *section; /* "" above the first */
    const char *key;
    const char *value; /* without its quotes and its comment */
    size_t line;
} setting;

typedef struct settings_form {
    const char *name;     /* for messages: "a car file" */
    const char *comments; /* each starts a comment, at the start of a line or after a space */
    bool has_tables;      /* lines without "=" are rows of numbers, to be passed over */
    /* Its texts hold until it returns. The reader adds the place to a failure's message. */
    tsp_result (*take)(void *user, const setting *entry, tsp_error *error);
} settings_form;

tsp_result tspi_read_settings(const char *path, const tsp_host *host, const settings_form *form,
                              void *user, tsp_error *error);

/* Reads a number with a decimal point or comma. A failure's message begins with `name`. */
tsp_result tspi_read_setting_number(const char *name, const char *text, double *number,
                                    tsp_error *error);

#endif
