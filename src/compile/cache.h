/* Compiled code, kept under XDG_CACHE_HOME by a hash of all that went into it. An entry appears
 * whole or not at all, and a damaged one is a miss. A cache that cannot be written costs only time.
 */
#pragma once

#include <glib.h>

/* The caller frees it. */
char *cache_folder(void);

GChecksum *cache_key_new(void);

/* `text` may be NULL. */
void cache_key_add(GChecksum *key, const char *text);

/* Adds which version of a file this is, without reading it. */
void cache_key_add_version(GChecksum *key, const char *path);

/* NULL on a miss. */
GVariant *cache_fetch(GChecksum *key, const char *type);

/* Makes room by dropping the entries that were used longest ago. */
void cache_store(GChecksum *key, GVariant *entry);
