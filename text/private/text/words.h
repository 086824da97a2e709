/* Names and words in files. */
#ifndef TEXT_WORDS_H
#define TEXT_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Unlike tolower(), it is the same in every locale. */
static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether the text is well-formed UTF-8. */
bool tsp_is_utf8(const char *text);

/* Whether two words differ only in letter case, spaces, underscores, hyphens and dots. */
bool tsp_same_word(const char *a, const char *b);

/* Finds the known word that a wrong one is most like. Start from {.wrong = word}. */
typedef struct tsp_hint {
    const char *wrong;
    size_t edits;  /* from the best word so far */
    char text[96]; /* "; did you mean …?", or "" while none is near */
} tsp_hint;

void tsp_hint_offer(tsp_hint *hint, const char *known);

/* "a, b, c", for a message; it ends in "…" if not all fit. Start from {0}. */
typedef struct tsp_word_list {
    char text[240];
    size_t length;
} tsp_word_list;

void tsp_word_list_add(tsp_word_list *list, const char *word);

/* Writes text with "?" for control codes and broken UTF-8, so that a file's text cannot drive a
 * terminal. */
void tsp_write_plain_text(FILE *stream, const char *text);

/* Writes text into XML or HTML, between tags or in a quoted attribute, so that it stays text. */
void tsp_write_markup_text(FILE *stream, const char *text);

#endif
