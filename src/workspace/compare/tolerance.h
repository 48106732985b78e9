/* How far a float may be from the host's value and still match. */
#pragma once

#include "workspace/compare/computation.h"

/* What the user set, or else the default for values near 1. */
Tolerance tolerance_for(const Workspace *workspace, ElementType type);

/* What the user set, or else the default for values of the size of those in `host`. */
Tolerance tolerance_for_values(const Workspace *workspace, const Array *host);

/* How the rounding errors of a result are measured: each input is moved up or down by `step`
 * of itself, and `gain` times the largest change in an element is added to its tolerance. In round
 * 0, the direction changes every `stretch` elements; in the others it is random. */
#define PERTURBATION 0x1p-8
enum { PERTURBATION_ROUNDS = 8 };

typedef struct {
    double relative; /* the tolerance for a sum of as many terms as each element has */
    double gain;     /* 0 when nothing is to be measured */
    double most;     /* the largest amount that measuring may add */
    double step;     /* PERTURBATION, or more for inputs in fp8 */
    gsize stretch;
} RoundingPlan;

/* `array` is the workspace's array whose expected values are `host`, and `members` are the launches
 * that write it. The arrays must be as they were before those. */
gboolean plan_rounding(const Computation *source, const GPtrArray *members, const Array *array,
                       const Array *host, RoundingPlan *plan, GError **error);

/* References to the floating-point arrays and fields of computation_arrays() that have values. */
GPtrArray *perturbed_arrays(const Computation *computation);
guint64 perturbation_seed(const Array *array);

/* If `device` does not match `host`, which `source` gave, widens a default tolerance by what
 * another order of the same operations can change. The rest is as for plan_rounding(). */
gboolean allow_for_rounding(const Computation *source, const Computation *launches,
                            const Array *array, const Array *device, const Array *host,
                            Tolerance *tolerance, GError **error);
