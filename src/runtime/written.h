/* Which bytes of device memory have been written, as copies and memsets see it. */
#pragma once

#include "runtime/span.h"

void written_set(const Span *span, gboolean is_written);

/* Gives `to` the state of `from`, which has the same shape. */
void written_copy(const Span *to, const Span *from);

/* How many bytes of the span nothing has written, apart from the padding of structs and of pitched
 * rows. `*first` is the offset of the first. */
gsize written_count_missing(const Span *span, gsize *first);
