/* Finds where an element's value came from: the thread that wrote it, what that thread read, and so
 * on. */
#pragma once

#include "probe/inspected-launch.h"

typedef struct {
    const char *name;
    const Array *array; /* NULL for a __device__ or __shared__ variable, which is found by name */
    gint64 subscripts[ARRAY_MAX_RANK];
    guint n_subscripts;
    ThreadId block; /* the block whose shared memory is meant */
} ElementQuery;

/* An element that held a NaN or an infinity before the launch. */
typedef struct {
    const Array *array; /* NULL if the answer does not end at such an element */
    gsize offset;       /* in bytes */
    Scalar value;
} NonFiniteInput;

/* Replays the launch and fills in the causes and writes of `event`, with memory from `arena`. */
gboolean why_answer(const InspectedLaunch *inspected, const ElementQuery *query, WhyEvent *event,
                    NonFiniteInput *input, Arena *arena, GError **error);
