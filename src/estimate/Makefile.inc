libcudalearn_a_SOURCES += \
	src/estimate/assembly.c src/estimate/assembly.h \
	src/estimate/costs.h \
	src/estimate/estimate.c src/estimate/estimate.h \
	src/estimate/explain.c \
	src/estimate/line-table.c \
	src/estimate/memory.c src/estimate/memory.h \
	src/estimate/model.c src/estimate/model.h \
	src/estimate/model.def \
	src/estimate/ordering.c \
	src/estimate/phases.c src/estimate/phases.h \
	src/estimate/replay.c src/estimate/replay.h \
	src/estimate/sample.c src/estimate/sample.h \
	src/estimate/schedule.c src/estimate/schedule.h \
	src/estimate/selection.c \
	src/estimate/sharing.c \
	src/estimate/stretches.c

data_folders += models
