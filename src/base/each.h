/* Doing the same to each of several pointers. */
#pragma once

#include <glib.h>

/*
 * FOR_EACH (const Load, load, timeline->loads) declares `load`, and takes break and continue.
 * The inner loop runs once, and only a break leaves it with item_done false.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a name cannot stand in parentheses */
#define FOR_EACH(Type, item, array)                                                                \
    for (guint item##_at = 0, item##_done = 1; item##_done && item##_at < (array)->len;            \
         item##_at++)                                                                              \
        for (Type *item = (item##_done = 0, (array)->pdata[item##_at]); !item##_done;              \
             item##_done = 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Calls `destroy` on each pointer that is not NULL. */
#define FREE_EACH(destroy, ...)                                                                    \
    each_free((GDestroyNotify)(destroy), (void *[]){__VA_ARGS__},                                  \
              sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))

static inline void each_free(GDestroyNotify destroy, void *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i] != NULL)
            destroy(items[i]);
    }
}
