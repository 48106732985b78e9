libcudalearn_a_SOURCES += \
	src/program/executable.c src/program/executable.h \
	src/program/execution.c src/program/execution.h \
	src/program/failure.c src/program/failure.h \
	src/program/flags.c src/program/flags.h \
	src/program/ledger.c src/program/ledger.h
