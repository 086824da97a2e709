/* What `truespin inspect` says of a table. */
#ifndef CLI_INSPECT_TABLE_H
#define CLI_INSPECT_TABLE_H

#include <truespin/app/app.h>

/* Tells the table's kind from its header, reads all of it with that kind's reader, and returns a
 * summary. */
json_t *describe_table(const char *path);

#endif
