/* The elements of one array that a call of a library, such as cuBLAS, reads or writes. */
#pragma once

#include "base/ctype.h"
#include "findings/finding.h"

enum { OPERAND_AXES = 4 };

typedef enum {
    PART_ALL,
    PART_BAND,   /* of a matrix: see `above` and `below` */
    PART_PACKED, /* a triangle, whose columns follow each other with no gaps */
} OperandPart;

/* It is made of runs of `length` neighbouring elements, which repeat along each axis. For a
 * matrix, a run is a column. All numbers count elements. */
typedef struct {
    const char *name; /* the parameter's; static */
    const void *pointer;
    const CType *element;
    gsize alignment; /* if it is more than the size of an element */
    gboolean reads, writes;
    gboolean is_only_copied; /* so it may hold unwritten values */

    gint64 length;
    struct {
        gint64 count, step;
    } axes[OPERAND_AXES]; /* a step is not negative */
    guint n_axes;

    OperandPart part;
    gint64 above, below; /* the diagonals on each side of the main one; -1 leaves that one out */
    gint64 origin;       /* where the first column would start if it were whole */

    /* What to say if it does not fit in its allocation. The first two names are filled in. */
    FindingCause overrun;
    Details details;

    Advice if_overrun, if_on_host, if_unwritten; /* better advice than the usual; or 0 */
} Operand;

typedef struct {
    gint64 start, count;
} ElementRun;

gint64 operand_count_runs(const Operand *operand);

/* The run may be empty. */
ElementRun operand_run(const Operand *operand, gint64 index);

/* From the pointer to just past the last element. Wrong sizes may make it too large for an integer.
 */
double operand_extent(const Operand *operand);

/* For operands with at most one axis. Gives the address of a byte that both have, or else 0. */
guint64 operands_find_overlap(const Operand *a, const Operand *b);
