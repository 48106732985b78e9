libcudalearn_a_SOURCES += \
	src/base/access.h \
	src/base/arena.c src/base/arena.h \
	src/base/array.c src/base/array.h \
	src/base/busy.c src/base/busy.h \
	src/base/call-failure.h \
	src/base/channel.c src/base/channel.h \
	src/base/child.c src/base/child.h \
	src/base/comparison.c src/base/comparison.h \
	src/base/convert.c src/base/convert.h \
	src/base/counters.c src/base/counters.h \
	src/base/ctype.h \
	src/base/element.c src/base/element.h \
	src/base/error.c src/base/error.h \
	src/base/geometry.c src/base/geometry.h \
	src/base/interrupt.c src/base/interrupt.h \
	src/base/launch.c src/base/launch.h \
	src/base/narrow-float.c src/base/narrow-float.h \
	src/base/pages.c src/base/pages.h \
	src/base/patch.c src/base/patch.h \
	src/base/paths.c src/base/paths.h \
	src/base/properties.h \
	src/base/quota.c src/base/quota.h \
	src/base/record.c src/base/record.h \
	src/base/scratch.c src/base/scratch.h \
	src/base/source.c src/base/source.h \
	src/base/spinlock.h \
	src/base/suggest.c src/base/suggest.h \
	src/base/texture.h \
	src/base/tensor-map.c src/base/tensor-map.h \
	src/base/timing.c src/base/timing.h \
	src/base/undo-log.c src/base/undo-log.h \
	src/base/words.h

base_tests = tests/base/test-child tests/base/test-comparison tests/base/test-paths
check_PROGRAMS += $(base_tests)
TESTS += $(base_tests)
