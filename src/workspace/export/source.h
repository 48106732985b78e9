/* A loaded file as one piece of text, for pasting into another. */
#pragma once

#include <glib.h>

/* Adds the .cu file at `path` (or `text`, if that is not NULL) with its -D flags and the learner's
 * headers, and without the host code that the rest does not use. `pasted` is a set of the paths
 * (interned) of headers that are there already. With `has_pytorch`, small headers of PyTorch's
 * replace its large ones. Without it, our own replaces them all. */
gboolean paste_kernels(GString *out, const char *path, const char *text, char **flags,
                       gboolean has_pytorch, GHashTable *pasted, GError **error);

/* Adds a .c file inside a namespace, with its #includes before that and its macros undefined after.
 */
gboolean paste_in_namespace(GString *out, const char *path, char **flags, const char *name,
                            GError **error);

/* Adds each word of `text` to the first set, and each macro that it defines to the second. Either
 * may be NULL. The strings are interned. */
void list_words(const char *text, GHashTable *words, GHashTable *macros);
