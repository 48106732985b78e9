/* Looks up the kernel, sizes and arguments of a launch, so that it is ready for the device. */
#pragma once

#include "workspace/core/handler.h"

/* The sizes that `grid` and `block` have put in place of a launch's own. */
typedef struct {
    gboolean has_grid, has_block;
    Dim3 grid, block;
} Overrides;

/* It holds references to the module and to the arrays. */
typedef struct {
    DeviceModule *module;
    const KernelSignature *kernel;
    Launch launch;
    GPtrArray *passed; /* Array: its arguments, and what the module's variables point to */
    Place place;
    const char *iteration; /* see GroupMember */
} PreparedLaunch;

/* Runs nothing, but makes the kernel's file the current one. */
PreparedLaunch *prepare_launch(Workspace *workspace, const LaunchSyntax *syntax,
                               const Overrides *overrides, GError **error);

/* The copy has its own sizes and arguments, and shares the arrays. */
PreparedLaunch *prepared_launch_copy(const PreparedLaunch *prepared, GError **error);
void prepared_launch_free(PreparedLaunch *prepared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreparedLaunch, prepared_launch_free)

/* The launch as events describe it, with no time. */
GroupMember member_of_launch(const PreparedLaunch *prepared);
