/* Arrays in files: NumPy's .npy and .npz, numbers as text in .csv, .tsv and .txt, and .png
 * pictures. */
#pragma once

#include <stdio.h>

#include "base/array.h"

gboolean is_datafile_name(const char *path);

gboolean is_numpy_name(const char *path);

#define TYPE_OF_FILE ELEMENT_TYPE_COUNT

typedef struct {
    const char *path;
    const char *member; /* of an .npz file; NULL for its only one, or the one named like `form` */
    const Array *form;  /* its type may be TYPE_OF_FILE, for NumPy's formats */
    gsize most_bytes;   /* a NumPy array that is larger is refused before it is read */
    gboolean took_bits; /* set if the file's integers were taken as the bits of a narrow type */
} DataRequest;

/* A new array with the name and type of the form, and the file's shape; that is flat if it has over
 * ARRAY_MAX_RANK axes. A value that the type cannot hold is an error. So is text that can be read
 * in two ways, unless the form's shape decides between them; its sizes may be 0, for unknown. */
Array *datafile_load(DataRequest *request, GError **error);

/* It replaces only a file of the same format, and text only if that holds nothing but numbers.
 * Only an .npz file takes several arrays, and it keeps any others that it has. */
gboolean datafile_save(const char *path, const GPtrArray *arrays, GError **error);

/* NumPy has no bfloat16 or fp8, so those are saved as floats. */
ElementType npy_saved_type(ElementType type);

/* The formats behind those. */
Array *npy_load(DataRequest *request, GError **error);
Array *npy_read(FILE *file, const char *label, DataRequest *request, GError **error);
void npy_write(FILE *file, const Array *array);
Array *npz_load(DataRequest *request, GError **error);
gboolean npz_save(const char *path, const GPtrArray *arrays, GError **error);
Array *csv_load(const char *path, const Array *form, GError **error);
gboolean csv_write(FILE *file, const Array *array, char separator, GError **error);

/* Whether there is a file at `path` that holds more than numbers and their separators. */
gboolean csv_holds_words(const char *path);
