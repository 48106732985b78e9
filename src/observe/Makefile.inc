libcudalearn_a_SOURCES += \
	src/observe/faults.c \
	src/observe/idiom.c \
	src/observe/idiom.h \
	src/observe/knowledge.c \
	src/observe/knowledge.h \
	src/observe/naming.c \
	src/observe/naming.h \
	src/observe/observers.h \
	src/observe/ordering.c \
	src/observe/ordering.h \
	src/observe/probe.h \
	src/observe/profile.c \
	src/observe/race-cells.c \
	src/observe/race-cells.h \
	src/observe/race-words.c \
	src/observe/races.c \
	src/observe/races.h \
	src/observe/report.c \
	src/observe/report.h \
	src/observe/residence.c \
	src/observe/residence.h \
	src/observe/shadow.c \
	src/observe/shadow.h \
	src/observe/shape.c \
	src/observe/shape.h \
	src/observe/simulation.c \
	src/observe/simulation.h \
	src/observe/taint.c \
	src/observe/taint.h \
	src/observe/undefined.c

libcudalearn_a_SOURCES += \
	src/observe/area.c \
	src/observe/area.h \
	src/observe/authors.c \
	src/observe/authors.h \
	src/observe/halt-state.h \
	src/observe/halt.c \
	src/observe/halt.h \
	src/observe/slice.c \
	src/observe/slice.h \
	src/observe/stepping.c \
	src/observe/stepping.h \
	src/observe/subject.h \
	src/observe/survey.c \
	src/observe/survey.h \
	src/observe/tape-values.c \
	src/observe/tape.c \
	src/observe/tape.h \
	src/observe/trace.c \
	src/observe/trace.h \
	src/observe/why.c \
	src/observe/why.h \
	src/observe/workload.c \
	src/observe/workload.h
