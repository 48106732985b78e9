/* A set of the bytes of one allocation. Its memory grows with the parts that it is spread over.
 * Several threads may add to it at once. */
#pragma once

#include <glib.h>

/* All zero but for `bytes` when it is empty. */
typedef struct {
    gsize bytes; /* of the allocation */
    guint64 **chunks;
    gsize from_start, end; /* all lie in the last `from_start` bytes, and before `end` */
} ByteSet;

void byteset_clear(ByteSet *set);

/* Gives whether any of them is new. */
gboolean byteset_add(ByteSet *set, gsize start, gsize count);

static inline gboolean byteset_is_empty(const ByteSet *set)
{
    return set->chunks == NULL;
}

gboolean byteset_has(const ByteSet *set, gsize at);

/* How many bytes in a row, from `at` on, are in the set. */
gsize byteset_run_length(const ByteSet *set, gsize at);

/* Moves `*at` on to the first byte from there that is in both sets; FALSE if there is none. */
gboolean byteset_find_common(const ByteSet *a, const ByteSet *b, gsize *at);
