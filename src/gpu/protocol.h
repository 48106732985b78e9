/* What cudalearn and its GPU worker say to each other. The worker opens with a line of
 * GPU_BANNER and GPU_PROTOCOL, a dot, and GPU_GREETING. Then, for each launch:
 *
 *     to the worker     GPU_REQUEST, and each array's bytes
 *     from it           GPU_REPLY: GPU_STARTED, or why not
 *                       GPU_REPLY: how the kernel ended
 *                       if it finished, for each array a byte that says whether it changed, and
 *                       then its bytes if it did
 *
 * A timed launch that has finished goes on: cudalearn sends the byte GPU_AGAIN and gets a
 * GPU_RUN_TIMES, as often as it likes, and then sends GPU_ENOUGH.
 *
 * The worker keeps none of the learner's data, so it can be killed at any time. */
#pragma once

#define DRIVER_LIBRARY "libcuda.so.1"
#define NO_GPU "no GPU found"

/* The two may be installed on different machines, so a change to a message, or to
 * DeviceProperties, needs a new number. */
#define GPU_BANNER "cudalearn-gpu protocol "
#define GPU_PROTOCOL "4"

/* Why there is no GPU (or ""), the driver's CUDA version, and DeviceProperties of each GPU. */
#define GPU_GREETING "(ayiay)"
#define GPU_GREETING_FORMAT "(^ayi@ay)"

/* Its address, its size, its symbol (or ""), and the offsets in it that may hold addresses. */
#define GPU_ARRAY "(ttayat)"

/* The module's owner, its CUBIN, the kernel, grid, block, cluster, dynamic shared bytes, whether it
 * is cooperative, the parameters, the offset of each, the offsets in them that hold addresses, the
 * arrays, whether it is timed, and the seconds after which the worker gives up on the kernel and
 * ends. */
#define GPU_REQUEST "(tayay(uuu)(uuu)(uuu)ubayauata" GPU_ARRAY "bd)"

/* A GpuOutcome, the kernel's seconds, what it printed, and what went wrong. */
#define GPU_REPLY "(idayay)"
#define GPU_REPLY_FORMAT "(id@ay^ay)"

/* The seconds of the kernel, those of a copy of GPU_COPY_BYTES, and what went wrong (or ""). */
#define GPU_RUN_TIMES "(dday)"
#define GPU_RUN_TIMES_FORMAT "(dd^ay)"

/* Several times the largest cache. */
#define GPU_COPY_BYTES ((gsize)256 << 20)

enum { GPU_ENOUGH, GPU_AGAIN };

typedef enum {
    GPU_STARTED,
    GPU_FINISHED,
    GPU_REFUSED, /* the launch is at fault */
    GPU_FAILED,  /* the GPU or the driver is */
    GPU_BAD_ADDRESS,
    GPU_MISALIGNED,
    GPU_STACK_OVERFLOW,
    GPU_ASSERT, /* what went wrong is then the driver's line for each thread */
    GPU_TRAP,
    GPU_TIMED_OUT,
} GpuOutcome;
