libcudalearn_a_SOURCES += \
	src/probe/costliest.c src/probe/costliest.h \
	src/probe/data-flow.c src/probe/data-flow.h \
	src/probe/element-writes.c src/probe/element-writes.h \
	src/probe/inspected-launch.h \
	src/probe/last-writers.c src/probe/last-writers.h \
	src/probe/loop-reads.c src/probe/loop-reads.h \
	src/probe/marks.c src/probe/marks.h \
	src/probe/measures.c src/probe/measures.h \
	src/probe/non-finite.c src/probe/non-finite.h src/probe/non-finite-words.c \
	src/probe/overflowed.c src/probe/overflowed.h \
	src/probe/paused-warp.c src/probe/paused-warp.h \
	src/probe/recording.c src/probe/recording.h \
	src/probe/recording-values.c \
	src/probe/region-info.c src/probe/region-info.h \
	src/probe/slice.c src/probe/slice.h \
	src/probe/stepper-state.h \
	src/probe/stepping.c src/probe/stepping.h \
	src/probe/thinning.c src/probe/thinning.h \
	src/probe/trace.c src/probe/trace.h \
	src/probe/why.c src/probe/why.h \
	src/probe/workload.c src/probe/workload.h
