/* The learner's kernels, arrays and last launch, and what each statement does to them.
 * It produces events and prints nothing. */
#pragma once

#include "device/device.h"
#include "lang/statement.h"

typedef struct Workspace Workspace;

/* The caller keeps the device and the sink. With a NULL sink it emits nothing. */
Workspace *workspace_new(Device *device, Sink *sink);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Returns the previous sink. */
Sink *workspace_set_sink(Workspace *workspace, Sink *sink);

/* The text of each file that it has read. Its events carry this store, and a reset keeps it. */
SourceStore *workspace_sources(const Workspace *workspace);

/* Makes a new workspace use the store of `other`, so that one view can show the events of both. */
void workspace_share_sources(Workspace *workspace, const Workspace *other);

/* The table to which a front end adds its own commands. A command may call any function here but
 * workspace_free. */
CommandTable *workspace_commands(Workspace *workspace);

/* Runs the statements of `text`, which starts at `origin`: a line of a file, or all zero for what
 * was typed at the prompt. Paths are relative to `folder` (NULL: the current one). It continues
 * after a mismatch or a finding. It stops at an error, which it returns and does not emit: the
 * caller passes it to sink_error and error_status. */
gboolean workspace_run(Workspace *workspace, const char *text, Place origin, const char *folder,
                       GError **error);

/* A listener is called for each statement that was typed at the prompt, after it has run or failed.
 */
typedef void Listener(gpointer data, const Statement *statement, const GError *failure);
void workspace_listen(Workspace *workspace, Listener *listener, gpointer data);

/* What a statement means by `path`, which may start with ~/. The caller frees it. */
char *resolve_path(const char *folder, const char *path);

/* workspace_run for what the user typed, and for a script. `ended` is called after each of their
 * statements, but not after one that another statement runs. It may be NULL. A script's paths are
 * relative to its folder, and "-" is standard input. */
gboolean workspace_run_typed(Workspace *workspace, const char *text, Listener *ended, gpointer data,
                             GError **error);
gboolean workspace_run_file(Workspace *workspace, const char *path, Listener *ended, gpointer data,
                            GError **error);

/* Whether `text` stops in the middle of a statement, so the prompt must read more. */
gboolean workspace_is_unfinished(const char *text);

/* Forgets the files, arrays, reference, last launch and settings. The commands stay. */
void workspace_reset(Workspace *workspace);

/* The names (strings, sorted) of the kinds in `kinds`, except paths and lessons. The caller
 * frees the array. */
GPtrArray *workspace_names(Workspace *workspace, Completion kinds);

/* The .cu file of the last launch or `load`, whichever came later. NULL when there is none, or the
 * kernel was typed in. A file that failed to compile counts, so that it can be edited. */
const char *workspace_source_file(const Workspace *workspace);

/* What `load` does. `flags` is NULL-terminated, and may be NULL. */
gboolean workspace_load(Workspace *workspace, const char *path, const char *const *flags,
                        GError **error);

/* A lesson's folder of sources. `exec` and `source` look there for a file that they do not find,
 * and programs may include the headers in its include/. */
void workspace_set_lesson_folder(Workspace *workspace, const char *folder);

/* A `call` or a program then runs in a temporary folder that has a copy of each of these files.
 * `paths` ends with NULL, and may be NULL. */
void workspace_set_data_files(Workspace *workspace, const char *const *paths);

/* As `int name = value` does. */
void workspace_define(Workspace *workspace, const char *name, int value);

/* The same for a double. */
void workspace_define_real(Workspace *workspace, const char *name, double value);

/* As `set model` does. With `is_file`, it is read from `path`. */
gboolean workspace_choose_model(Workspace *workspace, const char *name, const char *path,
                                gboolean is_file, GError **error);

/* Sets the seed of rand(), as `set seed` does. */
void workspace_set_seed(Workspace *workspace, guint64 seed);

/* NULL when there is none of that name. */
Array *workspace_array(const Workspace *workspace, const char *name);

/* Evaluates a C expression over the workspace's variables. After a `profile`, each counter's name
 * stands for its total: "shared_load_wavefronts == shared_load_requests". */
gboolean workspace_evaluate(Workspace *workspace, const char *expression, Place origin,
                            double *value, GError **error);

/* Finds the `// launch:` line of the file at `path`, and returns the text after the colon and its
 * place. *launch is NULL when there is no such line. Two such lines are an error, and so is one
 * that holds anything but exactly one launch. */
gboolean workspace_read_launch_line(Workspace *workspace, const char *path, char **launch,
                                    Place *place, GError **error);

/* Runs `text`, which must be exactly one launch. */
gboolean workspace_launch(Workspace *workspace, const char *text, Place origin, GError **error);

/* What `run` does for a kernel. With `counts`, the result has the counters of all its blocks. */
gboolean workspace_run_again(Workspace *workspace, gboolean counts, GError **error);

/* Makes `text` the launch that `run` runs, unless the current file has a `// launch:` line. */
gboolean workspace_offer_launch(Workspace *workspace, const char *text, Place origin,
                                GError **error);

/* The last launch, until the next one or a reset; NULL when there is none. */
const LaunchEvent *workspace_last_launch(const Workspace *workspace);

/* Makes `explain` and `help` know the terms of the course in `folder`, also after a reset. NULL is
 * the built-in course. */
void workspace_set_course_folder(Workspace *workspace, const char *folder);

/* What `explain` does for a kind of finding or a term; for "" it lists the topics. `course_folder`
 * is as above. */
gboolean explain_topic(Sink *sink, const char *course_folder, const char *name, GError **error);

/* The names (strings, sorted) that explain_topic knows, with hyphens for spaces. The caller frees
 * the array. */
GPtrArray *explain_topic_names(const char *course_folder);
