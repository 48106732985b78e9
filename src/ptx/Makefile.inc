libcudalearn_a_SOURCES += \
	src/ptx/access-paths.c \
	src/ptx/address.h \
	src/ptx/address-sums.c \
	src/ptx/aliases.c \
	src/ptx/allocate.c \
	src/ptx/barriers.c \
	src/ptx/block-order.c \
	src/ptx/body.c \
	src/ptx/casts.c \
	src/ptx/code.c src/ptx/code.h \
	src/ptx/debug.c src/ptx/debug.h \
	src/ptx/declaration.c \
	src/ptx/definitions.c \
	src/ptx/dependence.c src/ptx/dependence.h \
	src/ptx/device-runtime.c src/ptx/device-runtime.def \
	src/ptx/dwarf.c src/ptx/dwarf.h \
	src/ptx/form.c src/ptx/form.h \
	src/ptx/fuse.c \
	src/ptx/graph.h \
	src/ptx/grid-barrier.c \
	src/ptx/lexer.c src/ptx/lexer.h \
	src/ptx/listing.c src/ptx/listing.h \
	src/ptx/locals.c src/ptx/locals.h \
	src/ptx/lower.c \
	src/ptx/lowering.h \
	src/ptx/memory-use.c \
	src/ptx/pointer-use.c src/ptx/pointer-use.h \
	src/ptx/module.c src/ptx/module.h \
	src/ptx/names.c src/ptx/names.h \
	src/ptx/opcodes.def \
	src/ptx/operands.c \
	src/ptx/outline.c \
	src/ptx/ranges.c \
	src/ptx/scopes.c \
	src/ptx/shared-layout.c \
	src/ptx/simplify.c \
	src/ptx/stack.c \
	src/ptx/statement.c \
	src/ptx/storage.c \
	src/ptx/subscripts.c src/ptx/subscripts.h \
	src/ptx/syntax.h \
	src/ptx/textures.c \
	src/ptx/unset-memory.c \
	src/ptx/unset-registers.c

# For its demangler.
LDADD += -lstdc++
