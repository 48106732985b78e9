/* `for` loops of launches. A loop is unrolled before any launch runs, so the rest of the program
 * sees only a group. */
#pragma once

#include "lang/scope.h"
#include "lang/syntax.h"

enum { MOST_LOOP_LAUNCHES = 10000 };

/* The first launch in `launches`, however deep it is in loops. */
const LaunchSyntax *first_launch(const GPtrArray *launches);
gboolean has_loop(const GPtrArray *launches);

/* A new list of LaunchSyntax with no loops, in which the loops' variables have become numbers. */
GPtrArray *unroll_loops(const Scope *scope, GPtrArray *launches, GError **error);
