/* Memory through the host's hooks. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <truespin/host.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for `count` items, or NULL, also when the size overflows. */
void *tsp_allocate(const tsp_host *host, size_t count, size_t item_size);

/* The same, not zeroed: pages that are never touched cost nothing. */
void *tsp_allocate_raw(const tsp_host *host, size_t count, size_t item_size);

/* Does nothing for NULL. */
void tsp_release(const tsp_host *host, void *memory);

/* A copy of a string, or NULL. */
char *tsp_copy_text(const tsp_host *host, const char *text);

/* Grows the array whose pointer is at `items_address` to hold at least `needed` items, zeroing
 * the new ones. On failure it returns false and leaves the array as it was. */
bool tsp_grow(const tsp_host *host, void *items_address, size_t *capacity, size_t needed,
              size_t item_size);

/* tsp_grow for a typed pointer and its size_t capacity, both lvalues. */
#define RESERVE(host, items, capacity, needed)                                                     \
    ((needed) <= (capacity) || tsp_grow(host, &(items), &(capacity), needed, sizeof((items)[0])))

#endif
