/* Errors and warnings from the log of NVRTC, nvcc or cc, placed in the learner's files. */
#pragma once

#include "compile/unit.h"

typedef struct {
    gboolean is_error;
    Place place; /* all zero when neither it nor its instantiation is in the learner's files */
    char *message;
} Diagnostic;

/* Diagnostic, in the order of the log. */
GPtrArray *diagnostics_parse(const Unit *unit, const char *log);

/* For the warning that a variable is used before its value is set, its name; otherwise NULL. */
char *diagnostic_unset_variable(const Diagnostic *diagnostic);

/* Whether the first error in `log` is on a line that also has an error in `earlier`. */
gboolean diagnostics_repeat(const Unit *unit, const char *log, const char *earlier);

/* Sets ERROR_INPUT from the first error in the log, and returns FALSE. */
gboolean diagnostics_fail(const Unit *unit, const char *log, GError **error);

/* Whether a compiler's log says that a kernel launches kernels or calls the CUDA runtime, which
 * needs -rdc=true. */
gboolean diagnostics_need_relocatable_code(const char *log);

/* What to add to an error about something that older books teach and CUDA has removed; or "". */
const char *diagnostics_explain_removal(const char *message);
