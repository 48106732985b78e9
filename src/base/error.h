/* The errors that reach the user. An error carries its place, and its code decides the exit status.
 */
#pragma once

#include "base/source.h"

#define CUDALEARN_ERROR (cudalearn_error_quark())
GQuark cudalearn_error_quark(void);

typedef enum {
    ERROR_INPUT,       /* bad input, a compile error, a launch that the device refuses */
    ERROR_UNSUPPORTED, /* the tool cannot do it: no GPU, an instruction that it lacks */
    ERROR_INTERRUPTED, /* Ctrl-C */
} ErrorCode;

/* These set *error and return FALSE, so that a caller can `return fail(...)`. */
gboolean fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
gboolean fail_at(GError **error, ErrorCode code, Place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Gives *error a place unless it has one. An error of another domain becomes ERROR_INPUT. */
void error_locate(GError **error, Place place);

/* Where the error is; all zero when it has no place. */
Place error_place(const GError *error);
