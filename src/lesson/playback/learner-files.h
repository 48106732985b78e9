/* Where the learner's own files are kept. The caller frees each path. */
#pragma once

#include "lesson/format/course.h"

/* Chooses the folder for progress and answers. What a teacher does in front of a class is kept
 * apart from their own work. */
typedef struct {
    const Course *course;
    gboolean in_class;
} WorkOwner;

/* A file in cudalearn's folder under XDG_STATE_HOME. */
char *learner_state_path(const char *name);

/* The folder that holds a course's progress and work. Each course has its own. */
char *learner_course_folder(const WorkOwner *owner);

/* The files of the learner's answer, with the main one first. Each starts as a copy of the
 * starter's. The caller frees the array. */
GPtrArray *learner_answer_paths(const WorkOwner *owner, const Lesson *lesson, GError **error);

/* Its main file. */
char *learner_answer_path(const WorkOwner *owner, const Lesson *lesson, GError **error);

/* Makes the answer the starter again. Each file that differed is kept, and its new path is added to
 * `kept`. A failure loses no text. */
gboolean learner_restart_answer(const WorkOwner *owner, const Lesson *lesson, GPtrArray *kept,
                                GError **error);

/* A file that holds an example of a lesson exactly as the lesson gives it. */
char *learner_example_path(const Part *example, GError **error);

/* Returns `path`. If that is one of the lesson's own files, it returns the learner's editable copy
 * instead. */
char *learner_editable_path(const WorkOwner *owner, const Lesson *lesson, const char *path,
                            GError **error);
