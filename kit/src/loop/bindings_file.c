/* Bindings as text: a section for each player, and for each action a list of sources. */
#include <truespin/input.h>

#include "kit.h"
#include "settings_edit.h"

#include "base/output.h"
#include "text/number.h"
#include "text/settings.h"
#include "text/words.h"

#include <strings.h>

#define MAX_WORDS 5 /* of a source: joystick4 axis2 1 -1 progressive */

static const struct {
    int key;
    const char *name;
} key_names[] = {{TSP_KEY_SPACE, "Space"},
                 {TSP_KEY_ENTER, "Enter"},
                 {TSP_KEY_TAB, "Tab"},
                 {TSP_KEY_BACKSPACE, "Backspace"},
                 {TSP_KEY_RIGHT, "Right"},
                 {TSP_KEY_LEFT, "Left"},
                 {TSP_KEY_DOWN, "Down"},
                 {TSP_KEY_UP, "Up"},
                 {TSP_KEY_LEFT_SHIFT, "LeftShift"},
                 {TSP_KEY_LEFT_CONTROL, "LeftCtrl"},
                 {TSP_KEY_LEFT_ALT, "LeftAlt"},
                 {TSP_KEY_RIGHT_SHIFT, "RightShift"},
                 {TSP_KEY_RIGHT_CONTROL, "RightCtrl"},
                 {TSP_KEY_RIGHT_ALT, "RightAlt"},
                 {',', "Comma"},
                 {'.', "Period"},
                 {'/', "Slash"},
                 {';', "Semicolon"}};

const char *tsp_action_name(tsp_action action) {
    static const char *const names[TSP_ACTION_COUNT] = {
        "forward", "backward", "left",   "right",     "handbrake", "boost",
        "horn",    "reset",    "camera", "look_left", "look_right"};
    return (unsigned)action < TSP_ACTION_COUNT ? names[action] : NULL;
}

static void format_key(int key, char *text, size_t size) {
    for (size_t i = 0; i < COUNT_OF(key_names); i++) {
        if (key_names[i].key == key) {
            snprintf(text, size, "%s", key_names[i].name);
            return;
        }
    }
    if ((key >= 'A' && key <= 'Z') || (key >= '0' && key <= '9')) {
        snprintf(text, size, "%c", key);
    } else if (key >= TSP_KEY_NUMPAD_0 && key <= TSP_KEY_NUMPAD_0 + 9) {
        snprintf(text, size, "Numpad%d", key - TSP_KEY_NUMPAD_0);
    } else {
        snprintf(text, size, "Key%d", key);
    }
}

void tsp_source_format(tsp_source source, char *text, size_t size) {
    if (source.kind == TSP_SOURCE_KEY) {
        format_key(source.code, text, size);
    } else if (source.kind == TSP_SOURCE_BUTTON) {
        snprintf(text, size, "joystick%d button%d", source.joystick, source.code);
    } else if (source.kind == TSP_SOURCE_AXIS) {
        snprintf(text, size, "joystick%d axis%d %s %s%s", source.joystick, source.code,
                 tsp_format_float(source.rest).text, tsp_format_float(source.full).text,
                 source.progressive ? " progressive" : "");
    } else {
        snprintf(text, size, "%s", "");
    }
}

/* Returns the number in a word such as "axis2", or −1 unless it is from 0 to `count` − 1. */
static int numbered(const char *word, const char *prefix, int count) {
    size_t length = strlen(prefix);
    double number;
    bool found = strncasecmp(word, prefix, length) == 0 &&
                 tsp_parse_number(word + length + strspn(word + length, " _"), &number, NULL);
    return found && number >= 0 && number < count && number == floor(number) ? (int)number : -1;
}

static bool parse_reading(const char *word, float *reading) {
    double number = NAN;
    bool found = tsp_parse_number(word, &number, NULL) && fabs(number) <= 1;
    *reading = found ? (float)number : 0;
    return found;
}

static bool parse_source(const char *text, tsp_source *source) {
    char words[MAX_WORDS + 1][32] = {""};
    int count = sscanf(text, "%31s %31s %31s %31s %31s %31s", words[0], words[1], words[2],
                       words[3], words[4], words[5]);
    for (int key = 0; key < TSP_KEY_COUNT; key++) {
        char name[32];
        format_key(key, name, sizeof name);
        if (tsp_same_word(name, text)) {
            *source = (tsp_source){.kind = TSP_SOURCE_KEY, .code = key};
            return true;
        }
    }
    bool is_button = count == 2;
    *source = (tsp_source){.kind = is_button ? TSP_SOURCE_BUTTON : TSP_SOURCE_AXIS,
                           .code = is_button ? numbered(words[1], "button", TSP_MAX_BUTTONS)
                                             : numbered(words[1], "axis", TSP_MAX_AXES),
                           .joystick = numbered(words[0], "joystick", TSP_MAX_JOYSTICKS),
                           .progressive = strcasecmp(words[4], "progressive") == 0};
    return source->joystick >= 0 && source->code >= 0 &&
           (is_button ||
            (count == 4 + source->progressive && parse_reading(words[2], &source->rest) &&
             parse_reading(words[3], &source->full) && source->rest != source->full));
}

static tsp_result parse_sources(const char *list, tsp_source sources[TSP_MAX_SOURCES],
                                tsp_error *error) {
    memset(sources, 0, TSP_MAX_SOURCES * sizeof *sources);
    for (int count = 0; *(list += strspn(list, ", \t")); list += strcspn(list, ",")) {
        char text[128];
        int length = (int)strcspn(list, ",");
        snprintf(text, sizeof text, "%.*s", length, list);
        if (count == TSP_MAX_SOURCES) {
            return FAIL(error, TSP_LIMIT, "an action may have %d sources at most", TSP_MAX_SOURCES);
        }
        if (!parse_source(text, &sources[count++])) {
            return FAIL(error, TSP_BAD_FORMAT,
                        "\"%.*s\" is not a key, a button or an axis; write W, joystick0 button2 or "
                        "joystick4 axis1 1 -1",
                        length, list);
        }
    }
    return TSP_OK;
}

static tsp_result take_setting(void *user, const setting *entry, tsp_error *error) {
    tsp_bindings *bindings = user;
    int player = numbered(entry->section, "player", TSP_MAX_PLAYERS + 1) - 1;
    if (player < 0) {
        return FAIL(error, TSP_BAD_FORMAT, "%s must be in a section from [player1] to [player%d]",
                    entry->key, TSP_MAX_PLAYERS);
    }
    tsp_hint hint = {.wrong = entry->key};
    for (tsp_action action = 0; action < TSP_ACTION_COUNT; action++) {
        if (tsp_same_word(entry->key, tsp_action_name(action))) {
            return parse_sources(entry->value, bindings[player].sources[action], error);
        }
        tsp_hint_offer(&hint, tsp_action_name(action));
    }
    return FAIL(error, TSP_BAD_FORMAT, "%s is not an action%s", entry->key, hint.text);
}

tsp_result tsp_bindings_load(const char *path, tsp_bindings bindings[TSP_MAX_PLAYERS],
                             tsp_error *error) {
    static const settings_form form = {"a file of key bindings", ";#", false, take_setting};
    tsp_host host = tsp_default_host();
    tsp_bindings read[TSP_MAX_PLAYERS];
    memcpy(read, bindings, sizeof read);
    TRY(tspi_read_settings(path, &host, &form, read, error));
    memcpy(bindings, read, sizeof read);
    return TSP_OK;
}

static void format_sources(const tsp_source sources[TSP_MAX_SOURCES], tsp_field_text *list) {
    size_t length = 0;
    for (int i = 0; i < TSP_MAX_SOURCES; i++) {
        char text[128];
        tsp_source_format(sources[i], text, sizeof text);
        length += (size_t)snprintf(list->text + length, sizeof list->text - length, "%s%s",
                                   length > 0 && *text ? ", " : "", text);
    }
}

tsp_result tsp_bindings_save(const tsp_bindings bindings[TSP_MAX_PLAYERS], const char *path,
                             tsp_error *error) {
    setting_edit edits[TSP_MAX_PLAYERS * TSP_ACTION_COUNT];
    setting_edit *edit = edits;
    for (int player = 0; player < TSP_MAX_PLAYERS; player++) {
        for (tsp_action action = 0; action < TSP_ACTION_COUNT; action++, edit++) {
            *edit = (setting_edit){.key = tsp_action_name(action)};
            snprintf(edit->section, sizeof edit->section, "player%d", player + 1);
            format_sources(bindings[player].sources[action], &edit->value);
        }
    }
    tsp_host host = tsp_default_host();
    tsp_output output;
    TRY(tsp_output_open(&output, path, error));
    tsp_result result =
        tspi_edit_settings(path, &host, edits, COUNT_OF(edits), output.stream, error);
    result = result ? result : tsp_output_commit(&output, error);
    tsp_output_discard(&output);
    return result;
}
