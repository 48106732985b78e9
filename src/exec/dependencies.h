/* What a build depends on beside the learner's sources, their own headers and the flags, so that
 * the cache never gives an old one: the environment, and every file that the compiler or the linker
 * read.
 */
#pragma once

#include <glib.h>

/* `flags` holds strings, as nvcc gets them. */
void dependencies_mark_key(GChecksum *key, const GPtrArray *flags);

/* Changes nvcc's command so that the tools list what they read, in `folder`. */
void dependencies_request(GPtrArray *command, const char *folder);

/* After the build: a floating "(aays)" to keep with it. It leaves out the files of `units` (Unit).
 * NULL if the tools did not tell, or if a file has changed since `began`, as g_get_real_time()
 * counts. */
GVariant *dependencies_collect(const char *folder, const GPtrArray *units, const GPtrArray *flags,
                               gboolean was_linked, gint64 began);

/* Whether none of those files has changed, and no new one would be found in the place of one. */
gboolean dependencies_hold(GVariant *collected, const GPtrArray *flags);

/* After the build: it also depends on this file, which the linker read through a link. */
void dependencies_add_linked(const char *folder, const char *path);
