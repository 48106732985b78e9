libcudalearn_a_SOURCES += \
	src/simulation/undo-logging.c src/simulation/undo-logging.h \
	src/simulation/module-memory.c src/simulation/module-memory.h \
	src/simulation/simulation.c src/simulation/simulation.h
