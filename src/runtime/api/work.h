/* Work that both a stream's calls and a graph's nodes ask for. */
#pragma once

#include "runtime/api/entry.h"
#include "runtime/core/transfer.h"

/* It has either a callback or a function. */
typedef struct {
    cudaStreamCallback_t callback;
    cudaHostFn_t function;
    cudaStream_t handle;
    void *data;
} HostCall;

cudaError_t add_host_call(Call *call, Stream *stream, HostCall host);

static inline Transfer flat(const void *to, const void *from, gsize bytes, enum cudaMemcpyKind kind,
                            gboolean is_async)
{
    return (Transfer){to, from, bytes, 1, bytes, bytes, kind, .is_async = is_async};
}

cudaError_t copy_box(Call *call, Stream *stream, const struct cudaMemcpy3DParms *box,
                     gboolean is_async);

/* The transfer has the symbol as its `to`, or else as its `from`. */
cudaError_t copy_symbol(Call *call, Stream *stream, Transfer transfer, gsize offset,
                        gboolean is_to);

/* The configuration's own stream does not count. */
cudaError_t launch_in(Call *call, Stream *stream, const cudaLaunchConfig_t *config,
                      const void *stub, void **arguments);

/* Refuses the call unless the properties are those of a pool that the simulator has. */
cudaError_t find_pool_device(Call *call, const struct cudaMemPoolProps *properties,
                             Context **context);

/* Changes which devices may use the pool's memory. */
cudaError_t grant_access(Call *call, Pool *pool, const struct cudaMemAccessDesc *grants,
                         gsize count);
