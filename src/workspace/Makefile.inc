libcudalearn_a_SOURCES += \
	src/workspace/workspace.h \
	src/workspace/code/call-files.c src/workspace/code/call-files.h \
	src/workspace/code/instances.c src/workspace/code/instances.h \
	src/workspace/code/kernels.c src/workspace/code/kernels.h \
	src/workspace/code/launch-list.c src/workspace/code/launch-list.h \
	src/workspace/code/loaded-files.c src/workspace/code/loaded-files.h \
	src/workspace/code/names.c src/workspace/code/names.h \
	src/workspace/code/prepared-call.c src/workspace/code/prepared-call.h \
	src/workspace/code/prepared-launch.c src/workspace/code/prepared-launch.h \
	src/workspace/code/recorded-launch.c src/workspace/code/recorded-launch.h \
	src/workspace/code/struct-types.c src/workspace/code/struct-types.h \
	src/workspace/code/symbols.c src/workspace/code/symbols.h \
	src/workspace/code/typed-code.c src/workspace/code/typed-code.h \
	src/workspace/compare/computation.c src/workspace/compare/computation.h \
	src/workspace/compare/diagnose.c src/workspace/compare/diagnose.h \
	src/workspace/compare/group-result.c src/workspace/compare/group-result.h \
	src/workspace/compare/reference.c src/workspace/compare/reference.h \
	src/workspace/compare/stale.c src/workspace/compare/stale.h \
	src/workspace/compare/tolerance.c src/workspace/compare/tolerance.h \
	src/workspace/core/handler.c src/workspace/core/handler.h \
	src/workspace/core/parts.h \
	src/workspace/core/settings.c src/workspace/core/settings.h \
	src/workspace/data/assign.c \
	src/workspace/data/declare.c src/workspace/data/declare.h \
	src/workspace/data/show.c src/workspace/data/show.h \
	src/workspace/data/symbol.c \
	src/workspace/exec/exec-run.c \
	src/workspace/exec/exec.c src/workspace/exec/exec.h \
	src/workspace/exec/last-program.h \
	src/workspace/exec/numbers.c src/workspace/exec/numbers.h \
	src/workspace/exec/timeline.c src/workspace/exec/timeline.h \
	src/workspace/exec/printed.c src/workspace/exec/printed.h \
	src/workspace/exec/program.h \
	src/workspace/export/command.c src/workspace/export/command.h \
	src/workspace/export/comparison.c \
	src/workspace/export/data.c \
	src/workspace/export/export.h \
	src/workspace/export/expression.c \
	src/workspace/export/fields.c \
	src/workspace/export/files.c \
	src/workspace/export/helpers.c \
	src/workspace/export/launch-arguments.c \
	src/workspace/export/loops.c src/workspace/export/loops.h \
	src/workspace/export/names.c \
	src/workspace/export/source.c src/workspace/export/source.h \
	src/workspace/export/torch.c \
	src/workspace/help/glossary.c src/workspace/help/glossary.h \
	src/workspace/help/help.c src/workspace/help/help.h \
	src/workspace/debugging/commands.c \
	src/workspace/debugging/earlier-launches.c src/workspace/debugging/earlier-launches.h \
	src/workspace/debugging/follow.c \
	src/workspace/debugging/debugging.h \
	src/workspace/debugging/gdb-words.c \
	src/workspace/debugging/warp-arithmetic.c \
	src/workspace/debugging/warp-expression.c src/workspace/debugging/warp-expression.h \
	src/workspace/debugging/lanes.c \
	src/workspace/debugging/stepper.c src/workspace/debugging/stepper.h \
	src/workspace/debugging/thread-choice.c \
	src/workspace/launch/backends.c src/workspace/launch/backends.h \
	src/workspace/launch/calling.c src/workspace/launch/calling.h \
	src/workspace/launch/last-launch.c src/workspace/launch/last-launch.h \
	src/workspace/launch/launching.c src/workspace/launch/launching.h \
	src/workspace/launch/next-launch.c src/workspace/launch/next-launch.h \
	src/workspace/launch/overflow.c src/workspace/launch/overflow.h \
	src/workspace/launch/picked-launch.c src/workspace/launch/picked-launch.h \
	src/workspace/launch/picked-names.c src/workspace/launch/picked-names.h \
	src/workspace/launch/picking.c src/workspace/launch/picking.h \
	src/workspace/pictures/image.c \
	src/workspace/pictures/map-access.c \
	src/workspace/pictures/map.c \
	src/workspace/pictures/pictures.c src/workspace/pictures/pictures.h \
	src/workspace/pictures/save.c src/workspace/pictures/save.h \
	src/workspace/pictures/selection.c \
	src/workspace/speed/commands.c \
	src/workspace/speed/compiled.c \
	src/workspace/speed/estimate.c \
	src/workspace/speed/profile.c \
	src/workspace/speed/review.c src/workspace/speed/review.h \
	src/workspace/speed/roofline.c \
	src/workspace/speed/speed.h \
	src/workspace/speed/sweep-chart.c \
	src/workspace/speed/sweep.c \
	src/workspace/speed/time-call.c \
	src/workspace/speed/time.c \
	src/workspace/speed/trial.c \
	src/workspace/speed/trial-estimate.c src/workspace/speed/trial-estimate.h \
	src/workspace/speed/versions.c src/workspace/speed/versions.h \
	src/workspace/statements/commands.c src/workspace/statements/commands.h \
	src/workspace/statements/dispatch.c \
	src/workspace/statements/statements.c \
	src/workspace/statements/workspace.c \
	src/workspace/values/accessors.c src/workspace/values/accessors.h \
	src/workspace/values/arguments.c src/workspace/values/arguments.h \
	src/workspace/values/from-file.c src/workspace/values/from-file.h \
	src/workspace/values/initialise.c src/workspace/values/initialise.h \
	src/workspace/values/origins.c src/workspace/values/origins.h \
	src/workspace/values/tensor-map-argument.c src/workspace/values/tensor-map-argument.h \
	src/workspace/values/pointers.c src/workspace/values/pointers.h

data_folders += explain
