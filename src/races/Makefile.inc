libcudalearn_a_SOURCES += \
	src/races/advice.c src/races/advice.h \
	src/races/cells.c src/races/cells.h \
	src/races/checker.c src/races/checker.h \
	src/races/family.c src/races/family.h \
	src/races/guesses.c \
	src/races/idiom.c src/races/idiom.h \
	src/races/in-flight.c src/races/in-flight.h \
	src/races/knowledge.c src/races/knowledge.h \
	src/races/ordering.c src/races/ordering.h \
	src/races/polls.c \
	src/races/remote-access.c src/races/remote-access.h \
	src/races/restrict.c src/races/restrict.h \
	src/races/roles.c src/races/roles.h \
	src/races/shadow.c src/races/shadow.h \
	src/races/signals.c src/races/signals.h \
	src/races/sites.c src/races/sites.h
