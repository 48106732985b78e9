libcudalearn_a_SOURCES += \
	src/cxx/accesses.c src/cxx/accesses.h \
	src/cxx/allocations.c src/cxx/allocations.h \
	src/cxx/declarations.c \
	src/cxx/deduction.c \
	src/cxx/evaluate.c src/cxx/evaluate.h \
	src/cxx/functions.c \
	src/cxx/definitions.c src/cxx/definitions.h \
	src/cxx/literals.c src/cxx/literals.h \
	src/cxx/macros.c \
	src/cxx/names.c \
	src/cxx/operators.c \
	src/cxx/outermost.c \
	src/cxx/preprocess.c \
	src/cxx/shared.c \
	src/cxx/source.c src/cxx/source.h \
	src/cxx/specifiers.c \
	src/cxx/syntax.h \
	src/cxx/templates.c \
	src/cxx/token-arrays.c \
	src/cxx/tokens.c src/cxx/tokens.h \
	src/cxx/types.c

check_PROGRAMS += tests/cxx/test-cxx
TESTS += tests/cxx/test-cxx
