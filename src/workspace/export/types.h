/* What the source tells of its types and their debug information does not. */
#pragma once

#include <glib.h>

typedef struct {
    char *qualified; /* "geometry::View" */
    gboolean open;   /* a struct that = {} makes, and whose fields any code may set */
} SourceType;

/* A plain name, interned -> SourceType, for each type that `text` defines outside a function. */
GHashTable *find_source_types(const char *text);
