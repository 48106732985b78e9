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

# Folders of the source tree that are installed whole, for paths_data() to find.
# The lessons link to the docs.
data_folders = docs

from_bindir = $(shell realpath -sm --relative-to='$(bindir)' '$(1)')

# A call that the oldest GLib of configure.ac lacks is a warning.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPS_CFLAGS) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68 \
	-DDATA_FROM_BINDIR='"$(call from_bindir,$(pkgdatadir))"' \
	-DHELPERS_FROM_BINDIR='"$(call from_bindir,$(pkglibexecdir))"'
AM_CFLAGS = -std=c11 -ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wno-missing-field-initializers \
	$(QUIRKS) $(WERROR)
# The same objects go into the program and into the replacement CUDA runtime, a shared library.
libcudalearn_a_CFLAGS = $(AM_CFLAGS) $(CUDA_CFLAGS) -fPIC -fvisibility=hidden
LDADD = libcudalearn.a $(DEPS_LIBS) -lm -lpthread

include src/base/Makefile.inc
include src/formats/Makefile.inc
include src/events/Makefile.inc
include src/findings/Makefile.inc
include src/cxx/Makefile.inc
include src/ptx/Makefile.inc
include src/compile/Makefile.inc
include src/sim/Makefile.inc
include src/observe/Makefile.inc
include src/races/Makefile.inc
include src/simulation/Makefile.inc
include src/probe/Makefile.inc
include src/estimate/Makefile.inc
include src/gpu/Makefile.inc
include src/device/Makefile.inc
include src/calibrate/Makefile.inc
include src/view/Makefile.inc
include src/runtime/Makefile.inc
include src/exec/Makefile.inc
include src/lang/Makefile.inc
include src/workspace/Makefile.inc
include src/lesson/Makefile.inc
include src/grade/Makefile.inc
include src/author/Makefile.inc
include src/cli/Makefile.inc
include tests/Makefile.inc
include build-aux/lint.mk

EXTRA_DIST += $(data_folders) README.md NEWS CONTRIBUTING.md LICENSE quickstart \
	build-aux/find-cuda build-aux/install-packages .ci .clang-format .clang-tidy src/runtime/api/.clang-tidy
DISTCLEANFILES = source-folder

# Each benchmark skips a peer that is not installed, and the last two measure only on a GPU.
# The folder is distributed file by file, as naming it would run this target.
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(filter-out %/__pycache__,$(wildcard $(srcdir)/bench/*)))
.PHONY: bench
bench: all
	for each in simulator inside latency refusals memory programs grading gpu ladders; do \
		echo "== $$each" && $(srcdir)/bench/$$each ./cudalearn || exit; \
	done

install-data-local: uninstall-local
	for folder in $(data_folders); do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$$folder" && \
		cp -R "$(srcdir)/$$folder/." "$(DESTDIR)$(pkgdatadir)/$$folder" && \
		chmod -R u+w,a+rX "$(DESTDIR)$(pkgdatadir)/$$folder" || exit; \
	done

# The installed program must find its lessons, its headers and its workers.
installcheck-local:
	XDG_CACHE_HOME="$(abs_builddir)/installcheck" XDG_STATE_HOME="$(abs_builddir)/installcheck" \
		"$(DESTDIR)$(bindir)/cudalearn" verify vector-add --backend sim
	rm -rf installcheck

uninstall-local:
	for folder in $(data_folders); do rm -rf "$(DESTDIR)$(pkgdatadir)/$$folder"; done
