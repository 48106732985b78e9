libcudalearn_a_SOURCES += \
	src/simulation/undo-logging.c src/simulation/undo-logging.h \
	src/simulation/children.c src/simulation/children.h \
	src/simulation/module-memory.c src/simulation/module-memory.h \
	src/simulation/row-transfer.c src/simulation/row-transfer.h \
	src/simulation/simulation.c src/simulation/simulation.h
