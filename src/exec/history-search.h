/* Finds when a NaN or an infinity appeared in a program. history-cursor.c implements it. */
#pragma once

#include "exec/history.h"

/* Where to look for a NaN or an infinity in a program's memory. */
typedef struct {
    guint64 address;      /* of the array */
    gsize offset;         /* in bytes */
    Scalar value;         /* any NaN matches a NaN, and any infinity matches an infinity */
    gboolean is_anywhere; /* any element counts, or the same field of any struct */
} SoughtValue;

/* Whether the array has such a value there. With `is_anywhere`, *offset becomes that of the first.
 */
gboolean array_holds_sought(const Array *array, const SoughtValue *sought, gsize *offset);

typedef struct {
    guint n_launches;       /* that had run when it appeared */
    gboolean may_be_result; /* of the last of those; otherwise the host wrote it */
    const char *array;      /* its name; interned */
    gsize index;            /* of the number, or of the struct that it is in */
} ValueAppearance;

/* For a value that is there before the launch with that index: finds since when it has been there.
 * It follows copies within the device, and changes `sought` to where the value appeared. No cursor
 * may be in use. */
gboolean history_find_appearance(History *history, guint index, SoughtValue *sought,
                                 ValueAppearance *appearance, GError **error);
