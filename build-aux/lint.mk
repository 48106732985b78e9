# `make lint` runs every linter; `make tidy/src/base/array.c` runs clang-tidy on one file.
lint_files = $(patsubst $(srcdir)/%,%,$(shell find $(addprefix $(srcdir)/,$(1)) -type f $(2)))
lint_scripts = $(shell cd $(srcdir) && grep -rlE '^\#!.*$(1)' quickstart .ci build-aux/find-cuda \
	build-aux/install-packages build-aux/describe-commands tests bench)

.PHONY: lint lint-format lint-shell lint-python lint-tidy
lint: lint-format lint-shell lint-python lint-tidy

lint-format:
	cd $(srcdir) && clang-format --dry-run --Werror \
		$(call lint_files,src tests bench headers,-name '*.[ch]')

lint-shell:
	cd $(srcdir) && shellcheck --external-sources --source-path=SCRIPTDIR \
		$(sort $(call lint_scripts,\b(ba)?sh\b) $(call lint_files,tests,-name '*.bats' -o -name '*.bash'))

lint-python:
	cd $(srcdir) && mypy --strict --scripts-are-modules --ignore-missing-imports \
		--cache-dir=$(abs_builddir)/.mypy_cache \
		$(sort $(filter bench/%,$(call lint_scripts,python)) $(call lint_files,bench,-name '*.py'))

lint-tidy:
	$(MAKE) $(addprefix tidy/,$(call lint_files,src tests bench,-name '*.c'))

tidy/%: config.h
	$(AM_V_at)clang-tidy --quiet $(srcdir)/$* -- -std=c11 $(DEFS) -I. $(AM_CPPFLAGS) \
		$(CUDA_CFLAGS) $(LIBFFI_CFLAGS) $(READLINE_CFLAGS) -fno-caret-diagnostics
