libcudalearn_a_SOURCES += \
	src/exec/call-source.c src/exec/call-source.h \
	src/exec/checked-run.c src/exec/checked-run.h \
	src/exec/copy-rates.c src/exec/copy-rates.h \
	src/exec/curand-header.c src/exec/curand-header.h \
	src/exec/dependencies.c src/exec/dependencies.h \
	src/exec/executable.c src/exec/executable.h \
	src/exec/execution.c src/exec/execution.h \
	src/exec/failure.c src/exec/failure.h \
	src/exec/flags.c src/exec/flags.h src/exec/flags.def \
	src/exec/history.c src/exec/history.h src/exec/history-private.h \
	src/exec/history-cursor.c src/exec/history-cursor.h src/exec/history-search.h \
	src/exec/history-modules.c src/exec/history-host-code.h \
	src/exec/host-call.c src/exec/host-call.h \
	src/exec/input-copy.c src/exec/input-copy.h \
	src/exec/long-run.c src/exec/long-run.h \
	src/exec/message-handler.c src/exec/message-handler.h \
	src/exec/missing-calls.c src/exec/missing-calls.h \
	src/exec/simulator-build.c src/exec/simulator-build.h \
	src/exec/status-use.c src/exec/status-use.h \
	src/exec/target.c src/exec/target.h

check_PROGRAMS += tests/exec/test-long-run
TESTS += tests/exec/test-long-run
