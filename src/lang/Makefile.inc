libcudalearn_a_SOURCES += \
	src/lang/command.c \
	src/lang/command.h \
	src/lang/constants.c src/lang/constants.h \
	src/lang/fields.c src/lang/fields.h \
	src/lang/formula.c \
	src/lang/formula.h \
	src/lang/builtins.c \
	src/lang/builtins.h \
	src/lang/inner-pointers.c src/lang/inner-pointers.h \
	src/lang/loops.c src/lang/loops.h \
	src/lang/node.c \
	src/lang/node.h \
	src/lang/parser.c \
	src/lang/parser.h \
	src/lang/reduction.c src/lang/reduction.h \
	src/lang/scanner.c \
	src/lang/scanner.h \
	src/lang/scope.c \
	src/lang/scope.h \
	src/lang/statement.c \
	src/lang/statement.h \
	src/lang/syntax.c \
	src/lang/syntax.h \
	src/lang/words.c
