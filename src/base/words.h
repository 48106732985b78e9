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
