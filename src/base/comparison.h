/* Compares the device's arrays with the host's after a launch. */
#pragma once

#include "base/launch.h"

/* Two floats match when |device - host| <= absolute + rounding[i] + relative * |host|. */
typedef struct {
    double relative, absolute;
    double *rounding; /* measured for each of the host's elements; NULL for none */
    guint8 *stale; /* 1 for each of the device's elements that matches nothing, because this launch
                      did not write it; NULL for none */
} Tolerance;

/* Frees the two lists. Call it only on the Tolerance that owns them, not on a copy. */
void tolerance_clear(Tolerance *tolerance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tolerance, tolerance_clear)

#define DIAGNOSES(X)                        \
    X(NOT_WRITTEN, "not-written")           \
    X(TOO_FEW_THREADS, "too-few-threads")   \
    X(FIRST_BLOCK_ONLY, "first-block-only") \
    X(SHIFTED, "shifted")                   \
    X(TRANSPOSED, "transposed")             \
    X(CONSTANT_OFFSET, "constant-offset")   \
    X(ROUNDING, "rounding")                 \
    X(INPUT_CHANGED, "input-changed")

typedef enum {
    DIAGNOSIS_NONE,
#define X(id, name) DIAGNOSIS_##id,
    DIAGNOSES(X)
#undef X
} Diagnosis;

/* One array that either side changed. */
typedef struct {
    Array *device, *before;
    Array *host;             /* NULL when no reference is set */
    const WriteMap *writers; /* NULL when they are unknown, or `untouched` */
    WriteMap *field_writers; /* owns `writers` if the arrays are one field of some structs */
    gboolean untouched;      /* it is known that no thread wrote to it */
    Dim3 grid, block;        /* of the launch that wrote it */
    Tolerance tolerance;
    gsize mismatches;
    Diagnosis diagnosis;
    char *explanation; /* the diagnosis in words; NULL when there is none */
} Output;

typedef struct {
    gboolean passed;
    guint64 elements, mismatches;
} Comparison;

void output_free(Output *output);

/* NULL for DIAGNOSIS_NONE. */
const char *diagnosis_name(Diagnosis diagnosis);

/* Whether element `i` of `device` matches element `j` of `host`. Integers must be equal. A NaN
 * matches only a NaN, and an unwritten element matches only an unwritten one. */
gboolean elements_match(const Array *device, gsize i, const Array *host, gsize j,
                        Tolerance tolerance);

/* Long arrays are compared in chunks of this many elements. */
enum { COMPARISON_RUN = 1024 };

/* Sets wrong[k] to !elements_match(device, i + k, host, j + k) for each k below `count`, which is
 * at most COMPARISON_RUN, and clears the rest. Gives the number of mismatches. */
gsize mark_mismatches(const Array *device, gsize i, const Array *host, gsize j, gsize count,
                      Tolerance tolerance, guint8 wrong[COMPARISON_RUN]);

/* The first index from `start` at which the two do not match, or their count. */
gsize next_mismatch(const Array *device, const Array *host, gsize start, Tolerance tolerance);
gsize count_mismatches(const Array *device, const Array *host, Tolerance tolerance);

/* How far a float may be from element `index` of `host`. */
double allowed_error(const Array *host, gsize index, Tolerance tolerance);

typedef struct {
    gsize index;
    double error, allowed;
} LargestError;

/* Finds the largest error among the finite floats that do not match, or among all of them if all
 * match. The error is 0 if they are all equal, and for integers. */
LargestError find_largest_error(const Array *device, const Array *host, Tolerance tolerance);
