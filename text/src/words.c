#include "text/words.h"

#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

bool tsp_is_utf8(const char *text) {
    size_t length = 1;
    for (uint32_t code; *text && length; text += length) {
        length = read_character(text, &code);
    }
    return length > 0;
}

static const char *skip_punctuation(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '_' || *text == '-' || *text == '.') {
        text++;
    }
    return text;
}

bool tsp_same_word(const char *a, const char *b) {
    for (;; a++, b++) {
        a = skip_punctuation(a);
        b = skip_punctuation(b);
        if (!*a || ascii_lower(*a) != ascii_lower(*b)) {
            return !*a && !*b;
        }
    }
}

enum {
    LONGEST_WORD = 64
};

/* The Damerau–Levenshtein distance, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t table[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best = table[i - 1][j - 1] + (ascii_lower(a[i - 1]) != ascii_lower(b[j - 1]));
                best = table[i - 1][j] < best ? table[i - 1][j] + 1 : best;
                best = table[i][j - 1] < best ? table[i][j - 1] + 1 : best;
            }
            if (i > 1 && j > 1 && ascii_lower(a[i - 1]) == ascii_lower(b[j - 2]) &&
                ascii_lower(a[i - 2]) == ascii_lower(b[j - 1]) && table[i - 2][j - 2] < best) {
                best = table[i - 2][j - 2] + 1;
            }
            table[i][j] = (uint8_t)best;
        }
    }
    return table[a_length][b_length];
}

void tsp_hint_offer(tsp_hint *hint, const char *known) {
    size_t wrong_length = strlen(hint->wrong);
    size_t known_length = strlen(known);
    if (wrong_length > LONGEST_WORD || known_length > LONGEST_WORD) {
        return;
    }
    size_t edits = edit_distance(hint->wrong, wrong_length, known, known_length);
    if (edits <= (known_length + 1) / 4 && (!hint->text[0] || edits < hint->edits)) {
        hint->edits = edits;
        snprintf(hint->text, sizeof hint->text, "; did you mean %s?", known);
    }
}

void tsp_word_list_add(tsp_word_list *list, const char *word) {
    size_t room = sizeof list->text - list->length;
    if (room > 0) {
        word = tsp_is_utf8(word) ? word : "?";
        bool fits = strlen(word) + sizeof ", , …" <= room;
        int added = snprintf(list->text + list->length, room, "%s%s", list->length ? ", " : "",
                             fits ? word : "…");
        list->length += fits ? (size_t)added : room;
    }
}

void tsp_write_markup_text(FILE *stream, const char *text) {
    while (*text) {
        uint32_t code;
        size_t length = read_character(text, &code);
        if (length == 1 && strchr("&<>\"'\t\n\r", *text)) {
            fprintf(stream, "&#%u;", (unsigned)code);
        } else if (length == 0 || code < ' ' || code == 0xfffe || code == 0xffff) {
            fputs("\xef\xbf\xbd", stream); /* XML cannot hold it: the replacement character */
        } else {
            fwrite(text, 1, length, stream);
        }
        text += length ? length : 1;
    }
}

void tsp_write_plain_text(FILE *stream, const char *text) {
    while (*text) {
        uint32_t code;
        size_t length = read_character(text, &code);
        bool printable = length > 0 && code >= ' ' && (code < 0x7f || code >= 0xa0);
        fwrite(printable ? text : "?", 1, printable ? length : 1, stream);
        text += length ? length : 1;
    }
}
