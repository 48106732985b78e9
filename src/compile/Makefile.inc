libcudalearn_a_SOURCES += \
	src/compile/build.c src/compile/build.h \
	src/compile/cache.c src/compile/cache.h \
	src/compile/compiler.c src/compile/compiler.h \
	src/compile/confinement.c src/compile/confinement.h \
	src/compile/cubin.c src/compile/cubin.h \
	src/compile/machine-code.c src/compile/machine-code.h \
	src/compile/cuda-compilers.c src/compile/cuda-compilers.h \
	src/compile/device-text.c src/compile/device-text.h \
	src/compile/diagnostics.c src/compile/diagnostics.h \
	src/compile/host-code.c src/compile/host-code.h \
	src/compile/host-slice.c src/compile/host-slice.h \
	src/compile/nvrtc-pool.c src/compile/nvrtc-pool.h \
	src/compile/nvrtc-protocol.h \
	src/compile/outline.c src/compile/outline.h \
	src/compile/pytorch.c src/compile/pytorch.h \
	src/compile/reference.h \
	src/compile/reference-call.c \
	src/compile/reference-compiler.c src/compile/reference-compiler.h \
	src/compile/reference-library.c src/compile/reference-library.h \
	src/compile/reference-match.c \
	src/compile/reference-memo.c src/compile/reference-memo.h \
	src/compile/reference-protocol.h \
	src/compile/reference-prototypes.c src/compile/reference-prototypes.h \
	src/compile/reference-wrapper.c src/compile/reference-wrapper.h \
	src/compile/sandbox.c src/compile/sandbox.h \
	src/compile/toolkit.c src/compile/toolkit.h \
	src/compile/unit.c src/compile/unit.h \
	src/compile/unit-text.c src/compile/unit-text.h

data_folders += headers

pkglibexec_PROGRAMS += cudalearn-nvrtc cudalearn-host cudalearn-confine

cudalearn_confine_SOURCES = src/compile/confine-helper.c
cudalearn_confine_LDADD =
# It starts under a compiler's limit on address space, which leaves no room for a sanitizer's maps.
unsanitized = cudalearn-confine$(EXEEXT)
$(unsanitized): override CFLAGS += -fno-sanitize=all

cudalearn_nvrtc_SOURCES = src/compile/nvrtc-worker.c src/compile/nvrtc-files.c \
	src/compile/nvrtc-files.h
cudalearn_nvrtc_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CFLAGS)
cudalearn_nvrtc_LDADD = libcudalearn.a $(GLIB_LIBS) $(NVRTC_LIBS)

cudalearn_host_SOURCES = src/compile/reference-worker.c
cudalearn_host_CPPFLAGS = $(AM_CPPFLAGS) $(LIBFFI_CFLAGS)
cudalearn_host_LDADD = libcudalearn.a $(GLIB_LIBS) $(LIBFFI_LIBS) -lpthread

compile_tests = tests/compile/test-build tests/compile/test-cache tests/compile/test-machine-code \
	tests/compile/test-reference tests/compile/test-sandbox
check_PROGRAMS += $(compile_tests)
TESTS += $(compile_tests)
