#pragma once

#include "lang/command.h"

/* The command `edit`. Its data is the Session. */
gboolean editor_command(gpointer data, const Invocation *call, GError **error);
