/* Text files as people save them. */
#pragma once

#include <glib.h>

/* The file's text, with no byte-order mark and with \n at each line's end. A NULL path is standard
 * input. It is an error if the file is larger than `limit` bytes, or not text. The caller frees it.
 */
char *textfile_read(const char *path, gsize limit, GError **error);

/* Fails unless `path` is a regular file that may be read. */
gboolean file_check_readable(const char *path, GError **error);
