/* What the entry points share. A CallStatus has the number of its cudaError_t, so an entry point
 * returns it as it is. */
#pragma once

#include "runtime/api/cudart.h"
#include "runtime/core/streams.h"
#include "runtime/host/process.h"

/* Starts an entry point that works even after a kernel has failed, and declares `call`. */
#define ENTER_ALWAYS() g_auto(Call) call = call_begin(process_runtime, __func__)

/* Starts any other entry point. */
#define ENTER() ENTER_AT((Place){0})

/* The same, if the line of the call is known already. */
#define ENTER_AT(known)                    \
    ENTER_ALWAYS();                        \
    call.place = (known);                  \
    if (call_admit(&call) != CALL_SUCCESS) \
    return (cudaError_t)call.facts.status

/* Starts an entry point that gives work to a stream, and declares `stream`. */
#define ENTER_STREAM(handle) \
    ENTER();                 \
    Stream *stream;          \
    TRY(stream_find(&call, handle, &stream))

/* The same for one that gives it none, which a capture therefore allows. */
#define ENTER_ABOUT_STREAM(handle) \
    ENTER();                       \
    Stream *stream;                \
    TRY(stream_look_up(&call, handle, &stream))

/* Declares `name`, the Context of the device with that number, or refuses the call. */
#define FIND_DEVICE(name, number)                    \
    Context *name = call_find_device(&call, number); \
    if (name == NULL)                                \
    return cudaErrorInvalidDevice

/* Stores `value` through one of the call's parameters, and gives the call's status. */
#define ANSWER(pointer, value) \
    ((pointer) != NULL ? (*(pointer) = (value), cudaSuccess) : (cudaError_t)call_refuse_null(&call))

/* Refuses the call if the handle is not that of a stream. */
cudaError_t stream_look_up(Call *call, cudaStream_t handle, Stream **stream);

/* The same, and also if a capture does not let the stream take work now. */
cudaError_t stream_find(Call *call, cudaStream_t handle, Stream **stream);
