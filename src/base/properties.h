/* A device's size and limits. */
#pragma once

#include "base/geometry.h"

typedef struct {
    char name[256];
    gboolean simulated;
    int major, minor; /* compute capability */
    guint64 memory_bytes;
    guint32 multiprocessors, warp_size;
    guint32 threads_per_block, threads_per_multiprocessor, blocks_per_multiprocessor;
    Dim3 max_block, max_grid;
    guint32 shared_bytes_per_block, shared_bytes_per_block_opt_in, shared_bytes_per_multiprocessor;
    guint32 constant_bytes;
    guint32 registers_per_block, registers_per_multiprocessor;
} DeviceProperties;
