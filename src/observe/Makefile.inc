libcudalearn_a_SOURCES += \
	src/observe/accumulators.c \
	src/observe/exact-arithmetic.c src/observe/exact-arithmetic.h \
	src/observe/extern-arrays.c \
	src/observe/faults.c \
	src/observe/fragment-accesses.c src/observe/fragment-accesses.h \
	src/observe/index-overflow.c src/observe/index-overflow.h \
	src/observe/naming.c src/observe/naming.h \
	src/observe/observers.h \
	src/observe/origin.c src/observe/origin.h \
	src/observe/probe.h \
	src/observe/profile.c \
	src/observe/report.c src/observe/report.h \
	src/observe/request-cost.c src/observe/request-cost.h \
	src/observe/shape.c src/observe/shape.h \
	src/observe/subscript-advice.c \
	src/observe/taint.c src/observe/taint.h \
	src/observe/undefined.c \
	src/observe/unset-locals.c src/observe/unset-locals.h
