/* Finds where a NaN or an infinity was first made.
 *
 * A replay gives a new tag to each such value that appears, and passes tags on with the values,
 * through registers, shuffles, memory and later launches. So it needs no recording, and its memory
 * does not grow with the length of a loop. */
#pragma once

#include "probe/recording.h"

enum { MOST_OPERANDS = 3, MOST_ORIGINS = 2 };

typedef enum {
    ORIGIN_OPERATION,
    ORIGIN_CONSTANT, /* the code has it, or makes it from bits */
    ORIGIN_ARGUMENT,
    ORIGIN_INPUT, /* an element held it before the launch */
    ORIGIN_UNSET,
} OriginKind;

typedef struct {
    OriginKind kind;
    Scalar value;
    ThreadId who;
    guint64 step; /* see Anchor */
    Place place;
    Form form;
    gboolean is_learners;
    Scalar operands[MOST_OPERANDS];
    guint n_operands;
    guint32 infinity;              /* the tag of an operand that is infinite, or 0 */
    const RegionInfo *region_info; /* of an element */
    guint32 offset;
} Origin;

/* `element` holds such a value at the end of the block of `who`, which wrote it last. With
 * `is_alone`, only that block runs. A NaN may have a second origin: that of the infinity from which
 * it was made. */
gboolean find_origins(const InspectedLaunch *inspected, Anchor element, ThreadId who,
                      gboolean is_alone, Origin origins[MOST_ORIGINS], guint *n_origins,
                      Arena *arena, GError **error);

/* "0 / 0" or "sqrt(-1)"; NULL for an operation inside a library function. */
char *origin_spell(const Origin *origin);
