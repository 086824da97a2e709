#include "text/settings.h"

#include "text/number.h"

#include <ini.h>
#include <string.h>

static const char SPACES[] = " \t";

/* inih cuts lines at 200 bytes and joins indented lines, and those rules can only be changed for
 * the whole process. So inih gets a stub of each line, up to the "=", and the value is taken from
 * the line itself. */
typedef struct settings_reader {
    tsp_lines lines;
    const settings_form *form;
    void *user;
    const char *value; /* of the line that inih has */
    tsp_result result;
    tsp_error *error;
} settings_reader;

/* Takes the quotes off a value that has both. Between them, two stand for one. */
static bool unquote(char *text) {
    char quote = *text;
    if ((quote != '"' && quote != '\'') || !strchr(text + 1, quote)) {
        return false;
    }
    for (const char *at = text + 1; *at && (*at != quote || *++at == quote); at++) {
        *text++ = *at;
    }
    *text = '\0';
    return true;
}

/* Strips the spaces, the quotes and the trailing comment from a value, in place. */
static char *clean_value(char *text, const char *comments) {
    text += strspn(text, SPACES);
    if (unquote(text)) {
        return text;
    }
    char *end = text;
    for (char *at = text; *at; at++) {
        /* "$" needs no space before it: it is in no number, and .tir files have it so. */
        if (strchr(comments, *at) && (at == text || at != end || *at == '$')) {
            break;
        }
        end = strchr(SPACES, *at) ? end : at + 1;
    }
    *end = '\0';
    return text;
}

/* Copies the part of a line that inih is to parse: a section, a key and its "=", or nothing. */
static tsp_result make_stub(settings_reader *file, char *line, char *stub, size_t size) {
    /* Text copied from a web page has no-break spaces. In quotes they may be part of a path. */
    const char *quote = line + strcspn(line, "\"");
    for (char *at = line; (at = strstr(at, "\xc2\xa0")) && at < quote;) {
        at[0] = at[1] = ' ';
    }
    line += strspn(line, SPACES);
    *stub = '\0';
    if (file->lines.number > TSP_MAX_INI_LINES) {
        return FAIL(file->error, TSP_LIMIT, "the file is longer than the limit of %d lines",
                    TSP_MAX_INI_LINES);
    }
    if (strchr(file->form->comments, *line) || strncmp(line, "```", 3) == 0) {
        return TSP_OK;
    }
    size_t length = strcspn(line, *line == '[' ? "]" : "=:");
    if (line[length] && length + 3 < size) {
        memcpy(stub, line, length + 1);
        stub[length + 1] = '\0';
        file->value = clean_value(line + length + 1, file->form->comments);
    } else if (*line == '[' || !file->form->has_tables) {
        return FAIL(file->error, TSP_BAD_FORMAT,
                    "\"%.40s\" is neither a [section] nor key = value; a comment starts with %c",
                    line, file->form->comments[0]);
    }
    return TSP_OK;
}

/* Puts the file and the line before a failure's message. */
static tsp_result add_place(const settings_reader *file, tsp_result result) {
    return tsp_blame_line(file->lines.path, file->lines.number, result, file->error);
}

/* inih's callback for reading a line. */
static char *next_line(char *stub, int size, void *user) {
    settings_reader *file = user;
    char *line = NULL;
    if (file->result == TSP_OK) {
        file->result = tsp_lines_next(&file->lines, &line, file->error);
    }
    if (file->result == TSP_OK && line) {
        file->result = add_place(file, make_stub(file, line, stub, (size_t)size));
    }
    return file->result == TSP_OK && line ? stub : NULL;
}

/* inih's callback for each key. */
static int on_key(void *user, const char *section, const char *key, const char *value) {
    (void)value;
    settings_reader *file = user;
    setting entry = {section, key, file->value, file->lines.number};
    file->result = add_place(file, file->form->take(file->user, &entry, file->error));
    return 1;
}

tsp_result tspi_read_settings(const char *path, const tsp_host *host, const settings_form *form,
                              void *user, tsp_error *error) {
    settings_reader file = {.form = form, .user = user, .error = error};
    file.result = tsp_lines_open(&file.lines, host, path, error);
    tsp_file_format format = file.lines.format;
    if (file.result == TSP_OK && format.kind != FORMAT_TEXT && format.kind != FORMAT_INI) {
        file.result = tsp_refuse_format(file.lines.path, format, form->name, error);
    }
    int bad_line = ini_parse_stream(next_line, &file, on_key, &file);
    if (bad_line > 0 && file.result == TSP_OK) {
        file.result = FAIL_AT(error, file.lines.path, (size_t)bad_line, TSP_BAD_FORMAT,
                              "the line is neither a [section] nor key = value");
    }
    tsp_lines_close(&file.lines);
    return file.result;
}

tsp_result tspi_read_setting_number(const char *name, const char *text, double *number,
                                    tsp_error *error) {
    if (!tsp_parse_number(text, number, NULL)) {
        return FAIL(error, TSP_BAD_FORMAT, "%s is \"%.40s\"; it must be a number, without a unit",
                    name, text);
    }
    if (strchr(text, ',') && tsp_may_be_thousands(text)) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "%s is \"%.40s\", which could be %g or %g; write one of those", name, text,
                    *number, 1000 * *number);
    }
    return TSP_OK;
}
