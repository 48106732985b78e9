libcudalearn_a_SOURCES += \
	src/view/render.h \
	src/view/view.h \
	src/view/course/course.c \
	src/view/course/verdict.c src/view/course/verdict.h \
	src/view/draw/ansi.c src/view/draw/ansi.h \
	src/view/draw/highlight.c src/view/draw/highlight.h \
	src/view/draw/json.c \
	src/view/draw/markdown.c src/view/draw/markdown.h \
	src/view/draw/paint.c src/view/draw/paint.h \
	src/view/draw/spans.h \
	src/view/draw/svg.c src/view/draw/svg.h \
	src/view/draw/table.c src/view/draw/table.h \
	src/view/draw/terminal.c src/view/draw/terminal.h \
	src/view/debugging/stepper.c \
	src/view/debugging/threads.c src/view/debugging/threads.h \
	src/view/debugging/trace.c \
	src/view/debugging/why.c \
	src/view/launch/backends.c \
	src/view/launch/call.c \
	src/view/launch/devices.c \
	src/view/launch/doctor.c \
	src/view/launch/elements.c \
	src/view/launch/findings.c \
	src/view/launch/result.c \
	src/view/launch/listings.c \
	src/view/launch/matrix.c \
	src/view/launch/problems.c \
	src/view/launch/program.c \
	src/view/launch/show.c \
	src/view/launch/side-by-side.h \
	src/view/launch/structs.c src/view/launch/structs.h \
	src/view/pictures/access.c \
	src/view/pictures/board.c src/view/pictures/board.h \
	src/view/pictures/board-svg.c \
	src/view/pictures/chart.c src/view/pictures/chart.h \
	src/view/pictures/chart-svg.c \
	src/view/pictures/bins.c src/view/pictures/bins.h \
	src/view/pictures/image.c \
	src/view/pictures/map.c src/view/pictures/map.h \
	src/view/pictures/map-words.c \
	src/view/pictures/raster.c src/view/pictures/raster.h \
	src/view/report/csv.c \
	src/view/report/gradescope.c \
	src/view/report/junit.c \
	src/view/report/report.c src/view/report/report.h \
	src/view/report/tap.c \
	src/view/sink/html.c src/view/sink/html.h \
	src/view/sink/html-text.c src/view/sink/html-text.h \
	src/view/sink/scroll.c src/view/sink/scroll.h \
	src/view/sink/sinks.c \
	src/view/speed/estimate.c \
	src/view/speed/launches.c \
	src/view/speed/timeline.c src/view/speed/timeline.h src/view/speed/timeline-svg.c \
	src/view/speed/occupancy.c \
	src/view/speed/profile.c \
	src/view/speed/ptx.c \
	src/view/speed/review.c \
	src/view/speed/roofline.c src/view/speed/roofline.h \
	src/view/speed/roofline-svg.c \
	src/view/speed/speed.c src/view/speed/speed.h \
	src/view/speed/sweep.c \
	src/view/speed/time.c

check_PROGRAMS += tests/view/test-spans
TESTS += tests/view/test-spans
