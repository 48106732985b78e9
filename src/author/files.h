/* Writing and copying the files of a course. */
#pragma once

#include <glib.h>

/* Each makes the folders that lead to its file. A copy of a program stays executable. */
gboolean files_write(const char *path, const char *text, GError **error);
gboolean files_copy(const char *from, const char *to, GError **error);

/* The files below `folder`, relative to it and sorted, but for those under a name that starts with
 * a dot. Links to folders are not followed. The caller frees the array. */
GPtrArray *files_below(const char *folder);

/* Copies those files. */
gboolean files_copy_tree(const char *from, const char *to, GError **error);

/* Fails if there is anything at `path`. */
gboolean files_check_absent(const char *path, GError **error);
