/* The launches of exported code, with the learner's loops written as loops. */
#pragma once

#include "workspace/export/export.h"

/* A launch with its kernel found. */
typedef struct {
    const LaunchSyntax *syntax;
    const LoadedFile *loaded;
    const KernelSignature *kernel;
    gboolean overloaded;
} ResolvedLaunch;

/* `members` (ResolvedLaunch) are the launches after unrolling. */
void export_members(Export *export, const GArray *members);

/* The name in the code of the loop variable that `number` stands for; NULL if it is none. */
const char *export_loop_variable(const Export *export, const Expr *number);
