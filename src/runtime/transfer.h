/* Copies and memsets: checking one, and queueing it. */
#pragma once

#include "runtime/queue.h"

typedef struct {
    const void *to, *from; /* a memset has no `from` */
    gsize width, rows;
    gsize to_pitch, from_pitch;
    enum cudaMemcpyKind kind;
    int value; /* a memset's */
    gboolean is_async;
} Transfer;

cudaError_t transfer_copy(Call *call, Stream *stream, Transfer transfer);
cudaError_t transfer_set(Call *call, Stream *stream, Transfer transfer);
