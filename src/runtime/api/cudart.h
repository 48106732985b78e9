/* The CUDA runtime API. The library exports only this, and the wrappers and hooks of runtime/host.
 */
#pragma once

#include <stdio.h>

#include <glib.h>

#pragma GCC visibility push(default)

#include <cuda_runtime_api.h>

/* The toolkit declares these for C++ alone: nvcc's generated code calls them. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);
void __cudaRegisterFunction(void **handle, const char *stub, char *address, const char *symbol,
                            int thread_limit, uint3 *thread, uint3 *block, dim3 *block_size,
                            dim3 *grid_size, int *warp_size);
void __cudaRegisterVar(void **handle, char *shadow, char *address, const char *symbol,
                       int is_extern, size_t bytes, int is_constant, int is_global);
void __cudaRegisterManagedVar(void **handle, void **pointer, char *address, const char *symbol,
                              int is_extern, size_t bytes, int is_constant, int is_global);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream);
cudaError_t __cudaGetKernel(void **kernel, const void *stub);
cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream);

/* NOLINTEND(bugprone-reserved-identifier) */

/* Their header is in a package of its own. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

/* The program calls this before it hands a floating-point value to a memset; see
 * exec/simulator-build.c. */
void cudalearnNoteMemsetValue(double value);

/* For `call`. They take a CallBlock; see exec/call-source.c. */
void cudalearnBeginCall(void *block);
void cudalearnEndCall(void *block);

#pragma GCC visibility pop
