# `make lint` runs every linter; `make tidy/src/base/array.c` runs clang-tidy on one file.
lint_files = $(patsubst $(srcdir)/%,%,$(shell find $(addprefix $(srcdir)/,$(1)) -type f $(2)))
lint_scripts = $(shell cd $(srcdir) && grep -rlE '^\#!.*$(1)' $(lint_automakes:%=--exclude=%) \
	quickstart .ci build-aux src templates tests bench)
lint_automakes = compile config.guess config.sub depcomp install-sh missing tap-driver.sh test-driver
lint_python = $(sort $(call lint_scripts,python) $(call lint_files,src tests bench,-name '*.py'))

.PHONY: lint lint-format lint-shell lint-python lint-tidy
lint: lint-format lint-shell lint-python lint-tidy

lint-format:
	cd $(srcdir) && clang-format --dry-run --Werror \
		$(call lint_files,src tests bench headers,-name '*.[ch]') \
		$(call lint_files,headers,-name '*.cuh')

lint-shell:
	cd $(srcdir) && shellcheck --external-sources --source-path=SCRIPTDIR completion/cudalearn \
		$(sort $(call lint_scripts,\b(ba)?sh\b) $(call lint_files,tests,-name '*.bats' -o -name '*.bash'))

lint-python:
	cd $(srcdir) && pyflakes3 $(lint_python)
	cd $(srcdir) && mypy --strict --scripts-are-modules --ignore-missing-imports \
		--cache-dir=$(abs_builddir)/.mypy_cache \
		$(filter-out tests/%,$(lint_python))

# The host of an exported library includes a header that its test writes.
lint-tidy:
	$(MAKE) $(addprefix tidy/,$(call lint_files,src tests bench,-name '*.c' ! -path '*/export/host.c'))

tidy/%: config.h
	$(AM_V_at)clang-tidy --quiet $(srcdir)/$* -- -std=c11 $(DEFS) -I. $(AM_CPPFLAGS) \
		$(CUDA_CFLAGS) $(LIBFFI_CFLAGS) $(READLINE_CFLAGS) -fno-caret-diagnostics
