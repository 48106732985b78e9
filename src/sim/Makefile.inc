libcudalearn_a_SOURCES += \
	src/sim/async.c \
	src/sim/atomic.c \
	src/sim/barrier.c \
	src/sim/bind.c \
	src/sim/block.c \
	src/sim/call.c \
	src/sim/checks.c \
	src/sim/cluster.c \
	src/sim/collective.c \
	src/sim/device-runtime.c src/sim/device-runtime.h \
	src/sim/device-streams.c src/sim/device-streams.h \
	src/sim/endless.c src/sim/endless.h \
	src/sim/eval.h \
	src/sim/eval-bits.c \
	src/sim/eval-float.c \
	src/sim/eval-format.c \
	src/sim/eval-integer.c \
	src/sim/exit-slice.c src/sim/exit-slice.h \
	src/sim/grid-barrier.c src/sim/grid-barrier.h \
	src/sim/heap.c \
	src/sim/lanes.c \
	src/sim/machine.h \
	src/sim/matrix.c src/sim/matrix.h \
	src/sim/matrix-product.c \
	src/sim/mbarrier.c src/sim/mbarrier.h \
	src/sim/memory.c src/sim/memory.h \
	src/sim/observer.h \
	src/sim/printf.c \
	src/sim/registers.c \
	src/sim/run.c src/sim/run.h \
	src/sim/simulated-device.c \
	src/sim/subscript.c \
	src/sim/surface.c \
	src/sim/texture-coordinates.c \
	src/sim/texture-filter.c \
	src/sim/texture-objects.c \
	src/sim/texture.c src/sim/texture.h \
	src/sim/tensor-copy.c \
	src/sim/transfer.c src/sim/transfer.h \
	src/sim/vector.h \
	src/sim/vector-lanewise.h \
	src/sim/vector-movers.h \
	src/sim/vector-types.h \
	src/sim/waits.c src/sim/waits.h \
	src/sim/warp.c \
	src/sim/warpgroup.c \
	src/sim/worker.c src/sim/worker.h \
	$(vector_sources)

# The vector handlers are compiled again for each wider instruction set; bind.c picks one.
vector_sources = src/sim/vector-collective.c src/sim/vector-double.c src/sim/vector-float.c \
	src/sim/vector-integer.c src/sim/vector-matrix.c src/sim/vector-memory.c src/sim/vector-predicate.c

if X86_64
noinst_LIBRARIES += libsimavx2.a libsimavx512.a
libsimavx2_a_SOURCES = $(vector_sources)
libsimavx2_a_CFLAGS = $(libcudalearn_a_CFLAGS) -DVECTOR_SET=avx2 -mavx2 -mfma -mbmi -mbmi2
libsimavx512_a_SOURCES = $(vector_sources)
libsimavx512_a_CFLAGS = $(libcudalearn_a_CFLAGS) -DVECTOR_SET=avx512 -mavx512f -mavx512vl -mavx512dq \
	-mavx512bw -mfma -mbmi -mbmi2
libcudalearn_a_LIBADD += $(libsimavx2_a_OBJECTS) $(libsimavx512_a_OBJECTS)
EXTRA_libcudalearn_a_DEPENDENCIES = $(libsimavx2_a_OBJECTS) $(libsimavx512_a_OBJECTS)
endif
