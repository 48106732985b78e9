libcudalearn_a_SOURCES += \
	src/device/clusters.c src/device/clusters.h \
	src/device/device.c src/device/device.h \
	src/device/doctor.c src/device/doctor.h \
	src/device/occupancy.c src/device/occupancy.h \
	src/device/estimate.c src/device/estimate.h \
	src/device/internal.h \
	src/device/dispatch.c \
	src/device/limits.c src/device/limits.h \
	src/device/module.c \
	src/device/pointers.c src/device/pointers.h \
	src/device/program-module.h \
	src/device/variant.c src/device/variant.h

check_PROGRAMS += tests/device/test-program-module
TESTS += tests/device/test-program-module
