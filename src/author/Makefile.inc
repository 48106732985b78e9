libcudalearn_a_SOURCES += \
	src/author/files.c src/author/files.h \
	src/author/gradescope.c src/author/gradescope.h \
	src/author/named-files.c src/author/named-files.h \
	src/author/scaffold.c src/author/scaffold.h \
	src/author/solution-figures.c src/author/solution-figures.h \
	src/author/student-copy.c src/author/student-copy.h

data_folders += templates
