#include "base/names.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *slot_of(const tsp_names *names, const char *text) {
    size_t mask = names->slot_count - 1;
    size_t at = tsp_hash_bytes(0, text, strlen(text)) & mask;
    while (names->slots[at] && strcmp(names->texts[names->slots[at] - 1], text) != 0) {
        at = (at + 1) & mask;
    }
    return &names->slots[at];
}

uint32_t tsp_names_find(const tsp_names *names, const char *text) {
    return names->count ? *slot_of(names, text) - 1 : NO_NAME;
}

static bool widen(tsp_names *names, const tsp_host *host) {
    size_t slot_count = names->slot_count ? 2 * names->slot_count : 64;
    uint32_t *slots = tsp_allocate(host, slot_count, sizeof *slots);
    if (!slots) {
        return false;
    }
    tsp_release(host, names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    for (uint32_t i = 0; i < names->count; i++) {
        *slot_of(names, names->texts[i]) = i + 1;
    }
    return true;
}

uint32_t tsp_names_add(tsp_names *names, const tsp_host *host, const char *text) {
    uint32_t found = tsp_names_find(names, text);
    if (found != NO_NAME) {
        return found;
    }
    if ((2 * names->count >= names->slot_count && !widen(names, host)) ||
        !RESERVE(host, names->texts, names->capacity, names->count + 1)) {
        return NO_NAME;
    }
    char *copy = tsp_copy_text(host, text);
    if (!copy) {
        return NO_NAME;
    }
    names->texts[names->count++] = copy;
    *slot_of(names, text) = (uint32_t)names->count;
    return (uint32_t)names->count - 1;
}

void tsp_names_release(tsp_names *names, const tsp_host *host) {
    for (size_t i = 0; i < names->count; i++) {
        tsp_release(host, names->texts[i]);
    }
    tsp_release(host, names->texts);
    tsp_release(host, names->slots);
    *names = (tsp_names){0};
}
