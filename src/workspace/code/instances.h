/* Makes the instance of a kernel template that a launch means. */
#pragma once

#include "workspace/code/loaded-files.h"

/* `template` is the whole name, as the module lists it. Template arguments that the launch leaves
 * out are deduced from the types of its arrays and numbers. */
const KernelSignature *instantiate_kernel(const Scope *scope, const LoadedFile *loaded,
                                          const char *template, const LaunchSyntax *launch,
                                          GError **error);
