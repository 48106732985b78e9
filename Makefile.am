# Each folder adds to these lists from its own Makefile.inc.
bin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES = libcudalearn.a
libcudalearn_a_SOURCES =
libcudalearn_a_LIBADD =
TESTS =
EXTRA_DIST =
CLEANFILES =

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral
LDADD = libcudalearn.a $(DEPS_LIBS) -lm -lpthread

include src/base/Makefile.inc
include src/ptx/Makefile.inc
include src/compile/Makefile.inc
include src/sim/Makefile.inc
include src/observe/Makefile.inc
include src/gpu/Makefile.inc
include src/device/Makefile.inc
include src/view/Makefile.inc
include src/lang/Makefile.inc
include src/workspace/Makefile.inc
include src/lesson/Makefile.inc
include src/cli/Makefile.inc
