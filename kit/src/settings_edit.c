#include "settings_edit.h"

#include "base/system.h"
#include "text/settings.h"
#include "text/words.h"

typedef struct editor {
    setting_edit *edits, *end;
    FILE *stream;
    const char *ending; /* of the file's lines */
} editor;

static tsp_result note_place(void *user, const setting *entry, tsp_error *error) {
    (void)error;
    const editor *file = user;
    char name[128];
    char wanted[128];
    snprintf(name, sizeof name, "%s.%s", entry->section, entry->key);
    for (setting_edit *edit = file->edits; edit < file->end; edit++) {
        snprintf(wanted, sizeof wanted, "%s.%s", edit->section, edit->key);
        bool is_key = tsp_same_word(name, wanted);
        if (is_key || (!edit->replaces && tsp_same_word(entry->section, edit->section))) {
            edit->line = entry->line;
            edit->replaces = is_key;
            edit->old_length = strlen(entry->value);
        }
    }
    return TSP_OK;
}

static void write_line(const editor *file, const char *line, size_t number) {
    for (const setting_edit *edit = file->edits; edit < file->end; edit++) {
        if (edit->replaces && edit->line == number) {
            const char *value = line + strcspn(line, "=:") + 1;
            value += strspn(value, " \t\xc2\xa0"); /* the last two make a no-break space */
            value += *value == '"' || *value == '\'';
            /* A comment that stood in place of the value needs a space before it. */
            fprintf(file->stream, "%.*s%s%s", (int)(value - line), line, edit->value.text,
                    *value == ';' || *value == '#' ? " " : "");
            line = value + edit->old_length;
            break;
        }
    }
    fprintf(file->stream, "%s%s", line, file->ending);
}

/* Writes the new keys that follow a line or, for line 0, those of new sections. */
static void write_new_keys(const editor *file, size_t line, bool is_empty) {
    const char *section = "";
    for (const setting_edit *edit = file->edits; edit < file->end; edit++) {
        if (edit->replaces || edit->line != line) {
            continue;
        }
        if (line == 0 && strcmp(section, edit->section) != 0) {
            section = edit->section;
            fprintf(file->stream, "%s[%s]%s", is_empty ? "" : file->ending, section, file->ending);
            is_empty = false;
        }
        fprintf(file->stream, "%s = %s%s", edit->key, edit->value.text, file->ending);
    }
}

static tsp_result copy_lines(editor *file, tsp_lines *lines, tsp_error *error) {
    fwrite(lines->buffer, 1, lines->start, file->stream); /* any byte-order mark */
    for (;;) {
        char *line;
        TRY(tsp_lines_next(lines, &line, error));
        if (!line) {
            return TSP_OK;
        }
        file->ending = *lines->ending ? lines->ending : file->ending;
        write_line(file, line, lines->number);
        write_new_keys(file, lines->number, false);
    }
}

tsp_result tspi_edit_settings(const char *path, const tsp_host *host, setting_edit *edits,
                              size_t count, FILE *stream, tsp_error *error) {
    static const settings_form form = {"an INI file", ";#", false, note_place};
    editor file = {edits, edits + count, stream, "\n"};
    bool exists = is_regular_file(path);
    if (exists) {
        TRY(tspi_read_settings(path, host, &form, &file, error));
        tsp_lines lines;
        tsp_result result = tsp_lines_open(&lines, host, path, error);
        result = result ? result : copy_lines(&file, &lines, error);
        tsp_lines_close(&lines);
        TRY(result);
    }
    write_new_keys(&file, 0, !exists);
    return TSP_OK;
}
