/* Writes a file safely, when the user may already have one of that name. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef gboolean FileWriter(FILE *file, gconstpointer data, GError **error);

/* Gives `path` new contents, or after an error leaves it as it was. A link is followed, and the
 * file keeps its mode and its other names. A read-only file is an error. */
gboolean savefile_write_with(const char *path, FileWriter *write, gconstpointer data,
                             GError **error);
gboolean savefile_write(const char *path, const void *bytes, gsize length, GError **error);

/* Fails if `path` is a file with contents, and its start does not match `pattern`, a regular
 * expression over bytes. `kind` names the files that do match: "a PNG picture". */
gboolean savefile_check_kind(const char *path, const char *pattern, const char *kind,
                             GError **error);

/* That check for a picture that cudalearn draws. */
gboolean svg_file_check(const char *path, GError **error);

/* The error of that check. */
gboolean savefile_refuse(const char *path, const char *kind, GError **error);
