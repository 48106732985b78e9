/* What launches are compared with: a call of a host function, or `expect` formulas. */
#pragma once

#include "workspace/code/loaded-files.h"

Reference *reference_new(void);

/* For a picked launch. It takes `own_code` (HostLibrary; may be NULL), the program's functions. */
Reference *reference_for_pick(GPtrArray *own_code);
void reference_free(Reference *reference);

/* These run the statements `reference`, `expect` and `ignore`. */
gboolean set_reference(Workspace *workspace, const Invocation *call, GError **error);
gboolean set_expectation(Workspace *workspace, const Invocation *call, GError **error);
gboolean set_ignored(Workspace *workspace, const Invocation *call, GError **error);

/* Takes back the call, or the last formula. */
void drop_newest_reference(Workspace *workspace);

/* Whether there is a call or a formula. */
gboolean reference_is_set(const Reference *reference);
gboolean has_reference(const Workspace *workspace);

/* The call of the host function, or NULL. */
const Expr *reference_call(const Workspace *workspace);

/* The formula that `expect` gave for the array called `name`, or NULL. */
const Expr *expected_formula(const Workspace *workspace, const char *name);

/* Whether `expect` gave a formula for the array, or for the structs that it is a field of. */
gboolean is_expected(const Workspace *workspace, const Array *array);
gboolean array_is_ignored(const Workspace *workspace, const Array *array);

/* Whether a picked launch has formulas, and none for this array or any of its fields. The array is
 * then not compared, because each formula is tried as soon as it is typed. */
gboolean lacks_formula(const Workspace *workspace, const Array *array);

/* What the host expects of a launch. */
typedef struct {
    GPtrArray *arrays; /* Array: those that it changed; NULL when no reference is set */
    GString *output;
} HostResult;

gboolean run_reference(Workspace *workspace, HostResult *host, GError **error);
void host_result_clear(HostResult *host);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostResult, host_result_clear)

/* The one of `copies` (which may be NULL) that is a copy of `array`, or NULL. */
Array *find_copy(const GPtrArray *copies, const Array *array);

/* Whether an argument is written as {1, 2}, make_float2(1, 2) or Size{1, 2}. */
gboolean is_struct_value(const Expr *expr);

/* The loaded file that defines `function`; see find_compiled_file. */
const LoadedFile *find_reference_file(Workspace *workspace, const char *function, GError **error);

/* Adds to `arrays` each array that the call or the formulas name. */
void list_reference_arrays(Workspace *workspace, GPtrArray *arrays);
gboolean reference_may_write(Workspace *workspace, const Array *array);
