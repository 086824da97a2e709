/* A Shell sort: qsort may allocate. */
#ifndef PHYSICS_SORT_H
#define PHYSICS_SORT_H

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type. */
#define DEFINE_SORT(name, type, comes_before)                                                      \
    static void name(type *items, size_t count) {                                                  \
        size_t gap = 1;                                                                            \
        while (gap < count / 9) {                                                                  \
            gap = 3 * gap + 1;                                                                     \
        }                                                                                          \
        for (; gap > 0; gap /= 3) {                                                                \
            for (size_t i = gap; i < count; i++) {                                                 \
                type item = items[i];                                                              \
                size_t at = i;                                                                     \
                for (; at >= gap && comes_before(&item, &items[at - gap]); at -= gap) {            \
                    items[at] = items[at - gap];                                                   \
                }                                                                                  \
                items[at] = item;                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
