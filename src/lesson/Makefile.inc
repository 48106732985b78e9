libcudalearn_a_SOURCES += \
	src/lesson/format/answer-files.c src/lesson/format/answer-files.h \
	src/lesson/format/course.c src/lesson/format/course.h \
	src/lesson/format/document.c src/lesson/format/document.h \
	src/lesson/format/exercise.c src/lesson/format/exercise.h \
	src/lesson/format/exercise-check.c \
	src/lesson/format/lesson.c src/lesson/format/lesson.h \
	src/lesson/format/listing.c src/lesson/format/listing.h \
	src/lesson/format/reason.c src/lesson/format/reason.h \
	src/lesson/playback/handout.c src/lesson/playback/handout.h \
	src/lesson/playback/learner-files.c src/lesson/playback/learner-files.h \
	src/lesson/playback/outcome-sink.c src/lesson/playback/outcome-sink.h \
	src/lesson/playback/player.c src/lesson/playback/player.h \
	src/lesson/playback/slides.c src/lesson/playback/slides.h \
	src/lesson/playback/transcript.c src/lesson/playback/transcript.h \
	src/lesson/judging/answer-errors.c src/lesson/judging/answer-errors.h \
	src/lesson/judging/case-launch.c src/lesson/judging/case-launch.h \
	src/lesson/judging/condition.c src/lesson/judging/condition.h \
	src/lesson/judging/judge.c src/lesson/judging/judge.h \
	src/lesson/judging/judge-function.c src/lesson/judging/judge-function.h \
	src/lesson/judging/judge-program.c src/lesson/judging/judge-program.h \
	src/lesson/judging/judging-workspaces.c src/lesson/judging/judging-workspaces.h \
	src/lesson/judging/program-measures.c src/lesson/judging/program-measures.h \
	src/lesson/judging/scoring.c src/lesson/judging/scoring.h \
	src/lesson/judging/speed.c src/lesson/judging/speed.h \
	src/lesson/judging/verdict.c src/lesson/judging/verdict.h \
	src/lesson/verifying/verify.c src/lesson/verifying/verify.h \
	src/lesson/verifying/verify-answers.c \
	src/lesson/verifying/verify-private.h \
	src/lesson/verifying/verify-steps.c \
	src/lesson/tutor/progress.c src/lesson/tutor/progress.h \
	src/lesson/tutor/tutor.c src/lesson/tutor/tutor.h \
	src/lesson/tutor/tutor-exercise.c \
	src/lesson/tutor/tutor-private.h \
	src/lesson/tutor/tutor-watch.c

data_folders += lessons kernels

check_PROGRAMS += tests/lesson/test-lesson tests/formats/test-markdown tests/lesson/test-progress
TESTS += tests/lesson/test-lesson tests/formats/test-markdown tests/lesson/test-progress
