/* What tutor.c, which moves through lessons, shares with tutor-exercise.c. */
#pragma once

#include "lesson/progress.h"
#include "lesson/tutor.h"

struct Tutor {
    TutorOptions options;
    Course *course;           /* NULL until needed */
    Progress *progress;       /* set with `course` */
    Lesson *lesson;           /* NULL when none is open */
    const CourseEntry *entry; /* of `lesson`; NULL for one outside the course */
    guint step;               /* from 0 */
    guint hints_given;
    gboolean failed;
};

gboolean tutor_need_lesson(const Tutor *tutor, GError **error);
gboolean tutor_at_exercise(const Tutor *tutor);
gboolean tutor_show_step(Tutor *tutor, guint step, GError **error);
void tutor_mark_done(Tutor *tutor);

/* Says where the learner's answer is, and loads it with the data of a case. */
gboolean tutor_start_exercise(Tutor *tutor, GError **error);

void tutor_add_exercise_commands(Tutor *tutor);
