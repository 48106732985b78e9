/* Chooses the loaded files that a `call` is built from. */
#pragma once

#include "compile/unit.h"
#include "workspace/code/loaded-files.h"

/* LoadedFile: first the newest that defines the host function, and then those that define what it
 * needs. `*first` gets the text of the first, as it is now. The caller frees both. */
GPtrArray *choose_call_files(Workspace *workspace, const LaunchSyntax *call, Unit **first,
                             GError **error);

/* Adds the name (a string) of each host function that `call` can run. */
void list_callable_functions(const Workspace *workspace, GPtrArray *names);

/* Whether the file or one of its headers has the word. */
gboolean unit_mentions(const Unit *unit, const char *word);
