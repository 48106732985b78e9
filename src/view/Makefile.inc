libcudalearn_a_SOURCES += src/view/course.c src/view/markdown.c src/view/markdown.h
