/* Small helpers for text. */
#pragma once

#include <glib.h>
#include <string.h>

static inline const char *plural(guint64 count)
{
    return count == 1 ? "" : "s";
}

/* For sorting a GPtrArray of strings. */
static inline int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* g_strv_builder_addv, which GLib 2.68 lacks. `words` may be NULL. */
static inline void strv_builder_add_all(GStrvBuilder *builder, const char *const *words)
{
    for (; words != NULL && *words != NULL; words++)
        g_strv_builder_add(builder, *words);
}
