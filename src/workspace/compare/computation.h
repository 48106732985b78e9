/* A reference or a launch as a function of the arrays. Running it on slightly different arrays
 * shows what its results depend on, with no need to read its code. */
#pragma once

#include "base/record.h"
#include "workspace/compare/reference.h"

typedef struct {
    Workspace *workspace;
    const GPtrArray *members;  /* PreparedLaunch; NULL for the workspace's reference */
    LaunchOptions options;     /* of the members */
    struct PreparedCall *call; /* that made the members, and runs in their place; or NULL */
} Computation;

Computation computation_of_reference(Workspace *workspace);
Computation computation_of_launches(Workspace *workspace, const GPtrArray *members,
                                    const LaunchOptions *options);

/* The workspace's arrays that it is given, or that its formulas name. The caller frees the list. */
GPtrArray *computation_arrays(const Computation *computation);

/* FALSE if it cannot reach `array`, or only through pointers to const. */
gboolean computation_may_write(const Computation *computation, const Array *array);

typedef void Alteration(Array *array, gconstpointer how);

/* Runs it once with each of `arrays` altered, and puts everything back. They may be copies of
 * fields. *results gets a copy of each array that it changed or that was altered, and of each of
 * their fields, or NULL if it failed on such data. The call
 * itself fails only when it is interrupted or has no memory. */
gboolean computation_run_altered(const Computation *computation, const GPtrArray *arrays,
                                 Alteration *alter, gconstpointer how, GPtrArray **results,
                                 GError **error);

/* The contents of `array` after such a run. */
static inline const Array *result_in(const GPtrArray *results, const Array *array)
{
    const Array *copy = find_copy(results, array);
    return copy != NULL ? copy : array;
}
