/* The loop's default log. It is the one place where a library of ours prints. */
#include "messages.h"

#include "text/words.h"

#include <stdio.h>

void tspi_print_warning(void *user, const char *name, const char *message) {
    (void)user;
    fprintf(stderr, "%s: ", name);
    tsp_write_plain_text(stderr, message);
    putc('\n', stderr);
}
