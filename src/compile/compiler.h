/* One run of a compiler, and running one that is a command: cc or nvcc. */
#pragma once

#include "base/child.h"
#include "compile/unit.h"

typedef struct {
    gboolean succeeded;
    char *log;
    GBytes *binary; /* the file that the command wrote, or NVRTC's CUBIN; may be NULL */
    char *ptx;      /* may be NULL */
    char *instance; /* the symbol of the template instance that was asked for; may be NULL */
} Compilation;

void compilation_free(Compilation *compilation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compilation, compilation_free)

/* Runs `options` (the program, then its options) with the unit's flags on `text`, which stands for
 * the unit's main file and is given the name `source`. A compile error is a result. */
Compilation *compiler_run(const Unit *unit, const char *const *options, const char *source,
                          const char *text, GError **error);

/* Stops a compiler whose channel failed with `cause`, and says why in `error`. */
void compiler_explain_failure(const Unit *unit, Child *compiler, const GError *cause,
                              GError **error);
