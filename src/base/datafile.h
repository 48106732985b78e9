/* Arrays in files: NumPy's .npy, and numbers as text in .csv and .txt. */
#pragma once

#include <stdio.h>

#include "base/array.h"

/* A new array with the file's shape; that is flat if it has over ARRAY_MAX_RANK axes, or rows of
 * different lengths. A value that an integer `type` cannot hold exactly is an error. So is a line
 * of text that may be a lost value, unless the file holds `expected` numbers without it; 0 is for
 * unknown. */
Array *datafile_load(const char *path, const char *name, ElementType type, gsize expected,
                     GError **error);

/* The file is replaced whole or not at all. An array may also be saved as .png. */
gboolean datafile_save(const char *path, const Array *array, GError **error);
gboolean datafile_save_bytes(const char *path, const void *bytes, gsize length, GError **error);

/* The formats behind those. */
Array *npy_load(const char *path, const char *name, ElementType type, GError **error);
void npy_write(FILE *file, const Array *array);
Array *csv_load(const char *path, const char *name, ElementType type, gsize expected,
                GError **error);
gboolean csv_write(FILE *file, const Array *array, char separator, GError **error);
