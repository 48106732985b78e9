/* Guides a learner through a course: the commands `lesson`, `next`, `check` and others. */
#pragma once

#include "lesson/format/course.h"
#include "workspace/workspace.h"

typedef struct Tutor Tutor;

typedef struct {
    Device *device;
    Workspace *workspace;
    Sink *view;                /* gets the lesson's own steps, and all else that the tutor says */
    const char *course_folder; /* NULL for the built-in course */
    guint threads;             /* of the simulator */
} TutorOptions;

/* Adds its commands to the workspace's, and borrows all that `options` points to. It reads the
 * course and the progress only once it needs them. */
Tutor *tutor_new(const TutorOptions *options);
void tutor_free(Tutor *tutor);

const Course *tutor_course(Tutor *tutor, GError **error);

/* Keeps progress and answers apart from the user's own. It must come before any other call. */
void tutor_enter_classroom(Tutor *tutor);

/* For a front end in which Enter on an empty line can stand for `next`. The line that ends each
 * step then says so. */
void tutor_enable_enter(Tutor *tutor);

/* Whether Enter on an empty line should run `next` now. If a lesson is open and the answer is no,
 * it tells the learner what to do. Enter never leaves a lesson or an open stepper. Many people
 * end a long input with an empty line, so the first Enter `after_several_lines` is refused too. */
gboolean tutor_accepts_enter(const Tutor *tutor, gboolean after_several_lines);

/* Makes a lesson the open one, and neither shows nor runs it. `name` is as for course_resolve. */
gboolean tutor_load(Tutor *tutor, const char *name, GError **error);

/* Opens a lesson at its first step. `name` is as for course_resolve. */
gboolean tutor_open(Tutor *tutor, const char *name, GError **error);

/* Opens the next unfinished lesson, at the step where the learner left it. */
gboolean tutor_resume(Tutor *tutor, GError **error);

/* Judges `file` at each save, until an interrupt. A NULL `file` is the learner's answer. With a
 * NULL `name` it starts at the next unfinished lesson, and switches to each lesson that a prompt
 * opens. */
gboolean tutor_watch(Tutor *tutor, const char *name, const char *file, GError **error);

/* The file that `edit` opens when it has no argument. The caller frees it. */
char *tutor_file_to_edit(Tutor *tutor, GError **error);

/* At an exercise, the path of the answer's other file of that name; otherwise NULL. The caller
 * frees it. */
char *tutor_other_answer_file(Tutor *tutor, const char *name);

/* Says where the learner's answer is, and loads it with the data of a case. */
gboolean tutor_start_exercise(Tutor *tutor, GError **error);

/* Makes the answer the starter again, and says under which name its text is kept. */
gboolean tutor_restart_answer(Tutor *tutor, GError **error);

/* The open lesson, until another is opened; NULL when there is none. */
const Lesson *tutor_lesson(const Tutor *tutor);
HeadingEvent tutor_heading(const Tutor *tutor);

/* The current step, from 0. Setting it shows nothing, so the caller must show the step. */
guint tutor_step(const Tutor *tutor);
void tutor_set_step(Tutor *tutor, guint step);

/* The statement that opens the lesson at this step, from any folder. The caller frees it. */
char *tutor_open_statement(const Tutor *tutor);

gboolean tutor_at_exercise(const Tutor *tutor);

/* How many times `check` has failed. */
guint tutor_failed_checks(const Tutor *tutor);
