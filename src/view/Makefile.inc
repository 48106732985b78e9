libcudalearn_a_SOURCES += src/view/call.c src/view/course.c src/view/markdown.c src/view/markdown.h
libcudalearn_a_SOURCES += src/view/highlight.c src/view/highlight.h src/view/scroll.c src/view/scroll.h
libcudalearn_a_SOURCES += src/view/html.c src/view/html.h src/view/html-text.c src/view/html-text.h

libcudalearn_a_SOURCES += \
	src/view/access.c \
	src/view/board.c src/view/board.h src/view/board-svg.c \
	src/view/chart.c src/view/chart.h src/view/chart-svg.c \
	src/view/fold.c src/view/fold.h \
	src/view/image.c src/view/raster.c src/view/raster.h \
	src/view/map.c src/view/map.h src/view/map-words.c \
	src/view/paint.c src/view/paint.h \
	src/view/svg.c src/view/svg.h

libcudalearn_a_SOURCES += \
	src/view/backends.c \
	src/view/devices.c \
	src/view/elements.c src/view/matrix.c src/view/side-by-side.h \
	src/view/json.c src/view/render.h \
	src/view/launch.c \
	src/view/listings.c \
	src/view/problems.c \
	src/view/program.c \
	src/view/occupancy.c src/view/ptx.c src/view/sweep.c src/view/time.c \
	src/view/profile.c src/view/review.c src/view/speed.c src/view/speed.h \
	src/view/show.c \
	src/view/sinks.c src/view/view.h \
	src/view/table.c src/view/table.h \
	src/view/terminal.c src/view/terminal.h

libcudalearn_a_SOURCES += \
	src/view/report.c src/view/report.h \
	src/view/report-csv.c src/view/report-gradescope.c src/view/report-junit.c \
	src/view/report-tap.c \
	src/view/verdict.c

libcudalearn_a_SOURCES += \
	src/view/stepper.c \
	src/view/threads.c \
	src/view/threads.h \
	src/view/trace.c \
	src/view/why.c
