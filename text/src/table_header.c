/* Finds a table's header, matches its headings to the wanted columns, and explains a header that
 * does not do. */
#include "table_internal.h"

#include "base/memory.h"
#include "text/units.h"
#include "text/words.h"

#include <string.h>

/* The most bytes above a header. It is small because each such line is tried as a header, which is
 * slow. */
#define TITLE_BYTES (4 * TSP_MAX_LINE_BYTES)

static const char SEPARATORS[] = ",;\t|";

/* What other programs call our vectors, before the axis' letter: "pos" stands for pos_x, PosY and
 * so on. These are only suggested, since the meaning may differ. */
static const struct {
    char ours; /* 'p' for px, py and pz */
    const char *theirs;
} USUAL_VECTOR_NAMES[] = {
    {'p', "|pos|position|loc|location"},
    {'q', "rot|rotation|quat|orientation"},
    {'v', "vel|velocity|linvel|linear velocity"},
    {'w',
     "av|avel|angv|angvel|angular|angular vel|angular velocity|ang velocity|omega|ω|rotvel|spin"}};

#define USUAL_PARENT_NAMES                                                                         \
    "parent id|parent name|parent node|attach|attached to|attach parent|owner"

/* Copies `text` up to the first of `stops`, and returns what follows that. */
static const char *copy_until(const char *text, const char *stops, char *copy, size_t size) {
    size_t length = strcspn(text, stops);
    size_t kept = length < size ? length : size - 1;
    memcpy(copy, text, kept);
    copy[kept] = '\0';
    return text + length + (text[length] != '\0');
}

/* Splits a header cell into its name and the unit in its brackets. */
static heading read_heading(const char *cell) {
    heading parts;
    cell = copy_until(cell + strspn(cell, "# "), "([", parts.name, sizeof parts.name);
    copy_until(cell, ")]", parts.unit, sizeof parts.unit);
    for (size_t end = strlen(parts.name); end > 0 && strchr(" /,:", parts.name[end - 1]); end--) {
        parts.name[end - 1] = '\0';
    }
    return parts;
}

/* The index of the word in a list such as "a|b|c", or ABSENT. */
static size_t rank_among(const char *words, const char *word) {
    for (size_t rank = 0; *words; rank++) {
        char one[64];
        words = copy_until(words, "|", one, sizeof one);
        if (tsp_same_word(one, word)) {
            return rank;
        }
    }
    return ABSENT;
}

/* The factor that converts a number in `unit` to the column's own unit, or 0 if the column does not
 * take it. */
static double factor_of(const tsp_column *column, const char *unit) {
    if ((column->flags & COLUMN_ANY_UNIT) && !tsp_same_word(unit, "")) {
        return tsp_unit_factor(unit, column->unit);
    }
    return tsp_same_word(unit, "") || (column->unit && rank_among(column->unit, unit) != ABSENT);
}

/* Whether a word of a name starts there: after punctuation, or at a capital in camelCase. */
static bool starts_word(const char *name, size_t at) {
    return at == 0 || strchr(" _-./,:", name[at - 1]) ||
           (name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a' && name[at - 1] <= 'z');
}

/* The unit that ends a name such as "x_km", "Speed in km/h" or "cycMph", or "". */
static const char *unit_ending(const tsp_column *column, const char *name) {
    for (size_t i = 0; (column->flags & COLUMN_ANY_UNIT) && name[i]; i++) {
        if (starts_word(name, i) && tsp_unit_factor(name + i, column->unit) != 0) {
            return name + i;
        }
    }
    return name + strlen(name);
}

static heading without_unit(const tsp_column *column, const char *name) {
    heading raw;
    copy_until(name, "", raw.name, (size_t)(unit_ending(column, name) - name) + 1);
    return read_heading(raw.name);
}

/* Which of a column's names a heading is, with or without a unit at its end; or ABSENT. */
static size_t rank_of(const tsp_table *table, size_t column, const char *name) {
    const column_match *match = &table->matches[column];
    const tsp_column *wanted = &table->columns[column];
    const char *names = match->renamed ? match->name : wanted->names;
    size_t rank = rank_among(names, name);
    return rank == ABSENT && *unit_ending(wanted, name)
               ? rank_among(names, without_unit(wanted, name).name)
               : rank;
}

bool tspi_read_extra_header_row(tsp_table *table) {
    for (size_t column = 0; column < table->column_count; column++) {
        const char *cell = field_of(table, column);
        if (*cell >= '0' && *cell <= '9') {
            return false;
        }
    }
    bool any = false;
    for (size_t column = 0; column < table->column_count; column++) {
        const char *cell = field_of(table, column);
        heading parts = read_heading(cell);
        const char *unit = *parts.name ? parts.name : parts.unit;
        if (rank_of(table, column, parts.name) == ABSENT &&
            (table->rows > 0 ? *cell != '\0' : factor_of(&table->columns[column], unit) == 0)) {
            return false;
        }
        any |= *cell != '\0';
    }
    for (size_t column = 0; column < table->column_count; column++) {
        heading parts = read_heading(field_of(table, column));
        const char *unit = *parts.name ? parts.name : parts.unit;
        double factor = tsp_same_word(unit, "") ? 0 : factor_of(&table->columns[column], unit);
        table->matches[column].factor = factor != 0 ? factor : table->matches[column].factor;
    }
    return any;
}

/* Sets each column's name: our own, or the one that `renames` gives it. */
static tsp_result apply_renames(tsp_table *table, const char *renames, tsp_error *error) {
    for (size_t column = 0; column < table->column_count; column++) {
        column_match *match = &table->matches[column];
        copy_until(table->columns[column].names, "|", match->name, sizeof match->name);
    }
    while (renames && *renames) {
        char pair[160];
        char ours[64];
        renames = copy_until(renames, ",", pair, sizeof pair);
        heading theirs = read_heading(copy_until(pair, "=", ours, sizeof ours));
        size_t column = 0;
        while (column < table->column_count && rank_among(table->columns[column].names, ours)) {
            column++;
        }
        if (column == table->column_count || !*theirs.name) {
            return FAIL(error, TSP_INVALID,
                        "\"%s\" does not rename a column; give ours, then the file's, as in %s=t",
                        pair, table->matches[0].name);
        }
        column_match *match = &table->matches[column];
        if (tsp_same_word(theirs.name, "none")) {
            match->waived = true;
            continue;
        }
        if (match->renamed && !tsp_same_word(match->name, theirs.name)) {
            return FAIL(error, TSP_INVALID, "%s is renamed to both \"%s\" and \"%s\"; give one",
                        ours, match->name, theirs.name);
        }
        memcpy(match->name, theirs.name, sizeof theirs.name);
        match->renamed = true;
    }
    return TSP_OK;
}

/* Whether the cell has more than digits and the punctuation of numbers. */
static bool is_word(const char *cell) {
    return cell[strspn(cell, "0123456789+-.,;e \t")] != '\0';
}

/* How many names the last record has, if it could be a header: it has several, and no number. */
static size_t count_names(const tsp_table *table) {
    size_t count = 0;
    for (size_t field = 0; field < table->field_count && field < TSP_MAX_COLUMNS; field++) {
        if (!isnan(tsp_table_number(table, field))) {
            return 0;
        }
        count += is_word(table->fields[field]);
    }
    return count > 1 ? count : 0;
}

/* Scores the last record as a header: first by how many of our columns it has, then by its number
 * of names. */
static size_t header_score(const tsp_table *table, size_t found) {
    return found * (TSP_MAX_COLUMNS + 1) + (found < 2 ? count_names(table) : 0);
}

/* Finds each wanted column in the last record, and returns how many it found. */
static size_t match_columns(tsp_table *table) {
    size_t found = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        table->matches[column].field = ABSENT;
    }
    for (size_t field = 0; field < table->field_count && field < TSP_MAX_COLUMNS; field++) {
        heading parts = read_heading(table->fields[field]);
        /* Skip numbers early, since rows of them may be long. */
        if (!is_word(parts.name)) {
            continue;
        }
        for (size_t column = 0; column < table->column_count; column++) {
            size_t rank = rank_of(table, column, parts.name);
            if (rank != ABSENT &&
                rank < rank_of(table, column, read_heading(field_of(table, column)).name)) {
                found += !tsp_table_has(table, column);
                table->matches[column].field = field;
            }
        }
    }
    return found;
}

/* Splits the line with the separator that finds the most columns, and returns how many. */
static size_t try_as_header(tsp_table *table, const char *line) {
    size_t most = 0;
    char best = SEPARATORS[0];
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (strchr(line, *separator)) {
            csv_set_delim(&table->parser, (unsigned char)*separator);
            tspi_split_line(table, line);
            size_t score = header_score(table, match_columns(table));
            best = score > most ? *separator : best;
            most = score > most ? score : most;
        }
    }
    csv_set_delim(&table->parser, (unsigned char)best);
    tspi_split_line(table, line);
    return match_columns(table);
}

/* Whether other programs use that name for one of our columns. */
static bool is_usual_name(const char *ours, const char *name) {
    size_t length = strlen(name);
    bool same_axis = strlen(ours) == 2 && length > 0 && tsp_same_word(name + length - 1, ours + 1);
    for (size_t i = 0; same_axis && i < COUNT_OF(USUAL_VECTOR_NAMES); i++) {
        if (USUAL_VECTOR_NAMES[i].ours == ours[0]) {
            heading stem;
            copy_until(name, "", stem.name, length);
            return rank_among(USUAL_VECTOR_NAMES[i].theirs, stem.name) != ABSENT;
        }
    }
    return strcmp(ours, "parent") == 0 && rank_among(USUAL_PARENT_NAMES, name) != ABSENT;
}

/* The column that an ignored heading was likely meant for, or ABSENT. */
static size_t column_meant(const tsp_table *table, const char *name) {
    size_t best = ABSENT;
    size_t fewest = SIZE_MAX;
    for (size_t column = 0; column < table->column_count; column++) {
        if (is_usual_name(table->matches[column].name, name)) {
            return column;
        }
        /* A shared unit is no likeness: s_m is not a misspelling of z_m. */
        heading ours = without_unit(&table->columns[column], table->matches[column].name);
        tsp_hint hint = {.wrong = ours.name};
        tsp_hint_offer(&hint, without_unit(&table->columns[column], name).name);
        if (*ours.name && *hint.text && hint.edits < fewest && !tsp_table_has(table, column)) {
            best = column;
            fewest = hint.edits;
        }
    }
    return best;
}

/* Sets each absent column's `lookalike` from the last record. */
static void find_lookalikes(tsp_table *table) {
    for (size_t field = 0; field < table->field_count && field < TSP_MAX_COLUMNS; field++) {
        heading parts = read_heading(table->fields[field]);
        size_t column = tsp_table_ignores(table, field) ? column_meant(table, parts.name) : ABSENT;
        if (column != ABSENT && !tsp_table_has(table, column)) {
            memcpy(table->matches[column].lookalike, parts.name, sizeof parts.name);
        }
    }
}

const char *tsp_table_lookalike(const tsp_table *table, size_t column) {
    return table->matches[column].lookalike;
}

tsp_result tsp_refuse_header(const tsp_table *table, const char *cause, const char *ours,
                             tsp_error *error) {
    tsp_word_list theirs = {0};
    for (size_t field = 0; field < table->field_count && field < TSP_MAX_COLUMNS; field++) {
        tsp_word_list_add(&theirs, table->fields[field]);
    }
    if (!table->renamable) {
        return FAIL_ROW(error, table, "%s; it has %s", cause, theirs.text);
    }
    return FAIL_ROW(error, table, "%s; it has %s; say which is which with --columns %.*s=NAME,...",
                    cause, theirs.text, (int)strcspn(ours, "|"), ours);
}

/* Fails, with the likeliest cause, unless the last record has the columns that a header needs. */
static tsp_result require_columns(tsp_table *table, size_t found, tsp_error *error) {
    char cause[320];
    bool named = count_names(table) > 0;
    for (size_t column = 0; column < table->column_count && (found > 0 || named); column++) {
        const column_match *match = &table->matches[column];
        if (match->field == ABSENT && (table->columns[column].flags & COLUMN_REQUIRED)) {
            snprintf(cause, sizeof cause, "the header has no column \"%s\"", match->name);
            return tsp_refuse_header(table, cause, table->columns[column].names, error);
        }
    }
    if (found >= 2) {
        return TSP_OK;
    }
    tsp_word_list wanted = {0};
    for (size_t column = 0; column < table->column_count; column++) {
        tsp_word_list_add(&wanted, table->matches[column].name);
    }
    if (named) {
        snprintf(cause, sizeof cause, "the header needs two or more of %s", wanted.text);
        return tsp_refuse_header(table, cause, table->columns[1].names, error);
    }
    return FAIL_ROW(error, table,
                    "no header row was found; it names columns among %s, with commas, "
                    "semicolons or tabs between them",
                    wanted.text);
}

/* Reads a column's unit, and refuses a wrong unit or a repeated name. If the column is absent, it
 * warns of a likely misspelling. */
static tsp_result check_column(tsp_table *table, size_t column, tsp_error *error) {
    column_match *match = &table->matches[column];
    if (match->field == ABSENT) {
        if (*match->lookalike) {
            tsp_warn(&table->lines.host, "misspelt-column",
                     "%s:%zu: the column \"%s\" is ignored; is it \"%s\"?", table->lines.path,
                     table->line, match->lookalike, match->name);
        }
        return TSP_OK;
    }
    heading parts = table->headings[match->field];
    memcpy(match->name, parts.name, sizeof parts.name); /* so that messages use the user's word */
    const tsp_column *wanted = &table->columns[column];
    const char *stated = *parts.unit ? parts.unit : unit_ending(wanted, parts.name);
    match->factor = match->renamed || (wanted->flags & COLUMN_TEXT) ? 1 : factor_of(wanted, stated);
    if (match->factor == 0) {
        char unit[32];
        copy_until(wanted->unit ? wanted->unit : "plain numbers", "|", unit, sizeof unit);
        return FAIL_ROW(error, table, "%s is given in \"%s\", which cannot be read; give it in %s",
                        match->name, parts.unit, unit);
    }
    for (size_t field = match->field + 1; field < table->field_count; field++) {
        if (tsp_same_word(table->headings[field].name, parts.name)) {
            return FAIL_ROW(error, table, "columns %zu and %zu are both \"%s\"", match->field + 1,
                            field + 1, parts.name);
        }
    }
    return TSP_OK;
}

/* Makes the last record the table's header. */
static tsp_result adopt_header(tsp_table *table, tsp_error *error) {
    if (table->field_count > TSP_MAX_COLUMNS) {
        return FAIL_AT(error, table->lines.path, table->line, TSP_LIMIT,
                       "the header has more than the limit of %d columns", TSP_MAX_COLUMNS);
    }
    table->header_fields = table->field_count;
    table->headings = tsp_allocate(&table->lines.host, table->field_count, sizeof(heading));
    if (!table->headings) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t field = 0; field < table->field_count; field++) {
        table->headings[field] = read_heading(table->fields[field]);
    }
    find_lookalikes(table);
    for (size_t column = 0; column < table->column_count; column++) {
        TRY(check_column(table, column, error));
    }
    return TSP_OK;
}

tsp_result tspi_find_header(tsp_table *table, const char *renames, tsp_error *error) {
    TRY(apply_renames(table, renames, error));
    table->renamable = renames != NULL;
    tsp_lines *lines = &table->lines;
    /* If no line is a header, the one with the best score gives the message. */
    tsp_error why;
    (void)FAIL_AT(&why, lines->path, 1, TSP_BAD_FORMAT, "the file is empty");
    size_t best_score = 0;
    while (lines->number <= TSP_MAX_TITLE_LINES && lines->passed <= TITLE_BYTES) {
        char *line;
        TRY(tsp_lines_next(lines, &line, error));
        if (!line) {
            return FAIL(error, TSP_BAD_FORMAT, "%s", why.message);
        }
        table->line = lines->number;
        size_t found = try_as_header(table, line);
        size_t score = *line ? header_score(table, found) + 1 : 0;
        if (require_columns(table, found, score > best_score ? &why : NULL) == TSP_OK) {
            return adopt_header(table, error);
        }
        best_score = score > best_score ? score : best_score;
    }
    return FAIL(error, TSP_BAD_FORMAT, "%s (a header must follow at most %d lines, of %d kB)",
                why.message, TSP_MAX_TITLE_LINES, TITLE_BYTES / 1024);
}
