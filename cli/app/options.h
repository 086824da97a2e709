/* What parsing the options and checking their files share. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include <truespin/app/app.h>

#define MOST_OPTIONS 64

/* Writes an option as --help shows it, such as "--out FILE", and returns `label`. */
static inline const char *label_of(const app_option *option, char *label, size_t size) {
    snprintf(label, size, "%s%s%s%s", option->name ? "--" : "", option->name ? option->name : "",
             option->name && option->value ? " " : "", option->value ? option->value : "");
    return label;
}

void app_check_files(const app_usage *usage);

#endif
