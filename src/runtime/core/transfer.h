/* Copies and memsets: checking one, and queueing it. */
#pragma once

#include "runtime/core/queue.h"

/* The program leaves the direction to the runtime, as with cudaMemcpyDefault. */
enum { COPY_BY_POINTERS = COPY_WITHIN_DEVICE + 1 };

typedef struct {
    const void *to, *from; /* a memset has no `from` */
    gsize width, rows;
    gsize to_pitch, from_pitch;
    guint kind; /* what the program said: a CopyDirection, COPY_BY_POINTERS, or an invalid number */
    int value;  /* a memset's */
    gboolean is_async;
    guint element_bytes; /* of the value of a memset node; otherwise 0 */
    DeviceSet joins;     /* the devices that cudaMemcpyPeer names */
} Transfer;

CallStatus transfer_copy(Call *call, Stream *stream, Transfer transfer);
CallStatus transfer_set(Call *call, Stream *stream, Transfer transfer);

/* What was asked of that copy or memset; NULL for other work. */
const Transfer *transfer_of_work(const Work *work);

/* Whether the work is a copy to the host's ordinary memory. */
gboolean transfer_writes_pageable(const Work *work);

/* The value of this thread's next memset was written as this floating-point number. */
void transfer_note_memset_value(double value);

/* "cudaMemcpyHostToDevice" */
const char *transfer_direction_name(guint direction);
