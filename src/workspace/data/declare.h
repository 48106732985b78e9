/* The statements that give values to variables. */
#pragma once

#include "workspace/core/handler.h"

gboolean run_declaration(Workspace *workspace, const Invocation *call, GError **error);

/* Whether the statement is a declaration that starts with `auto`, or with a type such as float4. */
gboolean declares_named_type(Workspace *workspace, const Invocation *call);

/* assign.c */
gboolean run_assignment(Workspace *workspace, const Invocation *call, GError **error);

/* symbol.c */
COMMAND(symbol);
