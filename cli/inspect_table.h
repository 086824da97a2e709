/* What `truespin inspect` says of a table. */
#ifndef CLI_INSPECT_TABLE_H
#define CLI_INSPECT_TABLE_H

#include "app/app.h"

/* Tells the kind by the header, and reads all of it as the commands that take it would. */
json_t *describe_table(const char *path);

#endif
