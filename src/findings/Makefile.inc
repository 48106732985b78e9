libcudalearn_a_SOURCES += \
	src/findings/addresses.def \
	src/findings/catalogue.def \
	src/findings/control.def \
	src/findings/finding.c src/findings/finding.h \
	src/findings/gpu.def \
	src/findings/graphs.def \
	src/findings/grids.def \
	src/findings/hopper.def \
	src/findings/host.def \
	src/findings/indexes.def \
	src/findings/libraries.def \
	src/findings/races.def \
	src/findings/textures.def \
	src/findings/values.def \
	src/findings/words.c src/findings/words.h

check_PROGRAMS += tests/findings/test-findings
TESTS += tests/findings/test-findings
