libcudalearn_a_SOURCES += \
	src/ptx/body.c \
	src/ptx/debug.c src/ptx/debug.h \
	src/ptx/declaration.c \
	src/ptx/dwarf.c src/ptx/dwarf.h \
	src/ptx/form.c src/ptx/form.h src/ptx/opcodes.def \
	src/ptx/lexer.c src/ptx/lexer.h \
	src/ptx/module.c src/ptx/module.h \
	src/ptx/names.c src/ptx/names.h \
	src/ptx/outline.c src/ptx/syntax.h

# For its demangler.
LDADD += -lstdc++
