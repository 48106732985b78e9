/* The files that `load` has compiled. A file that has changed is compiled again when it is used. */
#pragma once

#include "compile/reference.h"
#include "workspace/core/handler.h"

/* The name of the file that holds the code typed at the prompt or in a script. */
#define TYPED_FILE "typed.cu"

/* A .cu file has a module. Every file has a library of its host functions. Both are NULL until the
 * file compiles. */
typedef struct {
    const char *path; /* interned */
    char **flags;
    gboolean is_host, is_typed;
    DeviceModule *module;
    HostLibrary *library;
    GHashTable *assigned; /* the names (interned) of the variables that `symbol` has set */
} LoadedFile;

LoadedFiles *loaded_files_new(void);
void loaded_files_free(LoadedFiles *files);

/* LoadedFile, the newest last. */
const GPtrArray *loaded_files(const Workspace *workspace);
LoadedFile *find_loaded_file(const Workspace *workspace, const char *path);

/* Makes the file at `path` the newest, and adds it if it is not loaded yet. */
LoadedFile *make_file_newest(Workspace *workspace, const char *path);

/* Takes `module` in place of the file's own, and keeps the values that `symbol` gave. */
void loaded_file_set_module(Workspace *workspace, LoadedFile *loaded, DeviceModule *module);

/* The newest file for which `has` is true, compiled again if it has changed. Otherwise NULL, with
 * *error set only if a file failed to compile. */
LoadedFile *find_compiled_file(Workspace *workspace, gboolean is_host,
                               gboolean (*has)(const LoadedFile *loaded, const char *name),
                               const char *name, GError **error);

/* The interned path of the file that was last loaded or launched from, which may be TYPED_FILE.
 * It is NULL when there is none, or when a whole program was chosen later. */
const char *current_path(const Workspace *workspace);
void set_current_path(Workspace *workspace, const char *path);

/* The same, but NULL for typed code. */
const char *current_file_on_disk(const Workspace *workspace);

/* What workspace_set_lesson_folder was given, or NULL. */
const char *lesson_folder(const Workspace *workspace);

/* What workspace_set_data_files was given, or NULL. */
const char *const *data_files(const Workspace *workspace);

/* Whether `name` is `full`, or `full` without some of its namespaces. */
gboolean name_matches(const char *full, const char *name);
COMMAND(load);
