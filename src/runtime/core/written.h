/* Which bytes of device memory have been written, as copies and memsets see it. */
#pragma once

#include "runtime/core/span.h"

void written_set(const Span *span);

/* For bytes that a launch has written without running. */
void written_mark(Allocation *allocation, gsize offset, gsize bytes);

/* Gives `to` the state of `from`, which has the same shape. */
void written_copy(const Span *to, const Span *from);

/* Moves `*at` on to the next byte before `end` that nothing has written, apart from the padding of
 * structs; FALSE if there is none. */
gboolean written_find_missing(const Allocation *allocation, gsize *at, gsize end);

/* For a finding about a byte that nothing has written: gives it other advice if the cause is known.
 */
void written_advise(const Allocation *allocation, Finding *finding);
