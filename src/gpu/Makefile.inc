libcudalearn_a_SOURCES += \
	src/gpu/fault.c src/gpu/fault.h \
	src/gpu/gpu.c src/gpu/gpu.h \
	src/gpu/tensor-maps.c src/gpu/tensor-maps.h \
	src/gpu/timed-runs.c src/gpu/timed-runs.h \
	src/gpu/connection.c src/gpu/connection.h \
	src/gpu/protocol.h

pkglibexec_PROGRAMS += cudalearn-gpu
cudalearn_gpu_SOURCES = \
	src/gpu/driver.c src/gpu/driver.h \
	src/gpu/memory.c src/gpu/memory.h \
	src/gpu/stopwatch.c src/gpu/stopwatch.h \
	src/gpu/worker.c
cudalearn_gpu_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CFLAGS)
cudalearn_gpu_LDADD = libcudalearn.a $(GLIB_LIBS) -lpthread

check_PROGRAMS += tests/gpu/mock/libcuda.so.1
tests_gpu_mock_libcuda_so_1_SOURCES = tests/gpu/mock/libcuda.c
tests_gpu_mock_libcuda_so_1_CFLAGS = $(AM_CFLAGS) $(CUDA_CFLAGS) -fPIC
tests_gpu_mock_libcuda_so_1_LDFLAGS = -shared
tests_gpu_mock_libcuda_so_1_LDADD =

# Learners' programs load it too, and they have no sanitizer.
mock_driver = tests/gpu/mock/libcuda.so.1
$(mock_driver): CFLAGS += -fno-sanitize=all
