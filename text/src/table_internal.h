/* What the two halves of the table reader share: table.c reads rows, table_header.c the header. */
#ifndef TABLE_INTERNAL_H
#define TABLE_INTERNAL_H

#include "text/table.h"

#include <csv.h>
#include <stdint.h>

#define ABSENT SIZE_MAX

/* Where a wanted column is in this file. */
typedef struct column_match {
    size_t field;       /* its place in a record, or ABSENT */
    char name[64];      /* its heading in the file; if it is absent, the name that was sought */
    char lookalike[64]; /* if it is absent, an ignored heading that may be meant for it; or "" */
    bool renamed;
    bool waived;   /* the user said that the file has no such column */
    double factor; /* from the file's unit to the column's */
} column_match;

/* A header cell such as "# speed (m/s)", taken apart. */
typedef struct heading {
    char name[64];
    char unit[32];
} heading;

struct tsp_table {
    tsp_lines lines;
    const tsp_column *columns;
    size_t column_count;
    column_match *matches;
    tsp_cell *cells;
    heading *headings; /* of each field */
    bool renamable;

    size_t line;
    size_t header_fields;
    size_t rows;
    bool ragged;           /* a row so far had fewer cells than the header */
    bool marks[2];         /* whether any number so far had a decimal point, and a decimal comma */
    size_t ambiguous_line; /* the first line with a number such as 1,234 or 1.234; or 0 */

    /* The last record, as libcsv split it. */
    struct csv_parser parser;
    bool record_ended;
    size_t field_count; /* it may be past the limit; those fields are not kept */
    size_t text_length;
    char *fields[TSP_MAX_COLUMNS];
    char text[TSP_MAX_LINE_BYTES + 8];
    unsigned char parser_buffer[TSP_MAX_LINE_BYTES + 8];
};

/* Splits one line into `fields`, closing any quote that it leaves open. */
void tspi_split_line(tsp_table *table, const char *line);

/* Reads up to the header, and sets the separator and `matches`. */
tsp_result tspi_find_header(tsp_table *table, const char *renames, tsp_error *error);

/* Returns whether the last record is not data, because it repeats the header or gives the columns'
 * units. Units are applied to the columns. */
bool tspi_read_extra_header_row(tsp_table *table);

/* The column's cell in the last record, or "". */
static inline const char *field_of(const tsp_table *table, size_t column) {
    size_t field = table->matches[column].field;
    return field < table->field_count ? table->fields[field] : "";
}

#endif
