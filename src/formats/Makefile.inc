libcudalearn_a_SOURCES += \
	src/formats/csv.c \
	src/formats/datafile.c src/formats/datafile.h \
	src/formats/markdown.c src/formats/markdown.h \
	src/formats/npy.c \
	src/formats/npz.c \
	src/formats/pngfile.c src/formats/pngfile.h \
	src/formats/savefile.c src/formats/savefile.h \
	src/formats/textfile.c src/formats/textfile.h
