libcudalearn_a_SOURCES += src/runtime/message.c src/runtime/message.h src/runtime/record.h \
	src/runtime/fatbin.c src/runtime/fatbin.h \
	src/runtime/call-block.h src/runtime/history-entry.h src/runtime/wrapped.def

# The replacement for NVIDIA's library. Exceptions from the program's callbacks and operator new pass
# through it, and a program that unloads a CUDA library must not unload the simulator with it.
pkglibexec_PROGRAMS += libcudart.so
libcudart_so_SOURCES = \
	src/runtime/core/allocation.c src/runtime/core/allocation.h \
	src/runtime/core/arguments.c src/runtime/core/arguments.h \
	src/runtime/core/byteset.c src/runtime/core/byteset.h \
	src/runtime/core/call.c src/runtime/core/call.h \
	src/runtime/core/capture.c src/runtime/core/capture.h \
	src/runtime/core/context.c src/runtime/core/context.h \
	src/runtime/core/clock.c src/runtime/core/clock.h \
	src/runtime/core/coroutine.c src/runtime/core/coroutine.h \
	src/runtime/core/cuda-arrays.c src/runtime/core/cuda-arrays.h \
	src/runtime/core/events.c src/runtime/core/events.h \
	src/runtime/core/experiment.c src/runtime/core/experiment.h \
	src/runtime/core/footprint.c src/runtime/core/footprint.h \
	src/runtime/core/garbage.c src/runtime/core/garbage.h \
	src/runtime/core/graph-exec.c src/runtime/core/graph-exec.h \
	src/runtime/core/graph-launch.c src/runtime/core/graph-launch.h \
	src/runtime/core/graph-order.c src/runtime/core/graph-order.h \
	src/runtime/core/graph.c src/runtime/core/graph.h \
	src/runtime/core/hazard.c src/runtime/core/hazard.h \
	src/runtime/core/history.c src/runtime/core/history.h \
	src/runtime/core/host-heap.c src/runtime/core/host-heap.h \
	src/runtime/core/host-mapping.c src/runtime/core/host-mapping.h \
	src/runtime/core/host-time.c src/runtime/core/host-time.h \
	src/runtime/core/kernel.c src/runtime/core/kernel.h \
	src/runtime/core/launch-times.c src/runtime/core/launch-times.h \
	src/runtime/core/launches.c src/runtime/core/launches.h \
	src/runtime/core/lifetime.c src/runtime/core/lifetime.h \
	src/runtime/core/lineage.c src/runtime/core/lineage.h \
	src/runtime/core/memory.c src/runtime/core/memory.h \
	src/runtime/core/operand.c src/runtime/core/operand.h \
	src/runtime/core/operation-repeats.c src/runtime/core/operation-repeats.h \
	src/runtime/core/operation.c src/runtime/core/operation.h \
	src/runtime/core/optimised.c src/runtime/core/optimised.h \
	src/runtime/core/pools.c src/runtime/core/pools.h \
	src/runtime/core/progress.c src/runtime/core/progress.h \
	src/runtime/core/queue.c src/runtime/core/queue.h \
	src/runtime/core/registry.c src/runtime/core/registry.h \
	src/runtime/core/repeats.c src/runtime/core/repeats.h \
	src/runtime/core/results.c src/runtime/core/results.h \
	src/runtime/core/runtime.h \
	src/runtime/core/scopes.c src/runtime/core/scopes.h \
	src/runtime/core/site.c src/runtime/core/site.h \
	src/runtime/core/snapshot.c src/runtime/core/snapshot.h \
	src/runtime/core/span.h \
	src/runtime/core/status.def \
	src/runtime/core/streams.c src/runtime/core/streams.h \
	src/runtime/core/texture-objects.c src/runtime/core/texture-objects.h \
	src/runtime/core/timers.c src/runtime/core/timers.h \
	src/runtime/core/transfer.c src/runtime/core/transfer.h \
	src/runtime/core/use.c src/runtime/core/use.h \
	src/runtime/core/user-objects.c src/runtime/core/user-objects.h \
	src/runtime/core/watch.c src/runtime/core/watch.h \
	src/runtime/core/written.c src/runtime/core/written.h \
	src/runtime/host/clock-wrappers.c \
	src/runtime/host/heap-wrappers.c \
	src/runtime/host/hooks.c \
	src/runtime/host/library-wrappers.c \
	src/runtime/host/process.c src/runtime/host/process.h \
	src/runtime/host/rehearsal.c src/runtime/host/rehearsal.h \
	src/runtime/host/signals.c src/runtime/host/signals.h \
	src/runtime/api/array-copies.c \
	src/runtime/api/attributes.c \
	src/runtime/api/capture.c \
	src/runtime/api/clusters.c src/runtime/api/clusters.h \
	src/runtime/api/copies-and-memsets.c \
	src/runtime/api/cuda-arrays.c src/runtime/api/cuda-arrays.h \
	src/runtime/api/cudart.h \
	src/runtime/api/device.c \
	src/runtime/api/driver.c \
	src/runtime/api/entry.h \
	src/runtime/api/errors.c \
	src/runtime/api/events.c \
	src/runtime/api/host-call.c \
	src/runtime/api/graph-entry.h \
	src/runtime/api/graph-launches.c \
	src/runtime/api/graph-nodes.c \
	src/runtime/api/graphs.c \
	src/runtime/api/launches.c \
	src/runtime/api/managed-hints.c \
	src/runtime/api/memory.c \
	src/runtime/api/peers.c \
	src/runtime/api/pools.c \
	src/runtime/api/properties.c src/runtime/api/properties.def \
	src/runtime/api/registration.c \
	src/runtime/api/streams.c \
	src/runtime/api/tensor-maps.c \
	src/runtime/api/textures.c \
	src/runtime/api/user-objects.c \
	src/runtime/api/work.h
libcudart_so_SOURCES += \
	src/runtime/libraries/blas-arguments.c \
	src/runtime/libraries/blas-compute.c src/runtime/libraries/blas-compute.h \
	src/runtime/libraries/blas-factors.c \
	src/runtime/libraries/blas-handles.c \
	src/runtime/libraries/blas-loops.c \
	src/runtime/libraries/blas-lt.c \
	src/runtime/libraries/blas-routines.c \
	src/runtime/libraries/blas-routines.def \
	src/runtime/libraries/blas-shapes.c src/runtime/libraries/blas-shapes.h \
	src/runtime/libraries/blas-types.c \
	src/runtime/libraries/blas-work.c \
	src/runtime/libraries/blas.h \
	src/runtime/libraries/fft-plans.c \
	src/runtime/libraries/fft-transforms.c \
	src/runtime/libraries/fft.h \
	src/runtime/libraries/gpu-math.c src/runtime/libraries/gpu-math.h \
	src/runtime/libraries/library.c src/runtime/libraries/library.h \
	src/runtime/libraries/missing.c \
	src/runtime/libraries/numbers.c src/runtime/libraries/numbers.h \
	src/runtime/libraries/rand-engine.c src/runtime/libraries/rand-engine.h \
	src/runtime/libraries/rand-sequences.c src/runtime/libraries/rand-sequences.h \
	src/runtime/libraries/rand.c \
	src/runtime/libraries/sparse.c
libcudart_so_CFLAGS = $(libcudalearn_a_CFLAGS) -fexceptions
libcudart_so_LDFLAGS = -shared -Wl,-soname,libcudart.so.$(CUDA_MAJOR),-z,nodelete,-Bsymbolic
libcudart_so_LDADD = libcudalearn.a $(GLIB_LIBS) $(LIBDW_LIBS) -lstdc++ -lm -lpthread
