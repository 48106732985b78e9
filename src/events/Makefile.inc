libcudalearn_a_SOURCES += \
	src/events/course.h \
	src/events/estimate.c src/events/estimate.h \
	src/events/event.c src/events/event.h \
	src/events/debugging.h \
	src/events/picture.h \
	src/events/review.h \
	src/events/programs.h \
	src/events/score.c src/events/score.h \
	src/events/speed.h
