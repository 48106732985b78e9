/* What a process that judges other people's files lets them reach. Until confinement_begin(), the
 * rest of these change nothing.
 *
 * The #include lines that we can read are checked by name. That gives a clear message, but a macro
 * can spell any path. So the compilers also run in a sandbox that holds only the files which passed
 * that check. Where no sandbox works, NVRTC's worker still refuses to open any other, and nvcc must
 * list what it opened before its result is used. */
#pragma once

#include "base/child.h"
#include "compile/unit.h"

/* From now on, treats the file at `answer` as untrusted. It may include any file below `folder`. If
 * that is NULL, it may include the headers in and below its own folder. No other thread may be
 * compiling during this call. */
void confinement_begin(const char *answer, const char *folder);

/* Treats another source file of that answer in the same way. */
void confinement_add_file(const char *path);

gboolean confinement_is_on(void);

/* Whether an include has been refused since confinement_begin(). */
gboolean confinement_has_refused(void);

/* Fails unless the unit may include `name`. `found` is the header's path, or NULL if it was not
 * found. `name` is NULL when the #include uses a macro. */
gboolean confinement_check_include(const Unit *unit, const char *name, const char *found,
                                   Place place, GError **error);

/* Keeps confined builds and the others apart in the cache. */
void confinement_mark_key(GChecksum *key);

/* child_start() for a compiler that reads `units` (Unit; NULL for NVRTC's worker), and writes in
 * `scratch`. */
Child *confinement_start(const char *const *argv, const char *folder, char **environment,
                         const GPtrArray *units, const char *scratch, GError **error);

/* Call this after an nvcc from confinement_start() has ended with `log`. Fails if it read a file
 * that is not allowed. */
gboolean confinement_audit(const Child *nvcc, const GPtrArray *units, const char *scratch,
                           GString *log, GError **error);

/* While this is on, builds do not use cache entries from other processes. */
void confinement_skip_cache(gboolean skips_cache);
