/* The calls that allocate and free. `holder` is where the program will keep the pointer. */
#pragma once

#include "runtime/core/queue.h"

/* `flags` are kept for the program to read back. */
CallStatus memory_allocate(Call *call, MemoryKind kind, void **holder, gsize bytes, guint flags);

/* Device memory with padding after each row. */
CallStatus memory_allocate_rows(Call *call, void **holder, gsize *pitch, gsize width, gsize rows);

/* `of_pinned`: the call is the one that frees pinned memory. */
CallStatus memory_free(Call *call, void *pointer, gboolean of_pinned);

/* These take effect in the order of the stream. */
CallStatus memory_allocate_in_stream(Call *call, Stream *stream, Pool *pool, void **holder,
                                     gsize bytes);
CallStatus memory_free_in_stream(Call *call, Stream *stream, void *pointer);

/* For the host's ordinary memory. */
CallStatus memory_register(Call *call, void *start, gsize bytes, guint flags);
CallStatus memory_unregister(Call *call, void *start);
