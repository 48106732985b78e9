/* Zeroed memory, aligned to 64 bytes. A large piece costs nothing until it is touched. */
#pragma once

#include <glib.h>

/* NULL when the system has no room. */
void *pages_new(gsize bytes);
void pages_free(void *pages, gsize bytes);

/* The same, for memory of which little will be touched. */
void *sparse_pages_new(gsize bytes);
void sparse_pages_free(void *pages, gsize bytes);
