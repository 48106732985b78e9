libcudalearn_a_SOURCES += \
	src/workspace/arguments.c \
	src/workspace/backends.c \
	src/workspace/commands.c \
	src/workspace/compiled.c \
	src/workspace/data.c \
	src/workspace/diagnose.c \
	src/workspace/exec.c src/workspace/exec.h \
	src/workspace/exec-run.c \
	src/workspace/export/command.c \
	src/workspace/export/comparison.c \
	src/workspace/export/data.c \
	src/workspace/export/export.h \
	src/workspace/export/expression.c \
	src/workspace/export/files.c \
	src/workspace/export/helpers.c \
	src/workspace/export/launch.c \
	src/workspace/export/names.c \
	src/workspace/export/source.c \
	src/workspace/export/source.h \
	src/workspace/export/types.c \
	src/workspace/export/types.h \
	src/workspace/help.c \
	src/workspace/image.c \
	src/workspace/initialise.c \
	src/workspace/inspect.c \
	src/workspace/kernels.c \
	src/workspace/launch-line.c \
	src/workspace/launch.c \
	src/workspace/map.c \
	src/workspace/map-access.c \
	src/workspace/names.c \
	src/workspace/origins.c \
	src/workspace/outcome.c \
	src/workspace/printed.c \
	src/workspace/program.h \
	src/workspace/patches.c \
	src/workspace/pictures.c \
	src/workspace/pictures.h \
	src/workspace/reference.c \
	src/workspace/replay.c \
	src/workspace/replay.h \
	src/workspace/settings.c \
	src/workspace/review.c \
	src/workspace/speed-commands.c \
	src/workspace/speed.h \
	src/workspace/state.h \
	src/workspace/sweep.c \
	src/workspace/time.c \
	src/workspace/trial.c \
	src/workspace/symbols.c \
	src/workspace/typed.c \
	src/workspace/units.c \
	src/workspace/workspace.c \
	src/workspace/workspace.h

data_folders += explain

libcudalearn_a_SOURCES += \
	src/workspace/follow.c \
	src/workspace/inside-commands.c \
	src/workspace/inside.h \
	src/workspace/lanes.c \
	src/workspace/stepper.c \
	src/workspace/whom.c
