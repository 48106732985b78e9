# tests/FOLDER has the tests of src/FOLDER. Every .bats file is a test.
# A unit test is listed in the Makefile.inc of the folder it tests.
TESTS += $(BATS_TESTS)
TEST_EXTENSIONS = .bats

# These run much content through code that other tests cover too. `make check-code` leaves them out,
# for a build that is slow, as one with sanitizers is.
content_tests = tests/docs/examples.bats tests/estimate/estimate.bats tests/lesson/answers.bats \
	tests/lesson/course.bats tests/sim/conformance.bats
.PHONY: check-code
check-code:
	$(MAKE) check TESTS='$(filter-out $(content_tests),$(TESTS))'

AM_TESTS_ENVIRONMENT = export G_TEST_SRCDIR='$(abs_srcdir)' G_TEST_BUILDDIR='$(abs_builddir)' \
	CUDALEARN='$(abs_builddir)/cudalearn';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/run-test
BATS_LOG_DRIVER = $(LOG_DRIVER)
BATS_LOG_COMPILER = $(LOG_COMPILER) bats --tap --print-output-on-failure

# The tarball gets all of tests/, less what a build in the source tree leaves there.
dist-hook:
	cd $(srcdir) && find tests -type f ! -name '*.o' ! -name '*.log' ! -name '*.trs' \
		! -name '*.so*' ! -path '*/.*' \( ! -path 'tests/*/test-*' -o -name '*.c' \) \
		-exec cp -fp --parents -t "$(abspath $(distdir))" {} +

# gcc defines this name itself, and clang does not. The replacements for locks go into every program.
if THREAD_SANITIZER
AM_CPPFLAGS += -D__SANITIZE_THREAD__=1
libcudalearn_a_SOURCES += tests/support/glib-locks.c
AM_LDFLAGS = -Wl,--undefined=g_mutex_lock
endif

include tests/fuzz/Makefile.inc
